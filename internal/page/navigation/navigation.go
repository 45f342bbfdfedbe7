// Package navigation reads what one page says about its place in a forum: its title,
// breadcrumb and pagination, which thread or board it belongs to, and the
// threads and boards that it lists. It needs no model, and uses a forum's URL
// rules where the caller has them. Posts are the job of package posts.
package navigation

import (
	"slices"
	"sort"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A Span is the range of nodes [Start, End) that a post or a row takes.
type Span struct{ Start, End tree.Node }

// A Page is a page being read. It is not safe for concurrent use.
type Page struct {
	*tree.Page
	// rules is nil where nothing is known of the forum's URLs.
	rules *urls.Rules
	lens  *urls.Lens
	// self is the page's URL, and links are those that stay on its site, all
	// without session ids.
	self  string
	links []tree.Link
	// content is where the posts or rows are, in order. What stands in them
	// says nothing about the page itself.
	content []Span

	targets   map[string]*target
	lang      string
	siteNames []string
	head      head
	// The title and the trail are found when first asked for.
	title *string
	trail *[]tree.Link
}

// head is what the <head> of a page declares.
type head struct {
	title, openGraphTitle, siteName, generator string
	canonical, next, previous                  string
}

// Open prepares to read a page. rules may be nil.
func Open(page *tree.Page, rules *urls.Rules) *Page {
	p := &Page{Page: page, rules: rules, lang: page.Lang()}
	site, origin, all := urls.Site(page.URL), urls.Origin(page.URL)+"/", page.Links()
	p.links = make([]tree.Link, 0, len(all))
	for _, link := range all {
		if strings.HasPrefix(link.URL, origin) || strings.Contains(link.URL, site) && urls.Site(link.URL) == site {
			p.links = append(p.links, link)
		}
	}
	var drop []string
	if rules != nil {
		drop, p.lens = slices.Clip(rules.DropParams), rules.Lens
	} else {
		drop = p.SessionParams()
	}
	if drop = append(drop, urls.SessionParams(page.URL)...); len(drop) > 0 {
		for i := range p.links {
			p.links[i].URL = urls.Drop(p.links[i].URL, drop)
		}
	}
	p.self = urls.Drop(urls.Escape(page.URL), drop)
	p.readHead(drop)
	return p
}

// OpenThrough prepares to read a page of a forum that has no rules yet. lens may be nil.
func OpenThrough(page *tree.Page, lens *urls.Lens) *Page {
	p := Open(page, nil)
	p.lens = lens
	return p
}

// Parse reads a URL with what is known of the forum's.
func (p *Page) Parse(url, title string) urls.Address { return p.lens.Parse(url, title) }

// Identify returns the address of the thread or board that a link leads to.
func (p *Page) Identify(of forum.PageType, url, title string) urls.Address {
	if p.rules == nil {
		return p.Parse(url, title)
	}
	return p.rules.Identify(of, url, title)
}

// DeclaredTitle returns the page's <title>.
func (p *Page) DeclaredTitle() string { return p.head.title }

// Self returns the page's URL without its fragment and session id.
func (p *Page) Self() string { return p.self }

// InternalLinks returns the links that stay on the page's site, without session ids.
func (p *Page) InternalLinks() []tree.Link { return p.links }

// SetContent tells where the page's posts or rows are.
func (p *Page) SetContent(spans []Span) {
	// Posts that come from a script have no place on the page.
	spans = slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return s.End <= s.Start })
	slices.SortFunc(spans, func(a, b Span) int { return int(a.Start - b.Start) })
	p.content, p.title, p.trail = spans[:0], nil, nil
	for _, s := range spans {
		if n := len(p.content); n > 0 && s.Start < p.content[n-1].End {
			p.content[n-1].End = max(p.content[n-1].End, s.End)
		} else {
			p.content = append(p.content, s)
		}
	}
}

// InContent reports whether a node is inside a post or a row.
func (p *Page) InContent(n tree.Node) bool {
	i := sort.Search(len(p.content), func(i int) bool { return p.content[i].End > n })
	return i < len(p.content) && p.content[i].Start <= n
}

// contentStart returns the first node of the first post or row, or the end of the page.
func (p *Page) contentStart() tree.Node {
	if len(p.content) == 0 {
		return tree.Node(p.Len())
	}
	return p.content[0].Start
}

func (p *Page) body() tree.Node {
	return p.End(p.FirstChild(p.FirstChild(tree.Root)))
}

func (p *Page) readHead(drop []string) {
	internal := func(href string) string {
		if url := p.Resolve(href); href != "" && urls.Site(url) == urls.Site(p.URL) {
			return urls.Drop(url, append(urls.SessionParams(url), drop...))
		}
		return ""
	}
	// Stray markup ends the head early, so its elements are sought a little beyond it.
	const overrun = 60
	openGraphURL := ""
	for n := range min(p.body()+overrun, tree.Node(p.Len())) {
		switch p.Tag(n) {
		case atom.Title:
			if p.head.title == "" && p.FirstChild(n) != tree.None {
				p.head.title = clip(p.Data(n + 1))
			}
		case atom.Link:
			switch p.Attr(n, "rel") {
			case "canonical":
				p.head.canonical = internal(p.Attr(n, "href"))
			case "next":
				p.head.next = internal(p.Attr(n, "href"))
			case "prev", "previous":
				p.head.previous = internal(p.Attr(n, "href"))
			}
		case atom.Meta:
			switch name := p.Attr(n, "property") + p.Attr(n, "name"); {
			case name == "og:title":
				p.head.openGraphTitle = clip(p.Attr(n, "content"))
			case name == "og:site_name":
				p.head.siteName = tidy(p.Attr(n, "content"))
			case name == "og:url":
				openGraphURL = internal(p.Attr(n, "content"))
			case strings.EqualFold(name, "generator"):
				p.head.generator += " " + p.Attr(n, "content")
			}
		}
	}
	if p.head.canonical == "" {
		p.head.canonical = openGraphURL
	}
}

// sessionProbes is how many links are examined for a session id, which is on
// nearly all of a page's links or on none.
const sessionProbes = 12

// SessionParams returns the parameters that carry a session id in the page's
// links: those with a usual name, and those with one random value on most links.
func (p *Page) SessionParams() []string {
	var names []string
	repeats := map[urls.Param]int{}
	site, probed := urls.Site(p.URL), 0
	all := p.Links()
	for i := 0; i < len(all); i += max(len(all)/sessionProbes, 1) {
		url := all[i].URL
		if !strings.Contains(url, site) || urls.Site(url) != site || strings.HasPrefix(p.URL, url) {
			continue
		}
		probed++
		names = append(names, urls.SessionParams(url)...)
		_, query, _ := strings.Cut(url, "?")
		for item := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' }) {
			if name, value, _ := strings.Cut(item, "="); urls.LooksRandom(value) {
				repeats[urls.Param{Name: name, Value: value}]++
			}
		}
	}
	for param, count := range repeats {
		// A thread's own random id is on many of its links too, but not on those to its ancestors.
		if count >= 3 && 3*count >= 2*probed && p.onSeveralRoutes(param) {
			names = append(names, param.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// onSeveralRoutes reports whether nearly every link with a query has the parameter.
func (p *Page) onSeveralRoutes(param urls.Param) bool {
	with, without := 0, 0
	site, text := urls.Site(p.URL), param.String()
	for _, link := range p.Links() {
		if strings.Contains(link.URL, text) {
			with++
		} else if strings.Contains(link.URL, "?") && urls.Site(link.URL) == site {
			without++
		}
	}
	return without*10 <= with
}

// linkAround returns the index of the link that holds node n, or -1.
func (p *Page) linkAround(n tree.Node) int {
	i := p.linksBefore(n+1) - 1
	if i >= 0 && n < p.End(p.links[i].Node) {
		return i
	}
	return -1
}

// linksBefore counts the links that start before node n.
func (p *Page) linksBefore(n tree.Node) int {
	return sort.Search(len(p.links), func(i int) bool { return p.links[i].Node >= n })
}

// LinksIn returns the internal links in a range of nodes.
func (p *Page) LinksIn(s Span) []tree.Link { return p.linksIn(s) }

func (p *Page) linksIn(s Span) []tree.Link {
	return p.links[p.linksBefore(s.Start):p.linksBefore(s.End)]
}

func (p *Page) subtree(n tree.Node) Span { return Span{n, p.End(n)} }

// commonAncestor returns the lowest node that holds both first and a later node.
func (p *Page) commonAncestor(first, last tree.Node) tree.Node {
	for p.End(first) <= last {
		first = p.Parent(first)
	}
	return first
}

// visibleText returns the tidied text of a text node that a reader sees, or "".
func (p *Page) visibleText(n tree.Node) string {
	if !p.IsText(n) {
		return ""
	}
	switch p.Tag(p.Parent(n)) {
	case atom.Script, atom.Style, atom.Textarea, atom.Title:
		return ""
	}
	return tidy(p.Data(n))
}

// clip tidies a title and bounds it: it is searched for each text of the page,
// and a <title> that is left open holds all the rest.
func clip(title string) string {
	const maxTitleBytes = 1024
	title = tidy(title)
	return strings.ToValidUTF8(title[:min(len(title), maxTitleBytes)], "")
}

// tidy trims a text and collapses its white space.
func tidy(text string) string {
	text = strings.TrimSpace(text)
	for i := 0; i < len(text); i++ {
		// 0xC2 starts a no-break space.
		if c := text[i]; c < ' ' || c == ' ' && text[i+1] == ' ' || c == 0xC2 && strings.HasPrefix(text[i:], "\u00a0") {
			return strings.Join(strings.Fields(text), " ")
		}
	}
	return text
}
