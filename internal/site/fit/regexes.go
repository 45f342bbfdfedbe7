package fit

import (
	"maps"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// An exampleSet holds first pages of threads or of boards, each once, as the
// forum's own links spell them.
type exampleSet struct {
	examples []urls.Example
	byKey    map[string]int
}

func (set *exampleSet) add(url, name string) {
	a := urls.Parse(url, name)
	if a.Jump || a.Later() {
		url = a.First
	}
	if _, seen := set.byKey[a.Key()]; seen || a.Vague {
		return
	}
	if set.byKey == nil {
		set.byKey = map[string]int{}
	}
	set.byKey[a.Key()] = len(set.examples)
	set.examples = append(set.examples, urls.Example{URL: url, Name: name})
}

func (set *exampleSet) has(link tree.Link) bool {
	_, ok := set.byKey[urls.Parse(link.URL, link.Anchor).Key()]
	return ok
}

// A census says what the sampled pages of each URL outline turned out to be.
// The keys are outlines, and the URLs of the pages themselves.
type census map[string]struct{ pages, threads, indexes int }

func takeCensus(samples []*sample) census {
	c := census{}
	for _, s := range samples {
		for _, key := range []string{urls.Outline(s.Self()), s.Self()} {
			tally := c[key]
			tally.pages++
			if s.isThread {
				tally.threads++
			} else if len(s.lists) > 0 {
				tally.indexes++
			}
			c[key] = tally
		}
	}
	return c
}

// minRefutingPages allows for an empty board and a deleted thread.
const minRefutingPages = 3

// refutesBoard reports whether the pages like those in a list's rows list
// nothing, as when the names of last posters were taken for the titles.
func (c census) refutesBoard(list navigation.List) bool {
	tally := c[urls.Outline(list.Rows[0].Link.URL)]
	return tally.pages >= minRefutingPages && tally.indexes == 0 && urls.Parse(list.Rows[0].Link.URL, "").Kind == urls.Unknown
}

// isMenu reports a short list with a row that leads to a page which lists nothing.
func (c census) isMenu(list navigation.List) bool {
	return len(list.Rows) < minRefutingPages && slices.ContainsFunc(list.Rows, func(row navigation.Row) bool {
		tally := c[row.Link.URL]
		return tally.pages > 0 && tally.indexes == 0
	})
}

// refutesThread is the same for pages that have no posts.
func (c census) refutesThread(list navigation.List) bool {
	tally := c[urls.Outline(list.Rows[0].Link.URL)]
	return tally.pages >= minRefutingPages && tally.threads == 0 && urls.Parse(list.Rows[0].Link.URL, "").Kind != urls.Thread
}

// A urlLearner derives one forum's URL rules.
type urlLearner struct {
	*draft
	base            string
	boards, threads exampleSet
	// messages are the links in rows that show one message of a thread.
	messages []urls.Example
	drop     []string
	// free holds the slugs of boards, which may stand in the URLs of their threads.
	free map[string]bool
	seen census
	// firsts knows the first pages, once their regexes are learned.
	firsts *urls.Rules
}

func (d *draft) learnURLs(samples []*sample, base string) forum.URLs {
	l := urlLearner{draft: d, base: base, seen: takeCensus(samples)}
	if !l.gatherFolders(samples) {
		l.gatherBoards()
	}
	l.gatherThreads()
	l.findDropParams(samples)
	for _, set := range []*exampleSet{&l.boards, &l.threads} {
		for i := range set.examples {
			set.examples[i].URL = urls.Drop(set.examples[i].URL, l.drop)
		}
	}
	l.free = slugsOf(l.boards.examples, base)
	u := forum.URLs{
		Entry: urls.Drop(d.entry, l.drop), DropParams: l.drop,
		Thread: l.routeRegexes(l.threads.examples),
	}
	u.Index, u.Lists = l.boardRegexes(samples)
	l.keepActionNumbers(&u)
	var err error
	if l.firsts, err = urls.Compile(u); err != nil {
		return forum.URLs{} // URLs so odd that they give no regex; the pages are still read one by one
	}
	u.Paging, u.Flip = l.learnPaging(samples)
	l.narrowSlugs(u.Thread)
	u.Views = l.viewRegexes(u)
	return u
}

// viewRegexes covers the sampled threads that neither have nor name a URL that the rules know.
func (l *urlLearner) viewRegexes(u forum.URLs) []string {
	rules, err := urls.Compile(u)
	if err != nil {
		return nil
	}
	examples := l.messages
	for _, s := range l.draft.threads {
		self := rules.Clean(s.Self())
		if rules.Link(self) == forum.OtherLink && !s.place.Echo && rules.Reduce(forum.ThreadPage, rules.Clean(s.place.First)) == "" {
			examples = append(examples, urls.Example{URL: self, Name: s.Title()})
		}
	}
	return l.routeRegexes(examples)
}

// The wildcard for a slug, and two narrower ones. Go's regexes cannot look
// ahead, so these spell out what a slug may be.
const (
	anySlug           = `[^/?]+`
	slugWithLetter    = `\d*[^/?\d][^/?]*`
	slugWithoutPostID = `(?:[^/?]*[^/?\d]|(?:[^/?]*(?:[^t/?\d]|[^s/?]t))?\d+)`
)

// narrowSlugs changes the regexes for threads where their last slug would also
// match the page in "/board/2", or the permalink "slug-post123.html".
func (l *urlLearner) narrowSlugs(regexes []string) {
	isThread := func(url string) bool { return l.firsts.IsFirst(forum.ThreadPage, url) }
	takesPage := slices.ContainsFunc(l.indexes, func(s *sample) bool {
		return slices.ContainsFunc(s.place.Pages, func(p navigation.PageLink) bool { return p.Number > 1 && isThread(p.URL) })
	})
	takesPermalink := slices.ContainsFunc(l.draft.threads, func(s *sample) bool {
		return slices.ContainsFunc(s.InternalLinks(), func(link tree.Link) bool {
			return link.Fragment != "" && strings.Contains(link.URL, "-post") && isThread(link.URL) && urls.Parse(link.URL, "").Jump
		})
	})
	for i, regex := range regexes {
		at := strings.LastIndex(regex, anySlug)
		if at < 0 || strings.Contains(regex[at:], `\d`) {
			continue
		}
		if takesPermalink {
			regexes[i] = regex[:at] + slugWithoutPostID + regex[at+len(anySlug):]
		} else if takesPage && regex[at-1] == '/' {
			regexes[i] = regex[:at] + slugWithLetter + regex[at+len(anySlug):]
		}
	}
}

func (l *urlLearner) entryListsThreads() bool {
	return slices.ContainsFunc(l.indexes, func(s *sample) bool { return l.isEntry(s) && l.listsThreads(s) })
}

func (l *urlLearner) isEntry(s *sample) bool {
	return l.entry != "" && (urls.SameDocument(s.place.First, l.entry) || l.continuesEntry(s))
}

// continuesEntry reports a later page of an entry that lists threads, whose
// URL adds more than a number to the entry's.
func (l *urlLearner) continuesEntry(s *sample) bool {
	return s.place.Flip != nil && urls.Extends(s.place.First, l.entry) && slices.ContainsFunc(l.indexes, func(entry *sample) bool {
		return urls.SameDocument(entry.Self(), l.entry) && entry.DeclaredTitle() == s.DeclaredTitle() && l.listsThreads(entry)
	})
}

// gatherThreads collects the threads that boards list. The threads' own pages
// serve where no list shows one like them.
func (l *urlLearner) gatherThreads() {
	named := map[string]bool{}
	for _, s := range l.draft.threads {
		named[urls.Outline(s.place.First)] = true
	}
	profiles := l.profiles()
	onlyEntry := len(l.boards.examples) == 0 && l.entryListsThreads()
	for _, s := range l.indexes {
		for _, list := range s.lists {
			isBoard := l.boards.has(tree.Link{URL: s.place.First, Anchor: s.Title()}) || s.own.Kind == urls.Board || s.previews ||
				len(l.boards.examples) == 0 && (!onlyEntry || l.isEntry(s))
			if !l.isThreadList(list) || l.boards.has(list.Rows[0].Link) || !isBoard || l.seen.refutesThread(list) {
				continue
			}
			for _, row := range list.Rows {
				if !profiles[urls.SessionlessKey(row.Link.URL)] {
					l.addRow(s, row, named)
				}
			}
		}
	}
	if len(l.threads.examples) == 0 {
		l.gatherUnlisted()
	}
}

// addRow adds the thread of a row. Its title may lead to one message, and another
// of its links to the kind of URL that the threads' pages name as their own.
func (l *urlLearner) addRow(s *sample, row navigation.Row, named map[string]bool) {
	link := row.Link
	if !named[urls.Outline(s.Parse(link.URL, link.Anchor).First)] {
		for _, other := range s.LinksIn(row.Span) {
			if a := s.Parse(other.URL, link.Anchor); named[urls.Outline(other.URL)] && !a.Jump && urls.SharesNumber(link.URL, other.URL) {
				l.messages, link.URL = append(l.messages, urls.Example{URL: link.URL, Name: link.Anchor}), other.URL
				break
			}
		}
	}
	if s.Parse(link.URL, link.Anchor).Jump && l.showsOneMessage(link.URL) {
		l.threads.examples = append(l.threads.examples, urls.Example{URL: link.URL, Name: link.Anchor})
		return
	}
	l.threads.add(link.URL, link.Anchor)
}

// showsOneMessage reports a URL like those of sampled pages that each hold one reply of a tree.
func (l *urlLearner) showsOneMessage(url string) bool {
	outline, pages, replies := urls.Outline(url), 0, 0
	for _, s := range l.draft.threads {
		if s.own.Jump && urls.Outline(s.Self()) == outline {
			if pages++; s.found.ParentPage != "" {
				replies++
			}
		}
	}
	return 2*replies > pages
}

// gatherUnlisted takes the URLs of the threads' own pages, less the parameters
// that other threads do without.
func (l *urlLearner) gatherUnlisted() {
	plain := map[string]bool{}
	// A path that has several titles needs its parameters.
	titles, shared := map[string]string{}, map[string]bool{}
	for _, s := range l.draft.threads {
		plain[urls.Outline(s.place.First)] = true
		path, _, _ := strings.Cut(s.place.First, "?")
		if title, seen := titles[path]; seen && title != s.Title() {
			shared[path] = true
		}
		titles[path] = s.Title()
	}
	for _, s := range l.draft.threads {
		url := s.place.First
		if path, _, hasQuery := strings.Cut(url, "?"); hasQuery && plain[urls.Outline(path)] && !shared[path] && !s.Parse(path, "").Vague {
			url = path
		}
		if !s.place.Echo && s.place.Kind != urls.Aside {
			l.threads.add(url, s.Title())
		}
	}
}

// findDropParams collects session ids, and the parameters on listed links that
// do not change where they lead.
func (l *urlLearner) findDropParams(samples []*sample) {
	drop := map[string]bool{}
	for _, s := range samples {
		if s.isThread || len(s.lists) > 0 {
			for _, name := range append(s.SessionParams(), urls.SessionParams(s.URL)...) {
				drop[name] = true
			}
		}
	}
	needed := map[string]bool{}
	for _, e := range l.boards.examples {
		for _, p := range urls.Params(urls.Parse(e.URL, e.Name).First) {
			needed[p.Name] = true
		}
	}
	const maxTried = 32 // each trial parses the whole URL
	for _, e := range slices.Concat(l.boards.examples, l.threads.examples) {
		params := urls.Params(e.URL)
		for _, p := range params[:min(len(params), maxTried)] {
			if !needed[p.Name] && isIdle(p, e) {
				drop[p.Name] = true
			}
		}
	}
	l.drop = slices.Sorted(maps.Keys(drop))
}

// isIdle reports whether a link leads to the same page without a parameter.
func isIdle(p urls.Param, link urls.Example) bool {
	with, without := urls.Parse(link.URL, link.Name), urls.Parse(urls.Drop(link.URL, []string{p.Name}), link.Name)
	return with.Key() == without.Key() && !urls.IsPosition(p.Name) && !strings.Contains(with.First, p.String())
}

// slugsOf returns the last segment of each board's path.
func slugsOf(boards []urls.Example, base string) map[string]bool {
	slugs := map[string]bool{}
	for _, e := range boards {
		_, target := urls.Split(e.URL)
		if path := strings.TrimSuffix(strings.TrimPrefix(target, base), "/"); !strings.ContainsAny(path, "?.0123456789") {
			slugs[path[strings.LastIndexByte(path, '/')+1:]] = true
		}
	}
	delete(slugs, "")
	return slugs
}

// maxRegexes keeps the model of a site with irregular URLs readable.
const maxRegexes = 12

func (l *urlLearner) regexes(examples []urls.Example) []string {
	var regexes []string
	for _, pattern := range urls.Generalize(examples, l.base, l.free) {
		regexes = append(regexes, pattern.Regex)
	}
	return regexes[:min(len(regexes), maxRegexes)]
}

// routeRegexes is regexes for a forum whose threads may have several routes. Only
// where there are boards may the word before a thread's name be one that varies.
func (l *urlLearner) routeRegexes(examples []urls.Example) (regexes []string) {
	const maxRoutes = 3
	byRoute := map[string][]urls.Example{}
	for _, e := range examples {
		route, _, _ := strings.Cut(urls.Outline(e.URL), "&")
		route = route[:strings.LastIndexByte(route, '/')+1]
		byRoute[route] = append(byRoute[route], e)
	}
	if len(l.boards.examples) > 0 || len(byRoute) > maxRoutes {
		return l.regexes(examples)
	}
	for _, route := range slices.Sorted(maps.Keys(byRoute)) {
		regexes = append(regexes, l.regexes(byRoute[route])...)
	}
	return slices.Compact(regexes)
}
