package synth

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A route names one address of a site.
type route struct {
	kind kind
	id   int
	page int // from 1, for the kinds whose address has one
}

var services = []string{"help", "search", "login"}

const (
	articles  = 4
	shopPages = 2
)

func itoa(n int) string { return strconv.Itoa(n) }

// path returns the address of a route, from the slash after the host.
func (f *Forum) path(r route) string {
	var path strings.Builder
	for rest := f.templates[r.kind]; rest != ""; {
		literal, after, _ := strings.Cut(rest, "{")
		path.WriteString(literal)
		var name string
		switch name, rest, _ = strings.Cut(after, "}"); name {
		case "id":
			path.WriteString(itoa(r.id))
		case "page":
			path.WriteString(itoa(r.page))
		case "offset":
			path.WriteString(itoa((r.page - 1) * f.perPage(r.kind)))
		case "slug":
			path.WriteString(f.slugOf(r))
		case "token":
			path.WriteString(f.token(f.postOf(r)))
		case "thread":
			thread, _ := f.locate(r.id)
			path.WriteString(itoa(thread))
		case "place":
			_, place := f.locate(r.id)
			path.WriteString(itoa(place + 1))
		}
	}
	return path.String()
}

// postOf returns the id of a permalink's post, or of a thread's first.
func (f *Forum) postOf(r route) int {
	if r.kind == permalink {
		return r.id
	}
	return f.postID(r.id, 0)
}

func (f *Forum) perPage(k kind) int {
	if k == boardPage {
		return f.threadsPerPage
	}
	return f.postsPerPage
}

func (f *Forum) slugOf(r route) string {
	switch r.kind {
	case service:
		return f.rename(services[r.id-1])
	case permalink:
		r.id, _ = f.locate(r.id)
	case article:
		return slug(f.headline(r.id))
	case boardFirst, boardPage, boardSorted:
		return slug(f.boards[r.id-1].name)
	}
	return slug(f.title(r.id))
}

// parse is the inverse of path.
func (f *Forum) parse(path string) (route, bool) {
	for k := range kinds {
		if r, ok := f.match(k, path); ok && f.exists(r) && f.path(r) == path {
			return r, true
		}
	}
	return route{}, false
}

// match reads a path's values by a kind's template. It is loose, as parse
// checks the result by writing the path again.
func (f *Forum) match(k kind, path string) (route, bool) {
	r := route{kind: k}
	for rest := f.templates[k]; rest != ""; {
		literal, after, _ := strings.Cut(rest, "{")
		var name string
		var ok bool
		if path, ok = strings.CutPrefix(path, literal); !ok {
			return r, false
		}
		name, rest, _ = strings.Cut(after, "}")
		alphabet := "0123456789"
		if name == "slug" || name == "token" {
			alphabet += "abcdefghijklmnopqrstuvwxyz-"
		}
		tail := strings.TrimLeft(path, alphabet)
		value := strings.TrimSuffix(path, tail)
		number, _ := strconv.Atoi(value) // 0 names nothing but the first offset
		switch path = tail; {
		case name == "id":
			r.id = number
		case name == "page":
			r.page = number
		case name == "offset":
			r.page = 1 + number/f.perPage(k)
		case name == "slug" && k == service:
			r.id = 1 + slices.IndexFunc(services, func(s string) bool { return f.rename(s) == value })
		case name == "token":
			if r.id = f.postWithToken(value); k != permalink {
				r.id, _ = f.locate(r.id)
			}
		case name == "thread":
			r.id = f.postID(number, 0)
		case name == "place":
			r.id += number - 1
		}
	}
	return r, true
}

func (f *Forum) exists(r route) bool {
	within := func(n, last int) bool { return 1 <= n && n <= last }
	if !f.scheme.has(r.kind) || f.closed && r.kind < home || r.kind >= home && !f.hasOuterPages() {
		return false
	}
	switch r.kind {
	case boardFirst, boardSorted:
		return within(r.id, len(f.boards))
	case boardPage:
		return within(r.id, len(f.boards)) && within(r.page, f.boardPages(r.id))
	case threadFirst, printView, reply:
		return within(r.id, f.threadCount())
	case threadPage:
		return within(r.id, f.threadCount()) && within(r.page, f.threadPages(f.thread(r.id)))
	case permalink:
		id, place := f.locate(r.id)
		if f.scheme.opaque && place == 0 {
			return false // that address is the thread's
		}
		return r.id >= firstPostID && within(id, f.threadCount()) && place < f.thread(id).posts
	case profile:
		return within(r.id, f.users)
	case service:
		return within(r.id, len(services))
	case article:
		return within(r.id, articles)
	case shop:
		return within(r.page, shopPages)
	}
	return true
}

func (f *Forum) hasOuterPages() bool {
	return f.closed || f.scheme.base != "/" && (f.host == nil || f.host[0] == f)
}

func (f *Forum) boardPages(id int) int {
	return pagesOf(len(f.boards[id-1].threads), f.threadsPerPage)
}

func (f *Forum) threadPages(t thread) int { return pagesOf(t.posts, f.postsPerPage) }

// pageOf returns the usual address of a page of a board or thread, given that
// of its first.
func pageOf(first route, page int) route {
	switch {
	case page == 1:
		return first
	case first.kind == boardFirst:
		return route{boardPage, first.id, page}
	}
	return route{threadPage, first.id, page}
}

// secondName returns the address of a first page that has its number in it.
func secondName(first route) route {
	r := pageOf(first, 2)
	r.page = 1
	return r
}

func (f *Forum) sessionID() string {
	r := newRandom(f.Seed, ofSession, 0)
	return fmt.Sprintf("%016x%016x", r.next(), r.next())
}

// withSession adds the session id to a path, as the scheme's last parameter.
func (f *Forum) withSession(path string) string {
	separator := "&"
	if !strings.Contains(path, "?") {
		separator = "?"
	} else if strings.Contains(f.scheme.paths[threadPage], ";") {
		separator = ";"
	}
	return path + separator + f.scheme.session + "=" + f.sessionID()
}

func (f *Forum) cutSession(path string) (string, bool) {
	if at := strings.LastIndex(path, f.scheme.session+"="); f.scheme.session != "" && at > 0 {
		return path[:at-1], true
	}
	return path, false
}
