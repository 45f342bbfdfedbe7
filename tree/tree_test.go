package tree

import (
	"strings"
	"testing"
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
		{`1<a href="cut`, `'1'`},
	} {
		tr := Parse(c[0])
		if got := outline(tr, body(tr)); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
		tr.Release()
	}
}
