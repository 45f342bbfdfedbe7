package fit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/measure/synth"
)

func TestProfilesThatListThreadsAreNoBoards(t *testing.T) {
	s := scheme{entry: "/", board: "/sec-{b}", boardPage: "/sec-{b}?page={p}", thread: "/topic/{t}", threadPage: "/topic/{t}?page={p}"}
	pages := s.pages()
	for i, name := range people {
		html := fmt.Sprintf("<title>%s</title><p>%s</p><h1>%[1]s</h1><table><tr><th>Topic<th>Replies<th>Views<th>Latest", name, link(origin+"/", "Forum"))
		for thread := i; thread < numThreads; thread += len(people) {
			html += fmt.Sprintf("<tr><td>%s<td>%d<td>%d<td>%s", link(s.url(s.thread, 0, thread, 1, 0), title(thread)), postCount(thread)-1, 90+thread, date(thread, 0))
		}
		pages = append(pages, synth.Page{URL: origin + "/~" + name, Status: 200, HTML: html + "</table>"})
	}
	for i := range pages {
		// Without breadcrumbs, the links in a list's rows may name the boards.
		pages[i].HTML = strings.NewReplacer("/profile/", "/~", " » <a href", " <a title").Replace(pages[i].HTML)
	}
	index := onlyModel(t, newSite(pages).sample()).URLs.Index
	if len(index) != 1 || !strings.HasSuffix(index[0], `/sec-\d+`) {
		t.Errorf("index regexes %q, want only that of the boards", index)
	}
}
