package post

import (
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/tree"
)

var update = flag.Bool("update", false, "rewrite the expected posts in testdata; read the diff before you commit it")

var captured = time.Date(2024, 6, 15, 12, 0, 0, 0, time.UTC)

// A case is a txtar file: pages named by their URLs, then "want", the posts of
// the last page as the templates learned from all the pages read them.
func TestCases(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	if len(files) == 0 {
		t.Fatal("no cases in testdata")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, pages := loadCase(t, file)
			last, want := pages[len(pages)-1], &archive.Files[len(pages)]
			result := Read(Learn(pages), last)
			if len(result.Posts) == 0 {
				result = Guess(last)
			}
			got := format(result)
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if got != string(want.Data) {
				t.Errorf("posts:\n%s\nwant:\n%s\n%s", got, want.Data, strings.Join(Explain(last), "\n"))
			}
		})
	}
}

func loadCase(t testing.TB, name string) (*txtar.Archive, []*tree.Page) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	var pages []*tree.Page
	for _, file := range archive.Files[:len(archive.Files)-1] {
		pages = append(pages, tree.ParsePage(file.Name, string(file.Data), captured, false))
	}
	return archive, pages
}

func format(result Result) string {
	var out strings.Builder
	if result.NeedsJavaScript {
		return "needs JavaScript\n"
	}
	if len(result.Posts) == 0 {
		return "no posts\n"
	}
	for _, post := range result.Posts {
		fmt.Fprintf(&out, "#%s %q %s", post.NativeID, post.Author, formatDate(post.PostedAt))
		optional := func(name string, value any, shown bool) {
			if shown {
				fmt.Fprintf(&out, " %s=%v", name, value)
			}
		}
		optional("shown", post.PostedAtText, post.PostedAt == nil && post.PostedAtText != "")
		optional("profile", lastPart(post.AuthorURL), post.AuthorURL != "")
		optional("joined", formatDate(post.AuthorJoined), post.AuthorJoined != nil)
		if post.AuthorPostCount != nil {
			optional("posts", *post.AuthorPostCount, true)
		}
		optional("avatar", lastPart(post.AvatarURL), post.AvatarURL != "")
		optional("opening", true, post.Opening)
		optional("under", post.NestedIn, post.NestedIn > 0)
		optional("answers", post.ReplyToNativeID, post.ReplyToNativeID != "")
		optional("cut", true, post.Truncated)
		fmt.Fprintf(&out, "\n  %q\n", post.Text)
		for _, quote := range post.Quotes {
			fmt.Fprintf(&out, "  quotes #%s %q: %q\n", quote.NativeID, quote.Author, quote.Text)
		}
		if post.Signature != "" {
			fmt.Fprintf(&out, "  signed %q\n", post.Signature)
		}
	}
	return out.String()
}

func lastPart(url string) string { return path.Base(url) }

func formatDate(date *forum.Date) string {
	if date == nil {
		return "NULL"
	}
	return strings.TrimSuffix(date.Time.Format("2006-01-02T15:04"), "T00:00")
}
