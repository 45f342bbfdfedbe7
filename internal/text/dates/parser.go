package dates

import (
	"strings"
	"time"
)

// A parser reads dates from tokens. Each rule takes the index of its first
// token and returns the index after its last, or 0 if it does not apply. A rule
// that does not apply leaves the Match as it was.
type parser struct {
	tokens []token
	lang   string
	hint   langSet
	floor  int // the end of the previous date
	edge   token
}

func (p *parser) at(i int) *token {
	if i < 0 || i >= len(p.tokens) {
		return &p.edge
	}
	return &p.tokens[i]
}

// sense returns the meaning of a kind that the token has in one of the languages.
func (p *parser) sense(i int, k kind, allowed langSet) (sense, bool) {
	if t := p.at(i); t.is(k) {
		return t.word.pick(k, allowed, p.hint)
	}
	return sense{}, false
}

// skipMark steps over one mark that is joined to the previous token.
func (p *parser) skipMark(i int, mark rune) int {
	if p.at(i).joined(mark) {
		return i + 1
	}
	return i
}

// skip steps over the given marks, and over fillers that are none of keep.
func (p *parser) skip(i int, marks string, keep kind) int {
	const longestGlue = 6 // as in "г., в"
	for limit := i + longestGlue; i < limit; i++ {
		t := p.at(i)
		if (t.mark == 0 || !strings.ContainsRune(marks, t.mark)) && (!t.is(filler) || t.is(keep)) {
			break
		}
	}
	return i
}

// glue is what stands between a weekday, a day and a time.
const glue = ",.-@/|·•:;()»"

// begins and ends report whether only punctuation lies before i, or from i on.
func (p *parser) begins(i int) bool { return p.onlyMarks(i-1, -1) }
func (p *parser) ends(i int) bool   { return p.onlyMarks(i, 1) }

func (p *parser) onlyMarks(i, step int) bool {
	for p.at(i).mark != 0 {
		i += step
	}
	return i < 0 || i >= len(p.tokens)
}

func (p *parser) whole(start, end int) bool { return p.begins(start) && p.ends(end) }

// date reads any date with its weekday and time.
func (p *parser) date(i int, m *Match) int {
	if p.insideNumber(i) {
		return 0
	}
	if end := p.ago(i, m); end > 0 {
		return end
	}
	if end := p.dayThenTime(i, m); end > 0 {
		return end
	}
	return p.timeThenDay(i, m)
}

// insideNumber reports whether the token continues a version, a price, an
// address or the like.
func (p *parser) insideNumber(i int) bool {
	t, before := p.at(i), p.at(i-1)
	if t.digits == 0 || t.spaced || i <= p.floor+1 && p.floor > 0 {
		return false
	}
	switch before.mark {
	case '$', '€', '£', '#':
		return true
	case '.', ':', '/', '-':
		return !before.spaced && p.at(i-2).digits > 0
	}
	return false
}

// endsName reports a number that is joined to a word of no date, as in "ann7".
func (p *parser) endsName(i int) bool {
	before := p.at(i - 1)
	return !p.at(i).spaced && i > p.floor && (before.mark == '_' || before.letters && !before.unspaced && !before.is(filler|anyWeekday|agoBefore|aboutWord))
}

// continuesNumber reports whether the number before i goes on after one of the marks.
func (p *parser) continuesNumber(i int, marks string) bool {
	t, next := p.at(i), p.at(i+1)
	return t.mark != 0 && !t.spaced && next.digits > 0 && !next.spaced && strings.ContainsRune(marks, t.mark)
}

// A dayMatch is a day whose time has not been read yet.
type dayMatch struct {
	Match
	// needsTime is set for a text such as "6/2", which alone is no date.
	needsTime bool
}

func (p *parser) dayThenTime(i int, m *Match) int {
	var d dayMatch
	end := p.weekdayAndDay(i, &d)
	if end == 0 {
		return 0
	}
	if d.HasDay || d.Relative {
		end = p.timeAfterDay(end, &d)
	}
	if d.needsTime && !d.HasTime || d.form == weekdayForm && p.isOpeningHours(i, end) {
		return 0
	}
	*m = d.Match
	return end
}

// isOpeningHours reports whether a weekday and time are part of a range, as in
// "Mon-Fri 9am-5pm".
func (p *parser) isOpeningHours(start, end int) bool {
	if p.at(start-1).mark == '-' && (p.at(start-2).is(anyWeekday) || p.at(start-3).is(anyWeekday)) {
		return true
	}
	var until Match
	return p.at(end).digits == 0 && p.clock(end+1, &until, false) > 0
}

func (p *parser) timeAfterDay(end int, d *dayMatch) int {
	i := p.skip(end, glue, meridiem)
	if p.at(i).is(anyWeekday) && !p.at(i).is(meridiem) && d.HasDay { // 2019/02/06(水) 14:28
		weekday, _ := p.sense(i, anyWeekday, anyLangs)
		d.heedWeekday(time.Weekday(weekday.value))
		i = p.skip(i+1, glue, meridiem)
	} else if t := p.at(end); t.letters && !t.spaced && t.end-t.start == 1 { // the T of ISO 8601
		i = end + 1
	}
	var zoned Match
	if p.at(i).is(zoneName) { // GMT+8 16:54
		i = p.zone(i, &zoned)
	}
	timeEnd := p.clock(i, &d.Match, !d.needsTime || p.at(i-1).is(filler))
	if timeEnd == 0 {
		return end
	}
	if zoned.HasZone {
		d.offset, d.HasZone = zoned.offset, true
	}
	if next := p.skipMark(p.skipUnknownZone(timeEnd, &d.Match), ','); d.form == calendarForm && !d.HasYear && !d.swappable && p.at(next).digits == 4 {
		dated := *d // as in Mon Jan 2 15:04:05 2006
		if dated.setDate(p.at(next), d.month, d.day, false) {
			d.year, d.HasYear = dated.year, true
			return next + 1
		}
	}
	if p.at(timeEnd).mark == ')' && p.at(i-1).mark == '(' {
		timeEnd++
	}
	return timeEnd
}

func (p *parser) timeThenDay(i int, m *Match) int {
	var clock Match
	end := p.clock(i, &clock, false)
	if end == 0 {
		return 0
	}
	var d dayMatch
	i = p.skip(end, glue, anyWeekday|anyMonth)
	if end = p.weekdayAndDay(i, &d); end == 0 {
		end = p.weekdayAndDay(p.skip(i, glue, 0), &d)
	}
	if end == 0 || !d.HasDay && !d.Relative || d.needsTime && !d.HasYear && p.at(end).letters {
		return 0
	}
	if own := d; p.timeAfterDay(end, &own) > end {
		return 0 // the day has a time of its own
	}
	*m = d.Match
	m.hour, m.minute, m.second, m.offset = clock.hour, clock.minute, clock.second, clock.offset
	m.HasTime, m.HasZone, m.precision = true, clock.HasZone, clock.precision
	if !m.HasZone && p.at(p.skip(end, "(", 0)).is(zoneName) { // 14:28, 6 February 2019 (UTC)
		end = p.zone(end, m)
	}
	return end
}

// weekdayAndDay reads a day, a weekday, or both.
func (p *parser) weekdayAndDay(i int, d *dayMatch) int {
	if end := p.day(i, d); end > 0 && (!p.at(i).is(anyWeekday) || d.HasYear && !d.shortYear) {
		return end
	}
	if p.at(i).is(weekdayBefore) && p.at(i+1).digits == 1 {
		return p.day(p.skip(i+2, glue, anyMonth), d)
	}
	name := i
	if p.at(i).is(lastWord) {
		name++
	}
	weekday, ok := p.sense(name, anyWeekday, anyLangs)
	if !ok {
		return 0
	}
	trusted := weekday.kind&weekdayName != 0 || weekday.langs&(p.hint|english) != 0
	if trusted || p.at(i).is(anyMonth) || p.at(i).capital && p.begins(i) {
		if end := p.day(p.skip(name+1, ",.-", anyMonth), d); end > 0 && d.HasDay && (trusted || d.HasYear || !p.at(i).is(anyMonth)) {
			d.heedWeekday(time.Weekday(weekday.value))
			return end
		}
	}
	// In Spanish "mar" is a weekday and a month.
	if end := p.day(i, d); end > 0 || !trusted {
		return end
	}
	alone := weekday.kind&weekdayName != 0 && p.whole(i, name+1)
	*d = dayMatch{Match{Relative: true, form: weekdayForm, day: int(weekday.value), precision: day}, !alone}
	return name + 1
}

// day reads a calendar day, a month of a year, or a word such as "yesterday".
func (p *parser) day(i int, d *dayMatch) int {
	t := p.at(i)
	switch {
	case t.digits > 0:
		if end := p.numeric(i, d); end > 0 {
			return end
		}
		if end := p.marked(i, d); end > 0 {
			return end
		}
		if t.digits == 4 {
			return p.yearMonthDay(i, d)
		}
		return p.dayMonthYear(i, d)
	case t.is(eraName):
		return p.marked(i, d)
	case t.is(namedDay):
		back, _ := p.sense(i, namedDay, anyLangs)
		*d = dayMatch{Match{Relative: true, form: dayForm, day: int(back.value), precision: day}, !p.standsOut(i, back)}
		return i + 1
	}
	return p.monthDayYear(i, d)
}

// standsOut tells a "yesterday" that dates something from one in a sentence.
func (p *parser) standsOut(i int, back sense) bool {
	if t := p.at(i); back.langs&(p.hint|english) == 0 && (p.hint&^english != 0 || t.end-t.start < len("heute")) {
		return false
	}
	before := p.at(i - 1)
	if p.whole(i, i+1) {
		return p.at(i+1).mark != ':' && p.at(i+1).mark != '!'
	}
	if back.langs&(p.hint|english) == 0 || i+1 < len(p.tokens) && !strings.ContainsRune("·•|", p.at(i+1).mark) {
		return false
	}
	return before.mark != 0 || back.value > 0 && i <= longestByline && p.at(i).spaced
}
