package web

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/explore/seek"
	"github.com/threadmill/threadmill/internal/output/boards"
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
	if len(d.boards.All) == 0 {
		return &page{redirect: sitePath(d.site, "threads")}, nil
	}
	shown, pager := pageOf(r, d.boards.All)
	body := struct {
		Boards        []*boards.Board
		SeveralForums bool
	}{shown, len(d.forums) > 1}
	return &page{template: "boards", Title: "Boards", Section: "boards", Pager: pager, Body: body}, nil
}

// threadsPage lists the threads of a board, or of the whole site.
func (a *App) threadsPage(r *http.Request) (*page, error) {
	d, err := a.directory.get(a.folder, r.PathValue("site"))
	if err != nil {
		return nil, err
	}
	body := struct {
		Board         *boards.Board
		Threads       []table.Thread
		Captured, All int
		ShowAll       bool
	}{ShowAll: r.FormValue("show") == "all"}
	p := &page{template: "threads", Title: "Threads", Section: "threads", Body: &body}
	if id := r.PathValue("board"); id != "" {
		if body.Board = d.boards.ByID[id]; body.Board == nil {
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
