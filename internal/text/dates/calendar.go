package dates

// Years are told apart by their range. Solar years stop short of 1420, where
// the lunar Hijri years of the web begin.
const (
	firstYear, lastYear           = 1900, 2099
	firstSolarYear, lastSolarYear = 1340, 1419
	buddhistEra                   = 543
	leapYear                      = 2000
)

// setDate fills in a calendar date if it is valid. The year may be nil, and the
// day 0 for a month alone.
func (d *dayMatch) setDate(yearToken *token, mon, dayOfMonth int, solar bool) bool {
	m := Match{HasYear: yearToken != nil, HasDay: dayOfMonth > 0, month: mon, day: dayOfMonth, precision: day}
	if !m.HasDay {
		m.precision = month
	}
	if mon < 1 || mon > 12 || dayOfMonth > 31 {
		return false
	}
	y := leapYear
	if m.HasYear {
		m.year = yearToken.value
		switch {
		case solar && yearToken.digits == 2:
			m.year, m.month, m.day = fromSolar(1400+(m.year+50)%100-50, mon, max(dayOfMonth, 1))
		case yearToken.digits == 2:
			m.shortYear = true
		case firstSolarYear <= m.year && m.year <= lastSolarYear && solar:
			m.year, m.month, m.day = fromSolar(m.year, mon, max(dayOfMonth, 1))
		case firstYear+buddhistEra+70 <= m.year && m.year <= lastYear+buddhistEra-50 && m.HasDay:
			m.year -= buddhistEra
		case m.year < firstYear || m.year > lastYear:
			return false
		}
		if y = m.year; m.shortYear {
			y += 2000
		}
	} else if solar {
		_, m.month, m.day = fromSolar(1403, mon, dayOfMonth) // may be a day off in a year that is aligned otherwise
	}
	if m.day > daysIn(y, m.month) {
		return false
	}
	*d = dayMatch{Match: m}
	return true
}

// numeric reads 2019-02-06, 06.02.19, 2/6/2019, 02/2019 and 02-06.
func (p *parser) numeric(i int, d *dayMatch) int {
	first, sep, middle := p.at(i), p.at(i+1).mark, p.at(i+2)
	if sep != '.' && sep != '/' && sep != '-' && sep != '\\' || middle.digits == 0 {
		return 0
	}
	third := p.at(i + 4)
	if p.at(i+3).mark != sep || third.digits == 0 || third.spaced && third.small() && p.continuesNumber(i+5, ":") {
		return p.twoNumbers(i, d)
	}
	var timed Match
	afterDay := p.skip(i+5, glue, meridiem|anyWeekday)
	if p.at(afterDay).is(anyWeekday) && !p.at(afterDay).is(meridiem) {
		afterDay++
	}
	hasTime := p.clock(p.skip(afterDay, glue, meridiem), &timed, false) > 0
	if !middle.small() || p.continuesNumber(i+5, string(sep)) && !hasTime || p.at(i-1).is(versionWord) && first.digits+third.digits <= 4 {
		return 0
	}
	ok := false
	switch {
	case first.digits == 4 && sep == '.' && middle.digits == 1 && !hasTime && !yearFirst(p.lang) && !p.whole(i, i+5):
		// A version such as 2024.4.4.
	case first.digits == 4 && third.small():
		ok = third.value > 0 && d.setDate(first, middle.value, third.value, true) // solar only if in that range
	case first.small() && third.digits == 4:
		ok = d.setNumeric(first, middle, third, sep)
	case first.small() && third.digits == 2 && (hasTime || p.shortDateIsLikely(i)):
		ok = d.setShort(first, middle, third, sep, yearFirst(p.lang), hasTime)
	}
	if !ok {
		return 0
	}
	if first.small() && (d.shortYear || d.year == third.value) {
		d.numbers = [3]int16{int16(first.value), int16(middle.value), int16(third.value)}
	}
	return i + 5
}

// setShort fills in a date whose year has two digits, at either end.
func (d *dayMatch) setShort(first, middle, third *token, sep rune, usuallyYearFirst, hasTime bool) bool {
	var reversed dayMatch
	reversible := first.digits == 2 && third.value > 0 && reversed.setDate(first, middle.value, third.value, false)
	if (!reversible || !usuallyYearFirst) && d.setNumeric(first, middle, third, sep) {
		d.reversible = reversible
		return true
	}
	if !reversible || !usuallyYearFirst && !hasTime {
		return false
	}
	if *d, d.readYearFirst = reversed, true; !usuallyYearFirst {
		d.evidence = YearFirst
	}
	return true
}

// shortDateIsLikely tells 06.02.19 from a version or a score such as 3.1.10.
func (p *parser) shortDateIsLikely(i int) bool {
	first, sep, middle := p.at(i), p.at(i+1), p.at(i+2)
	if p.at(i-1).letters && !first.spaced || middle.spaced || p.at(i+4).spaced {
		return false
	}
	return sep.mark == '/' || first.digits == 2 && middle.digits == 2 ||
		p.whole(i, i+5) && UsualOrder(p.lang) != Unknown
}

// setNumeric fills in a date of two numbers in either order, and a year or nil.
func (d *dayMatch) setNumeric(first, middle, yearToken *token, sep rune) bool {
	a, b := first.value, middle.value
	solar := yearToken != nil && yearToken.digits == 4
	switch {
	case a == 0 || b == 0:
		return false
	case d.setDate(yearToken, b, a, solar):
		converted := d.day != a || d.month != b
		d.swappable, d.dotted = a <= 12 && a != b && !converted, sep == '.'
		if a > 12 {
			d.evidence = DayFirst
		}
	case d.setDate(yearToken, a, b, solar):
		d.evidence = MonthFirst
	default:
		return false
	}
	return true
}

// twoNumbers reads a month of a year, or a day without a year.
func (p *parser) twoNumbers(i int, d *dayMatch) int {
	first, sep, last := p.at(i), p.at(i+1), p.at(i+2)
	if sep.spaced || !first.small() || p.continuesNumber(i+3, "./-:,") {
		return 0
	}
	if last.digits == 4 {
		if first.digits == 2 && !last.spaced && sep.mark != '-' && p.ends(i+3) && d.setDate(last, first.value, 0, false) {
			return i + 3
		}
		return 0
	}
	closed := sep.mark == '.' && p.at(i+3).joined('.')
	switch {
	case !last.small() || last.value == 0 || last.spaced && !closed:
		return 0
	case yearFirst(p.lang) && d.setDate(nil, first.value, last.value, false):
	case !d.setNumeric(first, last, nil, sep.mark):
		return 0
	}
	d.needsTime, d.evidence = true, Unknown
	return i + 3
}

// marked reads 2019年2月6日 and 2019년 2월 6일.
func (p *parser) marked(i int, d *dayMatch) int {
	var yearToken *token
	if era, ok := p.sense(i, eraName, anyLangs); ok && p.isMarked(i+1, year) {
		yearToken = &token{value: int(era.value) + p.at(i+1).value, digits: 4}
		i += 3
	} else if t := p.at(i); p.isMarked(i, year) && (t.digits == 2 || t.digits == 4) {
		yearToken = t
		i += 2
	}
	if !p.isMarked(i, month) {
		return 0
	}
	mon, dayOfMonth, end := p.at(i).value, 0, i+2
	if p.isMarked(end, day) {
		dayOfMonth = p.at(end).value
		end += 2
	} else if yearToken == nil {
		if yearToken = p.at(p.skipMark(end, ',')); p.at(end).small() && p.at(end+1).mark == ',' { // 2月 6, 2019
			dayOfMonth, end = p.at(end).value, end+2
			yearToken = p.at(end)
		}
		if end = p.skipMark(end, ',') + 1; yearToken.digits != 4 {
			return 0
		}
	}
	if !d.setDate(yearToken, mon, dayOfMonth, false) || !d.HasDay && (!d.HasYear || d.shortYear) {
		return 0
	}
	return end
}

// isMarked reports whether a number with the mark of the unit stands at i.
func (p *parser) isMarked(i int, u unit) bool {
	mark, ok := p.sense(i+1, unitMark, anyLangs)
	return ok && unit(mark.value) == u && p.at(i).digits > 0
}

// dateGlue is what stands between a day, a month's name and a year.
const dateGlue = ",.-/"

// month reads a month's name.
func (p *parser) month(i int) (sense, int) {
	if s, ok := p.sense(i, anyMonth, anyLangs); ok {
		return s, i + 1
	}
	if number := p.at(i + 1); p.at(i).is(monthBefore) && number.small() {
		return sense{anyLangs, monthName, int32(number.value)}, i + 2
	}
	if p.at(i).small() && p.isMarked(i, month) {
		return sense{anyLangs, monthName, int32(p.at(i).value)}, i + 2
	}
	return sense{}, 0
}

// dayNumber reads 6, 6th or 6-го.
func (p *parser) dayNumber(i int) (value, end int) {
	t := p.at(i)
	if !t.small() || t.value == 0 || p.continuesNumber(i+1, ":") {
		return 0, 0
	}
	if suffix := p.skipMark(i+1, '-'); p.at(suffix).is(ordinal) && (!p.at(suffix).spaced || !p.at(suffix).is(filler|anyMonth)) {
		return t.value, suffix + 1
	}
	if suffix := p.skipMark(p.skipMark(i+1, '-'), ':'); p.mayBeOrdinal(suffix) {
		return t.value, suffix + 1
	}
	return t.value, i + 1
}

// mayBeOrdinal reports a short ending that the lexicon lacks, as endings decline.
// Its place tells: it is joined to a number, and a month's name or a year follows.
func (p *parser) mayBeOrdinal(i int) bool {
	const longestEnding = 6 // bytes
	t := p.at(i)
	if t.spaced || t.mark != '°' && (!t.letters || t.unspaced || t.capital || t.end-t.start > longestEnding || t.is(anyMonth|meridiem|oclock)) {
		return false
	}
	next := p.at(p.skip(i+1, ",.", anyMonth))
	return next.is(monthName) || next.digits == 4
}

// yearAfter reads the year that follows a day or a month's name.
func (p *parser) yearAfter(from int) (*token, int) {
	i := p.skip(from, dateGlue, 0)
	if p.at(i).mark == '\'' {
		if t := p.at(i + 1); t.digits == 2 && !t.spaced {
			return t, i + 2
		}
		i++
	}
	t, next := p.at(i), p.at(i+1)
	if t.digits == 4 && !p.continuesNumber(i+1, ":/") {
		return t, i + 1
	}
	// Two digits could as well be an hour or a count.
	isHour := p.continuesNumber(i+1, ":.") || next.is(meridiem|oclock|unitName|unitMark) && !next.is(filler)
	isCount := next.letters && !next.is(filler|zoneName) && next.spaced
	afterWord := i > from && p.at(i-1).letters
	afterDash := p.at(i-1).mark == '-' && (t.spaced || p.at(from-2).mark != '-') // as in the range "March 16-19"
	if t.digits == 2 && !isHour && !isCount && !afterWord && !afterDash {
		return t, i + 1
	}
	return nil, from
}

// dayMonthYear reads "6 Feb 2019", "6. Februar" and "6 de febrero de 2019".
func (p *parser) dayMonthYear(i int, d *dayMatch) int {
	dayOfMonth, end := p.dayNumber(i)
	if end == 0 || p.endsName(i) {
		return 0
	}
	name := p.skip(end, "./-", anyMonth|monthBefore)
	if p.at(name).mark == ',' && p.at(name+2).mark == ',' { // 6, Feb, 2019
		name++
	}
	mon, end := p.month(name)
	if end == 0 {
		return 0
	}
	if _, dayEnd := p.dayNumber(p.skipMark(end, '.')); dayEnd > 0 {
		if later, _ := p.yearAfter(dayEnd); later != nil && (later.digits == 4 || p.at(dayEnd).mark != ',') {
			return 0 // the number only precedes a date, as in "3 Feb 6, 2019"
		}
	}
	return p.named(d, i, end, name, mon, dayOfMonth)
}

// monthDayYear reads "Feb 6th, 2019", "Feb 6" and "Feb 2019".
func (p *parser) monthDayYear(i int, d *dayMatch) int {
	mon, end := p.month(i)
	if end == 0 {
		return 0
	}
	number := p.skip(end, dateGlue, 0)
	if dayOfMonth, dayEnd := p.dayNumber(number); dayEnd > 0 && dayOfMonth <= 31 {
		return p.named(d, i, dayEnd, i, mon, dayOfMonth)
	}
	yearToken, end := p.yearAfter(end)
	if yearToken == nil || yearToken.digits == 2 && p.at(end-2).mark != '\'' || p.continuesNumber(end, "-.") {
		return 0
	}
	// "Pro 2019" is a December only in Croatian.
	labelled := p.begins(i) || p.at(i-1).mark == ':'
	if mon.kind == monthAbbr && mon.langs&(p.hint|english) == 0 && (!labelled || !p.ends(end)) {
		return 0
	}
	if !d.setDate(p.commonEra(yearToken, mon), int(mon.value), 0, mon.kind&solarMonth != 0) {
		return 0
	}
	return end
}

// commonEra converts a year of the Buddhist era that follows a Thai month.
func (p *parser) commonEra(yearToken *token, mon sense) *token {
	if yearToken == nil || mon.langs != loadLexicon().langs["th"] {
		return yearToken
	}
	converted := *yearToken
	if converted.digits == 2 && converted.value >= 40 { // 2540 was 1997
		converted.value, converted.digits = converted.value+2500, 4
	}
	if converted.value > lastYear {
		converted.value -= buddhistEra
	}
	return &converted
}

// named finishes a date whose day and month lie in [start, end).
func (p *parser) named(d *dayMatch, start, end, name int, mon sense, dayOfMonth int) int {
	solar := mon.kind&solarMonth != 0
	if yearToken, yearEnd := p.yearAfter(end); yearToken != nil {
		if d.setDate(p.commonEra(yearToken, mon), int(mon.value), dayOfMonth, solar) {
			d.needsTime = yearToken.digits == 2 && !p.isSurelyMonth(start, yearEnd, name, mon)
			return yearEnd
		}
		if yearToken.digits == 4 && !p.at(yearEnd).letters {
			return 0
		}
	}
	gluedYear := p.at(p.skipMark(end, ',')).digits > 4 // as in "Feb 6, 20192:28 PM"
	if gluedYear || p.continuesNumber(end, ".,/") || !d.setDate(nil, int(mon.value), dayOfMonth, solar) {
		return 0
	}
	d.needsTime = !p.isSurelyMonth(start, end, name, mon)
	return end
}

// isSurelyMonth tells "5 May" from "5 may be enough" and "3 out of 5", where no
// full year helps.
func (p *parser) isSurelyMonth(start, end, name int, mon sense) bool {
	if mon.langs&(p.hint|english) == 0 {
		return mon.kind != monthAbbr && !p.at(end).letters || p.hint == 0 && p.whole(start, end)
	}
	if start == name && !p.at(name+1).spaced && p.at(name+1).digits > 0 { // a code such as MARCH26
		return false
	}
	if p.at(name).capital || p.whole(start, end) {
		return true
	}
	if p.hint&mon.langs&^english == 0 { // English capitalises its months
		return !p.at(end).letters && start == name-1 && p.at(start-1).mark != 0
	}
	return mon.kind != monthAbbr || !p.at(end).letters
}

// yearMonthDay reads "2019. február 6.", "2019-Feb-06" and "2019. gada 6. februāris".
func (p *parser) yearMonthDay(i int, d *dayMatch) int {
	next := p.skip(i+1, dateGlue, anyMonth)
	mon, end := p.month(next)
	var dayOfMonth int
	if end > 0 {
		dayOfMonth, end = p.dayNumber(p.skip(end, dateGlue, 0))
	} else if dayOfMonth, end = p.dayNumber(next); end > 0 && p.at(next-1).letters {
		mon, end = p.month(p.skipMark(end, '.'))
	}
	if end == 0 || mon.value == 0 {
		return 0
	}
	if later, _ := p.yearAfter(end); later != nil { // a count before a date
		return 0
	}
	if !d.setDate(p.at(i), int(mon.value), dayOfMonth, mon.kind&solarMonth != 0) {
		return 0
	}
	return end
}
