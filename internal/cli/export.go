package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/explore/export"
)

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DIR --format FORMAT [--table NAME] --out PATH",
		Short: "Write a table as one file, or the posts as a Hugging Face data set or a ConvoKit corpus",
		Long: `Export writes one table of an output folder as a single file. The table
"documents" has a row for each captured thread, and "qa" one for each answer.

Two formats are folders. "dataset" holds posts, documents and qa with a card, for
Hugging Face's load_dataset, and leaves out threads that opt out of AI training.
"convokit" is a ConvoKit corpus.`,
		Example: `  threadmill export out --format dataset --lang en --min-quality 0.9 --dedup --out my-dataset
  threadmill export out --format parquet --table qa --out qa.parquet
  threadmill export out --format jsonl --table documents --out - | gzip > threads.jsonl.gz
  threadmill export out --format convokit --out corpus`,
		Args: oneOutputFolder,
	}
	flags := addExportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) }
	return cmd
}

func oneOutputFolder(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one output folder, not %d arguments", len(args))
	}
	return nil
}

func (f *exportFlags) run(cmd *cobra.Command, dir string) error {
	if err := f.prepare(cmd); err != nil {
		return err
	}
	chosen, err := export.Select(cmd.Context(), dir, f.Filter, int64(f.memory))
	if err != nil {
		return err
	}
	log := cmd.ErrOrStderr()
	if chosen.Unmarked && (f.DropOptedOut || f.Dedup || f.MinQuality > 0) {
		fmt.Fprintf(log, "%s is from a release that wrote no opt-out marks, fingerprints or quality. To filter by them, run the job again.\n", dir)
	}
	for _, reason := range slices.Sorted(maps.Keys(chosen.LeftOut)) {
		fmt.Fprintf(log, "Left out %s %s\n", counted(chosen.LeftOut[reason], "thread"), reason)
	}
	rows, err := f.write(cmd, dir, chosen)
	if err == nil && f.out != "-" {
		fmt.Fprintf(log, "Wrote %s of %s to %s\n", counted(rows, "row"), f.table, f.out)
	}
	return err
}

func (f *exportFlags) write(cmd *cobra.Command, dir string, chosen *export.Selection) (rows int64, err error) {
	switch f.format {
	case convoKitFormat:
		return chosen.ConvoKit(cmd.Context(), store.Local(f.out))
	case datasetFormat:
		return chosen.Dataset(cmd.Context(), store.Local(f.out), f.commandLine(cmd, dir))
	}
	if f.out == "-" {
		return chosen.Table(cmd.Context(), cmd.OutOrStdout(), f.table, f.format)
	}
	// A device, a pipe or a link is written to, not replaced.
	if info, err := os.Lstat(f.out); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(f.out, os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return 0, err
		}
		rows, err = chosen.Table(cmd.Context(), file, f.table, f.format)
		return rows, cmp.Or(err, file.Close())
	}
	file, err := store.Local(filepath.Dir(f.out)).Create(filepath.Base(f.out))
	if err != nil {
		return 0, err
	}
	defer file.Abort()
	if rows, err = chosen.Table(cmd.Context(), file, f.table, f.format); err != nil {
		return 0, err
	}
	return rows, file.Commit()
}
