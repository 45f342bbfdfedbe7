package graph

import (
	"cmp"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A Set holds numbers of nodes.
type Set []uint64

// NewSet returns an empty set for the graph's nodes.
func (g *Graph) NewSet() Set { return make(Set, g.size/64+1) }

// Has reports whether the set holds a number.
func (s Set) Has(number int) bool { return s[number/64]&(1<<(number%64)) != 0 }

// Add adds a number, and reports whether it is new.
func (s Set) Add(number int) bool {
	isNew := !s.Has(number)
	s[number/64] |= 1 << (number % 64)
	return isNew
}

// A Crawl says where a replay starts, and which URLs it follows.
type Crawl struct {
	Entry string
	// Holds chooses the URLs of the forum, and Follows those of them that are fetched.
	Holds, Follows func(url string) bool
	// Fetched, if set, is told of each fetch, and whether it brought a page not seen before.
	Fetched func(n *Node, isNew bool)
}

// A Walk is the outcome of a crawl.
type Walk struct {
	// Fetched holds the nodes that were asked for, and Seen the originals of their pages.
	Fetched, Seen Set
	// All counts the distinct pages of the forum, and Reached those that were seen.
	All, Reached Counts
	// Fetches counts all requests, and Copies those that gave a thread's page once more.
	Fetches, Copies int
	// Dead counts those that gave no page of the forum and no redirect, such as DeadExample.
	Dead        int
	DeadExample string
}

// Counts are numbers of distinct pages. Threads counts first pages.
type Counts struct{ ThreadPages, Threads, IndexPages int }

func (c *Counts) add(n *Node) {
	switch n.Type {
	case forum.ThreadPage:
		if c.ThreadPages++; n.Page <= 1 {
			c.Threads++
		}
	case forum.IndexPage, forum.EntryPage:
		c.IndexPages++
	}
}

// Wasted counts the fetches that brought no new entry, index or thread page.
func (w *Walk) Wasted() int { return w.Fetches - w.Reached.ThreadPages - w.Reached.IndexPages }

// Walk replays a crawl, breadth first. It fetches nothing if the entry was not captured.
func (g *Graph) Walk(c Crawl) (*Walk, error) {
	w, followed := &Walk{Fetched: g.NewSet(), Seen: g.NewSet()}, g.NewSet()
	var queue []uint32
	entry := urls.Key(c.Entry)
	err := g.Each(func(number int, n *Node) {
		if !c.Holds(n.URL) {
			return
		}
		if n.Original == number {
			w.All.add(n)
		}
		if c.Follows(n.URL) {
			followed.Add(number)
		}
		if queue == nil && urls.Key(n.URL) == entry {
			queue = append(queue, uint32(number))
			w.Fetched.Add(number)
		}
	})
	for ; err == nil && len(queue) > 0; queue = queue[1:] {
		var n *Node
		if n, err = g.Node(int(queue[0])); err != nil {
			break
		}
		w.note(n, c.Fetched)
		for _, target := range n.Links {
			if (n.Redirect || followed.Has(target)) && w.Fetched.Add(target) {
				queue = append(queue, uint32(target))
			}
		}
	}
	return w, err
}

func (w *Walk) note(n *Node, fetched func(*Node, bool)) {
	isNew := w.Seen.Add(n.Original)
	if w.Fetches++; isNew {
		w.Reached.add(n)
	} else if n.Type == forum.ThreadPage {
		w.Copies++
	}
	if n.Type == forum.OtherPage && !n.IsList && !n.Redirect {
		w.Dead, w.DeadExample = w.Dead+1, cmp.Or(w.DeadExample, n.URL)
	}
	if fetched != nil {
		fetched(n, isNew && n.Type != forum.OtherPage)
	}
}
