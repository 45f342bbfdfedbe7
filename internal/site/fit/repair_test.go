package fit

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/site/graph"
)

const linkedHost, linkedPattern = "http://bees.test", `http://bees\.test`

// linkedForum has a board of 20 threads of two pages. Each has a copy, which its row links to too.
func linkedForum(t *testing.T) Replayer {
	var pages []*fact.Fact
	add := func(path, same string, page forum.Page, links ...string) {
		page.CanonicalURL = linkedHost + same
		for _, link := range links {
			page.Links = append(page.Links, forum.Link{URL: linkedHost + link, Internal: true})
		}
		pages = append(pages, &fact.Fact{Source: fact.Source{URL: linkedHost + path, Status: http.StatusOK}, Page: page})
	}
	var rows []string
	for n := 1; n <= 20; n++ {
		first, last, thread := fmt.Sprint("/t/", n), fmt.Sprint("/last/", n), &forum.Thread{ID: fmt.Sprint(n)}
		add(first, first, forum.Page{Type: forum.ThreadPage, Thread: thread, Number: 1}, first+"?page=2", "/absent")
		add(last, first, forum.Page{Type: forum.ThreadPage, Thread: thread, Number: 1})
		add(first+"?page=2", first+"?page=2", forum.Page{Type: forum.ThreadPage, Thread: thread, Number: 2}, first)
		rows = append(rows, first, last)
	}
	add("/", "/", forum.Page{Type: forum.EntryPage}, "/go/1")
	add("/b/1", "/b/1", forum.Page{Type: forum.IndexPage, Board: &forum.Board{ID: "b"}, Number: 1}, rows...)
	g, err := graph.Build(graph.Site{
		Pages: func(yield func(*fact.Fact, error) bool) {
			for _, page := range pages {
				if !yield(page, nil) {
					return
				}
			}
		},
		Redirects: func(yield func(graph.Redirect, error) bool) {
			yield(graph.Redirect{From: linkedHost + "/go/1", To: linkedHost + "/b/1"}, nil)
		},
		Clean: func(url string) string { return url }, Size: len(pages) + 1, TempDir: t.TempDir(),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return Replayer{Graph: g, BasePath: "/", Holds: func(string) bool { return true }}
}

func TestRepairReachesEveryPageOnce(t *testing.T) {
	r := linkedForum(t)
	thread, copies, flip := linkedPattern+`/t/\d+`, linkedPattern+`/last/\d+`, linkedPattern+`/t/\d+\?page=\d+`
	for name, c := range map[string]struct {
		threads, flips []string
		// reached and fetches are those before the repair.
		reached, fetches int
	}{
		"right":           {[]string{thread}, []string{flip}, 40, 43},
		"no later pages":  {[]string{thread}, nil, 20, 23},
		"too few threads": {[]string{linkedPattern + `/t/\d`}, []string{flip}, 18, 21},
		"copies too":      {[]string{thread, copies}, []string{flip}, 40, 63},
	} {
		t.Run(name, func(t *testing.T) {
			given := forum.URLs{Entry: linkedHost + "/", Index: []string{linkedPattern + `/go/\d+`}, Thread: c.threads, Flip: c.flips}
			before, err := r.Walk(given, nil)
			if err != nil || before.All.ThreadPages != 40 || before.Reached.ThreadPages != c.reached || before.Fetches != c.fetches {
				t.Fatalf("before: %+v, %v", before, err)
			}
			mended, changed, err := r.Repair(given)
			if err != nil || changed == (name == "right") {
				t.Fatalf("changed: %v, %v", changed, err)
			}
			after, err := r.Walk(mended, nil)
			if err != nil || after.Reached.ThreadPages != 40 || after.Copies != 0 || slices.Contains(mended.Thread, copies) {
				t.Errorf("%+v gives %+v, %v", mended, after, err)
			}
		})
	}
}
