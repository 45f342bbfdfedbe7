package fit

import (
	"maps"
	"regexp"
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// This file decides which sampled pages are threads. Posts alone do not tell:
// search results, profiles and issue trackers show the same markup. A thread
// is a page with posts that an index row leads to.

// maxWrapperPages is how many pages of one forum its wrappers are learned from.
// Each costs a full search for posts.
const maxWrapperPages = 24

// findThreads returns a draft for each base path that has thread pages, and
// reads the lists of the other pages.
func findThreads(samples []*sample) map[string]*draft {
	drafts := map[string]*draft{}
	if len(samples) < observe.FewPages {
		addThreads(drafts, slices.DeleteFunc(slices.Clone(samples), func(s *sample) bool { return s.own.Kind == urls.Aside }), false)
		for _, s := range samples {
			// Most pages without posts are articles, and searching one for lists is slow.
			if !s.isThread && s.own.Kind != urls.Thread && (s.own.Kind == urls.Board || !s.isPublication && !urls.EndsInTitle(s.Self())) {
				s.readLists()
			}
		}
		return drafts
	}
	for _, s := range samples {
		if s.own.Kind != urls.Thread {
			s.readLists()
		}
	}
	// A tier is tried only if the one before it, which has better evidence, has no posts.
	evident, listed := listedIn(samples, true), listedIn(samples, false)
	var tiers [3][]*sample
	for _, s := range samples {
		switch {
		case !s.own.Echo && (s.own.Kind == urls.Thread || evident(s)):
			tiers[0] = append(tiers[0], s)
		case s.own.Kind == urls.Aside || slices.ContainsFunc(s.lists, func(l navigation.List) bool { return l.Evident }):
		case !s.own.Echo && listed(s):
			tiers[1] = append(tiers[1], s)
		default:
			tiers[2] = append(tiers[2], s)
		}
	}
	for i, tier := range tiers {
		byBase := map[string][]*sample{}
		for _, s := range tier {
			byBase[s.own.Base] = append(byBase[s.own.Base], s)
		}
		for _, base := range slices.Sorted(maps.Keys(byBase)) {
			addThreads(drafts, byBase[base], i > 0)
		}
		if len(drafts) > 0 {
			break
		}
	}
	return drafts
}

// listedIn returns a test for pages whose URLs are like those in the rows of
// thread lists: all of them, or only those that are evidently a forum's.
func listedIn(samples []*sample, onlyEvident bool) func(*sample) bool {
	var examples []urls.Example
	for _, s := range samples {
		for _, list := range s.lists {
			for _, row := range list.Rows {
				if list.Kind == urls.Thread && (list.Evident || !onlyEvident) {
					examples = append(examples, urls.Example{URL: urls.Parse(row.Link.URL, row.Link.Anchor).First, Name: row.Link.Anchor})
				}
			}
		}
	}
	var regexes []*regexp.Regexp
	for _, pattern := range urls.Generalize(examples, "/", nil) {
		if regex, err := regexp.Compile("^" + pattern.Regex + "$"); err == nil {
			regexes = append(regexes, regex)
		}
	}
	return func(s *sample) bool {
		return slices.ContainsFunc(regexes, func(r *regexp.Regexp) bool { return r.MatchString(s.own.First) })
	}
}

// addThreads learns wrappers from the candidates, and adds those that have
// posts to the drafts. It doubts them where neither URLs nor lists speak for them.
func addThreads(drafts map[string]*draft, candidates []*sample, doubt bool) {
	teachers := spread(candidates, maxWrapperPages)
	pages := make([]*tree.Page, len(teachers))
	for i, s := range teachers {
		pages[i] = s.Page.Page
	}
	templates := post.Learn(pages)
	reader, _ := post.Compile(templates) // what Learn returns is valid
	if doubt && !mostlyThreads(reader, teachers) {
		return
	}
	for _, s := range candidates {
		if s.readPosts(reader); !s.isThread {
			continue
		}
		if drafts[s.place.Base] == nil {
			drafts[s.place.Base] = &draft{base: s.place.Base, templates: templates, reader: reader}
		}
		drafts[s.place.Base].threads = append(drafts[s.place.Base].threads, s)
	}
}

// mostlyThreads reports whether half the pages that the templates read pass for
// threads by themselves. Without this, one article mistaken for a thread would
// turn the comments under all the others into posts.
func mostlyThreads(templates post.Templates, pages []*sample) bool {
	const maxAsked = 6
	asked, threads := 0, 0
	for _, s := range pages {
		if asked < maxAsked && len(templates.Read(s.Page.Page).Posts) > 0 {
			asked++
			threads += min(len(post.Guess(s.Page.Page).Posts), 1)
		}
	}
	return 2*threads >= asked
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
	for _, post := range found.Posts {
		s.texts = append(s.texts, post.Text)
	}
	s.isThread, s.lists = true, nil
	s.SetContent(observe.Spans(found))
	s.place = s.Locate(forum.ThreadPage)
}

// items returns the texts of a page's posts, or the links of its rows.
func (s *sample) items() []string {
	items := slices.Clone(s.texts)
	for _, list := range s.lists {
		for _, row := range list.Rows {
			items = append(items, row.Link.URL)
		}
	}
	return items
}

// spread returns at most n of the samples, evenly spaced.
func spread(samples []*sample, n int) []*sample {
	if len(samples) <= n {
		return samples
	}
	chosen := make([]*sample, n)
	for i := range chosen {
		chosen[i] = samples[i*len(samples)/n]
	}
	return chosen
}
