package job

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/scan/spill"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/site/resolve"
	"github.com/threadmill/threadmill/tree"
)

const (
	// maxChunkBytes is the most markup in a chunk. It is a tenth of a second's
	// work, which lets even a small forum use every core.
	maxChunkBytes = 16 << 20
	// captureBytes is what each capture counts for beyond its markup.
	captureBytes = 1 << 10
)

func (j *job) chunkBytes() int64 { return min(j.Memory/8/int64(j.Workers), maxChunkBytes) }

func (s *site) isOneChunk() bool {
	return s.captures.PageBytes+s.captures.HTML*captureBytes <= s.chunkBytes()
}

// A chunk is consecutive HTML responses of a site. first is the number of the
// first among all of them.
type chunk struct {
	first    int
	captures []*spill.Capture
}

// chunks cuts the site's HTML responses into lists of about the given weight.
// An error is the last value.
func (s *site) chunks(limit int64) iter.Seq2[chunk, error] {
	return func(yield func(chunk, error) bool) {
		var next chunk
		var weight int64
		for entry, err := range s.captures.All() {
			if err != nil {
				yield(chunk{}, err)
				return
			}
			if !entry.HTML {
				continue
			}
			next.captures, weight = append(next.captures, &entry.Capture), weight+captureBytes
			if entry.IsPage() && s.reader != nil {
				weight += entry.Size
			}
			if weight > limit {
				if !yield(next, nil) {
					return
				}
				next, weight = chunk{first: next.first + len(next.captures)}, 0
			}
		}
		if len(next.captures) > 0 {
			yield(next, nil)
		}
	}
}

// readWhole reads a small site straight into its log.
func (s *site) readWhole(ctx context.Context, l *loader) error {
	for chunk, err := range s.chunks(s.chunkBytes()) {
		if err == nil {
			_, err = s.readChunk(ctx, l, chunk, s.log)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readInChunks shares a large site among the workers. Each chunk's sorted facts
// become a file in the work folder, which a resumed job does not write again.
func (s *site) readInChunks(ctx context.Context) error {
	dir := s.chunkDir + "/" + digest(s.captures.Name, s.models, s.chunkBytes())
	existing, err := listSizes(s.work, dir)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cap(s.workers))
	var names []*string
	var listErr error
	for chunk, err := range s.chunks(s.chunkBytes()) {
		if listErr = err; err != nil || ctx.Err() != nil {
			break
		}
		name := new(fmt.Sprintf("%s/%d.facts", dir, len(names)))
		if names = append(names, name); existing[*name] > 0 {
			if s.readings == 0 {
				s.meter.done.Add(int64(len(chunk.captures)))
			}
			continue
		}
		group.Go(func() error {
			return s.withWorker(ctx, func(l *loader) error { return s.writeChunk(ctx, l, chunk, name) })
		})
	}
	interrupted := ctx.Err()
	if err := group.Wait(); err != nil || listErr != nil || interrupted != nil {
		return cmp.Or(err, listErr, interrupted)
	}
	for _, name := range names {
		s.log.AddRun(func() (extsort.File, error) { return s.work.Open(*name) })
	}
	return nil
}

// writeChunk changes the name of a chunk in which a read failed, so that the
// next run does not take it for done.
func (s *site) writeChunk(ctx context.Context, l *loader, chunk chunk, name *string) error {
	facts := extsort.New(ctx, 2*s.chunkBytes(), s.tempDir)
	defer facts.Close()
	failed, err := s.readChunk(ctx, l, chunk, facts)
	if err != nil {
		return err
	}
	if failed {
		*name += failedSuffix
	}
	file, err := s.work.Create(*name)
	if err != nil {
		return err
	}
	defer file.Abort()
	if err := extsort.NewRunWriter(file, extsort.ScanBlock).AddAll(facts.Sorted()); err != nil {
		return err
	}
	return file.Commit()
}

// readChunk adds the facts of each capture to sorter, and says whether a read failed.
func (s *site) readChunk(ctx context.Context, l *loader, chunk chunk, sorter *extsort.Sorter) (failed bool, err error) {
	log, numbers := resolve.Log{Sorter: sorter, First: chunk.first}, make(map[*spill.Capture]int, len(chunk.captures))
	add := func(c *spill.Capture, page *tree.Page, lost error) error {
		if c.IsPage() && s.readings == 0 {
			s.meter.done.Add(1)
		}
		return log.Add(numbers[c], s.factOf(c, page, lost))
	}
	var unparsed []*spill.Capture
	for i, c := range chunk.captures {
		numbers[c] = chunk.first + i
		if page := s.sample[*c]; page == nil && c.IsPage() && s.reader != nil {
			unparsed = append(unparsed, c)
		} else if err := add(c, page, nil); err != nil {
			return false, err
		}
	}
	err = l.load(ctx, unparsed, func(c *spill.Capture, r *archive.Response, lost error) error {
		s.noteLost(lost)
		failed = failed || input.Failed(lost)
		page, lost := parse(c, r, lost)
		if page != nil {
			defer page.Release()
		}
		return add(c, page, lost)
	})
	return failed, err
}

// factOf says what a capture shows. page is nil if it was not to be parsed, or is lost.
func (s *site) factOf(c *spill.Capture, page *tree.Page, lost error) *fact.Fact {
	seen := &fact.Fact{
		Source: fact.Source{
			URL: c.URL, Status: c.Status, CapturedAt: c.CapturedAt, Truncated: c.Truncated,
			File: c.File, Offset: c.Offset, Digest: c.Digest + uint64(c.Size),
		},
		Page: forum.Page{Type: forum.OtherPage},
	}
	if page != nil && s.reader != nil {
		lost = guard(func() {
			observed := s.pageReader(s.reader, page, s.samplePosts[page])
			if seen.Page, seen.Evidence = observed.Page, observed.Evidence; page.Cut() {
				seen.Truncated = true
				seen.Problem = fact.ErrCut.Error()
			}
		})
	}
	if seen.Thread != nil && c.OptOut {
		seen.Thread.OptOut = true
	}
	if s.key != nil {
		s.key.Prepare(&seen.Page)
	}
	if seen.Type == forum.OtherPage {
		seen.Links = forReplay(seen.Links)
	}
	if lost != nil {
		seen.Problem = "the page was skipped: " + lost.Error()
	}
	return seen
}

// forReplay keeps what a crawl needs of links that give no rows.
func forReplay(links []forum.Link) []forum.Link {
	links = slices.DeleteFunc(links, func(l forum.Link) bool { return !l.Internal })
	for i := range links {
		links[i].Anchor = ""
	}
	return links
}
