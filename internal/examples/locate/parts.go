package locate

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/threadmill/threadmill/tree"
)

const (
	// maxContextBytes is the most text around a value that a wrapper cuts away.
	maxContextBytes = 200
	// maxParts bounds the occurrences, inside longer texts, of a value as common as "1".
	maxParts = 2000
)

// partSpots finds key where it is less than the text of any element.
func (x *Index) partSpots(key string) []*Spot {
	var spots []*Spot
	k, tried := x.exact, 0
	for from := range occurrences(k.text, key) {
		to := from + len(key)
		first, last := k.leafAt(from), k.leafAt(to-1)
		n := Ancestor(k.Tree, k.Parent(first), last)
		if len(k.of(n)) == len(key) {
			continue
		}
		if tried++; tried > maxParts {
			break
		}
		if splitsWord(k.Data(first), from-k.starts[first]) || splitsWord(k.Data(last), to-k.starts[last]) {
			continue
		}
		base := Spot{at: ChildWith(k.Tree, n, first), Leaf: tree.None}
		if first == last && len(k.of(first)) == len(key) {
			base.Leaf = first
		}
		base.From = sourceOffset(k.Tree, first, from-k.starts[first], true)
		base.To = sourceOffset(k.Tree, last, to-k.starts[last], false)
		base.Origin = base.From
		spots = append(spots, x.readingsOf(base, n, ChildWith(k.Tree, n, last), from, to)...)
	}
	return spots
}

// readingsOf returns a copy of base for each reading that covers the bytes
// [from, to) of the key text, which lie in the children of n from base.at to last.
func (x *Index) readingsOf(base Spot, n, last tree.Node, from, to int) []*Spot {
	k := x.exact
	var spots []*Spot
	for _, side := range []struct {
		take Side
		node tree.Node
	}{{Inside, n}, {Following, NextElement(k.Tree, base.at, k.PrevSibling)}, {Preceding, NextElement(k.Tree, last, k.NextSibling)}} {
		if side.node == tree.None {
			continue
		}
		for _, until := range []Stop{End, LineEnd, NextTag} {
			s := base
			s.Node, s.Reading = side.node, Reading{Take: side.take, Until: until}
			first, end := s.run(k.Tree, s.Node)
			if first == end || k.starts[first] > from || k.starts[end] < to {
				continue
			}
			if s.Buried = k.starts[end]-k.starts[first]-(to-from) > maxContextBytes; !s.Buried {
				s.Prefix, s.Suffix = around(s.Read(x.Page, s.Node, nil).Text, from-k.starts[first], to-k.starts[first])
			} else if s.Reading != (Reading{}) {
				continue
			}
			spots = append(spots, &s)
		}
	}
	return spots
}

// NextElement steps from n to the nearest sibling that is an element, or tree.None.
func NextElement(t *tree.Tree, n tree.Node, step func(tree.Node) tree.Node) tree.Node {
	for n = step(n); n != tree.None && t.IsText(n); {
		n = step(n)
	}
	return n
}

// InAttributes returns the spots of a value in the attributes of the page.
func (x *Index) InAttributes(value string) []*Spot {
	p, key := x.Page, Key(value)
	url := ""
	if strings.HasPrefix(key, "http") {
		url = p.Resolve(value)
	}
	var spots []*Spot
	for n := tree.Root; int(n) < p.Len() && len(spots) < maxParts; n++ {
		for name, text := range p.Attrs(n) {
			s := Spot{Node: n, at: n, Leaf: tree.None, Reading: Reading{Attr: name}}
			s.Origin, _ = p.Offsets(n)
			from := indexWords(text, key)
			switch {
			case from >= 0 && len(text)-len(value) <= maxContextBytes:
				s.Prefix, s.Suffix = around(Collapse(text), from, from+len(key))
				s.From, s.To = attrRange(p.Tree, n, name, from, from+len(key))
			case url != "" && text != "" && p.Resolve(text) == url:
				s.Absolute, s.Loose = true, url != key
			default:
				continue
			}
			spots = append(spots, &s)
		}
	}
	return x.weighed(spots)
}

// indexWords returns where key stands as whole words in the key of text, or -1.
func indexWords(text, key string) int {
	if len(text) < len(key) || len(text) > 2*len(key)+maxContextBytes {
		return -1
	}
	for from := range occurrences(Key(text), key) {
		if !splitsWord(text, from) && !splitsWord(text, from+len(key)) {
			return from
		}
	}
	return -1
}

// attrRange returns the source of the bytes [from, to) of an attribute's key,
// or zeros if the tag is written so oddly that the attribute is not found.
func attrRange(t *tree.Tree, n tree.Node, name string, from, to int) (int, int) {
	start, _ := t.Offsets(n)
	tag := t.OuterHTML(n)
	for at := range occurrences(tag, "=") {
		before := strings.TrimRightFunc(tag[:at], isSpace)
		nameStart := len(before) - len(name)
		if nameStart < 1 || !strings.EqualFold(before[nameStart:], name) || !strings.ContainsAny(before[nameStart-1:nameStart], " \t\r\n\"'") {
			continue
		}
		raw := strings.TrimLeftFunc(tag[at+1:], isSpace)
		if strings.IndexAny(raw, `"'`) == 0 {
			raw = raw[1:]
		}
		start += len(tag) - len(raw)
		return start + rawOffset(raw, from, true), start + rawOffset(raw, to, false)
	}
	return 0, 0
}

func sourceOffset(t *tree.Tree, leaf tree.Node, keyBytes int, pastBlanks bool) int {
	start, _ := t.Offsets(leaf)
	return start + rawOffset(t.OuterHTML(leaf), keyBytes, pastBlanks)
}

// rawOffset returns the place in raw, which is text with entities, after the
// given number of bytes of its key.
func rawOffset(raw string, keyBytes int, pastBlanks bool) int {
	at := 0
	for at < len(raw) {
		text, size := firstCharacter(raw[at:])
		width := len(Key(text))
		if keyBytes <= 0 && (width > 0 || !pastBlanks) {
			break
		}
		at, keyBytes = at+size, keyBytes-width
	}
	return at
}

// maxEntityBytes is the length of the longest named character reference.
const maxEntityBytes = 33

func firstCharacter(raw string) (text string, size int) {
	if raw[0] == '&' {
		reference := raw[:strings.IndexByte(raw[:min(len(raw), maxEntityBytes)], ';')+1]
		if text = html.UnescapeString(reference); text != reference && utf8.RuneCountInString(text) <= 2 {
			return text, len(reference)
		}
	}
	_, size = utf8.DecodeRuneInString(raw)
	return raw[:size], size
}

// textOffset returns the place in text after the given number of bytes of its key.
func textOffset(text string, keyBytes int) int {
	for at, r := range text {
		if keyBytes <= 0 {
			return at
		}
		if !isBlank(r) {
			keyBytes -= utf8.RuneLen(r)
		}
	}
	return len(text)
}

// around returns the text before and after the bytes [from, to) of its key.
func around(text string, from, to int) (prefix, suffix string) {
	start, end := len(text)-len(strings.TrimLeftFunc(text[textOffset(text, from):], isBlank)), textOffset(text, to)
	if from > 0 {
		prefix = text[:start]
	}
	if Key(text[end:]) != "" {
		suffix = text[end:]
	}
	return prefix, suffix
}

// splitsWord reports whether a cut after so many bytes of the text's key falls
// inside a word or a number. "12" may be cut from "12kg", and anything from a
// script that has no spaces.
func splitsWord(text string, keyBytes int) bool {
	at := textOffset(text, keyBytes)
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	spaced := func(r rune) bool {
		return unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Hangul)
	}
	return spaced(before) && spaced(after) || unicode.IsDigit(before) && unicode.IsDigit(after)
}
