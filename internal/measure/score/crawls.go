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
		m.scoreFetches(&s, crawl.Fetches).learnedFrom(crawl.LearnPages)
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

func (m *crawlMap) scoreFetches(s *sheet, fetches []string) *CrawlScore {
	if m.threadPages == 0 {
		return nil
	}
	c := &CrawlScore{sheet: s, size: ForumSize{m.threadPages, m.threads, m.indexPages}}
	useful, threads := map[identity]bool{}, map[string]bool{}
	for _, url := range fetches {
		id, ok := m.pages[urlKey(url)]
		isNew := ok && !useful[id]
		isThreadPage := isNew && id.kind == forum.ThreadPage
		c.Fetch(isNew, isThreadPage, isThreadPage && !threads[id.thread()])
		if useful[id] = useful[id] || isNew; isThreadPage {
			threads[id.thread()] = true
		}
	}
	c.finish()
	return c
}

// A ForumSize counts the distinct pages that a crawl should fetch.
type ForumSize struct{ ThreadPages, Threads, IndexPages int }

// A CrawlScore scores one crawl, a fetch at a time.
type CrawlScore struct {
	sheet                                 *sheet
	size                                  ForumSize
	fetches, useful, threadPages, threads int
	points, lastPoint                     int
}

// NewCrawlScore prepares to score a crawl against the run's own page types.
func NewCrawlScore(site, basePath, method string, size ForumSize) *CrawlScore {
	pattern := table.Metric{Site: site, BasePath: basePath, Task: TaskCrawl, Method: method, Basis: Estimated}
	return &CrawlScore{sheet: &sheet{pattern: pattern}, size: size}
}

// Fetch counts a fetch, and whether it gave a new page, a new thread page and a new thread.
func (c *CrawlScore) Fetch(page, threadPage, thread bool) {
	if page {
		c.useful++
	}
	if threadPage {
		c.threadPages++
	}
	if thread {
		c.threads++
	}
	if c.fetches++; c.fetches >= curveStep(c.points, c.size.ThreadPages) {
		c.point()
	}
}

func (c *CrawlScore) point() {
	c.sheet.point(c.fetches, float64(c.threadPages)/float64(c.size.ThreadPages))
	c.points, c.lastPoint = c.points+1, c.fetches
}

// Rows ends the crawl, which learned from the given number of pages.
func (c *CrawlScore) Rows(learnPages int) []table.Metric {
	c.finish()
	c.learnedFrom(learnPages)
	return c.sheet.rows
}

// learnedFrom charges a page twice if both learning and the crawl fetched it.
func (c *CrawlScore) learnedFrom(pages int) {
	c.sheet.count(LearnPages, pages)
	c.sheet.share(EffectivenessAll, c.threadPages, c.fetches+pages)
}

func (c *CrawlScore) finish() {
	if c.fetches > c.lastPoint {
		c.point()
	}
	s := c.sheet
	s.share(Coverage, c.threadPages, c.size.ThreadPages)
	s.share(CoverageThreads, c.threads, c.size.Threads)
	s.share(Effectiveness, c.threadPages, c.fetches)
	s.share(EffectivenessThreads, c.threads, c.fetches)
	s.share(EffectivenessBest, c.size.ThreadPages, c.size.ThreadPages+c.size.IndexPages)
	s.share(UsefulFetches, c.useful, c.fetches)
	s.count(Fetches, c.fetches)
	s.count(TargetPages, c.size.ThreadPages)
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
