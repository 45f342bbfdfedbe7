package observe

import (
	"testing"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/tree"
)

const (
	postsHTML = `<div class="m"><b>ann</b> <i>2020-03-02 10:00</i><p>Which oil is best?</p></div>
	<div class="m"><b>bo</b> <i>2020-03-04 11:00</i><p>Any thin one.</p></div>`
	threadsHTML = `<table><tr><th>Topic<th>Replies<th>Views<th>Last post
	<tr><td><a href="/show?n=7">Which oil?</a><td>4<td>210<td>3 Feb 2024 10:15
	<tr><td><a href="/show?n=8">Rusty chain</a><td>0<td>35<td>1 Feb 2024 08:00</table>`
	articlesHTML = `<div><div><a href="/2024/02/spring-ride">Our spring ride</a><p>3 Feb 2024</p><p>4 comments</p></div>
	<div><a href="/2024/01/new-year">The new year</a><p>1 Jan 2024</p><p>2 comments</p></div></div>`
)

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		target, html string
		// The types under a model from a whole site, and under one from a single page.
		firm, loose forum.PageType
	}{
		{"/show?n=7", postsHTML, forum.ThreadPage, forum.ThreadPage},
		{"/show?n=7&look=2", postsHTML, forum.ThreadPage, forum.ThreadPage},
		{"/show?n=9", "<p>No such thread.</p>", forum.OtherPage, forum.OtherPage},
		{"/go/99", `<title>Oil</title><h1><a href="/show?n=7">Oil</a></h1>` + postsHTML, forum.ThreadPage, forum.ThreadPage},
		{"/portal", postsHTML, forum.OtherPage, forum.ThreadPage},
		{"/users/ann/replies", postsHTML, forum.OtherPage, forum.OtherPage},
		{"/list?b=2&look=2", threadsHTML, forum.IndexPage, forum.IndexPage},
		{"/list?b=3", "<p>No threads yet.</p>", forum.IndexPage, forum.OtherPage},
		{"/unanswered", threadsHTML, forum.OtherPage, forum.IndexPage},
		{"/2024/", articlesHTML, forum.OtherPage, forum.OtherPage},
	} {
		for sampled, want := range map[int]forum.PageType{100: c.firm, 1: c.loose} {
			f, err := Compile(forum.Model{
				SampledPages: sampled,
				URLs:         forum.URLs{Index: []string{`https://example\.org/list\?b=\d+`}, Thread: []string{`https://example\.org/show\?n=\d+`}},
				Templates: []forum.Template{{Posts: forum.Wrapper{Record: "div.m", Fields: []forum.Field{
					{Name: "text", Paths: []string{"p"}}, {Name: "author", Paths: []string{"b"}}, {Name: "date", Paths: []string{"i"}},
				}}}},
			})
			if err != nil {
				t.Fatal(err)
			}
			got := f.Judge(tree.ParsePage("https://example.org"+c.target, c.html, time.Time{}, false))
			if got.TypeAlone() != want || (got.Standing > Doubtful) != (want == forum.ThreadPage) {
				t.Errorf("%s, from %d pages: got %s with %d posts (%s), want %s", c.target, sampled, got.TypeAlone(), len(got.Posts.Posts), got.Reason, want)
			}
		}
	}
}

func TestThreadUnderTheEntrysScript(t *testing.T) {
	f, err := Compile(forum.Model{
		URLs:      forum.URLs{Index: []string{`https://example\.org/bb\.pl`}, Thread: []string{`https://example\.org/oil-\d+\.html`}},
		Templates: []forum.Template{{Posts: forum.Wrapper{Record: "div.m", Fields: []forum.Field{{Name: "text", Paths: []string{"p"}}}}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := f.Judge(tree.ParsePage("https://example.org/bb.pl?kat=7", postsHTML+threadsHTML, time.Time{}, false)); len(got.Posts.Posts) != 2 {
		t.Errorf("got %s (%s), want two posts for the site to decide on", got.Type, got.Reason)
	}
}

func TestHeadlines(t *testing.T) {
	f, err := Compile(forum.Model{Templates: []forum.Template{{Posts: forum.Wrapper{Record: "div.m", Fields: []forum.Field{{Name: "text", Paths: []string{"p"}}}}}}})
	if err != nil {
		t.Fatal(err)
	}
	for links, want := range map[[2]string]bool{
		{`<a href="/s/1">Rusty chain</a>`, `<a href="/s/2">Loose bell</a>`}:      true,
		{`<a href="/g/1">Senior Member</a>`, `<a href="/g/2">Junior Member</a>`}: false,
		{`<a href="#">2 more answers</a>`, `<a href="#">One more answer</a>`}:    false,
	} {
		html := `<title>Oil</title><div class="m">` + links[0] + `<p>Which is best?</p></div><div class="m">` + links[1] + `<p>Any thin one.</p></div>`
		if got := f.Judge(tree.ParsePage("https://example.org/s/7", html, time.Time{}, false)); got.Headlined != want || len(got.Posts.Posts) != 2 {
			t.Errorf("%v: headlined is %v, with %d posts", links, got.Headlined, len(got.Posts.Posts))
		}
	}
}
