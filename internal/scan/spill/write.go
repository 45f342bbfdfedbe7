package spill

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/output/table"
)

// A Writer writes one spill file.
type Writer struct {
	out        counted
	errors     uint64
	index      *extsort.Sorter
	key, value []byte
}

type counted struct {
	w    io.Writer
	size int64
}

func (c *counted) Write(p []byte) (int, error) {
	c.size += int64(len(p))
	return c.w.Write(p)
}

// NewWriter starts a spill file on w, and sorts its index with the given
// Sorter, which stays the caller's to close.
func NewWriter(w io.Writer, index *extsort.Sorter) *Writer {
	return &Writer{out: counted{w: w}, index: index}
}

// Add records a response, and stores its gzip member unless that is nil.
func (w *Writer) Add(c Capture, member []byte) error {
	w.key = c.appendKey(w.key[:0])
	return w.add(w.key, c, member)
}

func (w *Writer) add(key []byte, c Capture, member []byte) error {
	if len(member) > 0 {
		c.memberOffset, c.memberSize, c.memberSum = w.out.size, int64(len(member)), crc32.ChecksumIEEE(member)
		if _, err := w.out.Write(member); err != nil {
			return err
		}
	}
	w.value = extsort.Append(w.value[:0], &c, captureLayout)
	return w.index.Add(key, w.value)
}

// AddError records a piece of input that was lost.
func (w *Writer) AddError(e table.Error) error {
	w.errors++
	return w.addJSON(binary.BigEndian.AppendUint64([]byte{errorKind}, w.errors), e)
}

// Finish writes the unit's counts and the index.
func (w *Writer) Finish(counts map[string]int64) error {
	if err := w.addJSON([]byte{countsKind}, counts); err != nil {
		return err
	}
	return w.writeIndex()
}

// writeIndex leaves the index empty.
func (w *Writer) writeIndex() error {
	defer w.index.Close()
	return extsort.NewRunWriter(&w.out, extsort.ScanBlock).AddAll(w.index.Sorted())
}

func (w *Writer) addJSON(key []byte, v any) error {
	value, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return w.index.Add(key, value)
}
