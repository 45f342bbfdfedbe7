package threadmill_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/threadmill/threadmill"
	"github.com/threadmill/threadmill/datasets"
)

func ExampleRun() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "threadmill-example-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if _, err := datasets.Generate(ctx, dir, datasets.Options{Seed: 1, Threads: 10, Posts: 4, Layout: "divs"}); err != nil {
		log.Fatal(err)
	}

	summary, err := threadmill.Run(ctx, threadmill.Options{
		Inputs: []string{filepath.Join(dir, datasets.ArchiveFile)},
		Out:    filepath.Join(dir, "out"),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Rows["threads"], "threads,", summary.Rows["posts"], "posts,", summary.Rows["errors"], "errors")
	// Output: 10 threads, 40 posts, 0 errors
}
