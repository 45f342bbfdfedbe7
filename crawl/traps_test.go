package crawl

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/synth"
)

// endless adds to a fixture the pages that invent makes up.
type endless struct {
	*fixture
	invent func(url string) (html string)
	calls  int
}

func (e *endless) Fetch(ctx context.Context, url string) (Page, error) {
	html := e.invent(url)
	if html == "" {
		return e.fixture.Fetch(ctx, url)
	}
	if e.calls++; e.calls > 1000 {
		return Page{}, fmt.Errorf("trapped at %s", url)
	}
	return PageOf(&archive.Response{URL: url, Status: http.StatusOK, HTML: true, Body: []byte(html)}), nil
}

// The model is as bad as can be: its regexes match the trap.
func TestTrapsThatTheRegexesMatch(t *testing.T) {
	for name, page := range map[string]func(n int) string{
		"empty pages": func(n int) string { return fmt.Sprintf(`<a href="/board.php?id=%d">Next</a>`, n+1) },
		"calendar": func(n int) (rows string) {
			for day := 1; day < 9; day++ {
				rows += fmt.Sprintf(`<tr><td><a href="/board.php?id=%d">Meetings in week %[1]d of the year</a><td>%d topics<td>2024-03-0%d 10:00`, n*9+day, day, 9-day)
			}
			return "<table>" + rows
		},
	} {
		options := synth.Options{Seed: 5, Threads: 20, Scheme: "query", Layout: "divs", Pager: "numbers", LinkStyle: "href"}
		f := newFixture(options, func(p *synth.Page) {
			p.HTML = strings.Replace(p.HTML, "</body>", `<a href="/board.php?id=100">Agenda</a></body>`, 1)
		})
		site := &endless{fixture: f, invent: func(url string) string {
			if n, _ := strconv.Atoi(strings.TrimPrefix(url, home(url)+"board.php?id=")); n >= 100 {
				return page(n)
			}
			return ""
		}}
		model := forum.Model{Version: forum.ModelVersion, BasePath: "/", URLs: forum.URLs{
			Entry: f.entry, Index: []string{`.*/board\.php\?id=\d+`}, Thread: []string{`.*/topic\.php\?id=\d+`}, Flip: []string{`.*id=\d+&page=[2-9]`},
		}}
		result, err := Run(t.Context(), Threadmill{Models: []forum.Model{model}}, site, Options{Start: f.entry})
		if coverage, _ := f.score(result.Fetches); coverage < 1 || err != nil {
			t.Errorf("%s: coverage %.2f, %d fetches in the trap, %v", name, coverage, site.calls, err)
		}
		t.Log(name, site.calls)
	}
}
