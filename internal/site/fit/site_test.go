package fit_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/measure/truth"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A scheme spells a forum's URLs. {b} and {t} are the ids of the board and the
// thread, {B} and {T} their slugs, {p} the page from 1, {z} from 0, {o} the
// offset, and {m} a post's id.
type scheme struct {
	entry, board, boardPage, thread, threadPage string
	// permalink shows a thread's page, and sorted a board in another order.
	permalink, sorted string
	// pageOne makes pagers link to page 1 by its number.
	pageOne bool
	// next is the anchor of a lone link to the next page, in place of numbers.
	next string
}

const (
	origin     = "https://example.org"
	perPage    = 10
	numThreads = 36
)

var (
	boardNames = []string{"Road bikes", "Touring", "Wheels and tyres"}
	verbs      = strings.Fields("Oiling Truing Painting Selling Cleaning Replacing Storing")
	things     = []string{"a chain", "my old rim", "10 spokes", "the frame", "brake pads for winter", "saddles", "a T5 hub"}
	words      = strings.Fields("the wheel turns well after a long ride through rain and I think that grease helps more than oil does when it is cold")
	people     = strings.Fields("annika borisw chidi dagny emeka farah")
)

func title(t int) string  { return verbs[t%7] + " " + things[t/7%7] }
func postCount(t int) int { return []int{3, 2, 25, 4, 12, 5, 2}[t%7] }

// boardOf puts most threads in the first board, so that it has three pages.
func boardOf(t int) int { return max(t%5-2, 0) }

func slug(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "-")) }

func (s scheme) url(template string, b, t, page, post int) string {
	return origin + strings.NewReplacer(
		"{b}", strconv.Itoa(b+2), "{B}", slug(boardNames[b]), "{t}", strconv.Itoa(100+t), "{T}", slug(title(t)),
		"{p}", strconv.Itoa(page), "{z}", strconv.Itoa(page-1), "{o}", strconv.Itoa((page-1)*perPage), "{m}", strconv.Itoa(5000+100*t+post),
	).Replace(template)
}

func link(url, anchor string) string {
	return fmt.Sprintf(`<a href="%s">%s</a>`, strings.ReplaceAll(url, "&", "&amp;"), anchor)
}

func date(t, post int) string {
	return time.Date(2020, 1, 1, 9, 7*post, 0, 0, time.UTC).AddDate(0, 0, 3*t).Format("2 January 2006, 15:04")
}

func person(i int) string { return link(origin+"/profile/"+people[i%6], people[i%6]) }

// pages returns the whole site.
func (s scheme) pages() []synth.Page {
	var site []synth.Page
	seen := map[string]bool{}
	add := func(url, name, crumbs, body string, label truth.Label) {
		if label.URL = url; seen[url] {
			return
		}
		seen[url] = true
		html := fmt.Sprintf(`<html lang="en"><title>%s - Spokes Forum</title><body><div>%s %s</div><p>%s%s</p><h1>%s</h1>%s`,
			name, link(origin+"/", "Spokes"), link(origin+"/login", "Log in"), link(origin+s.entry, "Forum"), crumbs, name, body)
		site = append(site, synth.Page{URL: url, Status: 200, HTML: html, Label: label, CapturedAt: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)})
	}
	boards := "<table><tr><th>Board<th>Topics<th>Posts<th>Latest"
	for b := range boardNames {
		var rows []string
		for t := numThreads - 1; t >= 0; t-- {
			if boardOf(t) == b || s.board == s.entry {
				rows = append(rows, fmt.Sprintf("<tr><td>%s<br>by %s<td>%d<td>%d<td>%s<br>%s",
					link(s.url(s.thread, boardOf(t), t, 1, 0), title(t)), person(t), postCount(t)-1, 90+17*t, date(t, postCount(t)), person(t+1)))
			}
		}
		boards += fmt.Sprintf("<tr><td>%s<br>All about it<td>%d<td>%d<td>%s %s", link(s.url(s.board, b, 0, 1, 0), boardNames[b]), len(rows), 7*len(rows), date(b, 0), person(b))
		for page := 1; (page-1)*perPage < len(rows); page++ {
			body := "<table><tr><th>Topic<th>Replies<th>Views<th>Latest" + strings.Join(rows[(page-1)*perPage:min(page*perPage, len(rows))], "") + "</table>"
			label := truth.Label{Type: forum.IndexPage, Board: truth.ID(strconv.Itoa(b)), Page: page, Title: boardNames[b]}
			if s.board == s.entry {
				label.Board, label.Title = "", ""
				if page == 1 {
					label.Type = forum.EntryPage
				}
			}
			urls, pager := s.paginate(s.board, s.boardPage, b, 0, page, len(rows))
			if s.sorted != "" && page == 1 {
				urls = append(urls, s.url(s.sorted, b, 0, 1, 0))
				body = "<p>" + link(urls[len(urls)-1], "Most read") + "</p>" + body
			}
			for i, url := range urls {
				label.Variant = i > 0
				add(url, boardNames[b], "", body+pager, label)
			}
		}
	}
	add(origin+s.entry, "Boards", "", boards+"</table>", truth.Label{Type: forum.EntryPage})
	if !urls.SameDocument(origin+"/", origin+s.entry) {
		add(origin+"/", "Welcome", "", "<p>We ride on Sundays.</p>", truth.Label{Type: forum.OtherPage})
	}
	for t := range numThreads {
		for page := 1; (page-1)*perPage < postCount(t); page++ {
			b := boardOf(t)
			urls, pager := s.paginate(s.thread, s.threadPage, b, t, page, postCount(t))
			body, permalinks := s.posts(t, page)
			label := truth.Label{Type: forum.ThreadPage, Thread: truth.ID(strconv.Itoa(t)), Page: page, Title: title(t)}
			crumbs := ""
			if s.board != s.entry {
				label.Board, crumbs = truth.ID(strconv.Itoa(b)), " » "+link(s.url(s.board, b, 0, 1, 0), boardNames[b])
			}
			for i, url := range append(urls, permalinks...) {
				label.Variant = i > 0
				add(url, title(t), crumbs+" » "+link(s.url(s.thread, b, t, 1, 0), title(t)), body+pager, label)
			}
		}
	}
	return site
}

func (s scheme) posts(t, page int) (html string, permalinks []string) {
	for post := (page - 1) * perPage; post < min(page*perPage, postCount(t)); post++ {
		when := date(t, post)
		if s.permalink != "" {
			url := s.url(s.permalink, boardOf(t), t, page, post)
			when = link(fmt.Sprintf("%s#p%d", url, 5000+100*t+post), when)
			if post%perPage == 1 {
				permalinks = append(permalinks, url)
			}
		}
		random := rand.New(rand.NewPCG(uint64(t), uint64(post)))
		text := "Well"
		for range 12 + random.IntN(30) {
			text += " " + words[random.IntN(len(words))]
		}
		html += fmt.Sprintf(`<div class="post" id="p%d"><div class="author">%s<br>Posts: %d</div><div class="date">%s</div><div class="postbody">%s.</div></div>`,
			5000+100*t+post, person(t+post), 31+(t+post)%6, when, text)
	}
	return "<div>" + html + "</div>", permalinks
}

// paginate returns the URLs of one page, its usual one first, and its pager.
func (s scheme) paginate(first, later string, b, t, page, items int) (urls []string, pager string) {
	pages := (items + perPage - 1) / perPage
	to := func(page int) string {
		if page == 1 && !s.pageOne {
			return s.url(first, b, t, 1, 0)
		}
		return s.url(later, b, t, page, 0)
	}
	if page == 1 {
		urls = append(urls, s.url(first, b, t, 1, 0))
	}
	if pages == 1 {
		return urls, ""
	}
	for n := 1; n <= pages; n++ {
		switch {
		case s.next != "" && n == page+1:
			pager += link(to(n), s.next)
		case s.next != "":
		case n == page:
			pager += fmt.Sprintf("<b>%d</b> ", n)
		default:
			pager += link(to(n), strconv.Itoa(n)) + " "
		}
	}
	return append(urls, to(page)), "<p>" + pager + "</p>"
}
