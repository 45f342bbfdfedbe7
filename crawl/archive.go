package crawl

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// An Archive is a Fetcher over the link graph of stored pages. It keeps each
// distinct URL once, and four bytes for each link. The zero value is empty.
// Once filled, it may be used by several crawls at a time.
type Archive struct {
	pages map[string]*storedPage // by urls.Key
	// sessions has the pages that were captured with a session id, by their key
	// without it. The site would have answered that URL too.
	sessions map[string]*storedPage
	ids      map[string]int32
	urls     []string
	size     int
}

type storedPage struct {
	page  Page
	links []int32
}

// Add stores a page, and does not keep its Links slice. Of several captures of
// one URL, the first with status 200 is kept, or else the first.
func (a *Archive) Add(page Page) {
	if a.pages == nil {
		a.pages, a.sessions, a.ids = map[string]*storedPage{}, map[string]*storedPage{}, map[string]int32{}
	}
	stored := &storedPage{page: page, links: make([]int32, len(page.Links))}
	stored.page.Links = nil
	for i, link := range page.Links {
		stored.links[i] = a.intern(link)
	}
	a.size += pageOverhead + 2*len(page.URL) + 4*len(page.Links)
	keepBetter(a.pages, urls.Key(page.URL), stored)
	if plain := urls.StripSession(page.URL); plain != page.URL {
		keepBetter(a.sessions, urls.Key(plain), stored)
	}
}

func keepBetter(pages map[string]*storedPage, key string, stored *storedPage) {
	if old := pages[key]; old == nil || old.page.Status != http.StatusOK && stored.page.Status == http.StatusOK {
		pages[key] = stored
	}
}

func (a *Archive) intern(url string) int32 {
	id, ok := a.ids[url]
	if !ok {
		url = strings.Clone(url) // it may point into a page's markup
		id = int32(len(a.urls))
		a.size += urlOverhead + len(url)
		a.ids[url], a.urls = id, append(a.urls, url)
	}
	return id
}

// pageOverhead and urlOverhead are about what the maps and structs add.
const pageOverhead, urlOverhead = 200, 64

// Size estimates the bytes that the link graph takes, markup aside.
func (a *Archive) Size() int { return a.size }

// Read adds the responses of a web archive in any format that package archive
// reads, and skips damaged records. The name is for error messages. The pages'
// markup is kept in memory, compressed; for less, call Add with an HTML
// function that reads from disk.
func (a *Archive) Read(name string, r io.Reader) error {
	for response, err := range archive.Responses(name, r) {
		if errors.As(err, new(*archive.RecordError)) {
			continue
		} else if err != nil {
			return err
		}
		page := PageOf(response)
		if page.HTML != nil {
			page.HTML = unpack(name, response.Offset, string(response.Member()))
		}
		a.Add(page)
	}
	return nil
}

var decoders = sync.Pool{New: func() any { return new(archive.Decoder) }}

func unpack(name string, offset int64, member string) func() (string, error) {
	return func() (string, error) {
		decoder := decoders.Get().(*archive.Decoder)
		defer decoders.Put(decoder)
		response, err := decoder.Decode(name, offset, []byte(member))
		if err != nil {
			return "", err
		}
		return response.Text(), nil
	}
}

// Fetch implements Fetcher.
func (a *Archive) Fetch(_ context.Context, url string) (Page, error) {
	key := urls.Key(url)
	stored := a.pages[key]
	if stored == nil {
		stored = a.sessions[key]
	}
	if stored == nil {
		return Page{}, ErrMissing
	}
	page := stored.page
	page.Links = make([]string, len(stored.links))
	for i, id := range stored.links {
		page.Links[i] = a.urls[id]
	}
	return page, nil
}

// PageOf converts an archived response. The page does not refer to it afterwards.
func PageOf(response *archive.Response) Page {
	page := Page{URL: response.URL, Status: response.Status, CapturedAt: response.CapturedAt}
	if page.Status/100 == 3 && response.Location != "" {
		page.Redirect = resolve(page.URL, response.Location)
	} else if response.HTML {
		html := response.Text()
		page.HTML = func() (string, error) { return html, nil }
		parsed := tree.ParsePage(page.URL, html, page.CapturedAt, response.Truncated)
		defer parsed.Release()
		for _, link := range parsed.Links() {
			page.Links = append(page.Links, link.URL)
		}
	}
	return page
}

func resolve(base, location string) string {
	from, err := url.Parse(base)
	if err != nil {
		return ""
	}
	to, err := from.Parse(strings.TrimSpace(location))
	if err != nil {
		return ""
	}
	to.Fragment, to.RawFragment = "", ""
	return to.String()
}
