package tree

import "golang.org/x/net/html/atom"

// The depths of the elements that every document has.
const (
	htmlDepth depth = 1
	bodyDepth depth = 2 // and of <head>
)

// Elements that the rules below look for on the stack.
var (
	tagLi, tagDd, tagDt = tagNamed(atom.Li), tagNamed(atom.Dd), tagNamed(atom.Dt)
	tagUl, tagOl        = tagNamed(atom.Ul), tagNamed(atom.Ol)
	tagThead, tagTfoot  = tagNamed(atom.Thead), tagNamed(atom.Tfoot)
	tagButton           = tagNamed(atom.Button)
	tagOption           = tagNamed(atom.Option)
	tagH1               = tagNamed(atom.H1) // h2 to h6 follow it
)

func tagNamed(a atom.Atom) tagID {
	id := tagHTML
	for tags[id].atom != a {
		id++
	}
	return id
}

// startTag builds what the start tag in hand calls for, and returns the offset
// at which scanning goes on.
func (p *parser) startTag() int {
	tok := &p.tok
	next := int(tok.source.to)
	for p.top().foreign && tok.tag.is(leavesSVG|tablePart) {
		p.pop(tok.source.from)
	}
	foreign := p.top().foreign
	if !foreign && !p.prepare() {
		return next
	}
	n := p.addElement()
	switch a := tags[tok.tag].atom; {
	case tok.tag.is(rawText) && !foreign, tok.tag.is(verbatim) && !tok.selfClosing:
		return p.rawText(n, next)
	case foreign || a == atom.Svg || a == atom.Math:
		if !tok.selfClosing {
			p.open(n, true)
		}
	case !tok.tag.is(void):
		p.open(n, false)
	}
	return next
}

// rawText reads the content and the end tag of n, which starts at from.
func (p *parser) rawText(n Node, from int) int {
	tag := p.nodes[n].tag
	// These are rarely where a capture is cut, and often mistyped.
	mayBeEmpty := p.Tag(n) == atom.Iframe || p.Tag(n) == atom.Textarea || p.Tag(n) == atom.Title
	if mayBeEmpty && (p.tok.selfClosing || p.neverEnds[tag]) {
		return from
	}
	to := rawTextEnd(p.src, from, p.Tag(n), p.innermost[tagNoscript] != 0)
	if mayBeEmpty && to == len(p.src) {
		p.neverEnds[tag] = true
		return from
	}
	if to > from {
		text := spanOf(from, to)
		if p.Tag(n) == atom.Title {
			text = p.clipLabel(text)
		}
		p.nodes = append(p.nodes, node{parent: n, prev: None, end: n + 2, source: text, tag: tagText})
	}
	end := min(indexFrom(p.src, to, '>')+1, len(p.src))
	if startsEndTag(p.src[to:], "noscript") {
		end = to
	}
	nd := &p.nodes[n]
	nd.end, nd.source.to, nd.unclosed = Node(len(p.nodes)), int32(end), to == len(p.src)
	p.atEdge = p.atEdge && nd.tag.is(hidden)
	return end
}

// prepare closes and opens what the start tag in hand implies. It returns false
// if the tag needs no further element.
func (p *parser) prepare() bool {
	tag := p.tok.tag
	if p.body == 0 && !p.prepareOutsideBody() {
		return false
	}
	if tag.is(tablePart) {
		return p.prepareTablePart()
	}
	if tag.is(ownRule) && !p.prepareFor(tag) {
		return false
	}
	if tag.is(closesP) {
		p.closeBefore(p.openParagraph())
	}
	if tag.is(heading) && p.top().tag.is(heading) {
		p.closeBefore(p.depth())
	}
	return true
}

func (p *parser) prepareOutsideBody() bool {
	switch tag := p.tok.tag; {
	case tag == tagHTML:
		p.startHTML()
	case tag == tagBody && p.innermost[tagTemplate] == 0:
		p.startBody()
	case p.inHeadContainer():
	case tag == tagHead:
		p.startHead()
		p.takeAttrs(p.top().node)
	case tag.is(metadata):
		p.startHead()
	default:
		p.startBody()
	}
	return true
}

// inHeadContainer reports, before the body, whether a <noscript> or <template>
// is open. Those hold anything.
func (p *parser) inHeadContainer() bool { return p.depth() > bodyDepth }

func (p *parser) startHTML() {
	if p.html == 0 {
		p.html = p.imply(tagHTML, p.tok.source.from)
	}
}

func (p *parser) startHead() {
	if p.startHTML(); p.innermost[tagHead] == 0 {
		p.imply(tagHead, p.tok.source.from)
	}
}

func (p *parser) startBody() {
	p.startHead()
	p.closeInside(htmlDepth)
	p.body = p.imply(tagBody, p.tok.source.from)
}

// prepareFor applies the rules that are peculiar to one element.
func (p *parser) prepareFor(tag tagID) bool {
	switch tags[tag].atom {
	case atom.Html:
		return p.adoptAttrs(p.html)
	case atom.Body:
		return p.adoptAttrs(p.body)
	case atom.Head:
		return false
	case atom.A, atom.Nobr:
		p.closeFormatting(p.inScope(tag), p.tok.source.from)
	case atom.Li:
		p.closeItem(p.innermost[tagLi])
	case atom.Dd, atom.Dt:
		p.closeItem(max(p.innermost[tagDd], p.innermost[tagDt]))
	case atom.Table:
		if p.betweenCells() {
			p.closeBefore(p.innermost[tagTable])
		}
		if !p.quirks {
			p.closeBefore(p.openParagraph())
		}
	case atom.Form:
		return p.prepareForm()
	case atom.Button:
		p.closeBefore(p.inScope(tag))
	case atom.Select, atom.Input:
		d := p.inScope(tagSelect)
		p.closeBefore(d)
		return d == 0 || tag != tagSelect
	case atom.Option, atom.Optgroup:
		p.closeIfInnermost(tagOption)
		p.closeIfInnermost(tag)
	case atom.Rb, atom.Rp, atom.Rt:
		if a := tags[p.top().tag].atom; a == atom.Rb || a == atom.Rp || a == atom.Rt {
			p.closeBefore(p.depth())
		}
	case atom.Image:
		p.tok.tag = tagImg
	}
	return true
}

// adoptAttrs gives the attributes of an <html> or <body> tag to the one such
// element, unless that has its own. It returns false, as no element is needed.
func (p *parser) adoptAttrs(n Node) bool {
	if n != 0 && p.nodes[n].attrCount == 0 {
		p.takeAttrs(n)
	}
	return false
}

func (p *parser) closeIfInnermost(tag tagID) {
	if p.top().tag == tag {
		p.closeBefore(p.depth())
	}
}

// openParagraph returns the depth of the <p> that a block would end, or 0.
func (p *parser) openParagraph() depth {
	if d := p.inScope(tagP); d != 0 && d > p.innermost[tagButton] {
		return d
	}
	return 0
}

// passedByItems reports whether a new list item closes the last one although
// this special element is still open in it.
func passedByItems(tag tagID) bool {
	a := tags[tag].atom
	return a == atom.Div || a == atom.P || a == atom.Address
}

func (p *parser) closeItem(d depth) {
	if d == p.top().itemBoundary {
		p.closeBefore(d)
	}
}

func (p *parser) prepareForm() bool {
	if p.innermost[tagTemplate] == 0 {
		if p.inForm {
			return false
		}
		p.inForm = true
	}
	if p.betweenCells() {
		p.addElement() // stays empty, so that the rows remain the table's
		return false
	}
	p.closeBefore(p.openParagraph())
	return true
}

// betweenCells reports whether the parser is in a table but in none of its cells.
func (p *parser) betweenCells() bool { return p.stack[p.top().boundary].tag == tagTable }

// prepareTablePart finds or makes the parent of a row, a cell or the like.
func (p *parser) prepareTablePart() bool {
	table := max(p.innermost[tagTable], p.innermost[tagTemplate])
	if table == 0 {
		return false
	}
	parent := table
	switch tags[p.tok.tag].atom {
	case atom.Col:
		parent = p.tableLevel(table, p.innermost[tagColgroup], tagColgroup)
	case atom.Tr:
		parent = p.tableLevel(table, p.innermostSection(), tagTbody)
	case atom.Td, atom.Th:
		if parent = p.innermost[tagTr]; parent < table {
			parent = p.tableLevel(p.tableLevel(table, p.innermostSection(), tagTbody), 0, tagTr)
		}
	}
	p.closeInside(parent)
	return true
}

func (p *parser) innermostSection() depth {
	return max(p.innermost[tagTbody], p.innermost[tagThead], p.innermost[tagTfoot])
}

// tableLevel returns found if that is open inside parent, and otherwise the
// depth of a new child of parent with the given tag.
func (p *parser) tableLevel(parent, found depth, tag tagID) depth {
	if found > parent {
		return found
	}
	p.closeInside(parent)
	if p.top().tag != tagTemplate {
		p.imply(tag, p.tok.source.from)
	}
	return p.depth()
}
