package dates

import (
	"unicode"
	"unicode/utf8"
)

// A token is a number, a word or phrase, or one punctuation mark. The zero
// token stands for the edge of the text.
type token struct {
	word       *word // nil unless the lexicon has it
	start, end int
	value      int  // of a number
	mark       rune // of punctuation
	digits     uint8
	letters    bool
	capital    bool
	unspaced   bool // of a script without spaces
	spaced     bool // white space precedes it
}

func (t *token) is(k kind) bool { return t.word != nil && t.word.kinds&k != 0 }

// small reports whether t is a number of one or two digits.
func (t *token) small() bool { return t.digits == 1 || t.digits == 2 }

// joined reports whether t is the given mark, with no space before it.
func (t *token) joined(mark rune) bool { return t.mark == mark && !t.spaced }

const (
	maxPhraseBytes = 96 // above the longest phrase in the lexicon
	maxDigits      = 9  // more are counted as one more, and cannot overflow
)

// tokenize appends the tokens of text to tokens.
func (lex *lexicon) tokenize(tokens []token, text string) []token {
	spaced := false
	for i := 0; i < len(text); {
		r, size := runeAt(text, i)
		t := token{start: i, end: i + size, spaced: spaced}
		switch {
		case isSpace(r):
			spaced = true
			i += size
			continue
		case digitValue(r) >= 0:
			t.readNumber(text)
		case isLetter(r):
			t.letters, t.capital, t.unspaced = true, unicode.IsUpper(r), isUnspaced(r)
			t.word, t.end = lex.longestPhrase(text, i, len(tokens) == 0)
		default:
			t.mark = plainMark(r)
		}
		tokens = append(tokens, t)
		i, spaced = t.end, false
	}
	return tokens
}

func (t *token) readNumber(text string) {
	for t.end = t.start; t.end < len(text); {
		r, size := runeAt(text, t.end)
		digit := digitValue(r)
		if digit < 0 {
			return
		}
		if t.digits <= maxDigits {
			t.value = t.value%1e8*10 + digit
			t.digits++
		}
		t.end += size
	}
}

// longestPhrase returns the longest known phrase at start and its end, or else
// nil and the end of the first atom.
func (lex *lexicon) longestPhrase(text string, start int, first bool) (best *word, end int) {
	var buffer [maxPhraseBytes + utf8.UTFMax]byte
	key, at := appendAtom(buffer[:0], text, start)
	end = at
	for {
		w := lex.lookUp(key)
		if w == nil {
			return best, end
		}
		// The Malay "bulan lalu" is "last month", but two words after a number.
		if w.kinds&^alonePhrase != 0 || first && w.kinds != 0 {
			best, end = w, at
		}
		if !w.continued {
			return best, end
		}
		if at = nextAtom(text, at); at < 0 {
			return best, end
		}
		key, at = appendAtom(append(key, ' '), text, at)
	}
}

// appendAtom appends, in lower case, the run of letters at i, or one character
// of a script that is written without spaces.
func appendAtom(key []byte, text string, i int) ([]byte, int) {
	for start := i; i < len(text); {
		if c := text[i] | 0x20; 'a' <= c && c <= 'z' {
			if len(key) < maxPhraseBytes {
				key = append(key, c)
			}
			i++
			continue
		}
		r, size := runeAt(text, i)
		if !isLetter(r) || isUnspaced(r) && i > start {
			break
		}
		if len(key) < maxPhraseBytes {
			key = utf8.AppendRune(key, unicode.ToLower(r))
		}
		if i += size; isUnspaced(r) {
			break
		}
	}
	return key, i
}

// nextAtom returns where a phrase could go on after i, or -1.
func nextAtom(text string, i int) int {
	const longestGap = 3
	for gap := 0; gap <= longestGap && i < len(text); gap++ {
		r, size := runeAt(text, i)
		if isLetter(r) {
			return i
		}
		if mark := plainMark(r); !isSpace(r) && mark != '.' && mark != '\'' && mark != '-' {
			break
		}
		i += size
	}
	return -1
}

func runeAt(text string, i int) (rune, int) {
	if c := text[i]; c < utf8.RuneSelf {
		return rune(c), 1
	}
	return utf8.DecodeRuneInString(text[i:])
}

func isLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return r != 'ʼ' && (unicode.IsLetter(r) || unicode.IsMark(r))
}

// isSpace counts zero-width and direction marks as space.
func isSpace(r rune) bool {
	if r < utf8.RuneSelf {
		return r <= ' '
	}
	return 0x2000 <= r && r <= 0x200f || 0x2028 <= r && r <= 0x202f || 0x2066 <= r && r <= 0x2069 ||
		r == 0xa0 || r == 0x61c || r == 0x3000 || r == 0xfeff
}

// isUnspaced reports whether r is Thai, kana, Han or Hangul.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && (r <= 0xe7f || 0x3040 <= r && r <= 0x30ff || 0x3400 <= r && r <= 0x9fff || 0xac00 <= r && r <= 0xd7af)
}

// zeros are the Arabic, Persian, Devanagari, Bengali, Tamil, Thai, Myanmar and
// full-width digits 0.
var zeros = [...]rune{0x660, 0x6f0, 0x966, 0x9e6, 0xbe6, 0xe50, 0x1040, 0xff10}

func digitValue(r rune) int {
	if '0' <= r && r <= '9' {
		return int(r - '0')
	}
	if r >= zeros[0] {
		for _, zero := range zeros {
			if zero <= r && r <= zero+9 {
				return int(r - zero)
			}
		}
	}
	return -1
}

// plainMark maps typographic and full-width punctuation to ASCII.
func plainMark(r rune) rune {
	switch r {
	case '’', '‘', 'ʼ', '`', '´', '׳':
		return '\''
	case '‐', '‑', '–', '—', '−':
		return '-'
	case '،', '、':
		return ','
	case '॰':
		return '.'
	case '∶':
		return ':'
	}
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}
