package resolve

import (
	"cmp"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/page/observe"
)

// The kinds of record in the sorter of shares.
const (
	outlineRecord byte = iota // by the top row of a thread of mail
	shareRecord               // by page
	footerRecord              // by forum
	endingRecord              // by author
	rowRecord                 // by the page that a row leads to
)

// A share is a post on one page that a better page owns.
type share struct {
	page, owner witness
	index       int
	strong      bool
	// The rest says what else the two sightings have in common.
	sameID, inSequence, bothOpen bool
}

func shareLayout(c *extsort.Codec, s *share) {
	s.page.fields(c)
	s.owner.fields(c)
	extsort.Int(c, &s.index)
	c.Bool(&s.strong)
	c.Bool(&s.sameID)
	c.Bool(&s.inSequence)
	c.Bool(&s.bothOpen)
}

// A borrower is a page with all its shares.
type borrower struct {
	witness
	shares []*share
}

// eachBorrower visits the pages that have shares, in order.
func (r *resolver) eachBorrower(visit func(*borrower) error) error {
	var b borrower
	finish := func() error {
		if len(b.shares) == 0 {
			return nil
		}
		return visit(&b)
	}
	err := eachGroup(r.shares, map[byte]group{shareRecord: typed(shareLayout, func(_ uint64, s *share, first bool) (err error) {
		if first {
			err, b = finish(), borrower{s.page, b.shares[:0]}
		}
		b.shares = append(b.shares, s)
		return err
	})})
	if err != nil {
		return err
	}
	return finish()
}

// settleViews decides about each page that shows posts which other threads own.
// Only equals are joined, with all their pages. A weaker page moves alone, so
// that no two threads are ever chained through it.
func (r *resolver) settleViews(*extsort.Sorter) error {
	err := r.eachBorrower(func(b *borrower) error {
		if owner := b.viewed(r.pages.find); owner != nil && b.isSound() && b.trust() == owner.trust() && b.layout == owner.layout {
			r.pages.join(b.page, owner.page)
		}
		return nil
	})
	if err != nil {
		return err
	}
	r.pages.flatten()
	if err := r.eachBorrower(r.settle); err != nil {
		return err
	}
	return r.findEndings()
}

// viewed returns the best page of the one cluster that b is a view of, or nil.
func (b *borrower) viewed(clusterOf func(page int) int) *witness {
	owner := &b.shares[0].owner
	strong, sameID, inSequence, bothOpen := 0, false, false, false
	for _, s := range b.shares {
		if clusterOf(s.owner.page) != clusterOf(owner.page) {
			return nil
		}
		if s.strong {
			strong++
		}
		if s.owner.trust() > owner.trust() {
			owner = &s.owner
		}
		sameID, inSequence, bothOpen = sameID || s.sameID, inSequence || s.inSequence, bothOpen || s.bothOpen
	}
	showsNothingElse := len(b.shares) == b.posts || strong > 0 && strong == b.strongPosts && inSequence
	// It may go on beyond the captured pages, or render some posts in other words.
	beginsAlike := bothOpen && inSequence && !b.suspect && 2*len(b.shares) >= min(b.posts, owner.posts)
	mayBeCrossPost := !sameID && !inSequence && b.trust() == owner.trust()
	if (showsNothingElse || beginsAlike) && !mayBeCrossPost {
		return owner
	}
	return nil
}

func (r *resolver) settle(b *borrower) error {
	clusterOf := func(page int) int { return int(r.pages[page].cluster) }
	p, counts := &r.pages[b.page], &r.families.tallies[r.pages[b.page].family]
	if owner := b.viewed(clusterOf); owner != nil && !r.pages[owner.page].is(mixed) && !b.isTeaser(owner) {
		if clusterOf(owner.page) != clusterOf(b.page) {
			p.cluster, p.marks = r.pages[owner.page].cluster, p.marks|moved
			counts.views++
		}
		if b.layout != owner.layout && b.standing < observe.Matched && b.inSameCrawl(owner) {
			p.marks |= echoed
			counts.echoes++
		}
		return nil
	}
	if !p.is(listed) && b.gathers(clusterOf) {
		p.marks |= mixed
		counts.mixed++
		return nil
	}
	var taken []int
	repeats := 0
	for _, s := range b.shares {
		switch {
		case clusterOf(s.owner.page) == clusterOf(b.page):
		case b.standing < observe.Matched && (b.trust() < s.owner.trust() || !b.isSound()) && (s.strong || s.sameID):
			p.marks |= mixed
			counts.mixed++
			return nil
		case s.sameID:
			taken = append(taken, s.index)
		case s.strong && s.inSequence:
			repeats++
		}
	}
	if len(taken)+repeats == 0 {
		return nil
	}
	return r.addVerdict(b.page, &verdict{kind: losesPosts, indexes: taken, number: repeats})
}

// gathers reports a page that looks like search results, and is mostly made of
// posts that several other threads show at the same time. Its URL may be like theirs.
func (b *borrower) gathers(clusterOf func(page int) int) bool {
	var first *share
	borrowed, several := 0, false
	for _, s := range b.shares {
		if cluster := clusterOf(s.owner.page); cluster != clusterOf(b.page) && s.owner.title != b.title && b.inSameCrawl(&s.owner) {
			first = cmp.Or(first, s)
			borrowed, several = borrowed+1, several || cluster != clusterOf(first.owner.page)
		}
	}
	return b.suspect && several && 2*borrowed > b.posts
}

// isTeaser reports a search or a profile whose few posts happen to be of one thread.
func (b *borrower) isTeaser(owner *witness) bool {
	return !b.isSound() && !b.echo && b.title != owner.title && (b.standing == observe.Doubtful || b.trust() < owner.trust()) && len(b.shares) < max(owner.posts, 2)
}
