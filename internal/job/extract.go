package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/bits"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/spill"
)

const (
	extractDir = "extract"
	// partitionBytes is how much spill goes into one partition, and so into one
	// part of each table. It is a few seconds' work for a core.
	partitionBytes = 64 << 20
	// maxPartitions bounds the reads of a whole crawl, where each partition
	// opens every spill file.
	maxPartitions = 1024
	// workersPerPartition is how many workers one partition keeps busy, given
	// that only one at a time can write its rows.
	workersPerPartition = 3
)

// An extraction turns the spill into tables, a partition at a time.
type extraction struct {
	*job
	spills *spill.Set
	// dir holds the work that is valid for this very spill.
	dir        string
	partitions int

	// workers has a loader for each piece of work that may run.
	workers chan *loader
	// window bounds the memory of the sites between being gathered and written.
	window *semaphore.Weighted
	// lanes is how many partitions run at once.
	lanes int
}

// A receipt is written when a partition's parts are, and commits them.
type receipt struct {
	Files  map[string]int64 `json:"files"` // the size of each, by name
	Rows   map[string]int64 `json:"rows"`
	Counts map[string]int64 `json:"counts"`
}

func (j *job) planExtraction(units []unit) (*extraction, error) {
	existing, err := listSizes(j.work, scanDir)
	if err != nil {
		return nil, err
	}
	var names []string
	var sizes []int64
	var total int64
	for _, u := range units {
		if size := existing[u.name+spillSuffix]; size > 0 {
			names, sizes, total = append(names, u.name+spillSuffix), append(sizes, size), total+size
		}
	}
	if len(names) < len(units) {
		return nil, fmt.Errorf("%d of the scan's %d units are missing from %s: run every shard of --stage scan first, with the same inputs and options",
			len(units)-len(names), len(units), j.work.Location(""))
	}
	e := &extraction{
		job: j, spills: spill.NewSet(j.work, names), dir: extractDir + "/" + digest(j.manifest.Digest, names, sizes),
		partitions: int(min(total/partitionBytes+1, maxPartitions)),
		workers:    make(chan *loader, j.concurrency()), window: semaphore.NewWeighted(j.Memory / 4),
	}
	e.lanes = min(max(j.Workers/workersPerPartition, 2), j.Workers, e.partitions)
	for range cap(e.workers) {
		e.workers <- &loader{spills: e.spills, inputs: j.inputs}
	}
	return e, nil
}

// run extracts each of the shard's partitions that has no receipt.
func (e *extraction) run(ctx context.Context) error {
	written, err := listSizes(e.out, "")
	if err != nil {
		return err
	}
	var todo []int
	var mine int64
	for number := range e.partitions {
		if !e.Shard.has(number) {
			continue
		}
		mine++
		r, err := e.readReceipt(number, written)
		if err != nil {
			return err
		}
		if r == nil || r.Counts[countFetchesFailed] > 0 {
			todo = append(todo, number)
		}
	}
	if len(todo) == 0 {
		return nil
	}
	// The total is not worth opening every spill file in each of a cluster's tasks.
	counts := map[string]int64{}
	if e.Progress != nil && e.Shard.Count <= 1 {
		if err := e.spills.Summarize(counts, func(table.Error) error { return nil }); err != nil {
			return err
		}
	}
	share := func(partitions int64) int64 { return counts[countPages] * partitions / int64(e.partitions) }
	e.meter.begin(Extract, share(mine-int64(len(todo))), share(mine))

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.lanes)
	for _, number := range todo {
		group.Go(func() error { return e.extractPartition(ctx, number) })
	}
	return group.Wait()
}

func (e *extraction) receiptName(number int) string {
	return e.dir + "/" + partitionLabel(number) + ".json"
}

// readReceipt returns nil unless the partition has a receipt, and the output
// folder the files that it lists.
func (e *extraction) readReceipt(number int, written map[string]int64) (*receipt, error) {
	data, err := store.ReadFile(e.work, e.receiptName(number))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := new(receipt)
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("%s: %w", e.work.Location(e.receiptName(number)), err)
	}
	for name, size := range r.Files {
		if written[name] != size {
			return nil, nil
		}
	}
	return r, nil
}

// A partition is a range of site hashes. Its sites are read in parallel, and
// take turns to write their rows in order.
type partition struct {
	*extraction
	chunkDir string
	// parts and counts belong to the site whose turn it is.
	parts  *partSet
	counts map[string]int64

	fetchesFailed atomic.Int64
}

func (e *extraction) extractPartition(ctx context.Context, number int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p := &partition{
		extraction: e, chunkDir: e.dir + "/" + partitionLabel(number),
		parts: e.newPartSet(partitionLabel(number)), counts: map[string]int64{},
	}
	defer p.parts.abort()
	first, last := hashRange(number, e.partitions)
	if err := p.extractSites(ctx, first, last); err != nil {
		return err
	}
	if err := p.parts.commit(); err != nil {
		return err
	}
	if failed := p.fetchesFailed.Load(); failed > 0 {
		p.counts[countFetchesFailed] = failed
	}
	e.meter.errors.Add(p.parts.rows[table.Errors.Name])
	data, err := json.Marshal(receipt{p.parts.sizes, p.parts.rows, p.counts})
	if err != nil {
		return err
	}
	if err := store.WriteFile(e.work, e.receiptName(number), data); err != nil {
		return err
	}
	return e.work.RemoveAll(p.chunkDir)
}

// hashRange returns the first and last site hash of one of n equal partitions.
func hashRange(number, n int) (first, last uint64) {
	first, _ = bits.Div64(uint64(number), 0, uint64(n))
	if number == n-1 {
		return first, math.MaxUint64
	}
	next, _ := bits.Div64(uint64(number+1), 0, uint64(n))
	return first, next - 1
}

func (p *partition) extractSites(ctx context.Context, first, last uint64) error {
	group, ctx := errgroup.WithContext(ctx)
	dismissed := map[string]int64{}
	group.Go(func() error {
		turn := make(chan struct{})
		close(turn)
		for captures, err := range p.spills.Gather(ctx, first, last, p.Memory/8/int64(p.lanes), p.tempDir) {
			if err != nil {
				return err
			}
			dismissed[countSites]++
			s := p.newSite(captures)
			if !s.mayBeForum() {
				dismissed[countPagesDismissed] += captures.Pages
				if !p.AllPages {
					p.meter.done.Add(captures.Pages)
					captures.Close()
					continue
				}
			}
			weight := min(s.memoryHeld(), p.Memory/4)
			if err := p.window.Acquire(ctx, weight); err != nil {
				captures.Close()
				return err
			}
			mine, next := turn, make(chan struct{})
			turn = next
			group.Go(func() error {
				defer p.window.Release(weight)
				return s.run(ctx, mine, next)
			})
		}
		return nil
	})
	err := group.Wait()
	addCounts(p.counts, dismissed)
	return err
}

// withWorker runs f once a worker is free.
func (e *extraction) withWorker(ctx context.Context, f func(*loader) error) error {
	select {
	case l := <-e.workers:
		defer func() { e.workers <- l }()
		return f(l)
	case <-ctx.Done():
		return ctx.Err()
	}
}
