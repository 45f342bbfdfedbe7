package navigation

import (
	"maps"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/threadmill/threadmill/internal/text/words"
)

// A meaning is a set of things that a word may say.
type meaning uint16

const (
	nextWord meaning = 1 << iota
	previousWord
	pageWord
	ofWord
	repliesWord
	commentsWord // replies too, but blogs have them
	viewsWord
	threadsWord
	postsWord
	otherCountWord
	byWord
	replyPrefix

	countWord = repliesWord | commentsWord | viewsWord | threadsWord | postsWord | otherCountWord
)

// lexicon holds each stem both with its * and as a whole word.
var lexicon = sync.OnceValue(func() map[string]meaning {
	listed := words.Index(map[meaning]string{
		nextWord:                   "navigation.next",
		previousWord:               "navigation.previous",
		pageWord:                   "navigation.page",
		ofWord:                     "navigation.of",
		repliesWord:                "navigation.replies",
		repliesWord | commentsWord: "navigation.comments",
		viewsWord:                  "navigation.views",
		threadsWord:                "navigation.threads",
		postsWord:                  "navigation.posts",
		otherCountWord:             "navigation.other-count",
		byWord:                     "navigation.by",
		replyPrefix:                "navigation.reply-prefix",
	})
	table := maps.Clone(listed)
	for word, m := range listed {
		table[strings.TrimSuffix(word, "*")] |= m
	}
	return table
})

const (
	maxWordBytes = 32
	// maxEndingLetters is how much may follow a stem.
	maxEndingLetters = 5
)

func meaningOf(word string) meaning {
	if len(word) > maxWordBytes {
		return 0
	}
	word = strings.ToLower(word)
	table := lexicon()
	if m, ok := table[word]; ok {
		return m
	}
	var buffer [2 * maxWordBytes]byte
	for cut := 0; cut <= maxEndingLetters && len(word) > 2; cut++ {
		if m, ok := table[string(append(append(buffer[:0], word...), '*'))]; ok {
			return m
		}
		_, size := utf8.DecodeLastRuneInString(word)
		word = word[:len(word)-size]
	}
	return 0
}

func (m meaning) is(other meaning) bool { return m&other != 0 }

func notLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// digitValue returns the value of a decimal digit of any script, or -1.
func digitValue(r rune) int {
	if r < utf8.RuneSelf {
		if '0' <= r && r <= '9' {
			return int(r - '0')
		}
		return -1
	}
	if !unicode.IsDigit(r) {
		return -1
	}
	value := 0
	for value < 9 && unicode.IsDigit(r-rune(value)-1) {
		value++
	}
	return value
}

// A token is a word or a number in a short text.
type token struct {
	word  string // "" for a number
	value int    // -1 for a rounded number such as "1.2K"
}

// maxDigits keeps a value within an int on every platform.
const maxDigits = 9

// tokenize appends the words and numbers of a text. With grouped set, "1,234"
// and "1 234" are one number.
func tokenize(out []token, text string, grouped bool) []token {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case digitValue(r) >= 0:
			var value int
			value, size = readNumber(text, grouped)
			out = append(out, token{value: value})
		case !notLetter(r):
			if size = strings.IndexFunc(text, notLetter); size < 0 {
				size = len(text)
			}
			out = append(out, token{word: text[:size]})
		}
		text = text[size:]
	}
	return out
}

func readDigits(text string) (value, digits, size int) {
	for size < len(text) {
		r, width := utf8.DecodeRuneInString(text[size:])
		if digitValue(r) < 0 {
			break
		}
		value, digits, size = value*10+digitValue(r), digits+1, size+width
	}
	return value, digits, size
}

func readNumber(text string, grouped bool) (value, size int) {
	value, digits, size := readDigits(text)
	for grouped && size < len(text) {
		r, width := utf8.DecodeRuneInString(text[size:])
		group, count, length := readDigits(text[size+width:])
		isPoint := r == '.' || r == ','
		switch {
		case count == 3 && (isPoint || r == ' ' || r == '\'' || r == '\u202f'):
			value, digits, size = value*1000+group, digits+count, size+width+length
			continue
		case count > 0 && isPoint:
			digits, size = maxDigits+1, size+width+length
			continue
		case strings.ContainsRune("kKM万", r):
			if next, _ := utf8.DecodeRuneInString(text[size+width:]); notLetter(next) || r == '万' {
				return -1, size + width
			}
		}
		break
	}
	if digits > maxDigits {
		return -1, size
	}
	return value, size
}

// direction returns nextWord or previousWord if that is all a label says, and else 0.
func direction(label string) meaning {
	const maxLabelBytes, maxSpaces = 48, 3
	if len(label) > maxLabelBytes || strings.Count(label, " ") > maxSpaces {
		return 0
	}
	var buffer [4]token
	var found meaning
	for _, t := range tokenize(buffer[:0], label, false) {
		m := meaningOf(t.word)
		if t.word != "" && !m.is(nextWord|previousWord|pageWord|postsWord|repliesWord) {
			return 0
		}
		found |= m & (nextWord | previousWord)
	}
	switch {
	case found != 0 || hasLetter(label):
		return found
	case strings.ContainsAny(label, ">›»→▶►"):
		return nextWord
	case strings.ContainsAny(label, "<‹«←◀◄"):
		return previousWord
	}
	return 0
}
