package tree

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unescape decodes character references as a browser does in text or in an
// attribute. It returns s itself if there are none.
func unescape(s string, inAttr bool) string {
	at := strings.IndexByte(s, '&')
	if at < 0 {
		return s
	}
	var b strings.Builder
	copied := 0
	for at < len(s) {
		text, size := reference(s[at:], inAttr)
		if size > 0 {
			b.Grow(len(s) - copied)
			b.WriteString(s[copied:at])
			b.WriteString(text)
			copied = at + size
		}
		at = indexFrom(s, at+max(size, 1), '&')
	}
	if copied == 0 {
		return s
	}
	b.WriteString(s[copied:])
	return b.String()
}

// reference decodes the reference at the start of s, and returns its length in
// s, or 0 if the ampersand stands for itself.
func reference(s string, inAttr bool) (text string, size int) {
	if strings.HasPrefix(s, "&#") {
		return numericReference(s)
	}
	size = len("&")
	for size < len(s) && (isLetter(s[size]) || isDigit(s[size])) {
		size++
	}
	switch {
	case size < len(s) && s[size] == ';':
		size++
	case inAttr && size < len(s) && s[size] == '=':
		return "", 0 // a query parameter, as in "?a=1&copy=2"
	}
	switch s[:size] {
	case "&amp;":
		return "&", size
	case "&nbsp;":
		return "\u00a0", size
	case "&quot;":
		return `"`, size
	}
	text = html.UnescapeString(s[:size])
	// In text, a prefix of the name may match, as in "&notit". It leaves a tail.
	tail := len(text) > 1 && text[len(text)-1] == s[size-1]
	if text == s[:size] || inAttr && tail {
		return "", 0
	}
	return text, size
}

func numericReference(s string) (text string, size int) {
	size, digits := len("&#"), "0123456789"
	if size < len(s) && toLower(s[size]) == 'x' {
		size, digits = size+1, "0123456789abcdef"
	}
	first, code := size, 0
	for ; size < len(s); size++ {
		digit := strings.IndexByte(digits, toLower(s[size]))
		if digit < 0 {
			break
		}
		code = min(code*len(digits)+digit, unicode.MaxRune+1)
	}
	if size == first {
		return "", 0
	}
	if size < len(s) && s[size] == ';' {
		size++
	}
	switch {
	case code == 0:
		code = utf8.RuneError
	case code >= 0x80 && code <= 0x9f:
		return html.UnescapeString(s[:size]), size // these mean Windows-1252
	}
	return string(rune(code)), size
}
