package markdown

import (
	"bytes"
	"strconv"
	"strings"
)

// A renderer writes nothing until a word comes, so that empty markup leaves no trace.
type renderer struct {
	out       []byte
	lineStart int // where the line's own content begins
	due       Gap
	indent    string // of the next line, if it goes on with a paragraph
	ruleDue   bool
	blockEnd  bool // what comes next needs a blank line

	boxes   []box
	lists   []list
	heading int
	// quoted is the depth of a line that its author quoted with ">".
	quoted, lastQuoted int

	inRow, afterRow, inHeader bool
	column, columns           int

	styles
}

// A box is a quote or an item, which puts a prefix before each of its lines.
type box struct {
	first, rest string
	started     bool
	tight       bool // no blank line comes before it
}

type list struct {
	numbered bool
	next     int
	size     int // of the output at its start
}

// maxBoxes bounds the prefix, and so the output for deeply nested input.
const maxBoxes = 16

func (r *renderer) gap(size Gap) {
	if r.due = max(r.due, size); size >= LineGap {
		r.quoted, r.indent = 0, ""
	}
}

func (r *renderer) mark(m *Mark) {
	switch {
	case m.Kind == None:
	case m.Kind <= Sub:
		r.setStyle(m)
	case m.Kind == Space:
		r.due = m.Gap
	case m.Kind == Quote:
		r.quote(m)
	case r.inRow:
		if m.Kind == Cell && !m.Closes {
			r.toColumn(m.N)
		}
	default:
		r.block(m)
	}
}

func (r *renderer) block(m *Mark) {
	switch m.Kind {
	case Rule:
		r.ruleDue, r.blockEnd = len(r.out) > 0, true
	case QuotedLine:
		if r.quoted = min(m.N, maxBoxes); m.Value != "" {
			r.attribute(m.Value)
		}
	case Heading:
		if r.heading, r.blockEnd = m.N, true; m.Closes {
			r.heading = 0
		}
	case Bullets, Numbers:
		if r.blockEnd = true; m.Closes {
			r.lists = r.lists[:len(r.lists)-1]
		} else {
			r.lists = append(r.lists, list{numbered: m.Kind == Numbers, next: m.N, size: len(r.out)})
		}
	case Item, Citation:
		switch {
		case m.Closes:
			r.closeBox()
		case m.Kind == Item:
			r.openBox(r.item())
		default:
			r.openBox(box{first: "> ", rest: "> "})
		}
	}
}

func (r *renderer) openBox(b box) { r.boxes, r.blockEnd = append(r.boxes, b), true }

func (r *renderer) closeBox() { r.boxes, r.blockEnd = r.boxes[:len(r.boxes)-1], true }

func (r *renderer) item() box {
	b := box{first: "- ", rest: "  "}
	if len(r.lists) == 0 {
		return b
	}
	l := &r.lists[len(r.lists)-1]
	// Only a list that starts at 1 may interrupt a paragraph.
	b.tight = len(r.out) > l.size || len(r.lists) > 1 && (!l.numbered || l.next == 1)
	if l.numbered {
		b.first = strconv.Itoa(l.next) + ". "
		b.rest = strings.Repeat(" ", len(b.first))
		l.next++
	}
	return b
}

func (r *renderer) quote(m *Mark) {
	outer, heading := r.wanted, r.heading
	r.wanted, r.heading, r.quoted = wanted{}, 0, 0
	r.gap(LineGap)
	if r.openBox(box{first: "> ", rest: "> "}); m.Value != "" {
		r.attribute(m.Value)
	}
	r.document(m.Inner)
	r.closeBox()
	r.gap(LineGap)
	r.wanted, r.heading = outer, heading
}

func (r *renderer) attribute(author string) {
	r.words(strings.Join(strings.Fields(author), " ") + ":")
	r.blockEnd = true
}

// breakLine starts a new line if one is due.
func (r *renderer) breakLine() {
	if r.inRow || len(r.out) > 0 && !r.blockEnd && (r.due < LineGap || r.heading > 0) {
		return
	}
	r.closeStyles(0)
	started := 0
	for started < len(r.boxes) && r.boxes[started].started {
		started++
	}
	switch {
	case len(r.out) == 0:
	case r.ruleDue:
		r.blankLine(started)
		r.prefix(started, 0)
		r.out = append(r.out, "---"...)
		r.blankLine(started)
	case started < len(r.boxes) && r.boxes[started].tight:
		r.out = append(r.out, '\n')
	case r.blockEnd || r.due == ParagraphGap || r.quoted != r.lastQuoted:
		r.blankLine(started)
	default:
		r.out = append(r.out, "  \n"...)
		r.prefix(len(r.boxes), r.quoted)
		r.out = append(r.out, r.indent...)
		r.startLine()
		return
	}
	if r.prefix(len(r.boxes), r.quoted); r.heading > 0 {
		r.out = append(r.out, "###### "[6-r.heading:]...)
	}
	r.startLine()
}

func (r *renderer) startLine() {
	r.lineStart, r.lastQuoted, r.due, r.indent = len(r.out), r.quoted, NoGap, ""
	r.blockEnd, r.ruleDue, r.afterRow = false, false, false
}

func (r *renderer) blankLine(boxes int) {
	r.out = append(r.out, '\n')
	r.prefix(boxes, min(r.quoted, r.lastQuoted))
	r.out = append(bytes.TrimRight(r.out, " "), '\n')
}

func (r *renderer) prefix(boxes, quoted int) {
	for i := range r.boxes[:boxes] {
		switch b := &r.boxes[i]; {
		case i >= maxBoxes:
		case b.started:
			r.out = append(r.out, b.rest...)
		default:
			r.out = append(r.out, b.first...)
		}
		r.boxes[i].started = true
	}
	for range quoted {
		r.out = append(r.out, "> "...)
	}
}

// nextLine goes on with a fence or a table.
func (r *renderer) nextLine() {
	r.out = append(r.out, '\n')
	r.prefix(len(r.boxes), 0)
}

func (r *renderer) startBlock() {
	heading := r.heading
	r.blockEnd, r.heading, r.quoted = true, 0, 0
	r.breakLine()
	r.heading = heading
}

func (r *renderer) fence(code, language string) {
	const shortest = 3
	fence := strings.Repeat("`", max(shortest, longestTicks(code)+1))
	r.startBlock()
	r.out = append(append(r.out, fence...), language...)
	code = strings.ReplaceAll(strings.TrimRight(code, " \t\r\n"), "\r", "\n")
	first := len(code) - len(strings.TrimLeft(code, " \t\n"))
	for line := range strings.SplitSeq(code[strings.LastIndexByte(code[:first], '\n')+1:], "\n") {
		r.nextLine()
		r.out = append(r.out, line...)
	}
	r.nextLine()
	r.out, r.blockEnd = append(r.out, fence...), true
}

// row writes a table's line. The first is the header, as GitHub's tables must have one.
func (r *renderer) row(m *Mark) {
	if !m.Closes {
		if m.N > 0 {
			r.columns = m.N
		}
		if r.inHeader = !r.afterRow || m.N > 0; r.inHeader {
			r.startBlock()
		} else {
			r.nextLine()
		}
		r.out, r.inRow, r.column = append(r.out, "| "...), true, 0
		r.lineStart = len(r.out)
		return
	}
	if r.toColumn(r.column + 1); r.inHeader {
		r.toColumn(r.columns)
	}
	if r.out = r.out[:len(r.out)-1]; r.inHeader {
		r.nextLine()
		r.out = append(r.out, "|"+strings.Repeat(" --- |", r.column)...)
	}
	r.inRow, r.afterRow, r.blockEnd = false, true, true
}

func (r *renderer) toColumn(column int) {
	for r.closeStyles(0); r.column < column; r.column++ {
		r.out = append(r.out, " | "...)
	}
	r.lineStart = len(r.out)
}
