// Package find chooses a crawl's likely discussion pages from its URL index, and
// writes them as a record list. It fetches no page.
//
// A URL is chosen for its own words, or for a shape that recurs on its host in
// the way that threads do; a forum's index pages come with its threads. A wrong
// choice costs one request and a miss loses posts, so doubt lets a URL through.
package find

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/input"
)

// Options say what to search, and for what.
type Options struct {
	// Out is the list to write: a path or an s3:// URL.
	Out   string
	Input input.Spec
	// Languages, Sites and Domains narrow the list. A domain stands for all hosts under it too.
	Languages, Sites, Domains []string
	Workers                   int
	// Progress is told how many of the index files are done.
	Progress func(done, total int)
	Log      *slog.Logger
}

// A Record is a row of the list.
type Record struct {
	URL    string `parquet:"url"`
	File   string `parquet:"warc_filename,dict"`
	Offset int64  `parquet:"warc_record_offset"`
	Length int64  `parquet:"warc_record_length"`
}

// Counts compare the list with the index.
type Counts struct {
	ChosenPages, ChosenBytes int64
	// Bytes leaves out the PagesUnread, which lie where no wanted host can.
	Pages, PagesUnread, Bytes int64
	// BadRows were chosen, but do not say where their record is.
	BadRows     int64
	FirstBadRow string
}

// A Result describes a list that was written.
type Result struct {
	Counts
	// Files is how many index files there are. The list lacks the pages of those that Failed.
	Files, Resumed, Failed int
}

type finder struct {
	Options
	narrowing narrowing

	mu     sync.Mutex
	result Result
	done   int
}

// Run writes the list. The same options resume a run that stopped, or in which a file failed.
func Run(ctx context.Context, o Options) (*Result, error) {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.Input.Network.Log = o.Log
	n, err := newNarrowing(o)
	if err != nil {
		return nil, err
	}
	set, err := input.ResolveIndexes(ctx, o.Input)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	if err := checkFiles(o.Out, set.Sources); err != nil {
		return nil, err
	}
	f := finder{Options: o, narrowing: n, result: Result{Files: len(set.Sources)}}
	return &f.result, f.run(ctx, set.Sources)
}

func checkFiles(out string, sources []*input.Source) error {
	if len(sources) == 0 {
		return errors.New("the input has no .parquet file")
	}
	existing, err := os.Stat(out)
	if err == nil && existing.IsDir() || strings.HasSuffix(out, "/") {
		return fmt.Errorf("%w: --out %s is a directory; name a file such as records.parquet", input.ErrUsage, out)
	}
	for _, source := range sources {
		if info, err := os.Stat(source.Name); source.Name == out || err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("%w: --out %s is one of the index files, and would replace it", input.ErrUsage, out)
		}
	}
	return nil
}

func (f *finder) run(ctx context.Context, sources []*input.Source) error {
	dir, name := filepath.Split(f.Out)
	out, err := store.Open(ctx, cmp.Or(dir, "."))
	if err != nil {
		return err
	}
	workName := "." + name + ".work"
	work, err := store.Open(ctx, out.Location(workName))
	if err != nil {
		return err
	}
	unlock, err := work.Lock("find")
	if err != nil {
		return fmt.Errorf("%s: %w", f.Out, err)
	}
	unlock = sync.OnceFunc(unlock)
	defer unlock()
	parts, err := f.makeParts(ctx, work, sources)
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		unlock()
		return errors.Join(errors.New("no index file could be read"), removeIfEmpty(out, workName))
	}
	if err := f.writeList(out, name, parts); err != nil || f.result.Failed > 0 {
		return err
	}
	unlock()
	return out.RemoveAll(workName)
}

// removeIfEmpty spares the parts of an earlier command with other inputs.
func removeIfEmpty(folder store.Folder, dir string) error {
	if entries, err := folder.List(dir); err != nil || len(entries) > 0 {
		return err
	}
	return folder.RemoveAll(dir)
}

// makeParts returns the parts of the sources that could be read, in their order.
func (f *finder) makeParts(ctx context.Context, work store.Folder, sources []*input.Source) ([]part, error) {
	parts := make([]part, len(sources))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(cmp.Or(f.Workers, runtime.GOMAXPROCS(0)))
	for i, source := range sources {
		workers.Go(func() error {
			p := newPart(work, source, f.narrowing)
			resumed, err := f.makePart(ctx, p)
			if ctx.Err() != nil || errors.As(err, new(workError)) || errors.Is(err, fetch.ErrBlocked) || errors.Is(err, store.ErrCredentials) {
				return cmp.Or(ctx.Err(), err)
			}
			if f.note(source, resumed, err); err == nil {
				parts[i] = p
			}
			return nil
		})
	}
	err := workers.Wait()
	return slices.DeleteFunc(parts, func(p part) bool { return p.source == nil }), err
}

func (f *finder) makePart(ctx context.Context, p part) (resumed bool, err error) {
	if err := cmp.Or(ctx.Err(), p.source.Err); err != nil {
		return false, err
	}
	if done, err := p.isDone(); done || err != nil {
		return done, asWorkError(err)
	}
	return false, p.write(ctx, f.narrowing)
}

func (f *finder) note(source *input.Source, resumed bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil {
		f.result.Failed++
		f.Log.Warn(named(source, err))
	} else if resumed {
		f.result.Resumed++
	}
	if f.done++; f.Progress != nil {
		f.Progress(f.done, f.result.Files)
	}
}

func (f *finder) writeList(out store.Folder, name string, parts []part) error {
	file, err := out.Create(name)
	if err != nil {
		return err
	}
	defer file.Abort()
	list, total := table.Table[Record]{}.NewWriter(file), &f.result.Counts
	for _, p := range parts {
		c, err := p.read(list.Write)
		if err != nil {
			return fmt.Errorf("write %s: %w", f.Out, err)
		}
		if c.BadRows > 0 {
			f.Log.Warn(fmt.Sprintf("%s: %s has no usable file name, offset or length; %d such rows are left out", p.source.Name, c.FirstBadRow, c.BadRows))
		}
		total.ChosenPages += c.ChosenPages
		total.ChosenBytes += c.ChosenBytes
		total.Pages += c.Pages
		total.PagesUnread += c.PagesUnread
		total.Bytes += c.Bytes
		total.BadRows += c.BadRows
	}
	if err := list.Close(); err != nil {
		return err
	}
	return file.Commit()
}

func named(source *input.Source, err error) string {
	if strings.Contains(err.Error(), source.Name) {
		return err.Error()
	}
	return source.Name + ": " + err.Error()
}
