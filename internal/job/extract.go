package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/scan/spill"
)

const (
	extractDir = "extract"
	// partitionBytes is how much spill goes into one partition, and so into one
	// part of each table. It is a few seconds' work for a core.
	partitionBytes = 64 << 20
	// workersPerPartition is how many workers one partition keeps busy, given
	// that only one at a time can write its rows.
	workersPerPartition = 3
)

// maxMemoBytes holds the few hundred pages within which a page's copies mostly stand.
const maxMemoBytes = 16 << 20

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
	memo  *post.Memo
}

// A receipt is written when a partition's parts are, and commits them.
type receipt struct {
	Parts  []table.Part     `json:"parts"`
	Rows   map[string]int64 `json:"rows"`
	Counts map[string]int64 `json:"counts"`
}

func (j *job) planExtraction(units []unit) (*extraction, error) {
	found, err := j.listScanned(units)
	if err != nil {
		return nil, err
	}
	var files []store.Entry
	var total, missing int64
	sizes := map[string]int64{}
	for _, file := range found.holder {
		if file.Size == 0 {
			missing++
		} else if sizes[file.Name] == 0 {
			files, sizes[file.Name], total = append(files, file), file.Size, total+file.Size
		}
	}
	if missing > 0 {
		return nil, fmt.Errorf("%d of the scan's %d units are missing from %s: run every shard of --stage scan first, with the same inputs and options",
			missing, len(units), j.work.Location(""))
	}
	e := &extraction{
		memo: post.NewMemo(min(j.Memory/16, maxMemoBytes)),
		job:  j, spills: spill.NewSet(j.work, files), dir: extractDir + "/" + digest(j.manifest.Digest, sizes),
		partitions: int(min(total/cmp.Or(j.partitionBytes, partitionBytes)+1, spill.Buckets)),
		workers:    make(chan *loader, j.concurrency()), window: semaphore.NewWeighted(j.Memory / 4),
	}
	e.lanes = min(max(j.Workers/workersPerPartition, 2), j.Workers, e.partitions)
	for range cap(e.workers) {
		e.workers <- &loader{inputs: j.inputs}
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
		group.Go(func() error {
			err := e.extractPartition(ctx, number)
			if errors.Is(err, extsort.ErrDamaged) { // in a chunk or a temporary file: a spill has an error of its own
				e.Log.Warn(fmt.Sprintf("%v; reading the pages of part %d again", err, number+1))
				if err = e.work.RemoveAll(e.chunkDirOf(number)); err == nil {
					err = e.extractPartition(ctx, number)
				}
			}
			return err
		})
	}
	return group.Wait()
}

func (e *extraction) chunkDirOf(number int) string { return e.dir + "/" + partitionLabel(number) }

func (e *extraction) receiptName(number int) string { return e.chunkDirOf(number) + ".json" }

// readReceipt returns nil unless the partition has a receipt, and the output
// folder the files that it lists.
func (e *extraction) readReceipt(number int, written map[string]int64) (*receipt, error) {
	data, found, err := store.ReadSealed(e.work, e.receiptName(number))
	if !found {
		return nil, err
	}
	r := new(receipt)
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("%s: %w", e.work.Location(e.receiptName(number)), err)
	}
	for _, part := range r.Parts {
		if written[part.Name] != part.Size {
			return nil, nil
		}
	}
	return r, nil
}

// A partition is a range of site hashes. Its sites are read in parallel, and
// take turns to write their rows in order.
type partition struct {
	*extraction
	share    *spill.Share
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
	share, err := e.spills.Share(number*spill.Buckets/e.partitions, (number+1)*spill.Buckets/e.partitions, e.tempDir)
	if err != nil {
		return err
	}
	defer share.Close()
	p := &partition{
		extraction: e, share: share, chunkDir: e.chunkDirOf(number),
		parts: e.newPartSet(partitionLabel(number)), counts: map[string]int64{},
	}
	defer p.parts.abort()
	if err := p.extractSites(ctx); err != nil {
		return err
	}
	if err := p.parts.commit(); err != nil {
		return err
	}
	if failed := p.fetchesFailed.Load(); failed > 0 {
		p.counts[countFetchesFailed] = failed
	}
	e.meter.errors.Add(p.parts.rows[table.Errors.Name])
	data, err := json.Marshal(receipt{p.parts.committed, p.parts.rows, p.counts})
	if err != nil {
		return err
	}
	if err := store.WriteSealed(e.work, e.receiptName(number), data); err != nil {
		return err
	}
	return e.work.RemoveAll(p.chunkDir)
}

func (p *partition) extractSites(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	dismissed := map[string]int64{}
	group.Go(func() error {
		turn := make(chan struct{})
		close(turn)
		for captures, err := range p.share.Gather(ctx, p.Memory/8/int64(p.lanes), p.tempDir) {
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
func (p *partition) withWorker(ctx context.Context, f func(*loader) error) error {
	select {
	case l := <-p.workers:
		defer func() { p.workers <- l }()
		l.spills = p.share
		return f(l)
	case <-ctx.Done():
		return ctx.Err()
	}
}
