package live

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/measure/synth"
)

// A site is a generated forum on loopback, which logs its requests.
type site struct {
	*httptest.Server
	t     *testing.T
	forum *synth.Forum
	// intercept may answer in the forum's place. It is told how many requests
	// for the same target came before.
	intercept func(w http.ResponseWriter, r *http.Request, before int) bool
	// footer is added to every page.
	footer string
	warc   string

	mu       sync.Mutex
	requests []request
}

type request struct {
	target, agent string
	at            time.Time
}

func newSite(t *testing.T, options synth.Options) *site {
	s := &site{t: t, warc: filepath.Join(t.TempDir(), "crawl.warc.gz")}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	options.Origin = s.URL
	s.forum = synth.New(options)
	return s
}

func smallSite(t *testing.T) *site {
	return newSite(t, synth.Options{Seed: 1, Threads: 12, Layout: "divs", Scheme: "slug", Lang: "en", Pager: "numbers", LinkStyle: "href"})
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet {
		s.t.Errorf("%s %s", r.Method, r.RequestURI)
	}
	before := len(s.requestsFor(r.RequestURI))
	s.mu.Lock()
	s.requests = append(s.requests, request{r.RequestURI, r.UserAgent(), time.Now()})
	s.mu.Unlock()
	if s.intercept != nil && s.intercept(w, r, before) {
		return
	}
	page := httptest.NewRecorder()
	s.forum.ServeHTTP(page, r)
	for name, values := range page.Header() {
		w.Header()[name] = values
	}
	w.Header().Del("Content-Length")
	w.WriteHeader(page.Code)
	fmt.Fprint(w, strings.Replace(page.Body.String(), "</body>", s.footer+"</body>", 1))
}

func (s *site) log() []request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *site) requestsFor(target string) []request {
	return slices.DeleteFunc(s.log(), func(r request) bool { return r.target != target })
}

// robots makes the site answer robots.txt.
func (s *site) robots(status int, text string) {
	s.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		if r.RequestURI == robotsPath {
			w.WriteHeader(status)
			fmt.Fprint(w, text)
		}
		return r.RequestURI == robotsPath
	}
}

// threads returns the targets of the threads' first pages.
func (s *site) threads() (targets []string) {
	for page := range s.forum.Pages() {
		if label := page.Label; label.Type == "thread" && label.Page == 1 && !label.Variant {
			targets = append(targets, strings.TrimPrefix(page.URL, s.URL))
		}
	}
	return targets
}

func (s *site) try(ctx context.Context, options Options) (Counts, error) {
	if options.URL == "" {
		options.URL = s.URL + s.threads()[0]
	}
	options.WARC = s.warc
	return Crawl(ctx, options)
}

func (s *site) crawl(options Options) Counts {
	s.t.Helper()
	counts, err := s.try(s.t.Context(), options)
	if err != nil {
		s.t.Fatal(err)
	}
	return counts
}

// missing returns the thread pages that the WARC file lacks. Damage fails the test.
func (s *site) missing() (pages []string) {
	s.t.Helper()
	file, err := os.Open(s.warc)
	if err != nil {
		s.t.Fatal(err)
	}
	defer file.Close()
	name := func(p synth.Page) string { return fmt.Sprint(p.Label.Type, p.Label.Thread, "/", p.Label.Page) }
	has := map[string]bool{}
	for response, err := range archive.Responses(s.warc, file) {
		if err != nil {
			s.t.Fatal(err)
		}
		if page, ok := s.forum.Page(response.URL); ok && response.Status == http.StatusOK && !response.Truncated {
			has[name(page)] = true
		}
	}
	for page := range s.forum.Pages() {
		if page.Label.Type == "thread" && !page.Label.Variant && !has[name(page)] {
			pages = append(pages, strings.TrimPrefix(page.URL, s.URL))
		}
	}
	return pages
}

func (s *site) wantWhole() {
	s.t.Helper()
	if pages := s.missing(); len(pages) > 0 {
		s.t.Errorf("the file lacks %d thread pages: %v", len(pages), pages)
	}
}

func (s *site) wantEachOnce() {
	s.t.Helper()
	for _, r := range s.log() {
		if n := len(s.requestsFor(r.target)); n > 1 && r.target != robotsPath {
			s.t.Errorf("%s was requested %d times", r.target, n)
		}
	}
}
