package input

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/scan/fetch"
)

// parquetRows reads the list whose bytes stream gives from their start.
func (r *resolver) parquetRows(list string, stream io.Reader) rows {
	return func(yield func(row, error) bool) {
		var err error
		if fetch.IsURL(list) || r.pipes[list] != nil {
			err = r.readCopy(stream, yield)
		} else if file, openErr := r.openAt(list); openErr != nil {
			err = openErr
		} else {
			defer file.Close()
			err = readParquet(file, file.Size(), yield)
		}
		if err != nil {
			yield(row{}, err)
		}
	}
}

// readCopy reads a list from a copy on disk: a whole crawl's has gigabytes, and its footer comes last.
func (r *resolver) readCopy(stream io.Reader, yield func(row, error) bool) error {
	file, err := extsort.NewTempFile(r.spec.TempDir)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(file, stream); err != nil {
		return err
	}
	if err := file.Finish(); err != nil {
		return err
	}
	return readParquet(file, file.Size(), yield)
}

func readParquet(r io.ReaderAt, size int64, yield func(row, error) bool) (err error) {
	defer func() {
		if p := recover(); p != nil { // the library trusts the sizes that a file states
			err = fmt.Errorf("damaged Parquet file: %v", p)
		}
	}()
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	var columns []string
	for _, path := range file.Schema().Columns() {
		columns = append(columns, columnName(strings.Join(path, ".")))
	}
	if err := checkColumns(columns); err != nil {
		return err
	}
	reader := parquet.NewReader(file)
	defer reader.Close()
	buffer := make([]parquet.Row, 256)
	for number := 0; err == nil; {
		var n int
		n, err = reader.ReadRows(buffer)
		for _, values := range buffer[:n] {
			if number++; !yield(parquetRow(number, values, columns), nil) {
				return nil
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func parquetRow(number int, values parquet.Row, columns []string) row {
	w := row{number: number}
	for _, v := range values {
		switch column := columns[v.Column()]; {
		case v.IsNull() || !new(row).set(column, ""):
		case v.Kind() == parquet.Double:
			w.set(column, strconv.FormatFloat(v.Double(), 'f', -1, 64))
		default:
			w.set(column, v.String())
		}
	}
	return w
}
