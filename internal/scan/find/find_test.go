package find

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/input"
)

// An indexRow has some of Common Crawl's columns, in its order and types.
type indexRow struct {
	SortKey   string `parquet:"url_surtkey"`
	URL       string `parquet:"url"`
	Status    int32  `parquet:"fetch_status"`
	Digest    []byte `parquet:"content_digest"`
	Type      string `parquet:"content_mime_detected,optional,dict"`
	Languages string `parquet:"content_languages,optional,dict"`
	File      string `parquet:"warc_filename,optional,dict"`
	Offset    int32  `parquet:"warc_record_offset"`
	Length    int32  `parquet:"warc_record_length"`
}

const rowsPerHost, threadsPerHost = 1500, 300

// rowsOf returns the rows of a host under "test", which has threads, failed fetches of threads and a shop.
func rowsOf(name, languages string) (rows []indexRow) {
	noise := rand.NewChaCha8([32]byte{})
	for n := range rowsPerHost {
		r := indexRow{Status: 200, Digest: make([]byte, 2000), Type: "text/html", Languages: languages, File: "crawl-data/0.warc.gz", Offset: int32(10 * n), Length: 10}
		_, _ = noise.Read(r.Digest)
		target := fmt.Sprintf("/talk/viewtopic.php?t=%d", n)
		switch n % (rowsPerHost / threadsPerHost) {
		case 0:
		case 1:
			r.Status = 404
		case 2:
			r.Type = "application/rss+xml"
		default:
			target = fmt.Sprintf("/shop/%d", n)
		}
		r.SortKey, r.URL = "test,"+name+")"+target, "https://www."+name+".test"+target
		rows = append(rows, r)
	}
	return rows
}

func indexOf[R any](t *testing.T, codec compress.Codec, groups ...[]R) []byte {
	var file bytes.Buffer
	w := parquet.NewGenericWriter[R](&file, parquet.Compression(codec), parquet.PageBufferSize(4<<10))
	for _, rows := range groups {
		_, err := w.Write(rows)
		must(t, errors.Join(err, w.Flush()))
	}
	must(t, w.Close())
	return file.Bytes()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A crawlServer serves a crawl's index of two files, and counts what is asked of it.
type crawlServer struct {
	mu             sync.Mutex
	files          map[string][]byte
	requests, sent map[string]int
}

const (
	firstPart  = "/cc-index/subset=warc/part-0.gz.parquet"
	secondPart = "/cc-index/subset=warc/part-1.zstd.parquet"
)

func serveCrawl(t *testing.T) (*crawlServer, Options) {
	var list bytes.Buffer
	zipper := gzip.NewWriter(&list)
	fmt.Fprintf(zipper, "cc-index/subset=robotstxt/part-0.gz.parquet\n%s\n%s\n", firstPart[1:], secondPart[1:])
	must(t, zipper.Close())
	s := &crawlServer{requests: map[string]int{}, sent: map[string]int{}, files: map[string][]byte{
		"/crawl-data/CC-MAIN-2024-22/cc-index-table.paths.gz": list.Bytes(),
		firstPart:  indexOf(t, &parquet.Gzip, rowsOf("apples", "deu,eng"), rowsOf("beans", "eng,deu")),
		secondPart: indexOf(t, &parquet.Zstd, rowsOf("cress", "fra")),
	}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return s, Options{
		Out:   filepath.Join(t.TempDir(), "records.parquet"),
		Input: input.Spec{Crawls: []string{"2024-22"}, BaseURL: server.URL, Network: fetch.Options{Rate: 1e6}},
	}
}

func (s *crawlServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, found := s.files[r.URL.Path]
	if !found {
		http.NotFound(w, r)
		return
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file))
	length, _ := strconv.Atoi(w.Header().Get("Content-Length"))
	s.requests[r.URL.Path]++
	s.sent[r.URL.Path] += length
}

// change runs f while no request is being served.
func (s *crawlServer) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func listOf(t *testing.T, o Options) (*Result, []Record) {
	t.Helper()
	result, err := Run(t.Context(), o)
	must(t, err)
	records, err := parquet.ReadFile[Record](o.Out)
	must(t, err)
	return result, records
}

func TestFindReadsOnlyItsColumnsOfACrawl(t *testing.T) {
	server, o := serveCrawl(t)
	result, records := listOf(t, o)
	want := Result{Files: 2, Counts: Counts{ChosenPages: 900, ChosenBytes: 9000, Pages: 4500, Bytes: 45000}}
	if *result != want || len(records) != 900 {
		t.Fatalf("%d records and %+v, want %+v", len(records), *result, want)
	}
	if want := (Record{"https://www.cress.test/talk/viewtopic.php?t=1495", "crawl-data/0.warc.gz", 14950, 10}); records[899] != want {
		t.Errorf("the last record is %+v, want %+v", records[899], want)
	}
	server.change(func() {
		if sent, size := server.sent[firstPart], len(server.files[firstPart]); sent > size/10 || server.requests[firstPart] > 9 {
			t.Errorf("%d of %d bytes were sent, in %d requests", sent, size, server.requests[firstPart])
		}
	})
	if left, _ := os.ReadDir(filepath.Dir(o.Out)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestFindNarrows(t *testing.T) {
	_, all := serveCrawl(t)
	for _, c := range []struct {
		narrow Options
		hosts  string
		unread int64
	}{
		{Options{Languages: []string{"de"}}, "apples", 0},
		{Options{Languages: []string{"FRA", "en-GB"}}, "beans cress", 0},
		{Options{Sites: []string{"www.beans.test"}}, "beans", 2 * rowsPerHost},
		{Options{Sites: []string{"shop.beans.test"}}, "", 3 * rowsPerHost},
		{Options{Domains: []string{"*.cress.test"}, Sites: []string{"apples.test"}}, "apples cress", rowsPerHost},
		{Options{Domains: []string{".test"}, Languages: []string{"fr"}}, "cress", 0},
	} {
		o := c.narrow
		o.Out, o.Input = all.Out, all.Input
		result, records := listOf(t, o)
		var hosts []string
		for _, r := range records {
			hosts = append(hosts, strings.Split(r.URL, ".")[1])
		}
		if got := strings.Join(slices.Compact(hosts), " "); got != c.hosts || result.PagesUnread != c.unread {
			t.Errorf("%+v: hosts %q and %d pages unread, want %q and %d", c.narrow, got, result.PagesUnread, c.hosts, c.unread)
		}
	}
}

func TestLanguageCodes(t *testing.T) {
	for given, inIndex := range map[string]string{"tl": "tgl", "tgl": "tgl", "nb": "nor", "nn": "nno", "iw": "heb", "ger": "deu", "cmn": "zho", "zh-TW": "zho"} {
		n, err := newNarrowing(Options{Languages: []string{given}})
		if err != nil || !n.wantsLanguages(inIndex+",eng") || n.wantsLanguages("eng,"+inIndex) {
			t.Errorf("%s stands for %v (%v), want %s", given, n.languages, err, inIndex)
		}
	}
}

func TestFindResumes(t *testing.T) {
	for _, damaged := range []bool{false, true} {
		server, o := serveCrawl(t)
		second := server.files[secondPart]
		delete(server.files, secondPart)
		if result, records := listOf(t, o); result.Failed != 1 || len(records) != 2*threadsPerHost {
			t.Fatalf("without one file: %d records and %+v", len(records), result)
		}
		server.change(func() { server.files[secondPart], server.requests[firstPart] = second, 0 })
		if parts, _ := filepath.Glob(filepath.Join(filepath.Dir(o.Out), ".*.work", "[0-9a-f]???????????????")); damaged {
			must(t, os.Truncate(parts[0], 100))
		}
		result, records := listOf(t, o)
		server.change(func() {
			if readAgain := server.requests[firstPart] > 0; readAgain != damaged || result.Failed != 0 || len(records) != 3*threadsPerHost {
				t.Errorf("damaged %v: read again %v, %d records and %+v", damaged, readAgain, len(records), result)
			}
		})
	}
}

func TestABadIndexCostsOnlyItself(t *testing.T) {
	type onlyURL struct {
		URL string `parquet:"url"`
	}
	rows := rowsOf("apples", "eng")
	whole := indexOf(t, &parquet.Zstd, rows)
	rows[5].File = ""
	dir := t.TempDir()
	for name, data := range map[string][]byte{
		"bad-row": indexOf(t, &parquet.Zstd, rows), "cut": whole[:len(whole)/2], "text": []byte("url\n"), "whole": whole,
		"few-columns": indexOf(t, &parquet.Zstd, []onlyURL{{"https://a.test/"}}),
	} {
		must(t, os.WriteFile(filepath.Join(dir, name+".parquet"), data, 0o666))
	}
	var log bytes.Buffer
	o := Options{Out: filepath.Join(t.TempDir(), "list"), Input: input.Spec{Args: []string{dir}}, Log: slog.New(slog.NewTextHandler(&log, nil))}
	if result, records := listOf(t, o); result.Failed != 3 || len(records) != 2*threadsPerHost-1 {
		t.Errorf("%d records and %+v", len(records), result)
	}
	for _, want := range []string{"bad-row.parquet: row 6 of", "cut.parquet: ", "text.parquet is neither", "few-columns.parquet: a URL index needs the column warc_filename and"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log lacks %q:\n%s", want, &log)
		}
	}
	o.Out = filepath.Join(dir, "whole.parquet")
	if _, err := Run(t.Context(), o); !errors.Is(err, input.ErrUsage) {
		t.Errorf("writing over an index gives %v", err)
	}
}
