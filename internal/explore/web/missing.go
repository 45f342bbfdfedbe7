package web

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/output/table"
)

// missing says, in sentences, what the archive lacks of a thread with a known gap.
func (o *outline) missing(t table.Thread) []string {
	if t.PostsFound == 0 || t.Complete == nil || *t.Complete {
		return nil
	}
	var gaps []string
	say := func(format string, args ...any) { gaps = append(gaps, fmt.Sprintf(format, args...)) }
	pages := o.pageNumbers()
	switch absent := wordPages(0, append(slices.Clip(pages), t.PagesListed+1)); {
	case absent != "" && len(pages) > 0:
		say("%s", absent)
	case t.PagesFound < t.PagesListed:
		say("The archive has %d of %s, and their numbers are unknown.", t.PagesFound, plural(t.PagesListed, "page"))
	}
	if t.PagesListed == 0 && len(pages) > 0 {
		say("The number of pages is unknown: any after page %d are missing.", pages[len(pages)-1])
	}
	if t.RepliesListed != nil && *t.RepliesListed >= t.PostsFound {
		say("The forum lists %s, and the archive lacks %s of them.", plural(*t.RepliesListed+1, "post"), number(*t.RepliesListed+1-t.PostsFound))
	}
	if cut := slices.IndexFunc(o.posts, func(p outlinePost) bool { return p.Truncated }); cut >= 0 {
		say("A capture ends inside post #%d, so the rest of its page is missing.", cut+1)
	}
	if gaps == nil {
		say("A capture of one of its pages is cut short, or the site names a post that the archive lacks.")
	}
	return gaps
}

func (o *outline) pageNumbers() []int32 {
	seen := map[int32]bool{}
	for _, p := range o.posts {
		seen[p.PageNumber] = true
	}
	delete(seen, 0)
	return slices.Sorted(maps.Keys(seen))
}

// wordPages says which pages between one and the last of the captured are missing.
func wordPages(before int32, captured []int32) string {
	var spans []string
	var count int32
	for _, page := range captured {
		switch gap := page - before - 1; {
		case gap == 1:
			spans, count = append(spans, fmt.Sprint(before+1)), count+1
		case gap > 1:
			spans, count = append(spans, fmt.Sprint(before+1, "–", page-1)), count+gap
		}
		before = page
	}
	switch count {
	case 0:
		return ""
	case 1:
		return "Page " + spans[0] + " is not in the archive."
	}
	return "Pages " + strings.Join(spans, ", ") + " are not in the archive."
}

// gapBefore words the pages that are missing between a post and the one before it.
func (o *outline) gapBefore(place int) string {
	var before int32
	if place > 0 {
		if before = o.posts[place-1].PageNumber; before == 0 {
			return ""
		}
	}
	return wordPages(before, []int32{o.posts[place].PageNumber})
}
