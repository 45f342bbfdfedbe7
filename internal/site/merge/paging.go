package merge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// paging tracks which pages of a thread or board are captured.
type paging struct {
	numbered   map[int]capturedPage
	unnumbered map[string]capturedPage // by canonical URL
}

// A capturedPage is the best capture of one page.
type capturedPage struct {
	canonical, cut bool
	posts          int
	flip           *forum.Flip
}

// add takes captures latest first.
func (p *paging) add(seen *fact.Fact) {
	page := capturedPage{canonical: seen.IsCanonical(), cut: seen.Truncated, posts: len(seen.Posts), flip: seen.Flip}
	if seen.Number > 0 {
		keepBetter(&p.numbered, seen.Number, page)
	} else {
		keepBetter(&p.unnumbered, cmp.Or(seen.CanonicalURL, seen.URL), page)
	}
}

// keepBetter prefers an uncut page, and then one under its own name, since
// other URLs may have another page size.
func keepBetter[K comparable](pages *map[K]capturedPage, key K, page capturedPage) {
	if *pages == nil {
		*pages = map[K]capturedPage{}
	}
	held, ok := (*pages)[key]
	if !ok || held.cut && !page.cut || held.cut == page.cut && !held.canonical && page.canonical {
		(*pages)[key] = page
	}
}

// A pageSummary says how much of a thread or board is captured.
type pageSummary struct {
	listed int // 0 if nothing tells
	found  int
	// gap says that a page is known to be missing or cut, and whole that none is.
	gap, whole bool
	// oneSize says that all pages but the last hold the same number of posts.
	oneSize bool
	flip    *forum.Flip
}

// summary takes the number of pages that an index lists, or 0.
func (p *paging) summary(listedElsewhere int) pageSummary {
	sum := pageSummary{listed: listedElsewhere, found: len(p.numbered)}
	numbers := slices.Sorted(maps.Keys(p.numbered))
	for _, number := range numbers {
		sum.note(p.numbered[number])
	}
	if len(numbers) == 0 {
		for _, url := range slices.Sorted(maps.Keys(p.unnumbered)) {
			sum.note(p.unnumbered[url])
		}
		sum.found = len(p.unnumbered)
		sum.gap = sum.gap || sum.found < sum.listed
		return sum
	}
	highest := numbers[len(numbers)-1]
	last := p.numbered[highest]
	continues := last.flip != nil && last.flip.HasNext
	if !continues && !last.cut {
		sum.listed = max(sum.listed, highest)
	} else if sum.listed < highest || sum.listed == highest && continues {
		sum.listed = 0 // the count is stale
	}
	// A page whose number is unknown may be one of those that seem to be missing.
	missing := max(sum.listed, highest) - sum.found
	if continues && sum.listed == 0 {
		missing++
	}
	sum.whole = missing == 0 && !sum.gap
	sum.gap = sum.gap || missing > len(p.unnumbered)
	sum.oneSize = p.hasOneSize(numbers)
	return sum
}

func (s *pageSummary) note(page capturedPage) {
	s.gap = s.gap || page.cut
	if page.flip == nil {
		return
	}
	s.listed = max(s.listed, page.flip.Pages)
	if s.flip == nil {
		s.flip = new(*page.flip)
	}
	s.flip.Multi = s.flip.Multi || page.flip.Multi
	s.flip.Pattern = cmp.Or(s.flip.Pattern, page.flip.Pattern)
	s.flip.FirstURL = cmp.Or(s.flip.FirstURL, page.flip.FirstURL)
	s.flip.LastURL = cmp.Or(page.flip.LastURL, s.flip.LastURL)
}

// hasOneSize allows a difference of one post, which an opening post makes
// whether it is shown on every page or only above the first.
func (p *paging) hasOneSize(numbers []int) bool {
	first := p.numbered[numbers[0]].posts
	for i, number := range numbers {
		if extra := p.numbered[number].posts - first; extra > 1 || extra < -1 && i < len(numbers)-1 {
			return false
		}
	}
	return true
}

// emitFlip completes and emits row, if there are several pages.
func (s pageSummary) emitFlip(site *Site, row table.Flip) error {
	if s.flip == nil || s.listed == 1 {
		return nil
	}
	row.Site, row.Kind = site.Name, "single"
	if s.flip.Multi {
		row.Kind = "multi"
	}
	row.Pattern, row.FirstURL, row.LastURL = s.flip.Pattern, cmp.Or(s.flip.FirstURL, row.URL), s.flip.LastURL
	row.PagesListed, row.PagesFound, row.Crawled = int32(s.listed), int32(s.found), s.whole
	return site.Emit(&row)
}
