package archive

import (
	"errors"
	"io"

	"github.com/threadmill/threadmill/archive/internal/record"
	"github.com/threadmill/threadmill/archive/internal/unpack"
)

// A file is split at boundaries: records from which an unbroken chain of others
// runs for some way, or to the end of the file. Whether a record is a boundary
// depends on the file alone, so the ranges on both sides of a cut move it to the
// same place, and damage falls to the earlier one. The chain is what tells a
// record from one in an archive that was itself archived.
const (
	// Compressors store data that they cannot shrink in blocks of at most 64 KiB
	// (gzip) or 128 KiB (zstd), whose headers break a false chain.
	gzipChain = 66 << 10
	zstdChain = 130 << 10
	// In a plain file only the end of the inner archive breaks it. If that is
	// longer than this, the outer record is reported as cut.
	plainChain = 2 << 20
)

func (f *File) chainLength() int64 {
	switch f.layout.compression {
	case unpack.Gzip:
		return gzipChain
	case unpack.Zstd:
		return zstdChain
	}
	return plainChain
}

func (f *File) hasBoundaries() bool {
	compression := f.layout.compression
	return f.layout.kind == WARC && compression != unpack.Bzip2 || f.layout.kind == ARC && compression == unpack.Gzip
}

// Splittable reports whether Range can share the file's records among workers.
// If not, the first range may get them all. A failed read is no reason to say no.
func (f *File) Splittable() bool {
	if !f.hasBoundaries() {
		return false
	}
	// A file that is compressed as a whole shows no record that stands alone.
	const enough = 8
	s := scratches.Get().(*scratch)
	defer s.release()
	reader := record.NewReader(f.stream(s, 0, min(f.size, SniffLen)))
	for range enough {
		rec, err := reader.Next()
		_, broken := errors.AsType[*record.Fault](err)
		if err == nil && rec.Stored != nil || err != nil && err != io.EOF && !broken { //nolint:errorlint // a wrapped EOF is a failed read
			return true
		}
	}
	return false
}

func (f *File) readBetween(s *scan, start, end int64) {
	from, err := f.boundary(s.scratch, start, end)
	if err != nil {
		s.fail(err)
		return
	}
	if from >= end {
		return
	}
	to, err := f.boundary(s.scratch, end, f.size)
	if err != nil {
		s.fail(err)
		return
	}
	if from < to {
		s.records(f.stream(s.scratch, from, to), from)
	}
}

// boundary returns the first boundary at or after at, or limit if that is sooner.
func (f *File) boundary(s *scratch, at, limit int64) (int64, error) {
	if at <= 0 || at >= f.size {
		return min(max(at, 0), f.size), nil
	}
	const none = -1
	reader, first, next := record.NewReader(f.stream(s, at, f.size)), int64(none), int64(none)
	for {
		rec, err := reader.Next()
		_, broken := errors.AsType[*record.Fault](err)
		switch {
		case err == io.EOF && first == none: //nolint:errorlint // a wrapped EOF is a failed read
			return limit, nil
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a failed read
			return first, nil
		case err != nil && !broken:
			return 0, err
		case broken || !f.isLink(rec):
			first, next = none, none
			continue
		case rec.Offset != next:
			first = rec.Offset
		}
		if next = rec.Offset + int64(len(rec.Stored)); first >= limit || next-first >= f.chainLength() {
			return min(first, limit), nil
		}
	}
}

// isLink reports whether a record can be part of a chain. In a plain file it
// must be one that a search meets, wherever that starts.
func (f *File) isLink(rec *record.Record) bool {
	return rec.Stored != nil && (f.layout.compression != unpack.Plain || rec.Gap == len(record.Separator) && record.IsFindable(rec.Bytes))
}
