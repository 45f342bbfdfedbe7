package tree

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"golang.org/x/net/html/atom"
)

// outline prints the children of n as name(children), with text as it reads.
func outline(t *Tree, n Node) string {
	var parts []string
	for c := range t.Children(n) {
		switch {
		case t.IsText(c):
			parts = append(parts, "'"+t.Data(c)+"'")
		case t.FirstChild(c) == None:
			parts = append(parts, t.Name(c))
		default:
			parts = append(parts, t.Name(c)+"("+outline(t, c)+")")
		}
	}
	return strings.Join(parts, " ")
}

func body(t *Tree) Node { return t.NextSibling(t.FirstChild(t.FirstChild(Root))) }

func TestBodyShape(t *testing.T) {
	for _, c := range [][2]string{
		{`<p>1<p>2<div>3</div>`, `p('1') p('2') div('3')`},
		{`1</p>2</br>3`, `'1' p '2' br '3'`},
		{`<ul><li>1<ul><li>2<li>3</ul><li><div>4<li>5</ul>`, `ul(li('1' ul(li('2') li('3'))) li(div('4')) li('5'))`},
		{`<dl><dt>1<dd>2<dt>3</dl>`, `dl(dt('1') dd('2') dt('3'))`},
		{`<table><td>1<td>2<tr><th>3</table>4`, `table(tbody(tr(td('1') td('2')) tr(th('3')))) '4'`},
		{`<div><table><tr><td>1</div>2</table>3</div>`, `div(table(tbody(tr(td('1' '2')))) '3')`},
		{`<table><form><tr><td>1</td></tr></form></table>`, `table(form tbody(tr(td('1'))))`},
		{`<table><tr><td>1</td></tr><table><tr><td>2`, `table(tbody(tr(td('1')))) table(tbody(tr(td('2'))))`},
		{`<table><div>1<tr><td>2</table>`, `table(div('1') tbody(tr(td('2'))))`},
		{`<td>1</td>`, `'1'`},
		{`<p><table></table>`, `p(table)`},
		{`<!DOCTYPE html><p><table></table>`, `p table`},
		{`<form><div></form>1</div>2`, `form(div('1')) '2'`},
		{`<form>1<form>2</form>3`, `form('1' '2') '3'`},
		{`<div><b>1</div><div>2</div>`, `div(b('1')) div('2')`},
		{`<b>1<p>2</b>3</p>4`, `b('1') p('2' '3') '4'`},
		{`<a href=x>1<a href=y>2`, `a('1') a('2')`},
		{`<a href=x><div>1<p>2</a>3</div>`, `a div(a('1') p(a('2') '3'))`},
		{`<a name=x /><div><a href=y>1</a></div>`, `a div(a('1'))`},
		{`<span><div>1</span>2</div>3`, `span(div('1' '2') '3')`},
		{`<h1>1<h2>2</h3>3`, `h1('1') h2('2') '3'`},
		{`<select><option>1<optgroup><option>2<optgroup></select>3`, `select(option('1') optgroup(option('2')) optgroup) '3'`},
		{`<div>1</body></html><p>2`, `div('1' p('2'))`},
		{`<svg><path/><g><title>1</title></g></svg><div/>2`, `svg(path g(title('1'))) div('2')`},
		{`<svg><g><p>1`, `svg(g) p('1')`},
		{`<X-Post><x-a>1</x-POST>2`, `x-post(x-a('1')) '2'`},
		{`1<script>a<b&amp;</p></SCRIPT >2`, `'1' script('a<b&amp;</p>') '2'`},
		{`1<script><!--<script></script>--></script>2`, `'1' script('<!--<script></script>-->') '2'`},
		{`<textarea><b>&lt;</textarea>`, `textarea('<b><')`},
		{`1<noscript><p>2</noscript><template><tr><td>3</template>`, `'1' noscript(p('2')) template(tr(td('3')))`},
		{`1<!-- <p> -->2<!-->3<?x?>4 < 5`, `'1' '2' '3' '4 < 5'`},
		{"<div> <b>1</b> <i>2</i> </div> <pre> </pre>", `div(b('1') ' ' i('2')) pre(' ')`},
		{`1<noscript><table><td><iframe src=x></noscript><p>2<iframe></iframe>`, `'1' noscript(table(tbody(tr(td(iframe))))) p('2' iframe)`},
		{`<iframe/><p>1<textarea><p>2<iframe>3</iframe>`, `iframe p('1' textarea) p('2' iframe('3'))`},
		{`1<a href="cut`, `'1'`},
	} {
		tr := Parse(c[0])
		if got := outline(tr, body(tr)); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
		tr.Release()
	}
}

func find(t *Tree, name string) Node {
	for n := range Node(t.Len()) {
		if t.Name(n) == name {
			return n
		}
	}
	return None
}

func TestHeadAndBodyAreImplied(t *testing.T) {
	for _, c := range [][2]string{
		{``, `html(head body)`},
		{"\ufeff<title>1</title>2", `html(head(title('1')) body('2'))`},
		{`<head></head> <link><p>`, `html(head(link) body(p))`},
		{`<head><noscript><img></noscript><meta><body>1`, `html(head(noscript(img) meta) body('1'))`},
		{`<head><noscript><img><body>1`, `html(head(noscript(img)) body('1'))`},
		{`<body>1<html><head><title>2</title><body>3`, `html(head body('1' title('2') '3'))`},
	} {
		if got := outline(Parse(c[0]), Root); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestAttributes(t *testing.T) {
	tr := Parse(`<A HREF = '?a=1&copy=2&amp;b&notit;' id=x/ Title="&lt;&#x41;&copy " id=y hidden>`)
	a := find(tr, "a")
	want := map[string]string{"href": "?a=1&copy=2&b&notit;", "id": "x/", "title": "<A© ", "hidden": ""}
	if got := maps.Collect(tr.Attrs(a)); !maps.Equal(got, want) {
		t.Errorf("Attrs = %q, want %q", got, want)
	}
	if tr.Attr(a, "id") != "x/" || !tr.HasAttr(a, "hidden") || tr.HasAttr(a, "class") || tr.Tag(a) != atom.A {
		t.Errorf("Attr, HasAttr or Tag disagrees with Attrs")
	}
}

func TestText(t *testing.T) {
	for _, c := range [][2]string{
		{"un<b>believ</b>able \n <i>word</i>&nbsp; s", "unbelievable word s"},
		{`<div>1</div>2<p>3</p><span><div>4</div></span>5<br>6`, "1 2 3 4 5 6"},
		{`<table><tr><td>1<td>2</table>`, "1 2"},
		{`1<script>x</script><style>y</style><template>z</template><noscript>2</noscript>`, "12"},
		{`<b>1</b> <script>x</script> <b>2</b>`, "1 2"},
		{`&notit; &#151; &#x110000; &#5 &amp &bogus; &`, "¬it; — \ufffd & &bogus; &"},
	} {
		if got := Parse(c[0]).Text(Root); got != c[1] {
			t.Errorf("Text of %s = %q, want %q", c[0], got, c[1])
		}
	}
}

func TestSourceOfElements(t *testing.T) {
	tr := Parse(`<ul><li>1 <li><b>2</b></ul><div>cut`)
	for name, want := range map[string]string{"ul": `<ul><li>1 <li><b>2</b></ul>`, "li": `<li>1 `, "div": `<div>cut`} {
		n := find(tr, name)
		if got := tr.OuterHTML(n); got != want {
			t.Errorf("OuterHTML(%s) = %q, want %q", name, got, want)
		}
		if got := tr.Unclosed(n); got != (name == "div") {
			t.Errorf("Unclosed(%s) = %v", name, got)
		}
	}
	if tr = Parse(`<div>sloppy</body></html>`); tr.Unclosed(find(tr, "div")) {
		t.Error("an element of a complete page counts as unclosed")
	}
}

func TestLimits(t *testing.T) {
	var attrs strings.Builder
	for i := range maxAttrsPerTag + 1 {
		fmt.Fprintf(&attrs, " a%d", i)
	}
	for name, c := range map[string]struct {
		html string
		cut  bool
	}{
		"depth":      {strings.Repeat("<div>", 300_000), true},
		"tables":     {strings.Repeat("<table><td>", 2000), true},
		"nodes":      {strings.Repeat("<br>", maxNodes), true},
		"attributes": {"<p" + attrs.String() + ">", true},
		"open fonts": {strings.Repeat("<font>", 10_000) + "<div><p>text", false},
	} {
		tr := Parse(c.html)
		if tr.Cut() != c.cut {
			t.Errorf("%s: Cut() = %v", name, tr.Cut())
		}
		checkInvariants(t, tr)
	}
}

// checkInvariants tests what users of a tree rely on, whatever the input.
func checkInvariants(t *testing.T, tr *Tree) {
	t.Helper()
	html := tr.FirstChild(Root)
	if tr.Tag(html) != atom.Html || tr.NextSibling(html) != None || tr.Tag(body(tr)) != atom.Body || int(tr.End(body(tr))) != tr.Len() {
		t.Fatalf("not html(head body): %s", outline(tr, Root))
	}
	depths := make([]int, tr.Len())
	for n := range Node(tr.Len()) {
		prev := None
		for c := range tr.Children(n) {
			if tr.Parent(c) != n || tr.PrevSibling(c) != prev || tr.End(c) <= c || tr.End(c) > tr.End(n) {
				t.Fatalf("node %d is wrongly linked into %d", c, n)
			}
			if depths[c] = depths[n] + 1; depths[c] > maxDepth+maxOverlappedBlocks {
				t.Fatalf("node %d has depth %d", c, depths[c])
			}
			prev = c
		}
		if from, to := tr.Offsets(n); from > to || to > len(tr.src) {
			t.Fatalf("node %d has the source [%d, %d)", n, from, to)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(forumPage(2))
	f.Add(`<a href=x><span><div>1<form><p>2</form></a>3<svg><![CDATA[4]]></svg><script><!--<script>`)
	f.Add(`<head><noscript><a href=//h><template><td></a><select><option value=/x>&#x80;</b></p>`)
	f.Fuzz(func(t *testing.T, html string) {
		p := ParsePage("http://example.org/a/b", html, captured, false)
		defer p.Release()
		checkInvariants(t, p.Tree)
		if text := p.Text(Root); strings.Contains(text, "  ") || text != strings.Trim(text, " ") {
			t.Errorf("white space is not collapsed in %q", text)
		}
		for n := range Node(p.Len()) {
			for name, value := range p.Attrs(n) {
				if got := p.Attr(n, name); got != value {
					t.Errorf("<%s %s>: Attr = %q, Attrs = %q", p.Name(n), name, got, value)
				}
			}
		}
		for _, link := range p.Links() {
			if again := p.Resolve(link.URL); again != link.URL {
				t.Errorf("link %q resolves again to %q", link.URL, again)
			}
		}
	})
}
