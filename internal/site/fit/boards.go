package fit

import (
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// maxNamedBoards is how many boards a regex may name one by one.
const maxNamedBoards = 100

// boardRegexes returns the regexes of the boards that a crawl follows, and of
// the second lists of those boards, which it does not.
func (l *urlLearner) boardRegexes(samples []*sample) (followed, lists []string) {
	patterns := urls.Generalize(l.boards.examples, l.base, l.free)
	named := map[string]bool{} // the boards that a pattern has been found for
	slices.SortStableFunc(patterns, func(a, b urls.Pattern) int { return fixedBytes(b) - fixedBytes(a) })
	for _, pattern := range patterns[:min(len(patterns), maxRegexes)] {
		examples, repeats := pick(l.boards.examples, pattern.Examples), 0
		for _, e := range examples {
			if named[nameOf(e)] {
				repeats++
			}
		}
		regex := pattern.Regex
		if !strings.Contains(regex, `\d`) && len(examples) <= maxNamedBoards && matchesOthers(regex, samples) {
			if regex = urls.Literal(examples...); repeats > 0 && 3*repeats >= len(examples) {
				lists = append(lists, regex)
				continue
			}
		}
		followed = append(followed, regex)
		for _, e := range examples {
			named[nameOf(e)] = true
		}
	}
	return followed, lists
}

// keepActionNumbers mends regexes that cannot tell a board from a thread, where
// only a number does, as in "?do=2&id=7" and "?do=3&id=7".
func (l *urlLearner) keepActionNumbers(u *forum.URLs) {
	if !slices.ContainsFunc(u.Thread, func(regex string) bool { return slices.Contains(u.Index, regex) }) {
		return
	}
	ofThreads := commonParams(l.threads.examples)
	for _, board := range commonParams(l.boards.examples) {
		at := slices.IndexFunc(ofThreads, func(p urls.Param) bool { return p.Name == board.Name && p.Value != board.Value })
		if at >= 0 {
			fixParam(u.Index, board)
			fixParam(u.Thread, ofThreads[at])
			return
		}
	}
}

// commonParams returns the parameters that have one value in all of several examples.
func commonParams(examples []urls.Example) []urls.Param {
	if len(examples) < 2 {
		return nil
	}
	return slices.DeleteFunc(urls.Params(examples[0].URL), func(p urls.Param) bool {
		return slices.ContainsFunc(examples, func(e urls.Example) bool { return !slices.Contains(urls.Params(e.URL), p) })
	})
}

func fixParam(regexes []string, p urls.Param) {
	for i := range regexes {
		for _, before := range []string{"?", "&", ";"} {
			name := regexp.QuoteMeta(before + p.Name + "=")
			regexes[i] = strings.Replace(regexes[i], name+`\d+`, name+regexp.QuoteMeta(p.Value), 1)
		}
	}
}

func nameOf(board urls.Example) string { return path.Base(board.URL) }

// fixedBytes ranks the patterns that have no id by how much of them is no wildcard.
func fixedBytes(p urls.Pattern) int {
	if strings.Contains(p.Regex, `\d`) {
		return math.MaxInt32
	}
	return len(strings.ReplaceAll(p.Regex, "/"+anySlug, ""))
}

// matchesOthers reports whether a regex also matches searches, profiles or forms
// that the sample links to. The boards then have no pattern of their own.
func matchesOthers(source string, samples []*sample) bool {
	const maxAsked = 16
	regex, err := regexp.Compile("^" + source + "$")
	return err == nil && slices.ContainsFunc(spread(samples, maxAsked), func(s *sample) bool {
		return slices.ContainsFunc(s.InternalLinks(), func(link tree.Link) bool {
			return regex.MatchString(link.URL) && s.Parse(link.URL, "").Kind == urls.Aside
		})
	})
}

// gatherBoards collects the boards in breadcrumbs, and then those in the lists
// that hold one of them. A page that merely lists threads, as a portal or a tag
// does, counts only on a site that shows no other boards.
func (l *urlLearner) gatherBoards() {
	listing, profiles := map[string]bool{}, l.profiles()
	for _, s := range l.indexes {
		if l.listsThreads(s) && !l.isEntry(s) && !profiles[urls.SessionlessKey(s.Self())] {
			listing[s.place.Key()] = true
		}
	}
	var crumbs exampleSet
	for _, s := range slices.Concat(l.draft.threads, l.indexes) {
		isBoard := s.own.Kind == urls.Board && listing[s.place.Key()] || crumbs.has(tree.Link{URL: s.place.First})
		if s.isThread || isBoard {
			for _, crumb := range s.Ancestors(s.place, l.entry) {
				crumbs.add(crumb.URL, crumb.Anchor)
			}
		}
	}
	for _, s := range l.indexes {
		for _, list := range s.lists {
			known := slices.ContainsFunc(list.Rows, func(row navigation.Row) bool {
				return crumbs.has(row.Link) || listing[urls.Parse(row.Link.URL, row.Link.Anchor).Key()] && (list.Kind == urls.Board || !list.Certain)
			})
			if !known && (list.Kind != urls.Board || !list.Evident) || l.seen.refutesBoard(list) || !list.Certain && l.seen.isMenu(list) {
				continue
			}
			for _, row := range list.Rows {
				for _, link := range append(s.SubBoards(row), row.Link) {
					l.boards.add(link.URL, link.Anchor)
				}
			}
		}
	}
	// Where boards have ids, a crumb without one is a link of a menu.
	hasID := func(e urls.Example) bool { return urls.HasNumber(urls.Parse(e.URL, e.Name).ID) }
	numbered := len(l.boards.examples) > 1 && !slices.ContainsFunc(l.boards.examples, func(e urls.Example) bool { return !hasID(e) })
	for _, e := range crumbs.examples {
		if !numbered || hasID(e) || urls.Parse(e.URL, e.Name).Kind == urls.Board {
			l.boards.add(e.URL, e.Name)
		}
	}
	if len(crumbs.examples) == 0 {
		l.gatherLabels(listing)
	}
	if len(l.boards.examples) > 0 || l.entryListsThreads() {
		return
	}
	for _, s := range l.indexes {
		if listing[s.place.Key()] {
			l.boards.add(s.place.First, s.Title())
		}
	}
}

// profiles returns the keys of the links on authors' names. Those pages list threads as a board does.
func (l *urlLearner) profiles() map[string]bool {
	profiles := map[string]bool{}
	for _, s := range l.draft.threads {
		for _, p := range s.found.Posts {
			if p.AuthorURL != "" {
				profiles[urls.SessionlessKey(p.AuthorURL)] = true
			}
		}
	}
	return profiles
}

// gatherLabels collects the boards of a forum without breadcrumbs, whose rows
// each name the board that their thread is in. listing has the pages that list threads.
func (l *urlLearner) gatherLabels(listing map[string]bool) {
	for _, s := range l.indexes {
		for _, list := range s.lists {
			if !l.isThreadList(list) {
				continue
			}
			for _, label := range s.Labels(list, func(link tree.Link) bool { return listing[s.Parse(link.URL, link.Anchor).Key()] }) {
				if label.URL != "" {
					l.boards.add(label.URL, label.Anchor)
				}
			}
		}
	}
}
