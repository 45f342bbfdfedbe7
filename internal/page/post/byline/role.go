package byline

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

const (
	// maxLabel is the longest text in bytes that is only the label of a date.
	maxLabel = 40
	// labelReach is how many elements around a date may name it by their class.
	labelReach = 3
	// maxLabelledNodes is the size past which an element is more than a labelled date.
	maxLabelledNodes = 14
)

// setRole tells what a date is the date of, from the words before it, else
// from a label on the line above, from the words after it, or from class names.
func (s *Scanner) setRole(stamp *Stamp, words, above string, alone bool) {
	label := hints.In(words)
	if strings.TrimSpace(stamp.Before) == "" && len(above) <= maxLabel && strings.Count(above, " ") <= 2 && !strings.ContainsAny(above, "0123456789") {
		label = hints.In(above) & (hints.SaysJoined | hints.SaysLatest)
	}
	if alone && len(stamp.After) <= maxLabel && !label.Has(hints.SaysPosted) && endsWithVerb(stamp) {
		label |= hints.SaysEdited
	}
	switch {
	case label.Has(hints.SaysEdited):
		stamp.Role = Edited
	case label.Has(hints.SaysPosted) && !label.Has(hints.SaysLatest):
		stamp.Labelled = true
	case label.Has(hints.SaysJoined):
		stamp.Role = Joined
	case label.Has(hints.SaysLatest):
		stamp.Role = Latest
	default:
		stamp.Role = roleByClass(s.t, stamp.Node)
	}
}

// ownWords returns the words that may label a date: those of a stretch of its
// line, without links and the start of long texts, since a subject or a user
// name may hold any word.
func (s *Scanner) ownWords(pieces []piece, from, to int, date tree.Node) string {
	for _, p := range pieces {
		if p.start <= to && to < p.start+len(p.text) {
			date = max(date, p.node)
		}
	}
	words := ""
	for _, p := range pieces {
		if p.start >= to || p.start+len(p.text) <= from {
			continue
		}
		text := p.text[max(0, from-p.start):min(len(p.text), to-p.start)]
		parent, next := s.t.Parent(p.node), s.t.NextSibling(p.node)
		// A label with an element after it, in a box of their own, is that element's label.
		labelsOther := next != tree.None && !s.t.IsText(next) && s.t.End(parent) <= date
		labelsOther = labelsOther || isSubjectBefore(s.t, p.node, date)
		if link := LinkAround(s.t, parent); !labelsOther && (link == tree.None || s.t.End(link) > date || isLabel(text)) {
			words += " " + text[max(0, len(text)-2*maxLabel):]
		}
	}
	return words[max(0, len(words)-2*maxLabel):]
}

// isSubjectBefore reports a text of several words, in an element that is called a subject and ends before n.
func isSubjectBefore(t *tree.Tree, text, n tree.Node) bool {
	box := t.Parent(text)
	return t.End(box) <= n && strings.Count(strings.TrimSpace(t.Data(text)), " ") > 1 && hints.OfName(t.Attr(box, "class")).Has(hints.Subject)
}

// isLabel reports a link such as "edited" or "last edited", though not the button "Edit".
func isLabel(text string) bool {
	first, rest, _ := strings.Cut(text, " ")
	return len(text) > len("edit") && (rest == "" || hints.In(first).Has(hints.SaysLatest) && !strings.Contains(rest, " ")) && hints.In(text).Has(hints.SaysEdited)
}

// endsWithVerb reports an edit notice in a language that puts the verb last.
// A lone "(edited)" after a date only flags the post.
func endsWithVerb(stamp *Stamp) bool {
	after := strings.TrimSpace(stamp.After)
	return strings.Count(strings.TrimSpace(stamp.Before), " ") >= 2 && !strings.Contains(strings.ToLower(after), "edit") &&
		!strings.Contains(after, " ") && hints.In(after).Has(hints.SaysEdited)
}

func roleByClass(t *tree.Tree, n tree.Node) Role {
	for range labelReach {
		if n == tree.Root || t.End(n)-n > maxLabelledNodes {
			break
		}
		switch class := hints.OfName(t.Attr(n, "class")); {
		case class.Has(hints.Joined):
			return Joined
		case class.Has(hints.Edited):
			return Edited
		}
		n = t.Parent(n)
	}
	return Posted
}

// cardNodes is the size of the largest box that holds one user and one date.
const cardNodes = 60

// TextBefore returns the short text that stands just before an inline element, or "".
func TextBefore(t *tree.Tree, n tree.Node) string {
	const reach = 5
	for before := n - 1; before > max(tree.Root, n-reach) && !t.IsBlock(before+1); before-- {
		if !t.IsText(before) {
			continue
		}
		if text := hints.Collapse(t.Data(before)); len(text) > maxDate || isSubjectBefore(t, before, n) {
			break
		} else if text != "" {
			return text
		}
	}
	return ""
}

// IsSomeoneElse reports a name in a post that is not its author's: that of the
// user replied to, of the last poster, or of an editor, whose nearest dates are edits.
func IsSomeoneElse(t *tree.Tree, name tree.Node, stampsIn func(wrapper.Range) []Stamp) bool {
	if before := TextBefore(t, name); strings.Contains(before, " ") && (hints.In(before).Has(hints.SaysEdited|hints.SaysLatest) || hints.SaysInReply(before)) {
		return true
	}
	if isInReplyLine(t, name) {
		return true
	}
	for n := name; n > tree.Root && t.End(n)-n <= cardNodes; n = t.Parent(n) {
		if stamps := stampsIn(wrapper.Range{Start: n, End: t.End(n)}); len(stamps) > 0 {
			return !slices.ContainsFunc(stamps, func(s Stamp) bool { return s.Role != Edited })
		}
	}
	return false
}

// isInReplyLine reports a name on a line of its own such as "In reply to a subject by ann".
func isInReplyLine(t *tree.Tree, name tree.Node) bool {
	line := name
	for !t.IsBlock(line) && line > tree.Root && name-line <= maxLabelledNodes {
		line = t.Parent(line)
	}
	return t.End(line)-line <= maxLabelledNodes && line < name && t.IsText(line+1) && strings.Contains(strings.TrimSpace(t.Data(line+1)), " ") && hints.OpensInReply(t.Data(line+1))
}
