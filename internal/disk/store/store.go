// Package store keeps the named files of an output or work folder, on a local
// disk or under an s3:// URL. A file appears whole or not at all, whenever the
// process dies. Nothing is atomic across files, so a unit of work made of
// several is committed by a marker file that is written last.
//
// Names are relative to the folder and use forward slashes. Directories come
// and go with the files in them.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// ErrLocked is returned by Lock while a live process holds the lock.
var ErrLocked = errors.New("in use by another run")

// A Folder holds named files. It is safe for concurrent use.
type Folder interface {
	// Location gives the path or URL of a file, or of the folder for "".
	Location(name string) string
	// Create starts a file, which replaces any of that name once committed.
	Create(name string) (Writer, error)
	// Open opens a file. If there is none, the error matches fs.ErrNotExist.
	Open(name string) (File, error)
	// OpenListed is Open for a file that List gave, which spares a bucket one request.
	OpenListed(entry Entry) (File, error)
	// List gives the committed files at any depth under dir ("" for all),
	// sorted by name. Locks are left out. A missing dir is an empty one.
	List(dir string) ([]Entry, error)
	// Remove removes a file, if it exists.
	Remove(name string) error
	// RemoveAll removes dir and all under it, locks and unfinished files too.
	RemoveAll(dir string) error
	// Sweep removes the unfinished files that dead processes left, among those
	// whose names start with prefix. The caller holds the lock on such names.
	Sweep(prefix string) error
	// Lock takes the named lock or fails with ErrLocked. A process that dies
	// does not keep it. The name is a plain word, such as "run" or "scan-3".
	Lock(name string) (unlock func(), err error)
}

// A Writer writes one file. It buffers, so small writes are cheap.
type Writer interface {
	io.Writer
	// Commit makes the file durable and visible. On an error nothing is left.
	Commit() error
	// Abort discards the file. It does nothing after Commit, so defer it.
	Abort()
}

// A File is an open file. ReadAt is safe for concurrent use. Each call may be
// a network request, so read in large pieces.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// An Entry describes a file in a listing.
type Entry struct {
	Name    string // relative to the folder, not to the listed directory
	Size    int64
	ModTime time.Time
}

func sortByName(entries []Entry) {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

// Open opens the folder at a local path or an s3:// URL. It creates nothing
// until a file is written or a lock is taken. Cancelling ctx ends requests in
// flight, but locks can still be released.
func Open(ctx context.Context, location string) (Folder, error) {
	if strings.HasPrefix(location, "s3://") {
		return openS3(ctx, location)
	}
	if scheme, _, ok := strings.Cut(location, "://"); ok {
		return nil, fmt.Errorf("%s: a folder is a local path or an s3:// URL, not %s://", location, scheme)
	}
	return Local(location), nil
}

// IsRemote says whether location is a URL and not a local path.
func IsRemote(location string) bool { return strings.Contains(location, "://") }

// WriteFile writes and commits a whole file.
func WriteFile(f Folder, name string, data []byte) error {
	w, err := f.Create(name)
	if err != nil {
		return err
	}
	defer w.Abort()
	if _, err := w.Write(data); err != nil {
		return err
	}
	return w.Commit()
}

// ReadFile reads a whole file.
func ReadFile(f Folder, name string) ([]byte, error) {
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, file.Size())
	if n, err := file.ReadAt(data, 0); n < len(data) {
		return nil, fmt.Errorf("read %s: %w", f.Location(name), err)
	}
	return data, nil
}
