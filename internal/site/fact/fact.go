// Package fact holds what was observed on one captured page, in the form that
// is sorted on disk, and says when two sightings are the same post.
package fact

import (
	"cmp"
	"errors"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// SameCrawl is how far apart two captures may be and still be taken to show a
// site in the same state.
const SameCrawl = 24 * time.Hour

// A Source is the capture that a page came from.
type Source struct {
	URL        string
	Status     int
	CapturedAt time.Time
	Truncated  bool
	File       string
	Offset     int64
	// Digest orders different captures that have one URL and time.
	Digest uint64
}

// ErrCut is the problem of a page whose tree is cut.
var ErrCut = errors.New("the page passes a limit on nesting, nodes, links or the length of a title, class or id, and was read only up to it")

// A Fact is what one captured page shows, or a part of that.
type Fact struct {
	Source
	forum.Page
	observe.Evidence
	// Aliases are the ids that the page's thread would have had from this page alone.
	Aliases []string
	// Repeats counts its posts that another thread has too.
	Repeats int
	// Problem says why some or all of the page could not be read.
	Problem string

	// packedLinks stands for Links in a decoded fact. Links are most of a
	// page's bytes, and those of a duplicate are never needed.
	packedLinks string
}

// IsCanonical reports whether the page was captured under its own name, and not
// as a permalink, another sort order or the like.
func (f *Fact) IsCanonical() bool {
	return f.URL == f.CanonicalURL || urls.Key(f.URL) == urls.Key(f.CanonicalURL)
}

// IsSamePage reports whether two captures show the same page, under whatever URLs.
func (f *Fact) IsSamePage(other *Fact) bool {
	return f.Status == other.Status && f.Type == other.Type && f.Echo == other.Echo &&
		urls.Key(cmp.Or(f.CanonicalURL, f.URL)) == urls.Key(cmp.Or(other.CanonicalURL, other.URL))
}

// Append appends the fact's encoding to dst.
func (f *Fact) Append(dst []byte) []byte {
	dst = extsort.Append(dst, f, factLayout)
	if f.Links == nil {
		return append(dst, f.packedLinks...)
	}
	return extsort.Append(dst, &f.Links, linksLayout)
}

// Decode returns a fact with all but its Links, which UnpackLinks fills in.
func Decode(data []byte) (f *Fact, err error) {
	f = new(Fact)
	f.packedLinks, err = extsort.Decode(string(data), f, factLayout)
	return f, err
}

// UnpackLinks fills in the Links of a decoded fact.
func (f *Fact) UnpackLinks() (err error) {
	if f.Links == nil && f.packedLinks != "" {
		_, err = extsort.Decode(f.packedLinks, &f.Links, linksLayout)
	}
	return err
}

// DropLinks leaves the links out of the fact's encoding.
func (f *Fact) DropLinks() { f.Links, f.packedLinks = nil, "" }
