// Batch is the Threadmill command. POSIX systems already have a batch, so
// cmd/threadmill builds the same command under the name that the docs use.
package main

import (
	"os"

	"github.com/threadmill/threadmill/internal/cli"
)

func main() { os.Exit(cli.Main()) }
