// Threadmill turns web archives into Parquet tables of forum posts.
package main

import (
	"os"

	"github.com/threadmill/threadmill/internal/cli"
)

func main() { os.Exit(cli.Main()) }
