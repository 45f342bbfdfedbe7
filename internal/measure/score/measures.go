// Package score turns results into the rows of the metrics table: posts, their
// fields and page types against a truth file, and crawls and entry discovery
// against a truth file or the run's own page types. docs/evaluation.md defines
// each measure.
//
// A share whose denominator is zero gives no row.
package score

import (
	"math"

	"github.com/threadmill/threadmill/internal/output/table"
)

// The bases of a figure.
const (
	// Measured figures are scored against a truth file.
	Measured = "truth"
	// Estimated figures take the run's own results for the truth.
	Estimated = "estimated"
)

// Own is the method name of Threadmill's results.
const Own = "threadmill"

// Strategies names the crawl strategies that are built in, in the order shown.
var Strategies = []string{Own, "focus", "irobot", "bfc", "keyword", "bfs"}

// The tasks.
const (
	TaskCrawl       = "crawl"
	TaskEntry       = "entry"
	TaskPosts       = "posts"
	TaskAuthors     = "authors"
	TaskDates       = "dates"
	TaskQuotes      = "quotes"
	TaskThreads     = "threads"
	TaskIndexPages  = "index_pages"
	TaskThreadPages = "thread_pages"
	// TaskWrappers is followed by the number of example pages.
	TaskWrappers = "wrappers_"
	// TaskReplay has a row for each forum whose replay needs a remark.
	TaskReplay = "replay"
	// TaskPages counts the pages that need JavaScript.
	TaskPages = "pages"
)

// The measures.
const (
	Precision = "precision"
	Recall    = "recall"
	F1        = "f1"
	Accuracy  = "accuracy"
	Found     = "found"
	Labelled  = "labelled"
	Right     = "right"

	Coverage             = "coverage"
	CoverageThreads      = "coverage_threads"
	CoverageAt           = "coverage_at" // a point of the curve
	Effectiveness        = "effectiveness"
	EffectivenessThreads = "effectiveness_threads"
	EffectivenessAll     = "effectiveness_with_learning"
	EffectivenessBest    = "effectiveness_best"
	UsefulFetches        = "useful_fetches"
	Fetches              = "fetches"
	LearnPages           = "learn_pages"
	MissingLinks         = "missing_links"
	TargetPages          = "target_pages"

	Starts         = "starts"
	FetchesPerTry  = "fetches_per_start"
	Learned        = "learned"
	LearnSeconds   = "learn_seconds"
	JavaScriptOnly = "needs_javascript"
	Sites          = "sites"

	// SD follows the name of a measure to name its standard deviation.
	SD = "_sd"
	// Low and High name the ends of its 95% interval.
	Low, High = "_low", "_high"
)

// A Skip says why some or all of a forum's crawls were not replayed. It is the measure of a
// TaskReplay row.
type Skip string

// The reasons for a Skip.
const (
	TooFewPages  Skip = "skipped_too_few_pages"
	TooManyPages Skip = "skipped_too_many_pages"
)

// Skipped returns the row for a forum that was not replayed.
func Skipped(site, basePath string, why Skip) table.Metric {
	return table.Metric{Site: site, BasePath: basePath, Task: TaskReplay, Method: Own, Measure: string(why), Value: 1, Basis: Estimated}
}

// CopiesFetched is the measure of a TaskReplay row for a forum where no pattern
// tells the first URL of a thread from its copies.
const CopiesFetched = "copies_fetched"

// Copies returns that row.
func Copies(site, basePath string) table.Metric { return Skipped(site, basePath, CopiesFetched) }

// NeedsJavaScript returns the row that counts a site's thread pages whose
// posts are not in their HTML.
func NeedsJavaScript(site string, pages int) table.Metric {
	return table.Metric{Site: site, Task: TaskPages, Method: Own, Measure: JavaScriptOnly, Value: float64(pages), Basis: Estimated}
}

// A sheet collects rows that differ from its pattern in measure and value.
type sheet struct {
	pattern table.Metric
	rows    []table.Metric
}

func (s *sheet) about(task, method string) { s.pattern.Task, s.pattern.Method = task, method }

func (s *sheet) value(measure string, value float64) {
	row := s.pattern
	row.Measure, row.Value = measure, value
	s.rows = append(s.rows, row)
}

func (s *sheet) count(measure string, n int) { s.value(measure, float64(n)) }

func (s *sheet) share(measure string, part, whole int) {
	if whole > 0 {
		s.value(measure, float64(part)/float64(whole))
	}
}

func (s *sheet) point(fetches int, coverage float64) {
	s.value(CoverageAt, coverage)
	s.rows[len(s.rows)-1].Step = new(int64(fetches))
}

// A tally counts the things that were found, labelled, and both.
type tally struct{ found, labelled, right int }

func (t *tally) check(right bool) {
	t.labelled++
	if right {
		t.right++
	}
}

// retrieval adds the figures for things that must first be found.
func (s *sheet) retrieval(t tally) {
	if t.found+t.labelled == 0 {
		return
	}
	s.share(Precision, t.right, t.found)
	s.share(Recall, t.right, t.labelled)
	s.share(F1, 2*t.right, t.found+t.labelled)
	s.count(Found, t.found)
	s.count(Labelled, t.labelled)
	s.count(Right, t.right)
}

// accuracy adds the figures for things that are either right or wrong.
func (s *sheet) accuracy(t tally) {
	if t.labelled == 0 {
		return
	}
	s.share(Accuracy, t.right, t.labelled)
	s.count(Labelled, t.labelled)
	s.count(Right, t.right)
}

// A spread takes values one by one, by Welford's method.
type spread struct {
	n                  int
	sum, mean, squares float64
}

func (s *spread) add(value float64) {
	s.n++
	s.sum += value
	before := value - s.mean
	s.mean += before / float64(s.n)
	s.squares += float64(before * (value - s.mean)) // the conversion forbids fusing, which differs between machines
}

// deviation adds the sample standard deviation of a measure, if it has one.
func (s *sheet) deviation(measure string, of spread) {
	if of.n > 1 {
		s.value(measure+SD, math.Sqrt(of.squares/float64(of.n-1)))
	}
}
