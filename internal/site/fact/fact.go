// Package fact holds what was observed on one captured page, in the form that
// is sorted on disk, and says when two sightings are the same post.
package fact

import (
	"cmp"
	"encoding/binary"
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

	// List, if not 0, is the ListID of Posts, and stands for them in the encoding.
	List uint64

	// packedLinks stands for Links in a decoded fact. They are many, and seldom needed.
	packedLinks []byte
}

// IsCanonical reports whether the page was captured under its own name, and not
// as a permalink, another sort order or the like.
func (f *Fact) IsCanonical() bool {
	return isSameURL(f.URL, f.CanonicalURL)
}

// IsSamePage reports whether two captures show the same page, under whatever URLs.
func (f *Fact) IsSamePage(other *Fact) bool {
	return f.Status == other.Status && f.Type == other.Type && f.Echo == other.Echo &&
		isSameURL(cmp.Or(f.CanonicalURL, f.URL), cmp.Or(other.CanonicalURL, other.URL))
}

func isSameURL(a, b string) bool { return a == b || urls.Key(a) == urls.Key(b) }

// sizeBytes is the size of the number that starts an encoding: where the links begin.
const sizeBytes = 4

// Append appends the fact's encoding to dst.
func (f *Fact) Append(dst []byte) []byte {
	start := len(dst)
	dst = extsort.Append(append(dst, make([]byte, sizeBytes)...), f, factLayout)
	binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start))
	if f.Links == nil {
		return append(dst, f.packedLinks...)
	}
	return extsort.Append(dst, &f.Links, linksLayout)
}

// Decode returns a fact without Links. They stay in data, which AllLinks and
// Append read, and which the rest of the fact does not need.
func Decode(data []byte) (*Fact, error) {
	if len(data) < sizeBytes {
		return nil, extsort.ErrDamaged
	}
	end := int(binary.BigEndian.Uint32(data))
	if end < sizeBytes || end > len(data) {
		return nil, extsort.ErrDamaged
	}
	f := &Fact{packedLinks: data[end:]}
	_, err := extsort.Decode(string(data[sizeBytes:end]), f, factLayout)
	return f, err
}

// AllLinks yields the fact's links, packed or not. An error is the last value.
func (f *Fact) AllLinks(yield func(forum.Link, error) bool) {
	if f.Links != nil {
		for _, link := range f.Links {
			if !yield(link, nil) {
				return
			}
		}
		return
	}
	wanted := true
	_, err := extsort.Decode(string(f.packedLinks), new(forum.Link), func(c *extsort.Codec, link *forum.Link) {
		for wanted && c.More() {
			linkLayout(c, link)
			wanted = yield(*link, nil)
		}
	})
	if err != nil && wanted {
		yield(forum.Link{}, err)
	}
}

// DropLinks leaves the links out of the fact's encoding.
func (f *Fact) DropLinks() { f.Links, f.packedLinks = nil, nil }
