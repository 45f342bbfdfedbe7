package web

import (
	"bytes"
	"html/template"
	"regexp"
	"slices"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// renderMarkdown makes HTML of posts.markdown. It loads nothing and runs
// nothing, whatever the text holds.
func renderMarkdown(source string) (template.HTML, error) {
	markdown, policy := markdownTools()
	var html bytes.Buffer
	err := markdown.Convert([]byte(source), &html)
	return template.HTML(policy.Sanitize(html.String())), err
}

var markdownTools = sync.OnceValues(func() (goldmark.Markdown, *bluemonday.Policy) {
	const first = 0
	markdown := goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough),
		goldmark.WithParserOptions(
			parser.WithInlineParsers(util.Prioritized(formulaParser{}, first), util.Prioritized(spoilerParser{}, first)),
			parser.WithASTTransformers(util.Prioritized(ownDirections{}, first))),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inertRenderer{}, first))))

	policy := bluemonday.NewPolicy()
	policy.AllowElements("p", "br", "hr", "blockquote", "pre", "code", "em", "strong", "del", "sup", "sub", "ul", "ol", "li",
		"table", "thead", "tbody", "tr", "th", "td", "h1", "h2", "h3", "h4", "h5", "h6")
	policy.AllowAttrs("dir").Matching(regexp.MustCompile(`^auto$`)).Globally()
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^(tex|tex display|spoiler)$`)).OnElements("code", "span")
	policy.AllowAttrs("tabindex").Matching(regexp.MustCompile(`^0$`)).OnElements("span")
	policy.AllowAttrs("href").OnElements("a")
	policy.AllowURLSchemes("http", "https").RequireNoFollowOnLinks(true).RequireNoReferrerOnLinks(true)
	return markdown, policy
})

// ownDirections lets each block run in the direction of its own words.
type ownDirections struct{}

func (ownDirections) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	_ = ast.Walk(document, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		// A block takes its direction from no child that has one of its own.
		if n.Type() == ast.TypeBlock && (n.Parent() == document || n.Kind() == ast.KindParagraph && n.PreviousSibling() != nil) {
			n.SetAttributeString("dir", "auto")
		}
		return ast.WalkContinue, nil
	})
}

// inertRenderer shows an image as a link to it, and raw HTML as text.
type inertRenderer struct{}

func (inertRenderer) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	register := func(kind ast.NodeKind, around func(n ast.Node, source []byte) (before, after string)) {
		registry.Register(kind, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
			html, after := around(n, source)
			if !entering {
				html = after
			}
			_, err := w.WriteString(html)
			return ast.WalkContinue, err
		})
	}
	escape := func(text []byte) string { return template.HTMLEscapeString(string(text)) }
	register(ast.KindImage, func(n ast.Node, _ []byte) (string, string) {
		label := "[image"
		if n.HasChildren() {
			label += ": "
		}
		for outer := n.Parent(); outer != nil; outer = outer.Parent() {
			if outer.Kind() == ast.KindLink { // links do not nest
				return label, "]"
			}
		}
		return `<a href="` + escape(n.(*ast.Image).Destination) + `">` + label, "]</a>"
	})
	register(ast.KindRawHTML, func(n ast.Node, source []byte) (string, string) {
		tag := n.(*ast.RawHTML).Segments.Value(source)
		if slices.Contains([]string{"<sup>", "</sup>", "<sub>", "</sub>", "<br>"}, string(tag)) {
			return string(tag), ""
		}
		return escape(tag), ""
	})
	register(ast.KindHTMLBlock, func(n ast.Node, source []byte) (string, string) {
		lines := n.Lines().Value(source)
		if block := n.(*ast.HTMLBlock); block.HasClosure() {
			lines = append(lines, block.ClosureLine.Value(source)...)
		}
		return "<pre>" + escape(lines), "</pre>"
	})
	register(kindFormula, func(n ast.Node, _ []byte) (string, string) {
		if n.(*formula).display {
			return `<code class="tex display">` + escape(n.(*formula).tex), "</code>"
		}
		return `<code class="tex">` + escape(n.(*formula).tex), "</code>"
	})
	register(kindSpoiler, func(ast.Node, []byte) (string, string) { return `<span class="spoiler" tabindex="0">`, "</span>" })
}
