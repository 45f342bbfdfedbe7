package input

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/disk/store/storetest"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/fetch/fetchtest"
)

const crawl = "CC-MAIN-2024-22"

func crawlFile(segment, n int) string {
	return fmt.Sprintf("crawl-data/%s/segments/17.%d/warc/%05d.warc.gz", crawl, segment, n)
}

func serveCrawl(t testing.TB, segments, filesEach int) *fetchtest.Server {
	var list strings.Builder
	for n := range segments * filesEach {
		list.WriteString(crawlFile(n/filesEach, n) + "\n")
	}
	server := fetchtest.NewServer(t)
	server.Put("crawl-data/"+crawl+"/warc.paths.gz", []byte(gzipped(list.String())))
	return server
}

func TestWholeCrawlTakesOneRequest(t *testing.T) {
	server := serveCrawl(t, 100, 1000)
	set := resolve(t, served(server, Spec{Crawls: []string{crawl}}))
	if requests, _ := server.Take(); len(set.Sources) != 100_000 || len(requests) != 1 {
		t.Errorf("%d sources by %d requests", len(set.Sources), len(requests))
	}
}

func TestNarrowsACrawl(t *testing.T) {
	server := serveCrawl(t, 12, 3)
	set := resolve(t, served(server, Spec{Crawls: []string{"2024-22"}, Segments: []string{"17.1"}, MaxFiles: 2}))
	wantSources(t, set, server.URL+crawlFile(1, 3)+" archive", server.URL+crawlFile(1, 4)+" archive")
	server.Put(crawlFile(1, 3), []byte(warc))
	if got := contents(set.Sources[0].Pieces(t.Context())); !slices.Equal(got, []string{warc}) {
		t.Errorf("read %q", got)
	}
	for says, spec := range map[string]Spec{
		"no segment 18; the first is 17.0": {Crawls: []string{crawl}, Segments: []string{"18"}},
		"no crawl CC-MAIN-1999-01":         {Crawls: []string{"1999-01"}},
		"no such crawl":                    {Crawls: []string{crawl}, Sites: []string{"a.test"}},
	} {
		if _, err := Resolve(t.Context(), served(server, spec)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("error %v, want %q", err, says)
		}
	}
}

func TestURLs(t *testing.T) {
	server := fetchtest.NewServer(t)
	whole := gzipped(strings.Repeat("a.warc.gz\n", 1000))
	for name, c := range map[string]struct{ content, want string }{
		"download":     {gzipped(warc), "download archive"},
		"empty.warc":   {"", "empty.warc archive"},
		"login.warc":   {page, "login.warc: is a web page"},
		"unnamed-list": {"x/a.warc.gz\n", "x/a.warc.gz archive"},
		"escape.paths": {"/etc/a.warc\n", "etc/a.warc archive"},
		"wet.paths.gz": {gzipped("x/a.warc.wet.gz\n"), "wet.paths.gz: WET files"},
		"cut.paths.gz": {whole[:len(whole)-12], "cut.paths.gz: unexpected EOF"},
	} {
		t.Run(name, func(t *testing.T) {
			wantSources(t, resolve(t, served(server, Spec{Args: []string{server.Put(name, []byte(c.content))}})), server.URL+c.want)
		})
	}
	for _, name := range []string{"gone.warc", "gone.paths"} {
		if s := resolve(t, served(server, Spec{Args: []string{server.URL + name}})).Sources[0]; !fetch.Failed(s.Err) {
			t.Errorf("%s: %v, want a failed fetch", name, s.Err)
		}
	}
}

func TestErrorPageInAListedFilesPlaceIsAFailedFetch(t *testing.T) {
	server := serveCrawl(t, 1, 1)
	server.Put(crawlFile(0, 0), []byte(page))
	got := contents(resolve(t, served(server, Spec{Crawls: []string{crawl}})).Sources[0].Pieces(t.Context()))
	if len(got) != 1 || !strings.HasPrefix(got[0], "fetch ") {
		t.Errorf("read %q", got)
	}
}

func TestRemoteFingerprintNoticesAChange(t *testing.T) {
	server, long := fetchtest.NewServer(t), strings.Repeat(warc, 1000)
	before := resolve(t, served(server, Spec{Args: []string{server.Put("a", []byte(long+"1"))}})).Sources[0]
	after := resolve(t, served(server, Spec{Args: []string{server.Put("a", []byte(long+"2"))}})).Sources[0]
	if before.Fingerprint == after.Fingerprint || after.Size != int64(len(long)+1) {
		t.Errorf("before %+v, after %+v", before, after)
	}
}

func TestPasswordIsUsedButNeverShown(t *testing.T) {
	server := serveCrawl(t, 1, 2)
	server.Put(crawlFile(0, 0), []byte(warc))
	server.Fail(func(fetchtest.Request) fetchtest.Fault {
		return func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
			if _, password, _ := r.BasicAuth(); password != "hunter2" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next(w, r)
		}
	})
	spec := served(server, Spec{Crawls: []string{crawl}})
	spec.BaseURL = strings.Replace(server.URL, "//", "//ann:hunter2@", 1)
	set := resolve(t, spec)
	got := fmt.Sprint(set.Sources[0].Name, contents(set.Sources[0].Pieces(t.Context())), contents(set.Sources[1].Pieces(t.Context())))
	if !strings.Contains(got, warc) || !strings.Contains(got, "404") || strings.Contains(got, "hunter2") {
		t.Errorf("got %q", got)
	}
}

func TestBlockStopsResolving(t *testing.T) {
	server := serveCrawl(t, 1, 1)
	server.Fail(func(fetchtest.Request) fetchtest.Fault { return fetchtest.Status(http.StatusForbidden) })
	if _, err := Resolve(t.Context(), served(server, Spec{Args: []string{server.URL + "a.warc"}})); !errors.Is(err, fetch.ErrBlocked) {
		t.Errorf("error: %v", err)
	}
}

func TestLooksSitesUpInTheIndex(t *testing.T) {
	server := fetchtest.NewServer(t)
	capture := func(url, mime string, status int, file string) fetchtest.Capture {
		return fetchtest.Capture{URL: url, MIME: mime, Status: status, Length: 2, Filename: file}
	}
	captures := []fetchtest.Capture{
		capture("http://a.test/robots.txt", "text/plain", 200, "segments/1/robotstxt/r"),
		capture("http://a.test/logo.png", "image/png", 200, "segments/1/warc/logo"),
		capture("http://www.a.test/", "text/html", 200, "segments/1/warc/first"),
		capture("http://b.test/", "text/html", 200, "segments/1/warc/other"),
	}
	for range 2 * fetchtest.IndexPageSize { // the filter empties the second page
		captures = append(captures, capture("http://a.test/old", "text/html", 301, "segments/1/crawldiagnostics/d"))
	}
	server.PutIndex(crawl, append(captures, capture("https://a.test/t/9", "text/html", 200, "segments/2/warc/last")))
	server.Put("segments/1/warc/first", []byte("p1"))
	server.Put("segments/2/warc/last", []byte("p2"))
	server.Fail(func(r fetchtest.Request) fetchtest.Fault {
		if r.Try == 2 {
			return fetchtest.Status(http.StatusGatewayTimeout)
		}
		return nil
	})
	spec := served(server, Spec{Crawls: []string{crawl}, Sites: []string{"a.test", "absent.test"}, Scratch: store.Local(t.TempDir())})
	if got := contents(resolve(t, spec).Sources[0].Pieces(t.Context())); !slices.Equal(got, []string{"p1", "p2"}) {
		t.Errorf("read %q", got)
	}

	server.Take()
	bySegment, byCount := spec, spec
	bySegment.Segments, byCount.MaxFiles = []string{"2"}, 1
	for want, spec := range map[string]Spec{"last": bySegment, "first": byCount} {
		if got := recordsOf(t, resolve(t, spec).Sources[0]); len(got) != 1 || !strings.HasSuffix(got[0].File, want) {
			t.Errorf("records %v, want only the %s", got, want)
		}
	}
	if requests, _ := server.Take(); len(requests) > 0 {
		t.Errorf("the index was asked again: %v", requests)
	}
}

func TestS3Inputs(t *testing.T) {
	bucket := storetest.StartS3(t)
	folder, err := store.Open(t.Context(), bucket)
	must(t, err)
	for name, content := range map[string]string{
		"d/a.warc.gz": gzipped(warc), "d/sub/b": warc, "d/notes.txt": "nothing", "d/empty": "", "d/warc.paths": "d/sub/b\n",
		"d/v1/manifest.json": `{"format_version": 1, "threadmill": "v1"}`, "d/v1/report.html": page,
	} {
		must(t, store.WriteFile(folder, name, []byte(content)))
	}
	for arg, want := range map[string][]string{
		"/d/sub/b":      {"/d/sub/b archive"},
		"/d":            {"/d/a.warc.gz archive", "/d/sub/b archive"},
		"":              {"/d/a.warc.gz archive", "/d/sub/b archive"},
		"/*/*.gz":       {"/d/a.warc.gz archive"},
		"/d/warc.paths": {"/d/sub/b archive"},
		"/d/v1/":        {"/d/v1 output"},
		"/gone":         {"/gone: does not exist"},
		"-gone/a":       {"-gone/a: no such bucket"},
	} {
		for i := range want {
			want[i] = bucket + want[i]
		}
		wantSources(t, resolve(t, Spec{Args: []string{bucket + arg}, BaseURL: bucket}), want...)
	}
	set := resolve(t, Spec{Args: []string{bucket + "/d/sub/b"}, BaseURL: bucket})
	got := append(contents(set.Sources[0].Pieces(t.Context())), contents(set.Reread(t.Context(), []Record{{File: bucket + "/d/sub/b", Offset: 5, Length: 3}}))...)
	if !slices.Equal(got, []string{warc, "1.0"}) {
		t.Errorf("read %q", got)
	}
}

func TestAnIndexAnswerThatIsCutShortIsAskedForAgain(t *testing.T) {
	server := fetchtest.NewServer(t)
	var captures []fetchtest.Capture
	for i := range 3 {
		captures = append(captures, fetchtest.Capture{URL: "http://a.test/", Status: 200, Offset: i, Length: 1, Filename: "f"})
	}
	server.PutIndex(crawl, captures)
	// closing sends the start of the honest answer, and marks its end by hanging up.
	closing := func(end func(body string) int) fetchtest.Fault {
		return func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
			honest := httptest.NewRecorder()
			next(honest, r)
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprint(conn, "HTTP/1.0 200 OK\r\n\r\n", honest.Body.String()[:end(honest.Body.String())])
		}
	}
	whole := closing(func(body string) int { return len(body) })
	for name, cut := range map[string]fetchtest.Fault{
		"before a line": closing(func(string) int { return 0 }),
		"within a line": closing(func(body string) int { return len(body) / 2 }),
		"after a line":  closing(func(body string) int { return strings.Index(body, "\n") + 1 }),
	} {
		first := true
		server.Fail(func(r fetchtest.Request) fetchtest.Fault {
			if first && strings.Contains(r.Query, "page=0") {
				first = false
				return cut
			}
			return whole
		})
		set := resolve(t, served(server, Spec{Crawls: []string{crawl}, Sites: []string{"a.test"}}))
		if len(set.Sources) != 1 || len(recordsOf(t, set.Sources[0])) != len(captures) {
			t.Errorf("cut %s: the page was taken for whole", name)
		}
	}
}

func TestAnARCCrawlWithoutAListIsRefusedByName(t *testing.T) {
	_, err := Resolve(t.Context(), served(fetchtest.NewServer(t), Spec{Crawls: []string{"2009-2010"}}))
	if err == nil || !strings.Contains(err.Error(), "CC-MAIN-2009-2010 is in the older ARC format") {
		t.Errorf("error: %v", err)
	}
}
