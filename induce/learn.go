package induce

import (
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/urls"
	"github.com/threadmill/threadmill/tree"
)

// Learn returns a model for each forum that the pages of one site show.
func Learn(pages []*tree.Page) []forum.Model {
	if len(pages) == 0 {
		return nil
	}
	return []forum.Model{{Version: forum.ModelVersion, Site: urls.Site(pages[0].URL), BasePath: "/", SampledPages: len(pages)}}
}

// More takes the pages of the last round and returns the URLs of the next.
func (s *Sampler) More(pages []*tree.Page) []string { return nil }
