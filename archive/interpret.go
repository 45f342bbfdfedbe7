package archive

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/threadmill/threadmill/archive/internal/message"
	"github.com/threadmill/threadmill/archive/internal/record"
)

var errNoURL = errors.New("response record has no target URI")

// next returns the next response, a *RecordError, or the reader's own error.
func (s *scratch) next(file string, reader *record.Reader) (*Response, error) {
	for {
		rec, err := reader.Next()
		if fault, ok := errors.AsType[*record.Fault](err); ok {
			return nil, &RecordError{File: file, Offset: fault.Offset, URL: fault.URL, Err: fault.Err}
		}
		if err != nil {
			return nil, err
		}
		found, err := s.interpret(file, rec)
		if err != nil {
			return nil, &RecordError{File: file, Offset: rec.Offset, URL: message.Unfold(rec.URL), Err: err}
		}
		if found {
			return &s.response, nil
		}
	}
}

// interpret sets s.response from rec, if that is a response or a page.
func (s *scratch) interpret(file string, rec *record.Record) (found bool, err error) {
	reply, resource, err := replyIn(rec)
	if err != nil || reply.Status == 0 {
		return false, err
	}
	s.response = Response{
		URL: message.Unfold(rec.URL), Status: reply.Status, Location: message.Unfold(reply.Location),
		ContentType: message.Unfold(reply.ContentType), CapturedAt: rec.Time(),
		Truncated: rec.Truncated || rec.Oversized, Resource: resource,
		RobotsTag: message.Unfold(reply.RobotsTag), TDMReservation: message.Unfold(reply.TDMReservation),
		File: file, Offset: rec.Offset, Length: int64(len(rec.Stored)), record: rec, scratch: s,
	}
	if err = s.setBody(rec, &reply); !s.verbatim {
		s.response.SetURL(s.response.URL)
	}
	return !resource || s.response.HTML, err
}

// replyIn returns the HTTP response in rec, or makes one up for a body that was
// stored bare. Its status is 0 if rec has neither.
func replyIn(rec *record.Record) (reply message.Response, bare bool, err error) {
	asBare := message.Response{Status: http.StatusOK, ContentType: rec.ContentType, Length: -1, Body: rec.Block()}
	onWeb := message.HasPrefix(rec.URL, "http://") || message.HasPrefix(rec.URL, "https://")
	switch {
	case message.Is(rec.Type, "resource") && (onWeb || message.HasPrefix(rec.URL, "file:")):
		return asBare, true, nil
	case !message.Is(rec.Type, "response") || rec.Length == 0:
		return reply, false, nil
	case len(rec.URL) == 0:
		return reply, false, errNoURL
	case !onWeb: // such as dns:
		return reply, false, nil
	}
	reply, err = message.Parse(rec.Block())
	switch {
	case !errors.Is(err, message.ErrNoStatus):
		return reply, false, err
	case message.LooksLikeHTML(rec.Block()): // HTTP/0.9 has no header
		if message.MediaOf(asBare.ContentType) != message.HTML {
			asBare.ContentType = nil
		}
		return asBare, true, nil
	case message.HasPrefix(rec.ContentType, "application/http"):
		return reply, false, err
	}
	return asBare, true, nil
}

// setBody decodes the body if it may be a page or text. Others are never
// touched, so that a video costs no memory and cannot fail.
func (s *scratch) setBody(rec *record.Record, reply *message.Response) error {
	r, media := &s.response, message.MediaOf(reply.ContentType)
	if message.MediaOf(rec.PayloadType) == message.HTML && media != message.HTML {
		media = message.Unstated
	}
	if media == message.Other {
		return nil
	}
	body, cut, err := s.bodies.Decode(reply)
	r.HTML = media == message.HTML || media == message.Unstated && message.LooksLikeHTML(body)
	if rec.Oversized || len(body) > message.MaxBody {
		err = fmt.Errorf("%w: the record holds %d bytes", message.ErrBodySize, rec.Length)
	}
	switch {
	case err != nil && r.HTML:
		return err
	case err == nil && (r.HTML || media == message.Text):
		r.Body = body
		r.Truncated = r.Truncated || (cut || looksCut(reply)) && !message.EndsAsPage(body)
	}
	return nil
}

// oldCrawlLimit is where Common Crawl cut bodies before 2025. Until 2019 it
// often left no mark.
const oldCrawlLimit = 1 << 20

// looksCut reports whether the stored size suggests a cut that no field states.
// A stale Content-Length is common too, so a page that ends properly is whole.
func looksCut(reply *message.Response) bool {
	return int64(len(reply.Body)) < reply.Length || len(reply.Body) == oldCrawlLimit
}
