package twrapper

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/tree"
)

func parse(html string) *tree.Page { return tree.ParsePage("", html, time.Time{}, false) }

// The paper's two examples are among the cases of package classes.
func TestChildrenAreThoseOfThePaper(t *testing.T) {
	page := parse(`<p id="first" lang="en">one<br> <b>two</b> <img src="x.png"></p>`)
	for child, want := range []string{"first", "en", "one", "br", "b", "img"} {
		w := Wrapper{[]Rule{{[]string{"body", "p"}, child + 1}}}
		if got := w.Extract(page); len(got) != 1 || got[0][0].Text != want {
			t.Errorf("%s gives %v, want %q", w.Rules[0], got, want)
		}
	}
	for _, rule := range []Rule{{[]string{"p"}, 7}, {[]string{"img"}, 1}, {[]string{"div", "p"}, 1}, {[]string{"x", "html", "body", "p"}, 1}} {
		if got := (&Wrapper{[]Rule{rule}}).Extract(page); got != nil {
			t.Errorf("%s gives %v, want nothing", rule, got)
		}
	}
}

func TestTuplesEndWithTheFirstField(t *testing.T) {
	w := Wrapper{[]Rule{{[]string{"b"}, 1}, {[]string{"i"}, 1}}}
	if got := w.Extract(parse(`<i>1</i><b>a</b><i>2</i>`)); len(got) != 1 || got[0][0].Text != "a" || got[0][1].Text != "1" {
		t.Errorf("got %v, want the one tuple (a, 1)", got)
	}
}

// labelledList has a row for each tuple, and labels every text.
func labelledList(rows, fields int) locate.Labelled {
	row := "<li>"
	for field := range fields {
		row += fmt.Sprintf("<f-%d>value</f-%[1]d>", field)
	}
	page := locate.Labelled{Page: parse("<ul>" + strings.Repeat(row, rows))}
	var tuple []*locate.Spot
	for n := range tree.Node(page.Len()) {
		if !page.IsText(n) {
			continue
		}
		if tuple = append(tuple, &locate.Spot{Node: page.Parent(n), Leaf: n}); len(tuple) == fields {
			page.Tuples, tuple = append(page.Tuples, tuple), nil
		}
	}
	return page
}

// BenchmarkLearn shows that learning is linear: the time for each node stays the
// same as the rows grow, and as the fields do.
func BenchmarkLearn(b *testing.B) {
	for _, size := range [][2]int{{100, 4}, {1000, 4}, {10_000, 4}, {1000, 16}, {1000, 64}} {
		rows, fields := size[0], size[1]
		pages := []locate.Labelled{labelledList(rows, fields)}
		b.Run(fmt.Sprintf("rows=%d/fields=%d", rows, fields), func(b *testing.B) {
			for b.Loop() {
				if w, err := Learn(pages, fields); err != nil || len(w.Rules[0].Labels) != len([]string{"html", "body", "ul", "li", "f-0"}) {
					b.Fatal(w, err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*pages[0].Len()), "ns/node")
		})
	}
}
