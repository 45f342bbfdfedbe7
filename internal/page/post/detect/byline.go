package detect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// stampAt returns the first date that the cell itself holds and that may be a post's, or nil.
func (s *Sample) stampAt(n tree.Node) *byline.Stamp {
	own := s.Page.Subtree(n)
	own.End = n + 1
	return s.Page.postStamp(own)
}

// maxBylineWords is the weight of other text past which a line with a date is prose.
const maxBylineWords = 120

// dateColumns returns the columns that may hold the posts' dates, the likeliest first.
//
// Columns that differ only in their place among like siblings are one kind. A
// date that an optional sibling pushes along is judged with its kind, and a
// kind with several dates in one record is a list of remarks on the post.
func (t *table) dateColumns() []*column {
	type kind struct {
		score float64
		dates int
		rows  map[int]bool
	}
	own, kinds := map[*column]float64{}, map[string]*kind{}
	for _, c := range t.columns {
		score, rows := t.dateScore(c)
		if len(rows) == 0 {
			continue
		}
		for around := c; around != nil; around = around.parent {
			around.dated = true
		}
		name := c.kind()
		if kinds[name] == nil {
			kinds[name] = &kind{rows: map[int]bool{}}
		}
		k := kinds[name]
		own[c], k.score, k.dates = score, k.score+score, k.dates+len(rows)
		for _, row := range rows {
			k.rows[row] = true
		}
	}
	return t.ranked(func(c *column) float64 {
		if own[c] <= 0 {
			return 0
		}
		k := kinds[c.kind()]
		once := float64(len(k.rows)) / float64(k.dates)
		return dateOwnShare*own[c] + k.score*once*once
	})
}

func (c *column) kind() string {
	var path []string
	for ; c.parent != nil; c = c.parent {
		class, _, _ := strings.Cut(c.label.class, " ")
		path = append(path, c.label.tag, class)
	}
	return strings.Join(path, " ")
}

// dateScore sums the evidence that a column's dates are the posts', and lists the rows that have one.
func (t *table) dateScore(c *column) (score float64, rows []int) {
	var seen []*byline.Stamp
	for row, n := range c.filled {
		stamp := t.rows[row].stampAt(n)
		if stamp == nil {
			continue
		}
		score += stampScore(t.rows[row].Page, stamp)
		if !stamp.Best().Relative && !stamp.Best().HasTime && slices.ContainsFunc(seen, func(s *byline.Stamp) bool { return s.Text == stamp.Text }) {
			score += dateRepeated
		}
		if len(seen) > 0 && isEarlier(stamp, seen[len(seen)-1], t.rows[row].Page) {
			score += dateOutOfOrder
		}
		seen, rows = append(seen, stamp), append(rows, row)
	}
	if len(rows) > 0 && t.isOfRemarks(c) {
		score += dateOfRemark * float64(len(rows))
	}
	return score, rows
}

// stampScore is higher the more a date looks like a post's.
func stampScore(p *Page, stamp *byline.Stamp) float64 {
	score, best := dateBase, stamp.Best()
	if best.HasTime {
		score += dateWithTime
	} else if !best.HasDay && !best.Relative {
		score += dateWithoutDay
	}
	if stamp.HasExact {
		score += dateInAttribute
	}
	if stamp.Labelled {
		score += dateLabelled
	}
	if stamp.Text == "" {
		score += dateUnseen
	}
	if link := byline.LinkAt(p.Tree, stamp.Node); link != tree.None && strings.Contains(p.Attr(link, "href"), "#") {
		score += dateLinksToPost
	}
	if len(stamp.Before)+len(stamp.After) > maxBylineWords {
		score += dateInProse
	}
	return score
}

func isEarlier(a, b *byline.Stamp, p *Page) bool {
	first, second := a.Best().Resolve(p.CapturedAt, dates.Unknown), b.Best().Resolve(p.CapturedAt, dates.Unknown)
	return first != nil && second != nil && first.Time.Before(second.Time)
}

// ranked returns the columns with a score above zero, the highest first.
func (t *table) ranked(score func(*column) float64) []*column {
	var columns []*column
	scores := map[*column]float64{}
	for _, c := range t.columns {
		if s := score(c); s > 0 {
			columns, scores[c] = append(columns, c), s
		}
	}
	slices.SortStableFunc(columns, func(a, b *column) int {
		switch {
		case scores[a] > scores[b]+1e-9:
			return -1
		case scores[a] < scores[b]-1e-9:
			return 1
		}
		return 0
	})
	return columns
}

// maxNameLine is the weight of the longest line in which a name is sought.
const maxNameLine = 90

const enoughCells = 3

// authorColumns returns the columns that may hold the authors' names, the likeliest first.
func (t *table) authorColumns(date *column) []*column {
	early := 0
	return t.ranked(func(c *column) float64 {
		if t.share(c) < minAuthorShare && c.label.tag != "a" || c.isInText() {
			return 0
		}
		score, count := 0.0, 0
		names := map[string]bool{}
		seen := 0
		for row, n := range c.filled {
			if name, likelihood := t.rows[row].Page.nameScore(n); name != "" {
				score += likelihood
				names[name] = true
				count++
			}
			// Most columns are plainly something else by their first few cells.
			if seen++; seen == enoughCells && (count == 0 || score <= -enoughCells || score <= 0 && len(names) == 1) {
				return 0
			}
		}
		if count == 0 {
			return 0
		}
		// On an imageboard, nearly every author has the same name.
		if score /= float64(count); len(names) > 1 || !t.rows[0].Page.HasNumberedPost() || !c.class.Has(hints.Author) && !t.standsBeforeDates(c) {
			score += variety(len(names), count)
		}
		if t.isOfRemarks(c) {
			score += nameOfSomeoneElse
		}
		if t.showsRanks(c, names) {
			score += namesOfRanks
		}
		if c.label.tag != "a" || score > 1 {
			if early++; early <= 2 {
				score += namesEarly
			}
		}
		if date != nil {
			score += max(namesFarFloor, namesFarFromDate*c.distanceTo(date))
		}
		return score * float64(count) / float64(len(t.rows))
	})
}

func (t *table) standsBeforeDates(c *column) bool {
	for row, n := range c.filled {
		if !t.rows[row].Page.standsBeforeDate(n) {
			return false
		}
	}
	return true
}

// standsBeforeDate reports an element with nothing between it and a date but a tripcode.
func (p *Page) standsBeforeDate(n tree.Node) bool {
	const reach = 6
	if len(p.StampsIn(p.Subtree(n))) > 0 || byline.IsTripcode(p.Text(n)) {
		return false
	}
	for next := p.End(n); next < min(p.End(n)+reach, tree.Node(p.Len())) && !p.IsBlock(next); next++ {
		if !p.IsText(next) {
			continue
		}
		if text := strings.TrimSpace(p.Data(next)); text != "" && !byline.IsTripcode(text) {
			return byline.BeginsWithDate(text)
		}
	}
	return false
}

// showsRanks reports a column whose several texts are mostly words for ranks, or
// in which one text stands for members who joined on different days.
func (t *table) showsRanks(c *column, names map[string]bool) bool {
	ranks := 0
	for name := range names {
		if hints.In(name).Has(hints.SaysRank) && !strings.ContainsAny(name, "_0123456789") {
			ranks++
		}
	}
	if ranks > 1 && 2*ranks > len(names) {
		return true
	}
	if len(names) == c.count {
		return false
	}
	joined := map[string]string{}
	for row, n := range c.filled {
		s := &t.rows[row]
		stamps := s.Page.StampsIn(wrapper.Range{Start: s.Start, End: s.End})
		at := slices.IndexFunc(stamps, func(stamp byline.Stamp) bool { return stamp.Role == byline.Joined })
		if name, _ := s.Page.nameScore(n); name != "" && at >= 0 && len(s.Nested) == 0 && !stamps[at].Best().Relative {
			if earlier, seen := joined[name]; seen && earlier != stamps[at].Text {
				return true
			}
			joined[name] = stamps[at].Text
		}
	}
	return false
}

// isInText reports running text, in a column that its class calls a post's text and that holds no date.
func (c *column) isInText() bool {
	for ; c.parent != nil; c = c.parent {
		if c.parent.class.Has(hints.Body) {
			return !c.parent.dated && (c.label.tag == "p" || !c.label.isMarked())
		}
	}
	return false
}

// distanceTo is the mean number of nodes between the cells of two columns.
func (c *column) distanceTo(other *column) float64 {
	total, count := 0.0, 0.0
	for row, n := range c.filled {
		if m := other.cells[row]; m != tree.None {
			total, count = total+float64(max(n-m, m-n)), count+1
		}
	}
	return total / max(1, count)
}

// variety favours a column of several names over a label that never changes.
func variety(distinct, count int) float64 {
	switch {
	case count == 1:
		return 0
	case distinct > 1:
		return namesVary + namesAllDiffer*float64(distinct)/float64(count)
	}
	return max(namesConstantFloor, namesConstant*float64(count))
}

// nameScore returns the name that an element would give, and the evidence that it is an author's.
func (p *Page) nameScore(n tree.Node) (string, float64) {
	whole := p.Subtree(n)
	weight := p.TextIn(whole)
	if weight == 0 || weight > maxNameLine || whole.End-n > 2*maxNameNodes || p.Tag(n) != atom.A && !p.hasOwnText(n) {
		return "", 0
	}
	known, seen := p.nameScores[n]
	if !seen {
		known.name, known.score = p.judgeName(n)
		p.nameScores[n] = known
	}
	return known.name, known.score
}

type scoredName struct {
	name  string
	score float64
}

func (p *Page) judgeName(n tree.Node) (string, float64) {
	if stamps := p.StampsIn(p.Subtree(n)); len(stamps) > 0 && strings.TrimSpace(stamps[0].Before+stamps[0].After) == "" {
		return "", 0
	}
	if p.isPlainlyNoName(n) || p.Class(n).Has(hints.Subject) && p.Tag(n) != atom.A && byline.IsSubjectBeforeName(p.Tree, n, p.Parent(n)) {
		return "", 0
	}
	name, link := byline.Name(p.Tree, n, p.lang)
	if name == "" || link == tree.None && !byline.IsName(name) || name[0] == '#' || p.isNumberLabel(n) || urls.IsFileName(name) || strings.HasSuffix(name, ":") {
		return "", 0
	}
	text := p.Text(n)
	score := p.nameClassScore(n) + wordingScore(name, text)
	if p.startsWithInitial(n) {
		score += nameAfterInitial
	}
	if link != tree.None {
		if len(p.StampsIn(p.Subtree(link))) > 0 || len(dates.Find(name, p.lang)) > 0 {
			return "", 0
		}
		score += p.linkScore(link)
		if link != n {
			score += nameBesideLink
		}
		if link < n && strings.HasPrefix(p.Text(link), "@") {
			score += nameMentioned
		}
	}
	switch p.Tag(n) {
	case atom.B, atom.Strong, atom.Cite, atom.H3, atom.H4, atom.H5, atom.Dt:
		score += nameEmphasised
	case atom.Button, atom.Time:
		score += nameInControl
	}
	if before := byline.TextBefore(p.Tree, n); hints.In(before[strings.LastIndexByte(before, ' ')+1:]).Has(hints.SaysBy) {
		score += nameIntroduced
	}
	if p.HasNumberedPost() && p.standsBeforeDate(n) {
		score += nameBeforeDate
	}
	if byline.IsSomeoneElse(p.Tree, n, p.StampsIn) {
		score += nameOfSomeoneElse
	}
	return name, score
}

// isNumberLabel reports an element that begins with a post's number, as in "No.123".
func (p *Page) isNumberLabel(n tree.Node) bool {
	for in := n; in < p.End(n); in++ {
		if p.IsText(in) && p.text[in+1] > p.text[in] {
			return byline.NumberAt(p.Tree, in) != ""
		}
	}
	return false
}

// isInitial reports an avatar that is drawn as a letter.
func (p *Page) isInitial(n tree.Node) bool {
	return p.TextIn(p.Subtree(n)) == 1 || p.startsWithInitial(n)
}

// startsWithInitial reports an avatar drawn as one letter in an element of its own, with more text after it.
func (p *Page) startsWithInitial(n tree.Node) bool {
	for in := n + 1; in < p.End(n); in++ {
		if p.IsText(in) && p.text[in+1] > p.text[in] {
			return p.Parent(in) != n && utf8.RuneCountInString(strings.TrimSpace(p.Data(in))) == 1 && p.text[p.End(n)] > p.text[in+1]
		}
	}
	return false
}

// isPlainlyNoName rules out, cheaply, a lone text that is a label, a count or a sentence.
func (p *Page) isPlainlyNoName(n tree.Node) bool {
	if p.End(n) != n+2 || len(p.StampsIn(p.Subtree(n))) > 0 {
		return false
	}
	const longestByline = 6 // words, as in "posted by" and a name
	text := strings.TrimSpace(p.Data(n + 1))
	return strings.Count(text, " ") >= longestByline && !strings.Contains(text, "  ") || text == "" || len(text) <= len("999") && text[0] <= '9'
}

func wordingScore(name, text string) float64 {
	score := 0.0
	if !strings.ContainsFunc(name, unicode.IsLetter) {
		score += nameWithoutLetters
	}
	if spaces := strings.Count(name, " "); spaces > 1 {
		score += nameExtraWord * float64(spaces-1)
	}
	if name[0] >= '0' && name[0] <= '9' && strings.Contains(name, " ") || strings.Contains(name, ": ") {
		score += nameLikeDetail
	}
	if text[0] == '@' {
		score += nameMentioned
	}
	if len(name) == 1 {
		score += nameOfOneLetter
	}
	if hints.In(name).Has(hints.SaysRank | hints.SaysAction | hints.SaysPostCount | hints.SaysJoined) {
		score += nameLikeLabel
	}
	if name != text && hints.In(text).Has(hints.SaysBy|hints.SaysWrote) {
		score += nameIntroduced
	}
	return score
}

// nameClassScore weighs the class names of an element and of the small ones around it.
func (p *Page) nameClassScore(n tree.Node) float64 {
	score := 0.0
	if inner := n + 1; !p.IsText(inner) && p.Class(inner).Has(hints.Author) {
		score = nameClassAuthorInside
	}
	for reach := 1.0; reach > nameClassReach && n > tree.Root; reach, n = reach*nameClassFading, p.Parent(n) {
		class := p.Class(n)
		switch {
		case class.Has(hints.Hidden), p.Tag(n) == atom.Nav, class.Has(hints.Signature) && len(p.StampsIn(p.Subtree(n))) == 0:
			return nameClassApart
		case class.Has(hints.Rank|hints.Control|hints.Count|hints.Avatar) && !class.Has(hints.Author) && reach > nameClassDetailReach:
			return score + nameClassDetail*reach
		case class.Has(hints.Author) && class.Has(hints.Rank|hints.Count) && reach == 1 && p.Tag(n) != atom.A:
			return 0
		case class.Has(hints.Author):
			score = max(score, nameClassAuthor*reach)
		case class.Has(hints.Person) && !class.Has(hints.Heading):
			score = max(score, nameClassPerson*reach)
		}
	}
	return score
}

func (p *Page) linkScore(link tree.Node) float64 {
	href := p.Attr(link, "href")
	if urls.IsProfile(href) {
		return nameLinksToProfile
	}
	if at := strings.IndexByte(href, '#'); at >= 0 && at < len(href)-1 {
		return nameLinksToFragment
	}
	// A name that its own link spells, or that shares its link with a picture, is a profile by another word.
	if name := strings.ToLower(p.Text(link)); !strings.Contains(name, " ") && strings.HasSuffix(strings.TrimRight(strings.ToLower(href), "/"), "/"+name) {
		return nameLinksToOwnPage
	}
	const avatarReach = 25
	for n := max(tree.Root, link-avatarReach); n < min(link+avatarReach, tree.Node(p.Len()-1)); n++ {
		if n != link && p.Tag(n) == atom.A && len(href) > 1 && p.Attr(n, "href") == href && (p.Tag(n+1) == atom.Img || p.isInitial(n)) {
			return nameLinksToOwnPage
		}
	}
	return nameLinksElsewhere
}

func (p *Page) hasOwnText(n tree.Node) bool {
	for child := range p.Children(n) {
		if p.IsText(child) && p.text[child+1] > p.text[child] {
			return true
		}
	}
	return false
}
