package treepath

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

// maxWays is the most ways to read one field in a layout. More would only list
// the examples.
const maxWays = 4

// A fieldLearner learns one field of one layout.
type fieldLearner struct {
	samples []*sample
	field   int
	name    string
	outer   bool
}

// learnField returns the ways to read a field, to be tried in order. It first
// lets one way serve all values that are read alike, and then divides them by tag
// and class. Values with a way of their own may need to come before the rest.
func learnField(samples []*sample, field int, name string, outer bool) ([]Field, error) {
	l := fieldLearner{samples, field, name, outer}
	having := slices.DeleteFunc(slices.Clone(samples), func(s *sample) bool { return s.spots[field] == nil })
	sameReading := func(a, b *sample) bool {
		x, y := a.spots[field], b.spots[field]
		sameClass := a.Attr(x.Node, "class") != "" && a.Attr(x.Node, "class") == b.Attr(y.Node, "class")
		return x.Reading == y.Reading && (x.Prefix == "") == (y.Prefix == "") && (x.Suffix == "") == (y.Suffix == "") &&
			(a.Name(x.Node) == b.Name(y.Node) || sameClass)
	}
	sameKind := func(a, b *sample) bool { return sameReading(a, b) && a.spots[field].Kind == b.spots[field].Kind }
	var firstErr error
	for _, same := range []func(a, b *sample) bool{sameReading, sameKind} {
		groups := groupBy(having, same)
		if len(groups) > maxWays {
			rare := groups[len(groups)-1][0]
			return nil, cmp.Or(firstErr, locate.Failf(rare.page, rare.tuple, field, "the values are marked up in %d different ways, and this is the rarest", len(groups)))
		}
		for range 2 {
			ways := l.ways(groups)
			err := l.check(ways)
			if err == nil {
				return l.withFallback(ways, groups), nil
			}
			firstErr = cmp.Or(firstErr, err)
			slices.Reverse(groups)
		}
	}
	return nil, firstErr
}

// ways learns a way for each group, which should find nothing in the records of
// later groups and in those that lack the field.
func (l fieldLearner) ways(groups [][]*sample) []Field {
	var ways []Field
	for i, group := range groups {
		others := slices.Concat(groups[i+1:]...)
		for _, s := range l.samples {
			if s.spots[l.field] == nil {
				others = append(others, s)
			}
		}
		way := Field{Field: forum.Field{Name: l.name}, Reading: group[0].spots[l.field].Reading, Outer: l.outer}
		way.paths = []wrapper.Path{l.pathTo(group, others, 0)}
		for _, s := range group {
			l.learnOmissions(&way, s, group)
		}
		way.Paths, way.Without, way.WithoutLead = printed(way.paths), printed(way.without), printed(way.withoutLead)
		way.After, way.Before = l.delimiters(group)
		ways = append(ways, way)
	}
	return ways
}

// pathTo returns the path to the values' elements, or to their ancestors so many
// levels up.
func (l fieldLearner) pathTo(group, others []*sample, levels int) wrapper.Path {
	var examples []wrapper.Example
	var elements []wrapper.Record
	for _, s := range group {
		n := s.spots[l.field].Node
		for range levels {
			n = s.Parent(n)
		}
		examples, elements = append(examples, wrapper.Example{Record: s.record, Node: n}), append(elements, element(s.Tree, n))
	}
	if l.outer {
		return wrapper.RecordPath(elements)
	}
	for _, s := range others {
		examples = append(examples, wrapper.Example{Record: s.record, Node: tree.None})
	}
	path, _ := wrapper.PathTo(examples)
	return unlabelStart(path, examples)
}

// unlabelStart takes the classes off a path's first step if that is the record's
// own first element. Which classes a record needs is for its own path to say.
func unlabelStart(path wrapper.Path, examples []wrapper.Example) wrapper.Path {
	spans := false
	for _, e := range examples {
		t, top := e.Record.Tree, e.Node
		if top == tree.None {
			continue
		}
		for range path.Steps[1:] {
			top = t.Parent(top)
		}
		if top != e.Record.Start {
			return path
		}
		spans = spans || e.Record.End > t.End(top)
	}
	path.Steps[0], path.Anchored = wrapper.Step{Tag: path.Steps[0].Tag}, true
	if spans {
		path.Steps[0].Nth = 1
	}
	return path
}

// check returns an error for the first example that the ways read wrongly.
func (l fieldLearner) check(ways []Field) error {
	if l.outer {
		return nil // they depend on the whole page, on which the caller tests the wrapper
	}
	for _, s := range l.samples {
		got := ""
		for i := 0; i < len(ways) && got == ""; i++ {
			got = ways[i].first(s.Page, s.record).Text
		}
		if want := s.spots[l.field].Text(s.Page); locate.Key(got) != locate.Key(want) {
			return &locate.FieldError{Page: s.page, Tuple: s.tuple, Field: l.field, Err: locate.Mismatch(got, want)}
		}
	}
	return nil
}

// maxFallbackLevels is how far around an inline element its fallback is sought.
const maxFallbackLevels = 2

// withFallback adds a path to the element around an inline value, where that has
// no other text in any example. It reads a name that is no link, as a guest's is.
func (l fieldLearner) withFallback(ways []Field, groups [][]*sample) []Field {
	if len(ways) == 0 || l.outer || ways[0].Reading != (locate.Reading{}) {
		return ways
	}
	levels := 0
	for levels < maxFallbackLevels && every(groups[0], func(s *sample) bool { return l.fillsParent(s, levels) }) {
		levels++
	}
	for ; levels > 0; levels-- {
		wider := slices.Clone(ways)
		wider[0].paths = []wrapper.Path{ways[0].paths[0], l.pathTo(groups[0], nil, levels)}
		wider[0].Paths = printed(wider[0].paths)
		if l.check(wider) == nil {
			return wider
		}
	}
	return ways
}

// fillsParent reports whether the ancestor of a value at the given level is inline
// and has all the text of its parent, which is a part of the record.
func (l fieldLearner) fillsParent(s *sample, level int) bool {
	n := s.spots[l.field].Node
	for range level {
		n = s.Parent(n)
	}
	parent := s.Parent(n)
	return !s.IsBlock(n) && parent >= s.start && s.Text(parent) == s.Text(n)
}

func printed(paths []wrapper.Path) []string {
	var texts []string
	for _, path := range paths {
		texts = append(texts, path.String())
	}
	return texts
}

// learnOmissions adds to the way what the value of s leaves out, each by the most
// general path that takes nothing from any value of the group.
func (l fieldLearner) learnOmissions(way *Field, s *sample, group []*sample) {
	without := s.spots[l.field].Without
	for _, n := range slices.Backward(without) {
		if slices.Contains(way.omitted(s.record), n) {
			continue
		}
		var options []Field
		for _, path := range pathsTo(s.record, n) {
			options = append(options, Field{without: []wrapper.Path{path}})
		}
		if next := locate.NextElement(s.Tree, n, s.NextSibling); slices.Contains(without, next) && !s.HasAttr(n, "class") {
			options = slices.Insert(options, 0, Field{withoutLead: pathsTo(s.record, next)[:1]})
		}
		for _, option := range options {
			if !slices.ContainsFunc(group, func(other *sample) bool { return l.losesText(other, option) }) {
				way.without, way.withoutLead = append(way.without, option.without...), append(way.withoutLead, option.withoutLead...)
				break
			}
		}
	}
}

// pathsTo lists paths that match n in the record, the most general first.
func pathsTo(record wrapper.Record, n tree.Node) []wrapper.Path {
	t := record.Tree
	own := wrapper.RecordPath([]wrapper.Record{element(t, n), element(t, n)})
	last := own.Steps[len(own.Steps)-1]
	exact, _ := wrapper.PathTo([]wrapper.Example{{Record: record, Node: n}})
	if isMarked(last) || last.Tag == "blockquote" {
		return []wrapper.Path{{Steps: []wrapper.Step{last}}, exact}
	}
	parent := wrapper.RecordPath([]wrapper.Record{element(t, t.Parent(n))})
	child := wrapper.Path{Steps: []wrapper.Step{parent.Steps[len(parent.Steps)-1], last}}
	return []wrapper.Path{unlabelStart(child, []wrapper.Example{{Record: record, Node: n}}), exact}
}

// losesText reports whether what the way leaves out changes a sample's value.
func (l fieldLearner) losesText(s *sample, way Field) bool {
	at := s.spots[l.field]
	for _, n := range way.omitted(s.record) {
		omitted := slices.ContainsFunc(at.Without, func(outer tree.Node) bool { return locate.Holds(s.Tree, outer, n) })
		if n != at.Node && locate.Holds(s.Tree, at.Node, n) && !omitted && s.Text(n) != "" {
			return true
		}
	}
	return false
}

// delimiters returns the least of the text around the values that marks them: a
// word or a sign, with the spaces beside it, and more only if that is needed.
func (l fieldLearner) delimiters(group []*sample) (after, before string) {
	after, before = group[0].spots[l.field].Prefix, group[0].spots[l.field].Suffix
	for _, s := range group[1:] {
		after, before = locate.CommonSuffix(after, s.spots[l.field].Prefix), locate.CommonPrefix(before, s.spots[l.field].Suffix)
	}
	holds := func(test func(at *locate.Spot, value string) bool) bool {
		return every(group, func(s *sample) bool { return test(s.spots[l.field], s.spots[l.field].Text(s.Page)) })
	}
	for _, from := range slices.Backward(wordStarts(after)) {
		mark := after[len(strings.TrimRight(after[:from], " ")):]
		if holds(func(at *locate.Spot, _ string) bool {
			return strings.Index(at.Prefix, mark)+len(mark) == len(at.Prefix)
		}) {
			after = mark
			break
		}
	}
	for _, to := range wordStarts(before) {
		mark := before[:to]
		if strings.TrimSpace(mark) != "" && holds(func(at *locate.Spot, value string) bool { return strings.Index(value+at.Suffix, mark) == len(value) }) {
			before = mark
			break
		}
	}
	// A number next to the value is data that the examples share by chance.
	if i := strings.LastIndexFunc(after, unicode.IsDigit); i >= 0 && after[i+1:] == " " {
		after = " "
	}
	if strings.HasPrefix(before, " ") && strings.IndexFunc(before, unicode.IsDigit) == 1 {
		before = " "
	}
	return after, before
}

// wordStarts returns the offsets at which a word, a number or a sign starts.
func wordStarts(text string) []int {
	var starts []int
	inWord := false
	for at, r := range text {
		wordPart := unicode.IsLetter(r) || unicode.IsDigit(r)
		if r != ' ' && (!wordPart || !inWord) {
			starts = append(starts, at)
		}
		inWord = wordPart
	}
	return starts
}
