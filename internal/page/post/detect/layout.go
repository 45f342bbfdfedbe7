package detect

import (
	"math"
	"slices"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// The names of the fields in a wrapper for posts.
const (
	TextField      = "text"
	AuthorField    = "author"
	DateField      = "date"
	SignatureField = "signature"
)

// A Layout is a set of aligned records, with the part that each column plays.
type Layout struct {
	*table
	body, signature *column
	date, author    *column
	panel           *column   // the author's details
	dates           []*column // all that may hold the date, the likeliest first
}

// minAuthorShare is the part of the records in which a column must show a name to be the authors'.
const minAuthorShare = 0.3

// Analyse aligns records, from one page or many, and finds their fields. It
// returns nil if they have no text.
func Analyse(rows []Sample) *Layout { return analyse(rows, tree.None) }

// analyse takes the first record's text as given, unless that is tree.None.
func analyse(rows []Sample, text tree.Node) *Layout {
	l := &Layout{table: align(rows)}
	if l.dates = l.dateColumns(); len(l.dates) > 0 && l.datedShare() >= 0.5 {
		l.date = l.dates[0]
	}
	for _, c := range l.authorColumns(l.date) {
		if l.share(c) >= minAuthorShare || l.isRareProfile(c) {
			l.author = c
			break
		}
	}
	l.panel = l.findPanel()
	l.weighColumns()
	if l.body = l.findBody(text); l.body == nil {
		return nil
	}
	l.signature = l.findSignature()
	return l
}

// isRareProfile reports the link to a profile where most authors are guests, whose names stand bare in its place.
func (l *Layout) isRareProfile(c *column) bool {
	for row, n := range c.filled {
		if !urls.IsProfile(l.rows[row].Tree.Attr(n, "href")) {
			return false
		}
	}
	return c.parent.parent != nil && l.share(c.parent) == 1 && c.place == 0 && !c.parent.class.Has(hints.Body)
}

func (l *Layout) datedShare() float64 {
	dated := 0
	for row := range l.rows {
		if l.isDated(row) {
			dated++
		}
	}
	return float64(dated) / float64(len(l.rows))
}

// isDated reports whether a record has a date in one of the likeliest columns.
func (l *Layout) isDated(row int) bool {
	return slices.ContainsFunc(l.dates[:min(len(l.dates), maxFallbacks)], func(c *column) bool { return l.dateCell(c, row) != tree.None })
}

func (l *Layout) dateCell(c *column, row int) tree.Node {
	if n := c.cells[row]; n != tree.None && l.rows[row].stampAt(n) != nil {
		return n
	}
	return tree.None
}

// score is the mean worth of a record: its text, if a byline goes with it.
// The power lets many short posts beat a few long blocks that hold them.
func (l *Layout) score() float64 {
	total := 0.0
	for row := range l.body.filled {
		byline := 0.0
		if l.date != nil && l.isDated(row) {
			byline += 0.55
		}
		if l.author != nil && l.author.cells[row] != tree.None {
			_, evidence := l.rows[row].Page.nameScore(l.author.cells[row])
			byline += 0.15 + 0.1*min(3, max(0, evidence))
		}
		total += byline * byline * math.Pow(l.body.value[row]+1, 0.6)
	}
	return total / float64(len(l.rows))
}

// fields lists the columns that a wrapper reads.
func (l *Layout) fields() []*column {
	return slices.DeleteFunc([]*column{l.body, l.date, l.author, l.signature}, func(c *column) bool { return c == nil })
}

// top returns the column at which a wrapper's records begin, or nil where the
// fields lie in several siblings. Of the columns that hold every field, it is
// the highest with a numbered id, else the highest with a class.
func (l *Layout) top() *column {
	var top *column
	rank := -1
	for c := l.body; c.parent != nil; c = c.parent {
		if slices.ContainsFunc(l.fields(), func(field *column) bool { return !c.holds(field) }) {
			continue
		}
		path := wrapper.RecordPath(l.recordsAt(c))
		own := 0
		if last := path.Steps[len(path.Steps)-1]; len(l.rows) > 1 && isNumbered(c.label.id) && (last.ID != "" || len(last.Classes) > 0) {
			own = 2
		} else if last.ID != "" || len(last.Classes) > 0 {
			own = 1
		}
		if own >= rank {
			top, rank = c, own
		}
	}
	return top
}

func isNumbered(idPattern string) bool { return idPattern != "" && idPattern[len(idPattern)-1] == '*' }

// recordsAt returns the records that have a body, narrowed to a column if one is given.
func (l *Layout) recordsAt(top *column) []wrapper.Record {
	var records []wrapper.Record
	for row := range l.body.filled {
		record := l.rows[row].Record
		if top != nil {
			whole := l.rows[row].Page.Subtree(top.cells[row])
			record.Start, record.End, record.Nested = whole.Start, whole.End, l.rows[row].nestedIn(whole)
		}
		records = append(records, record)
	}
	return records
}

// Wrapper generalises the layout.
func (l *Layout) Wrapper() *wrapper.Wrapper { return l.wrapper(len(l.recordsAt(nil)) == 1) }

// RecurringWrapper is Wrapper for records that have their like on other pages, however few they are.
func (l *Layout) RecurringWrapper() *wrapper.Wrapper { return l.wrapper(false) }

func (l *Layout) wrapper(lone bool) *wrapper.Wrapper {
	top := l.top()
	records := l.recordsAt(top)
	pathTo := func(cell func(row int) tree.Node, optional bool) []wrapper.Path {
		var examples []wrapper.Example
		found, i := false, 0
		for row := range l.body.filled {
			n := cell(row)
			if n < records[i].Start || n >= records[i].End {
				n = tree.None
			}
			if found = found || n != tree.None; n != tree.None || !optional {
				examples = append(examples, wrapper.Example{Record: records[i], Node: n})
			}
			i++
		}
		if !found {
			return nil
		}
		path, _ := wrapper.PathTo(examples)
		return []wrapper.Path{path}
	}
	pathsTo := func(columns []*column, optional bool) (paths []wrapper.Path) {
		for _, c := range columns {
			paths = append(paths, pathTo(func(row int) tree.Node { return c.cells[row] }, optional)...)
		}
		return paths
	}

	w := &wrapper.Wrapper{Record: wrapper.RecordPath(records)}
	if only := records[0]; lone {
		// One record shows nothing of what others share, so its path must single it out.
		page := wrapper.Record{Tree: only.Tree, Start: tree.Root + 1, End: tree.Node(only.Tree.Len())}
		w.Record, _ = wrapper.PathTo([]wrapper.Example{{Record: page, Node: only.Start}})
		w.Record.Anchored = false
	}
	w.Fields = []wrapper.Field{{Name: TextField, Paths: pathsTo([]*column{l.body}, false), Without: pathsTo(l.furniture(l.body), false)}}
	if l.author != nil {
		w.Fields = append(w.Fields, wrapper.Field{Name: AuthorField, Paths: pathsTo(l.authorFallbacks(), true)})
	}
	if l.date != nil {
		field := wrapper.Field{Name: DateField}
		for _, c := range l.dateFallbacks() {
			field.Paths = append(field.Paths, pathTo(func(row int) tree.Node { return l.dateCell(c, row) }, true)...)
		}
		w.Fields = append(w.Fields, field)
	}
	if l.signature != nil {
		w.Fields = append(w.Fields, wrapper.Field{Name: SignatureField, Paths: pathsTo([]*column{l.signature}, false)})
	}
	if top == nil {
		w.Span = l.span()
	}
	w.Has = l.distinction(w, records)
	return w
}

// maxFallbacks bounds the paths of one field.
const maxFallbacks = 3

// dateFallbacks returns the dates' column, then those that have a date in records which lack one so far.
func (l *Layout) dateFallbacks() []*column {
	chosen := []*column{l.date}
	for _, c := range l.dates {
		for row := range l.body.filled {
			covers := func(c *column) bool { return l.dateCell(c, row) != tree.None }
			if len(chosen) < maxFallbacks && covers(c) && !slices.ContainsFunc(chosen, covers) && (l.body.holds(l.date) || !l.body.holds(c)) {
				chosen = append(chosen, c)
			}
		}
	}
	return chosen
}

// minFallbackScore is the evidence that a name needs when it stands outside the authors' column.
const minFallbackScore = 1

// authorFallbacks returns the authors' column and the places where a guest's
// name stands: in a sibling of the missing link, or bare in the element around it.
func (l *Layout) authorFallbacks() []*column {
	chosen := []*column{l.author}
	for row := range l.body.filled {
		if len(chosen) == maxFallbacks || slices.ContainsFunc(chosen, func(c *column) bool { return l.nameScore(c, row) > -1 }) {
			continue
		}
		var best *column
		bestScore := float64(minFallbackScore)
		for _, c := range l.columns {
			if score := l.nameScore(c, row); score > bestScore && (l.body.holds(l.author) || !l.body.holds(c)) {
				best, bestScore = c, score
			}
		}
		if best != nil {
			chosen = append(chosen, best)
		}
	}
	around := l.author
	for around.parent.parent != nil && l.showsOnly(around.parent, l.author) {
		around = around.parent
	}
	if around == l.author && around.label.tag == "a" && around.parent.parent != nil && !around.parent.holds(l.body) {
		around = around.parent
	}
	if !slices.Contains(chosen, around) {
		chosen = append(chosen, around)
	}
	return chosen
}

// showsOnly reports whether a column has no text but that of one under it.
func (l *Layout) showsOnly(outer, inner *column) bool {
	for row, n := range inner.filled {
		if p := l.rows[row].Page; p.TextIn(p.Subtree(outer.cells[row])) != p.TextIn(p.Subtree(n)) {
			return false
		}
	}
	return true
}

// span counts the elements after a record's first that it takes to reach every field.
func (l *Layout) span() int {
	span := 0
	if l.body.parent == l.root && l.body.label.tag == "p" && !l.body.label.isMarked() {
		return maxSpan // the text is as many paragraphs as its author wrote
	}
	for _, field := range l.fields() {
		for row, cell := range field.filled {
			s, count := &l.rows[row], 0
			for n := s.Tree.NextSibling(s.Start); n != tree.None && n <= cell; n = s.Tree.NextSibling(n) {
				if !s.Tree.IsText(n) {
					count++
				}
			}
			span = max(span, count)
		}
	}
	return span
}

// landmarks lists columns that every record is likely to have. The link to a
// profile comes last, since a guest has none.
func (l *Layout) landmarks() []*column {
	const most = 8
	landmarks := slices.DeleteFunc([]*column{l.date, l.body}, func(c *column) bool { return c == nil })
	for _, c := range l.columns {
		if len(landmarks) < most && c.count == len(l.rows) && len(c.children) == 0 && c != l.date && c != l.author && !l.body.holds(c) {
			landmarks = append(landmarks, c)
		}
	}
	if l.author != nil {
		landmarks = append(landmarks, l.author)
	}
	return landmarks
}

// distinction returns a path that only a record's first element holds, where
// the record's own path also matches other elements within the records.
func (l *Layout) distinction(w *wrapper.Wrapper, records []wrapper.Record) wrapper.Path {
	var strays []wrapper.Example
	for _, record := range records {
		for n := range record.Nodes() {
			if n != record.Start && w.Record.Matches(record.Tree, n) {
				strays = append(strays, wrapper.Example{Record: wrapper.Record{Tree: record.Tree, Start: n, End: record.Tree.End(n)}, Node: tree.None})
			}
		}
	}
	if len(strays) == 0 {
		return wrapper.Path{}
	}
	var best wrapper.Path
	fewest := len(strays)
	for _, c := range l.landmarks() {
		if fewest == 0 {
			break
		}
		examples, i, inFirst := slices.Clone(strays), 0, 0
		for row := range l.body.filled {
			first := records[i]
			if first.End = first.Tree.End(first.Start); c.cells[row] >= first.Start && c.cells[row] < first.End {
				examples = append(examples, wrapper.Example{Record: first, Node: c.cells[row]})
				inFirst++
			}
			i++
		}
		if inFirst > 0 {
			if path, wrong := wrapper.PathTo(examples); wrong+len(records)-inFirst < fewest {
				best, fewest = path, wrong+len(records)-inFirst
			}
		}
	}
	return best
}

// nameScore is the evidence that one cell is the author's name. It falls with the distance from the date.
func (l *Layout) nameScore(c *column, row int) float64 {
	if n := c.cells[row]; n != tree.None {
		if name, score := l.rows[row].Page.nameScore(n); name != "" {
			if l.date != nil && c != l.author {
				score -= min(2, c.distanceTo(l.date)/100)
			}
			return score
		}
	}
	return math.Inf(-1)
}
