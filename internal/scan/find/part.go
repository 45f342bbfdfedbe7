package find

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/version"
)

// A part is the work file with what was chosen from one index: a run of the
// records under their numbers, and then the counts under countsKey.
type part struct {
	work   store.Folder
	name   string
	source *input.Source
}

const countsKey = "\xff"

func newPart(work store.Folder, source *input.Source, n narrowing) part {
	identity := fmt.Sprintf("%q %q %q %q", version.String(), source.Name, source.Fingerprint, n)
	return part{work, fmt.Sprintf("%016x", xxhash.Sum64String(identity)), source}
}

func recordLayout(c *extsort.Codec, r *Record) {
	extsort.String(c, &r.URL)
	extsort.String(c, &r.File)
	extsort.Int(c, &r.Offset)
	extsort.Int(c, &r.Length)
}

// isDone reads all of the part, so that a damaged one is made again.
func (p part) isDone() (bool, error) {
	_, err := p.read(func(Record) error { return nil })
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, extsort.ErrDamaged) {
		return false, nil
	}
	return err == nil, err
}

func (p part) read(visit func(Record) error) (counts Counts, err error) {
	file, err := p.work.Open(p.name)
	if err != nil {
		return counts, err
	}
	defer file.Close()
	run, err := extsort.OpenRun(file)
	if err != nil {
		return counts, err
	}
	for entry, err := range run.From(nil) {
		if err != nil {
			return counts, err
		}
		if string(entry.Key) == countsKey {
			return counts, json.Unmarshal(entry.Value, &counts)
		}
		var r Record
		if _, err := extsort.Decode(string(entry.Value), &r, recordLayout); err != nil {
			return counts, err
		}
		if err := visit(r); err != nil {
			return counts, err
		}
	}
	return counts, extsort.ErrDamaged
}

// A workError is a failure to write the part, which is no fault of the index.
type workError struct{ error }

func (e workError) Unwrap() error { return e.error }

func asWorkError(err error) error {
	if err == nil {
		return nil
	}
	return workError{err}
}

func (p part) write(ctx context.Context, n narrowing) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library trusts the sizes that a file states
			err = fmt.Errorf("damaged Parquet file: %v", cause)
		}
	}()
	sparse, err := p.source.OpenSparse(ctx, "")
	if err != nil {
		return err
	}
	defer sparse.Close()
	s := search{narrowing: n}
	if s.index, err = openIndex(sparse, n); err != nil {
		return err
	}
	file, err := p.work.Create(p.name)
	if err != nil {
		return workError{err}
	}
	defer file.Abort()
	run := extsort.NewRunWriter(file, extsort.ScanBlock)
	var entry extsort.Record
	err = s.run(ctx, func(r *Record) error {
		entry.Key = binary.BigEndian.AppendUint64(entry.Key[:0], uint64(s.ChosenPages))
		entry.Value = extsort.Append(entry.Value[:0], r, recordLayout)
		return asWorkError(run.Add(entry))
	})
	if err != nil {
		return err
	}
	counts, err := json.Marshal(s.Counts)
	if err = errors.Join(err, run.Add(extsort.Record{Key: []byte(countsKey), Value: counts}), run.Close()); err != nil {
		return workError{err}
	}
	return asWorkError(file.Commit())
}
