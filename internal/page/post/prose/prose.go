// Package prose turns the body of a post into the author's own words, and sets
// quotes, signature and furniture apart. Paragraphs, the layout of code and
// emoji are kept; an inline tag neither glues nor splits words.
package prose

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/signature"
	"github.com/threadmill/threadmill/tree"
)

// A Body is the content of a post.
type Body struct {
	Text      string
	Markdown  string
	Quotes    []forum.Quote
	Signature string
	Links     []string
	// HasMedia says that the post shows a picture or a player.
	HasMedia bool
	// ReplyTo is the id of the post that the body names as the one it answers.
	ReplyTo string
}

// A Reader reads the bodies on one page.
type Reader struct {
	Page *tree.Page
	Lang string
	// Earlier holds the page's posts so far, by which a quote is known without its markup.
	Earlier []forum.Post

	flat  map[int]string
	rules map[string][]rule
}

// Read renders an element that the named author wrote, with its siblings up to
// end, less the subtrees in without, which must be in document order.
func (r *Reader) Read(body, end tree.Node, without []tree.Node, author string) Body {
	w := walker{Reader: r, t: r.Page.Tree, body: body, without: without, author: author, out: &writer{}}
	if w.t.Tag(body) == atom.Pre || keepsLines(w.t, body) {
		w.verbatim++
	}
	w.skipEdges(max(end, w.t.End(body)))
	w.children(body)
	if next := w.t.End(body); next < end {
		w.out.gap(paragraphGap)
		w.siblings(next, end)
	}
	return w.finish()
}

// Signature renders the box of a signature, with its quotes left in place.
func Signature(p *tree.Page, n tree.Node) string {
	w := walker{Reader: &Reader{Page: p}, t: p.Tree, body: n, plain: true, out: &writer{}}
	w.children(n)
	return signature.WithoutRule(w.out.String())
}

type walker struct {
	*Reader
	Body
	t       *tree.Tree
	body    tree.Node
	without []tree.Node
	author  string
	plain   bool
	// namedParent says that a line of the software's named the post that this one answers.
	namedParent bool
	// A byline may share a line with the words: before them all, or after bylineAt bytes.
	bylineFirst bool
	bylineAt    int
	out         *writer
	verbatim    int // depth of elements that keep white space
	coding      int // depth of code
	// codeLines and styledLines begin with ">": in code, and in an element of their own.
	codeLines, styledLines []string
	table                  table // of data, being read
	fenced                 bool
	gutterSteps            int         // nodes searched for line numbers
	passage                tree.Node   // the innermost quote being read
	quoting                int         // depth of quotes
	header                 attribution // of the quote being read, or of the one that comes next
}

func (w *walker) children(n tree.Node) { w.siblings(n+1, w.t.End(n)) }

func (w *walker) siblings(first, end tree.Node) {
	for child := first; child < end; child = w.t.End(child) {
		switch {
		case !w.t.IsText(child):
			w.element(child)
		case w.isSkipped(child):
		case w.verbatim > 0 && !w.out.inCell:
			w.out.verbatim(codeSpaces.Replace(w.t.Data(child)))
		default:
			if w.out.startsLine() {
				w.out.indent += w.indentOf(child)
			}
			w.out.words(w.t.Data(child))
		}
	}
}

var codeSpaces = strings.NewReplacer("\r\n", "\n", "\u00a0", " ")

func (w *walker) element(n tree.Node) {
	tag := w.t.Tag(n)
	switch tag {
	case atom.Br:
		if w.verbatim > 0 && !w.out.inCell {
			w.out.verbatim("\n")
		} else {
			w.out.lineBreak()
		}
		return
	case atom.Iframe, atom.Video, atom.Audio, atom.Object, atom.Embed:
		w.HasMedia = true
		w.player(n)
	case atom.Rt, atom.Rp, atom.Rtc:
		return
	}
	if source, found := formula(w.t, n); found {
		w.formula(n, source)
		return
	}
	class := hints.Of(w.t, n)
	if w.isSkipped(n) || w.isFurniture(n, class) {
		if w.t.IsBlock(n) {
			w.out.gap(lineGap)
		} else if w.quoting == 0 && w.isSkipped(n) {
			w.bylineFirst, w.bylineAt = w.bylineFirst || len(w.out.text) == 0, len(w.out.text)
		}
		return
	}
	switch {
	case tag == atom.Img:
		w.image(n, class)
	case w.plain || w.verbatim > 0 && tag != atom.Blockquote:
		w.content(n, class)
	case signature.IsNamed(class) && w.t.IsBlock(n):
		if w.quoting == 0 && w.Signature == "" {
			w.Signature = Signature(w.Page, n)
		}
	case w.isHeader(n, class):
		w.header.read(w.Reader, n)
	case w.isQuote(n, class):
		w.quote(n)
	default:
		w.content(n, class)
	}
}

// content renders an element that is part of the running text.
func (w *walker) content(n tree.Node, class hints.Class) {
	gap, keep := noGap, false
	switch w.t.Tag(n) {
	case atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Ul, atom.Ol, atom.Table, atom.Hr, atom.Blockquote:
		if gap = paragraphGap; w.t.Tag(w.t.Parent(n)) == atom.Li {
			gap = lineGap
		}
	case atom.Pre:
		gap, keep = paragraphGap, true
	case atom.Code:
		keep = w.holds(n, atom.Br)
	case atom.Td, atom.Th:
		gap = cellGap
	case atom.A:
		w.link(n)
	default:
		if w.t.IsBlock(n) {
			gap, keep = lineGap, keepsLines(w.t, n)
		}
	}
	if gap == noGap && w.verbatim == 0 && w.isMarkedLine(n) {
		gap = lineGap
	}
	w.out.gap(gap)
	if keep {
		w.verbatim++
		defer func() { w.verbatim-- }()
	}
	if w.t.IsBlock(n) || w.t.Tag(n) == atom.Code {
		w.skipLineNumbers(n)
	}
	start, code := len(w.out.text), isCode(w.t, n, class) && !w.isPlainPost(n, class)
	if code {
		w.coding++
		defer func() { w.coding-- }()
	}
	w.marked(n, class, code)
	if code && w.coding == 1 || !w.t.IsBlock(n) && w.t.Tag(n) != atom.A || class.Has(hints.Quote) {
		w.noteMarkedLines(w.out.text[min(start, len(w.out.text)):], code)
	}
	w.out.gap(gap)
}

// noteMarkedLines remembers where the lines that begin with ">" came from.
func (w *walker) noteMarkedLines(text []byte, code bool) {
	for line := range bytes.Lines(text) {
		switch line = bytes.TrimRight(line, "\n"); {
		case len(line) == 0 || line[0] != '>' || len(w.codeLines)+len(w.styledLines) >= maxMarkedLines:
		case code:
			w.codeLines = append(w.codeLines, string(line))
		default:
			w.styledLines = append(w.styledLines, string(line))
		}
	}
}

// maxMarkedLines bounds the cost of looking a line up among them.
const maxMarkedLines = 500

func keepsLines(t *tree.Tree, n tree.Node) bool {
	_, after, found := strings.Cut(t.Attr(n, "style"), "white-space:")
	return found && strings.HasPrefix(strings.TrimSpace(after), "pre")
}

func (w *walker) holds(n tree.Node, tag atom.Atom) bool {
	for in := n + 1; in < w.t.End(n); in++ {
		if w.t.Tag(in) == tag {
			return true
		}
	}
	return false
}

// maxLinks bounds the list of one post's links, and so the cost of keeping it free of repeats.
const maxLinks = 500

func (w *walker) link(n tree.Node) {
	href := w.t.Attr(n, "href")
	if w.quoting == 0 && w.ReplyTo == "" && w.t.End(n) > n+1 {
		w.ReplyTo = reference(w.t.Data(n + 1))
	}
	if w.quoting > 0 || w.plain || href == "" || href[0] == '#' || len(w.Links) >= maxLinks {
		return
	}
	if url := w.Page.Resolve(href); url != "" && !slices.Contains(w.Links, url) {
		w.Links = append(w.Links, url)
	}
}

// maxEmoticon is the longest code for an emoji, in bytes.
const maxEmoticon = 40

func (w *walker) image(n tree.Node, class hints.Class) {
	alt := strings.TrimSpace(w.t.Attr(n, "alt"))
	first, _ := utf8.DecodeRuneInString(alt)
	drawn := class.Has(hints.Emoji) || strings.Contains(w.t.Attr(n, "src"), "smil") || strings.Contains(w.t.Attr(n, "src"), "emo")
	isSign := alt != "" && len(alt) <= maxEmoticon && !unicode.IsLetter(first) && !strings.Contains(alt, " ")
	if isSign && (drawn || unicode.Is(unicode.So, first) || first == ':' || first == ';') {
		w.out.words(alt)
	} else if !class.Has(hints.Emoji|hints.Avatar) && !strings.Contains(w.t.Attr(n, "src"), "/smil") {
		w.picture(n, alt)
	}
	w.HasMedia = w.HasMedia || w.quoting == 0
}

// maxFurniture is the most text, in bytes, that a class name alone may remove from a post.
const maxFurniture = 240

// isFurniture reports an element that the software put in the post.
func (w *walker) isFurniture(n tree.Node, class hints.Class) bool {
	switch w.t.Tag(n) {
	case atom.Button, atom.Input, atom.Label, atom.Template, atom.Nav, atom.Noscript, atom.Ins:
		return w.t.Tag(n) != atom.Ins || class.Has(hints.Advert) || w.t.FirstChild(n) == tree.None
	}
	if hints.IsMute(w.t, n) || class.Has(hints.Hidden) {
		return true
	}
	if w.verbatim > 0 {
		return false
	}
	suspect := class.Has(hints.Control|hints.Edited|hints.Advert) && !class.Has(hints.Body) && (w.t.IsBlock(n) || !class.Has(hints.Content)) ||
		(hints.IsConcealed(w.t, n) || w.isUnseen(n)) && !w.isSpoiler(n) || w.isCaption(n, class) || w.isToggle(n)
	return suspect && w.t.End(n)-n < maxFurniture && len(w.t.Text(n)) <= maxFurniture && !w.isWholeBody(n) && !w.holdsPassage(n, class)
}

// isSpoiler reports text that its author hid, and that a click shows.
func (w *walker) isSpoiler(n tree.Node) bool {
	const reach = 3
	for up := 0; up < reach && n > w.body; up, n = up+1, w.t.Parent(n) {
		if spoilerNames.In(w.t.Attr(n, "class")) {
			return true
		}
	}
	return false
}

// isCaption reports the bar over a block of code, or the file name under a picture.
func (w *walker) isCaption(n tree.Node, class hints.Class) bool {
	parent := w.t.Parent(n)
	if parent == w.body {
		return false
	}
	around := w.t.Attr(parent, "class")
	if strings.Contains(around, "lightbox") {
		return w.t.Tag(n) == atom.Div && w.t.Tag(parent) == atom.A
	}
	next := w.t.NextSibling(n)
	return w.t.IsBlock(n) && next != tree.None && hints.OfName(around)&(hints.Code|hints.Quote) == hints.Code && w.t.PrevSibling(n) == tree.None &&
		(class.Has(hints.Heading) || w.t.Tag(next) == atom.Pre) && w.t.Tag(n) != atom.Pre
}

func (w *walker) isWholeBody(n tree.Node) bool {
	return w.t.End(w.body)-w.body < 2*maxFurniture && w.t.Text(n) == w.t.Text(w.body) && w.t.Text(n) != ""
}
