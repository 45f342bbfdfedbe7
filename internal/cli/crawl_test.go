package cli

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/measure/synth"
)

func TestCrawlCommand(t *testing.T) {
	var site *synth.Forum
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { site.ServeHTTP(w, r) }))
	defer server.Close()
	site = synth.New(synth.Options{Seed: 1, Threads: 8, Origin: server.URL, Scheme: "query"})
	crawl := func(flags ...string) []string {
		return append([]string{"crawl", server.URL + "/", "--delay", "0s"}, flags...)
	}
	warc := filepath.Join(t.TempDir(), "new", "forum.warc.gz")
	for _, step := range []struct {
		args   []string
		status int
		says   string
	}{
		{crawl(), exitUsage, "--warc FILE"},
		{[]string{"crawl", "forum", "--warc", warc}, exitUsage, "http://"},
		{crawl("--warc", warc, "--user-agent", "a\nb"), exitUsage, "one line"},
		{crawl("--warc", warc, "--since", t.TempDir()), exitFailed, "manifest"},
		{crawl("--warc", warc, "--max-pages", "3"), exitDone, "Stopped at --max-pages"},
		{crawl("--warc", warc), exitDone, "100.0% (8 of 8 listed threads)"},
		{crawl("--warc", warc), exitDone, "already finished"},
		{crawl("--warc", warc+"2", "--max-pages", "1", "--max-size", "1KiB"), exitPartial, "cut at the limit"},
	} {
		var output strings.Builder
		if status := execute(t.Context(), step.args, nil, &output, &output); status != step.status || !strings.Contains(output.String(), step.says) {
			t.Errorf("%q: exit status %d, want %d and %q in:\n%s", step.args, status, step.status, step.says, &output)
		}
	}
}
