package merge

import (
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/text/urls"
)

const (
	// probeBytes is how much of a quote's folded start is looked for in earlier
	// posts. A shorter quote could have come from anywhere.
	probeBytes = 16
	// nearbyPosts is how far back the source of a shorter quote is looked for.
	nearbyPosts = 50
)

// linkPosts finds the source of each quote, and the post that each answers: the
// one that the markup names or nests it under, or else the first that it quotes.
func linkPosts(posts []*post, byNativeID map[string][]*post) {
	withID := func(id string, not *post) *post {
		if named := byNativeID[id]; len(named) == 1 && named[0] != not {
			return named[0]
		}
		return nil
	}
	for _, p := range posts {
		p.replyTo = withID(p.ReplyToNativeID, p)
		if at := p.NestedIn - 1; p.replyTo == nil && at >= 0 && at < len(p.page.posts) && p.page.posts[at] != p {
			p.replyTo = p.page.posts[at]
		}
		p.quoted = make([]*post, len(p.Quotes))
		for i, quote := range p.Quotes {
			p.quoted[i] = withID(quote.NativeID, p)
		}
	}
	linkPages(posts)
	linkQuotesByText(posts)
	for _, p := range posts {
		if p.replyTo == nil && p.ReplyToNativeID == "" && p.page.parent == "" && len(p.quoted) > 0 {
			p.replyTo = p.quoted[0]
		}
	}
}

// linkPages finds the parent of a message that has a page to itself, and names its parent's.
func linkPages(posts []*post) {
	if !slices.ContainsFunc(posts, func(p *post) bool { return p.page.parent != "" }) {
		return
	}
	byPage := map[string]*post{}
	for _, p := range posts {
		if len(p.page.posts) == 1 {
			byPage[urls.SessionlessKey(p.page.URL)] = p
		}
	}
	for _, p := range posts {
		if parent := byPage[urls.SessionlessKey(p.page.parent)]; p.replyTo == nil && p.page.parent != "" && parent != p {
			p.replyTo = parent
		}
	}
}

// linkQuotesByText goes through the thread once. It notes which posts hold the
// start of any quote, so that each quote is compared with those alone.
func linkQuotesByText(posts []*post) {
	holders := map[string][]*post{}
	var firstBytes pairSet
	last := -1
	for at, p := range posts {
		for i, quote := range p.Quotes {
			if p.quoted[i] != nil {
				continue
			}
			last = at
			if text := fact.Fold(quote.Text); len(text) >= probeBytes {
				holders[text[:probeBytes]] = nil
				firstBytes.add(text)
			}
		}
	}
	for at, p := range posts[:last+1] {
		for i, quote := range p.Quotes {
			if p.quoted[i] != nil {
				continue
			}
			text := fact.Fold(quote.Text)
			if len(text) >= probeBytes {
				p.quoted[i] = sourceOf(text, quote.Author, recent(holders[text[:probeBytes]]))
			} else if text != "" {
				p.quoted[i] = sourceOf(text, quote.Author, posts[max(0, at-nearbyPosts):at])
			}
		}
		if p.Text == "" {
			continue
		}
		for text := p.folded(); len(text) >= probeBytes; text = text[1:] {
			if !firstBytes.has(text) {
				continue
			}
			if held, wanted := holders[text[:probeBytes]]; wanted && (len(held) == 0 || held[len(held)-1] != p) {
				holders[text[:probeBytes]] = append(held, p)
			}
		}
	}
}

// sourceOf picks among earlier posts: the latest by the quote's author that has
// the text, or else the only one that has it word for word.
func sourceOf(text, author string, candidates []*post) *post {
	var holders []*post
	for _, p := range slices.Backward(candidates) {
		if p.Text == "" {
			continue
		}
		whole := strings.Contains(p.folded(), text)
		if author != "" && strings.EqualFold(author, p.Author) &&
			(whole || len(text) >= probeBytes && fact.Overlap(text, p.folded()) >= minOverlap) {
			return p
		}
		if whole && (len(text) >= fact.DistinctiveLetters || author == "" && (len(text) >= probeBytes || p.folded() == text)) {
			holders = append(holders, p)
		}
	}
	if len(holders) != 1 {
		return nil
	}
	return holders[0]
}

// A pairSet remembers the first two bytes of texts, roughly, to spare most map lookups.
type pairSet [1 << 12 / 64]uint64

func pairBit(text string) uint { return (uint(text[0])<<5 ^ uint(text[1])) % (1 << 12) }

func (s *pairSet) add(text string) { s[pairBit(text)/64] |= 1 << (pairBit(text) % 64) }

func (s *pairSet) has(text string) bool { return s[pairBit(text)/64]&(1<<(pairBit(text)%64)) != 0 }
