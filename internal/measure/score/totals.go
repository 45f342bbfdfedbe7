package score

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/output/table"
)

// Totals sums up the rows of many sites, in memory that does not grow with
// their number. Measured and estimated figures are never mixed. The zero value
// is ready to use.
//
// Counts are added. Posts, fields and page types are pooled, so a large site
// weighs more. Other shares are means over forums, as in the published work.
type Totals struct {
	// Intervals adds the 95% interval of each share, and for that keeps each site's figures.
	Intervals bool

	series map[seriesKey]*series
}

type seriesKey struct{ task, method, basis string }

type series struct {
	measures map[string]*spread
	bySite   map[string]*series // for the intervals
	curve    meanCurve
	sites    int
	last     [2]string // the site and base path of the latest row
}

var summed = []string{Fetches, LearnPages, MissingLinks, TargetPages, Starts, JavaScriptOnly,
	string(TooFewPages), string(TooManyPages), CopiesFetched}

// Add takes one site's row. The rows of one site, task and method must come
// together, and a curve's points in order.
func (t *Totals) Add(row table.Metric) {
	key := seriesKey{row.Task, row.Method, row.Basis}
	s := t.series[key]
	if s == nil {
		if t.series == nil {
			t.series = map[seriesKey]*series{}
		}
		s = newSeries()
		t.series[key] = s
	}
	if forum := [2]string{row.Site, row.BasePath}; forum != s.last || s.sites == 0 {
		s.last = forum
		s.sites++
		s.curve.nextForum()
	}
	if row.Step != nil {
		s.curve.add(*row.Step, row.Value)
		return
	}
	s.add(row)
	if t.Intervals && !slices.Contains([]string{TaskReplay, TaskPages}, row.Task) {
		if s.bySite[row.Site] == nil {
			s.bySite[row.Site] = newSeries()
		}
		s.bySite[row.Site].add(row)
	}
}

func newSeries() *series {
	return &series{measures: map[string]*spread{}, bySite: map[string]*series{}}
}

func (s *series) add(row table.Metric) {
	if s.measures[row.Measure] == nil {
		s.measures[row.Measure] = &spread{}
	}
	s.measures[row.Measure].add(row.Value)
}

// Rows returns the figures over all sites, whose Site is empty.
func (t *Totals) Rows() []table.Metric {
	keys := slices.SortedFunc(maps.Keys(t.series), func(a, b seriesKey) int {
		return cmp.Or(cmp.Compare(a.task, b.task), cmp.Compare(a.method, b.method), cmp.Compare(a.basis, b.basis))
	})
	var out sheet
	for _, key := range keys {
		out.pattern = table.Metric{Task: key.task, Method: key.method, Basis: key.basis}
		s := t.series[key]
		switch {
		case s.measures[Found] != nil:
			out.retrieval(s.pooled())
		case s.measures[Labelled] != nil:
			out.accuracy(s.pooled())
		default:
			s.writeMeans(&out)
		}
		s.writeIntervals(&out)
		s.curve.write(&out, s.sites)
		out.count(Sites, s.sites)
	}
	return out.rows
}

func (s *series) pooled() tally {
	total := func(measure string) int { return int(cmp.Or(s.measures[measure], &spread{}).sum) }
	return tally{found: total(Found), labelled: total(Labelled), right: total(Right)}
}

// writeMeans gives the SD between forums; a lone forum keeps its own.
func (s *series) writeMeans(out *sheet) {
	for _, measure := range sortedKeys(s.measures) {
		values := *s.measures[measure]
		switch {
		case strings.HasSuffix(measure, SD) && s.sites > 1:
		case slices.Contains(summed, measure):
			out.value(measure, values.sum)
		default:
			out.value(measure, values.sum/float64(values.n))
			if slices.Contains([]string{Precision, Recall, Coverage, Effectiveness}, measure) {
				out.deviation(measure, values)
			}
		}
	}
}

// A meanCurve adds the fetches and averages the coverage of the forums' nth
// points. A crawl that has ended stays at its last point. It stores the gain
// from each point to the next, which an ended crawl simply does not add to.
type meanCurve struct {
	gains    []curvePoint
	previous curvePoint // of the current forum
	next     int
}

type curvePoint struct {
	fetches  int64
	coverage float64
}

func (c *meanCurve) nextForum() { c.previous, c.next = curvePoint{}, 0 }

func (c *meanCurve) add(fetches int64, coverage float64) {
	if c.next == len(c.gains) {
		c.gains = append(c.gains, curvePoint{})
	}
	c.gains[c.next].fetches += fetches - c.previous.fetches
	c.gains[c.next].coverage += coverage - c.previous.coverage
	c.previous = curvePoint{fetches, coverage}
	c.next++
}

func (c *meanCurve) write(out *sheet, forums int) {
	var total curvePoint
	for _, gain := range c.gains {
		total.fetches += gain.fetches
		total.coverage += gain.coverage
		out.point(int(total.fetches), min(1, total.coverage/float64(forums)))
	}
}
