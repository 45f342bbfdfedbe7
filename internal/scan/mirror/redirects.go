package mirror

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/saved"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// headReach is how much of each page is read for the address that it states.
const headReach = 16 << 10

// findRedirected returns the true URLs of the files that a redirect led to. wget
// saves such a page under the name that it asked for, and never again under its
// own, so the sign is a stated address that has no file. Several pages of a
// thread may state one address, and only the first gets it, so that none is lost.
//
// It also returns those of the files from which --cut-dirs took other folders than
// from the rest, such as a blog's beside the forum's.
func (s *survey) findRedirected(f *Folder) map[string]string {
	if !slices.ContainsFunc(s.sample, func(page sampled) bool { return page.stated != "" }) {
		return nil
	}
	site, prefix := urls.Split(s.base)
	redirected, taken, present := map[string]string{}, map[string]bool{}, map[string]bool{}
	elsewhere := map[string]string{}
	for i, file := range f.files {
		origin := saved.OriginOf(f.readHead(file, headReach))
		u, err := url.Parse(origin.URL)
		if err != nil || origin.Witness != saved.Itself || urls.Site(origin.URL) != site {
			continue
		}
		path, inside := strings.CutPrefix(u.Path, unescape(prefix))
		stated := loose(path, queryOf(u))
		// A later page, or the same with a session id, only adds to the address.
		own, _ := s.split(s.names[i])
		if cut, rest := cutFolders(u.Path, strings.Count(prefix, "/")); !inside && loose(rest, "") == loose(own, "") {
			elsewhere[file] = urls.Origin(s.base) + urls.Escape(cut) + s.target(s.names[i])
		} else if s.pages[stated] {
			present[stated] = true
		} else if inside && !taken[stated] && !strings.HasPrefix(own, loose(path, "")) {
			_, target := urls.Split(origin.URL)
			redirected[file], taken[stated] = urls.Origin(s.base)+urls.Escape(target), true
		}
	}
	if len(redirected) > len(present) { // the site states addresses other than those that it links to
		return elsewhere
	}
	maps.Copy(redirected, elsewhere)
	return redirected
}

// cutFolders splits a path after a number of slashes.
func cutFolders(path string, slashes int) (cut, rest string) {
	parts := strings.SplitAfterN(path, "/", slashes+1)
	rest = parts[len(parts)-1]
	return path[:len(path)-len(rest)], rest
}
