package crawl

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/archive"
)

// Each of these pages alone is an issue tracker's, and no forum's.
func TestThreadmillFindsAForumThatNoSinglePageShows(t *testing.T) {
	const front, threads = "https://example.org/issues/", 60
	var site Archive
	add := func(path, title, body string) {
		html := fmt.Sprintf(`<title>%s | Looms</title><p><a href="%s">Looms</a> <a href="%[2]slogin">Log in</a></p><h1>%[1]s</h1>%[3]s`, title, front, body)
		site.Add(PageOf(&archive.Response{URL: front + path, Status: 200, HTML: true, ContentType: "text/html", Body: []byte(html)}))
	}
	words := strings.Fields("warp weft heddle shuttle reed treadle beam yarn twill selvedge bobbin")
	word := func(i int) string { return words[i%len(words)] }
	labels := ""
	for label := range 3 {
		rows := "<table><tr><th>Topic<th>Replies<th>Last"
		for id := 100 + label; id < 100+threads; id += 3 {
			title, posts := fmt.Sprintf("My %s breaks the %s", word(id), word(id/11)), ""
			for n := range 3 {
				posts += fmt.Sprintf(`<div class="unit" id="post%d"><div class="hd"><a href="%speople/%s">%[3]s</a> <span>%d Mar 2021, 1%d:05</span></div>`+
					`<div class="said">I tightened the %s %d times, and still the %s slips off the %s whenever I weave.</div></div>`,
					10*id+n, front, word(id+n), 1+id%28, n, word(id*n), id, word(id+3*n), word(n))
			}
			add(fmt.Sprint(id), title, fmt.Sprintf(`<p>In <a href="%slabel/%s">%[2]s</a></p>`, front, word(label))+posts)
			rows += fmt.Sprintf(`<tr><td><a href="%s%d">%s</a><td>2<td>%d Mar 2021, 12:05`, front, id, title, 1+id%28)
		}
		add("label/"+word(label), word(label), rows+"</table>")
		labels += fmt.Sprintf(`<li><a href="%slabel/%s">%[2]s</a>`, front, word(label))
	}
	add("", "Home", "<ul>"+labels+"</ul>")

	result, err := Run(t.Context(), Threadmill{}, &site, Options{Start: front})
	if err != nil {
		t.Fatal(err)
	}
	for id := 100; id < 100+threads; id++ {
		if url := fmt.Sprint(front, id); !slices.Contains(result.Fetches, url) {
			t.Errorf("%s was not fetched", url)
		}
	}
}
