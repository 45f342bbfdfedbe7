package job

import (
	"bytes"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/input"
)

// plainForum has the commonest kind of markup, so that these tests are about
// the job and not about reading pages.
func plainForum(origin string, threads int) synth.Options {
	return synth.Options{Seed: 1, Threads: threads, Origin: origin, Layout: "divs", Scheme: "query", Lang: "en", Pager: "numbers", LinkStyle: "href"}
}

func pagesOf(o synth.Options) []synth.Page { return slices.Collect(synth.New(o).Pages()) }

func leanPagesOf(o synth.Options) []synth.Page {
	o.Lean = true
	return pagesOf(o)
}

// postsIn counts the distinct posts that the pages show.
func postsIn(pages []synth.Page) int64 {
	seen := map[string]bool{}
	for _, page := range pages {
		for _, post := range page.Label.Posts {
			seen[string(page.Label.Thread)+"/"+string(post.ID)] = true
		}
	}
	return int64(len(seen))
}

func warcOf(tb testing.TB, pages iter.Seq[synth.Page]) []byte {
	tb.Helper()
	var warc bytes.Buffer
	if err := synth.WriteWARC(&warc, pages); err != nil {
		tb.Fatal(err)
	}
	return warc.Bytes()
}

func writeFile(tb testing.TB, path string, data []byte) string {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		tb.Fatal(err)
	}
	return path
}

func writeWARC(tb testing.TB, pages []synth.Page) string {
	return writeFile(tb, filepath.Join(tb.TempDir(), "crawl.warc.gz"), warcOf(tb, slices.Values(pages)))
}

// over returns the options of a job with a new output folder.
func over(tb testing.TB, inputs ...string) Options {
	return Options{Out: filepath.Join(tb.TempDir(), "out"), Input: input.Spec{Args: inputs}}
}

func mustRun(tb testing.TB, o Options) *Result {
	tb.Helper()
	result, err := Run(tb.Context(), o)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func rowsOf[R any](tb testing.TB, t table.Table[R], dir string) (rows []R) {
	tb.Helper()
	for row, err := range t.Read(dir) {
		if err != nil {
			tb.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// linesOf prints a table's rows in order, without the columns that name the archive.
func linesOf[R any](tb testing.TB, t table.Table[R], dir string) (lines []string) {
	for _, row := range rowsOf(tb, t, dir) {
		switch row := any(&row).(type) {
		case *table.Post:
			row.WARCFile, row.WARCOffset = "", 0
		case *table.Page:
			row.WARCFile, row.WARCOffset = "", 0
		}
		line, err := json.Marshal(row)
		if err != nil {
			tb.Fatal(err)
		}
		lines = append(lines, t.Name+" "+string(line))
	}
	return lines
}

// contentOf prints every row of an output folder.
func contentOf(tb testing.TB, dir string) []string {
	return slices.Concat(
		linesOf(tb, table.Sites, dir), linesOf(tb, table.Posts, dir), linesOf(tb, table.Threads, dir),
		linesOf(tb, table.Boards, dir), linesOf(tb, table.Flips, dir), linesOf(tb, table.Pages, dir),
		linesOf(tb, table.Links, dir), linesOf(tb, table.Metrics, dir), linesOf(tb, table.Errors, dir))
}

// resultOf runs a job that must find posts, and prints its rows.
func resultOf(tb testing.TB, o Options) []string {
	tb.Helper()
	if mustRun(tb, o).Manifest.Rows["posts"] == 0 {
		tb.Fatal("the job found no posts")
	}
	return contentOf(tb, o.Out)
}

func expectSame(tb testing.TB, what string, got, want []string) {
	tb.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			tb.Fatalf("%s: row %d of %d is\n%.700s\nwant, of %d,\n%.700s", what, i, len(got), got[i], len(want), want[i])
		}
	}
	if len(got) != len(want) {
		tb.Fatalf("%s: %d rows, want %d", what, len(got), len(want))
	}
}

// filesIn lists all that is under dir, hidden files too.
func filesIn(tb testing.TB, dir string) (names []string) {
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, filepath.ToSlash(path[len(dir)+1:]))
		}
		return err
	})
	if err != nil && !os.IsNotExist(err) {
		tb.Fatal(err)
	}
	return names
}
