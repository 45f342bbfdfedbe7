package dates

// ago reads "3 days ago", "vor 3 Tagen", "3 years, 2 months ago", "just now",
// and "5h" when that is the whole text. All its words must be of one language.
func (p *parser) ago(i int, m *Match) int {
	found := Match{Relative: true, form: agoForm}
	end := p.agoPhrase(i, &found)
	if end == 0 {
		end = p.agoAmount(i, &found)
	}
	if end > 0 {
		*m = found
	}
	return end
}

func (p *parser) agoPhrase(i int, m *Match) int {
	s, ok := p.sense(i, pastPhrase|alonePhrase, anyLangs)
	switch {
	case !ok:
		return 0
	case s.kind&pastPhrase == 0 && (len(p.tokens) > 1 || s.langs&(p.hint|english) == 0):
		return 0
	case s.value/10 == 0 && !p.whole(i, i+1) && (p.at(i+1).letters || p.at(i-1).digits > 0 || i > longestByline):
		return 0 // "just now" in a sentence
	}
	m.goBack(int(s.value/10), unit(s.value%10))
	return i + 1
}

// longestByline is how many tokens may precede a date that is also an everyday
// word, as in "Posted by ann, yesterday".
const longestByline = 4

func (m *Match) goBack(count int, u unit) {
	m.back.add(count, u)
	m.precision = u
}

func (p *parser) agoAmount(start int, m *Match) int {
	i, langs := start, anyLangs
	before, led := p.sense(i, agoBefore, langs)
	if led {
		i, langs = i+1, before.langs
	}
	if about, ok := p.sense(i, aboutWord, langs); ok {
		i = p.skipMark(p.skipMark(i+1, '.'), '\'')
		langs = about.langs
	}
	if t := p.at(i); t.small() && p.at(i+1).is(unitAgo) && !p.at(i+1).is(unitName) {
		s, _ := p.sense(i+1, unitAgo, anyLangs)
		m.goBack(t.value, unit(s.value))
		return i + 2
	}
	// The marker narrows the languages, and so settles units such as "m".
	var trial Match
	end := p.amounts(i, langs, &trial)
	if end == 0 {
		return 0
	}
	marker := p.skipMark(end, '.')
	if after, ok := p.sense(marker, agoAfter, langs); ok && p.isPast(marker, after) && p.amounts(i, after.langs, m) == end {
		return marker + 1
	}
	*m = Match{Relative: true, form: agoForm}
	switch {
	case led && (!p.at(start).is(agoAfter) || !p.at(start-1).is(unitName)) && p.leadsPast(start, end, before):
		return p.amounts(i, langs, m)
	case i == start && p.isCompact(start, end):
		return p.amounts(i, english|p.hint, m)
	}
	return 0
}

// isPast keeps "2 years her junior" out.
func (p *parser) isPast(i int, marker sense) bool {
	return marker.langs&(p.hint|english) != 0 || !p.at(i+1).letters || p.hint == 0 || p.hint == english
}

// leadsPast keeps out the English "for 3 min", which in Danish begins a date.
func (p *parser) leadsPast(start, end int, marker sense) bool {
	needsBoth := loadLexicon().langs["da"] | loadLexicon().langs["no"] | loadLexicon().langs["sv"]
	if marker.langs&^needsBoth == 0 {
		return false
	}
	last := p.at(end - 1)
	return marker.langs&p.hint != 0 || last.end-last.start > 2 || p.whole(start, end)
}

// isCompact reports whether the whole text is an age such as "5h" or "2 mo".
func (p *parser) isCompact(start, end int) bool {
	const longestAbbreviation = 3
	name := p.at(start + 1)
	if start != 0 || end != 2 || len(p.tokens) != 2 || !p.at(start).small() || p.at(start).value == 0 {
		return false
	}
	// "3D" and "5M" are no ages, nor is "80s".
	s, _ := p.sense(start+1, unitName, english|p.hint)
	return name.end-name.start <= longestAbbreviation && !name.capital && !name.is(unitMark) && (unit(s.value) != second || p.at(start).value < 60)
}

// amounts reads "3 years, 2 months": counts of ever smaller units.
func (p *parser) amounts(i int, langs langSet, m *Match) int {
	end := 0
	for previous := year + 1; ; {
		count, u, next := p.amount(i, langs)
		if next == 0 || u >= previous {
			return end
		}
		m.goBack(count, u)
		end, previous = next, u
		if i = p.skipMark(p.skipMark(end, '.'), ','); p.at(i).is(andWord) {
			i++
		}
	}
}

// amount reads "3 days", "an hour" or the "минуту" of "минуту назад".
func (p *parser) amount(i int, langs langSet) (count int, u unit, end int) {
	const longestCount = 4 // digits, as in "1200 days ago"
	t := p.at(i)
	name := i + 1
	if word, ok := p.sense(i, countWord, langs); ok {
		count, langs = int(word.value), word.langs
		name = p.skipMark(name, '\'')
	} else if t.digits > 0 && t.digits <= longestCount {
		count = t.value
		name = p.skipMark(name, '+')
	} else if s, ok := p.sense(i, countedUnit, langs); ok && p.at(i-1).digits == 0 {
		return int(s.value / 10), unit(s.value % 10), name
	} else {
		return 0, 0, 0
	}
	s, ok := p.sense(name, unitName, langs)
	if !ok || unit(s.value) == year && count > 99 {
		return 0, 0, 0
	}
	return count, unit(s.value), name + 1
}
