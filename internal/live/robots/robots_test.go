package robots

import (
	"strings"
	"testing"
	"time"
)

func TestAllows(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct {
		name, file, target string
		want               bool
	}{
		{"no rules", "", "/a", true},
		{"prefix", all + "Disallow: /a", "/ab?c", false},
		{"paths keep their case", all + "Disallow: /a", "/A", true},
		{"empty rule", all + "Disallow:", "/a", true},
		{"longest rule wins", all + "Allow: /a\nDisallow: /a/b", "/a/b/c", false},
		{"allow wins a tie", all + "Disallow: /a\nAllow: /a", "/a", true},
		{"wildcard", all + "Disallow: /*sort=*&up", "/list?sort=x&up=1", false},
		{"wildcard rule starts at the root", all + "Disallow: /a*c", "/x/abc", true},
		{"end mark", all + "Disallow: /t?id=1$", "/t?id=12", true},
		{"end mark met", all + "Disallow: /*.php$", "/a.php/b.php", false},
		{"literal star", all + "Disallow: /a%2Ab", "/a*b", false},
		{"dollar inside a rule", all + "Disallow: /a$b", "/a$b", false},
		{"encoded non-ASCII", all + "Disallow: /тема", "/%d1%82%D0%B5%D0%BC%D0%B0/1", false},
		{"encoded unreserved", all + "Disallow: /%62az", "/baz", false},
		{"encoded slash is no slash", all + "Disallow: /a%2Fb", "/a/b", true},
		{"own group replaces the general one", all + "Disallow: /\nUser-agent: THREADMILL\nDisallow: /x", "/a", true},
		{"own groups are merged", "User-agent: threadmill\nDisallow: /x\nUser-agent: threadmill/2\nDisallow: /a", "/a", false},
		{"own empty group", all + "Disallow: /\nUser-agent: threadmill", "/a", true},
		{"a prefix of the name is another crawler", "User-agent: thread\nDisallow: /", "/a", true},
		{"several names", "User-agent: threadmill\nSitemap: /s\n\nUser-agent: other\nDisallow: /", "/a", false},
		{"stray lines are ignored", "Disallow: /b\n<p>\n" + all + "Crawl-delay: soon\nDisallow: /a", "/a", false},
		{"BOM, CR and comments", "\ufeffuser-agent : * # all\rDISALLOW:/a # no\r\n", "/a", false},
		{"UTF-16", "\xff\xfe" + strings.Join(strings.Split(all+"Disallow: /a", ""), "\x00") + "\x00", "/a", false},
		{"robots.txt itself", all + "Disallow: /", "/robots.txt", true},
	} {
		if got := Parse(c.file, "Threadmill/1.0 (+about)").Allows(c.target); got != c.want {
			t.Errorf("%s: Allows(%q) = %v, want %v", c.name, c.target, got, c.want)
		}
	}
}

func TestDelay(t *testing.T) {
	file := "User-agent: *\nDisallow:\nCrawl-delay: 9\nUser-agent: labbot\nCrawl-delay: 2.5\n"
	for agent, want := range map[string]time.Duration{
		"Mozilla/5.0 (compatible; LabBot/3)": 2500 * time.Millisecond,
		"threadmill":                         9 * time.Second,
	} {
		if got := Parse(file, agent).Delay; got != want {
			t.Errorf("%s: delay %v, want %v", agent, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a*%2$\nCrawl-delay: 1e99", "/a%zz")
	f.Fuzz(func(t *testing.T, file, target string) {
		rules := Parse(file, "threadmill")
		if rules.Delay < 0 {
			t.Errorf("delay %v", rules.Delay)
		}
		if !rules.Allows(target) && len(rules.rules) == 0 {
			t.Errorf("%q is forbidden without a rule", target)
		}
	})
}
