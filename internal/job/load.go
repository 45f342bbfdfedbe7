package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/scan/spill"
	"github.com/threadmill/threadmill/tree"
)

// A loader reads pages back, from the spill or else from the input. It holds
// the buffers of one worker.
type loader struct {
	spills  *spill.Share
	inputs  *input.Set
	decoder archive.Decoder
	members []byte
}

// A visitor gets a capture's response, valid only during the call, or the
// reason why it is lost. An error that it returns ends the job.
type visitor func(c *spill.Capture, r *archive.Response, lost error) error

// load visits each capture once, in no particular order.
func (l *loader) load(ctx context.Context, captures []*spill.Capture, visit visitor) error {
	var spilled, elsewhere []*spill.Capture
	for _, c := range captures {
		if c.Spilled() {
			spilled = append(spilled, c)
		} else {
			elsewhere = append(elsewhere, c)
		}
	}
	err := l.spills.Members(&l.members, spilled, func(c *spill.Capture, member []byte) error {
		var r *archive.Response
		var lost error
		crash := guard(func() { r, lost = l.decoder.Decode(c.File, c.Offset, member) })
		return cmp.Or(ctx.Err(), visit(c, r, cmp.Or(crash, lost)))
	})
	if err != nil || len(elsewhere) == 0 {
		return err
	}
	return l.reread(ctx, elsewhere, visit)
}

func (l *loader) reread(ctx context.Context, captures []*spill.Capture, visit visitor) error {
	type place struct {
		file   string
		offset int64
	}
	waiting := make(map[place][]*spill.Capture, len(captures))
	var records []input.Record
	for _, c := range captures {
		at := place{c.File, c.Offset}
		if waiting[at] == nil {
			records = append(records, input.Record{File: c.File, Offset: c.Offset, Length: c.Length, URL: c.URL})
		}
		waiting[at] = append(waiting[at], c) // overlapping lists may name a record twice
	}
	for piece, lost := range l.inputs.Reread(ctx, records) {
		var r *archive.Response
		if lost == nil {
			crash := guard(func() { r, lost = decodePiece(&l.decoder, piece) })
			lost = cmp.Or(crash, lost)
		}
		if ctx.Err() != nil || errors.Is(lost, fetch.ErrBlocked) {
			return cmp.Or(ctx.Err(), lost)
		}
		for _, c := range waiting[place{piece.File, piece.Offset}] {
			if lost == nil && r.URL != c.URL {
				lost = fmt.Errorf("the file has changed since it was scanned: the record here is now %s", r.URL)
			}
			if err := visit(c, r, lost); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// parse builds the tree of a response that a visitor was given.
func parse(c *spill.Capture, r *archive.Response, lost error) (page *tree.Page, err error) {
	if lost != nil {
		return nil, lost
	}
	err = guard(func() { page = tree.ParsePage(c.URL, r.Text(), c.CapturedAt, c.Truncated) })
	return page, err
}
