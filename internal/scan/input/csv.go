package input

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
)

// csvHeader reads a line as the header of a record list, in whichever
// delimiter shows one of the columns that only such a list has.
func csvHeader(line string) (columns []string, delimiter rune) {
	if strings.HasPrefix(line, "{") {
		return nil, 0
	}
	for _, delimiter := range ",;\t|" {
		columns, _ = csvFields(line, delimiter) // what does not parse is no header
		for i, column := range columns {
			columns[i] = columnName(column)
		}
		marked := slices.ContainsFunc(columns, func(c string) bool { return c == "warc_filename" || strings.HasPrefix(c, "warc_record_") })
		if len(columns) > 1 && (marked || checkColumns(columns) == nil) {
			return columns, delimiter
		}
	}
	return nil, 0
}

func isCSVHeader(line string) bool {
	columns, _ := csvHeader(line)
	return columns != nil
}

// csvFields splits one line. No field of a record list holds a line break, so
// a stray quote costs its own row and no other.
func csvFields(line string, delimiter rune) ([]string, error) {
	if !strings.Contains(line, `"`) {
		return strings.Split(line, string(delimiter)), nil
	}
	r := csv.NewReader(strings.NewReader(line))
	r.Comma, r.LazyQuotes, r.TrimLeadingSpace = delimiter, true, delimiter != '\t'
	return r.Read()
}

// csvRows reads the rows under the header. Titles above it, empty rows and the
// repeated headers of files that were joined are passed over.
func csvRows(r io.Reader) rows {
	return func(yield func(row, error) bool) {
		var columns []string
		var delimiter rune
		var header string
		for number, line := range textLines(r) {
			switch {
			case line.err != nil:
				yield(row{}, fmt.Errorf("line %d: %w", number, line.err))
				return
			case columns == nil:
				header = line.text
				if columns, delimiter = csvHeader(line.raw); columns != nil && checkColumns(columns) != nil {
					yield(row{}, checkColumns(columns))
					return
				}
			case strings.TrimPrefix(line.text, "\ufeff") == header || strings.Trim(line.text, `" `+string(delimiter)) == "":
			case !yield(csvRow(number, line.raw, columns, delimiter), nil):
				return
			}
		}
	}
}

func csvRow(number int, line string, columns []string, delimiter rune) row {
	w := row{number: number}
	fields, err := csvFields(line, delimiter)
	for i, field := range fields {
		if field = strings.TrimSpace(field); i < len(columns) {
			w.set(columns[i], field)
		} else if field != "" {
			err = fmt.Errorf("it has %d fields but the header has %d: a URL with a %q in it needs quotes", len(fields), len(columns), delimiter)
		}
	}
	w.err = err
	return w
}
