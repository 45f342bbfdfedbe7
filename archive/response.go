// Package archive turns web archives into captured HTTP responses, and writes
// WARC files. It knows nothing of forums and imports no other Threadmill
// package.
//
// Every reader is an iterator with the same contract. Responses come in file
// order, and each is valid only until the next: its Body points into a buffer
// that is used again. Its strings, and the result of Text, may be kept. A
// damaged or oversized record yields a *RecordError and reading goes on; any
// other error is the last value.
package archive

import (
	"fmt"
	"strings"
	"time"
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

	// Body is free of chunking and compression but still in its own charset.
	// It is nil unless the response is HTML or plain text.
	Body []byte

	File   string
	Offset int64 // start in File of the record, or of the member that holds it
	// Length is the record's size in File. It is 0 if the record cannot be read
	// alone by File.At, as when the file is compressed as a whole.
	Length int64

	member []byte
}

// Text returns the body as valid UTF-8, in memory of its own.
func (r *Response) Text() string {
	return strings.ToValidUTF8(string(r.Body), "\uFFFD")
}

// Member returns the response as one gzip member that holds one WARC record,
// for Decoder.Decode to read. It costs nothing where the file stores it so.
// The bytes last as long as Body.
func (r *Response) Member() []byte { return r.member }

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
