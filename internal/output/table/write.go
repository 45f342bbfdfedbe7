package table

import (
	"io"
	"reflect"

	"github.com/parquet-go/parquet-go"
)

const (
	// batchRows is how many rows go to the library in one call, which costs
	// about as much as a row.
	batchRows = 64
	// groupBytes is the default of Writer.GroupBytes.
	groupBytes = 32 << 20
	// pageBytes is the size of a column page, and so of each column's buffer.
	pageBytes = 128 << 10
)

// A Writer writes one zstd Parquet part. It is not safe for concurrent use.
type Writer[R any] struct {
	// GroupBytes bounds a row group before compression. A writer holds its
	// current group in memory.
	GroupBytes int

	file    *parquet.GenericWriter[any]
	columns []column
	row     R   // a place for reflection that needs no allocation
	batched int // rows that the columns hold
	grouped int // bytes in the current row group
}

// NewWriter starts a part on w.
func (t Table[R]) NewWriter(w io.Writer) *Writer[R] {
	schema := t.Schema()
	file := parquet.NewGenericWriter[any](w, schema,
		parquet.Compression(zstdCodec{}),
		parquet.PageBufferSize(pageBytes),
		parquet.WriteBufferSize(0),
		parquet.DataPageStatistics(false),
	)
	return &Writer[R]{GroupBytes: groupBytes, file: file, columns: columnsOf(reflect.TypeFor[R](), schema)}
}

// Write adds a row. Invalid UTF-8 is replaced, since one bad byte makes DuckDB
// refuse the file.
func (w *Writer[R]) Write(row R) error {
	w.row = row
	fields := reflect.ValueOf(&w.row).Elem()
	for i := range w.columns {
		w.grouped += w.columns[i].take(fields)
	}
	if w.batched++; w.batched < batchRows && w.grouped < w.GroupBytes {
		return nil
	}
	if err := w.writeBatch(); err != nil || w.grouped < w.GroupBytes {
		return err
	}
	w.grouped = 0
	return w.file.Flush()
}

// Close ends the part. It does not close the underlying writer.
func (w *Writer[R]) Close() error {
	if err := w.writeBatch(); err != nil {
		return err
	}
	return w.file.Close()
}

func (w *Writer[R]) writeBatch() error {
	if w.batched == 0 {
		return nil
	}
	w.batched = 0
	for i, writer := range w.file.ColumnWriters() {
		c := &w.columns[i]
		if _, err := writer.WriteRowValues(c.pending); err != nil {
			return err
		}
		clear(c.pending)
		c.pending = c.pending[:0]
	}
	return nil
}
