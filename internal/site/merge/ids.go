package merge

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
)

// idBytes makes a collision unlikely among all the posts of the web.
const idBytes = 12

// assignIDs names the posts of a thread, which are in order. An id is hashed
// from as little as tells the post apart, so that it outlives edits. Where two
// posts would share one, the earlier keeps it and the later hashes more.
//
// Ids are a promise to users: nothing that goes into them may change.
func assignIDs(threadID string, posts []*post) {
	taken := make(map[string]int, len(posts))
	for _, p := range posts {
		parts := []string{threadID, p.NativeID}
		if p.NativeID == "" {
			parts = append(parts, p.Author, p.moment)
			if p.tied || p.Author == "" || p.moment == "" {
				parts = append(parts, p.folded())
			}
		}
		p.id = hashID(parts)
		if taken[p.id] > 0 {
			parts = append(parts, p.Author, momentOf(&p.Post), p.folded())
			p.id = hashID(parts)
		}
		taken[p.id]++
		if n := taken[p.id]; n > 1 {
			p.id = hashID(append(parts, strconv.Itoa(n)))
		}
	}
}

func hashID(parts []string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:idBytes])
}
