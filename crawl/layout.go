package crawl

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// sameLayout is the share of their tag paths that two pages of one template
// have in common. It leaves room for the markup inside posts.
const sameLayout = 0.6

// A layout is the sorted hashes of the tag paths to a page's blocks.
type layout []uint64

func layoutOf(page *tree.Page) layout {
	paths := make([]uint64, page.Len())
	var l layout
	for n := tree.Root + 1; int(n) < page.Len(); n++ {
		paths[n] = paths[page.Parent(n)]
		if page.IsBlock(n) {
			class, _, _ := strings.Cut(page.Attr(n, "class"), " ")
			if page.Name(n) == "body" || page.Name(n) == "html" {
				class = "" // theirs name the page, and would set every path apart
			}
			paths[n] = paths[n]*31 + xxhash.Sum64String(page.Name(n)+"."+urls.MaskNumbers(class))
			l = append(l, paths[n])
		}
	}
	slices.Sort(l)
	return slices.Compact(l)
}

func (l layout) resembles(other layout) bool {
	shared := 0
	for _, path := range l {
		if _, found := slices.BinarySearch(other, path); found {
			shared++
		}
	}
	return float64(shared) >= sameLayout*float64(len(l)+len(other)-shared)
}

// A linkGroup is the distinct on-site URLs of links that belong together.
type linkGroup struct {
	urls []string
	// anchorLength is the characters of their anchors, in all.
	anchorLength int
}

// longestFirst turns groups of links into linkGroups, in order of anchor length.
func longestFirst(s *Session, groups [][]tree.Link) []linkGroup {
	var all []linkGroup
	for _, links := range groups {
		var group linkGroup
		seen := map[string]bool{}
		for _, link := range links {
			if url := urls.StripSession(link.URL); !seen[url] && s.OnSite(url) {
				seen[url], group.urls = true, append(group.urls, url)
				group.anchorLength += utf8.RuneCountInString(link.Anchor)
			}
		}
		if len(group.urls) > 0 {
			all = append(all, group)
		}
	}
	slices.SortStableFunc(all, func(a, b linkGroup) int { return cmp.Compare(b.anchorLength, a.anchorLength) })
	return all
}

// flipLinks returns the links in the pager of an index or a thread page.
func flipLinks(page *tree.Page, of forum.PageType) (links []string) {
	for _, link := range navigation.Open(page, nil).Locate(of).Pages {
		if !slices.Contains(links, link.URL) {
			links = append(links, link.URL)
		}
	}
	return links
}

// typeOf is the baselines' page classifier. The entry counts as an index.
func typeOf(page Page) (forum.PageType, error) {
	kind := page.Type
	if kind == "" {
		parsed, err := parse(page)
		if parsed == nil {
			return forum.OtherPage, err
		}
		defer parsed.Release()
		kind = glance(parsed).Type
	}
	if isListing(kind) {
		return forum.IndexPage, nil
	}
	return kind, nil
}

// vote samples some targets of a group, and returns the type of most of them.
func vote(s *Session, group []string, voters int) (forum.PageType, error) {
	votes, winner := map[forum.PageType]int{}, forum.OtherPage
	for _, url := range spread(group, voters) {
		page, err := s.Sample(url)
		if err != nil {
			return winner, err
		} else if page.Status == 0 {
			continue
		}
		kind, err := typeOf(page)
		if err != nil {
			return winner, err
		}
		if votes[kind]++; votes[kind] > votes[winner] {
			winner = kind
		}
		if 2*votes[winner] > voters {
			break
		}
	}
	return winner, nil
}
