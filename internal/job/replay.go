package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/crawl"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/replay"
	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/measure/truth"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/site/graph"
	"github.com/threadmill/threadmill/internal/site/merge"
)

const (
	// minReplayedPages is the fewest thread pages that give a crawl figure any
	// meaning: below it, one page is over 5% of coverage.
	minReplayedPages = 20
	// The baselines need a forum's link graph in memory. A worker may hold
	// maxGraphBytes of it in "run", which graphURLBytes a URL never comes under.
	// "evaluate" is asked for the figures, and allows more.
	maxGraphBytes, graphURLBytes = 48 << 20, 1 << 10
	evaluateFactor               = 25
	// The report names a forum where one fetch in manyCopies gives a thread's page again.
	manyCopies = 10
	// Each entry finder starts from one page in pagesPerStart, within these bounds.
	pagesPerStart, minStarts, maxStarts = 8, 5, 20
)

// A forumGraph is the archive of one forum, as the replay needs it.
type forumGraph struct {
	model       forum.Model
	scope       string
	holds       func(url string) bool
	pages       crawl.Archive
	labels      []truth.Label
	threadPages int
}

// replay adds the metrics of crawls over each forum's archived links.
func (s *site) replay(ctx context.Context, l *loader) error {
	graphs := make([]*forumGraph, len(s.models))
	for i, model := range s.models {
		graphs[i] = &forumGraph{model: model, scope: s.scopeOf(model), holds: s.replayer(nil, i).Holds}
	}
	skip, err := s.fillGraphs(ctx, l, graphs)
	if err != nil {
		return err
	}
	for i, walk := range s.walks {
		if walk != nil && walk.Copies >= minReplayedPages && walk.Copies*manyCopies >= walk.Fetches {
			s.addMetrics(score.Copies(s.captures.Name, graphs[i].scope))
		}
	}
	if skip == score.TooManyPages {
		return s.replayOnDisk()
	}
	for _, g := range graphs {
		if _, err := g.pages.Fetch(ctx, g.model.URLs.Entry); err != nil || g.threadPages < minReplayedPages || skip != "" {
			s.addMetrics(score.Skipped(s.captures.Name, g.scope, cmp.Or(skip, score.TooFewPages)))
			continue
		}
		replays := score.Replays{Site: s.captures.Name, BasePath: g.scope, Pages: g.labels}
		if crash := guard(func() { err = s.replayForum(ctx, g, &replays) }); crash != nil {
			s.extraRows = append(s.extraRows, &table.Error{URL: g.model.URLs.Entry, Stage: "replay", Message: "no crawl could be replayed: " + crash.Error()})
			continue
		} else if err != nil {
			return fmt.Errorf("site %s: replay: %w", s.captures.Name, err)
		}
		s.addMetrics(s.Reference.Replays(replays)...)
	}
	return nil
}

// replayOnDisk scores the two crawls that need no markup, for a site whose
// graph is too large for memory: by the regexes, and breadth first.
func (s *site) replayOnDisk() error {
	g, err := s.linkGraph(true)
	if err != nil {
		return err
	}
	defer g.Close()
	for i, model := range s.models {
		walk, r := s.walks[i], s.replayer(g, i)
		if walk == nil || walk.Fetches == 0 || walk.All.ThreadPages < minReplayedPages {
			s.addMetrics(score.Skipped(s.captures.Name, s.scopeOf(model), score.TooFewPages))
			continue
		}
		size := score.ForumSize{ThreadPages: walk.All.ThreadPages, Threads: walk.All.Threads, IndexPages: walk.All.IndexPages}
		own := score.NewCrawlScore(s.captures.Name, s.scopeOf(model), score.Own, size)
		bfs := score.NewCrawlScore(s.captures.Name, s.scopeOf(model), "bfs", size)
		counter := func(c *score.CrawlScore) func(*graph.Node, bool) {
			return func(n *graph.Node, isNew bool) {
				isThreadPage := isNew && n.Type == forum.ThreadPage
				c.Fetch(isNew, isThreadPage, isThreadPage && n.Page <= 1)
			}
		}
		if _, err := r.Walk(model.URLs, counter(own)); err != nil {
			return err
		}
		if _, err := g.Walk(graph.Crawl{Entry: model.URLs.Entry, Holds: r.Holds, Follows: r.Holds, Fetched: counter(bfs)}); err != nil {
			return err
		}
		s.addMetrics(slices.Concat(own.Rows(model.SampledPages), bfs.Rows(0))...)
		s.addMetrics(score.Skipped(s.captures.Name, s.scopeOf(model), score.TooManyPages))
	}
	return nil
}

func (s *site) isEvaluation() bool { return s.Reference != nil }

// fillGraphs returns the reason, if there is one, to replay none of the forums.
func (s *site) fillGraphs(ctx context.Context, l *loader, graphs []*forumGraph) (score.Skip, error) {
	factor := 1
	if s.isEvaluation() {
		factor = evaluateFactor
	}
	if s.captures.URLs < minReplayedPages {
		return score.TooFewPages, nil
	} else if s.captures.URLs > factor*maxGraphBytes/graphURLBytes {
		return score.TooManyPages, nil
	}
	var links []string
	lastName, size := "", 0
	for seen, err := range merge.Pages(s.facts.Sorted()) {
		if err != nil {
			return "", err
		}
		g := s.graphOf(graphs, seen.URL)
		if g == nil || seen.Status != http.StatusOK {
			continue
		}
		links = links[:0]
		for link, err := range seen.AllLinks {
			if err != nil {
				return "", err
			} else if link.Internal {
				links = append(links, link.URL)
			}
		}
		url, name := strings.Clone(seen.URL), cmp.Or(seen.CanonicalURL, seen.URL) // a fact's strings share one buffer
		label := g.label(url, seen, name == lastName)
		page := crawl.Page{URL: url, Status: seen.Status, Links: links, CapturedAt: seen.CapturedAt}
		page.HTML = func() (string, error) { return s.html(ctx, l, url) }
		if !s.isEvaluation() {
			page.Type = label.Type // quick, though it lends a baseline what the whole site taught
		}
		size -= g.pages.Size()
		g.pages.Add(page)
		if size += g.pages.Size(); size > factor*maxGraphBytes {
			return score.TooManyPages, nil
		}
		lastName = name
	}
	return "", s.addOtherResponses(graphs)
}

// addOtherResponses adds redirects, errors and files, which cost a fetch too.
func (s *site) addOtherResponses(graphs []*forumGraph) error {
	for entry, err := range s.captures.All() {
		if err != nil {
			return err
		}
		if g := s.graphOf(graphs, entry.URL); g != nil && entry.Best && !entry.IsPage() {
			g.pages.Add(crawl.PageOf(&archive.Response{URL: entry.URL, Status: entry.Status, Location: entry.Location}))
		}
	}
	return nil
}

func (s *site) graphOf(graphs []*forumGraph, url string) *forumGraph {
	if i := s.forumOf(url); i >= 0 {
		return graphs[i]
	}
	return nil
}

// label notes the run's own view of a page, which serves where there is no truth.
func (g *forumGraph) label(url string, seen *fact.Fact, isVariant bool) truth.Label {
	label := truth.Label{URL: url, Type: forum.PageType(strings.Clone(string(seen.Type))), Page: seen.Number, Variant: isVariant, Echo: seen.Echo}
	if seen.Board != nil {
		label.Board = truth.ID(strings.Clone(seen.Board.ID))
	}
	if seen.Thread != nil {
		label.Thread = truth.ID(strings.Clone(seen.Thread.ID))
	}
	if g.labels = append(g.labels, label); isCrawlTarget(label) {
		g.threadPages++
	}
	return label
}

func isCrawlTarget(l truth.Label) bool { return l.Type == forum.ThreadPage && !l.Variant && !l.Echo }

// replayForum runs every method in an evaluation, each learning for itself. In
// a plain run, which must be quick, Threadmill follows the job's own model and
// is charged with the job's sample.
func (s *site) replayForum(ctx context.Context, g *forumGraph, replays *score.Replays) error {
	options := crawl.Options{Start: g.model.URLs.Entry, LearnPages: s.LearnPages}
	for _, method := range replay.Methods() {
		given := 0
		switch {
		case s.isEvaluation() || method.Name == "bfs" || method.Name == "focus":
		case method.Name == score.Own:
			method.Strategy, given = crawl.ITF{URLs: g.model.URLs}, g.model.SampledPages
		default:
			continue
		}
		result, err := crawl.Run(ctx, method.Strategy, &g.pages, options)
		if err != nil && !errors.Is(err, crawl.ErrNoForum) {
			return err
		}
		missing := slices.DeleteFunc(result.Missing, func(url string) bool { return !g.holds(url) })
		replays.Crawls = append(replays.Crawls, score.Crawl{
			Method: method.Name, Fetches: result.Fetches, LearnPages: given + len(result.Samples), Missing: len(missing),
		})
	}
	if !s.isEvaluation() {
		return nil
	}
	return g.findEntries(ctx, options, replays)
}

// findEntries starts each finder from the same index and thread pages.
func (g *forumGraph) findEntries(ctx context.Context, options crawl.Options, replays *score.Replays) error {
	var starts []string
	for _, label := range g.labels {
		if isCrawlTarget(label) || label.Type == forum.IndexPage && !label.Variant && !label.Echo {
			starts = append(starts, label.URL)
		}
	}
	slices.SortFunc(starts, func(a, b string) int { return cmp.Compare(probeRank(a), probeRank(b)) })
	starts = starts[:min(max(len(starts)/pagesPerStart, minStarts), maxStarts)]
	for _, method := range []struct {
		name   string
		finder crawl.EntryFinder
	}{{score.Own, crawl.Threadmill{}}, {"focus", crawl.FoCUS{}}, {"baseline", crawl.EntryBaseline{}}} {
		for _, options.Start = range starts {
			found, result, err := crawl.FindEntry(ctx, method.finder, &g.pages, options)
			if err != nil && !errors.Is(err, crawl.ErrNoForum) {
				return err
			}
			replays.Entries = append(replays.Entries, score.EntryTrial{
				Method: method.name, Start: options.Start, Found: g.destination(ctx, found), Fetches: len(result.Samples),
			})
		}
	}
	return nil
}

// destination follows a redirect, since an answer that leads to the entry is right.
func (g *forumGraph) destination(ctx context.Context, url string) string {
	page, err := g.pages.Fetch(ctx, url)
	if err != nil {
		return url
	}
	return cmp.Or(page.Redirect, page.URL)
}
