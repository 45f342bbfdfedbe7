package dates

// clock reads a time of day with its zone. The form 14.28 is read only if
// allowDot is set or a word such as "pm" backs it.
func (p *parser) clock(i int, m *Match, allowDot bool) int {
	half, hasHalf := p.sense(i, meridiem, anyLangs)
	if hasHalf = hasHalf && p.leadsTime(i, half); hasHalf {
		i = p.skipMark(i+1, '.')
	}
	if !p.at(i).small() {
		return 0
	}
	c := Match{hour: p.at(i).value, precision: hour}
	end := p.minutes(i, &c)
	backed := hasHalf || p.isMarked(i, hour)
	if after, ok := p.sense(end, meridiem, anyLangs); ok && !hasHalf && p.followsTime(end, after) {
		half, hasHalf, backed = after, true, true
		end++
		if last := p.at(end - 1); last.end-last.start > len("pm") {
			end = p.skipMark(end, '.')
		}
	} else if next := p.skipMark(end, '-'); p.at(next).is(oclock) {
		backed = backed || c.precision != hour || p.at(i-1).is(filler)
		end = next + 1
	}
	if !backed && (c.precision == hour || p.at(i+1).mark == '.' && !allowDot) {
		return 0
	}
	if hasHalf && c.hour <= 12 {
		c.hour = c.hour%12 + int(half.value)
	}
	if c.hour > 23 || c.minute > 59 || c.second > 59 {
		return 0
	}
	m.hour, m.minute, m.second, m.precision, m.HasTime = c.hour, c.minute, c.second, c.precision, true
	return p.zone(end, m)
}

// leadsTime tells 下午 3:04 from the German "am" and the Spanish "a".
func (p *parser) leadsTime(i int, half sense) bool {
	t := p.at(i)
	return half.langs&english == 0 && (half.langs&p.hint != 0 || t.end-t.start > 3) || t.capital && t.end-t.start == 2 && yearFirst(p.lang)
}

// followsTime tells "3:04 am" from a word that only looks like it.
func (p *parser) followsTime(i int, half sense) bool {
	t := p.at(i)
	if t.is(filler) && (t.spaced && t.end-t.start == 1 || p.lang == "de" && p.at(i+1).digits > 0 && p.at(i+2).mark == '.') {
		return false
	}
	if half.langs&english != 0 {
		return t.end-t.start > 1 || !t.spaced
	}
	return half.langs&p.hint != 0 || !p.at(i+1).letters && !t.is(filler)
}

// minutes reads what follows the hour at i in 14:28:11.5, 14.28, 14h28 and 14時28分.
func (p *parser) minutes(i int, c *Match) int {
	if p.isMarked(i, hour) {
		end := i + 2
		if p.isMarked(end, minute) {
			c.minute, c.precision, end = p.at(end).value, minute, end+2
		}
		if p.isMarked(end, second) {
			c.second, c.precision, end = p.at(end).value, second, end+2
		}
		return end
	}
	sep, next := p.at(i+1), p.at(i+2)
	letter := sep.is(oclock) && sep.end-sep.start == 1
	if next.digits != 2 || !letter && sep.mark != ':' && (sep.mark != '.' || next.spaced) || sep.mark == ':' && sep.spaced != next.spaced {
		return i + 1
	}
	c.minute, c.precision = next.value, minute
	end := i + 3
	if !letter && p.continuesNumber(end, string(sep.mark)) {
		if p.at(end+1).digits != 2 {
			c.precision = hour
			return i + 1
		}
		c.second, c.precision, end = p.at(end+1).value, second, end+2
		if p.continuesNumber(end, ".") {
			end += 2
		}
	}
	return end
}

// zone reads Z, CET, GMT+2, +0200 or (UTC), and returns i if there is none.
func (p *parser) zone(i int, m *Match) int {
	name := i
	if p.at(i).mark == '(' {
		name++
	}
	end := name
	// Several zones are also words, such as the French "est".
	if s, ok := p.sense(name, zoneName, anyLangs); ok && p.at(name).capital && (p.at(name).end-p.at(name).start > 1 || !p.at(name).spaced) {
		m.offset, m.HasZone = int(s.value), true
		end++
	}
	// Without a name, 10:00-12:00 is a range.
	if m.offset == 0 && (m.HasZone || p.at(end).mark == '+' || p.at(end).spaced || m.precision == second || !p.at(i-3).spaced) {
		end = p.offset(end, m)
	}
	switch {
	case !m.HasZone:
		return i
	case name > i && p.at(end).mark == ')':
		return end + 1
	}
	return end
}

// skipUnknownZone skips the BRT or the -03 in "Mon May 3 12:30:00 BRT 2021", where only a zone can stand.
func (p *parser) skipUnknownZone(i int, m *Match) int {
	switch t := p.at(i); {
	case m.precision != second || m.HasZone:
	case t.letters && t.capital && t.end-t.start >= len("BRT") && t.end-t.start <= len("ACWST"):
		return i + 1
	case (t.mark == '-' || t.mark == '+') && p.at(i+1).digits == 2:
		return i + 2
	}
	return i
}

func (p *parser) offset(i int, m *Match) int {
	sign, number := p.at(i).mark, p.at(i+1)
	if sign != '+' && sign != '-' || number.spaced && !m.HasZone {
		return i
	}
	hours, minutes, end := number.value, 0, i+2
	switch {
	case number.digits == 4:
		hours, minutes = hours/100, hours%100
	case number.small() && p.continuesNumber(end, ":"):
		minutes, end = p.at(end+1).value, end+2
	case !number.small() || !m.HasZone && (number.digits != 2 || p.at(i).spaced || m.precision != second):
		return i // "+1" is a vote
	}
	if hours > 14 || p.at(end).is(meridiem) || minutes != 0 && minutes != 30 && minutes != 45 {
		return i
	}
	if m.offset, m.HasZone = hours*60+minutes, true; sign == '-' {
		m.offset = -m.offset
	}
	return end
}
