package hints

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/threadmill/threadmill/internal/text/words"
)

// A Label is a set of things that the words of a short text suggest.
type Label uint32

// The suggestions.
const (
	SaysJoined Label = 1 << iota
	SaysEdited
	SaysLatest // last post, last seen
	SaysPosted
	SaysBy
	SaysWrote
	SaysQuote
	SaysPostCount
	SaysRank
	SaysAction
	SaysAdvert
	SaysViews
	SaysOn // the small word between a name and a date
	SaysNext
	SaysPrevious
	SaysGuest
)

var labelMeanings = map[Label]string{
	SaysJoined:    "label.joined",
	SaysEdited:    "label.edited",
	SaysLatest:    "label.latest",
	SaysPosted:    "label.posted",
	SaysBy:        "label.by",
	SaysWrote:     "label.wrote",
	SaysQuote:     "label.quote",
	SaysPostCount: "label.post-count",
	SaysRank:      "label.rank",
	SaysAction:    "label.action",
	SaysAdvert:    "label.advert",
	SaysViews:     "label.views",
	SaysOn:        "label.on",
	SaysNext:      "navigation.next",
	SaysPrevious:  "navigation.previous",
	SaysGuest:     "label.guest",
}

// A spelling is one word of a label.
type spelling struct {
	text   string
	isStem bool
	label  Label
}

// labelIndex files the spellings by the hash of their start, so that a word costs one look-up.
type labelIndex [1024][]spelling

// keyBytes is how much of a word is hashed. It is one character of a script without spaces.
const keyBytes = 3

func (index *labelIndex) slot(word []byte) *[]spelling {
	var key uint32
	for _, c := range word[:min(len(word), keyBytes)] {
		key = key<<8 | uint32(c)
	}
	return &index[key*0x9E3779B1>>22]
}

var labels = sync.OnceValue(func() *labelIndex {
	var index labelIndex
	for label, meaning := range labelMeanings {
		for _, word := range words.Of(meaning) {
			first, _ := utf8.DecodeRuneInString(word)
			text, isStem := strings.CutSuffix(word, "*")
			slot := index.slot([]byte(text))
			*slot = append(*slot, spelling{text, isStem || isUnspaced(first), label})
		}
	}
	return &index
})

func isUnspaced(r rune) bool { return r >= 0x3040 && r <= 0xD7AF || r >= 0x0E00 && r <= 0x0E7F }

func (index *labelIndex) lookUp(word []byte) Label {
	var label Label
	for _, s := range *index.slot(word) {
		if (len(word) == len(s.text) || s.isStem && len(word) > len(s.text)) && string(word[:len(s.text)]) == s.text {
			label |= s.label
		}
	}
	return label
}

// In returns what the words of a short text suggest.
func In(text string) Label {
	var label Label
	var buffer [48]byte
	index, word := labels(), buffer[:0]
	for at, r := range text {
		switch {
		case 'a' <= r|0x20 && r|0x20 <= 'z':
			word = append(word, byte(r|0x20))
		case isUnspaced(r):
			label |= index.lookUp([]byte(text[at:min(len(text), at+len(buffer)/2)]))
		case r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsMark(r)):
			word = utf8.AppendRune(word, unicode.ToLower(r))
		case len(word) > 0:
			label |= index.lookUp(word)
			word = word[:0]
		}
	}
	return label | index.lookUp(word)
}

// Has reports whether l holds any of the suggestions.
func (l Label) Has(some Label) bool { return l&some != 0 }

var inReplyPhrases = words.Of("label.in-reply")

// SaysInReply reports whether a text says which post or user a post answers.
func SaysInReply(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(inReplyPhrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// OpensInReply is SaysInReply for a text that says so in its first words.
func OpensInReply(text string) bool {
	const maxWordsBefore = 1 // as "in" before "reply to"
	text = strings.ToLower(Collapse(text))
	return slices.ContainsFunc(inReplyPhrases, func(phrase string) bool {
		before, _, found := strings.Cut(text, phrase)
		return found && len(strings.FieldsFunc(before, func(r rune) bool { return !unicode.IsLetter(r) })) <= maxWordsBefore
	})
}

var auxiliaries = words.SetOf("label.auxiliary")

// IsAuxiliary knows the first word of "hat geschrieben", "a écrit" and "ha scritto".
func IsAuxiliary(word string) bool { return auxiliaries.Has(word) }

// IsRank reports a text such as "Senior Member", which is too short to be a title that has the word.
func IsRank(text string) bool {
	const maxBytes = 20
	return len(text) <= maxBytes && strings.Count(text, " ") < 2 && In(text).Has(SaysRank)
}
