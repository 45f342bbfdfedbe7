package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/threadmill/threadmill/archive/internal/message"
	"github.com/threadmill/threadmill/archive/internal/record"
	"github.com/threadmill/threadmill/archive/internal/unpack"
)

// Responses yields the responses in a stream of any kind and compression. A
// WET or WAT file, or one of unknown kind, yields only an error that says so.
// A WACZ file is first copied to a temporary file, since its directory comes last.
func Responses(name string, r io.Reader) iter.Seq2[*Response, error] {
	return func(yield func(*Response, error) bool) {
		found, head, err := readLayout(name, r)
		if err != nil {
			yield(nil, err)
			return
		}
		whole := rejoin(head, r)
		s := newScan(name, yield)
		defer s.release()
		if found.kind == WACZ {
			s.spoolZip(whole, zipPlace{})
		} else {
			s.content(found, whole, 0)
		}
	}
}

// readLayout reads as much of r as it takes to know the file, or to refuse it.
func readLayout(name string, r io.Reader) (found layout, head []byte, err error) {
	var buffer bytes.Buffer
	for _, size := range []int{previewSize, SniffLen} {
		buffer.Grow(previewSize + bytes.MinRead)
		if _, err := buffer.ReadFrom(io.LimitReader(r, int64(size-buffer.Len()))); err != nil {
			return layout{}, nil, fmt.Errorf("%s: %w", name, err)
		}
		if found = sniff(buffer.Bytes()); buffer.Len() < size || found.kind != Unknown && found.kind != Empty {
			break
		}
	}
	return found, buffer.Bytes(), found.refusal(name)
}

// rejoin puts back what readLayout took from r.
func rejoin(head []byte, r io.Reader) io.Reader { return io.MultiReader(bytes.NewReader(head), r) }

// A scratch holds the memory that one reader uses again and again.
type scratch struct {
	buffers  unpack.Buffers
	bodies   message.BodyDecoder
	response Response
	packer   *gzip.Writer
	member   bytes.Buffer
	verbatim bool
}

// maxPooled keeps a rare huge record from pinning its memory. It leaves room for
// the 5 MiB pages of Common Crawl, for which a buffer would else be grown again and again.
const maxPooled = 32 << 20

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) release() {
	if s.buffers.Size()+s.bodies.Size()+s.member.Cap() <= maxPooled {
		scratches.Put(s)
	}
}

// pack compresses parts into one member, valid until the next call.
func (s *scratch) pack(parts ...[]byte) []byte {
	if s.packer == nil {
		s.packer, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only on a bad level
	}
	s.member.Reset()
	pack(s.packer, &s.member, parts...)
	return s.member.Bytes()
}

// A scan is one run of an iterator. Its methods return whether to go on.
type scan struct {
	*scratch
	file  string
	yield func(*Response, error) bool
	// inside is set within a compressed zip entry, whose records have no offsets of their own.
	inside bool
}

func newScan(file string, yield func(*Response, error) bool) *scan {
	return &scan{scratch: scratches.Get().(*scratch), file: file, yield: yield}
}

// content reads a whole file of known layout, which starts at offset.
func (s *scan) content(found layout, r io.Reader, offset int64) bool {
	stream := s.buffers.Stream(unpack.Format{Compression: found.compression}, r, offset, record.Starts)
	if found.kind == HTML || found.kind == MHTML {
		return s.savedPage(found.kind, stream)
	}
	return s.records(stream, offset)
}

// records reads a stream that starts at offset.
func (s *scan) records(stream unpack.Stream, offset int64) bool {
	for reader := record.NewReader(stream); ; {
		response, err := s.next(s.file, reader)
		damage, damaged := errors.AsType[*RecordError](err)
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a failed read
			return true
		case err != nil && !damaged:
			return s.fail(err)
		case s.inside && damaged:
			damage.Offset = offset
		case s.inside:
			response.Offset, response.Length = offset, 0
		}
		if !s.yield(response, err) {
			return false
		}
	}
}

// fail yields an error after which the file cannot be read.
func (s *scan) fail(err error) bool {
	s.yield(nil, fmt.Errorf("%s: %w", s.file, err))
	return false
}

// ErrNoResponse is the cause when a record that was asked for holds no response.
var ErrNoResponse = errors.New("the record holds no HTTP response")

// A Decoder reads single records, with buffers that it uses again. The zero
// value is ready; each goroutine needs its own.
type Decoder struct {
	// Verbatim leaves a copy from the Wayback Machine as it was served.
	Verbatim bool
	scratch  scratch
}

// Decode reads the first response in data, which is the result of Member or the
// bytes that an index names in a file. The response is valid until the next
// call, and may point into data. Any error is a *RecordError.
func (d *Decoder) Decode(file string, offset int64, data []byte) (*Response, error) {
	d.scratch.verbatim = d.Verbatim
	return d.scratch.decode(file, offset, data, nil)
}

func (s *scratch) decode(file string, offset int64, data, dictionary []byte) (*Response, error) {
	format := unpack.Format{Compression: unpack.Detect(data), Dictionary: dictionary}
	response, err := s.next(file, record.NewReader(s.buffers.StreamBytes(format, data, offset, record.Starts)))
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a failed read
		return nil, &RecordError{File: file, Offset: offset, Err: ErrNoResponse}
	}
	return response, err
}
