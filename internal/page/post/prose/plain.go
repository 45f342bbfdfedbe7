package prose

import (
	"cmp"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/signature"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/markdown"
)

// finish sets apart what only the text marks: a signature under a rule, an edit
// notice, and what is quoted as in mail.
func (w *walker) finish() Body {
	whole := w.out.String()
	reply, original := w.cutOriginal(w.withoutSeparators(whole))
	w.Text = w.withoutEditNotice(reply)
	if own, signed, found := signature.Cut(w.Text); found && w.Signature == "" {
		w.Text, w.Signature = w.withoutEditNotice(own), signed
	}
	text, start := w.Text, w.out.start()+strings.Index(whole, w.Text)
	var quoted []markdown.Mark
	if strings.Contains(text, ">") || strings.Contains(text, "＞") || w.namedParent {
		quoted = w.splitMailQuotes()
	}
	w.Markdown = w.out.document(text, start, quoted).String()
	if original != nil {
		w.addOriginal(*original)
	}
	return w.Body
}

// withoutSeparators drops the colon or the dash that joins the words to a byline on their line.
func (w *walker) withoutSeparators(text string) string {
	if rest, found := strings.CutPrefix(text, ": "); w.bylineFirst && found {
		text = rest
	} else if w.bylineFirst {
		text = strings.TrimPrefix(text, "：")
	}
	if at := strings.LastIndexByte(text, ' '); at > 0 && w.bylineAt == len(w.out.text) && strings.Trim(text[at:], " -–—·•|") == "" {
		return text[:at]
	}
	return text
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

// splitMailQuotes returns marks for the lines that it takes out of the text.
func (w *walker) splitMailQuotes() (marks []markdown.Mark) {
	var own []string
	lines := strings.Split(w.Text, "\n")
	starts := make([]int, len(lines)+1)
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line) + 1
	}
	for i := 0; i < len(lines); {
		var quoted []string
		start := i
		for ; i < len(lines) && w.isQuoted(lines[i]); i++ {
			quoted = append(quoted, strings.TrimLeft(withoutColons(lines[i]), quoteMarks+" "))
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
			leadIn := starts[max(0, start-(len(own)-last))]
			marks = append(marks, markdown.Mark{Kind: markdown.Omit, At: leadIn, N: starts[start] - 1 - leadIn})
			own = own[:last]
		} else if w.isPrompt(quoted) {
			own = append(own, lines[start:i]...)
			continue
		}
		for line, author := start, source.author; line < i; line, author = line+1, "" {
			prefix := lines[line][:len(lines[line])-len(quoted[line-start])]
			depth := strings.Count(prefix, ">") + strings.Count(prefix, "＞") + strings.Count(prefix, ":")
			marks = append(marks, markdown.Mark{Kind: markdown.QuotedLine, At: starts[line], N: depth, Value: author},
				markdown.Mark{Kind: markdown.Omit, At: starts[line], N: len(prefix)})
		}
		if text := strings.TrimSpace(strings.Join(quoted, "\n")); text != "" {
			w.Quotes = append(w.Quotes, forum.Quote{Author: source.author, Text: text})
		}
	}
	if len(own) < len(lines) {
		w.Text = strings.TrimSpace(strings.ReplaceAll(strings.Join(own, "\n"), "\n\n\n", "\n\n"))
	}
	return marks
}
