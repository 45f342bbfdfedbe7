package prose

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/text/markdown"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// formula returns the source of the formula that an element shows. Typesetters
// leave up to three copies side by side: drawn, as MathML and as TeX. One of
// them gives the source, and the others give "".
func formula(t *tree.Tree, n tree.Node) (source string, found bool) {
	switch {
	case isTeXScript(t, n):
		source = strings.TrimSpace(t.Data(n + 1))
		return strings.TrimSuffix(strings.TrimPrefix(source, "% <![CDATA["), "%]]>"), true
	case t.Tag(n) == atom.Math:
		return mathSource(t, n), true
	case t.Tag(n) == atom.Img:
		return picturedTeX(t, n)
	}
	class := t.Attr(n, "class")
	if !wrapsFormula(class) && t.Name(n) != "mjx-container" && !namesTeX(class) {
		return "", false
	}
	next := t.NextSibling(n)
	if next != tree.None && wrapsFormula(t.Attr(next, "class")) {
		next = t.NextSibling(next)
	}
	if next != tree.None && isTeXScript(t, next) {
		return "", true
	}
	if source := cmp.Or(t.Attr(n, "data-tex"), t.Attr(n, "data-latex"), t.Attr(n, "data-math")); source != "" {
		return source, true
	}
	if source := t.Data(min(n+1, t.End(n)-1)); t.End(n) == n+2 && namesTeX(class) && markdown.IsMathematics(source) {
		return source, true
	}
	// A box of the same class may hold a whole paragraph.
	for child := range t.Children(n) {
		if t.Tag(child) == atom.P || strings.TrimSpace(t.Data(child)) != "" {
			return "", false
		}
	}
	math := tree.None
	for in := n + 1; in < t.End(n); in++ {
		if isTeXScript(t, in) || t.Tag(in) == atom.Math && math != tree.None {
			return "", false // its parts tell
		} else if t.Tag(in) == atom.Math {
			math = in
		}
	}
	if math == tree.None {
		return "", false
	}
	return mathSource(t, math), true
}

// formula writes a formula's source.
func (w *walker) formula(n tree.Node, source string) {
	m := markdown.Mark{Kind: markdown.Formula}
	if w.t.IsBlock(n) && source != "" {
		w.out.gap(lineGap)
		defer w.out.gap(lineGap)
	}
	if isDisplayed(w.t, n) {
		m.N = 1
		w.out.gap(spaceGap)
		defer w.out.gap(spaceGap)
	}
	w.out.mark(m)
	w.out.words(source)
	w.out.mark(markdown.Mark{Kind: markdown.Formula, Closes: true})
}

func isDisplayed(t *tree.Tree, formula tree.Node) bool {
	const reach = 4
	for n := formula; n < min(t.End(formula), formula+reach); n++ {
		if display := t.Attr(n, "display"); display == "block" || display == "true" {
			return true
		}
	}
	return t.IsBlock(formula) || strings.Contains(t.Attr(formula, "class"), "display") || strings.Contains(t.Attr(formula, "type"), "display")
}

var texClasses = words.SetOf("class.formula")

func namesTeX(class string) bool {
	if !strings.Contains(class, "ath") && !strings.Contains(class, "tex") {
		return false
	}
	for name := range strings.FieldsSeq(class) {
		if texClasses.HasFolded(name) {
			return true
		}
	}
	return false
}

// picturedTeX returns the TeX that a picture was drawn from, by its class, its address or the text itself.
func picturedTeX(t *tree.Tree, image tree.Node) (source string, found bool) {
	source, class := cmp.Or(t.Attr(image, "alt"), t.Attr(image, "title")), t.Attr(image, "class")
	if source == "" {
		return "", false
	}
	program, _, hasQuery := strings.Cut(t.Attr(image, "src"), "?")
	isDrawn := hasQuery && (strings.Contains(program, "latex") || strings.Contains(program, "tex.") || strings.HasSuffix(program, "/equation"))
	isDelimited := len(source) > 2 && source[0] == '$' && source[len(source)-1] == '$'
	return source, wrapsFormula(class) || namesTeX(class) || isDrawn || isDelimited ||
		markdown.HasCommand(source) && !strings.Contains(source, `:\`) && !pictureName().MatchString(source)
}

var pictureName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\.(png|jpe?g|gif|bmp|webp)$`) })

func wrapsFormula(class string) bool {
	return strings.Contains(class, "atex") || strings.Contains(class, "MathJax") || strings.Contains(class, "math-")
}

func isTeXScript(t *tree.Tree, n tree.Node) bool {
	return t.Tag(n) == atom.Script && t.FirstChild(n) != tree.None && strings.HasPrefix(t.Attr(n, "type"), "math/tex")
}
