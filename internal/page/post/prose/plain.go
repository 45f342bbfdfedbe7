package prose

import (
	"cmp"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/signature"
	"github.com/threadmill/threadmill/internal/text/dates"
)

// splitPlainText sets apart what only the text marks: a signature under a
// rule, an edit notice, and lines quoted as in mail.
func (w *walker) splitPlainText() {
	w.Text = w.withoutEditNotice(w.Text)
	if own, signed, found := signature.Cut(w.Text); found && w.Signature == "" {
		w.Text, w.Signature = w.withoutEditNotice(own), signed
	}
	if strings.Contains(w.Text, ">") || strings.Contains(w.Text, "＞") {
		w.splitMailQuotes()
	}
}

func (w *walker) withoutEditNotice(text string) string {
	start := strings.LastIndexByte(text, '\n') + 1
	line := text[start:]
	if start == 0 || len(line) > maxHeader || !hints.In(line).Has(hints.SaysEdited) {
		return text
	}
	for _, date := range dates.Find(line, w.Lang) {
		// An author's own "Edit, 3 May 2020: ..." goes on to say something.
		if date.HasTime || len(line) < maxHeader/3 && !strings.Contains(line[date.End:], ":") {
			return strings.TrimSpace(text[:start])
		}
	}
	return text
}

func (w *walker) splitMailQuotes() {
	var own []string
	lines := strings.Split(w.Text, "\n")
	for i := 0; i < len(lines); {
		var quoted []string
		start := i
		for ; i < len(lines) && w.isQuoted(lines[i]); i++ {
			quoted = append(quoted, strings.TrimLeft(lines[i], quoteMarks+" "))
		}
		if quoted == nil {
			w.ReplyTo = cmp.Or(w.ReplyTo, reference(lines[i]))
			own, i = append(own, lines[i]), i+1
			continue
		}
		last := len(own) - 1
		for last > 0 && strings.Trim(own[last], "- ") == "" {
			last--
		}
		var source attribution
		if last >= 0 && w.isLeadIn(own[last]) {
			source.readLine(own[last], w.Lang)
			own = own[:last]
		} else if w.isPrompt(quoted) {
			own = append(own, lines[start:i]...)
			continue
		}
		if text := strings.TrimSpace(strings.Join(quoted, "\n")); text != "" {
			w.Quotes = append(w.Quotes, forum.Quote{Author: source.author, Text: text})
		}
	}
	if len(own) < len(lines) {
		w.Text = strings.TrimSpace(strings.ReplaceAll(strings.Join(own, "\n"), "\n\n\n", "\n\n"))
	}
}
