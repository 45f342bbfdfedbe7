package urls

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// This file recognises links that lead away from a forum's content: those that
// act, and those to its utility pages. Forum software names its routes in
// English whatever the site's language. A word counts only as a whole route, so
// the thread "how-to-delete-a-post" is not mistaken for an action.

var (
	verbs = wordSet(`logout logoff signout delete del remove destroy trash purge vote upvote downvote unvote
		like unlike dislike react thank thanks rate karma subscribe unsubscribe watch unwatch unfollow follow
		notify bookmark unbookmark favorite favourite mark markread markasread markall markallread report flag
		ban unban ignore lock unlock sticky unsticky approve unapprove toggle cart addtocart`)
	// A verb followed by one of these is still that verb: "deletepost", "rate_thread".
	objects = wordSet(`post posts msg message thread threads topic topics board forum forums reply comment
		poll user cookies read all up down tm`)
	// A link that carries a token against request forgery changes something.
	isToken = wordSet(`csrf csrftoken xsrf xftoken authenticitytoken wpnonce nonce sesskey sesc mypostkey
		logouthash securitytoken csrfkey formhash`)
	// routers are parameters whose value is a route.
	routers = wordSet(`action act do mode op cmd task func a c r view go module route controller method sa`)

	utilities = wordSet(`login logon signin signup register registration account ucp usercp lostpassword
		password auth wplogin search profile member members memberlist userlist user users u people person author online who
		faq help rules terms privacy contact credits stats statistics calendar feed rss atom syndication print
		printthread printpage printview posting reply newreply newthread newtopic quote edit editpost
		sendthread email share pm private attachment attachments download captcha cron admin`)
	files = wordSet(`css js json xml rss atom txt csv pdf doc docx xls xlsx zip gz tar rar 7z exe apk iso
		png jpg jpeg gif webp svg ico bmp mp3 mp4 avi webm ogg mov woff woff2 ttf ics`)
)

func wordSet(words string) func(string) bool {
	sorted := sync.OnceValue(func() []string { return slices.Sorted(strings.FieldsSeq(words)) })
	return func(word string) bool {
		_, found := slices.BinarySearch(sorted(), word)
		return found
	}
}

// Acts reports whether fetching a URL may change something, as logging out,
// voting or deleting does. A bare verb in the place of a slug, as in
// /topic/vote/, may be a title: it is only a Utility.
func Acts(url string) bool {
	segments, params := lowerParts(url)
	for i, segment := range segments {
		name := stem(segment)
		if !isVerb(name) {
			continue
		}
		// A verb is a route if it comes first, is a script or is given something to act on.
		if i == 0 || name != segment && !strings.HasSuffix(segment, ".html") ||
			hasDigit(segments[i-1]) || i+1 < len(segments) && hasDigit(segments[i+1]) || squeeze(name) == "logout" {
			return true
		}
	}
	return slices.ContainsFunc(params, func(p param) bool {
		return isVerb(p.key) || isToken(squeeze(p.key)) || p.isRouter() && slices.ContainsFunc(strings.Split(p.value, "/"), isVerb)
	})
}

// routeOf returns the "member" of "member-12" and the "print" of "t-12-print.html".
func routeOf(segment string) string {
	name := strings.TrimRight(stem(segment), "0123456789-_,")
	if strings.HasSuffix(name, "-print") && hasDigit(name) {
		return "print"
	}
	return name
}

// Utility reports whether a URL looks like an action, a file, or a page such
// as a login form, a profile or a search. It is a reason not to explore a
// link, and no reason to refuse one that a board lists as a thread.
func Utility(url string) bool {
	segments, params := lowerParts(url)
	if n := len(segments); n > 0 && files(strings.TrimPrefix(path.Ext(segments[n-1]), ".")) {
		return true
	}
	aside := func(word string) bool { return isVerb(word) || utilities(squeeze(word)) }
	return Acts(url) ||
		slices.ContainsFunc(segments, func(s string) bool { return aside(routeOf(s)) }) ||
		slices.ContainsFunc(params, func(p param) bool { return p.isRouter() && aside(p.value) })
}

type param struct{ key, value string }

func (p param) isRouter() bool { return routers(p.key) || strings.HasSuffix(p.key, "action") }

// lowerParts returns a URL's path segments and parameters, in lower case. A query
// that is itself a path, as in index.php?threads/1/watch, counts as segments.
func lowerParts(url string) (segments []string, params []param) {
	_, rest, _ := strings.Cut(strings.ToLower(url), "://")
	route, query, _ := strings.Cut(rest, "?")
	_, route, _ = strings.Cut(route, "/")
	for part := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' }) {
		if key, value, _ := strings.Cut(part, "="); strings.Contains(key, "/") {
			route += "/" + key
		} else {
			params = append(params, param{key, value})
		}
	}
	return strings.FieldsFunc(route, func(r rune) bool { return r == '/' }), params
}

func isVerb(word string) bool {
	word = squeeze(word)
	for end := len(word); end > 2; end-- {
		if (end == len(word) || objects(word[end:])) && verbs(word[:end]) {
			return true
		}
	}
	return false
}

// squeeze joins the words of a route: "log-out" and "log_out" are "logout".
func squeeze(word string) string {
	return strings.ReplaceAll(strings.ReplaceAll(word, "-", ""), "_", "")
}

func hasDigit(s string) bool { return strings.ContainsFunc(s, unicode.IsDigit) }

// stem drops a script's extension, but not the id in "slug.12".
func stem(segment string) string {
	if ext := path.Ext(segment); !hasDigit(ext) {
		return strings.TrimSuffix(segment, ext)
	}
	return segment
}

// Quotes reports whether a link opens a reply that quotes a post.
func Quotes(href string) bool { return strings.Contains(href, "=quote") }
