package navigation

import (
	"strings"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A group is links that stand in the same kind of place and have URLs of one shape.
type group struct {
	links []tree.Link
	kind  urls.Kind
	// jumps counts the links that lead into the middle of a thread.
	jumps int
}

type groupKey struct {
	place uint64
	kind  urls.Kind
	jump  bool
	shape string
}

// Groups returns a page's aligned link groups, in the order of their first
// links: the named links to its own site that share a tag path and a URL shape.
func Groups(page *tree.Page) [][]tree.Link {
	var all [][]tree.Link
	for _, g := range Open(page, nil).groups() {
		all = append(all, g.links)
	}
	return all
}

func (p *Page) groups() []*group {
	var groups []*group
	byKey := map[groupKey]*group{}
	for _, link := range p.links {
		if !hasLetter(link.Anchor) && len(link.Anchor) < len("1234") || !p.hasText(link.Node) {
			continue
		}
		address := p.target(link)
		kind := address.kind
		if kind == urls.Aside || address.Echo || address.Vague && !address.Jump {
			continue
		}
		key := groupKey{p.blockPath(link.Node), kind, false, ""}
		if kind == urls.Unknown {
			key.shape = urls.Outline(link.URL)
		}
		key.jump = address.Jump || address.Later()
		g := byKey[key]
		if g == nil {
			g = &group{kind: kind}
			byKey[key], groups = g, append(groups, g)
		}
		if n := len(g.links); n > 0 && g.links[n-1].URL == link.URL && link.Node-g.links[n-1].Node < maxRowNodes {
			continue // the title, then the date of its only post
		}
		g.links = append(g.links, link)
		if key.jump || link.Fragment != "" {
			g.jumps++
		}
	}
	return groups
}

// hasText tells a link with words from an icon, whose anchor is its title or alt.
func (p *Page) hasText(link tree.Node) bool {
	for n := link; n < p.End(link); n++ {
		if p.IsText(n) && strings.TrimSpace(p.Data(n)) != "" {
			return true
		}
	}
	return false
}

// blockPath hashes the tags of a node's block ancestors. Inline tags are left
// out, since unread and pinned threads are set in bold.
func (p *Page) blockPath(n tree.Node) uint64 {
	var hash uint64
	for n = p.Parent(n); n > tree.Root; n = p.Parent(n) {
		if p.IsBlock(n) {
			hash = hash*1099511628211 + uint64(p.Tag(n))
		}
	}
	return hash
}
