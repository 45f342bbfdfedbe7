package detect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/tree"
)

// A remark is a comment under a post, in markup of its own: a box with a name,
// a date and some words, after the post's byline and text.

// minRemark is the weight of the shortest text that makes a box with a byline a remark.
const minRemark = 4

// Remarks returns the remarks in a stretch that follows a post's text and byline.
// None is older than the post, whose date may be nil.
func (p *Page) Remarks(within wrapper.Range, post *byline.Stamp) []Sample {
	var found []Sample
	stamps := p.StampsIn(within)
	for i := range stamps {
		stamp := &stamps[i]
		if stamp.Role != byline.Posted || stamp.Node < within.Start || post != nil && post.IsAfter(stamp) {
			continue
		}
		if box := p.remarkAround(stamp.Node, within); box != tree.None {
			found = append(found, Sample{p, wrapper.Record{Tree: p.Tree, Start: box, End: p.End(box)}})
			within.Start = p.End(box)
		}
	}
	return found
}

// remarkAround returns the smallest box around a date that has a name and words beside the byline, or tree.None.
func (p *Page) remarkAround(date tree.Node, within wrapper.Range) tree.Node {
	for box := date; box >= within.Start && p.End(box) <= within.End; box = p.Parent(box) {
		if name := p.sureNameIn(p.Subtree(box)); name != tree.None && p.saysSomething(box, name) {
			if slices.ContainsFunc(p.StampsIn(p.Subtree(box)), func(s byline.Stamp) bool { return s.Role == byline.Joined || s.Role == byline.Latest }) {
				break // a user's card
			}
			// The box with the remark's id may stand around that one.
			outer := p.Subtree(p.Parent(box))
			if outer.Start >= within.Start && outer.End <= within.End && p.TextIn(outer) == p.TextIn(p.Subtree(box)) &&
				!p.HasAttr(box, "id") && isNumbered(wrapper.IDPattern(p.Attr(outer.Start, "id"))) {
				return outer.Start
			}
			return box
		}
	}
	return tree.None
}

func (p *Page) sureNameIn(r wrapper.Range) tree.Node {
	for _, n := range p.namesIn(r) {
		if p.isSurelyName(n) {
			return n
		}
	}
	return tree.None
}

// saysSomething reports whether a box has words beside its byline, links and controls.
func (p *Page) saysSomething(box, name tree.Node) bool {
	author, _ := byline.Name(p.Tree, name, p.lang)
	// "Ann closed this topic" is the software's sentence, unless a class calls it a comment.
	bareCounts := (p.Class(box) | p.Class(p.Parent(box)) | p.Class(p.Parent(p.Parent(box)))).Has(hints.Comment)
	for n := box; n < p.End(box); n++ {
		if n == name || n > box && !p.IsText(n) && p.isDetail(n) {
			n = p.End(n) - 1
		} else if weight := p.FreeTextIn(p.Subtree(n)); p.IsText(n) && weight >= minRemark && (bareCounts || p.Parent(n) != p.Parent(name)) &&
			!isBylineText(p.Data(n), p.lang) && strings.TrimSpace(p.Data(n)) != author {
			return true
		}
	}
	return false
}

// isDetail reports an element that its class calls a rank, a count, a control or a notice of an edit.
func (p *Page) isDetail(n tree.Node) bool {
	const detailNodes = 12
	class := p.Class(n)
	return class.Has(hints.Hidden) || class.Has(hints.Rank|hints.Control|hints.Count|hints.Edited) && !class.Has(hints.Body) && p.End(n)-n <= detailNodes
}

// isBylineText reports a short text that is a date, a count, or the words that lead to a name or a date.
func isBylineText(text, lang string) bool {
	const maxLabelWords = 3
	text = hints.Collapse(text)
	if found := dates.Find(text, lang); len(found) > 0 {
		return len(text)-(found[0].End-found[0].Start) <= shortLine/2
	}
	isCount := strings.Count(text, " ") <= 1 && strings.ContainsFunc(text, unicode.IsDigit)
	return isCount || !strings.ContainsFunc(text, unicode.IsLetter) ||
		strings.Count(text, " ") < maxLabelWords && hints.In(text).Has(hints.SaysPosted|hints.SaysBy|hints.SaysWrote|hints.SaysEdited|hints.SaysRank|hints.SaysPostCount)
}

// isOfRemarks reports a column whose cells all lie in remarks on their records, some of them by other users.
func (t *table) isOfRemarks(c *column) bool {
	if t.remarks == nil {
		t.remarks = make([][]Sample, len(t.rows))
		for i := range t.rows {
			t.remarks[i] = t.rows[i].remarks()
		}
	}
	byOthers := false
	for row, n := range c.filled {
		at := slices.IndexFunc(t.remarks[row], func(remark Sample) bool { return remark.Start <= n && n < remark.End })
		if at < 0 {
			return false
		}
		byOthers = byOthers || t.remarks[row][at].firstName() != t.rows[row].firstName()
	}
	return byOthers
}

// firstName returns the first sure name of a record that has one.
func (s *Sample) firstName() string {
	name, _ := byline.Name(s.Tree, s.Page.sureNameIn(wrapper.Range{Start: s.Start, End: s.End}), s.Page.lang)
	return name
}

// remarks returns those after a record's first date, name and sentence.
func (s *Sample) remarks() []Sample {
	p, whole := s.Page, wrapper.Range{Start: s.Start, End: s.End}
	if len(s.Nested) > 0 {
		whole.End = s.Nested[0].Start
	}
	first := p.postStamp(whole)
	if first == nil || p.postStamp(wrapper.Range{Start: first.Node + 1, End: whole.End}) == nil {
		return nil
	}
	name := p.sureNameIn(whole)
	if name == tree.None {
		return nil
	}
	text := s.Start
	for text < whole.End && (!p.IsText(text) || p.FreeTextIn(p.Subtree(text)) < shortLine/4 || isBylineText(p.Data(text), p.lang)) {
		text++
	}
	return p.Remarks(wrapper.Range{Start: min(max(first.Node, name, text)+1, whole.End), End: whole.End}, first)
}

// IsSigned reports a layout with a date and an author, apart from its text.
func (l *Layout) IsSigned() bool {
	return l.date != nil && l.author != nil && l.body != l.date && l.body.total() > 0
}

// SignsAt reports whether an element shows a name, and lies in no remark on the record.
func (s *Sample) SignsAt(n tree.Node) bool {
	if n == tree.None {
		return false
	}
	_, score := s.Page.nameScore(n)
	return score > 0 && !slices.ContainsFunc(s.remarks(), func(remark Sample) bool { return remark.Start <= n && n < remark.End })
}
