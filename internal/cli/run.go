package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/scan/input"
)

const runHelp = `Run finds the forums in web archives and writes their posts, threads, boards,
pages and links to DIR as Parquet tables, with a report.

An INPUT is a file, a directory, a glob, "-" for standard input, an http(s):// or
s3:// URL, a list of paths or of records, a saved HTML page, or an output folder
that was made with --keep-pages.

Repeating a command resumes it, even after a crash.

Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some input was damaged
or skipped (see the errors table and --allow-errors); 130 interrupted.`

const runExamples = `  threadmill run --out out crawl.warc.gz
  threadmill run --out out --crawl CC-MAIN-2024-22 --max-files 10
  threadmill run --out v2 --keep-pages v1 next-month/`

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run --out DIR [flags] INPUT...",
		Short:   "Extract the forums in web archives into Parquet tables",
		Long:    runHelp,
		Example: runExamples,
		Args:    cobra.ArbitraryArgs,
	}
	flags := addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := flags.options(cmd, args)
		if err != nil {
			return err
		}
		return runJob(cmd, options)
	}
	return cmd
}

const allowErrorsFlag = "allow-errors"

// runFlags are the flags of every command that runs the job on the user's inputs.
type runFlags struct {
	job.Options
	sites []string
}

func addRunFlags(cmd *cobra.Command) *runFlags {
	r := new(runFlags)
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&r.Out, "out", "", "write the tables to this `DIR` or s3:// URL")
	f.BoolVar(&r.Overwrite, "overwrite", false, "replace another run's results in DIR; other files there are left alone")
	f.IntVar(&r.Workers, "workers", 0, "use `N` cores (default all)")
	f.Var((*sizeFlag)(&r.Memory), "memory", "buffer at most this `SIZE`, and sort on disk beyond it (default 64MiB a worker, and at least 256MiB)")
	f.StringVar(&r.Work, "work", "", "keep the spill in this `DIR` or s3:// URL until the end (default inside --out)")
	f.BoolVar(&r.AllPages, "all-pages", false, "list every HTML response in pages, not only those on forum sites")
	f.BoolVar(&r.KeepPages, "keep-pages", false, "store the forums' pages in DIR, so that a later run can add to them")
	f.StringVar(&r.Pseudonymize, "pseudonymize", "", "replace user names by hashes keyed with the secret in `KEYFILE`, and drop profiles")
	f.BoolVar(&r.Mask, "mask", false, "replace e-mail addresses, phone numbers and public IP addresses in what users wrote")
	f.StringSliceVar(&r.sites, "site", nil, "keep only this `HOST`, or those listed in @FILE, and examine all its pages (repeatable)")
	f.StringVar(&r.Models, "models", "", "use the site models in this `DIR` in place of learning them")
	f.StringVar((*string)(&r.Stage), "stage", "", "run only this `STAGE` against a shared --work: scan, extract or report")
	f.Var((*shardFlag)(&r.Shard), "shard", "run only share `I/N` of the stage, counting from 0")
	f.Bool(allowErrorsFlag, false, "exit with 0 in place of 3, for a scheduler that takes any other status for a failure")
	addInputFlags(cmd, &r.Input)
	return r
}

func (r *runFlags) options(cmd *cobra.Command, inputs []string) (job.Options, error) {
	options := r.Options
	options.Input.Args, options.Input.Stdin = inputs, cmd.InOrStdin()
	if cmd.Flags().Changed("workers") && r.Workers < 1 {
		return options, usageErrorf("--workers must be at least 1")
	}
	// An unset shell variable must not quietly give a folder full of names.
	if cmd.Flags().Changed("pseudonymize") && r.Pseudonymize == "" {
		return options, usageErrorf("--pseudonymize needs the name of a key file")
	}
	var err error
	options.Input.Sites, err = hostsOf(cmd, "site", r.sites)
	return options, err
}

// runJob runs a job with progress and a closing summary.
func runJob(cmd *cobra.Command, options job.Options) error {
	defer tuneRuntime(options)()
	start := time.Now()
	display := newDisplay(cmd.ErrOrStderr())
	options.Progress, options.Log = display.update, newLogger(display)
	result, err := job.Run(cmd.Context(), options)
	display.close()
	switch {
	case errors.Is(err, input.ErrUsage):
		return usageError{err}
	case err != nil && cmd.Context().Err() != nil:
		fmt.Fprintln(cmd.ErrOrStderr(), "The same command resumes the run.")
		return err
	case err != nil:
		return err
	}
	printSummary(cmd.OutOrStdout(), options, result, time.Since(start))
	if allowed, _ := cmd.Flags().GetBool(allowErrorsFlag); result.Errors > 0 && !allowed { // a command without the flag allows none
		return errPartial
	}
	return nil
}

// tuneRuntime fits the process to the job, unless the environment has its own wishes.
func tuneRuntime(options job.Options) (restore func()) {
	cores := runtime.GOMAXPROCS(0)
	if options.Workers > 0 && options.Workers < cores {
		runtime.GOMAXPROCS(options.Workers)
	}
	// The live heap is often a few megabytes, while every page leaves garbage.
	// Memory that is never touched spaces the collections out. More than a few
	// megabytes costs as much in page faults, from the larger heap, as it saves.
	// It comes in pieces, as the runtime clears all of one that overlaps used memory.
	var ballast [][]byte
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		for range min(cmp.Or(options.Memory, job.DefaultMemory), job.DefaultMemory) / 32 >> 20 {
			ballast = append(ballast, make([]byte, 1<<20))
		}
	}
	return func() {
		runtime.KeepAlive(ballast)
		if runtime.GOMAXPROCS(0) != cores {
			runtime.GOMAXPROCS(cores)
		}
	}
}
