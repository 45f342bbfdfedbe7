package mask

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// A view is a text with one ASCII spelling for each character that matters
// here, so that "%40", a full-width digit and "\_" need no rules of their own.
type view struct {
	text string
	// offsets has the place in the source of each byte, and of the end. It is
	// nil where the view is the source.
	offsets []int32
}

func viewOf(source string, markdown bool) view {
	var text []byte
	var offsets []int32
	for i := 0; i < len(source); {
		c, size := plain(source[i:], markdown)
		if size > 1 && offsets == nil {
			text, offsets = append(text, source[:i]...), make([]int32, i, len(source)+1)
			for j := range offsets {
				offsets[j] = int32(j)
			}
		}
		if offsets != nil {
			text, offsets = append(text, c), append(offsets, int32(i))
		}
		i += size
	}
	if offsets == nil {
		return view{text: source}
	}
	return view{string(text), append(offsets, int32(len(source)))}
}

// plain returns the byte that the start of a text stands for, and how many bytes spell it.
func plain(text string, markdown bool) (c byte, size int) {
	switch c = text[0]; {
	case c == '\\' && markdown && len(text) > 1 && strings.IndexByte("_.+-()[]<>@*#", text[1]) >= 0:
		return text[1], 2
	case c == '%' && len(text) > 2:
		if n, err := strconv.ParseUint(text[1:3], 16, 7); err == nil && strings.IndexByte(" @+():", byte(n)) >= 0 {
			return byte(n), 3
		}
	case c >= utf8.RuneSelf:
		switch r, size := utf8.DecodeRuneInString(text); {
		case '！' <= r && r <= '～':
			return byte(r - '！' + '!'), size
		case '٠' <= r && r <= '٩' || '۰' <= r && r <= '۹':
			return '0' + byte(r&0xF), size
		case r == '\u00a0' || r == '\u2009' || r == '\u202f' || r == '\u3000':
			return ' ', size
		case '\u2010' <= r && r <= '\u2013' || r == '\u2212':
			return '-', size
		}
	}
	return c, 1
}

func (v view) source(i int) int {
	if v.offsets == nil {
		return i
	}
	return int(v.offsets[i])
}

// at returns the byte at i, or 0 outside the text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isWordByte(c byte) bool { return isDigit(c) || isLetter(c) || c == '_' }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
