package rights

import (
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

func TestLicense(t *testing.T) {
	const cc, post = "https://creativecommons.org/licenses/by-sa/4.0/", "<article>Hello</article>"
	for markup, want := range map[string]string{
		`<link rel="License" href="/terms">` + post:                                                                    "https://a.test/terms",
		`<meta name="DCTERMS.license" content="CC">` + post:                                                            cc,
		`<meta name="license" content="All rights reserved">` + post:                                                   "",
		`<script type="application/ld+json">{"@graph":[{"@type":"QAPage","license":"CC"}]}</script>` + post:            cc,
		`<script type="application/ld+json">[{"@type":"WebPage","license":{"url":"CC"}}]</script>` + post:              cc,
		`<script type="application/ld+json">{"@type":"ImageObject","license":"CC"}</script>` + post:                    "",
		`<script type="application/ld+json">{"license":"CC"</script>` + post:                                           "",
		`<p><a rel="nofollow license" href="/terms">Terms</a></p>` + post + `<p><a href="CC">x</a>`:                    "https://a.test/terms",
		post + `<footer>Posts are under <a href="CC"><img alt="badge"></a></footer>`:                                   cc,
		post + `<p>Logo © us; user contributions under <a href="/licensing">cc by-sa 4.0</a>`:                          "https://a.test/licensing",
		post + `<p>Icons by Ann, <a href="https://creativecommons.org/licenses/by/3.0/">BY</a><br><a href="CC">SA</a>`: cc,
		post + `<p>Powered by Boardware, <a rel="license" href="https://b.test/gpl">GPL</a>`:                           "",
		post + `<p>Content is under the <a href="https://www.gnu.org/licenses/fdl.html">GFDL</a>`:                      "https://www.gnu.org/licenses/fdl.html",
		post + `<figure><img><a rel="license" href="CC">CC BY-SA</a></figure>`:                                         "",
		post + `<a href="https://creativecommons.org/about/">Our friends</a>`:                                          "",
		`<article>Mine is <a rel="license" href="CC">free</a><link rel="license" href="CC"></article>`:                 "",
		`<div>An unread opening post links <a href="CC">this</a></div>` + post:                                         "",
	} {
		page := tree.ParsePage("https://a.test/t/1", strings.ReplaceAll(markup, `"CC"`, `"`+cc+`"`), time.Time{}, false)
		var posts []wrapper.Range
		for n := range tree.Node(page.Len()) {
			if page.Name(n) == "article" {
				posts = append(posts, wrapper.Range{Start: n, End: page.End(n)})
			}
		}
		if got := License(page, posts); got != want {
			t.Errorf("%s: got %q, want %q", markup, got, want)
		}
	}
}

func TestPageOptsOut(t *testing.T) {
	for markup, want := range map[string]bool{
		`<meta name="ROBOTS" content="index,NoAI">`:                    true,
		`<div></div><meta name="robots" content="noimageai">`:          true,
		`<meta name="tdm-reservation" content=" 1">`:                   true,
		`<meta name="tdm-reservation" content="0">`:                    false,
		`<meta name="robots" content="noindex, noarchive">`:            false,
		`<meta name="description" content="Should we add noai here?">`: false,
		`<code>&lt;meta name="robots" content="noai"&gt;</code>`:       false,
	} {
		if got := PageOptsOut(tree.Parse(markup)); got != want {
			t.Errorf("%s: got %v", markup, got)
		}
	}
}

func TestHeadersOptOut(t *testing.T) {
	for headers, want := range map[[2]string]bool{
		{"nofollow,somebot: noai", ""}: true, {"", "1,1"}: true, {"noindex", "0"}: false, {"noaim", "10"}: false, {}: false,
	} {
		if got := HeadersOptOut(headers[0], headers[1]); got != want {
			t.Errorf("%q: got %v", headers, got)
		}
	}
}
