package byline

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// The longest user name. Forum software mostly stops at 25 to 50 characters.
const (
	MaxNameRunes = 50
	maxNameWords = 5
)

// linkReach is how many inline elements may stand between a link and its text.
const linkReach = 4

// LinkAround returns the link that n is, or lies just within, or tree.None.
func LinkAround(t *tree.Tree, n tree.Node) tree.Node {
	for range linkReach {
		if n <= tree.Root {
			break
		}
		if t.Tag(n) == atom.A && t.HasAttr(n, "href") {
			return n
		}
		n = t.Parent(n)
	}
	return tree.None
}

// LinkAt returns the link around an element, or else the first link with text in it.
func LinkAt(t *tree.Tree, n tree.Node) tree.Node {
	if link := LinkAround(t, n); link != tree.None {
		return link
	}
	for in := n; in < t.End(n); in++ {
		if t.IsText(in) && strings.TrimSpace(t.Data(in)) != "" {
			if link := LinkAround(t, t.Parent(in)); link > n {
				return link
			}
		}
	}
	return tree.None
}

// IsName reports whether a text could be a user's name.
func IsName(text string) bool {
	spaces := strings.Count(text, " ")
	isSentence := strings.ContainsAny(text, "。，？、") || spaces > 1 && strings.ContainsAny(text[len(text)-1:], "?!")
	return utf8.RuneCountInString(text) <= MaxNameRunes && spaces < maxNameWords && !isSentence &&
		(strings.ContainsFunc(text, unicode.IsLetter) || len(text) > 3 && text[0] != '#' && !strings.ContainsAny(text, " ,.:"))
}

// Name returns the user's name that an element shows, and the link to the
// user's page, or tree.None.
func Name(t *tree.Tree, n tree.Node, lang string) (string, tree.Node) {
	link := LinkAt(t, n)
	if link > n && (!urls.IsProfile(t.Attr(link, "href")) && t.Text(link) != t.Text(n) || saysInReply(t, n, link)) {
		if name := NameIn(cmp.Or(labelledLine(t, n), firstLine(t, n)), lang); name == "" || name != t.Text(link) || saysInReply(t, n, link) {
			return name, tree.None
		}
	}
	if link == tree.None {
		return NameIn(cmp.Or(labelledLine(t, n), firstLine(t, n)), lang), link
	}
	name := strings.TrimPrefix(firstLine(t, max(link, n)), "@")
	if utf8.RuneCountInString(name) > MaxNameRunes {
		return "", tree.None
	}
	return name, link
}

func saysInReply(t *tree.Tree, from, to tree.Node) bool {
	for n := from; n < to; n++ {
		if t.IsText(n) && strings.Contains(strings.TrimSpace(t.Data(n)), " ") && hints.SaysInReply(t.Data(n)) {
			return true
		}
	}
	return false
}

// TripcodeAfter returns the code such as "!Ep8pui8Vw2" that follows a name on an imageboard, or "".
// It begins with a space if the page shows one.
func TripcodeAfter(t *tree.Tree, name tree.Node) string {
	const reach = 4
	gap := ""
	for n := t.End(name); n < min(t.End(name)+reach, tree.Node(t.Len())) && !t.IsBlock(n); n++ {
		if !t.IsText(n) {
			continue
		}
		text := strings.TrimSpace(t.Data(n))
		if text != t.Data(n) && t.End(name) > name+1 {
			gap = " "
		}
		if text == "" {
			continue
		}
		if IsTripcode(text) {
			return gap + text
		}
		break
	}
	return ""
}

// IsTripcode reports whether a text is such a code.
func IsTripcode(text string) bool {
	const shortest, longest = 7, 18
	return len(text) >= shortest && len(text) <= longest && (text[0] == '!' || strings.HasPrefix(text, "◆")) && !strings.Contains(text, " ")
}

// labelledLine returns a line such as "Author: ann" that is not the element's first, or "".
func labelledLine(t *tree.Tree, n tree.Node) string {
	for child := range t.Children(n) {
		if t.Tag(child) != atom.Br {
			continue
		}
		line := ""
		for in := child + 1; in < t.End(n) && t.Tag(in) != atom.Br && !t.IsBlock(in); in++ {
			if t.IsText(in) {
				line += t.Data(in)
			}
		}
		if label, name, found := strings.Cut(hints.Collapse(line), ": "); found && name != "" && isAuthorLabel(label) {
			return label + ": " + name
		}
	}
	return ""
}

// isAuthorLabel reports "Author" or "Posted by". "From" alone more often labels a place.
func isAuthorLabel(label string) bool {
	says := hints.In(label)
	return authorLabels.HasFolded(label) || strings.Count(label, " ") == 1 && says.Has(hints.SaysBy) && says.Has(hints.SaysPosted)
}

var authorLabels = words.SetOf("label.author")

// firstLine returns the first line of an element's text that a reader sees,
// without the initial that stands in for a missing avatar.
func firstLine(t *tree.Tree, n tree.Node) string {
	line := ""
	blockEnd := t.End(n)
	for in := n + 1; in < t.End(n); in++ {
		switch {
		case (in >= blockEnd || t.Tag(in) == atom.Br || t.IsBlock(in)) && strings.TrimSpace(line) != "":
			return hints.Collapse(line)
		case isRankAfter(t, in, line):
			return hints.Collapse(line)
		case t.IsText(in):
			if line != "" && BeginsWithDate(t.Data(in)) {
				line += " " // only a style sheet sets it apart from the name
			}
			line += t.Data(in)
		case hints.IsMute(t, in) || hints.OfName(t.Attr(in, "class")).Has(hints.Hidden|hints.Avatar) && t.Text(in) != t.Text(n) || IsSubjectBeforeName(t, in, n):
			in = t.End(in) - 1
		case t.IsBlock(in):
			blockEnd = t.End(in)
		}
	}
	return hints.Collapse(line)
}

// IsSubjectBeforeName reports a subject that shares a box with an element which is called the author.
func IsSubjectBeforeName(t *tree.Tree, n, box tree.Node) bool {
	if class := hints.OfName(t.Attr(n, "class")); !class.Has(hints.Subject) || class.Has(hints.Author) {
		return false
	}
	for next := t.End(n); next < t.End(box); next++ {
		if !t.IsText(next) && hints.OfName(t.Attr(next, "class")).Has(hints.Author) {
			return true
		}
	}
	return false
}

// BeginsWithDate reports a text that opens with a date in digits.
func BeginsWithDate(text string) bool {
	if text == "" || text[0] < '0' || text[0] > '9' {
		return false
	}
	found := dates.Find(text, "")
	return len(found) > 0 && found[0].Start == 0
}

// isRankAfter reports a title or a badge that follows a name on its line.
func isRankAfter(t *tree.Tree, n tree.Node, line string) bool {
	if t.IsText(n) || strings.TrimSpace(line) == "" || hints.In(line).Has(hints.SaysBy|hints.SaysPosted|hints.SaysQuote) {
		return false
	}
	return t.Tag(n) == atom.Em || t.Tag(n) == atom.Small || t.Tag(n) == atom.Sup || hints.OfName(t.Attr(n, "class")).Has(hints.Rank)
}

// NameIn finds the name in a line such as "Posted by ann on 3 May 2020" or
// "ann wrote:". A line with no such words is a name as it stands.
func NameIn(line, lang string) string {
	parts := []string{line}
	if found := dates.Find(line, lang); len(found) > 0 {
		parts = []string{line[:found[0].Start], line[found[len(found)-1].End:]}
	}
	for _, part := range parts {
		if name := nameAmong(strings.Fields(part), len(parts) > 1); IsName(name) {
			return name
		}
	}
	return ""
}

func nameAmong(words []string, dated bool) string {
	for i, word := range words[:max(0, len(words)-1)] {
		// Short words such as "de" and "von" are also parts of names.
		leads := i == 0 || word == "by" || hints.In(words[i-1]).Has(hints.SaysPosted|hints.SaysWrote|hints.SaysQuote) || !hasWord(words[i-1]) || !strings.ContainsFunc(words[i-1], unicode.IsLetter)
		if leads && isWord(word, hints.SaysBy) && (i > 0 || dated || word[len(word)-1] == ':' || word == "by" || word == "By" || word == strings.ToLower(word)) {
			words = words[i+1:]
			break
		}
	}
	const filler = hints.SaysPosted | hints.SaysWrote | hints.SaysQuote
	for len(words) > 0 && (!hasWord(words[0]) || isWord(words[0], filler) || dated && isWord(words[0], hints.SaysOn)) {
		words = words[1:]
	}
	for i := 1; i < len(words); i++ {
		if !hasWord(words[i]) || isWord(words[i], filler) || words[i][0] == '(' || dated && isWord(words[i], hints.SaysOn) {
			if words = words[:i]; i > 1 && hints.IsAuxiliary(words[i-1]) {
				words = words[:i-1]
			}
		}
	}
	return strings.TrimPrefix(strings.TrimRight(strings.Join(words, " "), ":,："), "@")
}

func hasWord(text string) bool {
	return text[0] != '#' && strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// isWord reports whether a text is one word with the meaning, and not a name
// such as "posted_pete" that holds one.
func isWord(text string, meaning hints.Label) bool {
	return !strings.ContainsAny(text, "_-0123456789") && hints.In(text).Has(meaning)
}
