package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/site/check"
)

// These keep the report readable, and under a megabyte. The tables have the rest.
const (
	maxForums  = 20
	maxNamed   = 8    // the entries of any other list
	maxText    = 400  // the characters of a title, regex or message
	maxWarning = 1000 // of a warning, which ends in what to do
)

// Tables is a finished run.
type Tables struct {
	Manifest *table.Manifest
	Sites    iter.Seq2[table.Site, error]
	Boards   iter.Seq2[table.Board, error]
	Threads  iter.Seq2[Thread, error]
	Errors   iter.Seq2[table.Error, error]
	// Metrics has the figures of single sites, and Scores those that are not
	// in the table yet. Neither has totals.
	Metrics iter.Seq2[table.Metric, error]
	Scores  []table.Metric
	// Reference is set for an evaluation.
	Reference *score.Reference
}

// Thread has the columns of the threads table that the report reads.
type Thread struct {
	Site          string `parquet:"site"`
	BasePath      string `parquet:"base_path,optional"`
	BoardID       string `parquet:"board_id,optional"`
	Title         string `parquet:"title,optional"`
	RepliesListed *int64 `parquet:"replies_listed"`
	PostsFound    int64  `parquet:"posts_found"`
	PagesListed   int32  `parquet:"pages_listed,optional"`
	PagesFound    int32  `parquet:"pages_found"`
	Lang          string `parquet:"lang,optional"`
	Complete      *bool  `parquet:"complete"`
}

type builder struct {
	*Report
	bySite    map[string][]*Forum
	languages map[string]int64
	totals    score.Totals
}

// Build reads the tables. Its result does not depend on the order of sites,
// but for the last digits of a mean.
func Build(t Tables) (*Report, error) {
	b := builder{bySite: map[string][]*Forum{}, languages: map[string]int64{}, Report: &Report{
		FormatVersion: FormatVersion, Threadmill: t.Manifest.Threadmill, Counts: map[string]int64{}, Published: published,
		Inputs: int64(len(t.Manifest.Inputs)), FirstInputs: []string{}, Languages: []Count{}, Figures: Figures{}, Forums: []*Forum{}, Warned: []Warned{},
		JavaScript: []Count{}, Skipped: map[string][]string{}, FirstErrors: []Error{},
	}}
	if b.totals.Intervals = t.Reference != nil; t.Reference.HasTruth() {
		b.Match = t.Reference.Match()
	}
	maps.Copy(b.Counts, t.Manifest.Counts)
	maps.DeleteFunc(b.Counts, func(_ string, n int64) bool { return n == 0 })
	for _, input := range t.Manifest.Inputs[:min(b.Inputs, maxNamed)] {
		b.FirstInputs = append(b.FirstInputs, clip(input.Name))
	}
	if err := each(t.Sites, b.addSite); err != nil {
		return nil, err
	}
	for _, f := range b.Forums {
		b.bySite[f.Site] = append(b.bySite[f.Site], f)
		var model forum.Model
		if err := json.Unmarshal([]byte(f.model), &model); err != nil {
			return nil, fmt.Errorf("the model of %s: %w", f.Site, err)
		}
		f.Wrappers = describeTemplates(model.Templates)
	}
	if err := cmp.Or(b.addHoldings(t), each(t.Metrics, b.addMetric), each(t.Errors, b.addError)); err != nil {
		return nil, err
	}
	for _, row := range t.Scores {
		b.addMetric(row)
	}
	for _, row := range b.totals.Rows() {
		b.Figures = append(b.Figures, figureOf(row))
	}
	for _, lang := range slices.Sorted(maps.Keys(b.languages)) {
		b.Languages = keepFirst(b.Languages, Count{lang, b.languages[lang]}, len(b.languages), mostFirst)
	}
	return b.Report, nil
}

func each[R any](rows iter.Seq2[R, error], add func(R)) error {
	for row, err := range rows {
		if err != nil {
			return err
		}
		add(row)
	}
	return nil
}

// keepFirst adds an item to a sorted list of bounded length.
func keepFirst[T any](list []T, item T, limit int, compare func(a, b T) int) []T {
	at, _ := slices.BinarySearchFunc(list, item, compare)
	if at >= limit {
		return list
	}
	list = slices.Insert(list, at, item)
	return list[:min(len(list), limit)]
}

func mostFirst(a, b Count) int {
	return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
}

func clip(text string) string { return clipTo(text, maxText) }

func clipTo(text string, limit int) string {
	if len(text) > limit {
		if runes := []rune(text); len(runes) > limit {
			return string(runes[:limit]) + "…"
		}
	}
	return text
}

// clipList keeps more than maxNamed, since a forum needs all its regexes to be understood.
func clipList(list []string) []string {
	clipped := []string{}
	for i, text := range list {
		if i == 2*maxNamed {
			return append(clipped, fmt.Sprintf("… and %d more", len(list)-i))
		}
		clipped = append(clipped, clip(text))
	}
	return clipped
}

func (b *builder) addSite(row table.Site) {
	b.Totals.Forums++
	b.Totals.Pages += row.Pages
	b.Totals.Posts += row.Posts
	if row.Quality != nil && *row.Quality >= check.Good {
		b.Totals.GoodPosts += row.Posts
	}
	warnings := []string{}
	for _, warning := range row.Warnings {
		warnings = append(warnings, clipTo(warning, maxWarning))
	}
	if len(warnings) > 0 {
		b.Totals.Warned++
		b.Warned = keepFirst(b.Warned, Warned{forumName(row.Site, row.BasePath), row.Posts, row.Quality, warnings}, maxNamed, func(x, y Warned) int {
			return cmp.Or(cmp.Compare(y.Posts, x.Posts), cmp.Compare(x.Name, y.Name))
		})
	}
	if len(b.Forums) == maxForums && row.Posts < b.Forums[maxForums-1].Posts {
		return
	}
	f := &Forum{
		Site: row.Site, BasePath: row.BasePath, Engine: clip(row.Engine), Lang: clip(row.Lang), Pages: row.Pages, Posts: row.Posts,
		EntryURL: clip(row.EntryURL), Index: clipList(row.IndexRegexes), Thread: clipList(row.ThreadRegexes), Flip: clipList(row.FlipRegexes),
		DropParams: clipList(row.DropParams), Gaps: []Gap{}, Figures: Figures{}, model: row.Model, Quality: row.Quality, Warnings: warnings,
	}
	b.Forums = keepFirst(b.Forums, f, maxForums, func(x, y *Forum) int {
		return cmp.Or(cmp.Compare(y.Posts, x.Posts), cmp.Compare(x.Site, y.Site), cmp.Compare(x.BasePath, y.BasePath))
	})
}

func describeTemplates(templates []forum.Template) []wrapper.Description {
	described := wrapper.Describe(templates[:min(len(templates), maxNamed)])
	for _, rules := range described {
		for i, rule := range rules {
			rules[i] = wrapper.Rule{Name: clip(rule.Name), Path: clip(rule.Path)}
		}
	}
	return described
}

func (b *builder) addMetric(row table.Metric) {
	b.totals.Add(row)
	for _, f := range b.bySite[row.Site] {
		if row.BasePath == "" || row.BasePath == f.BasePath {
			f.Figures = append(f.Figures, figureOf(row))
		}
	}
	switch {
	case row.Measure == score.JavaScriptOnly && row.Value > 0:
		b.JavaScript = keepFirst(b.JavaScript, Count{clip(row.Site), int64(row.Value)}, maxNamed, mostFirst)
	case row.Task == score.TaskReplay:
		b.Skipped[row.Measure] = keepFirst(b.Skipped[row.Measure], forumName(row.Site, row.BasePath), maxNamed, strings.Compare)
	}
}

func forumName(site, basePath string) string { return clip(site + strings.TrimSuffix(basePath, "/")) }

func (b *builder) addError(row table.Error) {
	b.Totals.Errors++
	if len(b.FirstErrors) < maxNamed {
		b.FirstErrors = append(b.FirstErrors, Error{clip(row.WARCFile), row.WARCOffset, row.Stage, clip(row.Message)})
	}
}
