package detect_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata; read the diff before you commit it")

var captured = time.Date(2024, 6, 15, 12, 0, 0, 0, time.UTC)

// A case is a txtar file: a sentence on the behaviour, pages named by their
// URLs, then "want". That holds each wrapper that the pages give together, and
// what it reads on the last page, a record a line: author | date | text | signature.
//
// A field is shown as the whole text of its element. Cutting out names, dates
// and quotes, and judging whether records are posts, are tested in package post.
func TestCases(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar") // fails only on a bad pattern
	if len(files) == 0 {
		t.Fatal("no cases in testdata")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, pages := loadCase(t, file)
			got, want := describe(pages), &archive.Files[len(pages)]
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(file, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if got != string(want.Data) {
				t.Errorf("%sgot:\n%s\nwant:\n%s", archive.Comment, got, want.Data)
			}
		})
	}
}

func loadCase(t *testing.T, name string) (archive *txtar.Archive, pages []*detect.Page) {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	last := len(archive.Files) - 1
	if last < 1 || archive.Files[last].Name != "want" {
		t.Fatalf(`%s must hold pages, then "want"`, name)
	}
	for _, file := range archive.Files[:last] {
		pages = append(pages, detect.Measure(tree.ParsePage(file.Name, string(file.Data), captured, false)))
	}
	return archive, pages
}

// A pool is records of one kind, from all the pages.
type pool struct {
	rows   []detect.Sample
	layout *detect.Layout
}

// add takes a page's records, unless they are unlike those so far.
func (p *pool) add(layout *detect.Layout, rows ...detect.Sample) {
	switch {
	case layout == nil:
	case len(p.rows) == 0:
		p.rows, p.layout = rows, layout
	case p.rows[0].IsLike(&rows[0]):
		p.rows = slices.Concat(p.rows, rows)
		p.layout = detect.Analyse(p.rows)
	}
}

// describe pools each page's best run, and the lone post above it or in its stead.
func describe(pages []*detect.Page) string {
	var run, lone pool
	for _, p := range pages {
		above, like := p.Subtree(tree.Root), tree.None
		var replies []wrapper.Range
		if runs := p.Runs(); len(runs) > 0 {
			best := runs[0]
			run.add(best.Layout, best.Records...)
			for _, r := range best.Records {
				replies = append(replies, wrapper.Range{Start: r.Start, End: r.End})
			}
			w := best.Layout.Wrapper()
			above.End, like = replies[0].Start, w.Records(p.Tree)[0].First(w.Field(detect.TextField).Paths...)
		}
		sample, layout := p.Lone(above, replies, like)
		lone.add(layout, sample)
	}
	var out strings.Builder
	last := pages[len(pages)-1]
	if lone.layout != nil {
		printLayout(&out, "lone", lone.layout, last)
	}
	if run.layout != nil {
		printLayout(&out, "run", run.layout, last)
	}
	if out.Len() == 0 {
		return "no records\n"
	}
	return out.String()
}

func printLayout(out *strings.Builder, kind string, layout *detect.Layout, p *detect.Page) {
	w := layout.Wrapper()
	source := w.Source()
	fmt.Fprintf(out, "%s: %s", kind, source.Record)
	if source.Has != "" {
		fmt.Fprintf(out, ", has %s", source.Has)
	}
	if source.Span > 0 {
		fmt.Fprintf(out, ", span %d", source.Span)
	}
	out.WriteString("\n")
	for _, field := range source.Fields {
		fmt.Fprintf(out, "  %s: %s", field.Name, strings.Join(field.Paths, ", "))
		if len(field.Without) > 0 {
			fmt.Fprintf(out, " without %s", strings.Join(field.Without, ", "))
		}
		out.WriteString("\n")
	}
	for _, record := range w.Records(p.Tree) {
		values := []string{textOf(record, w.Field(detect.AuthorField)), textOf(record, w.Field(detect.DateField)), textOf(record, w.Field(detect.TextField))}
		if signature := textOf(record, w.Field(detect.SignatureField)); signature != absent {
			values = append(values, signature)
		}
		if p.IsBesideContent(record.Start) {
			out.WriteString("(beside the content) ")
		}
		out.WriteString(strings.Join(values, " | ") + "\n")
	}
}

const absent = "-"

func textOf(record wrapper.Record, field wrapper.Field) string {
	top := record.First(field.Paths...)
	if top == tree.None {
		return absent
	}
	t, without := record.Tree, slices.Collect(record.All(field.Without...))
	var words []string
	for n := top; n < t.End(top); n++ {
		if slices.Contains(without, n) {
			n = t.End(n) - 1
		} else if t.IsText(n) {
			words = append(words, strings.Fields(t.Data(n))...)
		}
	}
	if len(words) == 0 {
		return "(no words)"
	}
	return strings.Join(words, " ")
}
