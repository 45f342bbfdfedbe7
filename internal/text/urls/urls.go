// Package urls takes web addresses apart: the site they belong to, the tokens
// in them, and the patterns that they share. It looks at no page. The words
// it recognises are priors shared by many engines; engines.go has the habits of few.
package urls

import (
	"fmt"
	"strings"
	"unicode"
)

// Site returns the lower-case host of an absolute URL without "www.", with its
// port if that is not the default. It returns "" for anything else.
func Site(url string) string {
	site, _ := Split(url)
	return site
}

// Split returns the site of an absolute URL, and its path and query without
// the fragment. The second begins with a slash.
func Split(url string) (site, target string) {
	scheme := url[:lettersAt(url, 0)]
	rest, ok := strings.CutPrefix(url[len(scheme):], "://")
	if !ok {
		return "", "/"
	}
	rest, _, _ = strings.Cut(rest, "#")
	end := 0
	for end < len(rest) && rest[end] != '/' && rest[end] != '?' {
		end++
	}
	site, target = rest[:end], rest[end:]
	site = strings.ToLower(site[strings.LastIndexByte(site, '@')+1:])
	if strings.EqualFold(scheme, "https") {
		site = strings.TrimSuffix(site, ":443")
	} else {
		site = strings.TrimSuffix(site, ":80")
	}
	if target == "" || target[0] == '?' {
		target = "/" + target
	}
	return strings.TrimPrefix(site, "www."), target
}

// Key returns one string for all URLs that differ only in scheme, "www.",
// fragment or in how they are percent-encoded. It starts with the site. A
// string that is no absolute URL is its own key.
func Key(url string) string {
	site, target := Split(url)
	if site == "" {
		return url
	}
	return site + Escape(target)
}

// Origin returns the scheme and host of an absolute URL as it writes them.
func Origin(url string) string {
	start := strings.Index(url, "://")
	if start < 0 {
		return ""
	}
	for i := start + len("://"); i < len(url); i++ {
		if url[i] == '/' || url[i] == '?' || url[i] == '#' {
			return url[:i]
		}
	}
	return url
}

// Escape gives a path and query their one spelling (RFC 3986, section 6.2.2):
// spaces and bytes outside ASCII escaped, unreserved characters not, and
// escapes in upper case.
func Escape(target string) string {
	first := 0
	for first < len(target) && target[first] != '%' && !needsEscape(target[first]) {
		first++
	}
	if first == len(target) {
		return target
	}
	const digits = "0123456789ABCDEF"
	out := append(make([]byte, 0, len(target)+16), target[:first]...)
	for i := first; i < len(target); i++ {
		c, escape := target[i], needsEscape(target[i])
		if c == '%' {
			escape = true
			if i+2 < len(target) && isHex(target[i+1]) && isHex(target[i+2]) {
				c = hexValue(target[i+1])<<4 | hexValue(target[i+2])
				escape = !isUnreserved(c)
				i += 2
			}
		}
		if escape {
			out = append(out, '%', digits[c>>4], digits[c&15])
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// Drop removes a URL's fragment and the named parameters, as must be done
// before a model's regexes are matched against it.
func Drop(url string, params []string) string {
	url, _, _ = strings.Cut(url, "#")
	for _, name := range params {
		for from := 0; name != ""; {
			at := strings.Index(url[from:], name)
			if at < 0 {
				break
			}
			start, end := from+at, from+at+len(name)
			if start == 0 || !isParamStart(url[start-1]) || end == len(url) || url[end] != '=' {
				from = start + 1
				continue
			}
			for end < len(url) && url[end] != '&' && url[end] != ';' && (url[end] != '?' || url[start-1] != ';') {
				end++
			}
			switch {
			case end < len(url) && url[end] == '?': // a path parameter, as in ";jsessionid=X?a=1"
				start--
			case end < len(url):
				end++
			}
			url, from = url[:start]+url[end:], start
		}
	}
	return strings.TrimRight(url, "?&;")
}

// IsPageFile reports whether a name has an extension that web servers use for pages.
func IsPageFile(name string) bool {
	_, extension := cutExtension(name)
	return extension != ""
}

// cutExtension splits off a file extension that web servers use for pages.
func cutExtension(name string) (stem, extension string) {
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		switch name[dot+1:] {
		case "php", "html", "htm", "shtml", "phtml", "php3", "php4", "php5", "asp", "aspx", "jsp", "jspa", "cgi", "pl", "cfm", "do":
			return name[:dot], name[dot:]
		}
	}
	return name, ""
}

func isDigit(c byte) bool      { return '0' <= c && c <= '9' }
func isLetter(c byte) bool     { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isHex(c byte) bool        { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isParamStart(c byte) bool { return c == '?' || c == '&' || c == ';' }
func needsEscape(c byte) bool  { return c <= ' ' || c >= 0x7f || c == '"' || c == '<' || c == '>' }

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }

func isUnreserved(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '-' || c == '.' || c == '_' || c == '~'
}

func hexValue(c byte) byte {
	if isDigit(c) {
		return c - '0'
	}
	return c | 0x20 - 'a' + 10
}

// maxBytes is the longest URL that common servers take.
const maxBytes = 8 << 10

// CheckLength refuses a page's URL that would cost more to read than the page.
func CheckLength(url string) error {
	if len(url) > maxBytes {
		return fmt.Errorf("its URL has %d bytes, and the limit is %d", len(url), maxBytes)
	}
	return nil
}
