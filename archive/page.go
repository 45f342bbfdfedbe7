package archive

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"golang.org/x/net/html"

	"github.com/threadmill/threadmill/archive/internal/charset"
	"github.com/threadmill/threadmill/archive/internal/message"
	"github.com/threadmill/threadmill/archive/internal/unpack"
)

// savedPage yields an HTML file as a response with no capture time.
func (s *scan) savedPage(stream unpack.Stream) bool {
	var body []byte
	for {
		err := stream.More()
		damage, damaged := errors.AsType[*unpack.Damage](err)
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a failed read
			s.response = Response{URL: pageURL(s.file, body), Status: http.StatusOK, ContentType: "text/html",
				HTML: true, Resource: true, Body: body, File: s.file, scratch: s.scratch}
			return s.yield(&s.response, nil)
		case damaged:
			return s.yield(nil, &RecordError{File: s.file, Offset: damage.Offset, Err: damage.Err})
		case err != nil:
			return s.fail(err)
		case len(body)+len(stream.Bytes()) > message.MaxBody:
			return s.yield(nil, &RecordError{File: s.file, Err: message.ErrBodySize})
		}
		body = append(body, stream.Bytes()...)
		stream.Discard(len(stream.Bytes()))
	}
}

// pageURL returns the address that a saved page states, or else its file's.
func pageURL(file string, body []byte) string {
	const reach = 512 << 10 // inlined styles can make a head long
	tokens := html.NewTokenizer(strings.NewReader(charset.Decode(body[:min(len(body), reach)], "")))
	var shared string
	for tokens.Next() != html.ErrorToken {
		switch token := tokens.Token(); {
		case token.Type == html.CommentToken && isWebURL(savedFrom(token.Data)):
			return savedFrom(token.Data)
		case token.Data == "link" && strings.EqualFold(attribute(token, "rel"), "canonical") && isWebURL(attribute(token, "href")):
			return attribute(token, "href")
		case token.Data == "meta" && attribute(token, "property") == "og:url" && isWebURL(attribute(token, "content")):
			shared = attribute(token, "content")
		}
	}
	if shared != "" {
		return shared
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}).String()
}

// savedFrom reads the comment that a browser or SingleFile puts in a saved page.
func savedFrom(comment string) string {
	var after string
	if _, rest, ok := strings.Cut(comment, "saved from url=("); ok {
		_, after, _ = strings.Cut(rest, ")")
	} else if strings.Contains(comment, "saved with SingleFile") {
		_, after, _ = strings.Cut(comment, "url:")
	}
	for word := range strings.FieldsSeq(after) {
		return word
	}
	return ""
}

func attribute(token html.Token, name string) string {
	for _, a := range token.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
