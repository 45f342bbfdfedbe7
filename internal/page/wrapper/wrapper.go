// Package wrapper runs robust wrappers, and finds the paths that they are made of.
//
// A robust wrapper is a T-wrapper with two changes: the labels on a path may
// carry classes, and each field is sought inside one record, so that a missing
// value cannot shift the next tuple. The package finds elements; what text
// they stand for is the caller's to say.
package wrapper

import (
	"fmt"
	"iter"
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/tree"
)

// A Wrapper is a forum.Wrapper with its paths parsed.
type Wrapper struct {
	Record Path
	Has    Path // no steps for none
	Span   int
	Fields []Field
}

// A Field is a forum.Field with its paths parsed.
type Field struct {
	Name    string
	Paths   []Path
	Without []Path
}

// Compile parses a wrapper's paths.
func Compile(source forum.Wrapper) (*Wrapper, error) {
	w := &Wrapper{Span: source.Span}
	var err error
	if w.Record, err = ParsePath(source.Record); err != nil {
		return nil, fmt.Errorf("record: %w", err)
	}
	if source.Has != "" {
		if w.Has, err = ParsePath(source.Has); err != nil {
			return nil, fmt.Errorf("has: %w", err)
		}
	}
	for _, from := range source.Fields {
		field := Field{Name: from.Name}
		if field.Paths, err = parsePaths(from.Paths); err == nil {
			field.Without, err = parsePaths(from.Without)
		}
		if err != nil {
			return nil, fmt.Errorf("field %q: %w", from.Name, err)
		}
		w.Fields = append(w.Fields, field)
	}
	return w, nil
}

func parsePaths(texts []string) ([]Path, error) {
	paths := make([]Path, len(texts))
	for i, text := range texts {
		var err error
		if paths[i], err = ParsePath(text); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// Source is the inverse of Compile.
func (w *Wrapper) Source() forum.Wrapper {
	source := forum.Wrapper{Record: w.Record.String(), Has: w.Has.String(), Span: w.Span}
	for _, field := range w.Fields {
		source.Fields = append(source.Fields, forum.Field{Name: field.Name, Paths: printPaths(field.Paths), Without: printPaths(field.Without)})
	}
	return source
}

func printPaths(paths []Path) []string {
	var texts []string
	for _, path := range paths {
		if text := path.String(); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// Field returns the named field, or one that matches nothing.
func (w *Wrapper) Field(name string) Field {
	for _, field := range w.Fields {
		if field.Name == name {
			return field
		}
	}
	return Field{Name: name}
}

// A Record is a run of siblings with all that they hold: the nodes from Start
// up to End, less the records nested among them.
type Record struct {
	Tree       *tree.Tree
	Start, End tree.Node
	Nested     []Range // in document order
}

// A Range is the nodes from Start up to End.
type Range struct{ Start, End tree.Node }

// Holds reports whether n lies in the range.
func (r Range) Holds(n tree.Node) bool { return r.Start <= n && n < r.End }

// Records returns the wrapper's records in document order.
func (w *Wrapper) Records(t *tree.Tree) []Record {
	var starts []tree.Node
	tag := w.Record.lastTag()
	for n := range tree.Node(t.Len()) {
		if mayBe(t, n, tag) && w.Record.matches(t, n, tree.Root) &&
			(len(w.Has.Steps) == 0 || (Record{Tree: t, Start: n, End: t.End(n)}).First(w.Has) != tree.None) {
			starts = append(starts, n)
		}
	}
	return Cut(t, starts, w.Span)
}

// Cut makes a record of each start, given in document order, and of up to span
// elements after it, stopping at one that holds the next start.
func Cut(t *tree.Tree, starts []tree.Node, span int) []Record {
	records := make([]Record, len(starts))
	for i, start := range starts {
		limit := tree.Node(t.Len())
		if next, _ := slices.BinarySearch(starts, t.End(start)); next < len(starts) {
			limit = starts[next]
		}
		end := t.End(start)
		for n, left := t.NextSibling(start), span; n != tree.None && t.End(n) <= limit && span > 0; n = t.NextSibling(n) {
			if !t.IsText(n) {
				if left--; left < 0 {
					break
				}
			}
			end = t.End(n)
		}
		records[i] = Record{Tree: t, Start: start, End: end}
	}
	var open []int
	for i, record := range records {
		for len(open) > 0 && records[open[len(open)-1]].End <= record.Start {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			outer := &records[open[len(open)-1]]
			outer.Nested = append(outer.Nested, Range{record.Start, record.End})
		}
		open = append(open, i)
	}
	return records
}

// Nodes yields the record's own nodes in document order.
func (r Record) Nodes() iter.Seq[tree.Node] {
	return func(yield func(tree.Node) bool) {
		nested := r.Nested
		for n := r.Start; n < r.End; {
			if len(nested) > 0 && n == nested[0].Start {
				n, nested = nested[0].End, nested[1:]
				continue
			}
			if !yield(n) {
				return
			}
			n++
		}
	}
}

// All yields the record's elements that match each path in turn.
func (r Record) All(paths ...Path) iter.Seq[tree.Node] {
	return func(yield func(tree.Node) bool) {
		for _, path := range paths {
			tag := path.lastTag()
			for n := range r.Nodes() {
				if mayBe(r.Tree, n, tag) && path.matches(r.Tree, n, r.Start) && !yield(n) {
					return
				}
			}
		}
	}
}

// First returns the first element that All yields, or tree.None.
func (r Record) First(paths ...Path) tree.Node {
	for n := range r.All(paths...) {
		return n
	}
	return tree.None
}
