package search

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/output/table/tabletest"
)

func open(tb testing.TB, dir string, options Options) *Index {
	tb.Helper()
	index, err := Open(tb.Context(), dir, options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { index.Close() })
	return index
}

func find(tb testing.TB, index *Index, r Request) (ids []string, total int64) {
	tb.Helper()
	q, err := Parse(r)
	if err != nil {
		tb.Fatal(err)
	}
	result, err := index.Search(tb.Context(), q, 0, 10)
	if err != nil {
		tb.Fatal(err)
	}
	for _, hit := range result.Hits {
		ids = append(ids, hit.PostID)
	}
	return ids, result.Total
}

func TestSearch(t *testing.T) {
	for _, size := range []int{shardPosts, 50} {
		index := open(t, tabletest.Sample(t), Options{shardPosts: size})
		for request, want := range map[Request]string{
			{Text: "BAMBOO"}:             "p2 p1",
			{Text: "bamboo better"}:      "p1",
			{Text: `"carbon rod"`}:       "p1",
			{Text: `“rod of carbon`}:     "p2",
			{Text: "bamboo -snaps"}:      "p1",
			{Text: `rod -"carbon rod"`}:  "p2",
			{Text: "spar"}:               "p1",
			{Text: "cafe"}:               "c3",
			{Text: "зеленый ЧАЙ"}:        "c1",
			{Text: "завар*"}:             "c1",
			{Text: "绿茶"}:                 "c2",
			{Text: "茶"}:                  "c2",
			{Text: "茶绿"}:                 "",
			{Text: "rod", Author: "bo"}:  "p2",
			{Text: "rod", Until: "2019"}: "p1",
			{Text: "bamboo", Since: "2019-12-31", Until: "2020-03-01"}: "p2 p1",
			{Text: "rod", Since: "2020-01", Until: "2020-02-29"}:       "",
			{Since: "2020"}:                                 "p2",
			{Author: "ann", Site: tabletest.Tea}:            "c2",
			{Author: "ann", Site: "WWW." + tabletest.Kites}: "p1",
		} {
			if ids, _ := find(t, index, request); strings.Join(ids, " ") != want {
				t.Errorf("shards of %d: %+v finds %v, want %q", size, request, ids, want)
			}
		}
		if ids, total := find(t, index, Request{Text: "wind"}); len(ids) != 10 || total != tabletest.LongThread {
			t.Errorf("shards of %d: %d of %d hits", size, len(ids), total)
		}
	}
}

func TestFiltersAlonePageThroughEveryMatch(t *testing.T) {
	for _, size := range []int{shardPosts, 50} {
		index := open(t, tabletest.Sample(t), Options{shardPosts: size})
		q, _ := Parse(Request{Author: "cy", Site: tabletest.Kites})
		var positions []int
		for skip := 0; skip < 2*tabletest.LongThread; skip += 35 {
			result, err := index.Search(t.Context(), q, skip, 35)
			if err != nil || result.Total != tabletest.LongThread {
				t.Fatalf("shards of %d, from %d: a total of %d, %v", size, skip, result.Total, err)
			}
			for _, hit := range result.Hits {
				positions = append(positions, int(hit.Position))
			}
		}
		if !slices.IsSorted(positions) || len(positions) != tabletest.LongThread || len(slices.Compact(positions)) != tabletest.LongThread {
			t.Errorf("shards of %d: posts %v", size, positions)
		}
	}
}

func TestNamesAndSigns(t *testing.T) {
	dir := tabletest.Empty(t)
	tabletest.Add(t, dir, table.Posts,
		table.Post{PostID: "1", Site: "one.example", Author: "René", Text: "Written in C++17."},
		table.Post{PostID: "2", Site: "one.example", Author: "Rene", Text: "Plain C, with a+b."},
		table.Post{PostID: "3", Site: "one.example", Author: "Irene  Zoë", Text: "(C#) or c++?"},
		table.Post{PostID: "4", Site: "two.example", Author: "Irene Zoë", Text: "用C#写的"})
	index := open(t, dir, Options{shardPosts: 3})
	for request, want := range map[Request]string{
		{Author: "René"}: "1", {Author: "Rene\u0301"}: "1", {Author: "RENÉ"}: "1", {Author: "rene"}: "2", {Author: " irene zoe"}: "3 4",
		{Text: "C++"}: "1 3", {Text: "c++17"}: "1", {Text: "c#"}: "3 4", {Text: "C"}: "2", {Text: "a b"}: "2",
		{Author: "ren"}:                      "[{Irene Zoë 2} {Rene 1} {René 1}]",
		{Author: "ren", Site: "two.example"}: "[{Irene Zoë 1}]",
		{Author: "René", Site: "one"}:        "[{one.example 3}]",
		{Author: "René", Text: "plain"}:      "[]",
	} {
		q, _ := Parse(request)
		result, err := index.Search(t.Context(), q, 0, 10)
		got := fmt.Sprint(result.Suggestions)
		if ids, _ := find(t, index, request); ids != nil {
			got = strings.Join(slices.Sorted(slices.Values(ids)), " ")
		}
		if got != want || err != nil {
			t.Errorf("%+v gives %s, %v; want %s", request, got, err, want)
		}
	}
}

func TestBadRequests(t *testing.T) {
	for request, want := range map[Request]string{
		{}:                             "nothing to search for",
		{Text: `-rod "" ?`}:            "nothing to search for",
		{Text: "a*"}:                   "too short",
		{Since: "May"}:                 `"May" is no date`,
		{Since: "2021", Until: "2020"}: "ends before",
	} {
		if _, err := Parse(request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", request, err, want)
		}
	}
}

func TestIndexFollowsTheTables(t *testing.T) {
	dir, builds := tabletest.Empty(t), 0
	options := Options{Progress: func(done, total int64) {
		if done == total {
			builds++
		}
	}}
	if ids, _ := find(t, open(t, dir, options), Request{Text: "rod"}); ids != nil {
		t.Errorf("an empty folder has %v", ids)
	}
	tabletest.Add(t, dir, table.Posts, table.Post{PostID: "new", Text: "rod"})
	for range 2 {
		if ids, _ := find(t, open(t, dir, options), Request{Text: "rod"}); !slices.Equal(ids, []string{"new"}) {
			t.Errorf("found %v after the change", ids)
		}
	}
	if kept, _ := filepath.Glob(filepath.Join(dir, ".index", indexPrefix+"*")); builds != 2 || len(kept) != 1 {
		t.Errorf("%d builds left %v", builds, kept)
	}
}

func TestInterruptedBuildLeavesNoIndex(t *testing.T) {
	dir, elsewhere := tabletest.Sample(t), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Open(ctx, dir, Options{Dir: elsewhere, Progress: func(int64, int64) { cancel() }})
	cancel()
	if entries, _ := os.ReadDir(elsewhere); !errors.Is(err, context.Canceled) || len(entries) != 1 {
		t.Errorf("error %v; left %v, want only the lock", err, entries)
	}
}

func TestSnippet(t *testing.T) {
	filler := strings.Repeat("la ", 50)
	for _, c := range []struct{ text, query, want string }{
		{"A Carbon\nrod, not a rod.", `"carbon rod"`, "A [Carbon rod], not a rod."},
		{"我喜欢绿茶。", "绿茶", "我喜欢[绿茶]。"},
		{"Kites fly", "kit*", "[Kites] fly"},
		{"👍", "rod", "👍"},
		{"rod " + filler + "rod spar " + filler, "rod spar", "… " + filler[:3*8] + "[rod] [spar] " + filler[:3*30] + "…"},
	} {
		var got strings.Builder
		for _, f := range snippet(c.text, splitClauses(c.query)) {
			if f.Match {
				f.Text = "[" + f.Text + "]"
			}
			got.WriteString(f.Text)
		}
		if got.String() != c.want {
			t.Errorf("snippet for %s is %q, want %q", c.query, got.String(), c.want)
		}
	}
}
