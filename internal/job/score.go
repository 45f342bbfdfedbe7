package job

import (
	"context"
	"fmt"

	"github.com/threadmill/threadmill/internal/measure/benchmark"
	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/output/table"
)

// compareWrappers benchmarks the wrapper classes on the site's labelled pages,
// if it has any.
func (s *site) compareWrappers(ctx context.Context, l *loader) error {
	var pages []benchmark.Page
	for _, label := range s.Reference.WrapperPages(s.captures.Name) {
		html, err := s.html(ctx, l, label.URL)
		if err != nil {
			return err
		}
		if html != "" {
			pages = append(pages, benchmark.Page{URL: label.URL, HTML: html, Posts: label.Posts})
		}
		if len(pages) == benchmark.MaxPages {
			break
		}
	}
	if len(pages) == 0 {
		return nil
	}
	for _, result := range benchmark.Run(pages, s.Reference.Match()) {
		add := func(measure string, value float64) {
			s.addMetrics(table.Metric{Site: s.captures.Name, Task: fmt.Sprint(score.TaskWrappers, result.Examples),
				Method: result.Class, Measure: measure, Value: value, Basis: score.Measured})
		}
		learned := 0.0
		if result.Learned {
			learned = 1
			add(score.Precision, result.Precision)
		}
		add(score.Recall, result.Recall)
		add(score.Learned, learned)
		add(score.LearnSeconds, result.LearnSeconds)
	}
	return nil
}
