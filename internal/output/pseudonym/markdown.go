package pseudonym

import (
	"regexp"
	"strings"
	"sync"

	"github.com/threadmill/threadmill/internal/output/table"
)

// destination matches the address and title of a Markdown link or image.
var destination = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\]\(<?([a-zA-Z][\w+.-]*:(?:\\.|[^\s\\()<>]|\([^\s()]*\))*)>?(?: "(?:\\.|[^"\\])*")?\)`)
})

// markdown returns a post's Markdown with no more of its users in it than its
// text and quotes have, or else "". It takes the post with its names still in it.
func (f *siteFilter) markdown(p *table.Post) string {
	if p.Markdown == "" {
		return ""
	}
	names, written := []string{p.Author}, p.Text
	for _, quote := range p.Quotes {
		names, written = append(names, quote.Author), written+"\n"+quote.Text
	}
	clean := destination().ReplaceAllStringFunc(p.Markdown, func(found string) string {
		if link := destination().FindStringSubmatch(found)[1]; f.mayPointToUser(strings.ReplaceAll(link, `\`, ""), names...) {
			return "]()"
		}
		return found
	})
	writtenWords, cleanWords := spacedWords(written), spacedWords(clean)
	isAdded := func(text string) bool {
		return mentions(cleanWords, text) && strings.Count(cleanWords, spacedWords(text)) > strings.Count(writtenWords, spacedWords(text))
	}
	for _, name := range names {
		if isAdded(name) {
			clean = inQuotes(clean, name, f.name(name))
			if cleanWords = spacedWords(clean); isAdded(name) {
				return ""
			}
		}
	}
	if isAdded(p.Signature) {
		return ""
	}
	return clean
}

// inQuotes replaces a name in the lines of quotes, where it heads them.
func inQuotes(markdown, name, pseudonym string) string {
	const gap = `[^\pL\pN]`
	spelling := regexp.MustCompile(`(?i)(` + gap + `)` + strings.Join(strings.Fields(spacedWords(name)), gap+`+`) + `(` + gap + `|$)`)
	var replaced strings.Builder
	for line := range strings.Lines(markdown) {
		if strings.HasPrefix(strings.TrimLeft(line, " -*+.0123456789"), ">") {
			line = spelling.ReplaceAllString(line, "${1}"+pseudonym+"${2}")
		}
		replaced.WriteString(line)
	}
	return replaced.String()
}
