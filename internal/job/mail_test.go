package job

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/crawl"
	"github.com/threadmill/threadmill/extract"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/synth"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/gate"
)

func eachArchiver(t *testing.T, test func(*testing.T, mailArchive)) {
	paths, _ := filepath.Glob("testdata/mail/*.tmpl") // fails only on a bad pattern
	if len(paths) == 0 {
		t.Fatal("no archivers in testdata")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			test(t, archiveOf(t, path))
		})
	}
}

func TestMailArchiveGivesItsThreads(t *testing.T) {
	eachArchiver(t, func(t *testing.T, a mailArchive) {
		o := over(t, writeWARC(t, a.pages))
		mustRun(t, o)
		sites := rowsOf(t, table.Sites, o.Out)
		if len(sites) != 1 || sites[0].Kind != "mail" || sites[0].EntryURL != a.pages[0].URL || len(sites[0].Warnings) > 0 {
			t.Fatalf("sites: %+v", sites)
		}
		followed := regexp.MustCompile("^(?:" + strings.Join(slices.Concat(sites[0].IndexRegexes, sites[0].FlipRegexes), "|") + ")$")
		if i := slices.IndexFunc(a.spare, followed.MatchString); i >= 0 {
			t.Errorf("%s matches %s", a.spare[i], followed)
		}
		for _, row := range rowsOf(t, table.Pages, o.Out) {
			if want := a.pages[slices.IndexFunc(a.pages, func(p synth.Page) bool { return p.URL == row.URL })].Label.Type; row.PageType != string(want) {
				t.Errorf("%s is %s, want %s\n%s", row.URL, row.PageType, want, sites[0].Model)
				break
			}
		}
		posts := a.postsIn(t, o.Out)
		for m, row := range posts {
			a.checkPlace(t, m, row, posts)
		}
		boards := map[string]string{}
		for _, board := range rowsOf(t, table.Boards, o.Out) {
			boards[board.BoardID] = board.Name
		}
		threads := rowsOf(t, table.Threads, o.Out)
		for _, thread := range threads {
			if boards[thread.BoardID] == "" || thread.PostsFound == 0 || thread.Complete != nil && !*thread.Complete {
				t.Errorf("thread %+v", thread)
			}
		}
		if want := 7 * len(boards); len(threads) != want {
			t.Errorf("%d threads in the boards %v, want %d", len(threads), boards, want)
		}
	})
}

// postsIn checks that an output folder has each message once, with its parts.
func (a mailArchive) postsIn(t *testing.T, dir string) map[*mailMessage]table.Post {
	posts, rows := map[*mailMessage]table.Post{}, rowsOf(t, table.Posts, dir)
	for _, row := range rows {
		m := a.messages[row.Text]
		if m == nil {
			t.Fatalf("%s: nobody wrote %q", row.PageURL, row.Text)
		}
		if posts[m] = row; row.Author != m.Name || row.PostedAt == nil || !table.Time(*row.PostedAt).Equal(m.At) || row.Signature != m.signature {
			t.Fatalf("%s: by %q at %q, signed %q", row.PageURL, row.Author, row.PostedAtText, row.Signature)
		}
		if m.quote != "" && (len(row.Quotes) != 1 || row.Quotes[0].Text != m.quote || row.Quotes[0].Author != m.Parent.Name) {
			t.Fatalf("%s: quotes %q", row.PageURL, row.Quotes)
		}
	}
	if len(posts) != len(a.messages) || len(rows) != len(posts) {
		t.Fatalf("%d rows with %d of %d messages", len(rows), len(posts), len(a.messages))
	}
	return posts
}

func (a mailArchive) checkPlace(t *testing.T, m *mailMessage, row table.Post, posts map[*mailMessage]table.Post) {
	if row.ThreadID != posts[m.Line()[0]].ThreadID || row.ThreadTitle != m.Topic || row.IsOpening == nil || *row.IsOpening != (m.Parent == nil) {
		t.Fatalf("%s: post %d of %q, opening known: %v", row.PageURL, row.Position, row.ThreadTitle, row.IsOpening != nil)
	}
	// An index cannot show a parent in the month before.
	isShown := m.quote != "" || m.Above != nil && !a.flags["unlinked"]
	if row.ReplyTo != posts[m.Parent].PostID && (isShown || row.ReplyTo != "") {
		t.Fatalf("%s answers %q, want %s", row.PageURL, row.ReplyTo, posts[m.Parent].PageURL)
	}
}

func TestOneMailPageGivesItsPost(t *testing.T) {
	eachArchiver(t, func(t *testing.T, a mailArchive) {
		for _, page := range a.pages {
			posts, err := extract.Posts(page.URL, []byte(page.HTML), extract.Options{})
			if isThread := page.Label.Type == forum.ThreadPage; err != nil || isThread != (len(posts) > 0) {
				t.Fatalf("%s: %d posts, error %v", page.URL, len(posts), err)
			} else if isThread && !gate.Pass("http://a.example/b", []byte(page.HTML)) {
				t.Fatalf("%s: %q", page.URL, gate.Signals("http://a.example/b", []byte(page.HTML)))
			}
			for _, p := range posts {
				if m := a.messages[p.Text]; !a.flags["needs-site"] && (m == nil || p.Author != m.Name) {
					t.Fatalf("%s: %q by %q", page.URL, p.Text, p.Author)
				}
			}
		}
	})
}

func TestMailNeedsNoCommentsOrClasses(t *testing.T) {
	hints := regexp.MustCompile(`(?s)<!--.*?-->| class="[^"]*"`)
	eachArchiver(t, func(t *testing.T, a mailArchive) {
		for i := range a.pages {
			// An empty class keeps the boxes of the layout apart from those of a text.
			a.pages[i].HTML = hints.ReplaceAllStringFunc(a.pages[i].HTML, func(hint string) string {
				return map[byte]string{' ': ` class=""`}[hint[0]]
			})
		}
		o := over(t, writeWARC(t, a.pages))
		mustRun(t, o)
		a.postsIn(t, o.Out)
	})
}

func TestCrawlOfMailArchiveFetchesEachMessage(t *testing.T) {
	eachArchiver(t, func(t *testing.T, a mailArchive) {
		first := slices.IndexFunc(a.pages, func(p synth.Page) bool { return p.Label.Type == forum.ThreadPage })
		for _, start := range []string{a.pages[0].URL, a.pages[first].URL} {
			site := &mailServer{mailArchive: a}
			if _, err := crawl.Run(t.Context(), crawl.Threadmill{}, site, crawl.Options{Start: start}); err != nil {
				t.Fatalf("from %s: %v", start, err)
			}
			for text, m := range a.messages {
				// Nothing may lead from a message to the other lists.
				isDue := start == a.pages[0].URL || m.List == "bees"
				if line, _, _ := strings.Cut(text, "\n"); isDue && !strings.Contains(site.served.String(), line) {
					t.Fatalf("from %s: %d fetches lack %q", start, site.fetches, line)
				}
			}
		}
	})
}

type mailServer struct {
	mailArchive
	served  strings.Builder
	fetches int
}

func (s *mailServer) Fetch(_ context.Context, url string) (crawl.Page, error) {
	s.fetches++
	for _, page := range s.pages {
		if page.URL == url {
			s.served.WriteString(page.HTML)
			return crawl.PageOf(&archive.Response{URL: url, Status: page.Status, HTML: true, Body: []byte(page.HTML)}), nil
		}
	}
	return crawl.Page{URL: url, Status: 404}, nil
}
