package crawl

import (
	"context"
	"strings"

	"github.com/threadmill/threadmill/internal/text/urls"
)

// An EntryFinder finds a forum's entry page from any of its pages.
type EntryFinder interface {
	// FindEntry returns the entry's URL, or "" if it finds none. It begins at
	// s.Start, and gets pages with s.Sample.
	FindEntry(s *Session) (string, error)
}

// FindEntry runs a finder once. The Result's Samples are what the search cost.
func FindEntry(ctx context.Context, finder EntryFinder, fetcher Fetcher, options Options) (string, Result, error) {
	s := newSession(ctx, fetcher, options)
	entry, err := finder.FindEntry(s)
	return entry, s.result, err
}

// EntryBaseline is the baseline of the FoCUS paper. It cuts a URL after the
// first directory that has a forum word in its name, or else takes the host.
type EntryBaseline struct{}

// FindEntry implements EntryFinder. It fetches nothing.
func (EntryBaseline) FindEntry(s *Session) (string, error) {
	_, target := urls.Split(s.Start())
	path, _, _ := strings.Cut(target, "?")
	entry := urls.Origin(s.Start())
	for directory := range strings.SplitAfterSeq(path, "/") {
		if !strings.HasSuffix(directory, "/") {
			break
		}
		entry += directory
		for _, word := range []string{"forum", "board", "community", "bbs", "discus"} {
			if strings.Contains(strings.ToLower(directory), word) {
				return entry, nil
			}
		}
	}
	return home(s.Start()), nil
}
