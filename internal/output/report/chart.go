package report

import (
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/threadmill/threadmill/internal/measure/score"
)

// A chart is coverage against fetches. Its places are percentages of the plot,
// so that the lines stretch with the page while the labels keep their size.
type chart struct {
	Basis  string
	Curves []curve
	Ticks  []tick
	// Points has a row for each point, with fetches and coverage for each curve.
	Points [][]string
}

type curve struct {
	Method string
	// Learning is the pages that were fetched to learn from, if that is known.
	Learning string
	// Style numbers the colour and the dashes, which stay with a method.
	Style      int
	Line       string // the points of an SVG polyline
	EndX, EndY string
}

type tick struct {
	X, Label string
	// Minor ticks lose their labels on a narrow screen.
	Minor bool
}

// otherStyles is how many styles report.css has for other tools' curves.
const otherStyles = 3

func (figures Figures) charts() []chart {
	var charts []chart
	for _, basis := range bases {
		points := slices.DeleteFunc(slices.Clone(figures), func(f Figure) bool { return f.Step == nil || f.Basis != basis })
		if len(points) > 0 {
			charts = append(charts, figures.newChart(basis, points))
		}
	}
	return charts
}

func (figures Figures) newChart(basis string, points Figures) chart {
	axis := newLogAxis(points)
	c := chart{Basis: basis, Ticks: axis.ticks()}
	methods := points.methods(func(Figure) bool { return true })
	for column, method := range methods {
		line := curve{Method: displayName(method), Style: slices.Index(score.Strategies, method)}
		if line.Style < 0 {
			line.Style = len(score.Strategies) + column%otherStyles
		}
		if pages, ok := figures.Value(score.TaskCrawl, method, score.LearnPages, basis); ok {
			line.Learning = whole(pages)
		}
		var pairs []string
		for _, point := range points {
			if point.Method != method {
				continue
			}
			if len(pairs) == len(c.Points) {
				c.Points = append(c.Points, make([]string, 2*len(methods)))
			}
			row := c.Points[len(pairs)]
			row[2*column], row[2*column+1] = humanize.Comma(*point.Step), percent(point.Value)
			line.EndX, line.EndY = axis.place(float64(*point.Step)), tenths(100-100*point.Value)
			pairs = append(pairs, line.EndX+","+line.EndY)
		}
		line.Line = strings.Join(pairs, " ")
		c.Curves = append(c.Curves, line)
	}
	return c
}

// A logAxis suits fetches, since breadth-first search may need twenty times
// as many as the methods that one wants to tell apart.
type logAxis struct{ low, high float64 }

func newLogAxis(points Figures) logAxis {
	a := logAxis{low: math.Inf(1)}
	for _, point := range points {
		a.low, a.high = min(a.low, float64(*point.Step)), max(a.high, float64(*point.Step))
	}
	const margin = 1.15
	return logAxis{a.low / margin, a.high * margin}
}

func (a logAxis) place(fetches float64) string {
	return tenths(100 * math.Log(fetches/a.low) / math.Log(a.high/a.low))
}

func (a logAxis) ticks() []tick {
	var ticks []tick
	for decade := int64(1); float64(decade) <= a.high; decade *= 10 {
		for _, multiple := range []int64{1, 2, 5} {
			if at := float64(decade * multiple); a.low <= at && at <= a.high {
				ticks = append(ticks, tick{a.place(at), shortNumber(decade * multiple), multiple != 1 && a.high > 300*a.low})
			}
		}
	}
	return ticks
}

func shortNumber(n int64) string {
	if n >= 1e4 {
		return strings.ReplaceAll(humanize.SI(float64(n), ""), " ", "")
	}
	return humanize.Comma(n)
}
