package markdown

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// maybeMarkup has the bytes that need a second look.
var maybeMarkup = func() (set [256]bool) {
	for _, c := range []byte("\\`*_~$<&[]|#.)\r") {
		set[c] = true
	}
	return set
}()

// escape writes words so that they stay words, with no more backslashes than that takes.
func (r *renderer) escape(words string, inBrackets bool) {
	if len(r.out) == r.lineStart && !r.inRow && opensBlock(words) {
		r.out, words = append(r.out, '\\', words[0]), words[1:]
	}
	if len(r.out) > 0 && r.out[len(r.out)-1] == ']' && strings.IndexAny(words, "(:") == 0 {
		r.out, words = append(r.out, '\\', words[0]), words[1:]
	}
	start := 0
	for i := range len(words) {
		if !maybeMarkup[words[i]] {
			continue
		}
		r.out, start = append(r.out, words[start:i]...), i
		if words[i] == '\r' {
			r.out, start = append(r.out, ' '), i+1
		} else if r.isMarkup(words[:i], words[i], words[i+1:], inBrackets) {
			r.out = append(r.out, '\\')
		}
	}
	r.out = append(r.out, words[start:]...)
}

// opensBlock reports words that would make their line a heading, a quote, an item, a rule or part of a table.
func opensBlock(words string) bool {
	switch words[0] {
	case '>':
		return true
	case '#', '+', '=':
		rest := strings.TrimLeft(words, words[:1])
		return rest == "" || rest[0] <= ' '
	case '-', '|', ':':
		return strings.Trim(words, "-|: \t") == "" || words[0] == '-' && words[1] <= ' '
	}
	return false
}

// isMarkup judges a byte by its neighbours. Where it has none, any may come.
func (r *renderer) isMarkup(before string, c byte, after string, inBrackets bool) bool {
	next, _ := utf8.DecodeRuneInString(after)
	switch c {
	case '.', ')':
		const maxDigits = 9
		line := r.out[r.lineStart:]
		return len(line) > 0 && len(line) <= maxDigits && (after == "" || next <= ' ') && !r.inRow && len(bytes.Trim(line, "0123456789")) == 0
	case '\\':
		return !isAlphanumeric(next) && next != ' '
	case '*':
		return next != ' ' || !strings.HasSuffix(before, " ")
	case '_':
		last, _ := utf8.DecodeLastRuneInString(before)
		return !isAlphanumeric(last) || !isAlphanumeric(next)
	case '<':
		return next != ' '
	case '&':
		rest := strings.TrimLeftFunc(strings.TrimPrefix(after, "#"), isAlphanumeric)
		return len(rest) < len(after) && strings.HasPrefix(rest, ";")
	case '[':
		return inBrackets
	case ']':
		return inBrackets || next == '(' || next == ':'
	case '|':
		return r.inRow || next == '|' || strings.HasSuffix(before, "|")
	case '#':
		return r.heading > 0 && after == ""
	}
	return true
}
