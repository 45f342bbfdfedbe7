package navigation

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

const origin = "https://example.org"

// open parses a page, and takes its <article> elements for its posts.
func open(target, html string) *Page {
	p := Open(tree.ParsePage(origin+target, html, time.Date(2024, 6, 1, 12, 0, 0, 0, time.UTC), false), nil)
	var spans []Span
	for n := range tree.Node(p.Len()) {
		if p.Name(n) == "article" {
			spans = append(spans, p.subtree(n))
		}
	}
	p.SetContent(spans)
	return p
}

func show[T any](value *T) string {
	if value == nil {
		return "-"
	}
	if date, ok := any(value).(*forum.Date); ok {
		return date.Time.Format("2006-01-02 15:04")
	}
	return fmt.Sprint(*value)
}

// describe prints all that is read from a page, a fact on each line.
func describe(p *Page) []string {
	of, lists := forum.ThreadPage, []List(nil)
	if len(p.content) == 0 {
		of, lists = forum.IndexPage, MainLists(p.Lists())
		p.SetContent(Spans(lists))
	}
	place := p.Locate(of)
	var boards []string
	for _, crumb := range p.Ancestors(place, "") {
		boards = append(boards, crumb.Anchor)
	}
	flip := "none"
	if f := place.Flip; f != nil {
		flip = fmt.Sprintf("multi=%v pages=%d next=%v", f.Multi, f.Pages, f.HasNext)
	}
	facts := []string{
		"title: " + p.Title(), "first: " + place.First, fmt.Sprint("number: ", place.Number), "flip: " + flip,
		"boards: " + strings.Join(boards, " > "), "entry: " + p.Entries()[0], "engine: " + p.Engine(), fmt.Sprint("rows: ", len(Spans(lists))),
	}
	for _, list := range lists {
		order := p.DateOrder(list, dates.Unknown)
		if list.Kind == urls.Board {
			for _, b := range p.Boards(list, order) {
				facts = append(facts, fmt.Sprintf("board: %s | %s | %s | %s", b.Name, show(b.Threads), show(b.Posts), show(b.LastModified)))
			}
			continue
		}
		for _, t := range p.Threads(list, order) {
			facts = append(facts, fmt.Sprintf("thread: %s | %s | %s | %s | %s | %d", t.Title, t.Author, show(t.Replies), show(t.Views), show(t.LastModified), t.Pages))
		}
	}
	return facts
}

// Each file in a case is named by a page's URL. It holds the markup, a line
// "==", and the facts that must be read from it.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar") // fails only on a bad pattern
	if len(paths) == 0 {
		t.Fatal("no cases in testdata")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			cases, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range cases.Files {
				html, want, ok := strings.Cut(string(c.Data), "\n==\n")
				if !ok || want == "" {
					t.Fatalf("%s expects nothing", c.Name)
				}
				got := "\n" + strings.ReplaceAll(strings.Join(describe(open(c.Name, html)), "\n"), origin, "") + "\n"
				for line := range strings.Lines(want) {
					if !strings.Contains(got, "\n"+line) {
						t.Errorf("%s: want %q, got%s", c.Name, line, strings.ReplaceAll(got, "\n", "; "))
					}
				}
			}
		})
	}
}

func TestThreadsNamedOnlyByAPageParameterStayApart(t *testing.T) {
	const html = "<title>Oil</title><article>a</article><article>b</article>"
	a, b := open("/forum.php?page=7", html).Locate(forum.ThreadPage), open("/forum.php?page=8", html).Locate(forum.ThreadPage)
	if a.Key() == b.Key() {
		t.Errorf("both have the key %q", a.Key())
	}
}

// FuzzPage checks that no URL or markup makes a reader panic.
func FuzzPage(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		cases, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, c := range cases.Files {
			f.Add(c.Name, string(c.Data))
		}
	}
	f.Fuzz(func(t *testing.T, target, html string) {
		if place := open("/"+target, html).Locate(forum.ThreadPage); place.Number < 0 || urls.Site(place.First) != "example.org" {
			t.Errorf("got %+v", place)
		}
		describe(open("/"+target, html))
	})
}

// BenchmarkLists shows that ten times the rows cost about ten times as much.
func BenchmarkLists(b *testing.B) {
	for _, rows := range []int{50, 500} {
		var html strings.Builder
		for i := range rows {
			fmt.Fprintf(&html, `<tr><td><a href="/topic/%d">Oil, part %d</a><td>3<td>%d<td>2020-01-02 03:04 <a href="/u/ann">ann</a>`, i, i, 40+i)
		}
		p := open("/forum/1", "<table>"+html.String())
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				if lists := Open(p.Page, nil).Lists(); len(lists) != 1 {
					b.Fatalf("got %d lists", len(lists))
				}
			}
		})
	}
}

func TestTitleBeforeAPageNumber(t *testing.T) {
	p := open("/lue?v=295", `<title>Rusty chain - Page 3 - Wheels</title><h2><a href="/lue?k=41&amp;a=20">Rusty chain</a></h2><p>Oil it.</p>`)
	if got := p.Title(); got != "Rusty chain" {
		t.Errorf("got %q", got)
	}
}

func TestLongSiteNameIsNoTitle(t *testing.T) {
	p := open("/lue?k=41", `<title>Oil / The Wheels Workshop</title><h1>The Wheels Workshop</h1><p><b>Oil</b></p><p>Which is best?</p>`)
	p.SetSiteNames([]string{"The Wheels Workshop"})
	if got := p.Title(); got != "Oil" {
		t.Errorf("got %q", got)
	}
}
