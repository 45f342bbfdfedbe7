package archive_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/archive"
)

func TestResponseFields(t *testing.T) {
	const ok, page = "HTTP/1.1 200 OK\r\n", "<html><p>x</html>"
	for _, c := range []struct{ name, block, field, want string }{
		{"redirect", "HTTP/1.1 301 \r\nlocation: /caf\xe9\r\n\r\n", "", `301 "/caf%E9" ""`},
		{"error page", "HTTP/2 404\nCONTENT-TYPE: TEXT/HTML\n\nGone", "", `404 "" "Gone" html`},
		{"XHTML", ok + "Content-Type: application/xhtml+xml\r\n\r\nx", "", `200 "" "x" html`},
		{"no type", ok + "\r\n" + page, "", `200 "" "` + page + `" html`},
		{"type from the crawler", ok + "Content-Type: application/x-php\r\n\r\n" + page, "WARC-Identified-Payload-Type: text/html", `200 "" "` + page + `" html`},
		{"text", ok + "Content-Type: text/plain\r\n\r\n" + page, "", `200 "" "` + page + `"`},
		{"image", ok + "Content-Type: image/png\r\nContent-Encoding: gzip\r\n\r\n\x00\x01", "", `200 "" ""`},
		{"HTTP/0.9", page, "", `200 "" "` + page + `" html resource`},
		{"marked as cut", htmlHeader + "<p>", "WARC-Truncated: length", `200 "" "<p>" html cut`},
		{"first segment", htmlHeader + "<p>", "WARC-Segment-Number: 1", `200 "" "<p>" html cut`},
		{"shorter than declared", ok + "Content-Length: 99\r\n\r\n<p>x", "", `200 "" "<p>x" html cut`},
		{"stale length", ok + "Content-Length: 99\r\n\r\n" + page, "", `200 "" "` + page + `" html`},
		{"renamed codings", ok + "X-Crawler-Transfer-Encoding: chunked\r\nContent-Type: text/html\r\n\r\n1\r\nx\r\n", "", `200 "" "1\r\nx\r\n" html`},
		{"legacy charset", ok + "Content-Type: text/html; charset=koi8-r\r\n\r\n\xc4\xc1.", "", `200 "" "да." html`},
		{"not HTTP", "\x00\x01", "Content-Type: application/http", "f: offset 0: http://example.org/0: no HTTP status line"},
	} {
		got := read(warcRecord("response", pageURL(0), c.block, "X: y"+strings.TrimSuffix("\r\n"+c.field, "\r\n")))
		text := join(got.log)
		if len(got.responses) == 1 {
			text = describe(&got.responses[0])
		}
		if text != c.want {
			t.Errorf("%s: got %s, want %s", c.name, text, c.want)
		}
	}
}

func describe(r *archive.Response) string {
	text := fmt.Sprintf("%d %q %q", r.Status, r.Location, r.Text())
	for i, set := range []bool{r.HTML, r.Truncated, r.Resource} {
		if set {
			text += []string{" html", " cut", " resource"}[i]
		}
	}
	return text
}

func TestLimitsCostOnePageAndLittleMemory(t *testing.T) {
	const huge = 200 << 20
	spaces := strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)), huge>>20)
	long := func(header string) string {
		record := withLength(warcRecord("response", pageURL(1), header), func(n int) any { return n + huge })
		return gzipped(strings.TrimSuffix(record, "\r\n\r\n")) + spaces + gzipped("\r\n\r\n")
	}
	padding := "X: " + strings.Repeat("x", 300<<10)
	for name, c := range map[string]struct{ member, want string }{
		"record":      {long(htmlHeader), "body is over the limit of 16 MiB"},
		"video":       {long("HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n"), pageURL(1) + " "},
		"coded body":  {gzipped(warcRecord("response", pageURL(1), strings.Replace(htmlHeader, "OK", "OK\r\nContent-Encoding: gzip", 1)+spaces)), "body is over the limit"},
		"HTTP header": {gzipped(warcRecord("response", pageURL(1), "HTTP/1.1 200 OK\r\n"+padding+"\r\n\r\n")), "header is over the limit of 256 KiB"},
		"WARC header": {gzipped(warcRecord("response", pageURL(1), htmlHeader, padding)), "header is over the limit of 256 KiB"},
	} {
		members := each(gzipped, pageRecords(3, 100))
		file := members[0] + c.member + members[2]
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := read(file)
		runtime.ReadMemStats(&after)
		if len(got.log) != 3 || !strings.Contains(got.log[1], c.want) || !strings.HasPrefix(got.log[2], pageURL(2)) {
			t.Errorf("%s: got %q", name, got.log)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > huge/4 {
			t.Errorf("%s: %d MiB allocated", name, allocated>>20)
		}
	}
}

func TestAtRefusesWhatIsNoResponse(t *testing.T) {
	request := gzipped(warcRecord("request", pageURL(0), "GET /"))
	f, size := open(t, request), int64(len(request))
	for _, place := range [][2]int64{{0, size}, {0, 0}, {1, size - 1}, {0, size + 1}, {-1, 5}} {
		if r, err := f.At(place[0], place[1]); err == nil {
			t.Errorf("%v: got %+v", place, r)
		}
	}
}

func BenchmarkResponses(b *testing.B) {
	var file []byte
	size := 0
	for i := range 100 {
		var page strings.Builder
		for row := range 500 {
			fmt.Fprintf(&page, "<li class=\"row\"><a href=\"/items/%d\">%s</a></li>\n", row*i, pageBody(row, 12))
		}
		record := warcRecord("response", pageURL(i), htmlHeader+page.String())
		file, size = append(file, through(gzip.NewWriter, record)...), size+len(record)
	}
	b.Run("compress/gzip alone", func(b *testing.B) {
		b.SetBytes(int64(size))
		for b.Loop() {
			z, _ := gzip.NewReader(bytes.NewReader(file))
			if _, err := io.Copy(io.Discard, z); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("Responses", func(b *testing.B) {
		b.SetBytes(int64(size))
		b.ReportAllocs()
		for b.Loop() {
			for _, err := range archive.Responses("f", bytes.NewReader(file)) {
				if err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
