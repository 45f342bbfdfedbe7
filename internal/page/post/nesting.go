package post

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// nesting returns, for each outline, the one under which it is nested or indented as a reply, or -1.
func nesting(t *tree.Tree, outlines []outline) []int {
	parents := boxedUnder(t, outlines)
	if !slices.ContainsFunc(parents, func(parent int) bool { return parent >= 0 }) {
		indentUnder(t, outlines, parents)
	}
	// In a tree, the replies at the top answer the opening.
	for i := range outlines {
		if outlines[0].opening && parents[i] > 0 && !outlines[i].isRemark {
			for top := 1; top < len(parents); top++ {
				parents[top] = max(parents[top], 0)
			}
			break
		}
	}
	return parents
}

func boxedUnder(t *tree.Tree, outlines []outline) []int {
	type scope struct {
		outline int
		end     tree.Node
	}
	parents := make([]int, len(outlines))
	var open []scope
	for i := range outlines {
		o := &outlines[i]
		if o.isRemark {
			parents[i] = open[len(open)-1].outline
			continue
		}
		for len(open) > 0 && (open[len(open)-1].end <= o.Start || t.Parent(outlines[open[len(open)-1].outline].Start) == t.Parent(o.Start)) {
			open = open[:len(open)-1]
		}
		if parents[i] = -1; len(open) > 0 {
			parents[i] = open[len(open)-1].outline
		}
		// A reply stands in its parent's record, beside it in a box that has the
		// same kind of box within, or in a box for replies that comes next.
		end := o.End
		if box := t.Parent(o.Start); i+1 < len(outlines) && !o.opening && !outlines[i+1].isRemark {
			inner := t.Parent(outlines[i+1].Start)
			if (i == 0 || outlines[i-1].Start < box) && inner != box && t.Name(inner) == t.Name(box) && firstClass(t, inner) == firstClass(t, box) {
				end = t.End(box)
			}
			if next := nextElement(t, o.Start); next != tree.None && next < outlines[i+1].Start && outlines[i+1].Start < t.End(next) && isIndented(t, next) {
				end = max(end, t.End(next))
			}
		}
		open = append(open, scope{i, end})
	}
	return parents
}

func isIndented(t *tree.Tree, box tree.Node) bool {
	return t.Tag(box) == atom.Blockquote || hints.Of(t, box).Has(hints.Indented)
}

// indentUnder fills in the parents in a tree that is drawn flat, where every reply states how deep it stands.
func indentUnder(t *tree.Tree, outlines []outline, parents []int) {
	if len(outlines) < 2 {
		return
	}
	depths, stated := make([]int, len(outlines)), false
	for i := len(outlines) - 1; i >= 0; i-- {
		if depths[i], stated = depthIn(t, outlines[i].Start, outlines[i].body+1); !stated && i > 0 {
			return
		}
	}
	first := 0
	if !stated {
		first = 1
	}
	if slices.Min(depths[first:]) < depths[first] {
		return
	}
	var open []int
	for i := first; i < len(outlines); i++ {
		for len(open) > 0 && depths[open[len(open)-1]] >= depths[i] {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			parents[i] = open[len(open)-1]
		}
		open = append(open, i)
	}
}

var (
	leftMargin = regexp.MustCompile(`(?:margin|padding)-(?:left|inline-start):\s*(\d+)`)
	depthClass = regexp.MustCompile(`\b(?:depth|indent|indent-level)[-_]?(\d+)\b`)
)

// depthIn returns a number that grows with a post's depth: an attribute, a class or a margin
// of its box or of the first elements in it, or the width of a spacer there.
func depthIn(t *tree.Tree, start, end tree.Node) (int, bool) {
	const reach = 10 // nodes
	for n := start; n < min(start+reach, end); n++ {
		if t.IsText(n) {
			continue
		}
		value := cmp.Or(t.Attr(n, "data-depth"), t.Attr(n, "data-indent"), t.Attr(n, "indent"))
		if style := t.Attr(n, "style"); value == "" && style != "" && t.IsBlock(n) {
			value = firstGroup(leftMargin, style)
		}
		if class := t.Attr(n, "class"); value == "" && depthNames.In(class) {
			value = firstGroup(depthClass, class)
		}
		if value == "" && t.Tag(n) == atom.Img && t.Attr(n, "height") == "1" {
			value = t.Attr(n, "width")
		}
		if value == "" {
			continue
		}
		if depth, err := strconv.Atoi(value); err == nil {
			return depth, true
		}
	}
	return 0, false
}

func firstGroup(regex *regexp.Regexp, text string) string {
	if match := regex.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

var depthNames = words.PartsOf("part.depth")
