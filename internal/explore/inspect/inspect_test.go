package inspect

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/scan/input"
)

func request(t *testing.T, f *synth.Forum, url string) Request {
	var warc bytes.Buffer
	if err := synth.WriteWARC(&warc, f.Pages()); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "test.warc.gz")
	if err := os.WriteFile(path, warc.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	run := func(site string, read func(string) error) error {
		set, err := input.Resolve(t.Context(), input.Spec{Args: []string{path}})
		if err != nil {
			return err
		}
		defer set.Close()
		return job.Preview(t.Context(), set, site, "", read)
	}
	return Request{URL: url, Run: run, Responses: func(yield func(*archive.Response) bool) {
		for r, err := range archive.Responses("test.warc.gz", bytes.NewReader(warc.Bytes())) {
			if err != nil {
				t.Error(err)
			} else if !yield(r) {
				return
			}
		}
	}}
}

func TestExplain(t *testing.T) {
	f := synth.New(synth.Options{Seed: 1, Threads: 12, Posts: 4, Scheme: "offset", Layout: "divs", Lang: "en"})
	var thread, redirect synth.Page
	for p := range f.Pages() {
		if p.Label.Type == forum.ThreadPage && !p.Label.Variant {
			thread = p
		} else if p.Location != "" {
			redirect = p
		}
	}
	r := request(t, f, thread.URL)
	e, err := Explain(r)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := e.Print(&out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{" passed\n", "thread: it has posts", thread.Label.Title, f.EntryURL(), "Posts: 4", "quality     0.9", thread.Label.Posts[3].Author, "kept"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &out)
		}
	}

	r.Alone = true
	if e, err := Explain(r); err != nil || e.Models[0].SampledPages != 1 {
		t.Errorf("alone: got %+v, %v", e, err)
	}
	for url, want := range map[string]string{redirect.URL: "redirects to " + redirect.Location, f.EntryURL() + "nothing": "has no capture of"} {
		r.URL = url
		if _, err := Explain(r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestALoginWallIsNamedAndGivesAModelToFillIn(t *testing.T) {
	wall := &archive.Response{URL: "https://shut.example/forum/viewtopic.php?t=7", Status: 200, HTML: true,
		Body: []byte(`<title>Log in</title><form><input name="user"><input type="password"></form>`)}
	e, err := Explain(Request{Responses: slices.Values([]*archive.Response{wall})})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := e.Print(&out); err != nil || !strings.Contains(out.String(), "login wall") || len(e.Models) != 1 {
		t.Errorf("got %d models, %v and:\n%s", len(e.Models), err, &out)
	}
}

func TestPageTextCannotSteerTheTerminal(t *testing.T) {
	var out strings.Builder
	e := Explanation{Page: forum.Page{Posts: []forum.Post{{Author: "a\x1b[2Jb", Text: "c\x07d\u009be"}}}}
	if err := e.Print(&out); err != nil || strings.ContainsAny(out.String(), "\x1b\x07\u009b") {
		t.Errorf("got %q, %v", &out, err)
	}
}
