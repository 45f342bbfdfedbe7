package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/explore/export"
	"github.com/threadmill/threadmill/internal/saved"
	"github.com/threadmill/threadmill/internal/scan/input"
	"github.com/threadmill/threadmill/internal/site/onepage"
	"github.com/threadmill/threadmill/internal/text/urls"
)

const extractHelp = `Extract prints the posts of each page as JSON Lines, with the columns of the
posts table. INPUT is an HTML file, an archive, a folder of them, or - for
standard input. It streams, and writes no files.

Each page is read by itself, so "position" counts within the page, and a post
that two pages show is printed twice. "run" learns from all of a site's pages,
and joins them into threads.

For a saved page, --url says where it came from, which ids and links depend on.
In an archive, it picks the captures of that page.`

func newExtractCommand() *cobra.Command {
	var url string
	cmd := &cobra.Command{
		Use:   "extract [--url URL] INPUT...",
		Short: "Print the posts of single pages as JSON Lines",
		Long:  extractHelp,
		Example: `  threadmill extract --url https://example.org/forum/topic/12 saved.html
  curl -sL "$url" | threadmill extract --url "$url" - | jq -r .text
  threadmill extract crawl.warc.gz pages/ > posts.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageErrorf("no input: name an HTML file, an archive or a folder, or - for standard input")
			}
			if cmd.Flags().Changed("url") && urls.Site(url) == "" {
				return usageErrorf("--url must be absolute, such as https://example.org/topic/12; got %q", url)
			}
			e := &extractor{url: url, out: cmd.OutOrStdout()}
			e.pageStream = pageStream{log: cmd.ErrOrStderr(), visit: e.readPage}
			spec := input.Spec{Args: args, Stdin: cmd.InOrStdin()}
			spec.Network.Log = newLogger(e.log)
			return e.run(cmd.Context(), spec)
		},
	}
	cmd.Flags().StringVar(&url, "url", "", "the `URL` of the page")
	return cmd
}

// An extractor prints the posts of each page before it reads the next.
type extractor struct {
	pageStream
	url          string
	out          io.Writer
	pages, posts int
	// unplaced says that a page of unknown address gave no posts.
	unplaced bool
}

func (e *extractor) run(ctx context.Context, spec input.Spec) error {
	set, err := openInputs(ctx, spec)
	if err != nil {
		return err
	}
	defer set.Close()
	pages := 0
	for _, source := range set.Sources {
		if source.Kind == input.Page {
			pages++
		}
	}
	if e.url != "" && pages > 1 {
		return usageErrorf("--url is the address of one page, but the input has %d saved pages", pages)
	}
	if err := e.readSources(ctx, set.Sources); err != nil {
		return err
	}
	switch {
	case e.pages > 0 && e.posts == 0:
		fmt.Fprintf(e.log, "Found no posts on %s. \"threadmill inspect\" says why.\n", counted(int64(e.pages), "page"))
	case e.pages > 0 || e.problems > 0:
	case e.url != "":
		return fmt.Errorf("the input holds no HTML page for %s", e.url)
	default:
		fmt.Fprintln(e.log, "The input holds no HTML pages.")
	}
	if e.unplaced {
		fmt.Fprintln(e.log, "A page that gave no posts does not state its address, which helps to recognize a thread. Say where it came from with --url.")
	}
	return e.outcome(e.pages)
}

func (e *extractor) readPage(source *input.Source, r *archive.Response) error {
	switch {
	case e.url == "":
	case source.Kind == input.Page:
		r.SetURL(e.url)
	case urls.Key(r.URL) != urls.Key(saved.Original(e.url)):
		return nil
	}
	rows, err := onepage.Rows(r)
	if err != nil {
		e.report(&archive.RecordError{File: r.File, Offset: r.Offset, URL: r.URL, Err: err})
	}
	e.pages, e.posts = e.pages+1, e.posts+len(rows)
	e.unplaced = e.unplaced || len(rows) == 0 && urls.Site(r.URL) == ""
	return export.JSONLines(e.out, rows)
}
