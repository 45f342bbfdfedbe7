package extsort

import (
	"encoding/binary"
	"math"
	"time"
)

// This file packs values into records. A type describes its layout once, as a
// function that hands each field to a Codec. The same function then encodes and
// decodes, so the two cannot drift apart, and no reflection is paid for on each
// of a crawl's links.

// A Codec either appends the fields that it is handed, or fills them.
type Codec struct {
	decoding bool
	out      []byte
	in       string
	damaged  bool
}

// Append appends v to dst.
func Append[T any](dst []byte, v *T, layout func(*Codec, *T)) []byte {
	c := Codec{out: dst}
	layout(&c, v)
	return c.out
}

// Decode fills v, which must be zero, from the start of data, and returns the
// rest. The strings in v share data's memory.
func Decode[T any](data string, v *T, layout func(*Codec, *T)) (rest string, err error) {
	c := Codec{decoding: true, in: data}
	layout(&c, v)
	if c.damaged {
		return "", ErrDamaged
	}
	return c.in, nil
}

// More reports whether any data is left to decode.
func (c *Codec) More() bool { return c.in != "" }

// Uint64 codes a number.
func (c *Codec) Uint64(v *uint64) {
	if !c.decoding {
		c.out = binary.AppendUvarint(c.out, *v)
		return
	}
	var n uint64
	for i, in := 0, c.in; i < min(len(in), binary.MaxVarintLen64); i++ {
		n |= uint64(in[i]&0x7f) << (7 * i & 63)
		if in[i] < 0x80 {
			*v, c.in = n, in[i+1:]
			return
		}
	}
	c.fail()
}

func (c *Codec) fail() { c.damaged, c.in = true, "" }

// Int codes a number, in few bytes if it is small and not negative.
func Int[T ~int | ~int64 | ~uint32](c *Codec, v *T) {
	switch in := c.in; {
	case !c.decoding:
		c.out = binary.AppendUvarint(c.out, uint64(*v))
	case in != "" && in[0] < 0x80:
		*v, c.in = T(in[0]), in[1:]
	default:
		var n uint64
		c.Uint64(&n)
		*v = T(n)
	}
}

// Float codes a number exactly.
func (c *Codec) Float(v *float64) {
	bits := math.Float64bits(*v)
	if c.Uint64(&bits); c.decoding {
		*v = math.Float64frombits(bits)
	}
}

// Bool codes a flag.
func (c *Codec) Bool(v *bool) {
	switch {
	case !c.decoding:
		c.out = AppendFlag(c.out, *v)
	case c.in == "":
		c.fail()
	default:
		*v, c.in = c.in[0] != 0, c.in[1:]
	}
}

// Time codes a moment to the microsecond. It decodes as UTC.
func (c *Codec) Time(v *time.Time) {
	micros := v.UnixMicro()
	if Int(c, &micros); c.decoding {
		*v = time.UnixMicro(micros).UTC()
	}
}

// String codes a string.
func String[T ~string](c *Codec, v *T) {
	// Most lengths take one byte.
	switch in := c.in; {
	case in != "" && in[0] < 0x80 && int(in[0]) < len(in):
		*v, c.in = T(in[1:1+in[0]]), in[1+in[0]:]
	case c.decoding:
		n := c.length(0)
		*v, c.in = T(c.in[:n]), c.in[n:]
	case len(*v) == 0:
		c.out = append(c.out, 0)
	default:
		c.out = append(binary.AppendUvarint(c.out, uint64(len(*v))), *v...)
	}
}

// Slice codes a list whose elements take at least a byte each.
func Slice[T any](c *Codec, v *[]T, element func(*Codec, *T)) {
	if n := c.length(len(*v)); c.decoding && n > 0 {
		*v = make([]T, n)
	}
	for i := range *v {
		element(c, &(*v)[i])
	}
}

// Pointer codes a value that may be absent.
func Pointer[T any](c *Codec, v **T, target func(*Codec, *T)) {
	present := *v != nil
	if c.Bool(&present); !present {
		return
	}
	if c.decoding {
		*v = new(T)
	}
	target(c, *v)
}

func (c *Codec) length(n int) int {
	size := uint64(n)
	if c.Uint64(&size); c.decoding && size > uint64(len(c.in)) {
		c.fail()
		return 0
	}
	return int(size)
}

// AppendFlag appends a flag to a sort key, so that false sorts first.
func AppendFlag(key []byte, flag bool) []byte {
	if flag {
		return append(key, 1)
	}
	return append(key, 0)
}

// AppendText appends s to a sort key, so that it sorts before any longer text.
func AppendText(key []byte, s string) []byte { return append(append(key, s...), 0) }

// AppendLatestFirst appends t to a sort key, so that later moments sort first.
func AppendLatestFirst(key []byte, t time.Time) []byte {
	return binary.BigEndian.AppendUint64(key, uint64(t.UnixMicro())^math.MaxInt64)
}
