// Package induce learns a model of each forum on a site from a sample of its
// pages, with no labels: its URL rules and regexes, and the wrappers for its
// posts. It does no I/O and starts no goroutines.
package induce

import (
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/tree"
)

// Learn returns a model for each forum that the pages of one site show, in the
// order of their base paths, and none if the site has no forum. One page is
// enough, but regexes that reach a whole forum need its entry, a few boards and
// a few threads: a [Sampler] chooses them. The order of the pages does not matter.
func Learn(pages []*tree.Page) []forum.Model { return fit.Learn(pages) }

// A Sampler chooses the pages of one site to learn from. Its memory is bounded,
// and its choice does not depend on the order of the URLs or on repeats. The
// zero value is ready to use.
type Sampler struct{ sampler fit.Sampler }

// Add offers the URL of a page that the caller can supply.
func (s *Sampler) Add(url string) { s.sampler.Add(url) }

// Sample returns the URLs to learn from first, as they were added: all of a
// small site, and otherwise some of each URL shape, more of the common ones.
// [Sampler.More] then names the pages that complete the sample.
func (s *Sampler) Sample() []string { return s.sampler.Sample() }

// More takes the pages that were added to the sample since the last call, and
// returns the URLs that should be added next: the entry, some boards, some of
// the threads that those list, and later pages of both. It names no permalinks
// or sort orders, no URL twice, and nothing once it has enough. The caller
// skips the URLs that it cannot supply. Three rounds complete a sample.
func (s *Sampler) More(pages []*tree.Page) []string { return s.sampler.More(pages) }
