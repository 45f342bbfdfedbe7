package tree

import (
	"bytes"
	neturl "net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// maxHostBytes is more than the longest name in the DNS takes in UTF-8.
const maxHostBytes = 1024

// An address is a resolved URL without its fragment, kept as its own prefixes so
// that resolving a reference is one concatenation. The zero value resolves only
// absolute references.
type address struct {
	scheme string // "https:"
	origin string // "https://host"
	dir    string // "https://host/forum/"
	path   string // "https://host/forum/topic.php"
	whole  string // "https://host/forum/topic.php?t=1"
}

// parseAddress splits a URL that resolve returned.
func parseAddress(url string) address {
	if url == "" {
		return address{}
	}
	var a address
	a.whole, _, _ = strings.Cut(url, "#")
	a.path, _, _ = strings.Cut(a.whole, "?")
	a.scheme = url[:strings.IndexByte(url, ':')+1]
	a.origin = url[:indexFrom(url, len(a.scheme)+len("//"), '/')]
	a.dir = url[:strings.LastIndexByte(a.path, '/')+1]
	return a
}

// resolve follows the URL standard of browsers, which unlike net/url accepts
// stray percent signs, spaces and backslashes.
func (a address) resolve(ref string) string {
	ref = cleanReference(ref)
	rest := ref
	scheme := schemeOf(ref)
	if scheme != "" {
		if scheme != "http:" && scheme != "https:" {
			return ""
		}
		rest = ref[len(scheme):]
	}
	var url string
	switch {
	case strings.HasPrefix(rest, "//") || scheme != "" && scheme != a.scheme:
		if scheme == "" {
			scheme = a.scheme
		}
		url = absolute(scheme, rest, ref)
	case a.whole == "":
	case rest == "" || rest[0] == '#':
		url = a.whole + rest
	case rest[0] == '?':
		url = a.path + rest
	case rest[0] == '/':
		url = removeDots(a.origin+rest, len(a.origin))
	default:
		url = removeDots(a.dir+strings.TrimPrefix(rest, "./"), len(a.origin))
	}
	if len(url) > maxURLBytes {
		return ""
	}
	return url
}

// schemeOf returns the lower-case scheme of ref with its colon, or "".
func schemeOf(ref string) string {
	for i := range len(ref) {
		switch c := ref[i]; {
		case isLetter(c), i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		case c == ':' && i > 0:
			return lowerASCII(ref[:i+1])
		default:
			return ""
		}
	}
	return ""
}

// absolute builds a URL from a scheme and the host and path in rest. It returns
// ref, of which rest is the end, if that is the same, to spare a copy.
func absolute(scheme, rest, ref string) string {
	rest = strings.TrimLeft(rest, "/")
	hostEnd := 0
	for hostEnd < len(rest) && rest[hostEnd] != '/' && rest[hostEnd] != '?' && rest[hostEnd] != '#' {
		hostEnd++
	}
	host, path := cleanHost(scheme, rest[:hostEnd]), rest[hostEnd:]
	if scheme == "" || host == "" {
		return ""
	}
	pathStart := len(scheme) + len("//") + len(host)
	switch {
	case path == "" || path[0] != '/':
		return scheme + "//" + host + "/" + path
	case len(ref) == pathStart+len(path) && strings.HasPrefix(ref, scheme) && ref[len(scheme)+len("//"):pathStart] == host:
		return removeDots(ref, pathStart)
	}
	return removeDots(scheme+"//"+host+path, pathStart)
}

// cleanHost returns the host and port in their usual form, without any user
// name, or "" if they are malformed.
func cleanHost(scheme, host string) string {
	host = host[strings.LastIndexByte(host, '@')+1:]
	if strings.IndexByte(host, '%') >= 0 {
		host = internationalHost(host)
	}
	name, port := host, ""
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		name, port = host[:colon], host[colon+1:]
	}
	if !validHostName(name) || strings.Trim(port, "0123456789") != "" {
		return ""
	}
	if port == "" || port == "80" && scheme == "http:" || port == "443" && scheme == "https:" {
		host = name
	}
	return lowerASCII(host)
}

func validHostName(name string) bool {
	if len(name) > 2 && name[0] == '[' && name[len(name)-1] == ']' {
		return strings.Trim(name[1:len(name)-1], "0123456789abcdefABCDEF:.") == ""
	}
	for i := range len(name) {
		if c := name[i]; !isLetter(c) && !isDigit(c) && c != '.' && c != '-' && c != '_' {
			return false
		}
	}
	return name != ""
}

// removeDots resolves the "." and ".." segments in the path of url.
func removeDots(url string, pathStart int) string {
	if !strings.Contains(url[pathStart:], "/.") {
		return url
	}
	pathEnd := min(indexFrom(url, pathStart, '?'), indexFrom(url, pathStart, '#'))
	out := append(make([]byte, 0, len(url)), url[:pathStart]...)
	for at := pathStart; at < pathEnd; {
		next := indexFrom(url[:pathEnd], at+1, '/')
		switch segment := url[at:next]; segment {
		case "/..":
			out = out[:max(pathStart, bytes.LastIndexByte(out, '/'))]
			fallthrough
		case "/.":
			if next == pathEnd {
				out = append(out, '/')
			}
		default:
			out = append(out, segment...)
		}
		at = next
	}
	return string(append(out, url[pathEnd:]...))
}

// cleanReference trims ref, drops its tabs and line ends, turns backslashes in
// its path into slashes, and percent-encodes what cannot stand in a request.
func cleanReference(ref string) string {
	clean := 0
	for clean < len(ref) && !needsEscape(ref[clean]) && ref[clean] != '\\' {
		clean++
	}
	if clean == len(ref) {
		return ref
	}
	ref = strings.TrimFunc(ref, func(r rune) bool { return r <= ' ' })
	fragment := indexFrom(ref, 0, '#')
	query := indexFrom(ref[:fragment], 0, '?')
	out := make([]byte, 0, 2*len(ref))
	for i := range len(ref) {
		const hex = "0123456789ABCDEF"
		switch c := ref[i]; {
		case c == '\t' || c == '\n' || c == '\r':
		case c == '\\' && i < query:
			out = append(out, '/')
		case needsEscape(c) && i < fragment:
			out = append(out, '%', hex[c>>4], hex[c&15])
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

func needsEscape(c byte) bool { return c <= ' ' || c >= 0x7f || c == '"' || c == '<' || c == '>' }

// internationalHost turns a percent-encoded host into the ASCII form that is
// sent to servers, or "".
func internationalHost(host string) string {
	host, err := neturl.PathUnescape(host)
	if err != nil || len(host) > maxHostBytes || !utf8.ValidString(host) {
		return ""
	}
	if host, err = idna.Punycode.ToASCII(strings.ToLower(host)); err != nil {
		return ""
	}
	return host
}
