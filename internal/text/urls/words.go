package urls

import (
	"strings"
	"sync"

	"github.com/threadmill/threadmill/internal/text/words"
)

// A role is what a word in a URL usually means. Roles are priors: what a page
// shows, and what a site's pages have in common, overrule them.
type role uint32

// The word lists explain each role, under its meaning below.
const (
	threadRoute role = 1 << iota
	weakRoute
	threadParam
	globalIDs
	boardRoute
	boardParam
	pageWord
	offsetWord
	postParam
	jumpWord
	echoWord
	asideWord
	routerParam
	noiseParam
	sessionName
	entryWord
	frontScript
)

var roles = sync.OnceValue(func() map[string]role {
	return words.Index(map[role]string{
		threadRoute: "route.thread",
		weakRoute:   "route.post",
		threadParam: "route.thread-parameter",
		globalIDs:   "route.global-ids",
		boardRoute:  "route.board",
		boardParam:  "route.board-parameter",
		pageWord:    "route.page",
		offsetWord:  "route.offset",
		postParam:   "route.post-parameter",
		jumpWord:    "route.jump",
		echoWord:    "route.echo",
		asideWord:   "route.aside",
		routerParam: "route.router",
		noiseParam:  "route.noise",
		sessionName: "route.session",
		entryWord:   "route.entry",
		frontScript: "route.front-script",
	})
})

// roleOf looks a word up, whatever its case and however its parts are joined.
func roleOf(word string) role {
	var folded [24]byte
	if len(word) > len(folded) || word == "" || isDigit(word[0]) {
		return 0
	}
	n := 0
	for i := range len(word) {
		if c := word[i]; c != '_' && c != '-' {
			if isLetter(c) {
				c |= 0x20
			}
			folded[n] = c
			n++
		}
	}
	return roles()[string(folded[:n])]
}

func (r role) is(other role) bool { return r&other != 0 }

// minSessionBytes keeps "s=2" and a searched word from passing for a session id.
const minSessionBytes = 8

// IsSession reports whether a parameter's name and value look like a session id.
func IsSession(name, value string) bool {
	if !roleOf(name).is(sessionName) {
		return false
	}
	return len(name) > len("sid") && !isNumber(value) || len(value) >= minSessionBytes && !isNumber(value) && HasNumber(value)
}

// IsNoise reports whether a parameter is known to change only the order, size
// or look of a page, or to track its reader.
func IsNoise(name string) bool {
	return roleOf(name).is(noiseParam) || strings.HasPrefix(name, "utm_")
}

// LooksRandom reports whether a value could be a generated token.
func LooksRandom(value string) bool {
	const minTokenBytes = 12
	if len(value) < minTokenBytes {
		return false
	}
	changes := 0
	for i := range len(value) {
		if !isLetter(value[i]) && !isDigit(value[i]) && value[i] != '-' {
			return false
		}
		if i > 0 && value[i] != '-' && value[i-1] != '-' && isDigit(value[i]) != isDigit(value[i-1]) {
			changes++
		}
	}
	return changes >= 3
}

// HasNumber reports whether s holds a digit.
func HasNumber(s string) bool {
	for i := range len(s) {
		if isDigit(s[i]) {
			return true
		}
	}
	return false
}

func isNumber(s string) bool { return s != "" && digitsAt(s, 0) == len(s) }

// digitsAt returns the end of the run of digits that starts at i.
func digitsAt(s string, i int) int {
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return i
}

// lettersAt returns the end of the run of ASCII letters that starts at i.
func lettersAt(s string, i int) int {
	for i < len(s) && isLetter(s[i]) {
		i++
	}
	return i
}

// number returns the value of a run of digits, or -1 if it is none or too long
// to be a page number or an offset.
func number(s string) int {
	if !isNumber(s) || len(s) > 9 {
		return -1
	}
	n := 0
	for i := range len(s) {
		n = n*10 + int(s[i]-'0')
	}
	return n
}
