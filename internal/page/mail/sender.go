package mail

import (
	"mime"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/threadmill/threadmill/internal/page/hints"
)

// at is the "@" of an address, or what archivers put in its place.
const at = `(?:\s?@\s?|\s(?:at|AT|\(\)|w|à|en|em|bei|på|на)\s|\s?[(\[{<_](?i:at)[)\]}>_]\s?|•|%40)`

var (
	// address wants a dot or its disguise after a word for "@", which a name may hold too.
	address = regexp.MustCompile(`[\w.+=%…#*-]+(?:@[\w.…#*-]*|` + at + `[\w…-]*(?:(?:\.|\s(?:dot|DOT|!)\s|\s?[(\[{](?i:dot)[)\]}]\s?)[\w-]*)+)`)
	// relay is what a list adds to the name of a sender whose address it replaces.
	relay = regexp.MustCompile(`\s+\(?via\s+\S.*$`)
)

// unbracket mends the disguises whose brackets would pass for those around the address.
var unbracket = strings.NewReplacer(" [at] ", "@", "[at]", "@", " [AT] ", "@", " <at> ", "@", " [dot] ", ".", "[dot]", ".", " [DOT] ", ".", " <dot> ", ".")

func hasAddress(text string) bool { return address.MatchString(text) }

// senderName returns the name in a From header. A sender who gives none is
// known by the start of the address, as archivers show it.
func senderName(sender string) string {
	sender = unbracket.Replace(hints.Collapse(decoded(sender)))
	name, rest := sender, ""
	if i := strings.LastIndexAny(sender, "<["); i >= 0 && (sender[i] == '<' || strings.HasSuffix(sender[:i], "<") || hasAddress(sender[i:]) || strings.Contains(sender[i:], "mail")) {
		name, rest = strings.TrimSuffix(sender[:i], "<"), sender[i+1:]
	} else if place := address.FindStringIndex(sender); place != nil {
		name, rest = strings.TrimRight(sender[:place[0]], " ("), sender[place[0]:]
		if _, comment, found := strings.Cut(sender[place[1]:], "("); found && name == "" {
			name = strings.TrimSuffix(comment, ")")
		}
	}
	name = strings.TrimSpace(strings.ReplaceAll(unquoted(relay.ReplaceAllString(unquoted(name), "")), `\`, ""))
	if place := address.FindStringIndex(name); name == "" || place != nil && place[0] == 0 {
		return localPart(strings.TrimSpace(name + " " + rest))
	}
	return name
}

func unquoted(name string) string {
	name = strings.TrimSpace(name)
	if len(name) > 1 && name[0] == name[len(name)-1] && (name[0] == '"' || name[0] == '\'') {
		return name[1 : len(name)-1]
	}
	return name
}

var atSign = regexp.MustCompile(at)

func localPart(text string) string {
	if place := atSign.FindStringIndex(text); place != nil {
		return text[:place[0]]
	}
	return ""
}

// decoded reads the encoded words of RFC 2047 that an archiver left as they were.
func decoded(header string) string {
	if text, err := (&mime.WordDecoder{CharsetReader: charset.NewReaderLabel}).DecodeHeader(header); err == nil {
		return strings.ToValidUTF8(text, "\ufffd")
	}
	return header
}

// idName returns the name by which other messages know a Message-ID. Archivers
// hide its host in one place and not in another, so a long start stands for it.
func idName(id string) string {
	const minUniqueBytes = 12
	id = strings.Trim(id, "<> ")
	if start := localPart(id); len(start) >= minUniqueBytes {
		id = start
	}
	if id == "" {
		return ""
	}
	return "<" + id
}

// idNames returns the names of the ids in a header.
func idNames(header string) (names []string) {
	if !strings.Contains(header, "<") && hasAddress(header) {
		return []string{idName(address.FindString(header))}
	}
	for _, part := range strings.Split(header, "<")[1:] {
		if id, _, _ := strings.Cut(part, ">"); idName(id) != "" {
			names = append(names, idName(id))
		}
	}
	return names
}
