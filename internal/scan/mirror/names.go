package mirror

import (
	"cmp"
	"path"
	"strings"

	"github.com/threadmill/threadmill/internal/text/urls"
)

const (
	addedSuffix = ".html"
	indexFile   = "index.html"
)

// A naming is how wget has turned URLs into the file names of one folder. Names
// and paths are relative to the folder, have slashes, and are not escaped.
type naming struct {
	// windows says that "@" stands for "?".
	windows bool
	// suffixed says that every page ends in .html, so wget may have added that.
	suffixed bool
	// known has paths that the site is seen to use.
	known map[string]bool
	// votes has, by shape, how many more names are seen to be wget's than the site's.
	votes map[shape]int
	dirs  map[string]bool
}

// A shape is shared by the pages that one part of a site's software names.
type shape struct {
	top             string
	depth           int
	index, numbered bool
}

func shapeOf(name string) shape {
	dir, file := path.Split(name)
	top, _, _ := strings.Cut(dir, "/")
	return shape{top, strings.Count(dir, "/"), file == indexFile, strings.ContainsAny(file, "0123456789")}
}

func newNaming(names []string) *naming {
	n := &naming{suffixed: true, known: map[string]bool{}, votes: map[shape]int{}, dirs: map[string]bool{}}
	unix := false
	for _, name := range names {
		script, query, found := strings.Cut(path.Base(name), "@")
		n.windows = n.windows || found && (urls.IsPageFile(script) || strings.Contains(query, "="))
		unix = unix || strings.Contains(name, "?")
		extension := strings.ToLower(path.Ext(name))
		n.suffixed = n.suffixed && (extension == addedSuffix || extension == ".htm")
		for dir := path.Dir(name); dir != "." && !n.dirs[dir]; dir = path.Dir(dir) {
			n.dirs[dir] = true
		}
	}
	n.windows = n.windows && !unix
	return n
}

var unescapeQuery = strings.NewReplacer("%2F", "/", "%3F", "?", "%3A", ":", "%2A", "*", "%3a", ":", "%3d", "=", "%26", "&")

// split undoes the renaming that a name alone shows. A query starts with "?".
func (n *naming) split(name string) (file, query string) {
	dir, base := path.Split(name)
	file, query, found := strings.Cut(strings.Replace(name, "%3f", "?", 1), "?")
	if at := strings.IndexByte(base, '@'); !found && n.windows && at > 0 {
		file, query, found = dir+base[:at], base[at+1:], true
	}
	if !found {
		if stem := strings.TrimSuffix(name, addedSuffix); urls.IsPageFile(stem) {
			return stem, ""
		}
		return name, ""
	}
	if path.Base(file) == indexFile {
		file = strings.TrimSuffix(file, indexFile)
	}
	if rest, ok := strings.CutSuffix(query, "/"+indexFile); ok { // the Wayback Machine's downloaders
		query = rest
	} else if n.suffixed {
		query = strings.TrimSuffix(query, addedSuffix)
	}
	return file, "?" + unescapeQuery.Replace(query)
}

// shorter returns the other path for which wget would have written a name, or the name.
func (n *naming) shorter(name string) string {
	switch {
	case path.Base(name) == indexFile:
		return strings.TrimSuffix(name, indexFile)
	case n.suffixed:
		return strings.TrimSuffix(name, addedSuffix)
	}
	return name
}

// learn settles whether "12.html" was "12", which only other addresses can tell:
// the given paths, and those in names with a query.
func (n *naming) learn(names, paths []string) {
	for _, p := range paths {
		n.known[p] = true
	}
	surelySuffixed := false
	for _, name := range names {
		if file, query := n.split(name); query != "" {
			n.known[file], surelySuffixed = true, n.suffixed
		}
	}
	for _, name := range names {
		switch short := n.shorter(name); {
		case short == name:
		case n.known[name]:
			n.votes[shapeOf(name)]--
		case n.known[short], surelySuffixed && n.dirs[short]:
			n.votes[shapeOf(name)]++
		}
	}
}

// isRenamed goes by the page itself, else by those of its shape, else by the whole site.
func (n *naming) isRenamed(name string) bool {
	if short := n.shorter(name); n.known[name] != n.known[short] {
		return n.known[short]
	}
	own := shapeOf(name)
	if votes := n.votes[own]; votes != 0 || own.index {
		return votes >= 0
	}
	const enough = 2 // one shape in another folder may be the only script among static pages
	lead := 0
	for other, votes := range n.votes {
		switch {
		case other.index:
		case other.top == own.top:
			lead += enough * cmp.Compare(votes, 0)
		default:
			lead += cmp.Compare(votes, 0)
		}
	}
	return lead >= enough
}

var escapeMarks = strings.NewReplacer("#", "%23", "%3A", ":")

// target returns the path and query that a file was fetched from, escaped.
func (n *naming) target(name string) string {
	file, query := n.split(name)
	if file == name {
		if dir, ok := strings.CutSuffix(name, ".1"); ok && n.dirs[dir] { // a folder had taken the name
			file = dir
		} else if n.isRenamed(name) {
			file = n.shorter(name)
		}
	}
	return urls.Escape(escapeMarks.Replace(file + query))
}

// loose is the same for a path and query, and for any name that wget may give them.
func loose(file, query string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(file, indexFile), addedSuffix), "/") + query
}
