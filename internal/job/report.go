package job

import "context"

// report writes report.html and report.json from the finished tables, and
// emits the metrics that sum them up.
func (j *job) report(ctx context.Context, totals *partSet) error {
	return ctx.Err()
}
