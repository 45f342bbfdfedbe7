package table

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// PartSuffix ends the name of every finished part.
const PartSuffix = ".parquet"

// Parts lists the paths of a table's parts in the local folder dir, in order.
func Parts(dir, name string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(dir, name))
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", name, err)
	}
	var paths []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), PartSuffix) {
			paths = append(paths, filepath.Join(dir, name, entry.Name()))
		}
	}
	return paths, nil
}

// Read yields the table's rows from the local output folder dir, holding only
// a few in memory. The caller owns each row. An error is the last value.
//
// Every table lists sites in the same order, and keeps the rows of a site
// together. Within a site, posts are ordered by thread id and position, and
// threads by id.
func (t Table[R]) Read(dir string) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var none R
		paths, err := Parts(dir, t.Name)
		if err != nil {
			yield(none, err)
			return
		}
		for _, path := range paths {
			more, err := readFile(path, func(row R) bool { return yield(row, nil) })
			if err != nil {
				yield(none, fmt.Errorf("%s: %w", path, err))
			}
			if err != nil || !more {
				return
			}
		}
	}
}

// ReadPart is like Read, for one part of the given size.
func (Table[R]) ReadPart(r io.ReaderAt, size int64) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		if _, err := readPart(r, size, func(row R) bool { return yield(row, nil) }); err != nil {
			var none R
			yield(none, err)
		}
	}
}

func readFile[R any](path string, yield func(R) bool) (more bool, err error) {
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return false, err
	}
	return readPart(f, info.Size(), yield)
}

func readPart[R any](r io.ReaderAt, size int64, yield func(R) bool) (more bool, err error) {
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return false, err
	}
	if file.NumRows() == 0 {
		return true, nil
	}
	rows, err := NewReader[R](file)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	batch := make([]R, batchRows)
	for {
		n, err := rows.Read(batch)
		for _, row := range batch[:n] {
			if !yield(row) {
				return false, nil
			}
		}
		if errors.Is(err, io.EOF) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
	}
}

// A Reader reads the columns that R names from one part. Those that the part
// lacks, as one of an earlier release may, have their zero value.
type Reader[R any] struct {
	*parquet.GenericReader[R]
	missing []int // fields
}

// NewReader fails on a part whose columns do not fit R.
func NewReader[R any](file *parquet.File) (*Reader[R], error) {
	schema := parquet.SchemaOf(new(R))
	if _, err := parquet.Convert(schema, file.Schema()); err != nil { // NewGenericReader would panic
		return nil, err
	}
	r := &Reader[R]{GenericReader: parquet.NewGenericReader[R](file)}
	for i, field := range schema.Fields() {
		if file.Root().Column(field.Name()) == nil {
			r.missing = append(r.missing, i)
		}
	}
	return r, nil
}

// Read fills rows, which share no memory with those of an earlier call.
func (r *Reader[R]) Read(rows []R) (int, error) {
	clear(rows)
	n, err := r.GenericReader.Read(rows)
	// As of v0.32.1, the library may make up an element for a missing list.
	for _, field := range r.missing {
		for i := range n {
			reflect.ValueOf(&rows[i]).Elem().Field(field).SetZero()
		}
	}
	return n, err
}
