package post

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// The rows of a board or thread list have authors, dates and often an excerpt.
// These are the signs that tell them from posts.

// headline returns the text of a link, at the top of a record, that names another page of the site.
func (o *outline) headline(p *detect.Page) string {
	const words, letters = 3, 14
	for n := range o.Nodes() {
		if n >= p.End(o.body) || n > o.body && p.TextIn(Span{Start: o.body, End: n}) > letters {
			break
		}
		if p.IsText(n) || n == o.authorLink || p.End(n)-n > maxHeadlineNodes {
			continue
		}
		href := linkOf(p.Tree, n)
		if href == "" || href[0] == '#' || o.authorLink != tree.None && href == p.Attr(o.authorLink, "href") || len(p.StampsIn(p.Subtree(n))) > 0 ||
			o.date != nil && p.Text(n) == p.Text(o.date.Node) {
			continue
		}
		text := p.Text(n)
		leads := p.TextIn(Span{Start: o.Start, End: n}) == 0
		// A byline may be set as a heading, with its buttons after the date.
		endsByline := o.date != nil && o.date.Node < n && p.Subtree(p.Parent(n)).Holds(o.date.Node)
		prominent := leads || isProminent(p, n) || isProminent(p, p.Parent(n)) && !endsByline || n+1 < p.End(n) && isProminent(p, n+1)
		if long := strings.Count(text, " ")+1 >= words && len(text) >= letters || p.TextIn(p.Subtree(n)) >= 2*letters; !long && (!prominent || utf8.RuneCountInString(text) < words) {
			continue
		}
		if urls.PostIDInLink(href) == "" && !urls.IsProfile(href) && (p.Tag(n) != atom.A || urls.SameDomain(p.Resolve(href), p.URL)) &&
			strings.ContainsFunc(text, unicode.IsLetter) && !hints.In(text).Has(hints.SaysPostCount) && !hints.IsRank(text) &&
			(o.author == "" || !strings.Contains(text, o.author)) {
			return text
		}
	}
	return ""
}

const maxHeadlineNodes = 30

// linkOf returns where an element leads, as written, also where a script makes it a link.
func linkOf(t *tree.Tree, n tree.Node) string {
	if href := t.Attr(n, "href"); href != "" && !strings.HasPrefix(href, "javascript") && href != "#" {
		return href
	}
	if script := t.Attr(n, "onclick"); strings.Contains(script, "location") {
		return script
	}
	return t.Attr(n, "data-href")
}

// datesLatest reports a date that class names call that of the last post, as in a list of boards or threads.
func (o *outline) datesLatest(p *detect.Page) bool {
	if o.date == nil {
		return slices.ContainsFunc(o.stamps, func(s byline.Stamp) bool { return s.Role == byline.Latest })
	}
	for n := o.date.Node; n > o.Start && !p.Subtree(n).Holds(o.body); n = p.Parent(n) {
		if p.Class(n).Has(hints.Latest) {
			return true
		}
	}
	return false
}

func isProminent(p *detect.Page, n tree.Node) bool {
	switch p.Tag(n) {
	case atom.H2, atom.H3, atom.H4, atom.H5, atom.Strong, atom.B:
		return true
	}
	return !p.IsText(n) && p.Class(n).Has(hints.Heading) && !p.Class(n).Has(hints.Rank|hints.Person)
}

// countsViews reports a record that says how often it was viewed.
func (o *outline) countsViews() bool {
	for n := range o.frame {
		if o.Tree.IsText(n) {
			if text := strings.TrimSpace(o.Tree.Data(n)); len(text) <= maxCountText && hints.In(text).Has(hints.SaysViews) && strings.Count(text, " ") <= 1 {
				return true
			}
		}
	}
	return false
}

// isTableRow reports a row with a cell for each field. A post has at most a few: the author's, the text's and spacers.
func (o *outline) isTableRow() bool {
	const many = 4
	cells := 0
	for cell := range o.Tree.Children(o.Start) {
		if o.Tree.Tag(cell) == atom.Td && o.Tree.Text(cell) != "" {
			cells++
		}
	}
	return cells >= many
}

// isGrid reports records that are cells, two or more to a row, as a thread's starter
// and its last poster are. Cells that all share one row have only lost their <tr>.
func isGrid(records []outline) bool {
	rows, last := 0, tree.None
	for i := range records {
		o := &records[i]
		if o.Tree.Tag(o.Start) != atom.Td {
			return false
		}
		if row := o.Tree.Parent(o.Start); row != last {
			rows, last = rows+1, row
		}
	}
	return rows > 1 && len(records) >= 2*rows
}

// isCaptions reports records whose texts hold their date, and differ in nothing
// but that and the author, as in a list's column of last posts.
func isCaptions(p *detect.Page, records []outline) bool {
	const several, longest = 3, 120
	caption := ""
	for i, o := range records[:min(len(records), maxJudged)] {
		if o.date == nil || !p.Subtree(o.body).Holds(o.date.Node) || p.TextIn(p.Subtree(o.body)) > longest {
			return false
		}
		rest := strings.Replace(strings.Replace(p.Text(o.body), o.date.Text, "", 1), o.author, "", 1)
		if i > 0 && rest != caption {
			return false
		}
		caption = rest
	}
	return len(records) >= several
}
