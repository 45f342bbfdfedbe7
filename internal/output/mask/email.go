package mask

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

const (
	emailMark = "[email]"

	// The scripts that set words apart: in the others, an address runs into the sentence.
	letters  = `\p{Latin}\p{Cyrillic}\p{Greek}0-9`
	mailbox  = `[` + letters + `](?:[` + letters + `_.+'-]{0,63})`
	label    = `[` + letters + `][` + letters + `-]{0,62}`
	spelled  = `(?: ?[(\[{<] ?(?i:dot) ?[)\]}>] ?| (?i:dot) )`
	anyDot   = `(?:\.|` + spelled + `)`
	maxBytes = 256 // of either side of an address
)

var (
	// atSign finds "@", "[at]" and " at ".
	atSign    = regexpOf(`^(?: @ |@| ?[(\[{<] ?(?:(?i:at)|@) ?[)\]}>] ?| (?i:at) )`)
	localPart = regexpOf(mailbox + `(?:` + spelled + mailbox + `)*$`)
	domain    = regexpOf(`^` + label + `(?:` + anyDot + label + `)+`)
	dots      = regexpOf(anyDot)
)

func regexpOf(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

func emails(text string) (finds []find) {
	for i := 1; i < len(text); i++ {
		if !mayStartAtSign(text, i) {
			continue
		}
		sign := atSign().FindString(text[i:min(i+len(" [ at ] "), len(text))])
		if sign == "" {
			continue
		}
		if f, ok := emailAround(text, i, sign); ok {
			finds, i = append(finds, f), f.end
		}
	}
	return append(finds, scrambledEmails(text)...)
}

// mayStartAtSign spares most places the regex.
func mayStartAtSign(text string, i int) bool {
	start := i
	for i < start+len(" [ ") && isOneOf(at(text, i), " ([{<") {
		i++
	}
	return at(text, i) == '@' || i > start && at(text, i)|0x20 == 'a' && at(text, i+1)|0x20 == 't'
}

func emailAround(text string, i int, sign string) (find, bool) {
	after := i + len(sign)
	if word, rest, _ := strings.Cut(text[after:min(after+maxBytes, len(text))], " "); !strings.ContainsAny(word, ".([{<") && !isOneOf(at(rest, 0), "dD([{<") {
		return find{}, false // as after nearly every "at", for which the regex is too slow
	}
	host := knownDomain(domain().FindString(text[after:min(after+maxBytes, len(text))]))
	if host == "" {
		return find{}, false
	}
	user := localPart().FindString(text[max(0, i-maxBytes):i])
	f := find{i - len(user), after + len(host), emailMark}
	switch {
	case user == "" || user == "git":
		return f, false
	case sign == " @ " || strings.EqualFold(sign, " at "):
		// "Look at example.org" is a sentence, unless more of it is disguised or it is set apart.
		return f, strings.Contains(strings.ToLower(host), "dot") && strings.ContainsAny(host, " ([{<") || strings.ContainsAny(user, "._") && at(text, f.end) != '/' ||
			isOneOf(at(text, f.start-1), "<(") && isOneOf(at(text, f.end), ">)")
	}
	return f, true
}

// knownDomain cuts a name back to its last top-level domain, which tells an
// address from "icon@2x.png", and from the sentence that follows without a space.
func knownDomain(name string) string {
	separators := dots().FindAllStringIndex(name, -1)
	for i := len(separators) - 1; i >= 0; i-- {
		name = strings.TrimRight(name, "-")
		top, _, _ := strings.Cut(name[separators[i][1]:], "-")
		ascii, _ := idna.ToASCII(strings.ToLower(top)) // a name that it refuses is in no list
		if _, listed := publicsuffix.PublicSuffix("a." + ascii); listed || ascii == "example" || ascii == "test" || ascii == "invalid" {
			return name[:separators[i][1]+len(top)]
		}
		name = name[:separators[i][0]]
	}
	return ""
}

// scrambledEmails finds the links in which Cloudflare hides an address from simple robots.
func scrambledEmails(text string) (finds []find) {
	const path = "/email-protection#"
	for done := 0; ; {
		i := strings.Index(text[done:], path)
		if i < 0 {
			return finds
		}
		start := done + i + len(path)
		for done = start; isHexDigit(at(text, done)); {
			done++
		}
		if done > start {
			finds = append(finds, find{start, done, emailMark})
		}
	}
}
