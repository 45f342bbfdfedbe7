package synth

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/threadmill/threadmill/internal/measure/truth"
)

// templateParts matches a template's words, and what only looks like them: its
// placeholders and file extensions.
var templateParts = regexp.MustCompile(`\{\w+\}|\.?[a-z]+`)

// rename replaces the words of a template, if the forum is Renamed. A word gets
// the same replacement throughout a site.
func (f *Forum) rename(template string) string {
	if !f.Renamed {
		return template
	}
	return templateParts.ReplaceAllStringFunc(template, func(word string) string {
		if word[0] == '{' || word[0] == '.' {
			return word
		}
		r := newRandom(f.Seed, ofWord, 0)
		for _, letter := range word {
			r = newRandom(r.next(), ofWord, int(letter))
		}
		meaningless := make([]byte, 6)
		for i := range meaningless {
			meaningless[i] = pick(&r, []byte("bcdfghjklmnpqrstvwxz")) // without vowels it spells nothing
		}
		return string(meaningless)
	})
}

// A token is a post's id put through a Feistel network, which hides its order
// and can be undone without a table.
const (
	halfBits    = 24
	halfMask    = 1<<halfBits - 1
	tokenRounds = 4
)

func (f *Forum) token(postID int) string {
	high, low := uint64(postID)>>halfBits, uint64(postID)&halfMask
	for round := range tokenRounds {
		high, low = low, high^f.scramble(round, low)
	}
	return fmt.Sprintf("%012x", high<<halfBits|low)
}

// postWithToken is the inverse of token. Any other text gives an id whose token differs from it.
func (f *Forum) postWithToken(token string) int {
	number, _ := strconv.ParseUint(token, 16, 2*halfBits)
	high, low := number>>halfBits, number&halfMask
	for round := tokenRounds - 1; round >= 0; round-- {
		high, low = low^f.scramble(round, high), high
	}
	return int(high<<halfBits | low)
}

func (f *Forum) scramble(round int, half uint64) uint64 {
	return uint64(newRandom(f.Seed, ofToken, round<<halfBits|int(half))) & halfMask
}

// shownID returns a post's id as the pages give it.
func (f *Forum) shownID(postID int) string {
	if f.scheme.opaque {
		return f.token(postID)
	}
	return itoa(postID)
}

func (f *Forum) threadLabel(id int) truth.ID {
	if f.scheme.opaque {
		return f.label(f.token(f.postID(id, 0)))
	}
	return f.label(itoa(id))
}

func (f *Forum) boardLabel(id int) truth.ID { return f.label(itoa(id)) }
