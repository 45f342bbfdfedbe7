package archive

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/threadmill/threadmill/archive/internal/charset"
	"github.com/threadmill/threadmill/archive/internal/message"
	"github.com/threadmill/threadmill/archive/internal/unpack"
	"github.com/threadmill/threadmill/internal/saved"
)

// savedPage yields an HTML or MHTML file as one response.
func (s *scan) savedPage(kind Kind, stream unpack.Stream) bool {
	s.response = Response{Status: http.StatusOK, ContentType: "text/html", HTML: true, Resource: true, File: s.file, scratch: s.scratch}
	r, content := &s.response, &streamReader{stream: stream}
	var err error
	if kind == MHTML {
		err = r.readMHTML(content)
	} else {
		r.Body, err = readBody(content)
	}
	damage, damaged := errors.AsType[*unpack.Damage](content.err)
	switch {
	case damaged:
		return s.yield(nil, &RecordError{File: s.file, Offset: damage.Offset, Err: damage.Err})
	case content.err != nil && content.err != io.EOF: //nolint:errorlint // a wrapped EOF is a failed read
		return s.fail(content.err)
	case err != nil:
		return s.yield(nil, &RecordError{File: s.file, Err: err})
	}
	if r.URL == "" {
		r.findOrigin()
	}
	r.SetURL(r.URL)
	return s.yield(r, nil)
}

func readBody(r io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, message.MaxBody+1))
	if len(body) > message.MaxBody {
		return nil, message.ErrBodySize
	}
	return body, err
}

// findOrigin takes the address that a saved page states, or else its file's.
func (r *Response) findOrigin() {
	origin := saved.OriginOf([]byte(charset.Decode(r.Body[:min(len(r.Body), saved.Reach)], r.ContentType)))
	if r.URL = origin.URL; r.URL == "" {
		r.URL = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(r.File), "/")}).String()
	}
	if r.CapturedAt.IsZero() {
		r.CapturedAt = origin.Time
	}
}

// SetURL says where the response came from. If that is a copy in the Wayback
// Machine, it becomes the response that was copied: it takes the original URL,
// the snapshot's time, and a body without the archive's toolbar and links.
func (r *Response) SetURL(url string) {
	snapshot, ok := saved.SnapshotAt(url)
	if !ok {
		r.URL = url
		return
	}
	r.URL, r.CapturedAt, r.Location = snapshot.URL, snapshot.Time(), saved.Original(r.Location)
	if r.HTML {
		r.Body = snapshot.Restore(r.Body)
	}
}

// A streamReader keeps the stream's own error, which a parser may reword.
type streamReader struct {
	stream unpack.Stream
	err    error
}

func (r *streamReader) Read(p []byte) (int, error) {
	if r.err == nil && len(r.stream.Bytes()) == 0 {
		r.err = r.stream.More()
	}
	n := copy(p, r.stream.Bytes())
	r.stream.Discard(n)
	return n, r.err
}
