package table

import (
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
)

const (
	// batchRows is how many rows go to the Parquet writer in one call, which
	// costs about as much as a row.
	batchRows = 64
	// groupBytes bounds a row group before compression. A writer holds its
	// current group in memory.
	groupBytes = 32 << 20
	// pageBytes is the size of a column page, and so of each column's buffer.
	pageBytes = 128 << 10
)

// A Writer writes one zstd Parquet part. It is not safe for concurrent use.
type Writer[R any] struct {
	file    *parquet.GenericWriter[R]
	batch   []R
	pending int // bytes in the current row group
}

// NewWriter starts a part on w.
func (Table[R]) NewWriter(w io.Writer) *Writer[R] {
	file := parquet.NewGenericWriter[R](w,
		parquet.Compression(zstdCodec{}),
		parquet.PageBufferSize(pageBytes),
		parquet.WriteBufferSize(0),
		parquet.DataPageStatistics(false),
		parquet.SkipPageBounds("text"),
		parquet.SkipPageBounds("html"),
		parquet.SkipPageBounds("signature"),
		parquet.SkipPageBounds("model"),
		parquet.SkipPageBounds("quotes", "list", "element", "text"),
	)
	return &Writer[R]{file: file}
}

// Write adds a row. Invalid UTF-8 is replaced, in the row's slices too, since
// one bad byte makes DuckDB refuse the file.
func (w *Writer[R]) Write(row R) error {
	w.batch = append(w.batch, row)
	w.pending += repairStrings(reflect.ValueOf(&w.batch[len(w.batch)-1]).Elem())
	if len(w.batch) < batchRows && w.pending < groupBytes {
		return nil
	}
	if err := w.writeBatch(); err != nil || w.pending < groupBytes {
		return err
	}
	w.pending = 0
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
	_, err := w.file.Write(w.batch)
	clear(w.batch)
	w.batch = w.batch[:0]
	return err
}

// repairStrings makes each string in v valid UTF-8, and returns about how many
// bytes v holds.
func repairStrings(v reflect.Value) (size int) {
	switch v.Kind() {
	case reflect.String:
		s := v.String()
		if !utf8.ValidString(s) {
			v.SetString(strings.ToValidUTF8(s, "\uFFFD"))
		}
		size = len(s)
	case reflect.Struct:
		for i := range v.NumField() {
			size += repairStrings(v.Field(i))
		}
	case reflect.Slice:
		for i := range v.Len() {
			size += repairStrings(v.Index(i))
		}
	}
	return size + 4
}
