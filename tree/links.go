package tree

import (
	"strings"

	"golang.org/x/net/html/atom"
)

const (
	// maxLinks is several times what the largest site maps have.
	maxLinks = 50_000
	// maxAnchorNodes bounds the work for one link, as links by script can nest.
	// A larger element is named by its first text.
	maxAnchorNodes = 200
	// maxURLBytes is the longest URL that is a link; common servers take no more.
	maxURLBytes = 8 << 10
	// maxBaseCopyBytes bounds the length of the base times the number of links
	// and images, each of which may copy it. Past it, only absolute URLs are read.
	maxBaseCopyBytes = 8 << 20
)

// A Link leads from a page to an http or https URL.
type Link struct {
	Node     Node
	URL      string // absolute, without the fragment
	Fragment string // without the "#"
	// Anchor is the link's text or, if it has none, its image's alt or its title.
	Anchor string
}

// Links returns the page's links in document order: <a> and <area>, elements
// with data-href or an onclick that sets the location, and <option>s whose value
// is a URL. The result is cached and must not be changed.
func (p *Page) Links() []Link {
	p.linksOnce.Do(p.findLinks)
	return p.links
}

func (p *Page) findLinks() {
	anchors := 0
	for i := range p.nodes {
		if p.nodes[i].tag == tagA {
			anchors++
		}
	}
	p.links = make([]Link, 0, min(anchors, maxLinks))
	for n := range Node(p.Len()) {
		if p.nodes[n].attrCount == 0 {
			continue
		}
		href, ok := p.target(n)
		if !ok {
			continue
		}
		url, fragment, _ := strings.Cut(p.Resolve(href), "#")
		if url == "" {
			continue
		}
		if len(p.links) == maxLinks {
			p.linksCut = true
			return
		}
		p.links = append(p.links, Link{Node: n, URL: url, Fragment: fragment, Anchor: p.anchor(n)})
	}
}

// target returns the reference that a click on n follows.
func (p *Page) target(n Node) (href string, ok bool) {
	switch p.Tag(n) {
	case atom.A, atom.Area:
		href = p.Attr(n, "href")
		if hasPrefixFold(href, "javascript:") {
			href = scriptTarget(href)
		} else {
			ok = href != "" || p.HasAttr(n, "href")
		}
		if href != "" && href != "#" {
			return href, true
		}
	case atom.Option:
		value := p.Attr(n, "value")
		return value, looksLikeURL(value)
	}
	if target := p.Attr(n, "data-href"); target != "" {
		return target, true
	}
	if target := scriptTarget(p.Attr(n, "onclick")); target != "" {
		return target, true
	}
	return href, ok
}

// looksLikeURL tells an option that jumps to a page from one with a plain value
// such as "12" or "Europe/Paris".
func looksLikeURL(value string) bool {
	if value == "" || strings.ContainsAny(value, " <") {
		return false
	}
	for _, prefix := range []string{"/", "./", "../", "http://", "https://"} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	path, query, _ := strings.Cut(value, "?")
	return strings.Contains(query, "=") || strings.HasSuffix(path, ".html") || strings.HasSuffix(path, ".htm") || strings.HasSuffix(path, ".php")
}

// scriptTarget returns the literal URL that a script such as
// "location.href='/t/1'" goes to, or "".
func scriptTarget(script string) string {
	if script == "" {
		return ""
	}
	for _, call := range []string{"location.href", "location.assign", "location.replace", "location", "window.open"} {
		_, rest, _ := strings.Cut(script, call)
		rest = strings.TrimLeft(rest, " ")
		if rest == "" || rest[0] != '=' && rest[0] != '(' {
			continue
		}
		rest = strings.TrimLeft(rest[1:], " ")
		if rest == "" || rest[0] != '\'' && rest[0] != '"' {
			continue
		}
		target, after, closed := strings.Cut(rest[1:], rest[:1])
		if closed && !strings.HasPrefix(strings.TrimLeft(after, " "), "+") {
			return strings.ReplaceAll(target, `\/`, "/")
		}
	}
	return ""
}

func (p *Page) anchor(link Node) string {
	end := min(p.End(link), link+maxAnchorNodes)
	if end == p.End(link) {
		if text := p.Text(link); text != "" {
			return text
		}
	}
	for n := link; n < end; n++ {
		label := p.Attr(n, "alt")
		if p.IsText(n) && !p.nodes[p.Parent(n)].tag.is(hidden) {
			label = p.Data(n)
		}
		if label = collapse(label); label != "" {
			return label
		}
	}
	if title := collapse(p.Attr(link, "title")); title != "" {
		return title
	}
	return collapse(p.Attr(link, "aria-label"))
}

func collapse(s string) string {
	var w textWriter
	w.write(s)
	return w.String()
}
