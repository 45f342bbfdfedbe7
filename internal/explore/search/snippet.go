package search

import (
	"math/bits"
	"slices"
	"strings"
)

// A Fragment is a piece of a snippet, as plain text.
type Fragment struct {
	Text string
	// Match is true for the words that were searched for.
	Match bool
}

// A snippet has snippetTerms terms, of which leadTerms precede the first match.
const snippetTerms, leadTerms = 40, 8

// snippet returns, on one line, the passage that matches the most clauses.
func snippet(text string, clauses []clause) []Fragment {
	text = strings.Join(strings.Fields(text), " ")
	found := slices.Collect(terms(text))
	matches := make([]uint64, len(found)) // for each term, a bit for each clause
	for i := range found {
		for n, c := range clauses {
			if c.startsAt(found[i:]) {
				for j := range c.terms {
					matches[i+j] |= 1 << (n % 64)
				}
			}
		}
	}
	first := bestWindow(matches)
	last := min(first+snippetTerms, len(found))

	var fragments []Fragment
	add := func(text string, match bool) {
		if n := len(fragments); n > 0 && fragments[n-1].Match == match {
			fragments[n-1].Text += text
		} else if text != "" {
			fragments = append(fragments, Fragment{text, match})
		}
	}
	at := 0
	if first > 0 {
		at = found[first].start
		add("… ", false)
	}
	for i := first; i < last; i++ {
		add(text[at:found[i].start], i > first && matches[i-1]&matches[i] != 0)
		add(text[found[i].start:found[i].end], matches[i] != 0)
		at = found[i].end
	}
	if last < len(found) {
		add(" …", false)
	} else {
		add(text[at:], false)
	}
	return fragments
}

// bestWindow returns the first term of the earliest window with the most clauses.
func bestWindow(matches []uint64) int {
	best, most := 0, 0
	for i, set := range matches {
		if set == 0 {
			continue
		}
		for _, later := range matches[i:min(i+snippetTerms-leadTerms, len(matches))] {
			set |= later
		}
		if count := bits.OnesCount64(set); count > most {
			best, most = i, count
		}
	}
	return max(0, min(best-leadTerms, len(matches)-snippetTerms))
}
