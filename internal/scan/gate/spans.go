package gate

import "bytes"

// rawElements hold half of all bytes and say little about what a page is. The
// assembly knows them by their first three letters.
var rawElements = []string{"script", "style", "svg"}

// tagReach is how far past a "<" those letters can end.
const tagReach = len("/sty")

// A span is a stretch of a body.
type span struct{ from, to int }

// appendSpans adds the stretches of body that lie outside raw elements. JSON-LD
// counts as outside, and so does every script if readScripts is set.
func appendSpans(spans []span, body []byte, readScripts bool) []span {
	for from, at := 0, 0; ; {
		start, name := nextRawTag(body, at, 0)
		length := bytes.IndexByte(body[start:], '>')
		if length < 0 {
			return append(spans, span{from, len(body)})
		}
		tag, content := body[start:start+length], start+length
		if at = content; tag[length-1] == '/' {
			continue
		}
		at = endOfElement(body, content, name)
		if isRead := name == "script" && (readScripts || bytes.Contains(tag, []byte("ld+json"))); !isRead && at-content > blockSize {
			spans, from = append(spans, span{from, content}), at
		}
	}
}

// maxDrawing is how far a drawing's end tag is looked for. Unlike a script's, it
// may be missing from a page that still shows well.
const maxDrawing = 16 << 10

// endOfElement finds the end tag for name.
func endOfElement(body []byte, from int, name string) int {
	missing := len(body)
	if name == "svg" {
		body, missing = body[:min(from+maxDrawing, len(body))], from
	}
	for at := from; at < len(body); at++ {
		var found string
		if at, found = nextRawTag(body, at, 1); found == name {
			return at
		}
	}
	return missing
}

// nextRawTag finds the next start tag (slash 0) or end tag (slash 1) of a raw
// element, or else the end of body.
func nextRawTag(body []byte, at, slash int) (start int, name string) {
	for ; ; at++ {
		at += skipToTag(body[at:], slash)
		skip := bytes.IndexByte(body[at:], '<')
		if at += skip; skip < 0 || at+tagReach >= len(body) {
			return len(body), ""
		}
		if body[at+1+slash]|0x20 != 's' || slash == 1 && body[at+1] != '/' {
			continue
		}
		for _, name := range rawElements {
			if end := at + 1 + slash + len(name); hasPrefix(body[at+1+slash:], name) && end < len(body) && (body[end] <= ' ' || body[end] == '>') {
				return at, name
			}
		}
	}
}
