// Package gate decides from a page's URL and raw bytes whether the page may
// belong to a forum, so that most pages of a crawl are never parsed.
package gate

import (
	"bytes"
	"strings"
)

var (
	urlWords  = []string{"forum", "thread", "topic", "board", "discuss", "communit", "question"}
	pageMarks = []string{"phpBB", "vBulletin", "XenForo", "iscourse", "bbpress", "DiscussionForumPosting", "QAPage", "viewtopic", "showthread", "postbit", "/forum"}
)

// Pass reports whether the page may be a forum's thread or index page.
func Pass(url string, body []byte) bool { return len(Signals(url, body)) > 0 }

// Signals lists the evidence that Pass weighs, for a person to read.
func Signals(url string, body []byte) []string {
	var signals []string
	for _, word := range urlWords {
		if strings.Contains(url, word) {
			signals = append(signals, "url: "+word)
		}
	}
	for _, mark := range pageMarks {
		if bytes.Contains(body, []byte(mark)) {
			signals = append(signals, "page: "+mark)
		}
	}
	return signals
}
