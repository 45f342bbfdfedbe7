package dates

import (
	"time"

	"github.com/threadmill/threadmill/forum"
)

type unit uint8

const (
	second unit = iota
	minute
	hour
	day
	week
	month
	year
)

var unitNames = [...]string{"second", "minute", "hour", "day", "week", "month", "year"}

// A span is a length of time. Months are apart because they vary in length.
type span struct {
	months  int
	seconds int64
}

func (s *span) add(count int, u unit) {
	switch u {
	case year:
		s.months += 12 * count
	case month:
		s.months += count
	default:
		s.seconds += int64(count) * [...]int64{1, 60, 3600, 86400, 7 * 86400}[u]
	}
}

// furthestEast is how far a forum's clock can be ahead of UTC.
const furthestEast = 14 * time.Hour

// Resolve returns the moment that the match names on a page captured at the
// given time. It returns nil if the date is ambiguous and the order Unknown, or
// if the date depends on a capture time that is zero.
func (m Match) Resolve(captured time.Time, order Order) *forum.Date {
	if m.reversible && order == YearFirst {
		m, _ = m.inOrder(YearFirst)
		m.swappable = false
	}
	if m.Ambiguous() && (order == Unknown || order == YearFirst && m.HasYear) || !m.HasYear && captured.IsZero() {
		return nil
	}
	if m.swappable && (order == MonthFirst || order == YearFirst && !m.HasYear) {
		m.day, m.month = m.month, m.day
	}
	captured = captured.UTC().Truncate(time.Second)
	date := &forum.Date{IsUTC: m.HasZone, Precision: unitNames[m.precision], Relative: m.Relative}
	switch m.form {
	case agoForm:
		date.Time, date.IsUTC = m.back.before(captured), true
	case dayForm:
		date.Time = m.daysBefore(captured, m.day)
	case weekdayForm:
		// Forums say "today" for today, so its weekday means a week ago.
		date.Time = m.daysBefore(captured, (int(captured.Weekday())-m.day+6)%7+1)
	case calendarForm:
		date.Time = m.on(m.fullYear(captured), m.month, max(m.day, 1))
	}
	return date
}

// After reports whether the date, read in the given order, is later than the
// capture in every time zone. For a post's date, that rules the order out.
func (m Match) After(captured time.Time, order Order) bool {
	date := m.Resolve(captured, order)
	return date != nil && !captured.IsZero() && date.Time.After(captured.Add(furthestEast))
}

func (s span) before(t time.Time) time.Time {
	earlier := t.AddDate(0, -s.months, 0)
	if earlier.Day() != t.Day() { // the month was too short, and overflowed
		earlier = earlier.AddDate(0, 0, -earlier.Day())
	}
	return time.Unix(earlier.Unix()-s.seconds, 0).UTC()
}

func (m Match) on(y, mon, d int) time.Time {
	return time.Date(y, time.Month(mon), d, m.hour, m.minute-m.offset, m.second, 0, time.UTC)
}

func (m Match) daysBefore(captured time.Time, days int) time.Time {
	y, mon, d := captured.Date()
	if m.on(y, int(mon), d-days).After(captured.Add(furthestEast)) {
		days++ // the forum's day began after UTC's did
	}
	return m.on(y, int(mon), d-days)
}

// fullYear supplies the century, or the year, that the text leaves out.
func (m Match) fullYear(captured time.Time) int {
	const unixPivot = 2068 // as in POSIX, for want of a capture time
	switch {
	case m.shortYear:
		latest := captured.Year() + 1
		if captured.IsZero() {
			latest = unixPivot
		}
		if 2000+m.year > latest {
			return 1900 + m.year
		}
		return 2000 + m.year
	case m.HasYear:
		return m.year
	}
	limit := captured.Add(furthestEast)
	y := limit.Year()
	for m.day > daysIn(y, m.month) || m.on(y, m.month, m.day).After(limit) {
		y--
	}
	return y
}

func daysIn(y, mon int) int {
	if mon == 2 && y%4 == 0 && (y%100 != 0 || y%400 == 0) {
		return 29
	}
	return [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[mon-1]
}

// fromSolar converts a date of the Persian calendar by the 33-year cycle, which
// agrees with the astronomical calendar in the years that we accept.
func fromSolar(y, mon, d int) (int, int, int) {
	daysBeforeYear := func(y int) int { return 365*y + (8*y+21)/33 }
	days := daysBeforeYear(y) - daysBeforeYear(1400) + 30*(mon-1) + min(mon-1, 6) + d - 1
	t := time.Date(2021, time.March, 21+days, 0, 0, 0, 0, time.UTC) // from 1 Farvardin 1400
	return t.Year(), int(t.Month()), t.Day()
}
