package dates

import (
	_ "embed"
	"math/bits"
	"strconv"
	"strings"
	"sync"
)

//go:generate node gen/words.mjs

// wordTable has a comment, the language codes, and then a line for each
// phrase: its atoms, "+" if a longer phrase begins with it, and after each tab
// a sense as "KIND VALUE LANGUAGES".
//
//go:embed words.tsv
var wordTable string

// A kind is a set of the parts that a word can play in a date.
type kind uint32

const (
	monthName     kind = 1 << iota // value: 1 to 12
	monthAbbr                      // value: 1 to 12
	solarMonth                     // of the Persian calendar; value: 1 to 12
	monthBefore                    // precedes a month's number
	weekdayName                    // value: time.Weekday
	weekdayAbbr                    // value: time.Weekday
	weekdayBefore                  // precedes a weekday's number
	lastWord                       // "last" before a weekday
	ordinal                        // "th"
	filler                         // "at", "de"
	oclock                         // "Uhr"
	meridiem                       // value: 0 or 12
	unitMark                       // 年; value: unit
	zoneName                       // value: minutes east of UTC
	namedDay                       // "yesterday"; value: days back
	pastPhrase                     // "just now"; value: 10*count + unit
	alonePhrase                    // "last week", a date only as a whole text; value: as above
	countedUnit                    // a unit that implies its count; value: as above
	agoBefore                      // "vor"
	agoAfter                       // "ago"
	unitName                       // value: unit
	unitAgo                        // a unit that implies "ago"; value: unit
	countWord                      // "an"; value: the count
	aboutWord                      // "about"
	andWord                        // "and"
	versionWord                    // announces a number that is no date
	eraName                        // 平成; value: the year before its first

	anyMonth   = monthName | monthAbbr | solarMonth
	anyWeekday = weekdayName | weekdayAbbr
)

// kindNames are the names of the kinds in wordTable, in the order of their bits.
const kindNames = `month mon solarMonth monthBefore weekday wday weekdayBefore last ordinal filler oclock
	meridiem mark zone day past alone counted agoBefore agoAfter unit unitAgo count about and version era`

// A langSet has a bit for each language of wordTable.
type langSet uint64

const (
	english  langSet = 1
	anyLangs         = ^langSet(0)
)

type sense struct {
	langs langSet
	kind  kind
	value int32
}

type word struct {
	senses    []sense
	kinds     kind
	continued bool // a longer phrase begins with this one
}

type lexicon struct {
	words map[string]*word
	langs map[string]langSet
	// sketch has a bit for each key of words. Few words of a text are in dates,
	// and this turns most away for a fraction of what the map costs.
	sketch [1 << sketchBits / 64]uint64
}

const sketchBits = 16

func sketchBit[S string | []byte](key S) (index int, bit uint64) {
	hash := uint32(0)
	for i := range len(key) {
		hash = hash*31 + uint32(key[i])
	}
	hash = hash * 0x9e3779b1 >> (32 - sketchBits)
	return int(hash / 64), 1 << (hash % 64)
}

func (lex *lexicon) lookUp(key []byte) *word {
	if index, bit := sketchBit(key); lex.sketch[index]&bit == 0 {
		return nil
	}
	return lex.words[string(key)]
}

var loadLexicon = sync.OnceValue(parseLexicon)

func parseLexicon() *lexicon {
	_, table, _ := strings.Cut(wordTable, "\n")
	codes, table, _ := strings.Cut(table, "\n")
	size := strings.Count(table, "\n")
	lex := &lexicon{words: make(map[string]*word, size), langs: map[string]langSet{}}
	for i, code := range strings.Fields(codes) {
		lex.langs[code] = 1 << i
	}
	kinds := map[string]kind{}
	for i, name := range strings.Fields(kindNames) {
		kinds[name] = 1 << i
	}
	words := make([]word, 0, size)
	senses := make([]sense, 0, strings.Count(table, "\t"))
	for line := range strings.Lines(table) {
		key, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		var w word
		key, w.continued = strings.CutSuffix(key, "+")
		first := len(senses)
		for rest != "" {
			var field string
			field, rest, _ = strings.Cut(rest, "\t")
			s := parseSense(field, kinds)
			senses = append(senses, s)
			w.kinds |= s.kind
		}
		w.senses = senses[first:]
		words = append(words, w)
		lex.words[key] = &words[len(words)-1]
		index, bit := sketchBit(key)
		lex.sketch[index] |= bit
	}
	return lex
}

// parseSense trusts its input, which is generated and which a test checks.
func parseSense(field string, kinds map[string]kind) sense {
	name, field, _ := strings.Cut(field, " ")
	digits, hex, _ := strings.Cut(field, " ")
	value, _ := strconv.ParseInt(digits, 10, 32)
	langs, _ := strconv.ParseUint(hex, 16, 64)
	return sense{langSet(langs), kinds[name], int32(value)}
}

// pick returns the word's sense of a kind in one of the allowed languages. It
// prefers the hinted language, and then the most widespread. The result's langs
// and kind gather all senses that have its value.
func (w *word) pick(k kind, allowed, hint langSet) (sense, bool) {
	var best sense
	bestRank := 65
	for _, s := range w.senses {
		if s.kind&k == 0 || s.langs&allowed == 0 {
			continue
		}
		rank := bits.TrailingZeros64(uint64(s.langs & allowed))
		if s.langs&allowed&hint != 0 {
			rank = -1
		}
		if rank < bestRank {
			best, bestRank = s, rank
		}
	}
	for _, s := range w.senses {
		if s.kind&k != 0 && s.value == best.value {
			best.langs |= s.langs
			best.kind |= s.kind
		}
	}
	best.langs &= allowed
	return best, bestRank < 65
}
