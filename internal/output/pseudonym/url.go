package pseudonym

import (
	"net/url"
	"strings"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
)

// userWords are the parameters whose value, and the path segments whose
// successor, is a user's name or number.
var userWords = words.SetOf("url.user", "url.user-filter")

func isUserWord(word string) bool {
	return userWords.HasFolded(strings.ReplaceAll(strings.ReplaceAll(word, "_", ""), "-", ""))
}

// url replaces the parts of a URL that by their place name a user, as in
// ?u=ann, /members/ann/ and /@ann. It looks at nothing but the URL, so that the
// tables still join on it.
func (k *Key) url(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	start := strings.IndexAny(rest, "/?#")
	if start < 0 {
		return address
	}
	site, target := urls.Site(address), rest[start:]
	var b strings.Builder
	// What stands before an @ in the authority is a login.
	b.WriteString(scheme + "://" + rest[strings.LastIndexByte(rest[:start], '@')+1:start])
	for previous := ""; target != ""; {
		separator, end := target[0], len(target)
		if i := strings.IndexAny(target[1:], "/?&;=#"); i >= 0 {
			end = i + 1
		}
		part := target[1:end]
		b.WriteByte(separator)
		switch {
		case (separator == '/' || separator == '=') && isUserWord(previous):
			b.WriteString(k.Name(site, unescaped(part)))
		case separator == '/' && len(part) > 1 && (part[0] == '@' || part[0] == '~'):
			b.WriteString(part[:1] + k.Name(site, unescaped(part[1:])))
		default:
			b.WriteString(part)
		}
		previous, target = part, target[end:]
	}
	return b.String()
}

func unescaped(part string) string {
	if plain, err := url.QueryUnescape(part); err == nil {
		return plain
	}
	return part
}
