package delimiter

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// searchBytes is how much of the example pages the search for head, tail, open
	// and close delimiters may read, counting each reading. That takes under a second.
	searchBytes = 200 << 20
	// probeBytes is charged for each look at a page, however short.
	probeBytes = 32
	// maxDelimiterBytes bounds the delimiters that the search tries.
	maxDelimiterBytes = 100
)

// ErrGaveUp is the cause when the search stopped at its bound, so that a wrapper
// of the class may exist although none was found.
var ErrGaveUp = errors.New("gave up")

// A window says where a scan that starts at from must stop: in [lo, hi]. If hi
// is the length of the page, the scan may also run off its end.
type window struct {
	page         string
	from, lo, hi int
}

// searchFrame finds the head, tail, open and close delimiters of the class. The
// longest first left delimiter may have swallowed the tags that would serve best,
// so a short search among whole tags, with a short left delimiter, comes first.
func (l *learner) searchFrame() error {
	if !l.Class.HeadTail && !l.Class.OpenClose {
		return nil
	}
	longest := l.Pairs[0].Left
	if short := wholeTagSuffixes(longest); len(short) > 0 {
		if l.Pairs[0].Left = short[0]; l.checkLefts() == nil && l.search(severalTags, searchBytes/10) {
			return nil
		}
	}
	if l.Pairs[0].Left = longest; l.search(anyText, searchBytes) {
		return nil
	}
	missing := "head, open, close and tail"
	if !l.Class.OpenClose {
		missing = "head and tail"
	} else if !l.Class.HeadTail {
		missing = "open and close"
	}
	if l.budget < 0 {
		return l.gaps[0].failf(0, "%w: the search for %s delimiters reached its bound of %d MiB read; a wrapper may still exist", ErrGaveUp, missing, searchBytes>>20)
	}
	return l.gaps[0].failf(0, "no %s delimiters of up to %d bytes set the tuples apart from the rest of the page", missing, maxDelimiterBytes)
}

// search tries the shapes up to the given one, and reads at most budget bytes.
func (l *learner) search(lastShape shape, budget int) bool {
	l.lastShape, l.budget = lastShape, budget
	var gaps []gap // those in which a tuple may start or the tuples may end
	var windows []window
	for _, g := range l.gaps {
		if l.mayEnd(g.previous) {
			w, _ := l.leftWindow(g)
			gaps, windows = append(gaps, g), append(windows, w)
		}
	}
	if l.Class.OpenClose {
		return l.searchOpenClose(gaps, windows)
	}
	return l.searchHeadTail(gaps, windows)
}

// searchOpenClose takes the windows from which the first left delimiter is right.
func (l *learner) searchOpenClose(gaps []gap, lefts []window) bool {
	var reach []window // an open delimiter must occur in each, wherever else it does
	for i, w := range lefts {
		if gaps[i].next != afterLast {
			reach = append(reach, window{w.page, w.lo, w.lo, w.hi})
		}
	}
	for l.Open = range l.solutions(reach, true) {
		opens, closes, ok := l.openWindows(gaps, lefts)
		if !ok {
			continue
		}
		for l.Close = range l.solutions(closes, false) {
			if !l.Class.HeadTail {
				return true
			}
			afterClose := slices.Clone(opens)
			for i, g := range gaps {
				if g.previous != beforeFirst {
					afterClose[i].from = l.index(g.page, l.Close, g.from, len(g.page))
				}
			}
			if l.searchHeadTail(gaps, afterClose) {
				return true
			}
		}
	}
	return false
}

// openWindows returns, for each gap, the places from which the open delimiter
// leads to the next tuple or to none, and those in which a close delimiter must stand.
func (l *learner) openWindows(gaps []gap, lefts []window) (opens, closes []window, ok bool) {
	for i, g := range gaps {
		w := lefts[i]
		l.budget -= g.to - g.from
		if g.next == afterLast {
			w.lo = w.hi
		} else {
			w.hi = lastIndex(g.page, l.Open, w.lo, w.hi)
		}
		w.lo = max(g.from, lastIndex(g.page, l.Open, g.from, w.lo-1)+1)
		opens = append(opens, w)
		switch {
		case g.previous == beforeFirst:
			if !l.Class.HeadTail && w.lo > g.from {
				return nil, nil, false
			}
		case g.next == afterLast && l.Class.HeadTail:
			closes = append(closes, window{g.page, g.from, g.from, g.to - 1})
		default:
			closes = append(closes, w)
		}
	}
	return opens, closes, true
}

// searchHeadTail takes the windows from which the first delimiter of a tuple is right.
func (l *learner) searchHeadTail(gaps []gap, windows []window) bool {
	var heads, tails []window
	for i, g := range gaps {
		w := windows[i]
		if g.previous == beforeFirst {
			heads = append(heads, w)
			continue
		}
		lead := l.nextLead(g, w.from)
		if g.next == afterLast {
			tails = slices.Insert(tails, 0, window{g.page, w.from, w.from, min(lead, len(g.page)-1)})
		} else {
			tails = append(tails, window{g.page, w.from, lead + 1, len(g.page)})
		}
	}
	// Without a tail there is no need to try every head.
	if _, ok := first(l.solutions(tails, false)); !ok {
		return false
	}
	for l.Head = range l.solutions(heads, true) {
		all := slices.Clone(tails)
		for _, w := range heads {
			at := l.index(w.page, l.Head, 0, w.hi)
			all = append(all, window{w.page, at, l.nextLead(gap{page: w.page, previous: beforeFirst}, at) + 1, len(w.page)})
		}
		var ok bool
		if l.Tail, ok = first(l.solutions(all, false)); ok {
			return true
		}
	}
	return false
}

// nextLead returns the place of the delimiter that the tail must not precede.
func (l *learner) nextLead(g gap, from int) int {
	if l.Class.OpenClose {
		return l.index(g.page, l.Open, from, len(g.page))
	}
	at := len(g.page)
	for field, last := l.allowed(g.previous); field <= last; field++ {
		at = min(at, l.index(g.page, l.Pairs[field].Left, from, at))
	}
	return at
}

func first(candidates iter.Seq[string]) (string, bool) {
	for candidate := range candidates {
		return candidate, true
	}
	return "", false
}

// index is the first start of the delimiter in [from, hi], or len(page). It pays
// for what it reads.
func (l *learner) index(page, delimiter string, from, hi int) int {
	text := page[from:max(from, min(len(page), hi+len(delimiter)))]
	i := strings.Index(text, delimiter)
	if i < 0 {
		l.budget -= len(text) + probeBytes
		return len(page)
	}
	l.budget -= i + probeBytes
	return from + i
}

// A verdict says where a candidate stops a scan.
type verdict int

const (
	fits     verdict = iota
	tooEarly         // a longer candidate may fit
	tooLate          // no longer one can
)

func (l *learner) judge(candidate string, windows []window) verdict {
	for _, w := range windows {
		hi := w.hi
		if hi == len(w.page) {
			hi = w.lo - 1 // all that matters is that it does not come before
		}
		if at := l.index(w.page, candidate, w.from, hi); at < w.lo {
			return tooEarly
		} else if at > w.hi {
			return tooLate
		}
	}
	return fits
}

// A shape is a sort of candidate. The search tries them in this order, which is
// how likely they are to hold on other pages.
type shape int

const (
	oneTag shape = iota // with no digits, as those tend to be data
	severalTags
	anyText
)

// solutions yields the strings that stop a scan in every window, until the
// budget is spent. They are cut from the first window, starting at its end if
// backwards is set; at each place it is the shortest of each shape that fits.
func (l *learner) solutions(windows []window, backwards bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		w, seen := windows[0], map[string]bool{}
		for shape := oneTag; shape <= l.lastShape; shape++ {
			for step := 0; step <= w.hi-w.lo && l.budget >= 0; step++ {
				start := w.lo + step
				if backwards {
					// At hi stands the next delimiter itself, which would add nothing.
					if start = w.hi - 1 - step; start < w.lo {
						start = w.hi
					}
				}
				if found := l.shortestFit(shape.prefixes(w.page[start:]), windows); found != "" && !seen[found] {
					if seen[found] = true; !yield(found) {
						return
					}
				}
			}
		}
	}
}

func (l *learner) shortestFit(candidates iter.Seq[string], windows []window) string {
	for candidate := range candidates {
		switch l.judge(candidate, windows) {
		case fits:
			return candidate
		case tooLate:
			return ""
		}
	}
	return ""
}

// prefixes yields the starts of text that have the shape, shortest first.
func (s shape) prefixes(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if text == "" || !utf8.RuneStart(text[0]) || s != anyText && text[0] != '<' {
			return
		}
		for end := 1; end <= min(len(text), maxDelimiterBytes); end++ {
			last := text[end-1]
			switch {
			case s == anyText:
				if (end == len(text) || utf8.RuneStart(text[end])) && !yield(text[:end]) {
					return
				}
			case '0' <= last && last <= '9' && text[end-2]|0x20 != 'h': // <h1> to <h6> are no data
				return
			case last == '>' && (!yield(text[:end]) || s == oneTag):
				return
			}
		}
	}
}
