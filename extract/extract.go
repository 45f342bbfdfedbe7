// Package extract gives the posts of one forum page, for programs that fetch
// pages themselves. It needs no model, keeps nothing between calls and does no
// I/O. Whole archives are better read by threadmill.Run, which learns from all
// the pages of a site and joins them into threads.
package extract

import (
	"fmt"
	"net/http"
	"time"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/site/onepage"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// Options say what is known of how a page was fetched. The zero value will do.
type Options struct {
	// ContentType is the response's Content-Type header, which may name the charset.
	ContentType string
	// CapturedAt is when the page was fetched. Without it, a date such as
	// "2 hours ago" gives only PostedAtText.
	CapturedAt time.Time
}

// Posts returns the posts that a page shows, in page order. A page that is no
// part of a thread gives none, and no error. It is safe for concurrent use.
//
// The url is where the page came from, and must be absolute. It helps to tell a
// thread from other pages, and links are resolved against it. The html may be
// in any charset, and is neither changed nor kept.
//
// A page that passes the parser's limits on nesting, nodes or links gives an
// error along with the posts of the part that was read.
func Posts(url string, html []byte, opts Options) ([]forum.Post, error) {
	if urls.Site(url) == "" {
		return nil, fmt.Errorf("extract: the URL must be absolute, such as https://example.org/topic/12; got %q", url)
	}
	page := &archive.Response{Status: http.StatusOK, ContentType: opts.ContentType, CapturedAt: opts.CapturedAt.UTC(), HTML: true, Body: html}
	page.SetURL(url)
	posts, err := onepage.Posts(page)
	if err != nil {
		err = fmt.Errorf("extract %q: %w", url, err)
	}
	return posts, err
}
