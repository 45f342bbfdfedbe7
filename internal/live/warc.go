package live

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/textproto"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/klauspost/compress/gzip"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/version"
)

// software begins the warcinfo field that marks a file as this crawler's.
const software = "threadmill/"

// A warcFile is the crawl's output and its whole state. A resumed crawl starts
// over, is answered from the file for every page that it has, and so reaches
// the network just where the last one stopped.
type warcFile struct {
	file    *os.File
	lock    *flock.Flock
	size    int64           // the end of the last whole exchange
	pages   map[string]span // the response that settles each URL, by requestKey
	packed  bytes.Buffer
	writer  *archive.Writer
	decoder archive.Decoder
}

// A span is where a response lies in the file.
type span struct {
	offset, length int64
	status         int
}

// requestKey tells requests apart. Unlike urls.Key it keeps the origin, since
// a site may answer http:// with a redirect to https://.
func requestKey(address string) string {
	_, target := urls.Split(address)
	return strings.ToLower(urls.Origin(address)) + urls.Escape(target)
}

// openWARC locks the file and reads what an earlier crawl of the site left in
// it, its cookies too.
func openWARC(path, site string, jar http.CookieJar) (*warcFile, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	w := &warcFile{lock: flock.New(path + ".lock"), pages: map[string]span{}}
	w.writer = archive.NewWriter(&w.packed)
	w.decoder.Verbatim = true // a crawl of an archive's copy must not stray to the original
	if locked, err := w.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	} else if !locked {
		return nil, fmt.Errorf("%s: another crawl is writing this file", path)
	}
	var err error
	if w.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666); err == nil {
		if err = w.scan(site, jar); err == nil {
			w.forgetBlock()
			return w, nil
		}
		w.file.Close()
		err = fmt.Errorf("%s: %w", path, err)
	}
	w.unlock()
	return nil, err
}

var errForeign = errors.New("the file exists and is no crawl of this site by Threadmill; name another file")

// scan indexes the whole exchanges, and cuts off one that a crash left torn.
func (w *warcFile) scan(site string, jar http.CookieJar) error {
	in := &countingReader{Reader: bufio.NewReader(w.file)}
	var unpacker gzip.Reader
	var last record // a response counts once its request has followed it
	for {
		r, err := readRecord(in, &unpacker)
		switch {
		case errors.Is(err, io.EOF) && in.count == 0:
			return nil
		case r.offset == 0 && (err != nil || !r.isInfoFor(site)):
			return errForeign
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), err != nil && onlyZeros(in):
			return w.file.Truncate(w.size)
		case err != nil:
			return fmt.Errorf("offset %d: %w; the file is left as it is, and \"run\" reads its intact pages", r.offset, err)
		case r.response != nil:
			last = r
			continue
		}
		if last.response != nil {
			target := last.header.Get("WARC-Target-URI")
			w.index(target, last.response.StatusCode, last.header.Get("WARC-Truncated"), span{offset: last.offset, length: r.offset - last.offset})
			if parsed, err := url.Parse(target); err == nil {
				jar.SetCookies(parsed, last.response.Cookies())
			}
		}
		w.size, last = in.count, record{}
	}
}

// forgetBlock has the pages tried again that were refused after the last that
// was not: the site may have been blocking the crawler, and not hiding them.
func (w *warcFile) forgetBlock() {
	var lastAdmitted int64
	for _, at := range w.pages {
		if at.status != http.StatusForbidden {
			lastAdmitted = max(lastAdmitted, at.offset)
		}
	}
	maps.DeleteFunc(w.pages, func(_ string, at span) bool { return at.offset > lastAdmitted })
}

// onlyZeros reports whether the rest of a file was never written, as some file
// systems leave it after a power cut.
func onlyZeros(in io.ByteReader) bool {
	for {
		if c, err := in.ReadByte(); err != nil || c != 0 {
			return errors.Is(err, io.EOF)
		}
	}
}

// index notes a response, unless the next crawl should try its URL again.
func (w *warcFile) index(target string, status int, truncated string, at span) {
	if !isTemporary(status) && (truncated == "" || truncated == cutForLength) && !strings.HasSuffix(target, robotsPath) {
		at.status = status
		w.pages[requestKey(target)] = at
	}
}

// begin writes the warcinfo record of a new file.
func (w *warcFile) begin(options Options) error {
	if w.size > 0 {
		return nil
	}
	return w.commit(w.writer.WriteInfo(time.Now(), map[string]string{
		"software":               software + version.String(),
		"isPartOf":               urls.Site(options.URL),
		"robots":                 "obey",
		"http-header-user-agent": options.UserAgent,
	}))
}

// add appends an exchange, and returns where its response lies.
func (w *warcFile) add(capture archive.Capture) (span, error) {
	at := span{offset: w.size}
	err := w.writer.Write(capture)
	if err == nil {
		// The writer packs the response first; reading it back finds its end.
		in := &countingReader{Reader: bufio.NewReader(bytes.NewReader(w.packed.Bytes()))}
		_, err = readRecord(in, new(gzip.Reader))
		at.length = in.count
	}
	if err := w.commit(err); err != nil {
		return span{}, err
	}
	w.index(capture.URL, capture.Status, capture.Truncated, at)
	return at, nil
}

// commit appends the packed records whole or, on a full disk, not at all.
func (w *warcFile) commit(packErr error) error {
	defer w.packed.Reset()
	if packErr != nil {
		return packErr
	}
	if _, err := w.file.WriteAt(w.packed.Bytes(), w.size); err != nil {
		return errors.Join(err, w.file.Truncate(w.size))
	}
	w.size += int64(w.packed.Len())
	return nil
}

// read returns a response that is valid until the next call.
func (w *warcFile) read(at span) (*archive.Response, error) {
	member := make([]byte, at.length)
	if _, err := w.file.ReadAt(member, at.offset); err != nil {
		return nil, err
	}
	return w.decoder.Decode(w.file.Name(), at.offset, member)
}

// close removes a file that got no record, so that a crawl which could not
// start leaves nothing behind.
func (w *warcFile) close() error {
	defer w.unlock()
	err := errors.Join(w.file.Sync(), w.file.Close())
	if w.size == 0 {
		return os.Remove(w.file.Name())
	}
	return err
}

func (w *warcFile) unlock() {
	_ = w.lock.Unlock()          // the lock ends with the process anyway
	_ = os.Remove(w.lock.Path()) // and a leftover lock file stops nobody
}

// A record is the head of one gzip member.
type record struct {
	offset   int64
	header   textproto.MIMEHeader
	info     textproto.MIMEHeader // of a warcinfo record
	response *http.Response       // of a response record; it has no body
}

func (r record) isInfoFor(site string) bool {
	return strings.HasPrefix(r.info.Get("software"), software) && r.info.Get("isPartOf") == site
}

// readRecord reads to the end of the next member, and so checks its checksum.
func readRecord(in *countingReader, unpacker *gzip.Reader) (record, error) {
	r := record{offset: in.count}
	if err := unpacker.Reset(in); err != nil {
		return r, err
	}
	unpacker.Multistream(false)
	block := bufio.NewReader(unpacker)
	lines := textproto.NewReader(block)
	// A head that cannot be parsed leaves its field empty; damage shows below.
	_, _ = lines.ReadLine()
	r.header, _ = lines.ReadMIMEHeader()
	switch r.header.Get("WARC-Type") {
	case "warcinfo":
		r.info, _ = lines.ReadMIMEHeader()
	case "response":
		r.response, _ = http.ReadResponse(block, nil)
	}
	_, err := io.Copy(io.Discard, struct{ io.Reader }{block}) // Read repeats an error that WriteTo may not
	return r, err
}

// A countingReader is an io.ByteReader, so gzip takes no byte past its member.
type countingReader struct {
	Reader *bufio.Reader
	count  int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}

func (c *countingReader) ReadByte() (byte, error) {
	b, err := c.Reader.ReadByte()
	if err == nil {
		c.count++
	}
	return b, err
}
