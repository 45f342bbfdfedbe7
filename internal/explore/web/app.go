// Package web is the application behind "threadmill serve". Its pages are
// rendered on the server from the tables of an output folder, and have no
// scripts. Text from archives reaches them only through html/template, or as
// Markdown through a sanitiser.
package web

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/explore/seek"
	"github.com/threadmill/threadmill/internal/output/table"
)

//go:embed templates static
var assets embed.FS

// Options configure an App.
type Options struct {
	// IndexDir holds the search index, if not the default folder.
	IndexDir string
	// LoopbackOnly refuses requests for any host name but localhost, so that a
	// web page cannot read the folder by pointing its own name at this machine.
	LoopbackOnly bool
}

// An App serves one output folder.
type App struct {
	options   Options
	mux       *http.ServeMux
	templates map[string]*template.Template

	folder    *seek.Folder
	stamp     string         // of the folder when it was opened
	sites     []seek.Summary // the largest first
	directory directoryCache
	search    *lazyIndex
}

// New opens the output folder dir. The caller must Close the App.
func New(dir string, options Options) (*App, error) {
	folder, err := seek.Open(dir)
	if err != nil {
		return nil, err
	}
	a := &App{options: options, mux: http.NewServeMux(), folder: folder, sites: slices.Clone(folder.Summaries)}
	if a.stamp, err = seek.Stamp(dir); err != nil {
		return nil, err
	}
	if a.templates, err = parseTemplates(); err != nil {
		return nil, err
	}
	slices.SortFunc(a.sites, func(x, y seek.Summary) int {
		return cmp.Or(cmp.Compare(y.Posts, x.Posts), cmp.Compare(x.Site, y.Site))
	})
	a.search = newLazyIndex(dir, options.IndexDir)
	a.route()
	return a, nil
}

// Close stops any building of the search index, and releases the index.
func (a *App) Close() error { return a.search.close() }

func (a *App) route() {
	for pattern, build := range map[string]pageFunc{
		"/{$}":                         a.sitesPage,
		"/search":                      a.searchPage,
		"/site/{site}":                 a.boardsPage,
		"/site/{site}/threads":         a.threadsPage,
		"/site/{site}/board/{board}":   a.threadsPage,
		"/site/{site}/thread/{thread}": a.threadPage,
		"/site/{site}/thread/{thread}/post/{post}": a.postRedirect,
		"/site/{site}/links":                       a.linksPage,
		"/site/{site}/flips":                       a.flipsPage,
		"/site/{site}/regexes":                     a.regexesPage,
		"/":                                        otherPage,
	} {
		a.mux.HandleFunc("GET "+pattern, a.handler(build))
	}
	a.mux.Handle("GET /static/{file}", http.FileServerFS(assets))
	a.mux.HandleFunc("GET /report", a.report)
}

// The policies let a page load nothing from another host, and run no script.
const (
	basePolicy   = "default-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
	pagePolicy   = basePolicy + "style-src 'self'; img-src 'self'"
	reportPolicy = basePolicy + "style-src 'unsafe-inline'; img-src data:"
)

func (a *App) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if a.options.LoopbackOnly && !isLoopback(r.Host) {
		http.Error(w, "This server answers only to localhost. See --listen.", http.StatusMisdirectedRequest)
		return
	}
	w.Header().Set("Content-Security-Policy", pagePolicy)
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("X-DNS-Prefetch-Control", "off")
	a.mux.ServeHTTP(w, r)
}

func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.EqualFold(host, "localhost") || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
}

// A statusError is shown to the user under its own HTTP status.
type statusError struct {
	error
	status int
}

func notFound(what string) error {
	return statusError{fmt.Errorf("this folder has no such %s", what), http.StatusNotFound}
}

// otherPage forgives a slash at the end of an address.
func otherPage(r *http.Request) (*page, error) {
	path, slashed := strings.CutSuffix(r.URL.EscapedPath(), "/")
	if !slashed {
		return nil, notFound("page")
	}
	if r.URL.RawQuery != "" {
		path += "?" + r.URL.RawQuery
	}
	return &page{redirect: path}, nil
}

// A pageFunc gathers what a page shows.
type pageFunc func(*http.Request) (*page, error)

func (a *App) handler(build pageFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := a.build(build, r)
		switch {
		case err != nil:
			a.fail(w, err)
		case p.redirect != "":
			http.Redirect(w, r, p.redirect, http.StatusFound)
		default:
			a.render(w, p)
		}
	}
}

func (a *App) build(build pageFunc, r *http.Request) (*page, error) {
	if stamp, err := seek.Stamp(a.folder.Dir); err != nil || stamp != a.stamp {
		return nil, statusError{errors.New("the tables have changed since the server started: start it again"), http.StatusServiceUnavailable}
	}
	site := r.PathValue("site")
	summary, ok := a.folder.Summary(site)
	if site != "" && !ok {
		return nil, notFound("site")
	}
	p, err := build(r)
	if err == nil && ok {
		p.Site = &summary
	}
	return p, err
}

func (a *App) fail(w http.ResponseWriter, err error) {
	failure := statusError{err, http.StatusInternalServerError}
	errors.As(err, &failure)
	a.render(w, &page{template: "error", status: failure.status, Title: http.StatusText(failure.status), Body: err.Error()})
}

func (a *App) report(w http.ResponseWriter, _ *http.Request) {
	html, err := os.ReadFile(filepath.Join(a.folder.Dir, table.ReportHTMLFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = notFound("report")
	}
	if err != nil {
		a.fail(w, err)
		return
	}
	w.Header().Set("Content-Security-Policy", reportPolicy)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	// The file has no such links, since it is also opened without a server.
	const wayBack = `<nav class="app" aria-label="Main"><a href="/">← Sites</a> · <a href="/search">Search</a></nav>`
	html = bytes.Replace(html, []byte("<main>"), []byte("<main>"+wayBack), 1)
	_, _ = w.Write(html) // fails only if the browser has left
}
