package datasets

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/measure/truth"
)

var update = flag.Bool("update", false, "rewrite the embedded sample")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSampleMatchesGenerator(t *testing.T) {
	dir := t.TempDir()
	must(Generate(t.Context(), dir, sampleOptions))
	packed := must(os.ReadFile(filepath.Join(dir, ArchiveFile)))
	generated := map[string][]byte{
		sampleArchive: must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))),
		TruthFile:     must(os.ReadFile(filepath.Join(dir, TruthFile))),
	}
	if *update {
		encoder := must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression)))
		for name, content := range generated {
			if err := os.WriteFile("sample/"+name+".zst", encoder.EncodeAll(content, nil), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		t.Skip("the sample was rewritten")
	}
	archivePath, truthPath, err := WriteSample(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{archivePath, truthPath} {
		if !bytes.Equal(must(os.ReadFile(path)), generated[filepath.Base(path)]) {
			t.Errorf("%s differs from the generator's; run go generate ./datasets", filepath.Base(path))
		}
	}
}

func TestTruthLabelsEveryArchivedPage(t *testing.T) {
	dir := t.TempDir()
	counts := must(Generate(t.Context(), dir, Options{Seed: 2, Forums: 2, Threads: 4, Posts: 3, Scattered: 6}))
	if counts.Sites != 9 || counts.Threads <= 8 || counts.Posts != 3*counts.Threads {
		t.Errorf("counts = %+v, want 9 sites and over 8 threads of 3 posts", counts)
	}
	labels := must(truth.Read(filepath.Join(dir, TruthFile)))
	responses := 0
	for response, err := range archive.Responses("crawl", bytes.NewReader(must(os.ReadFile(filepath.Join(dir, ArchiveFile))))) {
		if err != nil {
			t.Fatal(err)
		}
		if responses++; response.Location != "" {
			continue
		}
		if len(labels) == 0 || labels[0].URL != response.URL {
			t.Fatalf("%s is not the next URL in the truth", response.URL)
		}
		labels = labels[1:]
	}
	if len(labels) != 0 || responses != counts.Responses {
		t.Errorf("%d labels without a page; %d responses, counted %d", len(labels), responses, counts.Responses)
	}
}

func TestOneHostHoldsEveryForum(t *testing.T) {
	dir := t.TempDir()
	o := Options{Forums: 3, Threads: 2, Posts: 3, Scheme: "post", Directory: "x", OneHost: true, Lean: true}
	if counts := must(Generate(t.Context(), dir, o)); counts.Sites != 1 || counts.Threads != 6 || counts.Posts != 18 {
		t.Errorf("counts = %+v, want 1 site with 6 threads and 18 posts", counts)
	}
	urls := map[truth.ID]string{}
	for _, label := range must(truth.Read(filepath.Join(dir, TruthFile))) {
		urls[label.Thread] = label.URL
	}
	for thread, want := range map[truth.ID]string{"/x/d/2": `/x/d/topic/2$`, "/x/issues/2": `/x/issues/[^aeiou]{6}/2$`, "/x/help/2": `/x/help/topic/2$`} {
		if !regexp.MustCompile(want).MatchString(urls[thread]) {
			t.Errorf("thread %s is at %q, want %s", thread, urls[thread], want)
		}
	}
	if o.Forums = 1; o.Check() == nil {
		t.Error("one forum may share a host with none")
	}
}

func TestGenerateReplacesOnlyItsOwnFiles(t *testing.T) {
	dir, small := t.TempDir(), Options{Threads: 1, Lean: true}
	must(Generate(t.Context(), dir, small))
	must(Generate(t.Context(), dir, small))
	if err := os.Remove(filepath.Join(dir, optionsFile)); err != nil {
		t.Fatal(err)
	}
	if _, err := Generate(t.Context(), dir, small); err == nil || !strings.Contains(err.Error(), ArchiveFile) {
		t.Errorf("over another's archive: error = %v, want one that names it", err)
	}
}

func TestInterruptedGenerateLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir := t.TempDir()
	if _, err := Generate(ctx, dir, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, want context.Canceled", err)
	}
	if left := must(os.ReadDir(dir)); len(left) != 0 {
		t.Errorf("left %v", left)
	}
}
