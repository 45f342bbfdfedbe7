package report

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/output/table"
)

var update = flag.Bool("update", false, "rewrite testdata/report-v1.json")

// hostile stands wherever a page can put text.
const hostile = `<script>alert("x")</script>`

// perSite yields the rows of each of many sites.
func perSite[R any](sites int, rows func(site string, i int) []R) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		for i := range sites {
			for _, row := range rows(fmt.Sprintf("site%d.test", i), i) {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// run makes the tables of sites with growing numbers of posts. The last two
// have crawl figures on the given basis.
func run(sites int, basis string) Tables {
	return Tables{
		Manifest: &table.Manifest{Threadmill: "test", Counts: map[string]int64{"html_pages": 1234567}, Inputs: []table.Input{{Name: hostile}}},
		Sites: perSite(sites, func(site string, i int) []table.Site {
			return []table.Site{{Site: site, BasePath: "/", Posts: int64(i + 1), Pages: 2, Quality: new(0.91 + 0.02*float64(i%5)), Warnings: []string{"Look at " + hostile}[:1-min(i%5/2, 1)],
				Engine: hostile, EntryURL: "javascript:" + hostile,
				ThreadRegexes: []string{`/t/\d+` + hostile}, Model: `{"templates": [{"posts": {"record": "div.post<script>"}}]}`}}
		}),
		Boards: perSite(sites, func(site string, _ int) []table.Board {
			return []table.Board{{Site: site, BasePath: "/", BoardID: "b", Name: hostile + strings.Repeat("x", 1e4), ThreadsListed: new(int64(9))}}
		}),
		Threads: perSite(sites, func(site string, _ int) []Thread {
			return []Thread{{Site: site, BasePath: "/"}, {Site: site, BasePath: "/", BoardID: "b", PostsFound: 1, Lang: "de", Complete: new(true)},
				{Site: site, BasePath: "/", BoardID: "b", Title: "Cut short", PostsFound: 3, RepliesListed: new(int64(4)), Complete: new(false)}}
		}),
		Errors: perSite(sites, func(string, int) []table.Error {
			return []table.Error{{WARCFile: "a.warc", WARCOffset: new(int64(77)), Stage: "scan", Message: hostile}}
		}),
		Metrics: perSite(sites, func(site string, i int) []table.Metric {
			if i < sites-2 {
				return []table.Metric{score.Skipped(site, "/", score.TooFewPages), score.NeedsJavaScript(site, 2)}
			}
			var rows []table.Metric
			for _, method := range []string{"bfs", score.Own, hostile} {
				row := table.Metric{Site: site, Task: score.TaskCrawl, Method: method, Measure: score.Coverage, Value: 0.99996, Basis: basis}
				point := row
				point.Measure, point.Step = score.CoverageAt, new(int64(617))
				rows = append(rows, row, point)
			}
			return rows
		}),
	}
}

func render(t testing.TB, tables Tables) (r *Report, html string, json []byte) {
	t.Helper()
	r, err := Build(tables)
	if err != nil {
		t.Fatal(err)
	}
	page, htmlErr := r.HTML()
	json, jsonErr := r.JSON()
	if err := errors.Join(htmlErr, jsonErr); err != nil {
		t.Fatal(err)
	}
	return r, string(page), json
}

func TestPageShowsTheRunInOrder(t *testing.T) {
	_, rest, _ := render(t, run(5, score.Measured))
	for _, want := range []string{
		"<dd>15</dd>", "5 complete, 5 with a known gap", "list 5 more threads", "posts of 6 pages",
		"12 of 15 posts", "warnings on 2 forums", "site1.test", "quality 0.93", "Look at",
		"measured against the truth", "Threadmill</th><td><b>99.9</b>", "BFS", "<polyline", "<td>1,234</td>",
		"3 forums not replayed, with too few archived pages", "measured on other sites", "98.96%",
		"site4.test", `/t/\d&#43;`, "div.post", "2 of 9 threads", "Cut short", "3 of 5 posts", "<td>77</td>", "1,234,567",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order", want)
		}
	}
}

func TestForumsOfOneHostStayApart(t *testing.T) {
	tables := run(0, score.Measured)
	tables.Sites = perSite(1, func(site string, _ int) []table.Site {
		return []table.Site{{Site: site, BasePath: "/big/", Posts: 2, Model: "{}"}, {Site: site, BasePath: "/small/", Posts: 1, Model: "{}"}}
	})
	tables.Boards = perSite(1, func(site string, _ int) []table.Board {
		return []table.Board{{Site: site, BasePath: "/big/", BoardID: "top", ThreadsListed: new(int64(2))},
			{Site: site, BasePath: "/big/", BoardID: "sub", ParentID: "top"}, {Site: site, BasePath: "/small/", BoardID: "other", ThreadsListed: new(int64(5))}}
	})
	tables.Threads = perSite(1, func(site string, _ int) []Thread {
		return []Thread{{Site: site, BasePath: "/big/", BoardID: "top", PostsFound: 1}, {Site: site, BasePath: "/big/", BoardID: "sub", PostsFound: 1},
			{Site: site, BasePath: "/small/", BoardID: "other", PostsFound: 1}}
	})
	r, _, _ := render(t, tables)
	big, small := r.Forums[0], r.Forums[1]
	if big.Holdings != (Holdings{Boards: 2, Threads: 2}) || len(big.Gaps) != 0 || small.Holdings != (Holdings{Boards: 1, Threads: 1}) || len(small.Gaps) != 1 {
		t.Errorf("got %+v and %+v", big, small)
	}
}

func TestEstimatesNeverPassForMeasurements(t *testing.T) {
	r, html, _ := render(t, run(2, score.Estimated))
	var summary strings.Builder
	if err := r.WriteSummary(&summary); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{html, summary.String()} {
		if strings.Contains(text, "measured against") || !strings.Contains(text, "estimated") {
			t.Errorf("not marked as estimated:\n%s", text)
		}
	}
}

func TestPageIsInertAndOffline(t *testing.T) {
	_, html, _ := render(t, run(3, score.Measured))
	if active := regexp.MustCompile(`<script|src=|url\(|@import|href="[^d#]|ZgotmplZ`).FindString(html); active != "" {
		t.Errorf("the page has %q", active)
	}
	if !strings.Contains(html, "&lt;script&gt;") {
		t.Error("text from pages is lost")
	}
}

func TestReportStaysSmall(t *testing.T) {
	tables := run(100_000, score.Measured)
	tables.Boards = run(100, score.Measured).Boards
	r, html, json := render(t, tables)
	if len(html) > 100<<10 || len(json) > 100<<10 {
		t.Errorf("report.html has %d bytes and report.json %d", len(html), len(json))
	}
	if r.Forums[0].Site != "site99999.test" || !strings.Contains(html, "The other 99,980") {
		t.Errorf("the first forum is %s, or the rest are not counted", r.Forums[0].Site)
	}
}

func TestEmptyReportClaimsNothing(t *testing.T) {
	_, html, json := render(t, run(0, score.Measured))
	_, body, _ := strings.Cut(html, "<body>")
	if !strings.Contains(body, "No forum was found") || strings.Contains(body, "%") || bytes.Contains(json, []byte("null")) {
		t.Errorf("got:\n%s\n%s", body, json)
	}
}

func TestParseReadsVersion1AndRefusesNewer(t *testing.T) {
	const path = "testdata/report-v1.json"
	if *update {
		_, _, json := render(t, run(1, score.Measured))
		if err := os.WriteFile(path, json, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	r, err := Parse(data)
	if err != nil || r.Totals.Posts != 1 || !slices.ContainsFunc(r.Figures, func(f Figure) bool { return f.Measure == score.Coverage }) {
		t.Errorf("got %+v, %v", r, err)
	}
	if _, err := Parse([]byte(`{"format_version": 2, "totals": []}`)); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a newer format: error = %v", err)
	}
}

func BenchmarkReport(b *testing.B) {
	for b.Loop() {
		render(b, run(200, score.Estimated))
	}
}
