package synth

import (
	"html"
	"strings"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/truth"
)

type postRow struct {
	ID              string
	Number          int
	Href            string
	Name            string
	Author          string // the name, as a link unless it is a guest's
	Guest           bool
	Avatar, Joined  string
	PostCount       int
	Date, ISODate   string
	Body, Signature string
	Edited          string
	Quote           *quoteRow
	// Close ends the lists that a nested layout has open after this post. It is
	// empty where the next post is a reply to this one.
	Close string
}

type quoteRow struct{ Name, Href, Text string }

const (
	maxNesting = 3
	// maxPrinted keeps the print view of a very long thread to a sane size.
	maxPrinted = 100
)

func (v *view) fillThread(id, page int) {
	f, t := v.f, v.f.thread(id)
	v.Title = html.EscapeString(f.title(id))
	v.Label.Type, v.Label.Title, v.Label.Page = forum.ThreadPage, f.title(id), page
	v.Label.Board, v.Label.Thread = f.boardLabel(t.board), f.threadLabel(id)
	v.addTool(&v.Crumbs, route{kind: entry}, "forum")
	v.Crumbs = append(v.Crumbs, v.link(route{kind: boardFirst, id: t.board}, f.boards[t.board-1].name))
	v.addTool(&v.Tools, route{kind: reply, id: id}, "reply")
	v.addTool(&v.Tools, route{kind: printView, id: id}, "print")
	v.Pager = v.pager(route{kind: threadFirst, id: id}, page, f.threadPages(t))

	end, depth := min(page*f.postsPerPage, t.posts), 0
	for place := (page - 1) * f.postsPerPage; place < end; place++ {
		row, label := v.postRow(t, place)
		if place+1 < end && depth < maxNesting && f.post(t, place+1).deeper {
			depth++
		} else {
			row.Close, depth = "</li>"+strings.Repeat("</ul></li>", depth), 0
		}
		v.Posts, v.Label.Posts = append(v.Posts, row), append(v.Label.Posts, label)
	}
}

func (v *view) fillPrintView(id int) {
	t := v.f.thread(id)
	v.Title = html.EscapeString(v.f.title(id))
	v.Label.Echo = true
	v.Crumbs = []link{v.link(route{kind: threadFirst, id: id}, v.f.title(id))}
	for place := range min(t.posts, maxPrinted) {
		row, _ := v.postRow(t, place)
		v.Posts = append(v.Posts, row)
	}
}

func (v *view) postRow(t thread, place int) (postRow, truth.Post) {
	f := v.f
	p := f.post(t, place)
	body := f.body(p.id)
	row := v.memberRow(p.author)
	row.ID, row.Number, row.Href, row.Body = f.shownID(p.id), place+1, v.postHref(t, place), body.html
	if f.Signatures != "" {
		row.Body, row.Signature = row.Body+f.typedSignature(p.author), ""
	}
	row.Date, row.ISODate = f.words.format(p.at, f.dateLayout), p.at.Format(time.RFC3339)
	if p.edited {
		row.Edited = v.T("edited") + " " + f.words.format(p.at.Add(47*time.Minute), f.dateLayout)
	}
	label := truth.Post{ID: truth.ID(row.ID), Author: p.author.name, Date: p.at.Format(truth.DateLayout), Text: body.text}
	if p.quotes >= 0 {
		source := f.post(t, p.quotes)
		label.Quotes = []string{f.body(source.id).lead}
		row.Quote = &quoteRow{Name: source.author.name, Href: v.postHref(t, p.quotes), Text: html.EscapeString(label.Quotes[0])}
	}
	return row, label
}

func (v *view) memberRow(u user) postRow {
	return postRow{
		Name: u.name, Author: v.userLink(u), Guest: u.guest, PostCount: u.posts,
		Avatar: "/avatars/" + itoa(u.id) + ".png", Joined: v.f.words.format(u.joined, v.f.words.label("day")),
		Signature: html.EscapeString(strings.Join(v.f.signature(u), " ")),
	}
}
