package rights

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// License returns the URL of the licence that a page states for its content, or
// "". Nothing within posts states one. Markup that is meant for machines comes
// before a mere link.
func License(p *tree.Page, posts []wrapper.Range) string {
	var marked, linked string
	end := tree.Root // of the last post
	for _, post := range posts {
		end = max(end, post.End)
	}
	inPost := func(n tree.Node) bool {
		return slices.ContainsFunc(posts, func(post wrapper.Range) bool { return post.Start <= n && n < post.End })
	}
	for n := tree.Root; int(n) < p.Len() && marked == ""; n++ {
		if address := markedLicense(p, n); address != "" && !inPost(n) {
			marked = p.Resolve(address)
		}
	}
	for _, link := range p.Links() {
		isMarked := hasToken(p.Attr(link.Node, "rel"), "license") || hasToken(p.Attr(link.Node, "itemprop"), "license")
		if !isMarked && (link.Node < end || linked != "" || !isContentLicense(link)) || inPost(link.Node) || isCredit(p, link.Node) {
			continue
		}
		if linked = link.URL; isMarked {
			break
		}
	}
	return cmp.Or(marked, linked)
}

// markedLicense returns the address that an element other than a visible link gives as the licence.
func markedLicense(p *tree.Page, n tree.Node) string {
	switch p.Tag(n) {
	case atom.Link:
		if hasToken(p.Attr(n, "rel"), "license") || p.Attr(n, "itemprop") == "license" && !isCredit(p, n) {
			return p.Attr(n, "href")
		}
	case atom.Meta:
		name := metaName(p.Tree, n)
		if name == "dcterms.license" || name == "dc.license" || name == "license" || p.Attr(n, "itemprop") == "license" && !isCredit(p, n) {
			return absolute(p.Attr(n, "content"))
		}
	case atom.Script:
		if text := p.FirstChild(n); text != tree.None && p.Attr(n, "type") == "application/ld+json" && strings.Contains(p.Data(text), `"license"`) {
			var data any
			_ = json.Unmarshal([]byte(p.Data(text)), &data) // broken JSON states nothing
			return linkedDataLicense(data)
		}
	}
	return ""
}

// linkedDataLicense looks at the page's own items, and not at those within them, such as images.
func linkedDataLicense(data any) (address string) {
	switch item := data.(type) {
	case []any:
		for _, each := range item {
			address = cmp.Or(address, linkedDataLicense(each))
		}
	case map[string]any:
		if kind, _ := item["@type"].(string); isOtherWork(kind) {
			return ""
		}
		stated, _ := item["license"].(string)
		if work, ok := item["license"].(map[string]any); ok {
			url, _ := work["url"].(string)
			id, _ := work["@id"].(string)
			stated = cmp.Or(url, id)
		}
		address = cmp.Or(absolute(stated), linkedDataLicense(item["@graph"]), linkedDataLicense(item["mainEntity"]))
	}
	return address
}

// isOtherWork knows the schema.org types of media and programs.
func isOtherWork(kind string) bool {
	return strings.HasSuffix(kind, "Object") || strings.Contains(kind, "Software") || strings.HasSuffix(kind, "Application")
}

// absolute keeps "All rights reserved" from being read as a relative URL.
func absolute(value string) string {
	if value = strings.TrimSpace(value); strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://") {
		return value
	}
	return ""
}

func hasToken(list, token string) bool {
	for each := range strings.FieldsSeq(list) {
		if strings.EqualFold(each, token) {
			return true
		}
	}
	return false
}

var otherLicenses = words.Of("license.address")

var creativeCommonsName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^cc(0|[ -]by([ -](nc|nd|sa))*)( \d\.\d)?$`)
})

// isContentLicense knows the public licences for texts, as against software. It also
// takes a link to the site's own page about a licence of Creative Commons that it names.
func isContentLicense(link tree.Link) bool {
	if _, path, ok := strings.Cut(link.URL, "creativecommons.org/"); ok {
		return strings.HasPrefix(path, "licenses/by") || strings.HasPrefix(path, "publicdomain/")
	}
	if slices.ContainsFunc(otherLicenses, func(address string) bool { return strings.Contains(link.URL, address) }) {
		return true
	}
	return len(link.Anchor) > 2 && strings.EqualFold(link.Anchor[:2], "cc") && creativeCommonsName().MatchString(link.Anchor)
}

var otherWorks, ownContent = words.SetOf("license.other-work"), words.SetOf("license.content")

// isCredit reports whether a licence is that of something which the page only
// uses: a picture, icons, its software. What was last named before it decides.
func isCredit(p *tree.Page, link tree.Node) bool {
	line := tree.None
	for n := p.Parent(link); n != tree.None; n = p.Parent(n) {
		if tag := p.Tag(n); tag == atom.Figure || tag == atom.Figcaption || isOtherWork(p.Attr(n, "itemtype")) {
			return true
		}
		if line == tree.None && p.IsBlock(n) {
			line = n
		}
	}
	for n := link - 1; n > line && p.Tag(n) != atom.Br && !p.IsBlock(n); n-- {
		before := strings.FieldsFunc(strings.ToLower(p.Data(n)), func(r rune) bool { return !unicode.IsLetter(r) })
		for _, word := range slices.Backward(before) {
			if otherWorks.Has(word) || ownContent.Has(word) {
				return otherWorks.Has(word)
			}
		}
	}
	return false
}
