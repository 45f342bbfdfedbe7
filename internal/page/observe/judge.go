package observe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/mail"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// FewPages is the size below which a sample cannot show which URLs are no threads.
const FewPages = 12

// A Forum is a model, ready for use. The zero value knows nothing, and reads
// each page by itself. It is safe for concurrent use.
type Forum struct {
	forum.Model
	// Rules is nil in the zero value.
	Rules     *urls.Rules
	templates post.Templates
	memo      *post.Memo
}

// Compile checks and prepares a model.
func Compile(model forum.Model) (*Forum, error) {
	rules, err := urls.Compile(model.URLs)
	if err != nil {
		return nil, err
	}
	rules.Lens = urls.LensFor(model.BasePath)
	templates, err := post.Compile(model.Templates)
	if err != nil {
		return nil, err
	}
	return &Forum{Model: model, Rules: rules, templates: templates}, nil
}

// Firm reports whether the URL rules are known well enough to rule pages out.
func (f *Forum) Firm() bool {
	// A model written by hand has no sample, and is taken at its word.
	if f.Rules == nil || 0 < f.SampledPages && f.SampledPages < FewPages {
		return false
	}
	return len(f.URLs.Thread) > 0 && (len(f.URLs.Index) > 0 || f.URLs.Entry != "")
}

// A Verdict is the type of a page, and what was read to find it.
type Verdict struct {
	Type forum.PageType
	// Reason says why, in a sentence for a user.
	Reason string
	Page   *navigation.Page
	// Place is set for all but other pages.
	Place navigation.Place
	// Posts is set for thread pages, and Lists for entry and index pages.
	Posts post.Result
	Lists []navigation.List
	// In a mail archive, Mail and Rows take the place of those three.
	Mail *mail.Page
	Rows []mail.Row
	// A Doubtful thread page is one only if the rest of its site says so.
	Standing  Standing
	Headlined bool
	// NoBoard marks an index such as the latest or the unanswered threads.
	NoBoard bool
}

// TypeAlone is the page's type where no other page can be asked.
func (v Verdict) TypeAlone() forum.PageType {
	if v.Standing == Doubtful {
		return forum.OtherPage
	}
	return v.Type
}

// A judge holds what is known of one page while it is typed.
type judge struct {
	*Forum
	Verdict
	own  urls.Address
	link forum.LinkKind
	// known is what the templates find on the page, or nil until they have read it.
	known *post.Result
	// teasers is set for a page that previews threads.
	teasers []navigation.List
}

// Judge returns the verdict on a page.
func (f *Forum) Judge(p *tree.Page) Verdict { return f.judge(p, nil) }

func (f *Forum) judge(p *tree.Page, known *post.Result) Verdict {
	j := judge{Forum: f, link: forum.OtherLink, known: known}
	j.Page = navigation.Open(p, f.Rules)
	j.Page.SetSiteNames(f.SiteNames)
	j.own = j.Page.Parse(j.Page.Self(), "")
	if f.Rules != nil {
		j.link = f.Rules.Link(j.Page.Self())
	}
	switch {
	case f.Kind == mail.Kind:
		j.judgeMail()
	case f.Rules == nil && j.tryMail(false):
	case f.Firm() && j.hasIndexURL() && !j.hasThreadURL():
		// Where one script shows all pages, a thread's URL can pass for a variant of an index's.
		if j.link != forum.OtherLink || len(j.read().Posts) == 0 || !j.tryThread() || j.Headlined {
			j.Verdict = Verdict{Page: j.Page}
			j.tryIndex()
		}
	case j.tryThread() && j.Standing > Doubtful:
	case j.isAside() && j.Standing == 0:
		j.reject("its URL is that of a search, a profile or a form, and matches no regex")
	case !j.isAside():
		// A list's rows may pass for posts, and its own reading comes first.
		doubted := j.Verdict
		j.Verdict = Verdict{Page: j.Page, Reason: j.Reason}
		if j.tryIndex(); j.Type == forum.OtherPage && doubted.Standing == Doubtful {
			j.Verdict = doubted
			j.Page.SetContent(Spans(j.Posts))
		}
	}
	return j.Verdict
}

func (j *judge) accept(t forum.PageType, reason string) bool {
	j.Type, j.Reason = t, reason
	return true
}

func (j *judge) reject(reason string) {
	if j.Reason == "" {
		j.Reason = reason
	}
	j.Verdict = Verdict{Type: forum.OtherPage, Reason: j.Reason, Page: j.Page}
}

// matches reports whether the page's URL is one of the given type, or a variant of one.
func (j *judge) matches(of forum.PageType) bool {
	if j.Rules == nil {
		return false
	}
	_, page := j.Rules.Rewind(of, j.Page.Self())
	return page != 0 || j.Rules.Reduce(of, j.own.First) != "" || j.Rules.Reduce(of, j.Page.Self()) != ""
}

func (j *judge) hasThreadURL() bool {
	if j.Rules.ThreadName(j.Page.Self()) != "" {
		return true
	}
	if j.link == forum.IndexLink || j.link == forum.EntryLink || j.link != forum.ThreadLink && j.Firm() && j.matches(forum.IndexPage) &&
		!j.matches(forum.ThreadPage) && !j.Rules.IsView(j.Page.Self()) {
		return false
	}
	return j.link == forum.ThreadLink || j.own.Kind == urls.Thread || j.matches(forum.ThreadPage) || j.Rules != nil && j.Rules.IsView(j.Page.Self())
}

func (j *judge) hasIndexURL() bool {
	if j.link == forum.EntryLink || j.link == forum.IndexLink {
		return true
	}
	return j.matches(forum.IndexPage) || j.Rules != nil && (j.Rules.IsEntry(j.own.First) || j.Rules.ExtendsEntry(j.Page.Self()))
}

// hasBareURL reports whether the page is the forum's directory, or a script or a page called "forums" in it without a query.
func (j *judge) hasBareURL() bool {
	return (j.own.Vague || urls.NamesForum(j.own.First)) && !strings.Contains(j.Page.Self(), "?") && urls.Directory(j.Page.Self()) == urls.Directory(j.URLs.Entry)
}

func (j *judge) isAside() bool { return j.link == forum.OtherLink && j.own.Kind == urls.Aside }

func (j *judge) read() post.Result {
	if j.known == nil {
		j.known = new(j.templates.ReadWith(j.memo, j.Page.Page))
	}
	return *j.known
}

func (j *judge) tryThread() bool {
	byURL := j.hasThreadURL() && !j.isAside()
	found := j.read()
	if len(found.Posts) == 0 && (byURL || !j.Firm() && !j.isAside()) {
		found = post.Guess(j.Page.Page)
	}
	if len(found.Posts) == 0 && !found.NeedsJavaScript || !byURL && !j.Firm() && AreRows(j.Page, j.own, found) {
		return false
	}
	if j.teasers = Teasers(j.Page, found); j.teasers != nil {
		return false
	}
	j.Posts = found
	j.Page.SetContent(Spans(found))
	j.Place = j.Page.Locate(forum.ThreadPage)
	if len(found.Posts) == 0 {
		return j.accept(forum.ThreadPage, "its posts are loaded by JavaScript")
	}
	var reason string
	j.Standing, reason = j.standing(byURL)
	return j.accept(forum.ThreadPage, reason)
}

// standing weighs a page that has posts.
func (j *judge) standing(byURL bool) (Standing, string) {
	matched := j.link == forum.ThreadLink || j.link == forum.FlipLink && j.matches(forum.ThreadPage)
	if matched && j.Firm() || j.Rules.ThreadName(j.Page.Self()) != "" {
		return Matched, "it has posts, and the URL of a thread"
	}
	j.Headlined = IsHeadlined(j.Page, j.Posts)
	switch {
	case j.isAside():
		return Doubtful, fmt.Sprintf("it repeats %d posts, under the URL of a search, a profile or a form", len(j.Posts.Posts))
	case j.Headlined && !byURL:
		return Doubtful, fmt.Sprintf("it repeats %d posts, each under a link to another page", len(j.Posts.Posts))
	case j.Firm() && j.Rules.IsFirst(forum.ThreadPage, j.Place.First):
		return Linked, "it has posts, and names a thread as its own"
	case byURL:
		return Plausible, "it has posts, and a URL like a thread's"
	case !j.Firm():
		return Plausible, "it has posts"
	case j.standsInBoard():
		return Plausible, "it has posts, and its breadcrumb leads to a board"
	}
	return Doubtful, fmt.Sprintf("it repeats %d posts, but neither its URL nor its own links name a thread", len(j.Posts.Posts))
}

func (j *judge) standsInBoard() bool {
	ancestors := j.Page.Ancestors(j.Place, j.URLs.Entry)
	return len(ancestors) > 0 && !j.Place.Vague && len(j.Page.Trail()) > 1 && j.Rules.IsFirst(forum.IndexPage, ancestors[len(ancestors)-1].URL)
}

// AreRows reports whether what was read as posts, under a URL that is not like
// a thread's, is evidently a list of threads or boards.
func AreRows(p *navigation.Page, own urls.Address, found post.Result) bool {
	if own.Kind != urls.Board && (!own.Vague || own.Jump) || len(found.Spans) == 0 {
		return false
	}
	p.SetContent(Spans(found))
	return slices.ContainsFunc(p.Lists(), func(l navigation.List) bool {
		middle := l.Rows[len(l.Rows)/2]
		return l.Evident && (l.Kind == urls.Thread || own.Vague) && (p.InContent(middle.Link.Node) || p.InContent(middle.End-1))
	})
}

// Spans returns where the posts of a result are.
func Spans(found post.Result) []navigation.Span {
	spans := make([]navigation.Span, len(found.Spans))
	for i, s := range found.Spans {
		spans[i] = navigation.Span{Start: s.Start, End: s.End}
	}
	return spans
}

// mayBeAnything reports a page that only a bare word in its URL makes a board.
func (j *judge) mayBeAnything() bool { return j.own.IsBareName() && !j.endsTrail() }

// endsTrail reports whether the page's last crumb leads to a board,
// and its URL or its <title> says that it is one too.
func (j *judge) endsTrail() bool {
	trail := j.Page.Trail()
	if len(trail) == 0 {
		return false
	}
	last := trail[len(trail)-1]
	return j.Rules.IsBoard(last.URL) && (!j.own.IsBareName() || last.Anchor != "" && strings.Contains(j.Page.DeclaredTitle(), last.Anchor))
}

// minIndexRows is how many threads a page must list to be an index whatever its URL.
const minIndexRows = 3

// linksToThreads spares most pages the search for lists.
func (j *judge) linksToThreads() bool {
	var found []string
	for _, link := range j.Page.InternalLinks() {
		if link.Fragment == "" && !slices.Contains(found, link.URL) && j.Rules.IsFirst(forum.ThreadPage, link.URL) {
			if found = append(found, link.URL); len(found) == minIndexRows {
				return true
			}
		}
	}
	return false
}

func (j *judge) isFilledByThreads() bool {
	var all navigation.List
	for _, list := range j.Lists {
		if list.Kind == urls.Thread {
			all.Rows = append(all.Rows, list.Rows...)
		}
	}
	slices.SortFunc(all.Rows, func(a, b navigation.Row) int { return int(a.Start - b.Start) })
	return len(all.Rows) >= minIndexRows && j.Page.Fills(all)
}

func (j *judge) tryIndex() {
	if j.Kind == imageboard && j.teasers == nil {
		j.teasers = Teasers(j.Page, j.read())
	}
	byURL := j.hasIndexURL() || j.teasers != nil
	if j.own.Echo && j.link == forum.OtherLink || j.Firm() && !byURL && j.link != forum.FlipLink && j.own.Kind != urls.Board && !j.hasBareURL() && !j.linksToThreads() {
		j.reject("it has no posts, and not the URL of a board")
		return
	}
	j.Page.SetContent(nil)
	if j.Lists = j.teasers; j.Lists == nil {
		j.Lists = navigation.MainLists(j.Page.Lists())
	}
	if j.Firm() {
		j.Lists = slices.DeleteFunc(j.Lists, func(l navigation.List) bool { return !l.Certain })
	}
	j.Page.SetContent(navigation.Spans(j.Lists))
	j.Place = j.Page.Locate(forum.IndexPage)
	evident := slices.ContainsFunc(j.Lists, func(l navigation.List) bool { return l.Evident })
	// Under a bare word, a list of users or tags looks like one of boards.
	listsForum := evident || slices.ContainsFunc(j.Lists, func(l navigation.List) bool { return l.Kind == urls.Thread })
	switch {
	case j.link == forum.EntryLink && (j.Firm() || len(j.Lists) > 0):
		j.accept(forum.EntryPage, "its URL is the entry")
	case j.Firm() && (j.link == forum.IndexLink || j.link == forum.FlipLink && byURL) && (listsForum || !j.mayBeAnything()):
		j.accept(forum.IndexPage, "its URL is that of a board")
	case len(j.Lists) == 0 && j.Kind == imageboard && j.Firm() && j.linksToThreads():
		j.NoBoard = j.accept(forum.IndexPage, "it is a catalogue of threads")
	case len(j.Lists) == 0 && j.Firm() && byURL && j.endsTrail():
		j.accept(forum.IndexPage, "it is an empty view of the board that its breadcrumb ends in")
	case len(j.Lists) == 0, j.Firm() && !listsForum && j.mayBeAnything():
		j.reject("it has no posts, and no list of threads or boards")
	case j.Rules != nil && j.Rules.IsEntry(j.Place.First) && j.Place.Number == 1:
		j.accept(forum.EntryPage, "it is the entry in another order")
	case byURL || j.link == forum.FlipLink && listsForum || j.Rules != nil && j.Rules.IsFirst(forum.IndexPage, j.Place.First):
		j.accept(forum.IndexPage, "it lists threads or boards, under a board's URL or a variant of one")
	case j.Firm() && j.hasBareURL() && evident && j.Lists[0].Kind == urls.Board:
		j.accept(forum.EntryPage, "it lists the boards, under another name for the entry")
	case j.Firm() && j.isFilledByThreads():
		j.NoBoard = j.accept(forum.IndexPage, "its main list leads to threads, though it is no board")
	case j.Firm():
		j.reject("it lists threads, but is no board")
	case !evident && j.own.Kind != urls.Board || !j.Lists[0].Certain && !evident:
		j.reject("it has no posts, and its lists lack the counts that a forum shows")
	case (j.own.Vague || urls.NamesForum(j.own.First)) && j.Place.Number == 1 && j.URLs.Entry == "":
		j.accept(forum.EntryPage, "it lists boards or threads, and its URL names none")
	default:
		j.accept(forum.IndexPage, "it lists threads or boards, with counts")
	}
}
