package mirror

import (
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// A place is a folder that stands for a host.
type place struct {
	dir, host string
	// The folders beside the host's may give these.
	scheme, stamp string
}

var (
	// wget writes "+" before a port for Windows, and HTTrack "_".
	hostFolder   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+?)(?:(?:[:+_]|%3[Aa])(\d{2,5}))?$`) })
	schemeFolder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(https?)(?::|%3[Aa])?$`) })
	stampFolder  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^((?:19|20)\d{12})(?:[a-z]{2}_)?$`) })
)

// privateDomains are the top-level domains in use that no registry has.
var privateDomains = []string{"test", "example", "invalid", "localhost", "local", "internal", "lan"}

// hostNamed returns the host and port that a folder's name stands for, or "".
func hostNamed(name string) string {
	match := hostFolder().FindStringSubmatch(name)
	if match == nil {
		return ""
	}
	host, err := idna.Lookup.ToASCII(match[1])
	if err != nil {
		return ""
	}
	dot := strings.LastIndexByte(host, '.')
	_, registered := publicsuffix.PublicSuffix("x." + host[dot+1:])
	_, err = netip.ParseAddr(host)
	if err != nil && host != "localhost" && (dot <= 0 || !registered && !slices.Contains(privateDomains, host[dot+1:])) {
		return ""
	}
	if port := match[2]; port != "" && port != "80" && port != "443" {
		return host + ":" + port
	}
	return host
}

// placeOf returns the nearest host's folder that dir is in, or the zero place.
// The Wayback Machine's addresses and its downloaders put a folder for the
// capture time before or after it.
func placeOf(dir string) place {
	for child := ""; dir != filepath.Dir(dir); child, dir = dir, filepath.Dir(dir) {
		p := place{dir: dir, host: hostNamed(filepath.Base(dir))}
		if p.host == "" {
			continue
		}
		above := filepath.Dir(dir)
		if p.scheme = nameMatch(schemeFolder(), above); p.scheme != "" {
			above = filepath.Dir(above)
		}
		if p.stamp = nameMatch(stampFolder(), child); p.stamp != "" {
			p.dir = child
		} else {
			p.stamp = nameMatch(stampFolder(), above)
		}
		return p
	}
	return place{}
}

func nameMatch(pattern *regexp.Regexp, dir string) string {
	if match := pattern.FindStringSubmatch(filepath.Base(dir)); match != nil {
		return match[1]
	}
	return ""
}

// isCertain says that the folders around the host's leave no doubt about it.
func (p place) isCertain() bool { return p.scheme != "" || p.stamp != "" }

// below returns the path from dir down to name, with slashes.
func below(dir, name string) (string, bool) {
	rel, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

func isIn(dir, name string) bool {
	_, ok := below(dir, name)
	return ok
}
