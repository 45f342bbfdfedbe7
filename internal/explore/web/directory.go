package web

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/threadmill/threadmill/internal/explore/seek"
	"github.com/threadmill/threadmill/internal/output/boards"
	"github.com/threadmill/threadmill/internal/output/table"
)

// A directory has what the order of the tables does not give: a site's boards
// as a tree, and its threads by board and date. It takes a few words a thread.
type directory struct {
	site    string
	forums  []forumRow
	boards  *boards.Tree
	threads []threadRow // the last modified first
}

// A forumRow leaves out the model and the regexes.
type forumRow struct {
	BasePath string   `parquet:"base_path"`
	Kind     string   `parquet:"kind,optional"`
	Quality  *float64 `parquet:"quality"`
	Warnings []string `parquet:"warnings,list"`
}

type threadRow struct {
	row      int64
	modified int64
	board    *boards.Board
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
	forums, forumsErr := siteRows[forumRow](folder, folder.Sites, site)
	rows, boardsErr := siteRows[table.Board](folder, folder.Boards, site)
	d := &directory{site: site, forums: forums, boards: boards.New(rows)}
	if err := cmp.Or(forumsErr, boardsErr, d.readThreads(folder)); err != nil {
		return nil, err
	}
	c.recent = append([]*directory{d}, c.recent[:min(len(c.recent), kept-1)]...)
	return d, nil
}

func siteRows[R any](folder *seek.Folder, t *seek.Table, site string) ([]R, error) {
	rows, err := folder.Site(t, site)
	if err != nil {
		return nil, err
	}
	return seek.Collect[R](t, rows)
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
		t := threadRow{rows.Start + int64(len(d.threads)), math.MinInt64, d.boards.AddThread(thread.BoardID, thread.PostsFound), thread.PostsFound > 0}
		if thread.LastModified != nil {
			t.modified = *thread.LastModified
		}
		d.threads = append(d.threads, t)
	}
	d.boards.Settle()
	slices.SortFunc(d.threads, func(x, y threadRow) int {
		return cmp.Or(cmp.Compare(y.modified, x.modified), cmp.Compare(x.row, y.row))
	})
	return nil
}

// forum returns the forum at a base path. The first release wrote none for a
// thread, and nothing that differs between forums either.
func (d *directory) forum(basePath string) forumRow {
	return d.forums[max(slices.IndexFunc(d.forums, func(f forumRow) bool { return f.BasePath == basePath }), 0)]
}

// trail returns links to a board's ancestors and to the board.
func (d *directory) trail(id string) []link {
	b := d.boards.ByID[id]
	if b == nil {
		return nil
	}
	own := link{b.Title(), sitePath(d.site, "board", id)}
	if b.Depth == 0 {
		return []link{own}
	}
	return append(d.trail(b.ParentID), own)
}
