package gate

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/tools/txtar"
)

const blankURL = "https://example.org/a"

var repeated = regexp.MustCompile(`\{([^}]*)\}`)

// prose makes a page too long for any allowance, and too short for a glance.
var prose = "<html><p>" + strings.Repeat("Some words. ", 2200)

func expand(page string) string { return repeated.ReplaceAllString(page, "$1$1$1$1") }

func check(t *testing.T, url, page string, want bool) {
	t.Helper()
	if Pass(url, []byte(page)) != want {
		t.Errorf("%s: want pass %v, got:\n%s", url, want, strings.Join(Signals(url, []byte(page)), "\n"))
	}
}

func TestPages(t *testing.T) {
	cases, err := txtar.ParseFile("testdata/pages.txtar")
	if err != nil || len(cases.Files) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range cases.Files {
		t.Run(c.Name, func(t *testing.T) {
			for _, shift := range []string{"", " "} {
				check(t, blankURL, prose+shift+expand(string(c.Data)), strings.HasPrefix(c.Name, "pass"))
			}
		})
	}
}

func TestURLs(t *testing.T) {
	for url, want := range map[string]bool{
		"https://mtbforum.example/x":                              true,
		"http://example.org/ViewTopic.php?id=3":                   true,
		"http://example.org/index.php?topic=381.20":               true,
		"http://example.org/%D0%A4%D0%BE%D1%80%D1%83%D0%BC/12":    true,
		"http://example.org/pipermail/dev/2004-May/000123.html":   true,
		"http://example.org/topic/gardening":                      false,
		"http://example.org/blog/2020/a-guide-to-sewing-threads/": false,
		"": false,
	} {
		check(t, url, prose, want)
	}
}

func TestScriptsAreReadWhereTheURLRaisesHopes(t *testing.T) {
	page := `<script>` + expand(`{["replies":[], "text":"Some words that someone wrote"]}`) + `</script>`
	check(t, "https://example.org/community/bent-axle", prose+page, true)
	check(t, blankURL, prose+page, false)
}

func TestShortPagesNeedFewerSigns(t *testing.T) {
	const page = "<h1>Bent axle</h1><b>ann</b> 14:02<p>Can it be fixed?<hr><b>bo</b> 15:10<p>Yes.<a>Reply</a>"
	check(t, blankURL, page, true)
	check(t, blankURL, prose+page, false)
}

func TestLegacyCharsets(t *testing.T) {
	for charsets, page := range map[string]string{
		"utf-8 windows-1251 koi8-r": `{<td>Сообщений: 12<td>Текст<a>Ответить</a>}`,
		"utf-8 gbk":                 `{<th>积分</th><td>你好<a>回复</a>}`,
		"shift_jis euc-jp":          `<title>自転車掲示板</title>{<dt>投稿者:太郎<a>返信</a>}`,
		"windows-1256":              `{<div>المشاركات: 5</div><a>اقتباس</a>}`,
		"utf-16le utf-16be":         `{<td>Joined: 2009<a>Reply</a>}`,
	} {
		for name := range strings.FieldsSeq(charsets) {
			charset, _ := htmlindex.Get(name)
			encoded, err := charset.NewEncoder().String(prose + expand(page))
			if err != nil {
				t.Fatal(err)
			}
			t.Run(name, func(t *testing.T) { check(t, blankURL, encoded, true) })
		}
	}
}

// filler is markup with no sign of a forum, half of it scripts.
func filler(size int) string {
	const unit = `<div class="card card-wide"><a href="/garden/tools/spade"><img src="/img/spade.png" alt="A spade"></a>` +
		`<p class="card-text">Dig the bed over in autumn, and let the frost break up the clods before you sow.</p></div>`
	part := strings.Repeat(unit, 20) + "<script>" + strings.Repeat("for(i=0;i<n;i++){sum+=width(items[i])};", 100) + "</script>"
	return strings.Repeat(part, size/len(part)+1)
}

func TestLargePages(t *testing.T) {
	post := `<div class="x"><a href="/member.php?u=7">ann</a><dl><dt>Joined<dd>2009<dt>Posts:<dd>31</dl>14:02<p>Oil it.<a>Reply</a></div>`
	for size := 20_000; size < 2_000_000; size = size*3/2 + 1 {
		check(t, blankURL, filler(size)+strings.Repeat(post+"<p>"+strings.Repeat("word ", 150), 30)+filler(size), true)
		check(t, blankURL, filler(size)+"<p>Powered by phpBB</p></html>", true)
		check(t, blankURL, filler(size), false)
	}
}

func TestEveryNeedleIsFoundAtEitherParity(t *testing.T) {
	e, err := parseEvidence(regexp.MustCompile(`(?m)^(\[.*\] \S+) (?:name|link|text|label|title) `).ReplaceAllString(signsFile, "$1 anywhere "), phrasesOf)
	if err != nil {
		t.Fatal(err)
	}
	for _, n := range e.page.needles {
		for _, lead := range []string{"", "\t"} {
			found, body := tally{evidence: e}, []byte(lead+n.bytes)
			if found.scan(body, 0, len(body)); found.counts[n.sign] == 0 {
				t.Errorf("%q (%q) is not found at %d", n.phrase, n.bytes, len(lead))
			}
		}
	}
}

func TestBadEvidenceIsRefused(t *testing.T) {
	phrases := map[string][]phrase{"good": {{text: "phrase"}}, "short": {{text: "abc"}}, "alien": {{"phrasé", []string{"klingon"}}}}
	for _, file := range []string{"orphan", "[a] good nowhere 1:1", "[a] good text", "[a] good text one:1", "[a] short text 1:1", "[a] alien text 1:1"} {
		if _, err := parseEvidence(file, func(meaning string) []phrase { return phrases[meaning] }); err == nil {
			t.Errorf("%q was accepted", file)
		}
	}
}

func TestProbesAgree(t *testing.T) {
	var text []byte
	for _, n := range loadEvidence().page.needles {
		text = append(text, n.bytes...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var got, want [batchBlocks]uint32
		from := random.IntN(len(text) - batchBlocks*blockSize - blockReach)
		probe(&loadEvidence().page.filter, text[from:], got[:])
		probePortable(&loadEvidence().page.filter, text[from:], want[:])
		if got != want || slices.Max(got[:]) == 0 {
			t.Fatalf("at %d: got %x, want %x", from, got, want)
		}
	}
}

func TestSignalsNameTheEvidence(t *testing.T) {
	got := Signals("http://example.org/community/x", []byte("<a>Reply</a>"))
	want := []string{
		"+5 a discussion word in the URL (1 or more, such as communit)",
		"+1 reply buttons (1 in all, such as reply)",
		"+6 a short page",
		"12 points from the whole page; a page needs 10",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzPass(f *testing.F) {
	f.Add(blankURL, []byte(`<svg ><script>x</script><a class="forum" href=/user/1>Reply</a><style`), uint8(0))
	f.Add("http://example.org/t/%zz", []byte(filler(1)), uint8(20))
	f.Fuzz(func(t *testing.T, url string, part []byte, copies uint8) {
		body := bytes.Repeat(part, int(copies)+1)
		last := 0
		for _, s := range appendSpans(nil, body, false) {
			if s.from < last || s.to < s.from || s.to > len(body) {
				t.Fatalf("span %v after %d, in %d bytes", s, last, len(body))
			}
			last = s.to
		}
		if Pass(url, body) && len(Signals(url, body)) < 2 {
			t.Error("passed with no signal")
		}
	})
}

func BenchmarkPass(b *testing.B) {
	page := []byte(filler(200_000))
	for _, c := range []struct {
		name string
		run  func() bool
	}{
		{"one word with bytes.Contains", func() bool { return bytes.Contains(page, []byte("signature")) }},
		{"glance", func() bool { return Pass(blankURL, page) }},
		{"whole page", func() bool { return Pass("https://example.org/community/", page) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			for b.Loop() {
				if c.run() {
					b.Fatal("the filler passed")
				}
			}
		})
	}
}
