package input

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/threadmill/threadmill/internal/saved"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// Sites is a sorted set of site names, in ASCII.
type Sites []string

// ParseSites reads hosts or URLs as people type them. Its error matches ErrUsage.
func ParseSites(hosts []string) (Sites, error) {
	var sites Sites
	for _, host := range hosts {
		url := strings.TrimSpace(host)
		if !strings.Contains(url, "://") {
			url = "http://" + strings.TrimPrefix(url, "//")
			if strings.HasSuffix(urls.Site(url), ":443") {
				url = "https" + strings.TrimPrefix(url, "http")
			}
		}
		site := plainName(urls.Site(saved.Original(url)))
		if site == "" || strings.ContainsAny(site, " \t,*") {
			return nil, usageError(fmt.Sprintf("--site %q is not a host name", host))
		}
		sites = append(sites, site)
	}
	slices.Sort(sites)
	return slices.Compact(sites), nil
}

// Find returns the name under which the set has a site, as urls.Site writes it.
func (s Sites) Find(site string) (name string, found bool) {
	if len(s) == 0 {
		return "", false
	}
	name = plainName(site)
	_, found = slices.BinarySearch(s, name)
	return name, found
}

// plainName is the same for a host in Unicode and in Punycode, with or without the root's dot.
func plainName(site string) string {
	host, port, hasPort := strings.Cut(site, ":")
	if utf8.RuneCountInString(host) < len(host) {
		if ascii, err := idna.Lookup.ToASCII(host); err == nil {
			host = ascii
		}
	}
	if host = strings.TrimSuffix(host, "."); hasPort {
		return host + ":" + port
	}
	return host
}
