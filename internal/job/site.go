package job

import (
	"context"
	"fmt"
	"strings"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/scan/spill"
	"github.com/threadmill/threadmill/internal/site/check"
	"github.com/threadmill/threadmill/internal/site/graph"
	"github.com/threadmill/threadmill/internal/site/merge"
	"github.com/threadmill/threadmill/internal/site/resolve"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

const (
	// siteOverhead is about what a waiting site's goroutine and buffers take.
	siteOverhead = 64 << 10
	// maxCachedStatuses bounds the cache of link targets, of which the few in a
	// forum's navigation recur on every page.
	maxCachedStatuses = 1 << 14
)

// A site is one host on its way from captures to rows.
type site struct {
	*partition
	captures *spill.Site

	// sample has the trees of the pages that were learned from.
	sample map[spill.Capture]*tree.Page
	// samplePosts has the posts of those that learning has read already.
	samplePosts map[*tree.Page]*post.Result
	// models is empty, and reader nil, unless the site has a forum.
	models []forum.Model
	reader *observe.Site
	// log has what each page shows, and facts what is left of that once it is resolved.
	log, facts *extsort.Sorter
	findings   *resolve.Findings
	audit      *audit
	// symptom says what the sample's pages with a thread's URL showed.
	symptom check.Symptom
	// walks has the replay of each model's regexes, or nil where there was none.
	walks []*graph.Walk
	// readings counts how often the pages were read before: a revised model reads them again.
	readings int
	// extraRows are pointers to the rows that do not come from the facts.
	extraRows []any
}

func (p *partition) newSite(captures *spill.Site) *site {
	return &site{partition: p, captures: captures}
}

// memoryHeld estimates what the site holds while it waits for its turn.
func (s *site) memoryHeld() int64 {
	if s.isOneChunk() {
		return siteOverhead + s.captures.Held + s.captures.PageBytes/2
	}
	return siteOverhead + s.captures.Held
}

// run reads the site, waits for its turn, writes its rows, and passes the turn on.
func (s *site) run(ctx context.Context, turn <-chan struct{}, next chan<- struct{}) error {
	s.log, s.facts = s.newSorter(ctx), s.newSorter(ctx)
	defer s.log.Close()
	defer s.facts.Close()
	defer s.captures.Close()
	if err := s.read(ctx); err != nil {
		return err
	}
	select {
	case <-turn:
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := s.write(ctx); err != nil {
		return err
	}
	close(next)
	return nil
}

// read learns the site's models and turns its pages into facts. A small site
// stays with one worker, which parses each page once for both.
func (s *site) read(ctx context.Context) error {
	err := s.withWorker(ctx, func(l *loader) error {
		defer s.releaseSample()
		if err := s.learn(ctx, l); err != nil || !s.hasRows() || !s.isOneChunk() {
			return err
		}
		return s.examine(ctx, l)
	})
	switch {
	case err != nil:
		return err
	case !s.hasRows():
		s.meter.done.Add(s.captures.Pages)
		return nil
	case s.isOneChunk():
		return nil
	}
	return s.examine(ctx, nil)
}

func (s *site) hasRows() bool { return s.reader != nil || s.AllPages }

// html returns the markup of the best capture of a URL, or "" if the site has
// no page there or it cannot be read.
func (s *site) html(ctx context.Context, l *loader, url string) (text string, err error) {
	c, err := s.captures.Lookup(url)
	if c == nil || !c.IsPage() {
		return "", err
	}
	err = l.load(ctx, []*spill.Capture{c}, func(c *spill.Capture, r *archive.Response, lost error) error {
		if lost != nil {
			s.losePage("extract", c, "the page was left out of the metrics", lost)
		} else {
			text = r.Text()
		}
		return nil
	})
	return text, err
}

// write emits the site's rows. It is called in the site's turn.
func (s *site) write(ctx context.Context) error {
	s.count()
	needScript := s.counts[countPagesNeedScript]
	emit := s.emitter()
	merger := merge.Site{Name: s.captures.Name, Models: s.models, Status: s.statusCache(), Emit: emit, Counts: s.counts}
	if s.hasRows() {
		merger.CutEnding, merger.Verdicts = s.findings.Endings.Cut, s.audit.verdicts()
		var err error
		if crash := guard(func() { err = merger.Run(s.facts.Sorted()) }); crash != nil {
			s.lose("extract", s.homeURL(), "the site's rows are incomplete: "+crash.Error())
		}
		if err != nil {
			return fmt.Errorf("site %s: %w", s.captures.Name, err)
		}
	}
	if n := s.counts[countPagesNeedScript] - needScript; n > 0 {
		s.addMetrics(score.NeedsJavaScript(s.captures.Name, int(n)))
	}
	if err := s.noteSilence(); err != nil {
		return err
	}
	if s.KeepPages {
		if err := s.withWorker(ctx, func(l *loader) error { return s.keepPages(ctx, l) }); err != nil {
			return err
		}
	}
	for _, row := range s.extraRows {
		if err := emit(row); err != nil {
			return err
		}
	}
	return nil
}

// emitter returns the function through which all the site's rows must go.
func (s *site) emitter() func(row any) error {
	emit := s.masked(s.parts.emit)
	if s.key == nil {
		return emit
	}
	return s.key.Filter(s.captures.Name, s.models, emit, func(name string) { s.counts[name+countSuffixWithheld]++ })
}

func (s *site) addMetrics(metrics ...table.Metric) {
	for i := range metrics {
		s.extraRows = append(s.extraRows, &metrics[i])
	}
}

func (s *site) homeURL() string { return "http://" + s.captures.Name + "/" }

// lose adds a row to the errors table.
func (s *site) lose(stage, url, message string) {
	row := &table.Error{URL: url, Stage: stage, Message: message}
	if c, _ := s.captures.Lookup(url); c != nil { // the place is only a help
		row.WARCFile, row.WARCOffset = c.File, &c.Offset
	}
	s.extraRows = append(s.extraRows, row)
}

// losePage adds a row to the errors table for a page that could not be read back.
func (s *site) losePage(stage string, c *spill.Capture, effect string, cause error) {
	s.noteLost(cause)
	s.extraRows = append(s.extraRows, &table.Error{
		WARCFile: c.File, WARCOffset: &c.Offset, URL: c.URL, Stage: stage, Message: effect + ": " + cause.Error(),
	})
}

// noteLost leaves the job unfinished if a page was lost to a failed read.
func (s *site) noteLost(lost error) {
	if input.Failed(lost) {
		s.fetchesFailed.Add(1)
	}
}

func (s *site) count() {
	if !s.mayBeForum() {
		return
	}
	s.counts[countSitesExamined]++
	if s.reader == nil {
		s.counts[countPagesNoForum] += s.captures.Pages
		return
	}
	s.counts[countForumSites]++
	s.counts[countPagesOnForums] += s.captures.Pages
}

// statusCache returns a function that gives the archived status of a link's
// target, or 0.
func (s *site) statusCache() func(url string) (int, error) {
	statuses := map[string]int{}
	return func(url string) (int, error) {
		status, known := statuses[url]
		if known || urls.Site(url) != s.captures.Name {
			return status, nil
		}
		c, err := s.captures.Lookup(url)
		if c != nil {
			status = c.Status
		}
		if len(statuses) == maxCachedStatuses {
			clear(statuses)
		}
		statuses[strings.Clone(url)] = status // url would pin all its page's links
		return status, err
	}
}
