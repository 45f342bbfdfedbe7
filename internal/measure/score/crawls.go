package score

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/truth"
	"github.com/threadmill/threadmill/internal/output/table"
)

// A Crawl is what one strategy fetched from one forum.
type Crawl struct {
	Method string
	// Fetches are the archived URLs, in order.
	Fetches []string
	// LearnPages is the pages that it learned from, and Missing the links that
	// it tried and the archive lacks. Neither is among the fetches.
	LearnPages, Missing int
}

// An EntryTrial is one search for the entry page.
type EntryTrial struct {
	Method, Start string
	// Found is empty if the method gave no answer.
	Found   string
	Fetches int
}

// Replays holds all that was replayed on one forum.
type Replays struct {
	Site string
	// BasePath is empty if the crawls cover the whole site.
	BasePath string
	// Pages are the run's own labels, which serve where there is no truth.
	Pages   []truth.Label
	Crawls  []Crawl
	Entries []EntryTrial
}

// Replays scores the crawls and entry trials of one forum.
func (r *Reference) Replays(replays Replays) []table.Metric {
	m := bestCrawlMap(under(replays.BasePath, r.Labels(replays.Site)), replays.Pages)
	if m.threadPages == 0 {
		return []table.Metric{Skipped(replays.Site, replays.BasePath, TooFewPages)}
	}
	s := sheet{pattern: table.Metric{Site: replays.Site, BasePath: replays.BasePath, Basis: m.basis}}
	for _, crawl := range replays.Crawls {
		s.about(TaskCrawl, crawl.Method)
		m.scoreFetches(&s, crawl.Fetches)
		s.count(LearnPages, crawl.LearnPages)
		s.count(MissingLinks, crawl.Missing)
	}
	m.scoreEntries(&s, replays.Entries)
	return s.rows
}

// Crawl scores a list of fetches against the truth about a site. It gives no
// rows if the truth has no thread page there.
func (r *Reference) Crawl(site string, fetches []string) []table.Metric {
	s := sheet{pattern: table.Metric{Site: site, Task: TaskCrawl, Basis: Measured}}
	newCrawlMap(r.Labels(site), Measured).scoreFetches(&s, fetches)
	return s.rows
}

func under(basePath string, labels []truth.Label) []truth.Label {
	prefix := strings.Trim(basePath, "/")
	if prefix == "" {
		return labels
	}
	return slices.DeleteFunc(slices.Clone(labels), func(label truth.Label) bool {
		_, rest, _ := strings.Cut(label.URL, "://")
		_, path, _ := strings.Cut(rest, "/")
		rest, ok := strings.CutPrefix(path, prefix)
		return !ok || rest != "" && !strings.ContainsAny(rest[:1], "/?")
	})
}

func (m *crawlMap) scoreFetches(s *sheet, fetches []string) {
	if m.threadPages == 0 {
		return
	}
	useful, threads := map[identity]bool{}, map[string]bool{}
	threadPages, points := 0, 0
	for i, url := range fetches {
		if id, ok := m.pages[urlKey(url)]; ok && !useful[id] {
			if useful[id] = true; id.kind == forum.ThreadPage {
				threadPages++
				threads[id.thread()] = true
			}
		}
		if done := i + 1; done >= curveStep(points, m.threadPages) || done == len(fetches) {
			s.point(done, float64(threadPages)/float64(m.threadPages))
			points++
		}
	}
	s.share(Coverage, threadPages, m.threadPages)
	s.share(CoverageThreads, len(threads), m.threads)
	s.share(Effectiveness, threadPages, len(fetches))
	s.share(EffectivenessThreads, len(threads), len(fetches))
	s.share(EffectivenessBest, m.threadPages, m.threadPages+m.indexPages)
	s.share(UsefulFetches, len(useful), len(fetches))
	s.count(Fetches, len(fetches))
	s.count(TargetPages, m.threadPages)
}

// curveTenths places the points of a curve, in tenths of the forum's thread
// pages. They are dense where a good crawl ends. Since every forum's nth point
// stands at the same share of its size, the curves of many can be averaged.
var curveTenths = []int{1, 2, 3, 4, 6, 8, 10, 12, 14, 17, 20, 25, 30, 40, 50, 60, 80, 100, 130, 160, 200, 250, 320}

// curveStep returns the fetches at a point. Past curveTenths they double.
func curveStep(point, threadPages int) int {
	last := len(curveTenths) - 1
	tenths := curveTenths[min(point, last)] << max(0, point-last)
	return (tenths*threadPages + 9) / 10
}
