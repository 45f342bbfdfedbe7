package resolve

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/page/observe"
)

// A name is the thread that a page claims.
type name struct {
	id, url                string
	hasThreadID, canonical bool
	title                  uint64
	// minute is when a mail was sent, and else 0.
	minute int64
}

func nameLayout(c *extsort.Codec, n *name) {
	extsort.String(c, &n.id)
	extsort.String(c, &n.url)
	c.Bool(&n.hasThreadID)
	c.Bool(&n.canonical)
	c.Uint64(&n.title)
	extsort.Int(c, &n.minute)
}

// A member is a page of a cluster, or a row that lists it.
type member struct {
	name
	page int
	// row is -1 for a page. direct says that a row links to the cluster's very URL.
	row    int
	direct bool
}

func memberLayout(c *extsort.Codec, m *member) {
	nameLayout(c, &m.name)
	extsort.Int(c, &m.page)
	extsort.Int(c, &m.row)
	c.Bool(&m.direct)
}

func (r *resolver) addRow(target int, m *mention, direct bool) error {
	return add(r.shares, &r.record, rowRecord, uint64(target), nil, &member{name{id: m.id}, m.page, m.row, direct}, memberLayout)
}

// nameThreads gives each cluster the best of the ids that its pages claim.
func (r *resolver) nameThreads(log *extsort.Sorter) error {
	for _, p := range r.pages {
		if p.is(listed) {
			r.families.tallies[p.family].listed++
		}
	}
	err := eachGroup(log, map[byte]group{nameClue: typed(nameLayout, r.addMember)})
	if err != nil {
		return err
	}
	last := make([]byte, nameRankBytes)
	last[0] = math.MaxUint8
	err = eachGroup(r.shares, map[byte]group{rowRecord: typed(memberLayout, func(target uint64, m *member, _ bool) error {
		if r.pages[target].is(mixed) {
			return nil
		}
		return add(r.members, &r.record, 0, uint64(r.pages[target].cluster), last, m, memberLayout)
	})})
	if err != nil {
		return err
	}
	var best *member
	return eachGroup(r.members, map[byte]group{0: typed(memberLayout, func(_ uint64, m *member, first bool) error {
		if first {
			best = m
		}
		return r.rename(m, best)
	})})
}

const nameRankBytes = 18

// addMember ranks a page's claim: first one with the forum's own thread id, then
// the earliest mail, the one that an index links to, then the shortest URL.
func (r *resolver) addMember(page uint64, n *name, _ bool) error {
	p := r.pages[page]
	if p.is(mixed) {
		return r.addVerdict(int(page), &verdict{kind: isNoThread})
	}
	var rank []byte
	for _, better := range []bool{r.isThread(p), !p.is(moved), !p.is(stray), n.hasThreadID} {
		rank = extsort.AppendFlag(rank, !better)
	}
	rank = binary.BigEndian.AppendUint32(rank, uint32(n.minute))
	for _, better := range []bool{p.is(listed), p.atLeast(observe.Matched), p.atLeast(observe.Linked), n.canonical} {
		rank = extsort.AppendFlag(rank, !better)
	}
	rank = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(rank, uint16(min(len(n.url), math.MaxUint16))), uint32(page))
	return add(r.members, &r.record, 0, uint64(p.cluster), rank, &member{name: *n, page: int(page), row: -1}, memberLayout)
}

// isThread says whether a page makes a thread, if no better page does.
func (r *resolver) isThread(p pageState) bool {
	family := r.families.of(p)
	switch {
	case p.atLeast(observe.Matched):
		return true
	case p.atLeast(observe.Plausible):
		return p.is(listed) || !family.gathersPosts()
	}
	return !r.Ruled && !p.is(suspect) && family.showsThreads()
}

// rename gives a member the name of its cluster's best.
func (r *resolver) rename(m, best *member) error {
	p, leader := r.pages[m.page], r.pages[best.page]
	id := best.id
	if leader.is(split) {
		sum := sha256.Sum256(binary.BigEndian.AppendUint64([]byte(id), best.title))
		id = hex.EncodeToString(sum[:len(id)/2])
	}
	switch {
	case best.row >= 0 || m.row >= 0 && (m.id == id || !r.isThread(leader)):
		return nil
	case m.row >= 0:
		return r.addVerdict(m.page, &verdict{kind: listsThread, id: id, url: best.url, number: m.row, direct: m.direct})
	case !r.isThread(leader):
		return r.addVerdict(m.page, &verdict{kind: isNoThread})
	case !p.atLeast(observe.Matched) && (p.is(echoed) || r.families.of(p).isEcho()):
		if err := r.addVerdict(m.page, &verdict{kind: isEcho}); err != nil {
			return err
		}
	}
	if m.id == id {
		return nil
	}
	// The id that a stray page claims is another thread's, and a doubtful page alone has none.
	return r.addVerdict(m.page, &verdict{kind: hasThread, id: id, url: best.url, direct: !p.is(stray) && p.atLeast(observe.Plausible)})
}
