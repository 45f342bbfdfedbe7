// Package detect finds the posts of a page from its structure, and turns them
// into a wrapper.
//
// Things that every post has, such as a date or a link to a profile, stand at
// like places in the tree. Each group of them cuts the page into a run of
// records. The records of a run are aligned into columns, and what varies in a
// column tells what it is: the body holds free text that differs from record to
// record, the byline a name and a date, and the rest is furniture. The run with
// the most such text wins. Records from many pages align in the same way, so a
// site is learned by the code that reads one page.
package detect

import (
	"sort"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A Page is a parsed page with the measures that the search needs.
type Page struct {
	*tree.Page
	// Stamps are the page's dates outside quotes, in document order.
	Stamps []byline.Stamp
	// Names are the elements outside quotes that may show an author, in document order.
	Names []tree.Node
	// Title is the first main heading, or tree.None.
	Title tree.Node

	lang, titleText string
	// text and linked sum the weight of all text, and of that in links, before each node.
	text, linked []int32
	numbered     []tree.Node // elements with a number in their id
	blocks       []tree.Node // elements with a class that begin with running text
	classes      []hints.Class
	classNames   map[string]hints.Class
	nameScores   map[tree.Node]scoredName
	isNumbered   *bool // nil until asked
}

// classKnown marks an entry of Page.classes as filled in.
const classKnown hints.Class = 1 << 31

// Measure prepares a page for the search.
func Measure(source *tree.Page) *Page {
	size := source.Len()
	sums := make([]int32, 2*(size+1))
	p := &Page{Page: source, lang: source.Lang(), Title: tree.None, text: sums[:size+1], linked: sums[size+1:], classes: make([]hints.Class, size)}
	p.classNames, p.nameScores = map[string]hints.Class{}, map[tree.Node]scoredName{}
	var text, linked int32
	var muteEnd, linkEnd, quoteEnd tree.Node
	for n := range tree.Node(size) {
		p.text[n], p.linked[n] = text, linked
		switch {
		case n < muteEnd:
			if p.Tag(n) == atom.Title && p.titleText == "" {
				p.titleText = p.Text(n)
			}
		case p.IsText(n):
			w := weigh(p.Data(n))
			if text += w; n < linkEnd {
				linked += w
			}
		case hints.IsMute(p.Tree, n) || p.Tag(n) == atom.Template:
			muteEnd = p.End(n)
		default:
			if tag := p.Tag(n); tag == atom.A || tag == atom.Button {
				linkEnd = max(linkEnd, p.End(n))
			} else if tag == atom.H1 && p.Title == tree.None {
				p.Title = n
			}
			if p.isQuote(n) {
				quoteEnd = max(quoteEnd, p.End(n))
			} else if n >= quoteEnd {
				p.noteMarks(n)
			}
		}
	}
	p.text[size], p.linked[size] = text, linked
	p.Stamps = byline.Stamps(p.Tree, p.lang, tree.Root, tree.Node(size), p.hasNoByline)
	sort.SliceStable(p.Stamps, func(i, j int) bool { return p.Stamps[i].Node < p.Stamps[j].Node })
	return p
}

// maxNameNodes is the most nodes in an element that shows only a name.
const maxNameNodes = 8

func (p *Page) noteMarks(n tree.Node) {
	size := p.End(n) - n
	if id := p.Attr(n, "id"); id != "" && id[len(id)-1] <= '9' && id[len(id)-1] >= '0' && size > 2 {
		p.numbered = append(p.numbered, n)
	}
	if tag := p.Tag(n); (tag == atom.Div || tag == atom.Td) && size > 1 && p.Attr(n, "class") != "" &&
		(p.Tag(n+1) == atom.P || p.IsText(n+1) && len(p.Data(n+1)) > shortLine) {
		p.blocks = append(p.blocks, n)
	}
	if size > 1 && size <= maxNameNodes {
		if p.Tag(n) == atom.A && urls.IsProfile(p.Attr(n, "href")) || mayNameAuthor(p.Attr(n, "class")) && p.Class(n).Has(hints.Author|hints.Person) ||
			p.Attr(n, "itemprop") == "author" {
			p.Names = append(p.Names, n)
		}
	}
}

// mayNameAuthor spares most elements the work of splitting their classes into words.
func mayNameAuthor(class string) bool {
	for i := 0; i+3 < len(class); i++ {
		switch class[i+1 : i+4] {
		case "uth", "ser", "ick", "ute", "uto", "seu":
			return true
		case "ost":
			if i+5 < len(class) && class[i+4:i+6] == "er" {
				return true
			}
		}
	}
	return false
}

// hasNoByline reports a subtree that need not be searched for dates: a quote, a menu or a long paragraph.
func (p *Page) hasNoByline(n tree.Node) bool {
	const menuNodes, plainNodes = 60, 3
	whole := p.Subtree(n)
	switch p.Tag(n) {
	case atom.Nav, atom.Ul, atom.Header, atom.Footer:
		return whole.End-n > menuNodes && p.FreeTextIn(whole) < p.TextIn(whole)/20 && p.TextIn(whole) > longParagraph
	case atom.P:
		return whole.End-n <= plainNodes && p.FreeTextIn(whole) > longParagraph
	}
	return p.isQuote(n)
}

// isQuote reports a blockquote, unless the software wraps each post in one, or the box around it.
func (p *Page) isQuote(n tree.Node) bool {
	switch p.Tag(n) {
	case atom.Blockquote:
		class := p.Class(n)
		return class.Has(hints.Quote) || !class.Has(hints.Body|hints.Content|hints.Post)
	case atom.Aside, atom.Cite:
		return p.Class(n).Has(hints.Quote | hints.Preview)
	}
	return false
}

// followsNumber reports a blockquote that is the first after a label such as "No.123",
// and so the text of an imageboard's post. A file's details may stand between.
func (p *Page) followsNumber(quote tree.Node) bool {
	const reach = 40
	for n := quote - 1; n > max(p.Parent(quote), quote-reach) && p.Tag(n) != atom.Blockquote; n-- {
		if byline.NumberAt(p.Tree, n) != "" {
			return true
		}
	}
	return false
}

// HasNumberedPost reports whether such a label follows one of the page's first dates.
func (p *Page) HasNumberedPost() bool {
	if p.isNumbered == nil {
		p.isNumbered = new(p.findNumberedPost())
	}
	return *p.isNumbered
}

func (p *Page) findNumberedPost() bool {
	const firstDates, reach = 3, 16
	for _, stamp := range p.Stamps[:min(len(p.Stamps), firstDates)] {
		for n := stamp.Node; stamp.Best().HasTime && n < min(stamp.Node+reach, tree.Node(p.Len())); n++ {
			if byline.NumberAt(p.Tree, n) != "" {
				return true
			}
		}
	}
	return false
}

// weigh counts the characters that are not white space. An ideograph or a
// syllable says about as much as three letters.
func weigh(text string) int32 {
	var weight int32
	for i := range len(text) {
		weight += int32(byteWeights[text[i]])
	}
	return weight
}

var byteWeights = func() (weights [256]uint8) {
	for c := range weights {
		switch {
		case c >= 0xE3 && c <= 0xED:
			weights[c] = 3
		case c > ' ' && c < 0x80 || c > 0xC2:
			weights[c] = 1
		}
	}
	return weights
}()

// Class returns what an element's class names suggest, or its place where that says as much.
func (p *Page) Class(n tree.Node) hints.Class {
	if p.classes[n] == 0 {
		names := p.Attr(n, "class")
		class, known := p.classNames[names]
		if !known {
			class = hints.OfName(names)
			p.classNames[names] = class
		}
		if p.Tag(n) == atom.Blockquote && p.followsNumber(n) {
			class |= hints.Body
		}
		p.classes[n] = class | hints.OfIdentity(p.Tree, n) | classKnown
	}
	return p.classes[n]
}

// TextIn returns the weight of the text in a range, about one for each letter.
func (p *Page) TextIn(r wrapper.Range) int { return int(p.text[r.End] - p.text[r.Start]) }

// FreeTextIn returns the weight of the text in a range that is not in links.
func (p *Page) FreeTextIn(r wrapper.Range) int {
	return p.TextIn(r) - int(p.linked[r.End]-p.linked[r.Start])
}

// Subtree returns the range of an element and all that it holds.
func (p *Page) Subtree(n tree.Node) wrapper.Range { return wrapper.Range{Start: n, End: p.End(n)} }

// StampsIn returns the dates in a range.
func (p *Page) StampsIn(r wrapper.Range) []byline.Stamp {
	from := sort.Search(len(p.Stamps), func(i int) bool { return p.Stamps[i].Node >= r.Start })
	to := sort.Search(len(p.Stamps), func(i int) bool { return p.Stamps[i].Node >= r.End })
	return p.Stamps[from:max(from, to)]
}

func (p *Page) namesIn(r wrapper.Range) []tree.Node {
	from := sort.Search(len(p.Names), func(i int) bool { return p.Names[i] >= r.Start })
	to := sort.Search(len(p.Names), func(i int) bool { return p.Names[i] >= r.End })
	return p.Names[from:max(from, to)]
}

// postStamp returns the first date in a range that may be a post's, or nil.
func (p *Page) postStamp(r wrapper.Range) *byline.Stamp {
	stamps := p.StampsIn(r)
	for i := range stamps {
		if stamps[i].Role == byline.Posted {
			return &stamps[i]
		}
	}
	return nil
}

// A Sample is one record on its page.
type Sample struct {
	Page *Page
	wrapper.Record
}

// linkWorth is what text in a link counts for beside free text.
const linkWorth = 0.2

// worth weighs the text of a subtree, less that of the records nested in it.
func (s *Sample) worth(n tree.Node) float64 {
	of := func(r wrapper.Range) float64 {
		free := s.Page.FreeTextIn(r)
		return float64(free) + linkWorth*float64(s.Page.TextIn(r)-free)
	}
	whole := s.Page.Subtree(n)
	worth := of(whole)
	for _, nested := range s.nestedIn(whole) {
		worth -= of(nested)
	}
	return worth
}

func (s *Sample) nestedIn(r wrapper.Range) []wrapper.Range {
	from := sort.Search(len(s.Nested), func(i int) bool { return s.Nested[i].Start >= r.Start })
	to := sort.Search(len(s.Nested), func(i int) bool { return s.Nested[i].Start >= r.End })
	return s.Nested[from:to]
}
