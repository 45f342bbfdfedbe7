package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/disk/store/storetest"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/tree"
)

// tinyJob has work of every kind: several units, chunks, kept pages and an error.
func tinyJob(t *testing.T) Options {
	options := plainForum("http://forum.test", 2)
	options.Posts = 3
	o := over(t, writeWARC(t, leanPagesOf(options)), filepath.Join(t.TempDir(), "missing.warc"))
	o.Workers, o.Memory, o.KeepPages = 1, 2*minMemory, true
	return o
}

// coarse makes all writes to a file count as two changes, the first and the
// last. A Parquet part takes hundreds, and is invisible until it is committed.
type coarse struct{ store.Folder }

func (c coarse) Create(name string) (store.Writer, error) {
	w, err := c.Folder.Create(name)
	return &coarseWriter{Writer: w}, err
}

type coarseWriter struct {
	store.Writer
	begun bool
	rest  []byte
}

func (w *coarseWriter) Write(p []byte) (int, error) {
	if !w.begun {
		w.begun = true
		return w.Writer.Write(p)
	}
	w.rest = append(w.rest, p...)
	return len(p), nil
}

func (w *coarseWriter) Commit() error {
	if len(w.rest) > 0 {
		if _, err := w.Writer.Write(w.rest); err != nil {
			return err
		}
	}
	return w.Writer.Commit()
}

func TestAFaultAtAnyChangeIsResumed(t *testing.T) {
	o := tinyJob(t)
	inject := func(o Options, faults *storetest.Faults) Options {
		o.wrapFolder = func(f store.Folder) store.Folder { return coarse{faults.Wrap(f)} }
		return o
	}
	count := new(storetest.Faults)
	want, wantFiles := resultOf(t, inject(o, count)), filesIn(t, o.Out)
	for at := int64(1); at <= count.Changes(); at++ {
		for _, crash := range []bool{true, false} {
			t.Run(fmt.Sprintf("change %d, crash %v", at, crash), func(t *testing.T) {
				t.Parallel()
				o := o
				o.Out = filepath.Join(t.TempDir(), "out")
				_, err := Run(t.Context(), inject(o, &storetest.Faults{FailAt: at, Crash: crash}))
				if _, unfinished := table.Open(o.Out); unfinished == nil {
					expectSame(t, "a folder that says it is finished", contentOf(t, o.Out), want)
				} else if !errors.Is(err, storetest.ErrInjected) {
					t.Fatalf("the job gave %v, and the folder %v", err, unfinished)
				}
				if parts, _ := table.Parts(o.Out, "posts"); len(parts) > 0 && len(rowsOf(t, table.Posts, o.Out)) != 6 {
					t.Error("half a part is visible")
				}
				expectSame(t, "resumed", resultOf(t, o), want)
				expectSame(t, "files", filesIn(t, o.Out), wantFiles)
			})
		}
	}
}

func TestResumingSkipsFinishedFilesAndChunks(t *testing.T) {
	pages := leanPagesOf(plainForum("http://forum.test", 20))
	o := over(t, writeWARC(t, pages))
	want := resultOf(t, over(t, o.Input.Args...))

	ctx, interrupt := context.WithCancel(t.Context())
	var read atomic.Int64
	o.Workers, o.Memory = 1, 4*minMemory
	o.pageReader = func(site *observe.Site, p *tree.Page, known *post.Result) observe.Observation {
		if read.Add(1) == int64(len(pages)-2) {
			interrupt()
		}
		return site.Observe(p, known)
	}
	if _, err := Run(ctx, o); !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted job gave %v", err)
	}
	var scanned atomic.Bool
	o.gate = func(string, []byte) bool { scanned.Store(true); return true }
	expectSame(t, "resumed", resultOf(t, o), want)
	if again := read.Load() - int64(len(pages)); scanned.Load() || again > int64(len(pages)/2) {
		t.Errorf("scanned again: %v; %d of %d pages were read again", scanned.Load(), again, len(pages))
	}
	if result := mustRun(t, o); !result.AlreadyDone || scanned.Load() {
		t.Errorf("a third run: %+v", result)
	}
}

func TestShardsGiveTheRowsOfOneRun(t *testing.T) {
	o := tinyJob(t)
	want := resultOf(t, o)
	o.Out, o.Work = filepath.Join(t.TempDir(), "out"), t.TempDir()
	run := func(stage Stage, shard Shard) error {
		o := o
		o.Stage, o.Shard = stage, shard
		_, err := Run(t.Context(), o)
		return err
	}
	for _, step := range []struct {
		stage Stage
		shard Shard
		want  string
	}{
		{Scan, Shard{1, 2}, ""},
		{Extract, Shard{}, "run every shard of --stage scan"},
		{Scan, Shard{0, 2}, ""},
		{Scan, Shard{0, 2}, ""}, // a scheduler may repeat a task
		{Extract, Shard{2, 3}, ""},
		{Report, Shard{}, "run every shard of --stage extract"},
		{Extract, Shard{0, 3}, ""},
		{Report, Shard{}, ""},
		{Extract, Shard{1, 3}, ""},
	} {
		if err := run(step.stage, step.shard); (err == nil) != (step.want == "") || !strings.Contains(fmt.Sprint(err), step.want) {
			t.Fatalf("%s %v: got %v, want %q", step.stage, step.shard, err, step.want)
		}
	}
	expectSame(t, "in shards", contentOf(t, o.Out), want)
	if left := filesIn(t, o.Work); len(left) > 0 {
		t.Errorf("work is left: %v", left)
	}
}

func TestASecondRunIsLockedOut(t *testing.T) {
	o := tinyJob(t)
	second := o
	var refusal error
	o.gate = func(string, []byte) bool {
		_, refusal = Run(t.Context(), second)
		return true
	}
	if mustRun(t, o); !errors.Is(refusal, store.ErrLocked) {
		t.Errorf("the second run gave %v", refusal)
	}
}

func TestAChangedInputIsNoticed(t *testing.T) {
	options := plainForum("http://forum.test", 3)
	for _, stage := range []Stage{Scan, AllStages} {
		file := writeWARC(t, leanPagesOf(options))
		o := over(t, filepath.Dir(file))
		o.Stage = stage
		mustRun(t, o)
		writeFile(t, file, warcOf(t, slices.Values(leanPagesOf(plainForum("http://other.test", 4)))))
		o.Stage = AllStages
		expectSame(t, "after the change", resultOf(t, o), resultOf(t, over(t, file)))

		writeFile(t, file+".more.warc.gz", warcOf(t, slices.Values(leanPagesOf(options))))
		if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "more.warc.gz") {
			t.Errorf("with another file in the folder: %v", err)
		}
	}
}

func TestAFinishedFolderOutlivesItsInput(t *testing.T) {
	file := writeWARC(t, leanPagesOf(plainForum("http://forum.test", 3)))
	o := over(t, file)
	want := resultOf(t, o)
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	expectSame(t, "repeated", resultOf(t, o), want)
	o.Overwrite = true
	if _, err := Run(t.Context(), o); err == nil {
		t.Error("a job without any readable input succeeded")
	}
	expectSame(t, "after the failed overwrite", contentOf(t, o.Out), want)
}

func TestOverwriteRemovesOnlyOurFiles(t *testing.T) {
	o := tinyJob(t)
	mustRun(t, o)
	mine := []string{"archive/mine.warc.gz", "notes.txt", "posts/readme.md"}
	for _, name := range append(mine, table.IndexDir+"/segment") {
		writeFile(t, filepath.Join(o.Out, name), []byte("x"))
	}
	o.KeepPages = false
	if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "other options (--keep-pages)") {
		t.Fatalf("with other options: %v", err)
	}
	fresh := o
	fresh.Out, o.Overwrite = filepath.Join(t.TempDir(), "out"), true
	expectSame(t, "overwritten", resultOf(t, o), resultOf(t, fresh))
	want := slices.Sorted(slices.Values(append(filesIn(t, fresh.Out), mine...)))
	expectSame(t, "files", slices.Sorted(slices.Values(filesIn(t, o.Out))), want)
}

func TestOverwriteCannotRemoveItsOwnInput(t *testing.T) {
	o := tinyJob(t)
	want := resultOf(t, o)
	o.Overwrite = true
	for _, input := range []string{o.Out, filepath.Join(o.Out, table.KeptPagesDir, "part-00000"+keptSuffix)} {
		o.Input.Args = []string{input}
		if _, err := Run(t.Context(), o); !errors.As(err, new(UsageError)) {
			t.Errorf("%s: %v", input, err)
		}
		expectSame(t, "after the refusal", contentOf(t, o.Out), want)
	}
}
