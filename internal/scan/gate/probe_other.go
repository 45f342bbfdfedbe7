//go:build !amd64 || purego

package gate

func probe(f *filter, text []byte, hits []uint32) { probePortable(f, text, hits) }

func skipToTag([]byte, int) int { return 0 }
