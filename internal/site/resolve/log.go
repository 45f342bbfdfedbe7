package resolve

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// The kinds of record in a log, in the order in which they are read.
const (
	standingClue byte = iota // by page
	claimClue                // by the claimed thread: its pages, and the rows that list it
	urlClue                  // by URL: its pages, and the pagers and rows that lead to it
	twinClue                 // by all the posts of a page
	postClue                 // by fingerprint
	tieClue                  // by the name of a mail: its pages, and what mentions it
	topicClue                // by list and subject
	nameClue                 // by page
	wholeFact                // by page; a log's lists of posts come before its first
)

// A Log takes the observed pages of a site, in any order. Logs of several
// sorters may be merged.
type Log struct {
	Sorter *extsort.Sorter
	// First is the lowest number that a page of this log may have. Resolving holds
	// the posts of all logs with one First in memory, so their pages must be consecutive and few.
	First int

	// lists has the clues of each list of posts that is logged.
	lists  map[uint64][]postPrint
	record extsort.Record
}

// A postPrint is what a post says by itself, on whatever page.
type postPrint struct {
	fact.Fingerprint
	endings []uint64
}

// A witness is the page behind a clue.
type witness struct {
	page     int
	standing observe.Standing
	// title, layout and board are hashes, and 0 where unknown.
	title, layout, board uint64
	number               int
	// hour is that of the capture, from 1970.
	hour                     int64
	posts, strongPosts       int
	canonical, echo, suspect bool
}

func (w *witness) fields(c *extsort.Codec) {
	extsort.Int(c, &w.page)
	extsort.Int(c, &w.standing)
	c.Uint64(&w.title)
	c.Uint64(&w.layout)
	c.Uint64(&w.board)
	extsort.Int(c, &w.number)
	extsort.Int(c, &w.hour)
	extsort.Int(c, &w.posts)
	extsort.Int(c, &w.strongPosts)
	c.Bool(&w.canonical)
	c.Bool(&w.echo)
	c.Bool(&w.suspect)
}

// trust orders pages by how likely they are to be a thread's own.
func (w *witness) trust() int {
	trust := 2 * int(w.standing)
	if w.standing < observe.Matched && (w.echo || w.suspect) {
		trust = min(trust, 2*int(observe.Plausible)) - 1
	}
	return trust
}

// isSound reports a page whose own reading may join threads.
func (w *witness) isSound() bool { return w.trust() >= 2*int(observe.Plausible) }

func (w *witness) inSameCrawl(other *witness) bool {
	return max(w.hour-other.hour, other.hour-w.hour) < int64(fact.SameCrawl.Hours())
}

// rank sorts the best page first: the most trusted, the one unlike search
// results, the latest, the one under its own name, and the one that shows the most.
func (w *witness) rank(hasIDs bool) []byte {
	rank := extsort.AppendFlag([]byte{byte(math.MaxInt8 - w.trust())}, w.suspect)
	rank = binary.BigEndian.AppendUint32(rank, uint32(math.MaxInt32-w.hour/24))
	rank = extsort.AppendFlag(extsort.AppendFlag(rank, !hasIDs), !w.canonical)
	rank = append(rank, byte(math.MaxUint8-min(w.posts, math.MaxUint8)))
	return binary.BigEndian.AppendUint32(rank, uint32(w.page))
}

// Add logs the page with the given number. Numbers follow the order of the
// pages' URLs, from 0.
func (l *Log) Add(page int, f *fact.Fact) error {
	if err := l.addList(f); err != nil {
		return err
	}
	if f.Thread != nil && len(f.Posts) > 0 && !f.Fixed {
		if err := l.addThreadPage(page, f); err != nil {
			return err
		}
	}
	if f.Ties != nil && !f.Fixed {
		if err := l.addTies(page, f); err != nil {
			return err
		}
	}
	for row, link := range f.RowLinks {
		m := &mention{witness: witness{page: page, title: titleHash(f.Threads[row].Title)}, role: asRow, row: row, id: f.Threads[row].ID}
		if err := cmp.Or(l.mention(claimClue, m.id, nil, m), l.mention(urlClue, urls.Key(link), nil, m)); err != nil {
			return err
		}
	}
	l.record.Value = f.Append(l.record.Value[:0])
	return l.addWhole(page, true)
}

// addList logs a page's posts unless another page had the same, and names them in the fact.
func (l *Log) addList(f *fact.Fact) error {
	if len(f.Posts) == 0 {
		return nil
	}
	l.record.Value = fact.AppendList(l.record.Value[:0], f.Posts)
	if f.List = fact.ListID(l.record.Value); l.lists[f.List] != nil {
		return nil
	}
	prints := make([]postPrint, len(f.Posts))
	for i := range f.Posts {
		prints[i] = postPrint{fact.FingerprintOf(&f.Posts[i], i), endingsOf(f.Posts[i].Text)}
	}
	if l.lists == nil {
		l.lists = map[uint64][]postPrint{}
	}
	l.lists[f.List] = prints
	return l.addWhole(l.First, false)
}

// addWhole logs the value at hand, which is a page's fact or else a list of posts.
func (l *Log) addWhole(page int, isFact bool) error {
	l.record.Key = extsort.AppendFlag(binary.BigEndian.AppendUint64(append(l.record.Key[:0], wholeFact), uint64(page)), isFact)
	return l.Sorter.Add(l.record.Key, l.record.Value)
}

func titleHash(title string) uint64 { return fact.ShortHash(fact.Fold(title)) }

func (l *Log) addThreadPage(page int, f *fact.Fact) error {
	w := witness{
		page: page, standing: f.Standing, title: titleHash(f.Thread.Title), layout: fact.ShortHash(f.Layout), board: fact.ShortHash(f.Thread.BoardID),
		number: f.Number, hour: max(f.CapturedAt.Unix(), 0) / 3600, posts: len(f.Posts),
		canonical: f.IsCanonical(), echo: f.Echo, suspect: f.Headlined || looksGathered(f.Posts),
	}
	prints := l.lists[f.List]
	for i := range prints {
		if prints[i].Strong {
			w.strongPosts++
		}
	}
	rank := w.rank(prints[len(prints)-1].ID != 0)
	own := &mention{witness: w, role: asPage}
	family := xxhash.Sum64String(f.BasePath + f.Layout + urls.Outline(f.URL))
	err := cmp.Or(
		add(l.Sorter, &l.record, standingClue, uint64(page), nil, &standing{w, family}, standingLayout),
		l.mention(claimClue, f.Thread.ID, rank, own),
		l.mention(urlClue, urls.SessionlessKey(f.URL), rank, own),
		add(l.Sorter, &l.record, nameClue, uint64(page), nil, &name{f.Thread.ID, f.Thread.URL, f.HasThreadID, w.canonical, w.title, firstMinute(f)}, nameLayout),
	)
	for _, sibling := range f.Siblings {
		err = cmp.Or(err, l.mention(urlClue, urls.Key(sibling), nil, &mention{witness: w, role: asSibling}))
	}
	for _, above := range [...]string{f.ParentPage, f.TopPage} {
		if above != "" {
			err = cmp.Or(err, l.mention(urlClue, urls.SessionlessKey(above), nil, &mention{witness: w, role: asReply}))
		}
	}
	return cmp.Or(err, l.addPosts(f, w, rank, prints))
}

// looksGathered reports posts in the order of search results or of a profile:
// the newest first, or all by one author.
func looksGathered(posts []forum.Post) bool {
	const minOneAuthor = 4
	if len(posts) >= minOneAuthor && posts[0].AuthorURL != "" && !slices.ContainsFunc(posts, func(p forum.Post) bool { return p.Author != posts[0].Author }) {
		return true
	}
	first, last := posts[0].PostedAt, posts[len(posts)-1].PostedAt
	return first != nil && last != nil && first.Time.After(last.Time)
}

func (l *Log) mention(kind byte, key string, rank []byte, m *mention) error {
	// All orders of one key have one length, so that pages come before what leads to them.
	order := make([]byte, 1+rankBytes)
	order[0] = byte(m.role)
	copy(order[1:], rank)
	return add(l.Sorter, &l.record, kind, xxhash.Sum64String(key), order, m, mentionLayout)
}

const rankBytes = 13

// addPosts keys each post within its forum, since two forums on a host may be copies of each other.
func (l *Log) addPosts(f *fact.Fact, w witness, rank []byte, prints []postPrint) error {
	forumHash := xxhash.Sum64String(f.BasePath)
	scope := forumHash
	if f.Ties != nil {
		scope ^= w.board // a mail to two lists is in both
	}
	all, known := binary.BigEndian.AppendUint64(nil, scope^w.title^w.layout<<32), false
	s := new(sighting)
	for i := range prints {
		print := &prints[i].Fingerprint
		all = extsort.Append(binary.BigEndian.AppendUint64(all, print.Text), print, func(c *extsort.Codec, p *fact.Fingerprint) { p.Layout(c) })
		if print.Key() == 0 {
			continue
		}
		known = known || print.Minute != 0 || print.ID != 0 || len(prints) > 1
		*s = sighting{witness: w, Fingerprint: *print, forum: forumHash, index: i, marked: f.Posts[i].Signature != "" || f.Ties != nil, endings: prints[i].endings}
		s.mayBePlace = (i > 0 || f.Number > 1) && isSmallNumber(f.Posts[i].NativeID)
		if i > 0 {
			s.before = neighbourHash(prints[i-1])
		}
		if i+1 < len(prints) {
			s.after = neighbourHash(prints[i+1])
		}
		if err := add(l.Sorter, &l.record, postClue, print.Key()^scope, rank, s, sightingLayout); err != nil {
			return err
		}
	}
	if !known {
		return nil
	}
	return add(l.Sorter, &l.record, twinClue, xxhash.Sum64(all), rank, &twin{w, f.CanonicalURL}, twinLayout)
}

func isSmallNumber(id string) bool {
	const longThread = 10000
	n, err := strconv.Atoi(id)
	return err == nil && n < longThread
}

func neighbourHash(p postPrint) uint64 { return (p.Text+p.Author)>>36 | 1 }
