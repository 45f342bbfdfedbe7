package job

import (
	"math/bits"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/scan/input"
)

const (
	scanDir     = "scan"
	spillSuffix = ".spill"
	// failedSuffix names the marker of a unit in which a read failed. Its
	// spill is extracted like any other, but the next run scans it again.
	failedSuffix = ".failed"
	// begunSuffix names the marker of a unit whose spill has only its first records.
	begunSuffix = ".begun"
	// workFormat keeps apart the work files of builds that share a version.
	workFormat = 3

	// wantedUnits is how many units a job is cut into, within the bounds
	// below. It is not the number of workers, as a job must resume with any.
	wantedUnits = 256
	// minUnitBytes keeps the cost of finding a unit's first record, and of
	// committing its spill, at about a hundredth of reading it.
	minUnitBytes = 8 << 20
	// maxUnitBytes is the most work that a crash loses for each worker.
	maxUnitBytes = 2 << 30
	// assumedRemoteBytes stands for an unknown size. It is that of a Common Crawl file.
	assumedRemoteBytes = 1 << 30
	maxFilesInUnit     = 1000
)

// A unit is what one worker scans into one spill file: a remote source, a
// stretch of a large local file, or several small ones.
type unit struct {
	name   string
	pieces []piece
	bytes  int64

	// The rest is what an earlier run left: its spill, and the markers.
	earlier             store.Entry
	failedBefore, begun bool
}

// A piece is the bytes [start, end) of a source.
type piece struct {
	source     *input.Source
	start, end int64
}

// planUnits depends only on the sources and the options, so that every shard and
// every later run has the same plan.
func (j *job) planUnits() []unit {
	var total int64
	for _, source := range j.sources {
		total += sizeOf(source)
	}
	// A power of two leaves most units as they were when one file changes.
	size := min(max(int64(1)<<bits.Len64(uint64(total/wantedUnits)), minUnitBytes), maxUnitBytes)

	var units []unit
	batch := -1 // the unit that takes small files
	for _, source := range j.sources {
		whole := piece{source, 0, sizeOf(source)}
		switch {
		case source.Remote || source.Kind == input.Records || source.Err != nil:
			units = append(units, unit{pieces: []piece{whole}, bytes: whole.end})
		case whole.end < minUnitBytes/4:
			if batch < 0 || units[batch].bytes >= minUnitBytes/4 || len(units[batch].pieces) == maxFilesInUnit {
				units, batch = append(units, unit{}), len(units)
			}
			units[batch].pieces = append(units[batch].pieces, whole)
			units[batch].bytes += whole.end
		default:
			n := max(whole.end/size, 1)
			for i := range n {
				p := piece{source, whole.end / n * i, whole.end / n * (i + 1)}
				if i == n-1 {
					p.end = whole.end
				}
				units = append(units, unit{pieces: []piece{p}, bytes: p.end - p.start})
			}
		}
	}
	settings := digest(workFormat, j.manifest.Threadmill, j.manifest.Options)
	for i := range units {
		units[i].name = scanDir + "/" + units[i].digest(settings)
	}
	return units
}

func sizeOf(source *input.Source) int64 {
	switch {
	case source.Err != nil:
		return 0
	case source.Size == input.UnknownSize:
		return assumedRemoteBytes
	}
	return source.Size
}

func (u *unit) digest(settings string) string {
	values := []any{settings}
	for _, p := range u.pieces {
		values = append(values, p.source.Name, p.source.Fingerprint, p.source.Err != nil, p.start, p.end)
	}
	return digest(values...)
}

// listSizes returns the size of each file under dir, by name.
func listSizes(folder store.Folder, dir string) (map[string]int64, error) {
	files, err := folder.List(dir)
	sizes := make(map[string]int64, len(files))
	for _, file := range files {
		sizes[file.Name] = file.Size
	}
	return sizes, err
}
