package inflate

import (
	"math/bits"
	"sync"
)

// A table maps the next bits of input to an entry that says all about the
// symbol there:
//
//	bits 0-7    the width of the code with its extra bits
//	bits 8-11   the width of the code alone
//	bits 12-15  flags
//	bits 16-31  the literal, or the base to which the extra bits are added
//
// A code longer than the root table's index leads to a subtable. The root entry
// then holds the root's width, the width of the subtable's index, and its place.
const (
	widthMask  = 0x3f
	codeShift  = 8
	valueShift = 16

	isLiteral  = 1 << 12
	isBlockEnd = 1 << 13
	isSubtable = 1 << 14
	isRare     = 1 << 15 // the end of a block, a subtable or an invalid code
)

// At these widths subtables are seldom needed and both tables stay in the
// first-level cache. The sizes are the most that any complete code can take,
// as zlib's "enough" program counts them.
const (
	litLenBits, litLenSize     = 11, 2342
	distanceBits, distanceSize = 8, 402
	precodeBits                = 7
	maxCodeBits                = 15
)

type tables struct {
	litLen   [litLenSize]uint32
	distance [distanceSize]uint32
}

// valueOf decodes the symbol whose code is at the bottom of input.
func valueOf(entry uint32, input uint64) int {
	return int(entry>>valueShift) + int(input&(1<<(entry&widthMask)-1)>>(entry>>codeShift&15))
}

// subtableIndex finds the entry for input, from which the root's bits are gone.
func subtableIndex(root uint32, input uint64) int {
	return int(root>>valueShift) + int(input&(1<<(root>>codeShift&15)-1))
}

// alphabets holds each symbol's entry, less the width of its code.
type alphabets struct {
	litLen   [288]uint32
	distance [32]uint32
	precode  [len(precodeOrder)]uint32
}

var meanings = sync.OnceValue(func() *alphabets {
	a := new(alphabets)
	for symbol := range a.precode {
		a.precode[symbol] = uint32(symbol) << valueShift
	}
	for symbol := range endOfBlock {
		a.litLen[symbol] = uint32(symbol)<<valueShift | isLiteral
	}
	a.litLen[endOfBlock] = isRare | isBlockEnd
	fillRanges(a.litLen[endOfBlock+1:maxLitLenCodes-1], 3, 4)
	a.litLen[maxLitLenCodes-1] = maxMatch << valueShift
	a.litLen[286], a.litLen[287] = isRare, isRare
	fillRanges(a.distance[:maxDistanceCodes], 1, 2)
	a.distance[30], a.distance[31] = isRare, isRare
	return a
})

// fillRanges gives symbols adjoining ranges of values from base on. The first
// two groups have no extra bits, and each later group has one more.
func fillRanges(symbols []uint32, base uint32, group int) {
	for i := range symbols {
		extra := uint32(max(i/group-1, 0))
		symbols[i] = base<<valueShift | extra
		base += 1 << extra
	}
}

var fixedTables = sync.OnceValue(func() *tables {
	var lengths [288 + 32]uint8
	for symbol := range lengths {
		switch {
		case symbol >= 288:
			lengths[symbol] = 5
		case symbol < 144 || symbol >= 280:
			lengths[symbol] = 8
		case symbol < 256:
			lengths[symbol] = 9
		default:
			lengths[symbol] = 7
		}
	}
	t := new(tables)
	build(t.litLen[:], litLenBits, lengths[:288], meanings().litLen[:])
	build(t.distance[:], distanceBits, lengths[288:], meanings().distance[:])
	return t
})

// build fills table for the canonical Huffman code with the given lengths, and
// reports whether there is such a code. It writes each short code once, into a
// table as wide as that code, and doubles the table on the way to longer ones.
func build(table []uint32, rootBits int, lengths []uint8, meaning []uint32) bool {
	var counts [maxCodeBits + 1]int
	var used, sorted [288]uint16
	symbols := usedSymbols(&used, lengths)
	for _, symbol := range symbols {
		counts[lengths[symbol]&maxCodeBits]++
	}
	if !usable(&counts, len(symbols)) {
		return false
	}
	symbols = sortByLength(&sorted, symbols, lengths, &counts)

	table[0], table[1] = isRare|1, isRare|1 // these stay only where a code of one symbol or none has gaps
	code := 0
	for length := 1; length <= rootBits; length++ {
		if length > 1 {
			copy(table[1<<(length-1):1<<length], table)
		}
		for _, symbol := range symbols[:counts[length]] {
			table[reverse(code, length)] = withWidth(meaning[symbol], length)
			code++
		}
		symbols, code = symbols[counts[length]:], code<<1
	}
	buildSubtables(table, rootBits, code, symbols, &counts, meaning)
	return true
}

// usable accepts complete codes and, as zlib does, a code of one 1-bit symbol
// or of none.
func usable(counts *[maxCodeBits + 1]int, used int) bool {
	free := 1
	for _, count := range counts[1:] {
		free = free*2 - count
	}
	return free == 0 || used == 0 || used == 1 && counts[1] == 1
}

// usedSymbols lists the symbols that have a code. In text about half have none,
// and counting those in one place would make each step wait for the last.
func usedSymbols(used *[288]uint16, lengths []uint8) []uint16 {
	n := 0
	for symbol, length := range lengths {
		used[n] = uint16(symbol)
		n += (int(length) + maxCodeBits) >> 4 // 1 unless length is 0
	}
	return used[:n]
}

// sortByLength puts symbols in the order of their codes.
func sortByLength(sorted *[288]uint16, symbols []uint16, lengths []uint8, counts *[maxCodeBits + 1]int) []uint16 {
	var next [maxCodeBits + 1]int
	for length := 1; length <= maxCodeBits; length++ {
		next[length] = next[length-1] + counts[length-1]
	}
	for _, symbol := range symbols {
		length := lengths[symbol] & maxCodeBits
		sorted[next[length]] = symbol
		next[length]++
	}
	return sorted[:len(symbols)]
}

// buildSubtables enters the symbols whose codes are longer than rootBits, the
// first of which is code. It uses up their counts.
func buildSubtables(table []uint32, rootBits, code int, symbols []uint16, counts *[maxCodeBits + 1]int, meaning []uint32) {
	root, start, end := -1, 0, 1<<rootBits
	for length := rootBits + 1; len(symbols) > 0; length++ {
		for ; counts[length] > 0; counts[length]-- {
			reversed := reverse(code, length)
			if prefix := reversed & (1<<rootBits - 1); prefix != root {
				width := subtableWidth(counts, length, rootBits)
				root, start, end = prefix, end, end+1<<width
				table[root] = uint32(start<<valueShift | isRare | isSubtable | width<<codeShift | rootBits)
			}
			entry := withWidth(meaning[symbols[0]], length-rootBits)
			for i := start + reversed>>rootBits; i < end; i += 1 << (length - rootBits) {
				table[i] = entry
			}
			symbols = symbols[1:]
			code++
		}
		code <<= 1
	}
}

// subtableWidth is the least index width that the remaining codes fill.
func subtableWidth(counts *[maxCodeBits + 1]int, length, rootBits int) int {
	for free := 1<<(length-rootBits) - counts[length]; free > 0; free = free*2 - counts[length] {
		length++
	}
	return length - rootBits
}

func withWidth(meaning uint32, width int) uint32 {
	return meaning + uint32(width<<codeShift|width)
}

// reverse turns a code around, since DEFLATE sends its top bit first.
func reverse(code, length int) int {
	return int(bits.Reverse16(uint16(code)) >> ((16 - length) & 15))
}
