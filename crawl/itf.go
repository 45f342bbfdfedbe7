package crawl

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/threadmill/threadmill/forum"
)

// ITF follows a forum's index, thread and flip regexes from its entry, and
// nothing else. It learns nothing and parses nothing.
type ITF struct {
	URLs forum.URLs
}

// Crawl implements Strategy. Without an entry it begins at the session's start.
func (f ITF) Crawl(s *Session) error {
	wanted, err := compile(f.URLs)
	if err != nil {
		return err
	}
	return walkURLs(s, cmp.Or(f.URLs.Entry, s.Start()), f.URLs.DropParams, wanted.match)
}

// regexes match whole URLs.
type regexes []*regexp.Regexp

// compile returns the index, the thread and the flip regexes, in that order.
func compile(u forum.URLs) (regexes, error) {
	var compiled regexes
	for _, source := range slices.Concat(u.Index, u.Thread, u.Flip) {
		r, err := regexp.Compile(`^(?:` + source + `)$`)
		if err != nil {
			return nil, fmt.Errorf("URL regex %q: %w", source, err)
		}
		compiled = append(compiled, r)
	}
	return compiled, nil
}

func (all regexes) match(url string) bool {
	return slices.ContainsFunc(all, func(r *regexp.Regexp) bool { return r.MatchString(url) })
}
