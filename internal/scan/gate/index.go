package gate

import (
	"encoding/binary"
	"math"
	"strings"
)

// The index finds thousands of phrases in one pass. It hashes four bytes, a gram,
// at every second position and looks the hash up in a Bloom filter. A phrase
// enters two of its grams, one byte apart, so it is met wherever it starts.
const (
	gramSize  = 4
	stride    = 2
	minNeedle = gramSize + stride - 1

	foldCase   = 0x20202020
	multiplier = 0x9e3779b1
	// A hash's top bits pick a word of the filter, and the next ten pick two bits
	// in it. The filter takes 32 KiB, which a first-level cache holds.
	wordBits  = 13
	wordShift = 32 - wordBits
	bitShift1 = wordShift - 5
	bitShift2 = bitShift1 - 5

	// blockSize is the bytes that are probed at once, and blockReach those that are read.
	blockSize  = 64
	blockReach = blockSize + gramSize - stride
)

type filter [1 << wordBits]uint32

type index struct {
	filter  filter
	starts  [1<<wordBits + 1]uint16 // where the entries for each word of the filter start
	entries []entry
	needles []needle
}

// An entry says that a gram lies offset bytes into a needle.
type entry struct {
	prefix uint64 // up to eight bytes of the needle, folded and shifted to the top
	shift  uint8
	offset uint8
	needle uint16
}

func fold(text []byte) uint64 { return binary.LittleEndian.Uint64(text) | foldCase<<32 | foldCase }

// mayStart settles nearly every hit with one comparison.
func (e entry) mayStart(text []byte) bool { return fold(text)<<(e.shift&63) == e.prefix }

func hashGram(text []byte) uint32 { return (binary.LittleEndian.Uint32(text) | foldCase) * multiplier }

func (x *index) build(needles []needle) {
	x.needles = needles
	entries, keys := make([]entry, 0, stride*len(needles)), make([]uint32, 0, stride*len(needles))
	everyday := everydayGrams()
	for i, n := range needles {
		var prefix [8]byte
		shift := 8 * (len(prefix) - copy(prefix[:], n.bytes))
		start := rarestStretch(n.bytes, everyday)
		for offset := start; offset < start+stride; offset++ {
			hash := hashGram([]byte(n.bytes[offset : offset+gramSize]))
			key := hash >> wordShift
			x.filter[key] |= 1<<(31-hash>>bitShift1&31) | 1<<(31-hash>>bitShift2&31)
			x.starts[key]++
			entries, keys = append(entries, entry{fold(prefix[:]) << shift, uint8(shift), uint8(offset), uint16(i)}), append(keys, key)
		}
	}
	for key := 1; key < len(x.starts); key++ {
		x.starts[key] += x.starts[key-1]
	}
	x.entries = make([]entry, len(entries))
	for i, key := range keys {
		x.starts[key]--
		x.entries[x.starts[key]] = entries[i]
	}
}

// everydayText holds what most pages repeat, more often if more so. A gram from
// it would stop the scan every few bytes.
const everydayText = `<div class="container content wrapper item-title text-center button header footer menu-link image icon">` +
	`<div class="item"><span class="post-content"></span></div></a></li><a href="https://www.example.com/wp-content/images/"><!-- ` +
	`<img src="/assets/products/category/pages/" alt="" width="" height="" style="color: background display" data-id="" type="" ` +
	`<meta name="" content="" title="" value="" target="_blank" aria-label="" data-component="" data-testid="" tabindex="" &quot;&quot; ` +
	`element section navigation description information list-item page-link block-inline position object layout-body dropdown ` +
	`account country review overview website read more show theme author published update number member blog submenu currency ` +
	`responsive original modern discount discover message comment common community schema.org/ poster-name from ing the and that with to for you`

func everydayGrams() map[string]int {
	counts := make(map[string]int, len(everydayText))
	for at := range len(everydayText) - gramSize {
		counts[everydayText[at:at+gramSize]]++
	}
	return counts
}

// rarestStretch chooses where in a needle to take its grams.
func rarestStretch(needle string, everyday map[string]int) int {
	if len(needle) == minNeedle {
		return 0
	}
	const byRisingUse = `qzjxkwvybgfhmupdc-lrnosia te`
	best, least := 0, math.MaxInt
	for start := 0; start+minNeedle <= len(needle); start++ {
		commonness := 0
		for i := range stride {
			commonness += everyday[needle[start+i:start+i+gramSize]] * minNeedle * len(byRisingUse)
		}
		for i := range minNeedle {
			commonness += 1 + strings.IndexByte(byRisingUse, needle[start+i])
		}
		if commonness < least {
			best, least = start, commonness
		}
	}
	return best
}

// probePortable fills hits with a bit for each probe of each block of text: bit i
// is set if the gram at stride*i may be a needle's.
func probePortable(f *filter, text []byte, hits []uint32) {
	for b := range hits {
		block := (*[blockReach]byte)(text[b*blockSize:])
		var found uint32
		for at := 0; at < blockSize; at += stride {
			hash := hashGram(block[at:])
			word := f[hash>>wordShift]
			found = found>>1 | (word<<(hash>>bitShift1&31))&(word<<(hash>>bitShift2&31))&(1<<31)
		}
		hits[b] = found
	}
}
