package navigation

import (
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A target is what is known of where a link leads.
type target struct {
	urls.Address
	// kind is what the rules say, if they know, and else what the URL's words say.
	kind urls.Kind
}

// target reads a link's URL, once for all the readers that ask about it.
func (p *Page) target(link tree.Link) *target {
	t := p.targets[link.URL]
	if t != nil {
		return t
	}
	t = &target{Address: p.Parse(link.URL, link.Anchor)}
	if t.kind = t.Kind; p.rules != nil {
		switch kind := p.rules.Link(link.URL); {
		case kind == forum.ThreadLink, kind == forum.OtherLink && t.Kind == urls.Unknown && !t.Jump && p.rules.IsView(link.URL):
			t.kind = urls.Thread
		case kind == forum.IndexLink, kind == forum.OtherLink && len(p.rules.Lists) > 0 && p.rules.IsBoard(link.URL):
			t.kind = urls.Board
		case kind == forum.EntryLink, t.Kind == urls.Board && len(p.rules.Index) > 0:
			t.kind = urls.Unknown
		}
	}
	if p.targets == nil {
		p.targets = map[string]*target{}
	}
	p.targets[link.URL] = t
	return t
}
