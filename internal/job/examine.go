package job

import (
	"context"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/site/merge"
	"github.com/threadmill/threadmill/internal/site/resolve"
)

// maxRepairs is how often a site is read again under mended regexes.
const maxRepairs = 2

// A contest is that between learned models which failed a check and their runner-up.
type contest struct {
	// first is nil until the runner-up is tried.
	first   []forum.Model
	quality float64
	// posts keeps a model from winning by finding too little to be checked.
	posts   int
	decided bool
}

// examine observes and resolves the site's pages, lets the result mend the
// models, and measures the crawls. held is the worker of a site that has only one chunk.
func (s *site) examine(ctx context.Context, held *loader) error {
	work := func(f func(*loader) error) error {
		if held != nil {
			return f(held)
		}
		return s.withWorker(ctx, f)
	}
	var rivals contest
	for ; ; s.readings++ {
		if err := s.observe(ctx, held); err != nil {
			return err
		}
		var revised []forum.Model
		err := work(func(l *loader) (err error) {
			if err := s.resolve(ctx); err != nil || s.reader == nil {
				return err
			}
			if revised, err = s.revise(ctx, l, &rivals); err != nil || revised != nil {
				return err
			}
			return s.measure(ctx, l)
		})
		if err != nil || revised == nil {
			return err
		}
		if s.reader, err = observe.New(revised); err != nil {
			return err
		}
		s.models, s.samplePosts = revised, nil
		s.facts.Close()
	}
}

func (s *site) observe(ctx context.Context, held *loader) error {
	if s.reader != nil && s.captures.URLs >= observe.FewPages {
		s.reader.Remember(s.memo)
	}
	if held != nil {
		return s.readWhole(ctx, held)
	}
	return s.readInChunks(ctx)
}

func (s *site) newSorter(ctx context.Context) *extsort.Sorter {
	return extsort.New(ctx, s.chunkBytes(), s.tempDir)
}

// isRuled reports whether the user gave the site's models.
func (s *site) isRuled() bool { return s.job.models[s.captures.Name] != nil }

// resolve turns the log into facts, and empties it.
func (s *site) resolve(ctx context.Context) (err error) {
	defer s.log.Close()
	facts := merge.Facts{Sorter: s.facts}
	options := resolve.Options{Pages: int(s.captures.HTML), Ruled: s.isRuled(), NewSorter: func() *extsort.Sorter { return s.newSorter(ctx) }}
	s.audit = s.newAudit()
	s.findings, err = resolve.Run(s.log, options, func(_ int, f *fact.Fact) error {
		if s.reader != nil {
			s.audit.addPage(f)
		}
		return facts.Add(f)
	})
	if err != nil {
		return err
	}
	for _, model := range s.models {
		s.findings.Endings.Add(model)
	}
	return nil
}

// revise returns better models, or nil if the site's are final.
func (s *site) revise(ctx context.Context, l *loader, c *contest) ([]forum.Model, error) {
	if err := s.walk(); err != nil {
		return nil, err
	}
	if s.readings < maxRepairs && c.first == nil {
		if repaired, err := s.repairedModels(ctx); repaired != nil || err != nil {
			return repaired, err
		}
	}
	if err := s.check(ctx, l); err != nil || s.isRuled() || c.decided {
		return nil, err
	}
	switch quality := s.audit.quality(); {
	case c.first == nil && quality < 1:
		c.first, c.quality, c.posts = s.models, quality, s.audit.posts()
		return s.runnerUp(ctx, l)
	case c.first != nil && (quality <= c.quality || s.audit.posts() < c.posts/2):
		c.decided = true
		return c.first, nil
	}
	return nil, nil
}

// measure adds the site's metrics to extraRows.
func (s *site) measure(ctx context.Context, l *loader) error {
	if err := s.replay(ctx, l); err != nil {
		return err
	}
	return s.compareWrappers(ctx, l)
}
