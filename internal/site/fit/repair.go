package fit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/site/graph"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// This file mends regexes that were learned from a sample, by replaying them
// over the whole site. Links from the pages that a crawl reaches to those that
// it misses become new examples, and a regex that only wastes fetches goes.
// Each change is kept only if its own replay is better.

const (
	// maxRepairs bounds the changes to one forum's regexes, and maxTrials the
	// replays spent on choosing each.
	maxRepairs, maxTrials = 4, 6
	// maxLeads bounds the examples of each kind.
	maxLeads = 400
	// minListed is how many missed threads a page must link to, to count as their index.
	minListed = 3
	// wastePerPage is how many fetches a new regex may waste for each page that it gains.
	wastePerPage = 0.5
	// minWaste is how many fetches a regex must waste to be worth a replay without it.
	minWaste = 3
)

// A Replayer replays a forum's regexes over the links of its site.
type Replayer struct {
	Graph *graph.Graph
	// Holds chooses the URLs of the forum.
	Holds    func(url string) bool
	BasePath string
}

// Walk crawls from the entry along the regexes. fetched may be nil.
func (r Replayer) Walk(u forum.URLs, fetched func(*graph.Node, bool)) (*graph.Walk, error) {
	rules, err := urls.Compile(u)
	if err != nil {
		return nil, err
	}

	return r.Graph.Walk(graph.Crawl{Entry: u.Entry, Holds: r.Holds, Follows: rules.Follows, Fetched: fetched})
}

// NeedsRepair reports a crawl that misses pages, or wastes many fetches.
func NeedsRepair(w *graph.Walk) bool {
	return w.Fetches > 0 && (w.Reached.ThreadPages < w.All.ThreadPages || w.Wasted() >= max(minWaste, w.Fetches/100))
}

// Repair returns better regexes, and whether there are any. The graph must have all links.
func (r Replayer) Repair(u forum.URLs) (_ forum.URLs, changed bool, err error) {
	for range maxRepairs {
		var walk *graph.Walk
		if walk, err = r.Walk(u, nil); err != nil || !NeedsRepair(walk) {
			break
		}
		var better *forum.URLs
		if better, err = r.widen(u, walk); better == nil && err == nil {
			better, err = r.narrow(u, walk)
		}
		if better == nil {
			break
		}
		u, changed = *better, true
	}
	return u, changed && err == nil, err
}

// widen returns the regexes with the one new pattern that gains the most, or nil.
func (r Replayer) widen(u forum.URLs, walk *graph.Walk) (best *forum.URLs, err error) {
	leads, err := r.leads(walk, u.DropParams)
	bestGain := 0.0
	for _, kind := range []forum.LinkKind{forum.FlipLink, forum.ThreadLink, forum.IndexLink} {
		for _, regex := range r.candidates(kind, leads[kind]) {
			trial := withRegex(u, kind, regex)
			after, err := r.Walk(trial, nil)
			if err != nil {
				return nil, err
			}
			pages := float64(after.Reached.ThreadPages - walk.Reached.ThreadPages)
			// The other fetches may be indexes that no crawl can do without, and count for half.
			copies := float64(after.Copies - walk.Copies)
			waste := copies + (float64(after.Fetches-walk.Fetches)-pages-copies)/2
			if gain := pages - waste/wastePerPage; gain > bestGain && len(trial.Index)+len(trial.Thread)+len(trial.Flip) <= 3*maxRegexes {
				best, bestGain = &trial, gain
			}
		}
	}
	return best, err
}

// candidates returns the regexes to try for some leads. An index may be one of a
// kind, such as the list of all threads.
func (r Replayer) candidates(kind forum.LinkKind, leads []urls.Example) (regexes []string) {
	patterns := urls.Generalize(leads, r.BasePath, nil)
	for _, pattern := range patterns[:min(len(patterns), maxTrials/2)] {
		if kind == forum.IndexLink && isAllWildcards(pattern.Regex) {
			pattern.Regex = urls.Literal(pick(leads, pattern.Examples[:min(len(pattern.Examples), maxNamedBoards)])...)
		}
		regexes = append(regexes, pattern.Regex)
	}
	if kind == forum.IndexLink {
		for _, lead := range leads[:min(len(leads), maxTrials)] {
			regexes = append(regexes, urls.Literal(lead))
		}
	}
	return regexes
}

// isAllWildcards reports a regex that matches every page at some depth of its site.
func isAllWildcards(regex string) bool {
	_, path, _ := strings.Cut(strings.ReplaceAll(regex, "://", ""), "/")
	return strings.Trim(strings.ReplaceAll(path, anySlug, ""), "/") == ""
}

func pick(examples []urls.Example, places []int) (picked []urls.Example) {
	for _, i := range places {
		picked = append(picked, examples[i])
	}
	return picked
}

func withRegex(u forum.URLs, kind forum.LinkKind, regex string) forum.URLs {
	list := regexesOf(&u, kind)
	*list = append(slices.Clone(*list), regex)
	return u
}

func regexesOf(u *forum.URLs, kind forum.LinkKind) *[]string {
	switch kind {
	case forum.IndexLink:
		return &u.Index
	case forum.ThreadLink:
		return &u.Thread
	}
	return &u.Flip
}

// leads returns the links that the crawl passed over on its way to missed pages, by what they lead to.
func (r Replayer) leads(walk *graph.Walk, drop []string) (map[forum.LinkKind][]urls.Example, error) {
	missed, lists, taken := r.Graph.NewSet(), r.Graph.NewSet(), r.Graph.NewSet()
	err := r.Graph.Each(func(number int, n *graph.Node) {
		if n.Type == forum.ThreadPage && !walk.Seen.Has(n.Original) && r.Holds(n.URL) {
			missed.Add(number)
		}
	})
	if err != nil {
		return nil, err
	}
	err = r.Graph.Each(func(number int, n *graph.Node) {
		targets := slices.DeleteFunc(n.Links, func(target int) bool { return !missed.Has(target) })
		slices.Sort(targets)
		isList := n.IsList || n.Type == forum.OtherPage && len(slices.Compact(targets)) >= minListed
		if isList && !walk.Seen.Has(n.Original) {
			lists.Add(number)
		}
	})
	leads := map[forum.LinkKind][]urls.Example{}
	for number := 0; err == nil && number < r.Graph.Len(); number++ {
		var from, to *graph.Node
		if !walk.Fetched.Has(number) {
			continue
		} else if from, err = r.Graph.Node(number); err != nil {
			break
		}
		for _, target := range from.Links {
			if !missed.Has(target) && !lists.Has(target) || taken.Has(target) {
				continue
			} else if to, err = r.Graph.Node(target); err != nil {
				break
			}
			if kind := kindOfLead(from, to); kind != forum.OtherLink && len(leads[kind]) < maxLeads && taken.Add(target) {
				leads[kind] = append(leads[kind], exampleOf(urls.Drop(from.URL, drop), urls.Drop(to.URL, drop), kind, to.Page))
			}
		}
	}
	return leads, err
}

// kindOfLead accepts only the links that a forum's structure has: down from an
// index, or on to another page of the same thread or board.
func kindOfLead(from, to *graph.Node) forum.LinkKind {
	fromPath, _, _ := strings.Cut(from.URL, "?")
	toPath, _, _ := strings.Cut(to.URL, "?")
	_, isTurn := urls.Diff(from.URL, to.URL)
	switch {
	case from.Type == forum.OtherPage:
	case from.Type == to.Type && from.Owner == to.Owner && (to.Page > 1 || to.Type == forum.ThreadPage && urls.Extends(to.URL, from.URL)):
		return forum.FlipLink
	case from.Type == forum.ThreadPage:
	case to.Type == forum.ThreadPage && to.Page <= 1:
		return forum.ThreadLink
	case to.Type == forum.OtherPage && (isTurn || fromPath == toPath && urls.Extends(to.URL, from.URL) && from.Type == forum.IndexPage):
		return forum.FlipLink
	case to.IsList, to.Type == forum.OtherPage && from.Type == forum.EntryPage: // rows also link to profiles, which list threads
		return forum.IndexLink
	}
	return forum.OtherLink
}

func exampleOf(from, to string, kind forum.LinkKind, page int) urls.Example {
	turn, ok := urls.Diff(from, to)
	switch {
	case kind != forum.FlipLink:
	case ok && turn.Value == page:
		to = turn.With(urls.FromTwo)
	case ok && turn.Value > 0:
		to = turn.With(urls.FromOne)
	default:
		to = markPosition(sighting{later: to, number: page})
	}
	return urls.Example{URL: to}
}

// narrow returns the regexes without one that wastes fetches and is needed for
// no page, or nil. A thread's regex stays on as a view's.
func (r Replayer) narrow(u forum.URLs, walk *graph.Walk) (*forum.URLs, error) {
	for _, kind := range []forum.LinkKind{forum.ThreadLink, forum.FlipLink, forum.IndexLink} {
		list := *regexesOf(&u, kind)
		suspects, err := r.wasteful(u, list)
		if err != nil {
			return nil, err
		}
		for _, i := range suspects[:min(len(suspects), maxTrials/2)] {
			if trial, err := r.without(u, walk, kind, i); trial != nil || err != nil {
				return trial, err
			}
		}
	}
	return nil, nil
}

// without tries the regexes less one. If an index's is needed for a few of the
// URLs that it matches, those are named instead: no pattern tells them from the rest.
func (r Replayer) without(u forum.URLs, walk *graph.Walk, kind forum.LinkKind, place int) (*forum.URLs, error) {
	list, less := *regexesOf(&u, kind), u
	*regexesOf(&less, kind) = slices.Delete(slices.Clone(list), place, place+1)
	trials := []forum.URLs{less}
	switch kind {
	case forum.ThreadLink:
		trials[0].Views = append(slices.Clone(u.Views), list[place])
	case forum.IndexLink:
		trials[0].Lists = append(slices.Clone(u.Lists), list[place])
		needed, err := r.usefulMatches(u, list[place])
		if err != nil {
			return nil, err
		}
		for _, url := range needed {
			trials = append(trials, withRegex(trials[0], kind, urls.Literal(urls.Example{URL: url})))
		}
	}
	for _, trial := range trials {
		after, err := r.Walk(trial, nil)
		if err != nil {
			return nil, err
		}
		if after.Reached.ThreadPages == walk.Reached.ThreadPages && after.Wasted() <= walk.Wasted()-minWaste &&
			(after.Reached.IndexPages == walk.Reached.IndexPages || !strings.Contains(list[place], `\d`)) {
			return &trial, nil
		}
	}
	return nil, nil
}

// usefulMatches returns the first index pages that a crawl reaches by a regex without ids.
func (r Replayer) usefulMatches(u forum.URLs, source string) (matches []string, err error) {
	regex, err := regexp.Compile("^(?:" + source + ")$")
	if err != nil || strings.Contains(source, `\d`) {
		return nil, err
	}
	_, err = r.Walk(u, func(n *graph.Node, isNew bool) {
		if url := urls.Drop(n.URL, u.DropParams); isNew && len(matches) < maxTrials && regex.MatchString(url) {
			matches = append(matches, url)
		}
	})
	return matches, err
}

// wasteful returns the places in a list of the regexes that waste fetches, the worst first.
func (r Replayer) wasteful(u forum.URLs, list []string) (places []int, err error) {
	regexes, wasted := make([]*regexp.Regexp, len(list)), make([]int, len(list))
	for i, source := range list {
		if regexes[i], err = regexp.Compile("^(?:" + source + ")$"); err != nil {
			return nil, err
		}
	}
	_, err = r.Walk(u, func(n *graph.Node, isNew bool) {
		for i, regex := range regexes {
			if !isNew && regex.MatchString(urls.Drop(n.URL, u.DropParams)) {
				wasted[i]++
			}
		}
	})
	for i, count := range wasted {
		if count >= minWaste {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return wasted[b] - wasted[a] })
	return places, err
}
