// Package unpack presents a plain, gzip, zstd or bzip2 file as one stream of
// bytes that can be read in place. The stream knows the file offset of each
// compressed member, and goes on at the next member after a damaged one.
package unpack

import (
	"bytes"
	"fmt"
	"io"
)

// A Stream is a buffer over a file's decompressed bytes.
type Stream interface {
	// Bytes returns what is buffered and unread. It is valid until More.
	Bytes() []byte
	// Discard marks the first n of Bytes as read.
	Discard(n int)
	// More makes Bytes longer. While there are unread bytes, io.EOF says only that
	// nothing continues them: the next member is damaged, or starts a new record.
	// With none, it is the end of the file, and a *Damage may be returned instead.
	More() error
	// Offset is the place in the file of the first unread byte, or of its member.
	Offset() int64
	// Sealed reports whether Bytes ends where a member does.
	Sealed() bool
	// Stored returns the next n bytes as the file stores them, or nil if they
	// cannot be read from it without others.
	Stored(n int) []byte
}

// Damage reports a member that cannot be decompressed, or junk in its place.
type Damage struct {
	Offset int64
	Head   []byte // what was decoded before the fault; valid until More
	Err    error
}

func (d *Damage) Error() string { return fmt.Sprintf("offset %d: %v", d.Offset, d.Err) }

// A Compression is a way to store a file.
type Compression string

// The compressions that can be read.
const (
	Plain Compression = "plain"
	Gzip  Compression = "gzip"
	Zstd  Compression = "zstd"
	Bzip2 Compression = "bzip2"
)

// Magic returns the bytes with which each member starts.
func (c Compression) Magic() []byte {
	switch c {
	case Gzip:
		return []byte{0x1f, 0x8b, 8}
	case Zstd:
		return []byte{0x28, 0xb5, 0x2f, 0xfd}
	case Bzip2:
		return []byte("BZh")
	}
	return nil
}

// Detect names the compression of the file that starts with head.
func Detect(head []byte) Compression {
	switch {
	case bytes.HasPrefix(head, Gzip.Magic()):
		return Gzip
	case bytes.HasPrefix(head, Zstd.Magic()), isSkippableFrame(head):
		return Zstd
	case isBzip2Start(head):
		return Bzip2
	}
	return Plain
}

// A Format is all that must be known to read a file from any member on.
type Format struct {
	Compression Compression
	Dictionary  []byte // for zstd, if reading starts after the frame that holds it
}

// Buffers holds the memory of one Stream at a time. The zero value is ready.
type Buffers struct {
	input   input
	members members
	gzip    gzipCodec
}

// Stream reads r, whose first byte is at offset in its file. startsRecord tells
// whether decompressed bytes begin a record.
func (b *Buffers) Stream(f Format, r io.Reader, offset int64, startsRecord func([]byte) bool) Stream {
	b.input = input{r: r, buf: b.input.own[:0], own: b.input.own, base: offset, held: -1}
	return b.decompress(f, startsRecord)
}

// StreamBytes is Stream for bytes in memory, which it does not copy.
func (b *Buffers) StreamBytes(f Format, data []byte, offset int64, startsRecord func([]byte) bool) Stream {
	b.input = input{buf: data, own: b.input.own, base: offset, held: -1, err: io.EOF}
	return b.decompress(f, startsRecord)
}

func (b *Buffers) decompress(f Format, startsRecord func([]byte) bool) Stream {
	if f.Compression == Plain {
		return &b.input
	}
	b.members = members{in: &b.input, compression: f.Compression, codec: b.codec(f), startsRecord: startsRecord, out: b.members.out}
	return &b.members
}

func (b *Buffers) codec(f Format) codec {
	switch f.Compression {
	case Zstd:
		return &zstdCodec{dictionary: f.Dictionary}
	case Bzip2:
		return &bzip2Codec{}
	}
	return &b.gzip
}

// Size is the memory that b holds.
func (b *Buffers) Size() int { return cap(b.input.own) + cap(b.members.out) }

// Preview decompresses as much of a file's head as fits in size bytes, with no
// regard for checksums. clean is false if it met damage or a cut first.
func Preview(c Compression, head []byte, size int) (text []byte, clean bool) {
	if c == Plain {
		return head[:min(size, len(head))], true
	}
	codec := new(Buffers).codec(Format{Compression: c})
	in := &input{buf: head, held: -1, err: io.EOF}
	text, n := make([]byte, size), 0
	for ended := true; ended && len(in.Bytes()) > 0; {
		added, err := 0, codec.begin(in)
		if err == nil {
			added, ended, err = codec.decode(in, text[n:], 0)
		}
		if n += added; err != nil {
			return text[:n], false
		}
	}
	return text[:n], true
}
