package prose

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/threadmill/threadmill/internal/text/markdown"
)

const (
	noGap        = markdown.NoGap
	spaceGap     = markdown.SpaceGap
	cellGap      = markdown.CellGap
	lineGap      = markdown.LineGap
	paragraphGap = markdown.ParagraphGap
)

var gaps = [...]string{"", " ", "\t", "\n", "\n\n"}

// A writer lays out text as a browser would: white space collapses outside
// code, and a gap is written only once a word follows it.
type writer struct {
	text   []byte
	due    markdown.Gap
	indent string // due after the gap, if a word follows on this line

	marks []markdown.Mark
	// shown is the gap that a reader sees. It is not the one due after a picture,
	// nor in a cell, whose lines the text joins.
	shown    markdown.Gap
	pictured bool
	inCell   bool
}

func (w *writer) gap(size markdown.Gap) {
	if w.shown = max(w.shown, size); w.inCell {
		size = min(size, spaceGap)
	}
	if w.due = max(w.due, size); size >= lineGap {
		w.indent = ""
	}
}

func (w *writer) startsLine() bool { return w.due >= lineGap || len(w.text) == 0 }

// lineBreak ends the line; a second one in a row ends the paragraph.
func (w *writer) lineBreak() {
	if w.shown >= lineGap {
		w.shown = paragraphGap
	}
	if w.due >= lineGap && !w.inCell {
		w.due = paragraphGap
	}
	w.gap(lineGap)
}

func (w *writer) verbatim(text string) {
	if text == "" {
		return
	}
	if len(w.text) > 0 {
		if w.due >= lineGap {
			w.shorten(len(bytes.TrimRight(w.text, " \t\n")))
		}
		w.text = append(w.text, gaps[w.due]...)
	}
	if w.pictured || w.inCell && w.shown > w.due {
		w.mark(markdown.Mark{Kind: markdown.Space})
	}
	w.text = append(append(w.text, w.indent...), text...)
	w.due, w.shown, w.indent, w.pictured = noGap, noGap, "", false
}

func (w *writer) shorten(size int) {
	w.text = w.text[:size]
	markdown.Truncate(w.marks, size)
}

func (w *writer) mark(m markdown.Mark) {
	m.At, m.Gap = len(w.text), w.shown
	w.marks = append(w.marks, m)
}

func (w *writer) picture(url, description string) {
	w.mark(markdown.Mark{Kind: markdown.Image, Value: url, Inner: &markdown.Document{Text: description}})
	w.shown, w.pictured = noGap, true
}

// dropPictures removes the icons up to the end of a line.
func (w *writer) dropPictures(end int) {
	for i := 0; i < len(w.marks) && w.marks[i].At <= end && end > 0; i++ {
		if m := &w.marks[i]; m.Kind == markdown.Image && (m.At < end || m.Gap < lineGap) {
			m.Kind = markdown.None
		}
	}
}

// sign writes, right after a word, what Markdown says by other means.
func (w *writer) sign(text string) {
	w.mark(markdown.Mark{Kind: markdown.Omit, N: len(text)})
	w.text = append(w.text, text...)
}

func (w *writer) words(text string) {
	start := 0
	for i := 0; i < len(text); {
		c := text[i]
		if c > ' ' && c != 0xC2 && c != 0xE2 && c != 0xEF || c == ' ' && i > start && i+1 < len(text) && text[i+1] > ' ' && text[i+1] < utf8.RuneSelf {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if space := r <= ' ' || unicode.IsSpace(r); space || isInvisible(r) {
			w.verbatim(text[start:i])
			if start = i + size; space {
				w.gap(spaceGap)
			}
		}
		i += size
	}
	w.verbatim(text[start:])
}

// isInvisible knows the soft hyphen, zero-width space and byte order mark,
// which editors leave in the text and which would split a word for a reader of the tables.
func isInvisible(r rune) bool { return r == 0xAD || r == 0x200B || r == 0xFEFF }

// lastLine returns the line being written, or "" if it is too long to introduce a quote.
func (w *writer) lastLine() string {
	tail := w.text[max(0, len(w.text)-maxHeader-1):]
	if line := tail[bytes.LastIndexByte(tail, '\n')+1:]; len(line) <= maxHeader {
		return string(line)
	}
	return ""
}

func (w *writer) dropLastLine() {
	w.shorten(len(bytes.TrimRight(w.text[:bytes.LastIndexByte(w.text, '\n')+1], "\n")))
	w.gap(lineGap)
}

func (w *writer) String() string {
	return string(bytes.TrimLeft(bytes.TrimRight(w.text, " \t\r\n"), "\r\n"))
}

// start returns where String's result begins in the text.
func (w *writer) start() int { return len(w.text) - len(bytes.TrimLeft(w.text, "\r\n")) }

// document returns the text, which begins at start, with its marks and with more that are in no order.
func (w *writer) document(text string, start int, more []markdown.Mark) *markdown.Document {
	for i := range w.marks {
		w.marks[i].At = max(0, w.marks[i].At-start)
	}
	if markdown.Truncate(w.marks, len(text)); len(more) > 0 {
		w.marks = append(w.marks, more...)
		slices.SortStableFunc(w.marks, func(a, b markdown.Mark) int { return cmp.Compare(a.At, b.At) })
	}
	return &markdown.Document{Text: text, Marks: w.marks}
}
