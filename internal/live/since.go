package live

import (
	"fmt"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// An earlier is what an output folder knows of a site, and which of its boards
// and threads have since been listed with the same figures.
type earlier struct {
	models  []forum.Model
	reader  *observe.Site
	threads map[string]*earlierThread // only those captured with no known gap
	boards  map[string]*earlierBoard
}

type earlierThread struct {
	replies, lastModified *int64
	changed               bool
}

type earlierBoard struct {
	table.Board
	// hasGap says that some thread of it is missing or incomplete.
	hasGap, hasChildren, unchanged bool
}

func readEarlier(dir, site string) (*earlier, error) {
	if _, err := table.Open(dir); err != nil {
		return nil, err
	}
	e := &earlier{threads: map[string]*earlierThread{}, boards: map[string]*earlierBoard{}}
	for _, read := range []func(dir, site string) error{e.readModels, e.readBoards, e.readThreads} {
		if err := read(dir, site); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *earlier) readModels(dir, site string) (err error) {
	for row, err := range table.Sites.Read(dir) {
		if err != nil {
			return err
		} else if row.Site != site {
			continue
		}
		models, err := observe.ParseModels(dir, []byte(row.Model))
		if err != nil {
			return err
		}
		e.models = append(e.models, models...)
	}
	if len(e.models) == 0 {
		return fmt.Errorf("%s holds no forum of %s", dir, site)
	}
	e.reader, err = observe.New(e.models)
	return err
}

func (e *earlier) readBoards(dir, site string) error {
	for row, err := range table.Boards.Read(dir) {
		if err != nil {
			return err
		} else if row.Site == site {
			e.boards[row.BoardID] = &earlierBoard{Board: row}
		}
	}
	// Some software counts a sub-board's threads in its parent's figure.
	inChildren := map[string]int64{}
	for _, board := range e.boards {
		if parent := e.boards[board.ParentID]; parent != nil {
			parent.hasChildren = true
			inChildren[parent.BoardID] += board.ThreadsFound
		}
	}
	for id, board := range e.boards {
		board.hasGap = board.ThreadsListed != nil && board.ThreadsFound+inChildren[id] < *board.ThreadsListed
	}
	return nil
}

func (e *earlier) readThreads(dir, site string) error {
	for row, err := range table.Threads.Read(dir) {
		switch {
		case err != nil:
			return err
		case row.Site != site:
		case row.PostsFound > 0 && (row.Complete == nil || *row.Complete):
			e.threads[row.ThreadID] = &earlierThread{replies: row.RepliesListed, lastModified: row.LastModified}
		case e.boards[row.BoardID] != nil:
			e.boards[row.BoardID].hasGap = true
		}
	}
	return nil
}

// compare notes which of the boards and threads that a page lists have changed.
func (e *earlier) compare(page forum.Page) {
	for _, listed := range page.Boards {
		if old := e.boards[listed.ID]; old != nil {
			if c := max(compareCount(old.ThreadsListed, listed.Threads), compareCount(old.PostsListed, listed.Posts),
				compareDate(old.LastModified, listed.LastModified)); c != untold {
				old.unchanged = c == same && !old.hasGap
			}
		}
	}
	for _, listed := range page.Threads {
		if old := e.threads[listed.ID]; old != nil {
			c := max(compareCount(old.replies, listed.Replies), compareDate(old.lastModified, listed.LastModified))
			// A board that tells nothing is no proof; a box of recent threads need not tell.
			old.changed = old.changed || c == different || c == untold && page.Type == forum.IndexPage
		}
	}
}

// skip leaves out a known thread until a list shows it changed, and a board
// once a list shows it unchanged. The first page of a board with sub-boards is
// always fetched, since its own figures may not cover theirs.
func (e *earlier) skip(url string) bool {
	threadID, boardID := e.reader.Locate(url, "")
	if threadID != "" {
		return e.skipsThread(threadID)
	}
	board := e.boards[boardID]
	return board != nil && board.unchanged && (!board.hasChildren || urls.Key(url) != urls.Key(board.URL))
}

func (e *earlier) skipsThread(id string) bool {
	old := e.threads[id]
	return old != nil && !old.changed
}

// A comparison of several figures is the greatest of theirs.
type comparison int

const (
	untold comparison = iota
	same
	different
)

func compareCount(old *int64, listed *int) comparison {
	switch {
	case old == nil || listed == nil:
		return untold
	case *old == int64(*listed):
		return same
	}
	return different
}

// compareDate allows for "3 months ago", which moves with the time of capture
// by up to its unit, in the old figure and in the new.
func compareDate(old *int64, listed *forum.Date) comparison {
	if old == nil || listed == nil {
		return untold
	}
	var slack time.Duration
	if listed.Relative {
		const day = 24 * time.Hour
		slack = 2 * map[string]time.Duration{
			"second": time.Minute, "minute": time.Minute, "hour": time.Hour,
			"day": day, "week": 7 * day, "month": 31 * day, "year": 366 * day,
		}[listed.Precision]
	}
	if listed.Time.Sub(table.Time(*old)) > slack {
		return different
	}
	return same
}
