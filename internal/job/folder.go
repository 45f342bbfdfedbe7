package job

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/report"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/version"
)

func newManifest(arguments []string, options map[string]string) *table.Manifest {
	return &table.Manifest{FormatVersion: table.FormatVersion, Threadmill: version.String(), Arguments: arguments, Options: options}
}

// readManifest returns nil if the folder has none.
func readManifest(folder store.Folder) (*table.Manifest, error) {
	data, err := store.ReadFile(folder, table.ManifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	manifest, err := table.ParseManifest(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder.Location(table.ManifestFile), err)
	}
	return manifest, nil
}

func (j *job) writeManifest() error {
	data, err := j.manifest.Encode()
	if err != nil {
		return err
	}
	return store.WriteFile(j.out, table.ManifestFile, data)
}

// inspectOutput returns the output folder's manifest, if it has one, or says
// why the job may not use the folder. It changes nothing.
func (j *job) inspectOutput() (*table.Manifest, error) {
	previous, err := readManifest(j.out)
	if previous == nil && err == nil {
		var files []store.Entry
		if files, err = j.out.List(""); err != nil {
			return nil, err
		}
		// Another shard may have claimed the folder since.
		if previous, err = readManifest(j.out); previous == nil && err == nil {
			return nil, j.checkUnclaimed(files)
		}
	}
	if err != nil {
		return nil, err
	}
	if why := j.differenceFrom(previous); why != "" && !j.Overwrite && !readNothing(previous) {
		return nil, j.refusal("holds a run with " + why)
	}
	return previous, nil
}

func (j *job) checkUnclaimed(files []store.Entry) error {
	// Parts show that the folder is an output that has lost its manifest.
	wasOurs := slices.ContainsFunc(files, func(f store.Entry) bool { return isOwnPart(f.Name) })
	var others []string
	for _, file := range files {
		location := j.out.Location(file.Name)
		if strings.HasPrefix(file.Name, defaultWorkDir+"/") || j.Work != "" && isInside(location, j.Work) {
			continue
		}
		if isTablePart(file.Name) && !isOwnFile(file.Name) {
			return fmt.Errorf("%s is not Threadmill's, but would be read as part of a table: choose another --out", location)
		}
		if isOwnFile(file.Name) && !wasOurs {
			return fmt.Errorf("%s is not Threadmill's, but would be replaced: choose another --out", location)
		}
		others = append(others, file.Name)
	}
	if len(others) == 0 || j.Overwrite {
		return nil
	}
	return j.refusal("holds other files (" + someOf(others) + ")")
}

func (j *job) refusal(why string) error {
	return fmt.Errorf("%s %s: choose another --out, or add --overwrite, which removes only Threadmill's own files", j.Out, why)
}

// differenceFrom says how an earlier command differs from this one, if it does.
func (j *job) differenceFrom(previous *table.Manifest) string {
	if !slices.Equal(previous.Arguments, j.manifest.Arguments) {
		return "other inputs (" + someOf(previous.Arguments) + ")"
	}
	all := maps.Clone(j.manifest.Options)
	maps.Copy(all, previous.Options)
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if previous.Options[name] != j.manifest.Options[name] {
			flags = append(flags, "--"+name)
		}
	}
	if len(flags) > 0 {
		return "other options (" + strings.Join(flags, ", ") + ")"
	}
	return ""
}

// readNothing reports whether a run failed on all its input. Its folder holds
// nothing to protect, and the next command is most likely the correction.
func readNothing(m *table.Manifest) bool {
	return m.Rows[table.Errors.Name] > 0 && m.Counts[countResponses] == 0
}

// claimOutput makes the output folder this job's, unless it is finished already.
func (j *job) claimOutput(previous *table.Manifest) (finished *table.Manifest, err error) {
	same := previous != nil && j.differenceFrom(previous) == ""
	if same && previous.Complete && !j.Overwrite {
		upToDate, err := j.isUpToDate(previous)
		if err == nil && upToDate {
			upToDate, err = j.isWhole(previous)
		}
		if upToDate || err != nil {
			return previous, err
		}
	}
	if err := j.checkReadable(); err != nil {
		return nil, err
	}
	if j.Stage == AllStages {
		if err := errors.Join(j.out.Sweep(""), j.work.Sweep("")); err != nil {
			return nil, err
		}
	}
	resumed := same && !previous.Complete
	if resumed && previous.Rows == nil {
		return nil, nil
	}
	// From here on the folder says that it is unfinished, whenever the job dies.
	if err := j.writeManifest(); err != nil || resumed || j.Shard.Count > 1 {
		return nil, err
	}
	return nil, j.removeOwnFiles(func(name string) bool { return name != table.ManifestFile })
}

// isWhole says whether a finished folder still has its parts, each of its size.
func (j *job) isWhole(m *table.Manifest) (bool, error) {
	sizes, err := listSizes(j.out, "")
	if err != nil {
		return false, err
	}
	bad := m.CheckSizes("", sizes)
	if len(m.Parts) == 0 && !store.IsRemote(j.Out) {
		_, bad = table.Open(j.Out)
	}
	if bad != nil && (j.Stage != AllStages || j.checkReadable() != nil) {
		return false, fmt.Errorf("%s: %w", j.Out, bad)
	} else if bad != nil {
		j.Log.Warn(fmt.Sprintf("running again, as %s is not whole: %v", j.Out, bad))
	}
	return bad == nil, nil
}

// isUpToDate compares the input files with those of a finished run. A changed
// file redoes the job, but another set of files is another run.
func (j *job) isUpToDate(previous *table.Manifest) (bool, error) {
	if sameFiles(previous.Inputs, j.manifest.Inputs) {
		return true, nil
	}
	before, wasUnreadable := map[string]table.Input{}, false
	for _, in := range previous.Inputs {
		before[in.Name], wasUnreadable = in, wasUnreadable || in.Unreadable
	}
	var changed, added, unreadable []string
	for _, in := range j.manifest.Inputs {
		old, known := before[in.Name]
		delete(before, in.Name)
		switch {
		case in == old:
		case in.Unreadable:
			unreadable = append(unreadable, in.Name)
		case known || wasUnreadable:
			changed = append(changed, in.Name)
		default:
			added = append(added, in.Name)
		}
	}
	maps.DeleteFunc(before, func(_ string, in table.Input) bool { return in.Unreadable })
	switch {
	case len(added) > 0:
		return false, j.refusal("holds a run with other inputs (it lacks " + someOf(added) + ")")
	case len(unreadable) > 0 && len(changed) > 0:
		return false, j.refusal("holds a run over files that can no longer be read (" + someOf(unreadable) + ")")
	case len(unreadable) > 0:
		j.Log.Warn("cannot check whether these inputs have changed: " + someOf(unreadable))
	case len(before) > 0:
		return false, j.refusal("holds a run with other inputs (it also has " + someOf(slices.Sorted(maps.Keys(before))) + ")")
	case len(changed) > 0:
		j.Log.Warn("running again, as inputs have changed: " + someOf(changed))
	}
	return len(changed) == 0, nil
}

// sameFiles ignores directories, which the same command spells otherwise when it
// is given from another one.
func sameFiles(a, b []table.Input) bool {
	balance := map[table.Input]int{}
	for sign, inputs := range map[int][]table.Input{1: a, -1: b} {
		for _, in := range inputs {
			if !store.IsRemote(in.Name) {
				in.Name = filepath.Base(in.Name)
			}
			if balance[in] += sign; balance[in] == 0 {
				delete(balance, in)
			}
		}
	}
	return len(balance) == 0
}

// removeOwnFiles removes those of Threadmill's files for which stale is true,
// and the search index.
func (j *job) removeOwnFiles(stale func(name string) bool) error {
	files, err := j.out.List("")
	if err != nil {
		return err
	}
	for _, file := range files {
		if isOwnFile(file.Name) && stale(file.Name) {
			if err := j.out.Remove(file.Name); err != nil {
				return err
			}
		}
	}
	if slices.ContainsFunc(files, func(f store.Entry) bool { return strings.HasPrefix(f.Name, table.IndexDir+"/") }) {
		return j.out.RemoveAll(table.IndexDir)
	}
	return nil
}

func isOwnFile(name string) bool {
	return isOwnPart(name) || report.IsPaperFile(name) ||
		slices.Contains([]string{table.ManifestFile, table.LoadSQLFile, table.ReportHTMLFile, table.ReportJSONFile}, name)
}

// isOwnPart is strict, since other tools also call their files part-something.
func isOwnPart(name string) bool {
	dir, base := path.Split(name)
	label, prefixed := strings.CutPrefix(base, partPrefix)
	switch {
	case isTablePart(name):
		label = strings.TrimSuffix(label, table.PartSuffix)
	case dir == table.KeptPagesDir+"/" && strings.HasSuffix(label, keptSuffix):
		label = strings.TrimSuffix(label, keptSuffix)
	default:
		return false
	}
	number, err := strconv.Atoi(label)
	return prefixed && (label == scanLabel || label == totalsLabel || err == nil && label == partitionLabel(number))
}

func isTablePart(name string) bool {
	return strings.HasSuffix(name, table.PartSuffix) && slices.Contains(table.Names(), path.Dir(name))
}

func sameLocation(a, b string) bool {
	if store.IsRemote(a) || store.IsRemote(b) {
		return strings.TrimRight(a, "/") == strings.TrimRight(b, "/")
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func isInside(file, dir string) bool {
	return strings.HasPrefix(absolute(file), strings.TrimRight(absolute(dir), "/")+"/")
}
