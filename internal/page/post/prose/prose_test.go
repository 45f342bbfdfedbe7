package prose

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/tree"
)

func read(html string) Body {
	p := tree.ParsePage("http://wheels.example/t/5", "<div>"+html+"</div>", time.Time{}, false)
	body := tree.Root
	for p.Name(body) != "div" {
		body++
	}
	return (&Reader{Page: p}).Read(body, p.End(body), nil, "")
}

func TestText(t *testing.T) {
	for _, c := range [][2]string{
		{`un<b>believ</b>able <i>and</i> <i>true</i>`, "unbelievable and true"},
		{"<p>one\n  two</p><p>three<br>four<br><br>five</p>", "one two\n\nthree\nfour\n\nfive"},
		{`<ul><li>one</li><li>two</li></ul><table><tr><td>a</td><td>b</td></tr></table>`, "one\ntwo\n\na\tb"},
		{"see<pre><code>if x:\n    y\n&gt; z</code></pre>", "see\n\nif x:\n    y\n> z"},
		{`<code>if x:<br>&nbsp;&nbsp;y</code>`, "if x:\n  y"},
		{`<div class="codebox"><p>Code: <a href="#">Select all</a></p><pre>y</pre></div>`, "y"},
		{`fine <img class="smilie" alt=":)"> <img alt="🚲" src="b.png"> <img alt="My bike" src="c.jpg">`, "fine :) 🚲"},
		{`<div class="spoiler"><div style="display:none">it ends</div></div><div hidden>menu</div>`, "it ends"},
		{"de&shy;railleur", "derailleur"},
		{`yes<button>Like</button><span class="sr-only">new</span><script>x()</script>`, "yes"},
		{`yes<br>Last edited by ann on 2 April 2012, 15:10`, "yes"},
		{`yes<br>Edit, 2 April 2012: it broke again`, "yes\nEdit, 2 April 2012: it broke again"},
		{`<p>The manual says:</p><blockquote>Oil monthly.</blockquote>`, "The manual says:\n\nOil monthly."},
	} {
		if got := read(c[0]).Text; got != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestQuotes(t *testing.T) {
	for _, c := range [][2]string{
		{`<blockquote>why</blockquote>own`, `||why`},
		{`<blockquote><cite><a href="/?p=3#p3">ann wrote:</a></cite>why</blockquote>own`, `ann|3|why`},
		{`<div class="x"><cite>Аня пишет:</cite><blockquote>why</blockquote></div>own`, `Аня||why`},
		{`<div class="quote"><aside><div class="from">ann said: <a href="/posts/3#post-3">↑</a></div><blockquote>why</blockquote></aside></div>own`, `ann|3|why`},
		{`<div class="quote"><div class="from">ann: <a href="#">↑</a></div><blockquote>why</blockquote></div>own`, `ann||why`},
		{`<blockquote class="codeBlock codeBlock--quote"><div class="codeBlock-title">ann said:</div><div>why</div></blockquote>own`, `ann||why`},
		{`<p><a href="/user/ann">@ann</a> said in <a href="/post/3">Chains</a>:</p><blockquote>why</blockquote>own`, `ann|3|why`},
		{`<cite>ann posted</cite><br><blockquote>why</blockquote>own`, `ann||why`},
		{`<p>ann wrote:</p><blockquote>why</blockquote>own`, `ann||why`},
		{`<aside class="quote" data-username="ann" data-post="3"><div class="title">ann:</div><blockquote>why</blockquote></aside>own`, `ann|3|why`},
		{`<div><div>Quote:</div><table><tr><td><div>Originally Posted by <b>ann</b></div>why</td></tr></table></div>own`, `ann||why`},
		{`<blockquote><cite>bo wrote:</cite><blockquote><cite>ann wrote:</cite>why</blockquote>because</blockquote>own`, `bo||because; ann||why`},
		{`<blockquote data-quote="ann">why</blockquote>own<blockquote>how</blockquote>`, `ann||why; ||how`},
		{`ann wrote:<br>&gt; why<br>&gt; not<br>own`, "ann||why\nnot"},
	} {
		body := read(c[0])
		var quotes []string
		for _, quote := range body.Quotes {
			quotes = append(quotes, fmt.Sprintf("%s|%s|%s", quote.Author, quote.NativeID, quote.Text))
		}
		if got := strings.Join(quotes, "; "); got != c[1] || body.Text != "own" {
			t.Errorf("%s: quotes %q and text %q, want %q and \"own\"", c[0], got, body.Text, c[1])
		}
	}
}

func TestLinksAndSignature(t *testing.T) {
	body := read(`<blockquote><a href="/quoted">q</a></blockquote><a href="/own">a</a> <a href="/own">b</a><div class="signature"><a href="/signed">me</a></div>`)
	if got := fmt.Sprint(body.Links, " ", body.Signature); got != "[http://wheels.example/own] me" {
		t.Errorf("got %s", got)
	}
}
