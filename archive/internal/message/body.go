package message

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/threadmill/threadmill/archive/internal/inflate"
	"github.com/threadmill/threadmill/archive/internal/unpack"
)

const (
	// maxCodings allows for chunks over a body that was compressed twice, and one more.
	maxCodings = 4
	// firstBufferSize holds most pages. One that needs more is decoded again.
	firstBufferSize = 512 << 10
)

// ErrBodySize says that a decoded body is past the limit.
var ErrBodySize = fmt.Errorf("body is over the limit of %d MiB", MaxBody>>20)

var errUnknownCoding = errors.New("coding is not supported")

// A BodyDecoder removes the codings of bodies. The zero value is ready.
type BodyDecoder struct {
	buffers  [2][]byte // each coding is decoded from one into the other
	gzip     unpack.Gunzipper
	inflater inflate.Decoder
	brotli   *brotli.Reader
	zstd     *zstd.Decoder
}

// Size is the memory that d holds for bodies.
func (d *BodyDecoder) Size() int { return cap(d.buffers[0]) + cap(d.buffers[1]) }

// Decode returns the body of r as the server meant it, valid until the next
// call, and whether a coding showed that its end is missing. Crawlers often
// remove a coding and leave the header, so the bytes have the last word.
func (d *BodyDecoder) Decode(r *Response) (body []byte, cut bool, err error) {
	body = r.Body
	for _, coding := range slices.Backward(codingsOf(r)) {
		decoded, err := d.remove(coding, body)
		switch {
		case errors.Is(err, ErrBodySize):
			return nil, false, err
		case coding == "chunked" && err != nil && len(decoded) == 0,
			coding != "chunked" && (err != nil || len(decoded) == 0) && looksLikeText(body):
			continue
		case errors.Is(err, io.ErrUnexpectedEOF):
			cut = true
		case err != nil:
			return nil, false, fmt.Errorf("cannot decode the %q body: %w", coding, err)
		}
		body = decoded
		d.buffers[0], d.buffers[1] = d.buffers[1], d.buffers[0]
	}
	return body, cut, nil
}

// codingsOf lists the codings to try, in the order in which they were applied.
func codingsOf(r *Response) []string {
	var codings []string
	for name := range bytes.SplitSeq(r.Codings, []byte(",")) {
		name = bytes.TrimSpace(name)
		if len(name) > 0 && !Is(name, "identity") && len(codings) < maxCodings {
			codings = append(codings, string(bytes.ToLower(name)))
		}
	}
	if codings == nil && unpack.Detect(r.Body) == unpack.Gzip {
		return []string{"gzip"}
	}
	return codings
}

// remove decodes src into the first buffer, which it grows as needed.
func (d *BodyDecoder) remove(coding string, src []byte) ([]byte, error) {
	for size := max(firstBufferSize, len(d.buffers[0])); ; size = min(size*4, MaxBody) {
		if len(d.buffers[0]) < size {
			d.buffers[0] = make([]byte, size)
		}
		n, err := d.decodeInto(d.buffers[0], coding, src)
		if !errors.Is(err, io.ErrShortBuffer) {
			return d.buffers[0][:n], err
		}
		if size == MaxBody {
			return nil, ErrBodySize
		}
	}
}

// decodeInto goes by the magic number where there is one, since servers mislabel.
func (d *BodyDecoder) decodeInto(dst []byte, coding string, src []byte) (int, error) {
	switch compression := unpack.Detect(src); {
	case coding == "chunked":
		return dechunk(dst, src)
	case compression == unpack.Gzip:
		return d.gzip.Gunzip(dst, src)
	case compression == unpack.Zstd:
		return d.unzstd(dst, src)
	case coding == "deflate":
		return d.inflate(dst, src)
	case coding == "br":
		return d.unbrotli(dst, src)
	case coding == "gzip", coding == "x-gzip", coding == "zstd":
		return 0, inflate.ErrCorrupt
	}
	return 0, errUnknownCoding
}

// inflate reads "deflate" as servers send it: with a zlib wrapper, or bare.
func (d *BodyDecoder) inflate(dst, src []byte) (int, error) {
	const zlibHeader, zlibTrailer = 2, 4
	if len(src) >= zlibHeader && src[0]&0x8f == 8 && (int(src[0])<<8|int(src[1]))%31 == 0 {
		src = src[zlibHeader:]
	}
	d.inflater.Reset()
	n, used, err := d.inflater.Inflate(dst, 0, src)
	switch {
	case errors.Is(err, inflate.ErrShortOutput):
		err = io.ErrShortBuffer
	case errors.Is(err, inflate.ErrShortInput):
		err = io.ErrUnexpectedEOF
	case err == nil && len(bytes.TrimSpace(src[used:])) > 2*zlibTrailer: // text can pass for a short stream
		err = inflate.ErrCorrupt
	}
	return n, err
}

func (d *BodyDecoder) unbrotli(dst, src []byte) (int, error) {
	if d.brotli == nil {
		d.brotli = brotli.NewReader(nil)
	}
	if err := d.brotli.Reset(bytes.NewReader(src)); err != nil {
		return 0, err
	}
	n, err := readAll(dst, d.brotli)
	if err != nil {
		d.brotli = nil // Reset keeps input that was not used
	}
	return n, err
}

func (d *BodyDecoder) unzstd(dst, src []byte) (n int, err error) {
	if d.zstd == nil {
		// With one worker a decoder starts no goroutine, so it needs no Close.
		if d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(2*MaxBody)); err != nil {
			return 0, err
		}
	}
	if err := d.zstd.Reset(bytes.NewReader(src)); err != nil {
		return 0, err
	}
	return readAll(dst, d.zstd)
}

func readAll(dst []byte, r io.Reader) (n int, err error) {
	for err == nil {
		if n == len(dst) {
			return n, io.ErrShortBuffer
		}
		var added int
		added, err = r.Read(dst[n:])
		n += added
	}
	if err == io.EOF {
		err = nil
	}
	return n, err
}

// dechunk joins the chunks of src. Where the framing breaks off it returns
// io.ErrUnexpectedEOF and what came before, which is nothing if src has no chunks.
func dechunk(dst, src []byte) (n int, err error) {
	for len(src) > 0 {
		line, rest, _ := bytes.Cut(src, []byte("\n"))
		digits, _, _ := bytes.Cut(line, []byte(";"))
		size, err := strconv.ParseUint(string(bytes.TrimSpace(digits[:min(len(digits), 32)])), 16, 31)
		if err != nil {
			break
		}
		if size == 0 {
			return n, nil
		}
		chunk := rest[:min(int(size), len(rest))]
		rest = bytes.TrimPrefix(rest[len(chunk):], []byte("\r"))
		if len(rest) > 0 && rest[0] != '\n' {
			break
		}
		if n+len(chunk) > len(dst) {
			return n, io.ErrShortBuffer
		}
		n += copy(dst[n:], chunk)
		src = bytes.TrimPrefix(rest, []byte("\n"))
	}
	return n, io.ErrUnexpectedEOF
}
