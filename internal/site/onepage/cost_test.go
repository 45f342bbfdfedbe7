package onepage

import (
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A thread page with places, in braces, where a flood of text can be put.
const (
	floodURL  = "http://quilts.test/forum/{path}topic.php?t=%d{query}"
	floodPage = `<html><head>{head}<base href="/forum/{base}"><title>{title}Binding corners, part %d - Quilts</title></head><body>
		<div class="crumbs"><a href="index.php">Quilts</a> » {crumbs}<a href="board.php?b=2">Finishing</a></div>
		<h1>{heading}Binding corners, part %[1]d</h1><div class="pager">{pager}<a href="topic.php?t=%[1]d&page=2{href}">2</a></div>
		<div id="posts">%s{posts}</div>{end}</body></html>`
	floodPost = `<div class="post {class}" id="p%[1]d{id}" {attributes}><div class="by"><a class="author" href="member.php?u=%[2]d">{author}sewer%[2]d</a>
		<span class="date">{date}2021-03-0%[2]d 10:15</span>{byline}</div>
		<div class="message">Mitre number %[1]d came out square once I had pressed it first. {body}</div></div>`
	ordinaryPost = `<div class="post" id="p§"><div class="by"><a class="author" href="member.php?u=§">sewer§</a>
		<span class="date">2021-03-04 10:15</span></div><div class="message">Part § of what I had to say about the corners of a quilt.</div></div>`
)

var places = regexp.MustCompile(`\{\w+\}`)

// A flood repeats a unit in one place, with a rising number for "§".
type flood struct{ place, unit string }

// floods are each paired with many links and many posts, since a cost is mostly a product.
var floods = []flood{
	{"path", "d§/"}, {"query", "&p§=0"}, {"base", "a"}, {"href", "&p§=0"},
	{"title", "Part § - "}, {"heading", "Re: "}, {"heading", "<b>Part §</b> "},
	{"head", `<meta property="og:title" content="Part §">`}, {"head", `<link rel="next" href="?page=§">`},
	{"crumbs", `<a href="board.php?b=§">Board §</a> » `}, {"pager", `<a href="topic.php?t=9&page=§">§</a> `},
	{"class", "name§x "}, {"id", "-§"}, {"attributes", `data-a§="§" `},
	{"author", "sewer "}, {"date", "2021-03-04 "}, {"date", "1 "}, {"byline", "<span>Posts: §</span>"},
	{"byline", `<a href="member.php?u=§">sewer§</a>`}, {"byline", "<time>4 March 2021</time>"},
	{"body", "word "}, {"body", "*_[<"}, {"body", "<br>&gt; quoted §"}, {"body", "<br>-- "}, {"body", "<div>§"}, {"body", "<b><i>§"},
	{"body", "<blockquote>sewer1 wrote: §"}, {"body", "<blockquote>Part § of what I had to say</blockquote>"}, {"body", "<ul><li>§"},
	{"body", "<table><tr><td>§"}, {"body", "<td colspan=999>§<tr>"}, {"body", "<pre>`§`</pre>"}, {"body", `<a href="#p§">&gt;&gt;§</a>`},
	{"body", `<img src="§.png" alt="§">`}, {"body", "<math><mfrac><mi>x</mi>"},
	{"posts", ordinaryPost}, {"posts", strings.TrimSuffix(ordinaryPost, "</div>")}, {"posts", "<hr>sewer§ 2021-03-04<p>Part §"},
	{"end", `<a href="§">x</a>`}, {"end", `<li><a href="topic.php?t=§">Topic § of many</a> 2021-03-04`}, {"end", `<a href="d§/e§/?f§=§">x</a>`},
	{"end", `<select><option value="board.php?b=§">§</select>`}, {"end", "<x§>y</x§>"}, {"end", `<p class="c§">From: sewer§</p>`},
}

func repeated(unit string, size int) string {
	var b strings.Builder
	for n := 100; b.Len() < size && unit != ""; n++ {
		b.WriteString(strings.ReplaceAll(unit, "§", strconv.Itoa(n)))
	}
	return b.String()
}

// threadPage returns a page with floods of the given size each.
func threadPage(thread, size int, floods ...flood) *archive.Response {
	var posts strings.Builder
	for n := 1; n <= 3; n++ {
		fmt.Fprintf(&posts, floodPost, 10*thread+n, n)
	}
	url, html := fmt.Sprintf(floodURL, thread), fmt.Sprintf(floodPage, thread, posts.String())
	fill := func(place string) (text string) {
		for _, f := range floods {
			if place == "{"+f.place+"}" {
				room := size / strings.Count(url+html, place)
				if strings.Contains(url, place) || f.place == "base" || f.place == "href" {
					room = min(room, 7<<10) // so that it is still a URL
				}
				text += repeated(f.unit, room)
			}
		}
		return text
	}
	return &archive.Response{
		URL: places.ReplaceAllStringFunc(url, fill), Body: []byte(places.ReplaceAllStringFunc(html, fill)),
		Status: 200, HTML: true, ContentType: "text/html; charset=utf-8",
	}
}

// readEveryWay reads a page alone, and as one of a site's sample.
func readEveryWay(tb testing.TB, r *archive.Response) {
	if _, err := Rows(r); err != nil && strings.Contains(err.Error(), "internal error") {
		tb.Fatal(err)
	}
	if urls.CheckLength(r.URL) != nil {
		return
	}
	var pages []*tree.Page
	for _, r := range []*archive.Response{r, threadPage(1, 0), threadPage(2, 0), threadPage(3, 0)} {
		pages = append(pages, tree.ParsePage(r.URL, r.Text(), r.CapturedAt, false))
	}
	site, err := observe.New(fit.Learn(pages))
	if err != nil {
		tb.Fatal(err)
	}
	site.Observe(pages[0], nil)
}

func flooded(f flood, size int) *archive.Response {
	return threadPage(9, size, f, flood{"posts", ordinaryPost}, flood{"end", `<a href="§">x</a>`})
}

func expectBoundedCost(t *testing.T, f flood) {
	// An ordinary page takes about 100.
	const size, maxAllocatedPerByte = 64 << 10, 1000
	r := flooded(f, size)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	readEveryWay(t, r)
	runtime.ReadMemStats(&after)
	if perByte := (after.TotalAlloc - before.TotalAlloc) / (3 * size); perByte > maxAllocatedPerByte {
		t.Errorf("%q in the %s: %d bytes allocated for each of the page, want at most %d", f.unit, f.place, perByte, maxAllocatedPerByte)
	}
}

func FuzzAllocationsStayInProportion(f *testing.F) {
	for _, seed := range floods {
		f.Add(seed.place, seed.unit)
	}
	f.Fuzz(func(t *testing.T, place, unit string) { expectBoundedCost(t, flood{place, unit}) })
}

// BenchmarkFloods shows a cost that grows faster than the page as a fall in MB/s from the smaller size to the larger.
func BenchmarkFloods(b *testing.B) {
	for i, f := range floods {
		for _, size := range []int{64 << 10, 512 << 10} {
			b.Run(fmt.Sprintf("%d-%s/%dKiB", i, f.place, 3*size>>10), func(b *testing.B) {
				r := flooded(f, size)
				b.SetBytes(int64(3 * size))
				b.ReportAllocs()
				for b.Loop() {
					readEveryWay(b, r)
				}
			})
		}
	}
}
