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

// maxRevisions is how often a site is read again under a better model.
const maxRevisions = 2

// examine observes and resolves the site's pages, lets the result mend the
// models, and measures the crawls. held is the worker of a site that has only one chunk.
func (s *site) examine(ctx context.Context, held *loader) error {
	work := func(f func(*loader) error) error {
		if held != nil {
			return f(held)
		}
		return s.withWorker(ctx, f)
	}
	for ; ; s.readings++ {
		if err := s.observe(ctx, held); err != nil {
			return err
		}
		var revised []forum.Model
		err := work(func(l *loader) (err error) {
			if err := s.resolve(ctx); err != nil || s.reader == nil {
				return err
			}
			if revised, err = s.revise(ctx); err != nil || revised != nil {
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
		s.models = revised
		s.facts.Close()
	}
}

func (s *site) observe(ctx context.Context, held *loader) error {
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
	s.findings, err = resolve.Run(s.log, options, func(_ int, f *fact.Fact) error { return facts.Add(f) })
	return err
}

// revise returns better models, or nil if the site's are final.
func (s *site) revise(ctx context.Context) ([]forum.Model, error) {
	if err := s.walk(); err != nil || s.readings == maxRevisions {
		return nil, err
	}
	return s.repairedModels(ctx)
}

// measure adds the site's metrics to extraRows.
func (s *site) measure(ctx context.Context, l *loader) error {
	if err := s.replay(ctx, l); err != nil {
		return err
	}
	return s.compareWrappers(ctx, l)
}
