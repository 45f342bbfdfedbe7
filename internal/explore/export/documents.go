package export

import (
	"regexp"
	"strings"
	"sync"
)

// A document is a captured thread. It equals a row of the view in load.sql.
type document struct {
	ThreadID      string   `parquet:"thread_id"`
	Site          string   `parquet:"site"`
	BoardID       string   `parquet:"board_id,optional"`
	Board         string   `parquet:"board,optional"`
	URL           string   `parquet:"url,optional"`
	Title         string   `parquet:"title,optional"`
	Lang          string   `parquet:"lang,optional"`
	Posts         int64    `parquet:"posts"`
	Authors       int64    `parquet:"authors"`
	FirstPostedAt *int64   `parquet:"first_posted_at,timestamp(microsecond:local)"`
	LastPostedAt  *int64   `parquet:"last_posted_at,timestamp(microsecond:local)"`
	Confidence    float64  `parquet:"confidence"`
	HasOpening    bool     `parquet:"has_opening"`
	Complete      *bool    `parquet:"complete"`
	Text          string   `parquet:"text,optional"`
	Markdown      string   `parquet:"markdown,optional"`
	License       string   `parquet:"license,optional"`
	OptOut        *bool    `parquet:"opt_out"`
	Fingerprint   string   `parquet:"fingerprint,optional"`
	Quality       *float64 `parquet:"quality"`
}

func (s *Selection) documents(yield func(document, error) bool) {
	for thread, err := range s.capturedThreads {
		if !yield(newDocument(thread), err) {
			return
		}
	}
}

func newDocument(t capturedThread) document {
	d := document{
		ThreadID: t.ThreadID, Site: t.Site, BoardID: t.BoardID, Board: t.board, URL: t.URL, Title: t.Title,
		Lang: t.Lang, Posts: int64(len(t.posts)), HasOpening: t.HasOpening, Complete: t.Complete,
		Markdown: markdownOf(t), License: t.License, OptOut: t.OptOut, Fingerprint: t.Fingerprint, Quality: t.forum.Quality,
	}
	authors := map[string]bool{}
	var texts []string
	for _, p := range t.posts {
		if p.Author != "" {
			authors[p.Author] = true
		}
		if p.Text != "" {
			texts = append(texts, p.Text)
		}
		if p.PostedAt != nil && (d.FirstPostedAt == nil || *p.PostedAt < *d.FirstPostedAt) {
			d.FirstPostedAt = p.PostedAt
		}
		if p.PostedAt != nil && (d.LastPostedAt == nil || *p.PostedAt > *d.LastPostedAt) {
			d.LastPostedAt = p.PostedAt
		}
		d.Confidence += p.Confidence
	}
	d.Authors, d.Text = int64(len(authors)), strings.Join(texts, "\n\n")
	d.Confidence /= float64(len(t.posts))
	return d
}

// markdownOf sets each post under its author, or under a rule if it has none.
func markdownOf(t capturedThread) string {
	var blocks []string
	for _, p := range t.posts {
		switch {
		case p.Markdown == "":
		case p.Author == "":
			blocks = append(blocks, "***", p.Markdown)
		default:
			blocks = append(blocks, "## "+markdownLiteral(p.Author), p.Markdown)
		}
	}
	if len(blocks) > 0 && t.Title != "" {
		blocks[0] = "# " + markdownLiteral(t.Title) + "\n\n" + blocks[0]
	}
	return strings.Join(blocks, "\n\n")
}

var literalRegexes = sync.OnceValue(func() [3]*regexp.Regexp {
	return [...]*regexp.Regexp{
		regexp.MustCompile(`\s+`),
		regexp.MustCompile(`[\\\x60*_\[\]<~$]|&#?\w+;|#+ ?$`),
		regexp.MustCompile(`([\pL\pN])\\_([\pL\pN])`), // within a word, _ is no emphasis
	}
})

// markdownLiteral is the macro markdown_literal of load.sql.
func markdownLiteral(line string) string {
	for i, with := range []string{" ", `\$0`, "${1}_$2"} {
		line = literalRegexes()[i].ReplaceAllString(line, with)
	}
	return line
}
