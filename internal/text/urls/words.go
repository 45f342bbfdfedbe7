package urls

import (
	"strings"
	"sync"
)

// A role is what a word in a URL usually means. Roles are priors: what a page
// shows, and what a site's pages have in common, overrule them.
type role uint32

const (
	threadRoute role = 1 << iota // a segment, script or action that shows a thread
	weakRoute                    // such a word that blogs use too
	threadParam                  // a parameter that holds a thread's id
	globalIDs                    // a script whose thread ids are unique across boards
	boardRoute
	boardParam
	pageWord    // goes with a page number
	offsetWord  // goes with a count of the posts or threads skipped
	postParam   // holds a post's id
	jumpWord    // leads to some place in a thread, or to its neighbour
	echoWord    // names a print view or the like
	asideWord   // names a search, a profile or a form
	routerParam // a parameter whose value is a route
	noiseParam  // changes the order, size or look of a page, or tracks its reader
	sessionName
	entryWord   // the last word in the URL of a forum's entry
	frontScript // a script that serves every kind of page
)

var roles = sync.OnceValue(func() map[string]role {
	table := map[string]role{}
	for r, words := range map[role]string{
		threadRoute: `topic topics thread threads t d discussion discussions discuss question questions viewtopic
			showtopic showthread viewthread vthread readthread topicview threadview ftopic forumtopic forumthread
			read tema temas thema themen sujet sujets topico topicos discussione temat watek konu onderwerp`,
		weakRoute: `post posts comments node message messages msg showpost viewpost`,
		threadParam: `t tid topic topicid thread threadid showtopic showthread th discussionid questionid
			tema thema sujet`,
		globalIDs: `viewtopic showthread printthread viewthread showtopic discuss`,
		boardRoute: `forum forums board boards category categories c f viewforum showforum forumdisplay viewboard
			vtopic subforum foro foros foren`,
		boardParam: `f fid forum forumid board boardid showforum`,
		pageWord:   `page pg paged pageno pagenum pagenumber pageindex whichpage seite pagina strona stranica sayfa sivu sida`,
		offsetWord: `start st offset limitstart skip`,
		postParam:  `p pid post postid msg msgid messageid comment commentid reply replyid`,
		jumpWord: `unread latest last lastpost newpost new getlastpost getnewpost getnewcomment getlastcomment
			findpost findcomment nextoldest nextnewest next previous prev goto prevnext`,
		echoWord: `print printthread printpage printview printtopic printable printer threaded hybrid lofiversion
			wap wap2 imode`,
		asideWord: `search profile profiles member members memberlist user users u author people login logout register ucp
			usercp posting newreply newthread newtopic editpost misc stats calendar tag tags feed recent
			issues tickets bugs`,
		routerParam: `action act do mode mod view module app controller func task op`,
		noiseParam: `sort sortby sortorder sortfield sortdirection order orderby dir desc asc sk sd datecut daysprune
			perpage pp limit pagesize postdays postorder topicdays highlight hilit hl extra ref referrer source
			fbclid gclid srsltid yclid msclkid styleid langid mobile noredirect topicseen`,
		sessionName: `sid s phpsessid jsessionid aspsessionid sessid session sessionid sess cfid cftoken oscsid zenid`,
		entryWord:   `forum forums board boards categories foro foros foren community bbs discussions`,
		frontScript: `index default forum forums board main`,
	} {
		for word := range strings.FieldsSeq(words) {
			table[word] |= r
		}
	}
	return table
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

// IsPosition reports whether a parameter usually holds a page number or an offset.
func IsPosition(name string) bool { return name == "p" || roleOf(name).is(pageWord|offsetWord) }
