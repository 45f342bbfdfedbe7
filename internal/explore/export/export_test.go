package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/parquet-go/parquet-go"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/output/table/tabletest"
)

const samplePosts, budget = tabletest.LongThread + 5, 1 << 20

func selection(t *testing.T, dir string, filter Filter) *Selection {
	t.Helper()
	s, err := Select(t.Context(), dir, filter, budget)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func export(t *testing.T, dir, name, format string) ([]byte, int64) {
	t.Helper()
	var out bytes.Buffer
	rows, err := selection(t, dir, Filter{}).Table(t.Context(), &out, name, format)
	if err != nil {
		t.Fatalf("%s as %s: %v", name, format, err)
	}
	return out.Bytes(), rows
}

func readArrow(t *testing.T, data []byte) (rows []string, batches int) {
	t.Helper()
	file, err := ipc.NewFileReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var lines strings.Builder
	for i := range file.NumRecords() {
		record, err := file.Record(i)
		if err == nil {
			err = array.RecordToJSON(record, &lines)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return slices.Collect(strings.Lines(lines.String())), file.NumRecords()
}

func openParquet(t *testing.T, data []byte) *parquet.File {
	t.Helper()
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func readCSV(t *testing.T, data []byte) [][]string {
	t.Helper()
	records, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %s in %s", part, got)
		}
	}
}

func TestEveryTableInEveryFormat(t *testing.T) {
	for _, dir := range []string{tabletest.Sample(t), tabletest.Empty(t)} {
		for _, name := range Tables() {
			lines, want := export(t, dir, name, "jsonl")
			sheet, _ := export(t, dir, name, "csv")
			file, _ := export(t, dir, name, "arrow")
			rows, _ := readArrow(t, file)
			file, _ = export(t, dir, name, "parquet")
			if got := []int{int(openParquet(t, file).NumRows()), bytes.Count(lines, []byte("\n")), len(readCSV(t, sheet)) - 1, len(rows)}; slices.Min(got) != int(want) || slices.Max(got) != int(want) {
				t.Errorf("%s: parquet, jsonl, csv and arrow have %v rows, want %d", name, got, want)
			}
		}
	}
}

func TestValues(t *testing.T) {
	dir := tabletest.Sample(t)
	data, _ := export(t, dir, "posts", "jsonl")
	lines := strings.Split(string(data), "\n")
	wantAll(t, lines[0], `{"post_id":"p1","native_post_id":null,`, `"posted_at":"2019-12-31T12:00:00"`,
		`"captured_at":"2024-05-17T10:30:00Z"`, `"quotes":[]`, `"page_number":null`, `"truncated":false`)
	quotes := `"quotes":[{"author":"ann","text":"carbon rod","post_id":"p1"}]`
	wantAll(t, lines[1], quotes, `"confidence":0.5`)

	data, _ = export(t, dir, "posts", "arrow")
	rows, _ := readArrow(t, data)
	wantAll(t, rows[1], `"post_id":"p1"`, `"native_post_id":null`, `"posted_at":"2020-03-01 12:00:00`, `"links":["https://cloth.example/"]`)

	data, _ = export(t, dir, "posts", "csv")
	if records := readCSV(t, data); records[samplePosts][slices.Index(records[0], "text")] != "'=1+1 café" {
		t.Errorf("the formula is live in %q", records[samplePosts])
	}
}

func TestLargeTableIsWrittenInBatches(t *testing.T) {
	dir := tabletest.Empty(t)
	large := table.Error{Message: strings.Repeat("x", budget/32)}
	tabletest.Add(t, dir, table.Errors, large, large, table.Error{Message: "last"})
	data, _ := export(t, dir, "errors", "arrow")
	if rows, batches := readArrow(t, data); len(rows) != 3 || batches != 2 {
		t.Errorf("%d rows in %d batches, want 3 in 2", len(rows), batches)
	}
	tabletest.Add(t, dir, table.Errors, large, large, large)
	if data, _ = export(t, dir, "errors", "parquet"); len(openParquet(t, data).RowGroups()) != 2 {
		t.Error("the row groups do not follow the memory")
	}
}

func TestTablesEqualTheirViews(t *testing.T) {
	duckdb, err := exec.LookPath("duckdb")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("duckdb is not on the PATH")
	}
	dir := withQuestions(t)
	for _, name := range []string{"documents", "qa"} {
		data, rows := export(t, dir, name, "parquet")
		if err := os.WriteFile(filepath.Join(dir, "exported.parquet"), data, 0o666); err != nil {
			t.Fatal(err)
		}
		sql := string(table.LoadSQL(filepath.ToSlash(dir))) + strings.ReplaceAll(`
			FROM (FROM VIEW EXCEPT ALL FROM 'exported.parquet') UNION ALL FROM (FROM 'exported.parquet' EXCEPT ALL FROM VIEW);`, "VIEW", name)
		cmd := exec.CommandContext(t.Context(), duckdb, "-csv", "-noheader", "-c", sql)
		cmd.Dir = dir
		if differing, err := cmd.CombinedOutput(); err != nil || rows == 0 || len(differing) > 0 {
			t.Errorf("of %d rows of %s, these differ from the view: %s (%v)", rows, name, differing, err)
		}
	}
}

func TestPostWithoutThreadIsAnError(t *testing.T) {
	dir := tabletest.Sample(t)
	tabletest.Add(t, dir, table.Posts, table.Post{PostID: "stray", Site: tabletest.Tea, ThreadID: "t9"})
	if _, err := selection(t, dir, Filter{}).Table(t.Context(), io.Discard, "documents", "csv"); err == nil || !strings.Contains(err.Error(), "stray") {
		t.Errorf("error %v does not name the post", err)
	}
}

func TestConvoKit(t *testing.T) {
	out := store.Local(t.TempDir())
	if n, err := selection(t, tabletest.Sample(t), Filter{}).ConvoKit(t.Context(), out); err != nil || n != samplePosts {
		t.Fatalf("%d utterances, %v", n, err)
	}
	objects := map[string]map[string]json.RawMessage{}
	for _, name := range []string{"speakers", "conversations", "corpus", "index"} {
		var object map[string]json.RawMessage
		data, _ := store.ReadFile(out, name+".json")
		if err := json.Unmarshal(data, &object); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		objects[name] = object
	}
	wantAll(t, string(objects["conversations"]["p1"]), `"board":"Building"`, `"thread_id":"t1"`)

	data, _ := store.ReadFile(out, "utterances.jsonl")
	seen := map[string]bool{}
	for line := range bytes.Lines(data) {
		var u struct {
			ID, Speaker  string
			Conversation string `json:"conversation_id"`
			ReplyTo      string `json:"reply-to"`
		}
		if err := json.Unmarshal(line, &u); err != nil {
			t.Fatal(err)
		}
		inTree := u.ID == u.Conversation && u.ReplyTo == "" || seen[u.ReplyTo]
		if seen[u.ID] = true; !inTree || objects["speakers"][u.Speaker] == nil || objects["conversations"][u.Conversation] == nil {
			t.Errorf("no parent, speaker or conversation for %s", line)
		}
	}
	// The two users named ann are on different sites.
	if len(seen) != samplePosts || len(objects["speakers"]) != 6 {
		t.Errorf("%d utterances by %d speakers", len(seen), len(objects["speakers"]))
	}
}

func TestConvoKitIsASCII(t *testing.T) {
	dir, out := tabletest.Empty(t), store.Local(t.TempDir())
	const text = "чай 🍵 \\u"
	tabletest.Add(t, dir, table.Sites, table.Site{Site: "s"})
	tabletest.Add(t, dir, table.Threads, table.Thread{ThreadID: "t", Site: "s", PostsFound: 1})
	tabletest.Add(t, dir, table.Posts, table.Post{PostID: "p", ThreadID: "t", Site: "s", Text: text})
	_, err := selection(t, dir, Filter{}).ConvoKit(t.Context(), out)
	data, _ := store.ReadFile(out, "utterances.jsonl")
	var u struct{ Text string }
	if err != nil || json.Unmarshal(data, &u) != nil || u.Text != text || utf8.RuneCount(data) != len(data) {
		t.Errorf("%s, %v", data, err)
	}
	wantAll(t, string(data), `"timestamp_is_known":false`, `"timestamp":0`)
}

func TestUndatedPostsSortInPlace(t *testing.T) {
	const none = -1
	for _, c := range [][2][]int64{
		{{none, none}, {0, 1}},
		{{none, none, 60, none, 120, none}, {58, 59, 60, 61, 120, 121}},
		{{60, none, none, 60}, {60, 60, 60, 60}},
		{{120, none, 60}, {120, 120, 60}},
	} {
		posts := make([]post, len(c[0]))
		for i, seconds := range c[0] {
			if seconds != none {
				posts[i].PostedAt = new(seconds * 1e6)
			}
		}
		if got := timestamps(posts); !slices.Equal(got, c[1]) {
			t.Errorf("%v gives %v", c[0], got)
		}
	}
}
