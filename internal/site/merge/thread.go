package merge

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/text/lang"
)

const (
	// langSampleBytes is how much of a thread's text its language is told from.
	langSampleBytes = 1 << 10
)

// A thread collects what pages say of one thread. Facts arrive in the order
// listed, shown, echoed, and within each the latest capture first.
type thread struct {
	id       string
	basePath string
	declared string // language

	// The first page gives the best title, as later ones may add their number.
	onFirstPage, onOtherPage, inIndex, inEcho forum.Thread

	aliases      map[string]bool
	paging       paging
	lastCaptured time.Time
	copies       copies
	// mail is set for a thread of a mail archive.
	mail *conversation
	// echoing is set by the first echo, and wholeBeforeEchoes along with it.
	echoing, wholeBeforeEchoes bool
}

func (t *thread) add(role byte, seen *fact.Fact) {
	t.basePath, t.declared = cmp.Or(t.basePath, seen.BasePath), cmp.Or(t.declared, seen.Lang)
	for _, alias := range seen.Aliases {
		if t.aliases == nil {
			t.aliases = map[string]bool{}
		}
		t.aliases[strings.Clone(alias)] = true
	}
	if seen.Ties != nil {
		t.mail = cmp.Or(t.mail, new(conversation))
		t.mail.add(role, seen)
	}
	switch {
	case role == listed:
		fillThread(&t.inIndex, seen.Thread, nil)
		return
	case role == echoed:
		fillThread(&t.inEcho, seen.Thread, seen.Board)
		t.addEcho(seen)
		return
	case seen.Number == 1:
		fillThread(&t.onFirstPage, seen.Thread, seen.Board)
	default:
		fillThread(&t.onOtherPage, seen.Thread, seen.Board)
	}
	if len(seen.Posts) == 0 {
		return
	}
	if seen.CapturedAt.After(t.lastCaptured) {
		t.lastCaptured = seen.CapturedAt
	}
	t.paging.add(seen)
	t.copies.addPage(seen, true)
}

// addEcho lets an echo add posts only to a thread that may lack some. In a
// thread that is whole, a post that matches none is a misreading.
func (t *thread) addEcho(seen *fact.Fact) {
	if !t.echoing {
		t.copies.settleCut()
		t.echoing, t.wholeBeforeEchoes = true, t.paging.summary(t.inIndex.Pages).whole
	}
	t.copies.addPage(seen, t.mail != nil || !t.wholeBeforeEchoes || seen.CapturedAt.Sub(t.lastCaptured) > fact.SameCrawl)
}

func fillThread(t, from *forum.Thread, board *forum.Board) {
	t.URL, t.BoardID = cmp.Or(t.URL, from.URL), cmp.Or(t.BoardID, from.BoardID)
	t.Title, t.Author = cmp.Or(t.Title, from.Title), cmp.Or(t.Author, from.Author)
	t.Replies, t.Views = cmp.Or(t.Replies, from.Replies), cmp.Or(t.Views, from.Views)
	t.Pages, t.LastModified = cmp.Or(t.Pages, from.Pages), cmp.Or(t.LastModified, from.LastModified)
	t.License, t.OptOut = cmp.Or(t.License, from.License), t.OptOut || from.OptOut
	if board != nil {
		t.BoardID = cmp.Or(t.BoardID, board.ID)
	}
}

func (t *thread) emit(s *Site) error {
	t.copies.settleCut()
	posts := inOrder(t.copies.pages)
	assignIDs(t.id, posts)
	t.cutEndings(s, posts)
	linkPosts(posts, t.copies.byNativeID)

	about := t.onFirstPage
	for _, view := range []*forum.Thread{&t.onOtherPage, &t.inIndex, &t.inEcho} {
		fillThread(&about, view, nil)
	}
	pages := t.paging.summary(t.inIndex.Pages)
	replies := s.forum(t.basePath).replies(about.Replies)
	complete := isComplete(pages, posts, replies)
	if t.mail != nil {
		t.mail.describe(&about, posts)
		replies, complete = about.Replies, t.mail.isComplete(posts, about.Replies)
	}
	row := table.Thread{
		ThreadID: t.id, Site: s.Name, BoardID: about.BoardID, URL: about.URL, Title: about.Title, Author: about.Author,
		RepliesListed: count(replies), Views: count(about.Views), LastModified: micros(about.LastModified),
		PostsFound: int64(len(posts)), PagesListed: int32(pages.listed), PagesFound: int32(pages.found),
		Complete: complete, Aliases: slices.Sorted(maps.Keys(t.aliases)),
		BasePath: s.forum(t.basePath).basePath, License: about.License, OptOut: new(about.OptOut),
		LastModifiedPrecision: precision(about.LastModified),
	}
	if err := t.emitPosts(s, posts, &row); err != nil {
		return err
	}
	if err := pages.emitFlip(s, table.Flip{BoardID: row.BoardID, ThreadID: t.id, Name: row.Title, URL: row.URL}); err != nil {
		return err
	}
	return s.Emit(&row)
}

// cutEndings comes after the ids are made, so that a post has the same id
// whether or not enough of its site was captured to show its signature.
func (t *thread) cutEndings(s *Site, posts []*post) {
	if s.CutEnding == nil {
		return
	}
	for _, p := range posts {
		s.CutEnding(t.basePath, &p.Post)
		p.letters = nil
	}
}

// emitPosts also fills in what the posts tell of their thread.
func (t *thread) emitPosts(s *Site, posts []*post, of *table.Thread) error {
	s.Counts["posts_repeated"] += t.copies.repeated
	s.Counts["posts_only_in_echo_dropped"] += t.copies.dropped
	if len(posts) == 0 {
		return nil
	}
	opening := isOpening(posts)
	if t.mail != nil {
		opening = t.mail.isOpening(posts[0])
	}
	if of.HasOpening = opening != nil && *opening; of.HasOpening {
		of.Author = cmp.Or(posts[0].Author, of.Author)
		of.Fingerprint = fingerprint(of.Title, posts[0].Text)
	}
	if !s.skipsLang {
		of.Lang = lang.Detect(textSample(posts), t.declared)
	}

	totals := s.forum(t.basePath)
	totals.threads++
	if slices.ContainsFunc(posts, func(p *post) bool { return p.Accepted != nil }) {
		totals.questions++
	}
	totals.posts += of.PostsFound
	totals.postsByLang[of.Lang] += of.PostsFound
	s.threadsFound[of.BoardID]++

	row := new(table.Post)
	for i, p := range posts {
		*row = p.row(of)
		if totals.Failed {
			row.Confidence = min(row.Confidence, *totals.Quality)
		}
		row.Position, row.IsOpening = int32(i+1), opening
		if err := s.Emit(row); err != nil {
			return err
		}
		opening = new(false)
	}
	return nil
}

// isOpening says whether the first of the posts opens the thread.
func isOpening(posts []*post) *bool {
	first := posts[0]
	switch {
	case first.Opening:
		return new(true)
	case first.page.parent != "":
		return new(false)
	case first.firstOn.number == 0 || first.firstOn.number == 1 && runsBackwards(posts):
		return nil
	}
	return new(first.firstOn.number == 1)
}

func isComplete(pages pageSummary, posts []*post, replies *int) *bool {
	cut := false
	for _, p := range posts {
		cut = cut || p.Truncated
	}
	counted := replies != nil && len(posts) > *replies
	switch {
	case len(posts) == 0 || cut || replies != nil && !counted:
		return new(false)
	case pages.whole && (pages.oneSize || counted):
		return new(true)
	case pages.gap && pages.found > 0:
		return new(false)
	}
	return nil
}

func textSample(posts []*post) string {
	var sample strings.Builder
	for _, p := range posts {
		if room := langSampleBytes - sample.Len(); len(p.Text) >= room {
			sample.WriteString(strings.ToValidUTF8(p.Text[:room], ""))
			break
		}
		sample.WriteString(p.Text)
		sample.WriteByte('\n')
	}
	return sample.String()
}
