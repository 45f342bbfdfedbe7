package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/measure/score"
)

const evaluateHelp = `Evaluate does what run does, replays all six crawlers over each whole forum,
and scores the results. With --truth it measures posts, their fields, page
types, entry discovery, crawls and the wrapper classes. Without it, crawls are
only estimated from the run's own page types.

The figures go to DIR/report.html, DIR/report.json and the metrics table, and
as CSV and LaTeX to DIR/paper. Over several sites, shares have 95% intervals.
docs/evaluation.md defines them, and the format of the files.`

const evaluateExamples = `  threadmill evaluate --out results --truth truth.jsonl crawl.warc.gz
  threadmill evaluate --out results --truth truth.jsonl --fetches wget=urls.txt crawl.warc.gz`

func newEvaluateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "evaluate --out DIR [--truth FILE] [flags] INPUT...",
		Short:   "Run, and score the results and every baseline",
		Long:    evaluateHelp,
		Example: evaluateExamples,
		Args:    cobra.ArbitraryArgs,
	}
	files := score.Files{Fetches: map[string]string{}, Predictions: map[string]string{}}
	var learnPages int
	f := cmd.Flags()
	f.StringVar(&files.Truth, "truth", "", "score against the labels in this `FILE` of JSON Lines")
	f.Float64Var(&files.Match, "match", score.DefaultMatch, "the word `F1` at which two posts match")
	f.IntVar(&learnPages, "learn-pages", 0, "let every crawler learn from at most `N` pages (default: what its method takes)")
	f.Var(namedFiles(files.Fetches), "fetches", "score another crawler's `NAME=FILE` of URLs, in fetch order (repeatable)")
	f.Var(namedFiles(files.Predictions), "predictions", "score another extractor's `NAME=FILE`, in the truth format (repeatable)")
	flags := addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := flags.options(cmd, args)
		if err != nil {
			return err
		}
		if options.LearnPages = learnPages; f.Changed("learn-pages") && learnPages < 1 {
			return usageErrorf("--learn-pages must be at least 1")
		}
		if f.Changed("truth") && files.Truth == "" {
			return usageErrorf("--truth needs the name of a file")
		}
		if !(0 < files.Match && files.Match <= 1) {
			return usageErrorf("--match must be above 0 and at most 1, as in 0.8")
		}
		if err := files.Check(); err != nil {
			return usageError{err}
		}
		return evaluateJob(cmd, options, files)
	}
	return cmd
}

// evaluateJob is runJob, followed by the main figures.
func evaluateJob(cmd *cobra.Command, options job.Options, files score.Files) (err error) {
	if options.Reference, err = score.Load(files); err != nil {
		return err
	}
	outcome := runJob(cmd, options)
	if outcome != nil && !errors.Is(outcome, errPartial) || options.Stage == job.Scan || options.Stage == job.Extract {
		return outcome
	}
	report, err := job.ReadReport(cmd.Context(), options.Out)
	if err != nil {
		return err
	}
	if err := report.WriteSummary(cmd.OutOrStdout()); err != nil {
		return err
	}
	for _, warning := range report.Unscored(files) {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
	}
	return outcome
}

// namedFiles is a repeatable flag of the form NAME=FILE.
type namedFiles map[string]string

func (namedFiles) Type() string { return "NAME=FILE" }

func (namedFiles) String() string { return "" }

func (n namedFiles) Set(text string) error {
	name, file, _ := strings.Cut(text, "=")
	if name == "" || file == "" {
		return errors.New("write NAME=FILE, where NAME is what the report calls the tool")
	}
	if n[name] != "" {
		return fmt.Errorf("%s is named twice", name)
	}
	n[name] = file
	return nil
}
