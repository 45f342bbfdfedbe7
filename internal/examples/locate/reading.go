package locate

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"
	"golang.org/x/text/unicode/norm"

	"github.com/threadmill/threadmill/tree"
)

// A Reading says what text an element stands for. The zero Reading is all the
// text inside it.
type Reading struct {
	// Attr names an attribute to read instead of any text.
	Attr string `json:"attr,omitempty"`
	// Absolute resolves the attribute as a URL.
	Absolute bool `json:"absolute,omitempty"`
	Take     Side `json:"take,omitempty"`
	Until    Stop `json:"until,omitempty"`
}

// A Side says where text is taken from.
type Side string

// Text is taken from an element's children, or from its siblings on one side.
const (
	Inside    Side = ""
	Following Side = "following"
	Preceding Side = "preceding"
)

// A Stop says how far text is taken.
type Stop string

// Text runs to the end of its parent, to the next <br> or block, or to the next tag.
const (
	End     Stop = ""
	LineEnd Stop = "line"
	NextTag Stop = "tag"
)

// Check returns an error unless the reading's words are known.
func (r Reading) Check() error {
	if r.Take != Inside && r.Take != Following && r.Take != Preceding {
		return fmt.Errorf(`"take" is %q; it must be %q or %q`, r.Take, Following, Preceding)
	}
	if r.Until != End && r.Until != LineEnd && r.Until != NextTag {
		return fmt.Errorf(`"until" is %q; it must be %q or %q`, r.Until, LineEnd, NextTag)
	}
	return nil
}

// Read returns the value that element n stands for, leaving out the subtrees
// in without, which is sorted.
func (r Reading) Read(p *tree.Page, n tree.Node, without []tree.Node) Value {
	if r.Attr != "" {
		return r.readAttr(p, n)
	}
	from, to := r.run(p.Tree, n)
	var text strings.Builder
	writeText(&text, p.Tree, from, to, without)
	value := Value{Text: Collapse(text.String())}
	if value.Text == "" {
		return Value{}
	}
	if r == (Reading{}) {
		from = n // with its own tags, so that a link stays one
	}
	value.HTML = sourceOf(p.Tree, from, to, without)
	return value
}

func (r Reading) readAttr(p *tree.Page, n tree.Node) Value {
	text := p.Attr(n, r.Attr)
	if url := p.Resolve(text); r.Absolute && text != "" && url != "" {
		text = url
	}
	value := Plain(text)
	if value.Text != "" && (p.Tag(n) == atom.A && r.Attr == "href" || p.Tag(n) == atom.Img && r.Attr == "src") {
		value.HTML = p.OuterHTML(n)
	}
	return value
}

// Plain returns the value of a text that has no markup.
func Plain(text string) Value {
	text = Collapse(text)
	return Value{Text: text, HTML: html.EscapeString(text)}
}

// run returns the nodes [from, to) of the siblings that the reading takes.
func (r Reading) run(t *tree.Tree, n tree.Node) (from, to tree.Node) {
	stops := func(n tree.Node) bool {
		return n == tree.None || r.Until == NextTag && !t.IsText(n) || r.Until == LineEnd && (t.IsBlock(n) || t.Tag(n) == atom.Br)
	}
	if r.Take == Preceding {
		for from = n; !stops(t.PrevSibling(from)); {
			from = t.PrevSibling(from)
		}
		return from, n
	}
	next := t.FirstChild(n)
	if r.Take == Following {
		next = t.NextSibling(n)
	}
	for from, to = next, next; !stops(next); next = t.NextSibling(next) {
		to = t.End(next)
	}
	return from, to
}

func writeText(w *strings.Builder, t *tree.Tree, from, to tree.Node, without []tree.Node) {
	for n := from; n < to; n = t.End(n) {
		_, omitted := slices.BinarySearch(without, n)
		switch {
		case t.IsText(n):
			w.WriteString(t.Data(n))
		case IsHidden(t, n):
		case omitted || t.Tag(n) == atom.Br:
			w.WriteByte(' ')
		case t.IsBlock(n):
			w.WriteByte(' ')
			writeText(w, t, n+1, t.End(n), without)
			w.WriteByte(' ')
		default:
			writeText(w, t, n+1, t.End(n), without)
		}
	}
}

// sourceOf returns the markup of the siblings [from, to), less the subtrees in without.
func sourceOf(t *tree.Tree, from, to tree.Node, without []tree.Node) string {
	source := t.OuterHTML(tree.Root)
	start, end := t.Offsets(from)
	for n := from; n < to; n = t.End(n) {
		_, end = t.Offsets(n)
	}
	var kept strings.Builder
	for _, n := range without {
		if cutFrom, cutTo := t.Offsets(n); start <= cutFrom && cutTo <= end {
			kept.WriteString(source[start:cutFrom])
			start = cutTo
		}
	}
	return kept.String() + source[start:max(start, end)]
}

// IsHidden reports whether n is an element whose content a reader never sees.
func IsHidden(t *tree.Tree, n tree.Node) bool {
	switch t.Tag(n) {
	case atom.Script, atom.Style, atom.Template, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	}
	return false
}

// Collapse trims a text and turns each run of white space in it into one space.
func Collapse(text string) string {
	return strings.Join(strings.FieldsFunc(text, isSpace), " ")
}

func isSpace(r rune) bool { return r <= ' ' || unicode.IsSpace(r) }

// isBlank reports whether a character may come or go when text is copied: white
// space, and marks such as the soft hyphen.
func isBlank(r rune) bool { return isSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) }

// Key returns what is compared of a text: all but its blanks.
func Key(text string) string {
	return strings.Map(func(r rune) rune {
		if isBlank(r) {
			return -1
		}
		return r
	}, text)
}

// LooseKey keeps only letters and digits, in lower case. Style sheets change
// the case of copied text, and forums turn punctuation into smilies, curly
// quotes and list markers.
func LooseKey(text string) string {
	return strings.Map(func(r rune) rune {
		if !isWordPart(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
}

func isWordPart(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
}

// Agrees reports whether text is the value that was found at the spot, which is
// nil for an absent value.
func (s *Spot) Agrees(text, value string) bool {
	if s != nil && s.Loose {
		return LooseKey(text) == LooseKey(value)
	}
	return Key(text) == Key(value)
}
