package tree

import (
	"slices"
	"strings"
)

const (
	// maxUnknownSearch is how many open custom elements an end tag is compared
	// with. Well-formed markup needs one.
	maxUnknownSearch = 16
	// maxOverlappedBlocks is how many open blocks a formatting element is taken
	// out of, as in the standard's adoption agency algorithm.
	maxOverlappedBlocks = 8
)

// endTag closes what the end tag in hand reaches. A stray one does nothing.
func (p *parser) endTag() {
	switch tag := p.tok.tag; {
	case tag == tagUnknown:
		p.closeInline(p.openUnknown())
	case tag == tagHTML || tag == tagBody:
		p.bodyEnd = p.tok.source.to // content after it still belongs to the body
	case tag == tagHead:
	case tag == tagForm:
		p.endForm()
	case tag == p.top().tag:
		p.closeWith(p.depth())
	case tag == tagBr:
		p.startTag()
	case tag == tagP:
		p.endParagraph()
	case tag == tagTemplate || tag == tagNoscript:
		p.closeWith(p.innermost[tag])
	case tag == tagTable || tag.is(tablePart):
		if d := p.innermost[tag]; d >= max(p.innermost[tagTable], p.innermost[tagTemplate]) {
			p.closeWith(d)
		}
	case tag == tagLi:
		if d := p.inScope(tag); d > max(p.innermost[tagUl], p.innermost[tagOl]) {
			p.closeWith(d)
		}
	case tag.is(heading):
		if d := slices.Max(p.innermost[tagH1 : tagH1+6]); d > p.top().boundary {
			p.closeWith(d)
		}
	case tag.is(formatting):
		p.closeFormatting(p.inScope(tag), p.tok.source.to)
	case tag.is(special):
		p.closeWith(p.inScope(tag))
	default:
		p.closeInline(p.innermost[tag])
	}
}

// closeInline closes the element at d unless a block is open inside it.
func (p *parser) closeInline(d depth) {
	if d > p.top().special {
		p.closeWith(d)
	}
}

// openUnknown returns the depth of the custom element that the tag in hand
// names, or 0.
func (p *parser) openUnknown() depth {
	name := p.src[int(p.tok.source.from)+len("</") : p.tok.nameEnd]
	d := p.innermost[tagUnknown]
	for range maxUnknownSearch {
		if d == 0 {
			break
		}
		tag := p.nodes[p.stack[d].node].source.in(p.src)[len("<"):]
		if len(tag) > len(name) && byteClass[tag[len(name)]]&endsTagName != 0 && strings.EqualFold(tag[:len(name)], name) {
			return d
		}
		d = p.stack[d].sameTag
	}
	return 0
}

// endParagraph makes an empty paragraph of a stray </p>, which breaks the line.
func (p *parser) endParagraph() {
	if d := p.openParagraph(); d != 0 {
		p.closeWith(d)
	} else if p.body != 0 {
		p.addElement()
	}
}

// endForm ends a form without closing the blocks that are open inside it.
func (p *parser) endForm() {
	p.inForm = p.inForm && p.innermost[tagTemplate] != 0
	d := p.inScope(tagForm)
	if d == 0 {
		return
	}
	for tag := p.top().tag; tag == tagP || tag == tagLi || tag == tagDd || tag == tagDt; tag = p.top().tag {
		p.pop(p.tok.source.from)
	}
	if d == p.depth() {
		p.closeWith(d)
	} else {
		p.stack[d].ended = true
	}
}

// closeFormatting closes the formatting element at d, if any, at the given
// offset. Blocks that are open inside it stay open, and become its next
// siblings: <b>1<p>2</b>3</p> is read as <b>1</b><p>23</p>. A link goes on inside
// the block, so that it keeps its text.
func (p *parser) closeFormatting(d depth, at int32) {
	for range maxOverlappedBlocks {
		if d == 0 || d > p.top().special {
			p.closeAt(d, at)
			return
		}
		blockDepth := d + 1
		for p.stack[blockDepth].special != blockDepth {
			blockDepth++
		}
		// Each repair moves the nodes of one block, so their number is rationed.
		if p.repairBudget -= len(p.nodes) - int(p.stack[blockDepth].node) + len(p.stack); p.repairBudget < 0 {
			p.stack[d].ended = true
			return
		}
		d = p.liftBlock(d, blockDepth)
	}
}

// liftBlock ends the elements from depth d up to the open block at blockDepth
// just before that block. It returns the depth of the link's copy, or 0.
func (p *parser) liftBlock(d, blockDepth depth) depth {
	reopen := slices.Clone(p.stack[blockDepth:])
	block, formatted := reopen[0].node, p.stack[d].node
	for p.depth() >= d {
		e := p.top()
		if p.depth() < blockDepth {
			p.nodes[e.node].end, p.nodes[e.node].source.to = block, p.nodes[block].source.from
		}
		p.innermost[e.tag] = e.sameTag
		p.stack = p.stack[:len(p.stack)-1]
	}
	p.nodes[block].parent, p.nodes[block].prev = p.top().node, formatted
	p.top().lastChild = block

	copyDepth := depth(0)
	if p.nodes[formatted].tag == tagA && p.HasAttr(formatted, "href") && int(block)+1 < len(p.nodes) {
		reopen, copyDepth = p.wrapContent(reopen, p.nodes[formatted]), d+1
	}
	for _, e := range reopen {
		p.push(e.node, e.foreign)
		p.top().lastChild, p.top().ended = e.lastChild, e.ended
	}
	return copyDepth
}

// wrapContent puts a copy of link around the content of the first of the open
// elements, and returns them with the copy in its place.
func (p *parser) wrapContent(open []openElement, link node) []openElement {
	block := open[0].node
	shift := func(n *Node) {
		if *n > block {
			*n++
		}
	}
	for i := int(block) + 1; i < len(p.nodes); i++ {
		nd := &p.nodes[i]
		nd.parent++
		nd.end++
		shift(&nd.prev)
	}
	for i := range open {
		shift(&open[i].node)
		shift(&open[i].lastChild)
	}
	link.parent, link.prev, link.source = block, None, p.nodes[block+1].source
	p.nodes = slices.Insert(p.nodes, int(block)+1, link)
	open = slices.Insert(open, 1, openElement{node: block + 1, lastChild: open[0].lastChild})
	open[0].lastChild = block + 1
	return open
}
