package fit

import (
	"cmp"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/site/graph"
)

// Listed returns how many thread pages a crawl could reach: those that it did,
// and those that some index lists which any link leads to. It names one that it
// missed. The graph must have all links.
func (r Replayer) Listed(entry string, walk *graph.Walk) (pages int, missed string, err error) {
	listed, counted := r.Graph.NewSet(), r.Graph.NewSet()
	_, err = r.Graph.Walk(graph.Crawl{Entry: entry, Holds: r.Holds, Follows: r.Holds, Fetched: func(n *graph.Node, _ bool) {
		if n.IsList || n.Type == forum.EntryPage {
			for _, target := range n.Links {
				listed.Add(target)
			}
		}
	}})
	if err != nil {
		return 0, "", err
	}
	pages = walk.Reached.ThreadPages
	err = r.Graph.Each(func(number int, n *graph.Node) {
		if n.Type == forum.ThreadPage && listed.Has(number) && r.Holds(n.URL) && !walk.Seen.Has(n.Original) && counted.Add(n.Original) {
			pages, missed = pages+1, cmp.Or(missed, n.URL)
		}
	})
	return pages, missed, err
}
