package prose

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/text/markdown"
	"github.com/threadmill/threadmill/tree"
)

// A table holds data, and is no layout. Each of its rows becomes a line.
type table struct {
	// places has each cell's column, once the cells that span are allowed for.
	places        map[tree.Node]int
	columns, rows int
}

const (
	// maxCell is the longest cell, in bytes, of a table that only its shape shows to hold data.
	maxCell = 400
	// maxColumns bounds what spans can add to the output.
	maxColumns = 64
)

// tablePart renders a table of data or a row of one, and reports whether the element is either.
func (w *walker) tablePart(n tree.Node) bool {
	if w.t.Tag(n) == atom.Tr {
		if w.table.places != nil && !w.out.inCell {
			w.row(n)
			return true
		}
		return false
	}
	if w.coding > 0 || w.hasGutter(n) {
		return false
	}
	if w.table = measureTable(w.t, n); w.table.places == nil {
		return false
	}
	w.children(n)
	w.table = table{}
	return true
}

// measureTable returns the zero table for one that lays out the post, its quotes or its code.
func measureTable(t *tree.Tree, n tree.Node) table {
	found := table{places: map[tree.Node]int{}}
	var takenUntil [maxColumns]int // the row, for each column
	row, column, wideRows, headed, long := 0, 0, 0, false, false
	for in := n + 1; in < t.End(n); in++ {
		switch tag := t.Tag(in); tag {
		case atom.Table, atom.Blockquote:
			return table{}
		case atom.Pre:
			if !headed || strings.Contains(strings.TrimSpace(t.OuterHTML(in)), "\n") {
				return table{}
			}
		case atom.Tr:
			row, column = row+1, 0
		case atom.Td, atom.Th:
			if hints.Of(t, in).Has(hints.Quote|hints.Code|hints.Signature) && !headed {
				return table{}
			}
			for column < maxColumns && takenUntil[column] >= row {
				column++
			}
			if found.places[in] = column; column > 0 && t.NextSibling(in) == tree.None {
				wideRows++
			}
			next := max(column+1, min(column+span(t, in, "colspan"), maxColumns))
			for ; column < next; column++ {
				takenUntil[min(column, maxColumns-1)] = row + span(t, in, "rowspan") - 1
			}
			found.columns = max(found.columns, column)
			headed = headed || tag == atom.Th || t.Tag(t.Parent(t.Parent(in))) == atom.Thead
			long = long || !headed && len(t.Text(in)) > maxCell
		}
	}
	if !headed && (long || wideRows == 0) {
		return table{}
	}
	return found
}

func span(t *tree.Tree, cell tree.Node, name string) int {
	size, _ := strconv.ParseUint(t.Attr(cell, name), 10, 16) // 0 if it is no number
	return max(1, int(size))
}

func (w *walker) row(n tree.Node) {
	out, first, start := w.out, len(w.out.marks), len(w.out.text)
	if out.mark(markdown.Mark{Kind: markdown.Row}); w.table.rows == 0 {
		out.marks[first].N = w.table.columns
	}
	written := 0 // the column of the last cell with words
	for cell := range w.t.Children(n) {
		column, isCell := w.table.places[cell]
		if !isCell {
			continue
		}
		before := len(out.text)
		if before > start {
			out.gap(cellGap)
			out.indent = strings.Repeat("\t", min(column-written-1, maxColumns))
		} else if before > 0 {
			out.indent = strings.Repeat("\t", min(column, maxColumns))
		}
		out.mark(markdown.Mark{Kind: markdown.Cell, N: column})
		if out.inCell = true; !w.isSkipped(cell) && !hints.IsConcealed(w.t, cell) {
			w.children(cell)
		}
		if out.inCell = false; len(out.text) > before {
			written = column
		}
	}
	if len(out.text) == start && !slices.ContainsFunc(out.marks[first:], func(m markdown.Mark) bool { return m.Inner != nil }) {
		out.marks[first].Kind = markdown.None
		return
	}
	out.mark(markdown.Mark{Kind: markdown.Row, Closes: true})
	w.table.rows++
}
