package urls

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/threadmill/threadmill/internal/text/words"
)

// This file recognises links that lead away from a forum's content: those that
// act, and those to its utility pages. Forum software names its routes in
// English whatever the site's language. A word counts only as a whole route, so
// the thread "how-to-delete-a-post" is not mistaken for an action.

var (
	verbs      = words.SetOf("url.verb")
	objects    = words.SetOf("url.object")
	tokenNames = words.SetOf("url.token")
	routers    = words.SetOf("url.router")
	utilities  = words.SetOf("url.utility", "url.user")
	files      = words.SetOf("url.file")
)

// IsFileName reports a text that ends in the extension of a picture, a film or a document.
func IsFileName(text string) bool {
	at := strings.LastIndexByte(text, '.')
	return at > 0 && len(text)-at > len(".js") && files.HasFolded(text[at+1:])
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
	return slices.ContainsFunc(params, func(p Param) bool {
		return isVerb(p.Name) || tokenNames.Has(squeeze(p.Name)) || p.isRouter() && slices.ContainsFunc(strings.Split(p.Value, "/"), isVerb)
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
	if n := len(segments); n > 0 && files.Has(strings.TrimPrefix(path.Ext(segments[n-1]), ".")) {
		return true
	}
	aside := func(word string) bool { return isVerb(word) || utilities.Has(squeeze(word)) }
	return Acts(url) ||
		slices.ContainsFunc(segments, func(s string) bool { return aside(routeOf(s)) }) ||
		slices.ContainsFunc(params, func(p Param) bool { return p.isRouter() && aside(p.Value) })
}

func (p Param) isRouter() bool { return routers.Has(p.Name) || strings.HasSuffix(p.Name, "action") }

// lowerParts returns a URL's path segments and parameters, in lower case. A query
// that is itself a path, as in index.php?threads/1/watch, counts as segments. Unlike
// split, it takes any item for a path and leaves "r=post/delete" a parameter, so that no verb is missed.
func lowerParts(url string) (segments []string, params []Param) {
	_, target := Split(url)
	route, query, _ := strings.Cut(strings.ToLower(target), "?")
	for part := range queryItems(query) {
		if key, value, _ := strings.Cut(part, "="); strings.Contains(key, "/") {
			route += "/" + key
		} else {
			params = append(params, Param{Name: key, Value: value})
		}
	}
	return strings.FieldsFunc(route, func(r rune) bool { return r == '/' }), params
}

func isVerb(word string) bool {
	word = squeeze(word)
	for end := len(word); end > 2; end-- {
		if (end == len(word) || objects.Has(word[end:])) && verbs.Has(word[:end]) {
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
