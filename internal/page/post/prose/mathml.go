package prose

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/threadmill/threadmill/tree"
)

// mathSource returns the TeX that MathML was made from, or else TeX made from the MathML.
func mathSource(t *tree.Tree, math tree.Node) string {
	for n := math + 1; n < t.End(math); n++ {
		if strings.HasPrefix(t.Name(n), "annotation") && strings.Contains(strings.ToLower(t.Attr(n, "encoding")), "tex") {
			return t.Text(n)
		}
	}
	for _, name := range [...]string{"alttext", "data-latex"} {
		if source := t.Attr(math, name); source != "" {
			return source
		}
	}
	return texOf(t, math)
}

var (
	texEscapes = strings.NewReplacer("{", `\{`, "}", `\}`, "%", `\%`, "#", `\#`, "&", `\&`, "$", `\$`, "_", `\_`, `\`, `\backslash `,
		"\u2061", " ", "\u2062", "", "\u2063", "") // the invisible operators
	texAccents = map[string]string{"^": `\hat`, "ˆ": `\hat`, "¯": `\bar`, "‾": `\overline`, "→": `\vec`, "\u20d7": `\vec`, "~": `\tilde`, "˜": `\tilde`, "˙": `\dot`}
)

// texOf translates the layout of presentation MathML. Signs stay as they are, in Unicode.
func texOf(t *tree.Tree, n tree.Node) string {
	name := t.Name(n)
	if t.IsText(n) {
		return texEscapes.Replace(strings.TrimSpace(t.Data(n)))
	}
	var parts []string
	for child := range t.Children(n) {
		if part := texOf(t, child); part != "" || !t.IsText(child) {
			parts = append(parts, part)
		}
	}
	all := strings.Join(parts, "")
	p := slices.Concat(parts, []string{"", "", ""})
	switch name {
	case "annotation", "annotation-xml", "mphantom":
		return ""
	case "mtext":
		return `\text{` + all + "}"
	case "mspace":
		return " "
	case "mfrac":
		return `\frac{` + p[0] + "}{" + p[1] + "}"
	case "msqrt":
		return `\sqrt{` + all + "}"
	case "mroot":
		return `\sqrt[` + p[1] + "]{" + p[0] + "}"
	case "mover", "msup":
		if accent := texAccents[p[1]]; accent != "" && name == "mover" {
			return accent + "{" + p[0] + "}"
		}
		return p[0] + "^" + grouped(p[1])
	case "msub", "munder":
		return p[0] + "_" + grouped(p[1])
	case "msubsup", "munderover":
		return p[0] + "_" + grouped(p[1]) + "^" + grouped(p[2])
	case "mfenced":
		return fenceOf(t, n, "open", "(") + strings.Join(parts, ",") + fenceOf(t, n, "close", ")")
	case "mtable":
		return `\begin{matrix}` + strings.Join(parts, ` \\ `) + `\end{matrix}`
	case "mtr":
		return strings.Join(parts, " & ")
	}
	return all
}

func grouped(tex string) string {
	if utf8.RuneCountInString(tex) == 1 {
		return tex
	}
	return "{" + tex + "}"
}

func fenceOf(t *tree.Tree, n tree.Node, side, usual string) string {
	if t.HasAttr(n, side) {
		return texEscapes.Replace(t.Attr(n, side))
	}
	return usual
}
