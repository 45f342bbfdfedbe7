package score

import (
	"fmt"
	"slices"
	"testing"

	"github.com/threadmill/threadmill/internal/output/table"
)

// halfRight has sites that are by turns all right and all wrong.
func halfRight(sites []int) []table.Metric {
	totals := Totals{Intervals: true}
	for _, i := range sites {
		s := sheet{pattern: table.Metric{Site: fmt.Sprint("site", i), Basis: Measured}}
		s.about(TaskPosts, Own)
		s.retrieval(tally{found: 1000, labelled: 1000, right: i % 2 * 1000})
		s.about(TaskCrawl, Own)
		s.share(Coverage, i%2, 1)
		for _, row := range s.rows {
			totals.Add(row)
		}
	}
	return totals.Rows()
}

func TestIntervalsAreOverSites(t *testing.T) {
	var sites []int
	for i := range 100 {
		sites = append(sites, i)
	}
	rows := halfRight(sites)
	// The binomial interval of 50 in 100; over posts it would be thirty times as narrow.
	for _, row := range rows {
		want, isEnd := map[string]float64{F1 + Low: 0.4, F1 + High: 0.6, Coverage + Low: 0.4, Coverage + High: 0.6}[row.Measure]
		if isEnd && (row.Value < want-0.011 || row.Value > want+0.011) {
			t.Errorf("%s = %v, want about %v", row.Measure, row.Value, want)
		}
	}
	ends := func(rows []table.Metric) []table.Metric {
		return slices.DeleteFunc(rows, func(row table.Metric) bool { return row.Measure != F1+Low && row.Measure != Coverage+High })
	}
	slices.Reverse(sites)
	if a, b := ends(rows), ends(halfRight(sites)); len(a) != 2 || !slices.Equal(a, b) {
		t.Errorf("%v, and with the sites in another order %v", a, b)
	}
	expect(t, halfRight([]int{1}), map[string]float64{"posts threadmill f1 truth": 1, "posts threadmill f1_low truth": absent})
}

func TestMatch(t *testing.T) {
	truth := write(t, `{"url": "http://a.test/t", "type": "thread", "posts": [{"text": "one two three four"}]}`)
	digests := map[string]bool{}
	for match, want := range map[float64]float64{0: 0, 0.8: 1, 0.81: 0} {
		r := load(t, Files{Truth: truth, Match: match})
		rows, err := r.Results(rowsOf(table.Post{Site: "a.test", PageURL: "http://a.test/t", Text: "one two three four five six"}), rowsOf[table.Page]())
		if digests[r.Digest()] = true; err != nil {
			t.Fatal(err)
		}
		expect(t, rows, map[string]float64{"posts threadmill f1 truth": want})
	}
	if len(digests) != 3 {
		t.Error("a rerun with another match would keep the old figures")
	}
}
