package navigation

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// Title returns the name of the page's thread or board, or "".
//
// The <title> holds that name, among those of the site, the board and the page.
// The body shows each of them alone. So the name is a text of the body that is
// a whole part of the <title>, and of those the one that is a heading, leads
// nowhere else, and stands closest above the content.
func (p *Page) Title() string {
	if p.title == nil {
		title := stripReplyPrefix(p.withoutCaption(p.withoutBadges(stripPageNumber(p.findTitle()))))
		p.title = &title
	}
	return *p.title
}

// SetSiteNames tells which texts stand in the <title> of all the site's pages.
func (p *Page) SetSiteNames(names []string) { p.siteNames, p.title, p.trail = names, nil, nil }

func (p *Page) isSiteName(text string) bool {
	return text == p.head.siteName || slices.Contains(p.siteNames, text)
}

// titleReach is how far into the first post its subject may stand, in nodes.
const titleReach = 80

func (p *Page) titleEnd() tree.Node { return min(p.contentStart()+titleReach, tree.Node(p.Len())) }

// A titleSearch scores the texts of the body that stand in the <title>.
type titleSearch struct {
	*Page
	end tree.Node
	// texts are in page order. Each scores by its best place.
	texts  []string
	scores map[string]float64
	// elsewhere holds the texts of links to other pages: the site's name and the board's.
	elsewhere map[string]bool
	// heading is the last of the highest headings, for want of anything better.
	heading     string
	headingRank float64
}

func (p *Page) findTitle() string {
	s := titleSearch{Page: p, scores: map[string]float64{}, elsewhere: map[string]bool{}}
	s.end = p.titleEnd()
	var rank float64
	var headingEnd tree.Node
	for n := p.body(); n < s.end; n++ {
		if n >= headingEnd {
			rank = 0
		}
		if r := headingRanks(p.Tag(n)); r > 0 && p.End(n)-n < titleReach {
			rank, headingEnd = r, p.End(n)
			s.considerHeading(n, r)
		} else if text := p.visibleText(n); text != "" {
			if text[0] == '>' || text[0] >= utf8.RuneSelf {
				text = strings.TrimLeft(text, "›»→►> ")
			}
			s.consider(n, text, rank)
		}
	}
	best, bestScore := "", 0.0
	for _, text := range s.texts {
		score := s.scores[text] + p.titleBonus(text)
		// A thread may share its title with another, which its page then links to.
		if s.elsewhere[text] && text != s.heading {
			continue
		} else if s.elsewhere[text] {
			score /= 2
		}
		if score > bestScore {
			best, bestScore = text, score
		}
	}
	return s.choose(best)
}

func (s *titleSearch) considerHeading(n tree.Node, rank float64) {
	text, links := s.Text(n), s.linksIn(s.subtree(n))
	if s.End(n)-n > 2 && len(links) == 0 {
		s.consider(n, text, rank)
	}
	if rank >= s.headingRank && hasLetter(text) && s.mayBeTitle(n) && (len(links) == 0 || !s.leadsElsewhere(links[0], text)) {
		s.heading, s.headingRank = text, rank
	}
}

func (s *titleSearch) consider(n tree.Node, text string, rank float64) {
	const minLooseBytes = 8 // a heading this long is not in the <title> by chance
	if !s.isTitlePart(text) && (rank < 1 || len(text) < minLooseBytes || s.isSiteName(text) || !strings.Contains(s.head.title, text)) {
		return
	}
	if link := s.linkAround(n); link >= 0 && s.leadsElsewhere(s.links[link], text) {
		s.elsewhere[text] = true
		return
	}
	if _, seen := s.scores[text]; !seen {
		s.texts = append(s.texts, text)
	}
	s.scores[text] = max(s.scores[text], rank+2*float64(min(n, s.contentStart()))/float64(s.end))
}

// mayBeTitle reports whether a heading that the <title> lacks can be the page's own.
func (p *Page) mayBeTitle(heading tree.Node) bool {
	return p.Tag(heading) == atom.H1 || len(p.content) == 0 || p.contentStart()-heading < 2*titleReach
}

func headingRanks(tag atom.Atom) float64 {
	switch tag {
	case atom.H1, atom.H2:
		return 1.5
	case atom.H3:
		return 0.5
	}
	return 0
}

// titleBonus favours long texts, the start of the <title>, and the slug.
func (p *Page) titleBonus(text string) float64 {
	bonus := 2 * float64(len(text)) / float64(max(len(p.head.title), len(text)))
	if strings.HasPrefix(p.head.title, text) {
		bonus += 0.7
	}
	if p.isSlugOf(text) {
		bonus++
	}
	if text == p.head.openGraphTitle && text != p.head.title {
		bonus++
	}
	return bonus
}

func (p *Page) isSlugOf(text string) bool {
	path := strings.TrimRight(p.self, "/0123456789")
	return !strings.Contains(path, "?") && urls.SharesWords(path[strings.LastIndexByte(path, '/')+1:], text)
}

// choose falls back on what the page declares where the body repeats no
// part of the <title>, or only a scrap of it.
func (s *titleSearch) choose(found string) string {
	heading := s.heading
	declared := s.head.title
	if s.head.openGraphTitle != "" && !s.isSiteName(s.head.openGraphTitle) {
		declared = s.head.openGraphTitle
	}
	const sharedBytes = 16 // a <title> may cut a long heading short
	switch {
	case len(heading) > max(len(found), sharedBytes) && strings.Contains(declared, heading[:sharedBytes]) && !strings.Contains(heading, found) && !s.isSiteName(heading):
		return heading
	case found != "":
		return found
	case heading != "" && !s.isSiteName(heading):
		return heading
	}
	return s.ownPart(declared)
}

// isTitlePart reports whether text stands in the <title> between separators.
func (p *Page) isTitlePart(text string) bool {
	if text == "" || p.isSiteName(text) {
		return false
	}
	for _, title := range []string{p.head.title, p.head.openGraphTitle} {
		at := strings.Index(title, text)
		if at >= 0 && endsPart(title[:at]) && startsPart(title[at+len(text):]) {
			return text == title || pageLabel(text) == 0 && strings.ContainsFunc(text, isAlphanumeric) || at == 0
		}
	}
	return false
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func endsPart(before string) bool {
	r, size := utf8.DecodeLastRuneInString(strings.TrimRight(before, " "))
	return size == 0 || !isAlphanumeric(r) && r != ',' && r != '.' && r != '\''
}

func startsPart(after string) bool {
	r, size := utf8.DecodeRuneInString(strings.TrimLeft(after, " "))
	return size == 0 || !isAlphanumeric(r) && r != '\''
}

// leadsElsewhere reports whether a link with the given text is known to lead to
// another thread or board than the page's own.
func (p *Page) leadsElsewhere(link tree.Link, text string) bool {
	if link.URL == p.self || link.URL == p.head.canonical {
		return false
	}
	own, target := p.target(tree.Link{URL: p.self, Anchor: text}), p.target(link)
	switch {
	case own.Key() == target.Key(), target.Jump && own.Kind != urls.Board:
		return false
	case p.rules != nil && p.rules.IsEntry(link.URL):
		return true
	case target.Vague || target.Kind == urls.Aside || target.Kind == urls.Board && own.Kind == urls.Thread:
		return true
	case own.Jump || own.Echo || own.Kind == urls.Unknown && (target.Kind == urls.Thread || p.isPermalink() || p.isTitledPageOf(text)):
		return false
	case target.kind == urls.Thread && p.isUnknownThreadURL(forum.ThreadPage, own.Address) && !p.rules.IsFirst(forum.IndexPage, own.First):
		return false
	}
	_, isLaterPage := urls.Diff(link.URL, p.self)
	return !isLaterPage && (own.Kind != urls.Unknown || !urls.Extends(p.self, link.URL))
}

// isTitledPageOf reports a <title> that begins with a text and a page number, as in "Oil - Page 2 - Garage".
func (p *Page) isTitledPageOf(text string) bool {
	rest, begins := strings.CutPrefix(p.head.title, text)
	return begins && slices.ContainsFunc(titleSeparators, func(separator string) bool {
		after, isSetApart := strings.CutPrefix(rest, separator)
		label, _, _ := strings.Cut(after, separator)
		return isSetApart && hasLetter(label) && pageLabel(label) > 0
	})
}

// stripPageNumber removes an ending such as " - Page 2" or " (Seite 2 von 5)".
func stripPageNumber(title string) string {
	at := strings.LastIndexAny(title, "-–—|(:,")
	if at <= 0 || len(title)-at > 40 {
		return title
	}
	var buffer [6]token
	var seen meaning
	numbers := 0
	for _, t := range tokenize(buffer[:0], title[at:], false) {
		m := meaningOf(t.word)
		if t.word == "" {
			numbers++
		} else if !m.is(pageWord | ofWord) {
			return title
		}
		seen |= m
	}
	if numbers == 0 || !seen.is(pageWord) {
		return title
	}
	return strings.TrimSpace(title[:at])
}

func stripReplyPrefix(title string) string {
	for {
		prefix, rest, ok := strings.Cut(title, ": ")
		if !ok || !meaningOf(strings.TrimSpace(prefix)).is(replyPrefix) {
			return title
		}
		title = rest
	}
}
