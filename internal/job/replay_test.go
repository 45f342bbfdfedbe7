package job

import (
	"slices"
	"testing"

	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/output/table"
)

// figures returns one site's value of a measure, by method.
func figures(t *testing.T, dir, site, task, measure string) map[string]float64 {
	byMethod := map[string]float64{}
	for _, m := range rowsOf(t, table.Metrics, dir) {
		if m.Site == site && m.Task == task && m.Measure == measure {
			byMethod[m.Method] = m.Value
		}
	}
	return byMethod
}

func TestRunReplaysThreeMethodsOnWholeForums(t *testing.T) {
	o := over(t, writeWARC(t, slices.Concat(pagesOf(plainForum("http://whole.example", 24)), pagesOf(plainForum("http://tiny.example", 6)))))
	mustRun(t, o)
	coverage := figures(t, o.Out, "whole.example", score.TaskCrawl, score.Coverage)
	if len(coverage) != 3 || coverage[score.Own] != 1 || coverage["bfs"] != 1 || coverage["focus"] == 0 {
		t.Errorf("coverage: %v", coverage)
	}
	if fetches := figures(t, o.Out, "whole.example", score.TaskCrawl, score.Fetches); 2*fetches[score.Own] > fetches["bfs"] {
		t.Errorf("fetches: %v", fetches)
	}
	if len(figures(t, o.Out, "tiny.example", score.TaskCrawl, score.Coverage)) > 0 ||
		len(figures(t, o.Out, "tiny.example", score.TaskReplay, string(score.TooFewPages))) != 1 {
		t.Error("the tiny forum should be skipped, with the reason")
	}
}

func TestEvaluationGivesAllMethodsOneBudget(t *testing.T) {
	o := over(t, writeWARC(t, pagesOf(plainForum("http://whole.example", 24))))
	var err error
	if o.Reference, err = score.Load(score.Files{}); err != nil {
		t.Fatal(err)
	}
	o.LearnPages = 9
	mustRun(t, o)
	costs := figures(t, o.Out, "whole.example", score.TaskCrawl, score.LearnPages)
	for _, method := range score.Strategies {
		if cost, ok := costs[method]; !ok || cost > 9 {
			t.Errorf("%s is missing or over the budget: %v", method, costs)
		}
	}
	if recall := figures(t, o.Out, "whole.example", score.TaskEntry, score.Recall); len(recall) != 3 || recall[score.Own] != 1 {
		t.Errorf("entry recall: %v", recall)
	}
}
