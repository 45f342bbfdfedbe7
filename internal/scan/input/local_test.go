package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/disk/store/storetest"
)

func TestLocalInputs(t *testing.T) {
	inFolder(t, map[string]string{
		"d/a.bin":            gzipped(warc),
		"d/sub/b.warc":       warc,
		"d/sub/saved.txt":    page,
		"d/broken.warc.gz":   "junk",
		"d/notes.txt":        "nothing to read",
		"d/warc.paths":       "sub/b.warc\n\n# a comment\r\n\"gone.warc\"",
		"d/index.csv":        "url,warc_filename,warc_record_offset,warc_record_length\nhttp://a.test/,a.bin,0,5\n",
		"d/.hidden.warc":     warc,
		"d/work/spill":       gzipped(warc),
		"d/v1/manifest.json": `{"format_version": 1, "threadmill": "v1", "digest": "abc"}`,
		"d/v1/report.html":   page,
		"v9/manifest.json":   `{"format_version": 999}`,
		"query/part-0":       "warc_filename,warc_record_offset,warc_record_length\n../d/a.bin,0,5\n",
		"odd [1].warc":       warc,
		"list.txt":           "d/sub/b.warc\n",
	})
	for name, c := range map[string]struct{ args, want []string }{
		"directory":                {[]string{"d"}, []string{"d/a.bin archive", "d/broken.warc.gz archive", "d/sub/b.warc archive", "d/sub/saved.txt page"}},
		"each file once":           {[]string{"d/sub/b.warc", "./d/sub/", "d/sub/../sub/b.warc"}, []string{"d/sub/b.warc archive", "d/sub/saved.txt page"}},
		"missing file":             {[]string{"no.warc", "d/a.bin"}, []string{"d/a.bin archive", "no.warc: no.warc"}},
		"named file of other kind": {[]string{"d/notes.txt"}, []string{"d/notes.txt archive"}},
		"glob":                     {[]string{"d/*.warc*"}, []string{"d/broken.warc.gz archive"}},
		"deep glob":                {[]string{"**/*.warc"}, []string{"d/sub/b.warc archive", "odd [1].warc archive"}},
		"glob with no match":       {[]string{"*.arc"}, []string{"*.arc: no file matches"}},
		"name like a glob":         {[]string{"odd [1].warc"}, []string{"odd [1].warc archive"}},
		"path list":                {[]string{"d/warc.paths"}, []string{"d/gone.warc: gone.warc", "d/sub/b.warc archive"}},
		"path list by its bytes":   {[]string{"list.txt"}, []string{"d/sub/b.warc archive"}},
		"a query's folder":         {[]string{"query"}, []string{"listed records 1-1 records"}},
		"earlier output":           {[]string{"d/v1"}, []string{"d/v1 output"}},
		"newer output":             {[]string{"v9"}, []string{"v9: newer Threadmill"}},
		"other scheme":             {[]string{"ftp://a.test/a.warc"}, []string{"ftp://a.test/a.warc: only http"}},
	} {
		t.Run(name, func(t *testing.T) {
			wantSources(t, resolve(t, Spec{Args: c.args, Exclude: []string{"d/work"}}), c.want...)
		})
	}
}

func TestGlobsTakeBracesAsTheyAreAndLeaveHiddenFiles(t *testing.T) {
	inFolder(t, map[string]string{"d/{1}.warc": warc, "d/1.warc": warc, "d/.2.warc": warc})
	wantSources(t, resolve(t, Spec{Args: []string{"*/{1}.warc"}}), "d/{1}.warc archive")
	wantSources(t, resolve(t, Spec{Args: []string{"d/**"}}), "d/1.warc archive", "d/{1}.warc archive")
	wantSources(t, resolve(t, Spec{Args: []string{"d/.*"}}), "d/.2.warc archive")
}

func TestFollowsLinksWithoutLooping(t *testing.T) {
	inFolder(t, map[string]string{"d/a.warc": warc, "elsewhere/b.warc": warc})
	if err := errors.Join(os.Symlink("../elsewhere", "d/link"), os.Symlink(".", "d/loop"), os.Symlink("a.warc", "d/same.warc")); err != nil {
		t.Skip(err)
	}
	wantSources(t, resolve(t, Spec{Args: []string{"d"}}), "d/a.warc archive", "d/link/b.warc archive")
}

func TestFingerprintNoticesAChange(t *testing.T) {
	long := strings.Repeat(warc, 1000)
	inFolder(t, nil)
	fingerprint := func(content string, second int64) string {
		must(t, os.WriteFile("a.warc", []byte(content), 0o666))
		must(t, os.Chtimes("a.warc", time.Time{}, time.Unix(second, 0)))
		return resolve(t, Spec{Args: []string{"a.warc"}}).Sources[0].Fingerprint
	}
	first := fingerprint(long, 1)
	if fingerprint(long, 1) != first {
		t.Error("the same file has two fingerprints")
	}
	for change, got := range map[string]string{
		"grown":                 fingerprint(long+warc, 1),
		"written again":         fingerprint(long, 2),
		"replaced, at one time": fingerprint(strings.Replace(long, "hi", "ho", 1), 1),
	} {
		if got == first {
			t.Errorf("%s: not noticed", change)
		}
	}
}

func TestStdinCanBeReadAgain(t *testing.T) {
	work := store.Local(t.TempDir())
	for _, scratch := range []store.Folder{nil, work} {
		set, err := Resolve(t.Context(), Spec{Args: []string{"-", "-"}, Stdin: strings.NewReader(warc), Scratch: scratch})
		must(t, err)
		wantSources(t, set, "- archive")
		got := append(contents(set.Sources[0].Pieces(t.Context())), contents(set.Reread(t.Context(), []Record{{File: "-", Offset: 5, Length: 3}}))...)
		if !slices.Equal(got, []string{warc, "1.0"}) {
			t.Errorf("read %q", got)
		}
		must(t, set.Close())
	}
	if left, _ := work.List(""); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestSilentStdinCanBeInterrupted(t *testing.T) {
	stdin, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Resolve(ctx, Spec{Args: []string{"-"}, Stdin: stdin}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("error: %v", err)
	}
}

func TestWrongUsage(t *testing.T) {
	inFolder(t, map[string]string{"a.warc": warc})
	for name, spec := range map[string]Spec{
		"no input":             {},
		"empty name":           {Args: []string{""}},
		"nothing to narrow":    {Args: []string{"a.warc"}, MaxFiles: 1},
		"base with no scheme":  {Args: []string{"a.warc"}, BaseURL: "mirror.test/data"},
		"index with no scheme": {Args: []string{"a.warc"}, IndexURL: "index.test"},
	} {
		if _, err := Resolve(t.Context(), spec); !errors.Is(err, ErrUsage) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestIdentityIgnoresOrderAndSpelling(t *testing.T) {
	a := Spec{Args: []string{"x", "d/"}, Crawls: []string{"2024-22"}}
	b := Spec{Args: []string{"./d", "x", "x"}, Crawls: []string{"CC-MAIN-2024-22"}}
	if !slices.Equal(a.Identity(), b.Identity()) {
		t.Errorf("%q differs from %q", a.Identity(), b.Identity())
	}
	if b.MaxFiles = 1; slices.Equal(a.Identity(), b.Identity()) {
		t.Error("--max-files makes no difference")
	}
}

func TestNoFailedReadOfARangeGoesUntold(t *testing.T) {
	var file bytes.Buffer
	noise := make([]byte, 20<<10)
	for i := range 40 {
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(noise) // never fails
		must(t, archive.NewWriter(&file).Write(archive.Capture{URL: fmt.Sprint("http://a.test/", i), Status: 200, Body: noise}))
	}
	inFolder(t, map[string]string{"a.warc.gz": file.String()})
	set := resolve(t, Spec{Args: []string{"a.warc.gz"}})
	read := func(faults *storetest.Faults) (responses int, failed bool) {
		set.wrap = faults.Wrap
		for _, err := range set.Sources[0].Range(t.Context(), int64(file.Len()/3), int64(2*file.Len()/3)) {
			if failed = failed || Failed(err); err == nil {
				responses++
			}
		}
		return responses, failed
	}
	count := &storetest.Faults{Reads: true}
	want, _ := read(count)
	for at := range count.Changes() {
		if got, failed := read(&storetest.Faults{Reads: true, FailAt: at + 1}); want == 0 || got != want && !failed {
			t.Errorf("read %d fails: %d of %d responses, and no error", at+1, got, want)
		}
	}
}
