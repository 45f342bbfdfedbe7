package urls

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/forum"
)

const host = "https://example.org"

func TestKey(t *testing.T) {
	for url, want := range map[string]string{
		"HTTP://WWW.Example.org:80/a?b#c":  "example.org/a?b",
		"https://ann@example.org:443":      "example.org/",
		"https://example.org:8443?x":       "example.org:8443/?x",
		"http://example.org/%7eü%2f 100%":  "example.org/~%C3%BC%2F%20100%25",
		"/relative?to=http://example.org/": "/relative?to=http://example.org/",
	} {
		if got := Key(url); got != want {
			t.Errorf("Key(%q) = %q, want %q", url, got, want)
		}
	}
}

func TestDrop(t *testing.T) {
	for target, want := range map[string]string{
		"/a?sid=1&t=2#x":      "/a?t=2",
		"/a?t=2;sid=1":        "/a?t=2",
		"/a?sid=1&sid=2":      "/a",
		"/a?psid=1&sids=2":    "/a?psid=1&sids=2",
		"/a;sid=1F?t=2":       "/a?t=2",
		"/sid=1/a?t=sid&sid=": "/sid=1/a?t=sid",
	} {
		if got := Drop(host+target, []string{"sid"}); got != host+want {
			t.Errorf("Drop(%q) = %q, want %q", target, got, want)
		}
	}
}

func TestShapeAndFlipPattern(t *testing.T) {
	url := host + "/f2/how-to-oil-it.html?t=12;mode=flat"
	if got, want := Shape(url), "/fd/*.html?t=d&mode=flat"; got != want {
		t.Errorf("Shape = %q, want %q", got, want)
	}
	if got, want := FlipPattern(url), "/Wd/W.W?W=d;W=W"; got != want {
		t.Errorf("FlipPattern = %q, want %q", got, want)
	}
}

// Each line holds URLs of one thread called "Oil the chain"; the first is its first page.
var oneThread = []string{
	"/viewtopic.php?t=7 /viewtopic.php?f=2&t=7&start=20 /viewtopic.php?t=7&p=99&sid=0a1b2c3d4e5f /viewtopic.php?t=7&view=print",
	"/a/showthread.php?tid=7 /a/printthread.php?tid=7 /a/thread-7-page-3.html /a/thread-7-post-99.html /a/archive/index.php?thread-7.html",
	"/b/index.php?topic=7.0 /b/index.php?topic=7.15 /b/index.php?topic=7.msg99;topicseen /b/index.php/topic,7.30.html /b/index.php?action=printpage;topic=7.0",
	"/c/viewtopic.php?id=7 /c/viewtopic.php?id=7&p=2",
	"/d/threads/oil-the-chain.7/ /d/threads/old-name.7/page-4 /d/threads/7/ /d/index.php?threads/oil-the-chain.7/post-99 /d/threads/oil-the-chain.7/unread",
	"/e/topic/7-oil-the-chain/ /e/topic/7-oil-the-chain/page/2/ /e/topic/7-old-name/?do=findComment&comment=99 /e/index.php?/topic/7-oil-the-chain/",
	"/g/t/oil-the-chain/700 /g/t/oil-the-chain/700/31 /g/t/old-name/700?page=2&u=ann",
	"/h/discussion/7/oil-the-chain /h/discussion/7/oil-the-chain/p2 /h/discussion/7/x?utm_source=feed",
	"/i/d/7-oil-the-chain /i/d/7-oil-the-chain/12",
	"/j/thread-70-1-1.html /j/thread-70-2-3.html /j/forum.php?mod=viewthread&tid=70&extra=page%3D1&page=2",
	"/k/read.php?2,7 /k/read.php?2,7,99 /k/read.php?2,7,page=2",
	"/l/showthread.php?7-Oil-the-chain /l/showthread.php?7-Oil-the-chain/page2 /l/showthread.php?t=7&goto=newpost",
	"/m/YaBB.pl?num=1600000007 /m/YaBB.pl?num=1600000007/15",
	"/n/discuss.php?d=7 /n/discuss.php?d=7&parent=99",
	"/o/topic/oil-the-chain/ /o/topic/oil-the-chain/page/2/ /o/topic/oil-the-chain/?paged=2",
	"/p/oil-the-chain-t7.html /p/old-name-t7.html /p/viewtopic.php?t=7",
	"/r/topic/7/oil-the-chain /r/topic/7/oil-the-chain/12",
	"/s/read.php?2,7 /s/read.php?2,7,sivu=1",
	"/q/lesen.cgi?nr=7 /q/lesen.cgi?nr=7;ab=0 /q/lesen.cgi;jsessionid=A1B2?nr=7&seite=2",
}

func TestOneThreadHasOneKey(t *testing.T) {
	for _, line := range oneThread {
		targets := strings.Fields(line)
		want := Parse(host+targets[0], "Oil the chain")
		if want.First != host+targets[0] || want.Later() || want.Jump || want.Vague || want.Echo {
			t.Errorf("%s is not read as a first page: %+v", targets[0], want)
		}
		for _, target := range targets[1:] {
			if got := Parse(host+target, "Oil the chain"); got.Key() != want.Key() {
				t.Errorf("%s has key %q, but %s has %q", target, got.Key(), targets[0], want.Key())
			}
		}
	}
}

func TestTwoThreadsHaveTwoKeys(t *testing.T) {
	for _, c := range [][4]string{
		{"/topic/10-tips/", "10 tips", "/topic/10-reasons/", "10 reasons"},
		{"/topic/tips-2/", "Tips", "/topic/tips/", "Tips"},
		{"/topic/python-3-1", "Python 3.1", "/topic/python-3", "Python 3"},
		{"/threads/version-1.2", "Version 1.2", "/threads/release-3.2", "Release 3.2"},
		{"/my-van-t5.html", "My van T5", "/your-car-t5.html", "Your car T5"},
		{"/t/oil/2", "Oil", "/t/grease/2", "Grease"},
		{"/ubb.cgi?f=1;t=7", "", "/ubb.cgi?f=2;t=7", ""},
		{"/viewthread-8-70.html", "", "/viewthread-8-71.html", ""},
		{"/topic/5/70/1/oil", "", "/topic/5/71/1/oil", ""},
		{"/topic/5/repairs/70", "Oil", "/topic/5/repairs/71", "Oil"},
		{"/one/viewtopic.php?t=7", "", "/two/viewtopic.php?t=7", ""},
		{"/boards/1/topics/7", "", "/boards/2/topics/7", ""},
		{"/show.php?f=1&p=7", "", "/show.php?f=1&p=8", ""},
		{"/show.php?id=5f3a9c1b7e2d4f6a8b0c1d2e", "", "/show.php?id=6f3a9c1b7e2d4f6a8b0c1d2e", ""},
		{"/viewforum.php?id=7", "", "/viewtopic.php?id=7", ""},
	} {
		if a, b := Parse(host+c[0], c[1]), Parse(host+c[2], c[3]); a.Key() == b.Key() {
			t.Errorf("%s and %s share the key %q", c[0], c[2], a.Key())
		}
	}
}

func TestKind(t *testing.T) {
	for want, targets := range map[Kind]string{
		Thread:  "/viewtopic.php?p=9 /index.php?showtopic=7 /questions/7/oil /members/forums/topic/oil/",
		Board:   "/viewforum.php?f=2 /index.php?board=2.0 /forums/bikes.2/ /bikes-f2.html",
		Aside:   "/search.php?t=7 /index.php?action=profile;u=3 /users/ann/topics/started /issues/7 /newreply.php?tid=7",
		Unknown: "/ /2020/05/oil/ /rate.php?tid=7 /forum/app.php/help/rules /forum/members/7-oil-the-chain.html",
	} {
		for target := range strings.FieldsSeq(targets) {
			if got := Parse(host+target, "").Kind; got != want {
				t.Errorf("%s is of kind %d, want %d", target, got, want)
			}
		}
	}
}

func TestDiff(t *testing.T) {
	for _, c := range [][3]string{
		{"/t?id=1", "/t?id=1&p=12", `"&p=" 12 "" for ""`},
		{"/t/1/", "/t/1/page/2/", `"page/" 2 "/" for ""`},
		{"/t-1.html", "/t-1-15.html", `"-" 15 "" for ""`},
		{"/?t=1.0", "/?t=1.10", `"" 10 "" for "0"`},
		{"/t/oil", "/t/grease-2", "none"},
		{"/t?id=1", "/t?id=1&a=2&b=3", "none"},
	} {
		got := "none"
		if turn, ok := Diff(host+c[0], host+c[1]); ok {
			got = fmt.Sprintf("%q %d %q for %q", turn.Before, turn.Value, turn.After, turn.Was)
		}
		if got != c[2] {
			t.Errorf("Diff(%s, %s) = %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestGeneralize(t *testing.T) {
	for targets, want := range map[string]string{
		"/f1/show.php?t=7 /f1/show.php?t=8":                    `/f1/show\.php\?t=\d+`,
		"/f1/?topic=7.0 /f1/?topic=8.0":                        `/f1/\?topic=\d+\.0`,
		"/f1/threads/the-oil.7/ /f1/threads/the-old-rim.8/":    `/f1/threads/[^/?]+\.\d+/`,
		"/f1/7-oil.html /f1/8-%D0%B0-2.html":                   `/f1/\d+-[^/?]+\.html`,
		"/f1/oil-t7.html /f1/old-rim-t8.html":                  `/f1/[^/?]+-t\d+\.html`,
		"/f1/t/how-to-oil-it/7":                                `/f1/t/[^/?]+/\d+`,
		"/f1/bikes/7 /f1/bikes/8":                              `/f1/[^/?]+/\d+`,
		"/f1/topic/7 /f1/topic/8 /f1/board/2":                  `/f1/topic/\d+ /f1/board/\d+`,
		"/f1/t?id=7&p=" + FromTwo + " /f1/t?id=8&p=" + FromTwo: `/f1/t\?id=\d+&p=(?:[2-9]|[1-9]\d+)`,
	} {
		var examples []Example
		for target := range strings.FieldsSeq(targets) {
			examples = append(examples, Example{URL: host + target})
		}
		var got []string
		for _, p := range Generalize(examples, "/f1/", map[string]bool{"bikes": true}) {
			got = append(got, strings.TrimPrefix(p.Regex, schemePrefix+`example\.org`))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", targets, got, want)
		}
	}
}

var offsetURLs = forum.URLs{
	Entry:      host + "/f/index.php",
	Index:      []string{schemePrefix + `example\.org/f/list\?b=\d+`},
	Thread:     []string{schemePrefix + `example\.org/f/show\?n=\d+`, `(?i)https://old\.example\.org/T\d+|https://example\.org/x`},
	Flip:       []string{schemePrefix + `example\.org/y|` + schemePrefix + `example\.org/f/show\?n=\d+&at=[1-9]\d*`},
	DropParams: []string{"visit"},
	Paging:     []forum.Paging{{Of: forum.ThreadPage, Later: "&at={n}", Second: 20, Step: 20}},
}

func TestRules(t *testing.T) {
	r, err := Compile(offsetURLs)
	if err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]forum.LinkKind{
		"http://www.example.org/f/":           forum.EntryLink,
		host + "/f/list?visit=ab&b=1#top":     forum.IndexLink,
		"http://www.example.org/f/show?n=1":   forum.ThreadLink,
		"https://old.example.org/t1":          forum.ThreadLink,
		host + "/f/show?n=1&at=40":            forum.FlipLink,
		host + "/f/show?n=1&at=0":             forum.OtherLink,
		"https://example.org.test/f/show?n=1": forum.OtherLink,
	} {
		if got := r.Link(url); got != want {
			t.Errorf("Link(%s) = %s, want %s", url, got, want)
		}
	}
	first, third := host+"/f/show?n=1", host+"/f/show?n=1&at=40"
	if got, page := r.Rewind(forum.ThreadPage, third); got != first || page != 3 {
		t.Errorf("Rewind = %s, %d", got, page)
	}
	if got := r.Forward(forum.ThreadPage, first, 3); got != third {
		t.Errorf("Forward = %s", got)
	}
	if got := r.Reduce(forum.ThreadPage, host+"/f/show?look=2&n=1&mark=oil"); got != first {
		t.Errorf("Reduce = %s", got)
	}
}

// FuzzPatterns checks that any two URLs are read without a panic, that their
// regexes compile and match them, and that the fast matcher agrees with regexp.
func FuzzPatterns(f *testing.F) {
	for _, line := range oneThread {
		targets := strings.Fields(line)
		f.Add(targets[0], targets[1], "Oil the chain")
	}
	f.Fuzz(func(t *testing.T, a, b, title string) {
		for _, raw := range []string{a, b} {
			Parse(raw, title)
			Shape(raw)
			NamesForum(raw)
			FlipPattern(raw)
			StripSession(raw)
			if key := Key("http://h/" + raw); Key("http://"+key) != key {
				t.Errorf("the key %q changes when it is taken again", key)
			}
		}
		var examples []Example
		for _, raw := range []string{a, b} {
			url := Drop(host+"/"+Escape(strings.TrimPrefix(raw, "/")), nil)
			examples = append(examples, Example{url, title})
			Parse(url, title)
		}
		if turn, ok := Diff(examples[0].URL, examples[1].URL); ok {
			turn.WithoutNumber()
		}
		var u forum.URLs
		for _, p := range Generalize(examples, "/", nil) {
			u.Thread = append(u.Thread, p.Regex)
		}
		rules, err := Compile(u)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range examples {
			matches := slices.ContainsFunc(u.Thread, func(r string) bool { return regexp.MustCompile("^(?:" + r + ")$").MatchString(e.URL) })
			if !matches || !rules.IsFirst(forum.ThreadPage, e.URL) {
				t.Errorf("%q: regexp says %v and the matcher %v for %q", u.Thread, matches, rules.IsFirst(forum.ThreadPage, e.URL), e.URL)
			}
		}
	})
}

// BenchmarkLink shows what the literal filter saves over trying each regex.
func BenchmarkLink(b *testing.B) {
	links := []string{host + "/f/show?n=123", host + "/f/member?u=17", host + "/f/reply?n=123&quote=4567", host + "/help"}
	b.Run("rules", func(b *testing.B) {
		u := offsetURLs
		u.Thread = u.Thread[:1]
		r, _ := Compile(u)
		for b.Loop() {
			for _, link := range links {
				r.Link(link)
			}
		}
	})
	b.Run("regexp", func(b *testing.B) {
		r := regexp.MustCompile("^(?:" + strings.Join(slices.Concat(offsetURLs.Index, offsetURLs.Thread[:1], offsetURLs.Flip), "|") + ")$")
		for b.Loop() {
			for _, link := range links {
				r.MatchString(Drop(link, offsetURLs.DropParams))
			}
		}
	})
}
