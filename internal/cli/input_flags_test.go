package cli

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/scan/fetch/fetchtest"
)

func TestExitStatusOfRemoteRuns(t *testing.T) {
	for name, c := range map[string]struct {
		answer int // to a request for the archive
		flags  []string
		status int
		says   string
	}{
		"missing":         {http.StatusNotFound, nil, exitPartial, "404 Not Found"},
		"busy":            {http.StatusServiceUnavailable, []string{"--attempts", "1"}, exitPartial, "503"},
		"blocked":         {http.StatusForbidden, []string{"--block-pause", "10ms"}, exitFailed, "the same command resumes"},
		"no files":        {http.StatusNotFound, []string{"--max-files", "0"}, exitUsage, "at least 1"},
		"no such segment": {http.StatusNotFound, []string{"--segment", "7"}, exitUsage, "no segment 7"},
	} {
		t.Run(name, func(t *testing.T) {
			server := fetchtest.NewServer(t)
			server.Put("crawl-data/CC-MAIN-2024-22/warc.paths.gz", []byte("a.warc.gz\n"))
			server.Fail(func(r fetchtest.Request) fetchtest.Fault {
				if r.Name == "a.warc.gz" {
					return fetchtest.Status(c.answer)
				}
				return nil
			})
			args := []string{"run", "--out", t.TempDir(), "--crawl", "2024-22", "--base-url", server.URL, "--index-url", server.URL}
			var stdout, stderr bytes.Buffer
			if status := execute(t.Context(), append(args, c.flags...), nil, &stdout, &stderr); status != c.status || !strings.Contains(stderr.String(), c.says) {
				t.Errorf("exit status %d, want %d and %q in:\n%s", status, c.status, c.says, &stderr)
			}
		})
	}
}
