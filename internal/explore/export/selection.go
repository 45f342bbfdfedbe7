package export

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/output/table"
)

// defaultMemory is the budget of an export that names none.
const defaultMemory = 256 << 20

// A Filter chooses threads. The zero value chooses all.
type Filter struct {
	// Langs are ISO 639-1 codes.
	Langs []string
	// MinQuality, if above 0, also leaves out sites of unknown quality.
	MinQuality   float64
	DropOptedOut bool
	// Dedup keeps the fullest of the threads that pass and share a fingerprint.
	Dedup bool
}

func (f Filter) narrows() bool {
	return len(f.Langs) > 0 || f.MinQuality > 0 || f.DropOptedOut || f.Dedup
}

// A Reason is why a thread is left out.
type Reason string

// The reasons, in the order in which they are tried.
const (
	OtherLanguage Reason = "in another or an unknown language"
	LowQuality    Reason = "of lower or unknown quality"
	OptedOut      Reason = "with an opt-out mark"
	LesserCopy    Reason = "with a fuller copy"
)

// A Selection is the part of an output folder that is exported.
type Selection struct {
	Filter
	dir      string
	manifest *table.Manifest
	memory   int64
	// outdone has a bit for each thread, by its row number, of which a fuller copy is kept.
	outdone []byte

	// LeftOut counts the captured threads that the filter does not choose.
	LeftOut map[Reason]int64
	// Unmarked says that the folder is too old to have opt-out marks,
	// fingerprints or quality. It is known only under a filter.
	Unmarked bool
}

// Select applies a filter to the output folder dir. What is exported from the
// result buffers about memory bytes at most.
func Select(ctx context.Context, dir string, filter Filter, memory int64) (*Selection, error) {
	manifest, err := table.Open(dir)
	if err != nil {
		return nil, err
	}
	s := &Selection{Filter: filter, dir: dir, manifest: manifest, memory: cmp.Or(memory, defaultMemory), LeftOut: map[Reason]int64{}}
	if !filter.narrows() {
		return s, nil
	}
	if filter.Dedup {
		if err := s.findCopies(ctx); err != nil {
			return nil, err
		}
	}
	for t, err := range s.threads() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if s.Unmarked = s.Unmarked || t.OptOut == nil; t.leftOut != "" && t.PostsFound > 0 {
			s.LeftOut[t.leftOut]++
		}
	}
	return s, nil
}

// batchBytes is how much of its rows a writer may hold. Encoding takes a few times that.
func (s *Selection) batchBytes() int { return int(min(s.memory/8, 32<<20)) }

func (s *Selection) judge(t *thread) Reason {
	switch {
	case len(s.Langs) > 0 && !slices.Contains(s.Langs, t.Lang):
		return OtherLanguage
	case s.MinQuality > 0 && (t.forum.Quality == nil || *t.forum.Quality < s.MinQuality):
		return LowQuality
	case s.DropOptedOut && isTrue(t.OptOut):
		return OptedOut
	case t.row/8 < len(s.outdone) && s.outdone[t.row/8]&(1<<(t.row%8)) != 0:
		return LesserCopy
	}
	return ""
}

func isTrue(b *bool) bool { return b != nil && *b }

// findCopies sorts the threads by fingerprint, and then the one with the most
// posts and the most text first.
func (s *Selection) findCopies(ctx context.Context) error {
	type words struct {
		ThreadID string `parquet:"thread_id"`
		PostID   string `parquet:"post_id"`
		Text     string `parquet:"text,optional"`
	}
	sorter := extsort.New(ctx, s.memory/4, "")
	defer sorter.Close()
	lastRow := 0
	for t, err := range withPosts(s, func(p words) (string, string) { return p.ThreadID, p.PostID }) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if t.Fingerprint == "" {
			continue
		}
		lastRow = t.row
		var size uint64
		for p := range t.posts {
			size += uint64(len(p.Text))
		}
		key := extsort.AppendText(nil, t.Fingerprint)
		for _, rank := range []uint64{^uint64(t.PostsFound), ^size, uint64(t.row)} {
			key = binary.BigEndian.AppendUint64(key, rank)
		}
		if err := sorter.Add(key, []byte(t.Fingerprint)); err != nil {
			return err
		}
	}
	var kept []byte
	s.outdone = make([]byte, lastRow/8+1)
	for r, err := range sorter.Sorted() {
		if err != nil {
			return err
		}
		if bytes.Equal(r.Value, kept) {
			row := binary.BigEndian.Uint64(r.Key[len(r.Key)-8:])
			s.outdone[row/8] |= 1 << (row % 8)
		}
		kept = append(kept[:0], r.Value...)
	}
	return nil
}

func (s *Selection) threadRows(yield func(table.Thread, error) bool) {
	for t, err := range s.threads() {
		if t.leftOut == "" && !yield(t.Thread, err) {
			return
		}
	}
}

func (s *Selection) postRows(yield func(table.Post, error) bool) {
	for t, err := range withPosts(s, func(p table.Post) (string, string) { return p.ThreadID, p.PostID }) {
		if err != nil {
			yield(table.Post{}, err)
			return
		}
		for p := range t.posts {
			if !yield(p, nil) {
				return
			}
		}
	}
}

// alongside yields the rows of a table that go with the chosen threads: those
// of their sites, less those of other threads. It holds the ids of one site.
func alongside[R any](s *Selection, t table.Table[R], place func(R) (site, threadID string)) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var none R
		sites := map[string]bool{}
		for t, err := range s.threadRows {
			if err != nil {
				yield(none, err)
				return
			}
			sites[t.Site] = sites[t.Site] || t.PostsFound > 0
		}
		chosen := newCursor(s.threadRows)
		defer chosen.stop()
		current, ids := "", map[string]bool{}
		for row, err := range t.Read(s.dir) {
			site, id := place(row)
			if sites[site] && id != "" && site != current {
				current, ids = site, map[string]bool{}
				chosen.skip(func(t table.Thread) bool { return t.Site != site })
				for t := range chosen.while(func(t table.Thread) bool { return t.Site == site }) {
					ids[t.ThreadID] = true
				}
			}
			if err = cmp.Or(err, chosen.err); (err != nil || sites[site] && (id == "" || ids[id])) && !yield(row, err) {
				return
			}
		}
	}
}
