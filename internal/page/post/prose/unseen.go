package prose

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

// isUnseen reports an inline element that is styled so that no reader sees it.
// Forums fill such elements with noise, to spoil copies of their posts.
func (w *walker) isUnseen(n tree.Node) bool {
	if tag := w.t.Tag(n); w.t.IsBlock(n) || w.t.End(n) != n+2 || tag == atom.A || tag == atom.Code || w.coding > 0 {
		return false
	}
	ruled := w.ruledStyle(n)
	style := ruled + ";" + w.t.Attr(n, "style")
	if hides(style) {
		return true
	}
	ink := colour(property("color:"+w.t.Attr(n, "color")+";"+style, "color"))
	if ink == "" {
		return false
	}
	// Authors hide a spoiler in white too, and a style sheet that we lack may darken the page.
	paper, known := w.background(n)
	return ink == paper && (known && property(ruled, "color") != "" && property(style, "background") == "" || isNoise(w.t.Data(n+1)))
}

func hides(style string) bool {
	const offScreen = -999 // pixels
	atMost := func(name string, limit float64) bool {
		value := property(style, name)
		number, err := strconv.ParseFloat(strings.TrimRight(value, "pxtrem%"), 64)
		return err == nil && number <= limit && (number <= 0 || strings.Contains(value, "p"))
	}
	return len(style) > 1 && (property(style, "display") == "none" || property(style, "visibility") == "hidden" || property(style, "color") == "transparent" ||
		atMost("font-size", 1) || atMost("opacity", 0) || atMost("left", offScreen) || atMost("top", offScreen) || atMost("text-indent", offScreen) ||
		property(style, "overflow") == "hidden" && (atMost("width", 1) || atMost("height", 1)))
}

// property returns the first word of the last value that declarations give to a
// property. "background" also stands for "background-color".
func property(style, name string) string {
	found := ""
	for declaration := range strings.SplitSeq(style, ";") {
		key, value, _ := strings.Cut(declaration, ":")
		if value != "" && strings.EqualFold(strings.TrimSuffix(strings.TrimSpace(key), "-color"), name) {
			value, _, _ = strings.Cut(strings.ReplaceAll(value, ", ", ","), "!")
			found, _, _ = strings.Cut(strings.TrimSpace(value), " ")
		}
	}
	return strings.ToLower(found)
}

// colour gives the usual spellings of one colour one form.
func colour(value string) string {
	switch {
	case value == "white" || value == "rgb(255,255,255)":
		return "#ffffff"
	case len(value) == len("#fff") && value[0] == '#':
		return string([]byte{'#', value[1], value[1], value[2], value[2], value[3], value[3]})
	}
	return value
}

// background returns the colour behind an element, and whether the page states it.
func (r *Reader) background(n tree.Node) (string, bool) {
	for t := r.Page.Tree; n > tree.Root; n = t.Parent(n) {
		if value := property("background:"+t.Attr(n, "bgcolor")+";"+r.ruledStyle(n)+";"+t.Attr(n, "style"), "background"); value != "" {
			return colour(value), true
		}
	}
	return colour("white"), false
}

// isNoise reports a text in which most pieces are no words.
func isNoise(text string) bool {
	words, pieces := 0, 0
	for piece := range strings.FieldsSeq(text) {
		piece = strings.Trim(piece, ".,!?:\"()")
		isOdd := func(r rune) bool { return r < 0x80 && !unicode.IsLower(r) && r != '\'' && r != '-' }
		if pieces++; len(piece) > 1 && !strings.ContainsFunc(strings.ToLower(piece[:1])+piece[1:], isOdd) {
			words++
		}
	}
	return 2*words < pieces
}

// A rule is one selector of a style sheet, with its declarations.
type rule struct{ selector, style string }

// ruledStyle returns what the page's own style sheets declare for an element's classes.
func (r *Reader) ruledStyle(n tree.Node) string {
	t, style := r.Page.Tree, ""
	names := t.Attr(n, "class")
	if t.Tag(n) == atom.Body {
		names += " body"
	}
	for name := range strings.FieldsSeq(names) {
		if r.rules == nil {
			r.rules = readRules(t)
		}
		for _, rule := range r.rules[name] {
			if selects(t, rule.selector, n) {
				style += ";" + rule.style
			}
		}
	}
	return style
}

// readRules files the rules by their last name. It leaves out those under a
// condition, such as the screen's width.
func readRules(t *tree.Tree) map[string][]rule {
	const maxRulesOfName = 8
	rules := map[string][]rule{}
	for n := range tree.Node(t.Len()) {
		if t.Tag(n) != atom.Style || t.FirstChild(n) == tree.None || t.HasAttr(n, "media") && t.Attr(n, "media") != "all" {
			continue
		}
		depth := 0
		for block := range strings.SplitSeq(t.Data(n+1), "}") {
			opened := strings.Count(block, "{")
			selectors, style, _ := strings.Cut(block, "{")
			if depth == 0 && opened == 1 {
				for selector := range strings.SplitSeq(selectors[strings.LastIndexAny(selectors, "/;")+1:], ",") {
					selector = strings.TrimSpace(selector)
					if name := selector[strings.LastIndexAny(selector, ". ")+1:]; len(rules[name]) < maxRulesOfName {
						rules[name] = append(rules[name], rule{selector, style})
					}
				}
			}
			depth = max(0, depth+opened-1)
		}
	}
	return rules
}

// selects knows the selectors that are made of tags, classes and ancestors.
func selects(t *tree.Tree, selector string, n tree.Node) bool {
	steps := strings.Fields(selector)
	for i := len(steps) - 1; i >= 0; i-- {
		step := steps[i]
		if step[0] == '.' || step[0] == '#' {
			step = "*" + step
		}
		path, err := wrapper.ParsePath(step)
		if err != nil {
			return false
		}
		for !path.Matches(t, n) {
			if n = t.Parent(n); i == len(steps)-1 || n <= tree.Root {
				return false
			}
		}
		n = t.Parent(n)
	}
	return true
}
