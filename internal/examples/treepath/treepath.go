// Package treepath learns the wrappers of package wrapper from example values, and
// turns the elements that they find into tuples.
//
// Learning has three steps. Each example tuple is given the smallest record that
// holds it; records that look alike form a layout; and for each layout the paths
// to its records and to their fields are generalised. Nothing is assumed of the
// parts of a page that no example names, so some of its tuples are enough.
package treepath

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

// A Wrapper has a layout for each way in which the site marks up a record.
type Wrapper struct {
	Layouts []*Layout `json:"layouts"`
	fields  []string
}

// A Layout is a forum.Wrapper whose fields also say how to read their elements.
type Layout struct {
	Record string `json:"record"`
	Has    string `json:"has,omitempty"`
	Span   int    `json:"span,omitempty"`
	// Fields with one name are tried in order, until one gives a value.
	Fields []Field `json:"fields"`

	records *wrapper.Wrapper
}

// A Field is one way to find the value of a field.
type Field struct {
	forum.Field
	locate.Reading
	// WithoutLead lists paths like Without, but what is left out is the element
	// just before each match, such as the "Ann wrote:" over a quote.
	WithoutLead []string `json:"without_lead,omitempty"`
	// After and Before are texts between which the value stands.
	After  string `json:"after,omitempty"`
	Before string `json:"before,omitempty"`
	// Outer says that the value stands outside the record, like a heading over a
	// list. The last one before the record counts, or else the first on the page.
	Outer bool `json:"outer,omitempty"`

	paths, without, withoutLead []wrapper.Path
}

func (f *Field) compile() error {
	var errs []error
	parse := func(texts []string) (paths []wrapper.Path) {
		for _, text := range texts {
			path, err := wrapper.ParsePath(text)
			paths, errs = append(paths, path), append(errs, err)
		}
		return paths
	}
	f.paths, f.without, f.withoutLead = parse(f.Paths), parse(f.Without), parse(f.WithoutLead)
	return cmp.Or(append(errs, f.Check())...)
}

// Prepare checks the wrapper and parses its paths.
func (w *Wrapper) Prepare(fields []string) error {
	if len(w.Layouts) == 0 {
		return errors.New("the wrapper has no layouts")
	}
	w.fields = fields
	for i, layout := range w.Layouts {
		if err := layout.compile(fields); err != nil {
			return fmt.Errorf("layout %d: %w", i+1, err)
		}
	}
	return nil
}

func (l *Layout) compile(fields []string) (err error) {
	if l == nil {
		return errors.New("it is null")
	}
	for i := range l.Fields {
		field := &l.Fields[i]
		if !slices.Contains(fields, field.Name) {
			return fmt.Errorf(`field %q is not listed in "fields"`, field.Name)
		}
		if err := field.compile(); err != nil {
			return fmt.Errorf("field %q: %w", field.Name, err)
		}
	}
	l.records, err = wrapper.Compile(forum.Wrapper{Record: l.Record, Has: l.Has, Span: l.Span})
	return err
}

// Describe prints each layout's record, and a line for each of its fields.
func (w *Wrapper) Describe([]string) string {
	var text strings.Builder
	clause := func(set bool, format string, args ...any) {
		if set {
			fmt.Fprintf(&text, format, args...)
		}
	}
	for _, l := range w.Layouts {
		text.WriteString("record: " + l.Record)
		clause(l.Has != "", ", which has %s", l.Has)
		clause(l.Span > 0, ", and up to %d elements after it", l.Span)
		for _, f := range l.Fields {
			fmt.Fprintf(&text, "\n  %s: %s", f.Name, strings.Join(f.Paths, ", or "))
			clause(f.Outer, ", outside the record")
			clause(f.Attr != "", ", attribute %s", f.Attr)
			clause(f.Absolute, ", as an absolute URL")
			clause(f.Take != locate.Inside, ", the text %s it", f.Take)
			clause(f.Until != locate.End, ", until the next %s", f.Until)
			clause(len(f.Without) > 0, ", without %s", strings.Join(f.Without, " and "))
			clause(len(f.WithoutLead) > 0, ", without the element before %s", strings.Join(f.WithoutLead, " and "))
			clause(f.After != "", ", after %q", f.After)
			clause(f.Before != "", ", before %q", f.Before)
		}
		text.WriteString("\n")
	}
	return text.String()
}

// A find is a value and the element that gave it.
type find struct {
	locate.Value
	node tree.Node
}

// Extract returns a tuple for each record that has a value, in document order. A
// record that repeats a value's element from an earlier layout is the same tuple
// read less well, and is dropped.
func (w *Wrapper) Extract(p *tree.Page) []locate.Tuple {
	type placed struct {
		start tree.Node
		tuple locate.Tuple
	}
	var all []placed
	readBy := map[tree.Node]*Layout{}
	for _, l := range w.Layouts {
		outer := l.outerValues(p)
		for _, record := range l.records.Records(p.Tree) {
			tuple, nodes := l.read(p, record, w.fields, outer)
			if len(nodes) == 0 || slices.ContainsFunc(nodes, func(n tree.Node) bool { return readBy[n] != nil && readBy[n] != l }) {
				continue
			}
			for _, n := range nodes {
				readBy[n] = l
			}
			all = append(all, placed{record.Start, tuple})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.start, b.start) })
	tuples := make([]locate.Tuple, len(all))
	for i, found := range all {
		tuples[i] = found.tuple
	}
	return tuples
}

// read returns a record's tuple, and the elements in it that gave a value.
func (l *Layout) read(p *tree.Page, record wrapper.Record, fields []string, outer [][]find) (tuple locate.Tuple, nodes []tree.Node) {
	tuple = make(locate.Tuple, len(fields))
	for i, field := range l.Fields {
		value := &tuple[slices.Index(fields, field.Name)]
		switch {
		case value.Text != "":
		case !field.Outer:
			if found := field.first(p, record); found.Text != "" {
				*value, nodes = found.Value, append(nodes, found.node)
			}
		case len(outer[i]) > 0:
			after, _ := slices.BinarySearchFunc(outer[i], record.Start+1, func(f find, n tree.Node) int { return cmp.Compare(f.node, n) })
			*value = outer[i][max(0, after-1)].Value
		}
	}
	return tuple, nodes
}

// outerValues lists, for each outer field, all its values on the page.
func (l *Layout) outerValues(p *tree.Page) [][]find {
	values := make([][]find, len(l.Fields))
	page := wrapper.Record{Tree: p.Tree, Start: tree.Root, End: p.End(tree.Root)}
	for i, field := range l.Fields {
		if !field.Outer {
			continue
		}
		omitted := field.omitted(page)
		for n := range page.All(field.paths...) {
			if value := field.value(p, n, omitted); value.Text != "" {
				values[i] = append(values[i], find{value, n})
			}
		}
		slices.SortStableFunc(values[i], func(a, b find) int { return cmp.Compare(a.node, b.node) })
	}
	return values
}

// omitted returns, in order, the elements of a record whose text is left out.
func (f Field) omitted(record wrapper.Record) []tree.Node {
	nodes := slices.Collect(record.All(f.without...))
	for _, nested := range record.Nested {
		nodes = append(nodes, nested.Start)
	}
	for n := range record.All(f.withoutLead...) {
		if lead := locate.NextElement(record.Tree, n, record.Tree.PrevSibling); lead != tree.None {
			nodes = append(nodes, lead)
		}
	}
	slices.Sort(nodes)
	return nodes
}

// first reads the first element that each path finds, until one gives a value.
func (f Field) first(p *tree.Page, record wrapper.Record) find {
	without := f.omitted(record)
	for _, path := range f.paths {
		if n := record.First(path); n != tree.None {
			if value := f.value(p, n, without); value.Text != "" {
				return find{value, n}
			}
		}
	}
	return find{}
}

func (f Field) value(p *tree.Page, n tree.Node, without []tree.Node) locate.Value {
	inside, _ := slices.BinarySearch(without, n+1)
	if f.Take == locate.Preceding {
		inside = 0
	}
	value := f.Read(p, n, without[inside:])
	if f.After == "" && f.Before == "" {
		return value
	}
	_, text, ok := strings.Cut(value.Text, f.After)
	if ok && f.Before != "" {
		text, _, ok = strings.Cut(text+" ", f.Before) // the text may end with the mark, less its space
	}
	if !ok {
		return locate.Value{}
	}
	return locate.Plain(text)
}
