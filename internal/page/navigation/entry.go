package navigation

import (
	"cmp"
	"slices"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// Entries returns the URLs that may be the entry of the page's forum, the
// likeliest first: the top of its breadcrumb, its links that name a forum and
// nothing in it, and the directories above it. There is at least one.
func (p *Page) Entries() []string {
	var entries []string
	add := func(url string) {
		if !slices.ContainsFunc(entries, func(e string) bool { return urls.SameDocument(e, url) }) {
			entries = append(entries, url)
		}
	}
	trail := p.Trail()
	top := slices.IndexFunc(trail, func(crumb tree.Link) bool {
		return !p.mayBeEntry(crumb.URL) || crumb.Anchor == p.Title() && crumb != trail[0]
	})
	if top < 0 {
		top = len(trail)
	}
	for _, crumb := range slices.Backward(trail[:top]) {
		if urls.NamesForum(crumb.URL) || p.Parse(crumb.URL, "").Vague {
			add(crumb.URL)
		}
	}
	// Any other crumb without an id may as well be a board.
	for _, crumb := range trail[:top] {
		add(crumb.URL)
	}
	base := urls.Origin(p.self) + cmp.Or(p.lens.MountOf(p.self), urls.Parse(p.self, "").Base)
	const maxEntries = 6
	for _, link := range p.links {
		isBase := link.URL != p.self && urls.SameDocument(link.URL, base)
		if len(entries) < maxEntries && (isBase || urls.NamesForum(link.URL)) {
			add(link.URL)
		}
	}
	add(base)
	add(urls.Origin(p.self) + "/")
	return entries
}

// mayBeEntry reports whether a URL has no id of a board or thread.
func (p *Page) mayBeEntry(url string) bool {
	a := p.Parse(url, "")
	return a.Vague && !a.Jump || urls.NamesForum(url) || a.Kind == urls.Unknown && !urls.HasNumber(a.ID)
}
