package charset

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

// Detection decodes a sample in each likely charset and asks how much the result
// looks like a language that is written in it: whether its letters are that
// language's common ones, and stand where such letters can.

// sampleSize is enough to tell any two charsets apart, in well under a millisecond.
const sampleSize = 2048

// sampleWords gathers the words of body that are not ASCII, since the markup
// around them says nothing about the charset.
func sampleWords(body []byte) []byte {
	var sample []byte
	start, foreign := 0, false
	for at := 0; at <= len(body) && len(sample) < sampleSize; at++ {
		if at < len(body) && body[at] >= '@' { // the second byte of a CJK character is never lower
			foreign = foreign || body[at] >= utf8.RuneSelf
			continue
		}
		if foreign {
			sample = append(append(sample, body[start:min(at, start+sampleSize)]...), ' ')
		}
		start, foreign = at+1, false
	}
	return sample
}

// isDense reports whether the words are mostly not ASCII, as no Western ones are.
func isDense(sample []byte) bool {
	const minEvidence = 12
	inRuns := 0
	for at := 2; at < len(sample); at++ {
		if sample[at]&sample[at-1]&sample[at-2] >= utf8.RuneSelf && sample[at] != sample[at-1] {
			inRuns++
		}
	}
	return inRuns >= minEvidence && inRuns*5 > len(sample)
}

// detect returns the charset that reads sample best; the earlier wins a tie.
func detect(sample []byte) encoding.Encoding {
	var best encoding.Encoding = charmap.Windows1252
	bestScore := 0
	for _, c := range candidates() {
		decoded, err := c.encoding.NewDecoder().Bytes(sample)
		if err != nil {
			continue
		}
		text := []rune(string(decoded))
		for _, weights := range c.languages {
			if score := c.score(text, weights); score > bestScore {
				best, bestScore = c.encoding, score
			}
		}
	}
	return best
}

// Points for each byte of the sample.
const (
	commonLetter = 4
	rareLetter   = 2
	punctuation  = 2
	misplaced    = -4
	invalid      = -12
)

type candidate struct {
	encoding  encoding.Encoding
	script    script
	languages []map[rune]int // the points for each letter
}

func (c *candidate) score(text []rune, weights map[rune]int) int {
	total, before, earlier := 0, ' ', ' '
	for i, r := range text {
		if r >= utf8.RuneSelf {
			total += c.points(earlier, before, r, text[min(i+1, len(text)-1)], weights)
		}
		earlier, before = before, r
	}
	return total
}

func (c *candidate) points(earlier, before, r, after rune, weights map[rune]int) int {
	lower := unicode.ToLower(r)
	weight, known := weights[lower]
	switch {
	case r == utf8.RuneError || unicode.IsControl(r):
		return invalid
	case c.script == wide && known && isASCIILetter(before) && isASCIILetter(after):
		return 0
	case c.script == wide:
		return 2 * weight
	case strings.ContainsRune("\u00a0«»–—‘’“”„…•©®°·€£№¿¡", r):
		return punctuation
	case !known && unicode.IsLetter(r):
		return -1
	case !known:
		return -2
	case lower != r && unicode.IsLower(before):
		return misplaced
	case c.script == latin && isForeignLetter(before) && (isForeignLetter(earlier) || isForeignLetter(after)):
		return misplaced / 2
	case c.script == latin && !unicode.IsLetter(before) && !unicode.IsLetter(after): // as likely a sign, such as £
		return min(weight, punctuation)
	case c.script == alphabet && (isASCIILetter(before) || isASCIILetter(after)):
		return misplaced
	case lower != r && unicode.IsLetter(before): // KOI8-R and windows-1251 swap the cases
		return weight / 2
	}
	return weight
}

func isASCIILetter(r rune) bool   { return 'a' <= r|0x20 && r|0x20 <= 'z' }
func isForeignLetter(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) }

var candidates = sync.OnceValue(func() []candidate {
	var all []candidate
	for _, entry := range repertoires {
		c := candidate{encoding: lookup(entry.charset), script: entry.script}
		for _, letters := range entry.languages {
			c.languages = append(c.languages, weigh(letters))
		}
		all = append(all, c)
	}
	return all
})

func weigh(letters string) map[rune]int {
	weights, weight := map[rune]int{}, commonLetter
	for _, r := range letters {
		if r == ' ' {
			weight = rareLetter
		} else {
			weights[r] = weight
		}
	}
	return weights
}
