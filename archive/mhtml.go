package archive

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/threadmill/threadmill/archive/internal/message"
	"github.com/threadmill/threadmill/internal/saved"
)

// maxPartDepth allows for the alternatives that may wrap a page.
const maxPartDepth = 3

var errNoPart = errors.New("it holds no HTML part")

func readMessage(r io.Reader) (*mail.Message, error) {
	return mail.ReadMessage(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
}

// isMHTML knows a page with its images, and the single part that one without any may be.
func isMHTML(text []byte) bool {
	m, err := readMessage(bytes.NewReader(text))
	if err != nil {
		return false
	}
	media, _, _ := mime.ParseMediaType(m.Header.Get("Content-Type")) // "" if it is faulty
	return media == "multipart/related" || media == "text/html" && m.Header.Get("Content-Location") != ""
}

// readMHTML reads a file (RFC 2557) up to the end of its page.
func (r *Response) readMHTML(content io.Reader) error {
	m, err := readMessage(content)
	if err == nil {
		err = r.readPart(textproto.MIMEHeader(m.Header), m.Body, 0)
	}
	if err != nil {
		return fmt.Errorf("MHTML: %w", err)
	}
	if whole := cmp.Or(m.Header.Get("Snapshot-Content-Location"), m.Header.Get("Content-Location")); r.URL == "" && saved.IsWebURL(whole) {
		r.URL = whole
	}
	if date, err := m.Header.Date(); err == nil {
		r.CapturedAt = date.UTC()
	}
	return nil
}

// readPart reads the root of a part: the page that it names, or else its first.
func (r *Response) readPart(header textproto.MIMEHeader, body io.Reader, depth int) error {
	contentType := header.Get("Content-Type")
	if message.MediaOf([]byte(contentType)) == message.HTML {
		return r.readPage(header, body)
	}
	media, params, _ := mime.ParseMediaType(contentType) // "" if it is faulty
	if !strings.HasPrefix(media, "multipart/") || depth == maxPartDepth {
		return errNoPart
	}
	for parts := multipart.NewReader(body, params["boundary"]); ; {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return errNoPart
		} else if err != nil {
			return err
		}
		if start := strings.Trim(params["start"], "<>"); start != "" && start != strings.Trim(part.Header.Get("Content-ID"), "<>") {
			continue
		}
		if err := r.readPart(part.Header, part, depth+1); !errors.Is(err, errNoPart) {
			return err
		}
	}
}

func (r *Response) readPage(header textproto.MIMEHeader, body io.Reader) (err error) {
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	r.ContentType = header.Get("Content-Type")
	// A long address is folded over several lines.
	if location := strings.ReplaceAll(header.Get("Content-Location"), " ", ""); saved.IsWebURL(location) {
		r.URL = strings.ToValidUTF8(location, "\uFFFD")
	}
	if r.Body, err = readBody(body); errors.Is(err, io.ErrUnexpectedEOF) {
		r.Truncated, err = !message.EndsAsPage(r.Body), nil
	}
	return err
}
