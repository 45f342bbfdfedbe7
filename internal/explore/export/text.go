package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
	"time"

	"github.com/threadmill/threadmill/internal/text/spreadsheet"
)

// printable turns times into ISO 8601 text, with a Z only where the zone is known.
func printable(value any) any {
	switch v := value.(type) {
	case zonelessTime:
		return time.Time(v).Format("2006-01-02T15:04:05.999999")
	case time.Time:
		return v.UTC().Format("2006-01-02T15:04:05.999999Z")
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil // JSON has no such numbers
		}
	}
	return value
}

// A jsonBuffer builds JSON whose keys are in the order of the columns.
type jsonBuffer struct {
	bytes.Buffer
	encoder *json.Encoder
}

func (b *jsonBuffer) value(c column, v reflect.Value) {
	switch {
	case c.isNull(v):
		b.WriteString("null")
	case c.fields != nil:
		b.object(c.fields, v)
	case c.element != nil:
		b.WriteByte('[')
		for i := range v.Len() {
			b.comma(i)
			b.value(*c.element, v.Index(i))
		}
		b.WriteByte(']')
	default:
		b.scalar(printable(c.scalar(v)))
	}
}

func (b *jsonBuffer) object(columns []column, row reflect.Value) {
	b.WriteByte('{')
	for i, c := range columns {
		b.comma(i)
		b.WriteString(`"` + c.name + `":`)
		b.value(c, row.Field(c.index))
	}
	b.WriteByte('}')
}

func (b *jsonBuffer) comma(i int) {
	if i > 0 {
		b.WriteByte(',')
	}
}

func (b *jsonBuffer) scalar(value any) {
	if b.encoder == nil {
		b.encoder = json.NewEncoder(&b.Buffer)
		b.encoder.SetEscapeHTML(false)
	}
	// Some readers split lines at U+0085 too, which the encoder leaves bare.
	const nextLine = "\u0085"
	start := b.Len()
	_ = b.encoder.Encode(value) // strings, finite numbers and booleans cannot fail
	b.Truncate(b.Len() - len("\n"))
	if encoded := b.Bytes()[start:]; bytes.Contains(encoded, []byte(nextLine)) {
		encoded = bytes.ReplaceAll(encoded, []byte(nextLine), []byte(`\u0085`))
		b.Truncate(start)
		b.Write(encoded)
	}
}

type jsonWriter struct {
	w       io.Writer
	columns []column
	line    jsonBuffer
}

func (j *jsonWriter) Write(row reflect.Value) error {
	j.line.object(j.columns, row)
	j.line.WriteByte('\n')
	_, err := j.line.WriteTo(j.w)
	return err
}

func (*jsonWriter) Close() error { return nil }

type csvWriter struct {
	w       *csv.Writer
	columns []column
	cells   []string
}

func newCSVWriter(w io.Writer, columns []column) (*csvWriter, error) {
	// Without a byte order mark, Excel reads UTF-8 as the system's code page.
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return nil, err
	}
	c := &csvWriter{w: csv.NewWriter(w), columns: columns}
	for _, column := range columns {
		c.cells = append(c.cells, column.name)
	}
	return c, c.w.Write(c.cells)
}

func (c *csvWriter) Write(row reflect.Value) error {
	for i, column := range c.columns {
		c.cells[i] = cell(column, row.Field(column.index))
	}
	return c.w.Write(c.cells)
}

func (c *csvWriter) Close() error {
	c.w.Flush()
	return c.w.Error()
}

func cell(c column, v reflect.Value) string {
	if c.isNull(v) {
		return ""
	}
	if c.element != nil {
		var list jsonBuffer
		list.value(c, v)
		return list.String()
	}
	switch value := printable(c.scalar(v)).(type) {
	case nil:
		return ""
	case string:
		return spreadsheet.Defuse(value)
	default:
		return fmt.Sprint(value)
	}
}
