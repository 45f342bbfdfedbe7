package archive

import (
	"archive/zip"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/threadmill/threadmill/archive/internal/unpack"
)

// spoolZip reads a WACZ stream by way of a temporary file.
func (s *scan) spoolZip(r io.Reader) bool {
	spool, err := os.CreateTemp("", "threadmill-*.wacz")
	if err != nil {
		return s.fail(err)
	}
	// Where an open file can be removed, doing so now leaves nothing after a crash.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	size, err := io.Copy(spool, r)
	if err != nil {
		return s.fail(err)
	}
	return s.zip(spool, size)
}

// zip reads the WARC files in a WACZ. If its directory is lost, as when the
// file is cut, their gzip members are found as any others are after damage.
func (s *scan) zip(r io.ReaderAt, size int64) bool {
	directory, err := zip.NewReader(r, size)
	if isZipDamage(err) {
		return s.zipDamage(0, "the zip directory", err) &&
			s.content(layout{kind: WARC, compression: unpack.Gzip}, io.NewSectionReader(r, 0, size), 0)
	}
	if directory == nil { // otherwise any error is about names, which are not used as paths
		return s.fail(err)
	}
	found := false
	for _, entry := range directory.File {
		if name := path.Base(entry.Name); !strings.Contains(name, ".warc") || strings.Contains(name, ".cdx") || strings.HasPrefix(name, "._") {
			continue
		}
		if found = true; !s.zipEntry(entry) {
			return false
		}
	}
	return found || s.fail(errors.New("the zip file holds no WARC file"))
}

func (s *scan) zipEntry(entry *zip.File) bool {
	offset, err := entry.DataOffset()
	var content io.ReadCloser
	if err == nil {
		content, err = entry.Open()
	}
	if isZipDamage(err) {
		return s.zipDamage(offset, entry.Name, err)
	}
	if err != nil {
		return s.fail(err)
	}
	defer content.Close()
	r := &entryReader{r: content}
	found, head, err := readLayout(entry.Name, r)
	switch {
	case r.failed:
		return s.fail(err)
	case err != nil || found.kind == WACZ || found.kind == HTML:
		return s.zipDamage(offset, entry.Name, errors.New("not a WARC file of pages"))
	}
	s.inside = entry.Method != zip.Store
	return s.content(found, rejoin(head, r), offset) && (r.damage == nil || s.zipDamage(offset, entry.Name, r.damage))
}

func (s *scan) zipDamage(offset int64, part string, cause error) bool {
	return s.yield(nil, &RecordError{File: s.file, Offset: offset, Err: fmt.Errorf("%s: %w", strings.ToValidUTF8(part, "?"), cause)})
}

// An entryReader ends quietly at damage, which concerns one entry only.
type entryReader struct {
	r      io.Reader
	damage error
	failed bool // the file itself could not be read
}

func (e *entryReader) Read(p []byte) (int, error) {
	n, err := e.r.Read(p)
	if isZipDamage(err) {
		e.damage, err = err, io.EOF
	}
	e.failed = err != nil && err != io.EOF
	return n, err
}

func isZipDamage(err error) bool {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	return corrupt || errors.Is(err, zip.ErrFormat) || errors.Is(err, zip.ErrChecksum) || errors.Is(err, zip.ErrAlgorithm) || errors.Is(err, io.ErrUnexpectedEOF)
}
