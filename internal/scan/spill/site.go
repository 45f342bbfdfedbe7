package spill

import (
	"context"
	"iter"
	"slices"
	"strings"
	"unsafe"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// An Entry is a capture in its site's list.
type Entry struct {
	Capture
	// Best marks the one capture that stands for its URL: a page before any
	// other response, uncut before cut, and then the latest.
	Best bool
	key  string
}

// A Site lists the captures of one site by URL. It keeps them in memory if
// they are few, and otherwise in a temporary file. It is safe for concurrent use.
type Site struct {
	Name string
	// URLs counts the distinct URLs with a page, and PassedURLs those of them
	// whose best capture passed the gate.
	URLs, PassedURLs int
	// Pages counts all captures that are pages, and PageBytes adds up their sizes.
	Pages, PageBytes int64
	// Captures counts all responses, and HTML those that are HTML, of any status.
	Captures, HTML int64
	// Held is about how many bytes of memory the list takes.
	Held int64

	entries []Entry
	file    *extsort.TempFile
	writer  *extsort.RunWriter
	run     *extsort.Run
}

// Gather yields each of the sites, in the order of their hashes. It holds
// about budget bytes in memory, and a site at most as much again. The caller
// closes each site. An error is the last value.
func (s *Share) Gather(ctx context.Context, budget int64, tempDir string) iter.Seq2[*Site, error] {
	return func(yield func(*Site, error) bool) {
		sorter := extsort.New(ctx, budget, tempDir)
		defer sorter.Close()
		err := s.collect(sorter)
		if err == nil {
			err = groupSites(sorter.Sorted(), budget, tempDir, func(site *Site) bool { return yield(site, nil) })
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func groupSites(records iter.Seq2[extsort.Record, error], budget int64, tempDir string, yield func(*Site) bool) error {
	var site *Site
	defer func() {
		if site != nil {
			site.Close()
		}
	}()
	handOver := func() (bool, error) {
		if site == nil {
			return true, nil
		}
		if err := site.finish(); err != nil {
			return false, err
		}
		done := site
		site = nil
		return yield(done), nil
	}
	var decoder entryDecoder
	for r, err := range records {
		if err != nil {
			return err
		}
		entry, err := decoder.decode(urlKeyOf(r.Key), r.Value)
		if err != nil {
			return err
		}
		if name := urls.Site(entry.URL); site == nil || name != site.Name {
			if more, err := handOver(); !more {
				return err
			}
			site = &Site{Name: name}
		}
		if err := site.add(entry, r.Value, budget, tempDir); err != nil {
			return err
		}
	}
	_, err := handOver()
	return err
}

// An entryDecoder decodes consecutive entries.
type entryDecoder struct {
	lastKey string
	started bool
}

func (d *entryDecoder) decode(key, value []byte) (e Entry, err error) {
	if e.Best = !d.started || string(key) != d.lastKey; e.Best {
		d.lastKey, d.started = string(key), true
	}
	e.key = d.lastKey
	_, err = extsort.Decode(string(value), &e.Capture, gatheredLayout)
	return e, err
}

func (s *Site) add(e Entry, encoded []byte, budget int64, tempDir string) error {
	s.count(&e)
	if s.writer != nil {
		return s.writer.Add(extsort.Record{Key: []byte(e.key), Value: encoded})
	}
	s.entries = append(s.entries, e)
	if s.Held += int64(len(e.key)+len(encoded)) + int64(unsafe.Sizeof(e)); s.Held <= budget {
		return nil
	}
	return s.moveToDisk(tempDir)
}

func (s *Site) count(e *Entry) {
	if s.Captures++; e.HTML {
		s.HTML++
	}
	if !e.IsPage() {
		return
	}
	s.Pages++
	s.PageBytes += e.Size
	if e.Best {
		s.URLs++
		if e.Passed {
			s.PassedURLs++
		}
	}
}

func (s *Site) moveToDisk(tempDir string) (err error) {
	if s.file, err = extsort.NewTempFile(tempDir); err != nil {
		return err
	}
	s.writer = extsort.NewRunWriter(s.file, extsort.SeekBlock)
	for _, e := range s.entries {
		if err := s.writer.Add(extsort.Record{Key: []byte(e.key), Value: extsort.Append(nil, &e.Capture, gatheredLayout)}); err != nil {
			return err
		}
	}
	s.entries, s.Held = nil, 0
	return nil
}

func (s *Site) finish() (err error) {
	if s.writer == nil {
		return nil
	}
	if err := s.writer.Close(); err != nil {
		return err
	}
	if err := s.file.Finish(); err != nil {
		return err
	}
	s.writer = nil
	s.run, err = extsort.OpenRun(s.file)
	return err
}

// Close removes the site's temporary file, if it has one.
func (s *Site) Close() {
	if s.file != nil {
		s.file.Close()
	}
}

// All yields every capture, by URL and then from the best down. An error is the
// last value.
func (s *Site) All() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for _, e := range s.entries {
			if !yield(e, nil) {
				return
			}
		}
		if s.run == nil {
			return
		}
		var decoder entryDecoder
		for r, err := range s.run.From(nil) {
			var e Entry
			if err == nil {
				e, err = decoder.decode(r.Key, r.Value)
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// Lookup returns the best capture of a URL, or nil if the site has none. The
// caller must not change it.
func (s *Site) Lookup(url string) (*Capture, error) {
	key := urls.Key(url)
	if s.run == nil {
		i, found := slices.BinarySearchFunc(s.entries, key, func(e Entry, key string) int { return strings.Compare(e.key, key) })
		if !found {
			return nil, nil
		}
		return &s.entries[i].Capture, nil
	}
	for r, err := range s.run.From([]byte(key)) {
		if err != nil || string(r.Key) != key {
			return nil, err
		}
		c := new(Capture)
		_, err = extsort.Decode(string(r.Value), c, gatheredLayout)
		return c, err
	}
	return nil, nil
}
