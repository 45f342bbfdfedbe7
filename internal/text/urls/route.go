package urls

import (
	"slices"
	"strings"
)

// This file finds a thread's id in the route of a URL: after a word such as
// "topic/", or joined to one as in "thread-12.html".

func (r *reading) idInRoute() bool {
	for i := len(r.segments) - 1; i >= 0; i-- {
		stem, _ := cutExtension(r.segments[i].text)
		is := roleOf(stem)
		isSlug := i > 0 && slugAfterRoute.has(r.segments[i-1].text)
		if is.is(threadRoute|echoWord) && i+1 < len(r.segments) && !isSlug {
			r.Echo = r.Echo || is.is(echoWord)
			r.finishRoute(i, Thread, r.idAfterWord(stem, i+1))
			return true
		}
		if i == len(r.segments)-1 && !r.hasThreadParam() && (i == 0 || !roleOf(r.segments[i-1].text).is(threadRoute)) {
			if kind, id := r.idInSegment(&r.segments[i].text); id != "" {
				r.finishRoute(i, kind, routeID{id: id, exact: true})
				return true
			}
		}
	}
	return false
}

func (r *reading) hasThreadParam() bool {
	return r.findParam(func(name string, is role) bool { return is.is(threadParam) }) >= 0
}

type routeID struct {
	id string
	// exact says that id is the forum's own, so that no parameter can add to it.
	exact bool
}

// finishRoute sets the address of a route whose id begins at segment i.
func (r *reading) finishRoute(i int, kind Kind, found routeID) {
	r.Kind, r.ID = kind, found.id
	if i >= 2 && !found.exact && roleOf(r.segments[i-2].text).is(asideWord) && !roleOf(r.segments[i-1].text).is(boardRoute) {
		r.Kind = Aside // "/users/ann/topics/started"
	}
	if found.exact {
		r.params = slices.DeleteFunc(r.params, func(p Param) bool {
			r.Jump = r.Jump || isNumber(p.Value)
			return true
		})
	}
	r.params = slices.DeleteFunc(r.params, func(p Param) bool {
		isPost := roleOf(p.Name).is(postParam) && isNumber(p.Value)
		r.Jump = r.Jump || isPost
		return isPost
	})
	for _, p := range r.params {
		r.ID += "&" + p.String()
	}
	end, scope := baseLength(r.segments[:i]), ""
	for _, s := range r.segments[end:i] {
		if _, extension := cutExtension(s.text); extension == "" {
			scope += s.text + "/"
		}
	}
	// A plain-text copy of a forum lives in a directory of its own, with a script.
	if end > 0 && end < i && scope == "" && (archiveDirectory.has(r.segments[end-1].text) || roleOf(r.segments[end-1].text).is(echoWord)) {
		r.Echo, end = true, end-1
	}
	r.Base, r.ID = joinDirectory(r.segments[:end]), scope+r.ID
}

// baseLength counts the segments before a script or the name of a board.
func baseLength(segments []segment) int {
	for i, s := range segments {
		_, extension := cutExtension(s.text)
		namesBoard := roleOf(s.text).is(boardRoute) && i+1 < len(segments) && HasNumber(segments[i+1].text)
		if extension != "" || s.separator != "/" || namesBoard || digitsAt(s.text, 0) > 0 {
			return i
		}
	}
	return len(segments)
}

// minBareID keeps the page in "/t/slug/2" from passing for a thread's id.
const minBareID = 50

// idAfterWord reads the segments from i on, which follow a word for "thread".
func (r *reading) idAfterWord(word string, i int) routeID {
	rest := r.segments[i:]
	head, _ := cutExtension(rest[0].text)
	lead := head[:digitsAt(head, 0)]
	var id string
	used := 1
	switch {
	case lead == head && lead != "":
		id = lead
		if len(rest) > 1 && !hasNumbersOnly(rest[1].text) && !actionAfterID.has(rest[1].text) {
			used = 2 // the slug
		}
	case lead != "" && boardAndThread.at(head, len(lead)):
		id = r.cutCommaList(&rest[0].text)
	case dottedID(head) != "" && r.notFromTitle(dottedID(head), head):
		id = dottedID(head)
	case lead != "" && (head[len(lead)] == '-' || head[len(lead)] == '_') && hasLetter(head) && r.notFromTitle(lead, head):
		id = lead
	case idAfterSlug.has(word) && len(rest) > 1 && number(rest[1].text) >= minBareID:
		id, used = rest[1].text, 2
	default:
		return routeID{id: strings.Trim(joinDirectory(rest), "/")}
	}
	// After the thread's id and its title, one more number is a place in it.
	if tail := rest[used:]; len(tail) == 1 && isNumber(tail[0].text) && (postAfterID.has(word) && (used == 2 || lead != head) ||
		used == 2 && lead == head && tail[0].text != "1" && SharesWords(rest[1].text, r.title)) {
		r.Jump, r.segments = true, r.segments[:i+used]
	} else if len(tail) > 1 || len(tail) == 1 && tail[0].text != "1" {
		id += strings.TrimSuffix(joinDirectory(tail), "/")
	}
	return routeID{id: id, exact: true}
}

func hasNumbersOnly(text string) bool {
	stem, _ := cutExtension(text)
	return !hasLetter(stem)
}

func hasLetter(s string) bool {
	return strings.ContainsFunc(s, func(c rune) bool { return c > 0x7f || c == '%' || isLetter(byte(c)) })
}

// dottedID returns the 12 of "slug.12".
func dottedID(text string) string {
	if dot := len(strings.TrimRight(text, "0123456789")) - 1; dot > 0 && idAfterDot.at(text, dot) {
		return text[dot+1:]
	}
	return ""
}

// cutCommaList reads "board,thread,post".
func (r *reading) cutCommaList(text *string) string {
	items := strings.Split(*text, ",")
	r.Jump = r.Jump || len(items) > 2
	*text = items[0] + "," + items[1]
	return *text
}

// notFromTitle reports whether a slug holds a number more often than the
// title does, as "10-10-tips" does and "10-tips" does not.
func (r *reading) notFromTitle(digits, slug string) bool {
	return countNumber(slug, digits) > countNumber(r.title, digits)
}

func countNumber(text, digits string) int {
	count := 0
	for i := 0; i < len(text); i++ {
		if end := digitsAt(text, i); end > i {
			if text[i:end] == digits {
				count++
			}
			i = end
		} else if text[i] == '%' && i+2 < len(text) && isHex(text[i+1]) && isHex(text[i+2]) {
			i += 2
		}
	}
	return count
}

// idInSegment reads a segment such as "thread-12-page-2.html", "t12-slug" or
// "slug-t12.html", and rewinds it to the first page where it can.
func (r *reading) idInSegment(text *string) (Kind, string) {
	stem, extension := cutExtension(*text)
	start, ok := labelInSegment(stem)
	if !ok {
		return Unknown, ""
	}
	from := lettersAt(stem, start)
	word := stem[start:from]
	if from < len(stem) && strings.IndexByte("-_,", stem[from]) >= 0 {
		from++
	}
	kind, hasOffset := kindOfWord(word), offsetAfterComma.at(stem, from-1)
	numbers, end := numberRun(stem, from)
	if kind == Unknown || len(numbers) == 0 || noIDInSegment.has(word) {
		return Unknown, ""
	}
	tail := stem[end:]
	if cut, ok := r.cutTail(tail, hasOffset); ok {
		*text, tail = stem[:end]+cut+extension, ""
	}
	inSlug, runsOn := start > 0 || tail != "", tail != "" && isLetter(tail[0])
	if runsOn || inSlug && !r.notFromTitle(numbers[0], stem) {
		return Unknown, ""
	}
	if first, ok := r.rewindNumbers(word, stem[from:end], numbers, hasOffset); ok {
		*text, numbers = stem[:from]+first+extension, numbers[:1]
	}
	// A last 0 or 1 may be a second name for the first page.
	for len(numbers) > 1 && (numbers[len(numbers)-1] == "1" || numbers[len(numbers)-1] == "0") {
		numbers = numbers[:len(numbers)-1]
	}
	if kind == Board {
		// A board and a category may have the same number.
		return kind, word + strings.Join(numbers, "-")
	}
	return kind, strings.Join(numbers, "-")
}

// labelInSegment finds the word before an id: any at the start, or one letter at the end.
func labelInSegment(stem string) (start int, ok bool) {
	if end := lettersAt(stem, 0); kindOfWord(stem[:end]) != Unknown && HasNumber(stem[:min(end+len("-1"), len(stem))]) {
		return 0, true
	}
	start = strings.LastIndexAny(stem, "-_") + 1
	return start, start > 0 && lettersAt(stem, start) == start+1 && isNumber(stem[start+1:])
}

// rewindNumbers recognises an offset or a page among the numbers after an id,
// and returns their run as the first page has it.
func (r *reading) rewindNumbers(word, run string, numbers []string, hasOffset bool) (first string, ok bool) {
	switch {
	case len(numbers) == 2 && hasOffset:
		r.cutOffset(&run)
		return run, true
	case len(numbers) == 3 && pagesAfterID.has(word) && number(numbers[1]) < min(number(numbers[0]), maxPlausiblePage):
		r.Page = number(numbers[1])
		return numbers[0] + "-1-1", true
	}
	return "", false
}

func kindOfWord(word string) Kind {
	switch is := roleOf(word); {
	case is.is(threadRoute):
		return Thread
	case is.is(boardRoute):
		return Board
	}
	return Unknown
}

// numberRun returns the numbers in "12-3-1", and where they end.
func numberRun(s string, from int) (numbers []string, end int) {
	for end = from; digitsAt(s, from) > from; from = end + 1 {
		end = digitsAt(s, from)
		numbers = append(numbers, s[from:end])
		if end == len(s) || strings.IndexByte("-_.,", s[end]) < 0 {
			break
		}
	}
	return numbers, end
}

// cutTail recognises a page or a post after the id in a segment, and returns
// what the first page has there.
func (r *reading) cutTail(tail string, hasOffset bool) (first string, ok bool) {
	if tail == "" {
		return "", false
	}
	tail = tail[1:]
	word := tail[:lettersAt(tail, 0)]
	value := number(strings.TrimLeft(tail[len(word):], "-_"))
	switch is := roleOf(word); {
	case is.is(pageWord) && value >= 0:
		r.Page = value
	case is.is(echoWord) && word == tail:
		r.Echo = true
	case word != "p" && is.is(postParam) && value >= 0, is.is(jumpWord) && word == tail && len(word) > len("last"):
		r.Jump = true
	default:
		return "", false
	}
	if hasOffset {
		return ".0", true
	}
	return "", true
}
