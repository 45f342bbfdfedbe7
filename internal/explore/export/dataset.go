package export

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"slices"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
)

const (
	cardFile = "README.md"
	// partPattern names the files of a config within its folder.
	partPattern = "train-*.parquet"
	// partBytes keeps files to a size that uploads well and is read in parallel.
	partBytes = 256 << 20
)

// Dataset writes a folder for Hugging Face's load_dataset, and returns the number
// of posts. command is how the user asked for it. The card is written last, so
// that a folder with a whole one is complete.
func (s *Selection) Dataset(ctx context.Context, out store.Folder, command string) (posts int64, err error) {
	if err := claim(out); err != nil {
		return 0, err
	}
	c := newCard(s, command)
	counted := func(yield func(document, error) bool) {
		for d, err := range s.documents {
			if c.count(d); !yield(d, err) {
				return
			}
		}
	}
	if c.Posts, err = writeParts(ctx, s, out, table.Posts.Name, s.postRows); err != nil {
		return 0, err
	}
	if c.Documents, err = writeParts(ctx, s, out, documentsTable, counted); err != nil {
		return 0, err
	}
	if c.Answers, err = writeParts(ctx, s, out, qaTable, s.answers); err != nil {
		return 0, err
	}
	text, err := c.render()
	if err != nil {
		return 0, err
	}
	return c.Posts, store.WriteFile(out, cardFile, text)
}

// claim clears an earlier data set out of a folder, and refuses one with other files in its way.
func claim(out store.Folder) error {
	if _, err := store.ReadFile(out, table.ManifestFile); err == nil {
		return fmt.Errorf("%s is an output folder: give the data set a folder of its own", out.Location(""))
	}
	card, err := store.ReadFile(out, cardFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	ours := bytes.Contains(card, []byte(cardMark))
	inTheWay := func(name string) error {
		return fmt.Errorf("%s was not written by export: remove it, or name another folder", out.Location(name))
	}
	if err == nil && !ours {
		return inTheWay(cardFile)
	}
	var stale []string
	for _, config := range []string{table.Posts.Name, documentsTable, qaTable} {
		files, err := out.List(config)
		if err != nil {
			return err
		}
		for _, file := range files {
			if isPart, _ := path.Match(config+"/"+partPattern, file.Name); isPart { // the pattern is valid
				stale = append(stale, file.Name)
			}
		}
	}
	if len(stale) > 0 && !ours {
		return inTheWay(slices.Min(stale))
	}
	err = store.WriteFile(out, cardFile, []byte(cardMark+"\nThis export is unfinished: repeat its command.\n"))
	for _, name := range stale {
		err = cmp.Or(err, out.Remove(name))
	}
	return err
}

// writeParts writes a config. An empty one has one part with no rows.
func writeParts[R any](ctx context.Context, s *Selection, out store.Folder, config string, rows iter.Seq2[R, error]) (written int64, err error) {
	from := newCursor(rows)
	defer from.stop()
	writePart := func(number int) error {
		file, err := out.Create(fmt.Sprintf("%s/train-%05d.parquet", config, number))
		if err != nil {
			return err
		}
		defer file.Abort()
		size := &teller{w: file}
		to := newParquetWriter[R](size, s.batchBytes())
		for row := range from.while(func(R) bool { return size.position < partBytes }) {
			if err := cmp.Or(ctx.Err(), to.Write(row)); err != nil {
				return err
			}
			written++
		}
		if err := cmp.Or(from.err, to.Close()); err != nil {
			return err
		}
		return file.Commit()
	}
	for number := 0; err == nil && (number == 0 || from.more); number++ {
		err = writePart(number)
	}
	return written, err
}

func newParquetWriter[R any](w io.Writer, groupBytes int) *table.Writer[R] {
	to := table.Table[R]{}.NewWriter(w)
	to.GroupBytes = groupBytes
	return to
}
