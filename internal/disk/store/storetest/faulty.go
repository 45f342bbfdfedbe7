// Package storetest has what tests of the store and of its users share.
package storetest

import (
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"

	"github.com/threadmill/threadmill/internal/disk/store"
)

// ErrInjected is the cause of every error that a Faults makes.
var ErrInjected = errors.New("injected fault")

// Faults fails chosen changes (create, write, remove, and commit, which is a sync and a rename) to the folders
// that it wraps. Run a job once with the zero value to count its Changes, then
// once for each value of FailAt.
type Faults struct {
	// FailAt is the number, from 1, of the change that fails. Zero is none.
	FailAt int64
	// Crash also fails every later change and leaves unfinished files behind,
	// as a killed process does.
	Crash bool

	// Reads also counts each listing, opening and read as a change.
	Reads bool

	changes atomic.Int64
}

// Wrap returns a folder whose changes count towards FailAt.
func (f *Faults) Wrap(folder store.Folder) store.Folder { return faultyFolder{folder, f} }

// Changes says how many changes have been tried.
func (f *Faults) Changes() int64 { return f.changes.Load() }

func (f *Faults) change(op, name string) error {
	if n := f.changes.Add(1); n == f.FailAt || f.crashed() {
		return fmt.Errorf("%s %s: %w", op, name, ErrInjected)
	}
	return nil
}

func (f *Faults) crashed() bool { return f.Crash && f.FailAt > 0 && f.Changes() >= f.FailAt }

type faultyFolder struct {
	store.Folder
	faults *Faults
}

func (f faultyFolder) Create(name string) (store.Writer, error) {
	if err := f.faults.change("create", name); err != nil {
		return nil, err
	}
	w, err := f.Folder.Create(name)
	if err != nil {
		return nil, err
	}
	return faultyWriter{w, name, f.faults}, nil
}

// read fails as a disk or a bucket does.
func (f *Faults) read(op, name string) error {
	if f.Reads && f.change(op, name) != nil {
		return &fs.PathError{Op: op, Path: name, Err: ErrInjected}
	}
	return nil
}

func (f faultyFolder) List(dir string) ([]store.Entry, error) {
	if err := f.faults.read("list", dir); err != nil {
		return nil, err
	}
	return f.Folder.List(dir)
}

func (f faultyFolder) OpenListed(entry store.Entry) (store.File, error) { return f.Open(entry.Name) }

func (f faultyFolder) Open(name string) (store.File, error) {
	if err := f.faults.read("open", name); err != nil {
		return nil, err
	}
	file, err := f.Folder.Open(name)
	if err != nil {
		return nil, err
	}
	return faultyFile{file, name, f.faults}, nil
}

type faultyFile struct {
	store.File
	name   string
	faults *Faults
}

func (f faultyFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.faults.read("read", f.name); err != nil {
		n, _ := f.File.ReadAt(p[:len(p)/2], offset)
		return n, err
	}
	return f.File.ReadAt(p, offset)
}

func (f faultyFolder) Remove(name string) error {
	if err := f.faults.change("remove", name); err != nil {
		return err
	}
	return f.Folder.Remove(name)
}

// RemoveAll goes file by file, so that a fault can fall between two.
func (f faultyFolder) RemoveAll(dir string) error {
	entries, err := f.List(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := f.Remove(entry.Name); err != nil {
			return err
		}
	}
	if err := f.faults.change("remove", dir); err != nil {
		return err
	}
	return f.Folder.RemoveAll(dir)
}

type faultyWriter struct {
	store.Writer
	name   string
	faults *Faults
}

func (w faultyWriter) Write(p []byte) (int, error) {
	if err := w.faults.change("write", w.name); err != nil {
		n, _ := w.Writer.Write(p[:len(p)/2])
		return n, err
	}
	return w.Writer.Write(p)
}

func (w faultyWriter) Commit() error {
	if err := w.faults.change("commit", w.name); err != nil {
		w.Abort()
		return err
	}
	return w.Writer.Commit()
}

func (w faultyWriter) Abort() {
	if !w.faults.crashed() {
		w.Writer.Abort()
	}
}
