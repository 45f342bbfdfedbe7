package archive_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/threadmill/threadmill/archive"
)

const htmlHeader = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"

func warcRecord(kind, url, block string, fields ...string) string {
	fields = append(fields, fmt.Sprint("Content-Length: ", len(block)))
	return "WARC/1.0\r\nWARC-Type: " + kind + "\r\nWARC-Target-URI: " + url + "\r\nWARC-Date: 2020-02-03T04:05:06Z\r\n" +
		strings.Join(fields, "\r\n") + "\r\n\r\n" + block + "\r\n\r\n"
}

func arcRecord(url, block string) string {
	return fmt.Sprintf("%s 192.0.2.1 20200203040506 text/html %d\n%s\n", url, len(block), block)
}

func pageURL(i int) string { return fmt.Sprintf("http://example.org/%d", i) }

// pageBody has about size bytes, which compress to half.
func pageBody(i, size int) string {
	noise := make([]byte, size/2)
	_, _ = rand.NewChaCha8([32]byte{byte(i), byte(i >> 8)}).Read(noise)
	return fmt.Sprintf("<html><p>page %d\n%x</html>", i, noise)
}

func pageRecords(count, size int) []string {
	records := make([]string, count)
	for i := range records {
		records[i] = warcRecord("response", pageURL(i), htmlHeader+pageBody(i, size))
	}
	return records
}

func through[W io.WriteCloser](open func(io.Writer) W, data string) string {
	var out strings.Builder
	w := open(&out)
	_, _ = io.WriteString(w, data)
	_ = w.Close()
	return out.String()
}

func plain(data string) string { return data }

func gzipped(data string) string {
	return through(func(w io.Writer) *gzip.Writer { z, _ := gzip.NewWriterLevel(w, gzip.BestSpeed); return z }, data)
}

var zstdEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))

func zstded(data string) string { return string(zstdEncoder.EncodeAll([]byte(data), nil)) }

var packers = map[string]func(string) string{"plain": plain, "gzip": gzipped, "zstd": zstded}

func each(pack func(string) string, records []string) []string {
	members := make([]string, len(records))
	for i, record := range records {
		members[i] = pack(record)
	}
	return members
}

func join(parts []string) string { return strings.Join(parts, "") }

// zipped makes a zip file of names and contents in turn.
func zipped(method uint16, entries ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for entry := range slices.Chunk(entries, 2) {
		content, _ := w.CreateHeader(&zip.FileHeader{Name: entry[0], Method: method})
		_, _ = io.WriteString(content, entry[1])
	}
	_ = w.Close()
	return out.String()
}

// A result is what an iterator yielded, copied out of its buffers.
type result struct {
	responses []archive.Response
	damage    []*archive.RecordError
	failure   error
	log       []string // all of them, in order
}

func (r *result) add(seq iter.Seq2[*archive.Response, error]) *result {
	for response, err := range seq {
		if err == nil {
			kept := *response
			kept.Body = bytes.Clone(kept.Body)
			r.responses = append(r.responses, kept)
			r.log = append(r.log, fmt.Sprint(kept.URL, " ", kept.Offset, kept.Length, len(kept.Body)))
			continue
		}
		if damage, ok := errors.AsType[*archive.RecordError](err); ok {
			r.damage = append(r.damage, damage)
		} else {
			r.failure = err
		}
		r.log = append(r.log, err.Error())
	}
	return r
}

func read(file string) *result {
	return new(result).add(archive.Responses("f", strings.NewReader(file)))
}

func open(t testing.TB, file string) *archive.File {
	t.Helper()
	f, err := archive.Open("f", strings.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// readInRanges reads a file in pieces of step bytes.
func readInRanges(t testing.TB, file string, step int) *result {
	t.Helper()
	f, r := open(t, file), new(result)
	for start := 0; start < len(file); start += step {
		r.add(f.Range(int64(start), int64(start+step)))
	}
	return r
}

// wantPages checks that r has exactly the pages from 0 to count-1 but for the lost.
func (r *result) wantPages(t *testing.T, count, size int, lost ...int) {
	t.Helper()
	rest := r.responses
	for i := range count {
		if slices.Contains(lost, i) {
			continue
		}
		if len(rest) == 0 || rest[0].URL != pageURL(i) || string(rest[0].Body) != pageBody(i, size) {
			t.Fatalf("page %d is missing or wrong in:\n%s", i, strings.Join(r.log, "\n"))
		}
		rest = rest[1:]
	}
	if len(rest) > 0 || r.failure != nil {
		t.Fatalf("%d more responses, and failure %v", len(rest), r.failure)
	}
}
