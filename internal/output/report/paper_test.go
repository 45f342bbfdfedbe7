package report

import (
	"encoding/csv"
	"maps"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/output/table"
)

func TestPaperTables(t *testing.T) {
	const typed = `=my_tool & 100% {x}`
	tables := run(0, score.Measured)
	tables.Reference = new(score.Reference)
	tables.Metrics = perSite(2, func(site string, i int) []table.Metric {
		row := table.Metric{Site: site, Task: score.TaskCrawl, Method: typed, Measure: score.Coverage, Value: 0.5 + 0.25*float64(i), Basis: score.Measured}
		cost := row
		cost.Measure, cost.Value = score.LearnPages, 30
		return []table.Metric{row, cost}
	})
	r, html, _ := render(t, tables)
	files := maps.Collect(r.Paper())
	if len(files) != 2 || !IsPaperFile("paper/crawls.tex") || IsPaperFile("paper/draft.tex") {
		t.Fatalf("files %q", files)
	}
	rows, err := csv.NewReader(strings.NewReader(string(files["paper/crawls.csv"]))).ReadAll()
	if err != nil || len(rows) != 2 {
		t.Fatal(rows, err)
	}
	want := map[string]string{"method": "'" + typed, "coverage": "0.625", "coverage_low": "0.5", "coverage_high": "0.75", "learn_pages": "60", "basis": "truth", "sites": "2"}
	for i, name := range rows[0] {
		if rows[1][i] != want[name] {
			t.Errorf("%s is %q, want %q", name, rows[1][i], want[name])
		}
	}
	for _, want := range []string{`=my\_tool \& 100\% \{x\} & 62.5 & 60 & 2 \\`, `{\scriptsize 50.0--75.0} & & \\`, `{lrrr}`, `95\% interval`} {
		if tex := string(files["paper/crawls.tex"]); !strings.Contains(tex, want) {
			t.Errorf("no %s in:\n%s", want, tex)
		}
	}
	if !strings.Contains(html, "50.0–75.0") {
		t.Error("the page has no interval")
	}
}

func TestSummaryOfPageTypesAlone(t *testing.T) {
	for task, want := range map[string]string{score.TaskThreadPages: "75.0 [50.0, 100.0]\n\nIn brackets", score.TaskQuotes: ""} {
		tables := run(0, score.Measured)
		tables.Reference = new(score.Reference)
		tables.Metrics = perSite(2, func(site string, i int) (rows []table.Metric) {
			for measure, value := range map[string]float64{score.Labelled: 2, score.Found: 2, score.Right: float64(1 + i), score.F1: float64(1+i) / 2} {
				rows = append(rows, table.Metric{Site: site, Task: task, Method: score.Own, Measure: measure, Value: value, Basis: score.Measured})
			}
			return rows
		})
		r, _, _ := render(t, tables)
		var summary strings.Builder
		if err := r.WriteSummary(&summary); err != nil || !strings.Contains(summary.String(), want) || want == "" && summary.Len() > 0 {
			t.Errorf("%s: %q, %v; want %q", task, summary.String(), err, want)
		}
	}
}
