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
		{`a <ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>字`, "a 漢字"},
		{`so <span class="katex"><span><math><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation></math></span><span aria-hidden="true">x2</span></span> grows`, "so x^2 grows"},
		{`so <span class="MathJax_Preview">x2</span><span class="MathJax"><nobr>x2</nobr><math><mi>x</mi></math></span><script type="math/tex">x^2</script> grows`, "so x^2 grows"},
		{`so <mjx-container><mjx-math>y=2</mjx-math><math><mi>y</mi> <mo>=</mo> <mn>2</mn></math></mjx-container>`, "so y=2"},
		{`so <span class="math-element"><span style="display:none"><math alttext="y_1"><mi>y</mi></math></span><img class="math-image" alt="y_1"></span>`, "so y_1"},
		{`oil<span style="font-size: 0px">x7 q</span> it<i style="position:absolute;left:-9999px">zz</i>`, "oil it"},
		{`<style>/* a */ div .q, p{visibility:hidden} @media print{.r{display:none}} .s:hover{opacity:0}</style>oil<b class="q">zz</b> <b class="r">it</b> <b class="s">now</b>`, "oil it now"},
		{`<style>body{background:#EEE} b.q{color:#eeeeee}</style>oil<b class="q">zzkq</b> it`, "oil it"},
		{`oil<font color="white">4 r$ Kx9</font> it, <font color="white">the butler did</font> <small style="font-size:0.8em">so</small>`, "oil it, the butler did so"},
		{`see<div class="codebox"><ol><li>if x:</li><li>&nbsp; &nbsp; y</li></ol></div>`, "see\n\nif x:\n    y"},
		{`see<div class="syntax"><div>if x:</div><div>    y</div></div>`, "see\nif x:\n    y"},
		{`see<div><div class="l">if x:</div><div class="l"><b>&nbsp;&nbsp;</b>y</div></div>`, "see\nif x:\n  y"},
		{`see<table><tr><td><div>7</div><div>8</div></td><td><pre>a = 1` + "\n" + `b</pre></td></tr></table>`, "see\n\na = 1\nb"},
		{`see<table><tr><td>1</td><td><code>a</code></td></tr><tr><td>2</td><td><code>b</code></td></tr></table>`, "see\n\na\nb"},
		{"see<pre><i>1</i>a = <b>2</b>\n<i>2</i>  b</pre>", "see\n\na = 2\n  b"},
		{"see<pre>1\n2\n3</pre>", "see\n\n1\n2\n3"},
		{`<table><tr><td>1</td><td>ann</td></tr><tr><td>2</td><td>bo</td></tr></table>`, "1\tann\n2\tbo"},
		{`I ran<br>&gt; npm install<br>and<br>&gt; x &lt;- c(1, 2)<br>&gt; plot(x)`, "I ran\n> npm install\nand\n> x <- c(1, 2)\n> plot(x)"},
		{`&gt;.&lt; ouch<br>&gt;50 km`, ">.< ouch\n>50 km"},
		{`In reply to <a href="/t/5#p3">Chains</a> by ann<br>Oil it.<p><a href="/m/2">Previous message</a> | <a href="/m/4">Next message</a></p>`, "Oil it."},
		{`Oil it.<ul><li>Prev by date: <a href="/m/2">Chains</a></li><li>Next by date: <a href="/m/4">Bells</a></li></ul>`, "Oil it."},
		{`In reply to <a href="/u/ann">ann</a>, I doubt it.<br>Previous thread: <a href="/t/4">Chains</a>`, "In reply to ann, I doubt it.\nPrevious thread: Chains"},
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
		{`<blockquote><b>ann wrote:</b><div class="expandContent">why</div><div class="expandLink"><a>Click to expand</a></div></blockquote>own`, `ann||why`},
		{`<div class="dropdown"><a href="#">Show</a><div style="display:none"><blockquote><cite>ann wrote:</cite>why</blockquote></div></div>own`, `ann||why`},
		{`<div class="quote"><div class="title">ann wrote:</div><div hidden>why</div></div>own`, `ann||why`},
		{`<details><summary>ann wrote:</summary><p>why</p></details>own`, `ann||why`},
		{`<blockquote><div class="quote">why</div><div class="quoteExpand">Show all</div></blockquote>own`, `||why`},
		{`<details><summary>Open</summary><blockquote>why</blockquote></details>own`, `||why`},
		{`<blockquote><small>Quote<br></small><b>ann</b><br>why</blockquote>own`, `ann||why`},
		{"<pre class=\"plain\">&gt; why\n\nown\n</pre>", `||why`},
		{`&gt; why<br><code>own</code>`, `||why`},
		{`<span class="quote">&gt;why</span><br><span class="quote">&gt;3 times</span><br>own`, "||why\n3 times"},
		{`<blockquote class="green">&gt;why</blockquote>own`, `||why`},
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

func TestReplyTo(t *testing.T) {
	for _, c := range [][3]string{
		{`<a href="#12">&gt;&gt;12</a> <a href="#9">&gt;&gt;9</a><br>&gt;why<br>own`, "12", ">>12 >>9\nown"},
		{`&gt;&gt;12<br>own`, "12", ">>12\nown"},
		{`<p>In reply to <a href="/t/5#p3">ann</a>:</p>own`, "3", "own"},
		{`shift it: x &gt;&gt;2`, "", "shift it: x >>2"},
	} {
		if body := read(c[0]); body.ReplyTo != c[1] || body.Text != c[2] {
			t.Errorf("%s: answers %q with %q, want %q with %q", c[0], body.ReplyTo, body.Text, c[1], c[2])
		}
	}
}

func TestAppendedOriginal(t *testing.T) {
	const headers = `From: Ann Lee [mailto:ann@wheels.example]<br>Sent: Monday, 3 May 2021 10:15<br>To: riders<br>`
	const question = `<br><br>Which oil is best?<br><br>Mine is too thick.`
	for _, c := range []struct{ html, text string }{
		{`A thin one.<br><br>-----Original Message-----<br>` + headers + `Subject: RE: [riders] Chain oil` + question, "A thin one."},
		{`A thin one.<br>--<br>Bo<hr>` + headers + `Subject: Chain oil` + question, "A thin one."},
		{`The shop wrote this.<br>` + headers + `Subject: Your order` + question, ""},
		{`My ride:<br>From: Bath<br>To: Wells<br>Date: 3 May` + question, ""},
	} {
		p := tree.ParsePage("http://wheels.example/t/5", "<title>Chain oil - Wheels</title><div>"+c.html+"</div>", time.Time{}, false)
		body := tree.Root
		for p.Name(body) != "div" {
			body++
		}
		got := (&Reader{Page: p}).Read(body, p.End(body), nil, "")
		if c.text == "" {
			if len(got.Quotes) > 0 || !strings.HasSuffix(got.Text, "too thick.") {
				t.Errorf("%s: got %+v, want it all as text", c.html, got)
			}
		} else if got.Text != c.text || len(got.Quotes) != 1 || got.Quotes[0].Author != "Ann Lee" ||
			got.Quotes[0].Text != "Which oil is best?\n\nMine is too thick." || !strings.HasSuffix(got.Markdown, "> Which oil is best?\n>\n> Mine is too thick.") {
			t.Errorf("%s: got %+v", c.html, got)
		}
	}
}
