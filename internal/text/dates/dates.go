// Package dates finds the dates in short texts, as forums write them in some
// fifty languages. A lexer looks words up in a table generated from CLDR, and a
// small grammar reads the tokens; nothing backtracks further than one date, so
// the cost is linear in the text.
//
// Finding and resolving are two steps, because the order of day and month is
// a fact about a site that one text often cannot settle.
package dates

import (
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Match is one date in a text.
type Match struct {
	Start, End int // in bytes of the text
	// Relative is true for "3 days ago", "yesterday" and a lone weekday. The
	// other flags say which parts the text spells out.
	Relative, HasYear, HasDay, HasTime, HasZone bool

	form form
	// An ambiguous date is stored day first.
	year, month, day     int
	hour, minute, second int
	offset               int // minutes east of UTC
	back                 span
	precision            unit
	shortYear            bool
	swappable            bool // day and month are both valid the other way round
	dotted               bool
	evidence             Order
	// numbers are those of a numeric date that ends in a year or in two digits, as written.
	numbers       [3]int16
	reversible    bool // it is valid year first too
	readYearFirst bool
}

type form uint8

const (
	calendarForm form = iota
	agoForm           // back from the capture time
	dayForm           // day days before the day of capture
	weekdayForm       // the last time.Weekday(day)
)

var parsers = sync.Pool{New: func() any { return new(parser) }}

// Find returns the dates in a text, in order. The language, an ISO 639-1 code,
// is only a hint, and may be empty or wrong.
func Find(text, lang string) []Match {
	lex := loadLexicon()
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	*p = parser{tokens: lex.tokenize(p.tokens[:0], text), lang: lang, hint: lex.langs[lang]}
	var matches []Match
	for i := 0; i < len(p.tokens); i++ {
		if t := &p.tokens[i]; t.digits == 0 && t.word == nil {
			continue
		}
		var m Match
		if end := p.date(i, &m); end > 0 {
			m.Start, m.End = p.tokens[i].start, p.tokens[end-1].end
			matches = append(matches, m)
			p.floor = end
			i = end - 1
		}
	}
	return matches
}

// FromAttr reads an attribute whose whole value is a date: Unix seconds or
// milliseconds, ISO 8601, RFC 1123 or any other form that Find knows. A short
// label beside the date, as in "Posted on ...", is allowed.
func FromAttr(value, lang string) (Match, bool) {
	const longestLabel = 24 // bytes; more is a sentence that mentions a date
	trimmed := strings.TrimSpace(WithoutZoneName(value))
	if m, ok := machineDate(trimmed); ok {
		m.End = len(value)
		return m, true
	}
	matches := Find(WithoutZoneName(value), lang)
	if len(matches) != 1 || len(trimmed)-(matches[0].End-matches[0].Start) > longestLabel {
		return Match{}, false
	}
	return matches[0], true
}

// WithoutZoneName cuts the zone's long name from a date as JavaScript prints it.
func WithoutZoneName(value string) string {
	if date, _, found := strings.Cut(value, " ("); found && strings.Contains(date, " GMT") {
		return date
	}
	return value
}

// Unix times from 1995 to 2040 are taken for dates; other numbers are more
// likely ids.
const earliestUnix, latestUnix = 788_918_400, 2_208_988_800

// machineDate reads Unix times and the basic format of ISO 8601.
func machineDate(value string) (Match, bool) {
	if len(value) < len("999999999") || digitValue(rune(value[8-1])) < 0 {
		return Match{}, false
	}
	whole, _, _ := strings.Cut(value, ".")
	if n, err := strconv.ParseInt(whole, 10, 64); err == nil {
		if n >= earliestUnix*1000 {
			n /= 1000
		}
		return exactly(time.Unix(n, 0), true), earliestUnix <= n && n < latestUnix
	}
	if value[8] == 'T' {
		for _, layout := range [...]string{"20060102T150405Z0700", "20060102T150405"} {
			if t, err := time.Parse(layout, value); err == nil {
				return exactly(t, len(value) > len("20060102T150405")), true
			}
		}
	}
	return Match{}, false
}

func exactly(t time.Time, zoned bool) Match {
	t = t.UTC()
	return Match{
		HasYear: true, HasDay: true, HasTime: true, HasZone: zoned, precision: second,
		year: t.Year(), month: int(t.Month()), day: t.Day(), hour: t.Hour(), minute: t.Minute(), second: t.Second(),
	}
}
