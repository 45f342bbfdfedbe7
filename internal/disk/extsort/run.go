package extsort

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"sort"

	"github.com/klauspost/compress/s2"
)

// A run is a sorted sequence of records at the end of a file:
//
//	block...   records
//	index      a block with a record for each block: its first key, and its size
//	trailer    the size of the index in 4 bytes, then the magic
//
// A block is S2-compressed and ends in its CRC-32. In it, a record is a key and
// a value, each after its length as a varint.
const (
	magic       = "TMR1"
	trailerSize = 4 + len(magic)

	// ScanBlock is the block size for a run that is read from end to end.
	ScanBlock = 128 << 10
	// SeekBlock is the block size for a run in which single keys are looked up.
	SeekBlock = 4 << 10
)

// ErrDamaged reports a run or a record that is not as it was written.
var ErrDamaged = errors.New("damaged work file")

// A RunWriter writes records, which must be added in order, as a run.
type RunWriter struct {
	w                    io.Writer
	blockSize            int
	block, packed, index []byte
}

// NewRunWriter starts a run at the current end of w.
func NewRunWriter(w io.Writer, blockSize int) *RunWriter {
	return &RunWriter{w: w, blockSize: blockSize}
}

// Add appends a record.
func (w *RunWriter) Add(r Record) error {
	if len(w.block) > SeekBlock && cap(w.block) < w.blockSize { // append would get there in small steps
		w.block = append(withRoom(nil, w.blockSize)[:0], w.block...)
	}
	if w.block = appendRecord(w.block, r); len(w.block) < w.blockSize {
		return nil
	}
	return w.flush()
}

// AddAll appends the records and ends the run.
func (w *RunWriter) AddAll(records iter.Seq2[Record, error]) error {
	for r, err := range records {
		if err == nil {
			err = w.Add(r)
		}
		if err != nil {
			return err
		}
	}
	return w.Close()
}

// Close ends the run. Nothing may follow it in the file.
func (w *RunWriter) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	end := pack(w.packed, w.index)
	end = binary.BigEndian.AppendUint32(end, uint32(len(end)))
	_, err := w.w.Write(append(end, magic...))
	return err
}

func (w *RunWriter) flush() error {
	if len(w.block) == 0 {
		return nil
	}
	w.packed = pack(w.packed, w.block)
	first, _ := cutRecord(w.block)
	w.index = appendRecord(w.index, Record{first.Key, binary.AppendUvarint(nil, uint64(len(w.packed)))})
	w.block = w.block[:0]
	_, err := w.w.Write(w.packed)
	return err
}

func pack(buf, block []byte) []byte {
	buf = s2.Encode(withRoom(buf, s2.MaxEncodedLen(len(block))+crc32.Size), block)
	return binary.BigEndian.AppendUint32(buf, crc32.ChecksumIEEE(buf))
}

// withRoom returns a buffer of the given size, whose content is undefined. A new
// one has room to spare, since each block is a little longer or shorter than the last.
func withRoom(buf []byte, size int) []byte {
	if size > cap(buf) {
		buf = make([]byte, size+min(size/2, ScanBlock))
	}
	return buf[:size]
}

func appendRecord(dst []byte, r Record) []byte {
	dst = append(binary.AppendUvarint(dst, uint64(len(r.Key))), r.Key...)
	return append(binary.AppendUvarint(dst, uint64(len(r.Value))), r.Value...)
}

// cutRecord trusts its input, which has passed a checksum or never left memory.
func cutRecord(data []byte) (r Record, rest []byte) {
	size, n := binary.Uvarint(data)
	r.Key, data = data[n:n+int(size)], data[n+int(size):]
	size, n = binary.Uvarint(data)
	r.Value = data[n : n+int(size)]
	return r, data[n+int(size):]
}

// A Section holds a run at its end.
type Section interface {
	io.ReaderAt
	Size() int64
}

// A File is a Section that is closed after use.
type File interface {
	Section
	io.Closer
}

// A Run reads a run. It is safe for concurrent use.
type Run struct {
	file      io.ReaderAt
	firstKeys [][]byte // of each block
	starts    []int64  // of each block, and then of the index
}

// OpenRun reads the index of the run that ends f.
func OpenRun(f Section) (*Run, error) {
	end := f.Size() - int64(trailerSize)
	var b blockBuffer
	if err := b.read(f, end, f.Size()); err != nil {
		return nil, err
	}
	if string(b.packed[4:]) != magic {
		return nil, fmt.Errorf("%w: it does not end in %q", ErrDamaged, magic)
	}
	indexStart := end - int64(binary.BigEndian.Uint32(b.packed))
	index, err := b.unpack(f, indexStart, end)
	if err != nil {
		return nil, err
	}
	run := &Run{file: f, starts: []int64{0}}
	var total int64
	for len(index) > 0 {
		var entry Record
		entry, index = cutRecord(index)
		size, _ := binary.Uvarint(entry.Value)
		total += int64(size)
		run.firstKeys, run.starts = append(run.firstKeys, entry.Key), append(run.starts, total)
	}
	for i := range run.starts {
		run.starts[i] += indexStart - total
	}
	return run, nil
}

// From yields the records in order, from the first whose key is at least key.
// Each is valid until the next.
func (r *Run) From(key []byte) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for c := r.from(key); ; {
			if record, err := c.next(); errors.Is(err, io.EOF) || !yield(record, err) || err != nil {
				return
			}
		}
	}
}

func (r *Run) from(key []byte) *runCursor {
	// Equal keys may begin in the block before the first that starts with one.
	after := sort.Search(len(r.firstKeys), func(i int) bool { return bytes.Compare(r.firstKeys[i], key) >= 0 })
	return &runCursor{run: r, nextBlock: max(after-1, 0), least: key}
}

type runCursor struct {
	run       *Run
	nextBlock int
	buffer    blockBuffer
	rest      []byte
	// least is the key to skip to, until it is reached.
	least []byte
}

func (c *runCursor) next() (Record, error) {
	r, err := c.step()
	for err == nil && c.least != nil && bytes.Compare(r.Key, c.least) < 0 {
		r, err = c.step()
	}
	c.least = nil
	return r, err
}

func (c *runCursor) step() (r Record, err error) {
	if len(c.rest) == 0 {
		if c.nextBlock == len(c.run.firstKeys) {
			return r, io.EOF
		}
		c.nextBlock++
		if c.rest, err = c.buffer.unpack(c.run.file, c.run.starts[c.nextBlock-1], c.run.starts[c.nextBlock]); err != nil {
			return r, err
		}
	}
	r, c.rest = cutRecord(c.rest)
	return r, nil
}

type blockBuffer struct{ packed, plain []byte }

func (b *blockBuffer) read(f io.ReaderAt, start, end int64) error {
	if start < 0 || end-start < crc32.Size {
		return fmt.Errorf("%w: it is too short", ErrDamaged)
	}
	b.packed = withRoom(b.packed, int(end-start))
	return ReadFull(f, b.packed, start)
}

// ReadFull fills p from a work file. One that ends too soon is damaged.
func ReadFull(f io.ReaderAt, p []byte, offset int64) error {
	switch n, err := f.ReadAt(p, offset); {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%w: it ends before offset %d", ErrDamaged, offset+int64(len(p)))
	default:
		return fmt.Errorf("reading a work file at offset %d: %w", offset, err)
	}
}

func (b *blockBuffer) unpack(f io.ReaderAt, start, end int64) (block []byte, err error) {
	if err := b.read(f, start, end); err != nil {
		return nil, err
	}
	data, sum := b.packed[:len(b.packed)-crc32.Size], b.packed[len(b.packed)-crc32.Size:]
	if crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(sum) {
		return nil, fmt.Errorf("%w: wrong checksum at offset %d", ErrDamaged, start)
	}
	size, err := s2.DecodedLen(data)
	if err != nil {
		return nil, err
	}
	b.plain, err = s2.Decode(withRoom(b.plain, size), data)
	return b.plain, err
}
