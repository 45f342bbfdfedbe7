package job

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/output/table"
)

// forumOf prints the rows that do not depend on when or how pages were stored.
func forumOf(t *testing.T, o Options) (lines []string) {
	mustRun(t, o)
	for _, p := range rowsOf(t, table.Posts, o.Out) {
		lines = append(lines, fmt.Sprintln(p.PostID, p.ThreadID, p.Position, p.Author, p.AuthorURL, p.Text))
	}
	for _, thread := range rowsOf(t, table.Threads, o.Out) {
		lines = append(lines, fmt.Sprintln(thread.ThreadID, thread.BoardID, thread.Title))
	}
	for _, board := range rowsOf(t, table.Boards, o.Out) {
		lines = append(lines, fmt.Sprintln(board.BoardID, board.ParentID, board.Name))
	}
	if len(lines) == 0 {
		t.Fatal("the job found no forum")
	}
	slices.Sort(lines)
	return lines
}

func TestAMirrorGivesTheRowsOfAnArchive(t *testing.T) {
	const wget = "wget --no-config -q -r -l inf -e robots=off -e http_proxy=PROXY -e no_proxy= "
	const httrack = "httrack -q -O . -P PROXY -s0 -%c0 -A0 --disable-security-limits"
	for _, c := range []struct{ scheme, command string }{
		{"query", wget},
		{"query", wget + "-k -E --restrict-file-names=windows"},
		{"offset", wget + "-k -K"},
		{"slug", wget + "-k -E"},
		{"semicolon", wget + "-k -E --protocol-directories"},
		{"dash", wget + "-k -E"},
		// These redirect their permalinks, and no page states the address that wget would then lose.
		{"comma", wget + "-E --restrict-file-names=windows --max-redirect=0"},
		{"dot", wget + "-k -E --restrict-file-names=ascii --max-redirect=0"},
		{"query", httrack},
	} {
		t.Run(c.scheme, func(t *testing.T) {
			o := plainForum("http://club.test", 6)
			o.Scheme = c.scheme
			forum := synth.New(o)
			proxy := httptest.NewServer(forum)
			defer proxy.Close()
			words := strings.Fields(strings.ReplaceAll(c.command, "PROXY", proxy.Listener.Addr().String()))
			if _, err := exec.LookPath(words[0]); err != nil && os.Getenv("CI") == "" {
				t.Skip(err)
			}
			tool := exec.CommandContext(t.Context(), words[0], append(words[1:], forum.EntryURL())...)
			tool.Dir = t.TempDir()
			if output, err := tool.CombinedOutput(); len(filesIn(t, tool.Dir)) == 0 { // a broken link also gives an error
				t.Fatalf("%v: %s", err, output)
			}
			want, kept := forumOf(t, over(t, writeWARC(t, pagesOf(o)))), over(t, tool.Dir)
			kept.KeepPages = true
			expectSame(t, c.command, forumOf(t, kept), want)
			expectSame(t, "its kept pages", forumOf(t, over(t, kept.Out)), want)
		})
	}
}

func TestSitesAsPeopleTypeThem(t *testing.T) {
	pages := slices.Concat(leanPagesOf(plainForum("https://xn--bcher-kva.test", 2)), leanPagesOf(plainForum("https://other.test", 2)))
	var log bytes.Buffer
	o := over(t, writeWARC(t, pages))
	o.Input.Sites, o.Log = []string{"WWW.Bücher.test:443", "typo.test"}, slog.New(slog.NewTextHandler(&log, nil))
	result := mustRun(t, o)
	if sites := rowsOf(t, table.Sites, o.Out); len(sites) != 1 || sites[0].Site != "xn--bcher-kva.test" {
		t.Errorf("got the sites %+v", sites)
	}
	if !strings.Contains(log.String(), `holds no page of typo.test"`) {
		t.Errorf("the log is %s", &log)
	}
	for name := range result.Manifest.Counts {
		if strings.HasPrefix(name, tallyOfSite) {
			t.Errorf("the manifest counts %q", name)
		}
	}
}
