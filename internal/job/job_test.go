package job

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/tree"
)

func TestEachPostAppearsOnceAndInOrder(t *testing.T) {
	pages := pagesOf(plainForum("http://forum.test", 20))
	o := over(t, writeWARC(t, slices.AppendSeq(slices.Clone(pages), synth.NonForum(1))))
	m := mustRun(t, o).Manifest

	want := map[string][]string{} // native ids, by the first of each thread
	threads := map[string][]string{}
	for _, page := range pages {
		for i, post := range page.Label.Posts {
			if label := page.Label; !label.Variant && !label.Echo {
				threads[string(label.Thread)] = append(threads[string(label.Thread)], fmt.Sprintf("%04d %04d %s", label.Page, i, post.ID))
			}
		}
	}
	for _, posts := range threads {
		slices.Sort(posts)
		for _, post := range posts {
			first := strings.Fields(posts[0])[2]
			want[first] = append(want[first], strings.Fields(post)[2])
		}
	}
	got, first := map[string][]string{}, ""
	for _, post := range rowsOf(t, table.Posts, o.Out) {
		if post.Position == 1 {
			first = post.NativePostID
		}
		got[first] = append(got[first], post.NativePostID)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("threads:\n got %v\nwant %v", got, want)
	}
	for _, thread := range rowsOf(t, table.Threads, o.Out) {
		if thread.Complete == nil || !*thread.Complete || !thread.HasOpening || thread.Lang != "en" {
			t.Errorf("thread %+v", thread)
		}
	}

	c := m.Counts
	if c[countResponses] != c[countResponsesNotHTML]+c[countResponsesNotOK]+c[countPages] ||
		c[countPages] != c[countPagesDismissed]+c[countPagesNoForum]+c[countPagesOnForums] || c[countForumSites] != 1 {
		t.Errorf("the counts do not add up: %v", c)
	}
	if left := filesIn(t, filepath.Join(o.Out, defaultWorkDir)); len(left) > 0 {
		t.Errorf("work is left: %v", left)
	}
}

func TestRowsDependOnlyOnThePages(t *testing.T) {
	pages := pagesOf(plainForum("http://forum.test", 8))
	for page := range synth.Scattered(synth.Options{Seed: 5}, 12) {
		pages = append(pages, page)
	}
	whole := writeWARC(t, pages)
	want := resultOf(t, over(t, whole))

	rand.New(rand.NewPCG(1, 1)).Shuffle(len(pages), reflect.Swapper(pages))
	var files []string
	for some := range slices.Chunk(pages, 40) {
		files = append(files, writeWARC(t, some))
	}
	packed := warcOf(t, slices.Values(pages))
	for name, change := range map[string]func(*Options){
		"a second run":           func(*Options) {},
		"shuffled over files":    func(o *Options) { o.Input.Args = files },
		"one worker":             func(o *Options) { o.Workers = 1 },
		"every sort on disk":     func(o *Options) { o.Memory, o.Workers = minMemory, 3 },
		"standard input":         func(o *Options) { o.Input.Args, o.Input.Stdin = []string{"-"}, bytes.NewReader(packed) },
		"compressed as a whole":  func(o *Options) { o.Input.Args = []string{writeFile(t, o.Out+".gz", asOneMember(t, packed))} },
		"work in another folder": func(o *Options) { o.Work = t.TempDir() },
	} {
		o := over(t, whole)
		change(&o)
		expectSame(t, name, resultOf(t, o), want)
	}
}

func asOneMember(t *testing.T, packed []byte) []byte {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := io.Copy(w, r); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestAPostHasOneIDAloneAndWithItsSite(t *testing.T) {
	for i, scheme := range synth.Schemes {
		options := plainForum("http://forum.test", 12)
		options.Scheme, options.Layout = scheme, synth.Layouts[i%len(synth.Layouts)]
		pages := leanPagesOf(options)
		site := over(t, writeWARC(t, pages))
		mustRun(t, site)
		ids := map[string]bool{}
		for _, post := range rowsOf(t, table.Posts, site.Out) {
			ids[post.PostID] = true
		}
		for number := 1; number <= 2; number++ {
			at := slices.IndexFunc(pages, func(p synth.Page) bool { return p.Label.Page == number && len(p.Label.Posts) > 2 })
			alone := over(t, writeWARC(t, pages[at:at+1]))
			resultOf(t, alone)
			for _, post := range rowsOf(t, table.Posts, alone.Out) {
				if !ids[post.PostID] {
					t.Errorf("%s, layout %s: post %d has another id when its page is read alone", post.PageURL, options.Layout, post.Position)
					break
				}
			}
		}
	}
}

func TestTheGateNeverDecidesAloneAboutAForum(t *testing.T) {
	pages := leanPagesOf(plainForum("http://forum.test", 20))
	file := writeWARC(t, pages)
	want := resultOf(t, over(t, file))
	one := pages[slices.IndexFunc(pages, func(p synth.Page) bool { return len(p.Label.Posts) > 2 })].URL
	for name, gate := range map[string]func(string, []byte) bool{
		"a gate that sees nothing":  func(string, []byte) bool { return false },
		"a gate that sees one page": func(url string, _ []byte) bool { return url == one },
		"a gate that panics":        func(string, []byte) bool { panic("fault") },
	} {
		o := over(t, file)
		o.gate = gate
		expectSame(t, name, resultOf(t, o), want)
	}
}

func TestSiteKeepsOneHostAndBypassesTheGate(t *testing.T) {
	pages := leanPagesOf(plainForum("http://forum.test", 3))
	o := over(t, writeWARC(t, append(leanPagesOf(plainForum("http://other.test", 3)), pages...)))
	o.Input.Sites, o.gate = []string{"https://WWW.Forum.test/index.php"}, func(string, []byte) bool { return false }
	m := mustRun(t, o).Manifest
	if m.Rows["sites"] != 1 || m.Rows["posts"] != postsIn(pages) || m.Counts[countResponsesOtherSite] == 0 {
		t.Errorf("rows %v, counts %v", m.Rows, m.Counts)
	}
}

func TestAPanicCostsOnePage(t *testing.T) {
	pages := leanPagesOf(plainForum("http://forum.test", 8))
	bad := pages[slices.IndexFunc(pages, func(p synth.Page) bool { return len(p.Label.Posts) > 0 })]
	o := over(t, writeWARC(t, pages))
	o.learner = func(sample []*tree.Page) fit.Result {
		if slices.ContainsFunc(sample, func(p *tree.Page) bool { return p.URL == bad.URL }) {
			panic("fault")
		}
		return fit.Study(sample)
	}
	o.pageReader = func(site *observe.Site, p *tree.Page, known *post.Result) observe.Observation {
		if p.URL == bad.URL {
			panic("fault")
		}
		return site.Observe(p, known)
	}
	result := mustRun(t, o)
	if got, want := result.Manifest.Rows["posts"], postsIn(pages)-int64(len(bad.Label.Posts)); got != want || result.Errors != 2 {
		t.Errorf("%d posts and %d errors, want %d and 2", got, result.Errors, want)
	}
	for _, e := range rowsOf(t, table.Errors, o.Out) {
		if e.URL != bad.URL || e.WARCOffset == nil || !strings.Contains(e.Message, "fault") {
			t.Errorf("error %+v", e)
		}
	}
}

func TestASmallSiteIsParsedOnce(t *testing.T) {
	o := over(t, writeWARC(t, leanPagesOf(plainForum("http://forum.test", 3))))
	var learned []*tree.Page
	var parsedAgain atomic.Int64
	o.learner = func(sample []*tree.Page) fit.Result {
		learned = slices.Clone(sample)
		return fit.Study(sample)
	}
	o.pageReader = func(site *observe.Site, p *tree.Page, known *post.Result) observe.Observation {
		if !slices.Contains(learned, p) {
			parsedAgain.Add(1)
		}
		return site.Observe(p, known)
	}
	if resultOf(t, o); parsedAgain.Load() > 0 {
		t.Errorf("%d pages were parsed again", parsedAgain.Load())
	}
}

func TestKeptPagesGiveTheRowsOfOneRunOverBothCrawls(t *testing.T) {
	options := plainForum("http://forum.test", 10)
	first := writeWARC(t, slices.AppendSeq(pagesOf(options), synth.NonForum(1)))
	options.Later = true
	second := writeWARC(t, leanPagesOf(options))
	want := resultOf(t, over(t, first, second))

	v1 := over(t, first)
	mustRun(t, v1)
	if _, err := Run(t.Context(), over(t, v1.Out, second)); err == nil || !strings.Contains(err.Error(), "without --keep-pages") {
		t.Errorf("a folder without kept pages as an input: %v", err)
	}
	v1.KeepPages, v1.Overwrite = true, true
	mustRun(t, v1)
	if err := os.Remove(first); err != nil {
		t.Fatal(err)
	}
	expectSame(t, "v1 and the second crawl", resultOf(t, over(t, v1.Out, second)), want)
}

func TestSavedModelsReplaceLearning(t *testing.T) {
	file := writeWARC(t, leanPagesOf(plainForum("http://forum.test", 8)))
	learned := over(t, file)
	want := resultOf(t, learned)
	model := rowsOf(t, table.Sites, learned.Out)[0].Model

	o := over(t, file)
	o.Models = filepath.Dir(writeFile(t, filepath.Join(t.TempDir(), "forum.json"), []byte(model)))
	o.learner = func([]*tree.Page) fit.Result { return fit.Result{} }
	expectSame(t, "with the saved model", resultOf(t, o), want)

	writeFile(t, filepath.Join(o.Models, "forum.json"), []byte(strings.Replace(model, `"version": 1`, `"version": 1, "engine": "mine"`, 1)))
	if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "other options (--models)") {
		t.Errorf("after an edit: %v", err)
	}
	writeFile(t, filepath.Join(o.Models, "copy.json"), []byte(model))
	if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "already a model") {
		t.Errorf("with two models of one forum: %v", err)
	}
}

func TestNoForumsGiveEmptyTables(t *testing.T) {
	articles := slices.Collect(synth.NonForum(2))
	for _, file := range []string{writeWARC(t, articles), writeFile(t, filepath.Join(t.TempDir(), "empty.warc"), nil), t.TempDir()} {
		o := over(t, file)
		if result := mustRun(t, o); !result.Manifest.Complete || result.Errors > 0 {
			t.Errorf("%s: %+v", file, result.Manifest)
		}
		for _, name := range table.Names() {
			if parts, err := table.Parts(o.Out, name); len(parts) != 1 {
				t.Errorf("%s: table %s has parts %v, %v", file, name, parts, err)
			}
		}
		if rows := len(rowsOf(t, table.Posts, o.Out)) + len(rowsOf(t, table.Pages, o.Out)); rows > 0 {
			t.Errorf("%s: %d rows", file, rows)
		}
	}
	o := over(t, writeWARC(t, articles))
	o.AllPages = true
	if m := mustRun(t, o).Manifest; m.Rows["pages"] != int64(len(articles)) || m.Rows["sites"] > 0 {
		t.Errorf("with all pages of %d: %v", len(articles), m.Rows)
	}
}

func TestBadInputsCostOnlyThemselves(t *testing.T) {
	pages := leanPagesOf(plainForum("http://forum.test", 4))
	dir := t.TempDir()
	other := warcOf(t, synth.NonForum(1))
	o := over(t, writeWARC(t, pages), filepath.Join(dir, "missing.warc"),
		writeFile(t, filepath.Join(dir, "noise.warc"), bytes.Repeat([]byte{0xfe, 1, 0}, 99)),
		writeFile(t, filepath.Join(dir, "cut.warc.gz"), other[:len(other)/2]))
	if got := mustRun(t, o).Manifest.Rows["posts"]; got != postsIn(pages) {
		t.Errorf("%d posts of %d", got, postsIn(pages))
	}
	var got []string
	for _, e := range rowsOf(t, table.Errors, o.Out) {
		got = append(got, fmt.Sprint(filepath.Base(e.WARCFile), " ", e.Stage, " ", e.WARCOffset != nil))
	}
	slices.Sort(got)
	if want := []string{"cut.warc.gz scan true", "missing.warc input false", "noise.warc input false"}; !slices.Equal(got, want) {
		t.Errorf("errors %q, want %q", got, want)
	}
}

func TestALargeFileIsSharedAmongWorkers(t *testing.T) {
	// Random bytes make the file large without making it slow to read.
	noise := make([]byte, minUnitBytes/20)
	var pages []synth.Page
	for i := range 64 {
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(noise) // never fails
		pages = append(pages, synth.Page{URL: fmt.Sprintf("http://s%d.test/", i), Status: 200, HTML: "<html>" + string(noise)})
	}
	o := over(t, writeWARC(t, pages))
	o.Stage, o.AllPages = Scan, true
	mustRun(t, o)
	if spills := filesIn(t, filepath.Join(o.Out, defaultWorkDir, scanDir)); len(spills) != 1 || !strings.HasPrefix(spills[0], "0-1-7-") { // a bundle of three
		t.Errorf("spill files: %v", spills)
	}
	o.Stage = AllStages
	if m := mustRun(t, o).Manifest; m.Rows["pages"] != 64 || m.Rows["errors"] > 0 {
		t.Errorf("rows: %v", m.Rows)
	}
}

func TestAnInputThatVanishesAfterTheScanIsReported(t *testing.T) {
	file := writeWARC(t, leanPagesOf(plainForum("http://forum.test", 20)))
	o := over(t, file)
	o.gate = func(string, []byte) bool { return false }
	o.Progress = func(p Progress) {
		if p.Stage == Extract {
			os.Remove(file)
		}
	}
	if mustRun(t, o).Errors == 0 || rowsOf(t, table.Errors, o.Out)[0].WARCFile != file {
		t.Error("the pages that could not be read again are not in errors")
	}
}
