package prose

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/threadmill/threadmill/internal/text/markdown"
	"github.com/threadmill/threadmill/tree"
)

func TestMarkdown(t *testing.T) {
	for _, c := range [][2]string{
		{`one<br>two<p>three</p><h2>Four<br>five</h2>six<hr>seven<hr>`, "one  \ntwo\n\nthree\n\n## Four five\n\nsix\n\n---\n\nseven"},
		{`<b>a <i>b</i> </b>c <del>d</del> un<em>do</em>ne <b></b>`, "**a *b*** c ~~d~~ un*do*ne"},
		{`<b>Note:</b>this <b>a<br>b</b>`, "**Note:** this **a**  \n**b**"},
		{`<span style="text-decoration: line-through">a</span> <span style="font-weight:700">b</span> <span class="bbcode-i">c</span>`, "~~a~~ **b** *c*"},
		{`see!<a href="/a (1)">the [map]</a> <a href="javascript:x()">now</a> <a href="#p">up</a>`, `see\![the \[map\]](http://wheels.example/a%20%281%29) now up`},
		{`a<br><a href="b.jpg"><img data-src="s.jpg" src="wait.gif" alt="my bike"></a> sold <img class="smilie" alt=":)" src="s.gif">`,
			"a  \n[![my bike](http://wheels.example/t/s.jpg)](http://wheels.example/t/b.jpg) sold :)"},
		{`<ol start="3"><li><p>a</p><ul><li>b<br>c</li><li>d</li></ul></li><li>e<pre>f</pre></li></ol>g`, "3. a\n   - b  \n     c\n   - d\n4. e\n\n   ```\n   f\n   ```\n\ng"},
		{`it <span class="spoiler">ends</span>`, "it ||ends||"},
		{`# a<br>1. b<br>- c<br>&lt;i&gt; *d* snake_case _e_ [f](g) &amp;lt; 2 * 3 &lt; 7, C:\dir, $5 or $6`,
			`\# a  ` + "\n" + `1\. b  ` + "\n" + `\- c  ` + "\n" + `\<i> \*d\* snake_case \_e\_ [f\](g) \&lt; 2 * 3 < 7, C:\dir, \$5 or \$6`},

		{"run <code>a `b`</code> <kbd>c</kbd><pre class=\"lang-Go\"><code>\nif x {\n\t```\n}\n</code></pre>", "run `` a `b` `` `c`\n\n````go\nif x {\n\t```\n}\n````"},
		{`so<div class="highlight-source-ruby"><pre><b>puts</b> 1</pre></div>`, "so\n\n```ruby\nputs 1\n```"},
		{`so<pre class="brush: sql; gutter: no">a</pre><pre data-lang="c++">b</pre><pre><code class="hljs lua">c</code></pre>`, "so\n\n```sql\na\n```\n\n```c++\nb\n```\n\n```lua\nc\n```"},
		{`so<div class="codebox"><ol><li>if x:</li><li>&nbsp; &nbsp; y</li></ol></div>`, "so\n\n```\nif x:\n    y\n```"},
		{`so <code>a<br>&nbsp;b</code> done`, "so\n\n```\na\n b\n```\n\ndone"},
		{`so<div class="code"><div class="title">Code:</div><div><code>a</code></div></div>`, "so\n\n```\na\n```"},
		{`so<table><tr><td>1</td><td><code>a</code></td></tr><tr><td>2</td><td><code>b</code></td></tr></table>`, "so\n\n```\na\nb\n```"},
		{"<pre>Hello all,\nit works.</pre>", "Hello all,  \nit works."},
		{"<pre>make(all);</pre>", "```\nmake(all);\n```"},

		{`<table><tr><th></th><th>a|b</th><th>c</th></tr><tr><td rowspan="2">d</td><td><p>e</p><p><code>f|</code></p></td></tr><tr><td colspan="2"><b>g</b></td></tr></table>h`,
			"|  | a\\|b | c |\n| --- | --- | --- |\n| d | e<br>`f\\|` |\n|  | **g** |\n\nh"},
		{`<table><tr><td>a box</td></tr></table>`, "a box"},

		{`10<sup>3</sup> CO<sub>2</sub> x<sup>n+1</sup>`, "10<sup>3</sup> CO<sub>2</sub> x<sup>n+1</sup>"},
		{`so <script type="math/tex; mode=display">a_1 * b_2</script>`, "so $$a_1 * b_2$$"},
		{`so <span class="math-container">$a_{1}$</span>, <span class="math">b^*</span>, \(c_i\) and $$<br>d \\<br>e$$`, `so $a_{1}$, $b^*$, $c_i$ and $$d \\ e$$`},
		{`so <img src="/f.png" alt="\frac{a}{b}"> <img src="/latex.php?latex=x" alt="x_1">`, `so $\frac{a}{b}$ $x_1$`},
		{`so <math><mfrac><msup><mi>x</mi><mn>10</mn></msup><msqrt><mn>2</mn></msqrt></mfrac></math>`, `so $\frac{x^{10}}{\sqrt{2}}$`},
		{`so $a&lt;b c&gt;d$`, `so $a< b c>d$`},

		{`a<blockquote><cite>bo wrote:</cite><blockquote><cite>ann wrote:</cite>why</blockquote><b>so</b></blockquote>b`, "a\n\n> bo:\n>\n> > ann:\n> >\n> > why\n>\n> **so**\n\nb"},
		{`<aside class="quote"><div class="title">ann wrote:</div><blockquote>why</blockquote></aside>b`, "> ann:\n>\n> why\n\nb"},
		{`<div><div>Quote:</div><table><tr><td><div><img src="q.png">Originally Posted by <b>ann</b> <img src="go.png"></div>why</td></tr></table></div>b`, "> ann:\n>\n> why\n\nb"},
		{`hi<br>ann wrote:<br>&gt; why<br>&gt;&gt; how<br>&gt;<br>&gt; <b>not</b><br>b`, "hi\n\n> ann:\n>\n> why\n>\n> > how\n>\n> **not**\n\nb"},
		{`<blockquote class="bbCodeBlock"><div class="bbCodeBlock-content">why</div></blockquote>b`, "> why\n\nb"},
		{`The manual says:<blockquote>Oil it.</blockquote>`, "The manual says:\n\n> Oil it."},
		{`&gt;&gt;12<br>b`, "\\>>12  \nb"},
		{`<b>a<br>--<br>ann</b><img src="me.png">`, "**a**"},
		{`a<button>Like</button><div class="signature">me</div><br>Last edited by ann on 2 April 2012, 15:10`, "a"},
	} {
		if got := read(c[0]).Markdown; got != c[1] {
			t.Errorf("%s:\n got %q\nwant %q", c[0], got, c[1])
		}
	}
}

func TestMeaningInText(t *testing.T) {
	for _, c := range [][2]string{
		{`10<sup>3</sup> e<sup>-x</sup> 2<sup>n+1</sup> 4<span style="vertical-align: super">2</span>`, "10^3 e^-x 2^(n+1) 4^2"},
		{`e<sup>-x+1</sup> 2<sup>−1/2</sup> 10<sup>−3</sup>`, "e^(-x+1) 2^(−1/2) 10^−3"},
		{`1<sup>st</sup> Oil<sup>™</sup> so.<sup>[1]</sup> CO<sub>2</sub> 101<sub>2</sub>`, "1st Oil™ so.[1] CO2 101_2"},
		{`<table><tr><td><p>a</p></td><td></td><td><p>b</p>c</td></tr><tr><td></td><td><div>d</div></td></tr></table>`, "a\t\tb c\n\td"},
		{`so <img alt="\sqrt{2}" src="f.png"> <math><msub><mi>a</mi><mn>1</mn></msub></math>`, `so \sqrt{2} a_1`},
	} {
		if got := read(c[0]).Text; got != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestCutEnding(t *testing.T) {
	for _, c := range [][3]string{
		{`<b>a<br>Ann <a href="/x">of_Leeds</a><br>555 0100</b><br><img src="me.png">`, "Ann of_Leeds\n555 0100", "**a**"},
		{`a<hr>Ann<blockquote data-quote="bo">why<pre>x</pre></blockquote>`, "Ann", "a\n\n> bo:\n>\n> why\n>\n> ```\n> x\n> ```"},
		{`a<blockquote>Ride on.</blockquote>`, "Ride on.", "a"},
		{"<i>a</i><pre>b\n---\nAnn</pre>", "---\nAnn", "*a*\n\n```\nb\n```"},
		{"<i>a</i><pre>Ann</pre>", "Ann", "*a*"},
		{`<i>a</i><br>-----<br>Ann`, "-----\nAnn", "*a*"},
		{`<i>a*</i><h2>Ann<br>Lee</h2>`, "Ann\nLee", `a\*`},
	} {
		body := read(c[0])
		own, found := strings.CutSuffix(body.Text, c[1])
		if got := markdown.CutEnding(body.Markdown, strings.TrimSpace(own), c[1]); got != c[2] || !found {
			t.Errorf("%s: got %q, want %q; the text is %q", c[0], got, c[2], body.Text)
		}
	}
}

// TestMarkdownRendersAsTyped has GitHub's parser read random posts: it must show
// what the text has, no more and no less, so no sign became markup and no markup a sign.
func TestMarkdownRendersAsTyped(t *testing.T) {
	if _, err := exec.LookPath("cmark-gfm"); err != nil {
		t.Skip("cmark-gfm is not installed")
	}
	pieces := strings.Split(`a;b ;文; ;1;.;);(;*;_;~;#;-;+;=;|;:;!;[;];\;"; € ;&lt; &amp;&lt;i;/;`+"`"+`;<br>;<b>;</b>;<i>;</i>;<s>;</s>;<code>;</code>;`+
		`<a href="/x">;</a>;<sub>;</sub>;<p>;<h2>;</h2>;<ul><li>;<ol><li>;<li>;</ul>;<img src="/i">;<span>;</span>;<table><tr><th>;<td>;<tr><td>;</table>;<pre>;</pre>;<hr>`, ";")
	pieces = append(pieces, "x&gt;", "&amp;amp;")
	unseen := regexp.MustCompile(`[\s_]`)
	rapid.Check(t, func(t *rapid.T) {
		body := read(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 24).Draw(t, "pieces"), ""))
		if strings.Contains(body.Markdown, "$") || body.Signature != "" {
			return // it is TeX, or was cut
		}
		cmark := exec.CommandContext(t.Context(), "cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough")
		cmark.Stdin = strings.NewReader(body.Markdown)
		html, err := cmark.Output()
		if err != nil {
			t.Fatal(err)
		}
		if shown := tree.Parse(string(html)).Text(tree.Root); unseen.ReplaceAllString(shown, "") != unseen.ReplaceAllString(body.Text, "") {
			t.Fatalf("%q shows %q, not %q", body.Markdown, shown, body.Text)
		}
	})
}

func BenchmarkMarkdown(b *testing.B) {
	text := strings.Repeat("Oil the chain, and wipe it dry (mostly). It costs $5 at_most.\n", 20)
	document := markdown.Document{Text: text, Marks: []markdown.Mark{{Kind: markdown.Bold, At: 4}, {Kind: markdown.Bold, At: 13, Closes: true}}}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_ = document.String()
	}
}
