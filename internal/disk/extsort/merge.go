package extsort

import (
	"container/heap"
	"context"
	"errors"
	"io"
)

// A cursor steps through sorted records, and ends with io.EOF.
type cursor interface {
	next() (Record, error)
}

// merge yields the records of all cursors in order.
func merge(ctx context.Context, cursors []cursor, yield func(Record) bool) error {
	var open heads
	for _, c := range cursors {
		if r, err := c.next(); err == nil {
			open = append(open, head{r, c})
		} else if !errors.Is(err, io.EOF) {
			return err
		}
	}
	heap.Init(&open)
	for len(open) > 0 && yield(open[0].record) {
		var err error
		if open[0].record, err = open[0].cursor.next(); err == nil {
			heap.Fix(&open, 0)
		} else if errors.Is(err, io.EOF) {
			heap.Pop(&open)
		} else {
			return err
		}
		if err := ctx.Err(); err != nil && len(open) > 0 {
			return err
		}
	}
	return nil
}

type head struct {
	record Record
	cursor cursor
}

// heads is a heap of cursors, by their current record.
type heads []head

func (h heads) Len() int           { return len(h) }
func (h heads) Less(i, j int) bool { return compare(h[i].record, h[j].record) < 0 }
func (h heads) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *heads) Push(x any)        { *h = append(*h, x.(head)) }

func (h *heads) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil // merge has no use for the spent cursor
}
