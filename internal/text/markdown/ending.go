package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// CutEnding returns a document's Markdown without the lines that end its plain
// text, but with any quotes among and after them. Own is the rest of that text,
// and stands in if the lines are not found.
func CutEnding(markdown, own, ending string) string {
	lines := splitLines(markdown)
	for _, keepQuotes := range [...]bool{true, false} {
		if start, found := endingStart(lines, ending, keepQuotes); found {
			return withoutLines(markdown, lines, start, keepQuotes)
		}
	}
	return Document{Text: own}.String()
}

// A line is a line of Markdown as this package writes it.
type line struct {
	text string
	at   int
	// fence is the line that would close the code in which this one stands.
	fence   string
	isFence bool
}

func (l line) isQuoted() bool { return l.fence == "" && strings.HasPrefix(l.text, ">") }

// unprefixed returns the line without the marks of quotes and items.
func (l line) unprefixed() string { return strings.TrimLeft(l.text, "> -.0123456789") }

func splitLines(markdown string) (lines []line) {
	at, ticks, closer := 0, "", ""
	for text := range strings.SplitSeq(markdown, "\n") {
		l := line{text: text, at: at, fence: closer}
		switch rest := l.unprefixed(); {
		case ticks == "" && strings.HasPrefix(rest, "```") && !strings.Contains(strings.TrimLeft(rest, "`"), "`"):
			ticks, l.isFence = rest[:strings.LastIndexByte(rest, '`')+1], true
			closer = strings.Map(func(r rune) rune {
				if r == '>' {
					return r
				}
				return ' '
			}, text[:len(text)-len(rest)]) + ticks
		case ticks != "" && rest == ticks:
			ticks, closer, l.isFence = "", "", true
		}
		if strings.HasPrefix(l.fence, ">") {
			l.fence = "" // code in a quote goes or stays with the quote
		}
		lines, at = append(lines, l), at+len(text)+1
	}
	return lines
}

// unread matches what a line has and its plain text lacks.
var unread = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[?!\[(?:\\.|[^\\\]])*\]\([^ )]*\)|\]\([a-z]+:[^ )]*\)|</?su[bp]>|<br>|^[> ]*(?:---$|(?:\| --- )+\|$)`)
})

// Shown returns Markdown without its tags, its pictures and the addresses of its links.
func Shown(markdown string) string { return unread().ReplaceAllString(markdown, "") }

// shown returns what a reader sees of a line, with some signs of Markdown still in it.
func (l line) shown() string {
	switch {
	case l.isFence:
		return ""
	case l.fence != "":
		return strings.TrimSpace(l.text)
	case !strings.ContainsAny(l.text, "]<-"):
		return strings.Trim(l.text, "> ")
	}
	if shown := Shown(l.text); strings.Contains(shown, `\`) || strings.Trim(shown, "> *|-") != "" {
		return shown
	}
	return ""
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, text)
}

// endingStart pairs the lines from the last up, by their letters.
func endingStart(lines []line, ending string, keepQuotes bool) (start int, found bool) {
	start = len(lines)
	for _, want := range slices.Backward(strings.Split(ending, "\n")) {
		if strings.TrimSpace(want) == "" {
			continue
		}
		for start--; start >= 0 && (keepQuotes && lines[start].isQuoted() || lines[start].shown() == ""); {
			start--
		}
		if start < 0 || letters(lines[start].shown()) != letters(want) {
			return 0, false
		}
	}
	return start, start < len(lines)
}

func withoutLines(markdown string, lines []line, start int, keepQuotes bool) string {
	// The rule or the fence that opens the ending goes with it.
	for start > 0 && (strings.Trim(lines[start-1].text, "> ") == "" || lines[start-1].text == "---" || lines[start-1].isFence && lines[start].fence != "") {
		start--
	}
	kept := []byte(strings.TrimRight(markdown[:lines[start].at], " \n"))
	if fence := lines[start].fence; fence != "" {
		kept = append(kept, "\n"+fence...)
	}
	for i := start; i < len(lines) && keepQuotes; i++ {
		if !lines[i].isQuoted() {
			continue
		}
		if i == start || !lines[i-1].isQuoted() {
			kept = append(kept, '\n')
		}
		kept = append(kept, "\n"+lines[i].text...)
	}
	return string(kept)
}
