package spill

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/threadmill/threadmill/internal/disk/extsort"
)

const (
	// remoteGap is how many unwanted bytes cost less than another request.
	remoteGap = 256 << 10
	// maxRead bounds a read of several members.
	maxRead = 2 << 20
	// A copy from a bucket is made by copiers at once, each asking for copyBytes at a time.
	copiers, copyBytes = 4, 8 << 20
)

// A span is the bytes [start, end) of a file.
type span struct{ start, end int64 }

func (s span) size() int64 { return s.end - s.start }

// A Share is what a Set has in the buckets [from, to). It is safe for concurrent use.
type Share struct {
	set      *Set
	from, to int
	// contents has, for each of the set's files, the file itself or a local copy of what is needed.
	contents []io.ReaderAt
	copies   *extsort.TempFile
}

// Share returns the buckets [from, to). It copies what it needs of remote files
// to tempDir, where that is all in one piece.
func (s *Set) Share(from, to int, tempDir string) (share *Share, err error) {
	share = &Share{set: s, from: from, to: to}
	for _, f := range s.files {
		share.contents = append(share.contents, f)
	}
	if !s.remote {
		return share, nil
	}
	if share.copies, err = extsort.NewTempFile(tempDir); err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.SetLimit(copiers)
	var copied atomic.Int64
	for i := range s.files {
		group.Go(func() error { return share.copy(i, &copied) })
	}
	if err := group.Wait(); err != nil {
		share.Close()
		return nil, err
	}
	return share, nil
}

func (s *Share) copy(number int, copied *atomic.Int64) error {
	f := s.set.files[number]
	needed := span{0, f.Size}
	if f.footer != nil {
		footer, err := f.footer()
		if err != nil {
			return err
		}
		needed = footer.buckets(s.from, s.to)
	} else if s.to-s.from < Buckets {
		return nil
	}
	shift := copied.Add(needed.size()) - needed.end
	buf := make([]byte, min(needed.size(), copyBytes))
	for at := needed.start; at < needed.end; at += copyBytes {
		piece := buf[:min(needed.end-at, copyBytes)]
		if err := extsort.ReadFull(f, piece, at); err != nil {
			return f.named(err)
		}
		if _, err := s.copies.WriteAt(piece, at+shift); err != nil {
			return err
		}
	}
	s.contents[number] = shifted{s.copies, shift}
	return nil
}

type shifted struct {
	r  io.ReaderAt
	by int64
}

func (s shifted) ReadAt(p []byte, offset int64) (int, error) { return s.r.ReadAt(p, offset+s.by) }

// Close removes the share's copies.
func (s *Share) Close() {
	if s.copies != nil {
		s.copies.Close()
	}
}

// collect adds the share's captures to sorter.
func (s *Share) collect(sorter *extsort.Sorter) error {
	var value []byte
	for number, f := range s.set.files {
		sections, err := s.sectionsOf(f)
		for i := 0; i < len(sections) && err == nil; i++ {
			err = f.scan(s.contents[number], sections[i], appendSitePrefix(nil, uint64(s.from)<<bucketShift), func(r extsort.Record) (bool, error) {
				if bucketOf(r.Key) >= s.to {
					return false, nil
				}
				value = binary.AppendUvarint(append(value[:0], r.Value...), uint64(number))
				return true, sorter.Add(r.Key, value)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sectionsOf returns the stretches of a file that end in a run with captures of the share.
func (s *Share) sectionsOf(f *file) (sections []span, err error) {
	if f.footer == nil {
		return []span{{0, f.Size}}, nil
	}
	footer, err := f.footer()
	for bucket := s.from; bucket < s.to && err == nil; bucket++ {
		if section := footer.buckets(bucket, bucket+1); section.size() > 0 {
			sections = append(sections, section)
		}
	}
	return sections, err
}

// Members visits the gzip member of each capture, all of which must be spilled,
// in the order of the files. A member is in *buf, and valid only during its visit.
func (s *Share) Members(buf *[]byte, captures []*Capture, visit func(c *Capture, member []byte) error) error {
	captures = slices.SortedFunc(slices.Values(captures), func(a, b *Capture) int {
		return cmp.Or(cmp.Compare(a.spill, b.spill), cmp.Compare(a.memberOffset, b.memberOffset))
	})
	for len(captures) > 0 {
		n, f := s.neighbours(captures), s.set.files[captures[0].spill]
		read := span{captures[0].memberOffset, captures[n-1].memberEnd()}
		*buf = slices.Grow((*buf)[:0], int(read.size()))[:read.size()]
		if err := extsort.ReadFull(s.contents[captures[0].spill], *buf, read.start); err != nil {
			return f.named(err)
		}
		for _, c := range captures[:n] {
			member := (*buf)[c.memberOffset-read.start : c.memberEnd()-read.start]
			if crc32.ChecksumIEEE(member) != c.memberSum {
				return f.named(fmt.Errorf("%w: wrong checksum at offset %d", extsort.ErrDamaged, c.memberOffset))
			}
			if err := visit(c, member); err != nil {
				return err
			}
		}
		captures = captures[n:]
	}
	return nil
}

// neighbours says how many of the first captures are best had in one read.
func (s *Share) neighbours(sorted []*Capture) int {
	first, maxGap := sorted[0], int64(0)
	if _, isCopy := s.contents[first.spill].(shifted); s.set.remote && !isCopy {
		maxGap = remoteGap
	}
	for n, c := range sorted[1:] {
		if c.spill != first.spill || c.memberOffset-sorted[n].memberEnd() > maxGap || c.memberEnd()-first.memberOffset > maxRead {
			return n + 1
		}
	}
	return len(sorted)
}
