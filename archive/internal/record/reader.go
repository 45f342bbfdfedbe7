// Package record finds the WARC and ARC records in a stream. It trusts a
// record's length only if the next record starts where that says, and after any
// fault it searches for the next record from just inside the bad one.
package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/threadmill/threadmill/archive/internal/message"
	"github.com/threadmill/threadmill/archive/internal/unpack"
)

const (
	// MaxBlock is the longest block that is held in memory.
	MaxBlock = message.MaxBody + message.MaxHeader
	// Separator ends a WARC record.
	Separator = "\r\n\r\n"
	// maxGap is the most line breaks that count as the end of a record.
	maxGap = 64
	// overlap keeps a first line whole when a search moves on to the next buffer.
	overlap = 32
)

// A Record is valid until the next call of Next.
type Record struct {
	Header
	Offset    int64
	Bytes     []byte // the header and the block
	Oversized bool   // the block is over MaxBlock, and Bytes holds only its start
	Stored    []byte // the record as the file stores it, if it can be read alone
	Gap       int    // the count of line-break bytes after the block
}

// Block returns the record's content.
func (r *Record) Block() []byte { return r.Bytes[r.Size:] }

// A Fault is a piece of the stream that was skipped.
type Fault struct {
	Offset int64
	URL    string
	Err    error
}

func (f *Fault) Error() string { return fmt.Sprintf("offset %d: %v", f.Offset, f.Err) }

// A Reader reads one stream.
type Reader struct {
	s      unpack.Stream
	record Record
	reads  int  // counts the calls that may have moved the stream's bytes
	inARC  bool // the latest header was ARC's, so a search looks for those
}

// NewReader reads s, which must have been opened with Starts.
func NewReader(s unpack.Stream) *Reader { return &Reader{s: s} }

// Next returns the next record. After a *Fault it can be called again; any other
// error is the stream's own, or io.EOF.
func (r *Reader) Next() (*Record, error) {
	if err := r.skipBlankLines(); err != nil {
		return nil, err
	}
	r.record = Record{Offset: r.s.Offset()}
	err := r.readHeader()
	switch {
	case err != nil:
	case r.record.Length > MaxBlock:
		err = r.skipBlock()
	default:
		err = r.readBlock()
	}
	if err != nil {
		return nil, err
	}
	return &r.record, nil
}

func (r *Reader) skipBlankLines() error {
	for {
		data := r.s.Bytes()
		blank := lineBreaks(data)
		r.s.Discard(blank)
		if blank < len(data) {
			return nil
		}
		if err := r.s.More(); err != nil {
			if damage, ok := errors.AsType[*unpack.Damage](err); ok {
				var h Header
				_ = h.Parse(damage.Head) // for the URL, if it got that far
				return &Fault{Offset: damage.Offset, URL: message.Unfold(h.URL), Err: damage.Err}
			}
			return err
		}
	}
}

func lineBreaks(data []byte) int {
	n := 0
	for n < len(data) && (data[n] == '\r' || data[n] == '\n') {
		n++
	}
	return n
}

// need buffers n bytes, or as many as belong with those that are there.
func (r *Reader) need(n int) error {
	for len(r.s.Bytes()) < n {
		r.reads++
		if err := r.s.More(); err == io.EOF { //nolint:errorlint // a wrapped EOF is a failed read
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readHeader() error {
	for {
		size := len(r.s.Bytes())
		fault := r.record.Parse(r.s.Bytes())
		if fault == nil {
			r.inARC = r.record.ARC
			return nil
		}
		if errors.Is(fault, message.ErrUnfinished) {
			if err := r.need(2 * size); err != nil {
				return err
			}
			if len(r.s.Bytes()) > size {
				continue
			}
			if fault = errJunk; Starts(r.s.Bytes()) {
				fault = errBrokenHeader
			}
		}
		// Only the fields before the next record are this one's.
		data := r.s.Bytes()
		if next := r.find(data[1:min(len(data), message.MaxHeader)]); next >= 0 {
			data = data[:1+next]
		}
		_ = r.record.Parse(data)
		return r.skipFault(fault, 1)
	}
}

func (r *Reader) readBlock() error {
	rec := &r.record
	size, reads := rec.Size+int(rec.Length), r.reads
	if err := r.needEnd(size); err != nil {
		return err
	}
	data := r.s.Bytes()
	if r.reads != reads {
		_ = rec.Parse(data) // the bytes may have moved
	}
	if len(data) < size || !r.endsWell(data[rec.Size:size], data[size:]) {
		return r.skipFault(r.wrongLength(), rec.Size-1)
	}
	rec.Bytes, rec.Gap = data[:size], lineBreaks(data[size:min(len(data), size+maxGap)])
	rec.Stored = r.s.Stored(size + rec.Gap)
	r.s.Discard(size + rec.Gap)
	return nil
}

// needEnd buffers size bytes and enough to see what follows them. It leaves the
// next member alone if this one ends with the record.
func (r *Reader) needEnd(size int) error {
	for {
		data := r.s.Bytes()
		if len(data) >= size+maxGap+maxStartLine || len(data) >= size && r.s.Sealed() && size+lineBreaks(data[size:]) == len(data) {
			return nil
		}
		if err := r.need(len(data) + 1); err != nil && len(data) < size+len(Separator) {
			return err
		}
		if len(r.s.Bytes()) == len(data) {
			return nil
		}
	}
}

// endsWell reports whether a block is followed by the end of the data or by a
// record. Junk after a proper separator is a fault of its own, unless the block
// holds another record's start and so has probably run on by chance.
func (r *Reader) endsWell(block, after []byte) bool {
	after = after[:min(len(after), maxGap+maxStartLine)]
	if next := after[lineBreaks(after):]; len(next) == 0 || Starts(next) {
		return true
	}
	separator := Separator
	if r.inARC {
		separator = "\n"
	}
	return bytes.HasPrefix(after, []byte(separator)) && r.find(block) < 0
}

func (r *Reader) wrongLength() error {
	return fmt.Errorf("record is cut short, or its length (%d) is wrong", r.record.Length)
}
