package store

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

const (
	// An unfinished file is .NAME.RANDOM.unfinished beside NAME. Readers of
	// Parquet folders skip it for either the dot or the suffix.
	unfinishedSuffix = ".unfinished"
	lockPrefix       = ".threadmill-lock-"
	writeBufferSize  = 128 << 10
)

// Local returns the folder at a path on a local or network file system.
func Local(dir string) Folder { return local(filepath.Clean(dir)) }

type local string

func (l local) Location(name string) string {
	return filepath.Join(string(l), filepath.FromSlash(name))
}

func (l local) Create(name string) (Writer, error) {
	final := l.Location(name)
	dir, base := filepath.Split(final)
	if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
		return nil, err
	}
	// os.CreateTemp would hide the finished file from other users.
	file, err := os.OpenFile(dir+"."+base+"."+rand.Text()[:10]+unfinishedSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &localWriter{Writer: bufio.NewWriterSize(file, writeBufferSize), file: file, final: final}, nil
}

type localWriter struct {
	*bufio.Writer
	file  *os.File
	final string
}

func (w *localWriter) Commit() error {
	defer w.Abort()
	// Without the sync, a power cut could leave the new name on an empty file.
	for _, step := range []func() error{w.Flush, w.file.Sync, w.file.Close} {
		if err := step(); err != nil {
			return err
		}
	}
	return os.Rename(w.file.Name(), w.final)
}

func (w *localWriter) Abort() {
	w.file.Close()
	os.Remove(w.file.Name())
}

func (l local) Open(name string) (File, error) {
	file, err := os.Open(l.Location(name))
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	return localFile{file, info.Size()}, nil
}

func (l local) OpenListed(entry Entry) (File, error) { return l.Open(entry.Name) }

type localFile struct {
	*os.File
	size int64
}

func (f localFile) Size() int64 { return f.size }

func (l local) List(dir string) ([]Entry, error) {
	var entries []Entry
	err := l.walk(dir, func(name string, d fs.DirEntry) error {
		if _, unfinished := finalName(name); unfinished || strings.HasPrefix(d.Name(), lockPrefix) {
			return nil
		}
		info, err := d.Info()
		if err == nil {
			entries = append(entries, Entry{name, info.Size(), info.ModTime()})
		}
		return ignoreMissing(err)
	})
	sortByName(entries)
	return entries, err
}

// walk visits the files under dir, of which other processes may be removing some.
func (l local) walk(dir string, visit func(name string, d fs.DirEntry) error) error {
	root := l.Location(dir)
	// The separator makes WalkDir follow a root that is a symbolic link.
	return filepath.WalkDir(root+string(filepath.Separator), func(file string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return ignoreMissing(err)
		}
		rel, err := filepath.Rel(root, file)
		if err != nil {
			return err
		}
		return visit(path.Join(dir, filepath.ToSlash(rel)), d)
	})
}

// finalName gives the name that an unfinished file was meant to have.
func finalName(name string) (final string, unfinished bool) {
	dir, base := path.Split(name)
	base, ok := strings.CutSuffix(base, unfinishedSuffix)
	random := strings.LastIndexByte(base, '.')
	if !ok || random < 1 || base[0] != '.' {
		return "", false
	}
	return dir + base[1:random], true
}

func (l local) Remove(name string) error { return ignoreMissing(os.Remove(l.Location(name))) }

func (l local) RemoveAll(dir string) error { return os.RemoveAll(l.Location(dir)) }

func (l local) Sweep(prefix string) error {
	dir, _ := path.Split(prefix)
	return l.walk(dir, func(name string, _ fs.DirEntry) error {
		if final, unfinished := finalName(name); unfinished && strings.HasPrefix(final, prefix) {
			return l.Remove(name)
		}
		return nil
	})
}

// Lock takes an advisory lock on a file, which the system drops when the process ends.
func (l local) Lock(name string) (func(), error) {
	if err := os.MkdirAll(string(l), 0o777); err != nil {
		return nil, err
	}
	for {
		lock := flock.New(l.Location(lockPrefix+name), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		held, err := lock.TryLock()
		if errors.Is(err, syscall.ENOSYS) || errors.Is(err, syscall.ENOTSUP) {
			return nil, fmt.Errorf("%s: this file system has no locks: %w", l, err)
		} else if err != nil {
			return nil, err
		} else if !held {
			return nil, fmt.Errorf("%s: %w", l, ErrLocked)
		}
		if stillNamed(lock) {
			return func() { release(lock) }, nil
		}
		lock.Close() // its last holder removed it between our opening and locking it
	}
}

func stillNamed(lock *flock.Flock) bool {
	locked, err := lock.Stat()
	named, nameErr := os.Stat(lock.Path())
	return err == nil && nameErr == nil && os.SameFile(locked, named)
}

// release removes the file while it is still locked. Windows allows that only
// afterwards, but then also refuses it if another process has the file open.
func release(lock *flock.Flock) {
	err := os.Remove(lock.Path())
	lock.Close()
	if ignoreMissing(err) != nil {
		os.Remove(lock.Path())
	}
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
