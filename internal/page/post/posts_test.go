package post

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/tree"
)

func threadOf(posts int) *tree.Page {
	var html strings.Builder
	html.WriteString("<title>Chains</title><h1>Chains</h1>")
	for i := range posts {
		words := strings.Repeat(string(rune('a'+i%26))+string(rune('a'+i/26%26))+"ll ", 10+i%7)
		fmt.Fprintf(&html, `<div class="entry" id="e%d"><p class="top"><a href="/member/%d">user%c</a> <a href="#e%[1]d">2 April 2012, 15:10</a></p>`+
			`<div class="words">%[4]s</div></div>`, 100+i, i%5, 'a'+i%5, words)
	}
	return tree.ParsePage("http://wheels.example/threads/5/", html.String(), captured, false)
}

func TestGuessAndLearnedWrapperAgree(t *testing.T) {
	guessed, read := Guess(threadOf(40)), Read(Learn([]*tree.Page{threadOf(3)}), threadOf(40))
	if len(guessed.Posts) != 40 || len(read.Posts) != 40 {
		t.Fatalf("guessed %d posts and read %d, want 40", len(guessed.Posts), len(read.Posts))
	}
	for i := range guessed.Posts {
		if guessed.Posts[i].Method != byStructure || read.Posts[i].Method != byWrapper {
			t.Fatalf("methods are %q and %q", guessed.Posts[i].Method, read.Posts[i].Method)
		}
		if guessed.Posts[i].Method = byWrapper; !reflect.DeepEqual(guessed.Posts[i], read.Posts[i]) {
			t.Errorf("guessed %+v, read %+v", guessed.Posts[i], read.Posts[i])
		}
	}
	if got, want := read.Posts[2].Permalink, "http://wheels.example/threads/5/#e102"; got != want {
		t.Errorf("permalink is %q, want %q", got, want)
	}
}

func TestCompileNamesTheFault(t *testing.T) {
	text := forum.Field{Name: "text", Paths: []string{"div.words"}}
	for want, template := range map[string]forum.Template{
		`no path for the field "text"`: {Posts: forum.Wrapper{Record: "div"}},
		`field "writer" is none of`:    {Posts: forum.Wrapper{Record: "div", Fields: []forum.Field{text, {Name: "writer"}}}},
		`date_order is "ydm"`:          {Posts: forum.Wrapper{Record: "div", Fields: []forum.Field{text}}, DateOrder: "ydm"},
		`opening: record: path "div."`: {Posts: forum.Wrapper{Record: "div", Fields: []forum.Field{text}}, Opening: &forum.Wrapper{Record: "div."}},
	} {
		if _, err := Compile([]forum.Template{template}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func TestExplainSaysWhyRecordsWereRejected(t *testing.T) {
	_, pages := loadCase(t, "testdata/thread-list-with-excerpts.txtar")
	got := strings.Join(Explain(pages[0]), "\n")
	if !strings.Contains(got, "4 × div.row: rejected") || !strings.Contains(got, "headline that leads to another page") {
		t.Errorf("explanation:\n%s", got)
	}
}

// FuzzLearn checks that no markup makes the search panic, and that what it learns is a valid model.
func FuzzLearn(f *testing.F) {
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		archive, _ := loadCase(f, file)
		f.Add(string(archive.Files[0].Data))
	}
	f.Fuzz(func(t *testing.T, html string) {
		p := tree.ParsePage("http://forum.wheels.example/threads/5/", html, captured, false)
		templates, err := Compile(Learn([]*tree.Page{p}))
		if err != nil {
			t.Fatal(err)
		}
		for _, result := range []Result{templates.Read(p), Guess(p)} {
			if len(result.Posts) != len(result.Spans) {
				t.Errorf("%d posts have %d spans", len(result.Posts), len(result.Spans))
			}
		}
	})
}

// The time for each post should stay level as a page grows.
func BenchmarkGuess(b *testing.B) {
	for _, posts := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(posts, "-posts"), func(b *testing.B) {
			p := threadOf(posts)
			for b.Loop() {
				if found := len(Guess(p).Posts); found != posts {
					b.Fatalf("found %d posts", found)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*posts), "ns/post")
		})
	}
}
