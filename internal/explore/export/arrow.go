package export

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// A record batch ends at batchRows rows or at its writer's maxSize of text, which
// bounds memory and keeps far from the 2 GiB that a string column can hold.
const batchRows = 1 << 16

type arrowWriter struct {
	file                *ipc.FileWriter
	batch               *array.RecordBuilder
	columns             []column
	rows, size, maxSize int
}

func newArrowWriter(w io.Writer, columns []column, maxSize int) (*arrowWriter, error) {
	schema := arrow.NewSchema(arrowFields(columns), nil)
	file, err := ipc.NewFileWriter(&teller{w: w}, ipc.WithSchema(schema))
	return &arrowWriter{file: file, batch: array.NewRecordBuilder(memory.DefaultAllocator, schema), columns: columns, maxSize: maxSize}, err
}

// A teller counts what is written. It lets Arrow's writer use a pipe: that asks for a Seeker, but only to
// learn its position.
type teller struct {
	w        io.Writer
	position int64
}

func (t *teller) Write(p []byte) (int, error) {
	n, err := t.w.Write(p)
	t.position += int64(n)
	return n, err
}

func (t *teller) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return t.position, nil
}

func arrowFields(columns []column) []arrow.Field {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{Name: c.name, Type: arrowType(c), Nullable: c.nullable}
	}
	return fields
}

func arrowType(c column) arrow.DataType {
	switch {
	case c.element != nil:
		return arrow.ListOf(arrowType(*c.element))
	case c.fields != nil:
		return arrow.StructOf(arrowFields(c.fields)...)
	case c.zoneless:
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	}
	switch reflect.Zero(c.goType).Interface().(type) {
	case time.Time:
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	case string:
		return arrow.BinaryTypes.String
	case bool:
		return arrow.FixedWidthTypes.Boolean
	case int32:
		return arrow.PrimitiveTypes.Int32
	case int64:
		return arrow.PrimitiveTypes.Int64
	case float64:
		return arrow.PrimitiveTypes.Float64
	}
	// A test exports every table, so a new type of column is caught there.
	panic(fmt.Sprintf("column %s: no Arrow type for %s", c.name, c.goType))
}

func (a *arrowWriter) Write(row reflect.Value) error {
	for i, c := range a.columns {
		a.append(a.batch.Field(i), c, row.Field(c.index))
	}
	if a.rows++; a.rows < batchRows && a.size < a.maxSize {
		return nil
	}
	return a.flush()
}

func (a *arrowWriter) append(to array.Builder, c column, v reflect.Value) {
	if c.isNull(v) {
		to.AppendNull()
		return
	}
	switch v = reflect.Indirect(v); b := to.(type) {
	case *array.ListBuilder:
		b.Append(true)
		for i := range v.Len() {
			a.append(b.ValueBuilder(), *c.element, v.Index(i))
		}
	case *array.StructBuilder:
		b.Append(true)
		for i, field := range c.fields {
			a.append(b.FieldBuilder(i), field, v.Field(field.index))
		}
	case *array.TimestampBuilder:
		if t, zoned := v.Interface().(time.Time); zoned {
			b.Append(arrow.Timestamp(t.UnixMicro()))
		} else {
			b.Append(arrow.Timestamp(v.Int()))
		}
	case *array.StringBuilder:
		b.Append(v.String())
		a.size += v.Len()
	case *array.BooleanBuilder:
		b.Append(v.Bool())
	case *array.Int32Builder:
		b.Append(int32(v.Int()))
	case *array.Int64Builder:
		b.Append(v.Int())
	case *array.Float64Builder:
		b.Append(v.Float())
	}
}

func (a *arrowWriter) flush() error {
	if a.rows == 0 {
		return nil
	}
	record := a.batch.NewRecord()
	defer record.Release()
	a.rows, a.size = 0, 0
	return a.file.Write(record)
}

func (a *arrowWriter) Close() error {
	defer a.batch.Release()
	if err := a.flush(); err != nil {
		return err
	}
	return a.file.Close()
}
