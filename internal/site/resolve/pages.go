package resolve

import "github.com/threadmill/threadmill/internal/page/observe"

// A pageTable holds what is known of each page, by its number.
type pageTable []pageState

type pageState struct {
	// cluster is a union-find link until flatten, and then the page's cluster.
	cluster uint32
	family  uint16
	// standing is an observe.Standing.
	standing uint8
	marks    marks
}

type marks uint8

const (
	// listed pages are the target of a row of an index.
	listed marks = 1 << iota
	// stray pages claim a thread that better pages show under another title.
	stray
	// split pages are stray, and stand where a page of that thread does.
	split
	// mixed pages show posts of other threads, and are none themselves.
	mixed
	// echoed pages show a thread in another layout than its own.
	echoed
	// moved pages were given to the cluster that owns their posts.
	moved
	// suspect pages look like search results.
	suspect
)

func newPageTable(pages int) pageTable {
	t := make(pageTable, pages)
	for i := range t {
		t[i].cluster = uint32(i)
	}
	return t
}

func (p pageState) is(m marks) bool { return p.marks&m != 0 }

func (p pageState) atLeast(s observe.Standing) bool { return observe.Standing(p.standing) >= s }

func (t pageTable) find(page int) int {
	for int(t[page].cluster) != page {
		t[page].cluster = t[t[page].cluster].cluster
		page = int(t[page].cluster)
	}
	return page
}

func (t pageTable) join(a, b int) {
	a, b = t.find(a), t.find(b)
	t[max(a, b)].cluster = uint32(min(a, b))
}

// flatten ends the joining. A page can then change its cluster alone.
func (t pageTable) flatten() {
	for page := range t {
		t[page].cluster = uint32(t.find(page))
	}
}

// families counts how the pages of each layout and URL shape turned out. That
// decides for those of them that share no post with another page.
type families struct {
	numbers map[uint64]uint16
	tallies []tally
}

type tally struct{ pages, views, echoes, mixed, listed int }

// maxFamilies bounds the memory on a site whose URLs all differ in shape. The
// rest share tally 0, which decides nothing.
const maxFamilies = 1 << 14

func newFamilies() families { return families{map[uint64]uint16{}, make([]tally, 1)} }

func (f *families) add(family uint64) uint16 {
	number, known := f.numbers[family]
	if !known && len(f.tallies) < maxFamilies {
		number = uint16(len(f.tallies))
		f.numbers[family], f.tallies = number, append(f.tallies, tally{})
	}
	f.tallies[number].pages++
	return number
}

func (f *families) of(p pageState) tally {
	if p.family == 0 {
		return tally{}
	}
	return f.tallies[p.family]
}

// minProof is how many pages of a family must agree before they speak for the rest.
const minProof = 2

// showsThreads reports a family of permalinks or of listed threads.
func (t tally) showsThreads() bool {
	proof := t.views + t.listed
	return proof >= minProof && proof > 4*t.mixed
}

// gathersPosts reports a family of search results or profiles.
func (t tally) gathersPosts() bool {
	return t.mixed >= minProof && t.mixed > t.views+t.listed && 4*t.mixed > t.pages
}

// isEcho reports a family of print views or the like.
func (t tally) isEcho() bool { return t.echoes >= minProof && 2*t.echoes > t.views }
