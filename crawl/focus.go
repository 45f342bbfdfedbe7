package crawl

import (
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// FoCUS is in the style of Jiang, Yu and Lin (2013). It finds the entry, walks
// down from it to collect index, thread and flip URLs, learns a few regexes for
// each kind, and follows those from the entry.
//
// On each index page, the aligned group of links with the longest anchors holds
// index or thread URLs, and a vote over the types of their targets says which.
type FoCUS struct{}

const (
	// focusVoters is the smallest vote that outweighs one wrongly typed page.
	focusVoters = 3
	// focusGroups is how many groups of a page are tried, longest first, where
	// the longest leads to no index or thread.
	focusGroups = 5
	// focusIndexPages is how many index pages give examples.
	focusIndexPages = 8
	// focusFlips is how many pagers of each kind are confirmed by a fetch.
	focusFlips = 3
	// focusLongThreads is how many more threads are tried to find a pager.
	focusLongThreads = 25
)

// focusExamples are the training sets.
type focusExamples struct {
	session       *Session
	urls          map[forum.PageType][]string
	flips         map[forum.PageType][]string
	pagers        map[forum.PageType]int // how many were confirmed
	sessionParams []string
}

// Crawl implements Strategy.
func (f FoCUS) Crawl(s *Session) error {
	entry, err := f.FindEntry(s)
	if err != nil {
		return err
	} else if entry == "" {
		entry = s.Start()
	}
	e := focusExamples{session: s, urls: map[forum.PageType][]string{}, flips: map[forum.PageType][]string{}, pagers: map[forum.PageType]int{}}
	if err := e.collect(entry); err != nil {
		return err
	}
	return ITF{forum.URLs{
		Entry:      entry,
		DropParams: e.sessionParams,
		Index:      refine(e.urls[forum.IndexPage]),
		Thread:     refine(e.urls[forum.ThreadPage]),
		Flip:       append(refine(e.flips[forum.IndexPage]), refine(e.flips[forum.ThreadPage])...),
	}}.Crawl(s)
}

func (e *focusExamples) collect(entry string) error {
	queue := []string{entry}
	for i := 0; i < len(queue) && i < focusIndexPages; i++ {
		page, err := sampleParsed(e.session, queue[i])
		if err != nil {
			return err
		} else if page == nil {
			continue
		}
		if i == 0 {
			e.sessionParams = navigation.Open(page, nil).SessionParams()
		}
		kind, group, err := mainGroup(e.session, page, i == 0)
		if err == nil {
			err = e.addFlips(forum.IndexPage, page)
		}
		if err != nil {
			return err
		}
		e.urls[kind] = append(e.urls[kind], group...)
		for _, url := range group {
			if kind == forum.IndexPage && !slices.Contains(queue, url) {
				queue = append(queue, url)
			}
		}
	}
	return e.findThreadPagers()
}

func (e *focusExamples) findThreadPagers() error {
	for _, url := range spread(e.urls[forum.ThreadPage], focusLongThreads) {
		if e.pagers[forum.ThreadPage] == focusFlips {
			break
		}
		page, err := sampleParsed(e.session, url)
		if page != nil {
			err = e.addFlips(forum.ThreadPage, page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mainGroup returns a page's index or thread URLs, and which they are. A menu or
// a sidebar counts only if there is nothing else.
func mainGroup(s *Session, page *tree.Page, onlyIndexes bool) (best forum.PageType, links []string, _ error) {
	best = forum.OtherPage
	groups := longestFirst(s, navigation.Groups(page))
	for _, group := range groups[:min(len(groups), focusGroups)] {
		kind, err := vote(s, group.urls, focusVoters)
		if err != nil {
			return best, nil, err
		} else if kind != forum.IndexPage && (kind != forum.ThreadPage || onlyIndexes) {
			continue
		}
		target, err := s.Sample(group.urls[0])
		if err != nil || !isMenu(group.urls, onSiteLinks(s, target)) {
			return kind, group.urls, err
		}
		if links == nil {
			best, links = kind, group.urls
		}
	}
	return best, links, nil
}

// isMenu reports whether a group recurs on the page of its first link. Two links
// may do so by chance, as neighbouring threads.
func isMenu(group, linksOfFirst []string) bool {
	return len(group) > 2 && !slices.ContainsFunc(group[1:], func(url string) bool { return !slices.Contains(linksOfFirst, url) })
}

// addFlips takes a pager's links as examples if one of them leads to a page of
// the same layout, which has a pager too.
func (e *focusExamples) addFlips(kind forum.PageType, page *tree.Page) error {
	links := flipLinks(page, kind)
	if len(links) == 0 || e.pagers[kind] >= focusFlips {
		e.flips[kind] = append(e.flips[kind], links...)
		return nil
	}
	target, err := sampleParsed(e.session, links[len(links)-1])
	if target != nil && layoutOf(page).resembles(layoutOf(target)) && len(flipLinks(target, kind)) > 0 {
		e.flips[kind] = append(e.flips[kind], links...)
		e.pagers[kind]++
	}
	return err
}

const (
	// entryWitnesses is how many pages beside the start are asked what they link to.
	entryWitnesses = 4
	// entryCandidates is how many of the URLs that they share are examined.
	entryCandidates = 10
)

// FindEntry implements EntryFinder. The entry is a URL that nearly every page
// links to, and whose page has the most index URLs.
func (FoCUS) FindEntry(s *Session) (string, error) {
	candidates, err := sharedLinks(s)
	if err != nil {
		return "", err
	}
	best, most := "", 0
	for _, url := range candidates {
		page, err := s.Sample(url)
		if err != nil {
			return "", err
		}
		n, err := countIndexURLs(s, page)
		if err != nil {
			return "", err
		} else if n > most {
			best, most = urls.StripSession(page.URL), n
		}
	}
	return best, nil
}

func countIndexURLs(s *Session, page Page) (int, error) {
	if kind, err := typeOf(page); kind != forum.IndexPage {
		return 0, err
	}
	parsed, err := parse(page)
	if parsed == nil {
		return 0, err
	}
	defer parsed.Release()
	_, group, err := mainGroup(s, parsed, true)
	return len(group), err
}

// sharedLinks returns the start, and the shortest of the URLs that it and all
// but one of a few of its neighbours link to.
func sharedLinks(s *Session) ([]string, error) {
	start, err := s.Sample(s.Start())
	if err != nil {
		return nil, err
	}
	links, votes, witnesses := onSiteLinks(s, start), map[string]int{}, 0
	for _, url := range spread(links, entryWitnesses) {
		page, err := s.Sample(url)
		if err != nil {
			return nil, err
		}
		theirs := onSiteLinks(s, page)
		witnesses += min(len(theirs), 1)
		for _, link := range theirs {
			votes[link]++
		}
	}
	links = slices.DeleteFunc(links, func(url string) bool { return votes[url] < witnesses-1 })
	// An entry lies on the way to its pages, so its URL often begins theirs.
	leadsHere := func(url string) int {
		if len(url) <= len(start.URL) && start.URL[:len(url)] == url {
			return 0
		}
		return len(url)
	}
	slices.SortStableFunc(links, func(a, b string) int { return leadsHere(a) - leadsHere(b) })
	return append([]string{s.Start()}, links[:min(len(links), entryCandidates)]...), nil
}

// onSiteLinks returns a page's distinct links within the site, without session ids.
func onSiteLinks(s *Session, page Page) (links []string) {
	seen := map[string]bool{}
	for _, link := range page.Links {
		if link = urls.StripSession(link); !seen[link] && s.OnSite(link) {
			seen[link], links = true, append(links, link)
		}
	}
	return links
}
