package urls

import "strings"

// PostIDIn returns the part of an element's id, or of a fragment, that may be
// the forum's id for a post: 833 in "p833" or "msg_833_body", x7k2q in "c_x7k2q".
func PostIDIn(name string) string {
	found := ""
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '_' || r == ':' || r == '.' }) {
		digits := strings.TrimLeftFunc(part, func(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' })
		switch {
		case digits == "":
		case isNumber(digits):
			found = digits
		case isWordOfID(part):
			found = part
		default:
			return ""
		}
	}
	return found
}

func isWordOfID(text string) bool {
	const shortest, longest = 5, 40
	return len(text) >= shortest && len(text) <= longest &&
		!strings.ContainsFunc(text, func(r rune) bool { return (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') })
}

// PostIDInLink returns the id of the post that a link leads to, or "".
func PostIDInLink(href string) string {
	address, fragment, _ := strings.Cut(href, "#")
	if id := PostIDIn(fragment); id != "" {
		return id
	}
	previous, namesPost := "", false
	for word := range strings.FieldsFuncSeq(address, isURLSeparator) {
		if isNumber(word) && (isPostWord(previous) || previous == "id" && namesPost) {
			return word
		}
		previous, namesPost = word, namesPost || isPostWord(word)
	}
	return ""
}

func isURLSeparator(r rune) bool {
	return r == '/' || r == '?' || r == '&' || r == ';' || r == '=' || r == '-' || r == '.'
}

func isPostWord(word string) bool {
	if word == "" || !strings.Contains("pmcPMC", word[:1]) {
		return false
	}
	switch strings.ToLower(word) {
	case "p", "pid", "post", "posts", "postid", "post_id", "msg", "message", "comment", "cid":
		return true
	}
	return false
}
