package job

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/scan/spill"
	"github.com/threadmill/threadmill/internal/site/check"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

const (
	// minProbedURLs is the size from which a site has some pages parsed even
	// though the gate saw nothing on it.
	minProbedURLs = 16
	// spilledProbeRanks makes the scan spill one in 32 of the pages that fail
	// the gate. Those are the probes of any large site, which so need no reread.
	spilledProbeRanks = math.MaxUint64 / 32
	// minProbes are parsed even if that takes rereading, which in Common Crawl
	// is a request each. If half a forum's pages show posts, six miss it once in 64.
	minProbes = 6
	// maxSampleRounds is how often the sampler may ask for more pages.
	maxSampleRounds = 3
	// sampleBytes bounds the markup in the first round, all of which a worker
	// holds as trees. A usual sample is under a quarter of it. Each later round
	// has roundBytes of its own, so that heavy pages cannot keep the entry out.
	sampleBytes, roundBytes = 28 << 20, 4 << 20
)

// probeRank orders a site's URLs at random, but the same way in every run.
func probeRank(url string) uint64 { return xxhash.Sum64String(urls.Key(url)) }

// mayBeForum reports whether any of the site's pages are worth parsing.
func (s *site) mayBeForum() bool {
	c := s.captures
	return c.PassedURLs > 0 || c.URLs >= minProbedURLs || c.URLs > 0 && s.examinesAll(c.Name)
}

// learn finds the site's models. Where most pages failed the gate, it first
// tries the others and some probes, to spare a site without a forum the rereading.
func (s *site) learn(ctx context.Context, l *loader) (err error) {
	c := s.captures
	switch {
	case !s.mayBeForum():
		return nil
	case s.job.models[c.Name] != nil:
		s.models = s.job.models[c.Name]
	case 2*c.PassedURLs >= c.URLs || s.examinesAll(c.Name):
		s.models, err = s.learnFromAll(ctx, l)
	default:
		if s.models, err = s.learnFromLikely(ctx, l); len(s.models) > 0 && len(s.sample) < c.URLs {
			likely := s.models
			if s.models, err = s.learnFromAll(ctx, l); len(s.models) == 0 {
				s.models = likely
			}
		}
	}
	if err != nil || len(s.models) == 0 {
		return err
	}
	var invalid error
	if crash := guard(func() { s.reader, invalid = observe.New(s.models) }); cmp.Or(crash, invalid) != nil {
		s.models, s.reader = nil, nil
		s.loseSite(cmp.Or(crash, invalid))
	}
	return nil
}

func (s *site) learnFromLikely(ctx context.Context, l *loader) ([]forum.Model, error) {
	var sampler fit.Sampler
	probes := probeSet{size: 2 * bits.Len(uint(s.captures.URLs))}
	for entry, err := range s.captures.All() {
		switch {
		case err != nil:
			return nil, err
		case !entry.Best || !entry.IsPage():
		case entry.Passed:
			sampler.Add(entry.URL)
		case s.captures.URLs >= minProbedURLs:
			probes.offer(entry.URL)
		}
	}
	if _, err := s.addToSample(ctx, l, append(sampler.Sample(), probes.urls()...), sampleBytes); err != nil {
		return nil, err
	}
	return s.learnFromSample(), nil
}

func (s *site) learnFromAll(ctx context.Context, l *loader) ([]forum.Model, error) {
	var sampler fit.Sampler
	for entry, err := range s.captures.All() {
		if err != nil {
			return nil, err
		}
		if entry.Best && entry.IsPage() {
			sampler.Add(entry.URL)
		}
	}
	wanted := sampler.Sample()
	for round := 0; len(wanted) > 0; round++ {
		pages, err := s.addToSample(ctx, l, wanted, sampleBytes+int64(round)*roundBytes)
		if err != nil {
			return nil, err
		}
		if round == maxSampleRounds || len(s.sample) == s.captures.URLs || guard(func() { wanted = sampler.More(pages) }) != nil {
			break
		}
	}
	return s.learnFromSample(), nil
}

// addToSample returns the trees of those URLs that the site has a page for, in
// order. It leaves out those that would take the sample past limit bytes.
func (s *site) addToSample(ctx context.Context, l *loader, wanted []string, limit int64) ([]*tree.Page, error) {
	if s.sample == nil {
		s.sample = map[spill.Capture]*tree.Page{}
	}
	var size int64
	for c := range s.sample {
		size += c.Size
	}
	var all, missing []*spill.Capture
	for _, url := range wanted {
		c, err := s.captures.Lookup(url)
		if err != nil {
			return nil, err
		}
		if c == nil || !c.IsPage() {
			continue
		}
		// No page may take more than a quarter of the room that is left.
		if _, held := s.sample[*c]; !held && (size == 0 || c.Size <= (limit-size)/4) {
			s.sample[*c], missing, size = nil, append(missing, c), size+c.Size
		}
		all = append(all, c)
	}
	err := l.load(ctx, missing, func(c *spill.Capture, r *archive.Response, lost error) error {
		if s.sample[*c], lost = parse(c, r, lost); lost != nil {
			s.losePage("learn", c, "the page was left out of learning", lost)
		}
		return nil
	})
	var pages []*tree.Page
	for _, c := range all {
		if page := s.sample[*c]; page != nil {
			pages = append(pages, page)
		}
	}
	return pages, err
}

// learnFromSample leaves out the pages that make learning panic.
func (s *site) learnFromSample() []forum.Model {
	var result fit.Result
	pages := slices.DeleteFunc(slices.Collect(maps.Values(s.sample)), func(p *tree.Page) bool { return p == nil })
	slices.SortFunc(pages, func(a, b *tree.Page) int { return cmp.Compare(a.URL, b.URL) })
	crash := guard(func() { result = s.learner(slices.Clone(pages)) })
	s.symptom = check.SymptomOf(pages, result.Models...)
	if crash == nil {
		s.samplePosts = result.Posts
		return result.Models
	}
	sound := slices.DeleteFunc(slices.Clone(pages), func(p *tree.Page) bool {
		err := guard(func() { s.learner([]*tree.Page{p}) })
		if err != nil {
			s.lose("learn", p.URL, "the page was left out of learning: "+err.Error())
		}
		return err != nil
	})
	if len(sound) < len(pages) {
		crash = guard(func() { result = s.learner(sound) })
	}
	if crash != nil {
		s.loseSite(crash)
	}
	s.samplePosts = result.Posts
	return result.Models
}

func (s *site) loseSite(cause error) {
	s.lose("learn", s.homeURL(), "no model of the site could be learned: "+cause.Error())
}

func (s *site) releaseSample() {
	for _, page := range s.sample {
		if page != nil {
			page.Release()
		}
	}
	s.sample, s.samplePosts = nil, nil
}

// A probeSet keeps the URLs of the lowest ranks.
type probeSet struct {
	size   int
	lowest []probe // in order
}

type probe struct {
	rank uint64
	url  string
}

// wants reports whether offer might keep a URL.
func (p *probeSet) wants(url string) bool {
	return len(p.lowest) < p.size || probeRank(url) <= p.lowest[p.size-1].rank
}

func (p *probeSet) offer(url string) {
	rank := probeRank(url)
	at, _ := slices.BinarySearchFunc(p.lowest, rank, func(held probe, rank uint64) int { return cmp.Compare(held.rank, rank) })
	if at < p.size {
		p.lowest = slices.Insert(p.lowest[:min(len(p.lowest), p.size-1)], at, probe{rank, url})
	}
}

func (p *probeSet) urls() (list []string) {
	for i, probe := range p.lowest {
		if i < minProbes || probe.rank < spilledProbeRanks {
			list = append(list, probe.url)
		}
	}
	return list
}
