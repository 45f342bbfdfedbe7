package unpack

import (
	"bytes"
	"compress/bzip2"
	"io"
)

// A bzip2 stream starts with "BZh", a digit, and the mark of a block or of the end.
const (
	bzip2StartSize = 10
	bzip2BlockMark = "\x31\x41\x59\x26\x53\x59"
	bzip2EndMark   = "\x17\x72\x45\x38\x50\x90"
)

func isBzip2Start(data []byte) bool {
	if len(data) < bzip2StartSize || !bytes.HasPrefix(data, Bzip2.Magic()) {
		return false
	}
	mark := string(data[4:bzip2StartSize])
	return mark == bzip2BlockMark || mark == bzip2EndMark
}

type bzip2Codec struct{ decoder io.Reader }

func (b *bzip2Codec) begin(in *input) error {
	if !isBzip2Start(in.need(bzip2StartSize)) {
		return errNoMember
	}
	b.decoder = bzip2.NewReader(&bzip2Stream{in: in, start: in.Offset()})
	return nil
}

func (b *bzip2Codec) decode(_ *input, out []byte, n int) (int, bool, error) {
	return fill(b.decoder, out, n)
}

// A bzip2Stream ends where the next stream starts. Left to itself, a decoder
// would run on into that.
type bzip2Stream struct {
	in    *input
	start int64
}

func (s *bzip2Stream) ReadByte() (byte, error) {
	data := s.in.need(bzip2StartSize)
	if len(data) == 0 || data[0] == 'B' && s.in.Offset() > s.start && isBzip2Start(data) {
		return 0, io.EOF
	}
	s.in.Discard(1)
	return data[0], nil
}

func (s *bzip2Stream) Read(p []byte) (n int, err error) {
	for ; n < len(p); n++ {
		if p[n], err = s.ReadByte(); err != nil {
			break
		}
	}
	return n, err
}
