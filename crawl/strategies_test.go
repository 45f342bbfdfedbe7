package crawl

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/measure/truth"
)

// A fixture is the archive of a generated forum, with its truth.
type fixture struct {
	Archive
	entry   string
	labels  map[string]truth.Label
	threads []string // the URL of each thread page
}

// newFixture passes each page through edit, if that is given.
func newFixture(options synth.Options, edit func(*synth.Page)) *fixture {
	site := synth.New(options)
	f := &fixture{entry: site.EntryURL(), labels: map[string]truth.Label{}}
	for page := range site.Pages() {
		if edit != nil {
			edit(&page)
		}
		f.Add(PageOf(&archive.Response{
			URL: page.URL, Status: page.Status, Location: page.Location, CapturedAt: page.CapturedAt,
			HTML: page.HTML != "", ContentType: "text/html; charset=utf-8", Body: []byte(page.HTML),
		}))
		if f.labels[page.URL] = page.Label; page.Label.Type == "thread" && !page.Label.Variant && !page.Label.Echo {
			f.threads = append(f.threads, page.URL)
		}
	}
	return f
}

// score returns the share of the thread pages that were fetched, and the number
// of fetches that were no new entry, index or thread page.
func (f *fixture) score(fetches []string) (coverage float64, wasted int) {
	name := func(l truth.Label) string { return fmt.Sprint(l.Type, " ", l.Board, " ", l.Thread, " ", l.Page) }
	seen := map[string]bool{}
	for _, url := range fetches {
		if label := f.labels[url]; label.Type == "" || label.Type == "other" || label.Echo || seen[name(label)] {
			wasted++
		} else {
			seen[name(label)] = true
		}
	}
	found := 0
	for _, url := range f.threads {
		if seen[name(f.labels[url])] {
			found++
		}
	}
	return float64(found) / float64(len(f.threads)), wasted
}

func (f *fixture) run(t testing.TB, strategy Strategy, options Options) Result {
	t.Helper()
	result, err := Run(t.Context(), strategy, f, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestThreadmillFromAnyPage(t *testing.T) {
	wasteful := map[string]int{}
	for i, scheme := range synth.Schemes {
		f := newFixture(synth.Options{Seed: uint64(10 + i), Scheme: scheme}, nil)
		for _, start := range []string{f.threads[len(f.threads)-1], home(f.entry)} {
			result := f.run(t, Threadmill{}, Options{Start: start})
			coverage, wasted := f.score(result.Fetches)
			if coverage < 1 || wasted+len(result.Samples) > 60 {
				t.Errorf("%s from %s: coverage %.2f, %d wasted, %d samples", scheme, start, coverage, wasted, len(result.Samples))
			}
			if wasted > 0 {
				wasteful[scheme] = wasted
			}
		}
	}
	if len(wasteful) > 1 {
		t.Errorf("the regexes matched useless pages in more than one scheme: %v", wasteful)
	}
}

func TestBaselines(t *testing.T) {
	f := newFixture(synth.Options{Seed: 3, Scheme: "offset", Pager: "numbers", LinkStyle: "href"}, nil)
	all := f.run(t, BFS{}, Options{Start: f.entry})
	for _, c := range []struct {
		strategy Strategy
		// mostFetches is a share of what BFS needs.
		leastCoverage, mostFetches float64
	}{{BFS{}, 1, 1}, {Keyword{}, 1, 1}, {BFC{}, 0.9, 0.3}, {FoCUS{}, 0.9, 0.3}, {IRobot{}, 0.9, 0.7}} {
		result := f.run(t, c.strategy, Options{Start: f.entry})
		if coverage, _ := f.score(result.Fetches); coverage < c.leastCoverage || float64(len(result.Fetches)) > c.mostFetches*float64(len(all.Fetches)) {
			t.Errorf("%T: coverage %.2f with %d fetches, where BFS makes %d", c.strategy, coverage, len(result.Fetches), len(all.Fetches))
		}
		if again := f.run(t, c.strategy, Options{Start: f.entry}); !reflect.DeepEqual(result, again) {
			t.Errorf("%T: two replays differ", c.strategy)
		}
	}
}

func TestEveryLearnerKeepsToTheBudget(t *testing.T) {
	f := newFixture(synth.Options{Seed: 3}, nil)
	for _, strategy := range []Strategy{Threadmill{}, FoCUS{}, IRobot{}, BFC{}} {
		for _, budget := range []int{1, 4} {
			if result := f.run(t, strategy, Options{Start: f.entry, LearnPages: budget}); len(result.Samples) != budget {
				t.Errorf("%T: %d samples on a budget of %d", strategy, len(result.Samples), budget)
			}
		}
	}
}

func TestFindersReachTheEntry(t *testing.T) {
	f := newFixture(synth.Options{Seed: 4, Scheme: "slug"}, nil)
	for _, finder := range []EntryFinder{Threadmill{}, FoCUS{}} {
		for _, start := range spread(f.threads, 3) {
			if got, _, err := FindEntry(t.Context(), finder, f, Options{Start: start}); got != f.entry || err != nil {
				t.Errorf("%T from %s: %q, %v", finder, start, got, err)
			}
		}
	}
}

// The model is given, so that no sample can have seen what it leaves out.
func TestThreadmillChecksItsModel(t *testing.T) {
	options := synth.Options{Seed: 5, Scheme: "query", Layout: "divs", Pager: "numbers", LinkStyle: "href"}
	const host = `https?://[^/]+/`
	board, thread := []string{host + `board\.php\?id=\d+`}, []string{host + `topic\.php\?id=\d+`}
	flip := []string{host + `(?:board|topic)\.php\?id=\d+&page=\d+`}
	for name, urls := range map[string]forum.URLs{
		"no flips":         {Index: board, Thread: thread},
		"one board":        {Index: []string{host + `board\.php\?id=2`}, Thread: thread, Flip: flip},
		"no threads":       {Index: board, Flip: flip},
		"too much matched": {Index: board, Thread: []string{host + `(?:topic|user)\.php.*`}, Flip: flip},
	} {
		f := newFixture(options, nil)
		urls.Entry = f.entry
		result := f.run(t, Threadmill{Models: []forum.Model{{Version: forum.ModelVersion, BasePath: "/", URLs: urls}}}, Options{Start: f.entry})
		if coverage, wasted := f.score(result.Fetches); coverage < 1 || wasted > 70 {
			t.Errorf("%s: coverage %.2f, %d wasted", name, coverage, wasted)
		}
	}
}

// The last long thread names its pages in a way of its own.
func TestThreadmillFindsARarePagination(t *testing.T) {
	options := synth.Options{Seed: 5, Threads: 80, Scheme: "query", Layout: "divs", Pager: "next", LinkStyle: "href"}
	var id string
	plain := newFixture(options, nil)
	for _, url := range plain.threads {
		if plain.labels[url].Page == 2 {
			id = string(plain.labels[url].Thread)
		}
	}
	rename := strings.NewReplacer("topic.php?id="+id+"&page=", "more/"+id+"/", "topic.php?id="+id+"&amp;page=", "more/"+id+"/",
		"<head>", `<head><base href="/">`)
	f := newFixture(options, func(page *synth.Page) { page.URL, page.HTML = rename.Replace(page.URL), rename.Replace(page.HTML) })
	result := f.run(t, Threadmill{}, Options{Start: f.entry})
	if coverage, wasted := f.score(result.Fetches); coverage < 1 || wasted > 5 || !strings.Contains(strings.Join(result.Fetches, " "), "/more/") {
		t.Errorf("coverage %.2f, %d wasted", coverage, wasted)
	}
}

// BenchmarkReplay gives the time for each archived page of the strategies that
// "run" replays, beside that of parsing the page.
func BenchmarkReplay(b *testing.B) {
	f := newFixture(synth.Options{Seed: 1, Threads: 300, Scheme: "query"}, nil)
	study := newStudy(newSession(b.Context(), f, Options{Start: f.entry}))
	if err := study.begin(nil); err != nil {
		b.Fatal(err)
	}
	parseAll := script(func(s *Session) error {
		for url := range f.labels {
			if page, err := sampleParsed(s, url); err != nil {
				return err
			} else if page != nil {
				page.Links()
				page.Release()
			}
		}
		return nil
	})
	for _, c := range []struct {
		name     string
		strategy Strategy
	}{{"parse", parseAll}, {"itf", ITF{study.models[0].URLs}}, {"bfs", BFS{}}, {"focus", FoCUS{}}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				f.run(b, c.strategy, Options{Start: f.entry})
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(f.labels)), "µs/page")
		})
	}
}
