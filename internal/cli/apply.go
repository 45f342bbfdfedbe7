package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/examples"
	"github.com/threadmill/threadmill/internal/examples/render"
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
			sites, err := input.ParseSites(spec.Sites)
			if err != nil {
				return usageError{err}
			}
			spec.Sites = sites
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
			a := applier{wrapper: wrapper, sites: sites, seen: map[string]bool{}, out: out}
			a.pageStream = pageStream{log: cmd.ErrOrStderr(), visit: a.readPage}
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

// An applier runs a wrapper over inputs.
type applier struct {
	pageStream
	wrapper       *examples.Wrapper
	sites         input.Sites
	seen          map[string]bool // those of sites that had a page
	out           *render.Writer
	pages, tuples int
}

func (a *applier) run(ctx context.Context, spec input.Spec) error {
	if err := a.readInputs(ctx, spec); err != nil {
		return err
	}
	if err := a.out.Close(); err != nil {
		return err
	}
	if absent := slices.DeleteFunc(slices.Clone(a.sites), func(site string) bool { return a.seen[site] }); len(absent) > 0 {
		newLogger(a.log).Warn("--site: the input holds no page of " + strings.Join(absent, ", "))
	}
	if a.tuples == 0 && (a.pages > 0 || a.problems == 0) {
		fmt.Fprintf(a.log, "The wrapper found no tuples. Pages read: %d.\n", a.pages)
	}
	return a.outcome(a.pages)
}

func (a *applier) readPage(source *input.Source, r *archive.Response) error {
	if site, chosen := a.sites.Find(urls.Site(r.URL)); chosen {
		a.seen[site] = true
	} else if len(a.sites) > 0 {
		return nil
	}
	name := r.URL
	if source.Kind == input.Page {
		name = source.Name
	}
	page := tree.ParsePage(r.URL, r.Text(), r.CapturedAt, r.Truncated)
	defer page.Release()
	if page.Tree.Cut() {
		a.report(fmt.Errorf("%s: the page passes the limits on depth or size, and only a part was read", name))
	}
	tuples := a.wrapper.Extract(page)
	a.pages, a.tuples = a.pages+1, a.tuples+len(tuples)
	return a.out.Write(name, page, tuples)
}
