package web

import (
	"context"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/threadmill/threadmill/internal/output/report"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/output/table/tabletest"
)

const looms = "looms.example"

const interleaved = "> Which reed?\n\nTwelve dents.\n\n> And the warp?\n\n```go\nif ends := 12 * width; ends > maximum { return errors.New(\"more ends than the beam will hold\") }\n```\n\n" +
	"| yarn | sett |\n|---|---|\n| linen | 24 |\n\nSo $a_1*b*c$, for \\$5, ||or less||: ![the draft](https://" + looms + "/d.png)"

// loomsFolder has one host with two forums, and a thread for each thing that is hard to read.
func loomsFolder(t *testing.T) string {
	t.Helper()
	dir := tabletest.Empty(t)
	tabletest.Add(t, dir, table.Sites,
		table.Site{Site: looms, BasePath: "/talk/", Posts: 54, Quality: new(0.8), Warnings: []string{"Few posts have a date."},
			Model: `{"templates": [{"posts": {"record": "li.entry", "fields": [{"name": "author", "paths": ["b.who"]}]}}]}`},
		table.Site{Site: looms, BasePath: "/help/", Posts: 4, Quality: new(1.0), Model: `{"templates": [{"posts": {"record": "div.answer"}}]}`})
	tabletest.Add(t, dir, table.Boards,
		table.Board{Site: looms, BasePath: "/talk/", BoardID: "top", Name: "Weaving", ThreadsListed: new(int64(3)), ThreadsFound: 1},
		table.Board{Site: looms, BasePath: "/talk/", BoardID: "sub", ParentID: "top", Name: "Warps", ThreadsListed: new(int64(2)), ThreadsFound: 2},
		table.Board{Site: looms, BasePath: "/help/", BoardID: "faq", Name: "Yarn orders"})
	tabletest.Add(t, dir, table.Threads,
		table.Thread{Site: looms, BasePath: "/talk/", ThreadID: "gaps", BoardID: "top", PostsFound: 2, PagesFound: 2, PagesListed: 6,
			RepliesListed: new(int64(5)), Complete: new(false), LastModified: tabletest.Noon(2022, 5, 17), LastModifiedPrecision: "year"},
		table.Thread{Site: looms, BasePath: "/talk/", ThreadID: "long", BoardID: "sub", PostsFound: 49},
		table.Thread{Site: looms, BasePath: "/talk/", ThreadID: "rich", BoardID: "sub", PostsFound: 3},
		table.Thread{Site: looms, BasePath: "/help/", ThreadID: "tree", PostsFound: 4})
	posts := []table.Post{
		{ThreadID: "gaps", PostID: "g1", PageNumber: 1, Author: "René", Text: "Drafts in C++", PostedAt: tabletest.Noon(2022, 5, 17), PostedAtPrecision: "year", PostedAtIsUTC: new(true),
			WARCFile: "crawl-7.warc.gz", WARCOffset: 48213, CapturedAt: new(time.Date(2024, 5, 17, 10, 30, 0, 0, time.UTC)), Method: "wrapper", Confidence: 0.75},
		{ThreadID: "gaps", PostID: "g2", PageNumber: 5, Author: "Rene", Text: "Drafts in C",
			PostedAt: tabletest.Noon(2022, 5, 18), PostedAtPrecision: "minute", PostedAtIsUTC: new(true)},
	}
	for i := range 49 {
		posts = append(posts, table.Post{ThreadID: "long", PostID: "l" + number(i), Author: "Lu", Text: "pick " + number(i)})
	}
	posts = append(posts,
		table.Post{ThreadID: "rich", PostID: "r1", Markdown: interleaved},
		table.Post{ThreadID: "rich", PostID: "r2", Markdown: "שלום, הנול שלי\n\nMy loom\n\n> نول قديم"},
		table.Post{ThreadID: "rich", PostID: "r3", Text: "Old folder\n\nمرحبا"},
		table.Post{ThreadID: "tree", PostID: "a"}, table.Post{ThreadID: "tree", PostID: "b", ReplyTo: "a"},
		table.Post{ThreadID: "tree", PostID: "c", ReplyTo: "a"}, table.Post{ThreadID: "tree", PostID: "d", ReplyTo: "b"})
	for i := range posts {
		posts[i].Site = looms
	}
	tabletest.Add(t, dir, table.Posts, posts...)
	writeReport(t, dir)
	return dir
}

func writeReport(t *testing.T, dir string) {
	t.Helper()
	r, err := report.Build(report.Tables{
		Manifest: new(table.Manifest), Sites: table.Sites.Read(dir), Boards: table.Boards.Read(dir),
		Threads: table.Table[report.Thread](table.Threads).Read(dir), Errors: table.Errors.Read(dir), Metrics: table.Metrics.Read(dir),
	})
	if err != nil {
		t.Fatal(err)
	}
	html, err := r.HTML()
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, table.ReportHTMLFile), html, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// pageHelpers are for the expressions that read a page. side tells where a word stands in its post.
const pageHelpers = `
const all = s => [...document.querySelectorAll(s)], text = s => all(s).map(e => e.innerText.replace(/\s+/g, " ").trim()).join(" / ");
const side = word => {
	getSelection().removeAllRanges(); find(word);
	const at = getSelection().getRangeAt(0).getBoundingClientRect();
	return at.left + at.right < innerWidth ? "left" : "right";
};`

func inDarkMode(ctx context.Context, _ *chromedp.Target) (chromedp.Void, error) {
	_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
	return chromedp.Void{}, err
}

func TestReadingInChromium(t *testing.T) {
	browser, app := newBrowser(t), newApp(t, loomsFolder(t))
	app.search.start()
	<-app.search.ready
	server := httptest.NewServer(app)
	defer server.Close()
	const site = "/site/" + looms
	for _, c := range []struct {
		name, path string
		steps      []step
		read, want string
	}{
		{"a filter alone", "/search?author=Lu", []step{press(`.pager a[href$="page=3"]`, "", `.pager [aria-current]:last-child`)},
			`text("h2") + all(".hits li").length + text(".hits li:last-child p:first-of-type")`, "49 matching posts9pick 48"},
		{"where a post came from", site + "/thread/gaps", []step{press(".origin summary", "", ".origin[open] dl")},
			`text(".origin[open] dd")`, "crawl-7.warc.gz / 48213 / 2024-05-17 10:30:00 UTC / wrapper / 0.75 / 0.80 / Few posts have a date."},
		{"sub-boards", site + "/board/top", nil, `text(".counts")`, "With its sub-boards, the archive has 3 of 3 threads"},
		{"an incomplete thread", site + "/thread/gaps", nil, `text(".missing li, .gap")`,
			"Pages 2–4, 6 are not in the archive. / The forum lists 6 posts, and the archive lacks 4 of them. / Pages 2–4 are not in the archive."},
		{"wrappers", site + "/regexes", nil, `text(".wrapper dd")`, "li.entry / b.who / div.answer"},
		{"quotes in their place", site + "/thread/rich", nil,
			`all("#post-r1 .prose > *").map(e => e.localName) + text("#post-r1 :is(td, .tex, .spoiler, .prose a)") + all("main img").length`,
			"blockquote,p,blockquote,pre,table,plinen / 24 / a_1*b*c / or less / [image: the draft]0"},
		{"a vague date in a hit", "/search?q=drafts&author=René", nil, `text(".hits .facts span:first-of-type") + "."`, "2022."},
		{"a vague date in a thread", site + "/thread/gaps", nil, `text(".date")`, "2022 / 2022-05-18 12:00 UTC"},
		{"two forums' boards", site, nil, `text(".name")`, "Yarn orders in /help/ / Weaving in /talk/ with sub-boards / Warps"},
		{"a vague date in a list", site + "/board/top", nil, `text("[data-label='Last modified']") + "."`, "2022."},
		{"directions", site + "/thread/rich", nil, `["שלום", "My", "نول", "folder", "مرحبا"].map(side).join()`, "right,left,right,left,right"},
		{"part of a name", "/search", []step{press("[name=author]", "ren", ".chips"), press(`.chips a[href*="Ren%C3%A9"]`, "", ".hits")},
			`text("h2, .hits bdi") + "."`, "1 matching post / René."},
		{"signs", "/search", []step{press("[name=q]", "C++", ".hits")}, `text("h2, mark")`, "1 matching post / C++"},
		{"a slash at the end", site + "/threads/?show=all", nil, `text("h1") + location.search`, "Threads?show=all"},
		{"a tree", site + "/thread/tree", nil,
			`all(".post").map(e => e.id.slice(5) + (e.offsetLeft > all(".post")[0].offsetLeft ? ">" + e.parentNode.previousElementSibling.id.slice(5) : "")).join()`, "a,b>a,d>b,c>a"},
		{"a tree in order", site + "/thread/tree", []step{press(".view", "", `.view[href$=tree]`)}, `all("main > .post").map(e => e.id.slice(5)).join()`, "a,b,c,d"},
		{"two forums in the report", "/report", nil, `all(".forum").map(e => e.textContent.match(/Of \d+ captured/)).join()`, "Of 3 captured,Of 1 captured"},
		{"back from the report", "/report", []step{press(".app a", "", ".totals + table")}, `text("h1")`, "Sites"},
		{"a dark report", "/report", []step{inDarkMode}, `getComputedStyle(document.body).backgroundColor`, "rgb(19, 24, 23)"},
	} {
		for _, width := range []int64{1280, 320} {
			steps := append([]step{chromedp.EmulateViewport(width, 800), chromedp.Navigate(server.URL + c.path)}, c.steps...)
			if err := chromedp.Do(browser, steps...); err != nil {
				t.Fatalf("%s: %v", c.name, err)
			}
			const faults = `(document.documentElement.scrollWidth > innerWidth ? "too wide" : "") +
				performance.getEntriesByType("resource").map(e => e.name).filter(n => !n.startsWith(origin + "/static/"))`
			got, err := chromedp.Run(browser, chromedp.Evaluate[[]string]("{"+pageHelpers+"["+c.read+", "+faults+"]}"))
			if err != nil || !strings.Contains(got[0], c.want) || got[1] != "" {
				t.Errorf("%s, at %d pixels: %q, %v; want %q", c.name, width, got, err, c.want)
			}
		}
	}
}
