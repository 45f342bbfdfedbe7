// Package byline reads what stands around a post: its dates and what each one
// is the date of, its author's name and profile link, and the author's figures.
package byline

import (
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/tree"
)

// A Role is what a date is the date of.
type Role uint8

// The roles. A date that no label explains counts as Posted.
const (
	Posted Role = iota
	Joined
	Edited
	Latest
)

// A Stamp is a date on a page, in its text, in an attribute or in both.
type Stamp struct {
	// Node is the smallest element that holds the date.
	Node tree.Node
	Role Role
	// Labelled says that a word such as "posted" confirms the role.
	Labelled bool
	// Text is the date as shown.
	Text string
	// Shown and Exact are the readings of the text and of an attribute.
	Shown, Exact       dates.Match
	HasShown, HasExact bool
	// Before and After are the rest of the date's line.
	Before, After string
}

// Best returns the reading that tells most.
func (s *Stamp) Best() dates.Match {
	if !s.HasExact || s.HasShown && detail(s.Shown) > detail(s.Exact) {
		return s.Shown
	}
	return s.Exact
}

// IsAfter reports a stamp that is later than another in whichever zones they are.
func (s *Stamp) IsAfter(other *Stamp) bool { return isLater(s.Best(), other.Best()) }

func detail(m dates.Match) int {
	switch {
	case m.Relative:
		return 0
	case !m.HasYear:
		return 1
	case !m.HasTime:
		return 2
	}
	return 3
}

const (
	// maxLine is the longest byline in bytes, with a subject in a two-byte script.
	// A date in a longer line is prose, unless it has an element to itself.
	maxLine = 320
	// maxDate is the longest date in bytes, with a label.
	maxDate = 90
	// maxDateNodes is the most nodes in an element whose attribute gives a date.
	maxDateNodes = 8
)

// Stamps lists the dates among the nodes from start up to end, in document
// order, leaving out the subtrees that skip accepts.
func Stamps(t *tree.Tree, lang string, start, end tree.Node, skip func(tree.Node) bool) []Stamp {
	return NewScanner(t, lang).Stamps(start, end, skip)
}

// NewScanner returns a scanner for one page. Scanning several ranges with one saves work.
func NewScanner(t *tree.Tree, lang string) *Scanner { return &Scanner{t: t, lang: lang} }

// Stamps is like the function of that name.
func (s *Scanner) Stamps(start, end tree.Node, skip func(tree.Node) bool) []Stamp {
	t := s.t
	s.stamps, s.previous = nil, ""
	blockEnds := make([]tree.Node, 0, 32)
	for n := start; n < end; n++ {
		for len(blockEnds) > 0 && blockEnds[len(blockEnds)-1] <= n {
			blockEnds = blockEnds[:len(blockEnds)-1]
			s.endLine()
		}
		if t.IsText(n) {
			s.addText(n)
			continue
		}
		if hints.IsMute(t, n) || skip != nil && skip(n) {
			if t.Tag(n) == atom.Svg {
				s.addAttribute(n)
			}
			n = t.End(n) - 1
			continue
		}
		if t.IsBlock(n) || t.Tag(n) == atom.Br {
			s.endLine()
			blockEnds = append(blockEnds, t.End(n))
		}
		s.addAttribute(n)
	}
	s.endLine()
	return s.stamps
}

// A Scanner gathers the text of one line at a time, since a date may run over
// several inline elements and its label may stand in another.
type Scanner struct {
	t        *tree.Tree
	lang     string
	pieces   []piece
	size     int
	marked   []mark
	previous string // the line above, which may be this one's label
	stamps   []Stamp
	dateless [128]string // lines that had no date; most labels recur in every post
}

type piece struct {
	node  tree.Node
	text  string
	start int // in the line
}

// A mark is a date in an attribute, and where in the line its element begins.
type mark struct {
	node  tree.Node
	match dates.Match
	at    int
}

func (s *Scanner) addText(n tree.Node) {
	text := strings.TrimSpace(s.t.Data(n))
	if len(text) < 4*maxLine {
		text = hints.Collapse(text)
	}
	if text != "" {
		s.pieces = append(s.pieces, piece{n, text, s.size})
		s.size += len(text) + 1
	}
}

func (s *Scanner) endLine() {
	switch {
	case len(s.pieces) == 0 && len(s.marked) == 0:
		return
	case s.size <= maxLine:
		s.readLine(s.pieces, s.marked)
	default:
		s.readLongLine()
	}
	s.pieces, s.marked, s.size = s.pieces[:0], s.marked[:0], 0
}

// readLongLine looks only at the dates that have an element to themselves.
func (s *Scanner) readLongLine() {
	marked := s.marked
	for _, p := range s.pieces {
		own := 0
		for ; own < len(marked) && marked[own].node < p.node; own++ {
			marked[own].at = 0
		}
		s.previous = ""
		if parent := s.t.Parent(p.node); len(p.text) <= maxDate && s.t.End(parent) == parent+2 {
			s.readLine([]piece{{p.node, p.text, 0}}, marked[:own])
		} else {
			s.readLine(nil, marked[:own])
		}
		marked = marked[own:]
	}
	s.previous = ""
}

func (s *Scanner) readLine(pieces []piece, marked []mark) {
	line := joined(pieces)
	found := s.apartFromNames(s.find(line), pieces, line)
	if len(found) == 0 {
		found = s.shortAge(pieces)
	}
	above := s.previous
	if s.previous = line; len(found)+len(marked) == 0 {
		return
	}
	s.previous = ""
	from, first := 0, len(s.stamps)
	for len(found)+len(marked) > 0 {
		var stamp Stamp
		var start, end int
		if len(marked) > 0 && (len(found) == 0 || marked[0].at < found[0].End) {
			stamp = Stamp{Node: marked[0].node, Exact: marked[0].match, HasExact: true}
			start = min(marked[0].at, len(line))
			end = max(start, endOf(pieces, s.t.End(stamp.Node)))
			for marked = marked[1:]; len(marked) > 0 && marked[0].node < s.t.End(stamp.Node); marked = marked[1:] {
				if detail(marked[0].match) > detail(stamp.Exact) {
					stamp.Exact = marked[0].match
				}
			}
		}
		if len(found) > 0 && (!stamp.HasExact || found[0].Start < end) {
			stamp.Shown, stamp.HasShown, start, end = found[0], true, found[0].Start, found[0].End
			if found = found[1:]; !stamp.HasExact {
				stamp.Node = s.holder(pieces, start, end)
			} else if isLater(stamp.Exact, stamp.Shown) {
				stamp.HasExact = false // the time of an edit
			}
		}
		stamp.Before, stamp.After = line[min(from, start):start], line[end:]
		if end-start <= maxDate {
			stamp.Text = strings.ReplaceAll(line[start:end], " ,", ",")
		}
		s.setRole(&stamp, s.ownWords(pieces, from, start, stamp.Node), above, len(found)+len(marked) == 0 && from == 0)
		s.stamps = append(s.stamps, stamp)
		from, above = end, ""
	}
	s.joinIcons(first)
}

// shortAge finds an age such as "3y" that ends a line, in an element of its own after a dot.
func (s *Scanner) shortAge(pieces []piece) []dates.Match {
	if len(pieces) < 2 {
		return nil
	}
	before, last := pieces[len(pieces)-2], pieces[len(pieces)-1]
	if len(last.text) > len("11mo") || !strings.HasSuffix(before.text, "·") && !strings.HasSuffix(before.text, "•") {
		return nil
	}
	found := dates.Find(last.text, s.lang)
	for i := range found {
		found[i].Start, found[i].End = found[i].Start+last.start, found[i].End+last.start
	}
	return found
}

// apartFromNames reads a line again where its first date begins with the last
// number of a link, such as the name "Agent 7", and runs on beyond that link.
func (s *Scanner) apartFromNames(found []dates.Match, pieces []piece, line string) []dates.Match {
	for i := 0; len(found) > 0 && i+1 < len(pieces); i++ {
		p, next, start := pieces[i], pieces[i+1], found[0].Start
		if start <= p.start || start >= next.start || found[0].End <= next.start || strings.Trim(line[start:next.start], "0123456789 ") != "" {
			continue
		}
		if link := LinkAround(s.t, s.t.Parent(p.node)); link != tree.None && s.t.End(link) <= next.node {
			return dates.Find(strings.Repeat(" ", next.start)+line[next.start:], s.lang)
		}
	}
	return found
}

func (s *Scanner) find(line string) []dates.Match {
	if !mayHoldDate(line) {
		return nil
	}
	known := &s.dateless[(len(line)*31+int(line[0])*7+int(line[len(line)-1]))%len(s.dateless)]
	if *known == line {
		return nil
	}
	found := dates.Find(line, s.lang)
	if len(found) == 0 {
		*known = line
	}
	return found
}

// mayHoldDate spares the search of lines without a digit that are too short
// for "today" or too long for a byline with "an hour ago".
func mayHoldDate(line string) bool {
	return len(line) >= len("2h") && (len(line) <= maxDate && len(line) >= len("now") || strings.ContainsFunc(line, unicode.IsDigit))
}

func joined(pieces []piece) string {
	switch len(pieces) {
	case 0:
		return ""
	case 1:
		return pieces[0].text
	}
	last := pieces[len(pieces)-1]
	var line strings.Builder
	line.Grow(last.start + len(last.text))
	for i, p := range pieces {
		if i > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(p.text)
	}
	return line.String()
}

// endOf returns where in the line the text of the nodes before limit ends.
func endOf(pieces []piece, limit tree.Node) int {
	end := 0
	for _, p := range pieces {
		if p.node < limit {
			end = p.start + len(p.text)
		}
	}
	return end
}

// holder returns the smallest element that holds a stretch of the line.
func (s *Scanner) holder(pieces []piece, start, end int) tree.Node {
	first, last := pieces[0].node, pieces[0].node
	for _, p := range pieces {
		if p.start <= start {
			first = p.node
		}
		if p.start < end {
			last = p.node
		}
	}
	holder := s.t.Parent(first)
	for s.t.End(holder) <= last {
		holder = s.t.Parent(holder)
	}
	return holder
}
