// Package inflate decodes DEFLATE streams (RFC 1951) from memory to memory.
//
// It is about three times as fast as compress/flate because the output buffer
// is itself the history window, and input comes eight bytes at a time with no
// reader between. Two loops share the work. The fast one runs while both
// buffers have room for the largest symbol, so it checks little; the careful
// one takes a symbol at a time near the ends of buffers and blocks, and can
// stop before any symbol and go on in a later call.
package inflate

import (
	"encoding/binary"
	"errors"
)

// WindowSize is how far back in the output a match can reach.
const WindowSize = 32 << 10

var (
	// ErrShortInput asks for another call with more input.
	ErrShortInput = errors.New("compressed data ends early")
	// ErrShortOutput asks for another call with more room.
	ErrShortOutput = errors.New("output buffer is full")
	// ErrCorrupt says that the input is no DEFLATE stream.
	ErrCorrupt = errors.New("compressed data is corrupt")
)

type phase int

const (
	betweenBlocks phase = iota
	inStoredBlock
	inCodedBlock
)

// A Decoder holds the state of one stream. The zero value is ready.
type Decoder struct {
	phase     phase
	lastBlock bool
	stored    int     // bytes left in a stored block
	usedBits  int     // of the first input byte of the next call
	codes     *tables // of the current block
	dynamic   tables
}

// Reset prepares d for a new stream.
func (d *Decoder) Reset() { d.phase, d.lastBlock, d.usedBits = betweenBlocks, false, 0 }

// Inflate decodes src into dst[n:]; dst[:n] is the stream's earlier output, or
// at least its last WindowSize bytes. It returns the new end of the output and
// the bytes of src that it is done with. The error is nil at the end of the
// stream. After ErrShortInput or ErrShortOutput, a call with src[used:] goes on
// where this one stopped. All of dst[n:] may be overwritten.
func (d *Decoder) Inflate(dst []byte, n int, src []byte) (end, used int, err error) {
	c := cursor{src: src, bit: d.usedBits, dst: dst, n: n}
	for err == nil {
		switch {
		case d.phase == inCodedBlock:
			err = d.codedBlock(&c)
		case d.phase == inStoredBlock:
			err = d.storedBlock(&c)
		case d.lastBlock:
			return c.n, (c.bit + 7) / 8, nil
		default:
			err = d.blockHeader(&c)
		}
	}
	d.usedBits = c.bit % 8
	return c.n, c.bit / 8, err
}

// A cursor is a place in the input and one in the output.
type cursor struct {
	src []byte
	bit int
	dst []byte
	n   int
}

// peek returns the next 57 bits or more, with zeros past the end of the input.
func (c *cursor) peek() uint64 {
	at := c.bit >> 3
	if at+8 <= len(c.src) {
		return binary.LittleEndian.Uint64(c.src[at:]) >> (c.bit & 7)
	}
	var tail [8]byte
	copy(tail[:], c.src[min(at, len(c.src)):])
	return binary.LittleEndian.Uint64(tail[:]) >> (c.bit & 7)
}

func (c *cursor) take(bits int) int {
	value := int(c.peek() & (1<<bits - 1))
	c.bit += bits
	return value
}

// undoIfOverrun goes back to start if the bits read since then passed the end
// of the input, in which case whatever they seemed to say means nothing.
func (c *cursor) undoIfOverrun(start int) bool {
	if c.bit <= len(c.src)*8 {
		return false
	}
	c.bit = start
	return true
}

func (d *Decoder) storedBlock(c *cursor) error {
	copied := copy(c.dst[c.n:], c.src[c.bit/8:min(c.bit/8+d.stored, len(c.src))])
	c.n += copied
	c.bit += copied * 8
	d.stored -= copied
	switch {
	case d.stored == 0:
		d.phase = betweenBlocks
		return nil
	case c.n == len(c.dst):
		return ErrShortOutput
	}
	return ErrShortInput
}

func (d *Decoder) codedBlock(c *cursor) error {
	if c.bit/8+inputMargin < len(c.src) && c.n+outputMargin < len(c.dst) {
		ended, err := fastLoop(c, d.codes)
		if ended {
			d.phase = betweenBlocks
		}
		return err
	}
	return d.oneSymbol(c)
}

// oneSymbol decodes a literal, a match or the end of the block, or nothing.
func (d *Decoder) oneSymbol(c *cursor) error {
	start := c.bit
	entry, value := c.symbol(d.codes.litLen[:], litLenBits)
	length, distance := 1, 0
	if entry&(isLiteral|isRare) == 0 {
		length = value
		entry, distance = c.symbol(d.codes.distance[:], distanceBits)
	}
	switch {
	case c.undoIfOverrun(start):
		return ErrShortInput
	case entry&isBlockEnd != 0:
		d.phase = betweenBlocks
		return nil
	case entry&isRare != 0 || distance > c.n:
		return ErrCorrupt
	case c.n+length > len(c.dst):
		c.bit = start
		return ErrShortOutput
	case entry&isLiteral != 0:
		c.dst[c.n] = byte(value)
	default:
		copyMatch(c.dst, c.n, length, distance)
	}
	c.n += length
	return nil
}

// symbol reads one code and its extra bits.
func (c *cursor) symbol(table []uint32, rootBits int) (entry uint32, value int) {
	bits := c.peek()
	entry = table[bits&(1<<rootBits-1)]
	if entry&isSubtable != 0 {
		bits >>= rootBits
		c.bit += rootBits
		entry = table[subtableIndex(entry, bits)]
	}
	c.bit += int(entry & widthMask)
	return entry, valueOf(entry, bits)
}

// copyMatch repeats earlier output, which may overlap what it writes.
func copyMatch(dst []byte, n, length, distance int) {
	from, end := n-distance, n+length
	for n < end {
		n += copy(dst[n:end], dst[from:n])
	}
}
