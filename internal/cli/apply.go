package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/examples"
	"github.com/threadmill/threadmill/internal/examples/render"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

const applyHelp = `Apply runs a wrapper that "learn" saved on HTML files and on the HTML pages in
archives, and prints its tuples. "_page" is a saved page's file name, or an
archived page's URL.

The formats html and chtml (Compact HTML) print the matched portions of the
pages, without scripts. In csv, a cell that could act as a formula starts with
an apostrophe.`

func newApplyCommand() *cobra.Command {
	var wrapperPath, format string
	var fields []string
	var spec input.Spec
	cmd := &cobra.Command{
		Use:   "apply --wrapper WRAPPER [--fields A,B] [--format FORMAT] INPUT...",
		Short: "Print the tuples that a wrapper finds",
		Long:  applyHelp,
		Example: `  threadmill apply --wrapper staff.json pages/
  threadmill apply --wrapper staff.json --fields email --format csv crawl.warc.gz`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if wrapperPath == "" {
				return usageErrorf("--wrapper is required")
			}
			spec.Args, spec.Stdin = args, cmd.InOrStdin()
			for i, host := range spec.Sites {
				if !strings.Contains(host, "://") {
					host = "http://" + host
				}
				spec.Sites[i] = urls.Site(host)
			}
			if err := spec.Check(); err != nil {
				return usageError{err}
			}
			wrapper, err := loadWrapper(wrapperPath)
			if err != nil {
				return err
			}
			out, err := render.NewWriter(cmd.OutOrStdout(), format, wrapper.Fields, fields)
			if err != nil {
				return usageError{err}
			}
			a := applier{wrapper: wrapper, sites: spec.Sites, out: out, log: cmd.ErrOrStderr()}
			return a.run(cmd.Context(), spec)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&wrapperPath, "wrapper", "", "the `WRAPPER` file that learn saved")
	flags.StringSliceVar(&fields, "fields", nil, "print only the fields `A,B`, in this order")
	flags.StringVar(&format, "format", "jsonl", "output `FORMAT`: "+render.Formats)
	flags.StringSliceVar(&spec.Sites, "site", nil, "read only the pages of this `HOST` (repeatable)")
	addInputFlags(cmd, &spec)
	return cmd
}

func loadWrapper(path string) (*examples.Wrapper, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	wrapper, err := examples.Unmarshal(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return wrapper, nil
}

// An applier runs a wrapper over inputs. One that is damaged is reported and
// stops nothing else.
type applier struct {
	wrapper                 *examples.Wrapper
	sites                   []string
	out                     *render.Writer
	log                     io.Writer
	pages, tuples, problems int
}

func (a *applier) run(ctx context.Context, spec input.Spec) error {
	if err := a.readInputs(ctx, spec); err != nil {
		return err
	}
	if err := a.out.Close(); err != nil {
		return err
	}
	switch {
	case a.problems > 0 && a.pages == 0:
		return errors.New("no page could be read")
	case a.tuples == 0:
		fmt.Fprintf(a.log, "The wrapper found no tuples. Pages read: %d.\n", a.pages)
	}
	if a.problems > 0 {
		return errPartial
	}
	return nil
}

func (a *applier) report(err error) {
	a.problems++
	fmt.Fprintln(a.log, "threadmill:", err)
}

func (a *applier) readInputs(ctx context.Context, spec input.Spec) error {
	set, err := input.Resolve(ctx, spec)
	if err != nil {
		return err
	}
	defer set.Close()
	// Files that are named one by one come in that order, as with cat.
	places := map[string]int{}
	for i, name := range spec.Args {
		places[filepath.Clean(name)] = i
	}
	sources := slices.SortedStableFunc(slices.Values(set.Sources), func(a, b *input.Source) int {
		return places[filepath.Clean(a.Name)] - places[filepath.Clean(b.Name)]
	})
	for _, source := range sources {
		if err := a.readSource(ctx, source); err != nil {
			return err
		}
	}
	return nil
}

// readKeptPages reads the archives in the output folder of a run.
func (a *applier) readKeptPages(ctx context.Context, location string) error {
	folder, err := store.Open(ctx, location)
	if err != nil {
		return err
	}
	files, err := folder.List(table.KeptPagesDir)
	if err != nil || len(files) == 0 {
		a.report(cmp.Or(err, fmt.Errorf("%s holds no pages; a run keeps them with --keep-pages", location)))
		return nil
	}
	var spec input.Spec
	for _, file := range files {
		spec.Args = append(spec.Args, folder.Location(file.Name))
	}
	return a.readInputs(ctx, spec)
}

// readSource returns only the errors that end the command.
func (a *applier) readSource(ctx context.Context, source *input.Source) error {
	if source.Err != nil {
		a.report(source.Err)
		return nil
	}
	if source.Kind == input.Output {
		return a.readKeptPages(ctx, source.Name)
	}
	for piece, err := range source.Pieces(ctx) {
		if err != nil {
			a.report(err)
			continue
		}
		for r, err := range archive.Responses(piece.File, piece) {
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case err != nil:
				a.report(err)
			case r.HTML && r.Status == http.StatusOK && (len(a.sites) == 0 || slices.Contains(a.sites, urls.Site(r.URL))):
				name := r.URL
				if source.Kind == input.Page {
					name = source.Name
				}
				if err := a.readPage(name, r); err != nil {
					return err
				}
			}
		}
	}
	return ctx.Err()
}

func (a *applier) readPage(name string, r *archive.Response) error {
	page := tree.ParsePage(r.URL, r.Text(), r.CapturedAt, r.Truncated)
	defer page.Release()
	if page.Tree.Cut() {
		a.report(fmt.Errorf("%s: the page passes the limits on depth or size, and only a part was read", name))
	}
	tuples := a.wrapper.Extract(page)
	a.pages, a.tuples = a.pages+1, a.tuples+len(tuples)
	return a.out.Write(name, page, tuples)
}
