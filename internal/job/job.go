// Package job runs the pipeline from archives to tables, in three stages.
//
// The scan reads the inputs in units, and spills a row for each response along
// with the pages that pass the gate. The extraction takes a range of site
// hashes at a time: for each site it learns models from a sample, reads every
// page into facts, and merges the sorted facts into rows. The report stage sums
// up the tables and marks the folder complete.
//
// Every piece of work is named by a digest of what it depends on, and appears
// whole or not at all. A job resumes by skipping the pieces that exist, and
// shards of a stage need nothing but a shared work folder.
package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/pseudonym"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/scan/spill"
)

const (
	// defaultWorkDir is inside the output folder.
	defaultWorkDir = ".work"
	runLock        = "run"
)

// A Result says what a job did.
type Result struct {
	// Manifest is that of the output folder. It has no rows or counts after a
	// scan or extract stage.
	Manifest *table.Manifest
	// AlreadyDone says that the folder was finished before the job began.
	AlreadyDone bool
	// Errors is the number of rows in the errors table. After a scan or extract
	// stage, it is the number that this job added.
	Errors int64
}

type job struct {
	Options
	out, work store.Folder
	// tempDir is where sorts overflow: the work folder, if that is local.
	tempDir string

	models   map[string][]forum.Model // by site
	key      *pseudonym.Key           // nil unless names are to be replaced
	inputs   *input.Set
	sources  []*input.Source
	manifest *table.Manifest
	meter    meter

	cleanups []func()
}

// Run runs or resumes a job. Damaged input is no error: it is counted in the
// Result and listed in the errors table.
func Run(ctx context.Context, options Options) (*Result, error) {
	if err := options.prepare(); err != nil {
		return nil, err
	}
	j := &job{Options: options}
	defer j.cleanUp()
	finished, err := j.begin(ctx)
	if err != nil {
		return nil, err
	}
	if finished != nil {
		return &Result{Manifest: finished, AlreadyDone: true, Errors: finished.Rows[table.Errors.Name]}, j.removeWork()
	}
	if err := j.runStages(ctx); err != nil {
		return nil, err
	}
	if j.writesReport() {
		return &Result{Manifest: j.manifest, Errors: j.manifest.Rows[table.Errors.Name]}, j.removeWork()
	}
	return &Result{Manifest: j.manifest, Errors: j.meter.errors.Load()}, nil
}

func (j *job) runs(stage Stage) bool { return j.Stage == AllStages || j.Stage == stage }

func (j *job) writesReport() bool { return j.runs(Report) }

func (j *job) runStages(ctx context.Context) error {
	defer j.meter.watch(j.Progress)()
	units, redone := j.planUnits(), map[string]bool{}
	for {
		err := j.runOver(ctx, units)
		damage, damaged := errors.AsType[*spill.DamageError](err)
		if !damaged || redone[damage.Name] {
			return err
		}
		if err := j.work.Remove(damage.Name); err != nil {
			return err
		}
		if !j.runs(Scan) {
			return fmt.Errorf("%w; it is now removed, so repeat --stage scan and the stages after it", damage)
		}
		j.Log.Warn(damage.Error() + "; scanning its inputs again")
		redone[damage.Name] = true
		j.meter.errors.Store(0)
	}
}

func (j *job) runOver(ctx context.Context, units []unit) error {
	if j.runs(Scan) {
		if err := j.scan(ctx, units); err != nil || j.Stage == Scan {
			return err
		}
	}
	e, err := j.planExtraction(units)
	if err != nil {
		return err
	}
	defer e.spills.Close()
	if j.runs(Extract) {
		if err := e.run(ctx); err != nil || j.Stage == Extract {
			return err
		}
	}
	return e.finish(ctx)
}

// begin opens and locks the folders, finds the inputs, and claims the output
// folder. It returns the folder's manifest if there is nothing left to do.
func (j *job) begin(ctx context.Context) (finished *table.Manifest, err error) {
	if j.models, err = LoadModels(j.Models); err != nil {
		return nil, err
	}
	if j.Pseudonymize != "" {
		if j.key, err = pseudonym.ReadKey(j.Pseudonymize); err != nil {
			return nil, UsageError("--pseudonymize: " + err.Error())
		}
	}
	j.manifest = newManifest(j.Input.Identity(), j.rowOptions())
	if j.out, err = j.open(ctx, j.Out); err != nil {
		return nil, err
	}
	if j.writesReport() {
		if err := j.lock(j.out, runLock); err != nil {
			return nil, err
		}
	}
	previous, err := j.inspectOutput()
	if err != nil {
		return nil, err
	}
	if err := j.openWork(ctx); err != nil {
		return nil, err
	}
	if err := j.resolveInputs(ctx); err != nil {
		return nil, err
	}
	return j.claimOutput(previous)
}

func (j *job) open(ctx context.Context, location string) (store.Folder, error) {
	if !store.IsRemote(location) {
		if info, err := os.Stat(location); errors.Is(err, fs.ErrNotExist) {
			j.removeIfEmpty(location)
		} else if err == nil && !info.IsDir() {
			return nil, fmt.Errorf("%s is a file, not a folder", location)
		}
	}
	folder, err := store.Open(ctx, location)
	if err == nil && j.wrapFolder != nil {
		folder = j.wrapFolder(folder)
	}
	return folder, err
}

// removeIfEmpty arranges that a job leaves no empty folder of its own making.
// A shard leaves them, as another may be about to write there.
func (j *job) removeIfEmpty(dir string) {
	if j.Shard.Count <= 1 {
		j.cleanups = append(j.cleanups, func() { os.Remove(dir) })
	}
}

// openWork gives the job a folder of its own under --work, which other jobs and
// other files may share.
func (j *job) openWork(ctx context.Context) (err error) {
	location := j.out.Location(defaultWorkDir)
	if j.Work != "" {
		if _, err := j.open(ctx, j.Work); err != nil {
			return err
		}
		location = strings.TrimRight(j.Work, "/") + "/threadmill-" + digest(j.manifest.Arguments, j.manifest.Options)
	}
	if j.work, err = j.open(ctx, location); err != nil {
		return err
	}
	if !store.IsRemote(location) {
		j.tempDir = location
	}
	switch {
	case !j.writesReport():
		return j.lock(j.work, fmt.Sprintf("%s-%d-of-%d", j.Stage, j.Shard.Index, max(j.Shard.Count, 1)))
	case j.Work != "":
		return j.lock(j.work, runLock)
	case j.tempDir != "":
		return os.MkdirAll(j.tempDir, 0o777)
	}
	return nil
}

func (j *job) lock(folder store.Folder, name string) error {
	unlock, err := folder.Lock(name)
	if errors.Is(err, store.ErrLocked) {
		return fmt.Errorf("%w, which holds its lock: wait for that run to end, or stop it", err)
	}
	if err == nil {
		j.cleanups = append(j.cleanups, unlock)
	}
	return err
}

// removeWork keeps the work of a folder that is not complete, for the next run.
func (j *job) removeWork() error {
	if !j.writesReport() || j.manifest.Rows != nil && !j.manifest.Complete {
		return nil
	}
	if j.opened == nil {
		j.inputs.Close()
	}
	// On Windows a held lock keeps its folder, which then goes with the cleanups.
	for _, dir := range []string{scanDir, extractDir} {
		if err := j.work.RemoveAll(dir); err != nil {
			return err
		}
	}
	if err := errors.Join(j.work.RemoveAll(""), j.out.RemoveAll(defaultWorkDir)); err != nil {
		j.Log.Debug("the work folder is left behind, without its files", "error", err)
	}
	return nil
}

func (j *job) cleanUp() {
	for i := len(j.cleanups) - 1; i >= 0; i-- {
		j.cleanups[i]()
	}
}
