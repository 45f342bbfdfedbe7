package observe

import (
	"cmp"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/mail"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/page/rights"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// Ties are what a page of a mail archive says about the threads of messages.
type Ties struct {
	// Envelopes has one for each post, and Topic is the first one's subject without "Re:" and tags.
	Envelopes []mail.Envelope
	Topic     string
	// Branches are the rows of the threads that the page outlines.
	Branches []Branch
}

// A Branch is a message in the outline of a thread.
type Branch struct {
	// Key and Root are the keys of its own URL and of the top row's.
	Key, Root string
	// Parent is the native id of the message that it answers, or "".
	Parent string
	// Row is the place of its thread among those that the page lists, or -1.
	Row int
}

// judgeMail types a page of a known archive.
func (j *judge) judgeMail() {
	self := mail.Plain(j.Page.Self())
	isMessage := j.isMessage(self)
	if j.Rules.IsEntry(self) && !isMessage {
		j.Rows = mail.Rows(j.Page.Page, j.isMessage, "")
		j.accept(forum.EntryPage, "its URL is the entry")
		return
	}
	isList := !isMessage && (j.Rules.IsBoard(self) || j.Rules.Link(self) == forum.FlipLink)
	if !isList && j.tryMail(isMessage) {
		return
	} else if isMessage {
		j.reject("it has the URL of a message, but no sender and date above a text")
		return
	}
	j.Rows = mail.Rows(j.Page.Page, j.isMessage, "")
	switch {
	case isList:
		j.accept(forum.IndexPage, "its URL is that of a list or of one of its months")
	case mail.IsIndex(self, j.Rows):
		j.accept(forum.IndexPage, "it lists the messages in its folder")
	default:
		j.reject("it shows no message, and is no index of a list")
	}
}

func (f *Forum) isMessage(url string) bool {
	url = mail.Plain(f.Rules.Clean(url))
	return f.Rules.IsFirst(forum.ThreadPage, url) || f.Rules.IsView(url)
}

func (j *judge) tryMail(expected bool) bool {
	if j.Mail = mail.Read(j.Page.Page, mail.Layout{Expected: expected, Boilerplate: j.Boilerplate, Tags: j.SiteNames}); j.Mail == nil {
		return false
	}
	j.Standing, j.Rows = Matched, j.Mail.Rows
	return j.accept(forum.ThreadPage, "it shows mail, with the signs of a list's archive")
}

// mailThreadID names a thread after its first message, whichever page shows that.
func mailThreadID(site string, list mail.Place, nativeID string) string {
	return id(forum.ThreadPage, site, urls.Address{Base: list.Name(), ID: nativeID})
}

func listBoard(site string, list mail.Place) *forum.Board {
	return &forum.Board{ID: id(forum.IndexPage, site, urls.Address{Base: list.Name()}), URL: list.ListURL()}
}

// locateMail is Site.Locate for an archive.
func (f *Forum) locateMail(url string) (threadID, boardID string) {
	if url = mail.Plain(url); f.isMessage(url) {
		return mailThreadID(urls.Site(url), mail.PlaceOf(url), mail.NativeID(url)), ""
	} else if list := mail.IndexPlace(url); list.IsFront() && f.Rules.IsBoard(url) {
		return "", listBoard(urls.Site(url), list).ID
	}
	return "", ""
}

func (r *reader) readMail() {
	page, out := r.Mail, &r.out
	out.Posts, out.CanonicalURL, out.Board = page.Posts, page.URL, listBoard(r.site, page.List)
	out.Board.Name = page.ListName
	out.Thread = &forum.Thread{
		ID:  mailThreadID(r.site, page.Place, cmp.Or(page.Posts[0].NativeID, mail.NativeID(page.URL))),
		URL: page.URL, BoardID: out.Board.ID, Title: page.Title,
		License: rights.License(r.Page.Page, page.Spans), OptOut: rights.PageOptsOut(r.Page.Tree),
	}
	rules := r.forum.Rules
	if out.Echo = rules != nil && rules.IsView(page.URL) && !rules.IsFirst(forum.ThreadPage, page.URL); page.IsView && !out.Echo {
		out.Number = 1
	}
	out.Evidence = Evidence{Standing: Matched, Layout: mail.Kind, HasThreadID: out.Number == 1, Ties: &Ties{Envelopes: page.Envelopes, Topic: page.Subject.Topic}}
	if name := rules.ThreadName(page.URL); name != "" {
		out.Thread.ID, out.Fixed = mailThreadID(r.site, page.Place, name), true
	}
	r.readBranches(nil)
}

// readBranches takes the place of each top row's thread among those listed.
func (r *reader) readBranches(places map[string]int) {
	if !mail.IsNested(r.Rows) {
		return
	}
	sizes := map[string]int{}
	for _, row := range r.Rows {
		sizes[row.Root]++
	}
	for _, row := range r.Rows {
		b := Branch{Key: urls.Key(row.URL), Root: urls.Key(row.Root), Row: -1}
		if row.Parent != "" {
			b.Parent = mail.NativeID(row.Parent)
		}
		if place, listed := places[row.Root]; listed {
			b.Row = place
		} else if sizes[row.Root] == 1 {
			continue // a link beside the outline
		}
		r.out.Ties.Branches = append(r.out.Ties.Branches, b)
	}
}

func (r *reader) readMailIndex() {
	self := mail.Plain(r.Page.Self())
	r.out.CanonicalURL, r.out.Ties = self, new(Ties)
	list := mail.ListOf(self, r.Rows)
	if r.Type == forum.EntryPage {
		r.out.CanonicalURL = r.forum.URLs.Entry
		r.readLists()
	}
	if mail.IsIndex(self, r.Rows) || r.Type == forum.IndexPage && (len(r.Rows) > 0 || list.LooksLikeIndex()) {
		r.out.Board = listBoard(r.site, list)
	}
	// A month's pager counts the pages of the month, not of the list.
	if own, _ := list.Beside(self); len(r.Rows) > 0 && !own.HasPeriod() {
		if place := r.Page.Locate(forum.IndexPage); place.Flip != nil {
			r.out.CanonicalURL, r.out.Number, r.out.Flip = place.Canonical, place.Number, place.Flip
		}
	}
	r.readBranches(r.readMailThreads())
}

// readLists adds the lists whose own pages an entry links to.
func (r *reader) readLists() {
	for _, link := range r.Page.InternalLinks() {
		if list := mail.IndexPlace(link.URL); list.IsFront() && r.forum.Rules.IsBoard(link.URL) {
			r.out.Boards = append(r.out.Boards, *listBoard(r.site, list))
		}
	}
}

// readMailThreads lists the top rows of an outline. Of an index by date or by
// author, it lists the first row with each subject.
func (r *reader) readMailThreads() (places map[string]int) {
	isNested, listsThreads := mail.IsNested(r.Rows), len(r.forum.URLs.Views) > 0
	var details map[string]forum.Thread
	if listsThreads && !isNested {
		details = rowDetails(r.Page)
	}
	places, topics := map[string]int{}, map[string]bool{}
	for _, row := range r.Rows {
		subject := mail.ParseSubject(row.Subject)
		if place, known := places[row.Root]; known {
			*r.out.Threads[place].Replies++
			continue
		} else if !isNested && topics[subject.Topic] && (subject.IsReply || !listsThreads) {
			continue
		}
		list, thread := mail.ListOf(r.out.CanonicalURL, []mail.Row{row}), details[row.URL]
		thread.ID, thread.URL, thread.BoardID = mailThreadID(r.site, mail.PlaceOf(row.URL), mail.NativeID(row.URL)), row.URL, listBoard(r.site, list).ID
		if thread.Title = subject.Title(append([]string{list.ListURL()}, r.forum.SiteNames...)...); isNested {
			thread.Replies, places[row.Root] = new(0), len(r.out.Threads)
		}
		r.out.Threads, r.out.RowLinks, topics[subject.Topic] = append(r.out.Threads, thread), append(r.out.RowLinks, row.URL), true
	}
	return places
}

// rowDetails returns the counts and dates in a list of whole threads, by URL.
func rowDetails(p *navigation.Page) map[string]forum.Thread {
	details := map[string]forum.Thread{}
	for _, list := range p.Lists() {
		for i, thread := range p.Threads(list, p.DateOrder(list, dates.Unknown)) {
			details[mail.Plain(list.Rows[i].Link.URL)] = thread
		}
	}
	return details
}
