package navigation

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// cells is what a row shows besides its title.
type cells struct {
	dates  []dateCell
	counts []count
	names  []name
	// labels are the words for counts that stand apart from any number.
	labels []meaning
}

type dateCell struct {
	dates.Match
	at tree.Node
}

type count struct {
	value int // -1 if rounded
	label meaning
	at    tree.Node
}

type name struct {
	text string
	at   tree.Node
}

const (
	// maxCellBytes is longer than any byline; more is a description or an excerpt.
	maxCellBytes = 120
	maxNameBytes = 40
)

// A line is the text of a row between two block edges or line breaks.
type line struct {
	text  []byte
	start tree.Node
	// exact says that an attribute has given the line's date.
	exact bool
}

func (p *Page) readCells(row Span, title tree.Link) cells {
	var c cells
	var endBuffer [16]tree.Node
	l, blockEnds := line{text: make([]byte, 0, maxCellBytes)}, endBuffer[:0]
	for n := row.Start; n < row.End; n++ {
		for len(blockEnds) > 0 && blockEnds[len(blockEnds)-1] <= n {
			blockEnds = blockEnds[:len(blockEnds)-1]
			p.endLine(&c, &l)
		}
		switch {
		case n == title.Node:
			p.endLine(&c, &l)
			n = p.End(n) - 1
		case p.IsText(n):
			p.addText(&c, &l, n, title)
		case p.IsBlock(n) || p.Tag(n) == atom.Br:
			p.endLine(&c, &l)
			blockEnds = append(blockEnds, p.End(n))
			fallthrough
		default:
			if m, ok := p.dateInAttribute(n); ok && !l.exact {
				c.dates, l.exact = append(c.dates, dateCell{m, n}), true
			}
		}
	}
	p.endLine(&c, &l)
	return c
}

func (p *Page) dateInAttribute(n tree.Node) (dates.Match, bool) {
	switch p.Tag(n) {
	case atom.Time, atom.Abbr, atom.Span, atom.A, atom.Td, 0:
	default:
		return dates.Match{}, false
	}
	for name, value := range p.Attrs(n) {
		mayHoldDate := name == "datetime" || name == "title" || name == "data-time" || name == "data-timestamp"
		if mayHoldDate && len(value) <= maxNameBytes && urls.HasNumber(value) {
			if m, ok := dates.FromAttr(value, p.lang); ok && m.HasDay {
				return m, true
			}
		}
	}
	return dates.Match{}, false
}

// addText adds a text node to a line, unless it is a name or the number of a page.
func (p *Page) addText(c *cells, l *line, n tree.Node, title tree.Link) {
	text := p.visibleText(n)
	if text == "" {
		return
	}
	if i := p.linkAround(n); i >= 0 && n > title.Node || i >= 0 && hasLetter(text) {
		link := p.links[i]
		switch {
		case pageLabel(text) > 0 && p.isPageOfRow(link, title):
			return
		case hasLetter(text) && len(text) <= maxNameBytes && p.namesUser(link, title) && !p.isDate(text) && !isCountText(text):
			c.names = append(c.names, name{text, n})
			text = "|"
		}
	}
	if len(l.text) == 0 {
		l.start = n
	}
	l.text = append(append(l.text, text...), ' ')
}

// namesUser reports whether a link in a row is a user's name, and not more of its title.
func (p *Page) namesUser(link, title tree.Link) bool {
	switch t := p.target(link); {
	case !urls.MayBeProfile(link.URL, t.kind):
		return false
	case t.kind == urls.Aside:
		return true
	case t.Jump || link.Fragment != "":
		return false
	}
	return p.target(title).kind != urls.Unknown || urls.Outline(link.URL) != urls.Outline(title.URL)
}

func (p *Page) isDate(text string) bool {
	if len(text) > maxNameBytes {
		return false
	}
	covered := 0
	for _, m := range dates.Find(text, p.lang) {
		covered += m.End - m.Start
	}
	return 2*covered > len(text)
}

func isCountText(text string) bool {
	var buffer [4]token
	tokens := tokenize(buffer[:0], text, true)
	return len(tokens) == 2 && (tokens[0].word == "") != (tokens[1].word == "") && meaningOf(tokens[0].word+tokens[1].word).is(countWord)
}

func (p *Page) endLine(c *cells, l *line) {
	if len(l.text) > 0 && len(l.text) <= maxCellBytes {
		text := string(l.text)
		rest, from := "", 0
		var found []dates.Match
		if len(text) > len("12345 ") { // a lone count, or the mark of a name
			found = dates.Find(text, p.lang)
		}
		for _, m := range found {
			if !l.exact && (m.HasDay || m.Relative || m.HasTime) {
				c.dates = append(c.dates, dateCell{m, l.start})
			}
			rest, from = rest+text[from:m.Start]+" | ", m.End
		}
		c.readWords(rest+text[from:], l.start, from > 0 || l.exact)
	}
	l.text, l.exact = l.text[:0], false
}

// readWords finds the counts, their labels and an unlinked author in a line.
func (c *cells) readWords(text string, at tree.Node, dated bool) {
	if first, rest, ok := strings.Cut(text, " "); ok && meaningOf(strings.TrimSuffix(first, ":")).is(byWord) {
		author, _, _ := strings.Cut(rest, "|")
		if author = strings.Trim(author, " ,»«·-[]()…."); author != "" && len(author) <= maxNameBytes && strings.Count(author, " ") <= 1 {
			c.names = append(c.names, name{author, at})
			return
		}
	}
	var buffer [8]token
	tokens := tokenize(buffer[:0], text, true)
	var numbers []int
	var labels []meaning
	words := 0
	for i, t := range tokens {
		nextToNumber := i > 0 && tokens[i-1].word == "" || i+1 < len(tokens) && tokens[i+1].word == ""
		switch m := meaningOf(t.word) & countWord; {
		case t.word == "":
			numbers = append(numbers, t.value)
		case m != 0 && (nextToNumber || len(tokens) == 1):
			labels = append(labels, m)
		default:
			words++
		}
	}
	switch {
	case len(numbers) == 0:
		c.labels = append(c.labels, labels...)
	case len(labels) == len(numbers) && words <= 3:
		for i, value := range numbers {
			c.counts = append(c.counts, count{value, labels[i], at})
		}
	case words+len(labels) <= len(numbers) && len(numbers) <= 3 && !dated && !strings.Contains(text, "|") && !endsInNumber(text):
		for _, value := range numbers {
			c.counts = append(c.counts, count{value, 0, at})
		}
	}
}

// endsInNumber reports whether a number is attached to a word, as in the name "ann42".
func endsInNumber(text string) bool {
	at := strings.IndexFunc(text, unicode.IsDigit)
	before, size := utf8.DecodeLastRuneInString(text[:max(at, 0)])
	return size > 0 && (unicode.IsLetter(before) || before == '_')
}

// labelCounts says what the bare numbers of a list count, and returns all its labels.
func (p *Page) labelCounts(list *List) meaning {
	header := p.headerLabels(list.Rows[0].Start)
	var seen meaning
	for i := range list.Rows {
		row := &list.Rows[i]
		var bare []*count
		for j := range row.counts {
			if row.counts[j].label == 0 {
				bare = append(bare, &row.counts[j])
			}
		}
		labels := row.labels
		if len(labels) != len(bare) {
			labels = header
		}
		if len(labels) != len(bare) {
			// A row may begin with its own number.
			bare = slices.DeleteFunc(bare, func(c *count) bool { return c.at < row.Link.Node })
		}
		if len(labels) > len(bare) && labels[0] == threadsWord {
			labels = labels[1:] // the heading of the titles
		}
		for j := 0; j < len(bare) && len(labels) == len(bare); j++ {
			bare[j].label = labels[j]
		}
		for _, c := range row.counts {
			seen |= c.label
		}
	}
	return seen
}

// headerReach is how many nodes above a list its column headings may stand.
const headerReach = 70

// headerLabels returns the words for counts in the headings above a list.
func (p *Page) headerLabels(firstRow tree.Node) []meaning {
	var labels []meaning
	var buffer [4]token
	last := firstRow
	for n := firstRow - 1; n >= max(last-headerReach, 0); n-- {
		tokens := tokenize(buffer[:0], p.visibleText(n), false)
		if len(tokens) == 0 || len(tokens) > 2 {
			continue
		}
		// "Replies / Views" is two headings, and "Last post" none.
		if slices.ContainsFunc(tokens, func(t token) bool { return !meaningOf(t.word).is(countWord) }) {
			continue
		}
		for _, t := range slices.Backward(tokens) {
			labels = append(labels, meaningOf(t.word)&countWord)
		}
		if len(labels) >= 3 || labels[len(labels)-1] == threadsWord {
			break
		}
		last = n + headerReach - 20
	}
	slices.Reverse(labels)
	return labels
}
