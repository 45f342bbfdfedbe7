package boards

import (
	"testing"

	"github.com/threadmill/threadmill/internal/output/table"
)

func TestCountsCompareLikeWithLike(t *testing.T) {
	// Each parent has two captured threads of its own, and a sub-board with three.
	for name, c := range map[string]struct{ listed, want [2]int64 }{
		"sub-boards are counted in":        {[2]int64{5, 5}, [2]int64{5, 5}},
		"they are not":                     {[2]int64{2, 2}, [2]int64{2, 2}},
		"a partial board follows the rest": {[2]int64{2, 40}, [2]int64{2, 2}},
		"nothing tells":                    {[2]int64{30, 40}, [2]int64{5, 5}},
	} {
		var rows []table.Board
		for i, id := range []string{"a", "b"} {
			rows = append(rows, table.Board{BoardID: id, ThreadsListed: &c.listed[i]}, table.Board{BoardID: id + "1", ParentID: id, ThreadsListed: new(int64(3))})
		}
		tree := New(rows)
		for _, id := range []string{"a", "a", "a1", "a1", "a1", "b", "b", "b1", "b1", "b1", "unknown"} {
			tree.AddThread(id, 10)
		}
		tree.Settle()
		for i, id := range []string{"a", "b"} {
			if got := tree.ByID[id].Found(); got.Threads != c.want[i] || got.Posts != 10*c.want[i] {
				t.Errorf("%s: board %s has %+v, want %d threads", name, id, got, c.want[i])
			}
		}
	}
}
