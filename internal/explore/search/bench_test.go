//go:build unix

package search

import (
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/output/table/tabletest"
)

var benchPosts = flag.Int("posts", 20_000, "the number of posts in BenchmarkSearch")

// word returns the word of a rank, where 0 is the commonest.
func word(rank uint64) string { return "w" + strconv.FormatUint(rank, 36) }

// zipfPosts yields posts of 10 to 90 words that follow Zipf's law, as prose does.
func zipfPosts(n int) iter.Seq[table.Post] {
	return func(yield func(table.Post) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		ranks := rand.NewZipf(random, 1.1, 2, 200_000)
		for i := range n {
			words := make([]string, 10+random.IntN(81))
			for j := range words {
				words[j] = word(ranks.Uint64())
			}
			site, text := fmt.Sprint("forum", i*100/n, ".example"), strings.Join(words, " ")
			if !yield(table.Post{
				PostID: fmt.Sprintf("%016x", random.Uint64()), Site: site, ThreadID: fmt.Sprint(i / 10), Position: int32(i%10 + 1),
				PageURL: fmt.Sprint("https://", site, "/t/", i/10), Author: fmt.Sprint("user", random.IntN(5000)),
				PostedAt: tabletest.Noon(2010, 1, random.IntN(5000)), Text: text, HTML: "<p>" + text + "</p>",
			}) {
				return
			}
		}
	}
}

// BenchmarkSearch reports how many queries take as much CPU as one scan of the
// posts table for a word.
func BenchmarkSearch(b *testing.B) {
	dir := tabletest.Empty(b)
	tabletest.AddAll(b, dir, table.Posts, zipfPosts(*benchPosts))
	var memory runtime.MemStats
	var peakHeap uint64
	started := cpuTime(b)
	index := open(b, dir, Options{Progress: func(int64, int64) {
		runtime.ReadMemStats(&memory)
		peakHeap = max(peakHeap, memory.HeapInuse)
	}})
	b.Logf("indexed %d posts in %v of CPU, with at most %d MiB of heap", *benchPosts, (cpuTime(b) - started).Round(time.Second), peakHeap>>20)

	type textColumn struct {
		Text string `parquet:"text,optional"`
	}
	scan := benchScan(b, "baseline-scan", table.Posts.Read(dir), func(p table.Post) string { return p.Text })
	benchScan(b, "baseline-scan-of-text-alone", table.Table[textColumn](table.Posts).Read(dir), func(p textColumn) string { return p.Text })
	for _, c := range []struct {
		name string
		Request
	}{
		{"rare-word", Request{Text: word(20_000)}},
		{"word", Request{Text: word(2000)}},
		{"two-words", Request{Text: word(500) + " " + word(2000)}},
		{"phrase", Request{Text: `"` + word(100) + " " + word(1000) + `"`}},
		{"word-site-dates", Request{Text: word(500), Site: "forum7.example", Since: "2015", Until: "2018-06"}},
		{"word-author", Request{Text: word(500), Author: "user7"}},
		{"common-word", Request{Text: word(50)}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var total int64
			started := cpuTime(b)
			for b.Loop() {
				_, total = find(b, index, c.Request)
			}
			b.ReportMetric(float64(total), "hits")
			each := (cpuTime(b) - started) / time.Duration(b.N)
			b.ReportMetric(each.Seconds()*1000, "cpu-ms/op")
			b.ReportMetric(float64(scan)/float64(each), "queries/scan")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// benchScan returns the CPU time that it takes to look for a word in every row.
func benchScan[R any](b *testing.B, name string, rows iter.Seq2[R, error], text func(R) string) (each time.Duration) {
	b.Run(name, func(b *testing.B) {
		started, wanted, hits := cpuTime(b), word(5000), 0
		for b.Loop() {
			for row, err := range rows {
				if err != nil {
					b.Fatal(err)
				}
				if strings.Contains(text(row), wanted) {
					hits++
				}
			}
		}
		each = (cpuTime(b) - started) / time.Duration(b.N)
		b.ReportMetric(each.Seconds()*1000, "cpu-ms/op")
		b.ReportMetric(float64(hits/b.N), "hits")
	})
	return each
}
