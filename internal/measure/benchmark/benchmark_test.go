package benchmark

import (
	"fmt"
	"testing"

	"github.com/threadmill/threadmill/internal/examples"
	"github.com/threadmill/threadmill/internal/measure/truth"
)

// site has two posts on each page. The second has markup inside its text.
func site(pages int) []Page {
	all := make([]Page, pages)
	for i := range all {
		posts := []truth.Post{{Author: fmt.Sprint("ann", i), Text: fmt.Sprint("question ", i)}, {Author: fmt.Sprint("bo", i), Text: fmt.Sprint("bold answer ", i)}}
		all[i] = Page{URL: fmt.Sprint("https://example.org/", i), Posts: posts, HTML: fmt.Sprintf(
			`<body><div class=post><h3>ann%d</h3><p>question %[1]d</p></div><div class=post><h3>bo%[1]d</h3><p><b>bold</b> answer %[1]d</p></div></body>`, i)}
	}
	return all
}

func TestScores(t *testing.T) {
	pages := site(10)
	// One label in ten of each field is false, on a page that is only tested.
	pages[9].Posts[0] = truth.Post{Author: "nobody", Text: "never written"}
	results := Run(pages, 0.95)
	if want := len(exampleCounts) * (len(examples.All()) + 1); len(results) != want {
		t.Fatalf("%d results, want %d", len(results), want)
	}
	for _, r := range results {
		got := fmt.Sprintf("%v %.2f %.2f %v", r.Learned, r.Precision, r.Recall, r.Failure != "")
		want, ok := map[string]string{
			"robust":  "true 0.90 0.90 false",
			"lr":      "true 0.90 0.90 false",
			"t":       "true 0.90 0.45 true",  // authors only
			LabelFree: "false 0.00 0.00 true", // nothing here looks like a forum
		}[r.Class]
		if ok && got != want {
			t.Errorf("%s from %d pages: %s, want %s (%s)", r.Class, r.Examples, got, want, r.Failure)
		}
	}
}

func TestAtMostHalfThePagesAreExamples(t *testing.T) {
	for pages, want := range map[int]int{0: 0, 1: 0, 3: 1, 9: 2} {
		most := 0
		for _, r := range Run(site(pages), 0.95) {
			most = max(most, r.Examples)
		}
		if most != want {
			t.Errorf("%d pages: up to %d examples, want %d", pages, most, want)
		}
	}
}
