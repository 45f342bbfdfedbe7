package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/scan/fetch"
)

// addUnseen takes in a remote archive without asking about it.
func (r *resolver) addUnseen(url string) {
	r.add(&Source{Name: url, Size: UnknownSize, Remote: true})
}

func (r *resolver) addURL(url string) {
	if hasPathListName(url) {
		r.add(&Source{Name: url, Kind: pathList})
	} else if s := r.probe(url); s.Err != nil {
		r.fail(url, s.Err)
	} else {
		r.add(s)
	}
}

// probe reads the start of a remote file, to learn its kind, size and version.
func (r *resolver) probe(url string) *Source {
	s := &Source{Name: url, Remote: true}
	stream, err := r.client.Open(r.ctx, r.address(url), 0, headSize)
	if err != nil {
		s.Err = err
		return s
	}
	defer stream.Close()
	head, err := io.ReadAll(stream)
	if err != nil {
		s.Err = err
		return s
	}
	s.Size, s.Fingerprint = stream.Size, fmt.Sprintf("%d-%s-%x", stream.Size, strings.Trim(stream.Version, `"`), xxhash.Sum64(head))
	switch s.Kind = sniff(url, head); {
	case s.Kind == Zip:
		s.Kind = Archive // it will be streamed
	case s.Kind == Page && strings.HasPrefix(url, "http"):
		// It may be a login form or an error page in the archive's place.
		s.Err = fmt.Errorf("%s is a web page, not an archive: to fetch a live forum, use threadmill crawl", url)
	}
	return s
}

// addS3 takes in an object, the objects that match a glob, or all under a prefix.
func (r *resolver) addS3(url string) {
	if isGlob(url) {
		dir, pattern := splitGlob(url)
		r.addObjects(url, dir, pattern)
		return
	}
	if !strings.HasSuffix(url, "/") && url != origin(url) {
		if hasPathListName(url) {
			r.addURL(url)
			return
		}
		if s := r.probe(url); s.Err == nil {
			r.add(s)
			return
		} else if !errors.Is(s.Err, fs.ErrNotExist) {
			r.fail(url, s.Err)
			return
		}
	}
	if output := r.output(strings.TrimRight(url, "/")); output != nil {
		r.add(output)
		return
	}
	r.addObjects(url, url, "**")
}

// addObjects trusts names that look like archives, so that a listing is all
// that a large bucket costs.
func (r *resolver) addObjects(arg, dir, pattern string) {
	folder, err := store.Open(r.ctx, dir)
	var entries []store.Entry
	if err == nil {
		entries, err = folder.List("")
	}
	if err != nil {
		r.fail(arg, &fetch.Error{URL: arg, Err: err})
		return
	}
	closed := r.closedFolders(folder, entries)
	var found []*Source
	for _, e := range entries {
		switch url := folder.Location(e.Name); {
		case r.stopped() || !matchGlob(pattern, e.Name) || strings.HasPrefix(path.Base(e.Name), ".") || isUnder(url, closed):
		case hasArchiveName(url):
			found = append(found, &Source{Name: url, Size: e.Size, Fingerprint: fmt.Sprintf("%d-%x", e.Size, e.ModTime.UnixNano()), Remote: true})
		default:
			found = append(found, r.probe(url))
		}
	}
	if len(found) == 0 {
		r.fail(arg, &fetch.Error{URL: arg, Err: fs.ErrNotExist})
	}
	r.addFound(found)
}

// closedFolders gives the folders that a listing is to pass over.
func (r *resolver) closedFolders(folder store.Folder, entries []store.Entry) []string {
	closed := append([]string{}, r.spec.Exclude...)
	for _, e := range entries {
		if dir, base := path.Split(e.Name); base == table.ManifestFile && dir != "" && r.output(folder.Location(dir)) != nil {
			closed = append(closed, folder.Location(dir))
		}
	}
	return closed
}

func isUnder(url string, folders []string) bool {
	for _, folder := range folders {
		if strings.HasPrefix(url, withSlash(folder)) {
			return true
		}
	}
	return false
}

// output returns the source for a folder that a run wrote, or nil for any other.
func (r *resolver) output(location string) *Source {
	folder, err := store.Open(r.ctx, location)
	if err != nil {
		return nil
	}
	data, err := store.ReadFile(folder, table.ManifestFile)
	if err != nil {
		return nil
	}
	manifest, err := table.ParseManifest(data)
	if errors.Is(err, table.ErrNewerFormat) {
		return &Source{Name: location, Err: fmt.Errorf("%s: %w", location, err)}
	}
	if err != nil || manifest.Threadmill == "" {
		return nil
	}
	return &Source{Name: location, Kind: Output, Size: UnknownSize, Fingerprint: manifest.Digest, Remote: store.IsRemote(location)}
}
