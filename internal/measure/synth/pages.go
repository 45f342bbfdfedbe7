package synth

import (
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/threadmill/threadmill/internal/measure/truth"
)

// A Page is one response of a site.
type Page struct {
	URL        string
	Status     int
	Location   string // the absolute target of a redirect, which has no HTML or Label
	HTML       string
	CapturedAt time.Time
	Label      truth.Label
}

// Pages yields what a crawler that follows every link would archive, each URL
// once. Like a crawler with cookies, it meets session ids only on the entry page.
func (f *Forum) Pages() iter.Seq[Page] {
	return func(yield func(Page) bool) {
		for r := range f.routes() {
			if !yield(f.render(r, f.firstVisit(r)).Page) {
				return
			}
		}
		start := route{kind: entry}
		if f.Lean || f.closed || !f.firstVisit(start) {
			return
		}
		links := f.render(start, true).sessionLinks
		slices.Sort(links)
		for _, path := range slices.Compact(links) {
			if page, _ := f.Page(f.Origin + path); !yield(page) {
				return
			}
		}
	}
}

func (f *Forum) firstVisit(r route) bool { return r.kind == entry && f.scheme.session != "" }

func (f *Forum) routes() iter.Seq[route] {
	return func(yield func(route) bool) {
		stopped := false
		add := func(r route) { stopped = stopped || f.exists(r) && !yield(r) }
		addExtra := func(r route) {
			if !f.Lean {
				add(r)
			}
		}
		addPages := func(first route, pages int) {
			for page := 1; page <= pages && !stopped; page++ {
				add(pageOf(first, page))
			}
			if f.scheme.pageOneAlias && pages > 1 {
				addExtra(secondName(first))
			}
		}
		add(route{kind: entry})
		for _, b := range f.boards {
			addPages(route{kind: boardFirst, id: b.id}, f.boardPages(b.id))
			addExtra(route{kind: boardSorted, id: b.id})
		}
		for id := 1; id <= f.threadCount() && !stopped; id++ {
			t := f.thread(id)
			addPages(route{kind: threadFirst, id: id}, f.threadPages(t))
			addExtra(route{kind: printView, id: id})
			addExtra(route{kind: reply, id: id})
			for place := range t.posts {
				addExtra(route{kind: permalink, id: f.postID(id, place)})
			}
		}
		for _, r := range f.sideRoutes() {
			addExtra(r)
		}
	}
}

// sideRoutes lists the addresses that belong to no board or thread.
func (f *Forum) sideRoutes() []route {
	routes := []route{{kind: entryAlias}, {kind: home}}
	for id := 1; id <= max(f.users, articles, len(services)); id++ {
		routes = append(routes, route{kind: profile, id: id}, route{kind: service, id: id},
			route{kind: article, id: id}, route{kind: shop, page: id})
	}
	return routes
}

// Page returns the page at an absolute URL, as Pages gives it.
func (f *Forum) Page(url string) (Page, bool) {
	url, _, _ = strings.Cut(url, "#")
	path, ok := strings.CutPrefix(url, f.Origin)
	if !ok {
		return Page{}, false
	}
	path, hadSession := f.cutSession(path)
	r, ok := f.parse(path)
	if !ok {
		return Page{}, false
	}
	page := f.render(r, f.firstVisit(r) && !hadSession).Page
	page.URL = url
	if hadSession && page.Location == "" {
		page.Label.URL, page.Label.Variant = url, true
	}
	return page, true
}

// ServeHTTP serves the site under any host name. Where the scheme has session
// ids, every link carries one until the client sends back the cookie.
func (f *Forum) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	path, _ := f.cutSession(request.URL.RequestURI())
	r, ok := f.parse(path)
	if !ok {
		http.NotFound(w, request)
		return
	}
	_, noCookie := request.Cookie(f.scheme.session)
	newVisitor := f.scheme.session != "" && noCookie != nil
	if newVisitor {
		http.SetCookie(w, &http.Cookie{Name: f.scheme.session, Value: f.sessionID(), Path: "/"})
	}
	page := f.render(r, newVisitor)
	if page.Location != "" {
		w.Header().Set("Location", strings.TrimPrefix(page.Location, f.Origin))
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Date", page.CapturedAt.Format(http.TimeFormat))
	w.WriteHeader(page.Status)
	_, _ = io.WriteString(w, page.HTML) // a client that has gone needs no answer
}

const contentType = "text/html; charset=utf-8"
