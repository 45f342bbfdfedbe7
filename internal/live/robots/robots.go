// Package robots reads robots.txt as RFC 9309 defines it, and the common
// Crawl-delay extension.
//
// github.com/temoto/robotstxt is not used because it departs from the RFC: it
// leaves wildcard rules unanchored, lets Disallow win a tie, compares
// percent-encoded paths as written, and rejects a file for one stray line.
package robots

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Rules are the part of a robots.txt that binds one crawler. The zero value
// allows everything.
type Rules struct {
	// Delay is the Crawl-delay, or 0.
	Delay time.Duration
	rules []rule
	named bool // some group names the crawler, though it may hold no rule
}

type rule struct {
	allow   bool
	pattern string
}

// Parse returns the rules for a User-Agent header: those of every group that
// names its product token, or else of every group for "*".
func Parse(text, userAgent string) Rules {
	text, _, _ = transform.String(unicode.BOMOverride(transform.Nop), text) // cannot fail
	token := productToken(userAgent)
	var own, general Rules
	var group []*Rules // whom the current group binds
	inRules := false
	lineEnd := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(text, lineEnd) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch key {
		case "user-agent":
			if inRules {
				group, inRules = nil, false
			}
			if value == "*" {
				group = append(group, &general)
			} else if token != "" && productToken(value) == token {
				group, own.named = append(group, &own), true
			}
		case "allow", "disallow", "crawl-delay":
			// Records outside the RFC, as Crawl-delay is, must not end a group's names.
			inRules = inRules || key != "crawl-delay"
			for _, rules := range group {
				rules.add(key, value)
			}
		}
	}
	if own.named {
		return own
	}
	return general
}

// longestDelay keeps an absurd Crawl-delay from overflowing a Duration.
const longestDelay = 24 * time.Hour

func (r *Rules) add(key, value string) {
	if key == "crawl-delay" {
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
			r.Delay = max(r.Delay, time.Duration(min(seconds, longestDelay.Seconds())*float64(time.Second)))
		}
	} else if value != "" {
		r.rules = append(r.rules, rule{allow: key == "allow", pattern: normalize(value)})
	}
}

// productToken returns the crawler's name in lower case. In the customary
// "Mozilla/5.0 (compatible; Name/1.0)" it is Name.
func productToken(userAgent string) string {
	userAgent = strings.ToLower(userAgent)
	if _, name, ok := strings.Cut(userAgent, "(compatible;"); ok {
		userAgent = strings.TrimSpace(name)
	}
	rest := strings.TrimLeft(userAgent, "abcdefghijklmnopqrstuvwxyz0123456789_-")
	return strings.TrimSuffix(userAgent, rest)
}

// Allows reports whether a path, with its query, may be fetched. The longest
// matching rule decides, and Allow wins a tie.
func (r Rules) Allows(target string) bool {
	if target == "/robots.txt" {
		return true
	}
	// A rule names a literal * or $ by its percent-encoding.
	target = literals.Replace(normalize(cmp.Or(target, "/")))
	best := rule{allow: true}
	for _, candidate := range r.rules {
		longer := len(candidate.pattern) - len(best.pattern)
		if (longer > 0 || longer == 0 && candidate.allow) && matches(candidate.pattern, target) {
			best = candidate
		}
	}
	return best.allow
}

var literals = strings.NewReplacer("*", "%2A", "$", "%24")

// matches compares from the start of the target. In the pattern, * stands for
// any text and a final $ for the end.
func matches(pattern, target string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	parts := strings.Split(strings.ReplaceAll(pattern, "$", "%24"), "*")
	rest, ok := strings.CutPrefix(target, parts[0])
	for i := 1; ok && i < len(parts); i++ {
		if anchored && i == len(parts)-1 {
			return strings.HasSuffix(rest, parts[i])
		}
		_, rest, ok = strings.Cut(rest, parts[i])
	}
	return ok && (!anchored || rest == "")
}

// normalize gives a path one spelling: unreserved characters plain, and spaces
// and non-ASCII bytes encoded, in upper case.
func normalize(path string) string {
	var b strings.Builder
	for i := 0; i < len(path); i++ {
		c, encode := path[i], path[i] <= ' ' || path[i] >= 0x7f
		if c == '%' && i+2 < len(path) {
			if n, err := strconv.ParseUint(path[i+1:i+3], 16, 8); err == nil {
				c, encode = byte(n), !strings.ContainsRune(unreserved, rune(n))
				i += 2
			}
		}
		if encode {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

const unreserved = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"
