package examples

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/threadmill/threadmill/tree"
)

func parse(html string) *tree.Page {
	return tree.ParsePage("file:///page.html", html, time.Time{}, false)
}

func mustClass(t testing.TB, name string) Class {
	t.Helper()
	class, err := Named(name)
	if err != nil {
		t.Fatal(err)
	}
	return class
}

// printTuples prints a line for each tuple that the wrapper finds.
func printTuples(w *Wrapper, p *tree.Page) string {
	var text strings.Builder
	for _, tuple := range w.Extract(p) {
		var cells []string
		for i, value := range tuple {
			cells = append(cells, w.Fields[i]+"="+value.Text)
		}
		fmt.Fprintln(&text, strings.Join(cells, " | "))
	}
	return text.String()
}

// TestCases runs the files in testdata/cases. Each has examples.jsonl and its
// page, and sections named for what the classes listed in the name must give:
// "tuples" from new.html, the printed "wrapper", or a part of an "error".
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/cases/*.txtar") // fails only on a bad pattern
	if len(paths) == 0 {
		t.Fatal("no cases in testdata")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			for _, file := range archive.Files {
				words := strings.Fields(file.Name)
				if len(words) == 1 {
					writeFile(t, dir, file.Name, string(file.Data))
				}
				for _, class := range words[1:] {
					checkCase(t, dir, mustClass(t, class), words[0], string(file.Data))
				}
			}
		})
	}
}

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func checkCase(t *testing.T, dir string, class Class, kind, want string) {
	t.Helper()
	examples, err := ReadExamples(filepath.Join(dir, "examples.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	w, _, err := class.Learn(examples)
	switch {
	case kind == "error":
		if err == nil || !strings.Contains(err.Error(), strings.TrimSpace(want)) {
			t.Errorf("%s: error %v, wrapper %v\nwant an error with: %s", class.Name, err, w, want)
		}
	case err != nil:
		t.Errorf("%s: %v", class.Name, err)
	case kind == "wrapper":
		if got := w.String(); got != want {
			t.Errorf("%s: wrapper\n%swant\n%s", class.Name, got, want)
		}
	default:
		page, err := readPage(filepath.Join(dir, "new.html"), "")
		if err != nil {
			t.Fatal(err)
		}
		if got := printTuples(w, page); got != want {
			t.Errorf("%s: tuples\n%swant\n%sfrom\n%s", class.Name, got, want, w)
		}
	}
}
