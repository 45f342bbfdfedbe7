package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/input"
)

// A pageStream reads the HTML pages of some inputs once, in order. An input that
// is damaged is reported and stops nothing else.
type pageStream struct {
	log io.Writer
	// visit takes each page that was served with success. Its error ends the command.
	visit    func(*input.Source, *archive.Response) error
	problems int
}

func (s *pageStream) report(err error) {
	s.problems++
	fmt.Fprintln(s.log, "threadmill:", inert(err.Error()))
}

// outcome is the command's error, given the number of pages that it has read.
func (s *pageStream) outcome(pages int) error {
	switch {
	case s.problems == 0:
		return nil
	case pages == 0:
		return errors.New("no page could be read")
	}
	return errPartial
}

// openInputs keeps files that are named one by one in that order, as cat does.
func openInputs(ctx context.Context, spec input.Spec) (*input.Set, error) {
	spec.OnePass = true
	set, err := input.Resolve(ctx, spec)
	if errors.Is(err, input.ErrUsage) {
		return nil, usageError{err}
	} else if err != nil {
		return nil, err
	}
	places := map[string]int{}
	for i, name := range spec.Args {
		places[filepath.Clean(name)] = i
	}
	slices.SortStableFunc(set.Sources, func(a, b *input.Source) int {
		return places[filepath.Clean(a.Name)] - places[filepath.Clean(b.Name)]
	})
	return set, nil
}

func (s *pageStream) readInputs(ctx context.Context, spec input.Spec) error {
	spec.Network.Log = newLogger(s.log)
	set, err := openInputs(ctx, spec)
	if err != nil {
		return err
	}
	defer set.Close()
	return s.readSources(ctx, set.Sources)
}

func (s *pageStream) readSources(ctx context.Context, sources []*input.Source) error {
	for _, source := range sources {
		if err := s.readSource(ctx, source); err != nil {
			return err
		}
	}
	return nil
}

// readKeptPages reads the archives in the output folder of a run.
func (s *pageStream) readKeptPages(ctx context.Context, location string) error {
	folder, err := store.Open(ctx, location)
	if err != nil {
		return err
	}
	files, err := folder.List(table.KeptPagesDir)
	if err != nil || len(files) == 0 {
		s.report(cmp.Or(err, fmt.Errorf("%s holds no pages; a run keeps them with --keep-pages", location)))
		return nil
	}
	var spec input.Spec
	for _, file := range files {
		spec.Args = append(spec.Args, folder.Location(file.Name))
	}
	return s.readInputs(ctx, spec)
}

// readSource returns only the errors that end the command.
func (s *pageStream) readSource(ctx context.Context, source *input.Source) error {
	if source.Kind == input.Output && source.Err == nil {
		return s.readKeptPages(ctx, source.Name)
	}
	for r, err := range source.Responses(ctx) {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			s.report(err)
		case r.HTML && r.Status/100 == 2:
			if err := s.visit(source, r); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
