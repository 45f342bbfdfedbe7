package synth

import (
	"io"
	"iter"
	"net/http"

	"github.com/threadmill/threadmill/archive"
)

// Capture returns the page as an exchange for a WARC file.
func (p Page) Capture() archive.Capture {
	header := http.Header{"Content-Type": {contentType}}
	if p.Location != "" {
		header.Set("Location", p.Location)
	}
	return archive.Capture{URL: p.URL, Time: p.CapturedAt, Status: p.Status, Header: header, Body: []byte(p.HTML)}
}

// WriteWARC writes pages as a gzipped WARC file.
func WriteWARC(w io.Writer, pages iter.Seq[Page]) error {
	warc := archive.NewWriter(w)
	for page := range pages {
		if err := warc.Write(page.Capture()); err != nil {
			return err
		}
	}
	return nil
}
