package examples

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/examples/locate"
)

// A given is one example tuple, with every spot at which its values stand.
type given struct {
	example, number int      // indexes of the example and of the tuple in it
	values          []string // by field
	spots           [][]*locate.Spot
}

// A task is a set of examples whose values have been found in their pages.
type task struct {
	examples []Example
	fields   []string // sorted by name
	tuples   []given
}

func newTask(examples []Example) (*task, error) {
	t := &task{examples: examples}
	names := map[string]bool{}
	for _, example := range examples {
		for _, tuple := range example.Tuples {
			for name, value := range tuple {
				names[name] = names[name] || locate.Key(value) != ""
			}
		}
	}
	if t.fields = slices.Sorted(maps.Keys(names)); len(t.fields) == 0 {
		return nil, fmt.Errorf("%s: no example has a tuple with values", examples[0].Source)
	}
	if err := checkFields(t.fields); err != nil {
		return nil, fmt.Errorf("%s: %w", examples[0].Source, err)
	}
	indexes := make([]*locate.Index, len(examples))
	for i, example := range examples {
		indexes[i] = locate.NewIndex(example.Page)
		for j, tuple := range example.Tuples {
			g := given{example: i, number: j, spots: make([][]*locate.Spot, len(t.fields))}
			for _, name := range t.fields {
				g.values = append(g.values, tuple[name])
			}
			if !slices.ContainsFunc(g.values, func(value string) bool { return locate.Key(value) != "" }) {
				return nil, fmt.Errorf("%s: tuple %d has no values", example.Source, j+1)
			}
			t.tuples = append(t.tuples, g)
		}
	}
	for field, name := range t.fields {
		if !names[name] {
			return nil, fmt.Errorf("%s: field %q: no tuple gives it a value", examples[0].Source, name)
		}
		if err := t.locate(field, indexes); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// locate finds the values of a field. People copy what they see, so attributes
// count only if some value is not the whole of a text.
func (t *task) locate(field int, indexes []*locate.Index) error {
	type sought struct {
		example int
		value   string
	}
	find := func(in func(*locate.Index, string) []*locate.Spot) {
		found := map[sought][]*locate.Spot{}
		for _, g := range t.tuples {
			key := sought{g.example, g.values[field]}
			if _, ok := found[key]; !ok && locate.Key(key.value) != "" {
				found[key] = slices.Concat(g.spots[field], in(indexes[g.example], key.value))
				slices.SortStableFunc(found[key], func(a, b *locate.Spot) int { return a.Origin - b.Origin })
			}
			g.spots[field] = found[key]
		}
	}
	// A value that was copied from the page's source still has its entities.
	for _, g := range t.tuples {
		if x, value := indexes[g.example], g.values[field]; html.UnescapeString(value) != value && len(x.InText(value))+len(x.InAttributes(value)) == 0 {
			g.values[field] = html.UnescapeString(value)
		}
	}
	find((*locate.Index).InText)
	if slices.ContainsFunc(t.tuples, func(g given) bool {
		return locate.Key(g.values[field]) != "" && !slices.ContainsFunc(g.spots[field], func(s *locate.Spot) bool { return !s.IsPart() || s.Leaf >= 0 })
	}) {
		find((*locate.Index).InAttributes)
	}
	for _, g := range t.tuples {
		if value := g.values[field]; locate.Key(value) != "" && len(g.spots[field]) == 0 {
			return t.errorAt(g, field, absent(indexes[g.example], value))
		}
	}
	return nil
}

func absent(x *locate.Index, value string) error {
	value = locate.Collapse(value)
	if strings.HasPrefix(value, "http") && x.Page.Resolve("/") == "" {
		return fmt.Errorf(`%s is not on the page; if it is a link, give the page's address as "url"`, locate.Quote(value))
	}
	if start := x.LongestStart(value); start != "" && start != value {
		return fmt.Errorf("%s is not on the page, whose text parts from it at %s", locate.Quote(value), locate.Quote(value[len(start)+1:]))
	}
	return fmt.Errorf("%s is not on the page", locate.Quote(value))
}

// errorAt names the file, the line, the tuple and the field.
func (t *task) errorAt(g given, field int, cause error) error {
	return fmt.Errorf("%s: tuple %d, field %q: %w", t.examples[g.example].Source, g.number+1, t.fields[field], cause)
}

// restrict drops the spots that a class cannot use.
func (t *task) restrict(class Class) error {
	for field := range t.fields {
		// The published classes label the innermost element, unless another value
		// of the field shows that an outer one is meant.
		innermost := map[string]bool{}
		for _, g := range t.tuples {
			for _, s := range g.spots[field] {
				innermost[s.Kind] = innermost[s.Kind] || s.Lift == 0
			}
		}
		for _, g := range t.tuples {
			var kept []*locate.Spot
			var refusal error
			for _, s := range g.spots[field] {
				if err := class.accepts(t.examples[g.example].Page.Tree, s); err != nil {
					refusal = cmp.Or(refusal, err)
				} else if class.Partial || innermost[s.Kind] {
					kept = append(kept, s)
				}
			}
			if len(kept) == 0 && len(g.spots[field]) > 0 {
				return t.errorAt(g, field, fmt.Errorf("%s %w", locate.Quote(g.values[field]), cmp.Or(refusal, errNoElement)))
			}
			g.spots[field] = kept
		}
	}
	return nil
}

var errNoElement = errors.New("has no element of its own")
