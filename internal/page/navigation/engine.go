package navigation

import (
	_ "embed"
	"strings"

	"github.com/threadmill/threadmill/tree"
)

//go:embed engines.txt
var engineList string

// Engine returns the name of the software that made the page, or "".
func (p *Page) Engine() string {
	// A post may name any software, so marks count only above and below the content.
	source := p.OuterHTML(tree.Root)
	above, below := source, ""
	if n := len(p.content); n > 0 {
		start, _ := p.Offsets(p.content[0].Start)
		_, end := p.Offsets(p.content[n-1].End - 1)
		above, below = source[:min(start, len(source))], source[min(end, len(source)):]
	}
	const reach = 12 << 10 // marks are near either end of a page
	above, below = above[:min(len(above), reach)], below[max(len(below)-reach, 0):]
	// Few marks are on a page, and most are ruled out by three of their bytes.
	var triples [1 << 16]bool
	for _, text := range [...]string{above, below} {
		for i := range len(text) - 2 {
			triples[tripleHash(text[i:])] = true
		}
	}
	has := func(mark string) bool {
		for i := range len(mark) - 2 {
			if !triples[tripleHash(mark[i:])] {
				return false
			}
		}
		return mark != "" && (strings.Contains(above, mark) || strings.Contains(below, mark))
	}
	generator := strings.ToLower(p.head.generator)
	for _, byMark := range []bool{false, true} {
		for line := range strings.Lines(engineList) {
			name, marks, _ := strings.Cut(strings.TrimSpace(line), ": ")
			if strings.HasPrefix(name, "#") {
				continue
			}
			if !byMark && strings.Contains(generator, strings.ToLower(name)) {
				return name
			}
			for mark := range strings.SplitSeq(marks, " | ") {
				if byMark && has(mark) {
					return name
				}
			}
		}
	}
	return ""
}

func tripleHash(s string) uint16 {
	return uint16(s[0])<<9 ^ uint16(s[1])<<5 ^ uint16(s[2]) ^ uint16(s[2])<<13
}
