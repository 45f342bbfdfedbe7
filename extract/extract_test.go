package extract_test

import (
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/extract"
	"github.com/threadmill/threadmill/forum"
)

const url = "https://example.org/forum/topic/12"

func twoPosts(t *testing.T, html string, opts extract.Options) []forum.Post {
	t.Helper()
	posts, err := extract.Posts(url, []byte(html), opts)
	if err != nil || len(posts) != 2 {
		t.Fatalf("%d posts, %v", len(posts), err)
	}
	return posts
}

func TestContentTypeNamesTheCharset(t *testing.T) {
	html := strings.Replace(page, ">ada<", ">\x80\xa4\xa0<", 1)
	if got := twoPosts(t, html, extract.Options{ContentType: "text/html; charset=ibm866"})[0].Author; got != "Ада" {
		t.Errorf("author %q", got)
	}
}

func TestRelativeDatesNeedTheCaptureTime(t *testing.T) {
	html := strings.Replace(page, "3 Feb 2024 11:40", "2 hours ago", 1)
	if got := twoPosts(t, html, extract.Options{})[1]; got.PostedAt != nil || got.PostedAtText != "2 hours ago" {
		t.Errorf("without: %v, %q", got.PostedAt, got.PostedAtText)
	}
	now := time.Date(2024, 2, 3, 15, 0, 0, 0, time.FixedZone("", 3600))
	if got := twoPosts(t, html, extract.Options{CapturedAt: now})[1].PostedAt; got == nil || !got.Time.Equal(now.Add(-2*time.Hour)) {
		t.Errorf("with: %v", got)
	}
}

func TestURLMustBeAbsolute(t *testing.T) {
	for _, url := range []string{"", "example.org/topic/12"} {
		if _, err := extract.Posts(url, []byte(page), extract.Options{}); err == nil || !strings.Contains(err.Error(), "absolute") {
			t.Errorf("%q gives %v", url, err)
		}
	}
}

func TestOtherPagesGiveNothing(t *testing.T) {
	for _, html := range []string{"", "\x00\xff\x1f", "<h1>About us</h1><p>We have mended bicycles since 1990."} {
		if posts, err := extract.Posts(url, []byte(html), extract.Options{}); len(posts) > 0 || err != nil {
			t.Errorf("%q gives %v, %v", html, posts, err)
		}
	}
}

func TestAPagePastTheLimitsKeepsItsPosts(t *testing.T) {
	posts, err := extract.Posts(url, []byte(page+strings.Repeat("<div>", 2000)), extract.Options{})
	if len(posts) != 2 || err == nil {
		t.Errorf("%d posts, %v", len(posts), err)
	}
}

func TestPostsOutliveLaterCalls(t *testing.T) {
	first := twoPosts(t, page, extract.Options{})
	twoPosts(t, strings.ReplaceAll(page, "chain", "brake"), extract.Options{})
	if !strings.Contains(first[0].Text, "chain") || !strings.Contains(first[0].HTML, "chain") {
		t.Errorf("got %+v", first[0])
	}
}
