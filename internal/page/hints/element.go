package hints

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/tree"
)

// IsMute reports whether an element never holds a reader's text, whatever the style sheet.
func IsMute(t *tree.Tree, n tree.Node) bool {
	switch t.Tag(n) {
	case atom.Head, atom.Script, atom.Style, atom.Svg, atom.Select, atom.Textarea, atom.Iframe, atom.Object,
		atom.Video, atom.Audio, atom.Canvas, atom.Title, atom.Dialog:
		return true
	}
	return false
}

// IsConcealed reports whether an element's own attributes hide it.
func IsConcealed(t *tree.Tree, n tree.Node) bool {
	if _, after, found := strings.Cut(t.Attr(n, "style"), "display:"); found && strings.HasPrefix(strings.TrimSpace(after), "none") {
		return true
	}
	return t.HasAttr(n, "hidden")
}

// Collapse trims a text and turns each run of white space in it into one space.
func Collapse(text string) string {
	text = strings.TrimSpace(text)
	for i := 1; i < len(text); i++ {
		if c := text[i]; c < ' ' || c == ' ' && text[i-1] == ' ' || c == 0xA0 && text[i-1] == 0xC2 {
			return strings.Join(strings.Fields(text), " ")
		}
	}
	return text
}
