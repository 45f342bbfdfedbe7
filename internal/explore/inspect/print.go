package inspect

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// maxShownRunes keeps a post to about two lines of a terminal.
const maxShownRunes = 160

// A printer writes labelled lines. Text from a page passes through line, which
// keeps control characters away from the terminal.
type printer struct{ *bufio.Writer }

func (p printer) line(label, format string, args ...any) {
	text := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...))
	fmt.Fprintf(p, "  %-11s %s\n", label, text)
}

func (p printer) heading(format string, args ...any) { fmt.Fprintf(p, "\n"+format+"\n", args...) }

// Print writes the explanation for a person to read. Long texts are cut short.
func (e *Explanation) Print(w io.Writer) error {
	p := printer{bufio.NewWriter(w)}
	fmt.Fprintln(p, "Page")
	e.printPage(p)
	e.printVerdicts(p)
	e.printModel(p)
	printPosts(p, e.Page.Posts)
	printLists(p, &e.Page)
	if len(e.Candidates) > 0 && e.Page.Type != forum.IndexPage && e.Page.Type != forum.EntryPage {
		p.heading("Candidates for posts, from this page alone")
		for _, candidate := range e.Candidates {
			p.line("", "%s", candidate)
		}
	}
	return p.Flush()
}

func (e *Explanation) printPage(p printer) {
	page := &e.Page
	p.line("url", "%s", e.URL)
	if !e.CapturedAt.IsZero() {
		p.line("captured", "%s", e.CapturedAt.UTC().Format(time.DateTime))
	}
	if e.Cut {
		p.line("cut", "the capture or a limit leaves out the end of the page")
	}
	if urls.Site(e.URL) == "" {
		p.line("", "the page's address is unknown, so its relative links lead nowhere: give it with --url")
	}
	if e.GatePassed {
		p.line("gate", "passed")
	} else {
		p.line("gate", "not passed: run reads the page only on a known forum, or with --site")
	}
	for _, signal := range e.Signals {
		p.line("", "%s", signal)
	}
	p.line("type", "%s: %s", page.Type, e.Reason)
	if page.Echo {
		p.line("echo", "a print view or the like; its posts count only where no thread page has them")
	}
	if t := page.Thread; t != nil {
		p.line("thread", "%q, id %s", t.Title, t.ID)
		p.line("first page", "%s", t.URL)
	}
	if r := e.Resolved; r != nil && (r.PageType != string(page.Type) || page.Thread != nil && r.ThreadID != page.Thread.ID) {
		p.line("resolved", "beside the site's other pages, its type is %s and its thread %s", r.PageType, cmp.Or(r.ThreadID, "none"))
	}
	if b := page.Board; b != nil {
		p.line("board", "%q, %s", b.Name, b.URL)
	}
	if page.Number > 0 {
		p.line("number", "%d%s", page.Number, describeFlip(page.Flip))
	}
	if page.CanonicalURL != "" && page.CanonicalURL != e.URL {
		p.line("same as", "%s", page.CanonicalURL)
	}
	if len(page.Links) > 0 {
		kinds := map[forum.LinkKind]int{}
		for _, link := range page.Links {
			kinds[link.Kind]++
		}
		p.line("links", "%d entry, %d index, %d thread, %d flip, %d other",
			kinds[forum.EntryLink], kinds[forum.IndexLink], kinds[forum.ThreadLink], kinds[forum.FlipLink], kinds[forum.OtherLink])
	}
}

func (e *Explanation) printVerdicts(p printer) {
	if len(e.Verdicts) > 0 {
		p.heading("Checks")
	}
	for _, v := range e.Verdicts {
		if len(e.Verdicts) > 1 {
			p.line("forum", "%s", v.BasePath)
		}
		if v.Quality != nil {
			p.line("quality", "%.2f", *v.Quality)
		}
		for _, warning := range v.Warnings {
			p.line("warning", "%s", warning)
		}
	}
}

func describeFlip(flip *forum.Flip) string {
	if flip == nil {
		return ", with no pagination"
	}
	level := "single"
	if flip.Multi {
		level = "multi"
	}
	return fmt.Sprintf(" of %s, %s-level flipping, %s", cmp.Or(strings.TrimPrefix(strconv.Itoa(flip.Pages), "0"), "?"), level, flip.Pattern)
}

func (e *Explanation) printModel(p printer) {
	i := slices.IndexFunc(e.Models, func(m forum.Model) bool { return m.BasePath == e.Page.BasePath })
	if i < 0 || e.Blank {
		return
	}
	model := e.Models[i]
	if e.Given {
		p.heading("Model, as given")
	} else {
		p.heading("Model, learned from %d of the site's %d pages", model.SampledPages, e.SitePages)
	}
	for _, row := range []struct {
		label  string
		values []string
	}{
		{"base path", []string{model.BasePath}}, {"engine", []string{model.Engine}}, {"entry", []string{model.URLs.Entry}},
		{"index", model.URLs.Index}, {"thread", model.URLs.Thread}, {"flip", model.URLs.Flip}, {"view", model.URLs.Views}, {"list", model.URLs.Lists},
		{"drops", []string{strings.Join(model.URLs.DropParams, ", ")}},
	} {
		for _, value := range row.values {
			if value != "" {
				p.line(row.label, "%s", value)
			}
		}
	}
	for _, template := range model.Templates {
		printWrapper(p, "posts", template.Posts)
		if template.Opening != nil {
			printWrapper(p, "opening", *template.Opening)
		}
		if template.Comments != nil {
			printWrapper(p, "comments", *template.Comments)
		}
	}
}

func printWrapper(p printer, label string, w forum.Wrapper) {
	p.line(label, "%s", w.Record)
	for _, field := range w.Fields {
		p.line("  "+field.Name, "%s", strings.Join(field.Paths, "  or  "))
		if len(field.Without) > 0 {
			p.line("", "without %s", strings.Join(field.Without, ", "))
		}
	}
}

func printPosts(p printer, posts []forum.Post) {
	if len(posts) > 0 {
		p.heading("Posts: %d", len(posts))
	}
	for i, post := range posts {
		facts := []string{cmp.Or(post.Author, "no author"), showDate(post.PostedAt, post.PostedAtText)}
		if post.NativeID != "" {
			facts = append(facts, "id "+post.NativeID)
		}
		if post.Truncated {
			facts = append(facts, "cut short")
		}
		p.line(strconv.Itoa(i+1), "%s (by %s, confidence %.2f)", strings.Join(facts, ", "), post.Method, post.Confidence)
		for _, quote := range post.Quotes {
			p.line("  quote", "%s", shorten(quote.Text))
		}
		p.line("  text", "%s", shorten(post.Text))
		if post.Signature != "" {
			p.line("  signature", "%s", shorten(post.Signature))
		}
	}
}

func printLists(p printer, page *forum.Page) {
	if len(page.Boards) > 0 && page.Type != forum.ThreadPage {
		p.heading("Boards: %d", len(page.Boards))
		for i, b := range page.Boards {
			p.line(strconv.Itoa(i+1), "%q: %s threads, %s posts, %s", b.Name, showCount(b.Threads), showCount(b.Posts), showDate(b.LastModified, ""))
			p.line("", "%s", b.URL)
		}
	}
	if len(page.Threads) > 0 {
		p.heading("Threads: %d", len(page.Threads))
	}
	for i, t := range page.Threads {
		p.line(strconv.Itoa(i+1), "%q by %s: %s replies, %s views, %s",
			t.Title, cmp.Or(t.Author, "?"), showCount(t.Replies), showCount(t.Views), showDate(t.LastModified, ""))
		p.line("", "%s", t.URL)
	}
}

func showCount(n *int) string {
	if n == nil {
		return "?"
	}
	return strconv.Itoa(*n)
}

func showDate(date *forum.Date, shown string) string {
	switch {
	case date == nil && shown == "":
		return "no date"
	case date == nil:
		return fmt.Sprintf("unresolved date %q", shown)
	case date.Precision == "second" || date.Precision == "minute":
		return date.Time.Format("2006-01-02 15:04")
	}
	return fmt.Sprintf("%s (to the %s)", date.Time.Format(time.DateOnly), date.Precision)
}

func shorten(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > maxShownRunes {
		return string(runes[:maxShownRunes]) + "…"
	}
	return string(runes)
}
