package navigation

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A List is the rows of threads or boards that a page shows in one layout.
type List struct {
	// Kind is urls.Thread or urls.Board.
	Kind urls.Kind
	// Certain says that the URLs or the labels of the counts tell the kind.
	// Otherwise the rows only look like a forum's.
	Certain bool
	// Counted says that most rows have counts, as those of a sidebar have not.
	Counted bool
	// Evident says that the list alone shows the page to be part of a forum.
	Evident bool
	Rows    []Row

	score float64
}

// A Row is one thread or board in a list.
type Row struct {
	Span
	// Link is the title.
	Link tree.Link
	cells
}

const (
	// maxRowNodes is about twice the largest rows seen.
	maxRowNodes = 400
	// minUnknownRows is how many like rows make a list where the URLs say nothing.
	minUnknownRows = 2
	// minBareRows is how many it takes if they show no dates or counts either.
	minBareRows = 8
	// minEvidentRows is how many rows show a pattern that is no accident.
	minEvidentRows = 3
	// maxGroups bounds the work on a page whose links all differ in shape.
	maxGroups = 128
)

// Lists returns the page's lists of threads and boards, in page order.
//
// Every group of aligned links is tried as the titles of a list. Its rows are
// the largest elements that hold one link each, and must show dates or counts.
// Where several groups share the same rows, as titles, authors and last posts
// do, the titles are those that are distinct, long and first.
func (p *Page) Lists() []List {
	// Groups whose URLs are known to be threads or boards come first. Where one
	// proves a list, the other links in its rows need not be tried.
	groups := p.groups()
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Or(b.promise()-a.promise(), len(b.links)-len(a.links)) })
	var candidates []List
	for _, g := range groups[:min(len(groups), maxGroups)] {
		covers := func(l List) bool { return l.Evident && p.target(l.Rows[0].Link).kind == l.Kind && l.follows(g) }
		if g.promise() < 2 && slices.ContainsFunc(candidates, covers) {
			continue
		}
		if list, ok := p.tryList(g); ok {
			candidates = append(candidates, list)
		}
	}
	slices.SortStableFunc(candidates, func(a, b List) int { return cmp.Compare(b.score, a.score) })
	const maxLists = 32
	var lists []List
	for _, c := range candidates[:min(len(candidates), maxLists)] {
		rival := slices.IndexFunc(lists, func(l List) bool { return overlap(l, c) })
		if rival < 0 {
			lists = append(lists, c)
		} else if precedes(c, lists[rival]) {
			lists[rival] = c
		}
	}
	slices.SortFunc(lists, func(a, b List) int { return int(a.Rows[0].Start - b.Rows[0].Start) })
	return lists
}

// promise ranks a group by its URLs alone, from 0 to 2.
func (g *group) promise() int {
	switch {
	case g.kind == urls.Unknown:
		return 0
	case 2*g.jumps > len(g.links):
		return 1
	}
	return 2
}

// follows reports whether a group's first and last links stand in the list's rows, after their titles.
func (list *List) follows(g *group) bool {
	for _, link := range []tree.Link{g.links[0], g.links[len(g.links)-1]} {
		if row, ok := rowAt(list.Rows, link.Node); !ok || link.Node < row.Link.Node {
			return false
		}
	}
	return true
}

// overlap reports whether either list has a title inside a row of the other.
func overlap(a, b List) bool {
	inside := func(titles, rows []Row) bool {
		return slices.ContainsFunc(titles, func(t Row) bool { _, ok := rowAt(rows, t.Link.Node); return ok })
	}
	return inside(a.Rows, b.Rows) || inside(b.Rows, a.Rows)
}

func rowAt(rows []Row, n tree.Node) (Row, bool) {
	i, _ := slices.BinarySearchFunc(rows, n+1, func(r Row, n tree.Node) int { return int(r.Start - n) })
	if i > 0 && n < rows[i-1].End {
		return rows[i-1], true
	}
	return Row{}, false
}

// precedes reports whether a list with a lower score has the same rows as its
// rival and comes first in them, as a board does before its latest thread.
func precedes(list, rival List) bool {
	if holdsReplies(list, rival) {
		return true
	}
	const closeScore = 0.6
	for _, row := range list.Rows {
		if other, ok := rowAt(rival.Rows, row.Link.Node); ok {
			if len(rival.Rows) == 1 && other.Start < row.Start {
				return list.Counted // the rival is a heading above the list
			}
			isClose := list.score >= closeScore*rival.score || len(list.Rows) > len(rival.Rows)
			return isClose && other.Start == row.Start && row.Link.Node < other.Link.Node
		}
	}
	return false
}

// holdsReplies reports whether the rival's rows are nested in the list's and
// lead to like URLs, as the replies under each thread of a tree forum do.
func holdsReplies(list, rival List) bool {
	if len(list.Rows) < minUnknownRows || urls.Outline(list.Rows[0].Link.URL) != urls.Outline(rival.Rows[0].Link.URL) {
		return false
	}
	nested := 0
	for _, reply := range rival.Rows {
		if row, ok := rowAt(list.Rows, reply.Link.Node); ok && row.Link.Node < reply.Start && reply.End <= row.End {
			nested++
		}
	}
	return 2*nested > len(rival.Rows)
}

// tryList reads a group as the titles of a list.
func (p *Page) tryList(g *group) (List, bool) {
	score := p.titleScore(g)
	if score == 0 {
		return List{}, false
	}
	titles := p.withoutDates(g.links)
	list := List{Kind: g.kind, Certain: g.kind != urls.Unknown, Rows: p.rowsOf(titles), score: score}
	isMain := (g.kind == urls.Thread || g.kind == urls.Unknown && len(list.Rows) >= minBareRows) && p.fillsPage(list.Rows)
	dated, counted := 0, 0
	for i := range list.Rows {
		row := &list.Rows[i]
		row.cells = p.readCells(row.Span, row.Link)
		dated += min(len(row.dates), 1)
		counted += min(len(row.counts), 1)
		// Give up early on menus, which most groups are.
		if i >= 5 && dated+counted == 0 && !isMain {
			return List{}, false
		}
	}
	mostly := func(rows int) bool { return 2*rows > len(titles) }
	if list.Counted = mostly(counted); !list.Counted && !mostly(dated) && !isMain {
		return List{}, false
	}
	list.judge(p.labelCounts(&list), mostly(dated))
	if list.Counted {
		list.score *= countedWeight
	}
	if counts := list.Rows[0].counts; len(counts) > 1 && counts[1].at < list.Rows[0].Link.Node {
		list.score *= lastPostWeight
	}
	return list, true
}

// Fills reports whether a list is what its page is about.
func (p *Page) Fills(list List) bool { return p.fillsPage(list.Rows) }

// fillsPage reports whether three or more rows hold most of the page's text, as
// those of a sidebar do not.
func (p *Page) fillsPage(rows []Row) bool {
	const minRows = 3
	if len(rows) < minRows || 4*int(rows[len(rows)-1].End-rows[0].Start) < p.Len() {
		return false
	}
	inRows, all := 0, 0
	for n := p.body(); n < tree.Node(p.Len()); n++ {
		size := len(p.visibleText(n))
		if all += size; size > 0 {
			if _, ok := rowAt(rows, n); ok {
				inRows += size
			}
		}
	}
	return 2*inRows > all
}

// These weigh groups that compete for the same rows.
const (
	countedWeight    = 1.5
	unknownURLWeight = 0.7
	// The last post and its author stand after the counts, and the link to it jumps into the thread.
	lastPostWeight = 0.4
	jumpWeight     = 0.3
	// Beyond a few words, an anchor's length tells nothing.
	maxTitleLetters = 16
)

// titleScore says how much a group's links are like titles, or 0 if they are none.
func (p *Page) titleScore(g *group) float64 {
	n, first := len(g.links), g.links[0]
	if g.kind == urls.Unknown && n < minUnknownRows || n == 1 && (first.URL == p.self || g.jumps > 0 || urls.HasView(first.URL)) {
		return 0
	}
	targets, anchors, letters := map[string]bool{}, map[string]bool{}, 0
	for _, link := range g.links {
		targets[link.URL], anchors[link.Anchor] = true, true
		// An ideograph, of three bytes, says as much as two letters.
		letters += min(max(utf8.RuneCountInString(link.Anchor), 2*len(link.Anchor)/3), maxTitleLetters)
	}
	distinct := float64(len(targets)) / float64(n)
	if distinct < 0.8 || 2*len(anchors) <= n {
		return 0 // authors, labels and buttons repeat
	}
	score := float64(letters) * distinct * (1 - (1-jumpWeight)*float64(g.jumps)/float64(n))
	if g.kind == urls.Unknown {
		score *= unknownURLWeight
	}
	return score
}

// withoutDates leaves out the date of a last post, which may link to its thread
// in just the place of a title. A date with the class of the titles is kept,
// since a thread may be named after a day, unless nearly every title has one.
func (p *Page) withoutDates(links []tree.Link) []tree.Link {
	titles := slices.DeleteFunc(slices.Clone(links), func(link tree.Link) bool { return p.isDate(link.Anchor) })
	switch {
	case 2*len(titles) < len(links):
		return nil
	case len(titles) == len(links):
		return links
	case len(titles) >= minEvidentRows && 5*len(titles) <= 3*len(links):
		return titles
	case 2*len(titles) == len(links):
		return nil
	}
	class := func(link tree.Link) string {
		return p.Attr(link.Node, "class") + " " + p.Attr(p.Parent(link.Node), "class")
	}
	return slices.DeleteFunc(slices.Clone(links), func(link tree.Link) bool {
		return class(link) != class(titles[0]) && p.isDate(link.Anchor)
	})
}

// judge says what a list is of, given the labels of its counts.
func (list *List) judge(labels meaning, dated bool) {
	byURL := list.Kind
	switch {
	case byURL == urls.Thread:
	case labels.is(threadsWord) && !labels.is(viewsWord):
		list.Kind, list.Certain = urls.Board, true
	case labels.is(repliesWord) && labels.is(viewsWord) && !labels.is(commentsWord):
		list.Kind, list.Certain = urls.Thread, true
	case byURL == urls.Unknown || labels.is(repliesWord|viewsWord):
		list.Kind, list.Certain = urls.Thread, false
	}
	twoCounts := dated && len(list.Rows) >= minEvidentRows && len(list.Rows[0].counts) >= 2
	if list.Kind == urls.Board {
		list.Evident = labels.is(threadsWord) && labels.is(postsWord|repliesWord) || byURL == urls.Board && twoCounts && labels == 0
	} else {
		list.Evident = list.Certain && (labels.is(repliesWord|postsWord) && (dated || labels.is(viewsWord)) || twoCounts)
	}
	list.Evident = list.Evident && list.Counted
}

// Spans returns where the rows of lists are.
func Spans(lists []List) []Span {
	var spans []Span
	for _, list := range lists {
		for _, row := range list.Rows {
			spans = append(spans, row.Span)
		}
	}
	return spans
}

// MainLists leaves out the sidebars of a page that has a list with counts.
func MainLists(lists []List) []List {
	if slices.ContainsFunc(lists, func(l List) bool { return l.Certain }) {
		lists = slices.DeleteFunc(slices.Clone(lists), func(l List) bool { return !l.Certain && !l.Counted })
	}
	if slices.ContainsFunc(lists, func(l List) bool { return l.Counted }) {
		lists = slices.DeleteFunc(slices.Clone(lists), func(l List) bool { return !l.Counted })
	}
	return lists
}

// rowsOf returns the row of each link, or none if they are too large to be rows.
func (p *Page) rowsOf(links []tree.Link) []Row {
	// All rows lie equally far above their links, so the nearest two links decide.
	levels := -1
	for i := 1; i < len(links); i++ {
		up := 0
		for n := p.Parent(links[i].Node); n > links[i-1].Node; n = p.Parent(n) {
			if p.IsBlock(n) {
				up++
			}
		}
		if up > 0 && (levels < 0 || up < levels) {
			levels = up
		}
	}
	var rows []Row
	for _, link := range links {
		n := p.rowAround(link, levels)
		if n == tree.None || len(rows) > 0 && n < rows[len(rows)-1].End {
			continue
		}
		rows = append(rows, Row{Span: p.subtree(n), Link: link})
	}
	if 2*len(rows) <= len(links) {
		return nil
	}
	// A row may go on in the siblings that follow its title.
	extent := tree.Node(0)
	goOn := len(rows) < 3 || rows[1].Start > rows[0].End && rows[2].Start > rows[1].End
	for i := range rows {
		parent := p.Parent(rows[i].Start)
		if i+1 < len(rows) && p.Parent(rows[i+1].Start) == parent {
			extent = rows[i+1].Start - rows[i].End
		}
		if p.Tag(rows[i].Start) != atom.Tr || goOn {
			rows[i].End = min(rows[i].End+min(extent, maxRowNodes/8), p.End(parent))
		}
	}
	return rows
}

// rowAround climbs the given number of blocks. For a lone link, with levels
// below 0, it climbs to the first that has what a row shows, and little more.
func (p *Page) rowAround(link tree.Link, levels int) tree.Node {
	const maxLevels, maxDates, maxCounts = 6, 3, 5
	up := 0
	for n := p.Parent(link.Node); n > tree.Root && p.End(n)-n <= maxRowNodes; n = p.Parent(n) {
		if !p.IsBlock(n) {
			continue
		}
		if up++; up == levels {
			return n
		}
		if levels >= 0 && p.Tag(n) != atom.Tr {
			continue
		}
		if levels < 0 && (up > maxLevels || p.End(n)-n > maxRowNodes/3) {
			break
		}
		c := p.readCells(p.subtree(n), link)
		switch {
		case len(c.counts) > 0 && len(c.counts)+len(c.dates) > 1 && len(c.dates) <= maxDates && len(c.counts) <= maxCounts:
			return n
		case levels < 0 && (p.Tag(n) == atom.Tr || len(c.labels) > len(c.counts)):
			return tree.None // the end of a table's row, or the headings of a list
		}
	}
	return tree.None
}
