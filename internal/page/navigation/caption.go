package navigation

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/tree"
)

// This file takes from a title what the software has added to the author's words.

// withoutCaption removes words such as "Thread:": those that call it a thread,
// and any that the <title> does without.
func (p *Page) withoutCaption(title string) string {
	const maxCaptionWords = 2
	at := strings.IndexAny(title, ":：")
	if at <= 0 {
		return title
	}
	_, size := utf8.DecodeRuneInString(title[at:])
	caption, rest := strings.Fields(title[:at]), strings.TrimSpace(title[at+size:])
	if len(caption) == 0 || len(caption) > maxCaptionWords || rest == "" {
		return title
	}
	inTitle := strings.Contains(p.head.title, title[:at+size])
	namesThread := meaningOf(caption[len(caption)-1]).is(threadsWord) && (len(caption) == 1 && !p.showsTwice(title) || !inTitle)
	if namesThread || !inTitle && p.isTitlePart(rest) {
		return rest
	}
	return title
}

// showsTwice reports a text that the body repeats, as a crumb or a post's subject repeats a title but not its caption.
func (p *Page) showsTwice(text string) bool {
	count := 0
	for n := p.body(); n < p.titleEnd(); n++ {
		if p.visibleText(n) == text {
			count++
		}
	}
	return count > 1
}

// withoutBadges removes the labels that stand with a title in its heading, each in an element of its own.
func (p *Page) withoutBadges(title string) string {
	for n := p.body(); n < p.titleEnd(); n++ {
		if p.IsText(n) || p.End(n)-n < 4 || p.End(n)-n > titleReach || headingRanks(p.Tag(n)) == 0 && !hints.Of(p.Tree, n).Has(hints.Heading) {
			continue
		}
		if own, badged := p.textBesideBadges(n); badged && len(own) < len(title) && hasLetter(own) && strings.Contains(title, own) &&
			strings.Contains(lettersOf(p.Text(n)), lettersOf(title)) {
			return own
		}
	}
	return title
}

func lettersOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !isAlphanumeric(r) }), "")
}

// textBesideBadges returns a heading's text without the badges at its ends, and whether it has any.
func (p *Page) textBesideBadges(heading tree.Node) (string, bool) {
	parts := slices.DeleteFunc(slices.Collect(p.Children(heading)), func(n tree.Node) bool { return p.Text(n) == "" })
	if len(parts) == 1 && !p.IsText(parts[0]) {
		return p.textBesideBadges(parts[0])
	}
	own := parts
	for len(own) > 1 && (p.isNamedBadge(own[0]) || p.standsAsBadge(own[0], p.Text(own[1]))) {
		own = own[1:]
	}
	for len(own) > 1 && p.isNamedBadge(own[len(own)-1]) {
		own = own[:len(own)-1]
	}
	if len(own) == len(parts) {
		return "", false
	}
	var text strings.Builder
	for n := own[0]; n < p.End(own[len(own)-1]); n++ {
		if p.IsText(n) {
			text.WriteString(p.Data(n))
		}
	}
	return strings.TrimLeft(tidy(text.String()), ":-–| "), true
}

func (p *Page) mayBeBadge(n tree.Node) bool {
	const maxWords, maxRunes = 3, 24
	text := p.Text(n)
	return !p.IsText(n) && strings.Count(text, " ") < maxWords && utf8.RuneCountInString(text) <= maxRunes
}

func (p *Page) isNamedBadge(n tree.Node) bool {
	if !p.mayBeBadge(n) {
		return false
	}
	class := hints.Of(p.Tree, n)
	return class.Has(hints.Prefix) || class.Has(hints.Rank) && !class.Has(hints.Heading)
}

// standsAsBadge reports a styled word or a link before a longer text that begins
// anew. A word that a search has marked is followed by the rest of its sentence.
func (p *Page) standsAsBadge(n tree.Node, next string) bool {
	if !p.mayBeBadge(n) || len(next) <= len(p.Text(n)) || !hasLetter(p.Text(n)) || hints.Of(p.Tree, n).Has(hints.Heading|hints.Highlight) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(next)
	isStyled := p.HasAttr(n, "class") || p.HasAttr(n, "style") || p.Tag(n) == atom.A || p.Tag(n) == atom.Font
	return isStyled && unicode.IsUpper(first) || strings.ContainsAny(p.Text(n), "[【") && isAlphanumeric(first)
}

// titleSeparators part a <title>, the surest first.
var titleSeparators = []string{" | ", " • ", " :: ", " – ", " — ", " - ", " / ", " » ", " · ", " « ", " › ", " ‹ ", " > ", " < ", " ~ ", "｜", "|"}

// ownPart returns what is left of a <title> without the names of the site and the board.
func (s *titleSearch) ownPart(declared string) string {
	names := append(slices.Clone(s.siteNames), s.head.siteName)
	for _, link := range s.linksIn(Span{End: s.contentStart()}) {
		if s.isTitlePart(link.Anchor) && s.leadsElsewhere(link, link.Anchor) && !s.isSlugOf(link.Anchor) {
			names = append(names, link.Anchor)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(b) - len(a) })
	parts, cuts, separators := []string{stripPageNumber(declared)}, 0, titleSeparators
	for _, name := range names {
		for i, part := range parts {
			if before, after, separator := cutName(part, name); separator != "" {
				parts, cuts, separators = slices.Replace(parts, i, i+1, before, after), cuts+1, []string{separator}
				break
			}
		}
	}
	own := longest(parts)
	// With both the site and the board gone, any other separator is the author's.
	if at := slices.IndexFunc(separators, func(separator string) bool { return strings.Contains(own, separator) }); at >= 0 && cuts < 2 {
		own = longest(strings.Split(own, separators[at]))
	}
	if own == "" {
		return declared
	}
	return strings.TrimSpace(own)
}

// cutName splits a title around a name that separators set apart, and returns one of them, or "".
func cutName(title, name string) (before, after, separator string) {
	isSeparator := func(r rune) bool {
		return strings.ContainsRune(" |｜•·・:：-–—－_/\\»«›‹<>~=→←", r)
	}
	for _, at := range [...]int{strings.LastIndex(title, name), strings.Index(title, name)} {
		if at < 0 || name == "" {
			break
		}
		before, after = strings.TrimRightFunc(title[:at], isSeparator), strings.TrimLeftFunc(title[at+len(name):], isSeparator)
		left, right := title[len(before):at], title[at+len(name):len(title)-len(after)]
		if (before == "" || strings.TrimSpace(left) != "") && (after == "" || strings.TrimSpace(right) != "") {
			return before, after, max(left, right)
		}
	}
	return "", "", ""
}

func longest(texts []string) string {
	return slices.MaxFunc(texts, func(a, b string) int { return len(a) - len(b) })
}
