package locate

import (
	"iter"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/threadmill/threadmill/tree"
)

const (
	// maxLift is how many ancestors of a value's element are spots too. A post of
	// one paragraph must be able to agree with a post of several.
	maxLift = 3
	// maxOmitted is the most subtrees that a value may leave out of an element.
	maxOmitted = 16
	// maxGapSteps bounds, for one value, the search for text nodes that spell it
	// with gaps between them.
	maxGapSteps = 200_000
	// maxGapNodes is the most text nodes in one gap, such as a quote.
	maxGapNodes = 300
)

// An Index finds values in one page.
type Index struct {
	Page         *tree.Page
	exact, loose *keyText
}

// NewIndex prepares a page for searching.
func NewIndex(p *tree.Page) *Index {
	return &Index{Page: p, exact: newKeyText(p.Tree, Key)}
}

// InText returns the spots of a value in the visible text of the page.
func (x *Index) InText(value string) []*Spot {
	key := Key(value)
	spots := x.exact.wholeSpots(key)
	// Without letters, punctuation is too much of a value to be ignored: 1.5 is not 15.
	if len(spots) == 0 && strings.ContainsFunc(value, unicode.IsLetter) {
		if x.loose == nil {
			x.loose = newKeyText(x.Page.Tree, LooseKey)
		}
		spots = x.loose.wholeSpots(LooseKey(value))
		for _, s := range spots {
			s.Loose = true
		}
	}
	return x.weighed(append(spots, x.partSpots(key)...))
}

func (x *Index) weighed(spots []*Spot) []*Spot {
	for _, s := range spots {
		s.weigh(x.Page.Tree)
	}
	return spots
}

// LongestStart returns the longest start of the value, in whole words, that the
// page's text has. It shows a person where a long value goes wrong.
func (x *Index) LongestStart(value string) string {
	words := strings.FieldsFunc(value, isSpace)
	found := sort.Search(len(words), func(i int) bool {
		return !strings.Contains(x.exact.text, Key(strings.Join(words[:i+1], "")))
	})
	return strings.Join(words[:found], " ")
}

// A keyText is the keys of a page's visible text nodes, joined.
type keyText struct {
	*tree.Tree
	text   string
	starts []int       // where each node starts in text, and then its length
	leaves []tree.Node // the text nodes with a key
}

func newKeyText(t *tree.Tree, key func(string) string) *keyText {
	k := &keyText{Tree: t, starts: make([]int, t.Len()+1)}
	var text strings.Builder
	hiddenUntil := tree.Root
	for n := range tree.Node(t.Len()) {
		switch {
		case n < hiddenUntil:
		case IsHidden(t, n):
			hiddenUntil = t.End(n)
		case t.IsText(n):
			if text.WriteString(key(t.Data(n))); text.Len() > k.starts[n] {
				k.leaves = append(k.leaves, n)
			}
		}
		k.starts[n+1] = text.Len()
	}
	k.text = text.String()
	return k
}

func (k *keyText) of(n tree.Node) string { return k.text[k.starts[n]:k.starts[k.End(n)]] }

// leafAt returns the text node that holds the given byte of the text.
func (k *keyText) leafAt(offset int) tree.Node {
	return k.leaves[sort.Search(len(k.leaves), func(i int) bool { return k.starts[k.leaves[i]] > offset })-1]
}

// occurrences yields each offset of key in text.
func occurrences(text, key string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; key != ""; from++ {
			i := strings.Index(text[from:], key)
			if from += i; i < 0 || !yield(from) {
				return
			}
		}
	}
}

// wholeSpots finds the elements whose text is key, once some of their
// descendants are left out.
func (k *keyText) wholeSpots(key string) []*Spot {
	var spots []*Spot
	search := speller{keyText: k}
	for i, leaf := range k.leaves {
		if !strings.HasPrefix(key, k.of(leaf)) {
			continue
		}
		// Gaps are the last resort: a search for them would use up its steps on
		// the first word alone.
		search.gaps = false
		leaves := search.spell(i, key)
		if leaves == nil && search.steps < maxGapSteps {
			search.gaps = true
			leaves = search.spell(i, key)
		}
		if leaves != nil {
			slices.Reverse(leaves)
			spots = append(spots, k.spotsAround(leaves)...)
		}
	}
	return spots
}

// A speller looks for text nodes whose keys make up a value.
type speller struct {
	*keyText
	gaps  bool
	steps int
}

// spell returns, last first, leaves that spell key and start with the i-th,
// whose own key is known to fit. It returns nil if there are none.
func (s *speller) spell(i int, key string) []tree.Node {
	leaf := s.leaves[i]
	if key = key[len(s.of(leaf)):]; key == "" {
		return []tree.Node{leaf}
	}
	for next := i + 1; next < min(len(s.leaves), i+maxGapNodes); next++ {
		if next > i+1 {
			if s.steps++; !s.gaps || s.steps > maxGapSteps {
				break
			}
			if !s.canSkip(leaf, s.leaves[i+1], s.leaves[next-1], s.leaves[next]) {
				continue
			}
		}
		if strings.HasPrefix(key, s.of(s.leaves[next])) {
			if rest := s.spell(next, key); rest != nil {
				return append(rest, leaf)
			}
		}
	}
	return nil
}

// canSkip reports whether a gap from first to last starts and ends in elements
// that hold neither of the leaves around it.
func (s *speller) canSkip(before, first, last, after tree.Node) bool {
	return !Holds(s.Tree, s.Parent(first), before) && !Holds(s.Tree, s.Parent(last), after)
}

// spotsAround returns a spot for the lowest element that holds the leaves, and
// for its ancestors, as long as their other text lies in elements of its own.
func (k *keyText) spotsAround(leaves []tree.Node) []*Spot {
	first, last := leaves[0], leaves[len(leaves)-1]
	origin, _ := k.Offsets(first)
	var spots []*Spot
	n := Ancestor(k.Tree, k.Parent(first), last)
	for lift := 0; lift <= maxLift && n != tree.Root; lift, n = lift+1, k.Parent(n) {
		without, ok := k.omitted(n, leaves, nil)
		if !ok {
			break
		}
		s := &Spot{Node: n, at: n, Without: without, Leaf: tree.None, Origin: origin, Lift: lift}
		if len(without) == 0 {
			s.From, s.To = contentRange(k.Tree, n)
			if first == last && lift == 0 {
				s.Leaf = first
			}
		}
		spots = append(spots, s)
	}
	return spots
}

// omitted adds to found the largest subtrees of parent that have text but none
// of the leaves. It fails if one of them is bare text, which no path can name.
func (k *keyText) omitted(parent tree.Node, leaves, found []tree.Node) (_ []tree.Node, ok bool) {
	for n := range k.Children(parent) {
		i, isLeaf := slices.BinarySearch(leaves, n)
		switch {
		case isLeaf || k.of(n) == "":
		case i < len(leaves) && leaves[i] < k.End(n):
			if found, ok = k.omitted(n, leaves, found); !ok {
				return nil, false
			}
		case k.IsText(n) || len(found) == maxOmitted:
			return nil, false
		default:
			found = append(found, n)
		}
	}
	return found, true
}

// contentRange returns the source between the tags of an element with children.
func contentRange(t *tree.Tree, n tree.Node) (from, to int) {
	from, _ = t.Offsets(t.FirstChild(n))
	for child := range t.Children(n) {
		_, to = t.Offsets(child)
	}
	const htmlSpace = " \t\r\n\f"
	source := t.OuterHTML(tree.Root)
	return len(strings.TrimRight(source[:from], htmlSpace)), len(source) - len(strings.TrimLeft(source[to:], htmlSpace))
}
