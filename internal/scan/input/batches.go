package input

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/scan/fetch"
)

const (
	// batchSize is the records of one source, and so the most that a crash or a
	// failed fetch makes a run repeat.
	batchSize         = 1000
	defaultListMemory = 64 << 20
)

// listed holds the records of all lists in a temporary file, in file order and
// each place once. A key is a record's file and offset, and a value the rest.
type listed struct {
	file *extsort.TempFile
	run  *extsort.Run
}

func (l *listed) close() {
	if l.file != nil {
		l.file.Close()
	}
}

// A batch is consecutive listed records.
type batch struct {
	firstKey []byte
	size     int
}

func (r *resolver) addRecord(record Record) {
	key := binary.BigEndian.AppendUint64(append([]byte(record.File), 0), uint64(record.Offset))
	value := append(binary.BigEndian.AppendUint64(nil, ^uint64(record.Length)), record.URL...) // the longest first
	if err := r.records.Add(key, value); err != nil {
		r.fatal = fmt.Errorf("sort the listed records: %w", err)
	}
}

func decodeRecord(r extsort.Record) Record {
	offsetAt := len(r.Key) - 8
	return Record{
		File: string(r.Key[:offsetAt-1]), Offset: int64(binary.BigEndian.Uint64(r.Key[offsetAt:])),
		Length: int64(^binary.BigEndian.Uint64(r.Value)), URL: string(r.Value[8:]),
	}
}

// addBatches makes sources of the records of all lists.
func (r *resolver) addBatches() (err error) {
	b := batcher{resolver: r}
	for sorted, err := range r.records.Sorted() {
		if err == nil && !bytes.Equal(sorted.Key, b.lastKey) {
			err = b.add(sorted)
		}
		if err != nil {
			return fmt.Errorf("sort the listed records: %w", err)
		}
	}
	if b.total == 0 {
		return nil
	}
	b.endBatch()
	digits := len(strconv.Itoa(b.total))
	for i, s := range b.sources {
		s.Name = fmt.Sprintf("listed records %0*d-%0*d", digits, i*batchSize+1, digits, i*batchSize+s.batch.size)
	}
	r.Sources = append(r.Sources, b.sources...)
	if err := cmp.Or(b.writer.Close(), r.listed.file.Finish()); err != nil {
		return err
	}
	r.listed.run, err = extsort.OpenRun(r.listed.file)
	return err
}

// A batcher stores sorted records and cuts them into sources.
type batcher struct {
	*resolver
	writer   *extsort.RunWriter
	sources  []*Source
	total    int
	lastKey  []byte
	lastFile string // in this batch
	hash     xxhash.Digest
}

func (b *batcher) add(sorted extsort.Record) (err error) {
	if b.total == 0 {
		if b.listed.file, err = extsort.NewTempFile(b.spec.TempDir); err != nil {
			return err
		}
		b.writer = extsort.NewRunWriter(b.listed.file, extsort.ScanBlock)
	}
	if b.total%batchSize == 0 {
		b.endBatch()
		b.sources = append(b.sources, &Source{Kind: Records, set: b.Set, batch: batch{firstKey: bytes.Clone(sorted.Key)}})
	}
	s, record := b.sources[len(b.sources)-1], decodeRecord(sorted)
	fmt.Fprintln(&b.hash, record.File, record.Offset, record.Length)
	if fetch.IsURL(record.File) {
		s.Remote = true
	} else if record.File != b.lastFile {
		if info, err := os.Stat(record.File); err == nil {
			fmt.Fprintln(&b.hash, fileVersion(info))
		}
	}
	s.Size += record.Length
	s.batch.size++
	b.total, b.lastKey, b.lastFile = b.total+1, append(b.lastKey[:0], sorted.Key...), record.File
	return b.writer.Add(sorted)
}

func (b *batcher) endBatch() {
	if len(b.sources) > 0 {
		b.sources[len(b.sources)-1].Fingerprint = fmt.Sprintf("%x", b.hash.Sum64())
	}
	b.hash.Reset()
	b.lastFile = ""
}

// RecordsAfter is Pieces for a batch of records of which the first few are done.
func (s *Source) RecordsAfter(ctx context.Context, done int) iter.Seq2[Piece, error] {
	return func(yield func(Piece, error) bool) {
		records, err := s.records()
		if err != nil {
			yield(Piece{File: s.Name}, &fs.PathError{Op: "read", Path: s.Name, Err: err})
			return
		}
		s.set.readRecords(ctx, records[done:], maxListedPass)(yield)
	}
}

func (s *Source) records() (records []Record, err error) {
	for stored, err := range s.set.listed.run.From(s.batch.firstKey) {
		if err != nil {
			return nil, err
		}
		if records = append(records, decodeRecord(stored)); len(records) == s.batch.size {
			break
		}
	}
	return records, nil
}

// inFileOrder sorts records in place, and keeps one for each place in a file.
func inFileOrder(records []Record) []Record {
	slices.SortFunc(records, func(a, b Record) int {
		if a.File != b.File {
			return strings.Compare(a.File, b.File)
		}
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(b.Length, a.Length), strings.Compare(a.URL, b.URL))
	})
	return slices.CompactFunc(records, func(a, b Record) bool { return a.Offset == b.Offset && a.File == b.File })
}
