// Package resolve lets the content of a whole site overrule what each page
// claimed by itself.
//
// A page's URL, canonical link and pager give it a thread, which is only a
// claim. Each page leaves clues: its claim, its URL, where its pager and its
// rows lead, and a fingerprint of each post. Sorting brings equal clues
// together, and the best page among them owns the post. Pages that show the same
// posts under the same title are joined. A page that shows only what one other
// thread owns is a view of that thread, and one that shows the posts of several
// is no thread at all. Each group of pages then takes the best of its claims as
// its id.
//
// Every clue is compared with the best of its kind alone, so the work is linear.
// Memory holds eight bytes for each page, and the posts of one Log; the rest is
// sorted on disk. Ties break by the order of the pages' URLs, never by the
// order of arrival.
package resolve

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// Options describe the site whose log is resolved.
type Options struct {
	// Pages is one more than the highest page number in the log.
	Pages int
	// Ruled says that a user gave the model, so that a page which it rejects can
	// be a copy of a thread's page but never adds a thread.
	Ruled bool
	// NewSorter makes the sorters for the steps. Three are open at a time.
	NewSorter func() *extsort.Sorter
}

// Findings is what resolving a site showed, beyond the facts of its pages.
type Findings struct {
	Endings Endings
	// PagesJoined counts the pages that were given another thread than they
	// claimed, and PagesDemoted those whose posts are no thread of their own.
	PagesJoined, PagesDemoted int64
}

// A resolver holds the state of one site between the steps.
type resolver struct {
	Options
	Findings
	pages    pageTable
	families families
	// footings has a byte for each page of a site with mail.
	footings []footing
	// Each sorter feeds a later step: shares by page, members by cluster, and
	// verdicts by page.
	shares, members, verdicts *extsort.Sorter
	// footerSample counts the distinct posts of each forum.
	footerSample map[uint64]int
	record       extsort.Record
}

// Run resolves the pages in a log, and passes each one's final fact to emit, in
// the order of their numbers. Its links are valid only during the call.
func Run(log *extsort.Sorter, o Options, emit func(page int, f *fact.Fact) error) (*Findings, error) {
	r := &resolver{
		Options: o, pages: newPageTable(o.Pages), families: newFamilies(), footerSample: map[uint64]int{},
		shares: o.NewSorter(), members: o.NewSorter(), verdicts: o.NewSorter(),
	}
	defer r.shares.Close()
	defer r.members.Close()
	defer r.verdicts.Close()
	for _, step := range []func(*extsort.Sorter) error{r.compareClues, r.joinOutlines, r.settleViews, r.nameThreads} {
		if err := step(log); err != nil {
			return nil, err
		}
	}
	return &r.Findings, r.applyVerdicts(log, emit)
}

// A group takes the records that share a key, in order. first marks the best.
type group func(key []byte, value string, first bool) error

// eachGroup passes each record on to the group for the first byte of its key.
// It reads only from the lowest of those to the highest.
func eachGroup(records *extsort.Sorter, groups map[byte]group) error {
	kinds := slices.Sorted(maps.Keys(groups))
	last := kinds[len(kinds)-1]
	var key []byte
	for r, err := range records.From(kinds[:1]) {
		if err != nil || r.Key[0] > last {
			return err
		}
		if take := groups[r.Key[0]]; take != nil {
			first := !bytes.Equal(r.Key, key)
			key = append(key[:0], r.Key...)
			if err := take(key[1:], string(r.Value), first); err != nil {
				return err
			}
		}
	}
	return nil
}

// add gives a sorter a record whose key is a kind and a number. order, if not
// nil, ranks the values of one key, and is skipped by decode.
func add[T any](to *extsort.Sorter, buffer *extsort.Record, kind byte, number uint64, order []byte, value *T, layout func(*extsort.Codec, *T)) error {
	buffer.Key = binary.BigEndian.AppendUint64(append(buffer.Key[:0], kind), number)
	buffer.Value = extsort.Append(append(append(buffer.Value[:0], byte(len(order))), order...), value, layout)
	return to.Add(buffer.Key, buffer.Value)
}

func decode[T any](value string, layout func(*extsort.Codec, *T)) (v T, err error) {
	_, err = extsort.Decode(value[1+int(value[0]):], &v, layout)
	return v, err
}

// typed makes a group of a function that takes decoded values.
func typed[T any](layout func(*extsort.Codec, *T), take func(number uint64, v *T, first bool) error) group {
	return func(key []byte, value string, first bool) error {
		v, err := decode(value, layout)
		if err != nil {
			return err
		}
		return take(binary.BigEndian.Uint64(key), &v, first)
	}
}
