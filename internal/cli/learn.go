package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/examples"
)

const learnHelp = `Learn makes a wrapper for any repeating page from a few example values, saves
it for "apply", and prints it.

The example file has one JSON object a line. The path is relative to the file,
and values are given as copied from a browser:

  {"page": "staff.html", "tuples": [{"name": "ann", "email": "ann@example.org"}]}

The class robust needs only some of a page's tuples; the others need them all.
If no wrapper of the class gives the examples, learn says which field failed
and why, and exits with status 1.`

func newLearnCommand() *cobra.Command {
	var examplesPath, className, out string
	cmd := &cobra.Command{
		Use:     "learn --examples FILE [--class CLASS] --out WRAPPER",
		Short:   "Learn a wrapper from example values",
		Long:    learnHelp,
		Example: "  threadmill learn --examples examples.jsonl --out staff.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if examplesPath == "" || out == "" {
				return usageErrorf("--examples and --out are required")
			}
			if sameFile(examplesPath, out) {
				return usageErrorf("--out would overwrite the example file")
			}
			class, err := examples.Named(className)
			if err != nil {
				return usageError{err}
			}
			return learnWrapper(cmd, class, examplesPath, out)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&examplesPath, "examples", "", "JSON Lines `FILE` of pages and their tuples")
	flags.StringVar(&className, "class", examples.Default, "wrapper `CLASS`: "+examples.Names())
	flags.StringVar(&out, "out", "", "file to save the `WRAPPER` in")
	return cmd
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func learnWrapper(cmd *cobra.Command, class examples.Class, examplesPath, out string) error {
	examples, err := examples.ReadExamples(examplesPath)
	if err != nil {
		return err
	}
	wrapper, notes, err := class.Learn(examples)
	if err != nil {
		return fmt.Errorf("cannot learn a wrapper of class %s: %w", class.Name, err)
	}
	data, err := wrapper.Marshal()
	if err != nil {
		return err
	}
	if err := store.WriteFile(store.Local(filepath.Dir(out)), filepath.Base(out), data); err != nil {
		return err
	}
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
	}
	given, found := 0, 0
	for _, example := range examples {
		given, found = given+len(example.Tuples), found+len(wrapper.Extract(example.Page))
	}
	fmt.Fprint(cmd.OutOrStdout(), wrapper)
	fmt.Fprintf(cmd.ErrOrStderr(), "Saved %s. Tuples given: %d, found on the example pages: %d.\n", out, given, found)
	return nil
}
