// Package tabletest writes small output folders for the tests of the packages
// that read them.
package tabletest

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/output/table"
)

// Empty returns a finished output folder whose tables have no rows.
func Empty(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	manifest, err := (&table.Manifest{FormatVersion: table.FormatVersion, Complete: true}).Encode()
	for _, name := range table.Names() {
		err = errors.Join(err, os.Mkdir(filepath.Join(dir, name), 0o777))
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, table.ManifestFile), manifest, 0o666)); err != nil {
		tb.Fatal(err)
	}
	Add(tb, dir, table.Posts)
	Add(tb, dir, table.Threads)
	Add(tb, dir, table.Boards)
	Add(tb, dir, table.Flips)
	Add(tb, dir, table.Pages)
	Add(tb, dir, table.Links)
	Add(tb, dir, table.Sites)
	Add(tb, dir, table.Metrics)
	Add(tb, dir, table.Errors)
	return dir
}

// Add appends a part with the given rows to a table.
func Add[R any](tb testing.TB, dir string, t table.Table[R], rows ...R) {
	tb.Helper()
	AddAll(tb, dir, t, slices.Values(rows))
}

// AddAll is like Add, for more rows than fit in memory.
func AddAll[R any](tb testing.TB, dir string, t table.Table[R], rows iter.Seq[R]) {
	tb.Helper()
	parts, err := table.Parts(dir, t.Name)
	if err != nil {
		tb.Fatal(err)
	}
	f, err := os.Create(filepath.Join(dir, t.Name, fmt.Sprintf("part-%04d%s", len(parts), table.PartSuffix)))
	if err != nil {
		tb.Fatal(err)
	}
	w := t.NewWriter(f)
	for row := range rows {
		if err := w.Write(row); err != nil {
			tb.Fatal(err)
		}
	}
	if err := errors.Join(w.Close(), f.Close()); err != nil {
		tb.Fatal(err)
	}
}

// Noon returns noon of a day, for a column of timestamps without zone.
func Noon(year int, month time.Month, day int) *int64 {
	return table.Micros(time.Date(year, month, day, 12, 0, 0, 0, time.UTC))
}

// The sites of Sample, in the order of its tables.
const (
	Kites = "kites.example"
	Tea   = "chai.example:8080"
)

// Markup is a text that must never act as HTML.
const Markup = `<img src="/x.png"><b>bold</b>`

// LongThread is the number of posts in the thread "t2" of Sample.
const LongThread = 120

// Sample returns a folder with two sites. Kites has boards, links, flips and a
// long thread; Tea has one thread outside any board, in several scripts.
func Sample(tb testing.TB) string {
	tb.Helper()
	const home = "https://" + Kites + "/"
	dir := Empty(tb)
	Add(tb, dir, table.Sites,
		table.Site{Site: Kites, BasePath: "/", Lang: "en", EntryURL: home, Threads: 2, Posts: 2 + LongThread, Model: "{}",
			ThreadRegexes: []string{`https?://kites\.example/t/\d+`}, DropParams: []string{"sid"}},
		table.Site{Site: Tea, BasePath: "/", Lang: "ru", Threads: 1, Posts: 3, Model: "{}", Quality: new(0.62), Warnings: []string{"few dates, " + Markup}})
	Add(tb, dir, table.Boards,
		table.Board{BoardID: "b1", Site: Kites, Name: "Building", URL: home + "b/1", ThreadsListed: new(int64(3)), ThreadsFound: 2},
		table.Board{BoardID: "b2", Site: Kites, ParentID: "b1", Name: "Sails"})
	Add(tb, dir, table.Threads,
		table.Thread{ThreadID: "t0", Site: Kites, BoardID: "b1", Title: "Only listed"},
		table.Thread{ThreadID: "t1", Site: Kites, BoardID: "b1", Title: "Which spar?", URL: home + "t/1", Author: "ann",
			PostsFound: 2, Lang: "en", HasOpening: true, Complete: new(true), LastModified: Noon(2020, 3, 1)},
		table.Thread{ThreadID: "t2", Site: Kites, BoardID: "b1", Title: Markup, URL: "javascript:void(0)",
			PostsFound: LongThread, Complete: new(false), LastModified: Noon(2021, 6, 1)},
		table.Thread{ThreadID: "t3", Site: Tea, Title: "Чай", PostsFound: 3})
	Add(tb, dir, table.Posts, kitePosts()...)
	Add(tb, dir, table.Posts,
		table.Post{PostID: "c1", Site: Tea, ThreadID: "t3", ThreadTitle: "Чай", Position: 1, Author: "Юля", Text: "Зелёный чай заваривают недолго."},
		table.Post{PostID: "c2", Site: Tea, ThreadID: "t3", Position: 2, Author: "ann", Text: "我喜欢喝绿茶，不喜欢咖啡。"},
		table.Post{PostID: "c3", Site: Tea, ThreadID: "t3", Position: 3, Text: "=1+1 café"})
	Add(tb, dir, table.Flips, table.Flip{Site: Kites, BoardID: "b1", Name: "Building", Kind: "multi", Pattern: "/W/d/W-d", PagesListed: 4, PagesFound: 3})
	links := []table.Link{
		{Site: Kites, PageURL: home, URL: "https://cloth.example/", Anchor: Markup, Kind: "other"},
		{Site: Kites, PageURL: home, URL: "javascript:void(0)", Anchor: "menu", Kind: "other"},
	}
	for i := range 250 {
		links = append(links, table.Link{Site: Kites, PageURL: home, URL: fmt.Sprint(home, "t/", i), Anchor: fmt.Sprint("topic ", i), Internal: true, Kind: "thread", HTTPStatus: 200})
	}
	Add(tb, dir, table.Links, links...)
	return dir
}

func kitePosts() []table.Post {
	captured := time.Date(2024, 5, 17, 10, 30, 0, 0, time.UTC)
	posts := []table.Post{
		{PostID: "p1", Site: Kites, ThreadID: "t1", ThreadTitle: "Which spar?", Position: 1, Author: "ann", Confidence: 1,
			PostedAt: Noon(2019, 12, 31), Text: "Is a carbon rod better than bamboo?", CapturedAt: &captured},
		{PostID: "p2", Site: Kites, ThreadID: "t1", ThreadTitle: "Which spar?", Position: 2, Author: "Bo", Confidence: 0.5,
			PostedAt: Noon(2020, 3, 1), Text: "Bamboo, bamboo! A rod of carbon snaps.", ReplyTo: "p1",
			Links: []string{"https://cloth.example/"}, Quotes: []table.Quote{{Author: "ann", Text: "carbon rod", PostID: "p1"}}},
	}
	for i := range int32(LongThread) {
		posts = append(posts, table.Post{PostID: fmt.Sprint("q", i+1), Site: Kites, ThreadID: "t2", ThreadTitle: Markup,
			Position: i + 1, Author: "cy", Text: fmt.Sprint("Wind report ", i+1, " ", Markup)})
	}
	posts[len(posts)-1].Quotes = []table.Quote{{Author: "cy", Text: "Wind report 60", PostID: "q60"}}
	return posts
}
