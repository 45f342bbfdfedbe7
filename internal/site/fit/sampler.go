package fit

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/internal/text/urls"
)

const (
	// poolSize is how many URLs a Sampler keeps. A shape with a thousandth of
	// a site's pages is still likely to be among them.
	poolSize = 4096
	// samplePages is the size of the first sample of a host with one forum.
	samplePages = 64
	// A host with several large directories may have a forum in each, and gets
	// pagesPerDirectory more for every further one, up to maxSamplePages.
	pagesPerDirectory = 16
	maxSamplePages    = 256
	// minDirectoryShare is the share of a host's URLs that makes a directory large.
	minDirectoryShare = 0.02
)

// A Sampler chooses the pages of one site to learn from. Its memory is bounded,
// and its choice does not depend on the order of the URLs or on repeats. The
// zero value is ready to use.
type Sampler struct {
	pool []candidate
	full bool
	// cutoff is the highest hash that can still enter a full pool.
	cutoff uint64
	rounds rounds
}

type candidate struct {
	hash uint64
	url  string
}

// Add offers the URL of a page that the caller can supply.
func (s *Sampler) Add(url string) {
	hash := xxhash.Sum64String(urls.Key(url))
	if s.full && hash > s.cutoff {
		return
	}
	s.pool = append(s.pool, candidate{hash, strings.Clone(url)})
	if len(s.pool) >= 2*poolSize {
		s.compact()
	}
}

// compact keeps the lowest hashes, each once.
func (s *Sampler) compact() {
	slices.SortFunc(s.pool, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.url, b.url))
	})
	s.pool = slices.CompactFunc(s.pool, func(a, b candidate) bool { return a.hash == b.hash })
	if len(s.pool) >= poolSize {
		s.pool = s.pool[:poolSize]
		s.full, s.cutoff = true, s.pool[poolSize-1].hash
	}
}

// Sample returns the URLs to learn from first, as they were added: all of a
// small site, and otherwise some of each URL shape, more of the common ones.
// [Sampler.More] then names the pages that complete the sample.
func (s *Sampler) Sample() []string {
	s.compact()
	directories := s.largeDirectories()
	budget := min(samplePages+pagesPerDirectory*max(len(directories)-1, 0), maxSamplePages)

	groups, sizes := make([]string, len(s.pool)), map[string]int{}
	for i, c := range s.pool {
		if directory := topDirectory(c.url); directories[directory] {
			groups[i] = directory
		}
		groups[i] += urls.Shape(c.url)
		sizes[groups[i]]++
	}
	// Places are shared out as seats are by highest averages. The root keeps
	// thousands of login URLs from crowding out a few dozen boards.
	order, claims, taken := make([]int, len(s.pool)), make([]float64, len(s.pool)), map[string]int{}
	for i, group := range groups {
		taken[group]++
		order[i], claims[i] = i, math.Cbrt(float64(sizes[group]))/float64(taken[group])
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(claims[b], claims[a]) })
	var sample []string
	for _, i := range order[:min(budget, len(order))] {
		sample = append(sample, s.pool[i].url)
	}
	return sample
}

func (s *Sampler) largeDirectories() map[string]bool {
	counts, large := map[string]int{}, map[string]bool{}
	for _, c := range s.pool {
		counts[topDirectory(c.url)]++
	}
	for directory, count := range counts {
		if count >= pagesPerDirectory && float64(count) >= minDirectoryShare*float64(len(s.pool)) {
			large[directory] = true
		}
	}
	return large
}

// topDirectory returns the first directory in a URL's path, or "/".
func topDirectory(url string) string {
	_, target := urls.Split(url)
	path, _, _ := strings.Cut(target, "?")
	return path[:strings.IndexByte(path[1:], '/')+2]
}
