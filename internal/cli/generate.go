package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/datasets"
	"github.com/threadmill/threadmill/internal/measure/synth"
)

func newGenerateCommand() *cobra.Command {
	var dir string
	var options datasets.Options
	cmd := &cobra.Command{
		Use:   "generate --out DIR",
		Short: "Write a synthetic forum archive with its truth",
		Long: `Generate writes crawl.warc.gz, truth.jsonl and users.txt into DIR. The same
options always give the same files. The forums are invented: they suit tests and
benchmarks, and say nothing about accuracy on real sites.`,
		Example: `  threadmill generate --out synthetic --seed 7 --forums 3
  threadmill generate --out million --threads 100000 --posts 10 --lean`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if dir == "" {
				return usageErrorf("--out is required")
			}
			if options.Forums < 1 || options.Threads < 1 {
				return usageErrorf("--forums and --threads must be at least 1")
			}
			if err := options.Check(); err != nil {
				return usageError{err}
			}
			counts, err := datasets.Generate(cmd.Context(), dir, options)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote a synthetic archive. Sites: %d, responses: %d, threads: %d, posts: %d.\nScore a run on it:\n  threadmill evaluate --out results --truth %s %s\n",
				counts.Sites, counts.Responses, counts.Threads, counts.Posts,
				filepath.Join(dir, datasets.TruthFile), filepath.Join(dir, datasets.ArchiveFile))
			return nil
		},
	}
	oneOf := func(values []string) string { return strings.Join(values, ", ") + " (default: by the seed)" }
	flags := cmd.Flags()
	flags.StringVar(&dir, "out", "", "folder `DIR` to write into")
	flags.Uint64Var(&options.Seed, "seed", 1, "seed `N` for every choice")
	flags.IntVar(&options.Forums, "forums", 1, "`N` whole forums")
	flags.IntVar(&options.Threads, "threads", 40, "`N` threads in each forum")
	flags.IntVar(&options.Posts, "posts", 0, "`N` posts in every thread (default: lengths vary)")
	flags.IntVar(&options.Scattered, "scattered", 0, "add `N` sites of one page each, as in a web-wide crawl")
	flags.StringVar(&options.Layout, "layout", "", oneOf(synth.Layouts))
	flags.StringVar(&options.Scheme, "scheme", "", "URL scheme: "+oneOf(synth.Schemes)+"; on request, "+strings.Join(synth.HardSchemes, ", "))
	flags.StringVar(&options.Lang, "lang", "", oneOf(synth.Languages))
	flags.StringVar(&options.Signatures, "signatures", "", "signatures without markup of their own: "+strings.Join(synth.SignatureStyles, ", "))
	flags.StringVar(&options.Directory, "directory", "", "put each forum under `PATH`, such as /d/ (default: by the scheme)")
	flags.BoolVar(&options.Renamed, "renamed", false, "replace the words of URLs by meaningless ones")
	flags.BoolVar(&options.OneHost, "one-host", false, "put the forums in directories of one host, the second with renamed URLs")
	flags.BoolVar(&options.Lean, "lean", false, "leave out duplicates, print views, profiles and articles")
	flags.BoolVar(&options.Later, "later", false, "show the forums two weeks on, with new replies and threads")
	return cmd
}
