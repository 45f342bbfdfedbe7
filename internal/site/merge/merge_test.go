package merge

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// rows holds what a merge emitted.
type rows struct {
	posts   []table.Post
	threads []table.Thread
	boards  []table.Board
	flips   []table.Flip
	pages   []table.Page
	links   []table.Link
	sites   []table.Site
}

func (r *rows) emit(row any) error {
	switch row := row.(type) {
	case *table.Post:
		r.posts = append(r.posts, *row)
	case *table.Thread:
		r.threads = append(r.threads, *row)
	case *table.Board:
		r.boards = append(r.boards, *row)
	case *table.Flip:
		r.flips = append(r.flips, *row)
	case *table.Page:
		r.pages = append(r.pages, *row)
	case *table.Link:
		r.links = append(r.links, *row)
	case *table.Site:
		r.sites = append(r.sites, *row)
	default:
		return fmt.Errorf("unexpected row %+v", row)
	}
	return nil
}

func mergeAll(tb testing.TB, pages ...*fact.Fact) *rows {
	tb.Helper()
	facts := Facts{Sorter: extsort.New(tb.Context(), 1<<30, tb.TempDir())}
	defer facts.Sorter.Close()
	for _, page := range pages {
		if err := facts.Add(page); err != nil {
			tb.Fatal(err)
		}
	}
	out := new(rows)
	site := Site{
		Name: "f.test", Models: []forum.Model{{BasePath: "/"}}, Emit: out.emit, Counts: map[string]int64{},
		Status: func(url string) (int, error) { return map[string]int{"http://f.test/gone": 404}[url], nil },
	}
	if err := site.Run(facts.Sorter.Sorted()); err != nil {
		tb.Fatal(err)
	}
	return out
}

// parseThreadPage reads a file of a case in testdata. Its name is the page's
// path and then settings; each line is "id | author | date | text | settings".
func parseThreadPage(t *testing.T, file txtar.File) *fact.Fact {
	path, settings, _ := strings.Cut(file.Name, " ")
	seen := &fact.Fact{Source: fact.Source{URL: "http://f.test/" + path, Status: 200, CapturedAt: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)}}
	seen.Page = forum.Page{Type: forum.ThreadPage, CanonicalURL: seen.URL, Thread: &forum.Thread{ID: "t"}}
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		n, _ := strconv.Atoi(value)
		switch name {
		case "page":
			seen.Number = n
		case "of":
			seen.Flip = &forum.Flip{Pages: n, HasNext: seen.Number < n}
		case "next":
			seen.Flip = &forum.Flip{HasNext: true}
		case "replies":
			seen.Thread.Replies = &n
		case "day":
			seen.CapturedAt = seen.CapturedAt.AddDate(0, 0, n)
		case "same-as":
			seen.CanonicalURL = "http://f.test/" + value
		case "echo":
			seen.Echo = true
		case "cut":
			seen.Truncated = true
		default:
			t.Fatalf("unknown setting %q", setting)
		}
	}
	for line := range strings.Lines(string(file.Data)) {
		seen.Posts = append(seen.Posts, parsePost(line))
	}
	return seen
}

func parsePost(line string) forum.Post {
	fields := strings.Split(line, "|")
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	post := forum.Post{NativeID: fields[0], Author: fields[1], PostedAtText: fields[2], Text: fields[3]}
	for layout, precision := range map[string]string{"2006-01-02": "day", "2006-01-02 15:04": "minute", "~2006-01": "month"} {
		if at, err := time.Parse(layout, fields[2]); err == nil {
			post.PostedAt = &forum.Date{Time: at, Precision: precision, Relative: layout[0] == '~'}
		}
	}
	for _, setting := range fields[4:] {
		name, value, _ := strings.Cut(setting, "=")
		switch name {
		case "opening":
			post.Opening = true
		case "cut":
			post.Truncated = true
		case "under":
			post.NestedIn, _ = strconv.Atoi(value)
		case "answers":
			post.ReplyToNativeID = value
		case "quote":
			parts := strings.SplitN(value, ":", 3)
			post.Quotes = append(post.Quotes, forum.Quote{NativeID: parts[0], Author: parts[1], Text: parts[2]})
		}
	}
	return post
}

func describeThread(out *rows) string {
	place := map[string]string{"": "?"}
	for _, p := range out.posts {
		place[p.PostID] = fmt.Sprint(p.Position)
	}
	var b strings.Builder
	for _, p := range out.posts {
		fmt.Fprintf(&b, "%s. %s, %s, from %s: %s", place[p.PostID], p.Author, p.PostedAtText, strings.TrimPrefix(p.PageURL, "http://f.test/"), p.Text)
		for _, quote := range p.Quotes {
			fmt.Fprintf(&b, " (quotes %s)", place[quote.PostID])
		}
		if p.ReplyTo != "" {
			fmt.Fprintf(&b, " (answers %s)", place[p.ReplyTo])
		}
		if p.Truncated {
			b.WriteString(" (cut)")
		}
		b.WriteByte('\n')
	}
	thread, complete := out.threads[0], "NULL"
	if thread.Complete != nil {
		complete = fmt.Sprint(*thread.Complete)
	}
	fmt.Fprintf(&b, "opening %v, pages %d of %d, complete %s\n", thread.HasOpening, thread.PagesFound, thread.PagesListed, complete)
	return b.String()
}

func TestThreads(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases in testdata")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			last := len(archive.Files) - 1
			var pages []*fact.Fact
			for _, file := range archive.Files[:last] {
				pages = append(pages, parseThreadPage(t, file))
			}
			out := mergeAll(t, pages...)
			if got, want := describeThread(out), string(archive.Files[last].Data); got != want {
				t.Errorf("got:\n%swant:\n%s", got, want)
			}
			twice := slices.Concat(pages, pages)
			rand.New(rand.NewPCG(1, 1)).Shuffle(len(twice), reflect.Swapper(twice))
			if again := mergeAll(t, twice...); !reflect.DeepEqual(again.posts, out.posts) {
				t.Errorf("with every page twice, shuffled:\n%s", describeThread(again))
			}
		})
	}
}

func TestPostIDs(t *testing.T) {
	id := func(lines string) string {
		return mergeAll(t, parseThreadPage(t, txtar.File{Name: "t page=1", Data: []byte(lines)})).posts[0].PostID
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"7|ann|2020-01-01|first", "7|renamed|2020-01-02|edited", true},
		{"|ann|2020-04-03 10:00|first", "|ann|2020-04-03 10:00|edited", true},
		{"|ann|2020-04-03 10:00|day order settled", "|ann|03/04/2020 10:00|or not", true},
		{"|ann|~2020-04|words", "|ann|~2020-05|Words!", true},
		{"|ann|~2020-04|words", "|ann|~2020-04|other words", false},
		{"|ann|2020-04-03|one\n|ann|2020-04-03|two", "|ann|2020-04-03|two\n|ann|2020-04-03|one", false},
		{"|ann|2020-04-03|words", "|bo|2020-04-03|words", false},
	} {
		if same := id(c.a) == id(c.b); same != c.same {
			t.Errorf("%q and %q share an id: %v", c.a, c.b, same)
		}
	}
	// Users join tables of different releases on these.
	if got := id("7|ann||") + " " + id("|ann|2020-04-03 10:00|"); got != "d813f2bf3e2819eb9d4c7673 c03772b63b00385e4f75541d" {
		t.Errorf("the ids have changed, to %s", got)
	}
}

func TestIndexPagesGiveBoardsFlipsAndLinks(t *testing.T) {
	index := func(url string, number, day int) *fact.Fact {
		return &fact.Fact{
			Source: fact.Source{URL: url, Status: 200, CapturedAt: time.Unix(int64(day)*86400, 0)},
			Page: forum.Page{
				Type: forum.IndexPage, CanonicalURL: "http://f.test/b" + fmt.Sprint(number), Number: number,
				Board:   &forum.Board{ID: "b", Name: "Bikes, page " + fmt.Sprint(number)},
				Flip:    &forum.Flip{Multi: true, Pages: 3, HasNext: true},
				Threads: []forum.Thread{{ID: "t", BoardID: "b", Title: "Chains", Replies: &day}, {ID: "u", BoardID: "b"}},
				Links:   []forum.Link{{URL: "http://f.test/gone", Internal: true, Kind: forum.OtherLink}},
			},
		}
	}
	entry := &fact.Fact{Source: fact.Source{URL: "http://f.test/"}, Page: forum.Page{Type: forum.EntryPage, Boards: []forum.Board{{ID: "b", Name: "Bikes", Threads: new(2)}}}}
	thread := parseThreadPage(t, txtar.File{Name: "t page=1", Data: []byte("1|ann||hello")})
	out := mergeAll(t, index("http://f.test/b1?sid=1", 1, 5), index("http://f.test/b1", 1, 1), index("http://f.test/b2", 2, 1), entry, thread)

	check := func(what string, got, want any) {
		t.Helper()
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
		}
	}
	check("boards", out.boards, []table.Board{{BoardID: "b", Site: "f.test", BasePath: "/", Name: "Bikes", ThreadsListed: new(int64(2)), ThreadsFound: 1}})
	check("flips", out.flips, []table.Flip{{Site: "f.test", BoardID: "b", Name: "Bikes", Kind: "multi", PagesListed: 3, PagesFound: 2}})
	check("latest count of replies", *out.threads[0].RepliesListed, int64(5))
	check("listed only", out.threads[1], table.Thread{ThreadID: "u", Site: "f.test", BoardID: "b", Complete: new(false), BasePath: "/", OptOut: new(false)})
	check("duplicate", [2]string{out.pages[2].URL, out.pages[2].DuplicateOf}, [2]string{"http://f.test/b1?sid=1", "http://f.test/b1"})
	check("links, but not the duplicate's", len(out.links), 2)
	check("link status", out.links[0].HTTPStatus, int32(404))
	check("site totals", [3]int64{out.sites[0].Pages, out.sites[0].Threads, out.sites[0].Posts}, [3]int64{5, 1, 1})
}

// BenchmarkLongThread is the worst case for matching: one author, no ids, a
// quote in every post, and every page captured twice. The time for each page
// should not grow with their number.
func BenchmarkLongThread(b *testing.B) {
	for _, size := range []int{100, 1000} {
		var pages []*fact.Fact
		for number := 1; number <= size; number++ {
			page := &fact.Fact{Source: fact.Source{URL: fmt.Sprint("http://f.test/", number)}}
			page.Page = forum.Page{Type: forum.ThreadPage, CanonicalURL: page.URL, Number: number, Thread: &forum.Thread{ID: "t"}}
			for i := number * 20; i < (number+1)*20; i++ {
				page.Posts = append(page.Posts, forum.Post{
					Author: "ann", Text: fmt.Sprint(i, " is the number that we have now counted up to"),
					PostedAt: &forum.Date{Time: time.Unix(int64(i)*3600, 0), Precision: "day"},
					Quotes:   []forum.Quote{{Text: fmt.Sprint(i-1, " is the number that we")}},
				})
			}
			pages = append(pages, page, page)
		}
		b.Run(fmt.Sprint("pages=", size), func(b *testing.B) {
			for b.Loop() {
				if n := len(mergeAll(b, pages...).posts); n != 20*size {
					b.Fatalf("%d posts", n)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/page")
		})
	}
}

func TestSharedListsGiveTheSameRows(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar") // fails only on a bad pattern
	if len(paths) == 0 {
		t.Fatal("no cases in testdata")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var plain, named []*fact.Fact
		for _, file := range archive.Files[:len(archive.Files)-1] {
			for _, view := range []string{"", "&a", "&b"} {
				page := parseThreadPage(t, file)
				page.URL += view
				twin := *page
				twin.List = fact.ListID(fact.AppendList(nil, page.Posts))
				plain, named = append(plain, page), append(named, &twin)
			}
		}
		if got, want := mergeAll(t, named...), mergeAll(t, plain...); len(want.posts) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", path, got.posts, want.posts)
		}
	}
}
