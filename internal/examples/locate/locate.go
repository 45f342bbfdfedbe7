// Package locate finds where example values stand in their pages, which turns
// what a person copied from a browser into the labels that learners need.
//
// An Index lists every spot at which one value can be read. A value often has
// many, so Place chooses for all tuples together: the spots that most tuples
// have in common, closest to one another.
package locate

import (
	"fmt"
	"math"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/tree"
)

// A Spot is one way to read a value from a page.
type Spot struct {
	// The value is what Reading gives for the element Node, less the subtrees
	// in Without, and less Prefix and Suffix.
	Node tree.Node
	Reading
	Without        []tree.Node
	Prefix, Suffix string
	// Buried says that Prefix and Suffix are too long to be of use, and are not set.
	Buried bool

	// Leaf is the text node that holds the value and no more, or tree.None.
	Leaf tree.Node
	// From and To are the value's bytes in the source. To is 0 if it is not one stretch.
	From, To int
	// Origin is the place in the source that the spots of one occurrence share.
	Origin int
	// Lift is how many levels Node is above the lowest element that holds the value.
	Lift int
	// Loose says that the page differs from the value in case or punctuation.
	Loose bool

	// Kind is the same for spots that look like one field of different records.
	Kind string

	at     tree.Node // Node, or its child in which the value starts
	weight float64
}

// IsPart reports whether the value is only a part of what its reading gives.
func (s *Spot) IsPart() bool { return s.Buried || s.Prefix != "" || s.Suffix != "" }

// Text returns the value as the page shows it, and "" for a nil spot. The spot
// must not be Buried.
func (s *Spot) Text(p *tree.Page) string {
	if s == nil {
		return ""
	}
	return strings.TrimSuffix(strings.TrimPrefix(s.Read(p, s.Node, s.Without).Text, s.Prefix), s.Suffix)
}

// How likely each sort of spot is to be what a person meant, beside an element
// that holds the value and nothing else.
const (
	paragraphWeight = 0.9  // a bare <p> tends to be one of several in other records
	besideWeight    = 0.85 // text that has no element of its own
	omissionWeight  = 0.8
	attributeWeight = 0.75
	partWeight      = 0.6
	looseWeight     = 0.95
	// furtherOmissionWeight is paid for each further subtree left out and each level climbed.
	furtherOmissionWeight = 0.93
)

func (s *Spot) weigh(t *tree.Tree) {
	s.weight = 1
	for _, factor := range []struct {
		applies bool
		weight  float64
	}{
		{t.Tag(s.Node) == atom.P && !t.HasAttr(s.Node, "class"), paragraphWeight},
		{s.Take != Inside || s.Until != End, besideWeight},
		{len(s.Without) > 0, omissionWeight * math.Pow(furtherOmissionWeight, float64(len(s.Without)+s.Lift-1))},
		{s.Attr != "", attributeWeight},
		{s.IsPart(), partWeight},
		{s.Loose, looseWeight},
	} {
		if factor.applies {
			s.weight *= factor.weight
		}
	}
	// Of two parts, the one with less around it is easier to cut out.
	s.weight *= 1 - 0.2*float64(len(s.Prefix)+len(s.Suffix))/float64(len(s.Prefix)+len(s.Suffix)+maxContextBytes)

	s.Kind = fmt.Sprint(Label(t, s.Node), s.Reading)
	for n, steps := t.Parent(s.Node), 0; n != tree.None && steps < 2; n, steps = t.Parent(n), steps+1 {
		s.Kind += "<" + t.Name(n)
	}
}

// Label names an element by its tag and its first class, without the digits
// that tell one row or user from the next.
func Label(t *tree.Tree, n tree.Node) string {
	for class := range strings.FieldsSeq(t.Attr(n, "class")) {
		return t.Name(n) + "." + strings.TrimRight(class, "0123456789")
	}
	return t.Name(n)
}

// Holds reports whether n lies in the subtree of outer.
func Holds(t *tree.Tree, outer, n tree.Node) bool { return outer <= n && n < t.End(outer) }

// Ancestor returns the lowest node that holds both a and b.
func Ancestor(t *tree.Tree, a, b tree.Node) tree.Node {
	for !Holds(t, a, b) {
		a = t.Parent(a)
	}
	return a
}

// ChildWith returns the child of parent that holds n, or n if it is parent.
func ChildWith(t *tree.Tree, parent, n tree.Node) tree.Node {
	for n != parent && t.Parent(n) != parent {
		n = t.Parent(n)
	}
	return n
}

// A Labelled page has a spot for each value of each example tuple, by field.
// The spot of an absent value is nil.
type Labelled struct {
	*tree.Page
	Tuples [][]*Spot
}

// A Value is what a wrapper extracts for one field. The zero Value is absent.
type Value struct {
	Text string
	// HTML is the portion of the page that shows the value. It is not sanitised.
	HTML string
}

// A Tuple has a Value for each field of a wrapper.
type Tuple []Value

// A FieldError says why a field cannot be learned. Page and Tuple are the
// indexes of the example that shows it.
type FieldError struct {
	Page, Tuple, Field int
	Err                error
}

// Failf returns a FieldError.
func Failf(page, tuple, field int, format string, args ...any) error {
	return &FieldError{page, tuple, field, fmt.Errorf(format, args...)}
}

func (e *FieldError) Error() string { return e.Err.Error() }
func (e *FieldError) Unwrap() error { return e.Err }

// Mismatch says what a wrapper gives in place of an example value.
func Mismatch(got, want string) error {
	switch {
	case got == "":
		return fmt.Errorf("the best wrapper gives nothing for %s", Quote(want))
	case want == "":
		return fmt.Errorf("the best wrapper gives %s, where the example has no value", Quote(got))
	}
	// Long values are shown from the word in which they part.
	got, want = Collapse(got), Collapse(want)
	if shared := strings.LastIndexByte(CommonPrefix(got, want), ' '); shared > quoteRunes/2 {
		got, want = "…"+got[shared:], "…"+want[shared:]
	}
	return fmt.Errorf("the best wrapper gives %s for %s", Quote(got), Quote(want))
}
