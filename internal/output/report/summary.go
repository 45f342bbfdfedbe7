package report

import (
	"cmp"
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
	mainPosts := r.Figures.grids(subject{title: fmt.Sprintf("Posts, matched at a word F1 of %v", cmp.Or(r.Match, score.DefaultMatch)), columns: []column{
		shareColumn("", "precision %", score.TaskPosts, score.Precision),
		shareColumn("", "recall %", score.TaskPosts, score.Recall),
		shareColumn("", "F1 %", score.TaskPosts, score.F1),
		shareColumn("", "authors %", score.TaskAuthors, score.Accuracy),
		shareColumn("", "dates %", score.TaskDates, score.Accuracy),
	}})
	mainCrawls := r.Figures.grids(subject{title: "Crawls", columns: []column{
		shareColumn("", "coverage %", score.TaskCrawl, score.Coverage),
		shareColumn("", "effectiveness %", score.TaskCrawl, score.Effectiveness),
		shareColumn("", "with learning %", score.TaskCrawl, score.EffectivenessAll),
		countColumn("", "fetches", score.TaskCrawl, score.Fetches),
		countColumn("", "learning", score.TaskCrawl, score.LearnPages),
	}})
	if len(mainPosts) == 0 { // the truth may label only the types of pages
		mainPosts = r.Figures.grids(subject{title: "Page types", columns: []column{
			shareColumn("", "index F1 %", score.TaskIndexPages, score.F1),
			shareColumn("", "thread F1 %", score.TaskThreadPages, score.F1),
		}})
	}
	out, bracketed := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight), false
	for _, g := range slices.Concat(mainPosts, mainCrawls) {
		bracketed = bracketed || slices.ContainsFunc(g.Rows, gridRow.hasIntervals)
		width := 0
		for _, row := range g.Rows {
			width = max(width, len(row.Method))
		}
		fmt.Fprintf(out, "\n%s, %s:\n\t%s\t\n", g.Title, basisWords(g.Basis), strings.Join(g.Columns, "\t"))
		for _, row := range g.Rows {
			fmt.Fprintf(out, "%-*s\t", width, row.Method)
			for _, cell := range row.Cells {
				if fmt.Fprint(out, cell.Text); cell.Low != "" {
					fmt.Fprintf(out, " [%s, %s]", cell.Low, cell.High)
				}
				fmt.Fprint(out, "\t")
			}
			fmt.Fprintln(out)
		}
	}
	if bracketed {
		fmt.Fprintln(out, "\nIn brackets: 95% intervals, by a bootstrap over sites.")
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
