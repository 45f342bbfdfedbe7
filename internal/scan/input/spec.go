// Package input turns what a user names (files, directories, globs, standard
// input, URLs, path lists, record lists and crawls) into an ordered list of
// sources, and reads them.
//
// An input that cannot be read becomes a source with an error, so that it is
// reported and stops nothing else.
package input

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/scan/fetch"
)

// Where Common Crawl serves its files and its CDX index.
const (
	DefaultBaseURL  = "https://data.commoncrawl.org/"
	DefaultIndexURL = "https://index.commoncrawl.org/"
)

// ErrUsage is matched by the errors of a Spec that makes no sense.
var ErrUsage = errors.New("wrong usage")

type usageError string

func (e usageError) Error() string      { return string(e) }
func (usageError) Is(target error) bool { return target == ErrUsage }

// A Spec says what to read.
type Spec struct {
	// Args are files, directories, globs, URLs, or "-" for Stdin.
	Args []string
	// Crawls are Common Crawl ids, such as CC-MAIN-2024-22.
	Crawls []string
	// Segments and MaxFiles narrow each crawl and each path list.
	Segments []string
	MaxFiles int
	// Sites, as ParseSites returns them, narrow the record lists. With Crawls,
	// they are looked up at IndexURL and only their records are read.
	Sites []string

	// BaseURL is what relative names in lists resolve against: a URL or a
	// directory. If it is empty, a name is a file beside its list where there
	// is one, and otherwise is under DefaultBaseURL.
	BaseURL  string
	IndexURL string
	Network  fetch.Options

	Stdin io.Reader
	// OnePass promises that each source is read at most once, by Pieces, so that
	// standard input and pipes need no copy.
	OnePass bool
	// Scratch gets, under "input/", a copy of whatever can be read only once,
	// and the index's answers. If it is nil, a temporary directory does.
	Scratch store.Folder
	// Exclude has the folders that a search of a directory must not enter.
	Exclude []string
	// Memory is how many bytes of listed records are held. The rest are sorted in TempDir.
	Memory  int64
	TempDir string
	// WrapFolder lets a test make the reads of local files fail.
	WrapFolder func(store.Folder) store.Folder

	forIndexes bool
}

// Identity lists the inputs in a form that ignores their order and spelling.
// It tells whether two commands ask for the same thing, and does no I/O.
func (s Spec) Identity() []string {
	var id []string
	for _, arg := range s.Args {
		id = append(id, canonical(arg))
	}
	for _, crawl := range s.Crawls {
		id = append(id, "--crawl "+crawlID(crawl))
	}
	for _, segment := range s.Segments {
		id = append(id, "--segment "+segment)
	}
	if s.MaxFiles > 0 {
		id = append(id, fmt.Sprint("--max-files ", s.MaxFiles))
	}
	// BaseURL and IndexURL are left out: a mirror holds the same pages.
	slices.Sort(id)
	return slices.Compact(id)
}

// Check reports the mistakes that show without any I/O. They match ErrUsage.
func (s Spec) Check() error {
	switch {
	case len(s.Args) == 0 && len(s.Crawls) == 0:
		return usageError("no input: name a file, a directory or a URL, or give --crawl")
	case s.MaxFiles < 0:
		return usageError("--max-files cannot be negative")
	case s.Network.Connections < 0 || s.Network.Attempts < 0 || s.Network.Rate < 0 || s.Network.StallTimeout < 0 || s.Network.BlockPause < 0:
		return usageError("--connections, --attempts, --rate, --stall-timeout and --block-pause cannot be negative")
	case s.IndexURL != "" && !strings.HasPrefix(s.IndexURL, "http://") && !strings.HasPrefix(s.IndexURL, "https://"):
		return usageError(fmt.Sprintf("--index-url %s is no http(s) URL", s.IndexURL))
	case slices.Contains(s.Args, ""):
		return usageError("an input's name is empty")
	}
	for _, crawl := range s.Crawls {
		if crawl == "" || strings.ContainsAny(crawl, "/?# ") {
			return usageError(fmt.Sprintf("--crawl %q is no crawl id such as CC-MAIN-2024-22", crawl))
		}
	}
	return checkBase(s.BaseURL)
}

func canonical(name string) string {
	if name = withoutFileScheme(name); name == stdinName || store.IsRemote(name) {
		return strings.TrimRight(fetch.Redact(name), "/")
	}
	if abs, err := filepath.Abs(name); err == nil {
		return abs
	}
	return name
}
