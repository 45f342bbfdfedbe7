package fit

import (
	"cmp"
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A sample is one page to learn from, and what has been read from it.
type sample struct {
	*navigation.Page
	lens      *urls.Lens
	own       urls.Address
	siteNames []string
	// isThread says that the page shows posts, which are in found; otherwise it may have lists.
	isThread bool
	found    post.Result
	// previews says that its posts are the teasers of other pages' threads.
	previews bool
	// isPublication marks an article or a product page with no sign of a forum.
	isPublication bool
	lists         []navigation.List
	// place is set for pages with posts or lists.
	place navigation.Place
}

// distinct returns the latest capture of each URL, in the order of the URLs.
func distinct(pages []*tree.Page) []*tree.Page {
	pages = slices.Clone(pages)
	slices.SortStableFunc(pages, func(a, b *tree.Page) int {
		return cmp.Or(cmp.Compare(urls.Key(a.URL), urls.Key(b.URL)), b.CapturedAt.Compare(a.CapturedAt), cmp.Compare(a.URL, b.URL))
	})
	return slices.CompactFunc(pages, func(a, b *tree.Page) bool { return urls.Key(a.URL) == urls.Key(b.URL) })
}

func openAll(pages []*tree.Page, lens *urls.Lens) []*sample {
	samples := make([]*sample, len(pages))
	for i, p := range pages {
		samples[i] = new(sample)
		samples[i].open(p, lens)
	}
	return samples
}

func (s *sample) open(p *tree.Page, lens *urls.Lens) {
	s.Page, s.lens = navigation.OpenThrough(p, lens), lens
	s.own = s.Parse(s.Self(), "")
}

// reopen reads the page's place and lists again, through a better lens.
func (s *sample) reopen(lens *urls.Lens) {
	if s.open(s.Page.Page, lens); s.isThread {
		s.locateThread()
	} else {
		s.lists, s.place = nil, navigation.Place{}
		s.readLists()
	}
}

// base returns the directory of the forum software that an address is part of.
func (s *sample) base(a urls.Address) string {
	if mount := s.lens.MountOf(a.First); len(mount) > len(a.Base) {
		return mount
	}
	return a.Base
}

// readLists reads the lists of a page that may be an index.
func (s *sample) readLists() {
	if s.own.Kind == urls.Aside || s.own.Echo {
		return
	}
	if s.previews {
		s.lists = observe.Teasers(s.Page, s.found)
	} else {
		s.lists = navigation.MainLists(s.Lists())
	}
	if len(s.lists) > 0 {
		s.SetContent(navigation.Spans(s.lists))
		s.place = s.Locate(forum.IndexPage)
	}
}

// isIndex reports a page that is filled by a list with counts, and shows no posts.
func (s *sample) isIndex() bool {
	return !s.isThread && slices.ContainsFunc(s.lists, func(l navigation.List) bool { return l.Counted && s.Fills(l) })
}

// listsItsAuthors reports a page with posts, and a list whose every row leads to the author of one.
func (s *sample) listsItsAuthors() bool {
	authors := map[string]bool{}
	for _, p := range post.Guess(s.Page.Page).Posts {
		authors[urls.SessionlessKey(p.AuthorURL)] = true
	}
	return slices.ContainsFunc(s.lists, func(l navigation.List) bool {
		return !slices.ContainsFunc(l.Rows, func(row navigation.Row) bool { return !authors[urls.SessionlessKey(row.Link.URL)] })
	})
}

func (s *sample) readPosts(templates post.Templates) {
	found := templates.Read(s.Page.Page)
	if len(found.Posts) == 0 {
		found = post.Unmarked(s.Page.Page)
	}
	if len(found.Posts) == 0 && !found.NeedsJavaScript || observe.AreRows(s.Page, s.own, found) {
		s.isPublication = found.Publication
		return
	}
	if observe.Teasers(s.Page, found) != nil {
		s.previews, s.found = true, found
		s.readLists()
		return
	}
	s.isThread, s.found, s.lists = true, found, nil
	s.locateThread()
}

func (s *sample) locateThread() {
	s.SetSiteNames(s.siteNames)
	s.SetContent(observe.Spans(s.found))
	s.place = s.Locate(forum.ThreadPage)
}

// items returns the texts of a page's posts, or the links of its rows.
func (s *sample) items() (items []string) {
	for _, post := range s.found.Posts {
		items = append(items, post.Text)
	}
	for _, list := range s.lists {
		for _, row := range list.Rows {
			items = append(items, row.Link.URL)
		}
	}
	return items
}
