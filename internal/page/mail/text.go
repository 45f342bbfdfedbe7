package mail

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
)

// fill writes the parts of a body into a post.
func (s *splitter) fill(p *forum.Post, resolve func(href string) string) {
	const maxLinks = 500
	var text, signature []string
	for run := range s.runs {
		switch first := run[0]; first.part {
		case own:
			text = append(text, joined(run))
		case signed:
			signature = append(signature, joined(run))
		case quoted:
			p.Quotes = append(p.Quotes, forum.Quote{Author: first.source, Text: joined(run)})
		}
	}
	p.Text, p.Signature, p.Markdown = strings.Join(text, "\n\n"), strings.Join(signature, "\n\n"), s.markdown(resolve)
	for _, l := range s.lines {
		for _, link := range l.links {
			if to := resolve(link.href); l.part == own && to != "" && link.href[0] != '#' && len(p.Links) < maxLinks && !slices.Contains(p.Links, to) {
				p.Links = append(p.Links, to)
			}
		}
	}
}

// runs yields the neighbouring lines that have the same part.
func (s *splitter) runs(yield func([]textLine) bool) {
	for start, end := 0, 0; start < len(s.lines); start = end {
		for end < len(s.lines) && s.lines[end].part == s.lines[start].part {
			end++
		}
		if !yield(s.lines[start:end]) {
			return
		}
	}
}

func joined(lines []textLine) string {
	var text strings.Builder
	for i, l := range lines {
		if i > 0 {
			text.WriteByte('\n')
			if l.gap {
				text.WriteByte('\n')
			}
		}
		text.WriteString(l.text)
	}
	return text.String()
}
