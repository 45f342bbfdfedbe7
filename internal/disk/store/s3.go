package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/cenkalti/backoff/v5"
	"gocloud.dev/blob"
	"golang.org/x/sync/errgroup"
)

const (
	// partSize is the memory that an upload holds for each part. S3 allows
	// 10,000 parts, so a file can have 80 GB.
	partSize = 8 << 20
	// readAttempts covers a body that is cut; the SDK itself retries requests.
	readAttempts     = 3
	parallelRemovals = 8
)

// bucketFolder is the objects under one prefix. An object appears only when
// its upload is complete, so it needs no temporary name.
type bucketFolder struct {
	ctx    context.Context
	bucket *blob.Bucket
	url    string // with no slash at its end
	prefix string // empty, or with a slash at its end
	lease  leaseTiming
}

func openS3(ctx context.Context, url string) (Folder, error) {
	bucket, prefix, err := OpenBucket(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", url, err)
	}
	return &bucketFolder{ctx, bucket, strings.TrimRight(url, "/"), asDir(strings.TrimRight(prefix, "/")), defaultLease}, nil
}

func asDir(name string) string {
	if name = strings.TrimSuffix(name, "/"); name == "" || name == "." {
		return ""
	}
	return name + "/"
}

func (b *bucketFolder) Location(name string) string { return strings.TrimSuffix(b.url+"/"+name, "/") }

func (b *bucketFolder) explain(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: b.Location(name), Err: Explain(err)}
}

func (b *bucketFolder) Create(name string) (Writer, error) {
	ctx, cancel := context.WithCancel(b.ctx)
	w, err := b.bucket.NewWriter(ctx, b.prefix+name, &blob.WriterOptions{BufferSize: partSize, MaxConcurrency: 1})
	if err != nil {
		cancel()
		return nil, b.explain("create", name, err)
	}
	return &upload{folder: b, name: name, w: w, cancel: cancel}, nil
}

type upload struct {
	folder *bucketFolder
	name   string
	w      *blob.Writer
	cancel context.CancelFunc
	closed bool
}

func (u *upload) Write(p []byte) (int, error) {
	n, err := u.w.Write(p)
	return n, u.folder.explain("write", u.name, err)
}

func (u *upload) Commit() error {
	defer u.cancel()
	u.closed = true
	return u.folder.explain("write", u.name, u.w.Close())
}

func (u *upload) Abort() {
	if u.cancel(); !u.closed {
		u.closed = true
		u.w.Close() // after the cancellation, this discards the upload
	}
}

func (b *bucketFolder) Open(name string) (File, error) {
	attrs, err := b.bucket.Attributes(b.ctx, b.prefix+name)
	if err != nil {
		return nil, b.explain("open", name, err)
	}
	return object{b, name, attrs.Size}, nil
}

func (b *bucketFolder) OpenListed(entry Entry) (File, error) {
	return object{b, entry.Name, entry.Size}, nil
}

type object struct {
	folder *bucketFolder
	name   string
	size   int64
}

func (o object) Size() int64  { return o.size }
func (o object) Close() error { return nil }

func (o object) ReadAt(p []byte, offset int64) (n int, err error) {
	want := int(max(min(int64(len(p)), o.size-offset), 0))
	if want > 0 {
		_, err = backoff.Retry(o.folder.ctx, func() (int, error) {
			body, err := o.folder.bucket.NewRangeReader(o.folder.ctx, o.folder.prefix+o.name, offset+int64(n), int64(want-n), nil)
			if err != nil {
				return 0, backoff.Permanent(err)
			}
			defer body.Close()
			got, err := io.ReadFull(body, p[n:want])
			n += got
			return got, err
		}, backoff.WithBackOff(new(backoff.ZeroBackOff)), backoff.WithMaxTries(readAttempts), backoff.WithMaxElapsedTime(0))
	}
	if err == nil && n < len(p) {
		return n, io.EOF
	}
	return n, o.folder.explain("read", o.name, err)
}

func (b *bucketFolder) List(dir string) ([]Entry, error) {
	entries, err := b.list(asDir(dir))
	return slices.DeleteFunc(entries, func(e Entry) bool { return strings.HasPrefix(path.Base(e.Name), lockPrefix) }), err
}

// list gives the objects whose names start with prefix.
func (b *bucketFolder) list(prefix string) ([]Entry, error) {
	var entries []Entry
	objects := b.bucket.List(&blob.ListOptions{Prefix: b.prefix + prefix})
	for {
		o, err := objects.Next(b.ctx)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, b.explain("list", prefix, err)
		}
		// Some tools and servers keep an empty object for a directory.
		if !strings.HasSuffix(o.Key, "/") {
			entries = append(entries, Entry{strings.TrimPrefix(o.Key, b.prefix), o.Size, o.ModTime})
		}
	}
	sortByName(entries) // not every server lists in order
	return entries, nil
}

func (b *bucketFolder) Remove(name string) error {
	return ignoreMissing(b.explain("remove", name, b.bucket.Delete(b.ctx, b.prefix+name)))
}

func (b *bucketFolder) RemoveAll(dir string) error {
	entries, err := b.list(asDir(dir))
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(parallelRemovals)
	for _, entry := range entries {
		group.Go(func() error { return b.Remove(entry.Name) })
	}
	return group.Wait()
}

// Sweep has nothing to do, as an unfinished upload is no object. Only a killed
// process leaves its parts, for the bucket's own lifecycle rule to remove.
func (b *bucketFolder) Sweep(string) error { return nil }
