package job

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/site/check"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/tree"
)

func onlySite(t *testing.T, o Options) table.Site {
	t.Helper()
	mustRun(t, o)
	sites := rowsOf(t, table.Sites, o.Out)
	if len(sites) != 1 {
		t.Fatalf("got %d rows in sites, want 1", len(sites))
	}
	return sites[0]
}

// withEditedModel runs an archive under a site's model, as a user has changed it.
func withEditedModel(t *testing.T, path string, site table.Site, edit func(*forum.Model)) Options {
	t.Helper()
	var model forum.Model
	if err := json.Unmarshal([]byte(site.Model), &model); err != nil {
		t.Fatal(err)
	}
	edit(&model)
	data, err := json.Marshal(model)
	if err != nil {
		t.Fatal(err)
	}
	o := over(t, path)
	o.Models = writeFile(t, filepath.Join(t.TempDir(), "model.json"), data)
	return o
}

func fieldOf(m *forum.Model, name string) *forum.Field {
	fields := m.Templates[0].Posts.Fields
	return &fields[slices.IndexFunc(fields, func(f forum.Field) bool { return f.Name == name })]
}

func expectWarning(t *testing.T, site table.Site, words string) {
	t.Helper()
	at := slices.IndexFunc(site.Warnings, func(w string) bool { return strings.Contains(w, words) })
	if at < 0 || !strings.Contains(site.Warnings[at], "://"+site.Site+"/") {
		t.Errorf("no warning has %q and an example: %q", words, site.Warnings)
	}
}

func expectGood(t *testing.T, site table.Site) {
	t.Helper()
	if site.Quality == nil || *site.Quality < check.Good || len(site.Warnings) > 0 {
		t.Errorf("a right result has quality %v and warnings %q", *site.Quality, site.Warnings)
	}
}

func TestRightResultsHaveNoWarning(t *testing.T) {
	for seed, scheme := range slices.Concat(synth.Schemes, synth.HardSchemes) {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			o := variedForum(seed, scheme)
			o.Threads = 30
			expectGood(t, onlySite(t, over(t, writeWARC(t, leanPagesOf(o)))))
		})
	}
}

func TestSpoiledModelsAreCaught(t *testing.T) {
	path := writeWARC(t, leanPagesOf(plainForum("http://forum.test", 60)))
	right := onlySite(t, over(t, path))
	for name, c := range map[string]struct {
		edit    func(*forum.Model)
		warning string
	}{
		"names for text": {func(m *forum.Model) { fieldOf(m, "text").Paths = fieldOf(m, "author").Paths }, "disagree"},
		"dates for text": {func(m *forum.Model) { fieldOf(m, "text").Paths = fieldOf(m, "date").Paths }, "repeats their author, their date"},
		"first paragraph only": {func(m *forum.Model) {
			text := fieldOf(m, "text")
			text.Paths = append([]string{text.Paths[0] + " > p:1"}, text.Paths...)
		}, "lack a line"},
		"first post only": {func(m *forum.Model) { m.Templates[0].Posts.Record += ":1" }, "another number of posts"},
		"nothing learned": {func(m *forum.Model) {
			m.Templates, m.URLs = nil, forum.URLs{}
		}, "neither a wrapper nor a regex"},
		"half the threads": {func(m *forum.Model) {
			for _, list := range [][]string{m.URLs.Thread, m.URLs.Flip} {
				for i := range list {
					list[i] = strings.Replace(list[i], `\d+`, `\d*[02468]`, 1)
				}
			}
		}, "regexes miss"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := withEditedModel(t, path, right, c.edit)
			site := onlySite(t, o)
			expectWarning(t, site, c.warning)
			if site.Posts == right.Posts && name == "half the threads" {
				return // the content kept every post, so only a crawl would suffer
			}
			for _, post := range rowsOf(t, table.Posts, o.Out) {
				if *site.Quality >= check.Good || float64(post.Confidence) > *site.Quality+1e-6 {
					t.Fatalf("quality is %v, and a post's confidence %v", *site.Quality, post.Confidence)
				}
			}
		})
	}
}

func TestTheRunnerUpReplacesALearnedModelThatFails(t *testing.T) {
	pages := leanPagesOf(plainForum("http://forum.test", 60))
	o := over(t, writeWARC(t, pages))
	o.learner = func(sample []*tree.Page) fit.Result {
		models := fit.Study(sample).Models
		models[0].Templates[0].Posts.Record += ":1"
		return fit.Result{Models: models}
	}
	site := onlySite(t, o)
	if expectGood(t, site); site.Posts != postsIn(pages) {
		t.Errorf("got %d posts, want %d", site.Posts, postsIn(pages))
	}
}

// handMade returns threads of three posts. ending gives the last line of each.
func handMade(threads int, url func(thread int) string, ending func(thread, post int) string) (pages []synth.Page) {
	words := strings.Fields("kiln glaze slip wheel trim bisque cone ash celadon grog wedge rib foot")
	for thread := range threads {
		title := fmt.Sprintf("The %s and the %s", words[thread%13], words[thread/13])
		html := "<title>" + title + "</title><h1>" + title + "</h1>"
		for n := range 3 {
			i := 3*thread + n
			html += fmt.Sprintf(`<div class="post" id="post%d"><div class="by"><a href="/member/%d">potter%[2]d</a> <span class="date">%d Mar 2021 1%d:05</span></div>`+
				`<div class="content"><p>After %d firings my %s still spoils the %s, whatever I do to the %s.</p><p>%s</p></div></div>`,
				500+i, i, 1+thread%28, n, i, words[i%13], words[i%11], words[i%7], ending(thread, n))
		}
		pages = append(pages, synth.Page{URL: url(thread), Status: http.StatusOK, HTML: html, CapturedAt: synth.New(synth.Options{}).CapturedAt()})
	}
	return pages
}

func topicURL(thread int) string { return fmt.Sprintf("http://clay.test/forum/topic/%d", 100+thread) }

func TestAnEndingIsNamedAndItsKeyMendsIt(t *testing.T) {
	const advert = "Sent with the PocketBoard app for phones"
	path := writeWARC(t, handMade(30, topicURL, func(thread, post int) string {
		if (thread+post)%5 == 0 {
			return advert
		}
		return ""
	}))
	site := onlySite(t, over(t, path))
	expectWarning(t, site, "add it to signatures")
	o := withEditedModel(t, path, site, func(m *forum.Model) { m.Signatures = []string{advert} })
	expectGood(t, onlySite(t, o))
	if cut := slices.DeleteFunc(rowsOf(t, table.Posts, o.Out), func(p table.Post) bool { return p.Signature != advert }); len(cut) != 18 {
		t.Errorf("the ending is the signature of %d posts, want 18", len(cut))
	}
}

func TestANoticeCountsInFullThoughSomeOfItsNumbersRecur(t *testing.T) {
	site := onlySite(t, over(t, writeWARC(t, handMade(30, topicURL, func(thread, post int) string {
		return fmt.Sprintf("This message has been read by %d members of the board", max(3*thread+post, 12))
	}))))
	expectWarning(t, site, "the same words")
}

func TestTheSoftwaresWordsInTheTextAreNamed(t *testing.T) {
	title, text := regexp.MustCompile(`<h1>(.*?)</h1>`), regexp.MustCompile(`<p>After (\d+) [^<]*`)
	for name, c := range map[string]struct{ text, warning string }{
		"a notice above":  {"<p>Guests see only small pictures, so become a member</p>$0", "the same words"},
		"a counter below": {"$0</p><p>This message has been read by $1 members of the board", "the same words"},
		"a teaser":        {"<p>After $1... Become a member to read the rest of this message", "logged in"},
		"the subject":     {"<p>Re: TITLE</p>$0", "or the title"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pages := handMade(30, topicURL, func(int, int) string { return "" })
			for i, page := range pages {
				pages[i].HTML = text.ReplaceAllString(page.HTML, strings.Replace(c.text, "TITLE", title.FindStringSubmatch(page.HTML)[1], 1))
			}
			site := onlySite(t, over(t, writeWARC(t, pages)))
			if expectWarning(t, site, c.warning); *site.Quality >= check.Good {
				t.Errorf("quality is %v", *site.Quality)
			}
		})
	}
}

func TestSameThreadJoinsAndTrustURLsKeepsApart(t *testing.T) {
	none := func(int, int) string { return "" }
	parts := writeWARC(t, handMade(24, func(n int) string { return fmt.Sprintf("http://clay.test/forum/topic/%d0%d", 10+n/2, n%2) }, none))
	joined := withEditedModel(t, parts, onlySite(t, over(t, parts)), func(m *forum.Model) { m.URLs.SameThread = []string{`.*/topic/(\d+)0\d`} })
	if site := onlySite(t, joined); site.Threads != 12 || site.Posts != 72 {
		t.Errorf("same_thread: got %d threads and %d posts, want 12 and 72", site.Threads, site.Posts)
	}

	twice := writeWARC(t, append(handMade(12, topicURL, none), handMade(12, func(n int) string { return topicURL(n + 50) }, none)...))
	learned := onlySite(t, over(t, twice))
	apart := onlySite(t, withEditedModel(t, twice, learned, func(m *forum.Model) { m.TrustURLs = true }))
	if learned.Threads != 12 || apart.Threads != 24 {
		t.Errorf("got %d threads, and %d with trust_urls; want 12 and 24", learned.Threads, apart.Threads)
	}
}

func TestAForumWithoutPostsIsNamedWithTheReason(t *testing.T) {
	body := regexp.MustCompile(`(?s)<div.*`)
	for reason, html := range map[string]string{
		"login wall": `<form action="/forum/login"><input name="user"><input type="password" name="pass"></form>`,
		"JavaScript": `<div id="app"></div><noscript>Please enable JavaScript.</noscript><script src="/app.js"></script>`,
		"no layout":  `<p>This conversation is resting for the winter.</p>`,
	} {
		t.Run(reason, func(t *testing.T) {
			pages := handMade(5, func(n int) string { return fmt.Sprintf("http://clay.test/forum/viewtopic.php?t=%d", n+1) }, func(int, int) string { return "" })
			for i := range pages {
				pages[i].HTML = body.ReplaceAllString(pages[i].HTML, html)
			}
			site := onlySite(t, over(t, writeWARC(t, pages)))
			if expectWarning(t, site, reason); site.Quality != nil {
				t.Errorf("quality is %v without posts", *site.Quality)
			}
			// Here only the index tells that the pages are threads.
			rows := ""
			for i := range pages {
				pages[i].URL = fmt.Sprintf("http://clay.test/topic/%d", i+1)
				rows += fmt.Sprintf(`<tr><td><a href="%s">Firing number %d went wrong</a><td>2<td>%[2]d Mar 2021 12:05`, pages[i].URL, i+1)
			}
			index := synth.Page{URL: "http://clay.test/forum/1", Status: http.StatusOK, HTML: "<title>Kilns - Clay forum</title><h1>Kilns</h1><table><tr><th>Topic<th>Replies<th>Last post" + rows + "</table>"}
			expectWarning(t, onlySite(t, over(t, writeWARC(t, append(pages, index)))), reason)
		})
	}
}

func TestABlogIsNoForum(t *testing.T) {
	var pages []synth.Page
	front := "<title>Notes</title><h1>Notes</h1><ul>"
	for n := range 30 {
		title, url := fmt.Sprintf("Resetting password number %d", n), fmt.Sprintf("http://notes.test/2021/03/resetting-password-number-%d/", n)
		html := strings.NewReplacer("Resetting your password", title, ".</p>", fmt.Sprintf(", as of step %d.</p>", n)).Replace(helpArticle)
		pages = append(pages, synth.Page{URL: url, Status: http.StatusOK, HTML: html})
		front += fmt.Sprintf(`<li><a href="%s">%s</a> %d March 2021, 3 comments`, url, title, n+1)
	}
	o := over(t, writeWARC(t, append(pages, synth.Page{URL: "http://notes.test/", Status: http.StatusOK, HTML: front})))
	if rows := mustRun(t, o).Manifest.Rows; rows["posts"] != 0 || rows["sites"] != 0 {
		t.Errorf("got the rows %v", rows)
	}
}
