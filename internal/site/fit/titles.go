package fit

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// minTitles is how many different <title>s must share a part before it is taken
// for the site's name. Two threads may begin alike by chance.
const minTitles = 4

// findSiteNames finds the parts that begin or end the <title> of nearly every thread.
func (d *draft) findSiteNames() {
	titles, parts := map[string]bool{}, map[string]int{}
	for _, s := range d.threads {
		if title := s.DeclaredTitle(); !titles[title] {
			titles[title] = true
			for _, part := range outerParts(title) {
				parts[part]++
			}
		}
	}
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		if count := parts[part]; count >= minTitles && 10*count >= 9*len(titles) && !d.isOneThread(part) {
			d.siteNames = append(d.siteNames, part)
		}
	}
	for _, s := range d.threads {
		if s.siteNames = d.siteNames; slices.Contains(d.siteNames, s.Title()) {
			s.locateThread()
		}
	}
}

// isOneThread reports whether the pages may all be of one thread, with the given
// title: their <title>s differ only in a page number.
func (d *draft) isOneThread(title string) bool {
	rests := map[string]bool{}
	for _, s := range d.threads {
		rests[strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) {
				return -1
			}
			return r
		}, strings.Replace(s.DeclaredTitle(), title, "", 1))] = true
	}
	return len(rests) < minTitles
}

// outerParts returns what stands before the first separator of a title, and after the last.
func outerParts(title string) []string {
	first, last := len(title), 0
	for _, separator := range []string{": ", " - ", " | ", " – ", " — ", " • ", " :: ", " / ", " » ", " · "} {
		if at := strings.Index(title, separator); at >= 0 {
			first, last = min(first, at), max(last, strings.LastIndex(title, separator)+len(separator))
		}
	}
	if last == 0 {
		return nil
	}
	return slices.Compact([]string{strings.TrimSpace(title[:first]), strings.TrimSpace(title[last:])})
}
