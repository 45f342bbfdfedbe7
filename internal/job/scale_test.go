package job

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/disk/store/storetest"
	"github.com/threadmill/threadmill/internal/measure/synth"
)

// BenchmarkWorkRequests counts the requests to a work folder on SeaweedFS. As
// in a real crawl, there are about as many partitions as inputs.
func BenchmarkWorkRequests(b *testing.B) {
	const sitesInFile, spillOfFile = 16, 40 << 10
	bucket, requests := countedBucket(b)
	for _, inputs := range []int{64, 256, 1024} {
		b.Run(fmt.Sprint("inputs=", inputs), func(b *testing.B) {
			o := over(b)
			o.Work, o.partitionBytes, o.Input.Network.Rate = bucket+"/work", spillOfFile, 1e6
			o.Input.Args, o.Input.BaseURL = servedFiles(b, inputs, sitesInFile)
			for _, o.Stage = range []Stage{Scan, Extract, Report} {
				requests.Store(0)
				result := mustRun(b, o)
				b.ReportMetric(float64(requests.Load()), fmt.Sprint(o.Stage, "-requests"))
				if o.Stage == Report {
					parts, _ := fs.Glob(os.DirFS(o.Out), "posts/*.parquet")
					b.ReportMetric(float64(len(parts)), "partitions")
					if result.Errors > 0 || result.Manifest.Rows["posts"] < int64(inputs) {
						b.Fatalf("%d errors, and rows %v", result.Errors, result.Manifest.Rows)
					}
				}
			}
		})
	}
}

func countedBucket(b *testing.B) (url string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	return storetest.WatchS3(b, func(r *http.Request) {
		// A lock is renewed by the clock, however many inputs there are.
		if !strings.Contains(r.URL.Path, "lock") {
			requests.Add(1)
		}
	}), requests
}

// BenchmarkRecordListRequests counts the same for listed pages of a real crawl's
// size, whose spills take several requests each to write and to read.
func BenchmarkRecordListRequests(b *testing.B) {
	const recordBytes = 33_000 // Common Crawl's mean, compressed
	bucket, requests := countedBucket(b)
	for _, records := range []int{4000, 8000} {
		b.Run(fmt.Sprint("records=", records), func(b *testing.B) {
			dir, noise, random := b.TempDir(), make([]byte, recordBytes), rand.NewChaCha8([32]byte{})
			var warc bytes.Buffer
			rows := []byte("warc_filename,warc_record_offset,warc_record_length\n")
			for _, page := range scatteredPages(records) {
				_, _ = random.Read(noise) // it never fails
				page.HTML = "<html><!--" + base64.StdEncoding.EncodeToString(noise) + "-->"
				start := warc.Len()
				if err := synth.WriteWARC(&warc, slices.Values([]synth.Page{page})); err != nil {
					b.Fatal(err)
				}
				rows = fmt.Appendf(rows, "crawl.warc.gz,%d,%d\n", start, warc.Len()-start)
			}
			list := filepath.Join(dir, "records.csv")
			if err := errors.Join(os.WriteFile(list, rows, 0o666), os.WriteFile(filepath.Join(dir, "crawl.warc.gz"), warc.Bytes(), 0o666)); err != nil {
				b.Fatal(err)
			}
			server := httptest.NewServer(http.FileServerFS(os.DirFS(dir)))
			defer server.Close()
			o := over(b, list)
			o.Work, o.Input.BaseURL, o.Input.Network.Rate = bucket+"/work", server.URL, 1e6
			for _, o.Stage = range []Stage{Scan, Extract, Report} {
				requests.Store(0)
				if result := mustRun(b, o); result.Errors > 0 {
					b.Fatalf("%d errors", result.Errors)
				}
				b.ReportMetric(float64(requests.Load()), fmt.Sprint(o.Stage, "-requests"))
			}
		})
	}
}

// servedFiles returns a path list and its base URL.
func servedFiles(b *testing.B, files, sitesInFile int) (args []string, baseURL string) {
	dir, names := b.TempDir(), ""
	for pages := range slices.Chunk(scatteredPages(files*sitesInFile), sitesInFile) {
		var warc bytes.Buffer
		name := fmt.Sprint(len(names), ".warc.gz")
		if err := errors.Join(synth.WriteWARC(&warc, slices.Values(pages)), os.WriteFile(filepath.Join(dir, name), warc.Bytes(), 0o666)); err != nil {
			b.Fatal(err)
		}
		names += name + "\n"
	}
	list := filepath.Join(dir, "warc.paths")
	if err := os.WriteFile(list, []byte(names), 0o666); err != nil {
		b.Fatal(err)
	}
	server := httptest.NewServer(http.FileServerFS(os.DirFS(dir)))
	b.Cleanup(server.Close)
	return []string{list}, server.URL
}

// BenchmarkRecordListMemory sorts a long record list, and scans the first of a thousand shards of it.
func BenchmarkRecordListMemory(b *testing.B) {
	const recordsInFile = 300 // as when a hundredth of a crawl is chosen
	var record bytes.Buffer
	if err := synth.WriteWARC(&record, slices.Values(scatteredPages(1))); err != nil {
		b.Fatal(err)
	}
	file := bytes.Repeat(record.Bytes(), recordsInFile)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file))
	}))
	defer server.Close()
	for _, n := range []int{*scale / 10, *scale} {
		b.Run(fmt.Sprint("records=", n), func(b *testing.B) {
			list, err := os.Create(filepath.Join(b.TempDir(), "records.csv"))
			if err != nil {
				b.Fatal(err)
			}
			rows, files := bufio.NewWriter(list), n/recordsInFile+1
			fmt.Fprintln(rows, "warc_filename,warc_record_offset,warc_record_length")
			for i := range n {
				fmt.Fprintf(rows, "crawl-data/%d.warc.gz,%d,%d\n", i%files, i/files*record.Len(), record.Len())
			}
			if err := errors.Join(rows.Flush(), list.Close()); err != nil {
				b.Fatal(err)
			}
			var peak uint64
			for b.Loop() {
				o := over(b, list.Name())
				o.Memory, o.Stage, o.Shard = 32<<20, Scan, Shard{Count: 1000}
				o.Input.BaseURL, o.Input.Network.Rate = server.URL, 1e6
				peak = peakHeapDuring(func() { mustRun(b, o) })
			}
			b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
		})
	}
}

func peakHeapDuring(work func()) (peak uint64) {
	runtime.GC()
	done, watched := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(watched)
		for tick := time.Tick(10 * time.Millisecond); ; peak = max(peak, liveHeap()) {
			select {
			case <-done:
				return
			case <-tick:
			}
		}
	}()
	work()
	close(done)
	<-watched
	return peak
}

func scatteredPages(n int) (pages []synth.Page) {
	for page := range synth.Scattered(synth.Options{Seed: 1}, n) {
		pages = append(pages, page)
	}
	return pages
}
