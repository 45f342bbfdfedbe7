package urls

import (
	"iter"
	"strings"
)

// A Turn is how the URL of a later page differs from that of the first: it has
// Before, a number and After where the first has Was.
type Turn struct {
	Before, After, Was string
	Value              int
	// Head and Tail are what the two URLs share on either side of that place.
	Head, Tail string
}

// With returns the later page's URL with other text in place of its number.
func (t Turn) With(text string) string { return t.Head + t.Before + text + t.After + t.Tail }

// FromStart reports whether the earlier URL has no number in that place, or a 0 or 1.
func (t Turn) FromStart() bool { return !HasNumber(t.Was) || t.Was == "0" || t.Was == "1" }

// maxTurnLabel bounds the text that comes with a page number, such as
// "&pageNumber=". More than that is another thread's slug.
const maxTurnLabel = 20

// Diff reports whether later is first with one number put in or changed.
// Scheme and "www." are ignored.
func Diff(first, later string) (Turn, bool) {
	siteA, a := Split(first)
	siteB, b := Split(later)
	if siteA != siteB || a == b {
		return Turn{}, false
	}
	head := 0
	for head < len(a) && head < len(b) && a[head] == b[head] {
		head++
	}
	for head > 0 && (joined(a, head) || joined(b, head)) {
		head--
	}
	tail := 0
	for tail < len(a)-head && tail < len(b)-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for tail > 0 && (joined(a, len(a)-tail) || joined(b, len(b)-tail)) {
		tail--
	}
	was, is := a[head:len(a)-tail], b[head:len(b)-tail]
	start := strings.IndexAny(is, "0123456789")
	if start < 0 {
		return Turn{}, false
	}
	end := digitsAt(is, start)
	t := Turn{
		Before: is[:start], Value: number(is[start:end]), After: is[end:], Was: was,
		Head: Origin(later) + b[:head], Tail: b[len(b)-tail:],
	}
	changed := isNumber(was) && t.Before == "" && t.After == ""
	inserted := !HasNumber(was) && !hasLetter(was) || was == "index"
	if t.Value < 0 || HasNumber(t.After) || len(t.Before)+len(t.After) > maxTurnLabel || !isOneLabel(t.Before) || !changed && !inserted {
		return Turn{}, false
	}
	return t, true
}

// isOneLabel tells "&page_no=" from "show?id=", which is another page's name.
func isOneLabel(text string) bool {
	return !strings.ContainsAny(strings.Trim(text, "/?&;,=.-"), "/?&;,=.")
}

// joined reports whether position i is inside a word or a number.
func joined(s string, i int) bool {
	return i > 0 && i < len(s) && (isDigit(s[i-1]) && isDigit(s[i]) || isLetter(s[i-1]) && isLetter(s[i]))
}

// WithoutNumber returns the URL that lacks the number at which two later pages
// differ, and the word or parameter that labels that number.
func (t Turn) WithoutNumber() string {
	head, tail := t.Head+t.Before, t.After+t.Tail
	if strings.HasSuffix(head, "=") {
		if at := strings.LastIndexAny(head, "?&;,/"); at >= 0 && head[at] == '?' && tail != "" {
			return head[:at+1] + tail[1:]
		} else if at >= 0 {
			return head[:at] + tail
		}
	}
	trimmed := strings.TrimRight(head, "-_/.,")
	start := len(trimmed)
	for start > 0 && isLetter(trimmed[start-1]) {
		start--
	}
	if word := trimmed[start:]; len(word) == 1 || roleOf(word).is(pageWord|offsetWord) {
		trimmed = strings.TrimRight(trimmed[:start], "-_/.,")
	}
	return trimmed + tail
}

// numberPlaces yields each place in url, from the last, where before, a number
// and after stand: its start, its end and the number.
func numberPlaces(url, before, after string) iter.Seq[[3]int] {
	return func(yield func([3]int) bool) {
		origin := len(Origin(url))
		for end := len(url); end > origin; end-- {
			if !isDigit(url[end-1]) {
				continue
			}
			start := end - 1
			for start > origin && isDigit(url[start-1]) {
				start--
			}
			value := number(url[start:end])
			if value >= 0 && strings.HasSuffix(url[origin:start], before) && strings.HasPrefix(url[end:], after) &&
				!yield([3]int{start - len(before), end + len(after), value}) {
				return
			}
			end = start + 1
		}
	}
}

// IsPageOf reports whether url can be the given page of what begins at first.
func IsPageOf(first, url string, page int) bool {
	turn, ok := Diff(first, url)
	switch {
	case !ok:
		return false
	case page == 1:
		return turn.Was == "" && turn.Value <= 1
	}
	return turn.Value == page || turn.Value == page-1 || turn.Value > page && (turn.Value%(page-1) == 0 || (turn.Value-1)%(page-1) == 0)
}

// IsPosition reports whether a parameter usually holds a page number or an offset.
func IsPosition(name string) bool { return name == "p" || roleOf(name).is(pageWord|offsetWord) }
