package score

import (
	"math/rand/v2"
	"slices"
)

const (
	resamples = 2000
	// tail is how many resamples lie beyond each end of a 95% interval.
	tail = resamples / 40
	// bootstrapSeed is fixed, so that intervals repeat, and methods that were
	// scored on the same sites are compared on the same resamples.
	bootstrapSeed = 1
)

// withIntervals are the measures that get one.
var withIntervals = []string{Precision, Recall, F1, Accuracy, Coverage, CoverageThreads,
	Effectiveness, EffectivenessThreads, EffectivenessAll, EffectivenessBest, UsefulFetches}

// HasInterval reports whether a measure gets an interval, given several sites.
func HasInterval(measure string) bool { return slices.Contains(withIntervals, measure) }

// A ratio is what one site adds above and below the line of a total.
type ratio struct{ part, whole float64 }

// writeIntervals resamples sites, since the posts or forums of one site go right or wrong together.
func (s *series) writeIntervals(out *sheet) {
	sites := sortedKeys(s.bySite)
	for _, measure := range withIntervals {
		ratios, informative := make([]ratio, len(sites)), 0
		for i, site := range sites {
			if ratios[i] = s.bySite[site].ratio(measure); ratios[i].whole > 0 {
				informative++
			}
		}
		if informative > 1 && s.measures[measure] != nil {
			low, high := bootstrap(ratios)
			out.value(measure+Low, low)
			out.value(measure+High, high)
		}
	}
}

func (s *series) ratio(measure string) ratio {
	if s.measures[Labelled] == nil {
		if values := s.measures[measure]; values != nil {
			return ratio{values.sum, float64(values.n)}
		}
		return ratio{}
	}
	t := s.pooled()
	switch measure {
	case Precision:
		return ratio{float64(t.right), float64(t.found)}
	case F1:
		return ratio{float64(2 * t.right), float64(t.found + t.labelled)}
	}
	return ratio{float64(t.right), float64(t.labelled)}
}

// bootstrap returns the percentile interval of a ratio of sums.
func bootstrap(sites []ratio) (low, high float64) {
	random := rand.New(rand.NewPCG(bootstrapSeed, 0))
	values := make([]float64, 0, resamples)
	for len(values) < resamples {
		var sum ratio
		for range sites {
			drawn := sites[random.IntN(len(sites))]
			sum.part, sum.whole = sum.part+drawn.part, sum.whole+drawn.whole
		}
		if sum.whole > 0 {
			values = append(values, sum.part/sum.whole)
		}
	}
	slices.Sort(values)
	return values[tail], values[resamples-1-tail]
}
