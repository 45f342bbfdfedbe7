package input

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"strings"
)

// maxLine is far above the longest URL that a crawler keeps.
const maxLine = 1 << 20

// A textLine is a line, or the error that ends the file.
type textLine struct {
	text string // trimmed
	raw  string
	err  error
}

// textLines yields the lines of a list by number, without blank lines and
// comments. A line that an error cuts short is never yielded.
func textLines(r io.Reader) iter.Seq2[int, textLine] {
	return func(yield func(int, textLine) bool) {
		text, err := plainText(r)
		if err != nil {
			yield(0, textLine{err: err})
			return
		}
		source := &endWatcher{Reader: text}
		scanner := bufio.NewScanner(source)
		scanner.Buffer(nil, maxLine)
		scanner.Split(func(data []byte, _ bool) (int, []byte, error) { return splitLine(data, source.ended) })
		number := 1
		for ; scanner.Scan(); number++ {
			raw := scanner.Text()
			line := strings.TrimSpace(raw)
			if line != "" && line[0] != '#' && !yield(number, textLine{text: line, raw: raw}) {
				return
			}
		}
		if err := scanner.Err(); err != nil {
			yield(number, textLine{err: err})
		}
	}
}

// An endWatcher tells a reader's true end from a failure, which bufio.Scanner does not.
type endWatcher struct {
	io.Reader
	ended bool
}

func (w *endWatcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.ended = err == io.EOF
	return n, err
}

// splitLine ends a line at LF, CRLF or a lone CR.
func splitLine(data []byte, ended bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && ended && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end == len(data)-1 && !ended:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

func unquote(s string) string {
	if len(s) >= 2 && s[0] == '"' && s[len(s)-1] == '"' {
		return s[1 : len(s)-1]
	}
	return s
}
