package urls

import (
	"slices"
	"strings"
)

// SameDomain reports whether two URLs agree in the last two labels of their hosts.
func SameDomain(a, b string) bool {
	domain := func(url string) string {
		host := Site(url)
		last := max(0, strings.LastIndexByte(host, '.'))
		return host[strings.LastIndexByte(host[:last], '.')+1:]
	}
	return a != "" && domain(a) == domain(b)
}

// SharesNumber reports whether b has the longest number in a's path and query.
func SharesNumber(a, b string) bool {
	numbers := func(url string) []string {
		_, target := Split(url)
		return strings.FieldsFunc(target, func(r rune) bool { return r < '0' || r > '9' })
	}
	own := numbers(a)
	return len(own) > 0 && slices.Contains(numbers(b), slices.MaxFunc(own, func(x, y string) int { return len(x) - len(y) }))
}

// SharesWords reports whether a part of a URL has most of a title's words.
func SharesWords(target, title string) bool {
	target = strings.ToLower(target)
	const enough = 3 // a slug may be cut short
	found, all := 0, 0
	for word := range strings.FieldsFuncSeq(strings.ToLower(title), isNoLetter) {
		if len(word) < 2 {
			continue
		}
		if all++; strings.Contains(target, strings.ToLower(Escape(word))) {
			found++
		}
	}
	return 2*found > all || found > enough
}
