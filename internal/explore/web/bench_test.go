package web

import (
	"flag"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/output/table/tabletest"
)

var benchRows = flag.Int("rows", 100_000, "the number of posts, and of links, in BenchmarkPages")

func generated[R any](n int, row func(i int) R) iter.Seq[R] {
	return func(yield func(R) bool) {
		for i := 0; i < n && yield(row(i)); i++ {
		}
	}
}

// BenchmarkPages serves pages from deep within one large site.
func BenchmarkPages(b *testing.B) {
	const site, postsPerThread = tabletest.Kites, 10
	dir, rows, threads := tabletest.Empty(b), *benchRows, *benchRows/postsPerThread
	id := func(i int) string { return fmt.Sprintf("%024d", i) }
	tabletest.Add(b, dir, table.Sites, table.Site{Site: site})
	tabletest.Add(b, dir, table.Boards, table.Board{Site: site, BoardID: "b"})
	tabletest.AddAll(b, dir, table.Threads, generated(threads, func(i int) table.Thread {
		return table.Thread{Site: site, BoardID: "b", ThreadID: id(i), Title: id(i), PostsFound: postsPerThread, LastModified: new(int64(i) * 7919 % int64(threads))}
	}))
	tabletest.AddAll(b, dir, table.Posts, generated(rows, func(i int) table.Post {
		return table.Post{Site: site, ThreadID: id(i / postsPerThread), PostID: id(i), Text: strings.Repeat(id(i), 10)}
	}))
	tabletest.AddAll(b, dir, table.Links, generated(rows, func(i int) table.Link {
		return table.Link{Site: site, PageURL: id(i / 100), URL: id(i), Anchor: id(i), Internal: i%20 > 0}
	}))
	app := newApp(b, dir)

	b.Run("baseline-scan-of-posts", func(b *testing.B) {
		for b.Loop() {
			for _, err := range table.Posts.Read(dir) {
				if err != nil {
					b.Fatal(err)
				}
			}
		}
	})
	for _, c := range []struct{ name, path string }{
		{"board", "/board/b?page=50"},
		{"thread", "/thread/" + id(threads/2)},
		{"links", "/links?page=900"},
		{"external-links", "/links?scope=external"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if response := get(app, kites+c.path); response.Code != http.StatusOK {
					b.Fatal(response.Body)
				}
			}
		})
	}
}
