package job_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/input"
)

// forumsWithUsers writes a forum in each URL scheme, with its profiles, and
// ends the archive with a damaged capture of a profile.
func forumsWithUsers(t *testing.T) (file string, users []string) {
	var warc bytes.Buffer
	for i, scheme := range synth.Schemes {
		forum := synth.New(synth.Options{
			Seed: uint64(i + 1), Threads: 8, Origin: fmt.Sprintf("http://forum%d.test", i), Scheme: scheme,
			Layout: synth.Layouts[i%len(synth.Layouts)], Lang: synth.Languages[i%len(synth.Languages)],
		})
		failOn(t, synth.WriteWARC(&warc, forum.Pages()))
		users = append(users, forum.Users()...)
	}
	failOn(t, archive.NewWriter(&warc).Write(archive.Capture{
		URL: "http://forum0.test/who/" + users[0], Status: http.StatusOK,
		Header: http.Header{"Content-Type": {"text/html"}, "Content-Encoding": {"gzip"}}, Body: []byte("\x1f\x8b\x08 is no gzip stream"),
	}))
	return tempFile(t, warc.String()), users
}

func tempFile(t *testing.T, content string) string {
	name := filepath.Join(t.TempDir(), "file")
	failOn(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

// placesNaming lists the tables and other files of a folder in which any of the users is named.
func placesNaming(t *testing.T, dir string, users []string) (places []string) {
	search := func(place, text string) {
		text = strings.ToLower(text)
		if slices.ContainsFunc(users, func(user string) bool { return strings.Contains(text, strings.ToLower(user)) }) {
			places = append(places, place)
		}
	}
	for name, rows := range decodedRows(t, dir) {
		search(name, strings.Join(rows, ""))
	}
	failOn(t, filepath.WalkDir(dir, func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.HasSuffix(name, table.PartSuffix) {
			return err
		}
		data, err := os.ReadFile(name)
		search(name, name+string(data))
		return err
	}))
	slices.Sort(places)
	return places
}

func TestPseudonymizedFolderNamesNoUser(t *testing.T) {
	file, users := forumsWithUsers(t)
	plain := job.Options{Out: t.TempDir(), AllPages: true, Input: input.Spec{Args: []string{file}}}
	hidden := plain
	hidden.Out, hidden.Pseudonymize = t.TempDir(), tempFile(t, "a key of enough length")
	for _, o := range []job.Options{plain, hidden} {
		_, err := job.Run(t.Context(), o)
		failOn(t, err)
	}
	named := placesNaming(t, plain.Out, users)
	for _, name := range []string{"errors", "links", "posts", "threads"} {
		if !slices.Contains(named, name) {
			t.Errorf("even the plain run has no name in %s, so the search shows nothing there", name)
		}
	}
	if named := placesNaming(t, hidden.Out, users); len(named) > 0 {
		t.Errorf("users are named in %q", named)
	}
	wantSameConversations(t, plain.Out, hidden.Out)
}

// wantSameConversations checks that only names and ids differ: who wrote what,
// and what answers what, stay as they were.
func wantSameConversations(t *testing.T, plainDir, hiddenDir string) {
	type place struct {
		url      string
		position int32
	}
	plain := map[place]table.Post{}
	for p, err := range table.Posts.Read(plainDir) {
		failOn(t, err)
		plain[place{p.PageURL, p.Position}] = p
	}
	replaced, original := map[string]string{}, map[string]string{}
	pair := func(site, before, after string) {
		if before == "" && after == "" {
			return
		}
		if before == after || before == "" || after == "" {
			t.Fatalf("%q became %q", before, after)
		}
		if replaced[site+before] == "" && original[after] == "" {
			replaced[site+before], original[after] = after, site+before
		}
		if replaced[site+before] != after {
			t.Fatalf("%q became %q, and elsewhere %q", before, after, replaced[site+before])
		}
	}
	for p, err := range table.Posts.Read(hiddenDir) {
		failOn(t, err)
		was := plain[place{p.PageURL, p.Position}]
		delete(plain, place{p.PageURL, p.Position})
		if p.Text != was.Text || len(p.Quotes) != len(was.Quotes) {
			t.Fatalf("post %+v was %+v", p, was)
		}
		pair(p.Site, was.Author, p.Author)
		pair(p.Site, was.PostID, p.PostID)
		pair(p.Site, was.ThreadID, p.ThreadID)
		pair(p.Site, was.ReplyTo, p.ReplyTo)
		for i, quote := range p.Quotes {
			pair(p.Site, was.Quotes[i].Author, quote.Author)
			pair(p.Site, was.Quotes[i].PostID, quote.PostID)
		}
	}
	if len(plain) > 0 {
		t.Errorf("%d posts are lost", len(plain))
	}
}

func TestPseudonymizeRefusals(t *testing.T) {
	first := job.Options{Out: t.TempDir(), Pseudonymize: tempFile(t, "a key of enough length"), Input: input.Spec{Args: []string{t.TempDir()}}}
	runClean(t, first)
	keeping, weak, otherKey, noKey := first, first, first, first
	keeping.KeepPages, weak.Pseudonymize = true, tempFile(t, "short")
	otherKey.Pseudonymize, noKey.Pseudonymize = tempFile(t, "another key of enough length"), ""
	for _, o := range []job.Options{keeping, weak} {
		if _, err := job.Run(t.Context(), o); !errors.Is(err, input.ErrUsage) {
			t.Errorf("error: %v, want wrong usage", err)
		}
	}
	for _, o := range []job.Options{otherKey, noKey} {
		if _, err := job.Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "--pseudonymize") {
			t.Errorf("error: %v, want the folder refused", err)
		}
	}
}
