package post

import (
	"cmp"
	"math"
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
	"github.com/threadmill/threadmill/tree"
)

// An entry is a post whose parts have been found, before its text is rendered.
type entry struct {
	wrapper.Record
	body, signature tree.Node
	without         []tree.Node // furniture and nested replies in the body, in document order
	opening         bool

	stamps     []byline.Stamp // all outside the text
	date       *byline.Stamp
	author     string
	authorNode tree.Node
	authorLink tree.Node
	// fitted says that the wrapper's own paths found the date or the author.
	fitted bool

	id, permalink, replyTo string
}

// A source is a page to read. If it was measured, its dates need not be sought again.
type source struct {
	*tree.Page
	measured *detect.Page
}

// findEntries runs a wrapper, keeping out of the ranges that are taken.
func findEntries(w *wrapper.Wrapper, p source, taken []Span) []entry {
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
	entries := make([]entry, 0, len(found))
	for _, record := range found {
		if len(taken) > 0 {
			if record.Start >= taken[0].Start {
				break
			}
			record.End = min(record.End, taken[0].Start)
		}
		e := entry{Record: record, body: record.First(text.Paths...), authorLink: tree.None}
		if e.body == tree.None || p.End(e.body) > record.End || isQuoted(p.Tree, record.Start) {
			continue
		}
		if len(taken) > 0 && e.End == taken[0].Start {
			for p.Parent(e.End) > e.body { // the boxes around the replies are not the opening's
				e.End = p.Parent(e.End)
			}
		}
		e.signature = e.First(w.Field(detect.SignatureField).Paths...)
		e.findFurniture(text.Without)
		e.findStamps(p, w.Field(detect.DateField), scanner)
		e.findDate(w.Field(detect.DateField))
		e.findShownDate()
		e.findAuthor(w.Field(detect.AuthorField), lang)
		// Only the first post may have a byline of its own kind.
		if e.fitted || len(entries) == 0 && e.date != nil && e.author != "" || len(w.Fields) == 1 {
			entries = append(entries, e)
		}
	}
	entries = withoutAdverts(p.Tree, entries)
	if len(entries) > 1 && entries[0].date == nil && entries[1].date != nil {
		entries[0].borrowDate(lang)
	}
	return entries
}

func isQuoted(t *tree.Tree, n tree.Node) bool {
	const reach = 3
	for range reach {
		if n = t.Parent(n); n <= tree.Root {
			break
		}
		if t.Tag(n) == atom.Blockquote && strings.Contains(t.Attr(n, "class"), "uote") {
			return true
		}
	}
	return false
}

func (e *entry) findFurniture(paths []wrapper.Path) {
	body := Span{Start: e.body + 1, End: e.Tree.End(e.body)}
	for _, path := range paths {
		for n := range e.All(path) {
			if body.Holds(n) {
				e.without = append(e.without, n)
				break
			}
		}
	}
	for _, nested := range e.Nested {
		for n := nested.Start; body.Holds(n) && n < nested.End; n = e.Tree.End(n) {
			e.without = append(e.without, n)
		}
	}
	if body.Holds(e.signature) {
		e.without = append(e.without, e.signature)
	}
	slices.Sort(e.without)
}

// isText reports whether a node is part of the post's text or signature.
func (e *entry) isText(n tree.Node) bool {
	if e.signature != tree.None && e.signature <= n && n < e.Tree.End(e.signature) {
		return true
	}
	if n <= e.body || n >= e.Tree.End(e.body) {
		return false
	}
	next, exact := slices.BinarySearch(e.without, n)
	return !exact && (next == 0 || e.Tree.End(e.without[next-1]) <= n)
}

// frame yields the record's elements and texts that are no part of the post's text.
func (e *entry) frame(yield func(tree.Node) bool) {
	nested := e.Nested
	for n := e.Start; n < e.End; n++ {
		for len(nested) > 0 && nested[0].End <= n {
			nested = nested[1:]
		}
		switch {
		case len(nested) > 0 && nested[0].Holds(n):
			n = nested[0].End - 1
		case n == e.signature || e.Tree.Tag(n) == atom.Svg:
			n = e.Tree.End(n) - 1
		case n > e.body && len(e.without) == 0 && n < e.Tree.End(e.body):
			n = e.Tree.End(e.body) - 1
		case !e.isText(n) && !yield(n):
			return
		}
	}
}

// findStamps lists the record's dates, but for those in its text and in nested replies.
func (e *entry) findStamps(p source, date wrapper.Field, scanner *byline.Scanner) {
	// A byline may stand bare in the same element as the text.
	bodyHasByline := len(e.without) > 0 || e.First(date.Paths...) == e.body
	body := Span{Start: e.body, End: p.End(e.body)}
	nestedAt := func(n tree.Node) bool {
		next, exact := slices.BinarySearchFunc(e.Nested, n, func(r Span, n tree.Node) int { return cmp.Compare(r.Start, n) })
		return exact || next > 0 && e.Nested[next-1].Holds(n)
	}
	if p.measured == nil {
		e.stamps = scanner.Stamps(e.Start, e.End, func(n tree.Node) bool {
			return n == e.signature || n == e.body && !bodyHasByline || e.Tree.Tag(n) == atom.Blockquote && n > e.body || nestedAt(n)
		})
		return
	}
	for _, stamp := range p.measured.StampsIn(Span{Start: e.Start, End: e.End}) {
		if n := stamp.Node; !nestedAt(n) && (bodyHasByline && body.Holds(n) || !e.isText(n) && n != e.body) {
			e.stamps = append(e.stamps, stamp)
		}
	}
}

func (e *entry) findDate(field wrapper.Field) {
	for n := range e.All(field.Paths...) {
		for i, stamp := range e.stamps {
			if stamp.Role == byline.Posted && n <= stamp.Node && stamp.Node < e.Tree.End(n) {
				e.date, e.fitted = &e.stamps[i], true
				return
			}
		}
	}
	for i, stamp := range e.stamps {
		if best := stamp.Best(); stamp.Role == byline.Posted && !e.isText(stamp.Node) && (best.HasTime || best.Relative || stamp.Labelled) {
			e.date = &e.stamps[i]
			return
		}
	}
}

// findShownDate adds the text that a reader sees to a date found only in metadata.
func (e *entry) findShownDate() {
	if e.date == nil || e.date.Text != "" {
		return
	}
	for _, stamp := range e.stamps {
		if stamp.Role == byline.Posted && stamp.Text != "" && !e.isText(stamp.Node) && (stamp.Best().HasTime || stamp.Best().Relative) {
			e.date.Text = stamp.Text
			return
		}
	}
}

func (e *entry) stampsIn(r Span) []byline.Stamp {
	from := slices.IndexFunc(e.stamps, func(s byline.Stamp) bool { return r.Holds(s.Node) })
	if from < 0 {
		return nil
	}
	to := from
	for to < len(e.stamps) && r.Holds(e.stamps[to].Node) {
		to++
	}
	return e.stamps[from:to]
}

func (e *entry) findAuthor(field wrapper.Field, lang string) {
	take := func(n tree.Node) bool {
		if e.isText(n) || byline.IsSomeoneElse(e.Tree, n, e.stampsIn) {
			return false
		}
		if e.author, e.authorLink = byline.Name(e.Tree, n, lang); e.author == "" || e.namesOtherPage() {
			e.author, e.authorLink = "", tree.None
		}
		e.authorNode = n
		return e.author != ""
	}
	for n := range e.All(field.Paths...) {
		if take(n) {
			e.fitted = true
			return
		}
	}
	for n := range e.frame {
		if n < e.body && e.Tree.Tag(n) == atom.A && byline.IsProfile(e.Tree.Attr(n, "href")) && take(n) {
			return
		}
	}
}

// namesOtherPage reports a link of several words that is no profile, which a path found by chance.
func (e *entry) namesOtherPage() bool {
	return e.authorLink != tree.None && strings.Count(e.author, " ") > 2 && !byline.IsProfile(e.Tree.Attr(e.authorLink, "href"))
}

// borrowDate gives a first post that has no date the one in the thread's heading just above it.
func (e *entry) borrowDate(lang string) {
	const reach = 60
	above := byline.Stamps(e.Tree, lang, max(tree.Root, e.Start-reach), e.Start, nil)
	for i := range above {
		if above[i].Role == byline.Posted && e.Tree.End(above[i].Node) <= e.Start {
			e.date = &above[i]
			return
		}
	}
}

// withoutAdverts drops advertisements dressed as posts: records with no
// profile that say what they are, or lack the date that most others have.
func withoutAdverts(t *tree.Tree, entries []entry) []entry {
	dated := 0
	for i := range entries {
		if entries[i].date != nil {
			dated++
		}
	}
	mostAreDated := 2*dated > len(entries)
	return slices.DeleteFunc(entries, func(e entry) bool {
		if e.authorLink != tree.None && byline.IsProfile(t.Attr(e.authorLink, "href")) {
			return false
		}
		return e.date == nil && mostAreDated || strings.Count(e.author, " ") < 2 && !strings.Contains(e.author, "_") && hints.In(e.author).Has(hints.SaysAdvert)
	})
}

// repeats reports a thread's heading that names the author and date of its first post.
func (e *entry) repeats(first *entry) bool {
	return e.author == first.author && e.date != nil && first.date != nil && e.date.Text == first.date.Text && !e.date.Best().Relative && e.date.Best().HasTime ||
		e.Tree.Text(e.body) == e.Tree.Text(first.body)
}

// span returns the post's nodes, without the replies nested in it.
func (e *entry) span(t *tree.Tree) Span {
	span := Span{Start: e.Start, End: e.End}
	if len(e.Nested) > 0 && e.Nested[0].Start >= t.End(e.body) {
		span.End = e.Nested[0].Start
	}
	return span
}

func (e *entry) post(p *tree.Page, body prose.Body, order dates.Order) forum.Post {
	post := forum.Post{
		NativeID: e.id, Permalink: e.permalink, ReplyToNativeID: e.replyTo, Opening: e.opening, Author: e.author,
		Text: body.Text, Quotes: body.Quotes, Signature: body.Signature, Links: body.Links,
		HTML: e.html(), Truncated: isCut(p, e.body),
	}
	if e.signature != tree.None {
		post.Signature = prose.WithoutRule(prose.Plain(p, e.signature))
	}
	if e.authorLink != tree.None {
		if href := p.Attr(e.authorLink, "href"); href != "" && href[0] != '#' {
			post.AuthorURL = p.Resolve(href)
		}
	}
	if e.date != nil {
		post.PostedAt, post.PostedAtText = resolve(e.date, p, order), e.date.Text
	}
	e.addAuthorDetails(p, &post, order)
	return post
}

// textEnd returns where the text ends. In markup with no box around a post's
// text, its first paragraph is found, and the text runs on to a rule or the byline.
func (e *entry) textEnd() tree.Node {
	t, end := e.Tree, e.Tree.End(e.body)
	if t.Parent(e.body) >= e.Start || t.Tag(e.body) != atom.P {
		return end
	}
	for ; end < e.End && t.Tag(end) != atom.Hr && t.Tag(end) != atom.Div && end != e.signature; end = t.End(end) {
		if next := (Span{Start: end, End: t.End(end)}); next.Holds(e.authorNode) || e.date != nil && next.Holds(e.date.Node) {
			break
		}
	}
	return end
}

// html returns the body's markup, up to any replies nested in it.
func (e *entry) html() string {
	markup := e.Tree.OuterHTML(e.body)
	if len(e.Nested) > 0 && e.body < e.Nested[0].Start && e.Nested[0].Start < e.Tree.End(e.body) {
		start, _ := e.Tree.Offsets(e.body)
		reply, _ := e.Tree.Offsets(e.Nested[0].Start)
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

// confidence lowers a page's confidence for each sign that a post was misread.
func confidence(page float64, e *entry, post *forum.Post) float64 {
	const shortText = 20
	doubts := []struct {
		applies bool
		factor  float64
	}{
		{post.Author == "", 0.7},
		{e.date == nil, 0.8},
		{e.id == "", 0.95},
		{!e.fitted || e.opening, 0.9},
		{post.Text == "", 0.7},
		{len(post.Text) < shortText, 0.9},
		{len(post.Quotes) > 0, 0.97},
		{post.Truncated, 0.5},
	}
	for _, doubt := range doubts {
		if doubt.applies {
			page *= doubt.factor
		}
	}
	return math.Round(page*100) / 100
}
