package export

import (
	"reflect"
	"strings"
	"time"

	"github.com/threadmill/threadmill/internal/output/table"
)

// A column is one field of a row struct, as its parquet tag describes it. The
// structs of package table thus remain the one definition of every table.
type column struct {
	name       string
	index      int
	goType     reflect.Type // without the pointer
	nullable   bool
	zeroIsNull bool
	zoneless   bool     // an int64 that is a timestamp without zone
	element    *column  // of a list
	fields     []column // of a struct
}

// A zonelessTime is a time as a page showed it.
type zonelessTime time.Time

func columnsOf(row reflect.Type) []column {
	var columns []column
	for field := range row.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("parquet"), ",")
		c := newColumn(field.Type, options)
		c.name, c.index = name, field.Index[0]
		columns = append(columns, c)
	}
	return columns
}

func newColumn(t reflect.Type, options string) column {
	c := column{goType: t, zeroIsNull: strings.Contains(options, "optional"), zoneless: strings.Contains(options, ":local")}
	if c.nullable = c.zeroIsNull; t.Kind() == reflect.Pointer {
		c.goType, c.nullable = t.Elem(), true
	}
	if t.Kind() == reflect.Slice {
		c.element = new(newColumn(t.Elem(), ""))
	} else if c.goType.Kind() == reflect.Struct && c.goType != reflect.TypeFor[time.Time]() {
		c.fields = columnsOf(c.goType)
	}
	return c
}

func (c column) isNull(v reflect.Value) bool {
	return c.zeroIsNull && v.IsZero() || v.Kind() == reflect.Pointer && v.IsNil()
}

// scalar returns a value that is neither NULL, a list nor a struct.
func (c column) scalar(v reflect.Value) any {
	if v = reflect.Indirect(v); c.zoneless {
		return zonelessTime(table.Time(v.Int()))
	}
	return v.Interface()
}
