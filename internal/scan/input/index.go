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

const (
	// maxIndexAnswer is many times the 15,000 lines of a page.
	maxIndexAnswer = 128 << 20
	// indexAttempts is how often a query is made whose answer is not whole.
	indexAttempts = 5
)

// addIndexed asks the CDX server for the chosen sites' pages in a crawl.
func (r *resolver) addIndexed(crawl string) error {
	r.narrowed = true
	index := indexClient{resolver: r, endpoint: r.spec.IndexURL + crawl + "-index"}
	for _, site := range r.spec.Sites {
		before := len(index.found)
		if err := index.addSite(site); err != nil {
			return fmt.Errorf("look up %s in %s: %w", site, crawl, err)
		}
		if found := len(index.found) - before; found == 0 {
			r.log.Warn("the index has no pages of this site", "site", site, "crawl", crawl)
		} else {
			r.log.Info("found in the index", "site", site, "crawl", crawl, "pages", found)
		}
	}
	for _, record := range firstFiles(inFileOrder(index.found), r.spec.MaxFiles) {
		r.addRecord(record)
	}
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
	found    []Record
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
		keep := func(record Record) { c.found = append(c.found, record) }
		if err := c.addRows(fetch.Redact(pageURL), "line", c.pagesOnly(cdxRows(bytes.NewReader(answer))), keep); err != nil {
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
	if answer, found, err := store.ReadSealed(c.spec.Scratch, kept); found || err != nil {
		return answer, err
	}
	answer, err := c.request(query)
	if err != nil {
		return nil, err
	}
	return answer, store.WriteSealed(c.spec.Scratch, kept, answer)
}

// request asks until it has a whole answer. The server streams its answers, and
// one can stop short with no sign from HTTP: within a line, which shows, or after
// one. So an answer whose end only the connection marks must come twice.
func (c *indexClient) request(query string) ([]byte, error) {
	var longest []byte
	for range indexAttempts {
		answer, framed, err := c.requestOnce(query)
		switch {
		case err != nil || answer == nil:
			return nil, err
		case !endsInJSON(answer):
		case framed || bytes.Equal(answer, longest):
			return answer, nil
		case len(answer) > len(longest):
			longest = answer
		}
	}
	return nil, &fetch.Error{URL: query, Attempts: indexAttempts, Err: errors.New("the answer is cut short, or is not JSON")}
}

func endsInJSON(answer []byte) bool {
	text := bytes.TrimSpace(answer)
	return json.Valid(text[bytes.LastIndexByte(text, '\n')+1:]) || json.Valid(text)
}

// requestOnce returns a nil answer if nothing was captured.
func (c *indexClient) requestOnce(query string) (answer []byte, framed bool, err error) {
	select {
	case <-c.ctx.Done():
		return nil, false, c.ctx.Err()
	case <-time.After(time.Until(c.answered.Add(c.client.Options().FirstWait))):
	}
	defer func() { c.answered = time.Now() }()
	stream, err := c.client.Open(c.ctx, query, 0, fetch.ToEnd)
	if status, ok := errors.AsType[*fetch.StatusError](err); ok && status.Code == http.StatusNotFound {
		if strings.Contains(strings.ToLower(status.Body), "no captures found") {
			return nil, true, nil
		}
		return nil, false, fmt.Errorf("the index server has no such crawl: %w", err)
	} else if err != nil {
		return nil, false, err
	}
	defer stream.Close()
	if answer, err = io.ReadAll(io.LimitReader(stream, maxIndexAnswer+1)); len(answer) > maxIndexAnswer {
		err = fmt.Errorf("the answer is longer than %d MiB", maxIndexAnswer>>20)
	}
	if len(answer) == 0 && stream.Size == 0 {
		answer = nil
	}
	return answer, !stream.Unframed, err
}
