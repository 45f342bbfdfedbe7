// Package rights reads what a page says about the use of its content: a
// licence, and the marks that opt out of AI training and data mining.
package rights

import (
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/tree"
)

// HeadersOptOut judges the values of a response's X-Robots-Tag and
// tdm-reservation headers.
func HeadersOptOut(robots, reservation string) bool {
	return forbidsAI(robots) || reserves(reservation)
}

// PageOptsOut judges a page's meta tags. They count in the body too, where one
// stray element in the head puts them.
func PageOptsOut(t *tree.Tree) bool {
	for n := range tree.Node(t.Len()) {
		if t.Tag(n) != atom.Meta {
			continue
		}
		switch content := t.Attr(n, "content"); metaName(t, n) {
		case "robots", "x-robots-tag":
			if forbidsAI(content) {
				return true
			}
		case "tdm-reservation":
			if reserves(content) {
				return true
			}
		}
	}
	return false
}

func metaName(t *tree.Tree, n tree.Node) string {
	for _, attr := range []string{"name", "property", "http-equiv"} {
		if name := strings.TrimSpace(t.Attr(n, attr)); name != "" {
			return strings.ToLower(name)
		}
	}
	return ""
}

// forbidsAI also heeds a directive that is addressed to one robot, as in "somebot: noai".
func forbidsAI(directives string) bool {
	for word := range strings.FieldsFuncSeq(directives, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if strings.EqualFold(word, "noai") || strings.EqualFold(word, "noimageai") {
			return true
		}
	}
	return false
}

// reserves takes a list, as a server and its proxy may both send the header.
func reserves(values string) bool {
	for value := range strings.SplitSeq(values, ",") {
		if strings.TrimSpace(value) == "1" {
			return true
		}
	}
	return false
}
