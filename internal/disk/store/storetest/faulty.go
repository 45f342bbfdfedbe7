// Package storetest has what tests of the store and of its users share.
package storetest

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/threadmill/threadmill/internal/disk/store"
)

// ErrInjected is the cause of every error that a Faults makes.
var ErrInjected = errors.New("injected fault")

// Faults fails chosen changes (create, write, commit, remove) to the folders
// that it wraps. Run a job once with the zero value to count its Changes, then
// once for each value of FailAt.
type Faults struct {
	// FailAt is the number, from 1, of the change that fails. Zero is none.
	FailAt int64
	// Crash also fails every later change and leaves unfinished files behind,
	// as a killed process does.
	Crash bool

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
