package find

import (
	"strconv"
	"strings"
	"testing"
)

// expand reads a line such as "+ 8 http://a.test/t/§": whether the URLs are wanted, how many there are, and their form.
func expand(t *testing.T, line string) (wanted bool, urls []string) {
	fields := strings.Fields(line)
	count, err := strconv.Atoi(fields[1])
	if err != nil {
		t.Fatal(err)
	}
	for n := range count {
		urls = append(urls, strings.ReplaceAll(fields[2], "§", strconv.Itoa(101+n)))
	}
	return fields[0] == "+", urls
}

func TestChoose(t *testing.T) {
	for name, host := range map[string]string{
		"words alone": `
			+ 1 https://a.test/viewtopic.php?f=2&t=§
			+ 1 https://b.test/threads/loose-spokes.§/
			+ 1 https://forum.c.test/wheels
			+ 1 https://d.test/topic/how-tight-should-spokes-be
			+ 1 https://e.test/pipermail/wheels/2019-May/000§.html
			- 1 https://f.test/topic/climate-change
			- 1 https://g.test/news/what-the-world-trade-forum-said-in-§
			- 1 https://h.test/post/§
			- 1 https://i.test/product/§`,
		"a forum's forms and profiles": `
			+ 9 https://a.test/forum/viewtopic.php?t=§
			+ 2 https://a.test/forum/viewforum.php?f=§
			- 9 https://a.test/forum/posting.php?mode=reply&t=§
			- 9 https://a.test/forum/memberlist.php?mode=viewprofile&u=§
			- 1 https://a.test/forum/banner.png`,
		"a forum in a folder named help": `
			+ 1 https://a.test/help/viewtopic.php?t=§`,
		"a faint word that recurs with ids": `
			+ 8 https://a.test/post/§
			+ 1 https://a.test/
			- 3 https://a.test/about/part-§`,
		"the same in a query": `
			+ 8 https://a.test/show.cgi?msg=§
			+ 8 https://b.test/?post=§
			- 8 https://c.test/?p=§
			- 2 https://d.test/thanks.php?msg=§`,
		"pages that go on, and no word": `
			+ 20 https://a.test/wheels/show.cgi?n=§
			+ 4 https://a.test/wheels/show.cgi?n=§&page=2
			+ 2 https://a.test/wheels/list.cgi?room=§
			- 30 https://a.test/shop/item.cgi?n=§`,
		"a shop's lists nearly all go on": `
			- 8 https://a.test/range/§
			- 7 https://a.test/range/§?page=2
			- 90 https://a.test/goods/§`,
		"boards with a word, and threads with none": `
			+ 6 https://a.test/forum/§
			+ 9 https://a.test/entry/§
			- 9 https://a.test/2020/03/a-day-out-§/`,
		"boards beside the threads, but not the blog": `
			+ 9 https://a.test/t/loose-spokes/§
			+ 2 https://a.test/c/wheels/§
			- 9 https://a.test/blog/ride-§
			- 2 https://b.test/c/wheels/§`,
	} {
		t.Run(name, func(t *testing.T) {
			c := newChooser()
			var all []string
			var want []bool
			for line := range strings.Lines(strings.TrimSpace(host)) {
				wanted, urls := expand(t, line)
				for _, url := range urls {
					c.add(url)
					all, want = append(all, url), append(want, wanted)
				}
			}
			for i, chosen := range c.choose(nil) {
				if chosen != want[i] {
					t.Errorf("%s: chosen is %v", all[i], chosen)
				}
			}
		})
	}
}
