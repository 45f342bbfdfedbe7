package job

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/scan/spill"
	"github.com/threadmill/threadmill/internal/site/check"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/site/graph"
	"github.com/threadmill/threadmill/internal/site/merge"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

const (
	// minCheckedPages is the size below which a site's pages have only their own evidence.
	minCheckedPages = 3
	// rereadPages is how many thread pages, and how many others, are read afresh.
	rereadPages = 20
)

// An audit gathers the evidence for a site's checks.
type audit struct {
	check.Checks
	// threads and others are the pages to read afresh.
	threads, others probeSet
	results         []check.Result
}

func (s *site) newAudit() *audit {
	a := &audit{Checks: check.New(s.models), threads: probeSet{size: rereadPages}, others: probeSet{size: rereadPages}}
	for _, tally := range a.Checks {
		tally.SetSymptom(s.symptom)
	}
	return a
}

func (a *audit) addPage(f *fact.Fact) {
	a.Of(f.BasePath).AddPage(f)
	switch {
	case f.Status != http.StatusOK || f.Echo || f.Truncated:
	case len(f.Posts) > 0:
		a.threads.offer(f.URL)
	case f.Type == forum.OtherPage && f.Standing == 0 && a.others.wants(f.URL) && urls.Parse(f.URL, "").Kind != urls.Aside:
		a.others.offer(f.URL)
	}
}

// quality returns the lowest among the forums that failed a check, or 1.
func (a *audit) quality() float64 {
	lowest := 1.0
	for _, r := range a.results {
		if r.Failed {
			lowest = min(lowest, *r.Quality)
		}
	}
	return lowest
}

func (a *audit) posts() (n int) {
	for _, tally := range a.Checks {
		n += tally.Posts()
	}
	return n
}

// check runs the checks that need more than one page at a time, and weighs them all.
func (s *site) check(ctx context.Context, l *loader) error {
	a := s.audit
	if s.captures.URLs >= minCheckedPages {
		if err := a.AddThreads(s.facts, s.models, s.findings.Endings.Cut); err != nil {
			return err
		}
		for i, probes := range []probeSet{a.threads, a.others} {
			if err := s.eachProbe(ctx, l, probes, func(p *tree.Page) { a.Reread(p, s.reader, i == 0); p.Release() }); err != nil {
				return err
			}
		}
		if err := s.checkWalks(); err != nil {
			return err
		}
	}
	for _, tally := range a.Checks {
		a.results = append(a.results, tally.Result())
	}
	return nil
}

// eachProbe passes over the pages that are lost or cause a panic, which reading them has reported.
func (s *site) eachProbe(ctx context.Context, l *loader, probes probeSet, visit func(*tree.Page)) error {
	var captures []*spill.Capture
	for _, probe := range probes.lowest {
		c, err := s.captures.Lookup(probe.url)
		if err != nil {
			return err
		}
		if c != nil && c.IsPage() && !slices.ContainsFunc(captures, func(held *spill.Capture) bool { return *held == *c }) {
			captures = append(captures, c)
		}
	}
	return l.load(ctx, captures, func(c *spill.Capture, r *archive.Response, lost error) error {
		s.noteLost(lost)
		if page, _ := parse(c, r, lost); page != nil {
			_ = guard(func() { visit(page) })
		}
		return nil
	})
}

// checkWalks compares each replay with one that follows every link, since an
// archive may lack the indexes that would lead to its threads.
func (s *site) checkWalks() error {
	var all *graph.Graph
	for i, walk := range s.walks {
		if walk == nil || walk.Fetches == 0 {
			continue
		}
		linked, missed := walk.Reached.ThreadPages, ""
		if walk.All.ThreadPages-linked > walk.All.ThreadPages/20 {
			var err error
			if all == nil {
				if all, err = s.linkGraph(true); err != nil {
					return err
				}
				defer all.Close()
			}
			if linked, missed, err = s.replayer(all, i).Listed(s.models[i].URLs.Entry, walk); err != nil {
				return err
			}
		}
		s.audit.Checks[i].AddWalk(walk, linked, missed)
	}
	return nil
}

// runnerUp returns the models with other wrappers for the forums that failed a
// check: those learned from the pages that were read afresh or, if they are the
// same, none, so that each page is read by itself. It returns nil if no forum has a runner-up.
func (s *site) runnerUp(ctx context.Context, l *loader) ([]forum.Model, error) {
	pages := make([][]*tree.Page, len(s.models))
	err := s.eachProbe(ctx, l, s.audit.threads, func(p *tree.Page) {
		if i := s.forumOf(p.URL); i >= 0 {
			pages[i] = append(pages[i], p)
		}
	})
	var models []forum.Model
	for i, result := range s.audit.results {
		if !result.Disputed && !result.Misread {
			continue
		}
		slices.SortFunc(pages[i], func(a, b *tree.Page) int { return strings.Compare(a.URL, b.URL) })
		var templates []forum.Template
		if guard(func() { templates = post.Learn(pages[i]) }) != nil || templates == nil || sameWrappers(templates, s.models[i].Templates) {
			// Pages that are read by themselves cannot be disputed, so that alone proves nothing.
			if templates = nil; !result.Misread || s.models[i].Templates == nil {
				continue
			}
		}
		if models == nil {
			models = slices.Clone(s.models)
		}
		models[i].Templates = templates
	}
	return models, err
}

func sameWrappers(a, b []forum.Template) bool {
	return slices.EqualFunc(a, b, func(x, y forum.Template) bool {
		return reflect.DeepEqual(x.Posts, y.Posts) && reflect.DeepEqual(x.Opening, y.Opening) && reflect.DeepEqual(x.Comments, y.Comments)
	})
}

// verdicts returns what the checks say, for each model.
func (a *audit) verdicts() (verdicts []merge.Verdict) {
	for _, r := range a.results {
		verdicts = append(verdicts, merge.Verdict{Quality: r.Quality, Warnings: r.Warnings, Failed: r.Failed, CountsOpening: r.CountsOpening})
	}
	return verdicts
}

// noteSilence adds a row for a site that looks like a forum, and of which no model could be learned.
func (s *site) noteSilence() error {
	if s.reader != nil || !s.symptom.LooksLikeForum() {
		return nil
	}
	model, err := observe.FormatModels([]forum.Model{{Version: forum.ModelVersion, Site: s.captures.Name, BasePath: "/"}})
	s.counts[merge.CountWarned]++
	s.extraRows = append(s.extraRows, &table.Site{Site: s.captures.Name, BasePath: "/", Model: strings.TrimSpace(string(model)), Warnings: []string{s.symptom.Warning()}})
	return err
}
