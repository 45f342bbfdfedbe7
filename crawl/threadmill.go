package crawl

import (
	"errors"
	"net/http"
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// Threadmill is this project's strategy. From any page it finds the forum,
// learns a model from a small sample, and follows the model's regexes from the
// entry. Then it checks the model: it tries a link or two from each family of
// URLs that the regexes left out, and if one shows posts or threads that it has
// not seen, it learns again and follows that family too.
//
// Only a page that adds something passes its links on, so calendars and pagers
// without end run dry.
type Threadmill struct {
	// Models, if given, take the place of the first sample.
	Models []forum.Model
	// Visit, if given, sees each entry, index and thread page that adds
	// something, before its links are followed.
	Visit func(forum.Page)
	// Skip, if given, names links to leave out. Whatever is skipped would pass
	// for new behind a second URL, so then only links that the regexes match or
	// that a page lists are followed.
	Skip func(url string) bool
}

// ErrNoForum says that no board or thread was found near the start.
var ErrNoForum = errors.New("found no forum")

// Crawl implements Strategy.
func (t Threadmill) Crawl(s *Session) error {
	c := &crawler{Threadmill: t, session: s, study: newStudy(s), frontier: newFrontier(), seen: newNovelty()}
	if err := c.study.begin(t.Models); err != nil {
		return err
	}
	for _, url := range c.study.starts() {
		c.frontier.add(&lead{url: url, rank: confirmed})
	}
	if first := c.study.firstFound; first != "" && !c.study.sound {
		c.frontier.add(&lead{url: first, rank: matched})
	}
	for next := c.frontier.next(); next != nil; next = c.frontier.next() {
		if err := c.follow(next); err != nil {
			return err
		}
	}
	return nil
}

// FindEntry implements EntryFinder.
func (t Threadmill) FindEntry(s *Session) (string, error) {
	study := newStudy(s)
	if err := study.begin(t.Models); err != nil {
		return "", err
	}
	return study.entry(), nil
}

// A crawler is the state of one Threadmill crawl.
type crawler struct {
	Threadmill
	session  *Session
	study    *study
	frontier *frontier
	seen     *novelty
	// lists are index pages that the sample lacks, and wasted counts the useless
	// pages that the regexes matched since they were last revised for it.
	lists  []string
	wasted int
}

// A visit is a fetched page, as the model reads it and as it looks by itself.
type visit struct {
	lead          *lead
	parsed        *tree.Page
	read, glanced forum.Page
}

// page prefers the model's reading, unless the model does not know the page.
func (v *visit) page() forum.Page {
	if v.read.Type == forum.OtherPage {
		return v.glanced
	}
	return v.read
}

func (c *crawler) follow(l *lead) error {
	if c.skips(l.url) {
		return nil // it may have been queued before a page showed it unchanged
	}
	trial, get := l.isTrial(), c.session.Fetch
	if trial && (len(c.study.models) > 0 || c.session.CanSample()) {
		get = c.session.Sample
	}
	v, err := c.open(l, get)
	if err != nil || v == nil {
		c.frontier.record(l, empty)
		return err
	}
	verdict := c.judge(v)
	c.frontier.record(l, verdict)
	if verdict != fresh {
		c.offerDoubtfully(v)
		v.parsed.Release()
		return c.noteWaste(l)
	}
	if trial {
		return c.adopt(v)
	}
	c.accept(v)
	v.parsed.Release()
	if isListing(v.read.Type) && len(c.lists) < maxSpareLists && !c.study.taken[urls.Key(l.url)] {
		c.lists = append(c.lists, l.url)
	}
	return nil
}

const (
	// wasteToRevise is how many useless pages show that the regexes are too wide.
	wasteToRevise = 4
	// maxSpareLists is how many more index pages they are then learned from.
	maxSpareLists = 6
)

// noteWaste learns again, from more boards, if the regexes keep matching pages
// that add nothing.
func (c *crawler) noteWaste(l *lead) error {
	if l.rank > matched {
		return nil
	}
	if c.wasted++; c.wasted < wasteToRevise || len(c.lists) == 0 {
		return nil
	}
	lists := c.lists
	c.wasted, c.lists = 0, nil
	return c.revise(lists)
}

func (c *crawler) revise(pages []string) error {
	if !c.study.canRevise() {
		return nil
	}
	err := c.study.revise(pages)
	c.frontier.rerank(c.study.clean, c.study.wanted.match)
	return err
}

// open returns nil for a page without markup.
func (c *crawler) open(l *lead, get func(string) (Page, error)) (*visit, error) {
	page, err := get(l.url)
	if err != nil || page.Status != http.StatusOK {
		return nil, err
	}
	c.frontier.close(c.study.clean(page.URL)) // where a redirect led
	parsed, err := parse(page)
	if parsed == nil {
		return nil, err
	}
	v := &visit{lead: l, parsed: parsed, read: read(c.study.reader, parsed)}
	// Finding posts without a model is slow, and adds nothing once they are found.
	if v.glanced = v.read; v.read.Type != forum.ThreadPage && len(c.study.models) > 0 {
		v.glanced = glance(parsed)
	}
	return v, nil
}

// adopt takes a trial that paid into the crawl, with the doubtful pages that
// led to it, and learns from them.
func (c *crawler) adopt(v *visit) error {
	visits := []*visit{v}
	for l := v.lead; l.via != nil; l = l.via {
		c.frontier.record(l.via, fresh)
		source, err := c.open(l.via, c.session.Fetch)
		if err != nil {
			return err
		} else if source != nil {
			visits = append(visits, source)
		}
	}
	if _, err := c.session.Fetch(v.lead.url); err != nil {
		return err
	}
	// The page that holds the first link shows what kind of link it is.
	pages := []string{visits[len(visits)-1].lead.source}
	for _, v := range visits {
		pages = append(pages, v.lead.url)
	}
	if err := c.revise(pages); err != nil {
		return err
	}
	for _, v := range visits {
		v.read = read(c.study.reader, v.parsed)
		c.accept(v)
		v.parsed.Release()
	}
	return nil
}

// accept passes on the links of a page that added something.
func (c *crawler) accept(v *visit) {
	if page := v.page(); c.Visit != nil && page.Type != forum.OtherPage {
		c.Visit(page)
	}
	shown := c.shownLinks(v)
	for _, link := range v.parsed.Links() {
		l := &lead{url: c.study.clean(link.URL), source: v.lead.url, rank: unknown}
		if !c.frontier.isOpen(l.url) {
			continue
		}
		kind, isShown := shown[urls.Key(l.url)]
		l.flip = kind == forum.FlipLink
		switch isMatched := c.study.wanted.match(l.url); {
		case isMatched && (kind == forum.ThreadLink || l.flip && v.glanced.Type == forum.ThreadPage):
			l.rank = confirmedThread
		case isMatched && isShown:
			l.rank = confirmed
		case isMatched:
			l.rank = matched
		case isShown:
			l.rank = listed
		case c.Skip != nil || c.study.isAside(l.url) || urls.HasView(l.url):
			continue
		}
		c.offer(l)
	}
}

// maxDoubt is how many pages in a row may add nothing on the way to one that
// does: a category, then a board whose URLs are of a new kind.
const maxDoubt = 2

// offerDoubtfully passes on a few links of a page that added nothing.
func (c *crawler) offerDoubtfully(v *visit) {
	from := v.lead
	if from.flip || from.doubt == maxDoubt {
		return
	}
	for _, url := range c.linksMatching(v, c.study.wanted) {
		c.offer(&lead{url: url, source: from.url, rank: matched, doubt: maxDoubt})
	}
	if c.Skip == nil && from.rank > matched && isListing(v.glanced.Type) {
		for _, url := range listedURLs(v.glanced) {
			if url = c.study.clean(url); !c.frontier.knows(url) && !c.study.isAside(url) {
				c.offer(&lead{url: url, source: from.url, rank: rumoured, doubt: from.doubt + 1, via: from})
			}
		}
	}
}

func (c *crawler) offer(l *lead) {
	if c.session.OnSite(l.url) && !urls.Acts(l.url) && !c.skips(l.url) {
		c.frontier.add(l)
	}
}

func (c *crawler) skips(url string) bool { return c.Skip != nil && c.Skip(url) }

// shownLinks returns the links that the page's own structure shows to be
// boards, threads or its other pages, whatever the regexes say.
func (c *crawler) shownLinks(v *visit) map[string]forum.LinkKind {
	shown := map[string]forum.LinkKind{}
	show := func(url string, kind forum.LinkKind) { shown[urls.Key(c.study.clean(url))] = kind }
	// A bare list is known only by where its rows lead, which takes the model.
	for _, thread := range v.read.Threads {
		show(thread.URL, forum.ThreadLink)
	}
	if isListing(v.read.Type) && !isListing(v.glanced.Type) {
		for _, link := range v.read.Links {
			if link.Kind == forum.FlipLink {
				show(link.URL, link.Kind)
			}
		}
		return shown
	}
	if v.glanced.Type != forum.ThreadPage {
		for _, link := range v.glanced.Links {
			if link.Kind != forum.OtherLink {
				show(link.URL, link.Kind)
			}
		}
		return shown
	}
	if board := v.glanced.Board; board != nil {
		show(board.URL, forum.IndexLink)
	}
	for _, url := range flipLinks(v.parsed, forum.ThreadPage) {
		show(url, forum.FlipLink)
	}
	return shown
}

func listedURLs(page forum.Page) (links []string) {
	for _, board := range page.Boards {
		links = append(links, board.URL)
	}
	for _, thread := range page.Threads {
		links = append(links, thread.URL)
	}
	return slices.DeleteFunc(links, func(url string) bool { return url == "" })
}
