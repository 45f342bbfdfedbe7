package post

import (
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/tree"
)

// pageOutlines is the posts found on one page.
type pageOutlines struct {
	page     *tree.Page
	outlines []outline
}

// settleOrder decides whether 03/04 is March or April. Proof comes first: a
// day above 12, a second form of the same date, or a date after the capture.
// Then the order that puts each page's posts in sequence, then the language.
func settleOrder(pages []pageOutlines) dates.Order {
	if isYearFirst(pages) {
		return dates.YearFirst
	}
	proof, sequence := map[dates.Order]int{}, map[dates.Order]int{}
	ambiguous := false
	for _, po := range pages {
		for i := range po.outlines {
			for j := range po.outlines[i].stamps {
				stamp := &po.outlines[i].stamps[j]
				if !po.outlines[i].isText(stamp.Node) {
					proof[provenOrder(stamp, po.page)]++
					ambiguous = ambiguous || stamp.Best().Ambiguous()
				}
			}
		}
	}
	if order := majority(proof); order != dates.Unknown || !ambiguous {
		return order
	}
	for _, po := range pages {
		dayFirst, monthFirst := po.inSequence(dates.DayFirst), po.inSequence(dates.MonthFirst)
		if dayFirst && !monthFirst {
			sequence[dates.DayFirst]++
		} else if monthFirst && !dayFirst {
			sequence[dates.MonthFirst]++
		}
	}
	if order := majority(sequence); order != dates.Unknown {
		return order
	}
	return dates.UsualOrder(pages[0].page.Lang())
}

// majority returns the order with over four times the other's votes.
func majority(votes map[dates.Order]int) dates.Order {
	const lead = 4
	switch {
	case votes[dates.DayFirst] > lead*votes[dates.MonthFirst]:
		return dates.DayFirst
	case votes[dates.MonthFirst] > lead*votes[dates.DayFirst]:
		return dates.MonthFirst
	}
	return dates.Unknown
}

func provenOrder(stamp *byline.Stamp, p *tree.Page) dates.Order {
	doubtful, other, hasOther := stamp.Shown, stamp.Exact, stamp.HasExact
	if !stamp.HasShown || stamp.HasExact && (stamp.Exact.Ambiguous() || stamp.Exact.Evidence() != dates.Unknown) {
		doubtful, other, hasOther = stamp.Exact, stamp.Shown, stamp.HasShown
	}
	if !doubtful.Ambiguous() {
		return doubtful.Evidence()
	}
	possible := func(order dates.Order) bool {
		if doubtful.After(p.CapturedAt, order) {
			return false
		}
		if !hasOther {
			return true
		}
		date, same := doubtful.Resolve(p.CapturedAt, order), other.Resolve(p.CapturedAt, dates.Unknown)
		return date == nil || same == nil || agrees(date, same)
	}
	switch dayFirst, monthFirst := possible(dates.DayFirst), possible(dates.MonthFirst); {
	case dayFirst && !monthFirst:
		return dates.DayFirst
	case monthFirst && !dayFirst:
		return dates.MonthFirst
	}
	return dates.Unknown
}

// agrees reports whether a date can be the one that another form gives roughly.
func agrees(date, rough *forum.Date) bool {
	const slack = 20 // days; swapping day and month moves a date by at least 27
	unit := 0.0
	switch rough.Precision {
	case "month":
		unit = 31
	case "year":
		unit = 366
	}
	days := date.Time.Sub(rough.Time).Hours() / 24
	if !rough.Relative {
		return -slack < days && days < max(slack, unit+1)
	}
	// An age is rounded down, or to the nearest.
	return -max(slack, unit+3) < days && days < max(slack, unit/2+3)
}

// isYearFirst decides whether 15-12-18 is in 2015. It is if a weekday says so, if
// no other order gives a possible date, or if the others scatter the posts over years.
func isYearFirst(pages []pageOutlines) bool {
	const lead, scatter = 4, 10
	proven, refuted, open := 0, 0, 0
	for _, po := range pages {
		for i := range po.outlines {
			if po.outlines[i].date == nil {
				continue
			}
			switch m := po.outlines[i].date.Best(); {
			case m.Evidence() == dates.YearFirst:
				proven++
			case !m.MayBeYearFirst():
				if m.HasYear && (m.Ambiguous() || m.Evidence() != dates.Unknown) {
					refuted++
				}
			case !isPossible(m, po.page, dates.YearFirst):
				refuted++
			case !isPossible(m, po.page, dates.DayFirst) && !isPossible(m, po.page, dates.MonthFirst):
				proven++
			default:
				open++
			}
		}
	}
	if proven+refuted > 0 || open == 0 {
		return proven > lead*refuted
	}
	return scatter*wandering(pages, dates.YearFirst) < min(wandering(pages, dates.DayFirst), wandering(pages, dates.MonthFirst))
}

// firstYear is before any post on the web, and most of those that were brought to it.
const firstYear = 1980

func isPossible(m dates.Match, p *tree.Page, order dates.Order) bool {
	return !m.After(p.CapturedAt, order) && m.Resolve(p.CapturedAt, order).Time.Year() >= firstYear
}

// wandering sums the days from each post to the next, backwards or forwards.
func wandering(pages []pageOutlines, order dates.Order) (days float64) {
	for _, po := range pages {
		var previous time.Time
		for i := range po.outlines {
			if stamp := po.outlines[i].date; stamp != nil && stamp.Best().MayBeYearFirst() {
				date := resolve(stamp, po.page, order).Time
				if !previous.IsZero() {
					days += date.Sub(previous).Abs().Hours() / 24
				}
				previous = date
			}
		}
	}
	return days
}

// inSequence reports whether the posts' dates only rise, or only fall.
func (po pageOutlines) inSequence(order dates.Order) bool {
	var previous *forum.Date
	rises, falls := false, false
	for i := range po.outlines {
		o := &po.outlines[i]
		if o.date == nil || o.opening || o.isRemark {
			continue
		}
		if date := resolve(o.date, po.page, order); date != nil {
			if previous != nil {
				rises, falls = rises || date.Time.After(previous.Time), falls || date.Time.Before(previous.Time)
			}
			previous = date
		}
	}
	return !rises || !falls
}

// resolve returns the moment that a stamp names, or nil where that is not settled.
func resolve(stamp *byline.Stamp, p *tree.Page, order dates.Order) *forum.Date {
	if date := stamp.Best().Resolve(p.CapturedAt, order); date != nil || !stamp.HasShown || !stamp.HasExact {
		return date
	}
	if date := stamp.Exact.Resolve(p.CapturedAt, order); date != nil {
		return date
	}
	return stamp.Shown.Resolve(p.CapturedAt, order)
}
