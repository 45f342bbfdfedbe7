// Package spill holds what the scan hands to the extraction.
//
// Each unit of the scan writes one spill file. It begins with the pages that
// were kept, as gzip members in the order of their arrival, and ends with a
// sorted run (see extsort) of three kinds of record: the unit's counts, its
// errors, and a slim row for every response, by site hash and URL. Where each
// opening of a file is a request, spills are merged into bundles, from which a
// range of sites comes in one read. A Share is such a range of all the files.
//
// Pages and runs have checksums. A file that fails one gives a *DamageError.
package spill

import (
	"encoding/binary"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// The first byte of a key says what the record is.
const (
	countsKind byte = iota
	errorKind
	captureKind
)

// A Capture is the slim row of one response.
type Capture struct {
	URL        string
	Status     int
	Location   string // the Location header, which may be relative
	CapturedAt time.Time
	HTML       bool
	Truncated  bool
	// OptOut says that a header reserves the page against AI training or mining.
	OptOut bool
	// Passed says that the gate took the page for part of a forum.
	Passed bool
	// Size is that of the decoded body.
	Size int64
	// Digest is a hash of a body that passed. It settles ties between captures.
	Digest uint64

	// File, Offset and Length place the record in the input.
	File           string
	Offset, Length int64

	// The page is in the spill if memberSize is not 0.
	memberOffset, memberSize int64
	memberSum                uint32
	spill                    int
}

// IsPage reports whether the capture is a page that is worth parsing.
func (c *Capture) IsPage() bool { return c.HTML && c.Status >= 200 && c.Status < 300 }

// Spilled reports whether Share.Members can give the capture's record.
func (c *Capture) Spilled() bool { return c.memberSize > 0 }

func (c *Capture) memberEnd() int64 { return c.memberOffset + c.memberSize }

// captureLayout leaves out the number of the spill file, which Gather appends.
func captureLayout(w *extsort.Codec, c *Capture) {
	extsort.String(w, &c.URL)
	extsort.Int(w, &c.Status)
	extsort.String(w, &c.Location)
	w.Time(&c.CapturedAt)
	w.Bool(&c.HTML)
	w.Bool(&c.Truncated)
	w.Bool(&c.OptOut)
	w.Bool(&c.Passed)
	extsort.Int(w, &c.Size)
	w.Uint64(&c.Digest)
	extsort.String(w, &c.File)
	extsort.Int(w, &c.Offset)
	extsort.Int(w, &c.Length)
	extsort.Int(w, &c.memberOffset)
	extsort.Int(w, &c.memberSize)
	extsort.Int(w, &c.memberSum)
}

func gatheredLayout(w *extsort.Codec, c *Capture) {
	captureLayout(w, c)
	extsort.Int(w, &c.spill)
}

// SiteHash places a site among the parts of every table.
func SiteHash(site string) uint64 { return xxhash.Sum64String(site) }

// Buckets is the number of equal ranges into which site hashes are cut.
const Buckets, bucketShift = 1 << 10, 64 - 10

func bucketOf(captureKey []byte) int {
	return int(binary.BigEndian.Uint64(captureKey[1:]) >> bucketShift)
}

// sitePrefixLen is the length of what appendSitePrefix appends.
const sitePrefixLen = 1 + 8

func appendSitePrefix(key []byte, siteHash uint64) []byte {
	return binary.BigEndian.AppendUint64(append(key, captureKind), siteHash)
}

// appendKey puts the captures of a URL together, the best first. Ties fall to
// the value, which begins with what the page is and ends with where it was.
func (c *Capture) appendKey(key []byte) []byte {
	key = appendSitePrefix(key, SiteHash(urls.Site(c.URL)))
	key = extsort.AppendText(key, urls.Key(c.URL))
	key = extsort.AppendFlag(key, !c.IsPage())
	key = extsort.AppendFlag(key, c.Truncated)
	return extsort.AppendLatestFirst(key, c.CapturedAt)
}

// rankLen is how many bytes of a key follow the URL key and its terminator.
const rankLen = 1 + 1 + 8

func urlKeyOf(key []byte) []byte { return key[sitePrefixLen : len(key)-rankLen-1] }
