// Package saved reads and undoes what browsers, mirror tools and the Wayback
// Machine do to a page that they copy. It works on one page's bytes, in any
// charset that extends ASCII, and imports no other Threadmill package.
package saved

import (
	"bytes"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A Witness is who says where a page came from.
type Witness int

// The witnesses, from the least to the most trusted.
const (
	Nobody  Witness = iota
	Itself          // a canonical link or og:url, which may name another page of its thread
	Wayback         // the Wayback Machine's script or toolbar
	HTTrack
	Browser // or another tool that saves one page, with absolute links
)

// An Origin is where and when a copy was made.
type Origin struct {
	URL     string
	Time    time.Time // zero if the copy does not say
	Witness Witness
}

// Reach is how far into a page its origin is looked for. Inlined styles can make a head long.
const Reach = 512 << 10

// A mark is the comment that a tool leaves. Its groups are the URL and the time.
type mark struct {
	witness    Witness
	pattern    *regexp.Regexp
	timeLayout string
}

const scriptTime = "Mon Jan 02 2006 15:04:05 GMT-0700"

var marks = sync.OnceValue(func() []mark {
	return []mark{
		{Browser, regexp.MustCompile(`^\s*saved from url=\(\d*\)\s*(\S+)()`), ""},
		{Browser, regexp.MustCompile(`(?s)(?:with|by) SingleFile.*?url:\s*(\S+)(?:.*?saved date: (.*?GMT[+-]\d{4}))?`), scriptTime},
		{Browser, regexp.MustCompile(`^\s*Saved from (\S+) at (\S+) using monolith`), time.RFC3339},
		{HTTrack, regexp.MustCompile(`^\s*Mirrored from (.+?) by HTTrack(?:.*?\], (.*GMT))?`), time.RFC1123},
	}
})

// OriginOf returns what the most trusted witness in a page says.
func OriginOf(page []byte) Origin {
	page = page[:min(len(page), Reach)]
	var canonical, shared string
	var tool Origin
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		switch kind {
		case html.CommentToken:
			// Its text would have "&copy=1" for an entity.
			comment := bytes.TrimSuffix(bytes.TrimPrefix(tokens.Raw(), []byte("<!--")), []byte("-->"))
			if origin := inComment(comment, page); origin.URL != "" {
				return origin
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			name, _ := tokens.TagName()
			if tag := atom.Lookup(name); tag != atom.Link && tag != atom.Meta && tag != atom.Html {
				continue
			}
			switch a := attributes(tokens); {
			case a["data-scrapbook-source"] != "":
				tool.URL = a["data-scrapbook-source"]
			case a["name"] == "savepage-url":
				tool.URL = a["content"]
			case a["name"] == "savepage-date":
				date, _, _ := strings.Cut(a["content"], " (")
				tool.Time = parseTime(scriptTime, date)
			case canonical == "" && strings.EqualFold(a["rel"], "canonical") && IsWebURL(a["href"]):
				canonical = a["href"]
			case a["property"] == "og:url" && IsWebURL(a["content"]):
				shared = a["content"]
			}
		}
	}
	switch replay := replayURL(page); {
	case IsWebURL(tool.URL):
		return Origin{tool.URL, tool.Time, Browser}
	case replay != "":
		return Origin{URL: replay, Witness: Wayback}
	case canonical != "":
		return Origin{URL: canonical, Witness: Itself}
	case shared != "":
		return Origin{URL: shared, Witness: Itself}
	}
	return Origin{}
}

func inComment(comment, page []byte) Origin {
	for _, m := range marks() {
		match := m.pattern.FindSubmatch(comment)
		if match == nil {
			continue
		}
		address := string(match[1])
		if m.witness == HTTrack && !IsWebURL(address) {
			host, _, _ := strings.Cut(address, "/")
			address = SchemeOf(host, page) + "://" + strings.ReplaceAll(address, " ", "%20")
		}
		if IsWebURL(address) {
			return Origin{address, parseTime(m.timeLayout, string(match[2])), m.witness}
		}
	}
	return Origin{}
}

// SchemeOf returns the scheme with which some markup mostly names a host, or else http.
func SchemeOf(host string, markup []byte) string {
	if bytes.Count(markup, []byte("https://"+host)) > bytes.Count(markup, []byte("http://"+host)) {
		return "https"
	}
	return "http"
}

// parseTime returns the zero time for what it cannot read.
func parseTime(layout, text string) time.Time {
	moment, err := time.Parse(layout, text)
	if err != nil || text == "" {
		return time.Time{}
	}
	return moment.UTC()
}

func attributes(tokens *html.Tokenizer) map[string]string {
	values := map[string]string{}
	for more := true; more; {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		values[string(key)] = string(bytes.TrimSpace(value))
	}
	return values
}

// IsWebURL reports whether text is an absolute http or https URL.
func IsWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
