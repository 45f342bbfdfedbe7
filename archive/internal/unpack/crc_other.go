//go:build !amd64 || purego

package unpack

import "hash/crc32"

func updateCRC(crc uint32, data []byte) uint32 { return crc32.Update(crc, crc32.IEEETable, data) }
