package mask

import (
	"fmt"
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/text/markdown"
)

// Filter returns a function that takes pointers to rows of the table package,
// and passes masked copies on to emit. The URLs of a forum's own pages stay as
// they are, since the tables join on them.
func Filter(emit func(row any) error) func(row any) error {
	return func(row any) error {
		switch row := row.(type) {
		case *table.Post:
			return emit(post(*row))
		case *table.Thread:
			t := *row
			each(&t.Title, &t.Author)
			return emit(&t)
		case *table.Board:
			b := *row
			each(&b.Name)
			return emit(&b)
		case *table.Flip:
			f := *row
			each(&f.Name)
			return emit(&f)
		case *table.Link:
			l := *row
			if each(&l.Anchor); l.Kind == string(forum.OtherLink) {
				each(&l.URL)
			}
			return emit(&l)
		case *table.Site:
			s := *row
			s.Warnings = all(s.Warnings)
			return emit(&s)
		case *table.Error:
			e := *row
			each(&e.Message)
			return emit(&e)
		case *table.Page, *table.Metric:
			return emit(row)
		}
		return fmt.Errorf("no rule says how to mask a %T", row)
	}
}

func post(p table.Post) *table.Post {
	texts := []string{p.Text}
	for _, quote := range p.Quotes {
		texts = append(texts, quote.Text)
	}
	each(&p.ThreadTitle, &p.Author, &p.AuthorURL, &p.AvatarURL, &p.PostedAtText, &p.Text, &p.Signature)
	p.Markdown, p.Links, p.HTML = Markdown(p.Markdown), all(p.Links), ""
	p.Quotes = slices.Clone(p.Quotes)
	for i := range p.Quotes {
		each(&p.Quotes[i].Author, &p.Quotes[i].Text)
	}
	if mayBeMasked := p.Text != texts[0] || len(p.Quotes) > 0; mayBeMasked && stillShows(p.Markdown, texts) {
		p.Markdown = plainMarkdown(&p)
	}
	return &p
}

// plainMarkdown writes a post's quotes and then its text, with no other structure.
func plainMarkdown(p *table.Post) string {
	document := markdown.Document{Text: p.Text}
	for _, quote := range p.Quotes {
		document.Marks = append(document.Marks, markdown.Mark{Kind: markdown.Quote, Value: quote.Author, Inner: &markdown.Document{Text: quote.Text}})
	}
	return document.String()
}

func each(texts ...*string) {
	for _, text := range texts {
		*text = Text(*text)
	}
}

func all(texts []string) (masked []string) {
	for _, text := range texts {
		masked = append(masked, Text(text))
	}
	return masked
}
