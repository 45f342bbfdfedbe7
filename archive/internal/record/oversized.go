package record

import (
	"bytes"

	"github.com/threadmill/threadmill/archive/internal/message"
)

// skipBlock keeps the start of an oversized block and passes over the rest. It
// cannot come back if the length proves wrong, so it watches for a record on the
// way, unless the block is itself an archive.
func (r *Reader) skipBlock() error {
	rec := &r.record
	if err := r.need(rec.Size + message.MaxHeader); err != nil {
		return err
	}
	data := r.s.Bytes()
	rec.Bytes, rec.Oversized = bytes.Clone(data[:min(len(data), rec.Size+message.MaxHeader)]), true
	_ = rec.Parse(rec.Bytes)
	nested := holdsArchive(rec.Block())
	r.s.Discard(rec.Size - 1) // with one byte left, need cannot cross into the next record's member
	for left := rec.Length + 1; ; {
		data = r.s.Bytes()
		part := data[:min(int64(len(data)), left)]
		if !nested && r.find(part) >= 0 {
			return r.skipFault(r.wrongLength(), 0)
		}
		if int64(len(part)) == left {
			return r.endSkipped(len(part))
		}
		step := max(len(part)-r.searchOverlap(), 0)
		r.s.Discard(step)
		left -= int64(step)
		if err := r.need(len(data) - step + 1); err != nil {
			return err
		}
		if len(r.s.Bytes()) == len(data)-step {
			return r.skipFault(r.wrongLength(), 0)
		}
	}
}

// endSkipped checks the end of an oversized block, of which size bytes are left.
func (r *Reader) endSkipped(size int) error {
	if err := r.needEnd(size); err != nil {
		return err
	}
	if !r.endsWell(nil, r.s.Bytes()[size:]) {
		return r.skipFault(r.wrongLength(), size)
	}
	r.s.Discard(size)
	return nil
}

func holdsArchive(block []byte) bool {
	if response, err := message.Parse(block); err == nil {
		block = response.Body
	}
	return Starts(block)
}
