package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// classicColumns is the layout of a CDX file that has no legend.
var classicColumns = strings.Fields("N b a m s k r M S V g")

// legendNames has the letters of a CDX legend that a row needs.
var legendNames = map[string]string{"a": "url", "m": "mime", "S": "length", "V": "offset", "g": "filename"}

// isCDX says whether a file that starts with line is a CDX index: JSON as the
// index server sends it, CDXJ as its files hold it, or the classic columns.
func isCDX(line string) bool {
	if isLegend(line) || isCDXJMeta(line) {
		return true
	}
	w := cdxRow(line, classicColumns)
	return w.err == nil && w.file != "" && w.offset != "" && strings.Trim(w.offset, "0123456789") == ""
}

func isLegend(line string) bool   { return strings.HasPrefix(line, "CDX ") }
func isCDXJMeta(line string) bool { return strings.HasPrefix(line, "!meta ") }

func cdxRows(r io.Reader) rows {
	return func(yield func(row, error) bool) {
		legend := classicColumns
		for number, line := range textLines(r) {
			switch {
			case line.err != nil:
				yield(row{}, fmt.Errorf("line %d: %w", number, line.err))
				return
			case isCDXJMeta(line.text):
			case isLegend(line.text):
				if legend = strings.Fields(line.text)[1:]; !slices.Contains(legend, "S") {
					yield(row{}, errors.New("this CDX file gives no record lengths (no S in its first line): give the archives themselves as input"))
					return
				}
			default:
				w := cdxRow(line.text, legend)
				if w.number = number; !yield(w, nil) {
					return
				}
			}
		}
	}
}

func cdxRow(line string, legend []string) (w row) {
	// A CDXJ line is a key, a time and an object. The key may hold a brace.
	if parts := strings.SplitN(line, " ", 3); line[0] != '{' && len(parts) == 3 && strings.HasPrefix(parts[2], "{") {
		line = parts[2]
	}
	if line[0] == '{' {
		return jsonRow(line)
	}
	fields := strings.Fields(line)
	if len(fields) != len(legend) {
		return row{err: fmt.Errorf("it has %d fields, not %d", len(fields), len(legend))}
	}
	for i, field := range fields {
		if field != "-" {
			w.set(legendNames[legend[i]], field)
		}
	}
	return w
}

func jsonRow(line string) (w row) {
	var object map[string]any
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil {
		return row{err: fmt.Errorf("bad JSON: %w", err)}
	}
	for key, value := range object {
		if value != nil {
			w.set(key, fmt.Sprint(value))
		}
	}
	return w
}
