package urls

import (
	"iter"
	"slices"
	"strings"
)

// parts is a URL cut into the segments of its route and its parameters. A
// query that is itself a path, as in "index.php?threads/1/", continues the route.
type parts struct {
	origin   string
	segments []segment
	// slash is true if the route ends in one.
	slash  bool
	params []Param
}

type segment struct{ separator, text string }

// A Param is one parameter of a query.
type Param struct {
	Name, Value string
	separator   byte
	// bare is true if there is no "=".
	bare bool
}

func (p Param) String() string {
	if p.bare {
		return p.Name
	}
	return p.Name + "=" + p.Value
}

func split(url string) parts {
	url, _, _ = strings.Cut(url, "#")
	u := parts{origin: Origin(url)}
	path, query, _ := strings.Cut(Escape(url[len(u.origin):]), "?")
	if route, param, ok := strings.Cut(path, ";"); ok {
		if name, value, _ := strings.Cut(param, "="); IsSession(name, value) {
			path = route
		}
	}
	u.segments = make([]segment, 0, strings.Count(path, "/")+1)
	u.addRoute("/", strings.TrimPrefix(path, "/"))
	for separator, first := byte('?'), true; query != ""; first = false {
		item, next := query, byte(0)
		if end := indexEither(query, '&', ';'); end >= 0 {
			item, next, query = query[:end], query[end], query[end+1:]
		} else {
			query = ""
		}
		if label, route, ok := queryRoute(item); ok && first {
			if u.slash {
				label = "/" + label
			}
			u.addRoute(label, route)
		} else if item != "" {
			name, value, hasValue := strings.Cut(item, "=")
			u.params = append(u.params, Param{name, value, separator, !hasValue})
		}
		separator = next
	}
	return u
}

// queryItems yields the parameters of a query as they are written.
func queryItems(query string) iter.Seq[string] {
	return strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' })
}

// indexEither is strings.IndexAny for two bytes, without its set-up.
func indexEither(s string, a, b byte) int {
	for i := range len(s) {
		if s[i] == a || s[i] == b {
			return i
		}
	}
	return -1
}

func (u *parts) addRoute(separator, route string) {
	route, u.slash = strings.CutSuffix(route, "/")
	if route == "" {
		u.slash = true
		return
	}
	for text := range strings.SplitSeq(route, "/") {
		u.segments = append(u.segments, segment{separator, text})
		separator = "/"
	}
}

// queryRoute reports whether the first item of a query is a route, and returns
// what stands before that route.
func queryRoute(item string) (label, route string, ok bool) {
	name, value, hasValue := strings.Cut(item, "=")
	switch {
	case indexEither(name, '/', ',') >= 0 || !hasValue && HasNumber(name):
		route = item
	case routeInParam.has(name) && strings.Contains(value, "/"):
		route = value
	default:
		return "", "", false
	}
	route = strings.TrimPrefix(route, "/")
	return "?" + item[:len(item)-len(route)], route, strings.Trim(route, "/") != ""
}

func (u parts) String() string {
	var b strings.Builder
	b.Grow(len(u.origin) + 64)
	b.WriteString(u.origin)
	inQuery := false
	for _, s := range u.segments {
		b.WriteString(s.separator)
		b.WriteString(s.text)
		inQuery = inQuery || s.separator != "/"
	}
	if u.slash || len(u.segments) == 0 {
		b.WriteByte('/')
	}
	for _, p := range u.params {
		switch {
		case !inQuery:
			b.WriteByte('?')
		case p.separator == '?':
			b.WriteByte('&')
		default:
			b.WriteByte(p.separator)
		}
		inQuery = true
		b.WriteString(p.Name)
		if !p.bare {
			b.WriteByte('=')
			b.WriteString(p.Value)
		}
	}
	return b.String()
}

// Params returns the parameters of a URL's query, in order.
func Params(url string) []Param { return split(url).params }

// HasView reports whether a URL chooses a sort order or a page size.
func HasView(url string) bool {
	return strings.Contains(url, "?") && slices.ContainsFunc(Params(url), func(p Param) bool { return IsNoise(p.Name) })
}

// SessionParams returns the names of the parameters in a URL that look like
// session ids, also one that is attached to its path.
func SessionParams(url string) []string {
	var names []string
	for from := 0; strings.IndexByte(url[from:], '=') >= 0; {
		at := strings.IndexAny(url[from:], "?&;")
		if at < 0 {
			break
		}
		from += at + 1
		item := url[from:]
		if end := strings.IndexAny(item, "?&;#"); end >= 0 {
			item = item[:end]
		}
		if name, value, ok := strings.Cut(item, "="); ok && IsSession(name, value) {
			names = append(names, name)
		}
	}
	return names
}

// StripSession removes a URL's fragment and what looks like a session id.
func StripSession(url string) string { return Drop(url, SessionParams(url)) }

// SessionlessKey is the [Key] of a URL in any visitor's session.
func SessionlessKey(url string) string { return Key(StripSession(url)) }

// SameDocument reports whether two URLs are equal but for what [Key] ignores, a
// final slash, and a default document such as index.php.
func SameDocument(a, b string) bool {
	// Most pairs are told apart by their length, without allocating.
	const maxGap = len("swww.:443/default.aspx")
	if gap := len(a) - len(b); max(gap, -gap) > maxGap && !strings.ContainsAny(a, "%#") && !strings.ContainsAny(b, "%#") {
		return false
	}
	return documentKey(a) == documentKey(b)
}

func documentKey(url string) string {
	path, query, _ := strings.Cut(Key(url), "?")
	last := strings.LastIndexByte(path, '/') + 1
	if stem, extension := cutExtension(path[last:]); extension != "" && (stem == "index" || strings.EqualFold(stem, "default")) {
		path = path[:last]
	}
	return strings.TrimSuffix(path, "/") + "?" + query
}

// Extends reports whether long is short with more parameters.
func Extends(long, short string) bool {
	l, s := split(long), split(short)
	if len(l.params) <= len(s.params) {
		return false
	}
	for _, p := range s.params {
		if !slices.ContainsFunc(l.params, func(q Param) bool { return p.Name == q.Name && p.Value == q.Value }) {
			return false
		}
	}
	return slices.Equal(l.segments, s.segments)
}

// Directory returns a URL's path up to its last slash.
func Directory(url string) string {
	_, target := Split(url)
	path, _, _ := strings.Cut(target, "?")
	return path[:strings.LastIndexByte(path, '/')+1]
}
