package mask

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/threadmill/threadmill/internal/text/words"
)

// A cue is a word that says what the number after it is.
type cue uint16

const (
	saysPhone cue = 1 << iota
	saysHost
	saysVersion
	saysSerial
)

var cues = sync.OnceValue(func() map[string]cue {
	return words.Index(map[cue]string{saysPhone: "number.phone", saysHost: "number.host", saysVersion: "number.version", saysSerial: "number.serial"})
})

// cueBefore returns the nearest cue among the last few words before a place, on its line.
func cueBefore(text string, place, reach int) cue {
	const maxBytes = 64
	line := text[max(0, place-maxBytes):place]
	line = strings.ToLower(line[strings.LastIndexByte(line, '\n')+1:])
	before := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
	for _, word := range slices.Backward(before[max(0, len(before)-reach):]) {
		if found := cueIn(word); found != 0 {
			return found
		}
	}
	return 0
}

// cueIn looks inside a word of a script that puts no spaces between words.
func cueIn(word string) cue {
	if found := cues()[word]; found != 0 || !isUnspaced(lastRune(word)) {
		return found
	}
	const longest, reach = 4, 8 // characters
	letters := []rune(word)
	for end := len(letters); end > max(0, len(letters)-reach); end-- {
		for start := max(0, end-longest); start < end-1; start++ {
			if found := cues()[string(letters[start:end])]; found != 0 {
				return found
			}
		}
	}
	return 0
}

func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}
