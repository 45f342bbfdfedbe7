package fit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// This file learns what the words of a site's URLs do not tell, or tell wrongly.

// findMounts returns the directories with a misleading name that hold a whole
// application: their pages link mostly within them, and no other page lists them.
func findMounts(pages []*tree.Page) []string {
	within := map[string][]*tree.Page{}
	for _, p := range pages {
		for directory := urls.Directory(p.URL); directory != "/"; directory = parentDirectory(directory) {
			if urls.Misleads(directory[len(parentDirectory(directory)):]) {
				within[directory] = append(within[directory], p)
			}
		}
	}
	var mounts []string
	for _, directory := range slices.Sorted(maps.Keys(within)) {
		isNested := slices.ContainsFunc(mounts, func(mount string) bool { return strings.HasPrefix(directory, mount) })
		if !isNested && isSelfContained(directory, within[directory]) {
			mounts = append(mounts, directory)
		}
	}
	return mounts
}

func parentDirectory(directory string) string {
	return directory[:strings.LastIndexByte(strings.TrimSuffix(directory, "/"), '/')+1]
}

// isSelfContained reports whether pages link to the directory's own front page,
// to many kinds of page in it, and to few outside.
func isSelfContained(directory string, pages []*tree.Page) bool {
	const minPages, maxAsked, minOutlines = 3, 8, 4
	if len(pages) < minPages {
		return false
	}
	inside, outside, hasFront := map[string]bool{}, map[string]bool{}, false
	fronts := []string{directory, homeOf(directory, pages)}
	for _, p := range spread(pages, maxAsked) {
		for _, link := range navigation.Open(p, nil).InternalLinks() {
			if _, target := urls.Split(link.URL); strings.HasPrefix(target, directory) {
				inside[urls.Outline(link.URL)] = true
				hasFront = hasFront || slices.ContainsFunc(fronts, func(front string) bool { return urls.SameDocument(link.URL, urls.Origin(link.URL)+front) })
			} else {
				outside[urls.Outline(link.URL)] = true
			}
		}
	}
	return hasFront && len(inside) >= minOutlines && len(inside) > len(outside)
}

// homeOf returns the folder within a directory, such as its "forum/", that holds most of its pages; or else the directory.
func homeOf(directory string, pages []*tree.Page) string {
	counts := map[string]int{}
	for _, p := range pages {
		folder, _, isFolder := strings.Cut(urls.Directory(p.URL)[len(directory):], "/")
		if counts[folder]++; isFolder && !urls.HasNumber(folder) && 2*counts[folder] > len(pages) {
			return directory + folder + "/"
		}
	}
	return directory
}

// provenKinds returns the outlines whose sampled pages are mostly threads though
// their words do not say so, or mostly indexes though their words say "thread".
func provenKinds(samples []*sample) map[string]urls.Kind {
	type claim struct {
		outline string
		kind    urls.Kind
	}
	proof, all := map[claim]int{}, map[string]int{}
	for _, s := range samples {
		if s.own.Vague || s.own.Echo {
			continue
		}
		outline := urls.Outline(s.own.First)
		switch all[outline]++; {
		case s.own.Kind != urls.Thread && s.isThread && s.place.Key() == s.own.Key():
			proof[claim{outline, urls.Thread}]++
		case s.own.Kind == urls.Thread && s.isIndex():
			proof[claim{outline, urls.Board}]++
		}
	}
	kinds := map[string]urls.Kind{}
	for c, count := range proof {
		if c.kind == urls.Thread && count >= 2 && 5*count >= 4*all[c.outline] || c.kind == urls.Board && 2*count > all[c.outline] {
			kinds[c.outline] = c.kind
		}
	}
	return kinds
}

// profileRegexes returns regexes for the links on authors' names, and for the
// pages below those. It leaves out any that would also match a thread or a crumb.
func profileRegexes(samples []*sample) (regexes []*regexp.Regexp) {
	const minAuthors = 3
	var examples []urls.Example
	var others []string
	seen := map[string]bool{}
	for _, s := range samples {
		if !s.isThread {
			continue
		}
		others = append(others, s.place.First)
		for _, p := range s.found.Posts {
			if url := urls.StripSession(p.AuthorURL); !seen[url] && urls.Site(url) == urls.Site(s.URL) && s.Parse(url, "").Kind == urls.Unknown {
				seen[url], examples = true, append(examples, urls.Example{URL: url, Name: p.Author})
			}
		}
		for _, crumb := range s.Trail() {
			if !seen[crumb.URL] {
				others = append(others, crumb.URL)
			}
		}
	}
	for _, pattern := range urls.Generalize(examples, "/", nil) {
		regex, err := regexp.Compile("^" + pattern.Regex + "(?:[/&].*)?$")
		if err == nil && len(pattern.Examples) >= minAuthors && !slices.ContainsFunc(others, regex.MatchString) {
			regexes = append(regexes, regex)
		}
	}
	return regexes
}
