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
