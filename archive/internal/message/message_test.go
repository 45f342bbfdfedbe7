package message

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

func encode(coding, body string) string {
	var out strings.Builder
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zlib":
		w = zlib.NewWriter(&out)
	case "raw":
		w, _ = flate.NewWriter(&out, flate.BestSpeed)
	case "br":
		w = brotli.NewWriterLevel(&out, 1)
	case "zstd":
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1))
	default:
		half := len(body) / 2
		return fmt.Sprintf("%x;note\r\n%s\r\n%X \n%s\n0\r\nTrailer: x\r\n\r\n", half, body[:half], len(body)-half, body[half:])
	}
	_, _ = io.WriteString(w, body)
	_ = w.Close()
	return out.String()
}

func longPage() string {
	var page strings.Builder
	for i := 0; page.Len() <= firstBufferSize; i++ {
		fmt.Fprintf(&page, "<p>Line %d</p>\n", i*i)
	}
	return page.String()
}

func decode(t *testing.T, d *BodyDecoder, fields, body string) (string, bool, error) {
	t.Helper()
	r, err := Parse([]byte("HTTP/1.1 200 OK\r\n" + fields + "\r\n\r\n" + body))
	if err != nil {
		t.Fatal(err)
	}
	got, cut, err := d.Decode(&r)
	return string(got), cut, err
}

const chunked = "Transfer-Encoding: Chunked"

func TestCodings(t *testing.T) {
	long := longPage()
	for _, c := range []struct{ fields, applied string }{
		{chunked, "chunked"},
		{"Content-Encoding: gzip", "gzip"},
		{"Content-Encoding: deflate", "zlib"},
		{"Content-Encoding: deflate", "raw"},
		{"Content-Encoding: br", "br"},
		{"Content-Encoding: zstd", "zstd"},
		{chunked + "\r\nContent-Encoding: x-gzip", "gzip chunked"},
		{"Content-Encoding: br\r\nContent-Encoding: identity,\r\n gzip", "br gzip"},
		{chunked + "\r\nContent-Encoding: gzip", "gzip"},
		{"Content-Encoding: deflate", "gzip"},
		{"Content-Encoding: UTF-8", ""},
		{"X: undeclared", "gzip"},
	} {
		var d BodyDecoder
		for _, page := range []string{"<p>x</p>", "\r\n<html>", "a\r\nmore than ten bytes follow", long} {
			body := page
			for coding := range strings.FieldsSeq(c.applied) {
				body = encode(coding, body)
			}
			for stored, form := range map[string]string{body: "coded", page: "already decoded"} {
				if got, cut, err := decode(t, &d, c.fields, stored); got != page || cut || err != nil {
					t.Errorf("%q, %s, %.10q: got %.10q, cut %v, error %v", c.fields, form, page, got, cut, err)
				}
			}
			if page == long && body != page {
				if got, cut, err := decode(t, &d, c.fields, body[:len(body)*3/4]); got == "" || !strings.HasPrefix(page, got) || !cut || err != nil {
					t.Errorf("%q, cut short: got %d bytes, cut %v, error %v", c.fields, len(got), cut, err)
				}
			}
		}
	}
}

func TestUndecodableBodies(t *testing.T) {
	packed := encode("gzip", longPage())
	for coding, body := range map[string]string{"gzip": packed[:len(packed)-8] + "checksum", "compress": "\x1f\x9d\x90\x01", "zstd": "\x00\x01\x02"} {
		if got, _, err := decode(t, new(BodyDecoder), "Content-Encoding: "+coding, body); err == nil || !strings.Contains(err.Error(), coding) {
			t.Errorf("%s: got %.10q, error %v", coding, got, err)
		}
	}
}

func TestParse(t *testing.T) {
	for stored, want := range map[string]string{
		"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.0 302 Found\r\nLocation : /a\r\n\r\nx": `302 "/a" "x" <nil>`,
		"\r\nhttp/1.1  200\nno colon\n\n y":                                         `200 "" " y" <nil>`,
		"HTTP/1.1 204 No Content\r\nServer: x\r\n":                                  `204 "" "" <nil>`,
		"HTTP/1.1 OK\r\n\r\n":                                                       `0 "" "" no HTTP status line`,
	} {
		r, err := Parse([]byte(stored))
		if got := fmt.Sprintf("%d %q %q %v", r.Status, r.Location, r.Body, err); got != want {
			t.Errorf("%q: got %s, want %s", stored, got, want)
		}
	}
}

// FuzzParse holds the parser to net/http's reading of whatever that accepts.
func FuzzParse(f *testing.F) {
	f.Add([]byte("HTTP/1.1 302 Found\r\nLocation: /a\r\n b\r\nContent-Length: 1\r\n\r\nx"))
	f.Add([]byte("HTTP/1.1 200 OK\r\n" + chunked + "\r\n\r\n2\r\nab\r\n1;x\r\nc\r\n0\r\n\r\n"))
	for coding, name := range map[string]string{"gzip": "gzip", "raw": "deflate", "br": "br", "zstd": "zstd"} {
		f.Add([]byte("HTTP/1.1 200 OK\r\nContent-Encoding: " + name + "\r\n\r\n" + encode(coding, "<p>a page, a page, a page</p>")))
	}
	var d BodyDecoder
	f.Fuzz(func(t *testing.T, stored []byte) {
		got, err := Parse(stored)
		body, _, _ := d.Decode(&got)
		want, wantErr := http.ReadResponse(bufio.NewReader(bytes.NewReader(stored)), nil)
		if wantErr != nil || want.StatusCode < http.StatusOK || bytes.Count(stored, []byte("\n")) > maxFields || bytes.Contains(stored[:min(len(stored), 12)], []byte("  ")) {
			return
		}
		if err != nil || got.Status != want.StatusCode {
			t.Fatalf("status %d, error %v; want %d", got.Status, err, want.StatusCode)
		}
		wantBody, wantErr := io.ReadAll(want.Body)
		onlyChunks := len(want.TransferEncoding) == 1 && Is(got.Codings, "chunked") && want.Body != http.NoBody
		if wantErr == nil && onlyChunks && !bytes.Equal(body, wantBody) {
			t.Fatalf("body %q, want %q", body, wantBody)
		}
	})
}
