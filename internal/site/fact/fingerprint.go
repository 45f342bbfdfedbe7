package fact

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
)

const (
	// DistinctiveLetters is the length in bytes from which folded text is taken
	// to be written only once. "Thanks" and "bump" are far shorter.
	DistinctiveLetters = 40
	// printLetters is how much of a text its fingerprint covers: little enough
	// that a signature or an edit notice at its end makes no difference.
	printLetters = 64
	// MaxRivals is how many different posts with one Key a fingerprint need be
	// compared with, so that a notice in every thread is not quadratic.
	MaxRivals = 64
)

// A Fingerprint tells a post from the others on its site, in whatever layout it
// is shown. Zero in a field means unknown.
type Fingerprint struct {
	// Text hashes the first letters outside quotes.
	Text   uint64
	Author uint64
	// Minute counts from 1970, for a date that is absolute and has a time of day.
	Minute int64
	// ID hashes the forum's own id for the post.
	ID uint64
	// Strong says that the text is too long to have been written twice by chance.
	Strong bool
}

// FingerprintOf takes a post and its place on its page, from 0.
func FingerprintOf(p *forum.Post, place int) Fingerprint {
	text := p.Text
	if text == "" && len(p.Quotes) > 0 {
		text = p.Quotes[0].Text
	}
	letters := appendFolded(make([]byte, 0, printLetters+utf8.UTFMax), text, printLetters)
	print := Fingerprint{Text: xxhash.Sum64(letters), Author: ShortHash(strings.ToLower(p.Author)), Strong: len(letters) >= DistinctiveLetters}
	if at := p.PostedAt; at != nil && !at.Relative && (at.Precision == "second" || at.Precision == "minute") {
		print.Minute = at.Time.Unix() / 60
	}
	// The "#1" of every thread's first post is no id.
	if n, err := strconv.Atoi(p.NativeID); err != nil || n != place && n != place+1 {
		print.ID = ShortHash(p.NativeID)
	}
	return print
}

// ShortHash returns 28 bits, which take four bytes on disk. It is 0 for "" alone.
func ShortHash(text string) uint64 {
	if text == "" {
		return 0
	}
	return xxhash.Sum64String(text)>>36 | 1
}

// Key is equal for fingerprints that may be of one post. It is 0 for a short
// text with neither a time nor an id, which anyone may have written anywhere.
func (f Fingerprint) Key() uint64 {
	const spread = 0x9e3779b97f4a7c15
	switch {
	case f.Strong:
		return f.Text
	case f.Minute != 0:
		return (f.Text+f.Author)*spread + uint64(f.Minute)
	case f.ID != 0:
		return (f.Text+f.Author)*spread - f.ID
	}
	return 0
}

// Same reports whether two fingerprints with one Key are of the same post. Two
// layouts may number posts differently, and show times in different zones.
func (f Fingerprint) Same(other Fingerprint, sameLayout bool) bool {
	if f.ID != 0 && other.ID != 0 && sameLayout {
		return f.ID == other.ID
	}
	const maxZoneMinutes, zoneStep = 26 * 60, 15
	gap := max(f.Minute-other.Minute, other.Minute-f.Minute)
	timesAgree := f.Minute == 0 || other.Minute == 0 || gap == 0 || !sameLayout && gap <= maxZoneMinutes && gap%zoneStep == 0
	return timesAgree && (f.Author == other.Author || f.Author == 0 || other.Author == 0)
}

// Layout hands the fingerprint's fields to a codec.
func (f *Fingerprint) Layout(c *extsort.Codec) {
	c.Uint64(&f.Author)
	extsort.Int(c, &f.Minute)
	c.Uint64(&f.ID)
	c.Bool(&f.Strong)
}
