package spill

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
)

// maxIdleFiles is how many files stay open between reads, well below the usual
// limit of 1,024 for a process.
const maxIdleFiles = 128

// A DamageError names a file that is not as it was written.
type DamageError struct {
	Name     string // within its folder
	location string
	err      error
}

func (e *DamageError) Error() string { return fmt.Sprintf("%s: %v", e.location, e.err) }

// A Set reads the spills and bundles of one job. It is safe for concurrent use.
type Set struct {
	folder store.Folder
	remote bool
	files  []*file

	mu   sync.Mutex
	idle []openFile // the most recently used last
}

// A file is opened only while it is read, or until others push it out.
type file struct {
	store.Entry
	set *Set
	// footer is nil unless the file is a bundle.
	footer func() (*footer, error)
}

type openFile struct {
	store.File
	of *file
}

// NewSet returns the set of the listed files in folder.
func NewSet(folder store.Folder, entries []store.Entry) *Set {
	s := &Set{folder: folder, remote: store.IsRemote(folder.Location(""))}
	for _, entry := range entries {
		f := &file{Entry: entry, set: s}
		if strings.HasSuffix(entry.Name, BundleSuffix) {
			f.footer = sync.OnceValues(f.readFooter)
		}
		s.files = append(s.files, f)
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

// Summarize adds the counts of every file to counts, and reports their errors.
func (s *Set) Summarize(counts map[string]int64, report func(table.Error) error) error {
	for _, f := range s.files {
		if err := f.summarize(f, counts, report); err != nil {
			return err
		}
	}
	return nil
}

// summarize reads the file's bytes from content.
func (f *file) summarize(content io.ReaderAt, counts map[string]int64, report func(table.Error) error) error {
	section := span{0, f.Size}
	if f.footer != nil {
		footer, err := f.footer()
		if err != nil {
			return err
		}
		section = footer.summary()
	}
	return f.scan(content, section, nil, func(r extsort.Record) (bool, error) {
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
}

// scan visits the run that ends a section from a key on, until visit returns false or an error.
func (f *file) scan(content io.ReaderAt, section span, from []byte, visit func(extsort.Record) (bool, error)) error {
	run, err := extsort.OpenRun(io.NewSectionReader(content, section.start, section.size()))
	if err != nil {
		return f.named(err)
	}
	for r, err := range run.From(from) {
		if err != nil {
			return f.named(err)
		}
		if more, err := visit(r); !more || err != nil {
			return err
		}
	}
	return nil
}

func (f *file) named(err error) error {
	location := f.set.folder.Location(f.Name)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, extsort.ErrDamaged):
		return &DamageError{f.Name, location, err}
	}
	return fmt.Errorf("%s: %w", location, err)
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	open, err := f.set.borrow(f)
	if err != nil {
		return 0, err
	}
	defer f.set.giveBack(open)
	return open.ReadAt(p, offset)
}

func (s *Set) borrow(f *file) (openFile, error) {
	s.mu.Lock()
	if i := slices.IndexFunc(s.idle, func(open openFile) bool { return open.of == f }); i >= 0 {
		defer s.mu.Unlock()
		open := s.idle[i]
		s.idle = slices.Delete(s.idle, i, i+1)
		return open, nil
	}
	s.mu.Unlock()
	opened, err := s.folder.OpenListed(f.Entry)
	return openFile{opened, f}, err
}

func (s *Set) giveBack(f openFile) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.idle = append(s.idle, f); len(s.idle) > maxIdleFiles {
		s.idle[0].Close()
		s.idle = slices.Delete(s.idle, 0, 1)
	}
}
