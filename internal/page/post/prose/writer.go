package prose

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// The gaps that may be due before the next word, weakest first.
const (
	noGap = iota
	spaceGap
	cellGap
	lineGap
	paragraphGap
)

var gaps = [...]string{"", " ", "\t", "\n", "\n\n"}

// A writer lays out text as a browser would: white space collapses outside
// code, and a gap is written only once a word follows it.
type writer struct {
	text   []byte
	due    int
	indent string // due after the gap, if a word follows on this line
}

func (w *writer) gap(size int) {
	if w.due = max(w.due, size); size >= lineGap {
		w.indent = ""
	}
}

func (w *writer) startsLine() bool { return w.due >= lineGap || len(w.text) == 0 }

// lineBreak ends the line; a second one in a row ends the paragraph.
func (w *writer) lineBreak() {
	if w.due >= lineGap {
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
			w.text = bytes.TrimRight(w.text, " \t\n")
		}
		w.text = append(w.text, gaps[w.due]...)
	}
	w.text, w.due, w.indent = append(append(w.text, w.indent...), text...), noGap, ""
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
	w.text = bytes.TrimRight(w.text[:bytes.LastIndexByte(w.text, '\n')+1], "\n")
	w.gap(lineGap)
}

func (w *writer) String() string {
	return string(bytes.TrimLeft(bytes.TrimRight(w.text, " \t\r\n"), "\r\n"))
}
