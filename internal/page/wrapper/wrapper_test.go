package wrapper

import (
	"fmt"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/tree"
)

// values prints the text of each record's one field, or "-".
func values(t *testing.T, html string, source forum.Wrapper) string {
	w, err := Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	page := tree.Parse(html)
	var texts []string
	for _, record := range w.Records(page) {
		if n := record.First(w.Fields[0].Paths...); n == tree.None {
			texts = append(texts, "-")
		} else {
			texts = append(texts, page.Text(n))
		}
	}
	return strings.Join(texts, " ")
}

func field(paths ...string) []forum.Field { return []forum.Field{{Name: "value", Paths: paths}} }

func TestRecords(t *testing.T) {
	for name, c := range map[string]struct {
		html    string
		wrapper forum.Wrapper
		want    string
	}{
		"a missing field shifts nothing": {`<li><b>1</b><li><i>x</i><li><b>3</b>`, forum.Wrapper{Record: "li", Fields: field("b")}, "1 - 3"},
		"paths are tried in order":       {`<li><i>x</i><b>1</b><li><i>2</i>`, forum.Wrapper{Record: "li", Fields: field("b", "i")}, "1 2"},
		"nested records keep their own":  {`<div id=r1><div id=r22><b>2</b></div></div>`, forum.Wrapper{Record: "div#r*", Fields: field("b")}, "- 2"},
		"a record spans siblings": {`<table><tr><td><u></u><tr><td>1<tr><td><u></u><tr><td>2</table>`,
			forum.Wrapper{Record: "tr", Has: "u", Span: 1, Fields: field("> tr:2 > td")}, "1 2"},
	} {
		if got := values(t, c.html, c.wrapper); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPathToIsAsSimpleAsTheExamplesAllow(t *testing.T) {
	for _, c := range [][2]string{
		{`<p class="a odd"><b class="x y" title=want></b></p>`, "b.x"},
		{`<p class=a><b></b></p><p class=c><b title=want></b></p>`, "p.c > b"},
		{`<b class="x y"></b><b class="x z" title=want></b>`, "b.x.z"},
		{`<b></b><b title=want></b>`, "> li > b:2"},
	} {
		page := tree.Parse(fmt.Sprintf("<li>%s</li><li>%[1]s</li>", c[0]))
		var examples []Example
		for _, record := range (&Wrapper{Record: Path{Steps: []Step{{Tag: "li"}}}}).Records(page) {
			for n := range record.Nodes() {
				if page.Attr(n, "title") == "want" {
					examples = append(examples, Example{record, n})
				}
			}
		}
		if path, wrong := PathTo(examples); path.String() != c[1] || wrong > 0 {
			t.Errorf("%s: got %q with %d wrong, want %q", c[0], path, wrong, c[1])
		}
	}
}

func FuzzPathPrintsAsItParses(f *testing.F) {
	for _, seed := range []string{"div.a.b#p*[text]:2 > *", "> tr > td", "div.", "a:0", "a[b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := ParsePath(text)
		if err != nil {
			return
		}
		if again, err := ParsePath(path.String()); err != nil || again.String() != path.String() {
			t.Errorf("%q prints as %q, which parses as %q, %v", text, path, again, err)
		}
	})
}
