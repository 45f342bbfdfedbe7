package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/output/table/tabletest"
)

func TestSearchAndExport(t *testing.T) {
	dir, out := tabletest.Sample(t), t.TempDir()
	file := filepath.Join(out, "new", "threads.csv")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"search", dir, "bamboo", "better"}, exitDone, "Which spar? (ann, 2019-12-31)\n  Is a carbon rod **better** than **bamboo**?"},
		{[]string{"search", dir, "rod", "--json", "--author", "bo"}, exitDone, `{"post_id":"p2",`},
		{[]string{"search", dir, "wind", "--limit", "2"}, exitDone, "2 of 120 matching posts"},
		{[]string{"search", dir, "rod", "--limit", "0"}, exitUsage, "--limit"},
		{[]string{"search", dir}, exitUsage, "nothing to search for"},
		{[]string{"search", out, "rod"}, exitFailed, "not a Threadmill output folder"},
		{[]string{"export", dir, "--format", "csv", "--table", "documents", "--out", file}, exitDone, "3 rows"},
		{[]string{"export", dir, "--format", "arrow", "--out", "-"}, exitDone, "ARROW1"},
		{[]string{"export", dir, "--format", "xml", "--out", "-"}, exitUsage, "arrow, jsonl, csv, convokit"},
		{[]string{"export", dir, "--format", "csv", "--table", "users", "--out", "-"}, exitUsage, "documents"},
		{[]string{"export", dir, "--format", "convokit", "--out", "-"}, exitUsage, "is a folder"},
		{[]string{"serve", dir, "--listen", "8080"}, exitUsage, "a host and a port"},
	} {
		var printed strings.Builder
		if status := execute(t.Context(), c.args, nil, &printed, &printed); status != c.status || !strings.Contains(printed.String(), c.want) {
			t.Errorf("%v: status %d, want %d and %q in:\n%.500s", c.args, status, c.status, c.want, printed.String())
		}
	}
	if data, err := os.ReadFile(file); err != nil || !strings.Contains(string(data), "Which spar?") {
		t.Errorf("%s holds %.80q, %v", file, data, err)
	}
}

func TestSearchPrintsNoControlCharacters(t *testing.T) {
	dir := tabletest.Empty(t)
	tabletest.Add(t, dir, table.Posts, table.Post{PostID: "p", ThreadTitle: "\x1b[2J", Author: "\a", Text: "rod \x1b[31m"})
	var printed strings.Builder
	execute(t.Context(), []string{"search", dir, "rod"}, nil, &printed, io.Discard)
	if got := printed.String(); !strings.Contains(got, "**rod**") || strings.ContainsAny(got, "\x1b\a") {
		t.Errorf("printed %q", got)
	}
}

func TestServeUntilInterrupted(t *testing.T) {
	dir := tabletest.Sample(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- execute(ctx, []string{"serve", dir, "--listen", "127.0.0.1:0"}, nil, stdout, stdout)
		stdout.Close()
	}()
	line, _ := bufio.NewReader(printed).ReadString('\n')
	response, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(line))
	if err != nil {
		t.Fatalf("after %q: %v", line, err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), tabletest.Kites) {
		t.Errorf("the first page is:\n%s", body)
	}
	if interrupt(); <-status != exitDone {
		t.Error("Ctrl-C is no failure of a server")
	}
}
