//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

var fastLoop = chooseLoop()

func chooseLoop() func(*cursor, *tables) (bool, error) {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI2 {
		return assemblyLoop
	}
	return portableLoop
}

// assemblyLoop does what portableLoop does.
func assemblyLoop(c *cursor, t *tables) (ended bool, err error) {
	switch stop := decodeAVX2(c, t); {
	case stop == 0:
		return false, nil
	case stop&isBlockEnd != 0:
		return true, nil
	}
	return false, ErrCorrupt
}

// decodeAVX2 returns 0 at a margin, and otherwise the flags of the entry that
// stopped it. Both buffers must be clear of their margins at the start.
//
//go:noescape
func decodeAVX2(c *cursor, t *tables) (stop uint32)
