package synth

import (
	"embed"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

//go:embed words
var wordFiles embed.FS

// A language is a small grammar. Each line of its file reads
// "name: one | another", and {name} in an alternative stands for one of that
// rule's. {brand} and {number} are built in.
type language struct {
	rules map[string][]string
	// space parts sentences; scripts without spaces have none.
	space string
}

var languages = sync.OnceValue(func() map[string]*language {
	all := map[string]*language{}
	for _, code := range Languages {
		data, err := wordFiles.ReadFile("words/" + code + ".txt")
		if err != nil {
			panic(err) // the files are embedded
		}
		l := &language{rules: map[string][]string{}, space: " "}
		if code == "ja" || code == "zh" {
			l.space = ""
		}
		for line := range strings.Lines(string(data)) {
			if name, alternatives, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
				l.rules[name] = append(l.rules[name], strings.Split(alternatives, " | ")...)
			}
		}
		all[code] = l
	}
	return all
})

// label returns a fixed word of the site's furniture.
func (l *language) label(name string) string { return l.rules[name][0] }

func (l *language) expand(rule string, r *random) string {
	var text strings.Builder
	l.write(&text, rule, r)
	return text.String()
}

func (l *language) write(text *strings.Builder, rule string, r *random) {
	switch rule {
	case "brand":
		text.WriteString(brand(r))
		return
	case "number":
		text.WriteString(itoa(5 + r.skewed(90)))
		return
	}
	for rest := pick(r, l.rules[rule]); rest != ""; {
		literal, after, found := strings.Cut(rest, "{")
		text.WriteString(literal)
		if !found {
			return
		}
		rule, rest, _ = strings.Cut(after, "}")
		l.write(text, rule, r)
	}
}

func (l *language) sentence(r *random) string { return capitalize(l.expand("sentence", r)) }

func (l *language) paragraph(r *random) string {
	sentences := make([]string, 1+r.skewed(5))
	for i := range sentences {
		sentences[i] = l.sentence(r)
	}
	return strings.Join(sentences, l.space)
}

// format is Time.Format, with MONTH for the language's name of the month.
func (l *language) format(t time.Time, layout string) string {
	months := l.rules["months"]
	if months == nil {
		return t.Format(layout) // the language numbers them
	}
	return strings.Replace(t.Format(layout), "MONTH", months[t.Month()-1], 1)
}

func capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// slug keeps the ASCII words of a title, as many forums do.
func slug(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	if len(words) == 0 {
		return "general"
	}
	return strings.Join(words[:min(len(words), 6)], "-")
}
