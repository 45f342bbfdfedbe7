// Package extsort sorts more records than fit in memory.
//
// A Sorter fills a buffer, writes it out as a sorted run when it is full, and
// merges the runs as they are read. Runs that other processes wrote can join
// the merge, which is how finished chunks of work are resumed.
package extsort

import (
	"bytes"
	"context"
	"io"
	"iter"
	"slices"
)

// maxFanIn is the most runs that are merged at once. Each takes an open file
// and two blocks of memory.
const maxFanIn = 64

// A Record is ordered by its key, and then by its value, so that the order
// never depends on how the records arrived.
type Record struct{ Key, Value []byte }

func compare(a, b Record) int {
	if c := bytes.Compare(a.Key, b.Key); c != 0 {
		return c
	}
	return bytes.Compare(a.Value, b.Value)
}

// A Sorter collects records and yields them in order. It is not safe for
// concurrent use.
type Sorter struct {
	ctx     context.Context
	budget  int64
	tempDir string

	buffer buffer
	runs   []source
}

// A source is a run that waits for the merge.
type source struct {
	open func() (File, error)
	temp *TempFile // if the run is the Sorter's own
	// merges counts how often its records have been merged already.
	merges int
}

// New returns a Sorter that buffers about budget bytes, and keeps the rest in
// temporary files in tempDir. It gives up once ctx is cancelled.
func New(ctx context.Context, budget int64, tempDir string) *Sorter {
	return &Sorter{ctx: ctx, budget: budget, tempDir: tempDir}
}

// Add adds a copy of a record.
func (s *Sorter) Add(key, value []byte) error {
	if s.buffer.add(Record{key, value}); s.buffer.used < s.budget {
		return nil
	}
	return s.flush()
}

// AddRun adds the records of the run that open gives. It is called only for as
// long as the run is being merged, and may be called again.
func (s *Sorter) AddRun(open func() (File, error)) {
	s.runs = append(s.runs, source{open: open})
}

func (s *Sorter) flush() error {
	run, err := s.writeTemp(s.merged(nil, &s.buffer, nil))
	if err != nil {
		return err
	}
	s.buffer.empty()
	s.runs = append(s.runs, run)
	// Temporary files stay open, so merge them whenever there are enough of one size.
	for n := len(s.runs); n >= maxFanIn && s.runs[n-maxFanIn].merges == s.runs[n-1].merges; n = len(s.runs) {
		if err := s.combine(n-maxFanIn, n); err != nil {
			return err
		}
	}
	return nil
}

// combine replaces the runs [from, to) by one at the end of the list.
func (s *Sorter) combine(from, to int) error {
	run, err := s.writeTemp(s.merged(s.runs[from:to], new(buffer), nil))
	if err != nil {
		return err
	}
	run.merges = s.runs[from].merges + 1
	closeTemps(s.runs[from:to])
	s.runs = append(slices.Delete(s.runs, from, to), run)
	return nil
}

func (s *Sorter) writeTemp(records iter.Seq2[Record, error]) (source, error) {
	temp, err := NewTempFile(s.tempDir)
	if err != nil {
		return source{}, err
	}
	if err = NewRunWriter(temp, ScanBlock).AddAll(records); err == nil {
		err = temp.Finish()
	}
	if err != nil {
		temp.Close()
		return source{}, err
	}
	return source{temp: temp}, nil
}

// Sorted yields all records in order. Each is valid until the next, and an
// error is the last value. It may be called again.
func (s *Sorter) Sorted() iter.Seq2[Record, error] { return s.From(nil) }

// From is Sorted from the first record whose key is at least key.
func (s *Sorter) From(key []byte) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for len(s.runs) > maxFanIn {
			if err := s.combine(0, min(maxFanIn, len(s.runs)-maxFanIn+1)); err != nil {
				yield(Record{}, err)
				return
			}
		}
		s.merged(s.runs, &s.buffer, key)(yield)
	}
}

// Close frees the buffer and removes the temporary files. The Sorter is then empty, and may be used again.
func (s *Sorter) Close() {
	closeTemps(s.runs)
	s.buffer.empty()
	s.buffer, s.runs = buffer{}, nil
}

func closeTemps(runs []source) {
	for _, run := range runs {
		if run.temp != nil {
			run.temp.Close()
		}
	}
}

func (s *Sorter) merged(runs []source, buffer *buffer, from []byte) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		cursors := []cursor{buffer.from(from)}
		var opened []io.Closer
		defer func() {
			for _, f := range opened {
				f.Close()
			}
		}()
		for _, source := range runs {
			run, err := source.read(&opened)
			if err != nil {
				yield(Record{}, err)
				return
			}
			cursors = append(cursors, run.from(from))
		}
		if err := merge(s.ctx, cursors, func(r Record) bool { return yield(r, nil) }); err != nil {
			yield(Record{}, err)
		}
	}
}

// read opens the run, and notes any file that is to be closed after the merge.
func (s source) read(opened *[]io.Closer) (*Run, error) {
	if s.temp != nil {
		return OpenRun(s.temp)
	}
	f, err := s.open()
	if err != nil {
		return nil, err
	}
	*opened = append(*opened, f)
	return OpenRun(f)
}
