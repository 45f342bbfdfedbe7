package truth

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Words returns the runs of letters and digits in a text, in lower case and
// NFKC form. Each Han ideograph is a word, since no spaces part them.
func Words(text string) []string {
	text = strings.ToLower(norm.NFKC.String(text))
	var words []string
	start := -1
	for i, r := range text {
		han := r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r)
		inWord := !han && (unicode.IsLetter(r) || unicode.IsNumber(r))
		if inWord && start < 0 {
			start = i
		}
		if !inWord && start >= 0 {
			words = append(words, text[start:i])
			start = -1
		}
		if han {
			words = append(words, string(r))
		}
	}
	if start >= 0 {
		words = append(words, text[start:])
	}
	return words
}

// A Bag is the words of a text, sorted, with repeats.
type Bag []string

// NewBag returns the bag of a text's Words.
func NewBag(text string) Bag {
	words := Words(text)
	slices.Sort(words)
	return words
}

// F1 is twice the words that two bags share, over all their words. It is 1 for
// two empty bags.
func (a Bag) F1(b Bag) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch order := strings.Compare(a[i], b[j]); {
		case order < 0:
			i++
		case order > 0:
			j++
		default:
			shared++
			i++
			j++
		}
	}
	return float64(2*shared) / float64(len(a)+len(b))
}

// WordF1 says, from 0 to 1, how alike the words of two texts are.
func WordF1(a, b string) float64 { return NewBag(a).F1(NewBag(b)) }
