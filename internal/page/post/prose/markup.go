package prose

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/text/markdown"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

var spoilerNames, indentNames = words.PartsOf("part.spoiler"), words.PartsOf("part.indent")

// marked renders an element's children between the marks that say what it means.
func (w *walker) marked(n tree.Node, class hints.Class, code bool) {
	if tag := w.t.Tag(n); (tag == atom.Table || tag == atom.Tr) && w.tablePart(n) {
		return
	}
	var buffer [4]markdown.Mark
	marks, fenced := w.appendStyles(buffer[:0], n), w.fenced
	if m := w.meaning(n, class, code); m.Kind != markdown.None {
		marks = append(marks, m)
	}
	sign := ""
	for _, m := range marks {
		if m.Kind == markdown.Sup || m.Kind == markdown.Sub {
			sign = w.signBefore(n, m.Kind)
			w.out.sign(sign)
		}
		w.out.mark(m)
		w.fenced = w.fenced || m.Kind == markdown.Fence
	}
	if w.children(n); sign == "^(" {
		w.out.sign(")")
	}
	for w.fenced = fenced; len(marks) > 0; marks = marks[:len(marks)-1] {
		w.out.mark(markdown.Mark{Kind: marks[len(marks)-1].Kind, Closes: true})
	}
}

// meaning returns the mark that an element's tag calls for, if any.
func (w *walker) meaning(n tree.Node, class hints.Class, code bool) markdown.Mark {
	var m markdown.Mark
	switch tag := w.t.Tag(n); {
	case w.fenced:
	case w.isFence(n, class, code):
		m = markdown.Mark{Kind: markdown.Fence, Value: w.languageOf(n)}
	case tag == atom.A:
		if href := w.t.Attr(n, "href"); href != "" && href[0] != '#' {
			m = markdown.Mark{Kind: markdown.Link, Value: w.Page.Resolve(href)}
		}
	case tag == atom.Hr:
		w.out.mark(markdown.Mark{Kind: markdown.Rule})
	case tag == atom.Ol:
		m = markdown.Mark{Kind: markdown.Numbers, N: 1}
		if first, err := strconv.ParseUint(w.t.Attr(n, "start"), 10, 24); err == nil {
			m.N = int(first)
		}
	case tag == atom.Ul && isNumbered(w.t, n):
		m = markdown.Mark{Kind: markdown.Numbers, N: 1}
	case tag == atom.Blockquote && (wrapsBody(w.t, w.body, n, class) || class.Has(hints.Body) || indentNames.In(w.t.Attr(n, "class"))):
	default:
		if m.Kind = kindOf(tag); m.Kind == markdown.Heading {
			m.N = int(w.t.Name(n)[1] - '0')
		}
	}
	return m
}

func kindOf(tag atom.Atom) markdown.Kind {
	switch tag {
	case atom.B, atom.Strong:
		return markdown.Bold
	case atom.I, atom.Em:
		return markdown.Italic
	case atom.S, atom.Strike, atom.Del:
		return markdown.Struck
	case atom.Sup:
		return markdown.Sup
	case atom.Sub:
		return markdown.Sub
	case atom.Code, atom.Tt, atom.Kbd, atom.Samp:
		return markdown.Code
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return markdown.Heading
	case atom.Blockquote:
		return markdown.Citation
	case atom.Ul:
		return markdown.Bullets
	case atom.Li:
		return markdown.Item
	}
	return markdown.None
}

func isNumbered(t *tree.Tree, list tree.Node) bool {
	return t.Attr(list, "type") == "1" || strings.Contains(t.Attr(list, "style"), "decimal") || strings.Contains(t.Attr(list, "class"), "decimal")
}

// appendStyles adds the marks for what an element's style and class names say.
func (w *walker) appendStyles(marks []markdown.Mark, n tree.Node) []markdown.Mark {
	style, names := w.t.Attr(n, "style"), w.t.Attr(n, "class")
	if w.fenced || style == "" && names == "" && w.t.Tag(n) != 0 {
		return marks
	}
	add := func(kind markdown.Kind, is bool) {
		if is && kindOf(w.t.Tag(n)) != kind {
			marks = append(marks, markdown.Mark{Kind: kind})
		}
	}
	add(markdown.Spoiler, spoilerNames.In(names) || spoilerNames.In(w.t.Name(n)))
	add(markdown.Struck, strings.Contains(style, "line-through") || strings.Contains(names, "line-through") || strings.Contains(names, "strike") || isBBCode(names, 's'))
	if w.t.IsBlock(n) {
		return marks // its style is mostly the forum's own
	}
	weight, height := "", ""
	if strings.Contains(style, "font-weight") || strings.Contains(style, "vertical-align") {
		weight, height = property(style, "font-weight"), property(style, "vertical-align")
	}
	add(markdown.Bold, strings.HasPrefix(weight, "bold") || len(weight) == len("600") && weight >= "600" && weight <= "900" || isBBCode(names, 'b'))
	add(markdown.Italic, strings.Contains(style, "italic") || isBBCode(names, 'i'))
	add(markdown.Sup, height == "super")
	add(markdown.Sub, height == "sub")
	return marks
}

// isBBCode reports a class such as "bbcode-s", which is named after the tag that the author typed.
func isBBCode(names string, tag byte) bool {
	end := len(names) - 2
	return end > 0 && names[end+1] == tag && (names[end] == '-' || names[end] == '_') && (strings.HasSuffix(names[:end], "code") || strings.HasSuffix(names[:end], "bbc"))
}

var raised = words.SetOf("text.raised")

// signBefore returns what keeps an exponent from running into its base, and an index into a number.
func (w *walker) signBefore(n tree.Node, kind markdown.Kind) string {
	base, _ := utf8.DecodeLastRune(w.out.text)
	text := w.t.Text(n)
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case w.out.due != noGap || text == "" || len(w.out.text) == 0 || unicode.IsSpace(base):
	case kind == markdown.Sub:
		if unicode.IsDigit(base) && unicode.IsDigit(first) {
			return "_"
		}
	case !unicode.IsLetter(base) && !unicode.IsDigit(base) && !strings.ContainsRune(")]}|", base):
	case raised.Has(strings.ToLower(text)) && (len(text) > 1 || unicode.IsDigit(base)):
	case !unicode.IsLetter(first) && !unicode.IsDigit(first) && !strings.ContainsRune("+-−–(", first):
	case first != '(' && strings.ContainsAny(text[size:], "+-−*/ ") && !strings.ContainsAny(text[len(text)-1:], "+-"):
		return "^("
	default:
		return "^"
	}
	return ""
}

// minPicture is the width, in pixels, of the smallest picture that is no spacer.
const minPicture = 2

func (w *walker) picture(n tree.Node, alt string) {
	if width, err := strconv.Atoi(w.t.Attr(n, "width")); err == nil && width < minPicture {
		return
	}
	// Where pictures load lazily, src is a placeholder.
	for _, name := range [...]string{"data-src", "data-lazy-src", "data-original", "file", "src"} {
		if source := w.t.Attr(n, name); source != "" {
			if url := w.Page.Resolve(source); url != "" {
				w.out.picture(url, hints.Collapse(alt))
				return
			}
		}
	}
}

// player shows a film or a sound as a picture, which is all that Markdown can embed.
func (w *walker) player(n tree.Node) {
	for in := n; in < w.t.End(n) && !w.isSkipped(n); in++ {
		if source := cmp.Or(w.t.Attr(in, "src"), w.t.Attr(in, "data-src")); source != "" {
			w.picture(in, w.t.Attr(n, "title"))
			return
		}
	}
}
