package export

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/explore/seek"
	"github.com/threadmill/threadmill/internal/output/table"
)

// A document is a captured thread. It equals a row of the view in load.sql.
type document struct {
	ThreadID      string  `parquet:"thread_id"`
	Site          string  `parquet:"site"`
	BoardID       string  `parquet:"board_id,optional"`
	Board         string  `parquet:"board,optional"`
	URL           string  `parquet:"url,optional"`
	Title         string  `parquet:"title,optional"`
	Lang          string  `parquet:"lang,optional"`
	Posts         int64   `parquet:"posts"`
	Authors       int64   `parquet:"authors"`
	FirstPostedAt *int64  `parquet:"first_posted_at,timestamp(microsecond:local)"`
	LastPostedAt  *int64  `parquet:"last_posted_at,timestamp(microsecond:local)"`
	Confidence    float64 `parquet:"confidence"`
	HasOpening    bool    `parquet:"has_opening"`
	Complete      *bool   `parquet:"complete"`
	Text          string  `parquet:"text,optional"`
}

// A post leaves out the columns that no thread-wise export needs, html above all.
type post struct {
	PostID        string        `parquet:"post_id"`
	ThreadID      string        `parquet:"thread_id"`
	Position      int32         `parquet:"position"`
	PageURL       string        `parquet:"page_url"`
	Permalink     string        `parquet:"permalink,optional"`
	Author        string        `parquet:"author,optional"`
	PostedAt      *int64        `parquet:"posted_at,timestamp(microsecond:local)"`
	PostedAtIsUTC *bool         `parquet:"posted_at_is_utc"`
	Text          string        `parquet:"text,optional"`
	Quotes        []table.Quote `parquet:"quotes,list"`
	ReplyTo       string        `parquet:"reply_to,optional"`
	Confidence    float64       `parquet:"confidence"`
}

// A capturedThread is a thread with its board's name and at least one post.
type capturedThread struct {
	table.Thread
	board string
	posts []post
}

// A cursor reads a table one run of rows at a time.
type cursor[R any] struct {
	next func() (R, error, bool)
	stop func()
	row  R
	more bool
	err  error
}

func newCursor[R any](rows iter.Seq2[R, error]) *cursor[R] {
	c := new(cursor[R])
	c.next, c.stop = iter.Pull2(rows)
	c.row, c.err, c.more = c.next()
	return c
}

// while yields the next rows for as long as they belong.
func (c *cursor[R]) while(belongs func(R) bool) iter.Seq[R] {
	return func(yield func(R) bool) {
		for c.more && c.err == nil && belongs(c.row) && yield(c.row) {
			c.row, c.err, c.more = c.next()
		}
	}
}

// readThreads joins boards, threads and posts in one pass, which their common
// order allows.
func readThreads(dir string) iter.Seq2[capturedThread, error] {
	return func(yield func(capturedThread, error) bool) {
		sites := newCursor(table.Table[seek.Summary](table.Sites).Read(dir))
		boards, threads := newCursor(table.Boards.Read(dir)), newCursor(table.Threads.Read(dir))
		posts := newCursor(table.Table[post](table.Posts).Read(dir))
		defer func() { sites.stop(); boards.stop(); threads.stop(); posts.stop() }()

		for forum := range sites.while(func(seek.Summary) bool { return true }) {
			names := map[string]string{}
			for board := range boards.while(func(b table.Board) bool { return b.Site == forum.Site }) {
				names[board.BoardID] = board.Name
			}
			for thread := range threads.while(func(t table.Thread) bool { return t.Site == forum.Site }) {
				captured := capturedThread{Thread: thread, board: names[thread.BoardID]}
				captured.posts = slices.Collect(posts.while(func(p post) bool { return p.ThreadID == thread.ThreadID }))
				if len(captured.posts) > 0 && !yield(captured, nil) {
					return
				}
			}
		}
		if err := cmp.Or(sites.err, boards.err, threads.err, posts.err); err != nil {
			yield(capturedThread{}, err)
		} else if posts.more {
			yield(capturedThread{}, fmt.Errorf("%s: post %s is out of order or has no thread: were the tables edited?", dir, posts.row.PostID))
		}
	}
}

func readDocuments(dir string) iter.Seq2[document, error] {
	return func(yield func(document, error) bool) {
		for thread, err := range readThreads(dir) {
			if !yield(newDocument(thread), err) {
				return
			}
		}
	}
}

func newDocument(t capturedThread) document {
	d := document{
		ThreadID: t.ThreadID, Site: t.Site, BoardID: t.BoardID, Board: t.board, URL: t.URL, Title: t.Title,
		Lang: t.Lang, Posts: int64(len(t.posts)), HasOpening: t.HasOpening, Complete: t.Complete,
	}
	authors := map[string]bool{}
	var texts []string
	for _, p := range t.posts {
		if p.Author != "" {
			authors[p.Author] = true
		}
		if p.Text != "" {
			texts = append(texts, p.Text)
		}
		if p.PostedAt != nil && (d.FirstPostedAt == nil || *p.PostedAt < *d.FirstPostedAt) {
			d.FirstPostedAt = p.PostedAt
		}
		if p.PostedAt != nil && (d.LastPostedAt == nil || *p.PostedAt > *d.LastPostedAt) {
			d.LastPostedAt = p.PostedAt
		}
		d.Confidence += p.Confidence
	}
	d.Authors, d.Text = int64(len(authors)), strings.Join(texts, "\n\n")
	d.Confidence /= float64(len(t.posts))
	return d
}
