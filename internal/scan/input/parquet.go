package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/threadmill/threadmill/internal/scan/fetch"
)

// maxRemoteParquet bounds the memory for a remote list, which is read whole. A
// query's result is far smaller, and a part of the index itself is larger.
const maxRemoteParquet = 256 << 20

// parquetRows reads the list whose bytes stream gives from their start.
func (r *resolver) parquetRows(list string, stream io.Reader) rows {
	return func(yield func(row, error) bool) {
		var err error
		if fetch.IsURL(list) || r.pipes[list] != nil {
			err = readRemoteParquet(stream, yield)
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

func readRemoteParquet(stream io.Reader, yield func(row, error) bool) error {
	data, err := io.ReadAll(io.LimitReader(stream, maxRemoteParquet+1))
	if err != nil {
		return err
	}
	if len(data) > maxRemoteParquet {
		return fmt.Errorf("a remote or piped Parquet list can have at most %d MiB: save it as a file first", maxRemoteParquet>>20)
	}
	return readParquet(bytes.NewReader(data), int64(len(data)), yield)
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
