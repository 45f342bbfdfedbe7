package tree

import (
	"strings"
	"sync"
	"time"

	"golang.org/x/net/html/atom"
)

// A Page is a parsed document and the facts of its capture.
type Page struct {
	*Tree
	URL        string
	CapturedAt time.Time
	// Truncated says that the capture ends before the document does.
	Truncated bool

	baseOnce sync.Once
	base     address
	baseCut  bool

	linksOnce sync.Once
	links     []Link
	linksCut  bool
}

// ParsePage parses the UTF-8 document that was captured from url.
func ParsePage(url, html string, capturedAt time.Time, truncated bool) *Page {
	return &Page{Tree: Parse(html), URL: url, CapturedAt: capturedAt, Truncated: truncated}
}

// Cut reports whether the page passed one of the tree's limits, has more links
// than Links returns, or has too many for so long a base.
func (p *Page) Cut() bool {
	if p.Len() > maxLinks {
		if p.Links(); p.linksCut {
			return true
		}
	}
	p.baseOnce.Do(p.findBase)
	return p.baseCut || p.Tree.Cut()
}

// Resolve returns the absolute http or https URL that href means on this page,
// with its fragment, or "" if it means none. It honours <base>. The scheme and
// host come in lower case, without a default port; spaces, quotes and bytes
// outside ASCII are percent-encoded in the path and the query.
func (p *Page) Resolve(href string) string {
	p.baseOnce.Do(p.findBase)
	return p.base.resolve(href)
}

func (p *Page) findBase() {
	p.base = parseAddress(address{}.resolve(p.URL))
	for n := range Node(p.Len()) {
		if p.Tag(n) == atom.Base && p.HasAttr(n, "href") {
			if base := p.base.resolve(p.Attr(n, "href")); base != "" {
				p.base = parseAddress(base)
			}
			break
		}
	}
	if affordable := maxBaseCopyBytes / max(len(p.base.whole), 1); len(p.attrs) > affordable && p.countReferences() > affordable {
		p.base, p.baseCut = address{}, true
	}
}

func (p *Page) countReferences() (count int) {
	for n := range Node(p.Len()) {
		if _, isLink := p.target(n); isLink || p.HasAttr(n, "src") {
			count++
		}
	}
	return min(count, maxLinks)
}

// Lang returns the ISO 639-1 code of the language that the page declares, or "".
func (p *Page) Lang() string {
	html := p.FirstChild(Root)
	head := p.FirstChild(html)
	for _, n := range []Node{html, p.NextSibling(head)} {
		for _, name := range []string{"lang", "xml:lang"} {
			if code := languageCode(p.Attr(n, name)); code != "" {
				return code
			}
		}
	}
	for n := range p.Children(head) {
		if p.Tag(n) != atom.Meta {
			continue
		}
		switch lowerASCII(p.Attr(n, "http-equiv") + p.Attr(n, "name") + p.Attr(n, "property")) {
		case "content-language", "language", "dc.language", "og:locale":
			if code := languageCode(p.Attr(n, "content")); code != "" {
				return code
			}
		}
	}
	return ""
}

// languageCode returns the two letters that start a tag such as "pt-BR".
func languageCode(tag string) string {
	tag = strings.TrimSpace(tag)
	if len(tag) < 2 || !isLetter(tag[0]) || !isLetter(tag[1]) || len(tag) > 2 && isLetter(tag[2]) {
		return ""
	}
	return lowerASCII(tag[:2])
}
