// Package mirror gives the pages in a folder that wget, HTTrack or a downloader
// for the Wayback Machine wrote the URLs and links that they had on the web.
//
// HTTrack notes each page's URL in it. The others leave only the file's path:
// a folder for the host, the URL's folders, and a name that may have been
// changed. What the path leaves open is settled once for a whole folder, from
// all its names and a sample of its pages. A link that leads to a file is then
// given that file's URL, so links and pages agree even where a URL is not exact.
package mirror

import (
	"log/slog"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/saved"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A Page is a local HTML file. Both paths are absolute.
type Page struct {
	File string
	// Named is the folder that the user named, or else the file's own.
	Named string
}

// A Folder is the pages that may be one site's mirror. It reads none until it is
// used, and is safe for concurrent use.
type Folder struct {
	place
	named   string
	files   []string
	log     *slog.Logger
	layout  func() *layout
	marks   sync.Map // file -> the URL that HTTrack noted in it
	failure atomic.Pointer[error]
}

// Folders returns the folder of each page, by its File.
func Folders(pages []Page, log *slog.Logger) map[string]*Folder {
	places, used, named := map[string]place{}, map[place]bool{}, map[string]bool{}
	for _, page := range pages {
		dir := filepath.Dir(page.File)
		if _, ok := places[dir]; !ok {
			places[dir] = placeOf(dir)
		}
		used[places[dir]], named[page.Named] = true, true
	}
	type key struct {
		place
		named string
	}
	folders, byFile := map[key]*Folder{}, map[string]*Folder{}
	for _, page := range pages {
		k := key{places[filepath.Dir(page.File)], outermost(page.Named, named)}
		k.place = enclosing(k.place, k.named, used)
		f := folders[k]
		if f == nil {
			f = &Folder{place: k.place, named: k.named, log: log}
			f.layout, folders[k] = sync.OnceValue(f.findLayout), f
		}
		f.files, byFile[page.File] = append(f.files, page.File), f
	}
	for _, f := range folders {
		slices.Sort(f.files)
	}
	return byFile
}

// outermost joins the files and folders that a shell's * has made of one folder.
func outermost(dir string, named map[string]bool) string {
	for above := dir; above != filepath.Dir(above); {
		if above = filepath.Dir(above); named[above] {
			dir = above
		}
	}
	return dir
}

// enclosing sees to it that a folder such as users/ann.de stays part of its site.
func enclosing(p place, named string, used map[place]bool) place {
	if p.host == "" || p.isCertain() {
		return p
	}
	outer := placeOf(filepath.Dir(p.dir))
	if outer.host == "" || !used[outer] || outer.dir == filepath.Dir(p.dir) || !isIn(named, outer.dir) {
		return p
	}
	return outer
}

// Restore gives the response that was read from one of the folder's files its
// original URL and links, if the folder is a mirror.
func (f *Folder) Restore(file string, r *archive.Response) {
	origin := saved.OriginOf(r.Body)
	switch origin.Witness {
	case saved.Browser:
		return
	case saved.HTTrack:
		relink(r, func(link string) string { return f.markedURL(file, link, r.URL) })
		return
	}
	l := f.layout()
	switch {
	case l.base == "", origin.URL != "" && !l.linked:
		return
	case origin.Witness == saved.Wayback:
	case l.host == "" && origin.URL != "" && urls.Site(r.URL) != urls.Site(l.base):
		return
	case l.stamp != "":
		r.SetURL(saved.Snapshot{URL: l.urlOf(file), Stamp: l.stamp}.Address())
	default:
		r.SetURL(l.urlOf(file))
	}
	relink(r, func(link string) string {
		if target, ok := fileLinked(file, link); ok && (l.isConverted(link) || isFile(target)) {
			return saved.Original(l.urlOf(target))
		}
		return ""
	})
}

// Err returns the first failure to read a file on which what Restore gave may depend.
func (f *Folder) Err() error {
	if err := f.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// isConverted knows a link that wget has renamed, even if its file is gone.
func (l *layout) isConverted(link string) bool {
	_, query := l.split(unescape(link))
	return query != "" && !strings.Contains(link, "?")
}

// urlOf returns the URL of a file, which a link may have found outside the folder.
func (l *layout) urlOf(file string) string {
	if target, ok := l.redirected[file]; ok {
		return target
	}
	name, inside := below(l.dir, file)
	if inside {
		return l.base + l.target(name)
	}
	if other := placeOf(filepath.Dir(file)); other.host != "" && l.host != "" {
		scheme, _, _ := strings.Cut(l.base, ":")
		name, _ = below(other.dir, file)
		return scheme + "://" + other.host + "/" + l.target(name)
	}
	return resolve(l.base, l.target(name))
}

// markReach is how far into a page HTTrack puts its mark, which follows <html>.
const markReach = 4 << 10

// markedURL returns the URL that HTTrack noted in the file to which a link leads, or "".
func (f *Folder) markedURL(page, link, pageURL string) string {
	link, _, _ = strings.Cut(link, "?") // HTTrack keeps the query only for show
	file, ok := fileLinked(page, link)
	if !ok {
		return ""
	}
	noted, ok := f.marks.Load(file)
	if !ok {
		noted = ""
		if isFile(file) {
			if origin := saved.OriginOf(f.readHead(file, markReach)); origin.Witness == saved.HTTrack {
				noted = saved.Original(origin.URL)
			}
		}
		f.marks.Store(file, noted)
	}
	if site, target := urls.Split(noted.(string)); site != "" && site == urls.Site(pageURL) {
		return urls.Origin(pageURL) + target
	}
	return noted.(string)
}

// relink gives each link the URL that urlOf finds for it, if any. It changes as
// little as it can, so that a wrapper that knows the site's markup still fits.
func relink(r *archive.Response, urlOf func(link string) string) {
	hasBase := false // the tools remove it when they convert links
	r.Body = saved.Relink(r.Body, func(tag atom.Atom, link string) string {
		if hasBase = hasBase || tag == atom.Base && link != ""; hasBase {
			return link
		}
		address, _, _ := strings.Cut(link, "#")
		target, fragment := urlOf(address), link[len(address):]
		if target == "" {
			return link
		}
		local, _, _ := strings.Cut(address, "?")
		targetPath, _, _ := strings.Cut(target, "?")
		dir, _ := path.Split(local)
		name := target[strings.LastIndexByte(targetPath, '/')+1:]
		for _, short := range []string{dir + name, "./" + dir + name} {
			if short != "" && resolve(r.URL, short) == target {
				return short + fragment
			}
		}
		return target + fragment
	})
}

// fileLinked returns the file that a link names, if it is relative to the page's folder.
func fileLinked(page, link string) (string, bool) {
	link, _, _ = strings.Cut(link, "#")
	if end := strings.IndexAny(link, ":/?%@"); link == "" || end == 0 && link[0] != '%' || end > 0 && link[end] == ':' {
		return "", false
	}
	return filepath.Join(filepath.Dir(page), filepath.FromSlash(unescape(link))), true
}

func resolve(base, link string) string {
	u, err := url.Parse(base)
	if err == nil {
		u, err = u.Parse(link)
	}
	if err != nil {
		return ""
	}
	return u.String()
}

// unescape leaves a text with a stray % as it is.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}
