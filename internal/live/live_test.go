package live

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/crawl"
	"github.com/threadmill/threadmill/internal/measure/synth"
)

func TestCrawlsEachPageOnce(t *testing.T) {
	for i, scheme := range synth.Schemes {
		t.Run(scheme, func(t *testing.T) {
			s := newSite(t, synth.Options{Seed: uint64(i), Threads: 30, Scheme: scheme})
			counts := s.crawl(Options{UserAgent: "lab/1 (ann@example.org)"})
			s.wantWhole()
			s.wantEachOnce()
			if counts.Threads != 30 || counts.Listed != 30 || counts.ListedFound != 30 || counts.Fetches != len(s.log())-1 {
				t.Errorf("%+v after %d requests", counts, len(s.log()))
			}
			if first := s.log()[0]; first.target != robotsPath || first.agent != "lab/1 (ann@example.org)" {
				t.Errorf("first request: %+v", first)
			}
		})
	}
}

func TestSendsCookiesBack(t *testing.T) {
	s := smallSite(t)
	s.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		if _, err := r.Cookie("visit"); len(s.log()) == 2 {
			http.SetCookie(w, &http.Cookie{Name: "visit", Value: "1", Path: "/"})
		} else if err != nil && len(s.log()) > 2 {
			t.Errorf("%s came without the cookie", r.RequestURI)
		}
		return false
	}
	s.crawl(Options{MaxPages: 3})
	s.crawl(Options{MaxPages: 6}) // the cookie outlasts the process
}

func TestRobotsForbidAThread(t *testing.T) {
	s := smallSite(t)
	forbidden := s.threads()[3]
	s.robots(http.StatusOK, "User-agent: threadmill\nDisallow: "+forbidden+"$\n")
	counts := s.crawl(Options{})
	if len(s.requestsFor(forbidden)) > 0 || counts.Forbidden == 0 || counts.Threads < 11 {
		t.Errorf("%d requests for the forbidden thread; %+v", len(s.requestsFor(forbidden)), counts)
	}
}

func TestRobotsStatus(t *testing.T) {
	s := smallSite(t)
	s.robots(http.StatusInternalServerError, "")
	if _, err := s.try(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), "robots.txt") {
		t.Errorf("with a 500: %v", err)
	}
	if _, err := os.Stat(s.warc); err == nil || len(s.requestsFor(robotsPath)) != len(s.log()) {
		t.Errorf("a 500 left a file or allowed a page: %v", s.log())
	}
	s.robots(http.StatusForbidden, "User-agent: *\nDisallow: /")
	s.crawl(Options{})
	s.wantWhole()
}

func TestWaitsBetweenRequests(t *testing.T) {
	const delay = 40 * time.Millisecond
	for name, options := range map[string]Options{"Crawl-delay": {MaxPages: 3}, "flag": {MaxPages: 3, Delay: delay}} {
		s := smallSite(t)
		if options.Delay == 0 {
			s.robots(http.StatusOK, "User-agent: *\nCrawl-delay: 0.04")
		}
		counts := s.crawl(options)
		log := s.log()
		if len(log) != 4 || !counts.Limited {
			t.Errorf("%s: %d requests, %+v", name, len(log), counts)
		}
		for i := 1; i < len(log); i++ {
			if gap := log[i].at.Sub(log[i-1].at); gap < delay {
				t.Errorf("%s: %v before request %d", name, gap, i)
			}
		}
	}
}

func TestObeysRetryAfter(t *testing.T) {
	t.Parallel()
	s := smallSite(t)
	busy, seconds := s.threads()[0], "86400"
	s.intercept = func(w http.ResponseWriter, r *http.Request, before int) bool {
		if r.RequestURI != busy || before > 1 {
			return false
		}
		w.Header().Set("Retry-After", seconds)
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	}
	if _, err := s.try(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), "pause of 24h") {
		t.Errorf("a day's pause: %v", err)
	}
	seconds = "1"
	s.crawl(Options{})
	if tries := s.requestsFor(busy); len(tries) != 3 || tries[2].at.Sub(tries[1].at) < time.Second {
		t.Errorf("tries: %v", tries)
	}
	s.wantWhole()
}

func TestSurvivesSlowAndFailingPages(t *testing.T) {
	t.Parallel()
	s := smallSite(t)
	threads := s.threads()
	stalled, cut, dead := threads[2], threads[4], threads[6]
	s.intercept = func(w http.ResponseWriter, r *http.Request, before int) bool {
		switch {
		case r.RequestURI == stalled && before == 0:
			fmt.Fprint(w, "<html>")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		case r.RequestURI == cut && before == 0:
			w.Header().Set("Content-Length", "999")
			fmt.Fprint(w, "<html>")
		case r.RequestURI == dead && before < attempts:
			w.WriteHeader(http.StatusBadGateway)
		default:
			return false
		}
		return true
	}
	if counts := s.crawl(Options{Timeout: time.Second}); counts.Failed != 1 {
		t.Errorf("%+v, want one failed page", counts)
	}
	if missing := s.missing(); slices.Contains(missing, stalled) || slices.Contains(missing, cut) {
		t.Errorf("not tried again: %v", missing)
	}
	if counts := s.crawl(Options{}); counts.Failed != 0 {
		t.Errorf("repeated: %+v", counts)
	}
	s.wantWhole()
}

func TestStopsWhenTheSiteIsDown(t *testing.T) {
	t.Parallel()
	s := smallSite(t)
	s.intercept = func(w http.ResponseWriter, _ *http.Request, _ int) bool {
		down := len(s.log()) > 4
		if down {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return down
	}
	if _, err := s.try(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), "stopped answering") {
		t.Errorf("error: %v", err)
	}
}

func TestCutsAnEndlessBody(t *testing.T) {
	s := smallSite(t)
	endless := s.threads()[5]
	s.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		for r.RequestURI == endless && r.Context().Err() == nil {
			fmt.Fprint(w, strings.Repeat("<p>more</p>", 1000))
		}
		return r.RequestURI == endless
	}
	if counts := s.crawl(Options{MaxBytes: 200_000}); counts.Cut != 1 || counts.Threads < 11 {
		t.Errorf("%+v", counts)
	}
}

func TestRedirectsAreVetted(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("left the site for %s", r.RequestURI)
	}))
	defer elsewhere.Close()
	s := smallSite(t)
	threads := s.threads()
	s.footer = `<a href="` + elsewhere.URL + threads[1] + `">mirror</a>`
	redirects := map[string]string{
		"/old": threads[0], "/away": elsewhere.URL + "/", robotsPath: "/rules",
		threads[2]: elsewhere.URL + threads[2], threads[3]: threads[3], threads[4]: "/secret", threads[5]: "/logout",
	}
	s.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		if to := redirects[r.RequestURI]; to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else if r.RequestURI == "/rules" {
			fmt.Fprint(w, "User-agent: *\nDisallow: /secret")
		}
		return redirects[r.RequestURI] != "" || r.RequestURI == "/rules"
	}
	if counts := s.crawl(Options{URL: s.URL + "/old"}); counts.Threads < 8 {
		t.Errorf("%+v", counts)
	}
	s.wantEachOnce()
	if len(s.requestsFor("/secret"))+len(s.requestsFor("/logout")) > 0 {
		t.Error("a redirect led to a page that may not be fetched")
	}
	if _, err := s.try(t.Context(), Options{URL: s.URL + "/away"}); err == nil || !strings.Contains(err.Error(), elsewhere.URL) {
		t.Errorf("a start that leaves the site: %v", err)
	}
}

func TestRobotsIsFollowedToAnotherHost(t *testing.T) {
	s := smallSite(t)
	forbidden := s.threads()[2]
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.RequestURI) < len("/12345") { // the fifth redirect leads to the rules
			http.Redirect(w, r, r.RequestURI+"x", http.StatusMovedPermanently)
		} else {
			fmt.Fprintf(w, "User-agent: *\nDisallow: %s$", forbidden)
		}
	}))
	defer elsewhere.Close()
	s.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		if r.RequestURI == robotsPath {
			http.Redirect(w, r, elsewhere.URL+"/x", http.StatusFound)
		}
		return r.RequestURI == robotsPath
	}
	if counts := s.crawl(Options{}); counts.Threads == 0 || len(s.requestsFor(forbidden)) > 0 {
		t.Errorf("%+v, and %d requests for the forbidden thread", counts, len(s.requestsFor(forbidden)))
	}
	// Addresses are only classified here, and never asked.
	for _, to := range []string{"http://127.0.0.1/robots.txt", "http://10.0.0.1/robots.txt", "file:///robots.txt"} {
		if mayRedirect(t.Context(), "http://192.0.2.1/robots.txt", to) {
			t.Errorf("a public site may redirect to %s", to)
		}
	}
}

func TestAvoidsActionsAndEndlessLinks(t *testing.T) {
	s := smallSite(t)
	s.footer = `<a href="/posts/7/vote">+1</a> <a href="/index.php?do=logout">Bye</a> <a href="/agenda/1">Agenda</a>`
	s.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		month, isAgenda := strings.CutPrefix(r.RequestURI, "/agenda/")
		if n, _ := strconv.Atoi(month); isAgenda {
			fmt.Fprintf(w, `<html><body><h1>Month %d</h1><a href="/agenda/%d">Next</a><table>`, n, n+1)
			for day := 1; day < 28; day++ {
				fmt.Fprintf(w, `<tr><td><a href="/agenda/%d">What is on, day %d of month %d</a><td>%d<td>2024-03-%02d 10:00`, n*100+day, day, n, day, 28-day)
			}
		}
		return isAgenda
	}
	s.crawl(Options{MaxPages: 500})
	s.wantWhole()
	agenda := 0
	for _, r := range s.log() {
		if strings.Contains(r.target, "vote") || strings.Contains(r.target, "logout") {
			t.Errorf("fetched %s", r.target)
		} else if strings.HasPrefix(r.target, "/agenda/") {
			agenda++
		}
	}
	if agenda > 8 {
		t.Errorf("%d fetches in the agenda", agenda)
	}
}

func TestSiteWithoutAForum(t *testing.T) {
	s := smallSite(t)
	s.intercept = func(w http.ResponseWriter, _ *http.Request, _ int) bool {
		fmt.Fprintf(w, `<html><body><p>Nothing here.</p><a href="/page/%d">More</a>`, len(s.log()))
		return true
	}
	if _, err := s.try(t.Context(), Options{}); !errors.Is(err, crawl.ErrNoForum) || len(s.log()) > 50 {
		t.Errorf("after %d requests: %v", len(s.log()), err)
	}
}

func TestStopsWhenBlockedAndResumes(t *testing.T) {
	s := smallSite(t)
	s.intercept = func(w http.ResponseWriter, _ *http.Request, _ int) bool {
		blocked := len(s.log()) > 9
		if blocked {
			w.WriteHeader(http.StatusForbidden)
		}
		return blocked
	}
	if _, err := s.try(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), "blocked") || len(s.log()) > 13 {
		t.Errorf("after %d requests: %v", len(s.log()), err)
	}
	s.intercept = nil
	s.crawl(Options{})
	s.wantWhole()
}

func TestPassesACookieGate(t *testing.T) {
	s := smallSite(t)
	s.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		if _, err := r.Cookie("gate"); err == nil || r.RequestURI == robotsPath {
			return false
		}
		if back := r.URL.Query().Get("back"); back != "" {
			http.SetCookie(w, &http.Cookie{Name: "gate", Value: "1", Path: "/"})
			http.Redirect(w, r, back, http.StatusFound)
		} else {
			http.Redirect(w, r, "/gate?back="+r.RequestURI, http.StatusFound)
		}
		return true
	}
	s.crawl(Options{})
	s.wantWhole()
}
