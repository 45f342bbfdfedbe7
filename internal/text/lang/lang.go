// Package lang tells the language of a thread.
//
// The script settles many languages, and a count of the commonest words most
// others. Only text that neither settles goes to whatlanggo's trigram
// profiles, which cost some fifty times as much.
package lang

import (
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/abadojack/whatlanggo"

	"github.com/threadmill/threadmill/internal/text/words"
)

const (
	// sampleBytes of a text are read; more rarely changes the answer.
	sampleBytes = 1024
	// minLetters of a script make it more than a name or an emoticon.
	minLetters = 6
	// A language wins by its common words when the text has minLead more of
	// them than of any other's, and one in wordsPerCommon or else enoughCommon.
	// Fewer turn up by chance in a language that has no list.
	minLead        = 3
	wordsPerCommon = 7
	enoughCommon   = 10
	// minTrigramWords is the shortest text on which trigrams are worth trying.
	minTrigramWords = 20
)

// Detect returns the ISO 639-1 code of the text's language. Where the text is
// too short to tell, it returns the declared language, which may be empty.
func Detect(text, declared string) string {
	text = text[:min(len(text), sampleBytes)]
	if code := byScript(text, declared); code != "" {
		return code
	}
	code, length := byCommonWords(text, declared)
	if code == "" && length >= minTrigramWords {
		code = byTrigrams(text)
	}
	if code == "" || isVariety(declared, code) {
		return declared
	}
	return code
}

// isVariety reports whether the declared language is too close to the detected
// one for common words to tell them apart.
func isVariety(declared, detected string) bool {
	return declared != detected && slices.Contains(words.In(detected, "language.varieties"), declared)
}

// scripts are the blocks of Unicode that nearly one language each is written in.
var scripts = [...]struct {
	first, last rune
	code        string
}{
	{0x3040, 0x30ff, "ja"}, {0x4e00, 0x9fff, "zh"}, {0xac00, 0xd7af, "ko"},
	{0x370, 0x3ff, "el"}, {0x530, 0x58f, "hy"}, {0x590, 0x5ff, "he"}, {0x980, 0x9ff, "bn"},
	{0xa00, 0xa7f, "pa"}, {0xa80, 0xaff, "gu"}, {0xb80, 0xbff, "ta"}, {0xc00, 0xc7f, "te"},
	{0xc80, 0xcff, "kn"}, {0xd00, 0xd7f, "ml"}, {0xd80, 0xdff, "si"}, {0xe00, 0xe7f, "th"},
	{0xe80, 0xeff, "lo"}, {0x1000, 0x109f, "my"}, {0x10a0, 0x10ff, "ka"}, {0x1780, 0x17ff, "km"},
}

const kana, han = 0, 1 // places in scripts

func byScript(text, declared string) string {
	var counts [len(scripts)]int
	for _, r := range text {
		for i := 0; r >= 0x370 && i < len(scripts); i++ {
			if scripts[i].first <= r && r <= scripts[i].last {
				counts[i]++
				break
			}
		}
	}
	// Japanese mixes kana with Han, and a title may be all Han.
	if counts[kana]*10 > counts[han] || declared == "ja" && counts[han] < 5*minLetters {
		counts[kana], counts[han] = counts[kana]+counts[han], 0
	}
	best := 0
	for i, count := range counts {
		if count > counts[best] {
			best = i
		}
	}
	// A third of the bytes is enough, since URLs and code are Latin everywhere.
	if counts[best] < minLetters || counts[best]*utf8.RuneLen(scripts[best].first)*3 < len(text) {
		return ""
	}
	return scripts[best].code
}

type wordIndex struct {
	codes []string
	langs map[string]uint64 // a bit for each of codes
}

var loadWords = sync.OnceValue(func() wordIndex {
	const wordsPerLanguage = 40
	lists := words.Lists("language.common")
	index := wordIndex{langs: make(map[string]uint64, wordsPerLanguage*len(lists))}
	for i, list := range lists {
		for _, word := range list.Words() {
			index.langs[word] |= 1 << i
		}
		index.codes = append(index.codes, list.Language)
	}
	return index
})

// byCommonWords returns the language that the text's words settle, if any, and
// the number of words.
func byCommonWords(text, declared string) (code string, length int) {
	index := loadWords()
	var counts [64]int
	seen := make([]string, 0, 64)
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		word = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
		if word != "" {
			length++
		}
		set := index.langs[word]
		if set == 0 || slices.Contains(seen, word) {
			continue
		}
		for seen = append(seen, word); set != 0; set &= set - 1 {
			counts[bits.TrailingZeros64(set)]++
		}
	}
	best, second := 0, 0
	for i, candidate := range index.codes {
		switch count := counts[i]; {
		case count > best || count == best && candidate == declared:
			code, best, second = candidate, count, best
		case count > second:
			second = count
		}
	}
	lead := minLead
	if code == declared {
		lead = 0
	} else if second == 0 && declared == "" {
		lead = minLead - 1
	}
	if best-second < lead || best < min(length/wordsPerCommon, enoughCommon) || best == 0 {
		return "", length
	}
	return code, length
}

func byTrigrams(text string) string {
	info := whatlanggo.Detect(text)
	if !info.IsReliable() {
		return ""
	}
	switch info.Lang {
	case whatlanggo.Nob, whatlanggo.Nno:
		return "no"
	case whatlanggo.Pes:
		return "fa"
	}
	return info.Lang.Iso6391()
}
