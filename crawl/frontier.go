package crawl

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/text/urls"
)

// A rank is the evidence for a link. Links are fetched in order of rank, so
// that by the time a doubtful one is tried, the page for which it may be a
// second name has been seen.
type rank int

const (
	confirmedThread rank = iota // it is confirmed, and leads to posts
	confirmed                   // the regexes match it, and its page shows it as a board, thread or flip
	matched                     // only the regexes match it
	listed                      // only its page shows it so
	rumoured                    // it is listed on a page that added nothing
	unknown                     // nothing speaks for it
	closed                      // it was fetched, or turned down
)

// A lead is a link that may be worth fetching.
type lead struct {
	url, source string
	rank        rank
	flip        bool
	// doubt counts the pages in a row before it that added nothing, and via is
	// the last of them if the link is rumoured.
	doubt int
	via   *lead
	// tally is that of its family and rank, once the frontier has given it out.
	tally *tally
}

// isTrial reports whether the link is outside the model and its family has yet
// to pay. Fetching it counts as learning.
func (l *lead) isTrial() bool { return l.rank > matched && l.tally.hits == 0 }

// A tally is how the links of one family and rank have turned out.
type tally struct {
	hits, repeats, empties int
	// lists counts its pages without posts since the crawl last found any, which
	// was when frontier.postPages stood at listsSince.
	lists, listsSince int
	// passed counts its matched links since the last hit, tried or not.
	passed int
	// held are the links that wait for a hit, because the family has not paid.
	held []*lead
}

const (
	// patienceConfirmed and the next three are how many fetches a family may
	// waste before it has paid once. Each hit buys patiencePerHit more.
	patienceConfirmed = 8
	patienceMatched   = 5
	patienceListed    = 3
	patienceUnknown   = 1
	patiencePerHit    = 2
	// releasePerHit is how many held links a hit brings back. All of them would
	// make a family that seldom pays quadratic.
	releasePerHit = 16
	// maxBlindMisses bounds the waste on rumoured and unknown links over all
	// families. It grows by one with every blindMissShare useful pages.
	maxBlindMisses = 30
	blindMissShare = 200
	// maxLists is how many pages of a family may list something new while no
	// posts come of it. Threads are fetched first, so only a calendar or the like
	// gets so far.
	maxLists = 50
	// maxUnknown bounds the memory for unknown links, of which a forum has
	// several for each post, and maxPerShape keeps one kind from filling it.
	maxUnknown  = 200_000
	maxPerShape = 10_000
)

// A frontier decides which link is fetched next.
type frontier struct {
	queues [closed][]*lead
	ranks  map[string]rank // the best so far, by urls.Key
	shapes map[string]int  // how many unknown links were taken of each shape
	// families is learned again whenever the number of links has doubled.
	families    families
	familiesFor int
	tallies     map[tallyKey]*tally
	holding     []*tally // those that hold links back, in a fixed order
	unsorted    int      // links added to queues[unknown] since it was sorted

	unknowns, hits, blindMisses, postPages int
}

type tallyKey struct {
	family string
	rank   rank
	first  bool
}

func newFrontier() *frontier {
	return &frontier{ranks: map[string]rank{}, shapes: map[string]int{}, tallies: map[tallyKey]*tally{}}
}

// knows reports whether a link was fetched, or is queued with some evidence.
func (f *frontier) knows(url string) bool {
	r, ok := f.ranks[urls.Key(url)]
	return ok && r != unknown
}

// isOpen reports whether more evidence for a link could change anything.
func (f *frontier) isOpen(url string) bool {
	r, ok := f.ranks[urls.Key(url)]
	return !ok || r != closed && r > confirmed
}

func (f *frontier) close(url string) { f.ranks[strings.Clone(urls.Key(url))] = closed }

// add queues a link, unless it is closed or already has as good a rank.
func (f *frontier) add(l *lead) {
	key := urls.Key(l.url)
	if old, ok := f.ranks[key]; ok && (old == closed || old <= l.rank) {
		return
	}
	if l.rank == unknown {
		shape := urls.Shape(l.url)
		if f.unknowns == maxUnknown || f.shapes[shape] == maxPerShape {
			return
		}
		f.unknowns++
		f.shapes[shape]++
		f.unsorted++
	}
	l.url = strings.Clone(l.url) // it may point into a page's markup
	f.ranks[key] = l.rank
	f.queues[l.rank] = append(f.queues[l.rank], l)
}

// rerank sorts the waiting links again, for a new model.
func (f *frontier) rerank(clean func(string) string, match func(string) bool) {
	for _, t := range f.holding {
		f.release(t, len(t.held))
	}
	for _, l := range slices.Concat(f.queues[:]...) {
		url := clean(l.url)
		switch isMatched := match(url); {
		case isMatched && l.rank > matched:
			f.add(&lead{url: url, source: l.source, rank: matched, flip: l.flip})
		case !isMatched && l.rank <= matched && l.source != "" && f.ranks[urls.Key(l.url)] == l.rank:
			delete(f.ranks, urls.Key(l.url))
			f.add(&lead{url: url, source: l.source, rank: listed, flip: l.flip})
		}
	}
	f.holding = nil
}

// release queues up to n of the links that a family's tally held back.
func (f *frontier) release(t *tally, n int) {
	n = min(n, len(t.held))
	for _, l := range t.held[:n] {
		f.queues[l.rank] = append(f.queues[l.rank], l)
	}
	t.held = t.held[n:]
}

// next returns the best link whose family is still worth a fetch, or nil.
func (f *frontier) next() *lead {
	for r := confirmedThread; r < closed; r++ {
		if r == unknown && 4*f.unsorted > len(f.queues[r]) {
			f.sortUnknown()
		}
		for len(f.queues[r]) > 0 {
			l := f.queues[r][0]
			f.queues[r] = f.queues[r][1:]
			if f.ranks[urls.Key(l.url)] != r {
				continue // it was fetched, or has moved up
			}
			if l.tally = f.tallyOf(l); !f.worthTrying(l) {
				if l.tally.held = append(l.tally.held, l); len(l.tally.held) == 1 {
					f.holding = append(f.holding, l.tally)
				}
				continue
			}
			f.close(l.url)
			return l
		}
	}
	return nil
}

// sortUnknown puts first the links that begin most like their own page, as a
// kind of pagination that was not recognised does.
func (f *frontier) sortUnknown() {
	kinship := func(l *lead) float64 {
		n := 0
		for n < len(l.url) && n < len(l.source) && l.url[n] == l.source[n] {
			n++
		}
		return float64(n) / float64(len(l.source))
	}
	slices.SortStableFunc(f.queues[unknown], func(a, b *lead) int { return cmp.Compare(kinship(b), kinship(a)) })
	f.unsorted = 0
}

func (f *frontier) tallyOf(l *lead) *tally {
	if len(f.ranks) > 2*f.familiesFor {
		known := slices.Collect(maps.Keys(f.ranks))
		for i, key := range known {
			known[i] = "http://" + key
		}
		f.families, f.familiesFor = learnFamilies(known), len(known)
	}
	key := tallyKey{f.families.of(l.url), l.rank, mayNameFirstPage(l.url)}
	if f.tallies[key] == nil {
		f.tallies[key] = new(tally)
	}
	return f.tallies[key]
}

// mayNameFirstPage reports whether a URL's last number is 0 or 1. Such links
// are tallied apart: "page=1" is often a second name where "page=2" is new.
func mayNameFirstPage(url string) bool {
	_, target := urls.Split(url)
	numbers := strings.FieldsFunc(target, func(r rune) bool { return r < '0' || r > '9' })
	return len(numbers) > 0 && (numbers[len(numbers)-1] == "0" || numbers[len(numbers)-1] == "1")
}

func (f *frontier) worthTrying(l *lead) bool {
	t := l.tally
	waste := t.repeats + t.empties - patiencePerHit*t.hits
	switch l.rank {
	case confirmedThread, confirmed:
		// A run of refusals is one closed board, and says nothing of the next.
		return waste-t.empties < patienceConfirmed
	case matched:
		// A run of empty boards must not hide the rest, so ever fewer are still tried.
		t.passed++
		return waste < patienceMatched || t.passed&(t.passed-1) == 0
	case listed:
		return waste < patienceListed
	}
	return waste < patienceUnknown && (t.hits > 0 || f.blindMisses < maxBlindMisses+f.hits/blindMissShare)
}

// allowsList counts a page that lists something new, and reports whether its
// family is still believed.
func (f *frontier) allowsList(l *lead) bool {
	t := l.tally
	if t.listsSince != f.postPages {
		t.lists, t.listsSince = 0, f.postPages
	}
	t.lists++
	return t.lists <= maxLists
}

// record notes how a link turned out.
func (f *frontier) record(l *lead, v verdict) {
	t := l.tally
	switch v {
	case fresh:
		t.hits, t.passed = t.hits+1, 0
		f.hits++
		f.release(t, releasePerHit)
		return
	case repeated:
		t.repeats++
	case empty:
		t.empties++
	}
	if l.rank >= rumoured {
		f.blindMisses++
	}
}
