package votes

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Number reads a count as pages show it, such as "-2", "1,234" or "1.2k". It
// returns nil for a text that holds anything else.
func Number(text string) *int {
	if number, rest, found := cutNumber(text); found && strings.TrimSpace(rest) == "" {
		return &number
	}
	return nil
}

var multipliers = [...]struct {
	suffix string
	factor float64
}{{"k", 1e3}, {"K", 1e3}, {"к", 1e3}, {"тыс.", 1e3}, {"тыс", 1e3}, {"mil", 1e3}, {"Tsd.", 1e3}, {"tys.", 1e3}, {"千", 1e3}, {"천", 1e3}, {"万", 1e4}, {"萬", 1e4}, {"만", 1e4}, {"m", 1e6}, {"M", 1e6}}

// cutNumber returns a text's only number, and the words around it.
func cutNumber(text string) (number int, rest string, found bool) {
	const digits = "0123456789"
	start, end := 0, len(text)
	for start < end && text[start]-'0' > 9 {
		start++
	}
	for end > start && text[end-1]-'0' > 9 {
		end--
	}
	if start == end || strings.IndexByte(text[start:end], ':') >= 0 { // most figures beside a post are times
		return 0, "", false
	}
	before, figure, after := text[:start], text[start:end], text[end:]
	factor := 1.0
	unit := strings.TrimLeft(after, " \u00a0")
	for _, m := range multipliers {
		tail, has := strings.CutPrefix(unit, m.suffix)
		if !has {
			continue
		}
		if next, _ := utf8.DecodeRuneInString(tail); !unicode.In(next, unicode.Latin, unicode.Cyrillic) {
			factor, after, figure = m.factor, tail, strings.Replace(figure, ",", ".", 1)
			break
		}
	}
	if factor == 1 {
		groups := strings.FieldsFunc(figure, func(r rune) bool { return strings.ContainsRune(",.' \u00a0\u202f", r) })
		for _, group := range groups[1:] {
			if len(group) != len("000") {
				return 0, "", false
			}
		}
		figure = strings.Join(groups, "")
	}
	value, err := strconv.ParseFloat(figure, 64)
	if err != nil || strings.Trim(figure, digits+".") != "" || value*factor > math.MaxInt32 {
		return 0, "", false
	}
	if last, size := utf8.DecodeLastRuneInString(before); strings.ContainsRune("+-−–", last) {
		if before = before[:len(before)-size]; last != '+' {
			factor = -factor
		}
	}
	return int(math.Round(value * factor)), before + " " + after, true
}
