package table

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"
)

func writePart[R any](t *testing.T, table Table[R], dir string, rows ...R) {
	t.Helper()
	var part bytes.Buffer
	w := table.NewWriter(&part)
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(dir, table.Name, "part"+PartSuffix)
	if err := errors.Join(w.Close(), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, part.Bytes(), 0o666),
		os.WriteFile(filepath.Join(dir, ManifestFile), []byte(`{"format_version": 1}`), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func readAll[R any](t *testing.T, table Table[R], dir string) (rows []R) {
	t.Helper()
	for row, err := range table.Read(dir) {
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

var noon = time.Date(2020, 3, 4, 12, 0, 0, 0, time.UTC)

func TestRowsSurviveAPart(t *testing.T) {
	var want []Post
	for i := range 3 * batchRows {
		n := strconv.Itoa(i)
		post := Post{PostID: n, Quotes: []Quote{{Text: n}}, Links: []string{n}, AuthorPostCount: new(int64(i))}
		if i%3 == 0 {
			post.Author, post.PageNumber, post.PostedAt, post.CapturedAt = n, 2, Micros(noon), &noon
		}
		want = append(want, post)
	}
	dir := t.TempDir()
	writePart(t, Posts, dir, want...)
	if got := readAll(t, Posts, dir); !reflect.DeepEqual(got, want) {
		t.Errorf("read %d rows, starting %+v; want %d, starting %+v", len(got), got[:2], len(want), want[:2])
	}
	type narrow struct {
		Author string `parquet:"author,optional"`
	}
	if got := readAll(t, Table[narrow](Posts), dir); got[3].Author != "3" {
		t.Errorf("narrow row 3 = %+v", got[3])
	}
}

func TestInvalidUTF8IsReplaced(t *testing.T) {
	dir := t.TempDir()
	writePart(t, Posts, dir, Post{Text: "a\xffb", Quotes: []Quote{{Author: "\xc3"}}})
	if got := readAll(t, Posts, dir)[0]; got.Text != "a\uFFFDb" || got.Quotes[0].Author != "\uFFFD" {
		t.Errorf("got %+v", got)
	}
}

func TestOpenRefuses(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"format_version": 99, "rows": "changed"}`: "newer Threadmill",
		`{"name": "some web app"}`:                  "not a Threadmill manifest",
		`{"format_version": 1}`:                     "unfinished",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, ManifestFile), []byte(manifest), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Open(%s) = %v, want %q", manifest, err, want)
		}
	}
}

func TestDuckDBReadsThroughLoadSQL(t *testing.T) {
	if _, err := exec.LookPath("duckdb"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("duckdb is not on the PATH")
	}
	dir := filepath.Join(t.TempDir(), "it's [here]")
	writePart(t, Posts, dir,
		Post{ThreadID: "t", Position: 2, Text: "b", PostedAt: Micros(noon), CapturedAt: &noon},
		Post{ThreadID: "t", Position: 1, Text: "a", Author: "ann"})
	writePart(t, Threads, dir, Thread{ThreadID: "t"})
	writePart(t, Boards, dir)
	writePart(t, Flips, dir)
	writePart(t, Pages, dir)
	writePart(t, Links, dir)
	writePart(t, Sites, dir)
	writePart(t, Metrics, dir)
	writePart(t, Errors, dir)
	if err := os.WriteFile(filepath.Join(dir, ManifestFile), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	script := string(LoadSQL(filepath.ToSlash(dir))) + `
		SELECT replace(text, chr(10), '_'), authors, title IS NULL, first_posted_at, typeof(first_posted_at) FROM documents;
		SELECT count(captured_at), count(page_number) FROM posts;`
	query := func(cwd string) {
		cmd := exec.Command("duckdb", "-csv", "-noheader", "-c", script[len(loadSQLHead):])
		cmd.Dir = cwd
		out, err := cmd.CombinedOutput()
		want := "a__b,1,true,2020-03-04 12:00:00,TIMESTAMP\n1,0\n"
		if got := strings.ReplaceAll(string(out), "\r", ""); err != nil || got != want {
			t.Errorf("duckdb in %s: %v\n%s", cwd, err, got)
		}
	}
	query(t.TempDir())
	moved := filepath.Join(t.TempDir(), "moved")
	if err := os.Rename(dir, moved); err != nil {
		t.Fatal(err)
	}
	query(moved)
}

// A pointer field tells NULL from "", which the table's own struct cannot.
func TestEveryPatternOfNullsIsKept(t *testing.T) {
	const width = 6
	var rows []Post
	for pattern := range 1 << width {
		var quotes []Quote
		for i := range width {
			author := strings.Repeat("a", pattern>>i&1)
			quotes = append(quotes, Quote{Author: author})
			rows = append(rows, Post{Author: author, Quotes: quotes})
		}
	}
	type nullable struct {
		Author *string `parquet:"author"`
		Quotes []struct {
			Author *string `parquet:"author"`
		} `parquet:"quotes,list"`
	}
	for size := range 2 * batchRows {
		dir := t.TempDir()
		writePart(t, Posts, dir, rows[size:2*size]...)
		for i, got := range readAll(t, Table[nullable](Posts), dir) {
			want := rows[size+i]
			same := (got.Author == nil) == (want.Author == "")
			for q, quote := range want.Quotes {
				same = same && (got.Quotes[q].Author == nil) == (quote.Author == "")
			}
			if !same {
				t.Fatalf("row %d of %d: wrong NULLs for %+v", i, size, want)
			}
		}
	}
}

func TestRowsSpanRowGroups(t *testing.T) {
	page := strings.Repeat("x", 1<<20)
	rows := make([]Post, groupBytes>>20+5)
	for i := range rows {
		rows[i] = Post{Position: int32(i), HTML: page, Links: []string{"a", "b"}}
	}
	dir := t.TempDir()
	writePart(t, Posts, dir, rows...)
	got := readAll(t, Posts, dir)
	if last := got[len(got)-1]; len(got) != len(rows) || int(last.Position) != len(rows)-1 || last.HTML != page || len(last.Links) != 2 {
		t.Errorf("read %d rows of %d, the last at position %d", len(got), len(rows), last.Position)
	}
}

func countRows[R any](t *testing.T, table Table[R], dir string, counts map[string]int64) {
	counts[table.Name] = int64(len(readAll(t, table, dir)))
}

// testdata/v1 is never made again: every release must open what the first wrote.
func TestFormatVersion1StillOpens(t *testing.T) {
	const dir = "testdata/v1"
	manifest, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int64{}
	countRows(t, Posts, dir, counts)
	countRows(t, Threads, dir, counts)
	countRows(t, Boards, dir, counts)
	countRows(t, Flips, dir, counts)
	countRows(t, Pages, dir, counts)
	countRows(t, Links, dir, counts)
	countRows(t, Sites, dir, counts)
	countRows(t, Metrics, dir, counts)
	countRows(t, Errors, dir, counts)
	if !reflect.DeepEqual(counts, manifest.Rows) {
		t.Errorf("read %v, want %v", counts, manifest.Rows)
	}
	if post := readAll(t, Posts, dir)[1]; post.Position != 2 || post.Author == "" || post.Text == "" || post.PostedAt == nil || post.CapturedAt == nil {
		t.Errorf("the second post is %+v", post)
	}
}

func TestColumnsThatAPartLacksAreEmpty(t *testing.T) {
	type older struct {
		ThreadID string `parquet:"thread_id"`
		Title    string `parquet:"title,optional"`
	}
	dir := t.TempDir()
	writePart(t, Table[older](Threads), dir, older{"t", "Kites"})
	rows := 0
	for row, err := range Threads.Read(dir) {
		if rows++; err != nil || !reflect.DeepEqual(row, Thread{ThreadID: "t", Title: "Kites"}) {
			t.Errorf("got %#v, %v", row, err)
		}
	}
	if rows != 1 {
		t.Errorf("%d rows", rows)
	}
}

func TestThePageIndexBoundsLongTexts(t *testing.T) {
	dir, text := t.TempDir(), strings.Repeat("long ", 20)
	writePart(t, Posts, dir, Post{Text: text, HTML: text, Markdown: text, Signature: text, Quotes: []Quote{{Text: text}}})
	file, err := OpenPartToSeek(filepath.Join(dir, Posts.Name, "part"+PartSuffix))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range [][]string{{"text"}, {"html"}, {"markdown"}, {"signature"}, {"quotes", "list", "element", "text"}} {
		leaf, _ := file.Schema().Lookup(path...)
		index := file.ColumnIndexes()[leaf.ColumnIndex]
		if string(index.MinValues[0]) > text || string(index.MaxValues[0]) < text {
			t.Errorf("%v is bounded by %q and %q", path, index.MinValues[0], index.MaxValues[0])
		}
	}
}

// Such a manifest, like those of the first release, has no checksums.
func TestAFlippedBitInAnUnlistedPartNeverPanics(t *testing.T) {
	dir := t.TempDir()
	writePart(t, Threads, dir, Thread{ThreadID: "t", Title: "Kites", Aliases: []string{"u"}}, Thread{ThreadID: "v"})
	part, err := os.ReadFile(filepath.Join(dir, Threads.Name, "part"+PartSuffix))
	if err != nil {
		t.Fatal(err)
	}
	for at := 0; at < len(part); at += 3 {
		part[at] ^= 2
		rows, failed := 0, false
		for _, err := range Threads.ReadPart(bytes.NewReader(part), int64(len(part))) {
			rows, failed = rows+1, err != nil
		}
		if part[at] ^= 2; !failed && rows != 2 {
			t.Errorf("byte %d: %d rows and no error", at, rows)
		}
	}
}

func TestAFolderWithoutAListOfPartsIsCountedByRows(t *testing.T) {
	dir := t.TempDir()
	writePart(t, Threads, dir, Thread{ThreadID: "t"})
	manifest := `{"format_version": 1, "complete": true, "rows": {"threads": 2}}`
	if err := os.WriteFile(filepath.Join(dir, ManifestFile), []byte(manifest), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "a part of threads is missing") {
		t.Errorf("error: %v", err)
	}
}
