package unpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	// A skippable frame has one of sixteen magic numbers, then its size. The
	// WARC-zstd standard keeps a file's dictionary in one at its start.
	skippableMagic      = 0x184d2a50
	dictionaryMagic     = 0x184d2a5d
	skippableHeaderSize = 8

	// maxDictionary is twice what that standard asks readers to accept.
	maxDictionary = 16 << 20
	// maxWindow is the zstd program's own default limit.
	maxWindow = 128 << 20

	blockHeaderSize = 3
	runLengthBlock  = 1
	checksumSize    = 4
)

func isSkippableFrame(data []byte) bool {
	return len(data) >= skippableHeaderSize && binary.LittleEndian.Uint32(data)&^15 == skippableMagic
}

// ReadDictionary returns the dictionary at the start of a zstd file, or nil if
// there is none that can be used. The error is that of r.
func ReadDictionary(r io.Reader) ([]byte, error) {
	in, z := &input{r: r, held: -1}, new(zstdCodec)
	if isSkippableFrame(in.need(skippableHeaderSize)) {
		_ = z.skipFrame(in) // whoever reads the start of the file reports the damage
	}
	return z.dictionary, in.failure()
}

type zstdCodec struct {
	dictionary []byte
	decoder    *zstd.Decoder
	skipped    bool // the current frame holds no data
}

func (z *zstdCodec) begin(in *input) error {
	head := in.need(zstd.HeaderMaxSize)
	if z.skipped = isSkippableFrame(head); z.skipped {
		return z.skipFrame(in)
	}
	if !bytes.HasPrefix(head, Zstd.Magic()) {
		return errNoMember
	}
	var header zstd.Header
	if err := header.Decode(head); err != nil {
		return err
	}
	if z.decoder == nil {
		// With one worker a decoder starts no goroutine, so it needs no Close.
		options := []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)}
		if z.dictionary != nil {
			options = append(options, zstd.WithDecoderDicts(z.dictionary))
		}
		var err error
		if z.decoder, err = zstd.NewReader(nil, options...); err != nil {
			return fmt.Errorf("%w: bad dictionary: %w", errUnsupported, err)
		}
	}
	return z.decoder.Reset(&frameReader{in: in, left: header.HeaderSize, checksum: header.HasCheckSum})
}

func (z *zstdCodec) skipFrame(in *input) error {
	magic, size := binary.LittleEndian.Uint32(in.Bytes()), binary.LittleEndian.Uint32(in.Bytes()[4:])
	if size > maxDictionary {
		return fmt.Errorf("%w: a skippable frame of %d bytes", errUnsupported, size)
	}
	in.Discard(skippableHeaderSize)
	content := in.need(int(size))
	if len(content) < int(size) {
		return io.ErrUnexpectedEOF
	}
	in.Discard(int(size))
	if magic != dictionaryMagic {
		return nil
	}
	return z.setDictionary(content[:size])
}

func (z *zstdCodec) setDictionary(content []byte) error {
	z.decoder = nil
	if !bytes.HasPrefix(content, Zstd.Magic()) {
		z.dictionary = bytes.Clone(content)
		return nil
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxDictionary))
	if err != nil {
		return err
	}
	defer decoder.Close()
	z.dictionary, err = decoder.DecodeAll(content, nil)
	return err
}

func (z *zstdCodec) decode(_ *input, out []byte, n int) (int, bool, error) {
	if z.skipped {
		return n, true, nil
	}
	n, ended, err := fill(z.decoder, out, n)
	if errors.Is(err, zstd.ErrUnknownDictionary) || errors.Is(err, zstd.ErrWindowSizeExceeded) {
		err = fmt.Errorf("%w: %w", errUnsupported, err)
	}
	return n, ended, err
}

// fill reads from r into out[n:], as a codec's decode does.
func fill(r io.Reader, out []byte, n int) (end int, ended bool, err error) {
	for n < len(out) && err == nil {
		var added int
		added, err = r.Read(out[n:])
		n += added
	}
	if err == io.EOF {
		return n, true, nil
	}
	return n, false, err
}

// A frameReader passes on one frame, which it measures by its block headers.
// Left to itself, a decoder would run on into the next.
type frameReader struct {
	in       *input
	left     int // bytes before the next block header
	last     bool
	checksum bool
}

func (f *frameReader) Read(p []byte) (int, error) {
	if f.left == 0 {
		if f.last {
			return 0, io.EOF
		}
		if err := f.measureBlock(); err != nil {
			return 0, err
		}
	}
	data := f.in.need(1)
	if len(data) == 0 {
		return 0, io.ErrUnexpectedEOF
	}
	n := copy(p, data[:min(len(data), f.left)])
	f.in.Discard(n)
	f.left -= n
	return n, nil
}

func (f *frameReader) measureBlock() error {
	data := f.in.need(blockHeaderSize)
	if len(data) < blockHeaderSize {
		return io.ErrUnexpectedEOF
	}
	header := int(data[0]) | int(data[1])<<8 | int(data[2])<<16
	f.last, f.left = header&1 != 0, blockHeaderSize+header>>3
	if header>>1&3 == runLengthBlock {
		f.left = blockHeaderSize + 1
	}
	if f.last && f.checksum {
		f.left += checksumSize
	}
	return nil
}
