package fit

import (
	"slices"

	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// An entryCandidate is a URL that pages of a forum name as their top.
type entryCandidate struct {
	url string
	// votes is the share of pages that name it, less where they name another first.
	votes float64
	page  *sample
}

// findEntry returns the URL of the page from which all boards are reached, or "".
//
// The forum's pages propose the top of their breadcrumbs. A candidate that is
// in the sample is then judged by how many of the known boards it lists, which
// sets the forum's index apart from the home page of the site around it.
func (d *draft) findEntry(samples []*sample) string {
	if d.isImageboard() {
		if front := d.frontPage(samples); front != nil {
			return front.Self()
		}
	}
	candidates := d.entryCandidates(samples)
	boards := d.knownBoards()
	best, bestScore := "", 0.0
	for _, c := range candidates {
		score := c.votes
		if c.page != nil {
			score += entryEvidence(c.page, boards)
		}
		if a := urls.Parse(c.url, ""); boards[a.Key()] && !a.Vague && len(boards) > 1 {
			score -= 2
		}
		if score > bestScore {
			best, bestScore = c.url, score
		}
	}
	if best == "" && len(samples) >= observe.FewPages {
		linked := slices.DeleteFunc(slices.Clone(d.indexes), func(s *sample) bool { return !d.listsThreads(s) || !linkedFrom(d.threads, s.Self()) })
		if len(linked) == 1 && !slices.ContainsFunc(d.indexes, func(s *sample) bool { return s.DeclaredTitle() != linked[0].DeclaredTitle() }) {
			return linked[0].Self() // a forum that is one list
		}
	}
	return best
}

func (d *draft) entryCandidates(samples []*sample) []*entryCandidate {
	var candidates []*entryCandidate
	vote := func(url string, weight float64) {
		i := slices.IndexFunc(candidates, func(c *entryCandidate) bool { return urls.SameDocument(c.url, url) })
		if i < 0 {
			i, candidates = len(candidates), append(candidates, &entryCandidate{url: url})
		}
		candidates[i].votes += weight
	}
	const maxVoters = 16
	voters := spread(slices.Concat(d.threads, d.indexes), maxVoters)
	for _, s := range voters {
		for i, url := range s.Entries() {
			if slices.ContainsFunc(s.InternalLinks(), func(link tree.Link) bool { return urls.SameDocument(link.URL, url) }) {
				vote(url, 1/float64((i+1)*len(voters)))
			}
		}
	}
	for _, s := range d.indexes {
		if s.own.Kind != urls.Board || len(s.Ancestors(s.place, "")) == 0 && !d.listsThreads(s) {
			if s.own.Vague || urls.NamesForum(s.own.First) || len(d.threads) == 0 || linkedFrom(voters, s.own.First) {
				vote(s.own.First, 0)
			}
		}
	}
	for _, c := range candidates {
		// Of two names for it, the one that pages link to is best, if the archive has it.
		for _, s := range samples {
			if urls.SameDocument(s.Self(), c.url) && (c.page == nil || s.URL == c.url) {
				c.page = s
			}
		}
		if c.page != nil {
			c.url = c.page.Self()
		}
	}
	return candidates
}

// linkedFrom reports whether a fair share of pages link to a URL, as they do to their entry.
func linkedFrom(pages []*sample, url string) bool {
	linking := 0
	for _, s := range pages {
		if slices.ContainsFunc(s.InternalLinks(), func(link tree.Link) bool { return urls.SameDocument(link.URL, url) }) {
			linking++
		}
	}
	return 3*linking >= len(pages)
}

// knownBoards returns the keys of the boards that the sampled threads are in or are listed by.
func (d *draft) knownBoards() map[string]bool {
	boards := map[string]bool{}
	for _, s := range d.threads {
		if ancestors := s.Ancestors(s.place, ""); len(ancestors) > 0 {
			last := ancestors[len(ancestors)-1]
			boards[urls.Parse(last.URL, last.Anchor).Key()] = true
		}
	}
	for _, s := range d.indexes {
		if d.listsThreads(s) && !s.place.Vague && (s.own.Kind == urls.Board || len(boards) == 0 || len(d.threads) == 0) {
			boards[s.place.Key()] = true
		}
	}
	return boards
}

// entryEvidence scores a page from -1 to 2.5 by what it lists.
func entryEvidence(s *sample, boards map[string]bool) float64 {
	if s.isThread {
		return -1
	}
	linked := map[string]bool{}
	for _, link := range s.InternalLinks() {
		if key := urls.Parse(link.URL, link.Anchor).Key(); boards[key] && key != s.own.Key() {
			linked[key] = true
		}
	}
	share := float64(len(linked)) / float64(max(len(boards), 1))
	score := share
	for _, list := range s.lists {
		key := urls.Parse(list.Rows[0].Link.URL, list.Rows[0].Link.Anchor).Key()
		switch {
		case list.Kind == urls.Board && list.Counted || boards[key]:
			score = max(score, 1+share)
		case list.Certain && s.own.Kind != urls.Board && (s.own.Vague || urls.NamesForum(s.Self())):
			score = max(score, 0.5+share)
		}
	}
	if score == 0 {
		return -1
	}
	if s.own.Vague || urls.NamesForum(s.Self()) {
		score += 0.5
	}
	return score
}

// listsThreads reports whether a page has rows that lead to this forum's threads.
func (d *draft) listsThreads(s *sample) bool {
	return slices.ContainsFunc(s.lists, d.isThreadList)
}

func (d *draft) isThreadList(list navigation.List) bool {
	if list.Kind != urls.Thread || list.Certain {
		return list.Kind == urls.Thread
	}
	outline := urls.Outline(list.Rows[0].Link.URL)
	return slices.ContainsFunc(d.threads, func(t *sample) bool {
		return urls.Outline(t.place.First) == outline || slices.ContainsFunc(list.Rows, func(row navigation.Row) bool { return row.Link.URL == t.Self() })
	})
}
