package datasets

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/synth"
)

var generatedFiles = []string{ArchiveFile, TruthFile, UsersFile}

// A folder is the files being generated. They have temporary names until commit.
type folder struct {
	dir     string
	options Options
	files   map[string]*pendingFile
	warc    *archive.Writer
	labels  *json.Encoder
	counts  Counts
}

type pendingFile struct {
	*bufio.Writer
	file *os.File
}

func createFolder(dir string, o Options) (*folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, optionsFile)); err != nil {
		for _, name := range generatedFiles {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return nil, fmt.Errorf("%s exists and is not synthetic; choose another folder", filepath.Join(dir, name))
			}
		}
	}
	f := &folder{dir: dir, options: o, files: map[string]*pendingFile{}}
	for _, name := range generatedFiles {
		file, err := os.Create(filepath.Join(dir, "."+name+".tmp"))
		if err != nil {
			f.discard()
			return nil, err
		}
		f.files[name] = &pendingFile{bufio.NewWriterSize(file, 1<<16), file}
	}
	f.warc = archive.NewWriter(f.files[ArchiveFile])
	f.labels = json.NewEncoder(f.files[TruthFile])
	f.labels.SetEscapeHTML(false)
	return f, nil
}

func (f *folder) addSite(ctx context.Context, s site) error {
	f.counts.Sites++
	for page := range s.pages {
		if err := errors.Join(ctx.Err(), f.addPage(page)); err != nil {
			return err
		}
	}
	for _, source := range s.forums {
		if _, err := f.files[UsersFile].WriteString(strings.Join(source.Users(), "\n") + "\n"); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) addPage(page synth.Page) error {
	f.counts.Responses++
	if err := f.warc.Write(page.Capture()); err != nil || page.Location != "" {
		return err
	}
	if label := page.Label; label.Type == forum.ThreadPage && !label.Variant {
		f.counts.Posts += len(label.Posts)
		if label.Page == 1 {
			f.counts.Threads++
		}
	}
	return f.labels.Encode(page.Label)
}

func (f *folder) commit() error {
	for _, name := range generatedFiles {
		if err := errors.Join(f.files[name].Flush(), f.files[name].file.Close()); err != nil {
			return err
		}
	}
	options, err := json.Marshal(f.options)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(f.dir, optionsFile), append(options, '\n'), 0o666); err != nil {
		return err
	}
	for _, name := range generatedFiles {
		if err := os.Rename(f.files[name].file.Name(), filepath.Join(f.dir, name)); err != nil {
			return err
		}
		delete(f.files, name)
	}
	return nil
}

// discard removes the files that were not committed.
func (f *folder) discard() {
	for _, pending := range f.files {
		pending.file.Close()
		os.Remove(pending.file.Name())
	}
}
