package web

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/threadmill/threadmill/internal/explore/seek"
	"github.com/threadmill/threadmill/internal/output/table"
)

// A directory has what the order of the tables does not give: a site's boards
// as a tree, and its threads by board and date. It takes a few words a thread.
type directory struct {
	site    string
	boards  []*board // each followed by its descendants
	byID    map[string]*board
	threads []threadRow // the last modified first
}

type board struct {
	table.Board
	Children   []*board
	Depth      int
	PostsFound int64
}

type threadRow struct {
	row      int64
	modified int64
	board    *board
	captured bool
}

// A directoryCache keeps the directories of the sites that were seen last.
type directoryCache struct {
	mu     sync.Mutex
	recent []*directory
}

func (c *directoryCache) get(folder *seek.Folder, site string) (*directory, error) {
	const kept = 4
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range c.recent {
		if d.site == site {
			return d, nil
		}
	}
	d := &directory{site: site, byID: map[string]*board{}}
	if err := cmp.Or(d.readBoards(folder), d.readThreads(folder)); err != nil {
		return nil, err
	}
	c.recent = append([]*directory{d}, c.recent[:min(len(c.recent), kept-1)]...)
	return d, nil
}

func (d *directory) readBoards(folder *seek.Folder) error {
	rows, err := folder.Site(folder.Boards, d.site)
	if err != nil {
		return err
	}
	var all []*board
	for row, err := range seek.Rows[table.Board](folder.Boards, rows) {
		if err != nil {
			return err
		}
		d.byID[row.BoardID] = &board{Board: row}
		all = append(all, d.byID[row.BoardID])
	}
	slices.SortStableFunc(all, func(x, y *board) int { return cmp.Compare(x.Name, y.Name) })
	var roots []*board
	for _, b := range all {
		if parent := d.byID[b.ParentID]; parent != nil {
			parent.Children = append(parent.Children, b)
		} else {
			roots = append(roots, b)
		}
	}
	// Boards that name each other as parents are below no root.
	placed := map[*board]bool{}
	for _, b := range append(roots, all...) {
		d.place(b, 0, placed)
	}
	return nil
}

func (d *directory) place(b *board, depth int, placed map[*board]bool) {
	if placed[b] {
		return
	}
	placed[b], b.Depth = true, depth
	d.boards = append(d.boards, b)
	for _, child := range b.Children {
		d.place(child, depth+1, placed)
	}
}

func (d *directory) readThreads(folder *seek.Folder) error {
	type columns struct {
		BoardID      string `parquet:"board_id,optional"`
		LastModified *int64 `parquet:"last_modified,timestamp(microsecond:local)"`
		PostsFound   int64  `parquet:"posts_found"`
	}
	rows, err := folder.Site(folder.Threads, d.site)
	if err != nil {
		return err
	}
	d.threads = make([]threadRow, 0, rows.Len())
	for thread, err := range seek.Rows[columns](folder.Threads, rows) {
		if err != nil {
			return err
		}
		t := threadRow{rows.Start + int64(len(d.threads)), math.MinInt64, d.byID[thread.BoardID], thread.PostsFound > 0}
		if thread.LastModified != nil {
			t.modified = *thread.LastModified
		}
		if t.board != nil {
			t.board.PostsFound += thread.PostsFound
		}
		d.threads = append(d.threads, t)
	}
	slices.SortFunc(d.threads, func(x, y threadRow) int {
		return cmp.Or(cmp.Compare(y.modified, x.modified), cmp.Compare(x.row, y.row))
	})
	return nil
}

// trail returns links to a board's ancestors and to the board.
func (d *directory) trail(id string) []link {
	b := d.byID[id]
	if b == nil {
		return nil
	}
	own := link{b.Title(), sitePath(d.site, "board", id)}
	if b.Depth == 0 {
		return []link{own}
	}
	return append(d.trail(b.ParentID), own)
}

// Title is the board's name, or a stand-in.
func (b *board) Title() string { return cmp.Or(b.Name, "Unnamed board") }
