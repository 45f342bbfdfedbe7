package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/explore/inspect"
	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/saved"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/text/urls"
)

const inspectHelp = `Inspect explains what "run" makes of one page: the gate's signals, the page's
type and why, its thread and board, the site's regexes and wrappers, its posts
or rows, and why any candidate for posts was rejected.

In an archive, --url names the page; without it, the first HTML page is taken.
The page's whole site is run, for its model, quality and warnings; --alone is
quicker. For a saved HTML page, --url says where it came from.`

type inspectFlags struct {
	spec              input.Spec
	url, models, save string
	alone             bool
}

func newInspectCommand() *cobra.Command {
	var f inspectFlags
	cmd := &cobra.Command{
		Use:   "inspect INPUT [--url URL]",
		Short: "Explain the result for one page",
		Long:  inspectHelp,
		Example: `  threadmill inspect saved.html --url https://example.org/forum/topic/12
  threadmill inspect crawl.warc.gz --url https://example.org/forum/ --save-model example.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.spec.Args, f.spec.Stdin = args, cmd.InOrStdin()
			if f.url != "" && urls.Site(f.url) == "" {
				return usageErrorf("--url must be absolute, such as https://example.org/topic/12; got %q", f.url)
			}
			if len(f.spec.Crawls) > 0 {
				if f.url == "" {
					return usageErrorf("--crawl needs --url")
				}
				sites, err := input.ParseSites([]string{f.url})
				if err != nil {
					return usageError{err}
				}
				f.spec.Sites = sites
			}
			if err := f.spec.Check(); err != nil {
				return usageError{err}
			}
			return f.run(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.url, "url", "", "the `URL` of the page")
	flags.BoolVar(&f.alone, "alone", false, "read the page as if the input held no other page of its site")
	flags.StringVar(&f.models, "models", "", "use the site models in `DIR`, or in one file, as run does")
	flags.StringVar(&f.save, "save-model", "", "write the site's model to a new `FILE`, to edit and give to --models")
	addInputFlags(cmd, &f.spec)
	return cmd
}

func (f *inspectFlags) run(cmd *cobra.Command) error {
	models, err := job.LoadModels(f.models)
	if err != nil {
		return err
	}
	f.spec.Network.Log = newLogger(cmd.ErrOrStderr())
	set, err := input.Resolve(cmd.Context(), f.spec)
	if err != nil {
		return err
	}
	defer set.Close()
	in := rereader{ctx: cmd.Context(), sources: set.Sources, log: cmd.ErrOrStderr(), reported: map[string]bool{}}
	isSaved := len(set.Sources) == 1 && set.Sources[0].Kind == input.Page
	if isSaved {
		in.savedAt = f.url
	}
	explanation, err := inspect.Explain(inspect.Request{
		Responses: in.responses, URL: saved.Original(f.url), Alone: f.alone, Models: models, Saved: isSaved,
		Run: func(site string, read func(string) error) error {
			return job.Preview(cmd.Context(), set, site, f.models, read)
		},
	})
	if err = errors.Join(err, cmd.Context().Err()); err != nil {
		return err
	}
	if err := explanation.Print(cmd.OutOrStdout()); err != nil {
		return err
	}
	if f.save != "" {
		if err := saveModels(f.save, explanation); err != nil {
			return fmt.Errorf("--save-model: %w", err)
		}
	}
	if len(in.reported) > 0 {
		return errPartial
	}
	return nil
}

// saveModels never replaces a file, which may hold a user's edits.
func saveModels(path string, e *inspect.Explanation) error {
	if len(e.Models) == 0 {
		return errors.New("no forum was found, so there is no model")
	}
	if e.Models[0].Site == "" {
		return errors.New("a model is for one site: say with --url where the page came from")
	}
	data, err := observe.FormatModels(e.Models)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// A rereader reads the same inputs several times, and reports each problem once.
type rereader struct {
	ctx      context.Context
	sources  []*input.Source
	log      io.Writer
	reported map[string]bool
	// savedAt is where the input came from, if it is one saved page.
	savedAt string
}

func (in *rereader) report(err error) {
	if !in.reported[err.Error()] {
		in.reported[err.Error()] = true
		fmt.Fprintln(in.log, "threadmill:", err)
	}
}

func (in *rereader) responses(yield func(*archive.Response) bool) {
	for _, source := range in.sources {
		switch {
		case source.Err != nil:
			in.report(source.Err)
		case source.Kind == input.Output:
			in.report(fmt.Errorf("%s: inspect reads pages and archives, not output folders", source.Name))
		case !in.readSource(source, yield):
			return
		}
	}
}

func (in *rereader) readSource(source *input.Source, yield func(*archive.Response) bool) (more bool) {
	for r, err := range source.Responses(in.ctx) {
		if err != nil {
			in.report(err)
			continue
		}
		if in.savedAt != "" {
			r.SetURL(in.savedAt)
		}
		if in.ctx.Err() != nil || !yield(r) {
			return false
		}
	}
	return true
}
