// Package cli is the command line: flags, progress and exit statuses, with a
// file for each command.
//
// A command writes results to cmd.OutOrStdout and everything else to
// cmd.ErrOrStderr. The error that its RunE returns decides the exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/internal/version"
)

// The exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitPartial     = 3
	exitInterrupted = 130
)

// errPartial ends a command that finished although some input was damaged or
// skipped. The command has already said which, so nothing more is printed.
var errPartial = errors.New("some input was damaged or skipped")

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

const rootHelp = `Threadmill finds the forums in web archives and writes their posts, threads
and boards as Parquet tables. It needs no labels and no settings.

Start with "threadmill demo", then "threadmill run --out DIR FILE.warc.gz".

Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some input was
damaged or skipped; 130 interrupted.`

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "threadmill",
		Short:         "WARC files in, forum posts in Parquet out",
		Long:          rootHelp,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("threadmill {{.Version}}\n")
	root.AddCommand(
		newRunCommand(),
		newFindCommand(),
		newExtractCommand(),
		newDemoCommand(),
		newEvaluateCommand(),
		newGenerateCommand(),
		newInspectCommand(),
		newLearnCommand(),
		newApplyCommand(),
		newCrawlCommand(),
		newSearchCommand(),
		newServeCommand(),
		newExportCommand(),
	// One line for each command.
	)
	return root
}

// Main runs the process's command line and returns its exit status. The first
// Ctrl-C asks the command to stop, and the second kills the process.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra reads nil as os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	for _, cmd := range root.Commands() {
		noteStart(cmd, &started)
	}
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errPartial):
		return exitPartial
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "threadmill: interrupted")
		return exitInterrupted
	case !started || errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "threadmill: %v\nSee \"%s --help\".\n", err, cmd.CommandPath())
		return exitUsage
	default:
		fmt.Fprintf(stderr, "threadmill: %v\n", err)
		return exitFailed
	}
}

// noteStart sets *started when cmd begins its work. Cobra's complaints about
// flags and arguments have no type of their own, but all come before that.
func noteStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
}
