package urls

import (
	"strings"

	"github.com/threadmill/threadmill/internal/text/words"
)

var postWords = words.SetOf("url.post")

// PostIDIn returns the part of an element's id, or of a fragment, that may be
// the forum's id for a post: 833 in "p833" or "msg_833_body", x7k2q in "c_x7k2q".
func PostIDIn(name string) string {
	found := ""
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '_' || r == ':' || r == '.' }) {
		switch afterLabel := part[lettersAt(part, 0):]; {
		case afterLabel == "":
		case isNumber(afterLabel):
			found = afterLabel
		case isAlphanumericID(part):
			found = part
		default:
			return ""
		}
	}
	return found
}

func isAlphanumericID(text string) bool {
	const shortest, longest = 5, 40
	for i := range len(text) {
		if !isLetter(text[i]) && !isDigit(text[i]) {
			return false
		}
	}
	return len(text) >= shortest && len(text) <= longest
}

// PostIDInLink returns the id of the post that a link leads to, or "".
func PostIDInLink(href string) string {
	address, fragment, _ := strings.Cut(href, "#")
	if id := PostIDIn(fragment); id != "" {
		return id
	}
	// The id follows a word for a post, directly or as in "/goto/post?id=833".
	expectsID, namesPost := false, false
	for word := range strings.FieldsFuncSeq(address, isURLSeparator) {
		if expectsID && isNumber(word) {
			return word
		}
		isPostWord := postWords.HasFolded(word)
		expectsID = isPostWord || namesPost && word == "id"
		namesPost = namesPost || isPostWord
	}
	return ""
}

func isURLSeparator(r rune) bool {
	return r == '/' || r == '?' || r == '&' || r == ';' || r == '=' || r == '-' || r == '.'
}
