package find

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/threadmill/threadmill/internal/scan/input"
)

// The columns of an index. It must have the first four.
const (
	urlColumn       = "url"
	fileColumn      = "warc_filename"
	offsetColumn    = "warc_record_offset"
	lengthColumn    = "warc_record_length"
	statusColumn    = "fetch_status"
	typeColumn      = "content_mime_detected"
	languagesColumn = "content_languages"
	sortKeyColumn   = "url_surtkey"
)

// An index is one Parquet file, of which only the chunks that are asked for are read.
type index struct {
	*parquet.File
	sparse  input.Sparse
	columns map[string]int
	fetched map[[2]int]bool // by row group and column
}

func openIndex(sparse input.Sparse, n narrowing) (*index, error) {
	const footerGuess = 256 << 10
	file, err := parquet.OpenFile(sparse, sparse.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
		parquet.OptimisticRead(true), parquet.ReadBufferSize(footerGuess))
	if err != nil {
		return nil, err
	}
	x := &index{File: file, sparse: sparse, columns: map[string]int{}, fetched: map[[2]int]bool{}}
	for number, path := range file.Schema().Columns() {
		x.columns[strings.ToLower(strings.Join(path, "."))] = number
	}
	if missing := slices.DeleteFunc([]string{urlColumn, fileColumn, offsetColumn, lengthColumn}, x.has); len(missing) > 0 {
		return nil, fmt.Errorf("a URL index needs the column %s", strings.Join(missing, " and "))
	}
	if len(n.languages) > 0 && !x.has(languagesColumn) {
		return nil, fmt.Errorf("--lang needs the column %s, which Common Crawl has had since 2018-39", languagesColumn)
	}
	return x, nil
}

func (x *index) has(column string) bool {
	_, found := x.columns[column]
	return found
}

// mayHold reports whether a row group's bounds leave room for a wanted host.
func (x *index) mayHold(group int, n narrowing) bool {
	if !n.byHost() || !x.has(sortKeyColumn) {
		return true
	}
	bounds := x.Metadata().RowGroups[group].Columns[x.columns[sortKeyColumn]].MetaData.Statistics
	return len(bounds.MaxValue) == 0 || n.mayWant(string(bounds.MinValue), string(bounds.MaxValue))
}

// fetch gets a group's chunks of some columns, with one request for those that adjoin.
func (x *index) fetch(group int, columns []string) error {
	type span struct{ start, end int64 }
	var spans []span
	for _, name := range columns {
		if key := [2]int{group, x.columns[name]}; x.has(name) && !x.fetched[key] {
			x.fetched[key] = true
			chunk := x.Metadata().RowGroups[group].Columns[key[1]].MetaData
			start := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
			spans = append(spans, span{start, start + chunk.TotalCompressedSize})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	const maxGap = 1 << 10 // some writers put a chunk's metadata after it
	for i, s := range spans {
		if i+1 < len(spans) && spans[i+1].start-s.end <= maxGap {
			spans[i+1].start = s.start
		} else if err := x.sparse.Prefetch(s.start, s.end-s.start); err != nil {
			return err
		}
	}
	return nil
}

// eachRow calls visit with each row's values, which last until it returns. A column that the file lacks is NULL.
func (x *index) eachRow(ctx context.Context, group int, columns []string, visit func(values []parquet.Value) error) error {
	if err := x.fetch(group, columns); err != nil {
		return err
	}
	rowGroup, cursors := x.RowGroups()[group], make([]cursor, len(columns))
	for i, name := range columns {
		if x.has(name) {
			cursors[i].reader = parquet.NewColumnChunkValueReader(rowGroup.ColumnChunks()[x.columns[name]])
			defer cursors[i].reader.Close()
		}
	}
	values := make([]parquet.Value, len(columns))
	for row := range rowGroup.NumRows() {
		if row%cursorValues == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		for i := range cursors {
			if err := cursors[i].next(&values[i]); err != nil {
				return fmt.Errorf("row group %d, column %s: %w", group+1, columns[i], err)
			}
		}
		if err := visit(values); err != nil {
			return err
		}
	}
	return nil
}

const cursorValues = 512

// A cursor steps through a column's chunk.
type cursor struct {
	reader parquet.ColumnChunkValueReader
	buffer [cursorValues]parquet.Value
	rest   []parquet.Value
}

func (c *cursor) next(value *parquet.Value) error {
	if c.reader == nil {
		return nil
	}
	if len(c.rest) == 0 {
		n, err := c.reader.ReadValues(c.buffer[:])
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if n == 0 {
			return io.ErrUnexpectedEOF
		}
		c.rest = c.buffer[:n]
	}
	*value, c.rest = c.rest[0], c.rest[1:]
	return nil
}

func textOf(v parquet.Value) string {
	if v.Kind() != parquet.ByteArray {
		return ""
	}
	return string(v.ByteArray())
}

// numberOf also takes what a data frame or a CSV file makes of a whole number. It is -1 for anything else.
func numberOf(v parquet.Value) int64 {
	switch v.Kind() {
	case parquet.Int32:
		return int64(v.Int32())
	case parquet.Int64:
		return v.Int64()
	case parquet.Double:
		if whole := int64(v.Double()); float64(whole) == v.Double() {
			return whole
		}
	case parquet.ByteArray:
		if number, err := strconv.ParseInt(textOf(v), 10, 64); err == nil {
			return number
		}
	}
	return -1
}
