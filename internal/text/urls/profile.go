package urls

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/text/words"
)

var (
	userWords       = words.SetOf("url.user")
	userActionWords = words.SetOf("url.user-action")
	userFormWords   = words.SetOf("url.user-form")
	groupWords      = words.SetOf("url.user-group")
	tagWords        = words.Of("url.tag")
)

// IsProfile reports whether a link, as written, looks like one to a user's page.
func IsProfile(href string) bool {
	if href == "" || href[0] == '#' {
		return false
	}
	if _, afterScheme, absolute := strings.Cut(href, "//"); absolute {
		_, href, _ = strings.Cut(afterScheme, "/")
	}
	if strings.Contains(href, "~") || strings.HasPrefix(href, "@") || strings.Contains(href, "/@") {
		return true
	}
	if path, _, _ := strings.Cut(href, "?"); userFormWords.Has(path[strings.LastIndexByte(path, '/')+1:]) {
		return false
	}
	found := false
	// A word at the very end has no user after it.
	for start, end := 0, lettersAt(href, 0); end < len(href); start, end = end+1, lettersAt(href, end+1) {
		before, word, after := href[:start], href[start:end], href[end:]
		if userActionWords.HasFolded(word) && isRouteBetween(before, after) {
			return false
		}
		if found && groupWords.HasFolded(word) && len(after) > 1 && strings.ContainsAny(before[len(before)-1:], "/=?&") && strings.ContainsAny(after[:1], "/=&") {
			return false
		}
		found = found || userWords.HasFolded(word) && namesUserBetween(before, after)
	}
	return found
}

// isRouteBetween reports whether a word in such a place is the first segment, a script or a parameter's value.
func isRouteBetween(before, after string) bool {
	return before == "" || strings.HasSuffix(before, "=") || after[0] == '.' || after[0] == '?'
}

// namesUserBetween reports whether a word for a user, in such a place, goes on to name one.
func namesUserBetween(before, after string) bool {
	if len(strings.TrimRight(after, "/")) <= 1 {
		return false // the list of members
	}
	if after[0] != '-' {
		return true
	}
	// "user-ann" and "space-uid-7" name users; "a-user-guide" and long slugs are titles.
	const maxNameHyphens = 3
	withinSlug := strings.HasSuffix(before, "-") || strings.HasSuffix(before, "%")
	return (!withinSlug || isDigit(after[1])) && strings.Count(after, "-") <= maxNameHyphens
}

// IsMemberProfile is IsProfile without the pages of a publication's authors.
func IsMemberProfile(href string) bool { return IsProfile(href) && !strings.Contains(href, "/author") }

// MayBeProfile is the lenient test for a link in a row of a list, where a URL of
// the given kind that leads to no thread, board or tag is most likely a user's.
func MayBeProfile(url string, kind Kind) bool {
	if kind != Aside {
		return kind == Unknown
	}
	_, target := Split(url)
	for word := range strings.FieldsFuncSeq(target, isNoLetter) {
		if slices.ContainsFunc(tagWords, func(tag string) bool { return strings.HasPrefix(word, tag) }) {
			return false
		}
	}
	return true
}
