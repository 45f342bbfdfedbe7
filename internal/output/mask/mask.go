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

	"github.com/threadmill/threadmill/internal/text/markdown"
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
	finds := v.finds()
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

func (v view) finds() []find { return slices.Concat(emails(v.text), addresses(v.text), phones(v.text)) }

// stillShows reports masked Markdown that has something which is masked in one of its plain
// texts. That happens where a style or a link begins within an address or a number.
func stillShows(masked string, texts []string) bool {
	shown := ""
	for _, text := range texts {
		v := viewOf(text, false)
		for _, f := range v.finds() {
			if shown == "" {
				shown = squeezed(viewOf(markdown.Shown(masked), true).text)
			}
			if strings.Contains(shown, squeezed(v.text[f.start:f.end])) {
				return true
			}
		}
	}
	return false
}

// squeezed drops white space and the signs of Markdown's styles.
func squeezed(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || strings.ContainsRune("*~`|[]$^_\\", r) {
			return -1
		}
		return r
	}, text)
}

// wouldLink reports whether brackets between two texts start a link or define one.
func wouldLink(before, after string) bool {
	if strings.HasPrefix(after, ":") {
		before = strings.TrimRight(before, " >-*+.)0123456789") // the marks of quotes and lists
		return before == "" || strings.HasSuffix(before, "\n")
	}
	return strings.HasPrefix(after, "(")
}
