package record

import (
	"bytes"

	"github.com/threadmill/threadmill/archive/internal/message"
)

// skipFault reports the current record and skips to the next, which starts no
// sooner than from.
func (r *Reader) skipFault(cause error, from int) error {
	fault := &Fault{Offset: r.record.Offset, URL: message.Unfold(r.record.URL), Err: cause}
	for {
		data := r.s.Bytes()
		if at := r.find(data[from:]); at >= 0 {
			r.s.Discard(from + at)
			return fault
		}
		step := max(len(data)-r.searchOverlap(), 0)
		r.s.Discard(step)
		from = max(from-step, 0)
		if err := r.need(len(data) - step + 1); err != nil {
			return err
		}
		if len(r.s.Bytes()) == len(data)-step {
			r.s.Discard(len(data) - step)
			return fault
		}
	}
}

func (r *Reader) searchOverlap() int {
	if r.inARC {
		return maxStartLine
	}
	return overlap
}

// find returns the place of the first record that starts in data, or -1.
func (r *Reader) find(data []byte) int {
	if r.inARC {
		return findARC(data)
	}
	return FindWARC(data)
}

// FindWARC returns the place of the first version line that has a field after
// it, or -1. It need not start a line, since the record before may be cut.
func FindWARC(data []byte) int {
	for slash := len("WARC"); slash < len(data); slash++ {
		skip := bytes.IndexByte(data[slash:], '/')
		if skip < 0 {
			break
		}
		slash += skip
		if at := slash - len("WARC"); data[at]|0x20 == 'w' && IsFindable(data[at:]) {
			return at
		}
	}
	return -1
}

// IsFindable reports whether FindWARC would stop at the start of data.
func IsFindable(data []byte) bool {
	if !startsWARC(data) {
		return false
	}
	_, next, _ := bytes.Cut(data, []byte("\n"))
	return message.HasPrefix(next, "warc-") || message.HasPrefix(next, "content-")
}

func findARC(data []byte) int {
	for at := 0; ; {
		skip := bytes.IndexByte(data[at:], '\n')
		if skip < 0 {
			return -1
		}
		if at += skip + 1; Starts(data[at:]) {
			return at
		}
	}
}
