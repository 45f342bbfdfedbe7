package input

import "testing"

func TestASiteIsFoundHoweverItIsTyped(t *testing.T) {
	for typed, site := range map[string]string{
		"a.test:443": "a.test", "a.test:80/forum": "a.test", "HTTPS://www.A.test:443/": "a.test", "a.test.": "a.test", "a.test:8443": "a.test:8443",
		"bücher.test:81": "xn--bcher-kva.test:81", "xn--bcher-kva.test": "bücher.test", "ａ。test": "a.test", "my_club.test": "my_club.test",
		"https://web.archive.org/web/2009/http://a.test/": "a.test",
	} {
		sites, err := ParseSites([]string{typed})
		if _, found := sites.Find(site); err != nil || !found {
			t.Errorf("%s gives %v, %v; want %s", typed, sites, err, site)
		}
	}
}
