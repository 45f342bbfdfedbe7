package synth

import (
	"fmt"
	"html"
	"strings"
)

// A body is an author's own words, as text and as markup.
type body struct {
	text, html string
	// lead is the first sentence, which is what others quote.
	lead string
}

func (f *Forum) body(postID int) body {
	r := newRandom(f.Seed, ofText, postID)
	lead := f.words.sentence(&r)
	texts, markups := []string{lead}, []string{html.EscapeString(lead)}
	if !r.oneIn(4) {
		text, markup := f.decorated(&r)
		texts[0] += f.words.space + text
		markups[0] += f.words.space + markup
	}
	for range r.skewed(4) {
		text, markup := f.decorated(&r)
		texts, markups = append(texts, text), append(markups, markup)
	}
	b := body{lead: lead, text: strings.Join(texts, "\n\n"), html: "<p>" + strings.Join(markups, "</p>\n<p>") + "</p>"}
	if f.Layout == "table" {
		b.html = strings.Join(markups, "<br>\n<br>\n")
	}
	if r.oneIn(30) {
		code := fmt.Sprintf("if level < %d && ready {\n    start(%q)\n}", r.below(100), brand(&r))
		b.text += "\n\n" + code
		b.html += "<pre><code>" + html.EscapeString(code) + "</code></pre>"
	}
	return b
}

// decorated returns a paragraph that may have emphasis, a link or an emoji.
func (f *Forum) decorated(r *random) (text, markup string) {
	text = f.words.paragraph(r)
	markup = html.EscapeString(text)
	switch r.below(12) {
	case 0:
		stressed := f.words.sentence(r)
		return text + f.words.space + stressed, markup + f.words.space + "<b>" + html.EscapeString(stressed) + "</b>"
	case 1:
		name := brand(r)
		return text + " " + name, fmt.Sprintf(`%s <a href="https://%s.example/" rel="nofollow">%s</a>`, markup, strings.ToLower(name), name)
	case 2:
		emoji := " " + pick(r, []string{"🙂", "👍", "🔧", "🎉"})
		return text + emoji, markup + emoji
	}
	return text, markup
}
