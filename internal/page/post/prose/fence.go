package prose

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// isFence reports the element that holds a block of code and nothing else.
func (w *walker) isFence(n tree.Node, class hints.Class, code bool) bool {
	switch tag := w.t.Tag(n); {
	case tag == atom.Pre:
		return code || looksLikeCode(w.t, n)
	case tag == atom.Table && w.hasGutter(n):
		return !w.holds(n, atom.Pre)
	case !code:
		return false
	case tag == atom.Code:
		return w.holds(n, atom.Br) || w.coding > 1 && w.quoting == 0 && w.t.IsBlock(w.t.Parent(n)) && w.t.End(w.t.Parent(n)) == w.t.End(n) && w.t.Parent(n) == n-1
	}
	// BBCode is the markup of quotes and cards too.
	if names := w.t.Attr(n, "class"); class.Has(hints.Code) && strings.Contains(names, "bbCode") && !hints.OfName(strings.ReplaceAll(names, "bbCode", "")).Has(hints.Code) {
		return false
	}
	// A box may have a caption beside its code. A highlighter that gives each line a code element is one block.
	codes := 0
	for in := n + 1; in < w.t.End(n); in++ {
		switch tag := w.t.Tag(in); {
		case tag == atom.Pre || tag == atom.Blockquote || tag == atom.P && class.Has(hints.Content):
			return false
		case tag == atom.Code:
			codes++
		}
	}
	return codes != 1
}

// looksLikeCode tells code from a mail, where a pre is the whole post.
func looksLikeCode(t *tree.Tree, pre tree.Node) bool {
	lines, coded := 0, 0
	for n := pre + 1; n < t.End(pre); n++ {
		for line := range strings.Lines(t.Data(n)) {
			switch text := strings.TrimSpace(line); {
			case text == "":
				continue
			case line[0] == '>':
				return false
			case strings.ContainsAny(text[len(text)-1:], ";{}") || strings.Contains(text, "()") || IsCommand(text) || strings.HasPrefix(line, "  ") || line[0] == '\t':
				coded++
			}
			lines++
		}
	}
	return 2*coded >= lines
}

var (
	languages, noLanguage = words.SetOf("code.language"), words.SetOf("code.no-language")
	languagePrefixes      = [...]string{"language-", "lang-", "lang_", "lang:", "brush:", "highlight-source-", "highlight-", "syntax-", "code-"}
)

// languageOf returns the language that a block of code, the code in it or the boxes around it name.
func (w *walker) languageOf(block tree.Node) string {
	const reach = 3
	for n := block; n < min(w.t.End(block), block+reach); n++ {
		if name := namedLanguage(w.t, n); name != "" {
			return name
		}
	}
	for n, up := w.t.Parent(block), 0; n > w.body && up < 2*reach; n, up = w.t.Parent(n), up+1 {
		if name := namedLanguage(w.t, n); name != "" {
			return name
		}
	}
	return ""
}

func namedLanguage(t *tree.Tree, n tree.Node) string {
	isName := func(name string) bool {
		const longest = 20
		return name != "" && len(name) <= longest && !noLanguage.Has(name) && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+#-") == ""
	}
	for name, value := range t.Attrs(n) {
		value = strings.ToLower(value)
		// The attribute lang is mostly for human languages.
		if strings.HasPrefix(name, "data-") && (strings.HasSuffix(name, "lang") || strings.HasSuffix(name, "language")) && isName(value) || name == "lang" && languages.Has(value) {
			return value
		}
	}
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(t.Attr(n, "class")), ": ", ":")) {
		name = strings.TrimSuffix(name, ";")
		for i, prefix := range languagePrefixes {
			const sure = 6 // the prefixes after these also begin other names
			if rest, found := strings.CutPrefix(name, prefix); found && isName(rest) && (i < sure || languages.Has(rest)) {
				return rest
			}
		}
		if languages.Has(name) && (len(name) > 1 || t.Tag(n) == atom.Pre || t.Tag(n) == atom.Code) {
			return name
		}
	}
	return ""
}
