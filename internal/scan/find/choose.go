package find

import (
	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/internal/text/urls"
)

const (
	// minRecurrences is how many different pages make a shape a script's, and not chance.
	minRecurrences = 5
	// minPaged is how many of a shape's pages must go on to a second. Articles and products seldom do.
	minPaged = 3
	// A shape is a list's, such as a shop's categories, if more than one in so many of its pages go on.
	listsPagedOneIn = 2
	// A directory is a forum's own if at least one in so many of its URLs is a thread.
	threadsOneIn = 10
)

// A chooser picks the likely discussions among a batch of URLs, by each one's
// words and by what its host's other URLs have in common with it.
type chooser struct {
	notes       []note
	shapes      []shape
	directories []directory
	hosts       []host
	// numbers finds a shape, a directory or a host by its hash.
	numbers map[uint64]int32
	// seen has the hashes of the threads, boards or articles met, with whether a later page was.
	seen map[uint64]bool
}

// A note is what is kept of one URL.
type note struct {
	shape, directory int32
	strength         strength
	isIndex          bool // a board, or a front page
}

// A shape is the URLs that one script of a host makes.
type shape struct {
	host                   int32
	pages, numbered, paged int32 // counting a page's later pages with it
	faint, worded          int32
}

// A directory is a host's top folder, or the files beside those.
type directory struct {
	host          int32
	urls, threads int32
}

type host struct {
	forumURLs, threadURLs int32
	hasThreads            bool
}

func newChooser() *chooser {
	return &chooser{numbers: map[uint64]int32{}, seen: map[uint64]bool{}}
}

// numberIn returns the place in list of the item with the given name, which it adds if need be.
func numberIn[T any](c *chooser, list *[]T, name string, fresh T) int32 {
	hash := xxhash.Sum64String(name)
	number, known := c.numbers[hash]
	if !known {
		number, *list = int32(len(*list)), append(*list, fresh)
		c.numbers[hash] = number
	}
	return number
}

// skip holds the place of a row that cannot be chosen.
func (c *chooser) skip() { c.notes = append(c.notes, note{strength: useless}) }

func (c *chooser) add(url string) {
	clue := clueOf(url)
	if clue.strength == useless {
		c.skip()
		return
	}
	site, first := urls.Site(url), clue.address.First
	hostNumber := numberIn(c, &c.hosts, site, host{})
	n := note{
		shape:     numberIn(c, &c.shapes, site+" shape "+urls.Outline(first), shape{host: hostNumber}),
		directory: numberIn(c, &c.directories, site+" directory "+topDirectory(first), directory{host: hostNumber}),
		strength:  clue.strength,
		isIndex:   clue.address.Kind == urls.Board || urls.NamesForum(first) || urls.SameDocument(first, urls.Origin(first)+"/"),
	}
	c.notes = append(c.notes, n)
	c.directories[n.directory].urls++
	h, s := &c.hosts[hostNumber], &c.shapes[n.shape]
	h.forumURLs += count(clue.strength == inForum)
	h.threadURLs += count(clue.strength == forThread)
	key := xxhash.Sum64String(site + clue.address.Key())
	paged, known := c.seen[key]
	if !known {
		s.pages++
		s.numbered += count(clue.numbered)
		s.faint += count(clue.strength == faint)
		s.worded += count(clue.strength == forThread)
	}
	s.paged += count(clue.address.Later() && !paged)
	c.seen[key] = paged || clue.address.Later()
}

func count(is bool) int32 {
	if is {
		return 1
	}
	return 0
}

func topDirectory(url string) string {
	directory := urls.Directory(url)
	for i := 1; i < len(directory); i++ {
		if directory[i] == '/' {
			return directory[:i+1]
		}
	}
	return "/"
}

// showsThreads reports whether a shape's pages are likely threads, whatever the words of each.
func (s shape) showsThreads(h host) bool {
	most := func(count int32) bool { return 2*count > s.pages }
	switch {
	case s.pages < minRecurrences:
		return false
	case most(s.worded), most(s.faint) && most(s.numbered):
		return true
	case s.paged >= minPaged && listsPagedOneIn*s.paged <= s.pages:
		return most(s.numbered) || most(s.faint)
	}
	// The host has a forum, and no word tells which its threads are.
	return h.forumURLs >= minRecurrences && h.threadURLs == 0 && (most(s.numbered) || most(s.faint))
}

// choose appends to chosen whether each URL that was added is, and empties the chooser.
func (c *chooser) choose(chosen []bool) []bool {
	isThread := func(n note) bool {
		if n.strength <= against {
			return false
		}
		s := c.shapes[n.shape]
		return n.strength == forThread || s.showsThreads(c.hosts[s.host])
	}
	for _, n := range c.notes {
		if isThread(n) {
			c.directories[n.directory].threads++
		}
	}
	for _, d := range c.directories {
		if d.threads >= minRecurrences {
			c.hosts[d.host].hasThreads = true
		}
	}
	besideThreads := func(n note) bool {
		d, isList := c.directories[n.directory], n.isIndex || c.shapes[n.shape].paged > 0
		return isList && c.hosts[d.host].hasThreads || d.threads >= minRecurrences && threadsOneIn*d.threads >= d.urls
	}
	for _, n := range c.notes {
		chosen = append(chosen, n.strength >= inForum || isThread(n) || n.strength > against && besideThreads(n))
	}
	*c = *newChooser()
	return chosen
}
