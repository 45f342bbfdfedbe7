// Package threadmill finds the forums in web archives and writes their posts,
// threads and boards as Parquet tables. It is the threadmill command's job, for
// Go programs. docs/tables.md describes the output.
package threadmill

import (
	"context"
	"log/slog"

	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/scan/input"
)

// Options describe a run. Out is required, and so is Inputs or Crawls.
type Options struct {
	// Out is the output folder: a local path or an s3:// URL.
	Out string
	// Inputs are files, directories, globs, http(s):// or s3:// URLs, lists of
	// paths or records, and output folders that were made with KeepPages.
	Inputs []string
	// Crawls are Common Crawl ids, such as CC-MAIN-2024-22. Segments and
	// MaxFiles narrow them, and path lists too.
	Crawls, Segments []string
	MaxFiles         int
	// BaseURL is what the names in lists resolve against; Common Crawl's by default.
	BaseURL string
	// Sites, if there are any, are the only hosts that are kept.
	Sites []string

	// Models is a folder of site models to use in place of learning them.
	Models string
	// AllPages lists every HTML response in the pages table, on a forum or not.
	AllPages bool
	// KeepPages stores the forums' pages in Out, so that a later run can add to them.
	KeepPages bool
	// Mask replaces e-mail addresses, phone numbers and public IP addresses in what users wrote.
	Mask bool
	// Overwrite replaces another run's results in Out, which is otherwise refused.
	Overwrite bool

	// Work holds the spill until the run ends; by default it is inside Out.
	Work string
	// Workers is the number of cores to use; all by default.
	Workers int
	// Memory is how many bytes the run may buffer; by default 64 MiB a worker,
	// and at least 256 MiB.
	Memory int64
	// Log, if set, is told of damaged input, retries and resumption.
	Log *slog.Logger
}

// A Summary says what an output folder holds.
type Summary struct {
	// Rows is the size of each table, by name. Rows["errors"] counts the pieces
	// of input that were damaged or skipped.
	Rows map[string]int64
	// Counts names everything that was read, kept or dropped.
	Counts map[string]int64
	// Complete is false if a download failed. The same call then tries it again.
	Complete bool
	// AlreadyDone says that the folder was finished before the call.
	AlreadyDone bool
}

// Run extracts the forums in the inputs. Damaged input is no error: it costs
// only itself, and is listed in the errors table. After an error, a cancelled
// ctx or a crash, the same call resumes the run.
func Run(ctx context.Context, options Options) (Summary, error) {
	return run(ctx, options.forJob())
}

func run(ctx context.Context, options job.Options) (Summary, error) {
	result, err := job.Run(ctx, options)
	if err != nil {
		return Summary{}, err
	}
	m := result.Manifest
	return Summary{Rows: m.Rows, Counts: m.Counts, Complete: m.Complete, AlreadyDone: result.AlreadyDone}, nil
}

func (o Options) forJob() job.Options {
	return job.Options{
		Out: o.Out, Work: o.Work, Workers: o.Workers, Memory: o.Memory, Log: o.Log,
		Models: o.Models, AllPages: o.AllPages, KeepPages: o.KeepPages, Mask: o.Mask, Overwrite: o.Overwrite,
		Input: input.Spec{
			Args: o.Inputs, Crawls: o.Crawls, Segments: o.Segments, MaxFiles: o.MaxFiles, BaseURL: o.BaseURL, Sites: o.Sites,
		},
	}
}
