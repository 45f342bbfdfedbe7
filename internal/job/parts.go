package job

import (
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
)

const (
	partPrefix = "part-"
	keptSuffix = ".warc.gz"
	// The report stage writes parts with these labels: one with the scan's
	// errors, and one with the metrics over all sites or with no rows.
	scanLabel, totalsLabel = "scan", "totals"
)

func partitionLabel(number int) string { return fmt.Sprintf("%05d", number) }

// A partSet writes one part of each table. A part is begun by its first row,
// since a Parquet writer is costly. Every row of the output passes through
// emit. It is not safe for concurrent use.
type partSet struct {
	*job
	label     string
	files     map[string]*partFile // by folder
	rows      map[string]int64     // by table
	committed []table.Part
}

// A partFile is a file on its way into the output folder.
type partFile struct {
	file store.Writer
	part table.Part
	rows io.Closer // a *table.Writer, or nil for a file that is no table's
}

func (f *partFile) Write(p []byte) (int, error) {
	return io.MultiWriter(&f.part, f.file).Write(p)
}

func (j *job) newPartSet(label string) *partSet {
	return &partSet{job: j, label: label, files: map[string]*partFile{}, rows: map[string]int64{}}
}

// emit writes a row, given as a pointer to one of the structs of package table.
func (p *partSet) emit(row any) error {
	switch row := row.(type) {
	case *table.Link:
		return writeRow(p, table.Links, row)
	case *table.Page:
		return writeRow(p, table.Pages, row)
	case *table.Post:
		return writeRow(p, table.Posts, row)
	case *table.Thread:
		return writeRow(p, table.Threads, row)
	case *table.Board:
		return writeRow(p, table.Boards, row)
	case *table.Flip:
		return writeRow(p, table.Flips, row)
	case *table.Site:
		return writeRow(p, table.Sites, row)
	case *table.Metric:
		return writeRow(p, table.Metrics, row)
	case *table.Error:
		return writeRow(p, table.Errors, row)
	}
	return fmt.Errorf("a %T is a row of no table", row)
}

// writeRow only begins the part if row is nil.
func writeRow[R any](p *partSet, t table.Table[R], row *R) error {
	file, err := p.file(t.Name, table.PartSuffix)
	if err != nil {
		return err
	}
	if file.rows == nil {
		file.rows = t.NewWriter(file)
	}
	if row == nil {
		return nil
	}
	p.rows[t.Name]++
	return file.rows.(*table.Writer[R]).Write(*row)
}

// beginEmpty begins a part of each table that has no rows, so that queries
// still find its columns.
func (p *partSet) beginEmpty(rows map[string]int64) error {
	for name, none := range map[string]any{
		table.Posts.Name: (*table.Post)(nil), table.Threads.Name: (*table.Thread)(nil), table.Boards.Name: (*table.Board)(nil),
		table.Flips.Name: (*table.Flip)(nil), table.Pages.Name: (*table.Page)(nil), table.Links.Name: (*table.Link)(nil),
		table.Sites.Name: (*table.Site)(nil), table.Metrics.Name: (*table.Metric)(nil), table.Errors.Name: (*table.Error)(nil),
	} {
		if rows[name] == 0 {
			if err := p.emit(none); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *partSet) keptPages() (io.Writer, error) { return p.file(table.KeptPagesDir, keptSuffix) }

func (p *partSet) file(dir, suffix string) (*partFile, error) {
	if p.files[dir] == nil {
		name := dir + "/" + partPrefix + p.label + suffix
		file, err := p.out.Create(name)
		if err != nil {
			return nil, err
		}
		p.files[dir] = &partFile{file: file, part: table.Part{Name: name}}
	}
	return p.files[dir], nil
}

// commit ends the files side by side, as each waits for the disk.
func (p *partSet) commit() error {
	var group errgroup.Group
	for _, f := range p.files {
		group.Go(func() error {
			if f.rows != nil {
				if err := f.rows.Close(); err != nil {
					return err
				}
			}
			return f.file.Commit()
		})
	}
	err := group.Wait()
	for _, f := range p.files {
		p.committed = append(p.committed, f.part)
	}
	return err
}

// abort discards the files, unless they are committed.
func (p *partSet) abort() {
	for _, f := range p.files {
		f.file.Abort()
	}
}

// readTable yields a table's rows from a local or remote output folder. An
// error is the last value.
func readTable[R any](out store.Folder, t table.Table[R]) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var none R
		files, err := out.List(t.Name)
		for i := 0; i < len(files) && err == nil; i++ {
			if !strings.HasSuffix(files[i].Name, table.PartSuffix) {
				continue
			}
			var more bool
			if more, err = readPart(out, files[i].Name, t, yield); !more && err == nil {
				return
			}
		}
		if err != nil {
			yield(none, err)
		}
	}
}

func readPart[R any](out store.Folder, name string, t table.Table[R], yield func(R, error) bool) (more bool, err error) {
	file, err := out.Open(name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for row, err := range t.ReadPart(file, file.Size()) {
		if err != nil {
			return false, fmt.Errorf("%s: %w", out.Location(name), err)
		}
		if !yield(row, nil) {
			return false, nil
		}
	}
	return true, nil
}
