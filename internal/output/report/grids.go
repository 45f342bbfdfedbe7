package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/threadmill/threadmill/internal/measure/score"
)

// A grid is a table of figures with one basis, and a row for each method.
type grid struct {
	Title, Basis string
	// Groups, if any, is a row of headings above Columns.
	Groups  []group
	Columns []string
	Rows    []gridRow
}

type group struct {
	Name string
	Span int
}

type gridRow struct {
	Method string
	Own    bool
	Cells  []cell
}

type cell struct {
	Text, SD string
	// Low and High are the ends of the 95% interval, which is shown in place of the SD.
	Low, High string
	Best      bool
}

// A column says which figure it shows, and how.
type column struct {
	group, name, task, measure string
	format                     func(float64) string
	// ranked marks the highest value, where that is the best.
	ranked bool
}

const noFigure = "–"

// percent never rounds a share that falls short up to 100, nor one above 0 down to it.
func percent(share float64) string {
	if 0 < share && share < 1-1e-9 {
		share = min(max(share, 0.001), 0.999)
	}
	return strconv.FormatFloat(100*share, 'f', 1, 64)
}

func wholePercent(share float64) string { return whole(100 * share) }

func whole(value float64) string { return humanize.Comma(int64(math.Round(value))) }

func tenths(value float64) string { return strconv.FormatFloat(value, 'f', 1, 64) }

func milliseconds(seconds float64) string {
	if seconds < 0.01 {
		return tenths(1000 * seconds)
	}
	return whole(1000 * seconds)
}

func shareColumn(group, name, task, measure string) column {
	return column{group, name, task, measure, percent, true}
}

func countColumn(group, name, task, measure string) column {
	return column{group, name, task, measure, whole, false}
}

var crawlColumns = []column{
	shareColumn("Coverage, %", "pages", score.TaskCrawl, score.Coverage),
	shareColumn("Coverage, %", "threads", score.TaskCrawl, score.CoverageThreads),
	shareColumn("Effectiveness, %", "pages", score.TaskCrawl, score.Effectiveness),
	shareColumn("Effectiveness, %", "threads", score.TaskCrawl, score.EffectivenessThreads),
	shareColumn("Effectiveness, %", "with learning", score.TaskCrawl, score.EffectivenessAll),
	{"Effectiveness, %", "site's best", score.TaskCrawl, score.EffectivenessBest, percent, false},
	shareColumn("Fetches", "useful, %", score.TaskCrawl, score.UsefulFetches),
	countColumn("Fetches", "crawl", score.TaskCrawl, score.Fetches),
	countColumn("Fetches", "learning", score.TaskCrawl, score.LearnPages),
	countColumn("", "Missing links", score.TaskCrawl, score.MissingLinks),
	countColumn("", "Forums", score.TaskCrawl, score.Sites),
}

var entryColumns = []column{
	shareColumn("", "Precision, %", score.TaskEntry, score.Precision),
	shareColumn("", "Recall, %", score.TaskEntry, score.Recall),
	{"", "Fetches per start", score.TaskEntry, score.FetchesPerTry, tenths, false},
	countColumn("", "Starting pages", score.TaskEntry, score.Starts),
	countColumn("", "Forums", score.TaskEntry, score.Sites),
}

var postColumns = []column{
	shareColumn("Posts, %", "precision", score.TaskPosts, score.Precision),
	shareColumn("Posts, %", "recall", score.TaskPosts, score.Recall),
	shareColumn("Posts, %", "F1", score.TaskPosts, score.F1),
	shareColumn("Fields right, %", "author", score.TaskAuthors, score.Accuracy),
	shareColumn("Fields right, %", "date", score.TaskDates, score.Accuracy),
	shareColumn("Fields right, %", "quote", score.TaskQuotes, score.Accuracy),
	shareColumn("", "Threads whole, %", score.TaskThreads, score.Accuracy),
	countColumn("", "Labelled posts", score.TaskPosts, score.Labelled),
}

var pageColumns = []column{
	shareColumn("Index pages, %", "precision", score.TaskIndexPages, score.Precision),
	shareColumn("Index pages, %", "recall", score.TaskIndexPages, score.Recall),
	shareColumn("Index pages, %", "F1", score.TaskIndexPages, score.F1),
	shareColumn("Thread pages, %", "precision", score.TaskThreadPages, score.Precision),
	shareColumn("Thread pages, %", "recall", score.TaskThreadPages, score.Recall),
	shareColumn("Thread pages, %", "F1", score.TaskThreadPages, score.F1),
}

func wrapperColumns() []column {
	var columns []column
	for _, examples := range []int64{1, 2, 5} {
		group, task := plural(examples, "example page"), fmt.Sprint(score.TaskWrappers, examples)
		columns = append(columns,
			column{group, "L", task, score.Learned, wholePercent, false},
			column{group, "P", task, score.Precision, percent, false}, // each class's is over other sites
			shareColumn(group, "R", task, score.Recall),
			column{group, "ms", task, score.LearnSeconds, milliseconds, false})
	}
	return columns
}

// A subject is what one table of the report is about.
type subject struct {
	file, title string
	columns     []column
}

var (
	crawls    = subject{"crawls", "Crawls replayed over the archive", crawlColumns}
	entries   = subject{"entry", "Finding the entry page", entryColumns}
	posts     = subject{"posts", "Posts and their fields", postColumns}
	pageTypes = subject{"pages", "Page types", pageColumns}
	wrappers  = subject{"wrappers", "Wrapper classes, on pages not learned from", wrapperColumns()}
)

// knownMethods orders the rows of every grid. Other tools follow by name.
var knownMethods = slices.Concat(score.Strategies, []string{"baseline", "robust", "t", "lr", "hlrt", "oclr", "hoclrt", "n-lr", "n-hlrt"})

// displayName says that a baseline follows a paper, but is not its authors' code.
func displayName(method string) string {
	switch method {
	case score.Own:
		return "Threadmill"
	case "focus":
		return "FoCUS-style"
	case "irobot":
		return "iRobot-style"
	case "bfc":
		return "BFC-style"
	case "keyword", "baseline":
		return "URL keyword"
	case "robust":
		return "Robust"
	}
	if slices.Contains(knownMethods, method) {
		return strings.ToUpper(method)
	}
	return method
}

func (figures Figures) methods(keep func(Figure) bool) []string {
	var methods []string
	for _, f := range figures {
		if keep(f) && !slices.Contains(methods, f.Method) {
			methods = append(methods, f.Method)
		}
	}
	rank := func(method string) uint { return uint(slices.Index(knownMethods, method)) } // -1 wraps to last
	slices.SortFunc(methods, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	return methods
}

func (figures Figures) methodsOf(s subject, basis string) []string {
	return figures.methods(func(f Figure) bool {
		return f.Basis == basis && slices.ContainsFunc(s.columns, func(c column) bool { return c.task == f.Task })
	})
}

var bases = []string{score.Measured, score.Estimated}

func basisWords(basis string) string {
	if basis == score.Measured {
		return "measured against the truth"
	}
	return "estimated from the run's own page types"
}

// grids returns a grid for each basis that has figures, without empty columns.
func (figures Figures) grids(s subject) []grid {
	var grids []grid
	for _, basis := range bases {
		methods := figures.methodsOf(s, basis)
		if len(methods) == 0 {
			continue
		}
		g := grid{Title: s.title, Basis: basis}
		for _, method := range methods {
			g.Rows = append(g.Rows, gridRow{Method: displayName(method), Own: method == score.Own})
		}
		if s.file == wrappers.file && g.Rows[0].Own {
			g.Rows[0].Method += ", no labels"
		}
		for _, c := range s.columns {
			g.addColumn(c, figures.cells(c, methods, basis))
		}
		if len(g.Groups) == 1 && g.Groups[0].Name == "" {
			g.Groups = nil
		}
		grids = append(grids, g)
	}
	return grids
}

func (figures Figures) cells(c column, methods []string, basis string) []cell {
	cells := make([]cell, len(methods))
	highest := 0.0
	for i, method := range methods {
		value, ok := figures.Value(c.task, method, c.measure, basis)
		if cells[i].Text = noFigure; ok {
			cells[i].Text, highest = c.format(value), max(highest, value)
		}
		low, bounded := figures.Value(c.task, method, c.measure+score.Low, basis)
		if high, _ := figures.Value(c.task, method, c.measure+score.High, basis); bounded {
			cells[i].Low, cells[i].High = c.format(low), c.format(high)
		} else if sd, ok := figures.Value(c.task, method, c.measure+score.SD, basis); ok && !strings.HasPrefix(c.task, score.TaskWrappers) {
			cells[i].SD = tenths(100 * sd)
		}
	}
	for i := range cells {
		cells[i].Best = c.ranked && len(methods) > 1 && highest > 0 && cells[i].Text == c.format(highest)
	}
	return cells
}

func (g *grid) addColumn(c column, cells []cell) {
	if !slices.ContainsFunc(cells, func(c cell) bool { return c.Text != noFigure }) {
		return
	}
	if len(g.Groups) == 0 || g.Groups[len(g.Groups)-1].Name != c.group {
		g.Groups = append(g.Groups, group{Name: c.group})
	}
	g.Groups[len(g.Groups)-1].Span++
	g.Columns = append(g.Columns, c.name)
	for i := range g.Rows {
		g.Rows[i].Cells = append(g.Rows[i].Cells, cells[i])
	}
}
