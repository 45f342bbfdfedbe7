package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/rights"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/scan/spill"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// maxLoggedErrors is how many damaged records get a line in the log. All are
// in the errors table.
const maxLoggedErrors = 10

// tallyOfSite starts the name under which a spill counts a chosen site's pages.
const tallyOfSite = "pages of "

// scan writes a spill file for each of the shard's units that lacks one.
func (j *job) scan(ctx context.Context, units []unit) error {
	existing, err := listSizes(j.work, scanDir)
	if err != nil {
		return err
	}
	var todo []unit
	var resumed, total int64
	for i, u := range units {
		if !j.Shard.has(i) {
			continue
		}
		u.failedBefore = existing[u.name+failedSuffix] > 0
		if total += u.bytes; existing[u.name+spillSuffix] > 0 && !u.failedBefore {
			resumed += u.bytes
		} else {
			todo = append(todo, u)
		}
	}
	if resumed > 0 {
		j.Log.Info(fmt.Sprintf("resuming: %d%% of the input is scanned already", 100*resumed/total))
	}
	j.meter.begin(Scan, resumed, total)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(j.concurrency())
	for _, u := range todo {
		group.Go(func() error { return j.scanUnit(ctx, u) })
	}
	return group.Wait()
}

// concurrency is how many pieces of work are under way at once. It exceeds the
// cores, which would otherwise idle while a worker waits for the disk or network.
func (j *job) concurrency() int {
	n := j.Workers + min(j.Workers/2, 1)
	if slices.ContainsFunc(j.sources, func(s *input.Source) bool { return s.Remote }) {
		return max(n, cmp.Or(j.Input.Network.Connections, fetch.DefaultConnections))
	}
	return n
}

// A scanner scans one unit.
type scanner struct {
	*job
	ctx    context.Context
	spill  *spill.Writer
	counts map[string]int64
	read   int64 // bytes told to the meter
}

func (j *job) scanUnit(ctx context.Context, u unit) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	file, err := j.work.Create(u.name + spillSuffix)
	if err != nil {
		return err
	}
	defer file.Abort()
	index := extsort.New(ctx, j.Memory/4/int64(j.Workers), j.tempDir)
	defer index.Close()
	s := &scanner{job: j, ctx: ctx, spill: spill.NewWriter(file, index), counts: map[string]int64{}}
	for _, p := range u.pieces {
		if err := s.scanPiece(p); err != nil {
			return err
		}
	}
	if err := s.spill.Finish(s.counts); err != nil {
		return err
	}
	if u.bytes == assumedRemoteBytes {
		j.meter.total.Add(s.read - u.bytes)
	} else {
		j.meter.done.Add(u.bytes - s.read)
	}
	return j.commitUnit(file, u, s.counts[countFetchesFailed] > 0)
}

// commitUnit sees to it that a spill with a failed fetch is never without its marker.
func (j *job) commitUnit(file store.Writer, u unit, failed bool) error {
	if failed {
		if err := store.WriteFile(j.work, u.name+failedSuffix, []byte("a fetch failed\n")); err != nil {
			return err
		}
	}
	if err := file.Commit(); err != nil || failed || !u.failedBefore {
		return err
	}
	return j.work.Remove(u.name + failedSuffix)
}

func (s *scanner) scanPiece(p piece) error {
	source := p.source
	if source.Kind == input.Page { // which is no record that could be read again
		return s.take(source.Name, "", true, source.Responses(s.ctx))
	}
	if !source.Remote && source.Err == nil && source.Kind != input.Records {
		return s.take(source.Name, "", false, s.localResponses(p))
	}
	var decoder archive.Decoder
	for piece, err := range source.Pieces(s.ctx) {
		responses := only(nil, err)
		if err == nil && source.Kind == input.Records {
			responses = only(decodePiece(&decoder, piece))
		} else if err == nil {
			responses = archive.Responses(piece.File, piece.Reader)
		}
		// A listed record is never fetched twice.
		if err := s.take(piece.File, piece.URL, source.Kind != input.Archive, placed(piece, responses)); err != nil {
			return err
		}
	}
	return s.ctx.Err()
}

// localResponses reads one piece of a local file. If the file cannot be split,
// its first piece is all of it.
func (s *scanner) localResponses(p piece) iter.Seq2[*archive.Response, error] {
	return func(yield func(*archive.Response, error) bool) {
		reader, err := p.source.OpenAt(s.ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		defer reader.Close()
		file, err := archive.Open(p.source.Name, reader, reader.Size())
		switch {
		case err == nil && file.Splittable():
			file.Range(p.start, p.end)(yield)
		case p.start > 0:
		case err != nil:
			yield(nil, err)
		default:
			file.Range(0, reader.Size())(yield)
		}
	}
}

// placed makes an error about a listed record say which record it is.
func placed(piece input.Piece, responses iter.Seq2[*archive.Response, error]) iter.Seq2[*archive.Response, error] {
	return func(yield func(*archive.Response, error) bool) {
		for r, err := range responses {
			if errors.Is(err, archive.ErrNoResponse) {
				continue // an index also lists revisits
			}
			if err != nil && (piece.URL != "" || piece.Offset > 0) && !errors.As(err, new(*archive.RecordError)) {
				err = &archive.RecordError{File: piece.File, Offset: piece.Offset, URL: piece.URL, Err: err}
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

func only(r *archive.Response, err error) iter.Seq2[*archive.Response, error] {
	return func(yield func(*archive.Response, error) bool) { yield(r, err) }
}

// maxRecordBytes bounds what is read of one listed record, whatever length the list claims.
const maxRecordBytes = 64 << 20

func decodePiece(decoder *archive.Decoder, piece input.Piece) (*archive.Response, error) {
	record, err := io.ReadAll(io.LimitReader(piece, maxRecordBytes))
	if err != nil {
		return nil, err
	}
	return decoder.Decode(piece.File, piece.Offset, record)
}

// take spills the responses of one file, and notes what is lost of it.
func (s *scanner) take(file, url string, spillAll bool, responses iter.Seq2[*archive.Response, error]) (err error) {
	crash := guard(func() {
		for r, readErr := range responses {
			if err = s.ctx.Err(); err != nil {
				return
			}
			if readErr != nil {
				err = s.lose(file, url, readErr)
			} else {
				err = s.add(r, spillAll)
			}
			if err != nil {
				return
			}
		}
	})
	if crash != nil {
		return s.lose(file, url, fmt.Errorf("%s: %w", file, crash))
	}
	return err
}

func (s *scanner) add(r *archive.Response, spillAll bool) error {
	s.read += r.Length
	s.meter.done.Add(r.Length)
	s.counts[countResponses]++
	site := urls.Site(r.URL)
	name, chosen := input.Sites(s.Input.Sites).Find(site)
	if len(s.Input.Sites) > 0 && !chosen {
		s.counts[countResponsesOtherSite]++
		return nil
	}
	c := spill.Capture{
		URL: r.URL, Status: r.Status, Location: r.Location, CapturedAt: r.CapturedAt, HTML: r.HTML, Truncated: r.Truncated,
		Size: int64(len(r.Body)), File: r.File, Offset: r.Offset, Length: r.Length,
		OptOut: rights.HeadersOptOut(r.RobotsTag, r.TDMReservation),
	}
	switch {
	case !c.HTML:
		s.counts[countResponsesNotHTML]++
	case !c.IsPage():
		s.counts[countResponsesNotOK]++
	default:
		if chosen {
			s.counts[tallyOfSite+name]++
		}
		return s.addPage(c, r, spillAll || s.examinesAll(site))
	}
	return s.spill.Add(c, nil)
}

func (s *scanner) addPage(c spill.Capture, r *archive.Response, wanted bool) error {
	s.counts[countPages]++
	if c.Truncated {
		s.counts[countPagesTruncated]++
	}
	if guard(func() { c.Passed = s.gate(r.URL, r.Body) }) != nil {
		c.Passed = true
	}
	if c.Passed {
		s.counts[countPagesPassed]++
		c.Digest = xxhash.Sum64(r.Body)
	}
	// A record without a length cannot be read again by its offset.
	if c.Passed || wanted || r.Length == 0 || probeRank(r.URL) < spilledProbeRanks {
		return s.spill.Add(c, r.Member())
	}
	return s.spill.Add(c, nil)
}

// lose adds a row to the errors table, unless the error is one that ends the job.
func (s *scanner) lose(file, url string, err error) error {
	if errors.Is(err, fetch.ErrBlocked) || s.ctx.Err() != nil {
		return cmp.Or(s.ctx.Err(), err)
	}
	row := table.Error{WARCFile: file, URL: url, Stage: "input", Message: strings.TrimPrefix(err.Error(), file+": ")}
	record, inRecord := errors.AsType[*archive.RecordError](err)
	if inRecord {
		row = table.Error{WARCFile: record.File, WARCOffset: &record.Offset, URL: cmp.Or(record.URL, url), Stage: "scan", Message: record.Err.Error()}
	}
	switch {
	case fetch.Failed(err):
		s.counts[countFetchesFailed]++
	case inRecord:
		s.counts[countRecordsDamaged]++
	default:
		s.counts[countInputsUnreadable]++
	}
	if s.meter.errors.Add(1) <= maxLoggedErrors || !inRecord {
		s.Log.Warn(err.Error())
	}
	return s.spill.AddError(row)
}

func (j *job) isChosen(site string) bool {
	_, found := input.Sites(j.Input.Sites).Find(site)
	return found
}

// examinesAll reports whether the user has named a site, so that the gate has no say.
func (j *job) examinesAll(site string) bool { return j.isChosen(site) || j.models[site] != nil }

// guard turns a panic in f into an error, so that one page cannot end a job.
func guard(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	f()
	return nil
}
