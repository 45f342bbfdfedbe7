package archive

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"
	"time"
)

// A Kind is what a file holds, under any compression.
type Kind string

// The kinds of file that Sniff tells apart.
const (
	Unknown Kind = "unknown"
	Empty   Kind = "empty"
	WARC    Kind = "WARC"
	ARC     Kind = "ARC"
	WACZ    Kind = "WACZ"
	WET     Kind = "WET"
	WAT     Kind = "WAT"
	HTML    Kind = "HTML"
)

// SniffLen is how much of a file's start Sniff should be given.
const SniffLen = 256 << 10

// Sniff tells a file's kind from its first bytes.
func Sniff(head []byte) Kind {
	if z, err := gzip.NewReader(bytes.NewReader(head)); err == nil {
		head, _ = io.ReadAll(io.LimitReader(z, 512))
	}
	switch {
	case len(head) == 0:
		return Empty
	case bytes.HasPrefix(head, []byte("WARC/")):
		return WARC
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")):
		return HTML
	}
	return Unknown
}

// Responses yields the responses in a stream of any kind and compression.
func Responses(name string, r io.Reader) iter.Seq2[*Response, error] {
	return func(yield func(*Response, error) bool) {
		counted := &countingReader{r: r}
		in := bufio.NewReader(counted)
		for {
			magic, err := in.Peek(2)
			if err != nil {
				return
			}
			offset, records := counted.n-int64(in.Buffered()), in
			if magic[0] == 0x1f {
				z, err := gzip.NewReader(in)
				if err != nil {
					yield(nil, err)
					return
				}
				z.Multistream(false)
				records = bufio.NewReader(z)
			}
			response, err := readRecord(records)
			if err != nil {
				yield(nil, err)
				return
			}
			if records != in {
				_, _ = io.Copy(io.Discard, records)
			}
			if response == nil {
				continue
			}
			response.File, response.Offset, response.Length = name, offset, counted.n-int64(in.Buffered())-offset
			if !yield(response, nil) {
				return
			}
		}
	}
}

type countingReader struct {
	r io.Reader
	n int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

func readRecord(in *bufio.Reader) (*Response, error) {
	text := textproto.NewReader(in)
	_, _ = text.ReadLine()
	header, err := text.ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	size, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	block, err := io.ReadAll(io.LimitReader(in, size+4))
	if err != nil || header.Get("WARC-Type") != "response" || len(block) < 4 {
		return nil, err
	}
	reply, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(block[:len(block)-4])), nil)
	if err != nil {
		return nil, nil
	}
	r := &Response{URL: strings.Trim(header.Get("WARC-Target-URI"), "<>"), Status: reply.StatusCode,
		Location: reply.Header.Get("Location"), ContentType: reply.Header.Get("Content-Type")}
	r.CapturedAt, _ = time.Parse(time.RFC3339, header.Get("WARC-Date"))
	r.HTML = strings.Contains(strings.ToLower(r.ContentType), "html")
	r.Body, _ = io.ReadAll(reply.Body)
	var member bytes.Buffer
	z, _ := gzip.NewWriterLevel(&member, 1)
	_, _ = z.Write([]byte("WARC/1.1\r\n"))
	_ = http.Header(header).Write(z)
	_, _ = z.Write(append([]byte("\r\n"), block...))
	_ = z.Close()
	r.member = member.Bytes()
	return r, nil
}

// A File is an archive that can be read at any offset. Its methods may be
// called from several goroutines at once.
type File struct {
	name string
	r    io.ReaderAt
	size int64
}

// Open prepares the size bytes of r for reading.
func Open(name string, r io.ReaderAt, size int64) (*File, error) {
	return &File{name, r, size}, nil
}

// Splittable reports whether Range can share the file's records among workers.
func (f *File) Splittable() bool { return false }

// Range yields the responses that belong to the bytes [start, end).
func (f *File) Range(start, end int64) iter.Seq2[*Response, error] {
	if start > 0 || end <= 0 {
		return func(func(*Response, error) bool) {}
	}
	return Responses(f.name, io.NewSectionReader(f.r, 0, f.size))
}

// At reads the response with the given Offset and Length. The caller owns it.
func (f *File) At(offset, length int64) (*Response, error) {
	record := make([]byte, length)
	if n, err := f.r.ReadAt(record, offset); n < len(record) {
		return nil, err
	}
	return new(Decoder).Decode(f.name, offset, record)
}

// ErrNoResponse is the cause when a record that was asked for holds no response.
var ErrNoResponse = errors.New("the record holds no HTTP response")

// A Decoder reads single records, with buffers that it uses again. The zero
// value is ready; each goroutine needs its own.
type Decoder struct{}

// Decode reads one record: the result of Member, or the bytes that an index
// names in a file. The response is valid until the next call.
func (d *Decoder) Decode(file string, offset int64, record []byte) (*Response, error) {
	for r, err := range Responses(file, bytes.NewReader(record)) {
		if r != nil {
			r.Offset = offset
		}
		return r, err
	}
	return nil, &RecordError{File: file, Offset: offset, Err: ErrNoResponse}
}
