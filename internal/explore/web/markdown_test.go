package web

import (
	"strings"
	"testing"
)

func TestMarkdownStaysInert(t *testing.T) {
	for source, want := range map[string]string{
		"10<sup>3</sup> <b onclick=x>b</b>":                    "10<sup>3</sup> &lt;b onclick=x&gt;b&lt;/b&gt;",
		"<script>\nalert(1)\n</script>":                        "<pre>&lt;script&gt;\nalert(1)\n&lt;/script&gt;</pre>",
		"[a](javascript:alert(1)) [b](/search) [c](//x.test/)": "a b c",
		"[![dot](http://x.test/d.png)](http://x.test/)":        `<a href="http://x.test/" rel="nofollow noreferrer">[image: dot]</a>`,
		"[*![](http://x.test/d.png)* b](http://x.test/)":       `<a href="http://x.test/" rel="nofollow noreferrer"><em>[image]</em> b</a>`,
		`$$a<b\$$$ and \$1, \$2`:                               `<code class="tex display">a&lt;b\$</code> and $1, $2`,
		`a \|\| b ~~c~~`:                                       "a || b <del>c</del>",
	} {
		html, err := renderMarkdown(source)
		if got := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(string(html)), `<p dir="auto">`), "</p>"); got != want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", source, got, err, want)
		}
	}
}
