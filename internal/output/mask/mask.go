// Package mask replaces the e-mail addresses, phone numbers and public IP
// addresses in the rows of the tables by [email], [phone] and [ip].
//
// It goes by shape. Where a shape is also that of a version, a date or a price,
// the words just before it decide.
package mask

import (
	"cmp"
	"slices"
	"strings"
)

// A find is a range of bytes, and what stands in for it.
type find struct {
	start, end int
	mark       string
}

// Text masks plain text or a URL.
func Text(text string) string { return replace(text, false) }

// Markdown also sees through backslash escapes, and makes no link of a mark.
func Markdown(text string) string { return replace(text, true) }

func replace(text string, markdown bool) string {
	v := viewOf(text, markdown)
	finds := slices.Concat(emails(v.text), addresses(v.text), phones(v.text))
	if len(finds) == 0 {
		return text
	}
	slices.SortStableFunc(finds, func(a, b find) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	done := 0
	for _, f := range finds {
		start, end := v.source(f.start), v.source(f.end)
		if start >= done {
			masked.WriteString(text[done:start])
			masked.WriteString(f.mark)
			if markdown && wouldLink(text[:start], text[end:]) {
				masked.WriteByte(' ')
			}
		}
		done = max(done, end)
	}
	return masked.String() + text[done:]
}

// wouldLink reports whether brackets between two texts start a link or define one.
func wouldLink(before, after string) bool {
	if strings.HasPrefix(after, ":") {
		before = strings.TrimRight(before, " >-*+.)0123456789") // the marks of quotes and lists
		return before == "" || strings.HasSuffix(before, "\n")
	}
	return strings.HasPrefix(after, "(")
}
