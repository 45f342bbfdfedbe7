package inflate

const (
	maxLitLenCodes   = 286
	maxDistanceCodes = 30
	endOfBlock       = 256
)

// blockHeader reads a whole block header, or nothing.
func (d *Decoder) blockHeader(c *cursor) error {
	start := c.bit
	last, next, valid := c.take(1) == 1, inCodedBlock, false
	switch c.take(2) {
	case 0:
		c.bit = (c.bit + 7) &^ 7
		d.stored, next = c.take(16), inStoredBlock
		valid = d.stored^c.take(16) == 0xffff
	case 1:
		d.codes, valid = fixedTables(), true
	case 2:
		d.codes, valid = &d.dynamic, d.dynamic.read(c)
	}
	if c.undoIfOverrun(start) {
		return ErrShortInput
	}
	if !valid {
		return ErrCorrupt
	}
	d.lastBlock, d.phase = last, next
	return nil
}

// read builds the tables that a dynamic block's header describes.
func (t *tables) read(c *cursor) bool {
	litLens, distances, precodes := c.take(5)+257, c.take(5)+1, c.take(4)+4
	if litLens > maxLitLenCodes || distances > maxDistanceCodes {
		return false
	}
	var precodeLengths [len(precodeOrder)]uint8
	for _, symbol := range precodeOrder[:precodes] {
		precodeLengths[symbol] = uint8(c.take(3))
	}
	var precode [1 << precodeBits]uint32
	var lengths [maxLitLenCodes + maxDistanceCodes]uint8
	m := meanings()
	return build(precode[:], precodeBits, precodeLengths[:], m.precode[:]) &&
		readLengths(c, &precode, lengths[:litLens+distances]) &&
		build(t.litLen[:], litLenBits, lengths[:litLens], m.litLen[:]) &&
		build(t.distance[:], distanceBits, lengths[litLens:litLens+distances], m.distance[:])
}

// precodeOrder is the order in which a header gives the code that it uses for
// the lengths of the other two.
var precodeOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// readLengths fills lengths, which must be all zeros, from their run-length code.
func readLengths(c *cursor, precode *[1 << precodeBits]uint32, lengths []uint8) bool {
	i := 0
	for i < len(lengths) {
		entry := precode[c.peek()&(1<<precodeBits-1)]
		c.bit += int(entry & widthMask)
		switch symbol := entry >> valueShift; {
		case entry&isRare != 0:
			return false
		case symbol < 16:
			lengths[i] = uint8(symbol)
			i++
		case symbol == 16: // the last length again
			end := i + 3 + c.take(2)
			if i == 0 || end > len(lengths) {
				return false
			}
			for ; i < end; i++ {
				lengths[i] = lengths[i-1]
			}
		case symbol == 17: // a short run of zeros
			i += 3 + c.take(3)
		default: // a long one
			i += 11 + c.take(7)
		}
	}
	return i == len(lengths)
}
