package synth

import "iter"

// NonForum yields the pages of a site that has articles with comments and a
// shop, but no forum.
func NonForum(seed uint64) iter.Seq[Page] { return newNonForum(seed).Pages() }

func newNonForum(seed uint64) *Forum {
	f := New(Options{Seed: seed, Threads: 1, Layout: "divs"})
	f.closed = true
	return f
}

// Scattered yields one page from each of many sites, as a file of a web-wide
// crawl does. Three in four are thread pages, each with its forum; the others
// are articles and shops, with a nil forum. The options apply to every forum,
// and their seed counts up.
func Scattered(o Options, sites int) iter.Seq2[Page, *Forum] {
	return func(yield func(Page, *Forum) bool) {
		o := o
		o.Threads = 5
		for range sites {
			r := newRandom(o.Seed, ofCorpus, 0)
			var page Page
			var f *Forum
			if r.oneIn(4) {
				page = newNonForum(o.Seed).render(pick(&r, []route{{kind: article, id: 1}, {kind: shop, page: 1}}), false).Page
			} else {
				f = New(o)
				page = f.render(route{kind: threadFirst, id: 1 + r.below(o.Threads)}, false).Page
			}
			if !yield(page, f) {
				return
			}
			o.Seed++
		}
	}
}
