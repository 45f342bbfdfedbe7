package detect

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

// A column is the elements that stand at the same place in each record.
type column struct {
	parent   *column
	children []*column
	label    label
	// place and siblings are those of the first element, for records whose classes differ.
	place, siblings int
	cells           []tree.Node // one for each record; tree.None where it has none
	count           int
	class           hints.Class // what most cells' class names suggest
	dated           bool        // it holds a column of dates
	// value is the worth of each cell's text that is neither repeated nor a
	// date, and prose the part of that which is not in containers of its own.
	value, prose []float64
}

// A label is what tells an element from its siblings.
type label struct {
	tag, class, id string
	looks          string // presentational attributes, which old markup has in place of classes
}

func labelOf(t *tree.Tree, n tree.Node) label {
	l := label{tag: t.Name(n), class: t.Attr(n, "class"), id: wrapper.IDPattern(t.Attr(n, "id"))}
	if l.class == "" && l.id == "" {
		for _, name := range [...]string{"itemprop", "style", "width", "align"} {
			if l.looks = t.Attr(n, name); l.looks != "" {
				break
			}
		}
	}
	return l
}

func (l label) isMarked() bool { return l.class != "" || l.id != "" }

// likeness is 0 for labels that have nothing but the tag in common, and 1 for equal ones.
func (l label) likeness(other label) float64 {
	switch {
	case l.tag != other.tag:
		return 0
	case l == other:
		return 1
	case l.class == other.class && (l.class != "" || l.id == other.id):
		return 0.9
	}
	shared, all := 0.0, 0.0
	for class := range strings.FieldsSeq(l.class) {
		if all++; wrapper.HasClass(other.class, class) {
			shared++
		}
	}
	for range strings.FieldsSeq(other.class) {
		all++
	}
	likeness := 0.0
	if shared > 0 {
		likeness = 0.6 * shared / (all - shared)
	}
	if l.id != "" && l.id == other.id {
		likeness += 0.25
	}
	return likeness
}

// A table is records aligned into columns.
type table struct {
	rows    []Sample
	root    *column   // has no cells; its children are the siblings that a record spans
	columns []*column // parents before children
	// remarks has those in each row, once they are asked for.
	remarks [][]Sample

	spare      []column
	spareCells []tree.Node
}

const (
	// Of an element with many children, such as a long post, only the first and
	// the last can be furniture.
	firstChildren, lastChildren = 14, 6
	maxChildColumns             = 48
	maxColumns                  = 1500
	// longParagraph is the weight past which a paragraph or list item is not looked into.
	longParagraph = 200
)

func align(rows []Sample) *table {
	t := &table{rows: rows, root: &column{count: len(rows)}}
	for row := range rows {
		t.alignChildren(t.root, row, rows[row].Start, rows[row].End)
	}
	for _, c := range t.columns {
		c.class = t.commonClass(c)
	}
	return t
}

// alignChildren puts the siblings from first up to end into the columns under parent.
func (t *table) alignChildren(parent *column, row int, first, end tree.Node) {
	s := &t.rows[row]
	var nodeSpace [firstChildren + lastChildren]tree.Node
	nodes := nodeSpace[:0]
	for n := first; n != tree.None && n < end; n = s.Tree.NextSibling(n) {
		if !s.mayBeField(n) {
			continue
		}
		if len(nodes) == cap(nodes) {
			nodes = append(nodes[:firstChildren], nodes[firstChildren+1:]...)
		}
		nodes = append(nodes, n)
	}
	var labels [len(nodeSpace)]label
	var placed [len(nodeSpace)]*column
	for i, n := range nodes {
		labels[i] = labelOf(s.Tree, n)
	}
	// The surest matches go first, so that an optional element cannot take another's column.
	for _, least := range [...]float64{1, 0.01, 0} {
		for i, n := range nodes {
			if placed[i] == nil {
				c := parent.freeChild(row, labels[i], least, i, len(nodes))
				if c != nil && (least > 0 || t.firstClass(c)&roles == s.Page.Class(n)&roles) {
					placed[i], c.cells[row] = c, n
				}
			}
		}
	}
	for i, n := range nodes {
		if placed[i] == nil {
			if len(parent.children) == maxChildColumns || len(t.columns) >= maxColumns {
				continue
			}
			placed[i] = t.addColumn(parent, labels[i], i, len(nodes))
			placed[i].cells[row] = n
		}
		if placed[i].count++; s.hasParts(n) && (parent == t.root || !s.isInText(n)) {
			t.alignChildren(placed[i], row, n+1, s.Tree.End(n))
		}
	}
}

// roles are the suggestions on which two elements must agree to share a column by their place alone.
const roles = hints.Body | hints.Signature | hints.Edited | hints.Quote

func (t *table) firstClass(c *column) hints.Class {
	for row, n := range c.filled {
		return t.rows[row].Page.Class(n)
	}
	return 0
}

// mayBeField leaves out nested records, and elements with neither text nor a date.
func (s *Sample) mayBeField(n tree.Node) bool {
	if s.Tree.IsText(n) {
		return false
	}
	whole := s.Page.Subtree(n)
	if nested := s.nestedIn(whole); len(nested) > 0 && nested[0].Start == n {
		return false
	}
	return s.Page.TextIn(whole) > 0 || len(s.Page.StampsIn(whole)) > 0 ||
		s.Tree.IsBlock(n) && (s.Page.Class(n).Has(hints.Body) || s.Page.Class(n).Has(hints.Content) && s.showsMedia(n))
}

// isInText reports a child of a post's text, by its class, that holds no byline.
func (s *Sample) isInText(n tree.Node) bool {
	whole := s.Page.Subtree(n)
	return s.Page.isParagraph(n) && s.Page.Class(s.Tree.Parent(n)).Has(hints.Body) &&
		len(s.Page.StampsIn(whole))+len(s.Page.namesIn(whole)) == 0
}

func (s *Sample) hasParts(n tree.Node) bool {
	switch s.Tree.Tag(n) {
	case atom.Pre:
		return false
	case atom.P, atom.Li:
		whole := s.Page.Subtree(n)
		return s.Page.TextIn(whole) <= longParagraph || len(s.Page.StampsIn(whole))+len(s.Page.namesIn(whole)) > 0 || s.Tree.HasAttr(n, "class")
	}
	return s.Tree.End(n) > n+1 && !s.Page.isQuote(n)
}

// freeChild returns the likest column that the row has not filled. With least
// 0, the same tag at the same place among as many siblings is like enough.
func (c *column) freeChild(row int, l label, least float64, place, siblings int) *column {
	var best *column
	bestLikeness := 0.0
	for _, child := range c.children {
		switch {
		case child.cells[row] != tree.None || child.label.tag != l.tag:
		case least == 1 && child.label == l, least == 0 && child.place == place && child.siblings == siblings:
			return child
		case least > 0 && least < 1:
			if likeness := child.label.likeness(l); likeness > bestLikeness {
				best, bestLikeness = child, likeness
			}
		}
	}
	return best
}

func (t *table) addColumn(parent *column, l label, place, siblings int) *column {
	const batch = 16 // columns allocated at once
	if len(t.spare) == 0 {
		t.spare, t.spareCells = make([]column, batch), make([]tree.Node, batch*len(t.rows))
	}
	c := &t.spare[0]
	*c = column{parent: parent, label: l, place: place, siblings: siblings, cells: t.spareCells[:len(t.rows)]}
	t.spare, t.spareCells = t.spare[1:], t.spareCells[len(t.rows):]
	for row := range c.cells {
		c.cells[row] = tree.None
	}
	parent.children = append(parent.children, c)
	t.columns = append(t.columns, c)
	return c
}

// commonClass returns what the class names of a column's first two cells both suggest.
func (t *table) commonClass(c *column) hints.Class {
	class, seen := ^hints.Class(0), 0
	for row, n := range c.cells {
		if n != tree.None && seen < 2 {
			class &= t.rows[row].Page.Class(n)
			seen++
		}
	}
	return class
}

// holds reports whether other is c or lies under it.
func (c *column) holds(other *column) bool {
	for ; other != nil; other = other.parent {
		if other == c {
			return true
		}
	}
	return false
}

// share is the part of the records that have a cell in the column.
func (t *table) share(c *column) float64 { return float64(c.count) / float64(len(t.rows)) }

// filled yields the rows that have a cell in the column, with the cell.
func (c *column) filled(yield func(int, tree.Node) bool) {
	for row, n := range c.cells {
		if n != tree.None && !yield(row, n) {
			return
		}
	}
}

// precedes reports whether c stands before other in the first record that has both.
func (c *column) precedes(other *column) bool {
	for row, n := range c.filled {
		if other.cells[row] != tree.None {
			return n < other.cells[row]
		}
	}
	return false
}

// IsLike reports whether two records, on any pages, begin with like elements under like parents.
func (s *Sample) IsLike(other *Sample) bool {
	own, others := labelOf(s.Tree, s.Start), labelOf(other.Tree, other.Start)
	return own.likeness(others) > 0 && (own.isMarked() || labelOf(s.Tree, s.Tree.Parent(s.Start)).likeness(labelOf(other.Tree, other.Tree.Parent(other.Start))) > 0)
}
