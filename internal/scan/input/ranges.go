package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/threadmill/threadmill/internal/scan/fetch"
)

const (
	// Neighbours share a request while the bytes between them are at most
	// 1/wasteShare of the bytes wanted. That spans the request and metadata
	// records between two pages of Common Crawl, and seldom a whole page.
	wasteShare = 8
	// maxRun bounds a shared request, and so the memory for reading ahead.
	maxRun = 2 << 20
	// maxRecord is the longest listed record that is fetched, well above any page.
	maxRecord = 64 << 20
	// maxListedPass is how far a file is read for a list's sake where the
	// server has no ranges. A gigabyte for each listed page is refused.
	maxListedPass = 64 << 20
)

var errTooLong = errors.New("the listed length is over the limit of 64 MiB")

// A run is neighbouring records of one file, which one request fetches.
type run struct {
	records    []Record
	start, end int64

	done chan struct{} // closed once data and err are set
	data []byte        // from start; short of end if err is set
	err  error
}

func (r *run) file() string { return r.records[0].File }

// planRuns groups records that are in file order.
func planRuns(records []Record) []*run {
	var runs []*run
	for len(records) > 0 {
		first := records[0]
		n, end, wanted := 1, first.Offset+first.Length, first.Length
		for ; n < len(records) && records[n].File == first.File; n++ {
			next := records[n]
			nextEnd := max(end, next.Offset+next.Length)
			if span := nextEnd - first.Offset; span > maxRun || (span-wanted-next.Length)*wasteShare > wanted+next.Length {
				break
			}
			end, wanted = nextEnd, wanted+next.Length
		}
		runs = append(runs, &run{records: records[:n], start: first.Offset, end: end, done: make(chan struct{})})
		records = records[n:]
	}
	return runs
}

// Reread yields records of sources that were read before, in file order, as
// Source.Pieces does. Give it many at once: neighbours share a request, several
// requests run at a time, and a server without ranges is read once for them all.
func (s *Set) Reread(ctx context.Context, records []Record) iter.Seq2[Piece, error] {
	return s.readRecords(ctx, inFileOrder(slices.Clone(records)), math.MaxInt64)
}

// readRecords reads at most maxPass bytes of a file whose server has no ranges.
func (s *Set) readRecords(ctx context.Context, records []Record, maxPass int64) iter.Seq2[Piece, error] {
	return func(yield func(Piece, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		reader := runReader{set: s, ctx: ctx, runs: planRuns(records), maxPass: maxPass, failed: map[string]error{}}
		defer reader.fetches.Wait()
		defer cancel()
		reader.read(yield)
	}
}

// A runReader fetches runs ahead of its caller, and yields them in order.
type runReader struct {
	set     *Set
	ctx     context.Context
	runs    []*run
	maxPass int64

	started int // runs
	fetches sync.WaitGroup
	failed  map[string]error // files whose later runs are not worth asking for
}

func (r *runReader) read(yield func(Piece, error) bool) {
	for next := 0; next < len(r.runs); {
		for ; r.started < min(next+r.set.client.Options().Connections, len(r.runs)); r.started++ {
			r.start(r.runs[r.started])
		}
		current := r.runs[next]
		<-current.done
		if current.err != nil && !errors.Is(current.err, errTooLong) {
			r.failed[current.file()] = current.err
		}
		rest := next + 1
		if !errors.Is(current.err, fetch.ErrNoRanges) {
			if !r.deliver(current, yield) {
				return
			}
		} else {
			for rest < len(r.runs) && r.runs[rest].file() == current.file() {
				rest++
			}
			if !r.readInOnePass(r.runs[next:rest], yield) {
				return
			}
		}
		clear(r.runs[next:rest])
		next, r.started = rest, max(r.started, rest)
	}
}

func (r *runReader) start(next *run) {
	if next.err = r.failed[next.file()]; next.end-next.start > maxRecord {
		next.err = errTooLong
	}
	if next.err != nil {
		close(next.done)
		return
	}
	r.fetches.Go(func() {
		defer close(next.done)
		data := make([]byte, next.end-next.start)
		n, err := r.set.readAt(r.ctx, next.file(), data, next.start)
		next.data, next.err = data[:n], err
	})
}

func (s *Set) readAt(ctx context.Context, name string, p []byte, offset int64) (int, error) {
	if known, ok := s.rangeless.Load(name); ok {
		return 0, known.(error)
	}
	if fetch.IsURL(name) {
		n, err := s.client.ReadRange(ctx, s.address(name), p, offset)
		if errors.Is(err, fetch.ErrNoRanges) {
			s.rangeless.Store(name, err)
		}
		return n, err
	}
	file, err := s.openAt(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	n, err := file.ReadAt(p, offset)
	if n == len(p) {
		return n, nil
	} else if errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s: %w", name, fetch.ErrPastEnd)
	}
	return n, err
}

// readInOnePass gets the runs of one file from a server that sends only whole files.
func (r *runReader) readInOnePass(runs []*run, yield func(Piece, error) bool) bool {
	url, err := r.set.address(runs[0].file()), runs[0].err
	var stream *fetch.Stream
	if runs[len(runs)-1].end <= r.maxPass {
		if stream, err = r.set.client.Open(r.ctx, url, 0, fetch.ToEnd); err == nil {
			defer stream.Close()
		}
	}
	var pos int64
	for _, planned := range runs {
		var data bytes.Buffer
		if err == nil {
			if _, err = io.CopyN(io.Discard, stream, planned.start-pos); err == nil {
				_, err = io.CopyN(&data, stream, min(planned.end-planned.start, maxRecord))
			}
			if pos = planned.start + int64(data.Len()); err == io.EOF { //nolint:errorlint // CopyN returns io.EOF itself
				err = &fetch.Error{URL: url, Err: fetch.ErrPastEnd}
			}
		}
		if !r.deliver(&run{records: planned.records, start: planned.start, data: data.Bytes(), err: cmp.Or(err, errTooLong)}, yield) {
			return false
		}
	}
	return true
}

// deliver yields a run's records, and says whether to go on.
func (r *runReader) deliver(fetched *run, yield func(Piece, error) bool) bool {
	for _, record := range fetched.records {
		piece, err := Piece{File: record.File, Offset: record.Offset, URL: record.URL}, fetched.err
		if from := record.Offset - fetched.start; from+record.Length <= int64(len(fetched.data)) {
			piece.Reader, err = bytes.NewReader(fetched.data[from:from+record.Length]), nil
		}
		if r.ctx.Err() != nil {
			piece.Reader, err = nil, r.ctx.Err()
		}
		if !yield(piece, err) || errors.Is(err, fetch.ErrBlocked) || r.ctx.Err() != nil && err != nil {
			return false
		}
	}
	return true
}
