package extsort

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func randomRecords(n int) []Record {
	random := rand.New(rand.NewPCG(1, 2))
	records := make([]Record, n)
	for i := range records {
		// Keys repeat, and some keys and values are empty.
		key := fmt.Appendf(nil, "%x%s%x", random.IntN(n/20+1), make([]byte, random.IntN(3)*8), random.IntN(20))
		records[i] = Record{key[:random.IntN(len(key)+1)], bytes.Repeat([]byte{byte(i)}, random.IntN(100))}
	}
	return records
}

func sorted(records []Record) []Record { return slices.SortedFunc(slices.Values(records), compare) }

func expect(t *testing.T, got iter.Seq2[Record, error], want []Record) {
	t.Helper()
	i := 0
	for r, err := range got {
		if err != nil || i == len(want) || compare(r, want[i]) != 0 {
			t.Fatalf("record %d of %d is %q, %v", i, len(want), r, err)
		}
		i++
	}
	if i < len(want) {
		t.Fatalf("%d records of %d", i, len(want))
	}
}

func fill(tb testing.TB, s *Sorter, records []Record) {
	for _, r := range records {
		if err := s.Add(r.Key, r.Value); err != nil {
			tb.Fatal(err)
		}
	}
}

func TestAnyBudgetGivesTheSameOrder(t *testing.T) {
	records := randomRecords(5000)
	for budget, wantMerges := range map[int64]int{1 << 30: -1, 64 << 10: 0, 1: 2} {
		dir := t.TempDir()
		s := New(t.Context(), budget, dir)
		fill(t, s, records)
		merges := -1
		for _, run := range s.runs {
			merges = max(merges, run.merges)
		}
		if merges != wantMerges {
			t.Errorf("budget %d: runs were merged %d times, want %d", budget, merges, wantMerges)
		}
		expect(t, s.Sorted(), sorted(records))
		for _, key := range []string{"", "8", "80", "z"} {
			expect(t, s.From([]byte(key)), slices.DeleteFunc(sorted(records), func(r Record) bool { return string(r.Key) < key }))
		}
		s.Close()
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("budget %d left %v", budget, left)
		}
	}
}

type memoryFile struct {
	*bytes.Reader
	open *int
}

func (f memoryFile) Close() error { *f.open--; return nil }

func writeRun(t *testing.T, prefix string, blockSize int, records []Record) []byte {
	file := bytes.NewBufferString(prefix)
	w := NewRunWriter(file, blockSize)
	for _, r := range sorted(records) {
		if err := w.Add(r); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestManyRunsAreMergedFewAtATime(t *testing.T) {
	records := randomRecords(2000)
	s := New(t.Context(), 1<<20, t.TempDir())
	defer s.Close()
	open, mostOpen := 0, 0
	for some := range slices.Chunk(records, 10) {
		data := writeRun(t, "", ScanBlock, some)
		s.AddRun(func() (File, error) {
			open++
			mostOpen = max(mostOpen, open)
			return memoryFile{bytes.NewReader(data), &open}, nil
		})
	}
	expect(t, s.Sorted(), sorted(records))
	if open != 0 || mostOpen > maxFanIn {
		t.Errorf("%d files were open at once, and %d still are", mostOpen, open)
	}
}

func TestFromFindsTheFirstOfEqualKeys(t *testing.T) {
	all := sorted(randomRecords(400))
	run, err := OpenRun(memoryFile{Reader: bytes.NewReader(writeRun(t, "other content", 200, all))})
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"", "1", "10", "7", "7z", "f", "z"} {
		first, _ := slices.BinarySearchFunc(all, []byte(key), func(r Record, key []byte) int { return bytes.Compare(r.Key, key) })
		expect(t, run.From([]byte(key)), all[first:])
	}
}

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	data := writeRun(t, "", 200, randomRecords(30))
	read := func(data []byte) error {
		run, err := OpenRun(memoryFile{Reader: bytes.NewReader(data)})
		if err != nil {
			return err
		}
		for _, err = range run.From(nil) {
			continue
		}
		return err
	}
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 0x10
		if errFlip, errCut := read(flipped), read(data[:i]); !errors.Is(errFlip, ErrDamaged) || !errors.Is(errCut, ErrDamaged) {
			t.Fatalf("at byte %d of %d: flipped: %v; cut: %v", i, len(data), errFlip, errCut)
		}
	}
}

func TestCancellingEndsTheMerge(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := New(ctx, 1<<20, t.TempDir())
	defer s.Close()
	fill(t, s, randomRecords(100))
	var last error
	for _, last = range s.Sorted() {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("the last value is %v", last)
	}
}

// BenchmarkSort shows what the disk costs over sorting in memory.
func BenchmarkSort(b *testing.B) {
	records := randomRecords(200_000)
	for _, budget := range []int64{1 << 30, 1 << 20} {
		b.Run(fmt.Sprintf("MiB=%d", budget>>20), func(b *testing.B) {
			for b.Loop() {
				s := New(b.Context(), budget, b.TempDir())
				fill(b, s, records)
				for _, err := range s.Sorted() {
					if err != nil {
						b.Fatal(err)
					}
				}
				s.Close()
			}
		})
	}
}
