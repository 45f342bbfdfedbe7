package unpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/threadmill/threadmill/archive/internal/inflate"
)

// Flags for the optional parts of a gzip header (RFC 1952).
const (
	hasHeaderCRC = 1 << (1 + iota)
	hasExtra
	hasName
	hasComment
	reservedFlags = 0xe0
)

const (
	gzipHeaderSize  = 10
	gzipTrailerSize = 8
	maxGzipString   = 4096 // a name or comment
)

var errChecksum = errors.New("checksum is wrong")

type gzipCodec struct {
	inflater  inflate.Decoder
	crc, size uint32
}

func (g *gzipCodec) begin(in *input) error {
	g.inflater.Reset()
	g.crc, g.size = 0, 0
	head := in.need(gzipHeaderSize)
	if !bytes.HasPrefix(head, Gzip.Magic()) {
		return errNoMember
	}
	if len(head) < gzipHeaderSize || head[3]&reservedFlags != 0 {
		return inflate.ErrCorrupt
	}
	flags, size := head[3], gzipHeaderSize
	if flags&hasExtra != 0 {
		if head = in.need(size + 2); len(head) < size+2 {
			return io.ErrUnexpectedEOF
		}
		size += 2 + int(binary.LittleEndian.Uint16(head[size:]))
	}
	for _, flag := range []byte{hasName, hasComment} {
		if flags&flag != 0 {
			head = in.need(size + maxGzipString)
			end := bytes.IndexByte(head[min(size, len(head)):min(size+maxGzipString, len(head))], 0)
			if end < 0 {
				return inflate.ErrCorrupt
			}
			size += end + 1
		}
	}
	if flags&hasHeaderCRC != 0 {
		size += 2
	}
	if len(in.need(size)) < size {
		return io.ErrUnexpectedEOF
	}
	in.Discard(size)
	return nil
}

func (g *gzipCodec) decode(in *input, out []byte, n int) (int, bool, error) {
	for {
		end, used, err := g.inflater.Inflate(out, n, in.Bytes())
		in.Discard(used)
		g.crc = updateCRC(g.crc, out[n:end])
		g.size += uint32(end - n)
		n = end
		switch {
		case err == nil:
			return n, true, g.checkTrailer(in)
		case errors.Is(err, inflate.ErrShortOutput):
			return n, false, nil
		case !errors.Is(err, inflate.ErrShortInput):
			return n, false, err
		case in.More() != nil:
			return n, false, io.ErrUnexpectedEOF
		}
	}
}

func (g *gzipCodec) checkTrailer(in *input) error {
	trailer := in.need(gzipTrailerSize)
	if len(trailer) < gzipTrailerSize {
		return io.ErrUnexpectedEOF
	}
	if binary.LittleEndian.Uint32(trailer) != g.crc || binary.LittleEndian.Uint32(trailer[4:]) != g.size {
		return errChecksum
	}
	in.Discard(gzipTrailerSize)
	return nil
}

// A Gunzipper decodes gzip data that is all in memory.
// The zero value is ready.
type Gunzipper struct{ codec gzipCodec }

// Gunzip decodes the members at the start of src into dst. The error is
// io.ErrShortBuffer if they do not fit, and io.ErrUnexpectedEOF if src is cut.
func (g *Gunzipper) Gunzip(dst, src []byte) (n int, err error) {
	in := &input{buf: src, held: -1, err: io.EOF}
	for {
		if err := g.codec.begin(in); err != nil {
			return n, err
		}
		added, ended, err := g.codec.decode(in, dst[n:], 0)
		n += added
		switch {
		case err != nil:
			return n, err
		case !ended:
			return n, io.ErrShortBuffer
		case Detect(in.Bytes()) != Gzip:
			return n, nil
		}
	}
}
