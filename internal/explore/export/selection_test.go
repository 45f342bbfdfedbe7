package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/output/table/tabletest"
)

// withQuestions adds to the sample a host with a Q&A site and a forum, and a
// mirror. A post's id tells its part: a for an answer, c for a comment.
func withQuestions(t *testing.T) string {
	const ask, mirror = "ask.example", "mirror.example"
	dir, yes, no := tabletest.Sample(t), new(true), new(false)
	tabletest.Add(t, dir, table.Sites,
		table.Site{Site: ask, BasePath: "/q/", Kind: "qa", Quality: new(0.95)},
		table.Site{Site: ask, BasePath: "/talk/", Kind: "forum", Quality: new(0.5)},
		table.Site{Site: mirror, BasePath: "/", Kind: "forum", Quality: new(0.9)})
	var threads []table.Thread
	var posts []table.Post
	var pages []table.Page
	add := func(thread table.Thread, own ...table.Post) {
		for i, p := range own {
			p.Site, p.ThreadID, p.Position, p.Markdown = thread.Site, thread.ThreadID, int32(i+1), "*"+p.PostID+"*"
			posts = append(posts, p)
		}
		thread.PostsFound = int64(len(own))
		threads, pages = append(threads, thread), append(pages, table.Page{Site: thread.Site, ThreadID: thread.ThreadID})
	}
	add(table.Thread{ThreadID: "asked", Site: ask, BasePath: "/q/", Title: "__init__ <b> &amp;\n`a_b` #", Lang: "en", OptOut: no, License: "https://l.example/a|b"},
		table.Post{PostID: "Q", IsOpening: yes, IsAccepted: no, Author: "ann_lee"}, table.Post{PostID: "c-on-question", ReplyTo: "Q", IsAccepted: no},
		table.Post{PostID: "a1", Author: "*bo*", Score: new(int64(-1))}, table.Post{PostID: "c-on-answer", ReplyTo: "a1"},
		table.Post{PostID: "a-quoting", ReplyTo: "a1", Quotes: []table.Quote{{PostID: "a1"}}}, table.Post{PostID: "c-last", ReplyTo: "Q"})
	add(table.Thread{ThreadID: "headless", Site: ask, BasePath: "/q/", Lang: "no", OptOut: yes}, table.Post{PostID: "a-late", IsOpening: no})
	add(table.Thread{ThreadID: "solved", Site: ask, BasePath: "/talk/", Lang: "en", OptOut: no, Fingerprint: "f"},
		table.Post{PostID: "S"}, table.Post{PostID: "a2", ReplyTo: "S"}, table.Post{PostID: "c-reply", ReplyTo: "a2"},
		table.Post{PostID: "a-accepted", ReplyTo: "a2", IsAccepted: yes}, table.Post{PostID: "a3"})
	add(table.Thread{ThreadID: "short", Site: mirror, BasePath: "/", Lang: "en", OptOut: no, Fingerprint: "f"}, table.Post{PostID: "m1", Text: "few"})
	add(table.Thread{ThreadID: "wordy", Site: mirror, BasePath: "/", Lang: "en", OptOut: no, Fingerprint: "f"}, table.Post{PostID: "m2", Text: "more words"})
	tabletest.Add(t, dir, table.Threads, threads...)
	tabletest.Add(t, dir, table.Posts, posts...)
	tabletest.Add(t, dir, table.Pages, pages...)
	return dir
}

// values joins one column of a table, without repeats in a row.
func values(t *testing.T, s *Selection, name, column string) string {
	t.Helper()
	var out bytes.Buffer
	if _, err := s.Table(t.Context(), &out, name, "jsonl"); err != nil {
		t.Fatal(err)
	}
	var all []string
	for line := range bytes.Lines(out.Bytes()) {
		var row map[string]any
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		all = append(all, fmt.Sprint(row[column]))
	}
	return strings.Join(slices.Compact(all), " ")
}

func TestAnswersAndMarkdown(t *testing.T) {
	s := selection(t, withQuestions(t), Filter{})
	if got, want := values(t, s, "qa", "post_id"), "a1 a-quoting a-late a2 a-accepted a3"; got != want {
		t.Errorf("answers: %s, want %s", got, want)
	}
	if got, want := values(t, s, "qa", "question"), "*Q* <nil> *S*"; got != want {
		t.Errorf("questions: %s, want %s", got, want)
	}
	wantAll(t, values(t, s, "documents", "markdown"),
		"<nil> # \\_\\_init\\_\\_ \\<b> \\&amp; \\`a_b\\` \\#\n\n## ann_lee\n\n*Q*\n\n***\n\n*c-on-question*\n\n## \\*bo\\*\n\n*a1*")
}

func TestFilters(t *testing.T) {
	dir := withQuestions(t)
	for _, c := range []struct {
		filter         Filter
		threads, sites string
		leftOut        map[Reason]int64
	}{
		{Filter{Langs: []string{"no", "de"}}, "headless", "ask.example", map[Reason]int64{OtherLanguage: 7}},
		{Filter{MinQuality: 0.9, DropOptedOut: true}, "asked short wordy", "ask.example mirror.example", map[Reason]int64{LowQuality: 4, OptedOut: 1}},
		{Filter{MinQuality: 0.1, Dedup: true}, "asked headless solved", "ask.example", map[Reason]int64{LowQuality: 3, LesserCopy: 2}},
		// A copy that another filter leaves out outdoes none.
		{Filter{MinQuality: 0.9, Dedup: true}, "asked headless wordy", "ask.example mirror.example", map[Reason]int64{LowQuality: 4, LesserCopy: 1}},
	} {
		s := selection(t, dir, c.filter)
		for _, name := range []string{"posts", "threads", "documents", "pages"} {
			if got := values(t, s, name, "thread_id"); got != c.threads {
				t.Errorf("%+v: %s has %s, want %s", c.filter, name, got, c.threads)
			}
		}
		if got := values(t, s, "sites", "site"); got != c.sites || !maps.Equal(s.LeftOut, c.leftOut) {
			t.Errorf("%+v: sites %s, left out %v", c.filter, got, s.LeftOut)
		}
	}
}

func TestDataset(t *testing.T) {
	dir, out := withQuestions(t), store.Local(t.TempDir())
	write := func(to store.Folder) error {
		_, err := selection(t, dir, Filter{MinQuality: 0.9}).Dataset(t.Context(), to, "the command")
		return err
	}
	if err := cmp.Or(write(out), store.WriteFile(out, "qa/train-00001.parquet", nil), write(out)); err != nil {
		t.Fatal(err)
	}
	if files, _ := out.List(""); len(files) != 4 {
		t.Errorf("a second export left %v", files)
	}
	card, _ := store.ReadFile(out, cardFile)
	wantAll(t, string(card), "language:\n- \"en\"\n- \"no\"\n", "| ask.example | 2 | 7 |", `| https://l.example/a\|b | 1 | 6 |`,
		"beside its question | 3 |", "at least 0.9", "| of lower or unknown quality | 4 |", "    the command\n")

	for _, name := range []string{cardFile, "posts/train-00000.parquet", table.ManifestFile} {
		theirs := store.Local(t.TempDir())
		if err := store.WriteFile(theirs, name, []byte("mine")); err != nil {
			t.Fatal(err)
		}
		err := write(theirs)
		if files, _ := theirs.List(""); err == nil || len(files) != 1 || files[0].Size != int64(len("mine")) {
			t.Errorf("a folder with another's %s: %v, %v", name, files, err)
		}
	}
}
