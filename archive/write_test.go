package archive_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha1"
	"encoding/base32"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/slyrz/warc"

	"github.com/threadmill/threadmill/archive"
)

var capture = archive.Capture{
	URL:           "https://example.org/t/1?page=2",
	Time:          time.Date(2024, 5, 6, 9, 8, 9, 0, time.FixedZone("", 2*60*60)),
	RequestHeader: http.Header{"User-Agent": {"test"}},
	Status:        http.StatusOK,
	Header:        http.Header{"Content-Type": {"text/html; charset=iso-8859-1"}, "Transfer-Encoding": {"chunked"}},
	Body:          []byte("<p>caf\xe9</p>"),
}

func Example() {
	var file bytes.Buffer
	if err := archive.NewWriter(&file).Write(capture); err != nil {
		log.Fatal(err)
	}
	for response, err := range archive.Responses("example.warc.gz", &file) {
		if err != nil {
			log.Print(err) // after a *RecordError, reading goes on
			continue
		}
		fmt.Println(response.Status, response.URL, response.CapturedAt, response.Text())
	}
	// Output: 200 https://example.org/t/1?page=2 2024-05-06 07:08:09 +0000 UTC <p>café</p>
}

func written(t *testing.T, c archive.Capture) string {
	t.Helper()
	var file strings.Builder
	w := archive.NewWriter(&file)
	if err := w.WriteInfo(c.Time, map[string]string{"software": "test", "operator": "a\r\n\r\nb", "robots": "obey"}); err != nil {
		t.Fatal(err)
	}
	if err := w.Write(c); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestAnotherReaderReadsWhatIsWritten(t *testing.T) {
	reader, err := warc.NewReader(strings.NewReader(written(t, capture)))
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	lastID := ""
	for _, want := range []struct{ kind, block string }{
		{"warcinfo", "format: WARC File Format 1.1\r\noperator: a b\r\nrobots: obey\r\nsoftware: test\r\n"},
		{"response", "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=iso-8859-1\r\nContent-Length: 11\r\n\r\n<p>caf\xe9</p>"},
		{"request", "GET /t/1?page=2 HTTP/1.1\r\nHost: example.org\r\nUser-Agent: test\r\n\r\n"},
	} {
		record, err := reader.ReadRecord()
		if err != nil {
			t.Fatal(err)
		}
		block, _ := io.ReadAll(record.Content)
		sum, h := sha1.Sum(block), record.Header
		if h.Get("WARC-Type") != want.kind || string(block) != want.block || h.Get("WARC-Record-ID") == lastID ||
			h.Get("WARC-Block-Digest") != "sha1:"+base32.StdEncoding.EncodeToString(sum[:]) ||
			want.kind == "request" && h.Get("WARC-Concurrent-To") != lastID {
			t.Errorf("want a %s, got %v %q", want.kind, h, block)
		}
		lastID = h.Get("WARC-Record-ID")
	}
}

func TestWritingRepeatsAndKeepsRecordsApart(t *testing.T) {
	cut := capture
	cut.Truncated = "length"
	file := written(t, cut)
	if file != written(t, cut) {
		t.Error("the same calls gave other bytes")
	}
	r := read(file).responses[0]
	member, err := gzip.NewReader(strings.NewReader(file[r.Offset:][:r.Length]))
	if err != nil {
		t.Fatal(err)
	}
	if record, err := io.ReadAll(member); err != nil || !r.Truncated || bytes.Count(record, []byte("WARC/1.1\r\n")) != 1 {
		t.Errorf("truncated %v, member %q, %v", r.Truncated, record, err)
	}
}

func TestWriteRefusesWhatWouldSpoilTheFile(t *testing.T) {
	for _, c := range []archive.Capture{
		{URL: "http://example.org/\r\nWARC-Type: x", Status: 200},
		{URL: "http://example.org/#\r\nWARC-Type: x", Status: 200},
		{URL: "/relative", Status: 200},
		{URL: "http://example.org/"},
	} {
		var file bytes.Buffer
		if err := archive.NewWriter(&file).Write(c); err == nil || file.Len() > 0 {
			t.Errorf("%+v was written", c)
		}
	}
}
