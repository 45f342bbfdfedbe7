package post

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/internal/page/post/prose"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// An outline is a post whose parts have been found, before its text is rendered.
type outline struct {
	wrapper.Record
	body, signature tree.Node
	without         []tree.Node // furniture and nested replies in the body, in document order
	opening         bool
	isRemark        bool // a comment on the post before it

	stamps     []byline.Stamp // all outside the text
	date       *byline.Stamp
	author     string
	authorNode tree.Node
	authorLink tree.Node
	panel      *panel // found when first needed
	// fitted says that the wrapper's own paths found the date or the author.
	fitted bool
	// showsEdit says that the date which a reader sees is that of an edit.
	showsEdit bool

	// permalink is a reference, as the page has it.
	id, permalink, replyTo string
}

// A source is a page to read. If it was measured, its dates need not be sought again.
type source struct {
	*tree.Page
	measured *detect.Page
}

// findOutlines runs a wrapper, keeping out of the ranges that are taken.
func findOutlines(w *wrapper.Wrapper, p source, taken []Span) []outline {
	text, lang := w.Field(detect.TextField), p.Lang()
	found := w.Records(p.Tree)
	var starts []tree.Node
	for _, record := range found {
		if record.First(text.Paths...) != tree.None {
			starts = append(starts, record.Start)
		}
	}
	if len(starts) < len(found) {
		found = wrapper.Cut(p.Tree, starts, w.Span)
	}
	if len(found) == 0 {
		return nil
	}
	var scanner *byline.Scanner
	if p.measured == nil {
		scanner = byline.NewScanner(p.Tree, lang)
	}
	outlines := make([]outline, 0, len(found))
	for _, record := range found {
		if len(taken) > 0 {
			if record.Start >= taken[0].Start {
				break
			}
			record.End = min(record.End, taken[0].Start)
		}
		o := outline{Record: record, body: record.First(text.Paths...), authorLink: tree.None}
		if o.body == tree.None || p.End(o.body) > record.End || isQuoted(p.Tree, record.Start) {
			continue
		}
		if len(taken) > 0 && o.End == taken[0].Start {
			for p.Parent(o.End) > o.body { // the boxes around the replies are not the opening's
				o.End = p.Parent(o.End)
			}
		}
		o.signature = o.First(w.Field(detect.SignatureField).Paths...)
		o.findFurniture(text.Without)
		o.findStamps(p, w.Field(detect.DateField), scanner)
		o.findDate(w.Field(detect.DateField))
		o.preferPublished()
		o.findShownDate()
		o.findAuthor(w.Field(detect.AuthorField), lang)
		o.endAtRule()
		// Only the first post may have a byline of its own kind.
		if o.fitted || len(outlines) == 0 && o.date != nil && o.author != "" || len(w.Fields) == 1 {
			outlines = append(outlines, o)
		}
	}
	outlines = withoutAdverts(p.Tree, outlines)
	if len(outlines) > 1 && outlines[0].date == nil && outlines[1].date != nil {
		outlines[0].borrowDate(lang)
	}
	return outlines
}

func isQuoted(t *tree.Tree, n tree.Node) bool {
	const reach = 3
	for range reach {
		if n = t.Parent(n); n <= tree.Root {
			break
		}
		if t.Tag(n) == atom.Blockquote && quoteNames.In(t.Attr(n, "class")) {
			return true
		}
	}
	return false
}

func (o *outline) findFurniture(paths []wrapper.Path) {
	body := Span{Start: o.body + 1, End: o.Tree.End(o.body)}
	for _, path := range paths {
		for n := range o.All(path) {
			if body.Holds(n) {
				o.without = append(o.without, n)
				break
			}
		}
	}
	for _, nested := range o.Nested {
		for n := nested.Start; body.Holds(n) && n < nested.End; n = o.Tree.End(n) {
			o.without = append(o.without, n)
		}
	}
	if body.Holds(o.signature) {
		o.without = append(o.without, o.signature)
	}
	slices.Sort(o.without)
}

// isText reports whether a node is part of the post's text or signature.
func (o *outline) isText(n tree.Node) bool {
	if o.signature != tree.None && o.signature <= n && n < o.Tree.End(o.signature) {
		return true
	}
	if n <= o.body || n >= o.Tree.End(o.body) {
		return false
	}
	next, exact := slices.BinarySearch(o.without, n)
	return !exact && (next == 0 || o.Tree.End(o.without[next-1]) <= n)
}

// frame yields the record's elements and texts that are no part of the post's text.
func (o *outline) frame(yield func(tree.Node) bool) {
	nested := o.Nested
	for n := o.Start; n < o.End; n++ {
		for len(nested) > 0 && nested[0].End <= n {
			nested = nested[1:]
		}
		switch {
		case len(nested) > 0 && nested[0].Holds(n):
			n = nested[0].End - 1
		case n == o.signature || o.Tree.Tag(n) == atom.Svg:
			n = o.Tree.End(n) - 1
		case n > o.body && len(o.without) == 0 && n < o.Tree.End(o.body):
			n = o.Tree.End(o.body) - 1
		case !o.isText(n) && !yield(n):
			return
		}
	}
}

// findStamps lists the record's dates, but for those in its text and in nested replies.
func (o *outline) findStamps(p source, date wrapper.Field, scanner *byline.Scanner) {
	// A byline may stand bare in the same element as the text.
	bodyHasByline := len(o.without) > 0 || o.First(date.Paths...) == o.body
	body := Span{Start: o.body, End: p.End(o.body)}
	nestedAt := func(n tree.Node) bool {
		next, exact := slices.BinarySearchFunc(o.Nested, n, func(r Span, n tree.Node) int { return cmp.Compare(r.Start, n) })
		return exact || next > 0 && o.Nested[next-1].Holds(n)
	}
	if p.measured == nil {
		o.stamps = scanner.Stamps(o.Start, o.End, func(n tree.Node) bool {
			return n == o.signature || n == o.body && !bodyHasByline || o.Tree.Tag(n) == atom.Blockquote && n > o.body || nestedAt(n)
		})
		return
	}
	for _, stamp := range p.measured.StampsIn(Span{Start: o.Start, End: o.End}) {
		if n := stamp.Node; !nestedAt(n) && (bodyHasByline && body.Holds(n) || !o.isText(n) && n != o.body) {
			o.stamps = append(o.stamps, stamp)
		}
	}
}

func (o *outline) findDate(field wrapper.Field) {
	for n := range o.All(field.Paths...) {
		for i, stamp := range o.stamps {
			if stamp.Role == byline.Posted && n <= stamp.Node && stamp.Node < o.Tree.End(n) {
				o.date, o.fitted = &o.stamps[i], true
				return
			}
		}
	}
	for i, stamp := range o.stamps {
		if best := stamp.Best(); stamp.Role == byline.Posted && !o.isText(stamp.Node) && (best.HasTime || best.Relative || stamp.Labelled) {
			o.date = &o.stamps[i]
			return
		}
	}
}

// preferPublished takes the date of publishing, where microdata gives that of the last change too.
func (o *outline) preferPublished() {
	at := slices.IndexFunc(o.stamps, func(s byline.Stamp) bool { return byline.IsPublished(o.Tree, s.Node) && !o.isText(s.Node) })
	if at < 0 || o.date != nil && byline.IsPublished(o.Tree, o.date.Node) {
		return
	}
	for n := range o.frame {
		if byline.IsModified(o.Tree, n) {
			o.date, o.showsEdit = &o.stamps[at], o.date != nil && o.date.IsAfter(&o.stamps[at])
			return
		}
	}
}

// findShownDate adds the text that a reader sees to a date found only in metadata.
func (o *outline) findShownDate() {
	if o.date == nil || o.date.Text != "" || o.showsEdit {
		return
	}
	for _, stamp := range o.stamps {
		if stamp.Role == byline.Posted && stamp.Text != "" && !o.isText(stamp.Node) && (stamp.Best().HasTime || stamp.Best().Relative) {
			o.date.Text = stamp.Text
			return
		}
	}
}

func (o *outline) stampsIn(r Span) []byline.Stamp {
	from := slices.IndexFunc(o.stamps, func(s byline.Stamp) bool { return r.Holds(s.Node) })
	if from < 0 {
		return nil
	}
	to := from
	for to < len(o.stamps) && r.Holds(o.stamps[to].Node) {
		to++
	}
	return o.stamps[from:to]
}

func (o *outline) findAuthor(field wrapper.Field, lang string) {
	take := func(n tree.Node) bool {
		if o.isText(n) || byline.IsSomeoneElse(o.Tree, n, o.stampsIn) {
			return false
		}
		if o.author, o.authorLink = byline.Name(o.Tree, n, lang); o.author == "" || o.namesOtherPage() {
			o.author, o.authorLink = "", tree.None
		}
		o.authorNode, o.author = n, o.author+byline.TripcodeAfter(o.Tree, n)
		return o.author != ""
	}
	for n := range o.All(field.Paths...) {
		if take(n) {
			o.fitted = true
			return
		}
	}
	for n := range o.frame {
		if n < o.body && o.Tree.Tag(n) == atom.A && urls.IsProfile(o.Tree.Attr(n, "href")) && take(n) {
			return
		}
	}
}

// namesOtherPage reports a link of several words that is no profile, which a path found by chance.
func (o *outline) namesOtherPage() bool {
	return o.authorLink != tree.None && strings.Count(o.author, " ") > 2 && !urls.IsProfile(o.Tree.Attr(o.authorLink, "href"))
}

// borrowDate gives a first post that has no date the one in the thread's heading just above it.
func (o *outline) borrowDate(lang string) {
	above := byline.Stamps(o.Tree, lang, max(tree.Root, o.Start-surroundings), o.Start, nil)
	for i := range above {
		if above[i].Role == byline.Posted && o.Tree.End(above[i].Node) <= o.Start {
			o.date = &above[i]
			return
		}
	}
}

// withoutAdverts drops advertisements dressed as posts: records with no
// profile that say what they are, or lack the date that most others have.
func withoutAdverts(t *tree.Tree, outlines []outline) []outline {
	dated := 0
	for i := range outlines {
		if outlines[i].date != nil {
			dated++
		}
	}
	mostAreDated := 2*dated > len(outlines)
	return slices.DeleteFunc(outlines, func(o outline) bool {
		if o.authorLink != tree.None && urls.IsProfile(t.Attr(o.authorLink, "href")) {
			return false
		}
		return o.date == nil && mostAreDated || strings.Count(o.author, " ") < 2 && !strings.Contains(o.author, "_") && hints.In(o.author).Has(hints.SaysAdvert)
	})
}

// repeats reports a thread's heading that names the author and date of its first post.
func (o *outline) repeats(first *outline) bool {
	return o.author == first.author && o.date != nil && first.date != nil && o.date.Text == first.date.Text && (!o.date.HasExact || !first.date.HasExact || o.date.Exact == first.date.Exact) && !o.date.Best().Relative && o.date.Best().HasTime ||
		o.Tree.Text(o.body) == o.Tree.Text(first.body)
}

// span returns the post's nodes, without the replies nested in it.
func (o *outline) span(t *tree.Tree) Span {
	span := Span{Start: o.Start, End: o.End}
	if len(o.Nested) > 0 && o.Nested[0].Start >= t.End(o.body) {
		span.End = o.Nested[0].Start
	}
	return span
}

func (o *outline) post(p *tree.Page, body prose.Body, order dates.Order) forum.Post {
	post := forum.Post{
		NativeID: o.id, ReplyToNativeID: cmp.Or(o.replyTo, body.ReplyTo), Opening: o.opening, Author: o.author,
		Text: body.Text, Markdown: body.Markdown, Quotes: body.Quotes, Signature: body.Signature, Links: body.Links,
		HTML: o.html(), Truncated: isCut(p, o.body),
	}
	if o.permalink != "" {
		post.Permalink = p.Resolve(o.permalink)
	}
	if o.signature != tree.None {
		post.Signature = prose.Signature(p, o.signature)
	}
	if o.authorLink != tree.None {
		if href := p.Attr(o.authorLink, "href"); href != "" && href[0] != '#' {
			post.AuthorURL = p.Resolve(href)
		}
	}
	if o.date != nil {
		post.PostedAt, post.PostedAtText = resolve(o.date, p, order), o.date.Text
	}
	o.addAuthorDetails(p, &post, order)
	return post
}

// textEnd returns where the text ends. In markup with no box around a post's
// text, its first paragraph is found, and the text runs on to a rule or the byline.
func (o *outline) textEnd() tree.Node {
	t, end := o.Tree, o.Tree.End(o.body)
	if !o.isBare() {
		return end
	}
	for ; end < o.End && t.Tag(end) != atom.Hr && t.Tag(end) != atom.Div && end != o.signature; end = t.End(end) {
		if next := (Span{Start: end, End: t.End(end)}); next.Holds(o.authorNode) || o.date != nil && next.Holds(o.date.Node) {
			break
		}
	}
	return end
}

// html returns the body's markup, up to any replies nested in it.
func (o *outline) html() string {
	markup := o.Tree.OuterHTML(o.body)
	if len(o.Nested) > 0 && o.body < o.Nested[0].Start && o.Nested[0].Start < o.Tree.End(o.body) {
		start, _ := o.Tree.Offsets(o.body)
		reply, _ := o.Tree.Offsets(o.Nested[0].Start)
		return markup[:max(0, min(len(markup), reply-start))]
	}
	return markup
}

// isCut reports a body in which the capture ends. Old crawls often lack the mark for that.
func isCut(p *tree.Page, body tree.Node) bool {
	if !p.Unclosed(body) {
		return false
	}
	const tail = 2000
	markup := p.OuterHTML(body)
	end := strings.ToLower(markup[max(0, len(markup)-tail):])
	return p.Truncated || p.Cut() || !strings.Contains(end, "</body") && !strings.Contains(end, "</html")
}

var quoteNames = words.PartsOf("part.quote")
