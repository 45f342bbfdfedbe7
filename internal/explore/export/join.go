package export

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/threadmill/threadmill/internal/output/table"
)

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

func (c *cursor[R]) skip(belongs func(R) bool) {
	for range c.while(belongs) {
	}
}

// A forum is what a thread takes from its row in sites.
type forum struct {
	Site     string   `parquet:"site"`
	BasePath string   `parquet:"base_path"`
	Kind     string   `parquet:"kind,optional"`
	Quality  *float64 `parquet:"quality"`
}

// A thread is a row of threads with what other tables say of it.
type thread struct {
	table.Thread
	row     int
	board   string
	forum   forum
	leftOut Reason // or "" if it is chosen
}

// threads joins sites, boards and threads in one pass, which their common order allows.
func (s *Selection) threads() iter.Seq2[thread, error] {
	return func(yield func(thread, error) bool) {
		sites := newCursor(table.Table[forum](table.Sites).Read(s.dir))
		boards, threads := newCursor(table.Boards.Read(s.dir)), newCursor(table.Threads.Read(s.dir))
		defer func() { sites.stop(); boards.stop(); threads.stop() }()

		row := 0
		for sites.more && sites.err == nil {
			site, forums, names := sites.row.Site, map[string]forum{}, map[string]string{}
			for f := range sites.while(func(f forum) bool { return f.Site == site }) {
				forums[f.BasePath] = f
			}
			for board := range boards.while(func(b table.Board) bool { return b.Site == site }) {
				names[board.BoardID] = board.Name
			}
			for each := range threads.while(func(t table.Thread) bool { return t.Site == site }) {
				t := thread{Thread: each, row: row, board: names[each.BoardID], forum: forums[each.BasePath]}
				if t.leftOut = s.judge(&t); !yield(t, nil) {
					return
				}
				row++
			}
		}
		if err := cmp.Or(sites.err, boards.err, threads.err); err != nil {
			yield(thread{}, err)
		}
	}
}

// An openThread is a thread whose posts can be read until the next is yielded.
type openThread[P any] struct {
	thread
	posts iter.Seq[P]
}

// withPosts yields the chosen threads, with those columns of their posts that P names.
func withPosts[P any](s *Selection, ids func(P) (threadID, postID string)) iter.Seq2[openThread[P], error] {
	return func(yield func(openThread[P], error) bool) {
		posts := newCursor(table.Table[P](table.Posts).Read(s.dir))
		defer posts.stop()
		for t, err := range s.threads() {
			if err = cmp.Or(err, posts.err); err != nil {
				yield(openThread[P]{}, err)
				return
			}
			belongs := func(p P) bool {
				id, _ := ids(p)
				return id == t.ThreadID
			}
			if t.leftOut == "" && !yield(openThread[P]{t, posts.while(belongs)}, nil) {
				return
			}
			posts.skip(belongs)
		}
		if _, id := ids(posts.row); posts.more {
			yield(openThread[P]{}, cmp.Or(posts.err, fmt.Errorf("%s: post %s is out of order or has no thread: were the tables edited?", s.dir, id)))
		}
	}
}

// A post leaves out the columns that no thread-wise export needs, html above all.
type post struct {
	PostID        string        `parquet:"post_id"`
	ThreadID      string        `parquet:"thread_id"`
	Position      int32         `parquet:"position"`
	IsOpening     *bool         `parquet:"is_opening"`
	PageURL       string        `parquet:"page_url"`
	Permalink     string        `parquet:"permalink,optional"`
	Author        string        `parquet:"author,optional"`
	PostedAt      *int64        `parquet:"posted_at,timestamp(microsecond:local)"`
	PostedAtIsUTC *bool         `parquet:"posted_at_is_utc"`
	Text          string        `parquet:"text,optional"`
	Quotes        []table.Quote `parquet:"quotes,list"`
	ReplyTo       string        `parquet:"reply_to,optional"`
	Confidence    float64       `parquet:"confidence"`
	Markdown      string        `parquet:"markdown,optional"`
	Score         *int64        `parquet:"score"`
	IsAccepted    *bool         `parquet:"is_accepted"`
}

// A capturedThread has at least one post.
type capturedThread struct {
	thread
	posts []post
}

// capturedThreads yields the chosen threads, each whole.
func (s *Selection) capturedThreads(yield func(capturedThread, error) bool) {
	for t, err := range withPosts(s, func(p post) (string, string) { return p.ThreadID, p.PostID }) {
		if err != nil {
			yield(capturedThread{}, err)
		} else if posts := slices.Collect(t.posts); len(posts) > 0 && !yield(capturedThread{t.thread, posts}, nil) {
			return
		}
	}
}
