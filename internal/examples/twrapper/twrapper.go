// Package twrapper is the T-wrapper of Sakamoto, Arimura and Arikawa, "Extracting
// partial structures from HTML documents" (2000), as published.
//
// In their tree an element is labelled with its tag. Its attributes are its first
// children, as leaves labelled with their values; then come its elements and
// texts. An empty tag such as <br> or <img> is a leaf. A wrapper has, for each
// field, the last labels on the path to the value's parent and the value's place
// among that parent's children.
package twrapper

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/tree"
)

// A Wrapper has one rule for each field.
type Wrapper struct {
	Rules []Rule `json:"rules"`
}

// A Rule takes one child of each node whose path from the root ends in Labels.
type Rule struct {
	Labels []string `json:"labels"`
	Child  int      `json:"child"` // from 1
}

// String prints the rule in the paper's notation.
func (r Rule) String() string {
	return fmt.Sprintf("⟨%s, %d⟩", strings.Join(r.Labels, ", "), r.Child)
}

// Describe prints a line for each field.
func (w *Wrapper) Describe(fields []string) string {
	var text strings.Builder
	for i, rule := range w.Rules {
		fmt.Fprintf(&text, "%s: %s\n", fields[i], rule)
	}
	return text.String()
}

// Prepare checks a wrapper that was read from a file.
func (w *Wrapper) Prepare(fields []string) error {
	if len(w.Rules) != len(fields) {
		return fmt.Errorf("%d rules for %d fields", len(w.Rules), len(fields))
	}
	for i, rule := range w.Rules {
		if len(rule.Labels) == 0 || slices.Contains(rule.Labels, "") || rule.Child < 1 {
			return fmt.Errorf("field %q: a rule needs labels and a child number from 1", fields[i])
		}
	}
	return nil
}

// Extract takes one match for each field in turn to make a tuple, until the first
// field has no more. So a missing value shifts its field in all later tuples.
func (w *Wrapper) Extract(p *tree.Page) []locate.Tuple {
	var tuples []locate.Tuple
	for field, rule := range w.Rules {
		next := 0
		for n := range tree.Node(p.Len()) {
			if !rule.endsPathTo(p.Tree, n) {
				continue
			}
			value, ok := child(p, n, rule.Child)
			if !ok {
				continue
			}
			if field == 0 {
				tuples = append(tuples, make(locate.Tuple, len(w.Rules)))
			}
			if next < len(tuples) {
				tuples[next][field] = value
			}
			next++
		}
	}
	return tuples
}

func (r Rule) endsPathTo(t *tree.Tree, n tree.Node) bool {
	for _, label := range slices.Backward(r.Labels) {
		if n == tree.Root || t.Name(n) != label {
			return false
		}
		n = t.Parent(n)
	}
	return true
}

// child returns the label of a child of n, and the portion of the page that it
// stands for.
func child(p *tree.Page, n tree.Node, number int) (value locate.Value, ok bool) {
	if isEmptyTag(p.Tag(n)) {
		return value, false
	}
	for name := range p.Attrs(n) {
		if number--; number == 0 {
			return locate.Reading{Attr: name}.Read(p, n, nil), true
		}
	}
	for c := range p.Children(n) {
		if isBlank(p.Tree, c) {
			continue
		}
		if number--; number > 0 {
			continue
		}
		if !p.IsText(c) {
			return locate.Value{Text: p.Name(c), HTML: p.OuterHTML(c)}, true
		}
		if value = locate.Plain(p.Data(c)); p.End(n) == n+2 {
			value.HTML = p.OuterHTML(n)
		}
		return value, true
	}
	return value, false
}

// isBlank reports whether n is white space between tags, which is no node.
func isBlank(t *tree.Tree, n tree.Node) bool {
	return t.IsText(n) && strings.TrimSpace(t.Data(n)) == ""
}

func isEmptyTag(tag atom.Atom) bool {
	switch tag {
	case atom.Area, atom.Base, atom.Basefont, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Hr, atom.Img,
		atom.Input, atom.Link, atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return true
	}
	return false
}

// Accepts returns nil if the spot is a leaf of the paper's tree.
func Accepts(t *tree.Tree, s *locate.Spot) error {
	switch {
	case s.Attr != "" && (s.IsPart() || s.Absolute):
		return errors.New("is not an attribute as the page spells it, and a T-wrapper takes whole leaves")
	case s.Attr != "" && isEmptyTag(t.Tag(s.Node)):
		return fmt.Errorf("is an attribute of <%s>, and an empty tag is a leaf with no children", t.Name(s.Node))
	case s.Attr == "" && (s.Leaf == tree.None || s.Reading != locate.Reading{}):
		return errors.New("is not exactly one text between two tags, and a T-wrapper takes whole leaves")
	}
	return nil
}

// Learn keeps, for each field, the longest suffix that the paths to the parents
// of its labelled leaves share. It takes time in proportion to nodes × fields.
// Every spot must be one that Accepts allows.
func Learn(pages []locate.Labelled, fields int) (*Wrapper, error) {
	w := &Wrapper{Rules: make([]Rule, fields)}
	for i, page := range pages {
		numbers := childNumbers(page.Tree)
		for j, tuple := range page.Tuples {
			for field, s := range tuple {
				if s == nil {
					continue
				}
				if err := w.Rules[field].generalize(page.Tree, s.Node, numberOf(page.Tree, s, numbers)); err != nil {
					return nil, &locate.FieldError{Page: i, Tuple: j, Field: field, Err: err}
				}
			}
		}
	}
	return w, nil
}

// generalize shortens the rule so that it also takes the given child of parent.
func (r *Rule) generalize(t *tree.Tree, parent tree.Node, child int) error {
	if r.Child == 0 {
		for n := parent; n != tree.Root; n = t.Parent(n) {
			r.Labels = append(r.Labels, t.Name(n))
		}
		slices.Reverse(r.Labels)
		r.Child = child
		return nil
	}
	from := len(r.Labels)
	for n := parent; from > 0 && t.Name(n) == r.Labels[from-1]; n = t.Parent(n) {
		from--
	}
	if from == len(r.Labels) {
		return fmt.Errorf("the common suffix of the paths is empty: this value is in <%s>, and earlier ones are in <%s>", t.Name(parent), r.Labels[from-1])
	}
	if child != r.Child {
		return fmt.Errorf("this value is child %d of its element, and earlier ones are child %d", child, r.Child)
	}
	r.Labels = r.Labels[from:]
	return nil
}

// childNumbers returns each node's place, from 1, among the children of its parent.
func childNumbers(t *tree.Tree) []int {
	numbers := make([]int, t.Len())
	for parent := range tree.Node(t.Len()) {
		number := 0
		for range t.Attrs(parent) {
			number++
		}
		for c := range t.Children(parent) {
			if !isBlank(t, c) {
				number++
			}
			numbers[c] = number
		}
	}
	return numbers
}

func numberOf(t *tree.Tree, s *locate.Spot, numbers []int) int {
	if s.Attr == "" {
		return numbers[s.Leaf]
	}
	number := 0
	for name := range t.Attrs(s.Node) {
		if number++; name == s.Attr {
			break
		}
	}
	return number
}
