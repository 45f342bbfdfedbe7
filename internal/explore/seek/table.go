// Package seek reads parts of an output folder without reading all of it.
//
// The tables are sorted, and Parquet can seek to a row, so a binary search
// finds the rows of a site or a thread. No index has to be built first.
package seek

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"

	"github.com/threadmill/threadmill/internal/output/table"
)

// A Range is the rows [Start, End) of a table, counted across its parts.
type Range struct{ Start, End int64 }

// Len returns the number of rows.
func (r Range) Len() int64 { return r.End - r.Start }

// Slice returns at most n rows of the range, after skipping some.
func (r Range) Slice(skip, n int64) Range {
	start := r.Start + min(skip, r.Len())
	return Range{start, min(start+n, r.End)}
}

// A Table gives access to one table by row number. It is safe for concurrent use.
type Table struct {
	parts func() ([]part, error)
}

type part struct {
	path string
	rows Range
	file func() (*parquet.File, error)
}

func newTable(dir, name string) *Table {
	return &Table{sync.OnceValues(func() ([]part, error) {
		paths, err := table.Parts(dir, name)
		if err != nil {
			return nil, err
		}
		var parts []part
		var next int64
		for _, path := range paths {
			footer, err := table.OpenPart(path)
			if err != nil {
				return nil, err
			}
			rows := Range{next, next + footer.NumRows()}
			parts = append(parts, part{path, rows, sync.OnceValues(func() (*parquet.File, error) { return table.OpenPartToSeek(path) })})
			next = rows.End
		}
		return parts, nil
	})}
}

// All returns the range of every row.
func (t *Table) All() (Range, error) {
	parts, err := t.parts()
	if len(parts) == 0 {
		return Range{}, err
	}
	return Range{0, parts[len(parts)-1].rows.End}, nil
}

// Rows yields the rows in a range. Only the columns that R names are read. An
// error is the last value.
func Rows[R any](t *Table, r Range) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		parts, err := t.parts()
		more := err == nil
		for i := 0; more && i < len(parts); i++ {
			p := parts[i]
			if within := (Range{max(r.Start, p.rows.Start), min(r.End, p.rows.End)}); within.Len() > 0 {
				more, err = readPart(p, within, yield)
			}
		}
		if err != nil {
			var none R
			yield(none, err)
		}
	}
}

func readPart[R any](p part, r Range, yield func(R, error) bool) (more bool, err error) {
	const batchRows = 256
	file, err := p.file()
	if err != nil {
		return false, err
	}
	reader, err := table.NewReader[R](file)
	if err != nil {
		return false, fmt.Errorf("%s: %w", p.path, err)
	}
	defer reader.Close()
	if err := reader.SeekToRow(r.Start - p.rows.Start); err != nil {
		return false, fmt.Errorf("%s: %w", p.path, err)
	}
	batch := make([]R, min(r.Len(), batchRows))
	for left := r.Len(); left > 0; {
		n, err := reader.Read(batch[:min(left, batchRows)])
		if err != nil && (n == 0 || !errors.Is(err, io.EOF)) {
			return false, fmt.Errorf("%s: %w", p.path, err)
		}
		for _, row := range batch[:n] {
			if !yield(row, nil) {
				return false, nil
			}
		}
		left -= int64(n)
	}
	return true, nil
}

// Collect returns the rows in a range.
func Collect[R any](t *Table, r Range) ([]R, error) {
	var rows []R
	for row, err := range Rows[R](t, r) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// nearby is how many rows can be read through at about the cost of a seek.
const nearby = 1000

// equalRange returns the rows for which compare gives 0, within a range that
// is sorted by it.
func equalRange[R any](t *Table, within Range, compare func(R) int) (Range, error) {
	start, err := firstRow(t, within, func(row R) bool { return compare(row) >= 0 })
	if err != nil {
		return Range{}, err
	}
	// Most runs are short, so the end is first looked for close by.
	rest, isPast := Range{start, within.End}, func(row R) bool { return compare(row) > 0 }
	end, err := firstRow(t, rest.Slice(0, nearby), isPast)
	if err == nil && end == start+nearby {
		end, err = firstRow(t, rest, isPast)
	}
	return Range{start, end}, err
}

// firstRow returns the first row from which on reached holds, or r.End.
func firstRow[R any](t *Table, r Range, reached func(R) bool) (int64, error) {
	for r.Len() > nearby {
		middle := r.Start + r.Len()/2
		rows, err := Collect[R](t, Range{middle, middle + 1})
		if err != nil {
			return 0, err
		}
		if reached(rows[0]) {
			r.End = middle
		} else {
			r.Start = middle + 1
		}
	}
	for row, err := range Rows[R](t, r) {
		if err != nil || reached(row) {
			return r.Start, err
		}
		r.Start++
	}
	return r.End, nil
}

// Pick returns the rows with the given numbers, in the given order.
func Pick[R any](t *Table, numbers []int64) ([]R, error) {
	places := make(map[int64]int, len(numbers))
	for i, number := range numbers {
		places[number] = i
	}
	var ranges []Range
	for _, number := range slices.Sorted(slices.Values(numbers)) {
		if last := len(ranges) - 1; last >= 0 && number-ranges[last].End < nearby {
			ranges[last].End = number + 1
		} else {
			ranges = append(ranges, Range{number, number + 1})
		}
	}
	picked := make([]R, len(numbers))
	for _, r := range ranges {
		number := r.Start
		for row, err := range Rows[R](t, r) {
			if err != nil {
				return nil, err
			}
			if place, wanted := places[number]; wanted {
				picked[place] = row
			}
			number++
		}
	}
	return picked, nil
}
