package score

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/truth"
)

const (
	// mostExamples is the most pages that the benchmark learns from.
	mostExamples = 5
	// minExamplePosts makes an example show where one post ends and the next
	// begins, as a person choosing examples would.
	minExamplePosts = 2
)

// WrapperPages returns a site's thread pages with labelled posts, in the order
// in which the wrapper benchmark takes them: its examples, then the others. The
// order is by a hash of the URL, so it favours no board, age or class.
func (r *Reference) WrapperPages(site string) []truth.Label {
	pages := slices.DeleteFunc(slices.Clone(r.Labels(site)), func(l truth.Label) bool {
		return l.Type != forum.ThreadPage || l.Variant || l.Echo || len(l.Posts) == 0
	})
	slices.SortStableFunc(pages, func(a, b truth.Label) int {
		return cmp.Compare(xxhash.Sum64String(a.URL), xxhash.Sum64String(b.URL))
	})
	var examples, others []truth.Label
	for _, page := range slices.CompactFunc(pages, func(a, b truth.Label) bool { return a.URL == b.URL }) {
		if len(examples) < mostExamples && len(page.Posts) >= minExamplePosts {
			examples = append(examples, page)
		} else {
			others = append(others, page)
		}
	}
	return append(examples, others...)
}
