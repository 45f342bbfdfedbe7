package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/scan/spill"
)

// scan writes a spill file for each of the shard's units that lacks one.
func (j *job) scan(ctx context.Context, units []unit) error {
	found, err := j.listScanned(units)
	if err != nil {
		return err
	}
	var todo []unit
	var resumed, total int64
	for i, u := range units {
		if !j.Shard.has(i) {
			continue
		}
		u.failedBefore, u.begun = found.has(u.name+failedSuffix), found.has(u.name+begunSuffix)
		u.earlier = found.files[u.name+spillSuffix]
		if total += u.bytes; found.holder[i].Size > 0 && !u.failedBefore {
			resumed += u.bytes
		} else {
			todo = append(todo, u)
		}
	}
	if resumed > 0 {
		j.Log.Info(fmt.Sprintf("resuming: %d%% of the input is scanned already", 100*resumed/total))
	}
	j.meter.begin(Scan, resumed, total)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(j.concurrency())
	for _, u := range todo {
		group.Go(func() error { return j.scanUnit(groupCtx, u) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return j.bundle(ctx, units)
}

// concurrency is how many pieces of work are under way at once. It exceeds the
// cores, which would otherwise idle while a worker waits for the disk or network.
func (j *job) concurrency() int {
	n := j.Workers + min(j.Workers/2, 1)
	if slices.ContainsFunc(j.sources, func(s *input.Source) bool { return s.Remote }) {
		return max(n, cmp.Or(j.Input.Network.Connections, fetch.DefaultConnections))
	}
	return n
}

func (j *job) scanBudget() int64 { return j.Memory / 4 / int64(j.concurrency()) }

func (j *job) scanUnit(ctx context.Context, u unit) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	file, err := j.work.Create(u.name + spillSuffix)
	if err != nil {
		return err
	}
	defer file.Abort()
	index := extsort.New(context.WithoutCancel(ctx), j.scanBudget(), j.tempDir) // keepBegun needs it after a cancellation
	defer index.Close()
	s := &scanner{job: j, ctx: ctx, spill: spill.NewWriter(file, index), counts: map[string]int64{}}
	if err := s.resume(u); err != nil {
		return err
	}
	before := s.counts[tallyOfRecords]
	for _, p := range u.pieces {
		if err := s.scanPiece(p); err != nil {
			if stopped := errors.Is(err, fetch.ErrBlocked) || errors.Is(err, context.Canceled); stopped && s.counts[tallyOfRecords] > before {
				s.keepBegun(file, u)
			}
			return err
		}
	}
	if err := s.spill.Finish(s.counts); err != nil {
		return err
	}
	if u.bytes == assumedRemoteBytes {
		j.meter.total.Add(s.read - u.bytes)
	} else {
		j.meter.done.Add(u.bytes - s.read)
	}
	return j.commitUnit(file, u, s.counts[countFetchesFailed] > 0)
}

func (s *scanner) resume(u unit) error {
	if !u.begun || u.earlier.Size == 0 {
		return nil
	}
	earlier := spill.NewSet(s.work, []store.Entry{u.earlier})
	defer earlier.Close()
	return s.spill.Resume(s.ctx, earlier, s.counts, s.scanBudget(), s.tempDir)
}

// keepBegun commits the records that a stopped unit has fetched, for the next
// run to go on from. If that fails, they are only fetched again.
func (s *scanner) keepBegun(file store.Writer, u unit) {
	if s.counts[countFetchesFailed] > 0 {
		return
	}
	err := store.WriteFile(s.work, u.name+begunSuffix, []byte("more records are to be fetched\n"))
	if err == nil {
		err = s.spill.Finish(s.counts)
	}
	if err == nil {
		err = file.Commit()
	}
	if err != nil {
		s.Log.Debug("the records fetched so far are not kept", "error", err)
	}
}

// commitUnit sees to it that a spill with a failed read is never without its marker.
func (j *job) commitUnit(file store.Writer, u unit, failed bool) error {
	if failed {
		if err := store.WriteFile(j.work, u.name+failedSuffix, []byte("a read failed\n")); err != nil {
			return err
		}
	}
	err := file.Commit()
	if err == nil && u.begun {
		err = j.work.Remove(u.name + begunSuffix)
	}
	if err == nil && u.failedBefore && !failed {
		err = j.work.Remove(u.name + failedSuffix)
	}
	return err
}
