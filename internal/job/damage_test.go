package job

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/disk/store/storetest"
	"github.com/threadmill/threadmill/internal/output/table"
)

// inShards runs the stages as a cluster would, so that there are bundles, and stops at an error.
func inShards(t *testing.T, o Options) (result *Result, err error) {
	for _, stage := range []Stage{Scan, Extract, Report} {
		if o.Stage, o.Shard = stage, (Shard{0, 2}); stage == Scan {
			_, err = Run(t.Context(), o)
			o.Shard.Index = 1
		} else {
			o.Shard = Shard{}
		}
		if err == nil {
			result, err = Run(t.Context(), o)
		}
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

func TestAFaultAtAnyReadIsToldAndMended(t *testing.T) {
	o := tinyJob(t)
	o.Input.Args = o.Input.Args[:1]
	o.gate = func(url string, _ []byte) bool { return len(url)%2 == 0 } // the others are read again
	inject := func(o Options, faults *storetest.Faults) Options {
		o.wrapFolder = func(f store.Folder) store.Folder { return coarse{faults.Wrap(f)} }
		o.Input.WrapFolder = faults.Wrap
		return o
	}
	count := &storetest.Faults{Reads: true}
	if result, err := inShards(t, inject(o, count)); err != nil || result.Errors > 0 || result.Manifest.Rows["posts"] == 0 {
		t.Fatalf("%+v, %v", result, err)
	}
	want := contentOf(t, o.Out)
	for at := int64(1); at <= count.Changes(); at++ {
		t.Run(fmt.Sprint("operation ", at), func(t *testing.T) {
			t.Parallel()
			o := o
			o.Out = filepath.Join(t.TempDir(), "out")
			result, err := inShards(t, inject(o, &storetest.Faults{Reads: true, FailAt: at}))
			if err == nil && result.Errors == 0 {
				expectSame(t, "with no word of the fault", contentOf(t, o.Out), want)
			} else if err != nil && !errors.Is(err, storetest.ErrInjected) {
				t.Errorf("the error hides its cause: %v", err)
			}
			expectSame(t, "repeated", resultOf(t, o), want)
		})
	}
}

var harms = map[string]func([]byte) []byte{
	"cut":     func(data []byte) []byte { return data[:len(data)/2] },
	"flipped": func(data []byte) []byte { data[len(data)/2] ^= 1; return data },
}

func harm(t *testing.T, path string, how func([]byte) []byte) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, path, how(data))
}

// A stopper fails to create the first file whose name has the suffix.
type stopper struct {
	store.Folder
	suffix string
}

func (s stopper) Create(name string) (store.Writer, error) {
	if strings.HasSuffix(name, s.suffix) {
		return nil, storetest.ErrInjected
	}
	return s.Folder.Create(name)
}

func TestEachKindOfDamagedWorkFileIsMadeAgain(t *testing.T) {
	o := over(t, writeWARC(t, leanPagesOf(plainForum("http://forum.test", 8))))
	o.Workers, o.Memory = 1, 2*minMemory
	want := resultOf(t, o)
	for kind, stopAt := range map[string]string{".spill": ".facts", ".bundle": ".facts", ".facts": "00000.json", "00000.json": table.LoadSQLFile} {
		for name, how := range harms {
			o.Out = filepath.Join(t.TempDir(), "out")
			stopped := o
			stopped.wrapFolder = func(f store.Folder) store.Folder { return stopper{f, stopAt} }
			var err error
			if kind == ".bundle" {
				_, err = inShards(t, stopped)
			} else {
				_, err = Run(t.Context(), stopped)
			}
			harmed := 0
			for _, file := range filesIn(t, o.Out) {
				if strings.HasSuffix(file, kind) {
					harm(t, filepath.Join(o.Out, file), how)
					harmed++
				}
			}
			if err == nil || harmed == 0 {
				t.Fatalf("%d files of kind %s after %v", harmed, kind, err)
			}
			expectSame(t, kind+" "+name, resultOf(t, o), want)
		}
	}
}

func TestABadPartIsNamedAndMended(t *testing.T) {
	const part = "posts/part-00000.parquet"
	o := tinyJob(t)
	want, path := resultOf(t, o), filepath.Join(o.Out, part)
	for name, spoil := range map[string]func(){
		"missing": func() { os.Remove(path) },
		"cut":     func() { harm(t, path, harms["cut"]) },
		"flipped": func() { harm(t, path, harms["flipped"]) },
	} {
		spoil()
		_, err := table.Open(o.Out)
		if o.Overwrite = name == "flipped"; o.Overwrite {
			for _, err = range table.Posts.Read(o.Out) {
				break
			}
		}
		if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), part) {
			t.Errorf("%s: %v", name, err)
		}
		expectSame(t, name, resultOf(t, o), want)
	}
}
