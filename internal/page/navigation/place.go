package navigation

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A Place says which thread or board a page belongs to, and which page of it it is.
type Place struct {
	// Address is that of the thread or board. Its First is the first page.
	urls.Address
	// Number is 0 if nothing tells it.
	Number int
	// Canonical is the one URL of this page.
	Canonical string
	// Flip is nil if the page shows no pagination.
	Flip *forum.Flip
	// Pages are the links to the other pages.
	Pages []PageLink
}

// A locator gathers the evidence for a page's place.
type locator struct {
	*Page
	of    forum.PageType
	title string
	// claims are the URLs that may name the page: its own comes first.
	claims []claim
	pager  *pager
}

type claim struct {
	url     string
	address urls.Address
	weight  int
}

// Each source of a page's identity can be wrong. A permalink hides the thread,
// a "next thread" link names another, some sites give every page one canonical
// link, and two threads may share a title. So the sources vote.
const (
	// The URL under which the page was fetched beats a title link, and loses to a canonical one.
	ownWeight = 3
	// That URL only breaks ties if it leads to a post or a view, or the page gives a plainer one.
	doubtedOwnWeight = 1
	// A credible canonical link is the site's own word.
	canonicalWeight = 4
	// A link with the page's title may lead to another thread of that name.
	titleWeight = 2
	// A pager's first page outvotes the canonical link together with any other source.
	pagerWeight = 3
)

// Locate returns the place of a page that is of the given type, ThreadPage or IndexPage.
func (p *Page) Locate(of forum.PageType) Place {
	l := locator{Page: p, of: of, title: p.Title()}
	l.gatherClaims()
	if l.choosePager(); l.pager == nil {
		l.rewindByNeighbour()
	}
	place := Place{Address: l.vote()}
	if l.pager != nil {
		l.readNumbered(&place)
	} else {
		l.readNeighbours(&place)
	}
	if place.Vague && of == forum.ThreadPage && place.Flip == nil {
		// Nothing names the thread, unless it is what looked like a page number.
		_, place.ID = urls.Split(l.self)
		place.First, place.Number = l.self, min(place.Number, 1)
	}
	place.Echo = l.claims[0].address.Echo
	place.Canonical = l.canonicalURL(place)
	if place.Flip != nil {
		l.describeFlip(&place)
	}
	return place
}

func (l *locator) add(url string, weight int) {
	l.claims = append(l.claims, claim{url, l.Identify(l.of, url, l.title), weight})
}

func (l *locator) gatherClaims() {
	l.add(l.self, ownWeight)
	if l.of == forum.ThreadPage && l.isPermalink() {
		l.claims[0].address.Jump = true
	}
	own := l.claims[0].address
	if own.Jump || own.Echo || l.isUnknownThreadURL(l.of, own) {
		l.claims[0].weight = doubtedOwnWeight
	}
	if url := l.head.canonical; url != "" {
		l.add(url, canonicalWeight)
		if !l.isCredible(l.claims[1].address) {
			l.claims = l.claims[:1]
		}
	}
	for _, link := range l.links[:l.linksBefore(l.contentStart()+titleReach)] {
		if link.Anchor == l.title && l.title != "" && !l.leadsElsewhere(link, l.title) {
			if address := l.Identify(l.of, link.URL, l.title); !address.Vague {
				l.claims = append(l.claims, claim{link.URL, address, titleWeight})
				break
			}
		}
	}
	for _, c := range l.claims[1:] {
		if l.isVariantOf(c.address) || own.Kind == urls.Unknown && c.address.Kind == urls.Thread && l.of == forum.ThreadPage {
			l.claims[0].weight = doubtedOwnWeight
		}
	}
}

// isVariantOf reports whether the page's URL only adds parameters to one that
// the page gives for itself, and that can name a thread or board without them.
func (l *locator) isVariantOf(a urls.Address) bool {
	if l.rules != nil && len(l.rules.Index) > 0 && l.rules.IsFirst(l.of, l.self) || l.of == forum.ThreadPage && a.Kind == urls.Board {
		return false
	}
	return urls.Extends(l.self, a.First) && (urls.HasNumber(a.ID) || urls.SharesWords(a.ID, l.title))
}

// isPermalink reports whether the page was fetched under the URL of one of its
// posts: that post links here, and another links to a URL like this one.
func (p *Page) isPermalink() bool {
	if len(p.content) < 2 {
		return false
	}
	links := p.linksIn(Span{p.content[0].Start, p.content[len(p.content)-1].End})
	own := slices.IndexFunc(links, func(link tree.Link) bool { return link.URL == p.self && link.Fragment != "" })
	if own < 0 {
		return false
	}
	place, here, elsewhere := p.blockPath(links[own].Node), 0, 0
	for _, link := range links {
		if link.Fragment == "" || link.Anchor != links[own].Anchor && p.blockPath(link.Node) != place {
			continue
		}
		if link.URL == p.self {
			here++
		} else if turn, ok := urls.Diff(p.self, link.URL); ok && urls.HasNumber(turn.Was) {
			elsewhere++
		}
	}
	return elsewhere >= here && 2*elsewhere >= len(p.content)
}

// isUnknownThreadURL reports whether the rules know the URLs of threads, and not this one.
func (p *Page) isUnknownThreadURL(of forum.PageType, a urls.Address) bool {
	return of == forum.ThreadPage && p.rules != nil && len(p.rules.Thread) > 0 && a.Kind != urls.Thread && !p.rules.IsFirst(of, a.First)
}

// isCredible reports whether a canonical link can be that of this very thread
// or board, and is not one that the site puts on many pages.
func (l *locator) isCredible(canonical urls.Address) bool {
	own := l.claims[0].address
	switch {
	case canonical.Key() == own.Key():
		return true
	case canonical.Vague || canonical.Kind == urls.Aside:
		return false
	case l.of == forum.IndexPage:
		return canonical.Kind != urls.Thread
	case canonical.Kind != urls.Unknown && canonical.Kind != urls.Board || l.rules != nil && l.rules.IsFirst(l.of, canonical.First):
		return true
	}
	for _, link := range l.links[:l.linksBefore(l.contentStart())] {
		if link.URL == l.head.canonical && hasLetter(link.Anchor) && direction(link.Anchor) == 0 {
			return link.Anchor == l.title
		}
	}
	return canonical.Kind != urls.Board && urls.SharesNumber(l.self, canonical.First) || urls.SharesWords(canonical.ID, l.title)
}

// choosePager finds the pager that leads to pages of the same thread or board,
// and lets it correct the claims whose page number the URL reader missed.
func (l *locator) choosePager() {
	pagers := l.pagers()
	for i := range pagers {
		g := &pagers[i]
		first := l.firstPageOf(g)
		// The pager may give the first page a number that its usual URL lacks.
		if j := slices.IndexFunc(l.claims, func(c claim) bool { return urls.IsPageOf(c.url, first, 1) }); j >= 0 {
			first = l.claims[j].url
		}
		written := l.Identify(l.of, first, l.title)
		address := l.withoutExtras(written)
		related := false
		for j := range l.claims {
			c := &l.claims[j]
			if first != "" && c.address.Key() != address.Key() && (urls.IsPageOf(first, c.url, g.current) || c.address.Key() == written.Key()) {
				c.address, c.address.Page = address, g.current
			}
			related = related || first != "" && c.address.Key() == address.Key()
		}
		own := l.claims[0].address
		switch {
		case related && l.turnsPages(g):
			l.pager = g
			l.claims = append(l.claims, claim{first, address, pagerWeight})
		case g.inContent || l.Parse(g.numbered[0].URL, "").Kind == urls.Aside || l.isBoardOf(address, own):
		case first != "" && (own.Jump && g.unlinked || own.Vague) && !address.Vague:
			l.pager = g
			l.claims = append(l.claims, claim{first, address, pagerWeight})
		case g.unlinked && urls.SharesNumber(l.self, g.numbered[0].URL) && l.turnsPages(g):
			l.pager = g
		}
		if l.pager != nil {
			return
		}
	}
}

// withoutExtras returns the claim to which a pager's links only add parameters,
// such as a language, or else the pager's own address.
func (l *locator) withoutExtras(pager urls.Address) urls.Address {
	for _, c := range l.claims {
		if a := c.address; !a.Vague && !a.Jump && urls.HasNumber(a.ID) && urls.Extends(pager.First, a.First) {
			pager.Base, pager.ID, pager.First = a.Base, a.ID, a.First
		}
	}
	return pager
}

// isBoardOf reports whether a pager on a thread's page is that of its board.
func (l *locator) isBoardOf(pager, own urls.Address) bool {
	if l.of != forum.ThreadPage {
		return false
	}
	if l.rules != nil && l.rules.Link(pager.First) == forum.IndexLink {
		return true
	}
	return pager.Kind == urls.Board && own.Kind != urls.Board
}

// turnsPages tells page links from numbered links to the posts of this page.
func (l *locator) turnsPages(g *pager) bool {
	return slices.ContainsFunc(g.numbered, func(link PageLink) bool { return link.URL != l.self && link.Number != g.current }) ||
		len(g.numbered) == 1 && g.current == 1 && !g.unlinked
}

// firstPageOf returns a URL from which Identify finds the first page of a pager, or "".
func (l *locator) firstPageOf(g *pager) string {
	if url := g.link(1); url != "" && (url != l.self || g.current == 1) {
		return url
	}
	var later []PageLink
	for _, link := range g.numbered {
		if link.Number == g.current {
			continue
		}
		if a := l.Identify(l.of, link.URL, l.title); a.Later() || a.Page > 0 {
			return link.URL
		}
		later = append(later, link)
	}
	if len(later) == 0 {
		return ""
	}
	// The page number stands where no prior expects one.
	var candidates []string
	for _, c := range l.claims {
		candidates = append(candidates, c.url, c.address.First)
	}
	for _, link := range g.others {
		candidates = append(candidates, link.URL)
	}
	for _, url := range candidates {
		turn, ok := urls.Diff(url, later[0].URL)
		if ok && urls.IsPageOf(url, later[0].URL, later[0].Number) && turn.FromStart() {
			return url
		}
	}
	if turn, ok := urls.Diff(later[len(later)-1].URL, later[0].URL); ok {
		return turn.WithoutNumber()
	}
	return ""
}

// vote returns the address with the most weight behind it.
func (l *locator) vote() urls.Address {
	own := l.claims[0].address
	best, bestWeight := own, 0
	for _, c := range l.claims {
		weight := 0
		for _, other := range l.claims {
			if other.address.Key() == c.address.Key() && !c.address.Vague {
				weight += other.weight
			}
		}
		if weight > bestWeight || c.address.Key() == best.Key() && l.isBetterName(c.address.First, best.First) {
			best, bestWeight = c.address, weight
		}
	}
	if l.of == forum.ThreadPage && (best.Vague || own.Echo && best.First == own.First) {
		if linked, ok := l.mostLinkedThread(best); ok {
			return linked
		}
	}
	return best
}

// isBetterName reports whether a is to be preferred to b as the URL of one first page.
func (l *locator) isBetterName(a, b string) bool {
	if l.rules != nil && l.rules.IsFirst(l.of, a) != l.rules.IsFirst(l.of, b) {
		return l.rules.IsFirst(l.of, a)
	}
	return b == l.claims[0].address.First || urls.Extends(b, a)
}

// mostLinkedThread serves a page that nowhere links to itself. Its buttons to
// reply, print or subscribe still carry the thread's id.
func (l *locator) mostLinkedThread(known urls.Address) (urls.Address, bool) {
	var best urls.Address
	counts := map[string]int{}
	for _, link := range l.links {
		if l.InContent(link.Node) && (link.Fragment == "" || !strings.HasPrefix(link.URL, urls.Origin(link.URL)+known.Base)) {
			continue
		}
		a := l.Identify(l.of, link.URL, l.title)
		isThread := a.Kind == urls.Thread || a.Echo || l.rules != nil && l.rules.IsFirst(l.of, a.First)
		if !isThread || a.Vague || !known.Vague && a.Key() != known.Key() || !l.actsOnThread(link, a) {
			continue
		}
		counts[a.Key()]++
		if counts[a.Key()] > counts[best.Key()] || a.Key() == best.Key() && best.Echo && !a.Echo {
			best = a
		}
	}
	return best, best.ID != ""
}

// actsOnThread tells a view of a thread from a plain link to one, which may be
// in a list of similar threads.
func (l *locator) actsOnThread(link tree.Link, a urls.Address) bool {
	isView := a.Echo || a.Jump && !strings.Contains(link.URL, "last")
	return isView || l.InContent(link.Node) || l.title != "" && strings.Contains(link.Anchor, l.title)
}

func (l *locator) canonicalURL(place Place) string {
	if place.Echo || place.Number == 0 || place.Vague && place.Jump {
		return l.self
	}
	if place.Number == 1 {
		return place.First
	}
	if l.rules != nil {
		if url := l.rules.Forward(l.of, place.First, place.Number); url != "" {
			return url
		}
	}
	for _, c := range l.claims {
		if c.url == l.head.canonical && c.address.Key() == place.Key() && c.address.Later() && !c.address.Jump {
			return c.url
		}
	}
	return l.self
}
