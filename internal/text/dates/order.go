package dates

import (
	"slices"
	"time"

	"github.com/threadmill/threadmill/internal/text/words"
)

// An Order is the order of the parts of a numeric date.
type Order string

// The orders. YearFirst is that of 19/02/06; where such a site shows no year, the month comes first.
const (
	Unknown    Order = ""
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
	YearFirst  Order = "ymd"
)

// Ambiguous reports whether day and month could be swapped. A dotted date is
// not ambiguous: it is day first by convention.
func (m Match) Ambiguous() bool { return m.swappable && !m.dotted }

// Evidence returns the order that a numeric date proves, as 25/03/2020 does and
// a weekday may, or Unknown. DayFirst does not rule out YearFirst: see [Match.MayBeYearFirst].
func (m Match) Evidence() Order { return m.evidence }

// MayBeYearFirst reports a date such as 15-12-18, which YearFirst reads in another way.
func (m Match) MayBeYearFirst() bool { return m.reversible }

// UsualOrder returns the order of day and month in a language that has only
// one convention, and otherwise Unknown.
func UsualOrder(lang string) Order {
	switch {
	case yearFirst(lang):
		return MonthFirst
	case lang == "en" || lang == "fil" || loadLexicon().langs[lang] == 0:
		return Unknown
	}
	return DayFirst
}

var yearFirstLanguages = func() (codes []string) {
	for _, list := range words.Lists("language.date-order") {
		if slices.Contains(list.Words(), string(YearFirst)) {
			codes = append(codes, list.Language)
		}
	}
	return codes
}()

// yearFirst reports whether a language writes year, month, day.
func yearFirst(lang string) bool { return slices.Contains(yearFirstLanguages, lang) }

// inOrder returns a date of three numbers as it reads in one order, if it is valid so.
func (m Match) inOrder(order Order) (Match, bool) {
	a, b, c := int(m.numbers[0]), int(m.numbers[1]), int(m.numbers[2])
	switch order {
	case DayFirst:
		m.day, m.month, m.year = a, b, c
	case MonthFirst:
		m.month, m.day, m.year = a, b, c
	default:
		m.year, m.month, m.day = a, b, c
	}
	valid := m.month >= 1 && m.month <= 12 && m.day >= 1 && m.day <= daysIn(m.fullYear(time.Time{}), m.month)
	return m, valid && (order != YearFirst || m.shortYear)
}

// heedWeekday drops the readings that do not fall on the weekday shown beside
// the date. One that fits no reading says nothing.
func (m *Match) heedWeekday(weekday time.Weekday) {
	if m.numbers[1] == 0 {
		return
	}
	var fitting []Order
	for _, order := range [...]Order{DayFirst, MonthFirst, YearFirst} {
		if r, valid := m.inOrder(order); valid && time.Date(r.fullYear(time.Time{}), time.Month(r.month), r.day, 0, 0, 0, 0, time.UTC).Weekday() == weekday {
			fitting = append(fitting, order)
		}
	}
	fitsYearFirst := slices.Contains(fitting, YearFirst)
	if len(fitting) == 0 || fitsYearFirst && m.readYearFirst {
		return
	}
	both := len(fitting) > 1 && fitting[1] == MonthFirst
	*m, _ = m.inOrder(fitting[0])
	m.swappable, m.reversible, m.evidence = both && m.day != m.month, fitsYearFirst && len(fitting) > 1, fitting[0]
	if both {
		m.evidence = Unknown
	}
}
