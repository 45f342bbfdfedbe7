package saved

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A Snapshot is what the address of a Wayback Machine copy says.
type Snapshot struct {
	URL string
	// Stamp is the capture time as the address writes it: 14 digits, or the first few.
	Stamp string
}

// Address returns where the Wayback Machine shows the snapshot.
func (s Snapshot) Address() string { return "https://web.archive.org/web/" + s.Stamp + "/" + s.URL }

// Time is zero if the stamp gives less than the day.
func (s Snapshot) Time() time.Time {
	const layout, day = "20060102150405", len("20060102")
	if len(s.Stamp) < day {
		return time.Time{}
	}
	return parseTime(layout[:len(s.Stamp)], s.Stamp)
}

// Other archives run the same software under paths of their own. On those, only
// a whole stamp before a whole URL is taken for a snapshot.
var snapshotPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const stampEnd = `(?:[a-z]{2}_)?/`
	return []*regexp.Regexp{
		regexp.MustCompile(`^(?:(?:https?:)?//[^/]+)?(?:/[\w.-]+){0,3}/(\d{14})` + stampEnd + `(?i:(https?)(?::|%3A)/+)([^/].*)`),
		regexp.MustCompile(`^(?:https?:)?//(?:\w+\.)?archive\.org/web/(\d{4,14})` + stampEnd + `(?i:(https?)(?::|%3A))?/*([^/]+\.[^/].*)`),
	}
})

// SnapshotAt reads the address of a copy, which may lack its scheme or host.
func SnapshotAt(address string) (Snapshot, bool) {
	// Every record of a crawl comes this way, so the patterns must be spared.
	if !strings.Contains(address, "/http") && !strings.Contains(address, "archive.org/web/") {
		return Snapshot{}, false
	}
	for _, pattern := range snapshotPatterns() {
		if match := pattern.FindStringSubmatch(address); match != nil {
			scheme, port := "http", ":80"
			if strings.EqualFold(match[2], "https") {
				scheme, port = "https", ":443"
			}
			end := strings.IndexAny(match[3]+"/", "/?#")
			return Snapshot{scheme + "://" + strings.TrimSuffix(match[3][:end], port) + match[3][end:], match[1]}, true
		}
	}
	return Snapshot{}, false
}

// Original returns the URL that a snapshot's address stands for, and any other as it is.
func Original(address string) string {
	if snapshot, ok := SnapshotAt(address); ok {
		return snapshot.URL
	}
	return address
}

// Restore returns a copy of the page without the toolbar, and with the links
// that it had when it was captured.
func (s Snapshot) Restore(page []byte) []byte {
	return Relink(withoutToolbar(page), func(_ atom.Atom, link string) string {
		target, ok := SnapshotAt(link)
		if ok && (target.Stamp == s.Stamp || link[0] == '/' || hostOf(target.URL) == hostOf(s.URL)) {
			return target.URL
		}
		if _, mail, ok := strings.Cut(link, s.Stamp+"/mailto:"); ok {
			return "mailto:" + mail
		}
		return link // perhaps a user's own link to the archive
	})
}

func hostOf(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	return strings.TrimPrefix(rest[:strings.IndexAny(rest+"/", "/?#")], "www.")
}

const (
	toolbarStart = "<!-- BEGIN WAYBACK TOOLBAR INSERT -->"
	toolbarEnd   = "<!-- END WAYBACK TOOLBAR INSERT -->"
)

// toolbarIDs find the toolbar where a tool has dropped the comments around it.
var toolbarIDs = []string{"wm-ipp-base", "wm-ipp", "wm-ipp-print", "donato"}

func withoutToolbar(page []byte) []byte {
	if before, rest, ok := bytes.Cut(page, []byte(toolbarStart)); ok {
		if _, after, ok := bytes.Cut(rest, []byte(toolbarEnd)); ok {
			page = slices.Concat(before, after)
		}
	}
	if !bytes.Contains(page, []byte("wm-ipp")) {
		return page
	}
	var out []byte
	depth := 0 // of divs in the toolbar
	for t := range tokensOf(page) {
		name, _ := t.TagName()
		switch isDiv := atom.Lookup(name) == atom.Div; {
		case isDiv && t.opens() && (depth > 0 || slices.Contains(toolbarIDs, attributes(t.Tokenizer)["id"])):
			depth++
		case isDiv && t.kind == html.EndTagToken && depth > 0:
			depth--
		case depth == 0:
			out = append(out, t.raw...)
		}
	}
	if depth > 0 {
		return page // the toolbar is never closed, and must not take the page with it
	}
	return out
}

var (
	replayScript = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`__wm\.wombat\(\s*"(https?://[^"]+)",\s*"(\d{14})"`)
	})
	replayLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/web/(\d{14})(?:[a-z]{2}_)?/http`) })
)

// replayURL returns the address of a page that the Wayback Machine has served, or "".
func replayURL(page []byte) string {
	if match := replayScript().FindSubmatch(page); match != nil {
		return Snapshot{string(match[1]), string(match[2])}.Address()
	}
	_, rest, _ := bytes.Cut(page, []byte(toolbarStart))
	toolbar, after, _ := bytes.Cut(rest, []byte(toolbarEnd))
	stamp := replayLink().FindSubmatch(after) // the toolbar's own links lead to other captures
	if stamp == nil {
		return ""
	}
	for t := range tokensOf(toolbar) {
		if name, _ := t.TagName(); atom.Lookup(name) == atom.Input {
			if a := attributes(t.Tokenizer); a["name"] == "url" && IsWebURL(a["value"]) {
				return Snapshot{a["value"], string(stamp[1])}.Address()
			}
		}
	}
	return ""
}
