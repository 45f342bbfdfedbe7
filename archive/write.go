package archive

import (
	"bytes"
	"crypto/sha1"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// A Capture is one HTTP exchange to be written.
type Capture struct {
	URL           string
	Time          time.Time
	RequestHeader http.Header // of the GET request; if nil, no request record is written
	Status        int
	Header        http.Header // of the response; Content-Length is set to the size of Body
	Body          []byte      // free of chunking, and compressed only if Header says so
	Truncated     string      // why Body is cut ("length", "time", "disconnect"), or ""
}

// A Writer writes WARC 1.1, a gzip member for each record. Record ids derive
// from content and time, so the same calls give the same bytes. Each method
// makes one Write of whole members, and there is nothing to flush or close.
type Writer struct {
	w       io.Writer
	members bytes.Buffer
	packer  *gzip.Writer
}

// NewWriter returns a Writer that appends to w.
func NewWriter(w io.Writer) *Writer {
	return &Writer{w: w, packer: gzip.NewWriter(nil)}
}

// WriteInfo writes a warcinfo record with fields such as "software".
func (w *Writer) WriteInfo(at time.Time, fields map[string]string) error {
	var block bytes.Buffer
	block.WriteString("format: WARC File Format 1.1\r\n")
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		fmt.Fprintf(&block, "%s: %s\r\n", oneLine(name), oneLine(fields[name]))
	}
	w.add("warcinfo", "", at, block.Bytes(), "Content-Type: application/warc-fields")
	return w.flush()
}

// Write writes a response record and, after it, the request that got it.
func (w *Writer) Write(c Capture) error {
	target, err := url.Parse(c.URL)
	if err != nil || !target.IsAbs() || oneLine(c.URL) != c.URL {
		return fmt.Errorf("write WARC record: %q is no absolute URL", c.URL)
	}
	if c.Status < 100 || c.Status > 999 {
		return fmt.Errorf("write WARC record: %s: %d is no HTTP status", c.URL, c.Status)
	}
	fields := []string{"Content-Type: application/http; msgtype=response", "WARC-Payload-Digest: " + digest(c.Body)}
	if c.Truncated != "" {
		fields = append(fields, "WARC-Truncated: "+oneLine(c.Truncated))
	}
	id := w.add("response", c.URL, c.Time, responseBlock(c), fields...)
	if c.RequestHeader != nil {
		w.add("request", c.URL, c.Time, requestBlock(target, c.RequestHeader),
			"Content-Type: application/http; msgtype=request", "WARC-Concurrent-To: "+id)
	}
	return w.flush()
}

func responseBlock(c Capture) []byte {
	var block bytes.Buffer
	fmt.Fprintf(&block, "HTTP/1.1 %d %s\r\n", c.Status, http.StatusText(c.Status))
	_ = c.Header.WriteSubset(&block, map[string]bool{"Content-Length": true, "Transfer-Encoding": true}) // a Buffer cannot fail
	fmt.Fprintf(&block, "Content-Length: %d\r\n\r\n", len(c.Body))
	block.Write(c.Body)
	return block.Bytes()
}

func requestBlock(target *url.URL, header http.Header) []byte {
	var block bytes.Buffer
	fmt.Fprintf(&block, "GET %s HTTP/1.1\r\nHost: %s\r\n", target.RequestURI(), target.Host)
	_ = header.WriteSubset(&block, map[string]bool{"Host": true}) // a Buffer cannot fail
	block.WriteString("\r\n")
	return block.Bytes()
}

// add compresses one record into the pending members and returns its id.
func (w *Writer) add(kind, target string, at time.Time, block []byte, fields ...string) string {
	header, id := recordHeader(kind, target, at, block, fields...)
	pack(w.packer, &w.members, header, block, []byte("\r\n\r\n"))
	return id
}

func (w *Writer) flush() error {
	defer w.members.Reset()
	if _, err := w.w.Write(w.members.Bytes()); err != nil {
		return fmt.Errorf("write WARC record: %w", err)
	}
	return nil
}

// pack appends parts to out as one gzip member.
func pack(packer *gzip.Writer, out *bytes.Buffer, parts ...[]byte) {
	packer.Reset(out)
	var err error
	for _, part := range parts {
		_, failed := packer.Write(part)
		err = errors.Join(err, failed)
	}
	if err = errors.Join(err, packer.Close()); err != nil {
		panic(err) // only the destination can fail, and a Buffer does not
	}
}

// recordHeader formats a WARC header, with the blank line that ends it.
func recordHeader(kind, target string, at time.Time, block []byte, fields ...string) (header []byte, id string) {
	date, blockDigest := at.UTC().Format(time.RFC3339Nano), digest(block)
	id = recordID(kind + " " + target + " " + date + " " + blockDigest)
	lines := []string{"WARC/1.1", "WARC-Type: " + kind, "WARC-Record-ID: " + id, "WARC-Date: " + date}
	if target != "" {
		lines = append(lines, "WARC-Target-URI: "+target)
	}
	lines = append(lines, fields...)
	lines = append(lines, "WARC-Block-Digest: "+blockDigest, "Content-Length: "+strconv.Itoa(len(block)), "\r\n")
	return []byte(strings.Join(lines, "\r\n")), id
}

// recordID makes a name-based (version 5) UUID.
func recordID(name string) string {
	sum := sha1.Sum([]byte(name))
	sum[6] = sum[6]&0x0f | 0x50
	sum[8] = sum[8]&0x3f | 0x80
	return fmt.Sprintf("<urn:uuid:%x-%x-%x-%x-%x>", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func digest(data []byte) string {
	sum := sha1.Sum(data)
	return "sha1:" + base32.StdEncoding.EncodeToString(sum[:])
}

// oneLine keeps a value from ending its header line.
func oneLine(value string) string {
	return strings.Join(strings.FieldsFunc(value, func(r rune) bool { return r == '\r' || r == '\n' }), " ")
}
