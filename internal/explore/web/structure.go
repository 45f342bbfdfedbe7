package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/explore/seek"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/wrapper"
)

// A linkFilter narrows a site's links. Empty fields do not filter.
type linkFilter struct{ Scope, Kind, Status, Text string }

func (f linkFilter) keeps(l table.Link) bool {
	status := "missing"
	if l.HTTPStatus != 0 {
		status = strconv.Itoa(int(l.HTTPStatus/100)) + "xx"
	}
	return (f.Scope == "" || l.Internal == (f.Scope == "internal")) &&
		(f.Kind == "" || l.Kind == f.Kind) && (f.Status == "" || status == f.Status) &&
		(f.Text == "" || strings.Contains(strings.ToLower(l.URL+" "+l.Anchor), strings.ToLower(f.Text)))
}

type linksBody struct {
	linkFilter
	Links []table.Link
	Total int64
	// Searched is the part of the site's links that a filtered page covers.
	Searched *seek.Range
}

// A choice is a drop-down list.
type choice struct {
	Name, Label, Value string
	Options            []string
}

// Choices returns the lists of the filter's form.
func (b linksBody) Choices() []choice {
	return []choice{
		{"scope", "Scope", b.Scope, []string{"internal", "external"}},
		{"kind", "Kind", b.Kind, []string{"entry", "index", "thread", "flip", "other"}},
		{"status", "Status", b.Status, []string{"2xx", "3xx", "4xx", "5xx", "missing"}},
	}
}

func (a *App) linksPage(r *http.Request) (*page, error) {
	rows, err := a.folder.Site(a.folder.Links, r.PathValue("site"))
	if err != nil {
		return nil, err
	}
	body := &linksBody{Total: rows.Len()}
	body.linkFilter = linkFilter{r.FormValue("scope"), r.FormValue("kind"), r.FormValue("status"), strings.TrimSpace(r.FormValue("text"))}
	p := &page{template: "links", Title: "Links", Section: "links", Body: body}
	if body.linkFilter == (linkFilter{}) {
		p.Pager = newPager(r, rows.Len(), listRows)
		body.Links, err = seek.Collect[table.Link](a.folder.Links, rows.Slice(p.Pager.skip, listRows))
		return p, err
	}
	p.Pager, err = a.filterLinks(r, rows, body)
	return p, err
}

// filterLinks fills a page from where the previous one ended. Numbered pages
// would mean reading all of a site's links, which may be many millions.
func (a *App) filterLinks(r *http.Request, rows seek.Range, body *linksBody) (*pager, error) {
	const maxSearched = 1_000_000                            // about a second
	from, _ := strconv.ParseInt(r.FormValue("from"), 10, 64) // the start, if it is no number
	from = min(max(from, 0), rows.Len())
	body.Searched = &seek.Range{Start: from, End: from}
	for l, err := range seek.Rows[table.Link](a.folder.Links, rows.Slice(from, maxSearched)) {
		if err != nil {
			return nil, err
		}
		if body.keeps(l) {
			if len(body.Links) == listRows {
				break
			}
			body.Links = append(body.Links, l)
		}
		body.Searched.End++
	}
	p := new(pager)
	if from > 0 {
		p.Pages = []link{{"First", withParameter(r, "from", 0)}}
	}
	if body.Searched.End < rows.Len() {
		p.Next = withParameter(r, "from", body.Searched.End)
	}
	return p, nil
}

func (a *App) flipsPage(r *http.Request) (*page, error) {
	flips, pager, err := sitePage[table.Flip](a, a.folder.Flips, r)
	return &page{template: "flips", Title: "Flip groups", Section: "flips", Pager: pager, Body: flips}, err
}

// A learnedForum is a forum with its wrappers in words.
type learnedForum struct {
	table.Site
	Wrappers []wrapper.Description
}

func (a *App) regexesPage(r *http.Request) (*page, error) {
	rows, pager, err := sitePage[table.Site](a, a.folder.Sites, r)
	var forums []learnedForum
	for _, row := range rows {
		var model forum.Model
		if err := json.Unmarshal([]byte(row.Model), &model); err != nil {
			return nil, fmt.Errorf("the model of %s: %w", row.Site, err)
		}
		forums = append(forums, learnedForum{row, wrapper.Describe(model.Templates)})
	}
	return &page{template: "regexes", Title: "Regexes and wrappers", Section: "regexes", Pager: pager, Body: forums}, err
}

// sitePage returns the current page of a site's rows in a table.
func sitePage[R any](a *App, t *seek.Table, r *http.Request) ([]R, *pager, error) {
	all, err := a.folder.Site(t, r.PathValue("site"))
	if err != nil {
		return nil, nil, err
	}
	pager := newPager(r, all.Len(), listRows)
	rows, err := seek.Collect[R](t, all.Slice(pager.skip, listRows))
	return rows, pager, err
}
