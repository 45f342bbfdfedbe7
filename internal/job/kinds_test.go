package job

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/output/table"
)

// These sites are of several kinds. Each has threads of five messages: a root,
// two replies to it, and a reply to each of those.

const treeThreads, treeSize = 12, 5

// A message is known by its number: ten times its thread's, plus its place in the tree.
type message int

func roots() (all []message) {
	for thread := range treeThreads {
		all = append(all, message(100+10*thread))
	}
	return all
}

func (m message) root() message { return m - m%10 }

func (m message) parent() message {
	return []message{0, m.root(), m - 1, m.root(), m - 1}[m%10]
}

func (m message) depth() int { return []int{0, 1, 2, 1, 2}[m%10] }

func (m message) thread() (all []message) {
	for place := range message(treeSize) {
		all = append(all, m.root()+place)
	}
	return all
}

func (m message) author() string {
	return []string{"ann", "Bob Lee", "cyd77", "dee", "Erik", "fern", "gus"}[m%7]
}

func (m message) time() time.Time {
	return time.Date(2021, 3, 13, 9, 0, 0, 0, time.UTC).Add(time.Duration(m-100) * 67 * time.Minute)
}

func wordsFor(seed, count int) string {
	parts := strings.Fields("chain wheel brake saddle spoke rim tyre cable gear frame fork hub pedal lamp bell road hill winter grease clamp stem valve crank")
	chosen := make([]string, count)
	for i := range chosen {
		chosen[i] = parts[(seed*(i+1)+seed/len(parts)*i*i+i)%len(parts)]
	}
	return strings.Join(chosen, " ")
}

func (m message) subject() string {
	if m.depth() == 0 {
		return "About the " + wordsFor(int(m), 3)
	}
	return "Re: " + m.root().subject()
}

func (m message) text() string { return "My " + wordsFor(int(m)+500, 16) + "." }

// each joins the markup of some messages.
func each(messages []message, markup func(message) string) (all string) {
	for _, m := range messages {
		all += markup(m)
	}
	return all
}

type handmadeSite []synth.Page

func (s *handmadeSite) add(path, title, body string) {
	*s = append(*s, synth.Page{
		URL: "http://wheels.example" + path, Status: http.StatusOK, CapturedAt: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC),
		HTML: `<!DOCTYPE html><html lang="en"><title>` + title + `</title><body>` + body + `</body></html>`,
	})
}

// expectTrees runs a site, which must give every message once, in its thread and under its parent.
func expectTrees(t *testing.T, site handmadeSite) (Options, table.Site) {
	t.Helper()
	o := over(t, writeWARC(t, site))
	row := onlySite(t, o)
	posts := rowsOf(t, table.Posts, o.Out)
	if len(posts) != treeThreads*treeSize {
		t.Fatalf("got %d posts, want %d", len(posts), treeThreads*treeSize)
	}
	found := map[message]table.Post{}
	for _, root := range roots() {
		for _, m := range root.thread() {
			if at := slices.IndexFunc(posts, func(p table.Post) bool { return strings.HasSuffix(p.Text, m.text()) }); at >= 0 {
				found[m] = posts[at]
			}
			p := found[m]
			if p.ThreadID != found[root].ThreadID || p.ReplyTo != found[m.parent()].PostID || p.ThreadTitle != root.subject() ||
				p.PostedAt == nil || *p.PostedAt != m.time().UnixMicro() || p.IsOpening == nil || *p.IsOpening != (m == root) {
				t.Fatalf("message %d is %+v, under %+v", m, p, found[m.parent()])
			}
		}
	}
	return o, row
}

func expectFollowed(t *testing.T, site table.Site, path string) {
	t.Helper()
	matches := func(regex string) bool {
		return regexp.MustCompile("^" + regex + "$").MatchString("http://wheels.example" + path)
	}
	if !slices.ContainsFunc(site.ThreadRegexes, matches) {
		t.Errorf("%s matches none of %q", path, site.ThreadRegexes)
	}
}

func TestMessagesJoinByTheOutlineOfTheirThread(t *testing.T) {
	const long = "January 2, 2006 15:04"
	row := func(m, current message) string {
		subject := fmt.Sprintf(`<a href="/forum/m%d.htm">%s</a>`, m, m.subject())
		if m == current {
			subject = "<b>" + m.subject() + "</b>"
		}
		return fmt.Sprintf(`%s - <span>%s</span>, <span>%s</span>`, subject, m.author(), m.time().Format(long))
	}
	for name, outline := range map[string]func(current message) string{
		"nested": func(current message) string {
			return each(current.thread(), func(m message) string {
				return []string{"<ul><li>", "<ul><li>", "<ul><li>", "</ul><li>", "<ul><li>"}[m%10] + row(m, current)
			}) + "</ul></ul></ul>"
		},
		"indented": func(current message) string {
			return "<table>" + each(current.thread(), func(m message) string {
				return fmt.Sprintf(`<tr><td style="padding-left: %dpx">%s</td></tr>`, 10*m.depth(), row(m, current))
			}) + "</table>"
		},
	} {
		t.Run(name, func(t *testing.T) {
			var site handmadeSite
			site.add("/forum/", "Wheels", "<h1>Wheels</h1><ul>"+each(roots(), func(m message) string { return "<li>" + row(m, 0) })+"</ul>")
			for _, root := range roots() {
				for _, m := range root.thread() {
					site.add(fmt.Sprintf("/forum/m%d.htm", m), m.subject(), fmt.Sprintf(
						`<a href="/forum/">Forum</a><h1>%s</h1><div class="message"><p class="author">Written by <b>%s</b> on %s</p><div class="posting">%s</div></div>%s`,
						m.subject(), m.author(), m.time().Format(long), m.text(), outline(m)))
				}
			}
			_, row := expectTrees(t, site)
			expectFollowed(t, row, "/forum/m977.htm")

			// Of each thread, only the two deepest replies are captured.
			leaves := slices.DeleteFunc(site, func(p synth.Page) bool {
				return !strings.HasSuffix(p.URL, "2.htm") && !strings.HasSuffix(p.URL, "4.htm")
			})
			o := over(t, writeWARC(t, leaves))
			onlySite(t, o)
			threads := map[string]int{}
			for _, p := range rowsOf(t, table.Posts, o.Out) {
				threads[p.ThreadID]++
			}
			if len(threads) != treeThreads || slices.Min(slices.Collect(maps.Values(threads))) != 2 {
				t.Errorf("got %v, want %d threads of two posts", threads, treeThreads)
			}
		})
	}
}

func TestPagesOfSubtreesAreViewsOfTheirThread(t *testing.T) {
	byline := func(m message) string {
		return fmt.Sprintf(`<a href="/user?id=%d">%s</a> <span class="age" title="%s"><a href="/item?id=%d">3 years ago</a></span>`,
			m%7, m.author(), m.time().Format("2006-01-02T15:04:05"), m)
	}
	story := func(m message) string {
		return fmt.Sprintf(`<tr><td><a href="/item?id=%d">%s</a></td></tr><tr><td class="sub">by %s | 4 comments</td></tr>`, m, m.subject(), byline(m))
	}
	comment := func(m message) string {
		return fmt.Sprintf(`<div class="comment" id="c%d" data-depth="%d"><div class="head">%s</div><div class="words">%s</div></div>`, m, m.depth(), byline(m), m.text())
	}
	const menu = `<a href="/news">Wheels</a> <a href="/login">login</a>`
	var site handmadeSite
	site.add("/news", "Wheels", menu+"<table>"+each(roots()[:6], story)+`</table><a rel="next" href="/news?page=2">More</a>`)
	site.add("/news?page=2", "Wheels", menu+"<table>"+each(roots()[6:], story)+"</table>")
	for _, root := range roots() {
		site.add(fmt.Sprintf("/item?id=%d", root), root.subject(), menu+`<table class="top">`+story(root)+`<tr><td><div class="lead">`+root.text()+
			"</div></td></tr></table><div>"+each(root.thread()[1:], comment)+"</div>")
		site.add(fmt.Sprintf("/item?id=%d", root+1), (root + 1).text(), menu+"<div>"+each(root.thread()[1:3], comment)+"</div>")
	}
	if _, row := expectTrees(t, site); row.EntryURL != "http://wheels.example/news" {
		t.Errorf("the entry is %q", row.EntryURL)
	}
}

func TestSiblingImageboardsAreOneSite(t *testing.T) {
	for _, front := range []string{"", "board.html"} {
		t.Run("front page "+front, func(t *testing.T) {
			boards := map[string][]message{"bike": roots()[:4], "diy": roots()[4:8], "out": roots()[8:]}
			names, menu := slices.Sorted(maps.Keys(boards)), ""
			for _, name := range names {
				menu += fmt.Sprintf(`[<a href="/%s/%s">%[1]s</a>] `, name, front)
			}
			var site handmadeSite
			site.add("/", "Wheels", "<h1>Wheels</h1>"+menu)
			for _, name := range names {
				post := func(m message) string {
					rest := fmt.Sprintf(`Anonymous</span> %s</label> <a href="/%s/res/%d.html#%d">No.%[4]d</a><blockquote>`, m.time().Format("06/01/02(Mon)15:04"), name, m.root(), m)
					if m.depth() == 0 {
						return fmt.Sprintf(`<a name="%d"></a><label><span class="filetitle">%s</span> <span class="postername">%s%s</blockquote>`, m, m.subject(), rest, m.text())
					}
					return fmt.Sprintf(`<table><tr><td class="reply" id="reply%d"><label><span class="commentpostername">%s<a href="#%d">&gt;&gt;%[3]d</a>`+"\n"+`%s</blockquote></td></tr></table>`,
						m, rest, m.parent(), m.text())
				}
				site.add("/"+name+"/"+front, name, menu+"<h1>"+name+"</h1><form>"+each(boards[name], func(m message) string { return post(m) + post(m+3) + post(m+4) + "<hr>" })+"</form>")
				for _, root := range boards[name] {
					site.add(fmt.Sprintf("/%s/res/%d.html", name, root), name, menu+"<h1>"+name+"</h1><form>"+each(root.thread(), post)+"</form>")
				}
			}
			o, row := expectTrees(t, site)
			if row.Kind != "imageboard" || row.EntryURL != "http://wheels.example/" || len(rowsOf(t, table.Boards, o.Out)) != len(boards) {
				t.Errorf("got %+v with the boards %+v", row, rowsOf(t, table.Boards, o.Out))
			}
			for _, p := range rowsOf(t, table.Posts, o.Out) {
				if p.Author != "Anonymous" {
					t.Fatalf("the author of %s is %q", p.NativePostID, p.Author)
				}
			}
			for _, thread := range rowsOf(t, table.Threads, o.Out) {
				if thread.BoardID == "" {
					t.Fatalf("%s has no board", thread.URL)
				}
			}
		})
	}
}

func TestListedCountMayIncludeTheOpening(t *testing.T) {
	for _, listed := range []int{treeSize - 1, treeSize} {
		var site handmadeSite
		short := roots()[0]
		site.add("/forum/", "Wheels", "<h1>Wheels</h1><table><tr><th>Topic<th>Replies<th>Views<th>Last post"+each(roots(), func(m message) string {
			return fmt.Sprintf(`<tr><td><a href="/forum/topic/%d">%s</a><td>%d<td>%[1]d<td>%[4]s`, m, m.subject(), listed, m.time().Format(time.DateTime))
		})+"</table>")
		for _, root := range roots() {
			shown := root.thread()
			if root == short {
				shown = shown[:treeSize-1]
			}
			site.add(fmt.Sprintf("/forum/topic/%d", root), root.subject(), `<a href="/forum/">Forum</a><h1>`+root.subject()+"</h1>"+each(shown, func(m message) string {
				return fmt.Sprintf(`<div class="post" id="p%d"><p><a href="/users/%d">%s</a> %s</p><div class="words">%s</div></div>`, m, m%7, m.author(), m.time().Format(time.DateTime), m.text())
			}))
		}
		o := over(t, writeWARC(t, site))
		mustRun(t, o)
		threads := rowsOf(t, table.Threads, o.Out)
		for _, thread := range threads {
			if len(threads) != treeThreads || thread.Complete == nil || *thread.Complete != (thread.Title != short.subject()) {
				t.Fatalf("with %d listed, of %d threads: %+v", listed, len(threads), thread)
			}
		}
	}
}

func TestAcceptedAnswersMakeASiteOneOfQuestions(t *testing.T) {
	for kind, mark := range map[string]string{"forum": "", "qa": `<p class="badge">Accepted answer</p>`} {
		var site handmadeSite
		for _, root := range roots() {
			site.add(fmt.Sprintf("/forum/topic/%d", root), root.subject(), "<h1>"+root.subject()+"</h1>"+each(root.thread(), func(m message) string {
				return fmt.Sprintf(`<div class="post" id="p%d"><p><a href="/users/%d">%s</a> %s</p><div class="words">%s</div>%s</div>`,
					m, m%7, m.author(), m.time().Format(time.DateTime), m.text(), map[message]string{root + 2: mark}[m])
			}))
		}
		if row := onlySite(t, over(t, writeWARC(t, site))); row.Kind != kind {
			t.Errorf("the kind is %q, want %q", row.Kind, kind)
		}
	}
}
