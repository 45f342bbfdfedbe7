package mask

import "strings"

const (
	phoneMark = "[phone]"
	// minDigits is the length of a local number, and maxDigits the most that E.164 allows.
	minDigits, maxDigits = 7, 15
)

var (
	// dialled has the ways of writing a number that nothing else is written in.
	dialled = regexpOf(`^(?:` + strings.Join([]string{
		`\(?\+ ?[1-9](?:[ ().\/-]*\d){7,14}`,                           // international
		`00[1-9]\d{0,2}[ -](?:[ ()\/-]*\d){8,11}`,                      // the same, as dialled from Europe
		`(?:1[ .-]?)?\([2-9]\d\d\)[ .-]?\d{3}[ .-]?\d{4}`,              // North America
		`(?:1[ .-])?[2-9]\d\d(?:-\d{3}-|\.\d{3}\.| \d{3}[ -])\d{4}`,    // the same
		`\(0?[1-9]\d{1,3}\) ?\d{3,5}[ -]\d{4}`,                         // an area code in brackets
		`0[1-9](?:[ .-]\d\d){4}`,                                       // France
		`\(?0[1-9]\d{0,3}(?:\) ?|[ \/-]| [\/-] )\d{2}(?:[ -]?\d){4,6}`, // a trunk prefix and an area code
		`8[ -]?\(?[3-9]\d\d\)?[ -]\d{3}[ -]\d\d[ -]?\d\d`,              // Russia
		`1[3-9]\d[ -]\d{4}[ -]\d{4}`,                                   // China
	}, "|") + `)$`)
	// chineseMobile counts only within Chinese text.
	chineseMobile = regexpOf(`^1[3-9]\d{9}$`)
	// otherNumber starts with a date, or is a decimal, an IP address or a range of years.
	otherNumber = regexpOf(`^\+?(?:(?:19|20)\d\d[./-]\d\d?[./-]\d\d?\b|\d\d?[./-]\d\d?[./-](?:19|20)\d\d\b|\d{1,3}\.\d+$|\d+\.\d\d?$|\d{1,3}(?:\.\d{1,3}){3}$|(?:19|20)\d\d ?- ?(?:19|20)\d\d$)`)
)

func phones(text string) (finds []find) {
	inURL := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		if inURL = c > ' ' && (inURL || c == ':' && at(text, i+1) == '/'); !isDigit(c) && c != '+' && c != '(' {
			continue
		}
		ends, end := runOfDigits(text, i)
		if f, ok := phoneAt(text, i, ends, inURL); ok {
			finds, i = append(finds, f), f.end-1
		} else if isDigit(c) && end > i {
			i = end - 1 // nothing within a longer number is a phone's
		}
	}
	return finds
}

// runOfDigits follows digits and their separators. It returns each place at
// which a phone number could end, and the end of the digits before the first space.
func runOfDigits(text string, start int) (ends []int, end int) {
	const maxGap = 3
	digits, last := 0, start
	for i := start; i-last <= maxGap && digits <= maxDigits; i++ {
		c := at(text, i)
		if c == ' ' && end == 0 {
			end = last
		}
		if !isDigit(c) {
			if !isOneOf(c, " ().-/") && (c != '+' || digits > 0) || c == '.' && !isDigit(at(text, i+1)) {
				break
			}
			continue
		}
		if digits, last = digits+1, i+1; digits >= minDigits && digits <= maxDigits && endsNumber(text, last) {
			ends = append(ends, last)
		}
	}
	if end == 0 {
		end = last
	}
	return ends, end
}

// endsNumber is false before more digits, a unit, or the rest of a time or a price.
func endsNumber(text string, i int) bool {
	c, next := at(text, i), at(text, i+1)
	isExtension := c == 'x' && isDigit(next)
	return (!isWordByte(c) || isExtension) && !isOneOf(c, "%$") && (!isOneOf(c, ".-:") || !isDigit(next)) && !strings.HasPrefix(strings.TrimPrefix(text[i:], " "), "€")
}

// phoneAt takes the longest number that starts at a place.
func phoneAt(text string, start int, ends []int, inURL bool) (find, bool) {
	before := at(text, start-1)
	if len(ends) == 0 || isDigit(before) || isOneOf(before, "$_") || isOneOf(before, ".-") && isDigit(at(text, start-2)) {
		return find{}, false
	}
	said := cueBefore(text, start, 3)
	if inURL || isLetter(before) {
		if said = cueBefore(text, start, 1); strings.HasSuffix(text[:start], "wa.me/") {
			said = saysPhone
		}
		if said != saysPhone {
			return find{}, false
		}
	}
	inChinese := before >= 0x80 && isUnspaced(lastRune(text[:start]))
	// A known shape comes first, so that a cue does not take the next number along.
	for _, needsShape := range []bool{true, false} {
		for i := len(ends) - 1; i >= 0; i-- {
			number := text[start:ends[i]]
			if otherNumber().MatchString(number) || strings.Count(number, "(") != strings.Count(number, ")") {
				continue
			}
			shaped := dialled().MatchString(number) || inChinese && chineseMobile().MatchString(number)
			if needsShape && shaped && said != saysSerial && said != saysVersion && !isAmongNumbers(text, start, ends[i]) || !needsShape && said == saysPhone {
				return find{start, ends[i], phoneMark}, true
			}
		}
	}
	return find{}, false
}

// isAmongNumbers spots a row of a table or a dump, in which any shape turns up.
func isAmongNumbers(text string, start, end int) bool {
	if strings.Trim(text[start:end], "0123456789 ") != "" || at(text, start-1) != ' ' || !isDigit(at(text, start-2)) {
		return false
	}
	inPairs := at(text, start-4) == ' ' && at(text, start+2) == ' '
	return inPairs || at(text, end) == ' ' && isDigit(at(text, end+1))
}
