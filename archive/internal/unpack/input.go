package unpack

import "io"

// inputSize is large enough to make reads cheap, and small enough to stay in
// the processor's cache until they are decoded.
const inputSize = 256 << 10

// An input buffers a file's own bytes. It is the Stream of a plain file.
type input struct {
	r    io.Reader
	buf  []byte
	own  []byte // the memory for buf, unless buf is the caller's
	pos  int
	held int   // start of the read bytes that must stay in buf, or -1
	base int64 // offset in the file of buf[0]
	err  error // of the last read
}

func (in *input) Bytes() []byte       { return in.buf[in.pos:] }
func (in *input) Discard(n int)       { in.pos += n }
func (in *input) Offset() int64       { return in.base + int64(in.pos) }
func (in *input) Sealed() bool        { return false }
func (in *input) Stored(n int) []byte { return in.buf[in.pos : in.pos+n] }

func (in *input) More() error {
	if in.err != nil {
		return in.err
	}
	if cap(in.buf)-len(in.buf) < inputSize/8 {
		in.makeRoom()
	}
	var n int
	n, in.err = io.ReadAtLeast(in.r, in.buf[len(in.buf):cap(in.buf)], 1)
	in.buf = in.buf[:len(in.buf)+n]
	return in.err
}

// makeRoom drops what is read, and grows the buffer if that frees under a
// third, so that no byte is moved more than a few times.
func (in *input) makeRoom() {
	if in.pos-in.held > maxVerified {
		in.held = -1
	}
	drop := in.pos
	if in.held >= 0 {
		drop, in.held = in.held, 0
	}
	kept := in.buf[drop:]
	if len(kept)*3 >= cap(in.own)*2 {
		in.own = make([]byte, max(inputSize, len(kept)*2))
	}
	in.buf = append(in.own[:0], kept...)
	in.pos -= drop
	in.base += int64(drop)
}

// need buffers n bytes, or as many as there are.
func (in *input) need(n int) []byte {
	for len(in.Bytes()) < n && in.More() == nil {
	}
	return in.Bytes()
}

// failure is the error of a read that failed, as opposed to the end of the file.
func (in *input) failure() error {
	if in.err == io.EOF { //nolint:errorlint // a wrapped EOF is a failed read
		return nil
	}
	return in.err
}
