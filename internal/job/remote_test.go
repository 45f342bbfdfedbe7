package job_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/disk/store/storetest"
	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/fetch/fetchtest"
	"github.com/threadmill/threadmill/internal/scan/input"
)

const (
	mayCrawl, juneCrawl = "CC-MAIN-2024-22", "CC-MAIN-2024-26"
	crawledSite         = "forum.test"
	filesInCrawl        = 3
)

// A mirror has crawls of one forum on a server, and the same files in dir.
type mirror struct {
	*fetchtest.Server
	dir string
}

func newMirror(t *testing.T) *mirror {
	m := &mirror{fetchtest.NewServer(t), t.TempDir()}
	for _, crawl := range []string{mayCrawl, juneCrawl} {
		forum := synth.New(synth.Options{Seed: 1, Threads: 12, Origin: "http://" + crawledSite, Lean: true, Later: crawl == juneCrawl})
		var files [filesInCrawl]bytes.Buffer
		var index []fetchtest.Capture
		for page := range forum.Pages() {
			n := len(index) % filesInCrawl
			offset, capture := files[n].Len(), page.Capture()
			capture.RequestHeader = nil
			failOn(t, archive.NewWriter(&files[n]).Write(capture))
			index = append(index, fetchtest.Capture{
				URL: page.URL, MIME: "text/html", Status: page.Status, Filename: crawlFile(crawl, n), Offset: offset, Length: files[n].Len() - offset,
			})
		}
		var list bytes.Buffer
		for n := range files {
			m.Put(crawlFile(crawl, n), files[n].Bytes())
			failOn(t, store.WriteFile(store.Local(m.dir), crawlFile(crawl, n), files[n].Bytes()))
			fmt.Fprintln(&list, crawlFile(crawl, n))
		}
		m.Put("crawl-data/"+crawl+"/warc.paths.gz", list.Bytes())
		m.PutIndex(crawl, index)
	}
	return m
}

func crawlFile(crawl string, n int) string {
	return fmt.Sprintf("crawl-data/%s/segments/1.0/warc/%d.warc.gz", crawl, n)
}

// remote gives the options of a job over one of the mirror's crawls.
func (m *mirror) remote(t *testing.T, crawl string) job.Options {
	return job.Options{Out: t.TempDir(), Input: input.Spec{Crawls: []string{crawl}, BaseURL: m.URL, IndexURL: m.URL, Network: fetchtest.Quick()}}
}

// local runs a job over the local copy of a crawl, or of all for "", and returns its folder.
func (m *mirror) local(t *testing.T, crawl string) string {
	o := job.Options{Out: t.TempDir(), Input: input.Spec{Args: []string{filepath.Join(m.dir, "crawl-data", crawl)}}}
	if runClean(t, o).Manifest.Rows[table.Posts.Name] == 0 {
		t.Fatal("the local run found no posts")
	}
	return o.Out
}

// archivesAskedFor gives the archives requested since the last call.
func (m *mirror) archivesAskedFor() (names []string) {
	requests, _ := m.Take()
	for _, r := range requests {
		if strings.HasSuffix(r.Name, ".warc.gz") {
			names = append(names, r.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// failFile has every request for one file meet a fault.
func (m *mirror) failFile(name string, fault fetchtest.Fault) {
	m.Fail(func(r fetchtest.Request) fetchtest.Fault {
		if r.Name == name {
			return fault
		}
		return nil
	})
}

var waysToReadACrawl = map[string][]string{"whole files": nil, "by the index": {crawledSite}}

func TestRemoteRowsEqualLocalOnesDespiteFaults(t *testing.T) {
	for name, sites := range waysToReadACrawl {
		t.Run(name, func(t *testing.T) {
			m := newMirror(t)
			m.Fail(func(r fetchtest.Request) fetchtest.Fault {
				return map[int]fetchtest.Fault{1: fetchtest.Status(503), 2: fetchtest.Cut, 3: fetchtest.Status(429)}[r.Try]
			})
			o := m.remote(t, mayCrawl)
			o.Input.Sites = sites
			runClean(t, o)
			wantSameRows(t, o.Out, m.local(t, mayCrawl))
		})
	}
}

func TestNextRunRepeatsOnlyTheFailedFetch(t *testing.T) {
	dyingHalfway := func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		if r.Header.Get("Range") == "" {
			fetchtest.Cut(w, r, next)
		}
		w.WriteHeader(http.StatusBadGateway)
	}
	for name, fault := range map[string]fetchtest.Fault{"missing": fetchtest.Status(404), "busy": fetchtest.Status(503), "dying halfway": dyingHalfway} {
		t.Run(name, func(t *testing.T) {
			m, failing := newMirror(t), crawlFile(mayCrawl, 1)
			m.failFile(failing, fault)
			o := m.remote(t, mayCrawl)
			result, err := job.Run(t.Context(), o)
			failOn(t, err)
			lost := decodedRows(t, o.Out)[table.Errors.Name]
			if len(lost) != 1 || !strings.Contains(lost[0], failing) || result.Manifest.Complete || result.Manifest.Rows[table.Posts.Name] == 0 {
				t.Errorf("errors %q, manifest %+v", lost, result.Manifest)
			}

			m.Fail(nil)
			m.Take()
			runClean(t, o)
			wantSameRows(t, o.Out, m.local(t, mayCrawl))
			requests, _ := m.Take()
			for _, r := range requests {
				// Ranges are the pages that the gate passed over.
				if r.Name != failing && r.Range == "" && strings.HasSuffix(r.Name, ".warc.gz") {
					t.Errorf("%s was fetched again", r.Name)
				}
			}
			if !runClean(t, o).AlreadyDone || len(m.archivesAskedFor()) > 0 {
				t.Error("a third run found work to do")
			}
		})
	}
}

func TestBlockedRunStopsAndResumes(t *testing.T) {
	for name, sites := range waysToReadACrawl {
		t.Run(name, func(t *testing.T) {
			m := newMirror(t)
			m.failFile(crawlFile(mayCrawl, 2), fetchtest.Status(http.StatusForbidden))
			o := m.remote(t, mayCrawl)
			o.Input.Sites = sites
			if _, err := job.Run(t.Context(), o); !errors.Is(err, fetch.ErrBlocked) {
				t.Fatalf("error: %v", err)
			}
			m.Fail(nil)
			runClean(t, o)
			wantSameRows(t, o.Out, m.local(t, mayCrawl))
		})
	}
}

func TestKeptPagesSpareFetchingTheOldCrawl(t *testing.T) {
	m := newMirror(t)
	may, june := m.remote(t, mayCrawl), m.remote(t, juneCrawl)
	may.KeepPages, june.Input.Args = true, []string{may.Out}
	runClean(t, may)
	m.Take()
	runClean(t, june)
	if asked := m.archivesAskedFor(); strings.Contains(strings.Join(asked, " "), mayCrawl) {
		t.Errorf("asked for %q", asked)
	}
	wantSameRows(t, june.Out, m.local(t, ""))
}

func TestShardsShareS3(t *testing.T) {
	m, bucket := newMirror(t), storetest.StartS3(t)
	folder, err := store.Open(t.Context(), bucket)
	failOn(t, err)
	for n := range filesInCrawl {
		data, err := os.ReadFile(filepath.Join(m.dir, crawlFile(mayCrawl, n)))
		failOn(t, errors.Join(err, store.WriteFile(folder, crawlFile(mayCrawl, n), data)))
	}
	o := job.Options{Out: bucket + "/out", Work: bucket + "/work", KeepPages: true, Input: input.Spec{Args: []string{bucket + "/crawl-data"}}}
	for _, stage := range []job.Stage{job.Scan, job.Extract} {
		var shards errgroup.Group
		for i := range 2 {
			shard := o
			shard.Stage, shard.Shard = stage, job.Shard{Index: i, Count: 2}
			shards.Go(func() error {
				_, err := job.Run(t.Context(), shard)
				return err
			})
		}
		failOn(t, shards.Wait())
	}
	o.Stage = job.Report
	runClean(t, o)
	wantSameRows(t, o.Out, m.local(t, mayCrawl))
	if left, err := folder.List("work"); len(left) > 0 || err != nil {
		t.Errorf("the work folder has %v, %v", left, err)
	}

	june := m.remote(t, juneCrawl)
	june.Out, june.Input.Args = bucket+"/june", []string{o.Out}
	runClean(t, june)
	wantSameRows(t, june.Out, m.local(t, ""))
}

// runClean runs a job that must lose nothing.
func runClean(t *testing.T, o job.Options) *job.Result {
	t.Helper()
	result, err := job.Run(t.Context(), o)
	failOn(t, err)
	if result.Errors > 0 {
		t.Fatalf("errors: %q", decodedRows(t, o.Out)[table.Errors.Name])
	}
	return result
}

func wantSameRows(t *testing.T, gotFolder, wantFolder string) {
	t.Helper()
	got, want := decodedRows(t, gotFolder, "warc_file", "warc_offset"), decodedRows(t, wantFolder, "warc_file", "warc_offset")
	for _, name := range table.Names() {
		if !slices.Equal(got[name], want[name]) {
			t.Errorf("%s differs: %d rows, want %d", name, len(got[name]), len(want[name]))
		}
	}
}

// decodedRows gives each table's rows as sorted lines of text, without some columns.
func decodedRows(t *testing.T, location string, without ...string) map[string][]string {
	t.Helper()
	folder, err := store.Open(t.Context(), location)
	failOn(t, err)
	files, err := folder.List("")
	failOn(t, err)
	tables := map[string][]string{}
	for _, file := range files {
		if name := path.Dir(file.Name); strings.HasSuffix(file.Name, table.PartSuffix) {
			data, err := store.ReadFile(folder, file.Name)
			failOn(t, err)
			tables[name] = append(tables[name], decodePart(data, without)...)
			slices.Sort(tables[name])
		}
	}
	return tables
}

func decodePart(data []byte, without []string) (lines []string) {
	reader := parquet.NewReader(bytes.NewReader(data))
	defer reader.Close()
	columns := reader.Schema().Columns()
	for rows := make([]parquet.Row, 1); ; {
		if n, _ := reader.ReadRows(rows); n == 0 {
			return lines
		}
		var line strings.Builder
		for _, value := range rows[0] {
			if column := strings.Join(columns[value.Column()], "."); !value.IsNull() && !slices.Contains(without, column) {
				fmt.Fprintf(&line, "%s=%s\n", column, value)
			}
		}
		lines = append(lines, line.String())
	}
}

func failOn(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestABlockKeepsTheListedRecordsThatCame(t *testing.T) {
	m := newMirror(t)
	o := m.remote(t, mayCrawl)
	o.Input.Sites = []string{crawledSite}
	for blocked := 1; blocked < filesInCrawl; blocked++ {
		m.failFile(crawlFile(mayCrawl, blocked), fetchtest.Status(http.StatusForbidden))
		o.Input.Network.Connections = 1
		if _, err := job.Run(t.Context(), o); !errors.Is(err, fetch.ErrBlocked) {
			t.Fatalf("error: %v", err)
		}
	}
	m.Fail(nil)
	m.Take()
	runClean(t, o)
	if asked := m.archivesAskedFor(); !slices.Equal(asked, []string{crawlFile(mayCrawl, filesInCrawl-1)}) {
		t.Errorf("the last run asked for %q", asked)
	}
	wantSameRows(t, o.Out, m.local(t, mayCrawl))
}
