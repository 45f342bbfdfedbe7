package web

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/output/table/tabletest"
)

const kites = "/site/" + tabletest.Kites

func newApp(tb testing.TB, dir string) *App {
	tb.Helper()
	app, err := New(dir, Options{LoopbackOnly: true})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { app.Close() })
	return app
}

// newSampleApp has its index ready, so that no search shows the progress page.
func newSampleApp(t *testing.T) *App {
	t.Helper()
	dir := tabletest.Sample(t)
	if err := os.WriteFile(filepath.Join(dir, table.ReportHTMLFile), []byte("<h1>The report</h1>"), 0o666); err != nil {
		t.Fatal(err)
	}
	app := newApp(t, dir)
	app.search.start()
	<-app.search.ready
	return app
}

func get(app *App, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	app.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost:8080"+path, nil))
	return response
}

func TestPages(t *testing.T) {
	app := newSampleApp(t)
	for _, c := range []struct {
		path       string
		status     int
		has, lacks string
	}{
		{"/", 200, "<dd>125</dd>", ""},
		{"/?name=CHAI", 200, tabletest.Tea, tabletest.Kites},
		{kites, 200, `122`, ""},
		{kites + "/board/b1", 200, "Which spar?", "Only listed"},
		{kites + "/board/b1?show=all", 200, "Only listed", ""},
		{kites + "/board/b2", 200, ">Building</a>", "Which spar?"},
		{kites + "/thread/t0", 200, "none of its posts", ""},
		{kites + "/thread/t1", 200, `class="cite" href="#post-p1"`, "Wind"},
		{kites + "/thread/t2?page=99", 200, "/thread/t2/post/q60", "Wind report 100 "},
		{kites + "/thread/t2?page=x", 200, "Wind report 50 ", "Wind report 51 "},
		{kites + "/thread/t2/post/q51", 302, "?page=2#post-q51", ""},
		{kites + "/links?page=3", 200, "topic 249", "topic 197"},
		{kites + "/links?scope=external", 200, "cloth.example", "topic"},
		{kites + "/links?status=2xx&kind=thread", 200, "from=102", "menu"},
		{kites + "/links?text=TOPIC&from=202", 200, "topic 200", "topic 199"},
		{kites + "/flips", 200, "/W/d/W-d", ""},
		{kites + "/regexes", 200, `kites\.example/t/\d&#43;`, ""},
		{"/site/" + tabletest.Tea, 302, "/threads", ""},
		{"/", 200, "1 warning", ""},
		{"/site/" + tabletest.Tea + "/threads", 200, "whose quality is 0.62", "<b>bold"},
		{"/search?q=bamboo&author=bo", 200, "<mark>Bamboo, bamboo</mark>!", "better"},
		{"/search?q=wind&page=40", 302, "page=6", ""},
		{"/search?q=zebra", 200, "No post matches", ""},
		{"/search?q=rod&since=May", 400, "is no date", ""},
		{"/report", 200, "The report", ""},
		{"/site/absent.example", 404, "no such site", ""},
		{kites + "/board/b9", 404, "no such board", ""},
		{kites + "/thread/t3", 404, "no such thread", ""},
		{kites + "/thread/t1/post/q1", 404, "no such post", ""},
		{"/manifest.json", 404, "no such page", ""},
	} {
		response := get(app, c.path)
		body := response.Body.String()
		if response.Code != c.status || !strings.Contains(body, c.has) || c.lacks != "" && strings.Contains(body, c.lacks) {
			t.Errorf("%s: want %d with %q and without %q; got %d:\n%s", c.path, c.status, c.has, c.lacks, response.Code, body)
		}
	}
}

// TestEveryLinkedPage follows all links within the application.
func TestEveryLinkedPage(t *testing.T) {
	app := newSampleApp(t)
	queue, seen := []string{"/", "/search?q=bold"}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		if seen[path] {
			continue
		}
		seen[path] = true
		response := get(app, path)
		if response.Code >= 400 || !strings.HasPrefix(response.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: status %d, headers %v", path, response.Code, response.Header())
		}
		queue = append(queue, checkMarkup(t, path, response)...)
	}
	if !seen[kites+"/thread/t2?page=3"] || !seen[kites+"/links?page=3"] {
		t.Errorf("the last pages are not among %v", seen)
	}
}

// checkMarkup returns the page's links within the application.
func checkMarkup(t *testing.T, path string, response *httptest.ResponseRecorder) (links []string) {
	t.Helper()
	base, _ := url.Parse(path)
	document, err := html.Parse(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	for node := range document.Descendants() {
		if node.Type == html.ElementNode && (node.Data == "b" || node.Data == "script") {
			t.Errorf("%s: archived text became a <%s>", path, node.Data)
		}
		for _, attr := range node.Attr {
			if attr.Key != "href" && attr.Key != "src" {
				continue
			}
			switch target, err := base.Parse(attr.Val); {
			case err != nil || strings.Contains(attr.Val, "ZgotmplZ") || target.IsAbs() && (node.Data != "a" || !strings.HasPrefix(target.Scheme, "http")):
				t.Errorf("%s: <%s> has the address %q", path, node.Data, attr.Val)
			case !target.IsAbs():
				links = append(links, target.RequestURI())
			}
		}
	}
	return links
}

func TestOtherHostNamesAreRefused(t *testing.T) {
	app := newApp(t, tabletest.Empty(t))
	for host, want := range map[string]int{"127.0.0.1:1": 200, "[::1]:1": 200, "localhost": 200, "other.example:8080": 421} {
		response := httptest.NewRecorder()
		if app.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://"+host+"/", nil)); response.Code != want {
			t.Errorf("%s: status %d, want %d", host, response.Code, want)
		}
	}
}

func TestChangedTablesAreNoticed(t *testing.T) {
	dir := tabletest.Empty(t)
	app := newApp(t, dir)
	if body := get(app, "/").Body.String(); !strings.Contains(body, "No forum was found") {
		t.Errorf("an empty folder shows:\n%s", body)
	}
	tabletest.Add(t, dir, table.Posts, table.Post{PostID: "new"})
	if response := get(app, "/"); response.Code != http.StatusServiceUnavailable {
		t.Errorf("status %d after the change", response.Code)
	}
}

func TestSearchShowsProgress(t *testing.T) {
	app := newApp(t, tabletest.Sample(t))
	open, release := app.search.open, make(chan struct{})
	defer close(release)
	app.search.open = func() {
		app.search.total.Store(1000)
		<-release
		open()
	}
	if body := get(app, "/search?q=rod").Body.String(); !strings.Contains(body, "0 of 1,000 posts") || !strings.Contains(body, "refresh") {
		t.Errorf("while the index is built:\n%s", body)
	}
}

func TestBoardsThatParentEachOther(t *testing.T) {
	dir := tabletest.Empty(t)
	tabletest.Add(t, dir, table.Sites, table.Site{Site: tabletest.Kites})
	tabletest.Add(t, dir, table.Boards,
		table.Board{BoardID: "a", ParentID: "b", Site: tabletest.Kites, Name: "Hen"},
		table.Board{BoardID: "b", ParentID: "a", Site: tabletest.Kites, Name: "Egg"})
	if body := get(newApp(t, dir), kites+"/board/a").Body.String(); strings.Count(body, ">Egg</a>") == 0 {
		t.Errorf("no parent in:\n%s", body)
	}
}

func TestPager(t *testing.T) {
	for query, want := range map[string]string{"": "1 2 3 … 20", "page=5": "1 2 3 4 5 6 7 … 20", "page=10": "1 … 8 9 10 11 12 … 20", "page=99": "1 … 18 19 20"} {
		var texts []string
		for _, l := range newPager(httptest.NewRequest(http.MethodGet, "/?"+query, nil), 195, 10).Pages {
			texts = append(texts, l.Text)
		}
		if got := strings.Join(texts, " "); got != want {
			t.Errorf("%q: pages %s, want %s", query, got, want)
		}
	}
}
