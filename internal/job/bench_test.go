package job

import (
	"bufio"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/measure/synth"
)

var scale = flag.Int("scale", 20_000, "the most sites, posts and pages in BenchmarkMemory")

func streamWARC(b *testing.B, pages iter.Seq[synth.Page]) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "crawl.warc.gz"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	buffered := bufio.NewWriter(file)
	if err := synth.WriteWARC(buffered, pages); err != nil || buffered.Flush() != nil {
		b.Fatal("writing the archive: ", err)
	}
	return file.Name()
}

// BenchmarkStages times each stage on one core. Its x-gunzip is the time over
// what compress/gzip needs only to inflate the same file.
func BenchmarkStages(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	path := streamWARC(b, synth.New(plainForum("http://forum.test", 100)).Pages())
	baseline := timeGunzip(b, path)
	stages := []Stage{Scan, Extract, Report}
	for i, stage := range stages {
		b.Run(string(stage), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				o := over(b, path)
				o.Workers = 1
				for _, o.Stage = range stages[:i] {
					mustRun(b, o)
				}
				o.Stage = stage
				b.StartTimer()
				mustRun(b, o)
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/baseline.Seconds(), "x-gunzip")
		})
	}
}

func timeGunzip(b *testing.B, path string) time.Duration {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	start := time.Now()
	r, err := gzip.NewReader(file)
	if err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	if err != nil {
		b.Fatal(err)
	}
	return time.Since(start)
}

// BenchmarkMemory reports the peak of the live heap at two sizes a factor of
// ten apart, with a budget of 32 MiB. The peak should stay level.
func BenchmarkMemory(b *testing.B) {
	for _, shape := range []struct {
		name  string
		pages func(n int) iter.Seq[synth.Page]
	}{{"sites", smallSites}, {"posts", largeForum}, {"pages", manyPages}} {
		for _, n := range []int{*scale / 10, *scale} {
			b.Run(fmt.Sprintf("%s=%d", shape.name, n), func(b *testing.B) {
				path := streamWARC(b, shape.pages(n))
				var peak uint64
				for b.Loop() {
					o := over(b, path)
					o.Memory, o.AllPages = 32<<20, true
					o.Progress = func(Progress) { peak = max(peak, liveHeap()) }
					runtime.GC()
					if m := mustRun(b, o).Manifest; max(m.Rows["posts"], m.Counts[countSites]) < int64(n)*99/100 {
						b.Fatalf("rows %v, counts %v", m.Rows, m.Counts)
					}
				}
				b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
			})
		}
	}
}

func liveHeap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// smallSites yields n sites of one page. One in a hundred is a forum's thread.
func smallSites(n int) iter.Seq[synth.Page] {
	return func(yield func(synth.Page) bool) {
		for page := range synth.Scattered(synth.Options{Seed: 1}, n/100) {
			if !yield(page) {
				return
			}
		}
		for i := range n - n/100 {
			if !yield(synth.Page{URL: fmt.Sprintf("http://home%d.test/", i), Status: 200, HTML: "<!DOCTYPE html><title>Home</title><p>Welcome."}) {
				return
			}
		}
	}
}

// largeForum yields one site of n posts.
func largeForum(n int) iter.Seq[synth.Page] {
	const postsInThread = 20
	o := plainForum("http://forum.test", n/postsInThread)
	o.Posts, o.Lean = postsInThread, true
	return synth.New(o).Pages()
}

// manyPages yields one site of n threads, each a page with one post, and their indexes.
func manyPages(n int) iter.Seq[synth.Page] {
	o := plainForum("http://forum.test", n)
	o.Posts, o.Lean = 1, true
	return synth.New(o).Pages()
}
