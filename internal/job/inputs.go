package job

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/input"
)

// resolveInputs lists the sources, and notes them in the manifest.
func (j *job) resolveInputs(ctx context.Context) (err error) {
	spec := j.Input
	spec.Scratch, spec.Memory, spec.TempDir = j.work, j.Memory/4, j.tempDir
	spec.Exclude = append(slices.Clone(spec.Exclude), j.Out, j.work.Location(""))
	if j.inputs = j.opened; j.inputs == nil {
		if j.inputs, err = j.resolve(ctx, spec); err != nil {
			return err
		}
	}
	if n := len(j.inputs.Ignored); n > 0 {
		j.Log.Info(fmt.Sprintf("ignoring files that are neither archives nor pages: %s", someOf(j.inputs.Ignored)))
	}
	for _, source := range j.inputs.Sources {
		if source.Kind != input.Output || source.Err != nil {
			j.sources = append(j.sources, source)
		} else if err := j.addKeptPages(ctx, source.Name); err != nil {
			return err
		}
	}
	kept := j.out.Location(table.KeptPagesDir)
	for _, s := range j.sources {
		if strings.HasPrefix(path.Base(filepath.ToSlash(s.Name)), partPrefix) && isInside(s.Name, kept) {
			return UsageError(fmt.Sprintf("%s is an input, but a run would replace it: write to a new folder", s.Name))
		}
		j.manifest.Inputs = append(j.manifest.Inputs,
			table.Input{Name: s.Name, Size: max(s.Size, 0), Version: s.Fingerprint, Unreadable: s.Err != nil})
	}
	j.manifest.Digest = digest(j.manifest.Threadmill, j.manifest.Options, j.manifest.Inputs)
	return nil
}

func (j *job) resolve(ctx context.Context, spec input.Spec) (*input.Set, error) {
	set, err := input.Resolve(ctx, spec)
	if err == nil {
		j.cleanups = append(j.cleanups, func() { set.Close() })
	}
	return set, err
}

// addKeptPages adds the WARC files in an earlier output folder to the sources.
func (j *job) addKeptPages(ctx context.Context, location string) error {
	if sameLocation(location, j.Out) {
		return UsageError(fmt.Sprintf("%s is both an input and --out: write to a new folder", location))
	}
	folder, err := store.Open(ctx, location)
	if err != nil {
		return err
	}
	manifest, err := readManifest(folder)
	switch {
	case err != nil:
		return err
	case manifest == nil || manifest.Rows == nil:
		return fmt.Errorf("%s is unfinished: repeat the command that made it", location)
	case manifest.Options["keep-pages"] == "":
		return fmt.Errorf("%s was made without --keep-pages, so it holds no pages to read again", location)
	}
	sizes, err := listSizes(folder, table.KeptPagesDir)
	if err != nil {
		return err
	}
	if err := manifest.CheckSizes(table.KeptPagesDir+"/", sizes); err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	if len(sizes) == 0 {
		return nil
	}
	spec := input.Spec{Network: j.Input.Network}
	for name := range sizes {
		spec.Args = append(spec.Args, folder.Location(name))
	}
	kept, err := j.resolve(ctx, spec)
	if err == nil {
		j.sources = append(j.sources, kept.Sources...)
	}
	return err
}

// checkReadable fails if no input can even be opened, as after a typing
// mistake. A failed fetch is not that: it is listed, and tried again.
func (j *job) checkReadable() error {
	var errs []error
	for _, source := range j.sources {
		if source.Err == nil || fetch.Failed(source.Err) {
			return nil
		}
		errs = append(errs, source.Err)
	}
	return errors.Join(errs...)
}

// warnOfAbsentSites names the chosen sites that gave no page, and takes the
// scan's tally of the others out of counts.
func (j *job) warnOfAbsentSites(counts map[string]int64) {
	var absent []string
	for _, site := range j.Input.Sites {
		if counts[tallyOfSite+site] == 0 {
			absent = append(absent, site)
		}
		delete(counts, tallyOfSite+site)
	}
	if len(absent) > 0 {
		j.Log.Warn("--site: the input holds no page of " + someOf(absent))
	}
}

// someOf lists the first few names for a message.
func someOf(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
