package archive

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/threadmill/threadmill/archive/internal/record"
	"github.com/threadmill/threadmill/archive/internal/unpack"
)

// A File is an archive that can be read at any offset. Its methods may be
// called from several goroutines at once.
type File struct {
	name       string
	r          io.ReaderAt
	size       int64
	layout     layout
	dictionary []byte
}

// Open prepares the size bytes of r for reading. It refuses a WET or WAT file,
// and one of unknown kind.
func Open(name string, r io.ReaderAt, size int64) (*File, error) {
	f := &File{name: name, r: r, size: size}
	var err error
	if f.layout, _, err = readLayout(name, f.section(0, size)); err != nil {
		return nil, err
	}
	if f.layout.compression == unpack.Zstd {
		if f.dictionary, err = unpack.ReadDictionary(f.section(0, size)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return f, nil
}

func (f *File) section(start, end int64) io.Reader {
	return &exactReader{io.NewSectionReader(f.r, start, end-start), end - start}
}

var errShrunk = errors.New("the file is shorter than when it was opened")

// An exactReader keeps a file that ends too soon from passing for a whole one.
type exactReader struct {
	r    io.Reader
	left int64
}

func (e *exactReader) Read(p []byte) (int, error) {
	n, err := e.r.Read(p)
	if e.left -= int64(n); err == io.EOF && e.left > 0 {
		err = errShrunk
	}
	return n, err
}

// stream reads the bytes [start, end), where start is that of a record or member.
func (f *File) stream(s *scratch, start, end int64) unpack.Stream {
	format := unpack.Format{Compression: f.layout.compression, Dictionary: f.dictionary}
	return s.buffers.Stream(format, f.section(start, end), start, record.Starts)
}

// Range yields the responses that belong to the bytes [start, end). The cuts
// may fall anywhere: ranges that tile the file yield, between them, each
// response and each RecordError once. Each cut costs a short search, so ranges
// should be several megabytes long.
func (f *File) Range(start, end int64) iter.Seq2[*Response, error] {
	return func(yield func(*Response, error) bool) {
		s := newScan(f.name, yield)
		defer s.release()
		switch {
		case start >= end:
		case f.hasBoundaries():
			f.readBetween(s, start, end)
		case start > 0 || end <= 0:
		case f.layout.kind == WACZ:
			s.zip(f.r, f.size, zipPlace{})
		default:
			s.content(f.layout, f.section(0, f.size), 0)
		}
	}
}

// At reads the response with the given Offset and Length. The caller owns it.
func (f *File) At(offset, length int64) (*Response, error) {
	if offset < 0 || length <= 0 || length > min(f.size-offset, 2*record.MaxBlock) {
		return nil, &RecordError{File: f.name, Offset: offset, Err: fmt.Errorf("no record of %d bytes can be read there", length)}
	}
	data := make([]byte, length)
	if _, err := io.ReadFull(f.section(offset, offset+length), data); err != nil {
		return nil, fmt.Errorf("%s: offset %d: %w", f.name, offset, err)
	}
	return new(scratch).decode(f.name, offset, data, f.dictionary)
}
