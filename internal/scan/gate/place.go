package gate

import "bytes"

// A place is where in a page a sign's phrases count. It is judged from the few
// bytes around a phrase, with no parsing, and so is only nearly always right.
type place int

const (
	inURL    place = iota // the page's own address
	anywhere              // but in styles, drawings and most scripts
	inName                // a class or id
	inLink                // an href
	inText
	asLabel // a short text or attribute, such as a button's
	inTitle // the <title>
)

var placeNames = []string{"url", "anywhere", "name", "link", "text", "label", "title"}

const (
	// lookBack is how far before a phrase the start of its attribute or text may be.
	lookBack = 200
	// A label has at most this many other bytes before and after its phrase, white
	// space aside: enough for "[12 replies]" or "Joined: 14 March 2019".
	labelLead, labelTail = 10, 24
)

// holds reports whether the phrase body[start:end] is in the place.
func (p place) holds(body []byte, start, end int) bool {
	before := body[max(start-lookBack, 0):start]
	switch p {
	case inName:
		attribute := attributeOf(body[max(start-lookBack, 0) : start+1])
		return hasSuffix(attribute, "class") || hasSuffix(attribute, "id") || hasSuffix(attribute, "name")
	case inLink:
		return hasSuffix(attributeOf(body[max(start-lookBack, 0):start+1]), "href")
	case inText:
		open := lastOf(before, '<', '>')
		return open >= 0 && before[open] == '>'
	case asLabel:
		if c := body[end-1]; c == '<' || c == '"' { // the phrase includes the label's end
			end--
		}
		return startsLabel(before) && endsLabel(body[end:])
	case inTitle:
		open := bytes.LastIndexByte(before, '<')
		return open >= 0 && hasPrefix(before[open:], "<title")
	}
	return true
}

// attributeOf returns the tag up to the name of the attribute whose value is
// open at the end of before, or nil.
func attributeOf(before []byte) []byte {
	for i := len(before) - 1; i > 0; i-- {
		switch c := before[i]; {
		case c == '<' || c == '>':
			return nil
		case c == '"' || c == '\'':
			if before[i-1] != '=' {
				return nil
			}
			return bytes.TrimSuffix(before[:i-1], []byte(" "))
		case c == '=' && (hasSuffix(before[:i], " class") || hasSuffix(before[:i], " id") || hasSuffix(before[:i], " href")) &&
			bytes.IndexByte(before[i:], ' ') < 0: // a value with no quotes
			return before[:i]
		}
	}
	return nil
}

func startsLabel(before []byte) bool {
	lead := 0
	for i := len(before) - 1; i > 0 && lead <= labelLead; i-- {
		switch c := before[i]; {
		case c == '>', c == '|', c == ';', c == '\n' && lead == 0:
			return true
		case c == '"' || c == '\'':
			name := before[:i]
			return hasSuffix(name, "title=") || hasSuffix(name, "alt=") || hasSuffix(name, "value=") || hasSuffix(name, "label=")
		case isLetter(c):
			return false
		case c > ' ':
			lead++
		}
	}
	return false
}

func endsLabel(after []byte) bool {
	if len(after) > 0 && isLetter(after[0]) {
		return false
	}
	tail := 0
	for _, c := range after[:min(len(after), lookBack)] {
		if c == '<' || c == '"' || c == '\'' || c == '|' || c == '\n' {
			return true
		}
		if c > ' ' {
			if tail++; tail > labelTail {
				return false
			}
		}
	}
	return false
}

func lastOf(text []byte, a, b byte) int {
	i := len(text) - 1
	for i >= 0 && text[i] != a && text[i] != b {
		i--
	}
	return i
}

func hasSuffix(text []byte, word string) bool {
	return len(text) >= len(word) && hasPrefix(text[len(text)-len(word):], word)
}
