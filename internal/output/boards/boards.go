// Package boards arranges a site's boards as a tree, and says which captured
// threads and posts a board's listed counts are to be compared with. Some
// forums count a board's sub-boards in, and others do not.
package boards

import (
	"cmp"
	"slices"

	"github.com/threadmill/threadmill/internal/output/table"
)

// A Tree has the boards of one site.
type Tree struct {
	// All has each board followed by its descendants.
	All  []*Board
	ByID map[string]*Board
}

// A Board is a row of the boards table, in its place.
type Board struct {
	table.Board
	Children []*Board
	Depth    int
	// Own leaves the sub-boards out, and Within does not.
	Own, Within Count
	// ListsWithin says that the forum's counts are taken to include the sub-boards.
	ListsWithin bool
}

// A Count is what the archive holds of a board.
type Count struct {
	Threads, Posts int64
	named          int64 // threads, captured or only listed
}

// Title is the board's name, or a stand-in.
func (b *Board) Title() string { return cmp.Or(b.Name, "Unnamed board") }

// Found returns what to compare with the counts that the forum lists.
func (b *Board) Found() Count {
	if b.ListsWithin {
		return b.Within
	}
	return b.Own
}

// New arranges boards by forum, parent and name. Call AddThread for each thread, and then Settle.
func New(rows []table.Board) *Tree {
	t := &Tree{ByID: map[string]*Board{}}
	var all []*Board
	for _, row := range rows {
		t.ByID[row.BoardID] = &Board{Board: row}
		all = append(all, t.ByID[row.BoardID])
	}
	slices.SortStableFunc(all, func(x, y *Board) int { return cmp.Or(cmp.Compare(x.BasePath, y.BasePath), cmp.Compare(x.Name, y.Name)) })
	children, placed := map[*Board][]*Board{}, map[*Board]bool{}
	for _, b := range all {
		children[t.ByID[b.ParentID]] = append(children[t.ByID[b.ParentID]], b)
	}
	var place func(b, parent *Board)
	place = func(b, parent *Board) {
		if placed[b] {
			return
		}
		placed[b], t.All = true, append(t.All, b)
		if parent != nil {
			b.Depth, parent.Children = parent.Depth+1, append(parent.Children, b)
		}
		for _, child := range children[b] {
			place(child, b)
		}
	}
	// Boards that name each other as parents are below no root.
	for _, b := range slices.Concat(children[nil], all) {
		place(b, nil)
	}
	return t
}

// AddThread counts a thread, and returns its board if it has one.
func (t *Tree) AddThread(boardID string, postsFound int64) *Board {
	b := t.ByID[boardID]
	if b != nil {
		b.Own.add(Count{min(postsFound, 1), postsFound, 1})
	}
	return b
}

func (c *Count) add(other Count) {
	c.Threads, c.Posts, c.named = c.Threads+other.Threads, c.Posts+other.Posts, c.named+other.named
}

// Settle decides what each listed count includes. A board whose own figures do
// not tell follows the others of its forum, and failing that includes its
// sub-boards, which never shows a gap that is not there.
func (t *Tree) Settle() {
	var undecided []*Board
	votes := map[string]int{} // by forum, for including them
	for _, b := range slices.Backward(t.All) {
		b.Within = b.Own
		var below int64 // the fewest threads that the sub-boards have
		for _, child := range b.Children {
			b.Within.add(child.Within)
			below += max(child.Within.named, *cmp.Or(child.ThreadsListed, new(int64)))
		}
		// Counts lag, and pages are captured at different times.
		slack := below / 10
		switch {
		case below == 0:
		case b.ThreadsListed == nil || *b.ThreadsListed > b.Own.named+below+slack:
			undecided = append(undecided, b)
		case *b.ThreadsListed >= b.Own.named+below-slack:
			b.ListsWithin = true
			votes[b.BasePath]++
		default:
			votes[b.BasePath]--
		}
	}
	for _, b := range undecided {
		b.ListsWithin = votes[b.BasePath] >= 0
	}
}
