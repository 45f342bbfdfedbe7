package extsort

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"sort"
	"sync"
)

const (
	// Slabs grow in size, since most sorts are tiny.
	minSlab, maxSlab = 4 << 10, 256 << 10
	// entryBytes is the size of an entry, with room for their list to grow.
	entryBytes = 32
)

// A buffer holds records in a list of slabs, so that growing copies nothing.
type buffer struct {
	slabs   [][]byte
	entries []entry
	used    int64
	sorted  bool
}

// An entry is the place of a record. It has the first bytes of the key, which
// settle most comparisons, and no pointer for the collector to follow.
type entry struct {
	high, low   uint64
	slab, start uint32
}

// slabs holds slabs of the greatest size, which every chunk of a large site needs anew.
var slabs = sync.Pool{New: func() any { return new([maxSlab]byte) }}

func (b *buffer) add(r Record) {
	last := b.roomFor(len(r.Key) + len(r.Value) + 2*binary.MaxVarintLen32)
	var first [16]byte
	copy(first[:], r.Key)
	if len(b.entries) == cap(b.entries) {
		b.entries = slices.Grow(b.entries, len(b.entries)) // append alone grows a long list in small steps
	}
	start := len(b.slabs[last])
	b.entries = append(b.entries, entry{binary.BigEndian.Uint64(first[:]), binary.BigEndian.Uint64(first[8:]), uint32(last), uint32(start)})
	b.slabs[last] = appendRecord(b.slabs[last], r)
	b.used, b.sorted = b.used+int64(len(b.slabs[last])-start+entryBytes), false
}

// roomFor returns the number of a slab that has room for size bytes.
func (b *buffer) roomFor(size int) int {
	var last []byte
	if len(b.slabs) > 0 {
		last = b.slabs[len(b.slabs)-1]
	}
	switch next := max(size, min(max(4*cap(last), minSlab), maxSlab)); {
	case size <= cap(last)-len(last):
	case next == maxSlab:
		b.slabs = append(b.slabs, slabs.Get().(*[maxSlab]byte)[:0])
	default:
		b.slabs = append(b.slabs, make([]byte, 0, next))
	}
	return len(b.slabs) - 1
}

func (b *buffer) empty() {
	for _, slab := range b.slabs {
		if cap(slab) == maxSlab {
			slabs.Put((*[maxSlab]byte)(slab[:maxSlab]))
		}
	}
	*b = buffer{entries: b.entries[:0]}
}

func (b *buffer) record(e entry) Record {
	r, _ := cutRecord(b.slabs[e.slab][e.start:])
	return r
}

// from returns a cursor at the first record whose key is at least key.
func (b *buffer) from(key []byte) cursor {
	if !b.sorted {
		slices.SortFunc(b.entries, func(x, y entry) int {
			switch {
			case x.high != y.high:
				return cmp.Compare(x.high, y.high)
			case x.low != y.low:
				return cmp.Compare(x.low, y.low)
			}
			return compare(b.record(x), b.record(y))
		})
		b.sorted = true
	}
	first := sort.Search(len(b.entries), func(i int) bool { return bytes.Compare(b.record(b.entries[i]).Key, key) >= 0 })
	return &bufferCursor{b, b.entries[first:]}
}

type bufferCursor struct {
	buffer *buffer
	rest   []entry
}

func (c *bufferCursor) next() (r Record, err error) {
	if len(c.rest) == 0 {
		return r, io.EOF
	}
	r, c.rest = c.buffer.record(c.rest[0]), c.rest[1:]
	return r, nil
}
