package navigation

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

const (
	// maxCrumbs is deeper than boards are nested; more links are a menu.
	maxCrumbs = 8
	// maxTrailNodes leaves room for a pop-up menu inside a breadcrumb.
	maxTrailNodes = 400
	// A breadcrumb needs its name, or arrows and one more sign. One with most
	// of the signs ends the search.
	minTrailScore  = 2.5
	sureTrailScore = 5.5
)

// Trail returns the links of the page's breadcrumb, from the top down. The last
// may lead to the page itself.
//
// A breadcrumb is a short run of links with arrows between them, or one that
// its markup calls so. Failing both, it is the few links to boards that stand
// above the content.
func (p *Page) Trail() []tree.Link {
	if p.trail == nil {
		p.trail = new(p.findTrail())
	}
	return *p.trail
}

func (p *Page) findTrail() []tree.Link {
	var best []tree.Link
	bestScore, tried := 0.0, tree.None
	end := min(p.contentStart()+2*titleReach, tree.Node(p.Len()))
	for n := p.body(); n < end; n++ {
		box, score := tree.None, 0.0
		if p.IsText(n) {
			box, score = p.boxAroundArrow(n)
		} else if p.isCalledTrail(n) {
			box, score = p.boxAroundCrumb(n), 3
		}
		if box == tree.None || box == tried {
			continue
		}
		tried = box
		crumbs := p.crumbsIn(box)
		if score += p.trailScore(box, crumbs); len(crumbs) > 0 && len(crumbs) <= maxCrumbs && score > bestScore {
			best, bestScore = crumbs, score
		}
		if bestScore >= sureTrailScore {
			break
		}
	}
	if bestScore < minTrailScore {
		return p.boardsAbove()
	}
	return best
}

// Ancestors returns the crumbs between the forum's entry and the page at place.
func (p *Page) Ancestors(place Place, entry string) []tree.Link {
	trail := p.Trail()
	for i, crumb := range slices.Backward(trail) {
		if entry != "" && urls.SameDocument(crumb.URL, entry) {
			trail = trail[i+1:]
			break
		}
	}
	var ancestors []tree.Link
	for i, crumb := range trail {
		a := p.target(crumb)
		isTitle := i == len(trail)-1 && crumb.Anchor == p.Title() && a.Kind != urls.Board
		isSelf := isTitle || a.Key() == place.Key() || crumb.URL == p.self || crumb.URL == place.First
		if a.Vague || urls.NamesForum(crumb.URL) && !slices.ContainsFunc(ancestors, func(l tree.Link) bool { return !p.mayBeEntry(l.URL) }) {
			ancestors = nil
		} else if !isSelf && a.Kind != urls.Aside && !a.Echo {
			ancestors = append(ancestors, crumb)
		}
	}
	// Beside crumbs that are plainly boards, one without an id is a menu's link.
	if slices.ContainsFunc(ancestors, func(l tree.Link) bool { return p.target(l).kind == urls.Board && urls.HasNumber(p.target(l).ID) }) {
		ancestors = slices.DeleteFunc(ancestors, func(l tree.Link) bool { return p.target(l).kind != urls.Board && p.mayBeEntry(l.URL) })
	}
	return ancestors
}

// inLaterRecord is InContent but for the first post, which some layouts wrap
// in one box with the title and the breadcrumb.
func (p *Page) inLaterRecord(n tree.Node) bool {
	return p.InContent(n) && n >= p.content[0].End
}

var trailNames = words.PartsOf("part.trail")

func (p *Page) isCalledTrail(n tree.Node) bool {
	switch p.Tag(n) {
	case atom.Div, atom.Ul, atom.Ol, atom.Nav, atom.P, atom.Span, atom.Li, atom.Td, atom.Table:
	default:
		return false
	}
	if p.End(n)-n > maxTrailNodes || p.End(n) == n+1 {
		return false
	}
	// The start tag is searched as it stands, which is far quicker than reading its attributes.
	tag, _, _ := strings.Cut(p.OuterHTML(n), ">")
	return trailNames.In(tag)
}

// boxAroundCrumb returns n, or its parent if n is only one crumb of several.
func (p *Page) boxAroundCrumb(n tree.Node) tree.Node {
	next := p.NextSibling(n)
	if next != tree.None && p.IsText(next) {
		next = p.NextSibling(next)
	}
	if next != tree.None && p.isCalledTrail(next) && p.End(p.Parent(n))-p.Parent(n) <= maxTrailNodes {
		return p.Parent(n)
	}
	return n
}

// boxAroundArrow returns the element that holds a separator, the link before it
// and the text after it.
func (p *Page) boxAroundArrow(n tree.Node) (tree.Node, float64) {
	text := strings.TrimSpace(p.Data(n))
	if text == "" || 'A' <= text[0] && text[0] <= 'z' && text[0] != '\\' {
		return tree.None, 0
	}
	rest := strings.TrimLeft(text, "›»>→►▸▶/\\«‹:-❯·")
	separator := text[:len(text)-len(rest)]
	i := p.linksBefore(n) - 1
	const maxGap = 4 // nodes between a crumb and its separator
	if separator == "" || i < 0 || n < p.End(p.links[i].Node) || n-p.End(p.links[i].Node) > maxGap || p.inLaterRecord(n) {
		return tree.None, 0
	}
	box := p.commonAncestor(p.links[i].Node, n)
	// Each crumb may have a box of its own, with the separator in it.
	nextFollows := rest == "" && i+1 < len(p.links) && p.links[i+1].Node-n <= maxGap
	if nextFollows && len(p.linksIn(p.subtree(box))) == 1 {
		box = p.commonAncestor(box, p.links[i+1].Node)
	}
	switch {
	case p.End(box)-box > maxTrailNodes || separator == "-" || separator == ":":
		return tree.None, 0
	case separator == "/" || separator == "::" || separator == "·":
		return box, 0.5 // menus use these too
	}
	return box, 2
}

// crumbsIn returns the named links in a box, without those of a pop-up menu.
func (p *Page) crumbsIn(box tree.Node) []tree.Link {
	var crumbs []tree.Link
	depth := 0
	for _, link := range p.linksIn(p.subtree(box)) {
		isPaging := len(link.Anchor) < len("2024") && pageLabel(link.Anchor) > 0 || direction(link.Anchor) != 0
		if isPaging || p.Tag(link.Node) == atom.Option || p.inLaterRecord(link.Node) {
			continue
		}
		lists := 0
		for n := link.Node; n != box; n = p.Parent(n) {
			if p.Tag(n) == atom.Ul || p.Tag(n) == atom.Ol {
				lists++
			}
		}
		if len(crumbs) == 0 || lists < depth {
			crumbs, depth = nil, lists
		}
		repeats := slices.ContainsFunc(crumbs, func(c tree.Link) bool { return c.URL == link.URL })
		if lists <= depth && !repeats && p.target(link).kind != urls.Aside && !p.target(link).Jump && !strings.HasPrefix(p.Attr(link.Node, "href"), "#") {
			crumbs = append(crumbs[:min(len(crumbs), maxCrumbs)], link)
		}
	}
	return crumbs
}

// endsIn reports whether the last crumb, or the text just after it, is the title.
func (p *Page) endsIn(box tree.Node, crumbs []tree.Link, title string) bool {
	if crumbs[len(crumbs)-1].Anchor == title {
		return true
	}
	for n := p.End(crumbs[len(crumbs)-1].Node); n < p.End(box); n++ {
		if p.IsText(n) && strings.HasSuffix(p.visibleText(n), title) {
			return true
		}
	}
	return false
}

func (p *Page) trailScore(box tree.Node, crumbs []tree.Link) float64 {
	if len(crumbs) == 0 {
		return 0
	}
	score := 0.1 * float64(len(crumbs))
	if title := p.Title(); title != "" && p.endsIn(box, crumbs, title) {
		score += 2
	}
	if p.target(crumbs[0]).Vague {
		score++
	}
	for _, crumb := range crumbs {
		if p.target(crumb).kind == urls.Board {
			score += 0.5
		}
	}
	return score
}

// boardsAbove returns the links to boards before the content, if they are few
// enough to be the page's ancestors.
func (p *Page) boardsAbove() []tree.Link {
	const maxAncestors = 4
	var boards []tree.Link
	if len(p.content) == 0 {
		return nil
	}
	for _, link := range p.links[:p.linksBefore(p.contentStart())] {
		if !hasLetter(link.Anchor) || direction(link.Anchor) != 0 || p.Tag(link.Node) == atom.Option || p.target(link).kind != urls.Board || p.target(link).IsBareName() ||
			p.target(link).First != link.URL || slices.ContainsFunc(boards, func(b tree.Link) bool { return b.URL == link.URL }) {
			continue
		}
		if boards = append(boards, link); len(boards) > maxAncestors {
			return nil
		}
	}
	return boards
}
