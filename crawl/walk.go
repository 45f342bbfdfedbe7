package crawl

import (
	"net/http"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// walk crawls breadth first from start. For each page, choose is given the URL
// that was asked for and returns the links to follow; no link is followed twice.
func walk(s *Session, start string, choose func(url string, page Page) ([]string, error)) error {
	queue, seen := []string{start}, map[string]bool{start: true}
	for ; len(queue) > 0; queue = queue[1:] {
		page, err := s.Fetch(queue[0])
		if err != nil {
			return err
		}
		links, err := choose(queue[0], page)
		if err != nil {
			return err
		}
		for _, link := range links {
			if !seen[link] && s.OnSite(link) {
				seen[link], queue = true, append(queue, link)
			}
		}
	}
	return nil
}

// walkURLs crawls by a rule that looks at nothing but a link's URL, which loses
// its session id and the parameters in drop. Each link is judged once.
func walkURLs(s *Session, start string, drop []string, follow func(url string) bool) error {
	judged := map[string]bool{}
	return walk(s, start, func(_ string, page Page) (links []string, _ error) {
		for _, link := range page.Links {
			if !judged[link] {
				judged[link] = true
				if link = urls.StripSession(urls.Drop(link, drop)); s.OnSite(link) && follow(link) {
					links = append(links, link)
				}
			}
		}
		return links, nil
	})
}

// parse returns nil for anything but a successful HTML response.
func parse(page Page) (*tree.Page, error) {
	if page.HTML == nil || page.Status != http.StatusOK {
		return nil, nil
	}
	html, err := page.HTML()
	if err != nil {
		return nil, err
	}
	return tree.ParsePage(page.URL, html, page.CapturedAt, false), nil
}

// sampleParsed samples a page, and returns nil if it has no markup.
func sampleParsed(s *Session, url string) (*tree.Page, error) {
	page, err := s.Sample(url)
	if err != nil {
		return nil, err
	}
	return parse(page)
}

// glance reads one page with no knowledge of its site. It is the page
// classifier of every strategy that needs one.
func glance(page *tree.Page) forum.Page {
	if page == nil {
		return forum.Page{Type: forum.OtherPage}
	}
	reader, _ := observe.New(nil) // only a model can be invalid
	return read(reader, page)
}

// read takes a page that crashes the reader for no forum page, or a resumed
// crawl could never get past it. The job reports such a page when it reads it.
func read(reader *observe.Site, page *tree.Page) (result forum.Page) {
	defer func() {
		if recover() != nil {
			result = forum.Page{Type: forum.OtherPage}
		}
	}()
	return reader.Page(page)
}

func isListing(t forum.PageType) bool { return t == forum.EntryPage || t == forum.IndexPage }

func home(url string) string { return urls.Origin(url) + "/" }

// spread returns up to n items, evenly spaced, so that a sample is not all of
// the pinned threads at the top of a list.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*len(items)/n]
	}
	return picked
}
