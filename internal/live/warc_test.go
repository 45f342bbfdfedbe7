package live

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/text/urls"
)

func (s *site) file() []byte {
	s.t.Helper()
	data, err := os.ReadFile(s.warc)
	if err != nil {
		s.t.Fatal(err)
	}
	return data
}

func (s *site) setFile(data []byte) {
	s.t.Helper()
	if err := os.WriteFile(s.warc, data, 0o666); err != nil {
		s.t.Fatal(err)
	}
}

func TestResumesAfterAnInterruption(t *testing.T) {
	s := smallSite(t)
	for _, stopAt := range []int{2, 9, 18} {
		ctx, interrupt := context.WithCancel(t.Context())
		_, err := s.try(ctx, Options{Progress: func(c Counts) {
			if c.Fetches >= stopAt {
				interrupt()
			}
		}})
		if interrupt(); !errors.Is(err, context.Canceled) {
			t.Fatalf("interrupted at %d: %v", stopAt, err)
		}
		s.missing() // reads the file
	}
	whole := s.crawl(Options{})
	s.wantWhole()
	s.wantEachOnce()

	before := s.file()
	whole.Requested = 0
	if again := s.crawl(Options{}); again != whole || !bytes.Equal(before, s.file()) {
		t.Errorf("repeating a finished crawl gave %+v, want %+v and the same file", again, whole)
	}
}

func TestCutsOffATornTail(t *testing.T) {
	s := smallSite(t)
	s.crawl(Options{MaxPages: 2})
	two := s.file()
	s.crawl(Options{MaxPages: 3})
	three := s.file()
	tails := [][]byte{slices.Concat(two, make([]byte, 4096)), three[:len(two)+1], three[:len(three)-1]}
	for end := len(two); end < len(three); end += 37 {
		tails = append(tails, three[:end])
	}
	for _, torn := range tails {
		s.setFile(torn)
		w, err := openWARC(s.warc, urls.Site(s.URL), newClient(Options{}).jar)
		if err != nil {
			t.Fatalf("%d bytes: %v", len(torn), err)
		}
		if err := w.close(); err != nil || len(w.pages) != 2 || !bytes.HasPrefix(s.file(), two) {
			t.Fatalf("%d bytes: %d pages, %v", len(torn), len(w.pages), err)
		}
		s.missing() // reads the file
	}
	s.crawl(Options{})
	s.wantWhole()
}

func TestLeavesOtherFilesAlone(t *testing.T) {
	s := smallSite(t)
	s.crawl(Options{MaxPages: 5})
	damaged := s.file()
	damaged[len(damaged)/2] ^= 0xff
	var foreign bytes.Buffer
	if err := synth.WriteWARC(&foreign, s.forum.Pages()); err != nil {
		t.Fatal(err)
	}
	other := smallSite(t)
	other.crawl(Options{MaxPages: 1})
	for name, data := range map[string][]byte{
		"text": []byte("notes"), "another tool's": foreign.Bytes(), "another site's": other.file(), "damaged": damaged,
	} {
		s.setFile(data)
		if _, err := s.try(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), s.warc) || !bytes.Equal(s.file(), data) {
			t.Errorf("%s file: %v", name, err)
		}
	}
}

func TestRefusesASecondCrawlOfOneFile(t *testing.T) {
	s := smallSite(t)
	var err error
	s.crawl(Options{MaxPages: 1, Progress: func(Counts) { _, err = s.try(t.Context(), Options{}) }})
	if err == nil || !strings.Contains(err.Error(), "another crawl") {
		t.Errorf("second crawl: %v", err)
	}
}
