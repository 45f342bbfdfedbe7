package gate

import (
	"bytes"
	"math"
	"math/bits"
	"net/url"
	"strings"
)

// scanURL counts the signs in a URL. So that one phrase can stand for many
// URLs, each run of digits reads as "0", and "/" stands before and after.
func (t *tally) scanURL(address string) {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	if plain, err := url.PathUnescape(address); err == nil {
		address = plain
	}
	shape := append(make([]byte, 0, 256), '/')
	for _, c := range []byte(strings.ToLower(address)) {
		if !isDigit(c) {
			shape = append(shape, c)
		} else if shape[len(shape)-1] != '0' {
			shape = append(shape, '0')
		}
	}
	shape = append(shape, '/')
	for at := range len(shape) - 1 {
		candidates := t.url[pairKey(shape[at], shape[at+1])]
		for i := range candidates {
			if hasPrefix(shape[at:], candidates[i].bytes) {
				t.add(&candidates[i])
			}
		}
	}
}

// pairKey sorts the URL's needles by their first two bytes.
func pairKey(first, second byte) byte { return first*37 + second }

// narrow makes the ASCII in a UTF-16 page searchable, and returns any other as it is.
func narrow(body []byte) []byte {
	switch string(body[:min(len(body), 2)]) {
	case "\xff\xfe", "\xfe\xff", "<\x00", "\x00<":
		return bytes.ReplaceAll(body, []byte{0}, nil)
	}
	return body
}

// batchBlocks is how many blocks are probed before their hits are looked at.
const batchBlocks = 32

// scan counts the signs whose grams start in body[from:to].
func (t *tally) scan(body []byte, from, to int) {
	var hits [batchBlocks]uint32
	for to = min(to, len(body)-gramSize+1); from < to; {
		text := body[from:]
		if len(text) < blockReach {
			var padded [blockReach]byte
			copy(padded[:], text)
			text = padded[:]
		}
		batch := hits[:min(batchBlocks, (len(text)-blockReach)/blockSize+1, (to-from-1)/blockSize+1)]
		probe(&t.page.filter, text, batch)
		t.checkBatch(body, from, to, batch)
		from += len(batch) * blockSize
	}
}

func (t *tally) checkBatch(body []byte, from, to int, hits []uint32) {
	var busy uint32 // a bit for each block with hits, since a branch on each would often be mispredicted
	for b, found := range hits {
		busy |= uint32((uint64(found)+math.MaxUint32)>>32) << b
	}
	for ; busy != 0; busy &= busy - 1 {
		b := bits.TrailingZeros32(busy)
		for found := hits[b]; found != 0; found &= found - 1 {
			if at := from + b*blockSize + bits.TrailingZeros32(found)*stride; at < to {
				t.checkHit(body, at)
			}
		}
	}
}

// checkHit counts the needles whose gram is at the given place.
func (t *tally) checkHit(body []byte, at int) {
	key := hashGram(body[at:]) >> wordShift
	for _, e := range t.page.entries[t.page.starts[key]:t.page.starts[key+1]] {
		start := at - int(e.offset)
		if start < 0 || start+8 <= len(body) && !e.mayStart(body[start:]) {
			continue
		}
		n := &t.page.needles[e.needle]
		s := &t.signs[n.sign]
		if t.counts[n.sign] < s.enough() && hasPrefix(body[start:], n.bytes) && s.place.holds(body, start, start+len(n.bytes)) {
			t.add(n)
		}
	}
}

// hasPrefix reports whether text starts with word, whose ASCII is lower case.
func hasPrefix(text []byte, word string) bool {
	if len(text) < len(word) {
		return false
	}
	for i := range len(word) {
		if lower(text[i]) != word[i] {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
