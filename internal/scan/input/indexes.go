package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/scan/fetch"
)

// ResolveIndexes is Resolve for the Parquet files of URL indexes. Each source
// is of kind Index, or has an error. Sites plays no part.
func ResolveIndexes(ctx context.Context, spec Spec) (*Set, error) {
	spec.forIndexes, spec.Sites = true, nil
	return Resolve(ctx, spec)
}

// addIndexCrawl takes in the files of a crawl's columnar index.
func (r *resolver) addIndexCrawl(id string) error {
	err := r.addIndexList(r.underBase("crawl-data/" + id + "/cc-index-table.paths.gz"))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no columnar index of a crawl %s (an id is like CC-MAIN-2024-22): %w", id, err)
	}
	return err
}

// addIndex takes in a file whose kind is known.
func (r *resolver) addIndex(s *Source) error {
	switch {
	case s.Err != nil:
		return s.Err
	case s.Kind == pathList:
		return r.addIndexList(s.Name)
	case s.Kind != recordList && s.Kind != Index:
		return fmt.Errorf("%s is neither a Parquet file nor a list of such files", s.Name)
	}
	s.Kind, s.set = Index, r.Set
	r.Sources = append(r.Sources, s)
	return nil
}

func (r *resolver) addIndexList(list string) error {
	r.narrowed = true
	paths, err := r.readPaths(list)
	if err != nil {
		return err
	}
	if paths = slices.DeleteFunc(paths, indexesNoPages); len(paths) == 0 {
		return fmt.Errorf("%s: the list names no index files", list)
	}
	if paths, err = r.narrow(paths); err != nil {
		return err
	}
	for _, p := range paths {
		switch name := r.locate(list, p); {
		case r.stopped():
		case fetch.IsURL(name):
			r.add(&Source{Name: name, Kind: Index, Size: UnknownSize, Remote: true})
		default:
			r.addPath(name, "")
		}
	}
	return nil
}

// indexesNoPages knows the parts of Common Crawl's index that list robots.txt files and failed fetches.
func indexesNoPages(name string) bool {
	return strings.Contains(name, "subset=robotstxt") || strings.Contains(name, "subset=crawldiagnostics")
}

func checkListedIndex(p string) error {
	if !strings.HasSuffix(baseName(p), ".parquet") {
		return errors.New("it names no Parquet file: use the crawl's cc-index-table.paths.gz")
	}
	return nil
}

// A Sparse is a file of which only some ranges are wanted.
type Sparse interface {
	store.File
	// Prefetch gets a range in one request, so that reads within it cost none.
	Prefetch(offset, length int64) error
}

// OpenSparse opens an index. The ranges of a remote one are kept in tempDir until it is closed.
func (s *Source) OpenSparse(ctx context.Context, tempDir string) (Sparse, error) {
	if !s.Remote {
		file, err := s.OpenAt(ctx)
		return localSparse{file}, err
	}
	copies, err := extsort.NewTempFile(tempDir)
	if err != nil {
		return nil, err
	}
	file := &remoteSparse{ctx: ctx, source: s, copies: copies}
	if err := file.Prefetch(0, int64(len(parquetMagic))); err != nil { // which tells the size
		file.Close()
		return nil, err
	}
	return file, nil
}

type localSparse struct{ store.File }

func (localSparse) Prefetch(_, _ int64) error { return nil }

// A remoteSparse is not safe for concurrent use.
type remoteSparse struct {
	ctx     context.Context
	source  *Source
	info    fetch.Info
	copies  *extsort.TempFile
	extents []extent
	copied  int64
}

// An extent is a range of a remote file, and the place of its copy.
type extent struct{ offset, length, place int64 }

func (f *remoteSparse) Size() int64  { return f.info.Size }
func (f *remoteSparse) Close() error { return f.copies.Close() }

func (f *remoteSparse) Prefetch(offset, length int64) error {
	set := f.source.set
	stream, err := set.client.Open(f.ctx, set.address(f.source.Name), offset, length)
	if err != nil {
		return err
	}
	defer stream.Close()
	switch {
	case stream.Size < 0:
		return &fetch.Error{URL: f.source.Name, Err: fetch.ErrNoRanges}
	case len(f.extents) > 0 && (stream.Size != f.info.Size || stream.Version != f.info.Version):
		return &fetch.Error{URL: f.source.Name, Err: errors.New("the file changed while it was read")}
	}
	length, err = io.Copy(io.NewOffsetWriter(f.copies, f.copied), stream)
	if err != nil {
		return err
	}
	f.info, f.extents = stream.Info, append(f.extents, extent{offset, length, f.copied})
	f.copied += length
	return nil
}

func (f *remoteSparse) ReadAt(p []byte, offset int64) (int, error) {
	length := min(int64(len(p)), f.Size()-offset)
	if length <= 0 {
		return 0, io.EOF
	}
	holds := func(e extent) bool { return e.offset <= offset && offset+length <= e.offset+e.length }
	at := slices.IndexFunc(f.extents, holds)
	if at < 0 {
		if err := f.Prefetch(offset, length); err != nil {
			return 0, err
		}
		at = len(f.extents) - 1
	}
	e := f.extents[at]
	return io.NewSectionReader(f.copies, e.place, e.length).ReadAt(p, offset-e.offset)
}
