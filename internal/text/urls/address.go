package urls

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/text/recall"
)

// A Kind is what a URL names.
type Kind uint8

// The kinds. An aside is a search, a profile or a form.
const (
	Unknown Kind = iota
	Thread
	Board
	Aside
)

// An Address is what a URL says by itself about the thread or board it shows.
//
// It errs on the side of keeping things apart: a token is left out of ID only
// if it is known not to tell one thread from another. A page's own links join
// what that leaves separate.
type Address struct {
	Kind Kind
	// Base is the directory of the forum software, with a slash at each end.
	Base string
	// ID tells the thread or board from all others under Base. It is the
	// forum's own id where that is recognised, and else the rest of First.
	ID string
	// First is the URL without its page, session, sort order and the like.
	First string
	// Page is the page number in the URL, or 0.
	Page int
	// Offset is how many posts or threads the URL skips.
	Offset int
	// Jump is true if the URL leads to a post, to the last page or to a
	// neighbouring thread, so that it does not say which page it shows.
	Jump bool
	// Vague is true if nothing in First could tell one thread from another.
	Vague bool
	// Echo is true for a print view or the like.
	Echo bool
}

// Key is equal for the addresses of one thread or board on a site.
func (a Address) Key() string { return a.Base + "\x00" + a.ID }

// IsBareName reports an address that is one word or slug and nothing else. A
// pattern that matches boards of that form matches the list of users too.
func (a Address) IsBareName() bool {
	return a.Kind == Unknown && !HasNumber(a.ID) && !strings.ContainsAny(strings.Trim(a.ID, "/"), "/?")
}

// Later reports whether the URL has a page number or an offset past the start.
func (a Address) Later() bool { return a.Page > 1 || a.Offset > 0 }

// Parse reads a URL. The title of its thread, if known, tells an id from a
// number that a slug took from the title.
func Parse(url, title string) Address { return recallAddress(url, title) }

var recallAddress = recall.Func(parse)

func parse(url, title string) Address {
	r := reading{parts: split(url), title: title}
	r.dropViews()
	r.dropPageSegments()
	if !r.idInRoute() && !r.idInQuery() {
		r.idFromAll()
	}
	r.First = r.String()
	return r.Address
}

// A reading is an Address in the making, and what is left of its URL.
type reading struct {
	Address
	parts
	title string
	// routed is what the script and the parameters that pick an action say.
	routed role
}

// dropViews removes the parameters that choose a page or a view of it.
func (r *reading) dropViews() {
	r.params = slices.DeleteFunc(r.params, func(p Param) bool {
		name := roleOf(p.Name)
		switch {
		case name.is(pageWord) && number(p.Value) >= 0:
			r.Page = number(p.Value)
		case name.is(offsetWord) && number(p.Value) >= 0:
			r.Offset = number(p.Value)
		case name.is(echoWord) && p.Value != "0":
			r.Echo = true
		case name.is(jumpWord) && !isNumber(p.Value):
			r.Jump = true
		case name.is(routerParam):
			return r.route(p)
		default:
			return IsNoise(p.Name) || IsSession(p.Name, p.Value) || name.is(sessionName) && p.Value == ""
		}
		return true
	})
}

// route notes what an action parameter asks for, and whether it is only a view.
func (r *reading) route(p Param) (isView bool) {
	value := roleOf(p.Value)
	switch {
	case value.is(echoWord):
		r.Echo = true
	case value.is(jumpWord):
		r.Jump = true
	case plainView.has(p.Value):
	default:
		r.routed |= value
		return false
	}
	return true
}

// dropPageSegments removes the end of a route if it names a page, a post or a view.
func (r *reading) dropPageSegments() {
	n := len(r.segments)
	if n < 2 {
		return
	}
	for _, label := range habits[pageAfterComma].tokens {
		if head, page, ok := strings.Cut(r.segments[n-1].text, label); ok && number(page) >= 0 {
			r.segments[n-1].text, r.Page = head, number(page)
			return
		}
	}
	stem, extension := cutExtension(r.segments[n-1].text)
	word := stem[:lettersAt(stem, 0)]
	value := number(strings.TrimLeft(stem[len(word):], "-_,="))
	is, before := roleOf(word), r.segments[n-2].text
	afterID := HasNumber(before) && n > 2
	switch {
	case word == "" && value >= 0 && roleOf(before).is(pageWord):
		r.Page = value
		r.segments = r.segments[:n-2]
		r.slash = r.slash || extension != ""
		return
	case value >= 0 && (is.is(pageWord) || pageInFileName.has(word) && extension != ""):
		r.Page = value
	case value >= 0 && pageInShortSegment.has(word) && n > 2 && value < maxPlausiblePage && !roleOf(before).is(threadRoute|boardRoute):
		r.Page = value
	case afterID && word == stem && is.is(echoWord):
		r.Echo = true
	case afterID && word == stem && is.is(jumpWord), afterID && postInSegment.has(word) && value >= 0 && r.hasThreadRoute():
		r.Jump = true
	default:
		return
	}
	// Software that puts its id after a dot ends the first page with a slash.
	r.segments, r.slash = r.segments[:n-1], r.slash || extension != "" || dottedID(before) != ""
}

// maxPlausiblePage tells a page number from an id where a URL does not.
const maxPlausiblePage = 1000

func (r *reading) hasThreadRoute() bool {
	return slices.ContainsFunc(r.segments, func(s segment) bool { return roleOf(s.text).is(threadRoute) })
}

// script returns the role of the last segment's name, and whether it is a script.
func (r *reading) script() (name role, isScript bool) {
	if len(r.segments) == 0 || r.slash {
		return frontScript, false
	}
	last := r.segments[len(r.segments)-1]
	stem, _ := cutExtension(last.text)
	return roleOf(stem), isScriptSegment(last)
}

// idInQuery finds a thread or board that a parameter names.
func (r *reading) idInQuery() bool {
	script, _ := r.script()
	words := script | r.routed
	at := r.findParam(func(name string, is role) bool {
		return is.is(threadParam) || words.is(threadRoute) && (idInShortParam.has(name) || strings.EqualFold(name, "id"))
	})
	if at < 0 {
		at = r.findParam(func(name string, _ role) bool { return idInOwnScript.has(name) && script == 0 })
	}
	kind := Thread
	if at < 0 && !words.is(threadRoute|weakRoute) {
		kind = Board
		at = r.findParam(func(name string, is role) bool {
			return is.is(boardParam) || words&boardRoute != 0 && !script.is(frontScript) && strings.EqualFold(name, "id")
		})
	}
	if at < 0 {
		return false
	}
	named := r.params[at].Name
	r.ID = r.cutOffset(&r.params[at].Value)
	r.Echo = r.Echo || script.is(echoWord)
	r.params = slices.DeleteFunc(r.params, func(p Param) bool { return r.isPlaceInThread(p, named, kind) })

	scope := r.queryScope(named, script)
	r.Base, r.ID = r.directory(), scope+r.ID
	if kind == Board {
		r.ID = "board " + r.ID // a thread may have the same number
	}
	switch {
	case words.is(asideWord):
		r.Kind = Aside
	case kind == Thread && (words.is(threadRoute|echoWord) || script.is(frontScript) && !r.hasRouter()), kind == Board && scope == "":
		r.Kind = kind
	}
	return true
}

func (r *reading) findParam(wanted func(name string, is role) bool) int {
	return slices.IndexFunc(r.params, func(p Param) bool {
		return digitsAt(p.Value, 0) > 0 && wanted(p.Name, roleOf(p.Name))
	})
}

func (r *reading) hasRouter() bool {
	return slices.ContainsFunc(r.params, func(p Param) bool { return routingParam.has(p.Name) })
}

// isPlaceInThread reports whether p names a post or a page of what the
// parameter called named identifies.
func (r *reading) isPlaceInThread(p Param, named string, kind Kind) bool {
	switch {
	case !roleOf(p.Name).is(postParam) || !isNumber(p.Value):
		return false
	case pageInPostParam.has(p.Name) && named == "id":
		r.Page = number(p.Value)
	case kind == Thread:
		r.Jump = true
	default:
		return false
	}
	return true
}

// cutOffset returns the id in a value such as "12.30", where an offset or a
// post follows it, and rewinds the value to the first page.
func (r *reading) cutOffset(value *string) string {
	end := digitsAt(*value, 0)
	id, rest := (*value)[:end], (*value)[end:]
	if len(rest) < 2 || !offsetInValue.at(rest, 0) {
		return *value
	}
	if offset := number(rest[1:]); offset >= 0 {
		r.Offset = offset
	} else {
		r.Jump = true
	}
	if *value = id; rest[0] == '.' {
		*value += ".0"
	}
	return id
}

// queryScope returns what else in the URL may be needed to tell threads apart:
// some forums number each board's threads from 1.
func (r *reading) queryScope(named string, script role) string {
	if script.is(globalIDs) {
		return ""
	}
	var scope []string
	if !script.is(frontScript | threadRoute | boardRoute | echoWord) {
		scope = append(scope, r.segments[len(r.segments)-1].text)
	}
	for i, p := range r.params {
		isRoute := roleOf(p.Name).is(routerParam) && roleOf(p.Value).is(threadRoute|boardRoute)
		mayBePageOne := i == len(r.params)-1 && (p.Value == "0" || p.Value == "1") && !roleOf(p.Name).is(boardParam)
		if p.Name != named && !p.bare && !isRoute && !mayBePageOne {
			scope = append(scope, p.String())
		}
	}
	if len(scope) == 0 {
		return ""
	}
	slices.Sort(scope)
	return strings.Join(scope, "&") + "&" + named + "="
}

// directory returns the path before the script.
func (r *reading) directory() string {
	if r.slash || len(r.segments) == 0 {
		return joinDirectory(r.segments)
	}
	return joinDirectory(r.segments[:len(r.segments)-1])
}

func joinDirectory(segments []segment) string {
	directory := "/"
	for _, s := range segments {
		directory += s.text + "/"
	}
	return directory
}

// idFromAll takes all that is left of a URL as its id.
func (r *reading) idFromAll() {
	script, isScript := r.script()
	words := script | r.routed
	r.Base = "/"
	route := r.segments
	if at := slices.IndexFunc(route, isScriptSegment); at >= 0 {
		r.Base, route = joinDirectory(route[:at]), route[at:]
	}
	if len(route) > 0 && endsInPost(route[len(route)-1].text) {
		r.Jump = true
	}
	var items []string
	named := slices.ContainsFunc(route, func(s segment) bool { return !isScript && !roleOf(s.text).is(frontScript|threadRoute) })
	for i, p := range r.params {
		// A last 0 or 1 after an id may be a second name for the first page.
		// Leaving it out cannot join two threads.
		if i < len(r.params)-1 || p.Value != "0" && p.Value != "1" || !slices.ContainsFunc(items, HasNumber) {
			items = append(items, p.String())
		}
		if is := roleOf(p.Name); is.is(postParam) && isNumber(p.Value) {
			r.Jump = true
		} else if !is.is(routerParam) && (!is.is(boardParam) || !words.is(threadRoute)) {
			named = true
		}
	}
	slices.Sort(items)
	r.ID = withoutPageOne(strings.TrimSuffix(joinDirectory(route), "/"))
	if len(items) > 0 {
		r.ID += "?" + strings.Join(items, "&")
	}
	r.Vague = !named
	r.Echo = r.Echo || isScript && script.is(echoWord)
	r.Kind = r.kindOfRoute(words, isScript)
}

func isScriptSegment(s segment) bool {
	_, extension := cutExtension(s.text)
	return extension != "" && !strings.Contains(extension, "htm")
}

// endsInPost recognises "post123.html" and "slug-post123.html".
func endsInPost(text string) bool {
	stem, _ := cutExtension(text)
	word := strings.TrimRight(stem, "0123456789")
	return word != stem && postEndsSlug.has(word[strings.LastIndexByte(word, '-')+1:])
}

// EndsInTitle reports whether a URL's last segment has more words than the name of a board.
func EndsInTitle(url string) bool {
	const maxBoardWords = 6
	path, _, _ := strings.Cut(url, "?")
	path = strings.TrimSuffix(path, "/")
	return strings.Count(path[strings.LastIndexByte(path, '/')+1:], "-") >= maxBoardWords
}

// withoutPageOne removes a last "/1", ",1" or ",word=1" from a route that has another number.
func withoutPageOne(route string) string {
	stem, extension := cutExtension(route)
	if rest, isOne := strings.CutSuffix(stem, "=1"); isOne {
		if at := strings.LastIndexByte(rest, ','); at > 0 && lettersAt(rest, at+1) == len(rest) && HasNumber(rest[:at]) {
			return rest[:at] + extension
		}
	}
	if n := len(stem) - len("/1"); n > 0 && (stem[n:] == "/1" || stem[n:] == ",1") && HasNumber(stem[:n]) {
		return stem[:n] + extension
	}
	return route
}

func (r *reading) kindOfRoute(words role, isScript bool) Kind {
	if !isScript {
		words = r.routed
	}
	switch {
	case words.is(asideWord):
		return Aside
	case words.is(threadRoute) && len(r.params) > 0:
		return Thread
	}
	kind := Unknown
	for i, s := range r.segments {
		stem, _ := cutExtension(s.text)
		label := strings.TrimRight(stem, "0123456789")
		switch is := roleOf(s.text); {
		case label != stem && len(label) > 1 && roleOf(strings.TrimRight(label, ",")).is(asideWord) && i+1 == len(r.segments):
			kind = Aside // "member-12.html"
		case is.is(asideWord) && (i == 0 || i+1 < len(r.segments) || s.text == "search"):
			kind = Aside
			// A board may be called "members" too, and then a thread's slug follows.
			if last := r.segments[len(r.segments)-1].text; i > 0 && isSlug(last) && HasNumber(last) {
				kind = Unknown
			}
		case isScriptSegment(s) && !roleOf(stem).is(boardRoute):
			if kind == Board {
				kind = Unknown // the word before was the forum's directory
			}
		case is.is(boardRoute) && i+1 < len(r.segments) && !isScript:
			// What lies deeper may be a sub-board, but is more often a thread.
			last := r.segments[len(r.segments)-1].text
			if kind = Board; i+2 < len(r.segments) && (isSlug(last) || HasNumber(last)) && (!numberedCategory.has(s.text) || !isNumber(last)) {
				kind = Unknown
			}
		}
	}
	return kind
}
