package web

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/threadmill/threadmill/internal/explore/seek"
	"github.com/threadmill/threadmill/internal/output/table"
)

// A page is what the layout needs, around the Body of one template.
type page struct {
	template string
	status   int    // 200 if zero
	redirect string // if set, nothing else is

	Title   string
	Section string // the entry of the menu or of the site's tabs that is current
	Site    *seek.Summary
	Trail   []link // from the site down to the page's parent
	Refresh bool   // the page shows work in progress
	Pager   *pager
	Body    any
}

type link struct{ Text, URL string }

func parseTemplates() (map[string]*template.Template, error) {
	layout, err := template.New("layout.html").Funcs(template.FuncMap{
		"number": number, "plural": plural, "path": sitePath, "isWeb": isWeb, "short": shortURL, "share": share,
		"when": dated(table.When), "day": dated(table.Day), "markdown": renderMarkdown,
		"deref": func(b *bool) bool { return b != nil && *b },
		"link":  func(text, url string) link { return link{text, url} },
	}).ParseFS(assets, "templates/layout.html")
	if err != nil {
		return nil, err
	}
	files, err := fs.Glob(assets, "templates/*.html")
	if err != nil {
		return nil, err
	}
	templates := map[string]*template.Template{}
	for _, file := range files {
		t, err := layout.Clone()
		if err == nil {
			t, err = t.ParseFS(assets, file)
		}
		if err != nil {
			return nil, err
		}
		templates[strings.TrimSuffix(path.Base(file), ".html")] = t
	}
	return templates, nil
}

func (a *App) render(w http.ResponseWriter, p *page) {
	var html bytes.Buffer
	if err := a.templates[p.template].Execute(&html, p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(cmp.Or(p.status, http.StatusOK))
	_, _ = html.WriteTo(w) // fails only if the browser has left
}

// unknown stands for NULL.
const unknown = "–"

// number prints a count with commas, or unknown for nil.
func number(value any) string {
	var n int64
	switch v := value.(type) {
	case *int64:
		if v == nil {
			return unknown
		}
		n = *v
	case int64:
		n = v
	case int32:
		n = int64(v)
	case int:
		n = int64(v)
	}
	return humanize.Comma(n)
}

func share(value *float64) string {
	if value == nil {
		return unknown
	}
	return fmt.Sprintf("%.2f", *value)
}

func plural(count any, noun string) string {
	if digits := number(count); digits != "1" {
		return digits + " " + noun + "s"
	}
	return "1 " + noun
}

// dated lets a way to word timestamps take NULL.
func dated(word func(micros int64, precision string) string) func(*int64, string) string {
	return func(micros *int64, precision string) string {
		if micros == nil {
			return unknown
		}
		return word(*micros, precision)
	}
}

// sitePath returns the path of one of a site's pages.
func sitePath(site string, segments ...string) string {
	path := "/site/" + url.PathEscape(site)
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	return path
}

// isWeb reports whether an address from an archive may be made a link.
func isWeb(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// shortURL drops the scheme and host of an address on the given site.
func shortURL(site, address string) string {
	_, rest, _ := strings.Cut(address, "://")
	if path, ok := strings.CutPrefix(strings.TrimPrefix(rest, "www."), site+"/"); ok {
		return "/" + path
	}
	return address
}
