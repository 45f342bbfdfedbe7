package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/threadmill/threadmill/internal/measure/score"
)

// Parse reads report.json, and refuses a newer format.
func Parse(data []byte) (*Report, error) {
	r := new(Report)
	err := json.Unmarshal(data, r)
	if r.FormatVersion > FormatVersion {
		return nil, fmt.Errorf("the report has format version %d and this release reads up to %d, so upgrade Threadmill", r.FormatVersion, FormatVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("damaged report: %w", err)
	}
	return r, nil
}

// WriteSummary prints the main figures over all sites as plain tables, each
// after a blank line. It prints nothing if there are none.
func (r *Report) WriteSummary(w io.Writer) error {
	posts := r.Figures.grids("Posts", []column{
		shareColumn("", "precision %", score.TaskPosts, score.Precision),
		shareColumn("", "recall %", score.TaskPosts, score.Recall),
		shareColumn("", "authors %", score.TaskAuthors, score.Accuracy),
		shareColumn("", "dates %", score.TaskDates, score.Accuracy),
	})
	crawls := r.Figures.grids("Crawls", []column{
		shareColumn("", "coverage %", score.TaskCrawl, score.Coverage),
		shareColumn("", "effectiveness %", score.TaskCrawl, score.Effectiveness),
		countColumn("", "fetches", score.TaskCrawl, score.Fetches),
		countColumn("", "learning", score.TaskCrawl, score.LearnPages),
	})
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, g := range slices.Concat(posts, crawls) {
		basis := "measured against the truth"
		if g.Basis != score.Measured {
			basis = "estimated from the run's own page types"
		}
		width := 0
		for _, row := range g.Rows {
			width = max(width, len(row.Method))
		}
		fmt.Fprintf(out, "\n%s, %s:\n\t%s\t\n", g.Title, basis, strings.Join(g.Columns, "\t"))
		for _, row := range g.Rows {
			fmt.Fprintf(out, "%-*s\t", width, row.Method)
			for _, cell := range row.Cells {
				fmt.Fprint(out, cell.Text, "\t")
			}
			fmt.Fprintln(out)
		}
	}
	return out.Flush()
}

// Unscored explains each of the files that seems to be about other pages than
// the run's, since its figures would be missing or zero without a word.
func (r *Report) Unscored(files score.Files) []string {
	var warnings []string
	labelled, _ := r.Figures.Value(score.TaskThreadPages, score.Own, score.Labelled, score.Measured)
	found, _ := r.Figures.Value(score.TaskThreadPages, score.Own, score.Found, score.Measured)
	if labelled > 0 && found == 0 {
		warnings = append(warnings, files.Truth+": the run found none of its thread pages; are its URLs those of the archive?")
	}
	for _, method := range slices.Sorted(maps.Keys(files.Fetches)) {
		if !slices.ContainsFunc(r.Figures, func(f Figure) bool { return f.Task == score.TaskCrawl && f.Method == method }) {
			warnings = append(warnings, files.Fetches[method]+": not scored, as neither the truth nor the run has a thread page on its sites")
		}
	}
	return warnings
}
