package spill

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
)

// spillAll writes a file for each list. A capture's member is its File field.
func spillAll(t *testing.T, units ...[]Capture) *Set {
	folder := store.Local(t.TempDir())
	var names []string
	for i, captures := range units {
		names = append(names, fmt.Sprint(i))
		file, err := folder.Create(names[i])
		if err != nil {
			t.Fatal(err)
		}
		index := extsort.New(t.Context(), 1<<10, t.TempDir())
		w := NewWriter(file, index)
		for _, c := range captures {
			err = errors.Join(err, w.Add(c, []byte(c.File)))
		}
		err = errors.Join(err, w.AddError(table.Error{Message: names[i]}), w.Finish(map[string]int64{"seen": int64(len(captures))}), file.Commit())
		if index.Close(); err != nil {
			t.Fatal(err)
		}
	}
	set := NewSet(folder, names)
	t.Cleanup(set.Close)
	return set
}

func gather(t *testing.T, set *Set, first, last uint64, budget int64) (sites []*Site) {
	for site, err := range set.Gather(t.Context(), first, last, budget, t.TempDir()) {
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(site.Close)
		sites = append(sites, site)
	}
	return sites
}

func page(url, member string, day int) Capture {
	return Capture{URL: url, Status: 200, HTML: true, File: member, CapturedAt: time.Date(2020, 1, day, 0, 0, 0, 0, time.UTC)}
}

func TestASiteIsTheSameInMemoryAndOnDisk(t *testing.T) {
	cut, gone := page("http://a.test/t", "cut", 9), page("http://a.test/t", "gone", 9)
	cut.Truncated, gone.Status = true, 404
	set := spillAll(t,
		[]Capture{gone, page("https://www.a.test/t", "latest", 2), page("http://a.test/", "home", 1)},
		[]Capture{page("http://a.test/t", "old", 1), cut, page("http://a.test/t2", "", 1)})
	for _, budget := range []int64{1 << 20, 1} {
		site := gather(t, set, 0, math.MaxUint64, budget)[0]
		if onDisk := site.run != nil; onDisk != (budget == 1) || site.URLs != 3 || site.Pages != 5 || site.HTML != 6 {
			t.Errorf("budget %d: %+v", budget, site)
		}
		var got []string
		for e, err := range site.All() {
			got = append(got, fmt.Sprint(e.File, " ", e.Best, " ", err))
		}
		want := []string{"home true <nil>", "latest true <nil>", "old false <nil>", "cut false <nil>", "gone false <nil>", " true <nil>"}
		if !slices.Equal(got, want) {
			t.Errorf("budget %d: got %q", budget, got)
		}
		if best, err := site.Lookup("http://a.test/t#top"); best.File != "latest" {
			t.Errorf("budget %d: the best capture is %+v, %v", budget, best, err)
		}
		slim, _ := site.Lookup("http://a.test/t2")
		if none, err := site.Lookup("http://a.test/t1"); none != nil || err != nil || slim.Spilled() {
			t.Errorf("budget %d: found %v, %v, and %+v", budget, none, err, slim)
		}
	}
}

func TestHashRangesShareOutTheSites(t *testing.T) {
	units := make([][]Capture, maxIdleFiles+10)
	for i := range 2 * len(units) {
		units[i/2] = append(units[i/2], page(fmt.Sprintf("http://s%d.test/%d", i%50, i), "x", 1))
	}
	set := spillAll(t, units...)
	middle := SiteHash("s7.test")
	var hashes []uint64
	var pages int64
	for _, site := range append(gather(t, set, 0, middle, 4<<10), gather(t, set, middle+1, math.MaxUint64, 4<<10)...) {
		hashes, pages = append(hashes, SiteHash(site.Name)), pages+site.Pages
	}
	if len(hashes) != 50 || !slices.IsSorted(hashes) || pages != int64(2*len(units)) || len(set.idle) > maxIdleFiles {
		t.Errorf("%d sites with %d pages, and %d open files", len(hashes), pages, len(set.idle))
	}
}

func TestSummarizeAddsUpTheUnits(t *testing.T) {
	counts, messages := map[string]int64{}, ""
	err := spillAll(t, []Capture{page("http://a.test/", "x", 1)}, nil).Summarize(counts, func(e table.Error) error {
		messages += e.Message
		return nil
	})
	if err != nil || messages != "01" || !maps.Equal(counts, map[string]int64{"seen": 1}) {
		t.Errorf("got %v, %q, %v", counts, messages, err)
	}
}

func TestNeighboursShareARead(t *testing.T) {
	set := spillAll(t,
		[]Capture{page("http://a.test/4", "w", 1), page("http://a.test/2", "xx", 1), page("http://b.test/", "gap", 1), page("http://a.test/3", "y", 1)},
		[]Capture{page("http://a.test/1", "z", 1)})
	var captures []*Capture
	for e := range gather(t, set, SiteHash("a.test"), SiteHash("a.test"), 1<<20)[0].All() {
		captures = append(captures, &e.Capture)
	}
	for gap, want := range map[int64]string{0: "w/wxx xx/wxx y/y z/z ", 3: "w/wxxgapy xx/wxxgapy y/wxxgapy z/z "} {
		set.maxGap = gap
		var buf []byte
		got := ""
		err := set.Members(&buf, captures, func(_ *Capture, member []byte) error {
			got += fmt.Sprintf("%s/%s ", member, buf)
			return nil
		})
		if err != nil || got != want {
			t.Errorf("gap %d: got %q, %v", gap, got, err)
		}
	}
}
