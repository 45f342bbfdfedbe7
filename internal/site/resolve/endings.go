package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/page/post/signature"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/text/markdown"
)

// This file finds the signatures and footers that have no markup of their own:
// whole last lines that recur under one author's posts, or under everyone's.

const (
	// maxEndingLines and maxEndingBytes are what forums allow a signature.
	maxEndingLines, maxEndingBytes = 10, 1000
	// A signature ends half of its author's posts: minSigned of them, in two
	// threads. Fewer may be one post that was sent twice.
	minSigned = 3
	// Where minSigners authors end two posts alike in minPairBytes or more, the
	// software evidently appends signatures, and two posts are enough.
	minSigners, minPairBytes = 2, 16
	// A footer ends half of a forum's posts, by minFooterAuthors authors.
	minFooterAuthors = 3
	// maxCounted is how many posts of an author or a forum are looked at.
	maxCounted = 2000
)

// endingStarts returns where each possible ending of a text starts, the
// shortest first. The whole text is none.
func endingStarts(text string) (starts []int) {
	for end := len(text); len(starts) < maxEndingLines; {
		end = strings.LastIndexByte(strings.TrimRight(text[:end], "\n"), '\n')
		if end <= 0 || len(text)-end > maxEndingBytes {
			break
		}
		starts = append(starts, end+1)
	}
	return starts
}

// The lowest bits of an ending's hash say what it looks like.
const (
	longEnding  = 1 << iota // it has minPairBytes
	ruledEnding             // its first line is drawn, not written
)

func endingHash(ending string) uint64 {
	hash := xxhash.Sum64String(ending) >> 29 &^ (longEnding | ruledEnding)
	if len(ending) >= minPairBytes {
		hash |= longEnding
	}
	if signature.WithoutRule(ending) != ending {
		hash |= ruledEnding
	}
	return hash
}

func endingsOf(text string) (hashes []uint64) {
	for _, start := range endingStarts(text) {
		hashes = append(hashes, endingHash(text[start:]))
	}
	return hashes
}

// signerOf names an author in a forum, or with author 0 the forum itself.
func signerOf(forumHash, author uint64) uint64 { return forumHash + author*0x9e3779b97f4a7c15 }

// Endings are the signatures and footers of a site.
type Endings struct{ known map[signedEnding]struct{} }

type signedEnding struct{ signer, ending uint64 }

// anyAuthor signs with the endings that a model names. No name has this hash.
const anyAuthor = 2

// Add adds the signatures that a model names.
func (e Endings) Add(model forum.Model) {
	for _, text := range model.Signatures {
		text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
		e.known[signedEnding{signerOf(xxhash.Sum64String(cmp.Or(model.BasePath, "/")), anyAuthor), endingHash(text)}] = struct{}{}
	}
}

// Cut removes a footer from a post's text, and moves a signature to its own field.
func (e Endings) Cut(basePath string, p *forum.Post) {
	if len(e.known) == 0 {
		return
	}
	forumHash := xxhash.Sum64String(basePath)
	whole := p.Text
	footer := e.start(signerOf(forumHash, 0), whole)
	own := min(footer, e.start(signerOf(forumHash, fact.ShortHash(strings.ToLower(p.Author))), whole), e.start(signerOf(forumHash, anyAuthor), whole))
	if own == len(whole) {
		return
	}
	if p.Text = strings.TrimSpace(whole[:own]); p.Markdown != "" {
		p.Markdown = markdown.CutEnding(p.Markdown, p.Text, whole[own:])
	}
	if p.Signature == "" {
		p.Signature = signature.WithoutRule(strings.TrimSpace(whole[own:footer]))
	}
	p.Links = slices.DeleteFunc(slices.Clone(p.Links), func(link string) bool {
		link = strings.TrimSuffix(link, "/")
		return strings.Contains(whole[own:], link) && !strings.Contains(p.Text, link)
	})
}

// start returns where a signer's longest ending begins in a text, or its length.
func (e Endings) start(signer uint64, text string) int {
	for _, start := range slices.Backward(endingStarts(text)) {
		if _, ok := e.known[signedEnding{signer, endingHash(text[start:])}]; ok {
			return start
		}
	}
	return len(text)
}

// A signedPost is one distinct post, for its author or for its forum.
type signedPost struct {
	page          int
	forum, author uint64
	marked        bool
	endings       []uint64
}

func signedPostLayout(c *extsort.Codec, p *signedPost) {
	extsort.Int(c, &p.page)
	c.Uint64(&p.forum)
	c.Uint64(&p.author)
	c.Bool(&p.marked)
	extsort.Slice(c, &p.endings, (*extsort.Codec).Uint64)
}

// addEndings takes each distinct post. They arrive in the order of their
// fingerprints, so the first of a forum are a fair sample for its footer.
func (r *resolver) addEndings(s *sighting) error {
	if !s.isSound() || s.Author == 0 || r.Pages < 2 {
		return nil
	}
	post := &signedPost{s.page, s.forum, s.Author, s.marked, s.endings}
	if r.footerSample[s.forum]++; r.footerSample[s.forum] <= maxCounted {
		if err := add(r.shares, &r.record, footerRecord, signerOf(s.forum, 0), nil, post, signedPostLayout); err != nil {
			return err
		}
	}
	return add(r.shares, &r.record, endingRecord, signerOf(s.forum, s.Author), nil, post, signedPostLayout)
}

// A signerTally counts the endings of one signer.
type signerTally struct {
	signer, forum uint64
	posts, marked int
	uses          map[uint64]*endingUse
}

type endingUse struct {
	posts, cluster int
	twoThreads     bool
	authors        []uint64
}

// A forumTally says how the authors of one forum sign.
type forumTally struct {
	marked, unmarked int
	sure, pairs      []signedEnding
}

func (r *resolver) findEndings() error {
	r.Endings.known = map[signedEnding]struct{}{}
	forums := map[uint64]*forumTally{}
	var t signerTally
	count := typed(signedPostLayout, func(signer uint64, p *signedPost, first bool) error {
		if first {
			r.closeSigner(&t, forums)
			t = signerTally{signer: signer, forum: p.forum, uses: map[uint64]*endingUse{}}
		}
		if t.posts < maxCounted && !r.pages[p.page].is(mixed) {
			t.add(p, int(r.pages[p.page].cluster))
		}
		return nil
	})
	err := eachGroup(r.shares, map[byte]group{footerRecord: count, endingRecord: count})
	r.closeSigner(&t, forums)
	for _, f := range forums {
		// Where the software marks signatures, a recurring last line is a sign-off that its author typed.
		if f.marked > 0 && 2*f.marked >= f.unmarked {
			continue
		}
		if f.unmarked >= minSigners {
			f.sure = append(f.sure, f.pairs...)
		}
		for _, ending := range f.sure {
			r.Endings.known[ending] = struct{}{}
		}
	}
	return err
}

func (t *signerTally) add(p *signedPost, cluster int) {
	if t.posts++; p.marked {
		t.marked++
	}
	for _, ending := range p.endings {
		use := t.uses[ending]
		if use == nil {
			use = &endingUse{cluster: cluster}
			t.uses[ending] = use
		}
		use.posts++
		use.twoThreads = use.twoThreads || use.cluster != cluster
		if len(use.authors) < minFooterAuthors && !slices.Contains(use.authors, p.author) {
			use.authors = append(use.authors, p.author)
		}
	}
}

func (r *resolver) closeSigner(t *signerTally, forums map[uint64]*forumTally) {
	if t.posts == 0 {
		return
	}
	if forums[t.forum] == nil {
		forums[t.forum] = new(forumTally)
	}
	f, isForum, signs := forums[t.forum], t.signer == signerOf(t.forum, 0), false
	for hash, use := range t.uses {
		ending := signedEnding{t.signer, hash}
		_, isFooter := r.Endings.known[signedEnding{signerOf(t.forum, 0), hash}]
		// Each list of an archive has its own footer. Where all signatures are marked, it is all that many authors put under a rule.
		isListFooter := isForum && t.marked == t.posts && hash&ruledEnding != 0 && hash&longEnding != 0
		switch {
		case 2*use.posts < t.posts && !isListFooter || isFooter:
		case isForum:
			if len(use.authors) == minFooterAuthors && use.twoThreads {
				r.Endings.known[ending] = struct{}{}
			}
		case use.posts >= 2 && hash&ruledEnding != 0:
			r.Endings.known[ending] = struct{}{}
		case use.posts >= minSigned && use.twoThreads:
			f.sure, signs = append(f.sure, ending), true
		case use.posts >= 2 && use.posts == t.posts && hash&longEnding != 0:
			f.pairs, signs = append(f.pairs, ending), true
		}
	}
	switch {
	case isForum:
	case 2*t.marked > t.posts:
		f.marked++
	case signs:
		f.unmarked++
	}
}
