package post

import (
	"cmp"
	"slices"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

// Comments under a post, where their markup is not that of the posts, have a
// wrapper of their own. Each is a post that answers the one above it.

// addRemarks learns that wrapper from a thread's page.
func (s *pageStudy) addRemarks(r *reading) {
	for i := range r.outlines {
		for _, room := range roomsForRemarks(r.outlines, i) {
			r.remarks = append(r.remarks, s.page.Remarks(room, r.outlines[i].date)...)
		}
	}
	if r.template.remarks = remarkWrapper(r.remarks); r.template.remarks != nil {
		r.outlines = withRemarks(r.template.remarks, s.source(), r.outlines)
	}
}

// remarkWrapper generalises the remarks of the commonest markup, or returns nil.
func remarkWrapper(remarks []detect.Sample) *wrapper.Wrapper {
	var most []detect.Sample
	for _, example := range detect.Spread(remarks, maxRowsOfPage) {
		if like := slices.DeleteFunc(slices.Clone(remarks), func(other detect.Sample) bool { return !example.IsLike(&other) }); len(like) > len(most) {
			most = like
		}
	}
	if len(most) == 0 {
		return nil
	}
	layout := detect.Analyse(detect.Spread(most, maxPooledRows))
	if layout == nil || !layout.IsSigned() {
		return nil
	}
	return layout.RecurringWrapper()
}

// roomsForRemarks returns the stretch between a post's text and a byline under it, which may be empty, and the one after both.
func roomsForRemarks(outlines []outline, i int) [2]Span {
	o, last := &outlines[i], roomForRemarks(outlines, i)
	between := Span{Start: o.Tree.End(o.body), End: last.Start}
	parts := []tree.Node{o.signature, o.authorNode}
	if o.date != nil {
		parts = append(parts, o.date.Node)
	}
	for _, n := range parts {
		if between.Holds(n) {
			between.End = n
		}
	}
	return [2]Span{between, last}
}

// roomForRemarks returns the stretch after a post's text and byline, up to the
// next post. For the last post it ends with the box that holds that post alone,
// or with a box of comments beside it.
func roomForRemarks(outlines []outline, i int) Span {
	o := &outlines[i]
	t := o.Tree
	room := Span{Start: t.End(o.body), End: o.End}
	if o.signature != tree.None {
		room.Start = max(room.Start, t.End(o.signature))
	}
	if o.author != "" {
		room.Start = max(room.Start, o.authorNode+1)
	}
	if o.date != nil {
		room.Start = max(room.Start, o.date.Node+1)
	}
	switch {
	case i+1 < len(outlines):
		room.End = outlines[i+1].Start
	case i > 0:
		for box := t.Parent(o.Start); box > outlines[i-1].body; box = t.Parent(box) {
			room.End = t.End(box)
		}
		fallthrough
	default:
		if next := nextElement(t, o.Start); next != tree.None && hints.Of(t, next).Has(hints.Comment) {
			room.End = max(room.End, t.End(next))
		}
	}
	room.End = max(room.Start, room.End)
	return room
}

func nextElement(t *tree.Tree, n tree.Node) tree.Node {
	for n = t.NextSibling(n); n != tree.None && t.IsText(n); {
		n = t.NextSibling(n)
	}
	return n
}

// withRemarks puts the remarks that a wrapper finds among the posts, each after its own.
func withRemarks(w *wrapper.Wrapper, p source, posts []outline) []outline {
	remarks := findOutlines(w, p, nil)
	if len(remarks) == 0 {
		return posts
	}
	all := make([]outline, 0, len(posts)+len(remarks))
	for i, o := range posts {
		rooms, at := roomsForRemarks(posts, i), len(all)
		all = append(all, o)
		for ; len(remarks) > 0 && remarks[0].Start < rooms[1].End; remarks = remarks[1:] {
			remark := remarks[0]
			if remark.date != nil && slices.ContainsFunc(rooms[:], func(room Span) bool { return room.Holds(remark.Start) && remark.End <= room.End }) {
				remark.isRemark = true
				all = append(all, remark)
				all[at].leaveOut(Span{Start: remark.Start, End: remark.End})
			}
		}
	}
	return all
}

// leaveOut makes a stretch of a post's record no part of that post.
func (o *outline) leaveOut(r Span) {
	if r.End > o.End || slices.ContainsFunc(o.Nested, func(nested Span) bool { return nested.Holds(r.Start) }) {
		return
	}
	o.Nested = append(slices.Clip(o.Nested), r)
	slices.SortFunc(o.Nested, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	o.stamps = slices.DeleteFunc(slices.Clone(o.stamps), func(s byline.Stamp) bool { return r.Holds(s.Node) })
}
