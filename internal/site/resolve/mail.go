package resolve

import (
	"cmp"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// The pages of a mail archive share no posts. They are joined by the names that
// their messages give each other, by the outlines in indexes, and last by subject.

// maxSilenceMinutes is how long after a message another with its subject may still answer it.
const maxSilenceMinutes = 30 * 24 * 60

// A tie is a message that has a name, or a mention of that name.
type tie struct {
	role tieRole
	// post is a place on the page. For a branch, it is that of its thread among the page's rows, or -1.
	page, post int
	// nativeID is a bearer's own, and that of a branch's parent.
	nativeID string
	// A bearer is exact if its headers name its parent, and opens if they show that it has none.
	exact, opens bool
	// root hashes the top row above a branch, and rowID is the thread that this claims.
	root  uint64
	rowID string
}

type tieRole int

const (
	bearer tieRole = iota
	child
	relative
	branch
)

func tieLayout(c *extsort.Codec, t *tie) {
	extsort.Int(c, &t.role)
	extsort.Int(c, &t.page)
	extsort.Int(c, &t.post)
	extsort.String(c, &t.nativeID)
	c.Bool(&t.exact)
	c.Bool(&t.opens)
	c.Uint64(&t.root)
	extsort.String(c, &t.rowID)
}

// A topicUse is a message with some subject.
type topicUse struct {
	page   int
	minute int64
	// mayFollow says that nothing but its subject may tell its thread, and mayOpen that it shows no sign of a reply.
	mayFollow, mayOpen bool
}

func topicUseLayout(c *extsort.Codec, u *topicUse) {
	extsort.Int(c, &u.page)
	extsort.Int(c, &u.minute)
	c.Bool(&u.mayFollow)
	c.Bool(&u.mayOpen)
}

func (l *Log) addTies(page int, f *fact.Fact) (err error) {
	note := func(name string, t tie) {
		if t.page = page; name[0] == '<' {
			name += f.Thread.BoardID // a mail to two lists starts a thread in each
		}
		err = cmp.Or(err, add(l.Sorter, &l.record, tieClue, xxhash.Sum64String(name), nil, &t, tieLayout))
	}
	for i, e := range f.Ties.Envelopes {
		for _, name := range e.Names {
			note(name, tie{role: bearer, post: i, nativeID: f.Posts[i].NativeID, exact: e.IsExact(), opens: f.Posts[i].Opening})
		}
		for rank, name := range e.Parents {
			note(name, tie{role: min(child+tieRole(rank), relative), post: i})
		}
		for _, name := range e.Relatives {
			note(name, tie{role: relative})
		}
	}
	for _, b := range f.Ties.Branches {
		t := tie{role: branch, post: b.Row, nativeID: b.Parent, root: xxhash.Sum64String(b.Root)}
		if b.Row >= 0 {
			t.rowID = f.Threads[b.Row].ID
		}
		note(b.Key, t)
	}
	return cmp.Or(err, l.addTopic(page, f))
}

func (l *Log) addTopic(page int, f *fact.Fact) error {
	if len(f.Posts) == 0 || f.Posts[0].PostedAt == nil || f.Ties.Topic == "" {
		return nil
	}
	e := &f.Ties.Envelopes[0]
	use := &topicUse{page: page, minute: firstMinute(f), mayFollow: !f.Posts[0].Opening && !e.NamesThread(), mayOpen: !e.IsReply()}
	order := binary.BigEndian.AppendUint32(nil, uint32(use.minute))
	return add(l.Sorter, &l.record, topicClue, xxhash.Sum64String(f.Thread.BoardID+f.Ties.Topic), order, use, topicUseLayout)
}

// firstMinute returns when the first message on a page was sent, or 0 for any other page.
func firstMinute(f *fact.Fact) int64 {
	if f.Ties == nil || f.Posts[0].PostedAt == nil {
		return 0
	}
	return max(f.Posts[0].PostedAt.Time.Unix()/60, 1)
}

// A footing is what the ties have shown of a page's first message.
type footing uint8

const (
	unplaced footing = iota
	// onTop messages head a thread in an index, and placed ones stand under another.
	onTop
	placed
)

func (r *resolver) place(t *tie, as footing) {
	if r.footings == nil {
		r.footings = make([]footing, len(r.pages))
	}
	if t.post == 0 {
		r.footings[t.page] = max(r.footings[t.page], as)
	}
}

// tieComparer joins all that bear or mention one name, even that of a message which was not captured.
func (r *resolver) tieComparer() func(uint64, *tie, bool) error {
	var best *tie
	return func(name uint64, t *tie, first bool) error {
		if t.page >= len(r.pages) {
			return extsort.ErrDamaged
		} else if first {
			best = t
			return nil
		}
		if t.role == branch {
			return r.noteBranch(best, t, t.root == name)
		}
		if r.pages.join(best.page, t.page); t.role != child || best.role != bearer || best.nativeID == "" {
			return nil
		}
		r.place(t, placed)
		return r.addVerdict(t.page, &verdict{kind: answers, id: best.nativeID, number: t.post, direct: true})
	}
}

// noteBranch takes an outline's word on a message, unless its headers know
// better: archivers also nest by subject, and stop indenting at some depth.
func (r *resolver) noteBranch(message, b *tie, isTop bool) error {
	if message.role != bearer || !isTop && (message.exact || message.opens && b.nativeID == "") {
		return nil
	}
	err := add(r.shares, &r.record, outlineRecord, b.root, nil, &message.page, extsort.Int[int])
	if isTop {
		r.place(message, onTop)
		return err
	}
	if r.place(message, placed); b.post >= 0 {
		err = cmp.Or(err, r.addRow(message.page, &mention{witness: witness{page: b.page}, row: b.post, id: b.rowID}, false))
	}
	if b.nativeID == "" {
		return err
	}
	return cmp.Or(err, r.addVerdict(message.page, &verdict{kind: answers, id: b.nativeID, number: message.post}))
}

// topicComparer gives a message that nothing else places to the thread of the last one with its subject.
func (r *resolver) topicComparer() func(uint64, *topicUse, bool) error {
	var last *topicUse
	return func(_ uint64, u *topicUse, first bool) error {
		before, stands := last, unplaced
		if last = u; u.page < len(r.footings) {
			stands = r.footings[u.page]
		}
		switch {
		case stands == placed || !u.mayFollow:
		case !first && u.minute-before.minute <= maxSilenceMinutes:
			r.pages.join(before.page, u.page)
		case stands == onTop && u.mayOpen:
			return r.addVerdict(u.page, &verdict{kind: opensThread})
		}
		return nil
	}
}

// joinOutlines joins the messages that stand under one top row.
func (r *resolver) joinOutlines(*extsort.Sorter) error {
	if r.footings == nil {
		return nil
	}
	top := 0
	return eachGroup(r.shares, map[byte]group{outlineRecord: typed(extsort.Int[int], func(_ uint64, page *int, first bool) error {
		if first {
			top = *page
		}
		r.pages.join(top, *page)
		return nil
	})})
}
