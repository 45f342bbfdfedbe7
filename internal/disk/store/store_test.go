package store_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/disk/store/storetest"
)

// behaviours are what every kind of folder must do.
var behaviours = map[string]func(*testing.T, store.Folder){
	"appears only once committed": appearsOnCommit,
	"abort keeps the old file":    abortKeepsOld,
	"reads ranges":                readsRanges,
	"lists and removes":           listsAndRemoves,
	"locks by name":               locksByName,
}

func TestLocal(t *testing.T) {
	for name, behaviour := range behaviours {
		t.Run(name, func(t *testing.T) { behaviour(t, open(t, filepath.Join(t.TempDir(), "new"))) })
	}
}

func TestS3(t *testing.T) {
	bucket := storetest.StartS3(t)
	for name, behaviour := range behaviours {
		t.Run(name, func(t *testing.T) {
			f := open(t, bucket+"/"+name+"/")
			store.ShortenLease(f)
			behaviour(t, f)
		})
	}
	t.Run("a dead holder's lock runs out", func(t *testing.T) {
		f := open(t, bucket+"/dead")
		store.ShortenLease(f)
		write(t, f, store.DeadClaim, "7")
		unlock, err := f.Lock("run")
		must(t, err)
		unlock()
		if _, err := f.Open(store.DeadClaim); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the dead claim: %v, want it gone", err)
		}
	})
	t.Run("a missing bucket is no empty folder", func(t *testing.T) {
		if _, err := open(t, bucket+"-missing/out").List(""); err == nil || !strings.Contains(err.Error(), "no such bucket") {
			t.Errorf("List: %v", err)
		}
	})
}

func appearsOnCommit(t *testing.T, f store.Folder) {
	w, err := f.Create("posts/a")
	must(t, err)
	defer w.Abort()
	_, err = w.Write(make([]byte, 1<<20))
	must(t, err)
	wantFiles(t, f, "")
	if _, err := f.Open("posts/a"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Open before Commit: %v", err)
	}
	must(t, w.Commit())
	w.Abort()
	wantFiles(t, f, "", "posts/a")
}

func abortKeepsOld(t *testing.T, f store.Folder) {
	write(t, f, "a", "old")
	w, err := f.Create("a")
	must(t, err)
	_, err = io.WriteString(w, "new")
	must(t, err)
	w.Abort()
	if got, err := store.ReadFile(f, "a"); string(got) != "old" {
		t.Errorf("after Abort: %q, %v", got, err)
	}
	write(t, f, "a", "")
	if got, err := store.ReadFile(f, "a"); len(got) > 0 || err != nil {
		t.Errorf("after an empty Commit: %q, %v", got, err)
	}
}

func readsRanges(t *testing.T, f store.Folder) {
	data := make([]byte, 17<<20) // several parts of an upload
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	must(t, store.WriteFile(f, "big", data))
	file, err := f.Open("big")
	must(t, err)
	defer file.Close()
	p := make([]byte, 100)
	for _, offset := range []int{0, 8<<20 - 50, len(data) - 100, len(data) - 10, len(data)} {
		want := data[offset:min(offset+len(p), len(data))]
		n, err := file.ReadAt(p, int64(offset))
		if !bytes.Equal(p[:n], want) || (n < len(p)) != errors.Is(err, io.EOF) {
			t.Errorf("at %d: %d bytes, %v; want the file's %d", offset, n, err, len(want))
		}
	}
}

func listsAndRemoves(t *testing.T, f store.Folder) {
	for _, name := range []string{"scan/b", "scan/a/x", "scan-2/c", "top"} {
		write(t, f, name, name)
	}
	wantFiles(t, f, "", "scan-2/c", "scan/a/x", "scan/b", "top")
	wantFiles(t, f, "scan", "scan/a/x", "scan/b")
	wantFiles(t, f, "none")
	must(t, errors.Join(f.Remove("top"), f.Remove("top"), f.RemoveAll("scan"), f.RemoveAll("none")))
	wantFiles(t, f, "", "scan-2/c")
}

func locksByName(t *testing.T, f store.Folder) {
	unlock, err := f.Lock("scan-1")
	must(t, err)
	if _, err := f.Lock("scan-1"); !errors.Is(err, store.ErrLocked) {
		t.Errorf("a second Lock: %v", err)
	}
	other, err := f.Lock("scan-10")
	must(t, err)
	wantFiles(t, f, "")
	other()
	unlock()
	unlock, err = f.Lock("scan-1")
	must(t, err)
	unlock()
}

func TestKilledProcessLosesItsLock(t *testing.T) {
	if dir := os.Getenv("STORE_TEST_HOLD"); dir != "" {
		unlock, err := store.Local(dir).Lock("run")
		must(t, err)
		defer unlock()
		fmt.Println("held")
		_, _ = io.ReadAll(os.Stdin) // until it is killed
		return
	}
	dir := t.TempDir()
	holder := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	holder.Env = append(os.Environ(), "STORE_TEST_HOLD="+dir)
	stdin, _ := holder.StdinPipe()
	defer stdin.Close()
	stdout, _ := holder.StdoutPipe()
	must(t, holder.Start())
	_, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	if _, err := store.Local(dir).Lock("run"); !errors.Is(err, store.ErrLocked) {
		t.Errorf("while it lives: %v", err)
	}
	must(t, holder.Process.Kill())
	_ = holder.Wait() // reports the kill
	unlock, err := store.Local(dir).Lock("run")
	must(t, err)
	unlock()
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestSweepRemovesOnlyWhatACrashLeftUnderThePrefix(t *testing.T) {
	dir := t.TempDir()
	f := store.Local(dir)
	write(t, f, "scan/1-done", "x")
	crash := storetest.Faults{FailAt: 3, Crash: true}
	if err := store.WriteFile(crash.Wrap(f), "scan/1-lost", []byte("x")); !errors.Is(err, storetest.ErrInjected) {
		t.Fatalf("the commit: %v", err)
	}
	busy, err := f.Create("scan/2-busy")
	must(t, err)
	if left, _ := os.ReadDir(filepath.Join(dir, "scan")); len(left) != 3 {
		t.Fatalf("before the sweep: %v", left)
	}
	must(t, f.Sweep("scan/1-"))
	must(t, busy.Commit())
	if left, _ := os.ReadDir(filepath.Join(dir, "scan")); len(left) != 2 {
		t.Errorf("after the sweep: %v", left)
	}
}

func TestOpenRefusesOtherSchemes(t *testing.T) {
	for _, location := range []string{"gs://bucket/out", "s3://"} {
		if _, err := store.Open(t.Context(), location); err == nil {
			t.Errorf("%s was opened", location)
		}
	}
}

func open(t *testing.T, location string) store.Folder {
	t.Helper()
	f, err := store.Open(t.Context(), location)
	must(t, err)
	return f
}

func write(t *testing.T, f store.Folder, name, content string) {
	t.Helper()
	must(t, store.WriteFile(f, name, []byte(content)))
}

func wantFiles(t *testing.T, f store.Folder, dir string, want ...string) {
	t.Helper()
	entries, err := f.List(dir)
	must(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("List(%q) = %q, want %q", dir, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
