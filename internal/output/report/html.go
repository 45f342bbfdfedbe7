package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/site/check"
)

//go:embed page
var pageFiles embed.FS

// HTML returns the content of report.html: one file, with no script and
// nothing to load.
func (r *Report) HTML() ([]byte, error) {
	page, err := template.New("report.html").Funcs(template.FuncMap{
		"number": humanize.Comma, "plural": plural, "join": strings.Join,
		"quality": func(q *float64) string { return fmt.Sprintf("quality %.2f", *q) },
		"words":   func(name string) string { return strings.ReplaceAll(name, "_", " ") },
	}).ParseFS(pageFiles, "page/*.html")
	if err != nil {
		return nil, err
	}
	style, err := pageFiles.ReadFile("page/report.css")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, view{Report: r, Style: template.CSS(style), Results: r.Figures.results()})
	return out.Bytes(), err
}

// A view is the data of the page's templates.
type view struct {
	*Report
	Style   template.CSS
	Results results
}

// results are the tables and charts that a set of figures allows.
type results struct {
	Crawls, Entries, Extraction, Wrappers []grid
	Charts                                []chart
}

func (figures Figures) results() results {
	return results{
		Crawls: figures.grids(crawls), Entries: figures.grids(entries), Wrappers: figures.grids(wrappers),
		Extraction: slices.Concat(figures.grids(posts), figures.grids(pageTypes)), Charts: figures.charts(),
	}
}

// Results is for the template of one forum.
func (f *Forum) Results() results { return f.Figures.results() }

// Name is the forum's site and base path.
func (f *Forum) Name() string { return forumName(f.Site, f.BasePath) }

// Undecided counts the captured threads of which nothing tells whether they are whole.
func (h Holdings) Undecided() int64 { return h.Threads - h.Complete - h.Incomplete }

// NotShown counts the forums that the report has no room for.
func (v view) NotShown() int64 { return v.Totals.Forums - int64(len(v.Forums)) }

// MoreInputs counts the inputs that are not named.
func (v view) MoreInputs() int64 { return v.Inputs - int64(len(v.FirstInputs)) }

// Good is the quality from which a forum counts as good.
func (view) Good() float64 { return check.Good }

// HasIntervals reports whether any figure has an interval.
func (r *Report) HasIntervals() bool {
	return slices.ContainsFunc(r.Figures, func(f Figure) bool { return strings.HasSuffix(f.Measure, score.Low) })
}

// MainLanguages returns the most common languages.
func (v view) MainLanguages() []Count { return v.Languages[:min(len(v.Languages), maxNamed)] }

// JavaScriptPages counts the thread pages whose posts are not in their HTML.
func (v view) JavaScriptPages() int64 {
	pages, _ := v.Figures.Value(score.TaskPages, score.Own, score.JavaScriptOnly, score.Estimated)
	return int64(pages)
}

// A skip is one reason for which crawls were not replayed.
type skip struct {
	Reason string
	Forums int64
	First  []string
	More   bool
}

// Skips lists the reasons that applied.
func (v view) Skips() []skip {
	var skips []skip
	for _, reason := range []struct {
		name score.Skip
		text string
	}{
		{score.TooFewPages, "not replayed, with too few archived pages for crawl figures to mean anything, or without an archived entry page"},
		{score.TooManyPages, "replayed only by its regexes and breadth first, being too large for the other baselines (evaluate allows more than run)"},
		{score.CopiesFetched, "where no URL pattern tells a thread's first URL from its copies, so that the regexes fetch copies too in order to reach every thread"},
	} {
		if forums, ok := v.Figures.Value(score.TaskReplay, score.Own, string(reason.name), score.Estimated); ok {
			first := v.Skipped[string(reason.name)]
			skips = append(skips, skip{reason.text, int64(forums), first, int(forums) > len(first)})
		}
	}
	return skips
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
