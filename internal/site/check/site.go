package check

import (
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/site/merge"
	"github.com/threadmill/threadmill/tree"
)

// sampledThreads is how many threads of a site the checks merge. Threads are
// sorted by a hash, so the first are a fair sample.
const sampledThreads = 400

// AddThreads merges a sample of the threads among a site's facts.
func (c Checks) AddThreads(facts *extsort.Sorter, models []forum.Model, cut func(string, *forum.Post)) error {
	var posts []table.Post
	site := merge.Site{Models: models, CutEnding: cut, Counts: map[string]int64{}, Emit: func(row any) error {
		switch row := row.(type) {
		case *table.Post:
			posts = append(posts, *row)
		case *table.Thread:
			c.Of(row.BasePath).AddThread(row, posts)
			posts = posts[:0]
		}
		return nil
	}}
	return site.RunThreads(facts, sampledThreads*len(c))
}

// Reread reads a page afresh, with no model, and compares that with the model's reading.
func (c Checks) Reread(p *tree.Page, site *observe.Site, isThread bool) {
	if !isThread && len(c) == 1 { // the model's reading would only say whose page it is
		c[0].AskOther(p.URL, post.Guess(p).Posts)
		return
	}
	seen := site.Observe(p, nil)
	if t := c.Of(seen.BasePath); !isThread {
		t.AskOther(p.URL, post.Guess(p).Posts)
	} else if !slices.ContainsFunc(seen.Posts, func(p forum.Post) bool { return p.Method != "wrapper" && p.Method != "preset" }) {
		t.Compare(p.URL, seen.Posts, post.Guess(p).Posts)
	}
}
