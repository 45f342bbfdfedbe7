package cli

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/explore/export"
	"github.com/threadmill/threadmill/internal/output/table"
)

// The formats that are folders.
const (
	convoKitFormat = "convokit"
	datasetFormat  = "dataset"
)

// minExportMemory keeps row groups from shrinking to single rows.
const minExportMemory = 64 << 10

type exportFlags struct {
	export.Filter
	format, table, out string
	keepOptedOut       bool
	memory             sizeFlag
}

func exportFormats() []string { return append(export.Formats(), convoKitFormat, datasetFormat) }

func addExportFlags(cmd *cobra.Command) *exportFlags {
	e := new(exportFlags)
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&e.format, "format", "", "one of "+strings.Join(exportFormats(), ", "))
	f.StringVar(&e.table, "table", table.Posts.Name, "one of "+strings.Join(export.Tables(), ", "))
	f.StringVar(&e.out, "out", "", "the file to write, - for standard output, or the folder for convokit and dataset")
	f.StringSliceVar(&e.Langs, "lang", nil, "keep only threads in the language with this `CODE`, such as en (repeatable)")
	f.Float64Var(&e.MinQuality, "min-quality", 0, "keep only sites whose estimated quality is at least `Q`, from 0 to 1")
	f.BoolVar(&e.Dedup, "dedup", false, "keep only the fullest copy of each thread")
	f.BoolVar(&e.keepOptedOut, "keep-opted-out", false, "in a dataset, keep threads whose pages opt out of AI training or mining")
	f.Var(&e.memory, "memory", "buffer at most this `SIZE`, and sort on disk beyond it (default 256MiB)")
	return e
}

// prepare checks the flags, and completes the filter.
func (f *exportFlags) prepare(cmd *cobra.Command) error {
	switch {
	case !slices.Contains(exportFormats(), f.format):
		return usageErrorf("--format must be one of %s", strings.Join(exportFormats(), ", "))
	case !slices.Contains(export.Tables(), f.table):
		return usageErrorf("--table must be one of %s", strings.Join(export.Tables(), ", "))
	case f.out == "":
		return usageErrorf("--out is required; give - for standard output")
	case store.IsRemote(f.out):
		return usageErrorf("--out must be a local path or -")
	case f.format == convoKitFormat && (f.table != table.Posts.Name || f.out == "-"):
		return usageErrorf("a ConvoKit corpus is a folder of posts: it takes no --table and no --out -")
	case f.format == datasetFormat && (cmd.Flags().Changed("table") || f.out == "-"):
		return usageErrorf("a dataset is a folder with posts, documents and qa: it takes no --table and no --out -")
	case !(f.MinQuality >= 0 && f.MinQuality <= 1):
		return usageErrorf("--min-quality must be from 0 to 1, such as 0.9")
	case f.memory != 0 && f.memory < minExportMemory:
		return usageErrorf("--memory must be at least 64KiB: give it a unit, as in 512MiB")
	case cmd.Flags().Changed("lang") && len(f.Langs) == 0:
		return usageErrorf("--lang needs a language code, such as en")
	}
	// Threads have no region, so pt-BR can only mean pt.
	tag := regexp.MustCompile(`^([a-z]{2})(?:[-_]\w+)*$`)
	for i, typed := range f.Langs {
		parts := tag.FindStringSubmatch(strings.ToLower(strings.TrimSpace(typed)))
		if parts == nil {
			return usageErrorf("--lang takes two-letter ISO 639-1 codes, such as en or de,fr; got %q", typed)
		}
		f.Langs[i] = parts[1]
	}
	f.DropOptedOut = f.format == datasetFormat && !f.keepOptedOut
	return nil
}

// commandLine repeats the command for a data set's card, without the folders above its paths.
func (f *exportFlags) commandLine(cmd *cobra.Command, dir string) string {
	words := []string{"threadmill export", shellQuote(filepath.Base(dir))}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch value := flag.Value.String(); {
		case flag.Name == "out":
			words = append(words, "--out", shellQuote(filepath.Base(f.out)))
		case flag.Name == "lang":
			words = append(words, "--lang", strings.Join(f.Langs, ","))
		case value == "true":
			words = append(words, "--"+flag.Name)
		case value != "false":
			words = append(words, "--"+flag.Name, value)
		}
	})
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
