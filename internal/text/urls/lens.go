package urls

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A Lens reads URLs with what a site's content has shown about them. The nil
// Lens reads them by their words alone.
type Lens struct {
	// Mounts are directories that hold a whole forum, so that a word such as
	// "d" or "issues" in them says nothing of the pages within.
	Mounts []string
	// Kinds says, by outline, which URLs turned out to show threads or boards against their words.
	Kinds map[string]Kind
	// Profiles match the URLs that the authors of posts link to.
	Profiles []*regexp.Regexp
}

// LensFor returns the lens for a forum in the given directory.
func LensFor(directory string) *Lens {
	if !Misleads(directory) {
		return nil
	}
	return &Lens{Mounts: []string{directory}}
}

// Misleads reports whether a directory has a word for a thread, a search or the like.
func Misleads(directory string) bool {
	for word := range strings.SplitSeq(directory, "/") {
		if roleOf(word).is(threadRoute | asideWord | echoWord) {
			return true
		}
	}
	return false
}

// Parse is like the function Parse. It gives a first page the same key, since ids are made of that.
func (l *Lens) Parse(url, title string) Address {
	if l == nil {
		return Parse(url, title)
	}
	var a Address
	if mount, origin := l.MountOf(url), Origin(url); mount == "" {
		a = Parse(url, title)
	} else {
		a = Parse(origin+url[len(origin)+len(mount)-1:], title)
		a.First = origin + mount + a.First[len(origin)+1:]
		whole := Parse(a.First, title)
		a.Base, a.ID = whole.Base, whole.ID
	}
	if len(l.Kinds) > 0 && !a.Vague {
		a.Kind = cmp.Or(l.Kinds[Outline(a.First)], a.Kind)
	}
	if a.Kind == Unknown && slices.ContainsFunc(l.Profiles, func(r *regexp.Regexp) bool { return r.MatchString(url) }) {
		a.Kind = Aside
	}
	return a
}

// MountOf returns the mount that holds a URL, or "".
func (l *Lens) MountOf(url string) string {
	if l != nil {
		for _, mount := range l.Mounts {
			if strings.HasPrefix(url[len(Origin(url)):], mount) {
				return mount
			}
		}
	}
	return ""
}
