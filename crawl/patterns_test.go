package crawl

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var slugs = strings.Fields("ann bo oil-change red-bikes-for-sale hello %D1%87%D0%B0%D0%B9 cy dee tyres why-not")

func each(formats ...string) (all []string) {
	for _, format := range formats {
		for i, slug := range slugs {
			all = append(all, "http://a.example"+strings.NewReplacer("SLUG", slug, "ID", fmt.Sprint(i+7)).Replace(format))
		}
	}
	return all
}

func TestFamilies(t *testing.T) {
	formats := []string{
		"/users/SLUG", "/topic/SLUG/", "/topic/SLUG/page/ID", "/topic/SLUG/print", "/f/SLUG-tID.html", "/f/SLUG-pID.html",
		"/t.php?id=ID", "/t.php?id=ID&mode=flat", "/t.php?id=ID&mode=tree", "/t.php?post=ID",
	}
	families := learnFamilies(each(formats...))
	owners := map[string]string{}
	for _, format := range formats {
		unseen := "http://a.example" + strings.NewReplacer("SLUG", "brand-new", "ID", "999").Replace(format)
		family := families.of(unseen)
		if other := owners[family]; other != "" {
			t.Errorf("%s and %s are both %s", format, other, family)
		}
		owners[family] = format
		for _, url := range each(format) {
			if got := families.of(url); got != family {
				t.Errorf("%s is %s, but %s is %s", url, got, unseen, family)
			}
		}
	}
}

func TestRefine(t *testing.T) {
	for name, c := range map[string]struct{ examples, want []string }{
		"ids":           {each("/t.php?id=ID"), []string{`/t\.php\?id=\d+`}},
		"slugs":         {each("/topic/SLUG/ID"), []string{`/topic/[^/?&;=]+/\d+`}},
		"ids by slugs":  {each("/t,ID,SLUG.html", "/t,ID,x-SLUG.html"), []string{`/t,\d+,[^/?&;=]+\.html`}},
		"two routes":    {each("/a/ID", "/b/ID"), []string{`/a/\d+`, `/b/\d+`}},
		"stray example": {append(each("/t/ID"), "http://a.example/u/3", "http://a.example/help"), []string{`/t/\d+`}},
		"few pagers":    {[]string{"http://a.example/t/oil/page/2", "http://a.example/t/oil/page/3", "http://a.example/t/tea/page/2"}, []string{`/t/[^/?&;=]+/page/\d+`}},
		"no examples":   {},
	} {
		got := refine(c.examples)
		for i := range got {
			got[i] = strings.TrimPrefix(got[i], `https?://(?:www\.)?a\.example`)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestEntryBaseline(t *testing.T) {
	for start, want := range map[string]string{
		"http://a.example/club/Forums/t/1":    "http://a.example/club/Forums/",
		"http://a.example/viewforum.php?f=1":  "http://a.example/",
		"http://forum.example/t/1?from=/bbs/": "http://forum.example/",
	} {
		if got, _, err := FindEntry(t.Context(), EntryBaseline{}, new(Archive), Options{Start: start}); got != want || err != nil {
			t.Errorf("%s: %s, %v; want %s", start, got, err, want)
		}
	}
}
