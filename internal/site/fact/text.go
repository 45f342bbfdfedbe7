package fact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// shingleBytes is the length of the pieces by which texts are compared:
	// a short word, or two ideographs.
	shingleBytes = 6
	// comparedBytes is how much of each text Overlap looks at.
	comparedBytes = 2 << 10
	// usualBytes holds most folded texts, on the stack.
	usualBytes = 1 << 10
)

// Fold keeps a text's letters and digits, in lower case, so that it compares
// equal however it is spaced, wrapped or punctuated, in any script.
func Fold(text string) string {
	return string(appendFolded(make([]byte, 0, usualBytes), text, 2*len(text)))
}

// appendFolded stops once dst has limit bytes.
func appendFolded(dst []byte, text string, limit int) []byte {
	for _, r := range text {
		switch {
		case len(dst) >= limit:
			return dst
		case 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
			dst = append(dst, byte(r))
		case r >= 'A' && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		}
	}
	return dst
}

// Overlap returns the share of the shorter folded text that the other has too.
func Overlap(a, b string) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) < shingleBytes {
		if a == b || a != "" && strings.HasSuffix(b, a) {
			return 1
		}
		return 0
	}
	a, b = a[:min(len(a), comparedBytes)], b[:min(len(b), 2*comparedBytes)]
	shared, all := 0, 0
	for ; len(a) >= shingleBytes; a = a[shingleBytes:] {
		if all++; strings.Contains(b, a[:shingleBytes]) {
			shared++
		}
	}
	return float64(shared) / float64(all)
}
