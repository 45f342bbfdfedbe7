package mirror

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/saved"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// sampleSize is how many of a folder's pages are read to find its layout.
const sampleSize = 32

// A layout says which URL each file of a folder has.
type layout struct {
	place
	*naming
	// base is the folder's URL, with a slash at its end, or "" if it has none.
	base string
	// linked says that the folder is surely a mirror, and no collection of pages
	// that someone has named.
	linked bool
	// redirected has the URLs that differ from their files' names.
	redirected map[string]string
}

// A sampled page has its links, and all absolute URLs in its markup.
type sampled struct {
	file     string
	stated   string
	links    []string
	absolute []*url.URL
	markup   []byte
}

var absoluteURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://[^\s"'<>\\]+`) })

// unwrap bares the URLs in scripts, and in the queries of other URLs.
var unwrap = strings.NewReplacer(`\/`, "/", "&amp;", "&", "http%3A%2F%2F", " http://", "https%3A%2F%2F", " https://", "%2F", "/")

// sample leaves out the pages whose address a tool has noted, and those that
// cannot be read: the scan reports these.
func (f *Folder) sample() (sample []sampled) {
	files := f.files
	n := min(len(files), sampleSize)
	for i := range n {
		page := sampled{file: files[i*len(files)/n]}
		page.markup = f.readHead(page.file, saved.Reach)
		origin := saved.OriginOf(page.markup)
		if origin.Witness >= saved.HTTrack {
			continue
		}
		page.stated = saved.Original(origin.URL)
		saved.Relink(page.markup, func(_ atom.Atom, link string) string {
			page.links = append(page.links, saved.Original(link))
			return link
		})
		for _, text := range absoluteURL().FindAllString(unwrap.Replace(string(page.markup)), -1) {
			if u, err := url.Parse(saved.Original(text)); err == nil {
				page.absolute = append(page.absolute, u)
			}
		}
		sample = append(sample, page)
	}
	return sample
}

// readHead notes a failure that may pass, as the folder's URLs then rest on less than they should.
func (f *Folder) readHead(name string, size int64) (head []byte) {
	file, err := os.Open(name)
	if err == nil {
		defer file.Close()
		head, err = io.ReadAll(io.LimitReader(file, size))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		f.failure.CompareAndSwap(nil, &err)
	}
	return head
}

// A survey finds a layout from the names of a folder's pages and a sample of them.
type survey struct {
	layout
	sample []sampled
	names  []string
	// pages has the loose form of each name.
	pages map[string]bool
}

func (f *Folder) findLayout() *layout {
	s := survey{layout: layout{place: f.place}, sample: f.sample(), pages: map[string]bool{}}
	// A folder far above the input, as in src/github.com/, may have nothing to do with it.
	if s.host == "" || !isIn(f.named, s.dir) && !s.isCertain() && !s.confirms(f.files[0]) {
		s.place = place{dir: commonDir(f.files)}
	}
	for _, file := range f.files {
		name, _ := below(s.dir, file)
		s.names = append(s.names, name)
	}
	s.naming = newNaming(s.names)
	hasQueries := false
	for _, name := range s.names {
		file, query := s.split(name)
		s.pages[loose(file, query)], hasQueries = true, hasQueries || query != ""
	}
	origin, prefix := s.findBase()
	switch linking := s.countLinking(); {
	case s.host != "":
		s.linked = s.isCertain() || hasQueries || linking > 0
		origin = cmp.Or(s.scheme, s.schemeSeen()) + "://" + s.host
	case linking == 0 || 2*linking < len(s.sample):
		return new(layout)
	case origin == "":
		origin = "http://" + standInHost(s.dir)
		f.log.Warn(s.dir + " is a mirror that does not say of which site, so its pages are put under " + origin +
			"; to correct that, give the folder the name of the host")
		fallthrough
	default:
		s.linked = true
	}
	s.base = origin + urls.Escape(prefix)
	s.learn(s.names, append(s.rootedPaths(urls.Site(origin), prefix), s.relativePaths()...))
	if s.linked {
		s.redirected = s.findRedirected(f)
	}
	return new(s.layout) // which lets the sample go
}

// confirms reports whether the host's folder is seen to be the top of a site.
func (s *survey) confirms(file string) bool {
	name, _ := below(s.dir, file)
	top, _, _ := strings.Cut(name, "/")
	if isFile(filepath.Join(s.dir, "robots.txt")) || isFile(filepath.Join(s.dir, indexFile)) {
		return true
	}
	return slices.ContainsFunc(s.rootedPaths(urls.Site("http://"+s.host), "/"), func(p string) bool { return strings.HasPrefix(p, top+"/") })
}

func commonDir(files []string) string {
	dir := filepath.Dir(files[0])
	for _, file := range files {
		for !isIn(dir, file) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}

// standInHost is under a domain that is reserved never to exist.
func standInHost(dir string) string {
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(dir)), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return cmp.Or(strings.Join(words, "-"), "mirror") + ".invalid"
}

func (s *survey) schemeSeen() string {
	var markup []byte
	for _, page := range s.sample {
		markup = append(markup, page.markup...)
	}
	return saved.SchemeOf(s.host, markup)
}

// fit returns what must be cut from the start of a URL's path to leave one of
// the folder's pages, and that page. Any site has a front page, so that is no fit.
func (s *survey) fit(u *url.URL) (prefix, page string) {
	query := queryOf(u)
	for at, c := range u.Path {
		if page := loose(u.Path[at+1:], query); c == '/' && page != "" && page != "index.php" && s.pages[page] {
			return u.Path[:at+1], page
		}
	}
	return "", ""
}

func queryOf(u *url.URL) string {
	if u.RawQuery == "" {
		return ""
	}
	return "?" + unescape(u.RawQuery)
}

// findBase recovers what wget's -nH and --cut-dirs leave out. A page's own
// address and links from the root are good witnesses. Other absolute URLs may
// belong to a translation or to another forum, so they count only for an unknown
// host, and only if they fit many pages.
func (s *survey) findBase() (origin, prefix string) {
	type base struct{ origin, prefix string }
	sure, weak := map[base]map[string]bool{}, map[base]map[string]bool{}
	vote := func(votes map[base]map[string]bool, u *url.URL) {
		if prefix, page := s.fit(u); page != "" {
			b := base{urls.Origin(u.String()), prefix}
			if votes[b] == nil {
				votes[b] = map[string]bool{}
			}
			votes[b][page] = true
		}
	}
	for _, page := range s.sample {
		for _, link := range append(page.links, page.stated) {
			if u, err := url.Parse(link); err == nil && (u.Host == "" || link == page.stated) && strings.HasPrefix(u.Path, "/") {
				vote(sure, u)
			}
		}
		for _, u := range page.absolute {
			vote(weak, u)
		}
	}
	winner := func(votes map[base]map[string]bool, least int) base {
		bases := slices.SortedFunc(maps.Keys(votes), func(a, b base) int {
			return cmp.Or(len(votes[b])-len(votes[a]), cmp.Compare(a.prefix, b.prefix), cmp.Compare(b.origin, a.origin))
		})
		if len(bases) == 0 || len(votes[bases[0]]) < least {
			return base{}
		}
		return bases[0]
	}
	least := max(len(s.sample)/4, 1)
	best := winner(sure, least)
	if s.host == "" && best.origin == "" {
		other := winner(weak, max(least, 2))
		best = base{other.origin, cmp.Or(best.prefix, other.prefix)}
	}
	return best.origin, cmp.Or(best.prefix, "/")
}

// countLinking counts the sampled pages that link to another page of the folder.
func (s *survey) countLinking() (n int) {
	for _, page := range s.sample {
		name, _ := below(s.dir, page.file)
		own := loose(s.split(name))
		if slices.ContainsFunc(page.links, func(link string) bool {
			target := ""
			if file, ok := fileLinked(page.file, link); ok {
				name, _ := below(s.dir, file)
				target = loose(s.split(name))
			} else if u, err := url.Parse(link); err == nil {
				_, target = s.fit(u)
			}
			return target != "" && target != own && s.pages[target]
		}) {
			n++
		}
	}
	return n
}

// rootedPaths returns the paths below prefix in the sample's absolute URLs and
// links from the root. No tool has renamed those.
func (s *survey) rootedPaths(site, prefix string) (paths []string) {
	add := func(u *url.URL) {
		if rest, ok := strings.CutPrefix(u.Path, prefix); ok && (u.Host == "" || urls.Site(u.String()) == site) {
			paths = append(paths, rest)
		}
	}
	for _, page := range s.sample {
		for _, u := range page.absolute {
			add(u)
		}
		for _, link := range page.links {
			if u, err := url.Parse(link); err == nil && u.Host == "" {
				add(u)
			}
		}
	}
	return paths
}

// relativePaths returns the paths of those relative links that are the site's
// own: they lead to no file, or have a query, before which wget adds nothing.
func (s *survey) relativePaths() (paths []string) {
	for _, page := range s.sample {
		for _, link := range page.links {
			if file, ok := fileLinked(page.file, link); ok {
				name, _ := below(s.dir, file)
				if target, query := s.split(name); query != "" || !isFile(file) {
					paths = append(paths, target)
				}
			}
		}
	}
	return paths
}
