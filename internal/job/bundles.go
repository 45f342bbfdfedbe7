package job

import (
	"context"
	"fmt"
	"math/bits"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/scan/spill"
)

const (
	// maxBundled is the most spills in a bundle, one for each bit of its mask.
	maxBundled = 64
	// maxBundleBytes bounds the local disk that making a bundle takes. It is
	// about twice what 64 files of Common Crawl spill.
	maxBundleBytes = 8 << 30
)

// A bundle holds the units numbered first + i*step, for each bit i of mask. Its
// name says so, and a listing is therefore all that it takes to know what is scanned.
type bundle struct {
	first, step int
	mask        uint64
}

const bundleFormat = "%d-%d-%x-"

func (b bundle) numbers() (numbers []int) {
	for i := range maxBundled {
		if b.mask>>i&1 == 1 {
			numbers = append(numbers, b.first+i*b.step)
		}
	}
	return numbers
}

// name is "" if the plan has no such units.
func (b bundle) name(units []unit) string {
	var names []string
	for _, number := range b.numbers() {
		if number < 0 || number >= len(units) {
			return ""
		}
		names = append(names, units[number].name)
	}
	return scanDir + "/" + fmt.Sprintf(bundleFormat, b.first, b.step, b.mask) + digest(names) + spill.BundleSuffix
}

// scanned is what the work folder has of a plan's units.
type scanned struct {
	files map[string]store.Entry // by name
	// holder has each unit's bundle or finished spill, or else the zero value.
	holder []store.Entry
}

func (s *scanned) has(name string) bool { return s.files[name].Size > 0 }

func (j *job) listScanned(units []unit) (*scanned, error) {
	entries, err := j.work.List(scanDir)
	if err != nil {
		return nil, err
	}
	s := &scanned{files: make(map[string]store.Entry, len(entries)), holder: make([]store.Entry, len(units))}
	for _, entry := range entries {
		if s.files[entry.Name] = entry; strings.HasSuffix(entry.Name, spill.BundleSuffix) {
			s.addBundle(entry, units)
		}
	}
	for number, u := range units {
		if s.holder[number].Size == 0 && !s.has(u.name+begunSuffix) {
			s.holder[number] = s.files[u.name+spillSuffix]
		}
	}
	return s, nil
}

// addBundle passes over one of another plan, and one that overlaps an earlier.
func (s *scanned) addBundle(entry store.Entry, units []unit) {
	var b bundle
	if _, err := fmt.Sscanf(path.Base(entry.Name), bundleFormat, &b.first, &b.step, &b.mask); err != nil || b.name(units) != entry.Name {
		return
	}
	for _, number := range b.numbers() {
		if s.holder[number].Size > 0 {
			return
		}
	}
	for _, number := range b.numbers() {
		s.holder[number] = entry
	}
}

// bundle merges the shard's spills, if other tasks are to read them or reading takes requests.
func (j *job) bundle(ctx context.Context, units []unit) error {
	if j.Stage != Scan && !store.IsRemote(j.work.Location("")) {
		return nil
	}
	found, err := j.listScanned(units)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(j.Workers, 2))
	for _, b := range found.planBundles(units, j.Shard) {
		if bits.OnesCount64(b.mask) > 1 || j.Shard.Count > 1 {
			group.Go(func() error { return j.writeBundle(ctx, b, units, found) })
		}
	}
	return group.Wait()
}

// planBundles leaves out the units that the next run is to scan again.
func (s *scanned) planBundles(units []unit, shard Shard) (bundles []bundle) {
	step, size := max(shard.Count, 1), int64(0)
	for number := shard.Index; number < len(units); number += step {
		u, held := units[number], s.holder[number]
		if held.Name != u.name+spillSuffix || s.has(u.name+failedSuffix) {
			continue
		}
		if len(bundles) == 0 || number >= bundles[len(bundles)-1].first+maxBundled*step || size+held.Size > maxBundleBytes {
			bundles, size = append(bundles, bundle{first: number, step: step}), 0
		}
		last := &bundles[len(bundles)-1]
		last.mask |= 1 << ((number - last.first) / step)
		size += held.Size
	}
	return bundles
}

func (j *job) writeBundle(ctx context.Context, b bundle, units []unit, found *scanned) error {
	var entries []store.Entry
	for _, number := range b.numbers() {
		entries = append(entries, found.holder[number])
	}
	file, err := j.work.Create(b.name(units))
	if err != nil {
		return err
	}
	defer file.Abort()
	index := extsort.New(ctx, j.Memory/16, j.tempDir)
	defer index.Close()
	spills := spill.NewSet(j.work, entries)
	err = spill.NewWriter(file, index).Bundle(ctx, spills, j.Memory/8, j.tempDir)
	if spills.Close(); err == nil {
		err = file.Commit()
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		err = j.work.Remove(entries[i].Name)
	}
	return err
}
