// Package markdown writes a text that has marks as CommonMark, with GitHub's
// tables and strikethrough.
//
// The text is a post's plain text, and the marks say what its markup meant. So
// what is cut from the one is missing from the other, and a post costs one more
// pass over its text and none over its page. No inline style runs past the end
// of a line, which lets CutEnding remove lines later.
package markdown

import (
	"slices"
	"strings"
)

// A Document is a text with marks, which are in the order of their places.
type Document struct {
	Text  string
	Marks []Mark
}

// A Mark is the start or the end of a range of the text, or a thing at one place in it.
type Mark struct {
	At     int
	N      int
	Value  string
	Inner  *Document
	Kind   Kind
	Closes bool
	// Gap is the white space that comes before the mark.
	Gap Gap
}

// A Kind says what a mark means, and what its N and Value hold.
type Kind uint8

// The kinds up to Cell are ranges, which must nest.
const (
	None    Kind = iota
	Spoiler      // the inline styles, the outermost first
	Bold
	Italic
	Struck
	Link // Value is the URL
	Sup
	Sub
	Code
	Formula // N is 1 if it is displayed
	Fence   // Value is the language
	Heading // N is the level
	Citation
	Bullets
	Numbers // N is the first
	Item
	Row  // N is the table's columns, on its first row
	Cell // N is the column, from 0

	Image      // Value is the URL, and Inner.Text the description
	Rule       // between two blocks
	Quote      // Inner, by the author in Value
	Omit       // the next N bytes are the plain text's alone
	QuotedLine // the line is a quote of depth N; Value is the author, on its first line
	Space      // Gap stands here, whatever the text has
)

// A Gap is white space between words.
type Gap uint8

// The gaps, weakest first.
const (
	NoGap Gap = iota
	SpaceGap
	CellGap
	LineGap
	ParagraphGap
)

// Truncate fits marks to a text that was cut to a size. Quotes outlive the cut.
func Truncate(marks []Mark, size int) {
	for i := len(marks) - 1; i >= 0 && marks[i].At > size; i-- {
		if marks[i].At = size; marks[i].Kind > Cell && marks[i].Kind != Quote {
			marks[i].Kind = None
		}
	}
}

// String returns the Markdown.
func (d Document) String() string {
	r := renderer{out: make([]byte, 0, len(d.Text)+len(d.Text)/8+16*len(d.Marks))}
	r.document(&d)
	if r.closeStyles(0); string(r.out) == d.Text {
		return d.Text
	}
	return string(r.out)
}

func (r *renderer) document(d *Document) {
	at := 0
	for i := 0; i < len(d.Marks); i++ {
		m := &d.Marks[i]
		if m.At > at {
			r.text(d.Text[at:m.At])
			at = m.At
		}
		switch m.Kind {
		case Code, Formula, Fence:
			inner := enclosed(d.Marks[i:])
			i += len(inner) + 1
			end := len(d.Text)
			if i < len(d.Marks) {
				end = max(at, d.Marks[i].At)
			}
			r.literal(m, d.Text[at:end], inner)
			at = end
		case Row:
			if m.Closes || m.At < len(d.Text) || slices.ContainsFunc(enclosed(d.Marks[i:]), func(m Mark) bool { return m.Inner != nil }) {
				r.row(m)
			} else { // it was cut
				i += len(enclosed(d.Marks[i:])) + 1
			}
		case Omit:
			at = max(at, min(m.At+m.N, len(d.Text)))
		case Image:
			if m.At == at {
				r.image(m)
			}
		default:
			r.mark(m)
		}
	}
	r.text(d.Text[at:])
}

// enclosed returns the marks within the range that the first one opens.
func enclosed(marks []Mark) []Mark {
	depth := 0
	for i := range marks {
		switch {
		case marks[i].Kind != marks[0].Kind:
		case !marks[i].Closes:
			depth++
		case depth == 1:
			return marks[1:i]
		default:
			depth--
		}
	}
	return marks[1:]
}

// literal writes code or a formula, in which only quotes and a link keep their meaning.
func (r *renderer) literal(m *Mark, text string, inner []Mark) {
	outer := r.link
	for i := range inner {
		if inner[i].Kind == Link && r.link == "" {
			r.link = inner[i].Value
		}
	}
	switch content := strings.TrimSpace(text); {
	case content == "":
		r.text(text)
	case !r.inRow && (m.Kind == Fence || m.Kind == Code && strings.Contains(content, "\n")):
		if m.Gap == SpaceGap || m.Gap == CellGap {
			text = strings.TrimPrefix(strings.TrimPrefix(text, " "), "\t")
		}
		r.fence(text, m.Value)
	default:
		start := strings.Index(text, content)
		if r.text(text[:start]); len(inner) > 0 && inner[0].Kind == Space && inner[0].At <= m.At+start {
			r.mark(&inner[0])
		}
		if m.Kind == Formula {
			tex, display := undelimited(content)
			r.formula(tex, display || m.N == 1)
		} else {
			r.code(content)
		}
		r.text(text[start+len(content):])
	}
	r.link = outer
	for i := range inner {
		if inner[i].Kind == Quote {
			r.mark(&inner[i])
		}
	}
}
