//go:build !purego

package gate

import "golang.org/x/sys/cpu"

// probe does what probePortable does. hits must not be empty.
func probe(f *filter, text []byte, hits []uint32) {
	if !cpu.X86.HasAVX2 {
		probePortable(f, text, hits)
		return
	}
	_ = text[(len(hits)-1)*blockSize+blockReach-1]
	probeAVX2(f, &text[0], &hits[0], len(hits))
}

//go:noescape
func probeAVX2(f *filter, text *byte, hits *uint32, blocks int)

// skipToTag passes over bytes in which no raw element's start tag (slash 0) or
// end tag (slash 1) begins. It may stop early.
func skipToTag(text []byte, slash int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return skipToTagAVX2(text, slash)
}

//go:noescape
func skipToTagAVX2(text []byte, slash int) int
