package message

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Media is what a Content-Type says about a body.
type Media int

// The media that are told apart.
const (
	Other    Media = iota
	HTML           // or XHTML
	Text           // text/plain
	Unstated       // the body must tell
)

// MediaOf classifies the value of a Content-Type field.
func MediaOf(contentType []byte) Media {
	name := bytes.TrimLeft(contentType, `"'`)
	if end := bytes.IndexAny(name, "; ,\"'\r\n\t"); end >= 0 {
		name = name[:end]
	}
	switch {
	case Is(name, "text/html"), Is(name, "application/xhtml+xml"), Is(name, "application/vnd.wap.xhtml+xml"):
		return HTML
	case Is(name, "text/plain"):
		return Text
	case bytes.IndexByte(name, '/') < 0, Is(name, "*/*"), Is(name, "unknown/unknown"), Is(name, "application/unknown"):
		return Unstated
	}
	return Other
}

// sniffSize is how far into a body its kind must show.
const sniffSize = 4096

var documentTags = []string{"!doctype html", "html", "head", "body"}

// LooksLikeHTML reports whether a body of unknown type is a page or a part of one.
func LooksLikeHTML(body []byte) bool {
	head, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), body[:min(len(body), sniffSize)]) // cannot fail
	head = bytes.TrimSpace(head)
	if len(head) == 0 || head[0] == '{' || head[0] == '[' || !looksLikeText(head) { // JSON may quote a page
		return false
	}
	if startsWithElement(head) {
		return true
	}
	commented := HasPrefix(head, "<!--")
	for at, c := range head {
		if c == '<' && (startsWithTag(head[at:], documentTags) || commented && startsWithElement(head[at:])) {
			return true
		}
	}
	return false
}

func startsWithTag(text []byte, names []string) bool {
	return text[0] == '<' && slices.ContainsFunc(names, func(name string) bool {
		end := 1 + len(name)
		return end < len(text) && Is(text[1:end], name) && (text[end] <= ' ' || text[end] == '>' || text[end] == '/')
	})
}

// startsWithElement goes by HTML's vocabulary, less the names that start XML files.
func startsWithElement(text []byte) bool {
	end := bytes.IndexAny(text, " \t\r\n/>")
	if text[0] != '<' || end < 0 {
		return false
	}
	name := atom.Lookup(bytes.ToLower(text[1:end]))
	return name != 0 && name != atom.Svg && name != atom.Math
}

func hasUTF16Mark(text []byte) bool {
	return bytes.HasPrefix(text, []byte{0xff, 0xfe}) || bytes.HasPrefix(text, []byte{0xfe, 0xff})
}

// looksLikeText tells text in any charset from compressed data, in which one
// byte in ten is a control character.
func looksLikeText(body []byte) bool {
	const sample, escape = 256, 0x1b
	return hasUTF16Mark(body) || !slices.ContainsFunc(body[:min(len(body), sample)], func(c byte) bool {
		return c < '\t' || c > '\r' && c < ' ' && c != escape
	})
}

// EndsAsPage reports whether body has the end tag of a whole page near its end.
func EndsAsPage(body []byte) bool {
	return bytes.Contains(bytes.ToLower(body[max(len(body)-sniffSize, 0):]), []byte("</html"))
}
