package mail

import (
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/tree"
)

// A line is the text between two breaks. The cells of a row are one line, with tabs between them.
type line struct {
	text string
	// node and last are its first and last text, which other lines may share.
	node, last tree.Node
	// from and to are its place in the source.
	from, to int
	links    []link
	// depth counts the blockquotes around it.
	depth int
	// fixed says that it keeps its white space.
	fixed bool
	// gap and ruled say that a blank line or an <hr> stands before it.
	gap, ruled bool
}

// A link is the part of an <a> that is on one line.
type link struct {
	node       tree.Node
	href, text string
}

// isMailto reports a link that writes a mail.
func (l link) isMailto() bool { return hasPrefixFold(l.href, "mailto:") }

// A typesetter breaks a page into lines as a browser would.
type typesetter struct {
	*tree.Tree
	lines        []line
	open         line
	text         []byte
	anchor       tree.Node
	depth, fixed int
	// space is due before the next word.
	space byte
}

func linesOf(t *tree.Tree) []line {
	s := typesetter{Tree: t, anchor: tree.None}
	s.children(tree.Root)
	s.endLine()
	return s.lines
}

func (s *typesetter) children(n tree.Node) {
	for child := range s.Children(n) {
		switch {
		case !s.IsText(child):
			s.element(child)
		case s.fixed > 0:
			s.fixedText(child)
		default:
			s.flowingText(child)
		}
	}
}

func (s *typesetter) element(n tree.Node) {
	switch tag := s.Tag(n); tag {
	case atom.Head, atom.Script, atom.Style, atom.Select, atom.Template, atom.Textarea, atom.Svg, atom.Button:
	case atom.Br:
		s.breakLine()
	case atom.Hr:
		s.endParagraph()
		s.open.ruled = true
	case atom.A:
		outer := s.anchor
		if s.HasAttr(n, "href") {
			s.anchor = n
		}
		s.children(n)
		s.anchor = outer
	case atom.Td, atom.Th, atom.Dd:
		s.space = '\t'
		s.children(n)
		if tag == atom.Dd {
			s.endLine()
		}
	case atom.Dt:
		s.endLine()
		s.children(n)
	case atom.Blockquote:
		s.nested(n, &s.depth)
	case atom.Pre:
		s.nested(n, &s.fixed)
	case atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if s.fillsCell(n) {
			s.children(n)
			return
		}
		s.endParagraph()
		s.children(n)
		s.endParagraph()
	default:
		if !s.IsBlock(n) {
			s.children(n)
			return
		}
		if strings.Contains(strings.ReplaceAll(s.Attr(n, "style"), " ", ""), "white-space:pre") {
			s.nested(n, &s.fixed)
			return
		}
		s.endLine()
		s.children(n)
		s.endLine()
	}
}

// fillsCell reports a paragraph that is all of a cell, and so stays on the line of its row.
func (s *typesetter) fillsCell(n tree.Node) bool {
	cell := s.Parent(n)
	if s.Tag(n) != atom.P || s.Tag(cell) != atom.Td {
		return false
	}
	for other := range s.Children(cell) {
		if other != n && (!s.IsText(other) || s.Text(other) != "") {
			return false
		}
	}
	return true
}

func (s *typesetter) nested(n tree.Node, level *int) {
	s.endParagraph()
	*level++
	s.children(n)
	s.endParagraph()
	*level--
}

func (s *typesetter) fixedText(n tree.Node) {
	at, end := s.Offsets(n)
	source := s.OuterHTML(n)
	for part := range strings.Lines(s.Data(n)) {
		size := strings.IndexByte(source, '\n') + 1
		if size == 0 {
			size = end - at
		}
		text, breaks := strings.CutSuffix(part, "\n")
		s.write(n, strings.ReplaceAll(strings.TrimSuffix(text, "\r"), "\u00a0", " "), at, at+size)
		if source, at = source[size:], at+size; breaks {
			s.breakLine()
		}
	}
}

// flowingText keeps the breaks of a mail's own text, which a style sheet may
// show, and drops those of the template, which indents its lines.
func (s *typesetter) flowingText(n tree.Node) {
	from, to := s.Offsets(n)
	blanks, first, wrote := 0, true, false
	for part := range strings.SplitSeq(s.Data(n), "\n") {
		words := hints.Collapse(part)
		switch {
		case words == "" && !first:
			blanks++
		case !first && (wrote && part[0] > ' ' || part[0] == '>' || string(s.text) == "--"):
			s.endLine()
			s.open.gap = s.open.gap || wrote && blanks > 0
		}
		if !first || strings.TrimLeftFunc(part, unicode.IsSpace) != part {
			s.dueSpace()
		}
		if first = false; words == "" {
			continue
		}
		if indent := len(part) - len(strings.TrimLeft(part, "\u00a0")); len(s.text) == 0 {
			words = strings.Repeat(" ", indent/len("\u00a0")) + words
		}
		s.write(n, words, from, to)
		if blanks, wrote = 0, true; strings.TrimRightFunc(part, unicode.IsSpace) != part {
			s.dueSpace()
		}
	}
}

func (s *typesetter) dueSpace() {
	if s.space == 0 {
		s.space = ' '
	}
}

func (s *typesetter) write(n tree.Node, text string, from, to int) {
	if text == "" {
		return
	}
	l := &s.open
	if len(s.text) == 0 {
		l.node, l.from, l.depth, l.fixed = n, from, s.depth, s.fixed > 0
	} else if s.space != 0 {
		s.text = append(s.text, s.space)
	}
	s.text, s.space, l.last, l.to = append(s.text, text...), 0, n, to
	switch last := len(l.links) - 1; {
	case s.anchor == tree.None:
	case last < 0 || l.links[last].node != s.anchor:
		l.links = append(l.links, link{s.anchor, s.Attr(s.anchor, "href"), text})
	case len(l.links[last].text) < maxLabel:
		l.links[last].text += " " + text
	}
}

// breakLine ends a line, even an empty one.
func (s *typesetter) breakLine() {
	if !s.endLine() {
		s.open.gap = true
	}
}

func (s *typesetter) endParagraph() {
	s.endLine()
	s.open.gap = true
}

// endLine reports whether there was a line to end.
func (s *typesetter) endLine() bool {
	text := strings.TrimRightFunc(string(s.text), unicode.IsSpace)
	s.text, s.space = s.text[:0], 0
	if text == "" {
		s.open.links = nil
		return false
	}
	s.open.text = text
	s.lines, s.open = append(s.lines, s.open), line{}
	return true
}

// commonAncestor returns the smallest element that holds a and a later node b.
func commonAncestor(t *tree.Tree, a, b tree.Node) tree.Node {
	for a = t.Parent(a); t.End(a) <= b; {
		a = t.Parent(a)
	}
	return a
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }
