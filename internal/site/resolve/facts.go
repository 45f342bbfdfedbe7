// Package resolve turns what the pages of one site show into the rows of the
// tables.
//
// Each page is broken into facts, keyed so that a sort brings together all that
// concerns one page, thread or board, with the best capture first. One pass
// over the sorted facts then finds duplicate pages, merges the copies of each
// post, and rebuilds threads, holding only one thread in memory.
package resolve

import (
	"encoding/binary"
	"iter"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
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
	listed byte = iota // among others, or in the breadcrumbs
	shown              // as one of its own pages
	echoed             // in a print view or the like
)

// A Source is the capture that a page came from.
type Source struct {
	URL        string
	Status     int
	CapturedAt time.Time
	Truncated  bool
	File       string
	Offset     int64
	// Digest orders different captures that have one URL and time.
	Digest uint64
}

// A Fact is part of what one captured page shows.
type Fact struct {
	Source
	forum.Page
	// Problem says why some or all of the page could not be read.
	Problem string
}

// isCanonical reports whether the page was captured under its own name, and not
// as a permalink, another sort order or the like.
func (f *Fact) isCanonical() bool {
	return f.URL == f.CanonicalURL || urls.Key(f.URL) == urls.Key(f.CanonicalURL)
}

// Facts breaks pages into facts and adds them to a Sorter.
type Facts struct {
	Sorter           *extsort.Sorter
	key, head, value []byte
}

// Add adds the facts of one page, of which whole holds everything.
func (f *Facts) Add(whole *Fact) error {
	own := *whole
	own.Posts, own.Threads, own.Boards, own.Links = nil, nil, nil, nil
	if err := f.addPage(&own, whole.Links); err != nil {
		return err
	}
	if err := f.addThreads(own, whole); err != nil {
		return err
	}
	return f.addBoards(own, whole)
}

// addPage keeps the links apart, so that those of a duplicate are never decoded.
func (f *Facts) addPage(own *Fact, links []forum.Link) error {
	name := own.CanonicalURL
	if name == "" {
		name = own.URL
	}
	f.key = extsort.AppendText(append(f.key[:0], aboutPage), urls.Key(name))
	f.key = binary.BigEndian.AppendUint16(f.key, uint16(own.Status))
	f.key = extsort.AppendText(f.key, string(own.Type))
	f.key = extsort.AppendFlag(f.key, own.Echo)
	f.key = extsort.AppendFlag(f.key, own.Truncated)
	f.key = extsort.AppendFlag(f.key, !own.isCanonical())
	f.key = own.appendRank(f.key)

	f.head = extsort.Append(f.head[:0], own, factLayout)
	f.value = append(binary.AppendUvarint(f.value[:0], uint64(len(f.head))), f.head...)
	f.value = extsort.Append(f.value, &links, linksLayout)
	return f.Sorter.Add(f.key, f.value)
}

func (f *Facts) addThreads(own Fact, whole *Fact) error {
	if own.Thread != nil && (own.Type == forum.ThreadPage || own.Echo) {
		own.Posts = whole.Posts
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
		listing.Thread = &whole.Threads[i]
		if err := f.add(aboutThread, listing.Thread.ID, listed, listing); err != nil {
			return err
		}
	}
	return nil
}

func (f *Facts) addBoards(own Fact, whole *Fact) (err error) {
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
func listingOn(page *Fact) *Fact {
	return &Fact{
		Source: Source{URL: page.URL, CapturedAt: page.CapturedAt, Digest: page.Digest},
		Page:   forum.Page{Type: page.Type, BasePath: page.BasePath},
	}
}

func (f *Facts) add(about byte, id string, role byte, fact *Fact) error {
	if id == "" {
		return nil
	}
	f.key = fact.appendRank(append(extsort.AppendText(append(f.key[:0], about), id), role))
	f.value = extsort.Append(f.value[:0], fact, factLayout)
	return f.Sorter.Add(f.key, f.value)
}

// appendRank puts the latest capture first, and then the lowest URL.
func (s *Source) appendRank(key []byte) []byte {
	return binary.BigEndian.AppendUint64(extsort.AppendText(extsort.AppendLatestFirst(key, s.CapturedAt), s.URL), s.Digest)
}

func decodePage(value []byte) (fact *Fact, links []byte, err error) {
	size, n := binary.Uvarint(value)
	fact, err = decodeFact(value[n : n+int(size)])
	return fact, value[n+int(size):], err
}

func decodeFact(value []byte) (*Fact, error) {
	fact := new(Fact)
	_, err := extsort.Decode(string(value), fact, factLayout)
	return fact, err
}

func decodeLinks(value []byte) (links []forum.Link, err error) {
	_, err = extsort.Decode(string(value), &links, linksLayout)
	return links, err
}

// Pages yields every page among the sorted facts, with its links but without
// its posts and listings. The captures of one page come together, the best
// first. The caller owns each. An error is the last value.
func Pages(facts iter.Seq2[extsort.Record, error]) iter.Seq2[*Fact, error] {
	return func(yield func(*Fact, error) bool) {
		for r, err := range facts {
			if err == nil && r.Key[0] != aboutPage {
				return
			}
			var fact *Fact
			var links []byte
			if err == nil {
				fact, links, err = decodePage(r.Value)
			}
			if err == nil {
				fact.Links, err = decodeLinks(links)
			}
			if !yield(fact, err) || err != nil {
				return
			}
		}
	}
}
