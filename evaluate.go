package threadmill

import (
	"context"

	"github.com/threadmill/threadmill/internal/measure/score"
)

// An Evaluation says what a run is scored against. Every field is optional;
// docs/evaluation.md describes the files.
type Evaluation struct {
	// Truth is the path of a truth file. Without one, crawls are only estimated.
	Truth string
	// Match is the word F1 at which two posts match; 0.95 if zero.
	Match float64
	// LearnPages gives every crawler the same budget of pages to learn from.
	LearnPages int
	// Fetches maps the name of another crawler to a file of the URLs it fetched.
	Fetches map[string]string
	// Predictions maps the name of another extractor to a file of its results.
	Predictions map[string]string
}

// Evaluate is like Run, but replays every baseline crawler and scores the
// results. The figures are in the output folder's metrics table and report.
func Evaluate(ctx context.Context, options Options, evaluation Evaluation) (Summary, error) {
	reference, err := score.Load(score.Files{Truth: evaluation.Truth, Fetches: evaluation.Fetches, Predictions: evaluation.Predictions, Match: evaluation.Match})
	if err != nil {
		return Summary{}, err
	}
	jobOptions := options.forJob()
	jobOptions.Reference, jobOptions.LearnPages = reference, evaluation.LearnPages
	return run(ctx, jobOptions)
}
