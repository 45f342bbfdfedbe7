package score

import (
	"fmt"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/internal/output/table"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, files Files) *Reference {
	t.Helper()
	r, err := Load(files)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func rowsOf[R any](rows ...R) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}

// absent is the wanted value of a figure that must have no row.
const absent = -1

// expect checks figures that are named "task method measure basis", with
// "@step" after the measure for a point.
func expect(t *testing.T, rows []table.Metric, want map[string]float64) {
	t.Helper()
	got := map[string]float64{}
	for _, row := range rows {
		if row.Step != nil {
			row.Measure += fmt.Sprint("@", *row.Step)
		}
		got[strings.Join([]string{row.Task, row.Method, row.Measure, row.Basis}, " ")] = row.Value
	}
	for name, value := range want {
		if figure, ok := got[name]; ok != (value != absent) || ok && math.Abs(figure-value) > 1e-4 {
			t.Errorf("%s = %v (present: %v), want %v", name, figure, ok, value)
		}
	}
}

const smallForum = `{"url": "http://a.test/", "type": "entry"}
{"url": "http://a.test/b1", "type": "index", "board": 1, "page": 1}
{"url": "http://a.test/t1", "type": "thread", "thread": 1, "page": 1, "posts": [{"id": 1, "author": "ann", "date": "2020-01-02T03:04", "text": "First words here"}, {"id": 2, "author": "bo", "date": "2020-01-03", "text": "Thanks", "quotes": ["First words"]}]}
{"url": "http://a.test/t1?again", "type": "thread", "thread": 1, "page": 1, "variant": true, "posts": [{"id": 1, "text": "First words here"}, {"id": 2, "text": "Thanks"}]}
{"url": "http://a.test/t1/2", "type": "thread", "thread": 1, "page": 2, "posts": [{"id": 3, "author": "cy", "text": "On page two"}]}
{"url": "http://a.test/тема", "type": "thread", "thread": 2, "page": 1, "posts": [{"id": 4, "author": "ann", "text": "Thanks"}, {"id": 5, "author": "dee", "text": "Thanks"}]}
{"url": "http://a.test/print1", "type": "other", "echo": true}
{"url": "http://a.test/help", "type": "other"}
`

func found(path, thread string, position int32, author, text string) table.Post {
	return table.Post{Site: "a.test", PageURL: "https://www.a.test/" + path, ThreadID: thread, Position: position, Author: author, Text: text,
		PostedAt: table.Micros(time.Date(2020, 1, 3, 10, 0, 0, 0, time.UTC))}
}

func TestPostsAreMatchedOnce(t *testing.T) {
	reply := found("t1", "x", 2, "bo", "thanks!")
	reply.Quotes = []table.Quote{{Text: "First words"}}
	rows, err := load(t, Files{Truth: write(t, smallForum)}).Results(rowsOf(
		found("t1", "x", 1, "someone", "First  words here."), reply,
		found("print1", "x", 3, "cy", "On page two"),               // right, though from an echo
		found("t1?again", "x", 4, "bo", "Thanks"),                  // a second copy
		found("help", "y", 1, "", "How to log in"),                 // invented
		found("unlabelled", "z", 1, "eve", "Thanks"),               // cannot be judged
		found("%D1%82%D0%B5%D0%BC%D0%B0", "w", 1, "dee", "Thanks"), // the later of two with one text
	), rowsOf[table.Page]())
	if err != nil {
		t.Fatal(err)
	}
	expect(t, rows, map[string]float64{
		"posts threadmill precision truth": 4. / 6, "posts threadmill recall truth": 4. / 5,
		"authors threadmill accuracy truth": 3. / 4, "dates threadmill accuracy truth": 1. / 2,
		"quotes threadmill accuracy truth": 1, "threads threadmill accuracy truth": 1. / 2,
	})
}

func TestPageTypesAndOtherTools(t *testing.T) {
	page := func(path, kind string) table.Page {
		return table.Page{Site: "a.test", URL: "http://a.test/" + path, PageType: kind}
	}
	r := load(t, Files{
		Truth:       write(t, smallForum),
		Predictions: map[string]string{"oracle": write(t, smallForum)},
		Fetches:     map[string]string{"wget": write(t, "# log\nhttp://a.test/t1\nhttp://a.test/t1\nhttp://a.test/gone\nhttp://a.test/t1/2\n")},
	})
	rows, err := r.Results(rowsOf[table.Post](), rowsOf(page("", "index"), page("t1", "thread"), page("help", "thread"), page("print1", "thread")))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, rows, map[string]float64{
		"index_pages threadmill precision truth": 1, "index_pages threadmill recall truth": 1. / 2,
		"thread_pages threadmill precision truth": 1. / 2, "thread_pages threadmill recall truth": 1. / 4,
		"posts threadmill precision truth": absent, "posts threadmill recall truth": 0,
		"posts oracle f1 truth": 1, "threads oracle accuracy truth": 1, "thread_pages oracle f1 truth": 1,
		"crawl wget coverage truth": 2. / 3, "crawl wget effectiveness truth": 2. / 4, "crawl wget learn_pages truth": absent,
	})
}

func TestPrintViewsEarnAnotherCrawlerNothing(t *testing.T) {
	r := load(t, Files{Fetches: map[string]string{"wget": write(t, "http://a.test/t1\nhttp://a.test/print1\n")}})
	rows, err := r.Results(rowsOf[table.Post](), rowsOf(
		table.Page{Site: "a.test", URL: "http://a.test/t1", PageType: "thread", ThreadID: "x", PageNumber: 1},
		table.Page{Site: "a.test", URL: "http://a.test/print1", PageType: "thread", ThreadID: "x"},
	))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, rows, map[string]float64{"crawl wget coverage estimated": 1, "crawl wget effectiveness estimated": 0.5})
}

func replaysOf(t *testing.T) Replays {
	replays := Replays{Site: "a.test", Pages: load(t, Files{Truth: write(t, smallForum)}).Labels("a.test")}
	crawl := Crawl{Method: "bfs", LearnPages: 7, Missing: 2}
	for _, path := range []string{"", "help", "b1", "t1?again", "t1", "print1", "t1/2"} {
		crawl.Fetches = append(crawl.Fetches, "http://a.test/"+path)
	}
	replays.Crawls = []Crawl{crawl}
	for _, answer := range []string{"https://a.test/", "http://a.test/", "http://a.test/b1", ""} {
		replays.Entries = append(replays.Entries, EntryTrial{Method: "focus", Found: answer, Fetches: 3})
	}
	return replays
}

func TestCrawlAndEntryMeasures(t *testing.T) {
	expect(t, load(t, Files{Truth: write(t, smallForum)}).Replays(replaysOf(t)), map[string]float64{
		"crawl bfs coverage truth": 2. / 3, "crawl bfs coverage_threads truth": 1. / 2,
		"crawl bfs effectiveness truth": 2. / 7, "crawl bfs effectiveness_threads truth": 1. / 7,
		"crawl bfs effectiveness_best truth": 3. / 5, "crawl bfs useful_fetches truth": 4. / 7,
		"crawl bfs fetches truth": 7, "crawl bfs learn_pages truth": 7, "crawl bfs missing_links truth": 2,
		"crawl bfs coverage_at@3 truth": 0, "crawl bfs coverage_at@4 truth": 1. / 3, "crawl bfs coverage_at@7 truth": 2. / 3,
		"entry focus precision truth": 2. / 3, "entry focus recall truth": 2. / 4,
		"entry focus recall_sd truth": math.Sqrt(1. / 3), "entry focus fetches_per_start truth": 3,
	})
}

func TestCrawlsAreEstimatedWithoutAWholeTruth(t *testing.T) {
	sample := load(t, Files{Truth: write(t, `{"url": "http://a.test/t1", "type": "thread"}`)})
	for _, r := range []*Reference{nil, sample} {
		expect(t, r.Replays(replaysOf(t)), map[string]float64{"crawl bfs coverage estimated": 2. / 3, "crawl bfs coverage truth": absent})
	}
}

func TestTotals(t *testing.T) {
	var totals Totals
	add := func(site, basis string, fill func(*sheet)) {
		s := sheet{pattern: table.Metric{Site: site, Task: TaskCrawl, Method: Own, Basis: basis}}
		fill(&s)
		for _, row := range s.rows {
			totals.Add(row)
		}
	}
	crawl := func(coverages ...float64) func(*sheet) {
		return func(s *sheet) {
			for i, coverage := range coverages {
				s.point(10*(i+1), coverage)
			}
			s.value(Coverage, coverages[len(coverages)-1])
			s.count(Fetches, 10*len(coverages))
			s.about(TaskPosts, Own)
			s.retrieval(tally{found: len(coverages), labelled: 4, right: 1})
		}
	}
	add("a", Measured, crawl(0.6))
	add("b", Estimated, crawl(0.1))
	add("c", Measured, crawl(0.2, 0.4, 1))
	expect(t, totals.Rows(), map[string]float64{
		"crawl threadmill coverage truth": 0.8, "crawl threadmill coverage_sd truth": math.Sqrt(0.08),
		"crawl threadmill fetches truth": 40, "crawl threadmill sites truth": 2,
		"crawl threadmill coverage_at@20 truth": 0.4, "crawl threadmill coverage_at@30 truth": 0.5, "crawl threadmill coverage_at@40 truth": 0.8,
		"crawl threadmill coverage estimated": 0.1, "crawl threadmill coverage_sd estimated": absent,
		"posts threadmill precision truth": 2. / 4, "posts threadmill recall truth": 2. / 8,
	})
}

func TestLoadRefusesMistakes(t *testing.T) {
	for want, files := range map[string]Files{
		"against a truth file": {Predictions: map[string]string{"x": "p"}},
		"built-in":             {Fetches: map[string]string{"bfs": "f"}},
		`file:2: "200 /a"`:     {Fetches: map[string]string{"x": write(t, "http://a.test/\n200 /a\n")}},
		"no URLs":              {Fetches: map[string]string{"x": write(t, "\n")}},
	} {
		if _, err := Load(files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q in it", err, want)
		}
	}
}

func TestDigestFollowsContent(t *testing.T) {
	digest := func(content string) string { return load(t, Files{Truth: write(t, content)}).Digest() }
	if digest(smallForum) != digest("\n"+smallForum) || digest(smallForum) == digest(strings.Replace(smallForum, "ann", "anna", 1)) {
		t.Error("the digest must change with the labels, and only with them")
	}
}

func TestWrapperPagesStartWithPagesOfSeveralPosts(t *testing.T) {
	pages := load(t, Files{Truth: write(t, smallForum)}).WrapperPages("a.test")
	if len(pages) != 3 || pages[2].URL != "http://a.test/t1/2" {
		t.Errorf("got %+v, want three pages, and last the one with one post", pages)
	}
}
