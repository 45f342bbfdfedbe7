package threadmill_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/threadmill/threadmill"
	"github.com/threadmill/threadmill/datasets"
	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/output/table"
)

// totals returns an output folder's figures over all sites, by "task method measure basis".
func totals(t *testing.T, dir string) map[string]float64 {
	t.Helper()
	figures := map[string]float64{}
	for row, err := range table.Metrics.Read(dir) {
		if err != nil {
			t.Fatal(err)
		}
		if row.Site == "" {
			figures[row.Task+" "+row.Method+" "+row.Measure+" "+row.Basis] = row.Value
		}
	}
	return figures
}

func TestEvaluateMeasuresWhatRunEstimates(t *testing.T) {
	dir := t.TempDir()
	if _, err := datasets.Generate(t.Context(), dir, datasets.Options{Seed: 1, Threads: 24, Posts: 3, Layout: "divs"}); err != nil {
		t.Fatal(err)
	}
	// One post in 72 is falsified on every page that shows it, which an honest score must notice.
	truthFile := filepath.Join(dir, datasets.TruthFile)
	labels, err := os.ReadFile(truthFile)
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := bytes.Cut(labels, []byte(`"text":"`))
	text, _, _ := bytes.Cut(rest, []byte(`"`))
	if err := os.WriteFile(truthFile, bytes.ReplaceAll(labels, text, []byte("nobody wrote this")), 0o666); err != nil {
		t.Fatal(err)
	}

	options := threadmill.Options{Inputs: []string{filepath.Join(dir, datasets.ArchiveFile)}, Out: filepath.Join(dir, "evaluated")}
	if _, err := threadmill.Evaluate(t.Context(), options, threadmill.Evaluation{Truth: truthFile, LearnPages: 20}); err != nil {
		t.Fatal(err)
	}
	measured := totals(t, options.Out)
	if recall := measured["posts threadmill recall truth"]; math.Abs(recall-71./72) > 1e-9 {
		t.Errorf("post recall = %v, want 71/72", recall)
	}
	for _, method := range score.Strategies {
		if pages, ok := measured["crawl "+method+" learn_pages truth"]; !ok || pages > 20 {
			t.Errorf("%s: scored %v, with %v pages to learn from; want at most 20", method, ok, pages)
		}
	}
	if measured["entry threadmill starts truth"] == 0 || measured["wrappers_5 robust learned truth"] != 1 {
		t.Errorf("entry discovery or the wrapper classes are not scored: %v", measured)
	}

	options.Out = filepath.Join(dir, "run")
	if _, err := threadmill.Run(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	estimated := totals(t, options.Out)
	if got, want := estimated["crawl bfs effectiveness estimated"], measured["crawl bfs effectiveness truth"]; got != want || got == 0 {
		t.Errorf("BFS's effectiveness is estimated as %v and measured as %v", got, want)
	}
	if _, ok := estimated["crawl bfs effectiveness truth"]; ok {
		t.Error("a run without truth claims a measured figure")
	}
}
