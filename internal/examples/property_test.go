package examples

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/measure/truth"
	"github.com/threadmill/threadmill/tree"
)

// Parts of random lists. Noise repeats the markup of fields, which some classes
// cannot cope with, and the few values often repeat.
var (
	rowMarkup   = []string{"<li>%s</li>\n", `<div class="row">%s</div>`, "%s<br>\n", "<table><tr><td>%s</table>"}
	fieldMarkup = []string{"<b>%s</b>", "<i>%s</i> ", `<span class="f">%s</span>`, "<p> %s </p>", `<a href="%s">link</a>`, "<u>is %s, ok</u>"}
	noise       = []string{"", "", "", "<b>noise</b>", "<hr>", "<p>more noise</p>"}
	someValues  = []string{"fig", "plum", "red fig", "1", "12", "a & b", "x < y", "naïve", "日本", `"q"`, "=1+1"}
)

func drawExamples(t *rapid.T) []Example {
	pick := func(from []string) string { return rapid.SampledFrom(from).Draw(t, "part") }
	row, head, between, tail := pick(rowMarkup), pick(noise), pick(noise), pick(noise)
	fields := rapid.SliceOfN(rapid.SampledFrom(fieldMarkup), 1, 3).Draw(t, "fields")
	examples := make([]Example, rapid.IntRange(1, 2).Draw(t, "pages"))
	for i := range examples {
		page := "<html><body>" + head
		for range rapid.IntRange(1, 5).Draw(t, "rows") {
			tuple, cells := map[string]string{}, ""
			for j, markup := range fields {
				value := pick(someValues)
				tuple[fmt.Sprint("f", j)] = value
				cells += fmt.Sprintf(markup, html.EscapeString(value))
			}
			page += fmt.Sprintf(row, cells) + between
			examples[i].Tuples = append(examples[i].Tuples, tuple)
		}
		examples[i].Page = parse(page + tail + "</body></html>")
	}
	return examples
}

func TestLearnedWrappersReproduceTheirExamplesAndSurviveSaving(t *testing.T) {
	for _, class := range All() {
		t.Run(class.Name, func(t *testing.T) {
			tried, learned := 0, 0
			rapid.Check(t, func(t *rapid.T) {
				examples := drawExamples(t)
				tried++
				w, _, err := class.Learn(examples)
				if err != nil {
					return
				}
				learned++
				data, err := w.Marshal()
				if err != nil {
					t.Fatal(err)
				}
				loaded, err := Unmarshal(data)
				if err != nil {
					t.Fatalf("%v in\n%s", err, data)
				}
				for _, example := range examples {
					checkReproduces(t, class, w, example)
					if got, want := printTuples(loaded, example.Page), printTuples(w, example.Page); got != want {
						t.Fatalf("after loading:\n%sbefore:\n%s", got, want)
					}
				}
			})
			// A learner that always failed would have the property too.
			t.Logf("learned %d of %d", learned, tried)
			if learned*10 < tried {
				t.Errorf("learned only %d of %d lists", learned, tried)
			}
		})
	}
}

func checkReproduces(t *rapid.T, class Class, w *Wrapper, example Example) {
	extra := strings.SplitAfter(printTuples(w, example.Page), "\n")
	for _, tuple := range example.Tuples {
		var cells []string
		for _, name := range w.Fields {
			cells = append(cells, name+"="+tuple[name])
		}
		i := slices.Index(extra, strings.Join(cells, " | ")+"\n")
		if i < 0 {
			t.Fatalf("%v is not among %q\nfrom %s\nby %s", tuple, extra, example.Page.OuterHTML(tree.Root), w)
		}
		extra = slices.Delete(extra, i, i+1)
	}
	if !class.Partial && strings.Join(extra, "") != "" {
		t.Fatalf("further tuples %q\nfrom %s\nby %s", extra, example.Page.OuterHTML(tree.Root), w)
	}
}

func TestRobustReadsEveryGeneratedLayout(t *testing.T) {
	const examplePages = 5
	for _, layout := range synth.Layouts {
		t.Run(layout, func(t *testing.T) {
			var pages []Example
			for page := range synth.New(synth.Options{Seed: 1, Threads: 12, Posts: 8, Layout: layout, Lean: true}).Pages() {
				example := Example{Source: page.URL, Page: tree.ParsePage(page.URL, page.HTML, time.Time{}, false)}
				for _, post := range page.Label.Posts {
					example.Tuples = append(example.Tuples, map[string]string{"author": post.Author, "text": post.Text})
				}
				if len(example.Tuples) > 0 {
					pages = append(pages, example)
				}
			}
			w, _, err := mustClass(t, Default).Learn(pages[:examplePages])
			if err != nil {
				t.Fatal(err)
			}
			for _, page := range pages[examplePages:] {
				got := w.Extract(page.Page)
				if len(got) != len(page.Tuples) {
					t.Fatalf("%s: %d tuples, want %d, by\n%s", page.Source, len(got), len(page.Tuples), w)
				}
				for i, tuple := range got {
					for j, name := range w.Fields {
						if want := page.Tuples[i][name]; truth.WordF1(tuple[j].Text, want) < 1 {
							t.Fatalf("%s: %s is %q, want %q, by\n%s", page.Source, name, tuple[j].Text, want, w)
						}
					}
				}
			}
		})
	}
}
