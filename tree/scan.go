package tree

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
)

// Classes of bytes in a tag.
const (
	space uint8 = 1 << iota
	slash
	greater
	equals

	endsTagName  = space | slash | greater
	endsAttrName = endsTagName | equals
	endsValue    = space | greater
)

var byteClass = [256]uint8{
	' ': space, '\t': space, '\n': space, '\f': space, '\r': space,
	'/': slash, '>': greater, '=': equals,
}

func skipWhile(s string, i int, class uint8) int {
	for i < len(s) && byteClass[s[i]]&class != 0 {
		i++
	}
	return i
}

func skipUntil(s string, i int, class uint8) int {
	for i < len(s) && byteClass[s[i]]&class == 0 {
		i++
	}
	return i
}

// indexFrom returns the place of the first c in s at or after i, or len(s).
func indexFrom(s string, i int, c byte) int {
	if j := strings.IndexByte(s[i:], c); j >= 0 {
		return i + j
	}
	return len(s)
}

func isLetter(c byte) bool { return (c|0x20)-'a' <= 'z'-'a' }
func isDigit(c byte) bool  { return c-'0' <= 9 }

// A token is a start or end tag.
type token struct {
	source      span
	nameEnd     int32
	firstAttr   int32
	attrBits    uint32
	attrCount   uint16
	tag         tagID
	selfClosing bool
}

// scan splits the source into text and tags, and hands each to the builder.
func (p *parser) scan() {
	src := p.src
	at := len(src) - len(strings.TrimPrefix(src, "\ufeff"))
	for at < len(src) {
		if len(p.nodes) >= maxNodes || len(p.attrs) >= maxAttrs {
			p.cut = true
			return
		}
		if next := nextMarkup(src, at); next > at {
			p.text(at, next)
			if at = next; at == len(src) {
				return
			}
		}
		at = p.markup(at)
	}
}

// nextMarkup finds the next "<" that is more than a less-than sign.
func nextMarkup(src string, at int) int {
	for ; ; at++ {
		if src[at] != '<' {
			at = indexFrom(src, at, '<')
		}
		if at+1 >= len(src) {
			return len(src)
		}
		if c := src[at+1]; isLetter(c) || c == '/' || c == '!' || c == '?' {
			return at
		}
	}
}

// markup reads the tag, comment or declaration at at and returns its end.
func (p *parser) markup(at int) int {
	src := p.src
	rest := src[at+1:]
	switch {
	case isLetter(rest[0]):
		if !p.readTag(at, at+len("<")) {
			return len(src)
		}
		return p.startTag()
	case rest[0] == '/' && len(rest) > 1 && isLetter(rest[1]):
		if !p.readTag(at, at+len("</")) {
			return len(src)
		}
		p.attrs = p.attrs[:p.tok.firstAttr]
		p.endTag()
		return int(p.tok.source.to)
	case strings.HasPrefix(rest, "!--"):
		return commentEnd(src, at+len("<!--"))
	case p.top().foreign && strings.HasPrefix(rest, "![CDATA["):
		from := at + len("<![CDATA[")
		data, _, _ := strings.Cut(src[from:], "]]>")
		if data != "" {
			p.text(from, from+len(data))
		}
		return min(from+len(data)+len("]]>"), len(src))
	}
	end := min(indexFrom(src, at, '>')+1, len(src))
	if hasPrefixFold(rest, "!doctype") && len(p.nodes) == 1 {
		p.quirks = isQuirksDoctype(lowerASCII(src[at:end]))
	}
	return end
}

// isQuirksDoctype knows the common doctypes under which browsers let a table
// stand in a paragraph: those before HTML 4.01, and its loose forms with no DTD.
func isQuirksDoctype(doctype string) bool {
	has := func(part string) bool { return strings.Contains(doctype, part) }
	return has("html 2.") || has("html 3") || has("//ietf//") || has("html 4.0 transitional") || has("html 4.0 frameset") ||
		(has("html 4.01 transitional") || has("html 4.01 frameset")) && !has(".dtd")
}

// commentEnd returns the end of the comment whose text starts at from.
func commentEnd(src string, from int) int {
	for at := from; ; at++ {
		if at = indexFrom(src, at, '>'); at == len(src) {
			return at
		}
		// The opening dashes count too: "<!-->" is a whole comment.
		if strings.HasSuffix(src[:at], "--") || strings.HasSuffix(src[from:at], "--!") {
			return at + 1
		}
	}
}

// readTag fills p.tok with the tag that starts at start and has its name at at.
// It returns false if the input ends inside the tag.
func (p *parser) readTag(start, at int) bool {
	src := p.src
	nameStart := at
	var key uint64
	for ; at < len(src) && byteClass[src[at]]&endsTagName == 0; at++ {
		key = pushKey(key, src[at])
	}
	tok := &p.tok
	*tok = token{tag: lookupTag(src[nameStart:at], key), nameEnd: int32(at), firstAttr: int32(len(p.attrs))}
	for {
		gap := at
		if at = skipWhile(src, at, space|slash); at >= len(src) {
			return false
		}
		if src[at] == '>' {
			tok.selfClosing = at > gap && src[at-1] == '/'
			tok.source = spanOf(start, at+1)
			return true
		}
		var attr attribute
		attr, at = readAttribute(src, at)
		if tok.attrCount == maxAttrsPerTag {
			p.cut = true
			continue
		}
		if attr.value.to-attr.value.from > maxLabelBytes {
			if name := lowerASCII(attr.name.in(src)); name == "class" || name == "id" {
				attr.value = p.clipLabel(attr.value)
			}
		}
		p.attrs = append(p.attrs, attr)
		tok.attrCount++
		tok.attrBits |= attr.bit
	}
}

// clipLabel ends a label within maxLabelBytes, between two characters.
func (p *parser) clipLabel(label span) span {
	if label.to-label.from > maxLabelBytes {
		label.to, p.cut = label.from+maxLabelBytes, true
		for label.to > label.from && !utf8.RuneStart(p.src[label.to]) {
			label.to--
		}
	}
	return label
}

func readAttribute(src string, at int) (attr attribute, end int) {
	nameEnd := skipUntil(src, at+1, endsAttrName)
	attr.name, attr.bit = spanOf(at, nameEnd), nameBit(src[at:nameEnd])
	if at = skipWhile(src, nameEnd, space); at == len(src) || src[at] != '=' {
		return attr, at
	}
	if at = skipWhile(src, at+1, space); at < len(src) && (src[at] == '"' || src[at] == '\'') {
		end = indexFrom(src, at+1, src[at])
		attr.value = spanOf(at+1, end)
		return attr, end + 1
	}
	end = skipUntil(src, at, endsValue)
	attr.value = spanOf(at, end)
	return attr, end
}

// rawTextEnd returns the place of the end tag of a raw-text element whose
// content starts at from, or len(src). The end of a <noscript> around it ends it
// too, as it does in a browser that runs scripts.
func rawTextEnd(src string, from int, tag atom.Atom, inNoscript bool) int {
	if tag == atom.Plaintext {
		return len(src)
	}
	name := tag.String()
	for at := indexFrom(src, from, '<'); at < len(src); at = indexFrom(src, at+1, '<') {
		if startsEndTag(src[at:], name) || inNoscript && startsEndTag(src[at:], "noscript") {
			return at
		}
		if tag == atom.Script && strings.HasPrefix(src[at:], "<!--") {
			at = scriptCommentEnd(src, at+len("<!")) - 1
		}
	}
	return len(src)
}

// scriptCommentEnd skips the rest of a comment in a script, in which old pages
// write "<script></script>" without ending their own.
func scriptCommentEnd(src string, at int) int {
	nested := false
	for ; at < len(src); at++ {
		switch rest := src[at:]; {
		case rest[0] == '-' && strings.HasPrefix(rest, "-->"):
			return at
		case rest[0] != '<':
		case startsEndTag(rest, "script"):
			if !nested {
				return at
			}
			nested = false
		case startsName(rest[1:], "script"):
			nested = true
		}
	}
	return at
}

func startsEndTag(s, name string) bool { return strings.HasPrefix(s, "</") && startsName(s[2:], name) }

func startsName(s, name string) bool {
	return len(s) > len(name) && hasPrefixFold(s, name) && byteClass[s[len(name)]]&endsTagName != 0
}
