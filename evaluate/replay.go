// Package evaluate lets a researcher set a crawl strategy of their own beside
// the built-in ones: replay each over a crawl.Archive with crawl.Run, and score
// the fetches against a truth file.
package evaluate

import (
	"github.com/threadmill/threadmill/crawl"
	"github.com/threadmill/threadmill/internal/measure/replay"
)

// A Method is a crawl strategy, with its name in the metrics table.
type Method struct {
	Name     string
	Strategy crawl.Strategy
}

// Methods returns the six built-in strategies, Threadmill's own first.
func Methods() []Method {
	var methods []Method
	for _, method := range replay.Methods() {
		methods = append(methods, Method(method))
	}
	return methods
}
