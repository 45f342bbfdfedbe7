package job

import (
	"context"
	"io"
	"net/http"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/scan/spill"
)

// keepBatch is how many pages are read back at once.
const keepBatch = 1000

// keepPages stores all that a later run needs to give the same rows: every
// response of a forum's site. Of any other site it stores the pages that passed
// the gate, which may prove a forum together with those of the next crawl.
func (s *site) keepPages(ctx context.Context, l *loader) error {
	if s.reader == nil && s.captures.PassedURLs == 0 {
		return nil
	}
	file, err := s.parts.keptPages()
	if err != nil {
		return err
	}
	var batch []*spill.Capture
	flush := func() error {
		defer func() { batch = nil }()
		return l.load(ctx, batch, func(c *spill.Capture, r *archive.Response, lost error) error {
			if lost != nil {
				s.losePage("extract", c, "the page was not kept", lost)
				return nil
			}
			_, err := file.Write(r.Member())
			return err
		})
	}
	for entry, err := range s.captures.All() {
		switch {
		case err != nil || s.reader == nil && !entry.Passed:
		case !entry.IsPage():
			err = writeHead(file, &entry.Capture)
		default:
			if batch = append(batch, &entry.Capture); len(batch) == keepBatch {
				err = flush()
			}
		}
		if err != nil {
			return err
		}
	}
	return flush()
}

// writeHead stores a response whose body no table depends on, with a stand-in for it.
func writeHead(w io.Writer, c *spill.Capture) error {
	head := archive.Capture{URL: c.URL, Time: c.CapturedAt, Status: c.Status, Header: http.Header{}}
	head.Header.Set("Content-Type", "application/octet-stream")
	if c.HTML {
		head.Header.Set("Content-Type", "text/html")
		head.Body = []byte("<!DOCTYPE html><title>The body was not kept</title>")
	}
	if c.Location != "" {
		head.Header.Set("Location", c.Location)
	}
	return archive.NewWriter(w).Write(head)
}
