package resolve

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// parsePage reads one file of a case. Its name is the page's path, the thread
// that it claims and its title, and then settings. Each line is a post: a
// letter, which stands for a long text by its own author at its own time, and then settings.
func parsePage(t *testing.T, file txtar.File) *fact.Fact {
	words := strings.Fields(file.Name)
	url := "http://f.test/" + words[0]
	f := &fact.Fact{Source: fact.Source{URL: url, Status: 200, CapturedAt: time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)}}
	f.Page = forum.Page{Type: forum.ThreadPage, BasePath: "/", CanonicalURL: url, Number: 1}
	f.Thread, f.Standing, f.Layout = &forum.Thread{ID: words[1], URL: url, Title: words[2]}, observe.Matched, "div"
	standings := map[string]observe.Standing{"doubtful": observe.Doubtful, "plausible": observe.Plausible, "linked": observe.Linked}
	for _, setting := range words[3:] {
		name, value, _ := strings.Cut(setting, "=")
		n, _ := strconv.Atoi(value)
		switch name {
		case "doubtful", "plausible", "linked":
			f.Standing = standings[name]
		case "headlined":
			f.Headlined = true
		case "page":
			f.Number = n
		case "day":
			f.CapturedAt = f.CapturedAt.AddDate(0, 0, n)
		case "layout":
			f.Layout = value
		case "board":
			f.Thread.BoardID = value
		case "forum":
			f.BasePath = value
		case "same-as":
			f.CanonicalURL = "http://f.test/" + value
		case "next":
			f.Siblings = []string{"http://f.test/" + value}
		case "lists":
			f.Page = forum.Page{Type: forum.IndexPage, Threads: []forum.Thread{{ID: words[1], Title: words[2]}}}
			f.Evidence = observe.Evidence{RowLinks: []string{"http://f.test/" + value}}
		default:
			t.Fatalf("unknown setting %q", setting)
		}
	}
	for line := range strings.Lines(string(file.Data)) {
		f.Posts = append(f.Posts, parsePost(strings.Fields(line)))
	}
	return f
}

func parsePost(words []string) forum.Post {
	letter := words[0]
	p := forum.Post{Author: "user " + letter, Text: letter + " is a text long enough to have been written only once"}
	p.PostedAt = &forum.Date{Time: time.Date(2020, 1, 1, 0, int(letter[0]), 0, 0, time.UTC), Precision: "minute"}
	for _, setting := range words[1:] {
		switch name, value, _ := strings.Cut(setting, "="); name {
		case "id":
			p.NativeID = value
		case "by":
			p.Author = value
		case "short":
			p.Text, p.PostedAt = letter, nil
		case "undated":
			p.PostedAt = nil
		case "ends":
			p.Text += "\n" + strings.NewReplacer("_", " ", "/", "\n").Replace(value)
		case "signed":
			p.Signature = value
		}
	}
	return p
}

// describe resolves the pages, logged in the given order, and prints a line for each.
func describe(t *testing.T, files []txtar.File, backwards bool, budget int64) string {
	newSorter := func() *extsort.Sorter { return extsort.New(t.Context(), budget, t.TempDir()) }
	log := Log{Sorter: newSorter()}
	defer log.Sorter.Close()
	for i := range files {
		if backwards {
			i = len(files) - 1 - i
		}
		if err := log.Add(i, parsePage(t, files[i])); err != nil {
			t.Fatal(err)
		}
	}
	var facts []*fact.Fact
	findings, err := Run(log.Sorter, Options{Pages: len(files), NewSorter: newSorter}, func(_ int, f *fact.Fact) error {
		facts = append(facts, f)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for _, f := range facts {
		fmt.Fprintf(&out, "%s: %s\n", strings.TrimPrefix(f.URL, "http://f.test/"), describePage(f, findings))
	}
	return out.String()
}

func describePage(f *fact.Fact, findings *Findings) string {
	switch {
	case f.Type == forum.IndexPage:
		return "lists " + f.Threads[0].ID
	case f.Thread == nil:
		return "no thread"
	}
	words := []string{f.Thread.ID}
	for _, alias := range f.Aliases {
		words = append(words, "alias="+alias)
	}
	if f.Echo {
		words = append(words, "echo")
	}
	for _, p := range f.Posts {
		findings.Endings.Cut(f.BasePath, &p)
		_, kept, _ := strings.Cut(p.Text, "\n")
		words = append(words, strings.TrimRight(p.Text[:1]+"+"+strings.ReplaceAll(kept, "\n", "/"), "+"))
	}
	return strings.Join(words, " ")
}

func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases in testdata")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			last := len(archive.Files) - 1
			want := string(archive.Files[last].Data)
			if got := describe(t, archive.Files[:last], false, 1<<20); got != want {
				t.Errorf("got:\n%swant:\n%s", got, want)
			}
			if got := describe(t, archive.Files[:last], true, 200); got != want {
				t.Errorf("logged backwards and sorted on disk:\n%swant:\n%s", got, want)
			}
		})
	}
}

func TestAVerdictChangesOnlyItsOwnCopyOfSharedPosts(t *testing.T) {
	for _, v := range []verdict{{kind: answers, id: "1"}, {kind: opensThread}, {kind: losesPosts, indexes: []int{0}}, {kind: isNoThread}} {
		shared := []forum.Post{{Text: "a"}}
		f := &fact.Fact{Page: forum.Page{Posts: shared}, List: 1}
		new(resolver).apply(&v, f)
		if f.List != 0 || shared[0].Opening || shared[0].ReplyToNativeID != "" {
			t.Errorf("verdict %d: the page names list %d, which is %+v", v.kind, f.List, shared)
		}
	}
}
