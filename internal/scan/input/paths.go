package input

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/scan/fetch"
)

const crawlPrefix = "CC-MAIN-"

// arcCrawls are the oldest crawls, whose files lie outside crawl-data/.
var arcCrawls = []string{"CC-MAIN-2008-2009", "CC-MAIN-2009-2010", "CC-MAIN-2012"}

// crawlID accepts the short form, 2024-22, and any case.
func crawlID(id string) string {
	if upper := strings.ToUpper(id); strings.HasPrefix(upper, crawlPrefix) {
		return upper
	}
	if id != "" && strings.Trim(id, "0123456789-") == "" {
		return crawlPrefix + id
	}
	return id
}

// addCrawl takes in a crawl's files, or only the records of the chosen sites.
// Without them there is nothing to do, so a failure stops the run.
func (r *resolver) addCrawl(id string) error {
	if r.spec.forIndexes {
		return r.addIndexCrawl(id)
	}
	if len(r.spec.Sites) > 0 {
		return r.addIndexed(id)
	}
	err := r.addPathList(r.underBase("crawl-data/" + id + "/warc.paths.gz"))
	if errors.Is(err, fs.ErrNotExist) && slices.Contains(arcCrawls, id) {
		return fmt.Errorf("%s is in the older ARC format and has no warc.paths.gz: give a list of its .arc.gz files as input, or choose sites with --site", id)
	} else if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no crawl %s (an id is like CC-MAIN-2024-22): %w", id, err)
	}
	return err
}

// addPathList takes in the files of a list, which is read to its end first so
// that a broken one adds none.
func (r *resolver) addPathList(list string) error {
	r.narrowed = true
	paths, err := r.readPaths(list)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return fmt.Errorf("%s: the list names no files", list)
	}
	if paths, err = r.narrow(paths); err != nil {
		return usageError(fmt.Sprintf("%s: %v", list, err))
	}
	for _, p := range paths {
		switch name := r.locate(list, p); {
		case r.stopped():
		case fetch.IsURL(name):
			r.addUnseen(name)
		default:
			r.addPath(name, "")
		}
	}
	return nil
}

func (r *resolver) readPaths(list string) ([]string, error) {
	file, err := r.open(r.ctx, list)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	check := checkListed
	if r.spec.forIndexes {
		check = checkListedIndex
	}
	var paths []string
	for number, line := range textLines(file) {
		if err := line.err; err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", list, number, err)
		}
		p := unquote(line.text)
		if err := check(p); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", list, number, err)
		}
		paths = append(paths, p)
	}
	return paths, nil
}

// checkListed refuses Common Crawl's other lists at their first line, where
// each of their files would otherwise be fetched only to be refused.
func checkListed(p string) error {
	const instead = "use the crawl's warc.paths.gz"
	switch base := baseName(p); {
	case strings.HasSuffix(base, ".wet.gz"):
		return errors.New("it lists WET files, which hold no HTML: " + instead)
	case strings.HasSuffix(base, ".wat.gz"):
		return errors.New("it lists WAT files, which hold no HTML: " + instead)
	case strings.HasPrefix(p, "cc-index/"):
		return errors.New("it lists index files: give them to threadmill find, or " + instead)
	case strings.HasPrefix(p, "crawl-data/") && strings.HasSuffix(p, "/"):
		return errors.New("it lists directories: " + instead + ", with --segment")
	case strings.ContainsAny(p, "<\x00"):
		return errors.New("this is no list of paths")
	}
	return nil
}

// narrow keeps the first MaxFiles of the paths that are in the chosen segments.
func (r *resolver) narrow(paths []string) ([]string, error) {
	for _, segment := range r.spec.Segments {
		if !slices.ContainsFunc(paths, func(p string) bool { return segmentOf(p) == segment }) {
			hint := ""
			if len(paths) > 0 && segmentOf(paths[0]) != "" {
				hint = "; the first is " + segmentOf(paths[0])
			}
			return nil, fmt.Errorf("there is no segment %s%s", segment, hint)
		}
	}
	paths = slices.DeleteFunc(paths, func(p string) bool { return !r.inSegments(p) })
	if r.spec.MaxFiles > 0 {
		paths = paths[:min(len(paths), r.spec.MaxFiles)]
	}
	return paths, nil
}

func (r *resolver) inSegments(p string) bool {
	return len(r.spec.Segments) == 0 || slices.Contains(r.spec.Segments, segmentOf(p))
}

func segmentOf(p string) string {
	_, rest, _ := strings.Cut("/"+p, "/segments/")
	segment, _, _ := strings.Cut(rest, "/")
	return segment
}

// locate gives the full name of a file that a list names. Only a local list,
// or a local base, can lead to a local file.
func (r *resolver) locate(list, name string) string {
	if fetch.IsURL(name) {
		return r.hideLogin(name)
	}
	if !fetch.IsURL(list) {
		if name = withoutFileScheme(name); filepath.IsAbs(name) && (r.spec.BaseURL == "" || exists(name)) {
			return filepath.Clean(name)
		}
		if r.spec.BaseURL == "" {
			return r.locateWithoutBase(list, name)
		}
	}
	return r.underBase(name)
}

// locateWithoutBase looks for a relative name nearby. Failing that, it asks
// Common Crawl only for what could be there, so that a mistyped local name is
// not sent to it.
func (r *resolver) locateWithoutBase(list, name string) string {
	beside := filepath.Join(filepath.Dir(list), name)
	switch {
	case exists(beside):
		return beside
	case exists(name):
		return filepath.Clean(name)
	case isCommonCrawlPath(name):
		return r.underBase(name)
	}
	return beside
}

func isCommonCrawlPath(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{"crawl-data", "crawl-001", "crawl-002", "parse-output", "contrib", "projects"}, top)
}

func (r *resolver) underBase(name string) string {
	if !fetch.IsURL(r.base) {
		return filepath.Join(r.base, filepath.FromSlash(path.Clean("/"+name)))
	}
	return r.base + strings.TrimPrefix(strings.TrimLeft(name, "/"), "./")
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
