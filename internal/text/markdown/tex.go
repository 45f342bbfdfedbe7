package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A crawler runs no typesetter, so most formulas are still TeX between the
// delimiters that their author typed.

var texDelimiters = [...]struct {
	open, close string
	display     bool
}{{"$$", "$$", true}, {"$", "$", false}, {`\(`, `\)`, false}, {`\[`, `\]`, true}, {"[tex]", "[/tex]", true}, {"[itex]", "[/itex]", false},
	{"[math]", "[/math]", false}, {"[latex]", "[/latex]", false}}

// maxTeX is the longest typed formula, in bytes. It bounds the search for a closing delimiter.
const maxTeX = 2000

// undelimited returns TeX without the delimiters around it, and whether they display it.
func undelimited(source string) (tex string, display bool) {
	for _, d := range texDelimiters {
		if rest, found := strings.CutPrefix(source, d.open); found && len(rest) > len(d.close) && strings.HasSuffix(rest, d.close) {
			return strings.TrimSpace(strings.TrimPrefix(strings.TrimSuffix(rest, d.close), "latex ")), d.display
		}
	}
	return source, false
}

// cutTeX cuts a text around its first formula. Without one, before is the whole text.
func cutTeX(text string) (before, tex, after string, display bool) {
	for i := range len(text) {
		if c := text[i]; c != '$' && c != '\\' && c != '[' || i > 0 && text[i-1] == '\\' {
			continue
		}
		for _, d := range texDelimiters {
			rest, found := strings.CutPrefix(text[i:], d.open)
			if !found {
				continue
			}
			end := strings.Index(rest[:min(len(rest), maxTeX)], d.close)
			if end <= 0 {
				break
			}
			tex, after = rest[:end], rest[end+len(d.close):]
			if strings.TrimSpace(tex) != "" && (d.open[0] == '[' || IsMathematics(tex) && (d.open != "$" || standsApart(text[:i], tex, after))) {
				return text[:i], strings.Join(strings.Fields(tex), " "), after, d.display
			}
			break
		}
	}
	return text, "", "", false
}

// standsApart tells the dollars around a formula from those of prices and variables.
func standsApart(before, tex, after string) bool {
	isWord := func(r rune) bool { return r < utf8.RuneSelf && (r == '$' || isAlphanumeric(r)) }
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return !isWord(last) && !isWord(next) && !strings.Contains(tex, "\n") && !strings.HasSuffix(tex, `\`) && (strings.TrimSpace(tex) == tex || HasCommand(tex) && tex[0] == ' ')
}

// IsMathematics reports a text with the signs of TeX, or with letters or figures and no words.
func IsMathematics(tex string) bool {
	const wordLetters = 4
	letters, longest := 0, 0
	for _, r := range tex {
		if letters++; !unicode.IsLetter(r) {
			letters = 0
		}
		longest = max(longest, letters)
	}
	return HasCommand(tex) || strings.Contains(tex, "_{") || strings.Contains(tex, "^") && longest > 0 ||
		longest < wordLetters && strings.ContainsFunc(tex, isAlphanumeric) && (!unicode.IsDigit(rune(tex[0])) || !strings.Contains(tex, " ") || strings.ContainsAny(tex, "=+<>^"))
}

// HasCommand reports a text with something like "\frac" in it.
func HasCommand(text string) bool {
	for i := range len(text) - 2 {
		if text[i] == '\\' && unicode.IsLower(rune(text[i+1]|0x20)) && unicode.IsLower(rune(text[i+2])) {
			return true
		}
	}
	return false
}

// markupInTeX matches the start of a tag, of an autolink, of a link's address and of code.
var markupInTeX = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("<(?:[/!?]|[a-zA-Z][a-zA-Z0-9.+-]*[\\s/>:])|\\]\\(|\\\\*`")
})

// inert keeps a parser that knows no formulas from finding HTML or a link in one. TeX ignores the added spaces.
func inert(tex string) string {
	if !strings.ContainsAny(tex, "<]`") {
		return tex
	}
	return markupInTeX().ReplaceAllStringFunc(tex, func(found string) string {
		if strings.HasSuffix(found, "`") {
			return "\\`"
		}
		return found[:1] + " " + found[1:]
	})
}
