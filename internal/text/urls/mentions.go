package urls

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/text/words"
)

// This file asks whether a URL speaks of a forum or a thread at all. It is looser
// than Parse, since its answers are only evidence and define no id.

var (
	forumStems    = withEscaped(words.Of("url.forum-stem"))
	forumLinks    = words.PartsOf("part.forum-link")
	forumWords    = words.SetOf("url.forum")
	threadWords   = words.SetOf("url.thread")
	threadFolders = words.SetOf("url.thread-folder")
	blogWords     = words.SetOf("url.blog")
	articleWords  = words.SetOf("url.article")
)

// withEscaped adds the percent-encoded spellings, in lower case.
func withEscaped(list []string) []string {
	for _, word := range list {
		if escaped := Escape(word); escaped != word {
			list = append(list, strings.ToLower(escaped))
		}
	}
	return list
}

// MentionsForum reports a host or a path with a word for a forum. It passes over
// the parts with many hyphens, which are titles and may hold any word.
func MentionsForum(address string) bool {
	for part := range strings.FieldsFuncSeq(strings.ToLower(address), func(r rune) bool { return strings.ContainsRune("/.?&=;", r) }) {
		if strings.Count(part, "-") > 2 {
			continue
		}
		for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return r == '-' || r == '_' }) {
			if forumWords.Has(strings.TrimRight(word, "0123456789")) ||
				slices.ContainsFunc(forumStems, func(stem string) bool { return strings.Contains(word, stem) }) {
				return true
			}
		}
	}
	return false
}

// MentionsThread reports a path with a word for a thread and, after it, something that names one.
func MentionsThread(path string) bool {
	parts := strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return strings.ContainsRune("/.?&=;,", r) })
	for i, part := range parts {
		name, rest, _ := strings.Cut(strings.ReplaceAll(part, "_", "-"), "-")
		word := strings.TrimRight(name, "0123456789")
		numbered := word != name || strings.ContainsAny(rest[:min(len(rest), 2)], "0123456789")
		word = strings.TrimPrefix(strings.TrimPrefix(word, "view"), "show")
		singular := strings.TrimSuffix(word, "s")
		isKnown := threadWords.Has(word) || len(singular) > 1 && threadWords.Has(singular)
		if isKnown && (numbered || rest == "" && i+1 < len(parts)) {
			return true
		}
	}
	return false
}

// MentionsArticle reports an address that begins with a word for a blog or for
// news, or whose path files a title under a year and a month.
func MentionsArticle(host, path string) bool {
	const reach = 2 // segments: a language or a user may come first
	if label, _, _ := strings.Cut(host, "."); blogWords.Has(label) {
		return true
	}
	path, _, _ = strings.Cut(path, "?")
	segments := strings.Split(strings.Trim(path, "/"), "/")
	for i, segment := range segments[:min(len(segments)-1, reach)] {
		isYear := len(segment) == len("2006") && "1995" <= segment && segment <= "2099" && strings.Trim(segment, "0123456789") == ""
		isMonth := len(segments[i+1]) == len("01") && "01" <= segments[i+1] && segments[i+1] <= "12"
		if blogWords.HasFolded(segment) || articleWords.HasFolded(segment) || isYear && isMonth && strings.Contains(segments[len(segments)-1], "-") {
			return true
		}
	}
	return false
}

// BoardFolder returns the directory of the board that an imageboard's thread is in: "/b/" for "/b/res/7.html".
func BoardFolder(url string) string {
	directory := Directory(url)
	for end := len(directory) - 1; end > 0; {
		start := strings.LastIndexByte(directory[:end], '/')
		if start < 0 {
			break
		}
		if threadFolders.Has(directory[start+1 : end]) {
			return directory[:start+1]
		}
		end = start
	}
	return directory
}

// HintsAtForum is a quick look at a link, as written, for the commonest words of forums.
func HintsAtForum(href string) bool { return forumLinks.In(href) }

// NamesForum reports whether a URL ends in a word such as "forum" or "boards".
func NamesForum(url string) bool {
	const maxBytes = 100
	if len(url) > maxBytes || strings.Contains(url, "?") {
		return false
	}
	for path := strings.TrimSuffix(url[len(Origin(url)):], "/"); path != ""; {
		at := strings.LastIndexByte(path, '/')
		stem, _ := cutExtension(path[at+1:])
		if path = path[:max(at, 0)]; stem != "index" {
			return roleOf(stem).is(entryWord)
		}
	}
	return false
}
