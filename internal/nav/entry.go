package nav

import (
	"slices"

	"github.com/threadmill/threadmill/internal/urls"
	"github.com/threadmill/threadmill/tree"
)

// Entries returns the URLs that may be the entry of the page's forum, the
// likeliest first: the top of its breadcrumb, its links that name a forum and
// nothing in it, and the directories above it.
func Entries(page *tree.Page) []string {
	return Open(page, nil).Entries()
}

// Entries is as the function of that name.
func (p *Page) Entries() []string {
	var entries []string
	add := func(url string) {
		if !slices.ContainsFunc(entries, func(e string) bool { return urls.SameDocument(e, url) }) {
			entries = append(entries, url)
		}
	}
	trail := p.Trail()
	top := slices.IndexFunc(trail, func(crumb tree.Link) bool {
		return !mayBeEntry(crumb.URL) || crumb.Anchor == p.Title() && crumb != trail[0]
	})
	if top < 0 {
		top = len(trail)
	}
	for _, crumb := range slices.Backward(trail[:top]) {
		if urls.NamesForum(crumb.URL) || urls.Parse(crumb.URL, "").Vague {
			add(crumb.URL)
		}
	}
	// Any other crumb without an id may as well be a board.
	for _, crumb := range trail[:top] {
		add(crumb.URL)
	}
	base := urls.Origin(p.self) + urls.Parse(p.self, "").Base
	const maxEntries = 6
	for _, link := range p.links {
		if len(entries) < maxEntries && (urls.NamesForum(link.URL) || len(link.URL) < len(base)+len("www.default.aspx") && urls.SameDocument(link.URL, base) && link.URL != p.self) {
			add(link.URL)
		}
	}
	add(base)
	add(urls.Origin(p.self) + "/")
	return entries
}

// mayBeEntry reports whether a URL has no id of a board or thread.
func mayBeEntry(url string) bool {
	a := urls.Parse(url, "")
	return a.Vague && !a.Jump || urls.NamesForum(url) || a.Kind == urls.Unknown && !urls.HasNumber(a.ID)
}
