package resolve

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/fact"
)

// A verdict is one change to what a page claimed.
type verdict struct {
	kind    verdictKind
	id, url string
	number  int
	direct  bool
	indexes []int
}

type verdictKind int

// A page's verdicts are applied in this order.
const (
	answers verdictKind = iota // post number answers id, as its own headers say if direct
	opensThread
	losesPosts  // another thread has the posts at indexes, and shares number more
	isDuplicate // it is page number at url
	isEcho      // it shows its thread in another layout
	hasThread   // its thread is id at url; if direct, its own claim is an alias
	isNoThread
	listsThread // row number leads to the thread id at url
)

func verdictLayout(c *extsort.Codec, v *verdict) {
	extsort.Int(c, &v.kind)
	c.Bool(&v.direct) // so that a row's own link has the last word
	extsort.String(c, &v.id)
	extsort.String(c, &v.url)
	extsort.Int(c, &v.number)
	extsort.Slice(c, &v.indexes, extsort.Int)
}

func (r *resolver) addVerdict(page int, v *verdict) error {
	return add(r.verdicts, &r.record, 0, uint64(page), nil, v, verdictLayout)
}

// applyVerdicts joins the logged facts with their verdicts.
func (r *resolver) applyVerdicts(log *extsort.Sorter, emit func(int, *fact.Fact) error) error {
	r.pages = nil
	next, stop := iter.Pull2(r.verdicts.Sorted())
	defer stop()
	pending, pendingErr, more := next()
	var lists fact.Lists
	var listsFrom uint64
	for record, err := range log.From([]byte{wholeFact}) {
		if err != nil {
			return err
		}
		page := binary.BigEndian.Uint64(record.Key[1:])
		if isFact := record.Key[len(record.Key)-1] != 0; !isFact {
			if page != listsFrom {
				lists, listsFrom = fact.Lists{}, page
			}
			if err := lists.Add(record.Value); err != nil {
				return err
			}
			continue
		}
		f, err := lists.Decode(record.Value)
		if err != nil {
			return err
		}
		for ; more && pendingErr == nil && binary.BigEndian.Uint64(pending.Key[1:]) == page; pending, pendingErr, more = next() {
			v, err := decode(string(pending.Value), verdictLayout)
			if err != nil {
				return err
			}
			r.apply(&v, f)
		}
		if pendingErr != nil {
			return pendingErr
		}
		if err := emit(int(page), f); err != nil {
			return err
		}
	}
	return nil
}

func (r *resolver) apply(v *verdict, f *fact.Fact) {
	switch v.kind {
	case answers:
		f.OwnPosts()
		if p := &f.Posts[v.number]; v.direct || p.ReplyToNativeID == "" {
			p.ReplyToNativeID, p.Opening = v.id, false
		}
	case opensThread:
		f.OwnPosts()
		f.Posts[0].Opening = true
	case losesPosts:
		f.Posts, f.List, f.Repeats = without(f.Posts, v.indexes), 0, v.number
	case isDuplicate:
		f.CanonicalURL, f.Number = v.url, v.number
	case isEcho:
		f.Echo, f.Flip, f.Number, f.CanonicalURL = true, nil, 0, f.URL
	case hasThread:
		r.PagesJoined++
		if v.direct {
			f.Aliases = []string{f.Thread.ID}
		}
		if f.Thread.ID, f.Thread.URL = v.id, v.url; f.Number == 1 && (f.Flip != nil || len(f.Posts) > 1) {
			f.CanonicalURL = v.url
		}
	case isNoThread:
		r.PagesDemoted++
		observe.Demote(&f.Page)
		f.CanonicalURL, f.List = f.URL, 0
	case listsThread:
		f.Threads[v.number].ID, f.Threads[v.number].URL = v.id, v.url
	}
}

// without removes posts, and renumbers the places under which the rest are nested.
func without(posts []forum.Post, indexes []int) (kept []forum.Post) {
	places := make([]int, len(posts)+1)
	for i, p := range posts {
		if !slices.Contains(indexes, i) {
			p.NestedIn = places[min(p.NestedIn, len(posts))]
			kept = append(kept, p)
			places[i+1] = len(kept)
		}
	}
	return kept
}
