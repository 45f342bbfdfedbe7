// Package merge turns what the pages of one site show into the rows of the
// tables.
//
// Each page is broken into facts, keyed so that a sort brings together all that
// concerns one page, thread or board, with the best capture first. One pass
// over the sorted facts then finds duplicate pages, merges the copies of each
// post, and rebuilds threads, holding only one thread in memory.
package merge

import (
	"cmp"
	"encoding/binary"
	"iter"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// The first byte of a key says what the fact is about. Threads come before
// boards, which count them.
const (
	aboutPage byte = iota
	aboutThread
	aboutBoard
)

// A role is how a page tells of a thread or board. It follows the id in a key.
const (
	sharedPosts byte = iota // by a list of posts that several of its pages name
	listed                  // among others, or in the breadcrumbs
	shown                   // as one of its own pages
	echoed                  // in a print view or the like
)

// Facts breaks pages into facts and adds them to a Sorter.
type Facts struct {
	Sorter     *extsort.Sorter
	key, value []byte
	// shared has each list of posts that a thread has had, and says whether it has a record of its own.
	shared map[threadList]bool
}

type threadList struct{ thread, list uint64 }

// maxThreadLists bounds the memory for knowing a list again. Forgetting one only costs time.
const maxThreadLists = 1 << 14

// Add adds the facts of one page, of which whole holds everything.
func (f *Facts) Add(whole *fact.Fact) error {
	own := *whole
	own.Posts, own.Threads, own.Boards, own.Siblings, own.RowLinks, own.Ties = nil, nil, nil, nil, nil, nil
	own.List = 0
	if err := f.addPage(&own); err != nil {
		return err
	}
	own.DropLinks()
	if err := f.addThreads(own, whole); err != nil {
		return err
	}
	return f.addBoards(own, whole)
}

func (f *Facts) addPage(own *fact.Fact) error {
	f.key = extsort.AppendText(append(f.key[:0], aboutPage), urls.Key(cmp.Or(own.CanonicalURL, own.URL)))
	f.key = binary.BigEndian.AppendUint16(f.key, uint16(own.Status))
	f.key = extsort.AppendText(f.key, string(own.Type))
	f.key = extsort.AppendFlag(f.key, own.Echo)
	f.key = extsort.AppendFlag(f.key, own.Truncated)
	f.key = extsort.AppendFlag(f.key, !own.IsCanonical())
	f.key = appendRank(f.key, &own.Source)
	f.value = own.Append(f.value[:0])
	return f.Sorter.Add(f.key, f.value)
}

func (f *Facts) addThreads(own fact.Fact, whole *fact.Fact) error {
	if own.Thread != nil && (own.Type == forum.ThreadPage || own.Echo) {
		if own.Posts = whole.Posts; whole.Ties != nil {
			own.Ties = &observe.Ties{Envelopes: whole.Ties.Envelopes[:1]}
		}
		if err := f.share(&own, whole.List); err != nil {
			return err
		}
		role := shown
		if own.Echo {
			role = echoed
		}
		if err := f.add(aboutThread, own.Thread.ID, role, &own); err != nil {
			return err
		}
	}
	listing := listingOn(whole)
	for i := range whole.Threads {
		if listing.Thread = &whole.Threads[i]; whole.Ties != nil {
			listing.Ties, listing.RowLinks = new(observe.Ties), whole.RowLinks[i:i+1]
		}
		if err := f.add(aboutThread, listing.Thread.ID, listed, listing); err != nil {
			return err
		}
	}
	return nil
}

// share lets a page name its list of posts if its thread has had that before. A
// thread holds all its shared lists at once, so one that comes only once stays in its page.
func (f *Facts) share(own *fact.Fact, list uint64) error {
	if list == 0 || own.Thread.ID == "" {
		return nil
	}
	if f.shared == nil || len(f.shared) == maxThreadLists {
		f.shared = map[threadList]bool{}
	}
	key := threadList{xxhash.Sum64String(own.Thread.ID), list}
	hasRecord, known := f.shared[key]
	if f.shared[key] = known; known {
		own.List = list
	}
	if !known || hasRecord {
		return nil
	}
	f.key, f.value = f.keyOf(aboutThread, own.Thread.ID, sharedPosts), fact.AppendList(f.value[:0], own.Posts)
	return f.Sorter.Add(f.key, f.value)
}

func (f *Facts) keyOf(about byte, id string, role byte) []byte {
	return append(extsort.AppendText(append(f.key[:0], about), id), role)
}

func (f *Facts) addBoards(own fact.Fact, whole *fact.Fact) (err error) {
	listing := listingOn(whole)
	switch {
	case own.Board == nil:
	case own.Type == forum.IndexPage || own.Type == forum.EntryPage:
		err = f.add(aboutBoard, own.Board.ID, shown, &own)
	default:
		listing.Board = own.Board
		err = f.add(aboutBoard, own.Board.ID, listed, listing)
	}
	for i := 0; i < len(whole.Boards) && err == nil; i++ {
		listing.Board = &whole.Boards[i]
		err = f.add(aboutBoard, listing.Board.ID, listed, listing)
	}
	return err
}

// listingOn returns the least that a fact must say of the page that lists something.
func listingOn(page *fact.Fact) *fact.Fact {
	return &fact.Fact{
		Source: fact.Source{URL: page.URL, CapturedAt: page.CapturedAt, Digest: page.Digest},
		Page:   forum.Page{Type: page.Type, BasePath: page.BasePath},
	}
}

func (f *Facts) add(about byte, id string, role byte, seen *fact.Fact) error {
	if id == "" {
		return nil
	}
	f.key = appendRank(f.keyOf(about, id, role), &seen.Source)
	f.value = seen.Append(f.value[:0])
	return f.Sorter.Add(f.key, f.value)
}

// appendRank puts the latest capture first, and then the lowest URL.
func appendRank(key []byte, s *fact.Source) []byte {
	return binary.BigEndian.AppendUint64(extsort.AppendText(extsort.AppendLatestFirst(key, s.CapturedAt), s.URL), s.Digest)
}

// Pages yields every page among the sorted facts, without its posts and listings.
// The captures of one page come together, the best first. The links of each are
// valid until the next. An error is the last value.
func Pages(facts iter.Seq2[extsort.Record, error]) iter.Seq2[*fact.Fact, error] {
	return func(yield func(*fact.Fact, error) bool) {
		for r, err := range facts {
			if err == nil && r.Key[0] != aboutPage {
				return
			}
			var seen *fact.Fact
			if err == nil {
				seen, err = fact.Decode(r.Value)
			}
			if !yield(seen, err) || err != nil {
				return
			}
		}
	}
}
