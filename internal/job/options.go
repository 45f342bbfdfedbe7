package job

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/scan/gate"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/tree"
)

const (
	// DefaultMemory is the budget of a job that names none. Beyond four workers
	// it grows with them, or their chunks would become too small to be worth a file.
	DefaultMemory   = 4 * memoryPerWorker
	memoryPerWorker = 64 << 20
	// minMemory is small enough to force any sort to disk in a test.
	minMemory = 64 << 10
)

// A Stage is a part of the job that can run alone.
type Stage string

// The stages, in order.
const (
	AllStages Stage = ""
	Scan      Stage = "scan"
	Extract   Stage = "extract"
	Report    Stage = "report"
)

// A Shard is one of Count equal shares of a stage. The zero value is all of it.
type Shard struct{ Index, Count int }

func (s Shard) has(unit int) bool { return s.Count == 0 || unit%s.Count == s.Index }

// Options describe a job. Only Out and Input are required.
type Options struct {
	// Out is the output folder, and Work the one for the spill: local paths or
	// s3:// URLs. Work is inside Out by default.
	Out, Work string
	// Input says what to read. Its Sites are the only ones kept, if it has any.
	Input input.Spec

	// Workers is the number of cores to use, all by default.
	Workers int
	// Memory is how many bytes the job's buffers may take.
	Memory int64

	// AllPages lists every HTML response in pages, on a forum or not.
	AllPages bool
	// KeepPages stores the forums' pages, so that the output can be an input.
	KeepPages bool
	// Pseudonymize is the file with the key under which user names are replaced.
	Pseudonymize string
	// Mask replaces e-mail addresses, phone numbers and public IP addresses.
	Mask bool
	// Models is a folder of model files, or one such file, to use in place of learning.
	Models string
	// Reference is what the results are scored against. With one, even an empty
	// one, every baseline is replayed.
	Reference *score.Reference
	// LearnPages is the budget of each replayed strategy; 0 leaves it its own.
	LearnPages int
	// Notice is shown at the top of the report.
	Notice string

	// Overwrite replaces another run's results in Out.
	Overwrite bool
	Stage     Stage
	Shard     Shard

	// Progress is called a few times a second, from one goroutine at a time.
	Progress func(Progress)
	// Log is told of damaged inputs and of what a resumed job skips.
	Log *slog.Logger

	// opened, if not nil, is what Input would resolve to. It stays the caller's.
	opened *input.Set

	// partitionBytes lets a benchmark have many partitions with little input.
	partitionBytes int64

	// Tests inject faults through these.
	wrapFolder func(store.Folder) store.Folder
	gate       func(url string, body []byte) bool
	learner    func([]*tree.Page) fit.Result
	pageReader func(*observe.Site, *tree.Page, *post.Result) observe.Observation
}

// A UsageError reports Options that make no sense.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Is makes all mistakes in the options match input.ErrUsage.
func (UsageError) Is(target error) bool { return target == input.ErrUsage }

// prepare checks the options and fills in the defaults.
func (o *Options) prepare() error {
	switch {
	case o.Out == "":
		return UsageError("name the output folder with --out")
	case o.Workers < 0:
		return UsageError("--workers must be at least 1")
	case o.LearnPages < 0:
		return UsageError("--learn-pages must be at least 1")
	case o.Memory != 0 && o.Memory < minMemory:
		return UsageError("--memory must be at least 64KiB: give it a unit, as in 512MiB")
	case !slices.Contains([]Stage{AllStages, Scan, Extract, Report}, o.Stage):
		return UsageError(fmt.Sprintf("--stage %s: the stages are scan, extract and report", o.Stage))
	case o.Pseudonymize != "" && o.Reference.HasTruth():
		return UsageError("--pseudonymize cannot go with --truth, as no author would match its label")
	case o.Pseudonymize != "" && o.KeepPages:
		return UsageError("--pseudonymize cannot go with --keep-pages, which stores the pages with every name in them")
	case o.Mask && o.Reference.HasTruth():
		return UsageError("--mask cannot go with --truth, as masked text would not match its label")
	case o.Mask && o.KeepPages:
		return UsageError("--mask cannot go with --keep-pages, which stores the pages with every address in them")
	case o.Shard.Count > 1 && o.Stage != Scan && o.Stage != Extract:
		return UsageError("--shard needs --stage scan or --stage extract")
	case o.Overwrite && (o.Shard.Count > 1 || o.Stage == Extract || o.Stage == Report):
		return UsageError("--overwrite would remove what other stages or shards wrote: empty the folder before the first starts")
	}
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	o.Memory = cmp.Or(o.Memory, max(DefaultMemory, int64(o.Workers)*memoryPerWorker))
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.Input.Network.Log = o.Log
	if o.gate == nil {
		o.gate = gate.Pass
	}
	if o.learner == nil {
		o.learner = fit.Study
	}
	if o.pageReader == nil {
		o.pageReader = (*observe.Site).Observe
	}
	sites, err := input.ParseSites(o.Input.Sites)
	if err != nil {
		return err
	}
	o.Input.Sites = sites
	return o.Input.Check()
}

// rowOptions returns the options that change rows, by the names of their flags.
// Those at their defaults are left out.
func (j *job) rowOptions() map[string]string {
	options := map[string]string{}
	if j.AllPages {
		options["all-pages"] = "true"
	}
	if j.KeepPages {
		options["keep-pages"] = "true"
	}
	if j.Mask {
		options["mask"] = "true"
	}
	if j.key != nil {
		options["pseudonymize"] = j.key.Fingerprint()
	}
	if len(j.Input.Sites) > 0 {
		options["site"] = strings.Join(j.Input.Sites, ",")
	}
	if len(j.models) > 0 {
		options["models"] = digest(j.models)
	}
	if j.Reference != nil {
		options["truth"] = j.Reference.Digest()
	}
	if j.LearnPages > 0 {
		options["learn-pages"] = fmt.Sprint(j.LearnPages)
	}
	return options
}

// digest names a list of plain values.
func digest(values ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(values); err != nil {
		panic(err) // only for a value that is not plain data
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}
