package render

import (
	"bufio"
	"fmt"
	"html"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/tree"
)

// A document prints the portions of pages that tuples came from. It builds them
// anew from the tags and attributes that it lists, so that all else, scripts
// included, is gone. The text of other tags stays.
type document struct {
	head    string
	compact bool
	tags    []string
}

const (
	compactTags = "a blockquote br center dd dir div dl dt h1 h2 h3 h4 h5 h6 hr img li menu ol p pre ul"
	furtherTags = " abbr b big caption cite code del em i ins kbd mark q s small span strike strong sub sup table tbody td tfoot th thead time tr tt u"
)

func fullHTML() document {
	return document{tags: strings.Fields(compactTags + furtherTags), head: `<!DOCTYPE html>
<html><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src * file:">
<meta name="referrer" content="no-referrer">`}
}

// compactHTML follows "Compact HTML for Small Information Appliances" (W3C Note,
// 1998): no tables, frames, style sheets, scripts, fonts, image maps, background
// images or JPEG.
func compactHTML() document {
	return document{compact: true, tags: strings.Fields(compactTags), head: `<!DOCTYPE HTML PUBLIC "-//W3C//DTD Compact HTML 1.0 Draft//EN">
<html><head><meta http-equiv="Content-Type" content="text/html; charset=utf-8">`}
}

func (d document) begin(out *bufio.Writer, _ []string) {
	fmt.Fprintf(out, "%s\n<title>Extracted tuples</title></head><body>\n", d.head)
}

func (document) end(out *bufio.Writer) { fmt.Fprint(out, "</body></html>\n") }

func (d document) page(out *bufio.Writer, fields []string, name string, p *tree.Page, tuples []locate.Tuple) {
	fmt.Fprintf(out, "<h1>%s</h1>\n", html.EscapeString(name))
	for _, tuple := range tuples {
		fmt.Fprintf(out, "<div%s>\n", d.mark("class", "tuple"))
		for i, value := range tuple {
			if value.Text == "" {
				continue
			}
			fmt.Fprintf(out, "<div%s>", d.mark("data-field", fields[i]))
			portion := tree.Parse("<body>" + value.HTML)
			d.children(out, portion, portion.NextSibling(portion.FirstChild(portion.FirstChild(tree.Root))), p)
			portion.Release()
			fmt.Fprint(out, "</div>\n")
		}
		fmt.Fprint(out, "</div>\n<hr>\n")
	}
}

// mark returns an attribute for programs, which Compact HTML has no room for.
func (d document) mark(name, value string) string {
	if d.compact {
		return ""
	}
	return attribute(name, value)
}

func attribute(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + `="` + html.EscapeString(value) + `"`
}

func (d document) children(out *bufio.Writer, t *tree.Tree, parent tree.Node, p *tree.Page) {
	for n := range t.Children(parent) {
		switch {
		case t.IsText(n):
			fmt.Fprint(out, html.EscapeString(t.Data(n)))
		case locate.IsHidden(t, n):
		case t.Tag(n) == atom.Img:
			d.image(out, t, n, p)
		default:
			start, end := d.tagsFor(t, n, p)
			fmt.Fprint(out, start)
			d.children(out, t, n, p)
			fmt.Fprint(out, end)
		}
	}
}

// tagsFor returns what is printed around the content of an element.
func (d document) tagsFor(t *tree.Tree, n tree.Node, p *tree.Page) (start, end string) {
	name, attributes := t.Name(n), ""
	switch tag := t.Tag(n); {
	case tag == atom.Br || tag == atom.Hr:
		return "<" + name + ">", ""
	case tag == atom.A:
		attributes = attribute("href", safeURL(p, t.Attr(n, "href")))
	case tag == atom.Td || tag == atom.Th:
		if d.compact {
			return "", " " // a row becomes a line
		}
		attributes = attribute("colspan", t.Attr(n, "colspan")) + attribute("rowspan", t.Attr(n, "rowspan"))
	case tag == atom.Li && t.Tag(t.Parent(n)) == atom.Body, (tag == atom.Dd || tag == atom.Dt) && t.Tag(t.Parent(n)) == atom.Body:
		return "", "" // cut from its list
	case slices.Contains(d.tags, name):
	case t.IsBlock(n):
		name = "div"
	default:
		return "", ""
	}
	return "<" + name + attributes + ">", "</" + name + ">"
}

// image prints an image, or its text where the format cannot show it.
func (d document) image(out *bufio.Writer, t *tree.Tree, n tree.Node, p *tree.Page) {
	src := safeURL(p, t.Attr(n, "src"))
	file, _, _ := strings.Cut(src, "?")
	if src == "" || d.compact && !strings.EqualFold(path.Ext(file), ".gif") {
		fmt.Fprint(out, html.EscapeString(t.Attr(n, "alt")))
		return
	}
	fmt.Fprintf(out, "<img%s%s>", attribute("src", src), attribute("alt", t.Attr(n, "alt")))
}

// safeURL returns a reference as an absolute web URL where it can, and "" if it
// has a scheme that could run code. A saved page may have no address, so its
// relative references stay as they are.
func safeURL(p *tree.Page, reference string) string {
	if reference = strings.TrimSpace(reference); reference == "" {
		return ""
	}
	if url := p.Resolve(reference); url != "" {
		return url
	}
	scheme, _, hasColon := strings.Cut(strings.ToLower(reference), ":")
	if !hasColon || scheme == "mailto" || scheme == "tel" || strings.ContainsAny(scheme, "/?#") {
		return reference
	}
	return ""
}
