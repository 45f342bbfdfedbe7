package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// maxIndexAnswer is many times the 15,000 lines of a page.
const maxIndexAnswer = 128 << 20

// addIndexed asks the CDX server for the chosen sites' pages in a crawl.
func (r *resolver) addIndexed(crawl string) error {
	r.narrowed = true
	index := indexClient{resolver: r, endpoint: r.spec.IndexURL + crawl + "-index"}
	start := len(r.records)
	for _, site := range r.spec.Sites {
		before := len(r.records)
		if err := index.addSite(site); err != nil {
			return fmt.Errorf("look up %s in %s: %w", site, crawl, err)
		}
		if found := len(r.records) - before; found == 0 {
			r.log.Warn("the index has no pages of this site", "site", site, "crawl", crawl)
		} else {
			r.log.Info("found in the index", "site", site, "crawl", crawl, "pages", found)
		}
	}
	r.records = append(r.records[:start], firstFiles(inFileOrder(r.records[start:]), r.spec.MaxFiles)...)
	return nil
}

// firstFiles keeps the records of the first n files, or all if n is 0.
func firstFiles(sorted []Record, n int) []Record {
	for i := 1; i < len(sorted) && n > 0; i++ {
		if sorted[i].File != sorted[i-1].File {
			if n--; n == 0 {
				return sorted[:i]
			}
		}
	}
	return sorted
}

// An indexClient asks one crawl's CDX server one question at a time, with a
// pause between two, as its keepers ask.
type indexClient struct {
	*resolver
	endpoint string
	answered time.Time
}

func (c *indexClient) addSite(site string) error {
	// The server's keys drop "www.", so this one prefix covers both forms.
	query := c.endpoint + "?url=" + url.QueryEscape(site+"/*") + "&output=json"
	answer, err := c.ask(query + "&showNumPages=true")
	if err != nil || len(answer) == 0 {
		return err
	}
	var count struct{ Pages int }
	if err := json.Unmarshal(answer, &count); err != nil {
		return fmt.Errorf("unreadable page count: %w", err)
	}
	for page := range count.Pages {
		pageURL := query + "&filter=" + url.QueryEscape("=status:200") + "&page=" + strconv.Itoa(page)
		answer, err := c.ask(pageURL)
		if err != nil {
			return err
		}
		if err := c.addRows(fetch.Redact(pageURL), "line", c.pagesOnly(cdxRows(bytes.NewReader(answer)))); err != nil {
			return err
		}
	}
	return nil
}

// pagesOnly drops robots.txt files and failed fetches, which the index mixes
// with the pages, and what lies outside the chosen segments.
func (c *indexClient) pagesOnly(all rows) rows {
	return func(yield func(row, error) bool) {
		for w, err := range all {
			_, target := urls.Split(w.url)
			other := target == "/robots.txt" || strings.Contains(w.file, "/robotstxt/") || strings.Contains(w.file, "/crawldiagnostics/")
			if (err != nil || w.err != nil || !other && c.inSegments(w.file)) && !yield(w, err) {
				return
			}
		}
	}
}

// ask returns the answer to a query, which is empty if nothing was captured.
// Answers are kept in the scratch folder, for a resumed run and for other shards.
func (c *indexClient) ask(query string) ([]byte, error) {
	if c.spec.Scratch == nil {
		return c.request(query)
	}
	kept := fmt.Sprintf("input/index-%016x", xxhash.Sum64String(query))
	if answer, err := store.ReadFile(c.spec.Scratch, kept); err == nil {
		return answer, nil
	}
	answer, err := c.request(query)
	if err != nil {
		return nil, err
	}
	return answer, store.WriteFile(c.spec.Scratch, kept, answer)
}

func (c *indexClient) request(query string) ([]byte, error) {
	select {
	case <-c.ctx.Done():
		return nil, c.ctx.Err()
	case <-time.After(time.Until(c.answered.Add(c.client.Options().FirstWait))):
	}
	defer func() { c.answered = time.Now() }()
	stream, err := c.client.Open(c.ctx, query, 0, fetch.ToEnd)
	if status, ok := errors.AsType[*fetch.StatusError](err); ok && status.Code == http.StatusNotFound {
		if strings.Contains(strings.ToLower(status.Body), "no captures found") {
			return nil, nil
		}
		return nil, fmt.Errorf("the index server has no such crawl: %w", err)
	} else if err != nil {
		return nil, err
	}
	defer stream.Close()
	answer, err := io.ReadAll(io.LimitReader(stream, maxIndexAnswer))
	if err != nil {
		return nil, err
	}
	// A streamed answer can stop short with no sign from HTTP. It must not be kept.
	if text := bytes.TrimSpace(answer); len(text) > 0 && !json.Valid(text[bytes.LastIndexByte(text, '\n')+1:]) && !json.Valid(text) {
		return nil, &fetch.Error{URL: query, Err: errors.New("the answer is cut short, or is not JSON")}
	}
	return answer, nil
}
