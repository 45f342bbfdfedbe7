package fit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A sighting is a link to a later page of a thread or board.
type sighting struct {
	first, later, name string
	number             int
}

// A scheme is one way of numbering pages, and the sightings that follow it.
type scheme struct {
	of    forum.PageType
	turns []urls.Turn
	seen  []sighting
}

// learnPaging returns the paging rules and the regexes for later pages. These
// are made from examples in which a mark stands for the number.
func (l *urlLearner) learnPaging(samples []*sample) (rules []forum.Paging, regexes []string) {
	examples := map[forum.PageType][]urls.Example{}
	schemes := map[forum.PageType][]*scheme{}
	kinds := []forum.PageType{forum.IndexPage, forum.ThreadPage}
	if l.isImageboard() {
		kinds = kinds[:1] // its threads have one page, and links to other threads would pass for a pager
	}
	for _, of := range kinds {
		schemes[of], examples[of] = groupSightings(of, l.sightings(of, samples))
	}
	for i, of := range kinds {
		for _, s := range schemes[of] {
			rule := s.rule()
			rules = append(rules, rule)
			for j, turn := range s.turns {
				examples[of] = append(examples[of], urls.Example{URL: turn.With(mark(rule)), Name: s.seen[j].name})
			}
			examples[of] = append(examples[of], s.applyTo(l.set(of).examples)...)
		}
		// A sample may show no long thread, or no long board. Software pages both alike.
		if other := schemes[kinds[len(kinds)-1-i]]; len(schemes[of]) == 0 && len(other) > 0 && other[0].isLabelled() {
			examples[of] = append(examples[of], other[0].applyTo(l.set(of).examples)...)
		}
		for _, regex := range l.regexes(examples[of]) {
			if !slices.Contains(regexes, regex) {
				regexes = append(regexes, regex)
			}
		}
	}
	return rules, regexes
}

func (l *urlLearner) set(of forum.PageType) *exampleSet {
	if of == forum.ThreadPage {
		return &l.threads
	}
	return &l.boards
}

func (l *urlLearner) sightings(of forum.PageType, samples []*sample) []sighting {
	var seen []sighting
	alwaysHasView := l.alwaysHasView(of)
	add := func(first, name string, links []navigation.PageLink) {
		set := l.set(of)
		if i, ok := set.byKey[urls.Parse(first, name).Key()]; ok {
			first = set.examples[i].URL
		} else if !l.firsts.IsFirst(of, urls.Drop(first, l.drop)) {
			return
		}
		for _, link := range links {
			later := urls.Drop(link.URL, l.drop)
			if link.Number > 1 && (!urls.HasView(later) || alwaysHasView) {
				seen = append(seen, sighting{urls.Drop(first, l.drop), later, name, link.Number})
			}
		}
	}
	for _, s := range l.pagedSamples(of) {
		if of == forum.IndexPage && l.continuesEntry(s) {
			add(l.entry, s.Title(), s.place.Pages)
			continue
		}
		add(s.place.First, s.Title(), s.place.Pages)
		if s.own.Later() {
			add(s.place.First, s.Title(), []navigation.PageLink{{URL: s.Self(), Number: s.place.Number}})
		}
	}
	for _, s := range l.indexes {
		for _, list := range s.lists {
			for _, row := range list.Rows {
				if of == forum.ThreadPage && l.threads.has(row.Link) {
					add(row.Link.URL, row.Link.Anchor, s.RowPages(row))
				}
			}
		}
	}
	if len(seen) == 0 {
		for _, s := range l.pagedSamples(of) {
			add(s.place.First, s.Title(), l.provenSequels(s, samples))
		}
	}
	return seen
}

// pagedSamples returns the pages of threads or boards that were fetched under
// their plain URLs. The pagination of a permalink or a sorted list repeats its
// parameters.
func (l *urlLearner) pagedSamples(of forum.PageType) []*sample {
	pages := l.indexes
	if of == forum.ThreadPage {
		pages = l.draft.threads
	}
	return slices.DeleteFunc(slices.Clone(pages), func(s *sample) bool {
		return !l.hasPlainURL(s) || of == forum.IndexPage && !l.isPagedIndex(s)
	})
}

func (l *urlLearner) hasPlainURL(s *sample) bool {
	self := urls.Drop(s.Self(), l.drop)
	if s.own.Jump || s.own.Echo || urls.HasView(self) {
		return false
	}
	if _, isLater := urls.Diff(s.place.First, self); self == s.place.First || isLater && s.place.Number > 1 {
		return true
	}
	return !urls.Extends(self, s.place.First) && (s.own.Later() || s.own.Key() == s.place.Key())
}

// isPagedIndex reports whether a crawl needs an index's later pages: those of
// the entry only where there are no boards.
func (l *urlLearner) isPagedIndex(s *sample) bool {
	_, isBoard := l.boards.byKey[s.place.Key()]
	return isBoard || s.own.Kind == urls.Board || l.isEntry(s) && len(l.boards.examples) == 0
}

// alwaysHasView reports whether even plain pages put a page size or a sort
// order in their links to the next page.
func (l *urlLearner) alwaysHasView(of forum.PageType) bool {
	return !slices.ContainsFunc(l.pagedSamples(of), func(s *sample) bool {
		return slices.ContainsFunc(s.place.Pages, func(p navigation.PageLink) bool { return p.Number > 1 && !urls.HasView(urls.Drop(p.URL, l.drop)) })
	})
}

// provenSequels finds page 2 where neither its anchor nor its URL gives it away:
// it is linked from page 1, and has the same title over other content.
func (l *urlLearner) provenSequels(s *sample, samples []*sample) []navigation.PageLink {
	for _, url := range s.Sequels(s.place.First) {
		i := slices.IndexFunc(samples, func(other *sample) bool { return other.Self() == url })
		if i < 0 || s.Self() != s.place.First {
			continue
		}
		other := samples[i]
		if !other.isThread && s.isThread {
			other.readPosts(l.reader)
		}
		if items := other.items(); other.Title() == s.Title() && len(items) > 0 && !slices.Contains(s.items(), items[len(items)-1]) {
			return []navigation.PageLink{{URL: url, Number: 2}}
		}
	}
	return nil
}

// groupSightings sorts sightings into schemes, the commonest first. Those whose
// URL differs from the first page's in more than a number are returned apart.
func groupSightings(of forum.PageType, seen []sighting) (schemes []*scheme, irregular []urls.Example) {
	for _, s := range seen {
		turn, ok := urls.Diff(s.first, s.later)
		if !ok {
			irregular = append(irregular, urls.Example{URL: markPosition(s), Name: s.name})
			continue
		}
		turn = withLabel(turn)
		i := slices.IndexFunc(schemes, func(known *scheme) bool {
			t := known.turns[0]
			return t.Before == turn.Before && t.After == turn.After && t.Was == turn.Was
		})
		if i < 0 {
			i, schemes = len(schemes), append(schemes, &scheme{of: of})
		}
		schemes[i].turns, schemes[i].seen = append(schemes[i].turns, turn), append(schemes[i].seen, s)
	}
	slices.SortStableFunc(schemes, func(a, b *scheme) int { return cmp.Compare(len(b.seen), len(a.seen)) })
	const maxSchemes = 3 // a forum may have changed its URLs, but more are misread links
	return schemes[:min(len(schemes), maxSchemes)], irregular
}

// markPosition marks the number that a later page's URL says is its page or offset.
func markPosition(s sighting) string {
	a := urls.Parse(s.later, s.name)
	if turn, ok := urls.Diff(a.First, s.later); ok && a.Page == s.number {
		return turn.With(urls.FromTwo)
	}
	for _, p := range urls.Params(s.later) {
		if urls.IsPosition(p.Name) && a.Page == s.number {
			return strings.Replace(s.later, p.String(), p.Name+"="+urls.FromTwo, 1)
		} else if urls.IsPosition(p.Name) {
			return strings.Replace(s.later, p.String(), p.Name+"="+urls.FromOne, 1)
		}
	}
	return s.later
}

// withLabel widens a turn that only changes a number to the separator or the
// parameter before it, so that the rule says which number is meant.
func withLabel(turn urls.Turn) urls.Turn {
	if !urls.HasNumber(turn.Was) {
		return turn
	}
	at := len(turn.Head) - 1
	if turn.Head[at] == '=' {
		at = strings.LastIndexAny(turn.Head, "?&;,/")
	}
	label := turn.Head[at:]
	turn.Head, turn.Before, turn.Was = turn.Head[:at], label, label+turn.Was
	return turn
}

// rule returns the numbering that explains the most sightings.
func (s *scheme) rule() forum.Paging {
	t := s.turns[0]
	best, bestFits := forum.Paging{Of: s.of, Later: t.Before + urls.NumberMark + t.After, First: t.Was, Second: 2, Step: 1}, 0
	const maxTried = 8
	for i, turn := range s.turns[:min(len(s.turns), maxTried)] {
		// The first page would have 1, or 0, in the same place.
		for _, origin := range []int{1, 0} {
			steps := s.seen[i].number - 1
			step := (turn.Value - origin) / steps
			// An offset is a round number; what follows one is counted from 1.
			if step < 1 || step*steps != turn.Value-origin || origin == 1 && step > 1 && turn.Value%5 != 1 && !strings.HasSuffix(t.Was, "1") {
				continue
			}
			fits := 0
			for j, other := range s.turns {
				if other.Value == origin+step*(s.seen[j].number-1) {
					fits++
				}
			}
			if fits > bestFits {
				best.Second, best.Step, bestFits = origin+step, step, fits
			}
		}
	}
	return best
}

func mark(rule forum.Paging) string {
	if rule.Second > rule.Step {
		return urls.FromTwo
	}
	return urls.FromOne
}

// isLabelled reports whether the scheme's number has a name or a fixed place.
func (s *scheme) isLabelled() bool {
	return len(s.turns[0].Before) > 2 || s.turns[0].Was != ""
}

// applyTo returns a later page for each first page that ends as the sighted ones do.
func (s *scheme) applyTo(firsts []urls.Example) []urls.Example {
	turn, rule := s.turns[0], s.rule()
	var later []urls.Example
	for _, e := range firsts {
		head, ok := strings.CutSuffix(e.URL, turn.Was+turn.Tail)
		sameForm := strings.Contains(head, "?") == strings.Contains(turn.Head, "?") &&
			strings.HasSuffix(head, "/") == strings.HasSuffix(turn.Head, "/")
		if ok && sameForm {
			later = append(later, urls.Example{URL: head + turn.Before + mark(rule) + turn.After + turn.Tail, Name: e.Name})
		}
	}
	return later
}
