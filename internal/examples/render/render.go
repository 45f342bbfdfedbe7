// Package render prints extracted tuples as JSON Lines, CSV, HTML or Compact
// HTML. Nothing that it prints can run: pages are untrusted.
package render

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/examples"
	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/internal/text/spreadsheet"
	"github.com/threadmill/threadmill/tree"
)

// Formats lists the formats for a message, the default first.
const Formats = "jsonl, csv, html, chtml"

// A Writer prints the tuples of one page after another.
type Writer struct {
	out     *bufio.Writer // it keeps the first error, so single writes go unchecked
	format  format
	fields  []string
	columns []int // the place of each field in a tuple
}

// A format prints tuples that hold the chosen fields only.
type format interface {
	begin(out *bufio.Writer, fields []string)
	page(out *bufio.Writer, fields []string, name string, p *tree.Page, tuples []locate.Tuple)
	end(out *bufio.Writer)
}

// NewWriter prints the chosen fields, or all if none is chosen. Its errors are
// mistakes in the arguments.
func NewWriter(out io.Writer, formatName string, all, chosen []string) (*Writer, error) {
	formats := map[string]format{"jsonl": jsonLines{}, "csv": csvRows{}, "html": fullHTML(), "chtml": compactHTML()}
	w := &Writer{out: bufio.NewWriter(out), format: formats[strings.ToLower(formatName)]}
	if w.format == nil {
		return nil, fmt.Errorf("unknown format %q; the formats are %s", formatName, Formats)
	}
	if len(chosen) == 0 {
		chosen = all
	}
	for _, name := range chosen {
		name = strings.TrimSpace(name)
		switch column := slices.Index(all, name); {
		case name == examples.PageField || slices.Contains(w.fields, name):
		case column < 0:
			return nil, fmt.Errorf("the wrapper has no field %q; its fields are %s", name, strings.Join(all, ", "))
		default:
			w.fields, w.columns = append(w.fields, name), append(w.columns, column)
		}
	}
	w.format.begin(w.out, w.fields)
	return w, nil
}

// Write prints a page's tuples under the given name. A tuple that lacks all the
// chosen fields is printed too, so that every choice gives the same rows.
func (w *Writer) Write(name string, p *tree.Page, tuples []locate.Tuple) error {
	if len(tuples) == 0 {
		return nil
	}
	chosen := make([]locate.Tuple, len(tuples))
	for i, tuple := range tuples {
		for _, column := range w.columns {
			chosen[i] = append(chosen[i], tuple[column])
		}
	}
	w.format.page(w.out, w.fields, name, p, chosen)
	return w.out.Flush()
}

// Close ends the output.
func (w *Writer) Close() error {
	w.format.end(w.out)
	return w.out.Flush()
}

type jsonLines struct{}

func (jsonLines) begin(*bufio.Writer, []string) {}
func (jsonLines) end(*bufio.Writer)             {}

func (jsonLines) page(out *bufio.Writer, fields []string, name string, _ *tree.Page, tuples []locate.Tuple) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	quote := func(text string) string {
		buffer.Reset()
		_ = encoder.Encode(text) // a string cannot fail
		return strings.TrimSuffix(buffer.String(), "\n")
	}
	for _, tuple := range tuples {
		fmt.Fprint(out, "{")
		for i, value := range tuple {
			text := "null"
			if value.Text != "" {
				text = quote(value.Text)
			}
			fmt.Fprintf(out, "%s:%s,", quote(fields[i]), text)
		}
		fmt.Fprintf(out, "%q:%s}\n", examples.PageField, quote(name))
	}
}

type csvRows struct{}

func (csvRows) begin(out *bufio.Writer, fields []string) {
	writeRow(out, append(slices.Clone(fields), examples.PageField))
}

func (csvRows) end(*bufio.Writer) {}

func (csvRows) page(out *bufio.Writer, _ []string, name string, _ *tree.Page, tuples []locate.Tuple) {
	for _, tuple := range tuples {
		var cells []string
		for _, value := range tuple {
			cells = append(cells, value.Text)
		}
		writeRow(out, append(cells, name))
	}
}

func writeRow(out *bufio.Writer, cells []string) {
	for i := range cells {
		cells[i] = spreadsheet.Defuse(cells[i])
	}
	_ = csv.NewWriter(out).Write(cells) // writes straight into out, which keeps any error
}
