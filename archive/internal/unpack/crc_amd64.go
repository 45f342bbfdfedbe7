//go:build !purego

package unpack

import (
	"encoding/binary"
	"hash/crc32"
	"sync"

	"golang.org/x/sys/cpu"
)

const foldSize = 128

// canFold is true on processors that multiply 32 bytes at a time. hash/crc32
// does so only on those that also have AVX-512.
var canFold = sync.OnceValue(func() bool {
	const vpclmulqdq = 1 << 10
	return cpu.X86.HasAVX2 && !cpu.X86.HasAVX512VPCLMULQDQ && extendedFeatures()&vpclmulqdq != 0
})

// updateCRC is crc32.Update at up to twice the speed. It folds data into 128
// bytes that have the same checksum, and leaves the rest to hash/crc32.
func updateCRC(crc uint32, data []byte) uint32 {
	if len(data) >= 8*foldSize && canFold() {
		state, whole := [foldSize]byte(data), len(data)/foldSize*foldSize
		binary.LittleEndian.PutUint32(state[:], binary.LittleEndian.Uint32(data)^^crc)
		fold(&state, data[foldSize:whole])
		crc, data = crc32.Update(^uint32(0), crc32.IEEETable, state[:]), data[whole:]
	}
	return crc32.Update(crc, crc32.IEEETable, data)
}

//go:noescape
func fold(state *[foldSize]byte, data []byte)

// extendedFeatures returns ECX of CPUID leaf 7.
func extendedFeatures() uint32
