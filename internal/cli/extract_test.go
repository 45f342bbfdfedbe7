package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A firstWrite is closed when something is written to it.
type firstWrite chan struct{}

func (w firstWrite) Write(p []byte) (int, error) {
	select {
	case <-w:
	default:
		close(w)
	}
	return len(p), nil
}

func TestExtractPrintsWhileItsInputIsOpenAndStopsOnCtrlC(t *testing.T) {
	dir := t.TempDir()
	if status := execute(t.Context(), []string{"generate", "--out", dir, "--threads", "20"}, nil, io.Discard, io.Discard); status != exitDone {
		t.Fatalf("generate: status %d", status)
	}
	crawl, err := os.ReadFile(filepath.Join(dir, "crawl.warc.gz"))
	if err != nil {
		t.Fatal(err)
	}
	stdin, crawler := io.Pipe()
	defer stdin.Close()
	go func() { _, _ = crawler.Write(crawl) }()

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, status := make(firstWrite), make(chan int, 1)
	go func() { status <- execute(ctx, []string{"extract", "-"}, stdin, printed, io.Discard) }()
	select {
	case <-printed:
	case <-time.After(time.Minute):
		t.Fatal("nothing is printed before the input ends")
	}
	interrupt()
	if got := <-status; got != exitInterrupted {
		t.Errorf("status %d", got)
	}
}
