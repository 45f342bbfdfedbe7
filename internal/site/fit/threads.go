package fit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// This file decides which sampled pages are threads. Posts alone do not tell:
// search results, profiles and issue trackers show the same markup. Pages are
// tried in tiers, by how much else speaks for them. A later tier must show more
// by its content, and adds a forum only where it is no view of a known one.

type tier int

const (
	// named pages have the URL of a thread, or one like those in a forum's list of threads.
	named tier = iota
	// listed pages have URLs like those in any list with dates or counts.
	listed
	unlisted
	// aside pages have the URL of a search, a profile or a ticket.
	aside
	tiers
)

const (
	// maxWrapperPages is how many pages of one forum its wrappers are learned from.
	// Each costs a full search for posts.
	maxWrapperPages = 24
	// minForumThreads is how many threads a forum needs to keep other pages in
	// its directory from being tried. One stray page must not stand for the forum.
	minForumThreads = 4
	// sureConfidence is what unlisted pages need to count as a forum beside a known one.
	sureConfidence = 0.9
)

// A threadFinder holds the drafts, by base path, while the tiers are tried.
type threadFinder struct {
	samples []*sample
	learner post.Learner
	drafts  map[string]*draft
}

// findThreads returns a draft for each base path that has thread pages, and
// reads the lists of the other pages.
func findThreads(samples []*sample) map[string]*draft {
	f := threadFinder{samples: samples, drafts: map[string]*draft{}}
	if len(samples) < observe.FewPages {
		f.findAmongFew()
		return f.drafts
	}
	for _, s := range samples {
		if s.own.Kind != urls.Thread {
			s.readLists()
		}
	}
	f.dropListsOfAuthors()
	for t, pages := range sortIntoTiers(f.withoutIndexes()) {
		byBase := map[string][]*sample{}
		for _, s := range pages {
			byBase[s.base(s.own)] = append(byBase[s.base(s.own)], s)
		}
		for _, base := range slices.Sorted(maps.Keys(byBase)) {
			f.try(tier(t), base, byBase[base])
		}
	}
	return f.drafts
}

// dropListsOfAuthors removes the lists that are a thread's posts. With their dates and
// counts of posts, those pass for rows where no word says that their links are profiles.
func (f *threadFinder) dropListsOfAuthors() {
	const maxProbes = 2
	byTarget := map[string][]*sample{}
	for _, s := range f.samples {
		for _, list := range s.lists {
			if link := list.Rows[0].Link.URL; list.Evident && s.own.Kind == urls.Unknown && s.Parse(link, "").Kind == urls.Unknown {
				byTarget[urls.Outline(link)] = append(byTarget[urls.Outline(link)], s)
			}
		}
	}
	for _, pages := range byTarget {
		for _, family := range familiesOf(pages) {
			if slices.ContainsFunc(spread(family, maxProbes), (*sample).listsItsAuthors) {
				for _, s := range family {
					s.lists, s.place = nil, navigation.Place{}
				}
			}
		}
	}
}

// withoutIndexes returns the samples, less the families whose URLs say "thread"
// while their pages list threads and have no run of posts.
func (f *threadFinder) withoutIndexes() (kept []*sample) {
	const maxProbes = 3
	var doubted []*sample
	for _, s := range f.samples {
		// An id after a word for "thread" is too plain a sign to spend a search on.
		if s.own.Kind == urls.Thread && !urls.HasNumber(s.own.ID) {
			doubted = append(doubted, s)
		} else {
			kept = append(kept, s)
		}
	}
	for _, family := range familiesOf(doubted) {
		probes, indexes := spread(family, maxProbes), 0
		for _, s := range probes {
			if s.readLists(); s.isIndex() && len(post.Guess(s.Page.Page).Posts) <= 1 {
				indexes++
			}
		}
		if 2*indexes <= len(probes) {
			kept = append(kept, family...)
		}
	}
	slices.SortStableFunc(kept, func(a, b *sample) int { return strings.Compare(urls.Key(a.URL), urls.Key(b.URL)) })
	return kept
}

// findAmongFew lets each page speak for itself.
func (f *threadFinder) findAmongFew() {
	candidates := slices.DeleteFunc(slices.Clone(f.samples), func(s *sample) bool { return s.own.Kind == urls.Aside })
	f.add(candidates, f.learner.Learn(treesOf(candidates), false))
	for _, s := range f.samples {
		// Most pages without posts are articles, and searching one for lists is slow.
		if !s.isThread && s.own.Kind != urls.Thread && (s.own.Kind == urls.Board || !s.isPublication && !urls.EndsInTitle(s.Self())) {
			s.readLists()
		}
	}
}

func sortIntoTiers(samples []*sample) (sorted [tiers][]*sample) {
	inForumList, inAnyList := listedIn(samples, true), listedIn(samples, false)
	for _, s := range samples {
		t := unlisted
		switch {
		case !s.own.Echo && (s.own.Kind == urls.Thread || inForumList(s)):
			t = named
		case s.own.Kind == urls.Aside:
			t = aside
		case slices.ContainsFunc(s.lists, func(l navigation.List) bool { return l.Evident }):
			continue
		case !s.own.Echo && inAnyList(s):
			t = listed
		}
		sorted[t] = append(sorted[t], s)
	}
	return sorted
}

// listedIn returns a test for pages whose URLs are like those in the rows of
// thread lists: all of them, or only those that are evidently a forum's.
func listedIn(samples []*sample, onlyEvident bool) func(*sample) bool {
	var examples []urls.Example
	for _, s := range samples {
		for _, list := range s.lists {
			for _, row := range list.Rows {
				if list.Kind == urls.Thread && (list.Evident || !onlyEvident) {
					examples = append(examples, urls.Example{URL: s.Parse(row.Link.URL, row.Link.Anchor).First, Name: row.Link.Anchor})
				}
			}
		}
	}
	var regexes []*regexp.Regexp
	for _, pattern := range urls.Generalize(examples, "/", nil) {
		if regex, err := regexp.Compile("^" + pattern.Regex + "$"); err == nil {
			regexes = append(regexes, regex)
		}
	}
	return func(s *sample) bool {
		return slices.ContainsFunc(regexes, func(r *regexp.Regexp) bool { return r.MatchString(s.own.First) })
	}
}

// try adds those of a tier's pages under one base that are threads.
func (f *threadFinder) try(t tier, base string, pages []*sample) {
	if t == named {
		templates := f.learner.Learn(treesOf(spread(pages, maxWrapperPages)), false)
		if templates.IsEmpty() {
			templates = f.learner.Learn(treesOf(spread(pages, maxWrapperPages)), true)
		}
		f.add(pages, templates)
		return
	}
	rival := f.established(base)
	if rival != nil && t == aside && (base == "/" || base == rival.base) {
		return
	}
	for _, family := range familiesOf(pages) {
		if d := f.established(base); d != nil && d.base == base {
			if family = f.addMore(d, family); f.addMessages(family) || t > listed || rival == nil {
				continue
			}
		}
		templates, ok := f.prove(t, family, rival != nil)
		if ok && (rival == nil || !f.areViews(family)) {
			f.add(family, templates)
		}
	}
}

// addMore gives a forum the pages that show threads in its markup under another
// kind of URL, and returns those that its wrappers do not read.
func (f *threadFinder) addMore(d *draft, family []*sample) (unread []*sample) {
	const maxProbes = 3
	var threads []*sample
	for _, s := range family {
		if found := d.reader.Read(s.Page.Page); len(found.Posts) == 0 {
			unread = append(unread, s)
		} else if !s.own.Echo && !observe.IsHeadlined(s.Page, found) {
			threads = append(threads, s)
		}
	}
	if 2*len(threads) <= len(family) {
		return unread
	}
	probes, passed := spread(threads, maxProbes), 0
	for _, s := range probes {
		if f.learner.Confidence(s.Page.Page, true) > 0 {
			passed++
		}
	}
	if 2*passed > len(probes) {
		f.add(threads, d.reader)
	}
	return unread
}

// addMessages adds a family whose pages each show one message of a known forum's
// threads, as a tree forum's do, and reports whether it is one.
func (f *threadFinder) addMessages(family []*sample) bool {
	const minPages, maxProbes = 3, 4
	if len(family) < minPages {
		return false
	}
	probes, lone := spread(family, maxProbes), 0
	for _, s := range probes {
		if f.learner.Posts(s.Page.Page, false) == 1 {
			lone++
		}
	}
	if 2*lone <= len(probes) || !f.areViews(family) {
		return false
	}
	f.add(family, f.learner.Learn(treesOf(spread(family, maxWrapperPages)), false))
	return true
}

// familiesOf groups pages by the outline of their URLs, the largest group
// first. Those that are alone in theirs come last, together.
func familiesOf(pages []*sample) (families [][]*sample) {
	byOutline := map[string][]*sample{}
	for _, s := range pages {
		outline := urls.Outline(s.own.First)
		byOutline[outline] = append(byOutline[outline], s)
	}
	var rest []*sample
	for _, outline := range slices.Sorted(maps.Keys(byOutline)) {
		if family := byOutline[outline]; len(family) > 1 {
			families = append(families, family)
		} else {
			rest = append(rest, family...)
		}
	}
	slices.SortStableFunc(families, func(a, b []*sample) int { return len(b) - len(a) })
	return append(families, rest)
}

// established returns a forum with several threads: the one at base, or else any, or nil.
func (f *threadFinder) established(base string) (found *draft) {
	for _, at := range slices.Sorted(maps.Keys(f.drafts)) {
		if d := f.drafts[at]; len(d.threads) >= minForumThreads && (found == nil || at == base) {
			found = d
		}
	}
	return found
}

// prove learns wrappers from a family of pages, if half of those that they read
// pass for threads by themselves. Without that, one article mistaken for a thread
// would turn the comments under all the others into posts.
func (f *threadFinder) prove(t tier, family []*sample, besideForum bool) (post.Templates, bool) {
	const maxProbes, maxAsked = 4, 6
	least := 0.0
	if besideForum && t > listed {
		least = sureConfidence
	}
	passes := func(s *sample, supported bool) bool { return f.learner.Confidence(s.Page.Page, supported) > least }
	probes := spread(family, maxProbes)
	if !besideForum {
		probes = spread(family, maxWrapperPages)
	}
	isLinked := f.linksByTitle(family)
	// Where the site speaks for the pages, they need only show nothing against being threads.
	supported := !besideForum && t < aside && (t == listed && isLinked || slices.ContainsFunc(probes, func(s *sample) bool { return passes(s, false) }))
	if t == aside && !isLinked || !slices.ContainsFunc(probes, func(s *sample) bool { return passes(s, supported) }) {
		return post.Templates{}, false
	}
	teachers := spread(family, maxWrapperPages)
	templates := f.learner.Learn(treesOf(teachers), supported)
	// A page of one or two posts often cannot show by itself that it is a thread,
	// but it can show an article above them.
	var telling, short []*sample
	for _, s := range teachers {
		if len(telling) == maxAsked {
			break
		}
		switch found := templates.Read(s.Page.Page); {
		case len(found.Posts) == 0:
		case len(found.Posts) > 2 || post.FollowsText(s.Page.Page, found):
			telling = append(telling, s)
		default:
			short = append(short, s)
		}
	}
	asked, threads := min(maxAsked, len(telling)+len(short)), 0
	for _, s := range append(telling, short...)[:asked] {
		if passes(s, supported) {
			threads++
		}
	}
	return templates, 2*threads >= asked
}

// linksByTitle reports whether other sampled pages link to some of these by their titles.
func (f *threadFinder) linksByTitle(family []*sample) bool {
	byURL := map[string]*sample{}
	for _, s := range family {
		byURL[s.Self()] = s
	}
	for _, s := range f.samples {
		if byURL[s.Self()] != nil {
			continue
		}
		for _, link := range s.InternalLinks() {
			if target := byURL[link.URL]; target != nil && strings.Contains(link.Anchor, " ") && strings.Contains(target.DeclaredTitle(), link.Anchor) {
				return true
			}
		}
	}
	return false
}

// areViews reports whether pages show the threads of a known forum in another
// form: a third of them have a known title, or link to a thread with their own number.
func (f *threadFinder) areViews(family []*sample) bool {
	titles, outlines := map[string]bool{}, map[string]bool{}
	for _, d := range f.drafts {
		for _, s := range d.threads {
			titles[fact.Fold(s.Title())], outlines[urls.Outline(s.place.First)] = true, true
		}
	}
	views := 0
	for _, s := range family {
		own := urls.Outline(s.own.First)
		if titles[fact.Fold(s.Title())] || slices.ContainsFunc(s.InternalLinks(), func(link tree.Link) bool {
			outline := urls.Outline(link.URL)
			return outline != own && outlines[outline] && (link.Anchor == s.Title() || urls.SharesNumber(s.Self(), link.URL))
		}) {
			views++
		}
	}
	return 3*views >= len(family)
}

// add gives the pages in which the templates find posts to the drafts.
func (f *threadFinder) add(pages []*sample, templates post.Templates) {
	taught := map[*draft]bool{}
	for _, s := range pages {
		if s.readPosts(templates); !s.isThread {
			continue
		}
		base := s.base(s.place.Address)
		if f.drafts[base] == nil {
			f.drafts[base] = &draft{base: base}
		}
		d := f.drafts[base]
		if d.threads = append(d.threads, s); !taught[d] && len(d.reader.Read(s.Page.Page).Posts) == 0 {
			d.reader, taught[d] = d.reader.With(templates), true
		}
	}
}

func treesOf(samples []*sample) []*tree.Page {
	pages := make([]*tree.Page, len(samples))
	for i, s := range samples {
		pages[i] = s.Page.Page
	}
	return pages
}

// spread returns at most n of the items, evenly spaced.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	chosen := make([]T, n)
	for i := range chosen {
		chosen[i] = items[i*len(items)/n]
	}
	return chosen
}
