// Package tree parses HTML into a compact, read-only tree. It knows nothing of
// forums and imports no other Threadmill package.
//
// Nodes are numbered in document order and kept in flat, reused arrays of
// offsets into the source, so parsing copies no text and a subtree is a range
// of numbers. The shape is the one that a browser with scripts turned off
// builds, with these differences:
//
//   - Comments are dropped, as is white space that cannot render.
//   - Content misplaced in a table stays where it stands, where a browser moves
//     it in front of the table.
//   - A formatting element such as <b> that is left open ends with its parent.
//     A browser reopens it, and so lets one sloppy post swallow the next.
//   - </noscript> closes all that is open inside it, and an <iframe>, <textarea>
//     or <title> that is self-closed or never closed is empty, so that one typo
//     cannot hide the rest of a page.
//
// The source must be UTF-8. A Tree is safe for concurrent use until Release.
package tree

import (
	"iter"
	"strings"

	"golang.org/x/net/html/atom"
)

// A Node is the place of an element or a text in its Tree, in document order.
type Node int32

const (
	// None stands for a missing parent, child or sibling.
	None Node = -1
	// Root is the document. Its only child is <html>, which holds <head> and <body>.
	Root Node = 0
)

// A Tree is a parsed document. Strings that it returns may point into the
// source, and stay valid after Release.
type Tree struct {
	src string
	cut bool
	arrays
	pooled *arrays
}

// arrays is the memory that one parse hands on to the next.
type arrays struct {
	nodes []node
	attrs []attribute
	stack []openElement
}

type node struct {
	parent, prev, end Node
	source            span
	firstAttr         int32
	attrCount         uint16
	tag               tagID
	unclosed          bool
	attrBits          uint32 // the union of its attributes' bits
}

type attribute struct {
	name, value span
	bit         uint32
}

// nameBit hashes an attribute's name, in any case, to one bit. Most look-ups are
// for an attribute that a node lacks, and the bits answer those without a search.
func nameBit(name string) uint32 {
	if name == "" {
		return 0
	}
	return 1 << ((len(name)*7 + int(name[0])*3 + int(name[len(name)-1])) & 31)
}

// A span is a range of bytes in the source.
type span struct{ from, to int32 }

func spanOf(from, to int) span      { return span{int32(from), int32(to)} }
func (s span) in(src string) string { return src[s.from:s.to] }

// Len returns the number of nodes, Root included.
func (t *Tree) Len() int { return len(t.nodes) }

// Cut reports whether the document passed a limit on size, depth, nodes,
// attributes or the length of a label, so that the tree shows only a part of it.
func (t *Tree) Cut() bool { return t.cut }

// Parent returns the parent of n, or None for Root.
func (t *Tree) Parent(n Node) Node { return t.nodes[n].parent }

// End returns the number after n's last descendant: its subtree is [n, End(n)).
func (t *Tree) End(n Node) Node { return t.nodes[n].end }

// PrevSibling returns the sibling before n, or None.
func (t *Tree) PrevSibling(n Node) Node { return t.nodes[n].prev }

// FirstChild returns the first child of n, or None.
func (t *Tree) FirstChild(n Node) Node {
	if t.nodes[n].end > n+1 {
		return n + 1
	}
	return None
}

// NextSibling returns the sibling after n, or None.
func (t *Tree) NextSibling(n Node) Node {
	if nd := &t.nodes[n]; nd.parent != None && nd.end < t.nodes[nd.parent].end {
		return nd.end
	}
	return None
}

// Children yields the children of n in order.
func (t *Tree) Children(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for c, end := n+1, t.nodes[n].end; c < end; c = t.nodes[c].end {
			if !yield(c) {
				return
			}
		}
	}
}

// IsText reports whether n is a text node.
func (t *Tree) IsText(n Node) bool { return t.nodes[n].tag == tagText }

// IsBlock reports whether n is an element that starts a line or a table cell by
// default. <br> is not one.
func (t *Tree) IsBlock(n Node) bool { return t.nodes[n].tag.is(block) }

// Tag returns the atom of an HTML element. It is 0 for Root, for text and for
// unknown elements.
func (t *Tree) Tag(n Node) atom.Atom { return tags[t.nodes[n].tag].atom }

// Name returns an element's name in lower case, and "" for Root and for text.
func (t *Tree) Name(n Node) string {
	nd := &t.nodes[n]
	if nd.tag != tagUnknown {
		return tags[nd.tag].atom.String()
	}
	from := int(nd.source.from) + len("<")
	return lowerASCII(t.src[from:skipUntil(t.src, from, endsTagName)])
}

// Attr returns the value of the attribute with the given lower-case name, with
// entities decoded, or "" if n has none.
func (t *Tree) Attr(n Node, name string) string {
	if a := t.findAttr(n, name); a != nil {
		return unescape(a.value.in(t.src), true)
	}
	return ""
}

// HasAttr reports whether n has the attribute with the given lower-case name.
func (t *Tree) HasAttr(n Node, name string) bool { return t.findAttr(n, name) != nil }

// Attrs yields the lower-case name and decoded value of each attribute of n, in
// source order. Of several with one name only the first counts.
func (t *Tree) Attrs(n Node) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		attrs := t.attrsOf(n)
		for i := range attrs {
			name := lowerASCII(attrs[i].name.in(t.src))
			if i > 0 && t.findAttr(n, name) != &attrs[i] {
				continue
			}
			if !yield(name, unescape(attrs[i].value.in(t.src), true)) {
				return
			}
		}
	}
}

func (t *Tree) attrsOf(n Node) []attribute {
	nd := &t.nodes[n]
	return t.attrs[nd.firstAttr:][:nd.attrCount]
}

func (t *Tree) findAttr(n Node, name string) *attribute {
	bit := nameBit(name)
	if t.nodes[n].attrBits&bit == 0 {
		return nil
	}
	attrs := t.attrsOf(n)
	for i := range attrs {
		a := &attrs[i]
		if a.bit != bit {
			continue
		}
		if own := a.name.in(t.src); own == name || len(own) == len(name) && hasPrefixFold(own, name) {
			return a
		}
	}
	return nil
}

// Data returns the text of a text node, and "" for any other node. White space
// and line ends are as in the source. Entities are decoded, except in the one
// child of a raw-text element such as <script> or <style>.
func (t *Tree) Data(n Node) string {
	nd := &t.nodes[n]
	if nd.tag != tagText {
		return ""
	}
	if t.nodes[nd.parent].tag.is(verbatim) {
		return nd.source.in(t.src)
	}
	return unescape(nd.source.in(t.src), false)
}

// OuterHTML returns the part of the source that n came from, with whichever of
// its own tags the source has.
func (t *Tree) OuterHTML(n Node) string { return t.nodes[n].source.in(t.src) }

// Offsets returns the range of bytes in the source that OuterHTML returns.
func (t *Tree) Offsets(n Node) (start, end int) {
	s := t.nodes[n].source
	return int(s.from), int(s.to)
}

// Unclosed reports whether element n was still open when the input ended, with
// no </body> or </html> after its start to show that the page was complete.
func (t *Tree) Unclosed(n Node) bool { return t.nodes[n].unclosed }

// hasPrefixFold reports whether s starts with lower, ignoring ASCII case in s.
func hasPrefixFold(s, lower string) bool {
	if len(s) < len(lower) {
		return false
	}
	for i := range len(lower) {
		if toLower(s[i]) != lower[i] {
			return false
		}
	}
	return true
}

func toLower(c byte) byte {
	if c-'A' <= 'Z'-'A' {
		return c + 'a' - 'A'
	}
	return c
}

// lowerASCII is strings.ToLower for names, in which HTML folds only A to Z.
func lowerASCII(s string) string {
	for i := range len(s) {
		if toLower(s[i]) == s[i] {
			continue
		}
		var b strings.Builder
		b.Grow(len(s))
		for j := range len(s) {
			b.WriteByte(toLower(s[j]))
		}
		return b.String()
	}
	return s
}
