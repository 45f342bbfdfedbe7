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
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A source is a table whose row type is known only at run time.
type source struct {
	columns []column
	rows    func(*Selection) iter.Seq2[reflect.Value, error]
	parquet func(w io.Writer, groupBytes int) rowWriter
}

func newSource[R any](read func(*Selection) iter.Seq2[R, error]) source {
	rows := func(s *Selection) iter.Seq2[reflect.Value, error] {
		return func(yield func(reflect.Value, error) bool) {
			for row, err := range read(s) {
				if !yield(reflect.ValueOf(row), err) {
					return
				}
			}
		}
	}
	return source{columnsOf(reflect.TypeFor[R]()), rows, func(w io.Writer, groupBytes int) rowWriter {
		return parquetWriter[R]{newParquetWriter[R](w, groupBytes)}
	}}
}

// stored is the source of a table of the folder, whose rows under a filter are those of narrowed.
func stored[R any](t table.Table[R], narrowed func(*Selection) iter.Seq2[R, error]) source {
	return newSource(func(s *Selection) iter.Seq2[R, error] {
		if s.narrows() {
			return narrowed(s)
		}
		return t.Read(s.dir)
	})
}

// bySite is the source of a table that a filter narrows to what goes with the chosen threads.
func bySite[R any](t table.Table[R], place func(R) (site, threadID string)) source {
	return stored(t, func(s *Selection) iter.Seq2[R, error] { return alongside(s, t, place) })
}

const documentsTable, qaTable = "documents", "qa"

func sources() map[string]source {
	return map[string]source{
		table.Posts.Name:   stored(table.Posts, func(s *Selection) iter.Seq2[table.Post, error] { return s.postRows }),
		table.Threads.Name: stored(table.Threads, func(s *Selection) iter.Seq2[table.Thread, error] { return s.threadRows }),
		table.Boards.Name:  bySite(table.Boards, func(r table.Board) (string, string) { return r.Site, "" }),
		table.Flips.Name:   bySite(table.Flips, func(r table.Flip) (string, string) { return r.Site, r.ThreadID }),
		table.Pages.Name:   bySite(table.Pages, func(r table.Page) (string, string) { return r.Site, r.ThreadID }),
		table.Links.Name:   bySite(table.Links, func(r table.Link) (string, string) { return r.Site, "" }),
		table.Sites.Name:   bySite(table.Sites, func(r table.Site) (string, string) { return r.Site, "" }),
		table.Metrics.Name: bySite(table.Metrics, func(r table.Metric) (string, string) { return r.Site, "" }),
		table.Errors.Name:  bySite(table.Errors, func(r table.Error) (string, string) { return urls.Site(r.URL), "" }),
		documentsTable:     newSource(func(s *Selection) iter.Seq2[document, error] { return s.documents }),
		qaTable:            newSource(func(s *Selection) iter.Seq2[answer, error] { return s.answers }),
	}
}

// Tables lists the names that Table accepts.
func Tables() []string { return append(table.Names(), documentsTable, qaTable) }

// A rowWriter writes rows in one format. Close does not close what it writes to.
type rowWriter interface {
	Write(row reflect.Value) error
	Close() error
}

type parquetWriter[R any] struct{ *table.Writer[R] }

func (p parquetWriter[R]) Write(row reflect.Value) error { return p.Writer.Write(row.Interface().(R)) }

// Formats lists the formats that Table accepts.
func Formats() []string { return []string{"parquet", "arrow", "jsonl", "csv"} }

func newRowWriter(format string, w io.Writer, from source, batchBytes int) (rowWriter, error) {
	switch columns := from.columns; format {
	case "parquet":
		return from.parquet(w, batchBytes), nil
	case "arrow":
		return newArrowWriter(w, columns, batchBytes/2) // its buffers grow by doubling
	case "jsonl":
		return &jsonWriter{w: w, columns: columns}, nil
	case "csv":
		return newCSVWriter(w, columns)
	}
	return nil, fmt.Errorf("unknown format %q", format)
}

// Table writes one table, and returns its number of rows.
func (s *Selection) Table(ctx context.Context, w io.Writer, name, format string) (rows int64, err error) {
	if !slices.Contains(Tables(), name) {
		return 0, fmt.Errorf("unknown table %q; there are %s", name, strings.Join(Tables(), ", "))
	}
	from, buffered := sources()[name], bufio.NewWriterSize(w, 1<<16)
	to, err := newRowWriter(format, buffered, from, s.batchBytes())
	if err != nil {
		return 0, err
	}
	for row, err := range from.rows(s) {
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
