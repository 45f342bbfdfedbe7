package crawl

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A verdict is what a fetched page added.
type verdict int

const (
	fresh    verdict = iota // something not seen before
	repeated                // only what another page showed
	empty                   // no posts, threads or boards
)

// A novelty remembers what a crawl has seen, in a few hashes for each post.
type novelty struct {
	prints   map[uint64][]fact.Fingerprint // by their keys
	exact    map[uint64]struct{}           // of listings, and of posts too slight for a fingerprint
	sketches map[uint64]struct{}           // of passages in posts
}

func newNovelty() *novelty {
	return &novelty{prints: map[uint64][]fact.Fingerprint{}, exact: map[uint64]struct{}{}, sketches: map[uint64]struct{}{}}
}

func (n *novelty) add(parts ...string) (isNew bool) {
	hash := xxhash.Sum64String(strings.Join(parts, "\x00"))
	_, known := n.exact[hash]
	n.exact[hash] = struct{}{}
	return !known
}

// addPost knows a post again as a run does, by its fingerprint.
func (n *novelty) addPost(post *forum.Post, place int) (isNew bool) {
	print := fact.FingerprintOf(post, place)
	if print.Key() == 0 {
		return n.add(post.NativeID, post.Author, post.Text)
	}
	known := n.prints[print.Key()]
	if slices.ContainsFunc(known, func(other fact.Fingerprint) bool { return print.Same(other, true) }) {
		return false
	}
	n.prints[print.Key()] = append(known[max(0, len(known)-fact.MaxRivals):], print)
	return true
}

// posts remembers a page's posts. One new post makes the page fresh.
func (n *novelty) posts(posts []forum.Post) verdict {
	if len(posts) == 0 {
		return empty
	}
	v := repeated
	for i, post := range posts {
		if n.addPost(&post, i) {
			v = fresh
			for _, hash := range sketch(post.Text) {
				n.sketches[hash] = struct{}{}
			}
		}
	}
	return v
}

// passages is like posts, but also knows a post that a print view or an excerpt
// shows in another form. At least half of the page's posts must be new.
func (n *novelty) passages(posts []forum.Post) verdict {
	known := 0
	for _, post := range posts {
		if n.hasRead(post.Text) {
			known++
		}
	}
	if 2*known > len(posts) {
		return repeated
	}
	return n.posts(posts)
}

func (n *novelty) hasRead(text string) bool {
	found := map[uint64]bool{}
	for hash := range shingles(text) {
		if _, ok := n.sketches[hash]; ok {
			found[hash] = true
		}
	}
	return len(found) >= len(sketch(text))
}

// listing remembers an index page by all that it lists.
func (n *novelty) listing(page forum.Page) verdict {
	links := listedURLs(page)
	if len(links) == 0 {
		return empty
	}
	for i, link := range links {
		links[i] = urls.SessionlessKey(link)
	}
	if slices.Sort(links); n.add(links...) {
		return fresh
	}
	return repeated
}

const (
	// shingleLetters is about five words: rare enough to name a passage.
	shingleLetters = 24
	// sketchSize is how many of a post's passages must recur for it to be known.
	sketchSize = 3
)

// sketch returns the lowest hashes of a text's passages.
func sketch(text string) []uint64 {
	lowest := make([]uint64, 0, sketchSize+1)
	for hash := range shingles(text) {
		if i, found := slices.BinarySearch(lowest, hash); !found && i < sketchSize {
			lowest = slices.Insert(lowest, i, hash)[:min(len(lowest)+1, sketchSize)]
		}
	}
	return lowest
}

// shingles yields a hash for each run of shingleLetters letters and digits, or
// one for a shorter text. It ignores spaces, so it suits every script.
func shingles(text string) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		letters := strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return r
			}
			return -1
		}, text)
		var starts []int
		for i := range letters {
			starts = append(starts, i)
		}
		starts = append(starts, len(letters))
		width := min(shingleLetters, len(starts)-1)
		for i := width; i < len(starts); i++ {
			if !yield(xxhash.Sum64String(letters[starts[i-width]:starts[i]])) {
				return
			}
		}
	}
}
