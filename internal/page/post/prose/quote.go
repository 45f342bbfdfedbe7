package prose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/markdown"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

const (
	// maxHeader is the longest line, in bytes, that introduces a quote.
	maxHeader = 200
	// maxHeaderNodes bounds the elements that are examined as such a line.
	maxHeaderNodes = 30
)

// An attribution says whose words a quote holds.
type attribution struct{ author, nativeID string }

func (a *attribution) read(r *Reader, n tree.Node) {
	t := r.Page.Tree
	for in := n; in < t.End(n); in++ {
		if t.Tag(in) != atom.A {
			continue
		}
		if href := t.Attr(in, "href"); !urls.IsProfile(href) && a.nativeID == "" {
			a.nativeID = urls.PostIDInLink(href)
		} else if name := t.Text(in); a.author == "" && urls.IsProfile(href) && byline.IsName(name) {
			a.author = strings.TrimPrefix(name, "@")
		}
	}
	a.readLine(t.Text(n), r.Lang)
}

func (a *attribution) readLine(line, lang string) {
	if a.author == "" {
		a.author = sourceIn(withoutArrow(line), lang)
	}
}

// mailAddress is a sender's address as a mail program gives it after the name.
var mailAddress = regexp.MustCompile(` ?<[^<>@ ]+@[^<> ]+>`)

func sourceIn(line, lang string) string {
	return byline.NameIn(strings.Trim(mailAddress.ReplaceAllString(line, ""), " :："), lang)
}

// CitesMail reports a text in which a mail program names the sender of a quote.
func CitesMail(text string) bool {
	const maxVerbBytes = 16
	if !strings.Contains(text, "@") {
		return false
	}
	return slices.ContainsFunc(mailAddress.FindAllStringIndex(text, -1), func(at []int) bool {
		verb, _, hasColon := strings.Cut(text[at[1]:min(len(text), at[1]+maxVerbBytes)], ":")
		return hasColon && hints.In(verb).Has(hints.SaysWrote)
	})
}

// withoutArrow drops the sign with which an attribution links to its source.
func withoutArrow(line string) string { return strings.TrimRight(line, " ↑⇑▲^»→") }

func (a *attribution) readAttributes(t *tree.Tree, n tree.Node) {
	for name, value := range t.Attrs(n) {
		switch {
		case value == "" || !strings.HasPrefix(name, "data-") && name != "cite":
		case name == "data-quote" || strings.HasSuffix(name, "username") || strings.HasSuffix(name, "author"):
			if byline.IsName(value) {
				a.author = value
			}
		case name == "cite":
			a.nativeID = urls.PostIDInLink(value)
		case name == "data-post" || name == "data-source" || strings.HasSuffix(name, "commentid") || strings.HasSuffix(name, "post-id"):
			a.nativeID = urls.PostIDIn(strings.TrimSpace(value[strings.LastIndexByte(value, ':')+1:]))
		}
	}
}

// isHeader reports the line that names a quote's source, at its top or just before it.
func (w *walker) isHeader(n tree.Node, class hints.Class) bool {
	tag := w.t.Tag(n)
	titled := tag == atom.Cite || tag == atom.Header || tag == atom.Legend || tag == atom.Summary || class.Has(hints.Heading) && w.t.IsBlock(n)
	if !titled && !class.Has(hints.Quote) || w.t.End(n)-n > maxHeaderNodes || w.holds(n, atom.Blockquote) || tag == atom.Blockquote {
		return false
	}
	next := w.nextElement(n)
	opensQuote := w.quoting > 0 && len(w.out.text) == 0 && (titled || next != tree.None && isAttribution(w.t.Text(n), w.Lang))
	precedesQuote := next != tree.None && (w.t.Tag(next) == atom.Blockquote || hints.Of(w.t, next).Has(hints.Quote)) &&
		(tag == atom.Cite || tag == atom.Summary || class.Has(hints.Quote) && (titled || isAttribution(w.t.Text(n), w.Lang)))
	return (opensQuote || precedesQuote) && len(w.t.Text(n)) <= maxHeader
}

// nextElement returns the sibling that follows n with no text between, or tree.None.
func (w *walker) nextElement(n tree.Node) tree.Node {
	for n = w.t.NextSibling(n); n != tree.None && (w.t.IsText(n) || w.t.Tag(n) == atom.Br); n = w.t.NextSibling(n) {
		if strings.TrimSpace(w.t.Data(n)) != "" {
			return tree.None
		}
	}
	return n
}

func (w *walker) isQuote(n tree.Node, class hints.Class) bool {
	switch w.t.Tag(n) {
	case atom.Blockquote:
		// Some software indents with a blockquote, or wraps each post in one.
		return !indentNames.In(w.t.Attr(n, "class")) && !class.Has(hints.Body) && !wrapsBody(w.t, w.body, n, class) && !w.isCitation(n)
	case atom.Div, atom.Aside, atom.Table, atom.Td, atom.Fieldset, atom.Dl, atom.Figure, atom.Section:
		return class.Has(hints.Quote) || w.isHeaderAndPassage(n) || w.repeatsEarlierPost(n)
	case atom.Details:
		summary := w.t.FirstChild(n)
		return class.Has(hints.Quote) || summary != tree.None && w.t.Tag(summary) == atom.Summary && isAttribution(w.t.Text(summary), w.Lang)
	case atom.Span, atom.P, atom.Q:
		// Lines that keep their ">" are split with the text, where neighbours join.
		return class.Has(hints.Quote) && w.quoting == 0 && !strings.HasPrefix(w.t.Text(n), ">")
	}
	return false
}

func wrapsBody(t *tree.Tree, body, n tree.Node, class hints.Class) bool {
	return class.Has(hints.Content) && !class.Has(hints.Quote) && t.Parent(n) == body
}

// isCitation reports a bare blockquote, amid the author's words, that nothing
// ties to another post: a passage from elsewhere that the author brings in.
func (w *walker) isCitation(n tree.Node) bool {
	if w.quoting > 0 || len(w.out.text) == 0 || len(w.Quotes) > 0 || w.header != (attribution{}) || w.isLeadIn(w.out.lastLine()) {
		return false
	}
	for range w.t.Attrs(n) {
		return false
	}
	text := w.t.Text(n)
	return !w.holds(n, atom.Cite) && !hints.In(text[:min(len(text), echoSample)]).Has(hints.SaysWrote|hints.SaysQuote) && !w.wasPosted(text, false)
}

// isHeaderAndPassage reports a box of two parts, the first of which says "Quote:" or "ann wrote:".
func (w *walker) isHeaderAndPassage(n tree.Node) bool {
	if first := w.t.FirstChild(n); first != tree.None && w.t.Tag(first) == atom.Tbody {
		n = first
	}
	header := w.t.FirstChild(n)
	if header == tree.None || w.t.IsText(header) || w.t.End(header)-header > maxHeaderNodes {
		return false
	}
	passage := w.nextElement(header)
	return passage != tree.None && w.t.NextSibling(passage) == tree.None && w.t.IsBlock(passage) && w.t.Tag(passage) != atom.P &&
		isAttribution(w.t.Text(header), w.Lang)
}

const (
	// echoSample is how many bytes of a block are sought in earlier posts, at two places.
	echoSample = 40
	// echoReach is how many posts back they are sought, and echoNodes the largest block.
	echoReach, echoNodes = 30, 80
)

// repeatsEarlierPost reports a styled block that holds another author's words.
func (w *walker) repeatsEarlierPost(n tree.Node) bool {
	if w.quoting > 0 || len(w.Earlier) == 0 || w.t.End(n)-n > echoNodes || !w.t.HasAttr(n, "class") && !w.t.HasAttr(n, "style") ||
		w.holds(n, atom.Pre) || w.holds(n, atom.Code) || w.holds(n, atom.Blockquote) {
		return false
	}
	text := w.t.Text(n)
	return len(text) >= echoSample && w.wasPosted(text, true) && !w.isWholeBody(n)
}

// wasPosted reports whether an earlier post, by another author if so asked, has the text.
func (w *walker) wasPosted(text string, byOther bool) bool {
	size := min(echoSample, len(text))
	middle, end := text[min(len(text)/3, len(text)-size):][:size], text[len(text)-size:]
	for i := max(0, len(w.Earlier)-echoReach); i < len(w.Earlier); i++ {
		if post := &w.Earlier[i]; !byOther || post.Author != w.author {
			if earlier := w.flatText(i); strings.Contains(earlier, middle) && strings.Contains(earlier, end) {
				return true
			}
		}
	}
	return false
}

// flatText returns an earlier post's text on one line.
func (r *Reader) flatText(i int) string {
	if r.flat == nil {
		r.flat = map[int]string{}
	}
	if _, known := r.flat[i]; !known {
		r.flat[i] = hints.Collapse(r.Earlier[i].Text)
	}
	return r.flat[i]
}

// isAttribution reports a line such as "Quote:", "ann wrote:" or "Originally posted by ann".
func isAttribution(line, lang string) bool {
	if line = withoutArrow(line); line == "" || len(line) > maxHeader {
		return false
	}
	words := strings.Fields(line)
	if len(words) > 0 && hints.In(words[0]).Has(hints.SaysQuote) {
		return len(words) == 1 || hints.In(strings.Join(words[1:min(3, len(words))], " ")).Has(hints.SaysBy|hints.SaysPosted)
	}
	if !hints.In(line).Has(hints.SaysWrote) {
		return false
	}
	const maxNameWords = 3
	opening := strings.Join(words[:min(maxNameWords+1, len(words))], " ")
	endsInColon := strings.HasSuffix(line, ":") || strings.HasSuffix(line, "：")
	return endsInColon && hints.In(opening).Has(hints.SaysWrote) || len(dates.Find(line, lang)) > 0 && len(words) < 4*maxNameWords+2
}

// quote reads a quote into the list, followed by the quotes within it.
func (w *walker) quote(n tree.Node) {
	if line := w.out.lastLine(); w.isLeadIn(line) {
		w.out.dropLastLine()
		w.header.readLine(line, w.Lang)
		if before := w.previousElement(n); before != tree.None && w.t.End(before)-before <= maxHeaderNodes && w.t.Text(before) == line {
			w.header.read(w.Reader, before)
		}
	}
	source, outer, place := w.header, w.out, len(w.Quotes)
	if w.quoting > 0 && len(outer.text) > 0 {
		source = attribution{}
	}
	outerHeader := w.header
	source.readAttributes(w.t, n)
	w.Quotes = append(w.Quotes, forum.Quote{})
	w.out, w.header = &writer{}, source
	if w.t.Tag(n) == atom.Blockquote && w.quoting > 0 && w.t.Tag(w.enclosingQuote(n)) == atom.Blockquote {
		w.header = attribution{}
		w.header.readAttributes(w.t, n)
	}
	outerPassage := w.passage
	outerTable, fenced := w.table, w.fenced
	w.quoting, w.passage, w.table, w.fenced = w.quoting+1, n, table{}, false
	w.children(n)
	w.quoting, w.passage, w.table, w.fenced = w.quoting-1, outerPassage, outerTable, fenced
	written := w.out.String()
	whole := withoutMarks(written)
	text := w.withoutHeaderLines(n, whole)
	if len(text) < len(whole) && w.header.nativeID == "" {
		w.header.nativeID = w.firstPostLink(n)
	}
	w.Quotes[place] = forum.Quote{Author: w.header.author, Text: text, NativeID: w.header.nativeID}
	if w.t.Tag(n) != atom.Blockquote && len(w.Quotes) > place+1 {
		foldHeader(&w.Quotes[place], &w.Quotes[place+1])
	}
	w.markQuote(outer, written, whole, w.Quotes[place:])
	if w.Quotes[place].Text == "" {
		w.Quotes = slices.Delete(w.Quotes, place, place+1)
	}
	if w.out, w.header = outer, outerHeader; w.quoting == 0 {
		w.header = attribution{}
	}
	if w.t.IsBlock(n) {
		w.out.gap(paragraphGap)
	}
}

// markQuote puts the quote that was just read in its place in the outer text. Its
// text is the end of whole, which is what was written less any ">" before the lines.
func (w *walker) markQuote(outer *writer, written, whole string, quotes []forum.Quote) {
	own := quotes[0]
	if own.Text == "" && len(quotes) > 1 { // a box around other quotes
		author := quotes[1].Author
		for _, m := range w.out.marks {
			if m.Kind == markdown.Quote {
				m.Value, author = cmp.Or(m.Value, author), ""
				outer.mark(m)
			}
		}
		return
	}
	var omitted []markdown.Mark
	at, headerLines := 0, strings.Count(whole, "\n")-strings.Count(own.Text, "\n")
	for i, line := range strings.Split(written, "\n") {
		switch {
		case i < headerLines || own.Text == "":
			omitted = append(omitted, markdown.Mark{Kind: markdown.Omit, At: at, N: len(line)})
			w.out.dropPictures(w.out.start() + at + len(line))
		case len(whole) < len(written):
			omitted = append(omitted, markdown.Mark{Kind: markdown.Omit, At: at, N: len(line) - len(strings.TrimLeft(line, quoteMarks+" "))})
		}
		at += len(line) + 1
	}
	if own.Text == "" {
		own.Author = "" // it is in no row, so nothing could give it a pseudonym
	}
	outer.mark(markdown.Mark{Kind: markdown.Quote, Value: own.Author, Inner: w.out.document(written, w.out.start(), omitted)})
}

// foldHeader gives the attribution of a box that holds nothing else to the quote within it.
func foldHeader(box, inner *forum.Quote) {
	if name, found := strings.CutSuffix(withoutArrow(box.Text), ":"); found && byline.IsName(name) {
		box.Author, box.Text = cmp.Or(box.Author, name), ""
	}
	if box.Text == "" {
		inner.Author, inner.NativeID = cmp.Or(inner.Author, box.Author), cmp.Or(inner.NativeID, box.NativeID)
	}
}

// firstPostLink returns the id in the first link to a post at the top of a quote.
func (w *walker) firstPostLink(quote tree.Node) string {
	for n := quote; n < min(w.t.End(quote), quote+maxHeaderNodes/2); n++ {
		if w.t.Tag(n) == atom.A {
			if id := urls.PostIDInLink(w.t.Attr(n, "href")); id != "" {
				return id
			}
		}
	}
	return ""
}

// enclosingQuote returns the nearest element around n that marks a quote, or the body.
func (w *walker) enclosingQuote(n tree.Node) tree.Node {
	for n = w.t.Parent(n); n > w.body && w.t.Tag(n) != atom.Blockquote && !hints.Of(w.t, n).Has(hints.Quote); {
		n = w.t.Parent(n)
	}
	return n
}

func (w *walker) previousElement(n tree.Node) tree.Node {
	for n = w.t.PrevSibling(n); n != tree.None && w.t.IsText(n); {
		n = w.t.PrevSibling(n)
	}
	return n
}

// isLeadIn reports an attribution that the software wrote before a quote. An
// author's own "As the manual says:" names nobody, and stays.
func (w *walker) isLeadIn(line string) bool {
	if !isAttribution(line, w.Lang) {
		return false
	}
	name := sourceIn(line, w.Lang)
	return w.hasPosted(name) || CitesMail(line) || name == "" || line[0] == '@' || !strings.Contains(name, " ") && !strings.Contains(line, " sa")
}

func (w *walker) hasPosted(name string) bool {
	return name != "" && slices.ContainsFunc(w.Earlier[max(0, len(w.Earlier)-echoReach):], func(p forum.Post) bool { return p.Author == name })
}

func (w *walker) withoutHeaderLines(quote tree.Node, text string) string {
	for announced := false; ; announced = w.header.author == "" {
		line, rest, _ := strings.Cut(text, "\n")
		name, bare := strings.CutSuffix(line, ":")
		// Under a bare "Quote", the name may have the next line to itself.
		isName := rest != "" && ((bare || announced) && w.hasPosted(name) || announced && w.isBoldName(quote, line))
		if !isName && !isAttribution(line, w.Lang) {
			return text
		}
		w.header.readLine(line, w.Lang)
		text = strings.TrimLeft(rest, "\n")
	}
}

func (w *walker) isBoldName(quote tree.Node, line string) bool {
	for n := quote; n < min(w.t.End(quote), quote+maxHeaderNodes/2); n++ {
		if tag := w.t.Tag(n); (tag == atom.Strong || tag == atom.B) && w.t.Text(n) == line {
			return byline.IsName(line) && strings.Count(line, " ") < 2
		}
	}
	return false
}
