// Package delimiter has the six wrapper classes of Kushmerick, "Wrapper induction:
// efficiency and expressiveness" (2000). They treat a page as a string, and find
// each value between a left and a right delimiter.
//
//	LR      only those
//	HLRT    LR, between a head and a tail delimiter
//	OCLR    LR, with delimiters that open and close each tuple
//	HOCLRT  both
//	N-LR    for nested records: the left delimiter that comes next decides the level
//	N-HLRT  N-LR, between a head and a tail delimiter
//
// Only a left delimiter is stepped over. The scan stops at the start of any
// other, so that it may overlap the next.
package delimiter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/tree"
)

// A Class says which delimiters a wrapper has. The zero Class is LR.
type Class struct{ HeadTail, OpenClose, Nested bool }

// A Wrapper has a pair of delimiters for each field, in page order.
type Wrapper struct {
	Class Class  `json:"-"`
	Head  string `json:"head,omitempty"`
	Open  string `json:"open,omitempty"`
	Pairs []Pair `json:"delimiters"`
	Close string `json:"close,omitempty"`
	Tail  string `json:"tail,omitempty"`
}

// A Pair encloses the values of one field.
type Pair struct {
	Left  string `json:"left"`
	Right string `json:"right"`
	// InAttribute says that the values are no markup, and are decoded as attributes.
	InAttribute bool `json:"in_attribute,omitempty"`
}

// Describe prints a line for each field and for each further pair of delimiters.
func (w *Wrapper) Describe(fields []string) string {
	var text strings.Builder
	if w.Class.HeadTail {
		fmt.Fprintf(&text, "head %q, tail %q\n", w.Head, w.Tail)
	}
	if w.Class.OpenClose {
		fmt.Fprintf(&text, "open %q, close %q\n", w.Open, w.Close)
	}
	for i, pair := range w.Pairs {
		fmt.Fprintf(&text, "%s: left %q, right %q\n", fields[i], pair.Left, pair.Right)
	}
	return text.String()
}

// Prepare checks a wrapper that was read from a file.
func (w *Wrapper) Prepare(fields []string) error {
	if len(w.Pairs) != len(fields) {
		return fmt.Errorf("%d pairs of delimiters for %d fields", len(w.Pairs), len(fields))
	}
	for i, pair := range w.Pairs {
		if pair.Left == "" || pair.Right == "" {
			return fmt.Errorf("field %q: a delimiter is empty", fields[i])
		}
	}
	if (w.Head != "") != w.Class.HeadTail || (w.Tail != "") != w.Class.HeadTail {
		return errors.New(`"head" and "tail" must be set in the classes with H and T, and in no other`)
	}
	if (w.Open != "") != w.Class.OpenClose || (w.Close != "") != w.Class.OpenClose {
		return errors.New(`"open" and "close" must be set in the classes with O and C, and in no other`)
	}
	return nil
}

// Extract returns the tuples of a page, with the markup taken out of each value.
// A nested record gives a tuple for each innermost value, which repeats the outer ones.
func (w *Wrapper) Extract(p *tree.Page) []locate.Tuple {
	page := p.OuterHTML(tree.Root)
	var tuples []locate.Tuple
	previous := len(w.Pairs)
	for _, found := range w.scan(page) {
		if found.field <= previous {
			tuple := make(locate.Tuple, len(w.Pairs))
			if found.field > 0 {
				copy(tuple, tuples[len(tuples)-1][:found.field])
			}
			tuples = append(tuples, tuple)
		}
		tuples[len(tuples)-1][found.field] = w.Pairs[found.field].decode(page[found.from:found.to])
		previous = found.field
	}
	return tuples
}

func (p Pair) decode(raw string) locate.Value {
	if p.InAttribute {
		t := tree.Parse(`<html a="` + strings.ReplaceAll(raw, `"`, "&quot;") + `">`)
		defer t.Release()
		return locate.Plain(t.Attr(t.FirstChild(tree.Root), "a"))
	}
	t := tree.Parse("<table><td>" + raw) // in a cell, so that the tags of cells count too
	defer t.Release()
	return locate.Value{Text: t.Text(tree.Root), HTML: raw}
}

// A stretch is the bytes of one value.
type stretch struct{ field, from, to int }

// beforeFirst is the field "before" the first value of a page.
const beforeFirst = -1

// allowed returns the range of fields whose value may follow one of the given field.
func (w *Wrapper) allowed(previous int) (first, last int) {
	if w.Class.Nested {
		return 0, min(previous+1, len(w.Pairs)-1)
	}
	next := (previous + 1) % len(w.Pairs)
	return next, next
}

// mayEnd reports whether the tuples of a page may end after a value of the field.
func (w *Wrapper) mayEnd(previous int) bool {
	first, _ := w.allowed(previous)
	return first == 0
}

// scan runs the wrapper, and returns the values of its whole tuples in order.
func (w *Wrapper) scan(page string) []stretch {
	lefts := make([]finder, len(w.Pairs))
	for i, pair := range w.Pairs {
		lefts[i] = newFinder(page, pair.Left)
	}
	tail := newFinder(page, w.Tail)
	var values []stretch
	at, previous := index(page, w.Head, 0), beforeFirst
	for at < len(page) {
		if w.Class.OpenClose && w.mayEnd(previous) {
			if previous != beforeFirst {
				at = index(page, w.Close, at)
			}
			open := index(page, w.Open, at)
			if w.Class.HeadTail && tail.next(at) <= open {
				break
			}
			at = open
		}
		field, left := w.nextLeft(lefts, previous, at)
		if left == len(page) || w.Class.HeadTail && !w.Class.OpenClose && w.mayEnd(previous) && tail.next(at) <= left {
			break
		}
		from := left + len(w.Pairs[field].Left)
		if at = index(page, w.Pairs[field].Right, from); at < len(page) {
			values, previous = append(values, stretch{field, from, at}), field
		}
	}
	for len(values) > 0 && !w.mayEnd(values[len(values)-1].field) {
		values = values[:len(values)-1]
	}
	return slices.Clip(values)
}

// nextLeft returns the allowed left delimiter that starts first, or of two that
// start together the longer.
func (w *Wrapper) nextLeft(lefts []finder, previous, from int) (field, at int) {
	first, last := w.allowed(previous)
	field, at = first, lefts[first].next(from)
	for i := first + 1; i <= last; i++ {
		if next := lefts[i].next(from); next < at || next == at && len(w.Pairs[i].Left) > len(w.Pairs[field].Left) {
			field, at = i, next
		}
	}
	return field, at
}

// index returns the start of the first delimiter at or after from, or len(page).
func index(page, delimiter string, from int) int {
	if i := strings.Index(page[from:], delimiter); i >= 0 {
		return from + i
	}
	return len(page)
}

// A finder remembers the next occurrence of a delimiter, so that a distant one
// is not sought again for every value.
type finder struct {
	page, delimiter string
	at              int
}

func newFinder(page, delimiter string) finder { return finder{page, delimiter, -1} }

func (f *finder) next(from int) int {
	if f.at < from {
		f.at = index(f.page, f.delimiter, from)
	}
	return f.at
}
