package spill

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
)

// spillAll writes a file for each list. A capture's member is its File field.
func spillAll(t *testing.T, units ...[]Capture) *Set {
	folder := store.Local(t.TempDir())
	for i, captures := range units {
		write(t, folder, fmt.Sprintf("%03d", i), func(w *Writer) (err error) {
			for _, c := range captures {
				err = errors.Join(err, w.Add(c, []byte(c.File)))
			}
			return errors.Join(err, w.AddError(table.Error{Message: fmt.Sprint(i)}), w.Finish(map[string]int64{"seen": int64(len(captures))}))
		})
	}
	return setOf(t, folder)
}

func write(t *testing.T, folder store.Folder, name string, fill func(*Writer) error) {
	file, err := folder.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	index := extsort.New(t.Context(), 1<<10, t.TempDir())
	defer index.Close()
	if err := errors.Join(fill(NewWriter(file, index)), file.Commit()); err != nil {
		t.Fatal(err)
	}
}

func setOf(t *testing.T, folder store.Folder) *Set {
	entries, err := folder.List("")
	if err != nil {
		t.Fatal(err)
	}
	set := NewSet(folder, entries)
	t.Cleanup(set.Close)
	return set
}

func bundled(t *testing.T, spills *Set) *Set {
	folder := store.Local(t.TempDir())
	write(t, folder, "all"+BundleSuffix, func(w *Writer) error { return w.Bundle(t.Context(), spills, 4<<10, t.TempDir()) })
	return setOf(t, folder)
}

func shareOf(t *testing.T, set *Set, from, to int) *Share {
	share, err := set.Share(from, to, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(share.Close)
	return share
}

func gather(t *testing.T, share *Share, budget int64) (sites []*Site) {
	for site, err := range share.Gather(t.Context(), budget, t.TempDir()) {
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(site.Close)
		sites = append(sites, site)
	}
	return sites
}

// contentOf prints all that a set holds, read in shares that end at the given buckets.
func contentOf(t *testing.T, set *Set, ends ...int) (lines []string, err error) {
	counts := map[string]int64{}
	if err := set.Summarize(counts, func(e table.Error) error { lines = append(lines, e.Message); return nil }); err != nil {
		return nil, err
	}
	lines = append(lines, fmt.Sprint(counts))
	from := 0
	for _, to := range ends {
		share := shareOf(t, set, from, to)
		for site, err := range share.Gather(t.Context(), 1<<20, t.TempDir()) {
			if err != nil {
				return nil, err
			}
			for e := range site.All() {
				if lines = append(lines, e.URL); !e.Spilled() {
					continue
				}
				err := share.Members(new([]byte), []*Capture{&e.Capture}, func(_ *Capture, member []byte) error {
					lines = append(lines, string(member))
					return nil
				})
				if err != nil {
					return nil, err
				}
			}
		}
		from = to
	}
	return lines, nil
}

func scattered(units, sites int) [][]Capture {
	lists := make([][]Capture, units)
	for i := range 3 * units {
		lists[i/3] = append(lists[i/3], page(fmt.Sprintf("http://s%d.test/%d", i%sites, i), strings.Repeat("x", i%4), 1))
	}
	return lists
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
		site := gather(t, shareOf(t, set, 0, Buckets), budget)[0]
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
	middle := int(SiteHash("s7.test") >> bucketShift)
	var hashes []uint64
	var pages int64
	for _, site := range append(gather(t, shareOf(t, set, 0, middle), 4<<10), gather(t, shareOf(t, set, middle, Buckets), 4<<10)...) {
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
	bucket := int(SiteHash("a.test") >> bucketShift)
	share := shareOf(t, set, bucket, bucket+1)
	var captures []*Capture
	for e := range gather(t, share, 1<<20)[0].All() {
		captures = append(captures, &e.Capture)
	}
	for remote, want := range map[bool]string{false: "w/wxx xx/wxx y/y z/z ", true: "w/wxxgapy xx/wxxgapy y/wxxgapy z/z "} {
		set.remote = remote
		var buf []byte
		got := ""
		err := share.Members(&buf, captures, func(_ *Capture, member []byte) error {
			got += fmt.Sprintf("%s/%s ", member, buf)
			return nil
		})
		if err != nil || got != want {
			t.Errorf("remote %v: got %q, %v", remote, got, err)
		}
	}
}

func TestABundleHoldsWhatItsSpillsDid(t *testing.T) {
	for _, units := range [][][]Capture{scattered(40, 70), {nil, nil}} {
		spills := spillAll(t, units...)
		want, err := contentOf(t, spills, Buckets)
		if err != nil {
			t.Fatal(err)
		}
		for _, remote := range []bool{false, true} {
			spills.remote = remote
			bundle := bundled(t, spills)
			bundle.remote = remote
			if got, err := contentOf(t, bundle, 1, 300, 301, Buckets); err != nil || !slices.Equal(got, want) {
				t.Errorf("remote %v: %v\ngot  %q\nwant %q", remote, err, got, want)
			}
		}
	}
}

func TestDamageAnywhereIsNamed(t *testing.T) {
	for _, set := range []*Set{spillAll(t, scattered(1, 2)...), bundled(t, spillAll(t, scattered(2, 3)...))} {
		name := set.files[0].Name
		whole, err := store.ReadFile(set.folder, name)
		if err != nil {
			t.Fatal(err)
		}
		for at := 0; at < len(whole); at += 1 + at/100 {
			flipped := slices.Clone(whole)
			flipped[at] ^= 4
			for _, damaged := range [][]byte{flipped, whole[:at]} {
				if err := os.WriteFile(set.folder.Location(name), damaged, 0o666); err != nil {
					t.Fatal(err)
				}
				reopened := setOf(t, set.folder)
				_, err := contentOf(t, reopened, Buckets)
				reopened.Close()
				if damage, ok := errors.AsType[*DamageError](err); !ok || damage.Name != name {
					t.Fatalf("%s, %d bytes, damaged at %d: %v", name, len(damaged), at, err)
				}
			}
		}
	}
}
