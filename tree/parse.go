package tree

import "sync"

// Limits, each far above what real pages need. They bound the memory of a tree
// and the depth to which its users recurse.
const (
	maxSourceBytes = 1 << 30 // offsets are 32 bits wide
	maxNodes       = 1 << 20 // the rest of the source is not read
	maxAttrs       = 1 << 21 // likewise
	maxAttrsPerTag = 256     // further ones are dropped
	maxDepth       = 1024    // deeper elements are left empty; browsers stop at 512
	maxLabelBytes  = 4 << 10 // of a title, a class or an id, which are compared part by part
	// Below maxFormattingDepth, tags such as <font> are left empty, so that a
	// page that never closes them has depth left for its structure.
	maxFormattingDepth = 256
	// maxPooledItems keeps the arrays of one huge page from being held for ever.
	maxPooledItems = 1 << 17
)

var pool = sync.Pool{New: func() any { return new(arrays) }}

// Parse builds the tree of a UTF-8 document. It accepts any input, and takes
// time in proportion to its length.
func Parse(html string) *Tree {
	t := &Tree{src: html, pooled: pool.Get().(*arrays)}
	if len(html) > maxSourceBytes {
		t.src, t.cut = html[:maxSourceBytes], true
	}
	t.arrays = *t.pooled
	p := parser{Tree: *t, quirks: true, atEdge: true, repairBudget: len(html)}
	p.nodes = append(p.nodes, node{parent: None, prev: None, tag: tagRoot})
	p.stack = append(p.stack, openElement{lastChild: None, tag: tagRoot})
	p.scan()
	p.finish()
	*t = p.Tree
	return t
}

// Release lets a later Parse reuse the tree's memory. Calling it is optional;
// the tree must not be used afterwards.
func (t *Tree) Release() {
	if t.pooled != nil && max(cap(t.nodes), cap(t.attrs)) <= maxPooledItems {
		*t.pooled = arrays{t.nodes[:0], t.attrs[:0], t.stack[:0]}
		pool.Put(t.pooled)
	}
	*t = Tree{}
}

// A depth is a place in the stack of open elements. Root is at 0, which also
// stands for "not open".
type depth int16

// An openElement remembers the nearest element of each kind that ends a search
// of the stack, so that no tag costs a walk up it.
type openElement struct {
	node, lastChild Node
	sameTag         depth // the next outer element with this tag
	boundary        depth // these three are at or outside this element
	special         depth
	itemBoundary    depth // a special element that <li>, <dd> and <dt> cannot close past
	tag             tagID
	foreign         bool // holds SVG or MathML
	keepsSpace      bool
	ended           bool // its end tag has come, but a child is still open
}

type parser struct {
	Tree
	tok       token      // the tag in hand
	innermost [256]depth // by tagID
	neverEnds [256]bool  // by tagID: the rest of the source has no such end tag

	html, body Node // 0 until they exist
	inForm     bool // forms do not nest
	quirks     bool
	bodyEnd    int32 // where the last </body> or </html> stands

	atEdge       bool // white space here would not render
	pendingSpace span // white space that renders unless a block edge comes next
	repairBudget int  // steps left for mending overlapping tags
}

func (p *parser) top() *openElement { return &p.stack[len(p.stack)-1] }
func (p *parser) depth() depth      { return depth(len(p.stack) - 1) }

// add appends a childless node to the innermost open element.
func (p *parser) add(tag tagID, source span) Node {
	n, top := Node(len(p.nodes)), p.top()
	p.nodes = append(p.nodes, node{parent: top.node, prev: top.lastChild, end: n + 1, source: source, tag: tag})
	top.lastChild = n
	return n
}

// addElement appends the element that the tag in hand starts.
func (p *parser) addElement() Node {
	p.settleSpace(p.tok.tag)
	n := p.add(p.tok.tag, p.tok.source)
	p.takeAttrs(n)
	if p.tok.tag.is(void) && !p.tok.tag.is(block|metadata) && p.tok.tag != tagBr {
		p.atEdge = false // an image or a control takes room in the line
	}
	return n
}

func (p *parser) takeAttrs(n Node) {
	nd := &p.nodes[n]
	nd.firstAttr, nd.attrCount, nd.attrBits = p.tok.firstAttr, p.tok.attrCount, p.tok.attrBits
}

// imply opens an element whose start tag the source leaves out.
func (p *parser) imply(tag tagID, at int32) Node {
	p.settleSpace(tag)
	n := p.add(tag, span{at, at})
	p.open(n, false)
	return n
}

// open makes n, the last child of the innermost open element, the innermost,
// unless that would nest too deeply.
func (p *parser) open(n Node, foreign bool) {
	switch tag := p.nodes[n].tag; {
	case p.depth() >= maxFormattingDepth && tag.is(formatting) && tag != tagA:
	case p.depth() >= maxDepth:
		p.cut = true
	default:
		p.push(n, foreign)
	}
}

func (p *parser) push(n Node, foreign bool) {
	tag, d := p.nodes[n].tag, depth(len(p.stack))
	outer := p.top()
	e := openElement{
		node: n, lastChild: None, tag: tag, sameTag: p.innermost[tag],
		boundary: outer.boundary, special: outer.special, itemBoundary: outer.itemBoundary,
		foreign: foreign && !tag.is(holdsHTML), keepsSpace: outer.keepsSpace || tag.is(keepsSpace),
	}
	if tag.is(special) && !foreign {
		e.special = d
		if tag.is(boundary) {
			e.boundary = d
		}
		if !passedByItems(tag) {
			e.itemBoundary = d
		}
	}
	p.innermost[tag] = d
	p.stack = append(p.stack, e)
}

// pop closes the innermost element, whose source ends at the given offset.
func (p *parser) pop(at int32) {
	e := p.top()
	p.settleSpace(e.tag)
	nd := &p.nodes[e.node]
	nd.end, nd.source.to = Node(len(p.nodes)), at
	p.innermost[e.tag] = e.sameTag
	p.stack = p.stack[:len(p.stack)-1]
}

// closeInside closes all that is open inside the element at d, before the tag
// in hand.
func (p *parser) closeInside(d depth) {
	for p.depth() > d {
		p.pop(p.tok.source.from)
	}
}

// closeBefore closes the element at d, if any, before the tag in hand.
func (p *parser) closeBefore(d depth) { p.closeAt(d, p.tok.source.from) }

// closeWith closes the element at d, if any, with the tag in hand as its end tag.
func (p *parser) closeWith(d depth) { p.closeAt(d, p.tok.source.to) }

func (p *parser) closeAt(d depth, at int32) {
	if d == 0 {
		return
	}
	p.closeInside(d)
	p.pop(at)
	for p.top().ended {
		p.pop(at)
	}
}

// inScope returns the depth of the innermost open element with the tag, or 0 if
// there is none on this side of a table cell or the like.
func (p *parser) inScope(tag tagID) depth {
	if d := p.innermost[tag]; d >= p.top().boundary {
		return d
	}
	return 0
}

// text adds the source between two tags.
func (p *parser) text(from, to int) {
	if skipWhile(p.src[:to], from, space) == to && !p.top().keepsSpace {
		if !p.atEdge && p.pendingSpace.to == 0 {
			p.pendingSpace = spanOf(from, to)
		}
		return
	}
	if p.body == 0 && !p.inHeadContainer() {
		p.tok.source = spanOf(from, from)
		p.startBody()
	}
	p.settleSpace(tagText)
	p.add(tagText, spanOf(from, to))
	p.atEdge = false
}

// settleSpace keeps or drops the pending white space, now that it is known to
// stand before a text or the edge of an element.
func (p *parser) settleSpace(next tagID) {
	if next.is(block) || next == tagBr {
		p.atEdge = true
	} else if p.pendingSpace.to != 0 {
		p.add(tagText, p.pendingSpace)
	}
	p.pendingSpace = span{}
}

// finish closes what the source left open.
func (p *parser) finish() {
	end := int32(len(p.src))
	p.tok.source, p.pendingSpace = span{end, end}, span{}
	if p.body == 0 {
		p.startBody()
	}
	for p.depth() > 0 {
		nd := &p.nodes[p.top().node]
		nd.unclosed = nd.source.from >= p.bodyEnd
		p.pop(end)
	}
	p.nodes[Root].end, p.nodes[Root].source.to = Node(len(p.nodes)), end
}
