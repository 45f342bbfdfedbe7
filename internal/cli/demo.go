package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/datasets"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/measure/score"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/input"
)

// demoSampleDir holds the demo's input inside its output folder, so that the
// tables' warc_file names a file that the user can inspect.
const demoSampleDir = "synthetic-sample"

const demoNotice = "The sample is synthetic, so these figures say nothing about accuracy on real forums."

const demoNextSteps = `
` + demoNotice + `

Next, open %[1]s in a browser, or try:
  threadmill serve %[2]s
  threadmill search %[2]s "rusty telescope"
  threadmill run --out my-results MY-CRAWL.warc.gz
`

func newDemoCommand() *cobra.Command {
	options := job.Options{Memory: job.DefaultMemory, Notice: demoNotice}
	cmd := &cobra.Command{
		Use:   "demo [--out DIR]",
		Short: "Evaluate the built-in sample archive, and say what to open next",
		Long: `Demo unpacks a small synthetic archive and its truth into DIR/` + demoSampleDir + `,
and evaluates it. It takes seconds and needs no network.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDemo(cmd, options) },
	}
	cmd.Flags().StringVar(&options.Out, "out", "threadmill-demo", "write the sample and the results to this `DIR`")
	cmd.Flags().BoolVar(&options.Overwrite, "overwrite", false, "replace another run's results in DIR; other files there are left alone")
	return cmd
}

func runDemo(cmd *cobra.Command, options job.Options) error {
	if options.Out == "" || store.IsRemote(options.Out) {
		return usageErrorf("--out must name a local folder")
	}
	sampleDir := filepath.Join(options.Out, demoSampleDir)
	// A folder that cannot be read gives its error when the sample is written.
	if entries, _ := os.ReadDir(options.Out); len(entries) > 0 && !exists(sampleDir) && !options.Overwrite {
		return fmt.Errorf("%s holds other files: choose another --out, or add --overwrite, which removes only Threadmill's own files", options.Out)
	}
	archivePath, truthPath, err := datasets.WriteSample(sampleDir)
	if err != nil {
		return err
	}
	// Until the job has claimed the folder, it would take the sample for a user's files.
	options.Overwrite = options.Overwrite || !exists(filepath.Join(options.Out, table.ManifestFile))
	options.Input = input.Spec{Args: []string{archivePath}}
	if err := evaluateJob(cmd, options, score.Files{Truth: truthPath}); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), demoNextSteps, filepath.Join(options.Out, table.ReportHTMLFile), shellQuote(options.Out))
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
