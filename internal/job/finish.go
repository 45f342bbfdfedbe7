package job

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/pseudonym"
	"github.com/threadmill/threadmill/internal/output/table"
)

// finish is the report stage. It completes the tables, has the report written,
// and last of all writes the manifest that says so.
func (e *extraction) finish(ctx context.Context) error {
	e.meter.begin(Report, 0, 0)
	rows := map[string]int64{}
	for _, name := range table.Names() {
		rows[name] = 0
	}
	counts := map[string]int64{countInputs: int64(len(e.sources)), countInputsIgnored: int64(len(e.inputs.Ignored))}
	var err error
	if e.manifest.Parts, err = e.readReceipts(rows, counts); err != nil {
		return err
	}
	// Parts of an earlier extraction, which had another spill, must not be counted.
	current := map[string]bool{table.ManifestFile: true}
	for _, part := range e.manifest.Parts {
		current[part.Name] = true
	}
	stale := func(name string) bool { return !current[name] }
	if err := errors.Join(e.removeOwnFiles(stale), e.out.Sweep("")); err != nil {
		return err
	}
	e.manifest.Rows, e.manifest.Counts = rows, counts
	for _, step := range []struct {
		label string
		write func(*partSet) error
	}{
		{scanLabel, func(parts *partSet) error {
			defer e.warnOfAbsentSites(counts)
			return e.spills.Summarize(counts, func(row table.Error) error {
				if e.key != nil {
					return e.masked(parts.emit)(pseudonym.CleanError(row))
				}
				return e.masked(parts.emit)(&row)
			})
		}},
		{totalsLabel, func(parts *partSet) error {
			if err := e.report(ctx, parts); err != nil {
				return err
			}
			all := maps.Clone(rows)
			addCounts(all, parts.rows)
			return parts.beginEmpty(all)
		}},
	} {
		if err := e.writeParts(step.label, step.write); err != nil {
			return err
		}
	}
	if err := store.WriteFile(e.out, table.LoadSQLFile, table.LoadSQL(absolute(e.Out))); err != nil {
		return err
	}
	delete(counts, tallyOfRecords)
	slices.SortFunc(e.manifest.Parts, func(a, b table.Part) int { return strings.Compare(a.Name, b.Name) })
	maps.DeleteFunc(counts, func(_ string, n int64) bool { return n == 0 })
	e.manifest.Complete = counts[countFetchesFailed] == 0
	return e.writeManifest()
}

// readReceipts adds up the partitions, and returns their files.
func (e *extraction) readReceipts(rows, counts map[string]int64) (parts []table.Part, err error) {
	written, err := listSizes(e.out, "")
	if err != nil {
		return nil, err
	}
	for number := range e.partitions {
		r, err := e.readReceipt(number, written)
		if err != nil {
			return nil, err
		}
		if r == nil {
			return nil, fmt.Errorf("part %d of %d is not extracted: run every shard of --stage extract first, with the same inputs and options",
				number+1, e.partitions)
		}
		parts = append(parts, r.Parts...)
		addCounts(rows, r.Rows)
		addCounts(counts, r.Counts)
	}
	return parts, nil
}

// writeParts commits the parts that write begins, and counts their rows in the manifest.
func (j *job) writeParts(label string, write func(*partSet) error) error {
	parts := j.newPartSet(label)
	defer parts.abort()
	if err := write(parts); err != nil {
		return err
	}
	addCounts(j.manifest.Rows, parts.rows)
	err := parts.commit()
	j.manifest.Parts = append(j.manifest.Parts, parts.committed...)
	return err
}

// absolute returns a location as load.sql needs it: a URL, or a whole path with
// forward slashes.
func absolute(location string) string {
	if store.IsRemote(location) {
		return location
	}
	if whole, err := filepath.Abs(location); err == nil {
		location = whole
	}
	return filepath.ToSlash(location)
}
