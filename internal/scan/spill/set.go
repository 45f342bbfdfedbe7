package spill

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
)

const (
	// maxIdleFiles is how many spill files stay open between reads, well below
	// the usual limit of 1,024 for a process.
	maxIdleFiles = 128
	// remoteGap is how many unwanted bytes cost less than another request.
	remoteGap = 256 << 10
	// maxRead bounds a read of several members.
	maxRead = 2 << 20
)

// A Set reads the spill files of one job. It is safe for concurrent use.
type Set struct {
	folder store.Folder
	names  []string
	maxGap int64 // between two members that are read together

	mu   sync.Mutex
	idle []openFile // the most recently used last
}

type openFile struct {
	store.File
	spill int
}

// NewSet returns the set of the named files in folder.
func NewSet(folder store.Folder, names []string) *Set {
	s := &Set{folder: folder, names: names}
	if store.IsRemote(folder.Location("")) {
		s.maxGap = remoteGap
	}
	return s
}

// Close closes the files that are open.
func (s *Set) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.idle {
		f.Close()
	}
	s.idle = nil
}

// Members visits the gzip member of each capture, all of which must be spilled,
// in the order of the files. A member is in *buf, and valid only during its visit.
func (s *Set) Members(buf *[]byte, captures []*Capture, visit func(c *Capture, member []byte) error) error {
	captures = slices.SortedFunc(slices.Values(captures), func(a, b *Capture) int {
		return cmp.Or(cmp.Compare(a.spill, b.spill), cmp.Compare(a.memberOffset, b.memberOffset))
	})
	for len(captures) > 0 {
		n := s.neighbours(captures)
		start := captures[0].memberOffset
		*buf = slices.Grow((*buf)[:0], int(captures[n-1].memberEnd()-start))[:captures[n-1].memberEnd()-start]
		if err := s.read(captures[0].spill, *buf, start); err != nil {
			return err
		}
		for _, c := range captures[:n] {
			if err := visit(c, (*buf)[c.memberOffset-start:c.memberEnd()-start]); err != nil {
				return err
			}
		}
		captures = captures[n:]
	}
	return nil
}

// neighbours says how many of the first captures are best had in one read.
func (s *Set) neighbours(sorted []*Capture) int {
	first := sorted[0]
	for n, c := range sorted[1:] {
		if c.spill != first.spill || c.memberOffset-sorted[n].memberEnd() > s.maxGap || c.memberEnd()-first.memberOffset > maxRead {
			return n + 1
		}
	}
	return len(sorted)
}

func (s *Set) read(spill int, buf []byte, offset int64) error {
	f, err := s.borrow(spill)
	if err != nil {
		return err
	}
	defer s.giveBack(f)
	if n, err := f.ReadAt(buf, offset); n < len(buf) {
		return s.named(spill, err)
	}
	return nil
}

// Summarize adds the counts of every file to counts, and reports their errors.
func (s *Set) Summarize(counts map[string]int64, report func(table.Error) error) error {
	for spill := range s.names {
		err := s.scan(spill, nil, func(r extsort.Record) (bool, error) {
			switch r.Key[0] {
			case countsKind:
				var own map[string]int64
				err := json.Unmarshal(r.Value, &own)
				for name, n := range own {
					counts[name] += n
				}
				return true, err
			case errorKind:
				var e table.Error
				if err := json.Unmarshal(r.Value, &e); err != nil {
					return false, err
				}
				return true, report(e)
			}
			return false, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// collect adds the captures whose site hash is in [first, last] to sorter.
func (s *Set) collect(sorter *extsort.Sorter, first, last uint64) error {
	var value []byte
	for spill := range s.names {
		err := s.scan(spill, appendSitePrefix(nil, first), func(r extsort.Record) (bool, error) {
			if binary.BigEndian.Uint64(r.Key[1:]) > last {
				return false, nil
			}
			value = binary.AppendUvarint(append(value[:0], r.Value...), uint64(spill))
			return true, sorter.Add(r.Key, value)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// scan visits a file's index from a key on, until visit returns false or an error.
func (s *Set) scan(spill int, from []byte, visit func(extsort.Record) (bool, error)) error {
	f, err := s.borrow(spill)
	if err != nil {
		return err
	}
	defer s.giveBack(f)
	run, err := extsort.OpenRun(f)
	if err != nil {
		return s.named(spill, err)
	}
	for r, err := range run.From(from) {
		if err != nil {
			return s.named(spill, err)
		}
		if more, err := visit(r); !more || err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) named(spill int, err error) error {
	return fmt.Errorf("%s: %w", s.folder.Location(s.names[spill]), err)
}

func (s *Set) borrow(spill int) (openFile, error) {
	s.mu.Lock()
	if i := slices.IndexFunc(s.idle, func(f openFile) bool { return f.spill == spill }); i >= 0 {
		defer s.mu.Unlock()
		f := s.idle[i]
		s.idle = slices.Delete(s.idle, i, i+1)
		return f, nil
	}
	s.mu.Unlock()
	f, err := s.folder.Open(s.names[spill])
	return openFile{f, spill}, err
}

func (s *Set) giveBack(f openFile) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.idle = append(s.idle, f); len(s.idle) > maxIdleFiles {
		s.idle[0].Close()
		s.idle = slices.Delete(s.idle, 0, 1)
	}
}
