package treepath

import (
	"slices"

	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

// A key is a field that every example of a layout has, by which other records
// can be recognised.
type key struct {
	paths []wrapper.Path
	// inStart is the most general of the paths that finds the field in the first
	// element of every example and in none of its later ones, or nil.
	inStart *wrapper.Path
}

func keyOf(samples []*sample, field int, learned []Field) (k key, ok bool) {
	if slices.ContainsFunc(samples, func(s *sample) bool { return s.spots[field] == nil }) {
		return k, false
	}
	for _, f := range learned {
		k.paths = append(k.paths, f.paths...)
	}
	for _, path := range k.paths {
		if every(samples, func(s *sample) bool { return s.startsWith(path) }) {
			k.inStart = &path
		}
	}
	return k, true
}

// startsWith reports whether the path tells the record's first element from its others.
func (s *sample) startsWith(path wrapper.Path) bool {
	for n := s.NextSibling(s.start); n != tree.None && n <= s.nodes[len(s.nodes)-1]; n = s.NextSibling(n) {
		if s.Name(n) == s.Name(s.start) && element(s.Tree, n).First(path) != tree.None {
			return false
		}
	}
	return element(s.Tree, s.start).First(path) != tree.None
}

func every[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

func element(t *tree.Tree, n tree.Node) wrapper.Record {
	return wrapper.Record{Tree: t, Start: n, End: t.End(n)}
}

func isMarked(step wrapper.Step) bool {
	return len(step.Classes) > 0 || step.ID != "" || step.Prop != ""
}

func (k key) isMarked() bool {
	return every(k.paths, func(p wrapper.Path) bool { return slices.ContainsFunc(p.Steps, isMarked) })
}

// A survey looks at the parts of the example pages that no example names. There
// it finds kin, which the path to a record must also match although their classes
// may differ, as between odd and even rows, and strangers, which it must not.
type survey struct {
	pages  [][]*sample
	keys   []key
	span   int
	places map[string]bool // the tags from the root to each example's record
	marked bool            // a key has a class, so that an element which has all keys is no accident
}

func newSurvey(pages [][]*sample, keys []key, span int) *survey {
	v := &survey{pages: pages, keys: keys, span: span, places: map[string]bool{}, marked: slices.ContainsFunc(keys, key.isMarked)}
	for _, s := range slices.Concat(pages...) {
		v.places[tagPath(s.Tree, s.start)] = true
	}
	return v
}

// recordPath returns the path to the records, and one that they must hold.
func (v *survey) recordPath() (path, has wrapper.Path) {
	var examples, kin []wrapper.Record
	for _, s := range slices.Concat(v.pages...) {
		examples = append(examples, s.record)
	}
	narrow := wrapper.RecordPath(examples)
	for _, page := range v.pages {
		kin = append(kin, v.kin(page, narrow)...)
	}
	kin = append(kin, examples...)
	path = wrapper.RecordPath(kin)
	strangers := v.strangers(path)
	if longer := extend(path, kin); strangers > 0 && v.strangers(longer) < strangers {
		path, strangers = longer, v.strangers(longer)
	}
	if strangers > 0 || v.span > 0 || !isMarked(path.Steps[len(path.Steps)-1]) {
		has = v.bestKey(path)
	}
	return path, has
}

func (v *survey) matches(t *tree.Tree, path, has wrapper.Path) []wrapper.Record {
	return (&wrapper.Wrapper{Record: path, Has: has}).Records(t)
}

// isComplete reports whether a record that started at n would have every key.
func (v *survey) isComplete(t *tree.Tree, n tree.Node) bool {
	record := wrapper.Cut(t, []tree.Node{n}, v.span)[0]
	return every(v.keys, func(k key) bool {
		return record.First(k.paths...) != tree.None && (k.inStart == nil || element(t, n).First(*k.inStart) != tree.None)
	})
}

// kin returns the complete elements in the examples' place. Where keys have no
// classes, a heading row is complete too, so only the siblings among or just
// after the records that the narrow path matches count.
func (v *survey) kin(page []*sample, narrow wrapper.Path) []wrapper.Record {
	t := page[0].Tree
	matched := map[tree.Node][]tree.Node{} // by parent
	var starts []tree.Node
	for _, record := range v.matches(t, narrow, wrapper.Path{}) {
		starts = append(starts, record.Start)
		matched[t.Parent(record.Start)] = append(matched[t.Parent(record.Start)], record.Start)
	}
	var kin []wrapper.Record
	for n := range tree.Node(t.Len()) {
		if t.Name(n) != t.Name(page[0].start) || !v.places[tagPath(t, n)] || !v.isComplete(t, n) {
			continue
		}
		if i, isMatch := slices.BinarySearch(starts, n); !isMatch && i < len(starts) && starts[i] < t.End(n) {
			continue // a list of records, complete by what it holds
		}
		row := matched[t.Parent(n)]
		if v.marked || v.isAmongRows(n, row) && slices.ContainsFunc(page, func(s *sample) bool { return t.Parent(s.start) == t.Parent(n) }) {
			kin = append(kin, element(t, n))
		}
	}
	return kin
}

func (v *survey) isAmongRows(n tree.Node, rows []tree.Node) bool {
	if len(rows) == 1 {
		// With one key, a sibling of another class is more likely another field.
		return n > rows[0] && len(v.keys) > 1
	}
	return len(rows) > 0 && rows[0] <= n && n <= rows[len(rows)-1]
}

// strangers counts the matches of a path that stand elsewhere than the examples.
func (v *survey) strangers(path wrapper.Path) int {
	count := 0
	for _, page := range v.pages {
		t := page[0].Tree
		for _, record := range v.matches(t, path, wrapper.Path{}) {
			// A complete match elsewhere is a nested reply, unless one element completes it.
			if !v.places[tagPath(t, record.Start)] && (len(v.keys) < 2 || !v.isComplete(t, record.Start)) {
				count++
			}
		}
	}
	return count
}

// extend lengthens the path to the records up to their next marked ancestor.
func extend(path wrapper.Path, records []wrapper.Record) wrapper.Path {
	above := slices.Clone(records)
	for i := range above {
		for range path.Steps {
			if above[i].Start = above[i].Tree.Parent(above[i].Start); above[i].Start == tree.Root {
				return path
			}
		}
	}
	return wrapper.Path{Steps: slices.Concat(wrapper.RecordPath(above).Steps, path.Steps)}
}

// bestKey returns the key that best tells records from the path's other matches.
// A match that lacks fields still counts as a record if it has a key with a class,
// or the first key. Where some keys have classes, only those are candidates.
func (v *survey) bestKey(path wrapper.Path) (best wrapper.Path) {
	most := 0
	for i, k := range v.keys {
		if k.inStart == nil || v.marked && v.span == 0 && !k.isMarked() {
			continue
		}
		score := 0
		for _, page := range v.pages {
			t := page[0].Tree
			for _, record := range v.matches(t, path, *k.inStart) {
				telling := (i == 0 || k.isMarked()) && record.First(k.paths[0]) != tree.None
				if v.places[tagPath(t, record.Start)] && (telling || v.isComplete(t, record.Start)) {
					score++
				} else {
					score--
				}
			}
		}
		if len(best.Steps) == 0 || score > most {
			best, most = *k.inStart, score
		}
	}
	return best
}
