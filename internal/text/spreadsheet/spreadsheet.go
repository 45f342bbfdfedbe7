// Package spreadsheet makes text from the web safe to open in a spreadsheet.
package spreadsheet

import (
	"strings"
	"unicode"
)

// Defuse puts an apostrophe before text that a spreadsheet would run as a formula.
func Defuse(text string) string {
	if strings.IndexAny(strings.TrimLeftFunc(text, unicode.IsSpace), "=+-@＝＋－＠") == 0 || strings.IndexAny(text, "\t\r") == 0 {
		return "'" + text
	}
	return text
}
