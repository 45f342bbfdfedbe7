package threadmill_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill"
	"github.com/threadmill/threadmill/datasets"
	"github.com/threadmill/threadmill/internal/output/table"
)

// Users join stored tables on ids, so testdata/ids.txt is never regenerated. It
// has a line for each forum: its layout, URL scheme and language, then the
// numbers of threads and posts and a digest of their ids, as first released.
func TestIDsAreThoseOfTheFirstRelease(t *testing.T) {
	golden, err := os.ReadFile("testdata/ids.txt")
	if err != nil || len(golden) == 0 {
		t.Fatal("no golden ids:", err)
	}
	for seed, line := range strings.Split(strings.TrimSpace(string(golden)), "\n") {
		f := strings.Fields(line)
		t.Run(strings.Join(f[:3], "-"), func(t *testing.T) {
			t.Parallel()
			forum := datasets.Options{Seed: uint64(seed + 1), Threads: 14, Layout: f[0], Scheme: f[1], Lang: f[2]}
			if got := strings.Join(f[:3], " ") + " " + idsOf(t, forum); got != line {
				t.Errorf("ids changed:\n got %s\nwant %s", got, line)
			}
		})
	}
}

func idsOf(t *testing.T, forum datasets.Options) string {
	t.Helper()
	dir := t.TempDir()
	if _, err := datasets.Generate(t.Context(), dir, forum); err != nil {
		t.Fatal(err)
	}
	options := threadmill.Options{Inputs: []string{filepath.Join(dir, datasets.ArchiveFile)}, Out: filepath.Join(dir, "out")}
	if _, err := threadmill.Run(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	var ids []string
	threads := map[string]bool{}
	for post, err := range table.Posts.Read(options.Out) {
		if err != nil {
			t.Fatal(err)
		}
		ids, threads[post.ThreadID] = append(ids, post.ThreadID+" "+post.PostID), true
	}
	slices.Sort(ids)
	return fmt.Sprintf("%d %d %x", len(threads), len(ids), sha256.Sum256([]byte(strings.Join(ids, "\n"))))
}
