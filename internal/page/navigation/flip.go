package navigation

import (
	"slices"
	"strconv"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// readNumbered fills in a place from a row of page numbers.
func (l *locator) readNumbered(place *Place) {
	g := l.pager
	place.Number = g.current
	place.Pages = slices.DeleteFunc(slices.Clone(g.numbered), func(link PageLink) bool { return link.Number == g.current })
	if len(place.Pages) == 0 {
		return
	}
	highest := place.Pages[len(place.Pages)-1]
	pages := max(highest.Number, g.current, g.total)
	for _, link := range g.others {
		// A link to the last page may be all that tells how many there are.
		if number := l.numberBeyond(highest, link.URL, place.Key()); number > highest.Number && number != g.current {
			place.Pages, pages = append(place.Pages, PageLink{link.URL, number}), max(pages, number)
		}
	}
	place.Flip = &forum.Flip{Multi: true, Pages: pages, HasNext: g.current < pages}
}

// numberBeyond returns the number of the page at url, given a page of the same
// thread or board whose number is known, or 0.
func (l *locator) numberBeyond(known PageLink, url, key string) int {
	turn, ok := urls.Diff(known.URL, url)
	back, _ := urls.Diff(url, known.URL)
	if !ok || known.Number < 2 || !urls.HasNumber(turn.Was) {
		return 0
	}
	a, b := l.Identify(l.of, url, l.title), l.Identify(l.of, known.URL, l.title)
	if a.Key() != key && b.Key() == key || a.Jump != b.Jump {
		return 0
	}
	step := max(back.Value/(known.Number-1), 1)
	if back.Value == known.Number {
		step = 1
	}
	if (turn.Value-back.Value)%step != 0 {
		return 0
	}
	return known.Number + (turn.Value-back.Value)/step
}

// maxNeighbours is more links than a pagination without numbers has.
const maxNeighbours = 16

// A neighbour is a link to another page, in a pagination without numbers.
type neighbour struct {
	url       string
	address   urls.Address
	direction meaning
}

// minOffsetStep is the least page size. The ids of neighbouring threads are
// rarely a multiple of so large a gap between them.
const minOffsetStep = 5

// maxPageSize is the most posts that a page is taken to hold.
const maxPageSize = 100

// rewindByNeighbour corrects the address of a later page whose number stands
// where no prior expects one, from its link to the previous page. That link
// must not be one to the previous thread, or two threads would become one.
func (l *locator) rewindByNeighbour() {
	own := l.claims[0].address
	if own.Later() || own.Page > 0 || own.Jump || own.Echo || l.rules != nil && l.rules.IsFirst(l.of, l.self) && len(l.rules.Paging) > 0 {
		return
	}
	rewind := func(previous string) bool {
		first, number := l.firstPageBefore(previous)
		address := l.Identify(l.of, first, l.title)
		if first == "" || address.Vague {
			return false
		}
		for i := range l.claims {
			if l.claims[i].address.Key() == own.Key() {
				l.claims[i].address = address
				l.claims[i].address.Page = number
			}
		}
		return true
	}
	if l.head.previous != "" && rewind(l.head.previous) {
		return
	}
	for _, link := range l.links {
		if len(link.URL) <= len(l.self) && !l.InContent(link.Node) && l.linkDirection(link) == previousWord && rewind(link.URL) {
			return
		}
	}
}

// firstPageBefore returns the first page and the number of this one, if the
// given URL is that of the page before it.
func (l *locator) firstPageBefore(previous string) (first string, number int) {
	turn, ok := urls.Diff(previous, l.self)
	if !ok || l.standsForBoard(previous) {
		return "", 0
	}
	was, err := strconv.Atoi(turn.Was)
	step := turn.Value - was
	switch {
	case err != nil:
		// The number was added. Any but 2 could be an id, unless it has a label or follows the slug.
		isPage := turn.Value == 2 || turn.Value <= maxPageSize && (hasLetter(turn.Before) || urls.SharesWords(previous, l.title))
		if isPage && l.Identify(l.of, previous, l.title).Kind == l.claims[0].address.Kind {
			return previous, 2
		}
	case step >= minOffsetStep && turn.Value%step == 0 && urls.HasNumber(l.Parse(turn.WithoutNumber(), "").ID):
		return turn.WithoutNumber(), turn.Value/step + 1
	case step == 1 && (urls.SharesWords(turn.Head, l.title) || stripPageNumber(l.head.title) != l.head.title):
		return turn.WithoutNumber(), turn.Value // another thread would have another slug
	}
	return "", 0
}

// standsForBoard reports whether a thread's "back" link may lead to its board.
func (l *locator) standsForBoard(url string) bool {
	return l.of == forum.ThreadPage &&
		slices.ContainsFunc(l.Trail(), func(crumb tree.Link) bool { return crumb.URL == url && crumb.Anchor != l.title })
}

// readNeighbours fills in a place where there are only links such as "next", or none.
func (l *locator) readNeighbours(place *Place) {
	neighbours := l.neighbours(place)
	own := l.ownPage(place)
	place.Number = numberFrom(own, neighbours)
	var flip forum.Flip
	for _, n := range neighbours {
		link := PageLink{URL: n.url}
		isNext := n.direction == nextWord
		switch {
		case n.address.Page > 0 && place.Number > 0:
			if link.Number = n.address.Page; own.Page > 0 {
				link.Number += place.Number - own.Page
			}
			if place.Number == 1 && n.address.Page == 1 && isNext {
				link.Number = 2 // pages are counted from 0
			}
			isNext = link.Number > place.Number
		case n.address.Offset > 0 && place.Number > 0:
			isNext = n.address.Offset > own.Offset
		}
		if link.Number == 0 && isNext && place.Number > 0 && !flip.HasNext {
			link.Number = place.Number + 1
		}
		if link.Number != place.Number || link.Number == 0 {
			place.Pages, flip.HasNext = append(place.Pages, link), flip.HasNext || isNext
		}
	}
	if len(place.Pages) == 0 {
		return
	}
	if !flip.HasNext && !l.Truncated {
		flip.Pages = place.Number
	}
	place.Flip = &flip
}

// ownPage returns the claim that says best which page this is.
func (l *locator) ownPage(place *Place) urls.Address {
	best := l.claims[0].address
	for _, c := range l.claims {
		if c.address.Key() != place.Key() || c.address.Jump {
			continue
		}
		if c.address.Later() {
			return c.address
		}
		// Some software gives each page the canonical link of the first.
		if c.url == l.self || c.url == l.head.canonical && !l.claims[0].address.Later() {
			best = c.address
		}
	}
	if turn, ok := urls.Diff(place.First, l.self); ok && best.Key() != place.Key() && !best.Jump {
		best.Jump, best.Offset = true, turn.Value
	}
	return best
}

// numberFrom returns the number of a page from its address and its neighbours, or 0.
func numberFrom(own urls.Address, neighbours []neighbour) int {
	step, hasPrevious := 0, false
	for _, n := range neighbours {
		hasPrevious = hasPrevious || n.direction == previousWord
		switch gap := n.address.Offset - own.Offset; {
		case own.Jump && n.direction == nextWord && n.address.Page > 1:
			return n.address.Page - 1
		case own.Jump && n.direction == previousWord && n.address.Offset == 0 && n.address.ID != "":
			return max(n.address.Page, 1) + 1
		case own.Page == 1 && n.direction == previousWord && !n.address.Later():
			return 2 // pages are counted from 0
		case gap != 0 && (n.direction != 0 || n.address.Offset > 0) && (step == 0 || max(gap, -gap) < step):
			step = max(gap, -gap)
		}
	}
	switch {
	case own.Page > 0:
		return own.Page
	case own.Offset > 0 && !own.Jump && step > 0 && own.Offset%step <= 1:
		return own.Offset/step + 1
	case own.Offset > 0 || hasPrevious && own.Jump:
		return 0
	}
	return 1
}

// neighbours returns the links to other pages of the same thread or board. Their
// anchors may be in any language where their URLs speak for them.
func (l *locator) neighbours(place *Place) []neighbour {
	var found []neighbour
	consider := func(url string, direction meaning) {
		if url == "" || url == l.self || slices.ContainsFunc(found, func(n neighbour) bool { return n.url == url }) {
			return
		}
		a := l.Identify(l.of, url, l.title)
		if a.Key() == place.Key() {
			if !a.Echo && (a.Later() && (!a.Jump || direction != 0) || direction != 0 && !a.Jump) {
				found = append(found, neighbour{url, a, direction})
			}
		} else if turn, ok := urls.Diff(place.First, url); ok && direction != 0 && (!urls.HasNumber(turn.Was) || turn.Was == "0") {
			found = append(found, neighbour{url, urls.Address{}, direction})
		} else if l.of == forum.IndexPage && direction == nextWord && a.Kind != urls.Thread && urls.Extends(url, place.First) {
			found = append(found, neighbour{url, urls.Address{}, direction}) // an offset and a page size, or a cursor
		}
	}
	consider(l.head.next, nextWord)
	consider(l.head.previous, previousWord)
	// All pages share their first page's URL but for its end, or else its id.
	_, stem := urls.Split(place.First)
	stem = stem[:max(len(stem)-len("-1-1.html"), len(stem)/2)]
	for _, link := range l.links {
		if len(found) < maxNeighbours && (strings.Contains(link.URL, stem) || strings.Contains(link.URL, place.ID)) && !l.InContent(link.Node) {
			if direction := l.linkDirection(link); direction != 0 || link.Fragment == "" && l.mayBeFlip(link.URL) {
				consider(link.URL, direction)
			}
		}
	}
	return found
}

// mayBeFlip spares a forum whose paging is known the reading of each button's URL.
func (l *locator) mayBeFlip(url string) bool {
	if l.rules != nil && slices.ContainsFunc(l.rules.Paging, func(p forum.Paging) bool { return p.Of == l.of }) {
		return l.rules.Link(url) == forum.FlipLink
	}
	return !urls.HasView(url)
}

// describeFlip adds the URLs and their pattern.
func (l *locator) describeFlip(place *Place) {
	flip := place.Flip
	flip.FirstURL = place.First
	example := place.Canonical
	for _, link := range place.Pages {
		if link.Number < 2 {
			continue
		}
		url := link.URL
		if l.rules != nil && l.rules.Link(url) != forum.FlipLink {
			if plain := l.rules.Forward(l.of, place.First, link.Number); plain != "" {
				url = plain
			}
		}
		if example = url; link.Number == flip.Pages {
			flip.LastURL = url
		}
	}
	if flip.Pages == place.Number && place.Number > 0 {
		flip.LastURL = place.Canonical
	}
	flip.Pattern = urls.FlipPattern(example)
}

// Sequels returns the links outside the content that add a number to the URL
// first. One of them may be the next page, under a name that no prior knows.
func (p *Page) Sequels(first string) []string {
	var sequels []string
	for _, link := range p.links {
		turn, ok := urls.Diff(first, link.URL)
		if !ok || !turn.FromStart() || link.Fragment != "" || p.InContent(link.Node) || urls.HasView(link.URL) {
			continue
		}
		if a := p.Parse(link.URL, ""); !a.Echo && !a.Jump && a.Kind != urls.Aside && !slices.Contains(sequels, link.URL) {
			sequels = append(sequels, link.URL)
		}
		if len(sequels) == maxNeighbours {
			break
		}
	}
	return sequels
}
