package detect

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

// A Run is records of one shape on a page.
type Run struct {
	Records []Sample
	// Layout is that of a sample of the records.
	Layout *Layout
	Score  float64
}

const (
	// maxCandidates is how many runs are aligned; they are taken by their amount of text.
	maxCandidates = 6
	// A run is judged by its first and last records, where a wrong cut shows.
	firstRecords, lastRecords = 9, 3
	// maxSpan is the most siblings that one record may take.
	maxSpan = 12
	// maxShift is how many of those may stand before the one with the byline.
	maxShift = 2
)

// Runs returns the page's runs of records with text and a byline, the likeliest posts first.
func (p *Page) Runs() []Run {
	var runs []Run
	for _, starts := range p.candidates() {
		if slices.ContainsFunc(runs, func(r Run) bool { return r.accountsFor(starts) }) {
			continue
		}
		run := p.analyseRun(starts)
		// The byline may follow the text, in a sibling of its own.
		for shift := 0; shift < maxShift && (run.Layout == nil || run.Layout.top() == nil && run.Layout.share(run.Layout.body) < 1); shift++ {
			if starts = p.shiftedBack(starts); starts == nil {
				break
			}
			if shifted := p.analyseRun(starts); shifted.Score > 1.02*run.Score {
				run = shifted
			}
		}
		if run.Score > 0 {
			runs = append(runs, run)
		}
	}
	for i := range runs {
		if slices.ContainsFunc(runs, func(outer Run) bool { return outer.hasRemarks(&runs[i]) || outer.hasInText(&runs[i]) }) {
			runs[i].Score /= 20
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(b.Score, a.Score) })
	return runs
}

func (p *Page) analyseRun(starts []tree.Node) Run {
	var run Run
	for _, record := range wrapper.Cut(p.Tree, starts, p.spanOf(starts)) {
		run.Records = append(run.Records, Sample{p, record})
	}
	if run.Layout = Analyse(Spread(run.Records, firstRecords+lastRecords)); run.Layout != nil && run.Layout.body.count > 1 {
		run.Score = run.Layout.score() * float64(len(starts))
	}
	return run
}

// accountsFor reports whether a run is sound, and other starts are only another
// view of its records, or of some of them. Most candidates are.
func (r *Run) accountsFor(starts []tree.Node) bool {
	if len(starts) > len(r.Records) || !r.Layout.isSound() {
		return false
	}
	previous := -1
	for _, start := range starts {
		at, exact := slices.BinarySearchFunc(r.Records, start, func(s Sample, n tree.Node) int { return cmp.Compare(s.Start, n) })
		switch t := r.Records[0].Tree; {
		case exact, at < len(r.Records) && r.Records[at].Start < t.End(start) && r.Records[at].fills(start):
		case at > 0 && start < r.Records[at-1].End:
			at--
		default:
			return false
		}
		if at == previous {
			return false
		}
		previous = at
	}
	return true
}

// isSound reports a layout in which nearly every record has a byline and a text, and little else of its own.
func (l *Layout) isSound() bool {
	const nearlyAll = 0.8
	if l.date == nil || l.author == nil || l.share(l.body) < 1 || l.datedShare() < nearlyAll {
		return false
	}
	all := 0.0
	for _, c := range l.root.children {
		all += c.total()
	}
	return l.BodyLabelled() || l.body.total() > all/2
}

// fills reports whether a record has nearly all the text of an element around it.
func (s *Sample) fills(around tree.Node) bool {
	return s.Page.TextIn(s.Page.Subtree(around))-s.Page.TextIn(wrapper.Range{Start: s.Start, End: s.End}) < shortLine
}

// Spread returns at most limit records: the first ones, and a quarter from the end.
func Spread(records []Sample, limit int) []Sample {
	if len(records) <= limit {
		return records
	}
	return slices.Concat(records[:limit-limit/4], records[len(records)-limit/4:])
}

// hasRemarks reports whether the other run's records lie inside this one's
// posts but outside their text, as the remarks under answers do.
func (r *Run) hasRemarks(other *Run) bool {
	l, inner := r.Layout, other.Layout
	if r.Score < other.Score/8 || l.date == nil || l.author == nil || l.body.label.likeness(inner.body.label) > 0.3 {
		return false
	}
	inside, outside := 0, 0
	for row, text := range inner.body.filled {
		for at, body := range l.body.filled {
			post := &l.rows[at]
			if post.Start >= inner.rows[row].Start || post.End < inner.rows[row].End {
				continue
			}
			if post.Page.Subtree(body).Holds(text) || (wrapper.Range{Start: inner.rows[row].Start, End: inner.rows[row].End}).Holds(l.date.cells[at]) {
				outside++
			} else {
				inside++
			}
		}
	}
	return inside > 4*outside
}

// hasInText reports whether the other run's records are part of what this one's
// authors wrote, as the rows of a table are. Each post has a byline outside its text.
func (r *Run) hasInText(other *Run) bool {
	l := r.Layout
	if r == other || l.date == nil || l.author == nil || l.share(l.body) < 1 || l.datedShare() < 1 || l.body.holds(l.date) || l.body.holds(l.author) ||
		l.body.label.isMarked() && l.body.label.likeness(other.Layout.body.label) > 0.3 {
		return false
	}
	holders := map[int]bool{}
	for _, inner := range other.Records {
		at := slices.IndexFunc(l.body.cells, func(body tree.Node) bool { return body < inner.Start && inner.End <= inner.Tree.End(body) })
		if at < 0 {
			return false
		}
		holders[at] = true
	}
	return len(holders) < len(l.rows) && (l.BodyLabelled() || len(l.rows) > 2 || other.IsPlainRows())
}

// IsPlainRows reports rows of a table or items of a list as an author can type them: with no ids, and no boxes within.
func (r *Run) IsPlainRows() bool {
	for _, s := range Spread(r.Records, firstRecords) {
		if tag := s.Tree.Tag(s.Start); tag != atom.Tr && tag != atom.Li {
			return false
		}
		for n := s.Start; n < s.End; n++ {
			if tag := s.Tree.Tag(n); tag == atom.Div || tag == atom.Table || tag == atom.Ul || !s.Tree.IsText(n) && s.Tree.HasAttr(n, "id") {
				return false
			}
		}
	}
	return true
}

// candidates returns the first elements of each plausible run.
func (p *Page) candidates() [][]tree.Node {
	type candidate struct {
		starts []tree.Node
		text   int
	}
	var found []candidate
	for _, anchors := range p.anchorGroups() {
		for _, starts := range p.startsAround(anchors) {
			if slices.ContainsFunc(found, func(c candidate) bool { return slices.Equal(c.starts, starts) }) {
				continue
			}
			if text := p.bylinedText(starts); text > 0 {
				found = append(found, candidate{starts, text})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.text, a.text) })
	var best [][]tree.Node
	for _, c := range found[:min(len(found), maxCandidates)] {
		// Every post would have to be a tenth of the size for a smaller run to win.
		if c.text >= found[0].text/10 {
			best = append(best, c.starts)
		}
	}
	return best
}

// bylinedText weighs the free text of the records that have a date or a name,
// or is 0 unless most have. A very long record counts for little more than a long one.
func (p *Page) bylinedText(starts []tree.Node) int {
	text, bylined := 0, 0
	for _, record := range wrapper.Cut(p.Tree, starts, p.spanOf(starts)) {
		whole := wrapper.Range{Start: record.Start, End: record.End}
		if p.postStamp(whole) != nil || len(p.namesIn(whole)) > 0 {
			own := p.FreeTextIn(whole)
			for _, nested := range record.Nested {
				own -= p.FreeTextIn(nested)
			}
			text += min(own, 2*longPost)
			bylined++
		}
	}
	if 2*bylined <= len(starts) {
		return 0
	}
	return text
}

// maxGroups bounds the work on a page with very many kinds of anchors.
const maxGroups = 200

// anchorGroups groups the dates, the names, the numbered elements and the
// blocks of text that stand at like places. A place is told both by the tags up to the root, which
// classes that alternate cannot disturb, and by the nearest classes, which the
// nesting of replies cannot.
func (p *Page) anchorGroups() [][]tree.Node {
	var groups [][]tree.Node
	index := map[uint64]int{}
	add := func(key uint64, n tree.Node) {
		at, known := index[key]
		if !known && len(groups) < maxGroups*8 {
			at, known, index[key], groups = len(groups), true, len(groups), append(groups, nil)
		}
		if known && (len(groups[at]) == 0 || groups[at][len(groups[at])-1] != n) {
			groups[at] = append(groups[at], n)
		}
	}
	addByPlace := func(kind uint64, n tree.Node) {
		add(kind+p.tagsAbove(n), n)
		add(kind+p.classesAbove(n), n)
	}
	for _, stamp := range p.Stamps {
		if stamp.Role == byline.Posted {
			addByPlace(1, stamp.Node)
		}
	}
	for _, n := range p.Names {
		addByPlace(2, n)
	}
	for _, n := range p.numbered {
		add(maphash.String(seed, p.Name(n)+wrapper.IDPattern(p.Attr(n, "id"))), n)
	}
	for _, n := range p.blocks {
		add(maphash.String(seed, p.Attr(n, "class")), n)
	}
	groups = slices.DeleteFunc(groups, func(group []tree.Node) bool { return len(group) < 2 })
	return groups[:min(len(groups), maxGroups)]
}

// seed only tells keys apart, so results do not depend on it.
var seed = maphash.MakeSeed()

const mix = 0x9E3779B97F4A7C15

func (p *Page) tagsAbove(n tree.Node) uint64 {
	key := uint64(mix)
	for ; n > tree.Root; n = p.Parent(n) {
		key = (key + uint64(p.Tag(n)) + 1) * mix
	}
	return key
}

func (p *Page) classesAbove(n tree.Node) uint64 {
	const classed, most = 2, 6
	var key uint64
	for level, seen := 0, 0; n > tree.Root && level < most && seen < classed+1; level, n = level+1, p.Parent(n) {
		first, _, _ := strings.Cut(strings.TrimSpace(p.Attr(n, "class")), " ")
		if first != "" {
			seen++
		}
		key = (key + uint64(p.Tag(n)) + maphash.String(seed, strings.TrimRight(first, "0123456789"))) * mix
	}
	return key
}

// startsAround climbs from the anchors for as long as each stays apart from its
// neighbours. All climb the same height: the least that one can, and the median.
func (p *Page) startsAround(anchors []tree.Node) [][]tree.Node {
	heights := make([]int, len(anchors))
	for i, n := range anchors {
		for up := p.Parent(n); up > tree.Root; up = p.Parent(up) {
			if i > 0 && up <= anchors[i-1] || i+1 < len(anchors) && p.End(up) > anchors[i+1] {
				break
			}
			heights[i]++
		}
	}
	slices.Sort(heights)
	var runs [][]tree.Node
	for _, height := range slices.Compact([]int{heights[0], heights[(len(heights)-1)/2]}) {
		starts := slices.Clone(anchors)
		for i := range starts {
			for up := 0; up < height && p.Parent(starts[i]) > tree.Root; up++ {
				starts[i] = p.Parent(starts[i])
			}
		}
		slices.Sort(starts)
		if starts = slices.Compact(starts); len(starts) > 1 {
			runs = append(runs, starts)
		}
	}
	return runs
}

// spanOf counts the elements that usually stand between one start and the next.
func (p *Page) spanOf(starts []tree.Node) int {
	gaps := make([]int, 0, len(starts))
	for i, start := range starts[:len(starts)-1] {
		gap := 0
		for n := p.NextSibling(start); n != tree.None && p.End(n) <= starts[i+1] && gap < maxSpan; n = p.NextSibling(n) {
			if !p.IsText(n) {
				gap++
			}
		}
		gaps = append(gaps, gap)
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// shiftedBack returns the element before each start, or nil if one has none to spare.
func (p *Page) shiftedBack(starts []tree.Node) []tree.Node {
	shifted := make([]tree.Node, len(starts))
	for i, n := range starts {
		for n = p.PrevSibling(n); n != tree.None && p.IsText(n); {
			n = p.PrevSibling(n)
		}
		if n == tree.None || i > 0 && n <= starts[i-1] {
			return nil
		}
		shifted[i] = n
	}
	return shifted
}
