// Package report sums up a run's tables as report.json and report.html. It
// reads each table once and keeps only totals and the largest few forums, so
// neither its memory nor its files grow with the number of sites.
package report

import (
	"encoding/json"

	"github.com/threadmill/threadmill/internal/output/boards"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/wrapper"
)

// FormatVersion is the version of the report.json that this release writes.
const FormatVersion = 1

// A Report is the content of report.json, and all that report.html shows.
type Report struct {
	FormatVersion int    `json:"format_version"`
	Threadmill    string `json:"threadmill"`
	// Notice is what a reader must know before any figure.
	Notice string `json:"notice,omitempty"`
	// Inputs counts the input files, and FirstInputs names a few.
	Inputs      int64    `json:"inputs"`
	FirstInputs []string `json:"first_inputs"`
	// Counts is the manifest's account of what was read, kept and dropped.
	Counts map[string]int64 `json:"counts"`
	Totals Totals           `json:"totals"`
	// Languages counts the captured threads in each language, most first.
	Languages []Count `json:"languages"`
	// Match is the word F1 at which a post counted as a labelled one.
	Match float64 `json:"match_f1,omitempty"`
	// Figures are those over all sites.
	Figures   Figures     `json:"figures"`
	Published []Published `json:"published_on_other_sites"`
	// Forums are those with the most posts.
	Forums []*Forum `json:"largest_forums"`
	// Warned are the largest of the forums that have warnings.
	Warned []Warned `json:"largest_warned_forums"`
	// JavaScript names the sites with the most pages that need it.
	JavaScript []Count `json:"sites_needing_javascript"`
	// Skipped names the first few forums for each reason not to replay crawls.
	Skipped     map[string][]string `json:"skipped_replays"`
	FirstErrors []Error             `json:"first_errors"`
}

// Totals counts what the run found.
type Totals struct {
	Forums int64 `json:"forums"`
	Pages  int64 `json:"pages"`
	Posts  int64 `json:"posts"`
	Errors int64 `json:"errors"`
	// Warned counts the forums with warnings, and GoodPosts the posts of those of good quality.
	Warned    int64 `json:"forums_warned"`
	GoodPosts int64 `json:"posts_of_good_forums"`
	Holdings
}

// Holdings says how much of one forum, or of all, the archive holds.
type Holdings struct {
	Boards int64 `json:"boards"`
	// Threads have a captured post. Of these, Complete are known to be whole
	// and Incomplete to have a gap.
	Threads    int64 `json:"threads"`
	Complete   int64 `json:"threads_complete"`
	Incomplete int64 `json:"threads_incomplete"`
	// OnlyListed threads are on an index page, but none of their posts is captured.
	OnlyListed int64 `json:"threads_only_listed"`
}

// A Count is a number with the name of what it counts.
type Count struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
}

// A Forum is one forum in detail.
type Forum struct {
	Site     string   `json:"site"`
	BasePath string   `json:"base_path"`
	Engine   string   `json:"engine,omitempty"`
	Lang     string   `json:"lang,omitempty"`
	Pages    int64    `json:"pages"`
	Posts    int64    `json:"posts"`
	Quality  *float64 `json:"quality,omitempty"`
	Warnings []string `json:"warnings"`
	Holdings
	EntryURL   string                `json:"entry_url,omitempty"`
	Index      []string              `json:"index_regexes"`
	Thread     []string              `json:"thread_regexes"`
	Flip       []string              `json:"flip_regexes"`
	DropParams []string              `json:"drop_params"`
	Wrappers   []wrapper.Description `json:"wrappers"`
	// Gaps are the boards and threads of which the most is missing.
	Gaps    []Gap   `json:"largest_gaps"`
	Figures Figures `json:"figures"`

	model string
	tree  *boards.Tree
}

// Warned is a forum whose result failed a check.
type Warned struct {
	Name     string   `json:"name"`
	Posts    int64    `json:"posts"`
	Quality  *float64 `json:"quality,omitempty"`
	Warnings []string `json:"warnings"`
}

// A Gap is a board or thread of which the forum lists more than the archive holds.
type Gap struct {
	Kind string `json:"kind"` // board or thread
	Name string `json:"name"`
	// Unit is threads, posts or pages.
	Unit   string `json:"unit"`
	Found  int64  `json:"found"`
	Listed int64  `json:"listed"`
}

// An Error is one row of the errors table.
type Error struct {
	File    string `json:"warc_file,omitempty"`
	Offset  *int64 `json:"warc_offset,omitempty"`
	Stage   string `json:"stage"`
	Message string `json:"message"`
}

// A Figure is one row of the metrics table, without its site.
type Figure struct {
	Task    string  `json:"task"`
	Method  string  `json:"method"`
	Measure string  `json:"measure"`
	Step    *int64  `json:"step,omitempty"`
	Value   float64 `json:"value"`
	Basis   string  `json:"basis"`
}

func figureOf(row table.Metric) Figure {
	return Figure{Task: row.Task, Method: row.Method, Measure: row.Measure, Step: row.Step, Value: row.Value, Basis: row.Basis}
}

// Figures are the figures of one forum, or those over all sites.
type Figures []Figure

// Value returns one figure that is no point of a curve.
func (figures Figures) Value(task, method, measure, basis string) (float64, bool) {
	for _, f := range figures {
		if f.Measure == measure && f.Method == method && f.Task == task && f.Basis == basis {
			return f.Value, true
		}
	}
	return 0, false
}

// TotalRows returns the figures over all sites as rows for the metrics table.
func (r *Report) TotalRows() []table.Metric {
	rows := make([]table.Metric, len(r.Figures))
	for i, f := range r.Figures {
		rows[i] = table.Metric{Task: f.Task, Method: f.Method, Measure: f.Measure, Step: f.Step, Value: f.Value, Basis: f.Basis}
	}
	return rows
}

// JSON returns the content of report.json.
func (r *Report) JSON() ([]byte, error) {
	data, err := json.MarshalIndent(r, "", " ")
	return append(data, '\n'), err
}
