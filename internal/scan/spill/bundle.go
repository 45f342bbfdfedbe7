package spill

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/threadmill/threadmill/internal/disk/extsort"
)

// BundleSuffix ends the name of a bundle, which is several spills in one file:
//
//	summary    a run with their counts and errors
//	bucket...  laid out as a spill is, but with captures only; or nothing
//	footer     where each bucket starts and the last one ends, then a CRC-32
const BundleSuffix = ".bundle"

const footerSize = 8*(Buckets+1) + crc32.Size

type footer [Buckets + 1]int64

func (f *footer) summary() span             { return span{0, f[0]} }
func (f *footer) buckets(from, to int) span { return span{f[from], f[to]} }

func (f *footer) encode() (data []byte) {
	for _, offset := range f {
		data = binary.BigEndian.AppendUint64(data, uint64(offset))
	}
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func (f *file) readFooter() (*footer, error) {
	data := make([]byte, footerSize)
	if err := extsort.ReadFull(f, data, max(f.Size-footerSize, 0)); err != nil {
		return nil, f.named(err)
	}
	offsets, sum := data[:footerSize-crc32.Size], data[footerSize-crc32.Size:]
	if crc32.ChecksumIEEE(offsets) != binary.BigEndian.Uint32(sum) {
		return nil, f.named(fmt.Errorf("%w: its footer has a wrong checksum", extsort.ErrDamaged))
	}
	decoded := new(footer)
	_, err := binary.Decode(offsets, binary.BigEndian, decoded[:])
	return decoded, err
}

// Bundle makes the Writer's file, which must be empty, a bundle of a set of
// spills. It sorts within budget bytes of memory.
func (w *Writer) Bundle(ctx context.Context, spills *Set, budget int64, tempDir string) error {
	all, err := spills.Share(0, Buckets, tempDir)
	if err != nil {
		return err
	}
	defer all.Close()
	counts := map[string]int64{}
	if err := w.addSummary(all, counts); err != nil {
		return err
	}
	if err := w.Finish(counts); err != nil {
		return err
	}
	var starts footer
	begun := 0 // buckets
	begin := func(bucket int) (err error) {
		if bucket >= begun && begun > 0 {
			err = w.writeIndex()
		}
		for ; begun <= bucket; begun++ {
			starts[begun] = w.out.size
		}
		return err
	}
	if err := w.addCaptures(extsort.New(ctx, budget, tempDir), all, begin); err != nil {
		return err
	}
	if err := begin(Buckets); err != nil {
		return err
	}
	_, err = w.out.Write(starts.encode())
	return err
}

// Resume adds all that a set of spills has to the Writer and to counts.
func (w *Writer) Resume(ctx context.Context, spills *Set, counts map[string]int64, budget int64, tempDir string) error {
	all, err := spills.Share(0, Buckets, tempDir)
	if err != nil {
		return err
	}
	defer all.Close()
	if err := w.addSummary(all, counts); err != nil {
		return err
	}
	return w.addCaptures(extsort.New(ctx, budget, tempDir), all, func(int) error { return nil })
}

func (w *Writer) addSummary(all *Share, counts map[string]int64) error {
	for number, f := range all.set.files {
		if err := f.summarize(all.contents[number], counts, w.AddError); err != nil {
			return err
		}
	}
	return nil
}

// addCaptures copies the captures in order, and tells before which bucket each is in.
func (w *Writer) addCaptures(sorter *extsort.Sorter, all *Share, before func(bucket int) error) error {
	defer sorter.Close()
	if err := all.collect(sorter); err != nil {
		return err
	}
	var buf []byte
	for r, err := range sorter.Sorted() {
		var c Capture
		if err == nil {
			_, err = extsort.Decode(string(r.Value), &c, gatheredLayout)
		}
		if err == nil {
			err = before(bucketOf(r.Key))
		}
		if err == nil && c.Spilled() {
			err = all.Members(&buf, []*Capture{&c}, func(_ *Capture, member []byte) error { return w.add(r.Key, c, member) })
		} else if err == nil {
			err = w.add(r.Key, c, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
