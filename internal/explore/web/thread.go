package web

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/threadmill/threadmill/internal/explore/seek"
	"github.com/threadmill/threadmill/internal/output/table"
)

// postColumns leave out html, which is never shown and is the largest column.
type postColumns struct {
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
	Markdown          string        `parquet:"markdown,optional"`
	Quotes            []table.Quote `parquet:"quotes,list"`
	ReplyTo           string        `parquet:"reply_to,optional"`
	Signature         string        `parquet:"signature,optional"`
	Links             []string      `parquet:"links,list"`
	Score             *int64        `parquet:"score"`
	IsAccepted        *bool         `parquet:"is_accepted"`
	Truncated         bool          `parquet:"truncated"`
	Method            string        `parquet:"method"`
	Confidence        float64       `parquet:"confidence"`
	WARCFile          string        `parquet:"warc_file"`
	WARCOffset        int64         `parquet:"warc_offset"`
	CapturedAt        *time.Time    `parquet:"captured_at,timestamp(microsecond)"`
}

// A shownPost is a post in its place on a page.
type shownPost struct {
	postColumns
	Thread *threadBody
	// Replies are shown inside the post, where the thread is a tree.
	Replies []*shownPost
	// GapBefore words the pages that are missing just before the post.
	GapBefore string
}

// ShowsUTC reports whether the post's date is shown with a time of day, and that is in UTC.
func (p *shownPost) ShowsUTC() bool {
	return p.PostedAtIsUTC != nil && *p.PostedAtIsUTC && table.When(*p.PostedAt, p.PostedAtPrecision) != table.Day(*p.PostedAt, p.PostedAtPrecision)
}

// Sources returns links to the posts that this one quotes or answers.
func (p *shownPost) Sources() []link {
	var sources []link
	add := func(text, id string) {
		if target := p.Thread.postURL(id); id != "" && !slices.ContainsFunc(sources, func(l link) bool { return l.URL == target }) {
			sources = append(sources, link{text, target})
		}
	}
	for _, quote := range p.Quotes {
		add(cmp.Or(quote.Author, "a quoted post"), quote.PostID)
	}
	add("in reply to", p.ReplyTo)
	return sources
}

type threadBody struct {
	table.Thread
	Forum   forumRow
	Missing []string
	Posts   []*shownPost
	// OtherView leads from the tree to the order of posting, or back.
	OtherView *link

	view  string // as asked for
	shown map[string]*shownPost
}

// postURL leads to a post of the thread, on this page or another.
func (t *threadBody) postURL(id string) string {
	if t.shown[id] != nil {
		return "#post-" + id
	}
	address := sitePath(t.Site, "thread", t.ThreadID, "post", id)
	if t.view != "" {
		address += "?view=" + url.QueryEscape(t.view)
	}
	return address
}

// A threadView is a thread in the order that a request asks for.
type threadView struct {
	*outline
	thread    table.Thread
	directory *directory
	asTree    bool
}

func (a *App) viewThread(r *http.Request) (*threadView, error) {
	site, id := r.PathValue("site"), r.PathValue("thread")
	row, rowErr := a.folder.Thread(a.folder.Threads, site, id)
	threads, threadErr := seek.Collect[table.Thread](a.folder.Threads, row)
	o, outlineErr := readOutline(a.folder, site, id)
	d, err := a.directory.get(a.folder, site)
	if err := cmp.Or(rowErr, threadErr, outlineErr, err); err != nil {
		return nil, err
	}
	if len(threads) == 0 {
		return nil, notFound("thread")
	}
	view := r.FormValue("view")
	return &threadView{o, threads[0], d, view == "tree" || view != "flat" && o.isTree(d.forum(threads[0].BasePath).Kind)}, nil
}

func (a *App) threadPage(r *http.Request) (*page, error) {
	v, err := a.viewThread(r)
	if err != nil {
		return nil, err
	}
	pager := newPager(r, v.rows.Len(), threadPosts)
	places := v.order(v.asTree)[pager.skip:min(pager.skip+threadPosts, v.rows.Len())]
	var rows []int64
	for _, place := range places {
		rows = append(rows, v.rows.Start+int64(place))
	}
	posts, err := seek.Pick[postColumns](a.folder.Posts, rows)
	if err != nil {
		return nil, err
	}
	body := &threadBody{
		Thread: v.thread, Forum: v.directory.forum(v.thread.BasePath), Missing: v.missing(v.thread),
		view: r.FormValue("view"), shown: map[string]*shownPost{},
	}
	if v.asTree {
		body.OtherView = &link{"Show in order", "?view=flat"}
	} else if v.hasReplies() {
		body.OtherView = &link{"Show as a tree", "?view=tree"}
	}
	for i, columns := range posts {
		post := &shownPost{postColumns: columns, Thread: body}
		if body.Missing != nil {
			post.GapBefore = v.gapBefore(places[i])
		}
		if parent := body.shown[post.ReplyTo]; v.asTree && parent != nil {
			parent.Replies = append(parent.Replies, post)
		} else {
			body.Posts = append(body.Posts, post)
		}
		body.shown[post.PostID] = post
	}
	return &page{
		template: "thread", Title: cmp.Or(v.thread.Title, "Untitled thread"), Trail: v.directory.trail(v.thread.BoardID), Pager: pager, Body: body,
	}, nil
}

// postRedirect leads to the page of its thread that a post is on.
func (a *App) postRedirect(r *http.Request) (*page, error) {
	v, err := a.viewThread(r)
	if err != nil {
		return nil, err
	}
	id := r.PathValue("post")
	before := slices.IndexFunc(v.order(v.asTree), func(place int) bool { return v.posts[place].PostID == id })
	if before < 0 {
		return nil, notFound("post")
	}
	query := r.URL.Query()
	query.Set("page", strconv.Itoa(before/threadPosts+1))
	return &page{redirect: fmt.Sprintf("%s?%s#post-%s", sitePath(v.thread.Site, "thread", v.thread.ThreadID), query.Encode(), id)}, nil
}
