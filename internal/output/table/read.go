package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"reflect"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// Read yields the table's rows from the local output folder dir, holding only
// a few in memory. The caller owns each row. An error is the last value. No
// row comes from a part that fails its checksum.
//
// Every table lists sites in the same order, and keeps the rows of a site
// together. Within a site, posts are ordered by thread id and position, and
// threads by id.
func (t Table[R]) Read(dir string) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var none R
		written, err := writtenParts(dir)
		paths, listErr := Parts(dir, t.Name)
		if err = cmp.Or(err, listErr); err != nil {
			yield(none, err)
			return
		}
		for _, path := range paths {
			if err := written.verify(path); err != nil {
				yield(none, err)
				return
			}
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
	file, err := openFile(r, size, parquet.SkipPageIndex(true))
	if err != nil {
		return false, err
	}
	if file.NumRows() == 0 && len(file.RowGroups()) == 0 {
		return true, nil
	}
	rows, err := NewReader[R](file)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	batch := make([]R, batchRows)
	for left := file.NumRows(); ; {
		n, err := rows.Read(batch)
		if left -= int64(n); errors.Is(err, io.EOF) && left != 0 {
			return false, fmt.Errorf("%w: %d of its %d rows were read", errDamaged, file.NumRows()-left, file.NumRows())
		}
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

var errDamaged = errors.New("damaged Parquet file")

// survive is deferred around the library, which trusts what a file says of itself.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v", errDamaged, cause)
	}
}

func openFile(r io.ReaderAt, size int64, option parquet.FileOption) (_ *parquet.File, err error) {
	defer survive(&err)
	file, err := parquet.OpenFile(r, size, option, parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	// This codec is one bit from ours, and takes all memory on data that is not its own.
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			if chunk.MetaData.Codec == format.Lz4Raw {
				return nil, fmt.Errorf("%w: it claims LZ4, which Threadmill neither writes nor reads", errDamaged)
			}
		}
	}
	return file, nil
}

// OpenPart reads the footer of the part at path.
func OpenPart(path string) (*parquet.File, error) { return openPart(path, parquet.SkipPageIndex(true)) }

// OpenPartToSeek also reads the index of the part's pages.
func OpenPartToSeek(path string) (*parquet.File, error) {
	return openPart(path, parquet.SkipPageIndex(false))
}

func openPart(path string, option parquet.FileOption) (*parquet.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	file, err := openFile(reopened(path), info.Size(), option)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// reopened reads a file without keeping it open, since a table may have more
// parts than a process has descriptors.
type reopened string

func (path reopened) ReadAt(p []byte, offset int64) (int, error) {
	f, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return f.ReadAt(p, offset)
}

// A Reader reads the columns that R names from one part. Those that the part
// lacks, as one of an earlier release may, have their zero value.
type Reader[R any] struct {
	*parquet.GenericReader[R]
	missing []int // fields
}

// NewReader fails on a part whose columns do not fit R.
func NewReader[R any](file *parquet.File) (_ *Reader[R], err error) {
	defer survive(&err)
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
func (r *Reader[R]) Read(rows []R) (n int, err error) {
	defer survive(&err)
	clear(rows)
	n, err = r.GenericReader.Read(rows)
	// As of v0.32.1, the library may make up an element for a missing list.
	for _, field := range r.missing {
		for i := range n {
			reflect.ValueOf(&rows[i]).Elem().Field(field).SetZero()
		}
	}
	return n, err
}

// SeekToRow makes a row of the part the next to be read.
func (r *Reader[R]) SeekToRow(row int64) (err error) {
	defer survive(&err)
	return r.GenericReader.SeekToRow(row)
}
