// Package archive turns web archives into captured HTTP responses, and writes
// WARC files. It knows nothing of forums. A copy from the Wayback Machine is
// read as the response that was copied.
//
// Every reader is an iterator with the same contract. Responses come in file
// order, and each is valid only until the next: its Body points into a buffer
// that is used again. Its strings, and the result of Text, may be kept. A
// damaged or oversized record yields a *RecordError and reading goes on; any
// other error is the last value.
package archive

import (
	"fmt"
	"time"

	"github.com/threadmill/threadmill/archive/internal/charset"
	"github.com/threadmill/threadmill/archive/internal/message"
	"github.com/threadmill/threadmill/archive/internal/record"
	"github.com/threadmill/threadmill/archive/internal/unpack"
)

// A Response is one captured HTTP response, of any status and media type.
type Response struct {
	URL         string    // the target URI, without angle brackets; valid UTF-8
	Status      int       // 200 where Resource is set
	Location    string    // the Location header as sent, which may be relative
	ContentType string    // the Content-Type header as sent
	CapturedAt  time.Time // in UTC; zero if the record gives no valid date
	HTML        bool      // whether the body is an HTML or XHTML page
	Truncated   bool      // whether the capture lacks the end of the body
	Resource    bool      // whether the page was stored with no HTTP headers

	// RobotsTag and TDMReservation are the values of the X-Robots-Tag and
	// tdm-reservation headers, with commas between several.
	RobotsTag, TDMReservation string

	// Body is free of chunking and compression but still in its own charset.
	// It is nil unless the response is HTML or plain text.
	Body []byte

	File   string
	Offset int64 // start in File of the record, or of the member that holds it
	// Length is the record's size in File. It is 0 if the record cannot be read
	// alone by File.At, as when the file is compressed as a whole.
	Length int64

	record  *record.Record // nil for a saved page
	scratch *scratch
}

// Text returns the body as valid UTF-8, in memory of its own. A body that is
// valid UTF-8 is taken as such, whatever it declares; else its byte order mark,
// the declared charset and detection are tried in that order.
func (r *Response) Text() string { return charset.Decode(r.Body, r.ContentType) }

// Member returns the response as one gzip member that holds one WARC record,
// for Decoder.Decode to read. It costs nothing where the file stores it so.
// The bytes last as long as Body.
func (r *Response) Member() []byte {
	rec, separator := r.record, []byte(record.Separator)
	switch {
	case rec == nil:
		return r.scratch.pack(r.standInHeader(r.Body), r.Body, separator)
	case rec.ARC || rec.Oversized:
		return r.scratch.pack(r.standInHeader(rec.Block()), rec.Block(), separator)
	case unpack.Detect(rec.Stored) == unpack.Gzip:
		return rec.Stored
	}
	return r.scratch.pack(rec.Bytes, separator)
}

// standInHeader is the WARC header of a response that has none to reuse.
func (r *Response) standInHeader(block []byte) []byte {
	kind, fields := "response", []string{"Content-Type: application/http; msgtype=response"}
	if r.Resource {
		kind, fields = "resource", []string{"Content-Type: " + r.ContentType}
	}
	url := r.URL
	if r.record != nil {
		url = message.Unfold(r.record.URL) // the block may be a snapshot's
	}
	if r.Truncated {
		fields = append(fields, "WARC-Truncated: unspecified")
	}
	header, _ := recordHeader(kind, url, r.CapturedAt, block, fields...)
	return header
}

// A RecordError reports a piece of a file that was skipped.
type RecordError struct {
	File   string
	Offset int64  // start of the piece in File, or of the member that holds it
	URL    string // empty if the damage hides the target URI
	Err    error
}

func (e *RecordError) Error() string {
	if e.URL == "" {
		return fmt.Sprintf("%s: offset %d: %v", e.File, e.Offset, e.Err)
	}
	return fmt.Sprintf("%s: offset %d: %s: %v", e.File, e.Offset, e.URL, e.Err)
}

func (e *RecordError) Unwrap() error { return e.Err }
