package table

import (
	"reflect"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/parquet-go/parquet-go"
)

// A column takes its values out of rows. parquet.GenericWriter would do that,
// but as of v0.32.1 it writes some NULLs of optional fields as "" or 0,
// depending on where they fall in a batch.
type column struct {
	parquet.LeafColumn
	// field is the row's field. In a list of structs, member is the element's,
	// and otherwise it is -1.
	field, member int
	pending       []parquet.Value
}

// columnsOf returns the columns of a row type, in the order of its schema.
func columnsOf(row reflect.Type, schema *parquet.Schema) []column {
	var columns []column
	paths := schema.Columns()
	add := func(field, member int) {
		leaf, _ := schema.Lookup(paths[len(columns)]...)
		columns = append(columns, column{LeafColumn: leaf, field: field, member: member})
	}
	for field := range row.NumField() {
		t := row.Field(field).Type
		if t.Kind() != reflect.Slice || t.Elem().Kind() != reflect.Struct {
			add(field, -1)
			continue
		}
		for member := range t.Elem().NumField() {
			add(field, member)
		}
	}
	return columns
}

// take adds the column's values in a row to pending, and returns about their size.
func (c *column) take(row reflect.Value) (size int) {
	field := row.Field(c.field)
	if c.MaxRepetitionLevel == 0 {
		return c.add(field, 0)
	}
	if field.Len() == 0 {
		c.pending = append(c.pending, parquet.NullValue().Level(0, 0, c.ColumnIndex))
	}
	for i := range field.Len() {
		element := field.Index(i)
		if c.member >= 0 {
			element = element.Field(c.member)
		}
		size += c.add(element, min(i, 1))
	}
	return size
}

func (c *column) add(v reflect.Value, repetition int) (size int) {
	optional := c.MaxDefinitionLevel > c.MaxRepetitionLevel
	if optional && v.IsZero() {
		c.pending = append(c.pending, parquet.NullValue().Level(repetition, c.MaxDefinitionLevel-1, c.ColumnIndex))
		return 1
	}
	value, size := valueOf(reflect.Indirect(v))
	c.pending = append(c.pending, value.Level(repetition, c.MaxDefinitionLevel, c.ColumnIndex))
	return size
}

func valueOf(v reflect.Value) (value parquet.Value, size int) {
	switch v.Kind() {
	case reflect.String:
		s := v.String()
		if !utf8.ValidString(s) {
			s = strings.ToValidUTF8(s, "\uFFFD")
		}
		// The library only reads the bytes.
		return parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(s), len(s))), 4 + len(s)
	case reflect.Bool:
		return parquet.BooleanValue(v.Bool()), 1
	case reflect.Int32:
		return parquet.Int32Value(int32(v.Int())), 4
	case reflect.Int64:
		return parquet.Int64Value(v.Int()), 8
	case reflect.Float64:
		return parquet.DoubleValue(v.Float()), 8
	}
	return parquet.Int64Value(v.Addr().Interface().(*time.Time).UnixMicro()), 8
}
