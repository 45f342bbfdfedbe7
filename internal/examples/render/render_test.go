package render

import (
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/tree"
)

func printed(t *testing.T, format string, chosen []string, tuples ...locate.Tuple) string {
	t.Helper()
	var out strings.Builder
	w, err := NewWriter(&out, format, []string{"a", "b"}, chosen)
	if err != nil {
		t.Fatal(err)
	}
	if err := w.Write("=page<1>", tree.ParsePage("https://example.org/", "", time.Time{}, false), tuples); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestRows(t *testing.T) {
	tuples := []locate.Tuple{{locate.Plain(`x, "y"`), locate.Plain("=1+1")}, {locate.Plain("<z>"), {}}}
	for _, c := range []struct {
		format string
		chosen []string
		want   string
	}{
		{"jsonl", nil, `{"a":"x, \"y\"","b":"=1+1","_page":"=page<1>"}` + "\n" + `{"a":"<z>","b":null,"_page":"=page<1>"}` + "\n"},
		{"csv", []string{"b", " a"}, "b,a,_page\n'=1+1,\"x, \"\"y\"\"\",'=page<1>\n,<z>,'=page<1>\n"},
		{"csv", []string{"b"}, "b,_page\n'=1+1,'=page<1>\n,'=page<1>\n"},
	} {
		if got := printed(t, c.format, c.chosen, tuples...); got != c.want {
			t.Errorf("%s of %v:\n%swant\n%s", c.format, c.chosen, got, c.want)
		}
	}
}

func TestPortions(t *testing.T) {
	for _, c := range []struct{ portion, html, chtml string }{
		{`<a href="/x?a&amp;b" onclick="run()" style="x">1 &lt; <b>2</b></a>`, `<a href="https://example.org/x?a&amp;b">1 &lt; <b>2</b></a>`, `<a href="https://example.org/x?a&amp;b">1 &lt; 2</a>`},
		{`<table background=x><tr><td><font>1</font><td>2</table>`, `<table><tbody><tr><td>1</td><td>2</td></tr></tbody></table>`, `<div><div><div>1 2 </div></div></div>`},
		{`<img src=a.jpg alt=A usemap=#m onerror=run()><img src=b.gif>`, `<img src="https://example.org/a.jpg" alt="A"><img src="https://example.org/b.gif">`, `A<img src="https://example.org/b.gif">`},
		{`<li><a href="mailto:a@example.org">1</a></li>`, `<a href="mailto:a@example.org">1</a>`, `<a href="mailto:a@example.org">1</a>`},
	} {
		for format, want := range map[string]string{"html": c.html, "chtml": c.chtml} {
			if got := printed(t, format, nil, locate.Tuple{{Text: "text", HTML: c.portion}, {}}); !strings.Contains(got, ">"+want+"</div>\n") {
				t.Errorf("%s of %s:\n%swant %s", format, c.portion, got, want)
			}
		}
	}
}

func TestNothingCanRun(t *testing.T) {
	const hostile = `<script>evil()</script><style>evil</style><iframe src=//h srcdoc=evil></iframe><object data=evil></object>
		<svg onload=evil()><script>evil()</script><a xlink:href="javascript:evil()">x</a></svg><form action=javascript:evil()><button formaction=evil>
		<a href=" JaVa&#9;Script:evil()">x</a><a href="data:text/html,evil">x</a><img src="javascript:evil()"><meta http-equiv=refresh content=evil>
		<a href='/"onfocus="x'>x</a><base href=//evil><link href=evil><xmp></div><script>x</xmp>`
	for _, format := range []string{"html", "chtml"} {
		got := printed(t, format, nil, locate.Tuple{{Text: "text", HTML: hostile}, {}})
		for _, forbidden := range []string{"evil", "<script", `"onfocus`, "<1>"} {
			if strings.Contains(got, forbidden) {
				t.Errorf("%s has %s:\n%s", format, forbidden, got)
			}
		}
	}
}
