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

// maxZipDepth allows a bundle of bundles, and stops a zip that holds itself.
const maxZipDepth = 3

// A zipPlace says where in the file a zip lies. The zero value is the file itself.
type zipPlace struct {
	start int64
	depth int
	// packed is set within a compressed entry, where all that can be said is its start.
	packed bool
}

func (p zipPlace) offset(inZip int64) int64 {
	if p.packed {
		return p.start
	}
	return p.start + inZip
}

// spoolZip reads a WACZ stream by way of a temporary file.
func (s *scan) spoolZip(r io.Reader, at zipPlace) bool {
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
	return s.zip(spool, size, at)
}

// zip reads the WARC files in a WACZ. If its directory is lost, as when the
// file is cut, their gzip members are found as any others are after damage.
func (s *scan) zip(r io.ReaderAt, size int64, at zipPlace) bool {
	directory, err := zip.NewReader(r, size)
	if isZipDamage(err) {
		s.inside = at.packed
		return s.zipDamage(at.start, "the zip directory", err) &&
			s.content(layout{kind: WARC, compression: unpack.Gzip}, io.NewSectionReader(r, 0, size), at.start)
	}
	if directory == nil { // otherwise any error is about names, which are not used as paths
		return s.fail(err)
	}
	found := false
	for _, entry := range directory.File {
		name := strings.ToLower(path.Base(entry.Name))
		if !strings.Contains(name, ".warc") && !strings.HasSuffix(name, ".wacz") || strings.Contains(name, ".cdx") || strings.HasPrefix(name, "._") {
			continue
		}
		if found = true; !s.zipEntry(r, entry, at) {
			return false
		}
	}
	switch err = errors.New("the zip file holds no WARC file"); {
	case found:
		return true
	case at.depth > 0:
		return s.zipDamage(at.start, "an inner WACZ", err)
	}
	return s.fail(err)
}

func (s *scan) zipEntry(whole io.ReaderAt, entry *zip.File, at zipPlace) bool {
	inZip, err := entry.DataOffset()
	offset, packed := at.offset(inZip), at.packed || entry.Method != zip.Store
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
	case found.kind == WACZ && at.depth < maxZipDepth:
		inner, size := zipPlace{offset, at.depth + 1, packed}, int64(entry.CompressedSize64)
		if entry.Method == zip.Store {
			return s.zip(io.NewSectionReader(whole, inZip, size), size, inner)
		}
		return s.spoolZip(rejoin(head, r), inner)
	case err != nil || found.kind == WACZ || found.kind == HTML || found.kind == MHTML:
		return s.zipDamage(offset, entry.Name, errors.New("not a WARC file of pages"))
	}
	s.inside = packed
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
