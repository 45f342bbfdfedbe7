// Package replay runs crawl strategies over a site's archived links.
package replay

import "github.com/threadmill/threadmill/crawl"

// A Method is a crawl strategy, with its name in the metrics table.
type Method struct {
	Name     string
	Strategy crawl.Strategy
}

// Methods returns the built-in strategies, Threadmill's own first.
func Methods() []Method {
	return []Method{
		{"threadmill", crawl.Threadmill{}},
		{"focus", crawl.FoCUS{}},
		{"irobot", crawl.IRobot{}},
		{"bfc", crawl.BFC{}},
		{"keyword", crawl.Keyword{}},
		{"bfs", crawl.BFS{}},
	}
}
