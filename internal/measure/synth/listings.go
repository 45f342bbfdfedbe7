package synth

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
)

type boardRow struct {
	link
	About          string
	Threads, Posts int
	Last           lastPost
}

type threadRow struct {
	// Title is the whole element that leads to the thread.
	Title          string
	Author         string
	Replies, Views int
	Last           lastPost
}

type lastPost struct{ Href, Date, Author string }

func (v *view) fillEntry() {
	v.Label.Type = forum.EntryPage
	v.Title = v.T("forum")
	for _, b := range v.f.boards {
		v.Boards = append(v.Boards, boardRow{
			link: v.link(route{kind: boardFirst, id: b.id}, b.name), About: html.EscapeString(b.about),
			Threads: len(b.threads), Posts: b.posts, Last: v.lastPost(v.f.thread(int(b.threads[0]))),
		})
	}
}

func (v *view) fillBoard(id, page int, byViews bool) {
	f, b := v.f, v.f.boards[id-1]
	v.Title = html.EscapeString(b.name)
	v.Label.Type, v.Label.Board, v.Label.Page, v.Label.Title = forum.IndexPage, f.boardLabel(id), page, b.name
	v.addTool(&v.Crumbs, route{kind: entry}, "forum")
	v.addTool(&v.Tools, route{kind: boardSorted, id: id}, "popular")
	v.Pager = v.pager(route{kind: boardFirst, id: id}, page, f.boardPages(id))
	ids := b.threads
	if byViews {
		ids = slices.Clone(ids)
		slices.SortStableFunc(ids, func(x, y int32) int { return cmp.Compare(f.thread(int(y)).views, f.thread(int(x)).views) })
	}
	for _, id := range ids[(page-1)*f.threadsPerPage : min(page*f.threadsPerPage, len(ids))] {
		t := f.thread(int(id))
		v.Label.Threads = append(v.Label.Threads, f.threadLabel(t.id))
		v.Threads = append(v.Threads, threadRow{
			Title: v.threadLink(t), Author: v.userLink(f.post(t, 0).author),
			Replies: t.posts - 1, Views: t.views, Last: v.lastPost(t),
		})
	}
}

func (v *view) threadLink(t thread) string {
	l := v.link(route{kind: threadFirst, id: t.id}, v.f.title(t.id))
	switch v.f.LinkStyle {
	case "onclick":
		return fmt.Sprintf(`<span style="cursor:pointer" onclick="location.href='%s'">%s</span>`, l.Href, l.Text)
	case "data-href":
		return fmt.Sprintf(`<span role="link" tabindex="0" data-href="%s">%s</span>`, l.Href, l.Text)
	}
	return l.String()
}

// String returns the link as an element.
func (l link) String() string { return `<a href="` + l.Href + `">` + l.Text + "</a>" }

func (v *view) userLink(u user) string {
	if u.guest {
		return u.name
	}
	return v.link(route{kind: profile, id: u.id}, u.name).String()
}

func (v *view) lastPost(t thread) lastPost {
	p := v.f.post(t, t.posts-1)
	return lastPost{Href: v.postHref(t, p.place), Date: v.f.words.format(p.at, v.f.dateLayout), Author: v.userLink(p.author)}
}

func (v *view) postHref(t thread, place int) string {
	id := v.f.postID(t.id, place)
	r := route{kind: permalink, id: id}
	if !v.f.scheme.has(permalink) {
		r = pageOf(route{kind: threadFirst, id: t.id}, 1+place/v.f.postsPerPage)
	}
	return v.href(r) + "#p" + v.f.shownID(id)
}

// pagerReach is how many pages on each side of the current one a pager lists.
const pagerReach = 2

func (v *view) pager(first route, current, pages int) string {
	if pages == 1 {
		return ""
	}
	to := func(page int, text string) link {
		if page == 1 && v.f.scheme.pageOneAlias {
			return v.link(secondName(first), text)
		}
		return v.link(pageOf(first, page), text)
	}
	var parts []string
	if v.f.Pager == "select" {
		for _, page := range listedPages(current, pages, 10*pagerReach) {
			selected := ""
			if page == current {
				selected = " selected"
			}
			parts = append(parts, fmt.Sprintf(`<option value="%s"%s>%d</option>`, to(page, "").Href, selected, page))
		}
		return v.T("page") + ` <select onchange="location.href=this.value">` + strings.Join(parts, "") + "</select>"
	}
	if current > 1 {
		parts = append(parts, to(current-1, v.f.words.label("previous")).String())
	}
	if v.f.Pager == "numbers" {
		for _, page := range listedPages(current, pages, pagerReach) {
			if page == current {
				parts = append(parts, "<strong>"+itoa(page)+"</strong>")
			} else {
				parts = append(parts, to(page, itoa(page)).String())
			}
		}
	}
	if current < pages {
		parts = append(parts, to(current+1, v.f.words.label("next")).String())
	}
	return strings.Join(parts, " ")
}

// listedPages returns the first page, the last, and those near the current one.
func listedPages(current, pages, reach int) []int {
	listed := []int{1}
	for page := max(2, current-reach); page <= min(pages-1, current+reach); page++ {
		listed = append(listed, page)
	}
	return append(listed, pages)
}
