package delimiter

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/tree"
)

// Accepts returns nil if the spot is one stretch of the source.
func Accepts(_ *tree.Tree, s *locate.Spot) error {
	if s.To == 0 || s.Take != locate.Inside || s.Until != locate.End {
		return errors.New("is not one stretch of the page's source, so no delimiters enclose it")
	}
	return nil
}

// A gap is the text between two values, or before the first or after the last.
type gap struct {
	page           string
	from, to       int
	previous, next int // fields; beforeFirst and afterLast at the ends of the page
	example, tuple int // for messages
}

const afterLast = -1

func (g gap) text() string { return g.page[g.from:g.to] }

func (g gap) failf(field int, format string, args ...any) error {
	return locate.Failf(g.example, g.tuple, field, format, args...)
}

type learner struct {
	*Wrapper
	gaps   []gap
	pages  []string
	values [][]stretch // by page

	lastShape shape // the last that the search tries
	budget    int   // bytes that it may still read
}

// Learn finds a wrapper of the class that gives exactly the labelled values.
//
// A longer left or right delimiter matches in fewer wrong places, so if any will
// do, the common suffix before a field's values and the common prefix after them
// will. With those fixed, the other delimiters are sought. Last, each left and
// right delimiter is cut to the fewest whole tags that still work, so that it
// does not hold data that the examples share by chance.
func Learn(class Class, pages []locate.Labelled, fields int) (*Wrapper, error) {
	l := learner{Wrapper: &Wrapper{Class: class, Pairs: make([]Pair, fields)}}
	for i, page := range pages {
		if err := l.addPage(i, page); err != nil {
			return nil, err
		}
	}
	for _, step := range []func() error{l.takeLongest, l.checkRights, l.checkLefts, l.searchFrame} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	for i := range l.Pairs {
		l.shorten(&l.Pairs[i].Left, wholeTagSuffixes(l.Pairs[i].Left))
		l.shorten(&l.Pairs[i].Right, wholeTagPrefixes(l.Pairs[i].Right))
	}
	return l.Wrapper, nil
}

// addPage cuts a page into values and gaps.
func (l *learner) addPage(example int, page locate.Labelled) error {
	if len(page.Tuples) == 0 {
		return nil // it has nothing to learn from, and the caller tests the result on it
	}
	g := gap{page: page.OuterHTML(tree.Root), previous: beforeFirst, example: example}
	var values []stretch
	for i, tuple := range page.Tuples {
		g.tuple = i
		for field, s := range tuple {
			if s == nil && !l.Class.Nested {
				return g.failf(field, "the value is missing, and this class needs every field in every tuple")
			}
			if s == nil || l.Class.Nested && i > 0 && sameStretch(s, page.Tuples[i-1][field]) {
				continue
			}
			if _, last := l.allowed(g.previous); field > last {
				return g.failf(field, "the value has no outer value before it, which a nested record needs")
			}
			if s.From < g.from {
				return g.failf(field, "the value stands before the end of the previous one, and this class reads the fields in one order")
			}
			g.to, g.next = s.From, field
			l.gaps, values = append(l.gaps, g), append(values, stretch{field, s.From, s.To})
			g.from, g.previous = s.To, field
			l.Pairs[field].InAttribute = s.Attr != ""
		}
	}
	g.to, g.next = len(g.page), afterLast
	l.gaps, l.pages, l.values = append(l.gaps, g), append(l.pages, g.page), append(l.values, values)
	return nil
}

func sameStretch(a, b *locate.Spot) bool { return b != nil && a.From == b.From && a.To == b.To }

func (l *learner) takeLongest() error {
	for _, g := range l.gaps {
		if g.next != afterLast && !narrow(&l.Pairs[g.next].Left, g.text(), locate.CommonSuffix) {
			return g.failf(g.next, "no left delimiter: the text before this value ends unlike that before the others")
		}
		if g.previous != beforeFirst && !narrow(&l.Pairs[g.previous].Right, g.text(), locate.CommonPrefix) {
			return g.failf(g.previous, "no right delimiter: the texts after the values start differently")
		}
	}
	return nil
}

// narrow cuts a delimiter to what it shares with text, and reports whether any is left.
func narrow(delimiter *string, text string, common func(a, b string) string) bool {
	if *delimiter != "" {
		text = common(*delimiter, text)
	}
	*delimiter = text
	return text != ""
}

func (l *learner) checkRights() error {
	for i, g := range l.gaps {
		if g.previous == beforeFirst {
			continue
		}
		before := l.gaps[i-1]
		if right := l.Pairs[g.previous].Right; index(g.page, right, before.to) < g.from {
			return before.failf(g.previous, "the longest right delimiter, %s, also occurs inside this value", locate.Quote(right))
		}
	}
	return nil
}

// checkLefts tests the gaps in which no other delimiter can skip a false match.
func (l *learner) checkLefts() error {
	for _, g := range l.gaps {
		atEdge := g.previous == beforeFirst || g.next == afterLast
		if l.Class.HeadTail && atEdge || l.Class.OpenClose && l.mayEnd(g.previous) {
			continue
		}
		if w, field := l.leftWindow(g); w.lo > g.from {
			return g.failf(field, "the longest left delimiter, %s, also occurs before %s, which is no example",
				locate.Quote(l.Pairs[field].Left), locate.Quote(g.page[w.lo-1+len(l.Pairs[field].Left):]))
		}
	}
	return nil
}

// leftWindow returns the places in a gap from which the next left delimiter is
// the right one, and the field whose false match rules out earlier places.
func (l *learner) leftWindow(g gap) (w window, culprit int) {
	w = window{g.page, g.from, g.from, g.to}
	if g.next != afterLast {
		w.hi -= len(l.Pairs[g.next].Left)
	}
	first, last := l.allowed(g.previous)
	for field := first; field <= last; field++ {
		if at := lastIndex(g.page, l.Pairs[field].Left, g.from, w.hi-1); at >= w.lo {
			w.lo, culprit = at+1, field
		}
	}
	return w, culprit
}

// lastIndex returns the last start of the delimiter in [lo, hi], or -1.
func lastIndex(page, delimiter string, lo, hi int) int {
	if hi < lo {
		return -1
	}
	if i := strings.LastIndex(page[lo:min(len(page), hi+len(delimiter))], delimiter); i >= 0 {
		return lo + i
	}
	return -1
}

// maxShortenTags bounds the shorter forms of a delimiter that are tried.
const maxShortenTags = 32

// shorten replaces a delimiter by the first candidate that gives the same values.
func (l *learner) shorten(delimiter *string, candidates []string) {
	longest := *delimiter
	for _, *delimiter = range candidates[:min(len(candidates), maxShortenTags)] {
		if l.reproduces() {
			return
		}
	}
	*delimiter = longest
}

func (l *learner) reproduces() bool {
	for i, page := range l.pages {
		if !slices.Equal(l.scan(page), l.values[i]) {
			return false
		}
	}
	return true
}

// wholeTagSuffixes lists the ends of text that start with a tag, shortest first.
func wholeTagSuffixes(text string) []string {
	var suffixes []string
	for at := strings.LastIndexByte(text, '<'); at >= 0; at = strings.LastIndexByte(text[:at], '<') {
		suffixes = append(suffixes, text[at:])
	}
	return suffixes
}

// wholeTagPrefixes lists the starts of text that end with a tag or with the
// quote around an attribute, shortest first.
func wholeTagPrefixes(text string) []string {
	var prefixes []string
	for at, r := range text {
		if r == '>' || r == '"' && at == 0 {
			prefixes = append(prefixes, text[:at+utf8.RuneLen(r)])
		}
	}
	return prefixes
}
