package job

import (
	"context"
	"errors"
	"iter"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/report"
	"github.com/threadmill/threadmill/internal/output/table"
)

// report writes report.html and report.json from the finished tables. It emits
// the scores that need those tables, and the metrics over all sites.
func (j *job) report(ctx context.Context, totals *partSet) error {
	scores, err := j.Reference.Results(finishedRows(ctx, j, table.Posts), finishedRows(ctx, j, table.Pages))
	if err != nil {
		return err
	}
	r, err := report.Build(report.Tables{
		Manifest:  j.manifest,
		Sites:     finishedRows(ctx, j, table.Sites),
		Boards:    finishedRows(ctx, j, table.Boards),
		Threads:   finishedRows(ctx, j, table.Table[report.Thread]{Name: table.Threads.Name}),
		Errors:    finishedRows(ctx, j, table.Errors),
		Metrics:   finishedRows(ctx, j, table.Metrics),
		Scores:    scores,
		Reference: j.Reference,
	})
	if err != nil {
		return err
	}
	for _, row := range append(scores, r.TotalRows()...) {
		if err := totals.emit(&row); err != nil {
			return err
		}
	}
	r.Notice = j.Notice
	html, htmlErr := r.HTML()
	json, jsonErr := r.JSON()
	if err := errors.Join(htmlErr, jsonErr); err != nil {
		return err
	}
	if j.Reference != nil {
		for name, content := range r.Paper() {
			if err := store.WriteFile(j.out, name, content); err != nil {
				return err
			}
		}
	}
	if err := store.WriteFile(j.out, table.ReportJSONFile, json); err != nil {
		return err
	}
	return store.WriteFile(j.out, table.ReportHTMLFile, html)
}

// finishedRows is readTable that stops when the job is interrupted, and does
// not look for an empty table, which has no part yet.
func finishedRows[R any](ctx context.Context, j *job, t table.Table[R]) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		if j.manifest.Rows[t.Name] == 0 {
			return
		}
		for row, err := range readTable(j.out, t) {
			if err == nil {
				err = ctx.Err()
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// ReadReport returns the report in a local or remote output folder.
func ReadReport(ctx context.Context, out string) (*report.Report, error) {
	folder, err := store.Open(ctx, out)
	if err != nil {
		return nil, err
	}
	data, err := store.ReadFile(folder, table.ReportJSONFile)
	if err != nil {
		return nil, err
	}
	return report.Parse(data)
}
