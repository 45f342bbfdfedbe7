package delimiter

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/tree"
)

func parse(html string) *tree.Page { return tree.ParsePage("", html, time.Time{}, false) }

func TestExecution(t *testing.T) {
	const page = "[h] (h) HEAD <[a] (1) [x]> <[b] (2) (3)> TAIL <[t] (t)> [cut] (off"
	pairs := []Pair{{Left: "[", Right: "]"}, {Left: "(", Right: ")"}}
	for want, w := range map[string]Wrapper{
		"h,h a,1 x,2 t,t":             {},
		"a,1 x,2":                     {Class: Class{HeadTail: true}, Head: "HEAD", Tail: "TAIL"},
		"a,1 b,2 t,t":                 {Class: Class{OpenClose: true}, Open: "<", Close: ">"},
		"a,1 b,2":                     {Class: Class{HeadTail: true, OpenClose: true}, Head: "HEAD", Open: "<", Close: ">", Tail: "TAIL"},
		"h,h a,1 x, b,2 b,3 t,t cut,": {Class: Class{Nested: true}},
		"a,1 x, b,2 b,3":              {Class: Class{Nested: true, HeadTail: true}, Head: "HEAD", Tail: "TAIL"},
		"":                            {Class: Class{HeadTail: true}, Head: "absent", Tail: "TAIL"},
	} {
		w.Pairs = pairs
		var got []string
		for _, tuple := range w.Extract(parse(page)) {
			got = append(got, tuple[0].Text+","+tuple[1].Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v gives %q, want %q", w.Class, got, want)
		}
	}
}

// labelAll labels each occurrence of the value.
func labelAll(page, value string) []locate.Labelled {
	labelled := locate.Labelled{Page: parse(page)}
	for at := index(page, value, 0); at < len(page); at = index(page, value, at+1) {
		labelled.Tuples = append(labelled.Tuples, []*locate.Spot{{From: at, To: at + len(value)}})
	}
	return []locate.Labelled{labelled}
}

func TestSearchSaysWhetherItGaveUp(t *testing.T) {
	for items, wantGaveUp := range map[int]bool{3: false, 3000: true} {
		var filler strings.Builder
		for i := range items {
			fmt.Fprintf(&filler, "<p>item %d</p>", i)
		}
		// The third row is no example, but just like the second, so no tail can skip it.
		row := filler.String() + "x<b>value</b>"
		pages := labelAll("<b>value</b>"+row+row, "value")
		pages[0].Tuples = pages[0].Tuples[:2]
		_, err := Learn(Class{HeadTail: true}, pages, 1)
		if err == nil || errors.Is(err, ErrGaveUp) != wantGaveUp {
			t.Errorf("%d items: error %v", items, err)
		}
	}
}

func TestDelimitersLeaveOutWhatExamplesShareByChance(t *testing.T) {
	w, err := Learn(Class{}, labelAll("<p>2020 <b>value</b> 2021</p><p>2020 <b>value</b> 2021</p>", "value"), 1)
	if err != nil || w.Pairs[0] != (Pair{Left: "<b>", Right: "</b>"}) {
		t.Errorf("got %+v, %v", w, err)
	}
}
