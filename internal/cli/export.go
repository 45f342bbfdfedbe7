package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/explore/export"
	"github.com/threadmill/threadmill/internal/output/table"
)

const convoKitFormat = "convokit"

type exportFlags struct{ format, table, out string }

func newExportCommand() *cobra.Command {
	var flags exportFlags
	cmd := &cobra.Command{
		Use:   "export DIR --format arrow|jsonl|csv|convokit [--table NAME] --out PATH",
		Short: "Write a table as Arrow, JSON Lines or CSV, or the posts as a ConvoKit corpus",
		Long: `Export writes one table of an output folder as a single file, or its posts as a
ConvoKit corpus folder. The table "documents" has a row for each captured thread,
with its text in order.`,
		Example: `  threadmill export out --format arrow --out posts.arrow
  threadmill export out --format jsonl --table documents --out - | gzip > threads.jsonl.gz
  threadmill export out --format convokit --out corpus`,
		Args: oneOutputFolder,
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&flags.format, "format", "", "arrow, jsonl, csv or convokit")
	cmd.Flags().StringVar(&flags.table, "table", table.Posts.Name, "one of "+strings.Join(export.Tables(), ", "))
	cmd.Flags().StringVar(&flags.out, "out", "", "the file to write, - for standard output, or the folder for convokit")
	return cmd
}

func oneOutputFolder(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one output folder, not %d arguments", len(args))
	}
	return nil
}

func (f exportFlags) check() error {
	switch formats := append(export.Formats(), convoKitFormat); {
	case !slices.Contains(formats, f.format):
		return usageErrorf("--format must be one of %s", strings.Join(formats, ", "))
	case !slices.Contains(export.Tables(), f.table):
		return usageErrorf("--table must be one of %s", strings.Join(export.Tables(), ", "))
	case f.out == "":
		return usageErrorf("--out is required; give - for standard output")
	case store.IsRemote(f.out):
		return usageErrorf("--out must be a local path or -")
	case f.format == convoKitFormat && (f.table != table.Posts.Name || f.out == "-"):
		return usageErrorf("a ConvoKit corpus is a folder of posts: it takes no --table and no --out -")
	}
	return nil
}

func (f exportFlags) run(cmd *cobra.Command, dir string) error {
	if err := f.check(); err != nil {
		return err
	}
	if _, err := table.Open(dir); err != nil {
		return err
	}
	rows, err := f.write(cmd, dir)
	if err == nil && f.out != "-" {
		fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s of %s to %s\n", counted(rows, "row"), f.table, f.out)
	}
	return err
}

func (f exportFlags) write(cmd *cobra.Command, dir string) (rows int64, err error) {
	if f.format == convoKitFormat {
		return export.ConvoKit(cmd.Context(), store.Local(f.out), dir)
	}
	if f.out == "-" {
		return export.Table(cmd.Context(), cmd.OutOrStdout(), dir, f.table, f.format)
	}
	// A device, a pipe or a link is written to, not replaced.
	if info, err := os.Lstat(f.out); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(f.out, os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return 0, err
		}
		rows, err = export.Table(cmd.Context(), file, dir, f.table, f.format)
		return rows, cmp.Or(err, file.Close())
	}
	file, err := store.Local(filepath.Dir(f.out)).Create(filepath.Base(f.out))
	if err != nil {
		return 0, err
	}
	defer file.Abort()
	if rows, err = export.Table(cmd.Context(), file, dir, f.table, f.format); err != nil {
		return 0, err
	}
	return rows, file.Commit()
}
