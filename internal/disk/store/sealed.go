package store

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
)

func sealOf(data []byte) []byte { return fmt.Appendf(nil, "\n%08x\n", crc32.ChecksumIEEE(data)) }

// WriteSealed writes a small file that can be made again, with a checksum at its end.
func WriteSealed(f Folder, name string, data []byte) error {
	return WriteFile(f, name, append(bytes.Clone(data), sealOf(data)...))
}

// ReadSealed reads what WriteSealed wrote. A damaged file is as good as none.
func ReadSealed(f Folder, name string) (data []byte, found bool, err error) {
	data, err = ReadFile(f, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	end := len(data) - len(sealOf(nil))
	if err != nil || end < 0 || !bytes.Equal(data[end:], sealOf(data[:end])) {
		return nil, false, err
	}
	return data[:end], true, nil
}
