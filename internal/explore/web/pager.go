package web

import (
	"net/http"
	"strconv"
)

// The rows on one page of a list, of a thread, and of search results.
const listRows, threadPosts, searchHits = 100, 50, 20

// A pager leads to the other pages of a list.
type pager struct {
	Previous, Next string
	// Pages has the first, the last, and those near the current page. Gaps and
	// the current page have no URL.
	Pages   []link
	Current string

	skip int64 // the rows before this page
}

// newPager reads the request's page number, which it keeps within the list.
func newPager(r *http.Request, rows, perPage int64) *pager {
	const neighbours = 2
	last := max(1, (rows+perPage-1)/perPage)
	asked, _ := strconv.ParseInt(r.FormValue("page"), 10, 64) // the first page, if it is no number
	current := min(max(asked, 1), last)
	p := &pager{Current: number(current), skip: (current - 1) * perPage}
	if current > 1 {
		p.Previous = withParameter(r, "page", current-1)
	}
	if current < last {
		p.Next = withParameter(r, "page", current+1)
	}
	for n := int64(1); n <= last && last > 1; n++ {
		switch {
		case n == current:
			p.Pages = append(p.Pages, link{Text: p.Current})
		case n > 1 && n < current-neighbours-1:
			p.Pages, n = append(p.Pages, link{Text: "…"}), current-neighbours-1
		case n > current+neighbours && n < last-1:
			p.Pages, n = append(p.Pages, link{Text: "…"}), last-1
		default:
			p.Pages = append(p.Pages, link{number(n), withParameter(r, "page", n)})
		}
	}
	return p
}

// pageOf returns the current page of a list that is in memory.
func pageOf[T any](r *http.Request, all []T) ([]T, *pager) {
	p := newPager(r, int64(len(all)), listRows)
	return all[p.skip:min(p.skip+listRows, int64(len(all)))], p
}

// withParameter returns the request's address with one parameter replaced.
func withParameter(r *http.Request, name string, value int64) string {
	query := r.URL.Query()
	query.Set(name, strconv.FormatInt(value, 10))
	return r.URL.EscapedPath() + "?" + query.Encode()
}
