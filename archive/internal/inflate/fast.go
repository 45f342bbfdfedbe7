package inflate

import "encoding/binary"

const (
	maxMatch = 258
	// inputMargin covers the loads of one turn of a fast loop, which runs up to
	// eight bytes ahead of the bits that it has used.
	inputMargin = 32
	// outputMargin covers a few literals and the longest match, whose copy may
	// run over by almost its stride.
	outputMargin = maxMatch + 126
)

// portableLoop decodes symbols until the block ends or a buffer is within its
// margin of the end.
func portableLoop(c *cursor, t *tables) (ended bool, err error) {
	src, dst, bit, n := c.src, c.dst, c.bit, c.n
	for bit>>3+inputMargin < len(src) && n+outputMargin < len(dst) {
		input := binary.LittleEndian.Uint64(src[bit>>3:]) >> (bit & 7) // 57 bits; a match takes at most 48
		entry := t.litLen[input&(1<<litLenBits-1)]
		if entry&isSubtable != 0 {
			input >>= litLenBits
			bit += litLenBits
			entry = t.litLen[subtableIndex(entry, input)]
		}
		bit += int(entry & widthMask)
		if entry&isLiteral != 0 {
			dst[n] = byte(entry >> valueShift)
			n++
			if next := t.litLen[input>>(entry&widthMask)&(1<<litLenBits-1)]; next&isLiteral != 0 {
				bit += int(next & widthMask)
				dst[n] = byte(next >> valueShift)
				n++
			}
			continue
		}
		if entry&isRare != 0 {
			if ended = entry&isBlockEnd != 0; !ended {
				err = ErrCorrupt
			}
			break
		}
		length := valueOf(entry, input)
		input >>= entry & widthMask
		entry = t.distance[input&(1<<distanceBits-1)]
		if entry&isSubtable != 0 {
			input >>= distanceBits
			bit += distanceBits
			entry = t.distance[subtableIndex(entry, input)]
		}
		bit += int(entry & widthMask)
		distance := valueOf(entry, input)
		if entry&isRare != 0 || distance > n {
			err = ErrCorrupt
			break
		}
		if distance < 16 {
			copyMatch(dst, n, length, distance)
		} else {
			for i := n; i < n+length; i += 16 {
				*(*[16]byte)(dst[i:]) = [16]byte(dst[i-distance:])
			}
		}
		n += length
	}
	c.bit, c.n = bit, n
	return ended, err
}
