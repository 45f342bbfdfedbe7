package merge

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/threadmill/threadmill/internal/site/fact"
)

// fingerprint is equal for copies of a thread on any host. It is "" where the
// words are so few that two people may well have written them.
func fingerprint(title, opening string) string {
	const size = 12
	title, opening = fact.Fold(withoutTags(title)), fact.Fold(opening)
	if opening == "" || len(title)+len(opening) < fact.DistinctiveLetters {
		return ""
	}
	sum := sha256.Sum256([]byte(title + "\x00" + opening))
	return hex.EncodeToString(sum[:size])
}

// withoutTags drops the "[Solved]" or "[list-name]" that only some copies have around their title.
func withoutTags(title string) string {
	for {
		title = strings.TrimSpace(title)
		if end := strings.IndexByte(title, ']'); strings.HasPrefix(title, "[") && end > 0 && end < len(title)-1 {
			title = title[end+1:]
		} else if start := strings.LastIndexByte(title, '['); strings.HasSuffix(title, "]") && start > 0 {
			title = title[:start]
		} else {
			return title
		}
	}
}
