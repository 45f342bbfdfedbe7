package treepath

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

// A sample is an example tuple and its record.
type sample struct {
	*tree.Page
	page, tuple int
	spots       []*locate.Spot // by field
	nodes       []tree.Node    // the elements of its inner fields, sorted
	holder      tree.Node      // their lowest common ancestor
	start       tree.Node
	span        int // elements after start that belong to the record
	record      wrapper.Record
}

// outerFields marks the fields in which tuples share one value of the page.
func outerFields(pages []locate.Labelled, fields int) []bool {
	outer := make([]bool, fields)
	for _, page := range pages {
		seen := map[[2]int]bool{}
		for _, tuple := range page.Tuples {
			for field, s := range tuple {
				if s != nil {
					outer[field] = outer[field] || seen[[2]int{field, s.Origin}]
					seen[[2]int{field, s.Origin}] = true
				}
			}
		}
	}
	return outer
}

// samplesOf finds the record of each tuple that has an inner field.
func samplesOf(pages []locate.Labelled, outer []bool) []*sample {
	var all []*sample
	for i, page := range pages {
		var samples []*sample
		holders := map[tree.Node]int{}
		for j, tuple := range page.Tuples {
			s := &sample{Page: page.Page, page: i, tuple: j, spots: tuple}
			for field, at := range tuple {
				if at != nil && !outer[field] {
					s.nodes = append(s.nodes, at.Node)
				}
			}
			if slices.Sort(s.nodes); len(s.nodes) > 0 {
				s.holder = locate.Ancestor(s.Tree, s.nodes[0], s.nodes[len(s.nodes)-1])
				samples = append(samples, s)
				holders[s.holder]++
			}
		}
		for _, s := range samples {
			s.start = s.holder
			if s.holder != s.nodes[0] && (holders[s.holder] > 1 || s.repeatsInHolder(samples)) {
				s.spanSiblings()
			}
		}
		liftToRows(samples)
		all = append(all, samples...)
	}
	liftPartial(all)
	return all
}

// spanSiblings makes the record a run of the holder's children, like <dt><dd>.
func (s *sample) spanSiblings() {
	s.start = locate.ChildWith(s.Tree, s.holder, s.nodes[0])
	for n := s.NextSibling(s.start); n != tree.None && n <= s.nodes[len(s.nodes)-1]; n = s.NextSibling(n) {
		if !s.IsText(n) {
			s.span++
		}
	}
}

// repeatsInHolder reports whether the holder is a list of records rather than
// one: its children that look like the tuple's first and last take turns.
func (s *sample) repeatsInHolder(others []*sample) bool {
	first, last := s.nodes[0], s.nodes[len(s.nodes)-1]
	firstPath, lastPath := labelPath(s.Tree, s.holder, first), labelPath(s.Tree, s.holder, last)
	if firstPath == lastPath {
		return false
	}
	for _, other := range others {
		if other != s && !locate.Holds(s.Tree, s.holder, other.holder) && alike(s.Tree, s.holder, other.Tree, other.holder) {
			return false
		}
	}
	turns, firstLabel, lastLabel := 0, locate.Label(s.Tree, first), locate.Label(s.Tree, last)
	for n := s.holder + 1; n < s.End(s.holder); n++ {
		label, path := firstLabel, firstPath
		if turns%2 == 1 {
			label, path = lastLabel, lastPath
		}
		if locate.Label(s.Tree, n) == label && labelPath(s.Tree, s.holder, n) == path {
			turns++
		}
	}
	return turns >= 4 && !hasTwin(s.Tree, s.holder, first, last)
}

// hasTwin reports whether a sibling of holder has elements like a and b too.
func hasTwin(t *tree.Tree, holder, a, b tree.Node) bool {
	for sibling := range t.Children(t.Parent(holder)) {
		has := func(like tree.Node) bool {
			path := labelPath(t, holder, like)
			for n := sibling + 1; n < t.End(sibling); n++ {
				if t.Name(n) == t.Name(like) && labelPath(t, sibling, n) == path {
					return true
				}
			}
			return false
		}
		if sibling != holder && t.Name(sibling) == t.Name(holder) && has(a) && has(b) {
			return true
		}
	}
	return false
}

func labelPath(t *tree.Tree, top, n tree.Node) string { return pathOf(t, top, n, locate.Label) }
func tagPath(t *tree.Tree, n tree.Node) string        { return pathOf(t, tree.Root, n, (*tree.Tree).Name) }

// pathOf names the elements from n up to, but not including, top.
func pathOf(t *tree.Tree, top, n tree.Node, name func(*tree.Tree, tree.Node) string) string {
	var path strings.Builder
	for ; n > top; n = t.Parent(n) {
		path.WriteString(name(t, n) + "<")
	}
	return path.String()
}

// alike reports whether two elements could be records of one layout.
func alike(s *tree.Tree, a tree.Node, t *tree.Tree, b tree.Node) bool {
	if s.Name(a) != t.Name(b) {
		return false
	}
	for class := range strings.FieldsSeq(s.Attr(a, "class")) {
		if wrapper.HasClass(t.Attr(b, "class"), class) {
			return true
		}
	}
	if id := wrapper.IDPattern(s.Attr(a, "id")); id != "" && id == wrapper.IDPattern(t.Attr(b, "id")) {
		return true
	}
	return tagPath(s, a) == tagPath(t, b) && locate.Label(s, s.Parent(a)) == locate.Label(t, t.Parent(b))
}

// maxRowLift is how far above a tuple's own element its row is sought.
const maxRowLift = 3

// liftToRows widens the records of one page from a column to the whole row, where
// only their place tells them from their siblings. Else every cell would be a record.
func liftToRows(samples []*sample) {
	parents := map[tree.Node]bool{}
	inColumn := func(level int) bool {
		clear(parents)
		for _, s := range samples {
			cell, first := s.above(level), samples[0].above(level)
			if parents[s.Parent(cell)] || place(s.Tree, cell) != place(s.Tree, first) || !hasNamesake(s.Tree, cell) {
				return false
			}
			parents[s.Parent(cell)] = true
		}
		return len(samples) > 1
	}
	var columns [maxRowLift]bool
	for level := range columns {
		columns[level] = inColumn(level)
	}
	for _, s := range samples {
		for level := 0; level < maxRowLift && s.span == 0; level++ {
			n := s.above(level)
			if s.Tag(n) == atom.Td || s.Tag(n) == atom.Th || columns[level] && len(s.nodes) == 1 {
				if !slices.ContainsFunc(samples, func(other *sample) bool { return other != s && locate.Holds(s.Tree, s.Parent(n), other.holder) }) {
					s.start = s.Parent(n)
				}
				break
			}
			if s.HasAttr(n, "class") || s.IsBlock(n) && hasNamesake(s.Tree, n) {
				break
			}
		}
	}
}

// above returns the ancestor so many levels over the holder, at most <html>.
func (s *sample) above(levels int) tree.Node {
	n := s.holder
	for ; levels > 0 && s.Parent(n) != tree.Root; levels-- {
		n = s.Parent(n)
	}
	return n
}

// maxColumns bounds the siblings that are counted to tell columns apart.
const maxColumns = 32

// place counts the earlier siblings with the label of n.
func place(t *tree.Tree, n tree.Node) int {
	count, label := 0, locate.Label(t, n)
	for n = t.PrevSibling(n); n != tree.None && count < maxColumns; n = t.PrevSibling(n) {
		if locate.Label(t, n) == label {
			count++
		}
	}
	return count
}

// hasNamesake reports whether a sibling of n has its label.
func hasNamesake(t *tree.Tree, n tree.Node) bool {
	label := locate.Label(t, n)
	for sibling := range t.Children(t.Parent(n)) {
		if sibling != n && locate.Label(t, sibling) == label {
			return true
		}
	}
	return false
}

// liftPartial gives a tuple that lacks fields a record like those of the fullest
// tuples, since the fields that it has may lie close together.
func liftPartial(samples []*sample) {
	if len(samples) == 0 {
		return
	}
	fullest := slices.MaxFunc(samples, func(a, b *sample) int { return len(a.nodes) - len(b.nodes) })
	for _, s := range samples {
		if len(s.nodes) == len(fullest.nodes) {
			continue
		}
		for n := s.holder; n != tree.Root; n = s.Parent(n) {
			if alike(s.Tree, n, fullest.Tree, fullest.start) {
				s.start, s.span = n, fullest.span
				break
			}
		}
	}
}

// groupBy divides items into groups whose members match their first, the
// largest group first.
func groupBy[T any](items []T, same func(a, b T) bool) [][]T {
	var groups [][]T
	for _, item := range items {
		i := slices.IndexFunc(groups, func(group []T) bool { return same(group[0], item) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	slices.SortStableFunc(groups, func(a, b []T) int { return len(b) - len(a) })
	return groups
}
