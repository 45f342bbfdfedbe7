package crawl

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"testing"
)

// script is a strategy written in place.
type script func(*Session) error

func (f script) Crawl(s *Session) error { return f(s) }

func graph() *Archive {
	const at = "http://a.example"
	a := new(Archive)
	a.Add(Page{URL: at + "/", Status: http.StatusServiceUnavailable})
	a.Add(Page{URL: at + "/", Status: http.StatusOK, Links: []string{
		at + "/old", at + "/gone", "https://www.a.example/caf%c3%a9", "http://b.example/", at + "/loop", at + "/out", at + "/new",
	}})
	a.Add(Page{URL: at + "/old", Status: http.StatusFound, Redirect: at + "/new"})
	a.Add(Page{URL: at + "/new", Status: http.StatusOK, Links: []string{at + "/", at + "/deep"}})
	a.Add(Page{URL: at + "/café", Status: http.StatusOK})
	a.Add(Page{URL: at + "/loop", Status: http.StatusFound, Redirect: at + "/loop"})
	a.Add(Page{URL: at + "/out", Status: http.StatusFound, Redirect: "http://b.example/"})
	a.Add(Page{URL: at + "/deep?PHPSESSID=0123456789abcdef0123456789abcdef", Status: http.StatusOK})
	a.Add(Page{URL: "http://b.example/", Status: http.StatusOK})
	return a
}

func TestAccounts(t *testing.T) {
	const at = "http://a.example"
	got, err := Run(t.Context(), BFS{}, graph(), Options{Start: at + "/"})
	want := Result{
		Fetches: []string{at + "/", at + "/old", at + "/new", at + "/café", at + "/loop", at + "/out", at + "/deep?PHPSESSID=0123456789abcdef0123456789abcdef"},
		Missing: []string{at + "/gone"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestLearningBudget(t *testing.T) {
	var statuses []int
	result, err := Run(t.Context(), script(func(s *Session) error {
		for _, path := range []string{"", "gone", "new", "café", "new"} {
			page, err := s.Sample(s.Start() + path)
			if statuses = append(statuses, page.Status); err != nil {
				return err
			}
		}
		return nil
	}), graph(), Options{Start: "http://a.example/", LearnPages: 2})
	if err != nil || len(result.Samples) != 2 || len(result.Fetches) != 0 || !reflect.DeepEqual(statuses, []int{200, 0, 200, 0, 200}) {
		t.Errorf("%+v, statuses %v, %v", result, statuses, err)
	}
}

func TestCancellingEndsACrawl(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, BFS{}, graph(), Options{Start: "http://a.example/"}); !errors.Is(err, context.Canceled) {
		t.Errorf("error: %v", err)
	}
}
