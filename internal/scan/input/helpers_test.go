package input

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/scan/fetch/fetchtest"
)

const (
	warc = "WARC/1.0\r\nWARC-Type: resource\r\nContent-Length: 2\r\n\r\nhi\r\n\r\n"
	page = "<!DOCTYPE html><html><body>hi</body></html>"
)

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text) // a buffer takes all
	w.Close()
	return b.String()
}

// inFolder moves the test into a new directory with the given files.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		must(t, os.WriteFile(name, []byte(content), 0o666))
	}
}

// served points a spec at a test's own server.
func served(server *fetchtest.Server, spec Spec) Spec {
	spec.BaseURL, spec.IndexURL, spec.Network = server.URL, server.URL, fetchtest.Quick()
	return spec
}

func resolve(t testing.TB, spec Spec) *Set {
	t.Helper()
	set, err := Resolve(t.Context(), spec)
	must(t, err)
	t.Cleanup(func() { must(t, set.Close()) })
	return set
}

// wantSources compares "NAME KIND" or "NAME: part of the error" with each source.
func wantSources(t *testing.T, set *Set, want ...string) {
	t.Helper()
	var got []string
	for _, s := range set.Sources {
		if s.Err != nil {
			got = append(got, fmt.Sprintf("%s: %v", filepath.ToSlash(s.Name), s.Err))
		} else {
			got = append(got, filepath.ToSlash(s.Name)+" "+[]string{"archive", "zip", "page", "records", "output"}[s.Kind])
		}
	}
	if !slices.EqualFunc(got, want, func(got, want string) bool {
		name, cause, failed := strings.Cut(want, ": ")
		return got == want || failed && strings.HasPrefix(got, name+": ") && strings.Contains(got, cause)
	}) {
		t.Errorf("sources:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// contents gives each piece's bytes, or its error.
func contents(pieces iter.Seq2[Piece, error]) (all []string) {
	for piece, err := range pieces {
		var data []byte
		if err == nil {
			data, err = io.ReadAll(piece)
		}
		if err != nil {
			data = []byte(err.Error())
		}
		all = append(all, string(data))
	}
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func recordsOf(t testing.TB, s *Source) []Record {
	records, err := s.records()
	must(t, err)
	return records
}
