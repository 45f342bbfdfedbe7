package prose

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/tree"
)

// formula returns the source of the formula that an element shows. Typesetters
// leave up to three copies side by side: drawn, as MathML and as TeX. One of
// them gives the source, and the others give "".
func formula(t *tree.Tree, n tree.Node) (source string, found bool) {
	switch {
	case isTeXScript(t, n):
		return strings.TrimSpace(t.Data(n + 1)), true
	case t.Tag(n) == atom.Math:
		return mathSource(t, n), true
	case t.Tag(n) == atom.Img:
		class := t.Attr(n, "class")
		return t.Attr(n, "alt"), wrapsFormula(class) || class == "tex" || class == "math"
	case !wrapsFormula(t.Attr(n, "class")) && t.Name(n) != "mjx-container":
		return "", false
	}
	next := t.NextSibling(n)
	if next != tree.None && wrapsFormula(t.Attr(next, "class")) {
		next = t.NextSibling(next)
	}
	if next != tree.None && isTeXScript(t, next) {
		return "", true
	}
	// A box of the same class may hold a whole paragraph.
	for child := range t.Children(n) {
		if t.Tag(child) == atom.P || strings.TrimSpace(t.Data(child)) != "" {
			return "", false
		}
	}
	for in := n + 1; in < t.End(n); in++ {
		if t.Tag(in) == atom.Math {
			return mathSource(t, in), true
		}
	}
	return "", false
}

func wrapsFormula(class string) bool {
	return strings.Contains(class, "atex") || strings.Contains(class, "MathJax") || strings.Contains(class, "math-")
}

func isTeXScript(t *tree.Tree, n tree.Node) bool {
	return t.Tag(n) == atom.Script && t.FirstChild(n) != tree.None && strings.HasPrefix(t.Attr(n, "type"), "math/tex")
}

// mathSource returns the TeX behind MathML, or else its signs in a row.
func mathSource(t *tree.Tree, math tree.Node) string {
	var signs strings.Builder
	for n := math + 1; n < t.End(math); n++ {
		if strings.HasPrefix(t.Name(n), "annotation") {
			if strings.Contains(strings.ToLower(t.Attr(n, "encoding")), "tex") {
				return t.Text(n)
			}
			n = t.End(n) - 1
			continue
		}
		signs.WriteString(strings.TrimSpace(t.Data(n)))
	}
	return cmp.Or(t.Attr(math, "alttext"), signs.String())
}
