// Package message reads stored HTTP responses as crawlers really write them,
// and the header fields that WARC shares with HTTP.
package message

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"
)

const (
	// MaxHeader limits a WARC or HTTP header. Browsers stop at the same size.
	MaxHeader = 256 << 10
	// MaxBody limits a decoded body, at three times what Common Crawl stores.
	MaxBody = 16 << 20
	// maxFields keeps a search through damaged bytes from taking each for a header.
	maxFields = 2000
)

var (
	// ErrUnfinished says that the data ends before the header does.
	ErrUnfinished = errors.New("header is cut short")
	// ErrHeaderSize says that a header is past a limit.
	ErrHeaderSize = fmt.Errorf("header is over the limit of %d KiB or %d fields", MaxHeader>>10, maxFields)
)

// Fields calls visit for each field of the header that starts data, whose first
// line it skips, and returns the header's size. Lines may end in LF alone, and
// those with no colon are ignored. A folded value keeps its line breaks.
func Fields(data []byte, visit func(name, value []byte)) (size int, err error) {
	limited := data[:min(len(data), MaxHeader)]
	at := bytes.IndexByte(limited, '\n') + 1
	for count := 0; at > 0; count++ {
		end := fieldEnd(limited, at)
		if end < 0 {
			break
		}
		line := limited[at:end]
		if isBlank(line) {
			return end, nil
		}
		if count == maxFields {
			return 0, ErrHeaderSize
		}
		if colon := bytes.IndexByte(line, ':'); colon > 0 {
			visit(bytes.TrimSpace(line[:colon]), bytes.TrimSpace(line[colon+1:]))
		}
		at = end
	}
	if len(data) >= MaxHeader {
		return 0, ErrHeaderSize
	}
	return 0, ErrUnfinished
}

// fieldEnd finds the end of the line at start with its continuations, or -1.
func fieldEnd(data []byte, start int) int {
	for end := start; ; {
		length := bytes.IndexByte(data[end:], '\n')
		if length < 0 {
			return -1
		}
		end += length + 1
		if end == len(data) || data[end] != ' ' && data[end] != '\t' || isBlank(data[start:end]) {
			return end
		}
	}
}

func isBlank(line []byte) bool { return len(line) == 1 || len(line) == 2 && line[0] == '\r' }

// Is reports whether text equals the lower-case ASCII word in any case.
func Is(text []byte, word string) bool {
	if len(text) != len(word) {
		return false
	}
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != word[i] {
			return false
		}
	}
	return true
}

// HasPrefix is Is for the start of text.
func HasPrefix(text []byte, word string) bool {
	return len(text) >= len(word) && Is(text[:len(word)], word)
}

// Unfold returns a field's value on one line, as valid UTF-8.
func Unfold(value []byte) string {
	if bytes.IndexByte(value, '\n') >= 0 {
		value = bytes.Join(bytes.Fields(value), []byte(" "))
	}
	return escapeInvalid(value)
}

// Number parses a length, and returns -1 for anything but decimal digits.
func Number(digits []byte) int64 {
	const maxDigits = 18 // fit an int64
	if significant := bytes.TrimLeft(digits, "0"); len(digits) == 0 || len(significant) > maxDigits {
		return -1
	}
	var n int64
	for _, c := range digits {
		if c < '0' || c > '9' {
			return -1
		}
		n = n*10 + int64(c-'0')
	}
	return n
}

// escapeInvalid writes the bytes that are not UTF-8 as a URL would, so that two
// URLs in a legacy charset stay distinct.
func escapeInvalid(text []byte) string {
	if utf8.Valid(text) {
		return string(text)
	}
	var escaped []byte
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			escaped = fmt.Appendf(escaped, "%%%02X", text[0])
		} else {
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return string(escaped)
}
