// Package table is the one definition of an output folder: a struct for each
// table, its Parquet parts, the manifest and load.sql.
//
// In a column tagged optional, the zero value is NULL. Where zero is a real
// value, as in a count, the field is a pointer.
package table

import (
	"time"

	"github.com/parquet-go/parquet-go"
)

// A Table is a table whose rows have type R. To read only some columns, name
// the same table with a narrower struct.
type Table[R any] struct {
	// Name is also the name of the folder that holds the parts.
	Name string
}

// The tables of an output folder.
var (
	Posts   = Table[Post]{"posts"}
	Threads = Table[Thread]{"threads"}
	Boards  = Table[Board]{"boards"}
	Flips   = Table[Flip]{"flips"}
	Pages   = Table[Page]{"pages"}
	Links   = Table[Link]{"links"}
	Sites   = Table[Site]{"sites"}
	Metrics = Table[Metric]{"metrics"}
	Errors  = Table[Error]{"errors"}
)

// Names lists every table.
func Names() []string {
	return []string{
		Posts.Name, Threads.Name, Boards.Name, Flips.Name, Pages.Name,
		Links.Name, Sites.Name, Metrics.Name, Errors.Name,
	}
}

// Schema describes the table's columns.
func (Table[R]) Schema() *parquet.Schema { return parquet.SchemaOf(new(R)) }

// Micros encodes t for a column of timestamps without zone.
func Micros(t time.Time) *int64 { return new(t.UTC().UnixMicro()) }

// Time decodes a timestamp without zone. The result is labelled UTC.
func Time(micros int64) time.Time { return time.UnixMicro(micros).UTC() }
