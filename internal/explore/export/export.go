// Package export writes the tables of an output folder in other formats. Every
// format streams: it holds a batch of rows, or one thread, in memory.
package export

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/output/table"
)

// A source is a table whose row type is known only at run time.
type source struct {
	columns []column
	rows    func(dir string) iter.Seq2[reflect.Value, error]
}

func newSource[R any](read func(dir string) iter.Seq2[R, error]) source {
	return source{columnsOf(reflect.TypeFor[R]()), func(dir string) iter.Seq2[reflect.Value, error] {
		return func(yield func(reflect.Value, error) bool) {
			for row, err := range read(dir) {
				if !yield(reflect.ValueOf(row), err) {
					return
				}
			}
		}
	}}
}

const documentsTable = "documents"

func sources() map[string]source {
	return map[string]source{
		table.Posts.Name: newSource(table.Posts.Read), table.Threads.Name: newSource(table.Threads.Read),
		table.Boards.Name: newSource(table.Boards.Read), table.Flips.Name: newSource(table.Flips.Read),
		table.Pages.Name: newSource(table.Pages.Read), table.Links.Name: newSource(table.Links.Read),
		table.Sites.Name: newSource(table.Sites.Read), table.Metrics.Name: newSource(table.Metrics.Read),
		table.Errors.Name: newSource(table.Errors.Read), documentsTable: newSource(readDocuments),
	}
}

// Tables lists the names that Table accepts.
func Tables() []string { return append(table.Names(), documentsTable) }

// A rowWriter writes rows in one format. Close does not close what it writes to.
type rowWriter interface {
	Write(row reflect.Value) error
	Close() error
}

// Formats lists the formats that Table accepts.
func Formats() []string { return []string{"arrow", "jsonl", "csv"} }

func newRowWriter(format string, w io.Writer, columns []column) (rowWriter, error) {
	switch format {
	case "arrow":
		return newArrowWriter(w, columns)
	case "jsonl":
		return &jsonWriter{w: w, columns: columns}, nil
	case "csv":
		return newCSVWriter(w, columns)
	}
	return nil, fmt.Errorf("unknown format %q", format)
}

// Table writes one table of the output folder dir, and returns its number of rows.
func Table(ctx context.Context, w io.Writer, dir, name, format string) (rows int64, err error) {
	if !slices.Contains(Tables(), name) {
		return 0, fmt.Errorf("unknown table %q; there are %s", name, strings.Join(Tables(), ", "))
	}
	from, buffered := sources()[name], bufio.NewWriterSize(w, 1<<16)
	to, err := newRowWriter(format, buffered, from.columns)
	if err != nil {
		return 0, err
	}
	for row, err := range from.rows(dir) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return rows, err
		}
		if err := to.Write(row); err != nil {
			return rows, err
		}
		rows++
	}
	return rows, cmp.Or(to.Close(), buffered.Flush())
}

// JSONLines writes rows of package table as Table does in the format jsonl, in
// one call of w.Write.
func JSONLines[R any](w io.Writer, rows []R) error {
	var lines jsonBuffer
	columns := columnsOf(reflect.TypeFor[R]())
	for _, row := range rows {
		lines.object(columns, reflect.ValueOf(row))
		lines.WriteByte('\n')
	}
	_, err := lines.WriteTo(w)
	return err
}
