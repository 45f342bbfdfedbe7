package pseudonym

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/output/table"
)

var key = &Key{[]byte("0123456789abcdef")}

func readKey(t *testing.T, content string) (*Key, error) {
	path := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadKey(path)
}

func TestReadKey(t *testing.T) {
	for _, content := range []string{"0123456789abcdef", "0123456789abcdef\n", "\ufeff0123456789abcdef \r\n"} {
		if got, err := readKey(t, content); err != nil || got.Fingerprint() != key.Fingerprint() {
			t.Errorf("%q is another key: %v", content, err)
		}
	}
	for _, content := range []string{"", "secret\n", strings.Repeat(" ", 99), strings.Repeat("x", 1<<20)} {
		if _, err := readKey(t, content); err == nil {
			t.Errorf("%.20q passes for a key", content)
		}
	}
}

func TestName(t *testing.T) {
	// printf 'name\0a.test\0ann lee' | openssl dgst -sha256 -hmac 0123456789abcdef
	const want = "ua96e94ba8b1d8ebf"
	for _, spelling := range []string{"ann lee", " Ann\u00a0 LEE"} {
		if got := key.Name("a.test", spelling); got != want {
			t.Errorf("%q is %s, want %s", spelling, got, want)
		}
	}
	other := &Key{[]byte("another key, as long")}
	if key.Name("b.test", "ann lee") == want || other.Name("a.test", "ann lee") == want || key.Name("a.test", " ") != "" {
		t.Error("a pseudonym must depend on the site and the key, and no name must stay none")
	}
}

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"http://a.test/t/12?u=ann#p3":              "http://a.test/t/12?u=ANN#p3",
		"http://a.test/x.php?t=1;Author_ID=%41nn":  "http://a.test/x.php?t=1;Author_ID=ANN",
		"http://a.test/members/ann/topics":         "http://a.test/members/ANN/topics",
		"http://a.test/index.php?/profile/ann/":    "http://a.test/index.php?/profile/ANN/",
		"http://a.test/mitglied/ann":               "http://a.test/mitglied/ANN",
		"http://a.test/@ann/7":                     "http://a.test/@ANN/7",
		"http://ann:pw@a.test/":                    "http://a.test/",
		"http://a.test/topic/user-guide?page=2&u=": "http://a.test/topic/user-guide?page=2&u=",
		"http://a.test":                            "http://a.test",
		"":                                         "",
	} {
		if got := key.url(address); got != strings.ReplaceAll(want, "ANN", key.Name("a.test", "ann")) {
			t.Errorf("%s becomes %s, want %s", address, got, want)
		}
	}
}

// filter passes rows through the filter of a site whose wrapper has the given record path.
func filter(t *testing.T, record string, rows ...any) (clean []any, dropped []string) {
	model := forum.Model{URLs: forum.URLs{Thread: []string{`http://a\.test/t/\d+`}}, Templates: []forum.Template{{Posts: forum.Wrapper{Record: record}}}}
	text, _ := json.Marshal(model)
	take := key.Filter("a.test", []forum.Model{model}, func(row any) error {
		clean = append(clean, row)
		return nil
	}, func(table string) { dropped = append(dropped, table) })
	for _, row := range append(rows, &table.Site{Model: string(text)}) {
		if err := take(row); err != nil {
			t.Fatal(err)
		}
	}
	return clean, dropped
}

func TestNoRowKeepsAName(t *testing.T) {
	const profile, shared = "http://a.test/who/zelda", "http://a.test/t/1?u=zelda"
	post := table.Post{
		PostID: "1", NativePostID: "zelda-7", ReplyTo: "2", Author: "Zelda", AuthorURL: profile, AvatarURL: profile, AuthorJoined: new(int64(1)),
		AuthorPostCount: new(int64(1)), PageURL: "http://a.test/t/1", Permalink: "http://a.test/t/1#zelda-7", PostedAtText: "by Zelda, today",
		Text: "hello", Signature: "Zelda", HTML: "Zelda", Markdown: "> [Zelda](" + profile + ") wrote: hi\n\nhello", Score: new(int64(-2)), IsAccepted: new(true),
		Quotes: []table.Quote{{Author: "zelda", Text: "hi", PostID: "2"}},
		Links:  []string{profile, "mailto:zelda@b.test", "https://b.test/@ann", "https://b.test/zelda/code", "http://a.test/t/5#p1", "https://b.test/news"},
	}
	before, _ := json.Marshal(post)
	clean, dropped := filter(t, "div.by-zelda", &post,
		&table.Thread{Author: "Zelda", URL: shared, License: shared, Aliases: []string{"of-zelda"}},
		&table.Site{Model: "{}", Warnings: []string{`most posts are by "Zelda", as on ` + shared}},
		&table.Board{URL: shared},
		&table.Flip{URL: shared, FirstURL: shared, LastURL: shared},
		&table.Page{PageType: "thread", URL: shared, CanonicalURL: shared, DuplicateOf: shared},
		&table.Page{PageType: "other", URL: profile},
		&table.Link{Kind: "thread", PageURL: shared, URL: shared, Anchor: "last post by Zelda"},
		&table.Link{Kind: "other", URL: profile},
		&table.Error{URL: profile, Message: profile + `: bad header "Set-Cookie: zelda" after http://a.test/zelda`},
	)
	if text, _ := json.Marshal(clean); strings.Contains(strings.ToLower(string(text)), "zelda") {
		t.Errorf("a name is left: %s", text)
	}
	if !slices.Equal(dropped, []string{"pages", "links"}) {
		t.Errorf("dropped: %v", dropped)
	}
	zelda := key.Name("a.test", "Zelda")
	want := &table.Post{
		PostID: key.id("1"), ReplyTo: key.id("2"), Author: zelda, PageURL: "http://a.test/t/1", Text: "hello", Markdown: "> [" + zelda + "]() wrote: hi\n\nhello", Score: new(int64(-2)), IsAccepted: new(true),
		Quotes: []table.Quote{{Author: zelda, Text: "hi", PostID: key.id("2")}}, Links: []string{"http://a.test/t/5#p1", "https://b.test/news"},
	}
	if !reflect.DeepEqual(clean[0], want) {
		t.Errorf("post:\n%+v\nwant:\n%+v", clean[0], want)
	}
	if after, _ := json.Marshal(post); string(after) != string(before) {
		t.Error("the caller's row was changed")
	}
}

func TestMarkdown(t *testing.T) {
	for markdown, want := range map[string]string{
		"> **Bo\\_Ek** wrote:\n> hi\n\nThanks, Bo Ek":                                    "> **BO** wrote:\n> hi\n\nThanks, Bo Ek",
		`[a](http://a.test/t/5) [b](http://a.test/who/cy "Cy") ![](http://a.test/7.png)`: "[a](http://a.test/t/5) [b]() ![]()",
		"[a](https://b.test/x_(y)) [b](https://b.test/bo_ek) [c](<mailto:cy@b.test>)":    "[a](https://b.test/x_(y)) [b]() [c]()",
		"Thanks, Bo Ek ![Zelda's avatar](http://a.test/7.png)":                           "",
		"Thanks, Bo Ek\n\nKites of Leeds":                                                "",
	} {
		clean, _ := filter(t, "div", &table.Post{
			Author: "Zelda", Text: "Thanks, Bo Ek", Signature: "Kites of Leeds", Quotes: []table.Quote{{Author: "bo_ek", Text: "hi"}}, Markdown: markdown,
		})
		if got := clean[0].(*table.Post).Markdown; got != strings.ReplaceAll(want, "BO", key.Name("a.test", "bo_ek")) {
			t.Errorf("%q becomes %q, want %q", markdown, got, want)
		}
	}
}

func TestProfilesThatPassForBoardsAreUnmasked(t *testing.T) {
	index := func(name string) forum.Link {
		return forum.Link{URL: "http://a.test/" + name, Anchor: name, Kind: forum.IndexLink}
	}
	for author, want := range map[string][]forum.LinkKind{
		"Zelda":  {forum.OtherLink, forum.OtherLink, forum.IndexLink, forum.ThreadLink},
		"nobody": {forum.IndexLink, forum.IndexLink, forum.IndexLink, forum.ThreadLink},
	} {
		page := forum.Page{
			Board: &forum.Board{ID: "7", URL: "http://a.test/news"}, Posts: []forum.Post{{Author: author}},
			Links: []forum.Link{index("zelda"), index("lurker"), index("news"), {URL: "http://a.test/t/1", Kind: forum.ThreadLink}},
		}
		key.Prepare(&page)
		var got []forum.LinkKind
		for _, link := range page.Links {
			got = append(got, link.Kind)
		}
		if !slices.Equal(got, want) || page.Board.ID != key.id("7") {
			t.Errorf("with a post by %s: kinds %v, board %s", author, got, page.Board.ID)
		}
	}
}

func TestWrappersWithoutNamesStay(t *testing.T) {
	clean, _ := filter(t, "div.announce", &table.Post{Author: "ann"}, &table.Post{Author: "record"})
	if model := clean[2].(*table.Site).Model; !strings.Contains(model, "div.announce") {
		t.Errorf("model: %s", model)
	}
}

func TestUnknownTableIsRefused(t *testing.T) {
	if err := key.Filter("a.test", nil, nil, nil)(&struct{}{}); err == nil {
		t.Error("a row of an unknown table passed")
	}
}
