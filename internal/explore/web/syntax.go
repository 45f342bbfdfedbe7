package web

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// posts.markdown has two things that goldmark does not know: $formulas$ and ||spoilers||.
var kindFormula, kindSpoiler = ast.NewNodeKind("Formula"), ast.NewNodeKind("Spoiler")

type formula struct {
	ast.BaseInline
	tex     []byte
	display bool
}

func (*formula) Kind() ast.NodeKind              { return kindFormula }
func (f *formula) Dump(source []byte, level int) { ast.DumpHelper(f, source, level, nil, nil) }

// formulaParser keeps the stars and backslashes of TeX from being read as
// Markdown. A dollar that starts no formula is escaped in the column.
type formulaParser struct{}

func (formulaParser) Trigger() []byte { return []byte{'$'} }

func (formulaParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	dollars := line[:1]
	if bytes.HasPrefix(line, []byte("$$")) {
		dollars = line[:2]
	}
	for i := len(dollars); i < len(line); i++ {
		if line[i] == '\\' {
			i++
		} else if bytes.HasPrefix(line[i:], dollars) {
			block.Advance(i + len(dollars))
			return &formula{tex: line[len(dollars):i], display: len(dollars) == 2}
		}
	}
	return nil
}

type spoiler struct{ ast.BaseInline }

func (*spoiler) Kind() ast.NodeKind              { return kindSpoiler }
func (s *spoiler) Dump(source []byte, level int) { ast.DumpHelper(s, source, level, nil, nil) }

type spoilerParser struct{}

func (spoilerParser) Trigger() []byte { return []byte{'|'} }

func (p spoilerParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	const bars = 2
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	delimiter := parser.ScanDelimiter(line, before, bars, p)
	if delimiter == nil {
		return nil
	}
	delimiter.Segment = segment.WithStop(segment.Start + delimiter.OriginalLength)
	block.Advance(delimiter.OriginalLength)
	pc.PushDelimiter(delimiter)
	return delimiter
}

func (spoilerParser) IsDelimiter(b byte) bool { return b == '|' }
func (spoilerParser) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}
func (spoilerParser) OnMatch(int) ast.Node { return new(spoiler) }
