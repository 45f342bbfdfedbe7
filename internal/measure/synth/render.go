package synth

import (
	"cmp"
	"embed"
	"fmt"
	"html"
	"net/http"
	"strings"
	"sync"
	"text/template"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/truth"
)

//go:embed layouts
var layoutFiles embed.FS

// layouts uses text/template, since html/template would tidy the markup and
// is much slower. A view's strings are therefore escaped already.
var layouts = sync.OnceValue(func() map[string]*template.Template {
	all := map[string]*template.Template{}
	for _, name := range Layouts {
		all[name] = template.Must(template.ParseFS(layoutFiles, "layouts/common.html", "layouts/"+name+".html"))
	}
	return all
})

// A view is a page in the making, and the data of its templates.
type view struct {
	Page
	f *Forum
	// session makes links carry the session id; sessionLinks collects those.
	session      bool
	sessionLinks []string

	Lang, Site, Title string
	Content           string // the rendered part between the header and the footer
	Menu, Crumbs      []link
	Tools             []link
	Pager             string
	Boards            []boardRow
	Threads           []threadRow
	Posts             []postRow
	Items             []item
	Member            *postRow
	Text              string
}

type link struct{ Href, Text string }

// T returns a fixed word in the site's language.
func (v *view) T(name string) string { return html.EscapeString(v.f.words.label(name)) }

// Class returns a meaningless class name that is the same throughout a site.
func (v *view) Class(number int) string {
	r := newRandom(v.f.Seed, ofClass, number)
	return fmt.Sprintf("%c%05x", 'g'+r.below(20), r.below(1<<20))
}

func (v *view) href(r route) string {
	path := v.f.path(r)
	if v.session && r.kind < home {
		path = v.f.withSession(path)
		v.sessionLinks = append(v.sessionLinks, path)
	}
	return html.EscapeString(path)
}

func (v *view) link(r route, text string) link { return link{v.href(r), html.EscapeString(text)} }

// addTool links to a page, if the site has it.
func (v *view) addTool(to *[]link, r route, label string) {
	if v.f.exists(r) {
		*to = append(*to, v.link(r, v.f.words.label(label)))
	}
}

func (f *Forum) render(r route, session bool) *view {
	url := f.Origin + f.path(r)
	v := &view{f: f, session: session, Lang: f.Lang, Site: f.name}
	v.Page = Page{URL: url, Status: http.StatusOK, CapturedAt: f.CapturedAt()}
	if r.kind == permalink && f.scheme.redirects {
		id, place := f.locate(r.id)
		target := pageOf(route{kind: threadFirst, id: id}, 1+place/f.postsPerPage)
		v.Status, v.Location = http.StatusFound, f.Origin+f.path(target)+"#p"+itoa(r.id)
		return v
	}
	v.Label = truth.Label{URL: url, Type: forum.OtherPage}
	v.fillMenu()
	v.Content = v.execute(v.fill(r))
	v.HTML = v.execute("page")
	return v
}

// fill gathers what a page shows, and returns the name of its template.
func (v *view) fill(r route) string {
	switch r.kind {
	case entry, entryAlias:
		v.fillEntry()
		v.Label.Variant = r.kind == entryAlias
		return "entry"
	case boardFirst, boardPage, boardSorted:
		v.fillBoard(r.id, cmp.Or(r.page, 1), r.kind == boardSorted)
		v.Label.Variant = r.page == 1 || r.kind == boardSorted
		return "board"
	case threadFirst, threadPage:
		v.fillThread(r.id, cmp.Or(r.page, 1))
		v.Label.Variant = r.page == 1
		return "thread"
	case permalink:
		id, place := v.f.locate(r.id)
		v.fillThread(id, 1+place/v.f.postsPerPage)
		v.Label.Variant = true
		return "thread"
	case printView:
		v.fillPrintView(r.id)
		return "print"
	}
	return v.fillOther(r)
}

func (v *view) fillMenu() {
	v.addTool(&v.Menu, route{kind: home}, "home")
	v.addTool(&v.Menu, route{kind: shop, page: 1}, "shop")
	if v.f.scheme.has(entryAlias) {
		v.addTool(&v.Menu, route{kind: entryAlias}, "home")
	}
	v.addTool(&v.Menu, route{kind: entry}, "forum")
	for i, name := range services {
		v.addTool(&v.Menu, route{kind: service, id: i + 1}, name)
	}
}

func (v *view) execute(name string) string {
	var text strings.Builder
	if err := layouts()[v.f.Layout].ExecuteTemplate(&text, name, v); err != nil {
		panic(err) // the templates are embedded, and the tests run each of them
	}
	return text.String()
}
