package tree

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var captured = time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)

const pageURL = "https://example.org/forum/topic.php?t=1#top"

func TestResolve(t *testing.T) {
	p := ParsePage(pageURL, "", captured, false)
	for href, want := range map[string]string{
		"":                           "https://example.org/forum/topic.php?t=1",
		"#p2":                        "https://example.org/forum/topic.php?t=1#p2",
		" \n./a b.php?q=é#é\t":       "https://example.org/forum/a%20b.php?q=%C3%A9#é",
		"100%.html":                  "https://example.org/forum/100%.html",
		`..\img\a.png?\`:             `https://example.org/img/a.png?\`,
		"HTTP://Me@Other.Example:80": "http://other.example/",
		"//bücher.example:8080?q":    "https://xn--bcher-kva.example:8080/?q",
		"http://[::1]:81/":           "http://[::1]:81/",
		"https:page":                 "https://example.org/forum/page",
		"mailto:a@example.org":       "",
		"javascript:void(0)":         "",
		"http://":                    "",
		"http://two words/":          "",
		"http://example.org:x/":      "",
	} {
		if got := p.Resolve(href); got != want {
			t.Errorf("Resolve(%q) = %q, want %q", href, got, want)
		}
	}
}

func TestResolveHonoursBase(t *testing.T) {
	for _, c := range [][3]string{
		{pageURL, `<base target=_top><base href="../new/"><base href="/ignored/">`, "https://example.org/new/x"},
		{"file:///saved.html", `<base href="http://example.org/f/">`, "http://example.org/f/x"},
		{"file:///saved.html", ``, ""},
	} {
		if got := ParsePage(c[0], c[1], captured, false).Resolve("x"); got != c[2] {
			t.Errorf("%s on %s: got %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestResolveAgreesWithNetURL(t *testing.T) {
	p := ParsePage(pageURL, "", captured, false)
	base, _ := url.Parse("https://example.org/forum/topic.php?t=1") // a constant that parses
	references := rapid.StringMatching(`(|/|//h\.example/|http://h\.example:81/)((a|b\.php|\.|\.\.|\.c|%2F|d;e=1)/){0,4}(a|\.|\.\.|)(\?x=\.\./1)?(#f/\.\.)?`)
	rapid.Check(t, func(t *rapid.T) {
		href := references.Draw(t, "href")
		want, err := base.Parse(href)
		if got := p.Resolve(href); err != nil || got != want.String() {
			t.Fatalf("Resolve(%q) = %q, want %q (%v)", href, got, want, err)
		}
	})
}

func TestLinks(t *testing.T) {
	p := ParsePage(pageURL, `
		<a href="?t=2&amp;p=3#p3"> Next <b>page</b></a> <a name=top>no target</a> <a href="mailto:a@example.org">mail</a>
		<a href=/u/1><img alt="Ann"></a> <a href=/last title="Last"></a>
		<a href="#" onclick="window.location.href = '/t/4'; return false">4</a>
		<a href="javascript:location.assign('/t/5')">5</a>
		<div data-href="/t/6">6</div> <div onclick="location='/t/' + id">computed</div>
		<select><option value="?page=7">7<option value="8">8<option value="Europe/Paris">Paris</select>`, captured, false)
	var got []string
	for _, link := range p.Links() {
		got = append(got, fmt.Sprintf("%s|%s|%s", strings.TrimPrefix(link.URL, "https://example.org"), link.Fragment, link.Anchor))
	}
	want := []string{"/forum/topic.php?t=2&p=3|p3|Next page", "/u/1||Ann", "/last||Last", "/t/4||4", "/t/5||5", "/t/6||6", "/forum/topic.php?page=7||7"}
	if !slices.Equal(got, want) || p.Cut() {
		t.Errorf("links:\n%q\nwant:\n%q (cut: %v)", got, want, p.Cut())
	}
}

func TestTooManyLinksCutThePage(t *testing.T) {
	p := ParsePage(pageURL, strings.Repeat("<a href=x>", maxLinks+1), captured, false)
	if !p.Cut() || len(p.Links()) != maxLinks {
		t.Errorf("Cut() = %v with %d links", p.Cut(), len(p.Links()))
	}
}

func TestLang(t *testing.T) {
	for html, want := range map[string]string{
		`<html lang="PT-br">`: "pt",
		`<html lang=""><meta http-equiv="Content-Language" content="de, en">`: "de",
		`<meta property="og:locale" content="ru_RU">`:                         "ru",
		`text<html xml:lang=fr>`:                                              "fr",
		`<html lang="english">`:                                               "",
	} {
		if got := ParsePage(pageURL, html, captured, false).Lang(); got != want {
			t.Errorf("Lang of %s = %q, want %q", html, got, want)
		}
	}
}

func BenchmarkResolve(b *testing.B) {
	hrefs := []string{"./member.php?mode=view&u=12", "/threads/some-title.123/page-2", "https://example.org/forum/topic.php?p=7#p7"}
	b.Run("tree", func(b *testing.B) {
		p := ParsePage(pageURL, "", captured, false)
		for b.Loop() {
			for _, href := range hrefs {
				p.Resolve(href)
			}
		}
	})
	b.Run("net-url", func(b *testing.B) {
		base, _ := url.Parse(pageURL) // a constant that parses
		for b.Loop() {
			for _, href := range hrefs {
				if u, err := base.Parse(href); err != nil || u.String() == "" {
					b.Fatal(err)
				}
			}
		}
	})
}
