package archive_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/threadmill/threadmill/archive"
)

// wantDamage checks the count of errors, and that each lies in the given member.
func (r *result) wantDamage(t *testing.T, members []string, places ...int) {
	t.Helper()
	if len(r.damage) != len(places) {
		t.Fatalf("want %d errors in:\n%s", len(places), strings.Join(r.log, "\n"))
	}
	for i, place := range places {
		if want := int64(len(join(members[:place]))); r.damage[i].Offset != want || r.damage[i].File != "f" {
			t.Errorf("%v: want offset %d", r.damage[i], want)
		}
	}
}

func withLength(record string, change func(int) any) string {
	head, rest, _ := strings.Cut(record, "Content-Length: ")
	var length int
	_, _ = fmt.Sscan(rest, &length)
	return head + fmt.Sprint("Content-Length: ", change(length)) + rest[strings.Index(rest, "\r"):]
}

func TestDamageCostsOneRecord(t *testing.T) {
	const count, size = 6, 3000
	lengths := func(change func(int) any) func(string) string {
		return func(record string) string { return withLength(record, change) }
	}
	for fault, c := range map[string]struct{ record, member func(string) string }{
		"length too small":  {lengths(func(n int) any { return n - 9 }), plain},
		"length too large":  {lengths(func(n int) any { return n + 500 }), plain},
		"length enormous":   {lengths(func(int) any { return 1 << 30 }), plain},
		"length no number":  {lengths(func(int) any { return "-1" }), plain},
		"header cut":        {func(r string) string { return r[:60] }, plain},
		"type cut":          {func(r string) string { return r[:13] }, plain},
		"version line lost": {func(r string) string { return "XXXX" + r[4:] }, plain},
		"cut in half":       {plain, func(m string) string { return m[:len(m)/2] }},
		"bytes lost":        {plain, func(m string) string { return m[:400] + m[440:] }},
		"start zeroed":      {plain, func(m string) string { return "\x00\x00\x00\x00" + m[4:] }},
	} {
		for name, pack := range packers {
			for _, bad := range []int{0, 2, count - 1} {
				t.Run(fmt.Sprint(fault, ", ", name, ", record ", bad), func(t *testing.T) {
					records := pageRecords(count, size)
					members := each(pack, records)
					members[bad] = c.member(pack(c.record(records[bad])))
					got := read(join(members))
					got.wantPages(t, count, size, bad)
					got.wantDamage(t, members, bad)
				})
			}
		}
	}
}

func TestJunkBetweenRecordsCostsNothing(t *testing.T) {
	for name, pack := range packers {
		t.Run(name, func(t *testing.T) {
			m := each(pack, pageRecords(3, 500))
			junk := "junk \x1f\x8b\x08\x00 \x28\xb5\x2f\xfd WARC/1.0 " + strings.Repeat("\x00", 300_000)
			members := []string{junk, m[0], junk, m[1], m[2], junk}
			got := read(join(members))
			got.wantPages(t, 3, 500)
			got.wantDamage(t, members, 0, 2, 5)
		})
	}
}

func TestWrongChecksumsOfNeighboursAreEachReported(t *testing.T) {
	members := each(gzipped, pageRecords(4, 500))
	for _, i := range []int{1, 2} {
		members[i] = members[i][:len(members[i])-8] + "oops" + members[i][len(members[i])-4:]
	}
	got := read(join(members))
	got.wantPages(t, 4, 500, 1, 2)
	got.wantDamage(t, members, 1, 2)
	if got.damage[1].URL != pageURL(2) {
		t.Errorf("%v does not name its page", got.damage[1])
	}
}

func TestLengthThatEndsOnABlankLineOfTheNextRecord(t *testing.T) {
	records := pageRecords(3, 500)
	records[0] = withLength(records[0], func(n int) any { return n + 4 + strings.Index(records[1], "\r\n\r\n") })
	got := read(join(records))
	got.wantPages(t, 3, 500, 0)
	got.wantDamage(t, records, 0)
}

func TestLowerCaseRecordsAreFoundAfterDamageAndCuts(t *testing.T) {
	records := each(strings.NewReplacer("WARC/", "warc/").Replace, pageRecords(4, 100))
	records[1] = records[1][:60]
	file := join(records)
	for step := 50; step <= len(file); step++ {
		got := readInRanges(t, file, step)
		got.wantPages(t, 4, 100, 1)
		if got.wantDamage(t, records, 1); got.damage[0].URL != "" {
			t.Fatalf("%v names a URL that was cut", got.damage[0])
		}
	}
}

func TestDamagedARC(t *testing.T) {
	var records []string
	for i := range 4 {
		records = append(records, arcRecord(pageURL(i), htmlHeader+pageBody(i, 500)))
	}
	records[1] = records[1][:300] + "\n"
	for _, pack := range []func(string) string{plain, gzipped} {
		got := read(join(each(pack, records)))
		got.wantPages(t, 4, 500, 1)
		got.wantDamage(t, each(pack, records), 1)
	}
}

func TestDamagedBzip2Stream(t *testing.T) {
	file := testdata(t, "records.warc.bz2")
	second := read(file).responses[1]
	got := read(file[:second.Offset+50] + file[second.Offset+second.Length:])
	got.wantPages(t, fewPages, smallPage, 1)
	got.wantDamage(t, []string{file[:second.Offset]}, 1)
}

func TestCutFileKeepsWhatCameBefore(t *testing.T) {
	records := pageRecords(10, 20_000)
	for name, file := range map[string]string{
		"gzip as a whole": gzipped(join(records)),
		"WACZ":            zipped(zip.Store, "archive/a.warc.gz", join(each(gzipped, records))),
	} {
		t.Run(name, func(t *testing.T) {
			got := read(file[:len(file)*55/100])
			if got.wantPages(t, 5, 20_000); len(got.damage) == 0 {
				t.Error("the cut is not reported")
			}
		})
	}
}

func TestDamagedZipEntrySparesTheOthers(t *testing.T) {
	records := pageRecords(2, 500)
	file := zipped(zip.Deflate, "archive/a.warc", records[0], "archive/b.warc", records[1])
	got := read(file[:44] + "\xff\xff\xff\xff" + file[48:])
	if got.wantPages(t, 2, 500, 0); len(got.damage) != 1 || !strings.Contains(got.log[0], "archive/a.warc") {
		t.Errorf("got %q", got.log)
	}
}

func TestReadErrorIsNotDamage(t *testing.T) {
	broken := errors.New("connection reset")
	for name, pack := range packers {
		file := join(each(pack, pageRecords(20, 10_000)))
		for cut := 100; cut < len(file); cut += 9973 {
			got := new(result).add(archive.Responses("f", io.MultiReader(strings.NewReader(file[:cut]), iotest.ErrReader(broken))))
			if !errors.Is(got.failure, broken) || len(got.damage) > 0 || got.log[len(got.log)-1] != "f: connection reset" {
				t.Fatalf("%s, at %d: %q", name, cut, got.log)
			}
		}
	}
}

func TestFileThatShrinksIsNoticed(t *testing.T) {
	records := pageRecords(20, 10_000)
	f, err := archive.Open("f", strings.NewReader(join(records[:19])), int64(len(join(records))))
	if err != nil {
		t.Fatal(err)
	}
	if got := new(result).add(f.Range(0, 1<<30)); got.failure == nil {
		t.Errorf("got %q", got.log)
	}
}

func TestRangesYieldEverythingOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, pack := range packers {
		size := map[string]int{"plain": 60_000, "gzip": 6000, "zstd": 10_000}[name]
		intact := each(pack, pageRecords(200, size))
		if !open(t, join(intact)).Splittable() {
			t.Errorf("%s: not splittable", name)
		}
		for faults := range 5 {
			members := slices.Clone(intact)
			for range faults {
				i := 1 + random.IntN(len(members)-1)
				members[i] = members[i][:random.IntN(len(members[i]))] + "junk"
			}
			file := join(members)
			if got, want := readInRanges(t, file, len(file)/(3+random.IntN(9))), read(file); !slices.Equal(got.log, want.log) {
				t.Errorf("%s with %d faults: in ranges\n%q\nwhole\n%q", name, faults, got.log, want.log)
			}
		}
		file := join(intact)
		if half := new(result).add(open(t, file).Range(0, int64(len(file)/2))); len(half.log) < 95 || len(half.log) > 105 {
			t.Errorf("%s: half of the file has %d of 200 records", name, len(half.log))
		}
	}
}

func TestArchivedArchiveIsNotEntered(t *testing.T) {
	for name, pack := range packers {
		inner := join(each(pack, pageRecords(100, 6000)))
		download := warcRecord("response", "http://example.org/a.warc", "HTTP/1.1 200 OK\r\nContent-Type: application/warc\r\n\r\n"+inner)
		file := pack(download) + pack(pageRecords(1, 100)[0])
		if got := readInRanges(t, file, 50_000); len(got.log) != 2 {
			t.Errorf("%s: %q", name, got.log)
		}
	}
}

func FuzzResponses(f *testing.F) {
	for _, c := range formats(f) {
		f.Add([]byte(c.file), uint16(100))
	}
	f.Fuzz(func(t *testing.T, data []byte, step uint16) {
		file := string(data)
		got := read(file)
		if _, err := archive.Open("f", strings.NewReader(file), int64(len(file))); err != nil {
			return
		}
		for _, r := range got.responses {
			if r.Length == 0 {
				continue
			}
			if again, err := open(t, file).At(r.Offset, r.Length); err == nil && (again.URL != r.URL || string(again.Body) != string(r.Body)) {
				t.Fatalf("%s at %d reads again as %s", r.URL, r.Offset, again.URL)
			}
		}
		seen := map[int64]bool{}
		for _, r := range readInRanges(t, file, int(step)+len(file)/4+1).responses {
			if r.Length > 0 && seen[r.Offset] {
				t.Fatalf("the record at %d is in two ranges", r.Offset)
			}
			seen[r.Offset] = true
		}
	})
}

// FuzzFraming checks that no bytes can cost the records on either side of them.
func FuzzFraming(f *testing.F) {
	records := pageRecords(3, 20)
	f.Add(records[1][:70], false)
	f.Add(withLength(records[1], func(int) any { return 90 }), true)
	before, after := gzipped(records[0]), gzipped(records[2])
	f.Fuzz(func(t *testing.T, between string, compressed bool) {
		file := before + between + after
		if compressed {
			file = before + gzipped(between) + after
		}
		got := read(file).responses
		if len(got) < 2 || got[0].URL != pageURL(0) || got[len(got)-1].URL != pageURL(2) {
			t.Fatalf("got %q", read(file).log)
		}
	})
}
