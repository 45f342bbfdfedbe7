package find

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A narrowing is the languages and hosts that are wanted. An empty list wants all.
type narrowing struct {
	languages      []string // ISO 639-3, as in the index
	sites, domains input.Sites
}

func newNarrowing(o Options) (n narrowing, err error) {
	for _, code := range o.Languages {
		// An index may have the code as it is given (tgl), its successor (heb for iw) or its macrolanguage (nor for nb).
		for _, form := range []language.CanonType{language.Raw, language.Default, language.Macro} {
			tag, err := form.Parse(strings.TrimSpace(code))
			if err != nil || tag.IsRoot() {
				return n, fmt.Errorf("%w: --lang %q is no language code such as de or deu", input.ErrUsage, code)
			}
			base, _, _ := tag.Raw()
			n.languages = append(n.languages, base.ISO3())
		}
	}
	n.languages = slices.Compact(slices.Sorted(slices.Values(n.languages)))
	if n.sites, err = input.ParseSites(o.Sites); err != nil {
		return n, err
	}
	var domains []string
	for _, domain := range o.Domains {
		domains = append(domains, strings.TrimLeft(strings.TrimSpace(domain), "*."))
	}
	if n.domains, err = input.ParseSites(domains); err != nil {
		return n, fmt.Errorf("%w: each --domain must be a name such as example.org or de", input.ErrUsage)
	}
	return n, nil
}

// wantsLanguages goes by the first of a page's languages, which is its main one.
func (n narrowing) wantsLanguages(codes string) bool {
	main, _, _ := strings.Cut(codes, ",")
	return len(n.languages) == 0 || slices.Contains(n.languages, main)
}

func (n narrowing) byHost() bool { return len(n.sites)+len(n.domains) > 0 }

func (n narrowing) wantsURL(url string) bool {
	if !n.byHost() {
		return true
	}
	site := urls.Site(url)
	_, wanted := n.sites.Find(site)
	for domain, _, _ := strings.Cut(site, ":"); domain != "" && !wanted; _, domain, _ = strings.Cut(domain, ".") {
		_, wanted = n.domains.Find(domain)
	}
	return wanted
}

// mayWant reports whether a wanted host's sort key, such as "org,example)/forum", can lie between two.
func (n narrowing) mayWant(least, greatest string) bool {
	return slices.ContainsFunc(slices.Concat(n.sites, n.domains), func(site string) bool {
		host, _, _ := strings.Cut(site, ":")
		labels := strings.Split(host, ".")
		if strings.HasPrefix(host, "www") { // the key drops www2 and the like
			labels = labels[1:]
		}
		slices.Reverse(labels)
		prefix := strings.Join(labels, ",")
		isAddress := strings.Trim(host, "0123456789.") == "" || strings.HasPrefix(site, "[")
		return isAddress || greatest >= prefix && least[:min(len(least), len(prefix))] <= prefix
	})
}
