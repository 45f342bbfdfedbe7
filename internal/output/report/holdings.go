package report

import (
	"cmp"

	"github.com/threadmill/threadmill/internal/output/boards"
	"github.com/threadmill/threadmill/internal/output/table"
)

// addHoldings counts the boards and threads, and finds the gaps of the forums that are shown.
func (b *builder) addHoldings(t Tables) error {
	rows := map[*Forum][]table.Board{}
	err := each(t.Boards, func(row table.Board) {
		b.Totals.Boards++
		if f := b.forum(row.Site, row.BasePath); f != nil {
			rows[f] = append(rows[f], row)
		}
	})
	for _, f := range b.Forums {
		f.Boards, f.tree = int64(len(rows[f])), boards.New(rows[f])
	}
	if err := cmp.Or(err, each(t.Threads, b.addThread)); err != nil {
		return err
	}
	for _, f := range b.Forums {
		f.tree.Settle()
		for _, board := range f.tree.All {
			if board.ThreadsListed != nil {
				f.addGap(Gap{"board", board.Name, "threads", board.Found().Threads, *board.ThreadsListed})
			}
		}
	}
	return nil
}

// forum returns one of the forums that are shown, or nil.
func (b *builder) forum(site, basePath string) *Forum {
	for _, f := range b.bySite[site] {
		if f.BasePath == basePath {
			return f
		}
	}
	return nil
}

func (b *builder) addThread(row Thread) {
	b.Totals.count(row)
	if row.PostsFound > 0 && row.Lang != "" {
		b.languages[row.Lang]++
	}
	f := b.forum(row.Site, row.BasePath)
	if f == nil {
		return
	}
	f.count(row)
	f.tree.AddThread(row.BoardID, row.PostsFound)
	switch {
	case row.PostsFound == 0 || row.Complete == nil || *row.Complete:
	case row.RepliesListed != nil && *row.RepliesListed >= row.PostsFound:
		f.addGap(Gap{"thread", row.Title, "posts", row.PostsFound, *row.RepliesListed + 1})
	default:
		f.addGap(Gap{"thread", row.Title, "pages", int64(row.PagesFound), int64(row.PagesListed)})
	}
}

func (h *Holdings) count(row Thread) {
	if row.PostsFound == 0 {
		h.OnlyListed++
		return
	}
	h.Threads++
	if row.Complete != nil && *row.Complete {
		h.Complete++
	} else if row.Complete != nil {
		h.Incomplete++
	}
}

func (f *Forum) addGap(gap Gap) {
	if gap.Found >= gap.Listed {
		return
	}
	gap.Name = clip(gap.Name)
	f.Gaps = keepFirst(f.Gaps, gap, maxNamed, func(a, b Gap) int {
		return cmp.Or(cmp.Compare(b.Listed-b.Found, a.Listed-a.Found), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}
