package examples

import (
	"fmt"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/tree"
)

func learnFile(t *testing.T, content string) (*Wrapper, error) {
	dir := t.TempDir()
	writeFile(t, dir, "page.html", readSample(t, "page.html"))
	examples, err := ReadExamples(writeFile(t, dir, "examples.jsonl", content))
	if err != nil {
		return nil, err
	}
	w, _, err := mustClass(t, "lr").Learn(examples)
	return w, err
}

func TestExampleFilesAsPeopleSaveThem(t *testing.T) {
	const first, second = `{"family": "Abel", "given": "ida"}`, `{"given": " tom ", "family": "Novak"}`
	for name, content := range map[string]string{
		"BOM, CRLF, blank lines": "\ufeff\r\n" + `{"page": "page.html", "tuples": [` + first + "," + second + "]}\r\n\r\n",
		"other order":            `{"tuples": [` + second + "," + first + `], "page": ".\\page.html"}`,
		"a line for each tuple":  `{"page": "page.html", "tuples": [` + first + "]}\n" + `{"page": "./page.html", "tuples": [` + second + "]}",
	} {
		w, err := learnFile(t, content)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := printTuples(w, parse(readSample(t, "page.html"))); got != sampleTuples {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
}

func TestBadExampleFiles(t *testing.T) {
	for content, want := range map[string]string{
		"\n":                       "holds no examples",
		"\n{":                      "examples.jsonl:2: not valid JSON",
		`{"tuples": []}`:           `examples.jsonl:1: "page" is missing`,
		`{"page": "page.html"}`:    `examples.jsonl:1: "tuples" is missing`,
		`{"page":"x","tuples":[]}`: "examples.jsonl:1: open ",
		`{"page":"page.html","tuples":[{"a":"http://h/x"}]}`:          `give the page's address as "url"`,
		`{"page":"page.html","tuples":[]}`:                            "no example has a tuple",
		`{"page":"page.html","tuples":[{"a":["x"]}]}`:                 `tuple 1, field "a": a value must be a string`,
		`{"page":"page.html","tuples":[{"a":"ida"},{"a":" "}]}`:       "tuple 2 has no values",
		`{"page":"page.html","tuples":[{"a":"ida","b":null}]}`:        `field "b": no tuple gives it a value`,
		`{"page":"page.html","tuples":[{"_page":"ida"}]}`:             "uses that name",
		"\n\n" + `{"page":"page.html","tuples":[{"given":"nobody"}]}`: `examples.jsonl:3: tuple 1, field "given": "nobody" is not on the page`,
	} {
		if _, err := learnFile(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want one with %q", content, err, want)
		}
	}
}

func TestDoubtsAreNoted(t *testing.T) {
	for page, want := range map[string]string{
		"<h1>Fig</h1>\n<h2>Fig</h2>": `in:1: tuple 1, field "name": "Fig" is ambiguous: the page has it twice (lines 1 and 2)`,
		"<h1>FIG!</h1>":              `in:1: tuple 1, field "name": the page has "Fig" in another case`,
	} {
		_, notes, err := mustClass(t, Default).Learn([]Example{{"in:1", parse(page), []map[string]string{{"name": "Fig"}}}})
		if err != nil || len(notes) != 1 || !strings.HasPrefix(notes[0], want) {
			t.Errorf("%s: notes %q and error %v, want %s", page, notes, err, want)
		}
	}
}

func longList(rows int) Example {
	var example Example
	var page strings.Builder
	page.WriteString("<html><body><h1>List</h1><ul>\n")
	for i := range rows {
		name, city := fmt.Sprint("person", i), fmt.Sprint("city", i%7)
		fmt.Fprintf(&page, "<li class=row><b>%s</b> <i>%s</i></li>\n", name, city)
		example.Tuples = append(example.Tuples, map[string]string{"name": name, "city": city})
	}
	example.Page = parse(page.String() + "</ul><p>End</p></body></html>")
	return example
}

// BenchmarkLearn includes the search for the values in the page.
func BenchmarkLearn(b *testing.B) {
	for _, class := range All() {
		for _, rows := range []int{10, 100, 1000} {
			examples := []Example{longList(rows)}
			b.Run(fmt.Sprintf("%s/tuples=%d", class.Name, rows), func(b *testing.B) {
				for b.Loop() {
					if _, _, err := class.Learn(examples); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkExtract shows that the rate holds when a page grows tenfold.
func BenchmarkExtract(b *testing.B) {
	for _, class := range All() {
		w, _, err := class.Learn([]Example{longList(10)})
		if err != nil {
			b.Fatal(err)
		}
		for _, rows := range []int{1000, 10_000} {
			page := longList(rows).Page
			b.Run(fmt.Sprintf("%s/tuples=%d", class.Name, rows), func(b *testing.B) {
				b.SetBytes(int64(len(page.OuterHTML(tree.Root))))
				for b.Loop() {
					if got := len(w.Extract(page)); got != rows {
						b.Fatalf("%d tuples", got)
					}
				}
			})
		}
	}
}
