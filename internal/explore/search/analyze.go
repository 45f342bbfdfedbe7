package search

import (
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/registry"
	"golang.org/x/text/unicode/norm"
)

// A term is a word in its folded form, and the bytes of the text it came from.
type term struct {
	text       string
	start, end int
}

// terms yields the words of a text. Chinese, Japanese, Korean, Thai and their
// neighbours do not set words apart from what follows, so each of their
// characters is a term, and a query finds a run of them as a phrase.
func terms(text string) iter.Seq[term] {
	return func(yield func(term) bool) {
		start := -1
		flush := func(end int) bool {
			from := start
			start = -1
			return from < 0 || yield(term{fold(text[from:end]), from, end})
		}
		for i, r := range text {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) && (start >= 0 || isUnspaced(r))
			switch {
			case !inWord:
				if start >= 0 {
					i += len(signsOfName(text[start:i], text[i:]))
				}
				if !flush(i) {
					return
				}
			case isUnspaced(r):
				if !flush(i) {
					return
				}
				if start = i; !flush(i + utf8.RuneLen(r)) {
					return
				}
			case start < 0:
				start = i
			}
		}
		flush(len(text))
	}
}

// signsOfName returns the signs after a lone letter that make it a name, as in
// C++, F# and A+, but not a sum, as in a+b.
func signsOfName(word, after string) string {
	if len(word) != 1 || !unicode.IsLetter(rune(word[0])) {
		return ""
	}
	if strings.HasPrefix(after, "++") {
		return "++"
	}
	if strings.IndexAny(after, "+#") != 0 {
		return ""
	}
	if next, _ := utf8.DecodeRuneInString(after[1:]); !isUnspaced(next) && (unicode.IsLetter(next) || unicode.IsDigit(next)) {
		return ""
	}
	return after[:1]
}

func isUnspaced(r rune) bool {
	const firstThai, prolongedSound = 0xe00, 'ー'
	return r >= firstThai && (r == prolongedSound || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// fold removes case, width, and the marks that people leave out when they
// type: Latin and Greek accents, the dots of ё, Hebrew and Arabic vowels.
func fold(word string) string {
	if len(word) == utf8.RuneCountInString(word) {
		return strings.ToLower(word)
	}
	var base rune
	bare := strings.Map(func(r rune) rune {
		const breve = '\u0306' // й is a letter of its own
		if !unicode.Is(unicode.Mn, r) {
			base = r
			return unicode.ToLower(unicode.ToUpper(r)) // by way of upper case, ς is σ
		}
		if base < 0x700 && (r != breve || !unicode.Is(unicode.Cyrillic, base)) {
			return -1
		}
		return r
	}, norm.NFKD.String(word))
	return strings.ReplaceAll(bare, "ß", "ss")
}

const analyzerName = "threadmill"

type analyzer struct{}

func (analyzer) Analyze(text []byte) analysis.TokenStream {
	var tokens []analysis.Token
	for t := range terms(string(text)) {
		// Snippets find their own offsets, which would double the index.
		tokens = append(tokens, analysis.Token{Term: []byte(t.text), Position: len(tokens) + 1})
	}
	stream := make(analysis.TokenStream, len(tokens))
	for i := range tokens {
		stream[i] = &tokens[i]
	}
	return stream
}

var registerAnalyzer = sync.OnceValue(func() error {
	return registry.RegisterAnalyzer(analyzerName, func(map[string]any, *registry.Cache) (analysis.Analyzer, error) {
		return analyzer{}, nil
	})
})
