package spill

import (
	"encoding/binary"
	"encoding/json"
	"io"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/output/table"
)

// A Writer writes one spill file.
type Writer struct {
	w          io.Writer
	offset     int64
	errors     uint64
	index      *extsort.Sorter
	key, value []byte
}

// NewWriter starts a spill file on w, and sorts its index with the given
// Sorter, which stays the caller's to close.
func NewWriter(w io.Writer, index *extsort.Sorter) *Writer { return &Writer{w: w, index: index} }

// Add records a response, and stores its gzip member unless that is nil.
func (w *Writer) Add(c Capture, member []byte) error {
	if len(member) > 0 {
		if _, err := w.w.Write(member); err != nil {
			return err
		}
		c.memberOffset, c.memberSize = w.offset, int64(len(member))
		w.offset += c.memberSize
	}
	w.key, w.value = c.appendKey(w.key[:0]), extsort.Append(w.value[:0], &c, captureLayout)
	return w.index.Add(w.key, w.value)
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
	return extsort.NewRunWriter(w.w, extsort.ScanBlock).AddAll(w.index.Sorted())
}

func (w *Writer) addJSON(key []byte, v any) error {
	value, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return w.index.Add(key, value)
}
