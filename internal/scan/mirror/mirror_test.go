package mirror_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/tree"
)

// TestFolders reads each case's files. Its comment ends with the line "input:
// NAME", and its last file has each page's URL, capture time and links.
func TestFolders(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar") // fails only on a bad pattern
	if len(paths) == 0 {
		t.Fatal("no cases in testdata")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			c, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			dir, last := t.TempDir(), len(c.Files)-1
			for _, file := range c.Files[:last] {
				name := filepath.Join(dir, file.Name)
				if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(name, file.Data, 0o666); err != nil {
					t.Skip("this system does not allow the name:", err)
				}
			}
			_, name, _ := strings.Cut(string(c.Comment), "input: ")
			got := strings.ReplaceAll(describe(t, filepath.Join(dir, strings.TrimSpace(name))), filepath.ToSlash(dir), "")
			if want := string(c.Files[last].Data); got != want {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

func describe(t *testing.T, name string) string {
	set, err := input.Resolve(t.Context(), input.Spec{Args: []string{name}})
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	var out strings.Builder
	for _, source := range set.Sources {
		for r, err := range source.Responses(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			out.WriteString(r.URL)
			if !r.CapturedAt.IsZero() {
				out.WriteString(r.CapturedAt.Format(" " + time.DateOnly))
			}
			page := tree.ParsePage(r.URL, r.Text(), r.CapturedAt, false)
			for n := range tree.Node(page.Len()) {
				if link := page.Resolve(page.Attr(n, "href")); page.Tag(n).String() == "a" && link != "" {
					fmt.Fprint(&out, "\n  ", link)
				}
			}
			out.WriteString("\n")
		}
	}
	return out.String()
}
