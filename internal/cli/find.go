package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/find"
	"github.com/threadmill/threadmill/internal/scan/input"
)

const findHelp = `Find reads a crawl's URL index, and writes the list of the pages that are likely
to be discussions, for "threadmill run". It fetches no page.

An INDEX is a Parquet file with the columns url, warc_filename, warc_record_offset
and warc_record_length, or a directory, a glob, an http(s):// or s3:// URL, or a
list of such files.

Repeating a command resumes it.

Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but the list lacks the pages
of an index file or of rows that could not be read; 130 interrupted.`

const findExamples = `  threadmill find --out records.parquet --crawl CC-MAIN-2024-22 --lang de
  threadmill run --out forums records.parquet`

func newFindCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "find --out FILE (--crawl ID | INDEX...)",
		Short:   "List a crawl's likely discussion pages from its URL index",
		Long:    findHelp,
		Example: findExamples,
		Args:    cobra.ArbitraryArgs,
	}
	var o find.Options
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&o.Out, "out", "", "write the list, as Parquet, to this `FILE` or s3:// URL")
	f.StringSliceVar(&o.Input.Crawls, "crawl", nil, "read the index of the Common Crawl crawl with this `ID`, such as CC-MAIN-2024-22 (repeatable)")
	f.StringSliceVar(&o.Languages, "lang", nil, "keep only pages whose main language has this `CODE`, such as de or deu (repeatable)")
	f.StringSliceVar(&o.Sites, "site", nil, "keep only this `HOST`, or those listed in @FILE (repeatable)")
	f.StringSliceVar(&o.Domains, "domain", nil, "keep only the hosts under this `NAME`, such as example.org or de, or under those in @FILE (repeatable)")
	f.Var((*positiveFlag)(&o.Input.MaxFiles), "max-files", "read only the first `N` index files of each crawl or list")
	f.Var((*positiveFlag)(&o.Workers), "workers", "read `N` index files at a time (default one for each core)")
	addNetworkFlags(cmd, &o.Input)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case o.Out == "":
			return usageErrorf("--out is needed: the file to write the list to")
		case o.Out == "-":
			return usageErrorf("--out needs a file: the list cannot go to standard output")
		case f.Changed("lang") && len(o.Languages) == 0:
			return usageErrorf("--lang needs a language code")
		}
		if o.Sites, err = hostsOf(cmd, "site", o.Sites); err != nil {
			return err
		}
		if o.Domains, err = hostsOf(cmd, "domain", o.Domains); err != nil {
			return err
		}
		o.Input.Args, o.Input.Stdin = args, cmd.InOrStdin()
		return runFind(cmd, o)
	}
	return cmd
}

func runFind(cmd *cobra.Command, o find.Options) error {
	display := newDisplay(cmd.ErrOrStderr())
	o.Log = newLogger(display)
	o.Progress = func(done, total int) {
		display.show(job.Progress{Stage: "find", Done: int64(done), Total: int64(total)}, func(time.Duration) string {
			return fmt.Sprintf("%d of %s", done, counted(int64(total), "index file"))
		})
	}
	result, err := find.Run(cmd.Context(), o)
	display.close()
	if errors.Is(err, input.ErrUsage) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	printFound(cmd.OutOrStdout(), o, result)
	if result.Failed > 0 || result.BadRows > 0 {
		return errPartial
	}
	return nil
}

func printFound(w io.Writer, o find.Options, r *find.Result) {
	percent := func(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
	fmt.Fprintf(w, "Chose %s of %s (%.2f%%), ", humanize.Comma(r.ChosenPages), counted(r.Pages, "page"), percent(r.ChosenPages, r.Pages))
	if chosen := humanize.IBytes(uint64(r.ChosenBytes)); r.PagesUnread > 0 {
		fmt.Fprintf(w, "%s. The rows of %s were not read, as they are other hosts'.\n", chosen, counted(r.PagesUnread, "page"))
	} else {
		fmt.Fprintf(w, "%s of %s (%.2f%%).\n", chosen, humanize.IBytes(uint64(r.Bytes)), percent(r.ChosenBytes, r.Bytes))
	}
	if r.Resumed > 0 {
		fmt.Fprintf(w, "An earlier run had read %d of %s.\n", r.Resumed, counted(int64(r.Files), "index file"))
	}
	if r.Failed > 0 {
		fmt.Fprintf(w, "The list is not whole: %d of %s could not be read. The same command tries only those again.\n", r.Failed, counted(int64(r.Files), "index file"))
	}
	if r.ChosenPages > 0 {
		base := ""
		if o.Input.BaseURL != "" { // the list's file names are relative to it
			base = "--base-url " + shellQuote(fetch.Redact(o.Input.BaseURL)) + " "
		}
		fmt.Fprintf(w, "Next: threadmill run --out DIR %s%s\n", base, shellQuote(o.Out))
	}
}
