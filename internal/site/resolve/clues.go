package resolve

import (
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// compareClues reads the clues that several pages may share. It joins the pages
// that plainly show one thread, and notes every other shared post.
func (r *resolver) compareClues(log *extsort.Sorter) error {
	return eachGroup(log, map[byte]group{
		standingClue: typed(standingLayout, r.noteStanding),
		claimClue:    typed(mentionLayout, r.claimComparer()),
		urlClue:      typed(mentionLayout, r.urlComparer()),
		twinClue:     typed(twinLayout, r.twinComparer()),
		postClue:     typed(sightingLayout, r.postComparer()),
		tieClue:      typed(tieLayout, r.tieComparer()),
		topicClue:    typed(topicUseLayout, r.topicComparer()),
	})
}

type standing struct {
	witness
	family uint64
}

func standingLayout(c *extsort.Codec, s *standing) {
	s.fields(c)
	c.Uint64(&s.family)
}

func (r *resolver) noteStanding(_ uint64, s *standing, _ bool) error {
	if s.page >= len(r.pages) {
		return extsort.ErrDamaged
	}
	p := &r.pages[s.page]
	p.standing, p.family = uint8(s.standing), r.families.add(s.family)
	if s.suspect {
		p.marks |= suspect
	}
	return nil
}

// A mention is a page that has a URL or claims a thread, or a link to one.
type mention struct {
	witness
	role role
	// row is the place of a row among its page's threads, and id the thread that it claims.
	row int
	id  string
}

type role int

const (
	asPage role = iota
	asSibling
	asReply
	asRow
)

func mentionLayout(c *extsort.Codec, m *mention) {
	m.fields(c)
	extsort.Int(c, &m.role)
	extsort.Int(c, &m.row)
	extsort.String(c, &m.id)
}

// maxTitles bounds the titles that are told apart under one claim.
const maxTitles = 1 << 16

// claimComparer joins the pages that claim one thread, unless their titles
// differ and one of them is not under the thread's own URL.
func (r *resolver) claimComparer() func(uint64, *mention, bool) error {
	var best witness
	byTitle := map[uint64]int{}
	return func(_ uint64, m *mention, first bool) error {
		if first {
			best, byTitle = m.witness, map[uint64]int{}
		}
		known, seen := byTitle[m.title]
		switch {
		case m.role == asRow && seen:
			return r.addRow(known, m, false)
		case m.role == asRow:
			return nil
		case seen:
			r.pages.join(known, m.page)
			r.pages[m.page].marks |= r.pages[known].marks & (stray | split)
			return nil
		case first:
		case takesPlaceOf(&m.witness, &best):
			r.pages[m.page].marks |= stray | split
		case m.canonical && best.canonical && m.isSound():
			r.pages.join(best.page, m.page)
		default:
			r.pages[m.page].marks |= stray
		}
		if len(byTitle) < maxTitles {
			byTitle[m.title] = m.page
		}
		return nil
	}
}

// takesPlaceOf reports whether two pages with different titles are the same page
// of the same thread at the same time, which they cannot both be.
func takesPlaceOf(a, b *witness) bool {
	return a.isSound() && a.title != 0 && b.title != 0 && a.number > 0 && a.number == b.number && a.layout == b.layout && a.inSameCrawl(b)
}

// urlComparer follows pagers, replies and rows to the pages that they lead to.
func (r *resolver) urlComparer() func(uint64, *mention, bool) error {
	var target *mention
	return func(_ uint64, m *mention, first bool) error {
		if first {
			target = m
		}
		switch {
		case target.role == asReply && m.role == asReply && m.isSound() && target.isSound():
			r.pages.join(m.page, target.page) // both are under a message that was not captured
		case target.role != asPage:
		case m.role == asRow:
			r.pages[target.page].marks |= listed
			return r.addRow(target.page, m, true)
		case m.role == asReply && m.isSound() && target.isSound():
			r.pages.join(m.page, target.page)
		case m.role == asSibling && m.title == target.title && m.layout == target.layout && (m.isSound() || target.isSound()):
			r.pages.join(m.page, target.page)
		}
		return nil
	}
}

// A twin is one of the pages that have the same title, layout and posts.
type twin struct {
	witness
	canonicalURL string
}

func twinLayout(c *extsort.Codec, t *twin) {
	t.fields(c)
	extsort.String(c, &t.canonicalURL)
}

// twinComparer makes each such page a duplicate of the best.
func (r *resolver) twinComparer() func(uint64, *twin, bool) error {
	var best *twin
	return func(_ uint64, t *twin, first bool) error {
		if first {
			best = t
		}
		if first || !best.isSound() || t.posts == 1 && !boardsAgree(&t.witness, &best.witness) && t.inSameCrawl(&best.witness) {
			return nil
		}
		if r.pages.join(best.page, t.page); t.trust() < best.trust() {
			r.families.tallies[r.pages[t.page].family].views++
		}
		if t.canonicalURL == best.canonicalURL || t.echo || t.standing == observe.Matched && t.number != best.number && t.number < best.number {
			return nil
		}
		return r.addVerdict(t.page, &verdict{kind: isDuplicate, url: best.canonicalURL, number: best.number})
	}
}

func boardsAgree(a, b *witness) bool { return a.board == b.board || a.board == 0 || b.board == 0 }

// A sighting is one post on one page.
type sighting struct {
	witness
	fact.Fingerprint
	forum uint64
	index int
	// before and after hash the neighbouring posts, and are 0 at the page's ends.
	before, after uint64
	// marked says that the markup sets a signature apart.
	marked bool
	// mayBePlace says that its id may only count the posts of its thread, as "#11" does.
	mayBePlace bool
	endings    []uint64
}

// sharesOnlyPlace reports an equal id that proves nothing, since every long thread may have it.
func (s *sighting) sharesOnlyPlace(other *sighting) bool {
	return s.mayBePlace && s.ID == other.ID && s.title != other.title
}

func (s *sighting) isCopyOf(owner *sighting) bool {
	print := s.Fingerprint
	if s.sharesOnlyPlace(owner) {
		print.ID = 0
	}
	return owner.page != s.page && owner.Same(print, owner.layout == s.layout)
}

func sightingLayout(c *extsort.Codec, s *sighting) {
	s.fields(c)
	s.Layout(c)
	c.Uint64(&s.forum)
	extsort.Int(c, &s.index)
	c.Uint64(&s.before)
	c.Uint64(&s.after)
	c.Bool(&s.marked)
	c.Bool(&s.mayBePlace)
	extsort.Slice(c, &s.endings, (*extsort.Codec).Uint64)
}

// postComparer finds the owner of each post: the best page that shows it.
func (r *resolver) postComparer() func(uint64, *sighting, bool) error {
	var owners []*sighting
	return func(_ uint64, s *sighting, first bool) error {
		if first {
			owners = owners[:0]
		}
		for _, owner := range owners {
			if s.isCopyOf(owner) {
				return r.noteShared(s, owner)
			}
		}
		if len(owners) < fact.MaxRivals {
			owners = append(owners, s)
		}
		return r.addEndings(s)
	}
}

func (r *resolver) noteShared(s, owner *sighting) error {
	inSequence := s.before != 0 && s.before == owner.before || s.after != 0 && s.after == owner.after
	bothOpen := s.index == 0 && owner.index == 0
	sameTime := s.Minute != 0 && s.Minute == owner.Minute
	sameID := s.ID != 0 && s.ID == owner.ID && (inSequence || sameTime || !s.sharesOnlyPlace(owner))
	if s.isSound() && owner.isSound() && s.title == owner.title {
		// An opening post alone may be a cross-post, unless it tops another page of its thread.
		isRepeated := bothOpen && sameTime && boardsAgree(&s.witness, &owner.witness) && (s.number != owner.number || min(s.posts, owner.posts) == 1)
		if inSequence && s.Strong || sameID && (inSequence || bothOpen || min(s.posts, owner.posts) == 1) || isRepeated {
			r.pages.join(s.page, owner.page)
		}
	}
	// A page that names its thread, and runs from new to old, only looks like search results.
	if s.suspect && !s.echo && s.standing == observe.Linked && owner.isSound() && sameID && s.title == owner.title && s.layout == owner.layout {
		r.pages.join(s.page, owner.page)
	}
	return add(r.shares, &r.record, shareRecord, uint64(s.page), nil, &share{
		page: s.witness, owner: owner.witness, index: s.index,
		strong: s.Strong, sameID: sameID, inSequence: inSequence, bothOpen: bothOpen,
	}, shareLayout)
}
