package evaluate

import (
	"errors"
	"fmt"

	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A Truth is the labels of a truth file, whose format docs/evaluation.md gives.
type Truth struct{ reference *score.Reference }

// ReadTruth reads a truth file. An error names the file and the line.
func ReadTruth(path string) (*Truth, error) {
	reference, err := score.Load(score.Files{Truth: path})
	if err != nil {
		return nil, err
	}
	return &Truth{reference}, nil
}

// ScoreCrawl scores the URLs that a crawl fetched, in order, on the site of the
// first. The result is keyed by the measures of the metrics table, such as
// "coverage", "effectiveness" and "effectiveness_best".
func (t *Truth) ScoreCrawl(fetches []string) (map[string]float64, error) {
	if len(fetches) == 0 {
		return nil, errors.New("the crawl fetched nothing")
	}
	site := urls.Site(fetches[0])
	measures := map[string]float64{}
	for _, row := range t.reference.Crawl(site, fetches) {
		if row.Step == nil {
			measures[row.Measure] = row.Value
		}
	}
	if len(measures) == 0 {
		return nil, fmt.Errorf("the truth has no thread page on the site %q", site)
	}
	return measures, nil
}
