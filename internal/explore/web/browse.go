package web

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/explore/seek"
	"github.com/threadmill/threadmill/internal/output/table"
)

func (a *App) sitesPage(r *http.Request) (*page, error) {
	body := struct {
		Folder, Filter string
		Sites          []seek.Summary
		Count          int
		Total          seek.Summary
		Incomplete     bool
		Errors         int64
	}{
		Folder: filepath.Base(a.folder.Dir), Filter: strings.TrimSpace(r.FormValue("name")), Count: len(a.sites),
		Incomplete: !a.folder.Manifest.Complete, Errors: a.folder.Manifest.Rows[table.Errors.Name],
	}
	for _, site := range a.sites {
		body.Total.Pages += site.Pages
		body.Total.Threads += site.Threads
		body.Total.Posts += site.Posts
	}
	sites := a.sites
	if name := strings.ToLower(body.Filter); name != "" {
		sites = slices.DeleteFunc(slices.Clone(sites), func(s seek.Summary) bool { return !strings.Contains(s.Site, name) })
	}
	p := &page{template: "sites", Title: "Sites", Section: "sites", Body: &body}
	body.Sites, p.Pager = pageOf(r, sites)
	return p, nil
}

func (a *App) boardsPage(r *http.Request) (*page, error) {
	d, err := a.directory.get(a.folder, r.PathValue("site"))
	if err != nil {
		return nil, err
	}
	if len(d.boards) == 0 {
		return &page{redirect: sitePath(d.site, "threads")}, nil
	}
	boards, pager := pageOf(r, d.boards)
	return &page{template: "boards", Title: "Boards", Section: "boards", Pager: pager, Body: boards}, nil
}

// threadsPage lists the threads of a board, or of the whole site.
func (a *App) threadsPage(r *http.Request) (*page, error) {
	d, err := a.directory.get(a.folder, r.PathValue("site"))
	if err != nil {
		return nil, err
	}
	body := struct {
		Board         *board
		Threads       []table.Thread
		Captured, All int
		ShowAll       bool
	}{ShowAll: r.FormValue("show") == "all"}
	p := &page{template: "threads", Title: "Threads", Section: "threads", Body: &body}
	if id := r.PathValue("board"); id != "" {
		if body.Board = d.byID[id]; body.Board == nil {
			return nil, notFound("board")
		}
		trail := d.trail(id)
		p.Title, p.Section, p.Trail = body.Board.Title(), "boards", trail[:len(trail)-1]
	}
	var rows []int64
	for _, t := range d.threads {
		if body.Board != nil && t.board != body.Board {
			continue
		}
		if body.All++; t.captured {
			body.Captured++
		}
		if t.captured || body.ShowAll {
			rows = append(rows, t.row)
		}
	}
	rows, p.Pager = pageOf(r, rows)
	body.Threads, err = seek.Pick[table.Thread](a.folder.Threads, rows)
	return p, err
}

// A shownPost leaves out html, which is never shown and is the largest column.
type shownPost struct {
	PostID            string        `parquet:"post_id"`
	Position          int32         `parquet:"position"`
	PageURL           string        `parquet:"page_url"`
	Permalink         string        `parquet:"permalink,optional"`
	Author            string        `parquet:"author,optional"`
	PostedAt          *int64        `parquet:"posted_at,timestamp(microsecond:local)"`
	PostedAtText      string        `parquet:"posted_at_text,optional"`
	PostedAtPrecision string        `parquet:"posted_at_precision,optional"`
	PostedAtIsUTC     *bool         `parquet:"posted_at_is_utc"`
	Text              string        `parquet:"text,optional"`
	Quotes            []table.Quote `parquet:"quotes,list"`
	ReplyTo           string        `parquet:"reply_to,optional"`
	Signature         string        `parquet:"signature,optional"`
	Links             []string      `parquet:"links,list"`
	Truncated         bool          `parquet:"truncated"`
}

// RepliesUnquoted reports whether the post answers one that it does not quote.
func (p shownPost) RepliesUnquoted() bool {
	return p.ReplyTo != "" && !slices.ContainsFunc(p.Quotes, func(q table.Quote) bool { return q.PostID == p.ReplyTo })
}

type threadBody struct {
	table.Thread
	Posts []shownPost
}

// PostURL leads to a post of the thread, on this page or another.
func (t threadBody) PostURL(id string) string {
	if slices.ContainsFunc(t.Posts, func(p shownPost) bool { return p.PostID == id }) {
		return "#post-" + id
	}
	return sitePath(t.Site, "thread", t.ThreadID, "post", id)
}

func (a *App) threadPage(r *http.Request) (*page, error) {
	site, id := r.PathValue("site"), r.PathValue("thread")
	row, rowErr := a.folder.Thread(a.folder.Threads, site, id)
	rows, rowsErr := a.folder.Thread(a.folder.Posts, site, id)
	d, err := a.directory.get(a.folder, site)
	if err := cmp.Or(rowErr, rowsErr, err); err != nil {
		return nil, err
	}
	if row.Len() == 0 {
		return nil, notFound("thread")
	}
	pager := newPager(r, rows.Len(), threadPosts)
	threads, threadErr := seek.Collect[table.Thread](a.folder.Threads, row)
	posts, err := seek.Collect[shownPost](a.folder.Posts, rows.Slice(pager.skip, threadPosts))
	if err := cmp.Or(threadErr, err); err != nil {
		return nil, err
	}
	return &page{
		template: "thread", Title: cmp.Or(threads[0].Title, "Untitled thread"), Trail: d.trail(threads[0].BoardID),
		Pager: pager, Body: threadBody{threads[0], posts},
	}, nil
}

// postRedirect leads to the page of its thread that a post is on.
func (a *App) postRedirect(r *http.Request) (*page, error) {
	type idColumn struct {
		ID string `parquet:"post_id"`
	}
	site, thread := r.PathValue("site"), r.PathValue("thread")
	rows, err := a.folder.Thread(a.folder.Posts, site, thread)
	if err != nil {
		return nil, err
	}
	before := 0
	for post, err := range seek.Rows[idColumn](a.folder.Posts, rows) {
		if err != nil {
			return nil, err
		}
		if post.ID == r.PathValue("post") {
			return &page{redirect: fmt.Sprintf("%s?page=%d#post-%s", sitePath(site, "thread", thread), before/threadPosts+1, post.ID)}, nil
		}
		before++
	}
	return nil, notFound("post")
}
