package saved

import (
	"bytes"
	"iter"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A token is one of a page's tokens, with its bytes as the page has them.
type token struct {
	*html.Tokenizer
	kind html.TokenType
	raw  []byte
}

func (t token) opens() bool {
	return t.kind == html.StartTagToken || t.kind == html.SelfClosingTagToken
}

// tokensOf yields tokens whose bytes add up to the page.
func tokensOf(page []byte) iter.Seq[token] {
	return func(yield func(token) bool) {
		tokens := html.NewTokenizer(bytes.NewReader(page))
		for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
			size := len(tokens.Raw())
			if !yield(token{tokens, kind, page[:size]}) {
				return
			}
			page = page[size:]
		}
		yield(token{tokens, html.ErrorToken, page})
	}
}

var attributePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([^\s"'=<>/]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)`)
})

var escapeValue = strings.NewReplacer("&", "&amp;", `"`, "&quot;")

// Relink returns a copy of the page in which each link is what change makes of
// it. All other bytes stay as they are.
func Relink(page []byte, change func(tag atom.Atom, link string) string) []byte {
	out := make([]byte, 0, len(page))
	for t := range tokensOf(page) {
		if t.opens() {
			t.raw = relinkTag(t, change)
		}
		out = append(out, t.raw...)
	}
	return out
}

func relinkTag(t token, change func(atom.Atom, string) string) []byte {
	name, more := t.TagName()
	for tag := atom.Lookup(name); more; {
		var key, value []byte
		key, value, more = t.TagAttr()
		switch atom.Lookup(key) {
		case atom.Href, atom.Src, atom.Action, atom.Cite:
			link := string(bytes.TrimSpace(value))
			if changed := change(tag, link); changed != link {
				t.raw = withValue(t.raw, key, changed)
			}
		}
	}
	return t.raw
}

func withValue(tag, key []byte, value string) []byte {
	for _, at := range attributePattern().FindAllSubmatchIndex(tag, -1) {
		if bytes.EqualFold(tag[at[2]:at[3]], key) {
			return bytes.Join([][]byte{tag[:at[4]], []byte(escapeValue.Replace(value)), tag[at[5]:]}, []byte(`"`))
		}
	}
	return tag
}
