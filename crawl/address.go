package crawl

import (
	"net/url"
	"strings"
)

func siteOf(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	if i := strings.IndexAny(rest, "/?#"); i >= 0 {
		rest = rest[:i]
	}
	return strings.TrimPrefix(strings.ToLower(rest), "www.")
}

// pageKey is one name for URLs that differ in scheme, "www." or percent-encoding.
func pageKey(address string) string {
	_, key, _ := strings.Cut(address, "://")
	if plain, err := url.PathUnescape(key); err == nil {
		key = plain
	}
	return strings.TrimPrefix(key, "www.")
}
