package post

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// The oldest message boards give each message a page with no boxes at all: a
// paragraph "Posted by ann on ...", the text's paragraphs, a rule, and then the
// replies' subjects or a form for one more.

// maxParagraphs bounds the span of such a message.
const maxParagraphs = 500

// readRuled returns the page's message if it is of that kind, or nil.
func (s *pageStudy) readRuled() *reading {
	p := s.page
	at := slices.IndexFunc(p.Stamps, func(stamp byline.Stamp) bool { return stamp.Role == byline.Posted && stamp.Best().HasTime })
	if at < 0 || !hints.In(p.Stamps[at].Before).Has(hints.SaysBy) || !urls.HasNumber(p.URL[len(urls.Origin(p.URL)):]) {
		return nil
	}
	line := p.Stamps[at].Node
	for !p.IsBlock(line) && line > tree.Root {
		line = p.Parent(line)
	}
	if p.Tag(line) != atom.P || p.HasAttr(line, "class") || p.HasAttr(p.Parent(line), "class") {
		return nil
	}
	whole := wrapper.Record{Tree: p.Tree, Start: tree.Root + 1, End: tree.Node(p.Len())}
	w := &wrapper.Wrapper{Span: maxParagraphs, Fields: []wrapper.Field{
		{Name: detect.TextField, Paths: paragraph(2)}, {Name: detect.AuthorField, Paths: paragraph(1)}, {Name: detect.DateField, Paths: paragraph(1)},
	}}
	w.Record, _ = wrapper.PathTo([]wrapper.Example{{Record: whole, Node: line}})
	w.Record.Anchored, w.Record.Steps[len(w.Record.Steps)-1].Nth = false, placeAmongParagraphs(p.Tree, line)
	found := findOutlines(w, s.source(), nil)
	if len(found) != 1 || found[0].author == "" || int(found[0].End) == p.Len() || p.Tag(found[0].End) != atom.Hr || !s.invitesReplies(&found[0]) {
		return nil
	}
	return &reading{rows: []detect.Sample{{Page: p, Record: found[0].Record}}, template: &template{posts: w}, outlines: found, isRuled: true}
}

func paragraph(place int) []wrapper.Path {
	return []wrapper.Path{{Anchored: true, Steps: []wrapper.Step{{Tag: "p", Nth: place}}}}
}

func placeAmongParagraphs(t *tree.Tree, n tree.Node) (place int) {
	for ; n != tree.None; n = t.PrevSibling(n) {
		if t.Tag(n) == atom.P {
			place++
		}
	}
	return place
}

// invitesReplies reports a message that names its parent, or is followed by a form
// or by a list of pages like its own, and by no other post's text.
func (s *pageStudy) invitesReplies(o *outline) bool {
	p, invites := s.page, false
	for _, stamp := range p.StampsIn(Span{Start: o.End, End: tree.Node(p.Len())}) {
		if list, _ := outermostList(p.Tree, stamp.Node); list != tree.None {
			invites = invites || messageLink(p.Page, rowAround(p.Tree, stamp.Node)) != ""
		} else if hints.In(stamp.Before).Has(hints.SaysBy) {
			return false
		}
	}
	for n := o.End; n < tree.Node(p.Len()) && !invites; n++ {
		invites = p.Tag(n) == atom.Textarea
	}
	return invites || o.parentPage(p.Page) != ""
}

// isBare reports a post whose text is paragraphs with no box around them.
func (o *outline) isBare() bool {
	return o.Tree.Parent(o.body) < o.Start && o.Tree.Tag(o.body) == atom.P
}

// endAtRule leaves out of a bare post what follows the rule under its text.
func (o *outline) endAtRule() {
	if end := o.textEnd(); o.isBare() && end < o.End && o.Tree.Tag(end) == atom.Hr && o.authorNode < o.body && o.date != nil && o.date.Node < o.body && o.signature == tree.None {
		o.End = end
	}
}

// lastNumber returns the last run of digits in a URL's path, or "".
func lastNumber(url string) string {
	_, path := urls.Split(url)
	numbers := strings.FieldsFunc(path, func(r rune) bool { return r < '0' || r > '9' })
	if len(numbers) == 0 {
		return ""
	}
	return strings.TrimLeft(numbers[len(numbers)-1], "0")
}
