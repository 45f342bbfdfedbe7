package input

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/mirror"
)

// A Kind says how a source is to be read.
type Kind int

// The kinds of source.
const (
	Archive Kind = iota // for the archive package to read or refuse
	Zip                 // a WACZ file
	Page                // a saved HTML page
	Records             // a batch of listed records, from any files
	Output              // an earlier output folder; Name is its location
	Index               // a Parquet file of a URL index; only ResolveIndexes gives these

	// These kinds of file are expanded, and are never a source's.
	pathList
	recordList
	unknown
)

// UnknownSize is the size of a remote file that has not been asked about.
const UnknownSize = -1

// A Source is one file, or one batch of records, to read.
type Source struct {
	Name string
	Kind Kind
	Size int64
	// Fingerprint changes when the content does. A remote file that a list
	// names has none, as that would cost a request: it is taken never to change.
	Fingerprint string
	// Remote says that reading the source takes the network.
	Remote bool
	// Err says why the source cannot be read. It names the source.
	Err error

	set    *Set
	batch  batch
	isHTML bool // a page, and no MHTML
	page   mirror.Page
	folder *mirror.Folder
}

// A Record is the place of one record in an archive.
type Record struct {
	File           string
	Offset, Length int64
	URL            string // may be empty
}

// A Piece is a stretch of a file that starts with a record. It can be read
// until the next piece is asked for.
type Piece struct {
	File   string
	Offset int64
	URL    string // of a listed record
	io.Reader
}

// A Set is the sources that a Spec names. It is safe for concurrent use.
type Set struct {
	// Sources is sorted by name, and has each file once.
	Sources []*Source
	// Ignored has the files in directories that are no archives or pages.
	Ignored []string

	client  *fetch.Client
	logins  map[string]string // origin -> the same with its user name and password
	scratch store.Folder
	wrap    func(store.Folder) store.Folder
	listed  listed
	tempDir string
	spooled map[string]string        // source name -> its copy in scratch
	pipes   map[string]io.ReadCloser // by source name, where Spec.OnePass spares the copy
	// rangeless has the files whose servers have been seen to ignore ranges.
	rangeless sync.Map
}

// Close removes the copies that Resolve made, and drops idle connections.
func (s *Set) Close() error {
	s.client.Close()
	s.listed.close()
	for _, pipe := range s.pipes {
		pipe.Close()
	}
	if s.tempDir != "" {
		return os.RemoveAll(s.tempDir)
	}
	var errs []error
	for _, copyName := range s.spooled {
		errs = append(errs, s.scratch.Remove(copyName))
	}
	return errors.Join(errs...)
}

// Pieces yields the source's content: a file as one piece, or a piece for each
// listed record. A piece that comes with an error has no Reader, but still says
// which it is. After fetch.ErrBlocked or the context's error no more follow.
func (s *Source) Pieces(ctx context.Context) iter.Seq2[Piece, error] {
	if s.Kind == Records {
		return s.RecordsAfter(ctx, 0)
	}
	return func(yield func(Piece, error) bool) {
		if s.Err != nil {
			yield(Piece{File: s.Name}, s.Err)
			return
		}
		r, err := s.set.open(ctx, s.Name)
		if err != nil {
			yield(Piece{File: s.Name}, err)
			return
		}
		defer r.Close()
		content, err := s.checked(r)
		yield(Piece{File: s.Name, Reader: content}, err)
	}
}

// checked refuses a web page that comes in a remote archive's place. A proxy's
// notice or a login form would otherwise pass for a saved page.
func (s *Source) checked(r io.Reader) (io.Reader, error) {
	if !s.Remote || s.Kind != Archive {
		return r, nil
	}
	buffered := bufio.NewReaderSize(r, headSize)
	head, _ := buffered.Peek(headSize) // a stream repeats its error
	if archive.Sniff(head) == archive.HTML {
		return nil, &fetch.Error{URL: s.Name, Err: errors.New("the server sent a web page, not an archive")}
	}
	return buffered, nil
}

// OpenAt opens a file that is neither Remote nor an uncopied pipe for reading at any offset.
func (s *Source) OpenAt(context.Context) (store.File, error) {
	if s.Err != nil {
		return nil, s.Err
	}
	if s.Remote || s.set.pipes[s.Name] != nil || s.Kind == Records || s.Kind == Output {
		return nil, fmt.Errorf("%s: random access: %w", s.Name, errors.ErrUnsupported)
	}
	return s.set.openAt(s.Name)
}

func (s *Set) openAt(name string) (store.File, error) {
	if copyName, ok := s.spooled[name]; ok {
		return s.scratch.Open(copyName)
	}
	folder := store.Local(filepath.Dir(name))
	if s.wrap != nil {
		folder = s.wrap(folder)
	}
	return folder.Open(filepath.Base(name))
}

// Failed says whether err is a failure to read, from a disk or a server. Unlike
// damage it says nothing about the content, so another run may have better luck.
func Failed(err error) bool {
	_, local := errors.AsType[*fs.PathError](err)
	return local || fetch.Failed(err)
}

// IsAbsent says whether the source is a local file that is not there, or not
// for this user. A later run sees it when that changes, without reading it.
func (s *Source) IsAbsent() bool {
	return !fetch.Failed(s.Err) && (errors.Is(s.Err, fs.ErrNotExist) || errors.Is(s.Err, fs.ErrPermission))
}

// open streams a whole file, local or remote.
func (s *Set) open(ctx context.Context, name string) (io.ReadCloser, error) {
	if pipe, ok := s.pipes[name]; ok {
		return pipe, nil
	}
	if fetch.IsURL(name) {
		stream, err := s.client.Open(ctx, s.address(name), 0, fetch.ToEnd)
		if err != nil {
			return nil, err
		}
		return stream, nil
	}
	file, err := s.openAt(name)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, 0, file.Size()), file}, nil
}

// hideLogin returns a URL as the tables may show it, and remembers its login for address.
func (s *Set) hideLogin(url string) string {
	name := fetch.Redact(url)
	if name != url {
		s.logins[origin(name)] = origin(url)
	}
	return name
}

func (s *Set) address(name string) string {
	if withLogin, ok := s.logins[origin(name)]; ok {
		return withLogin + name[len(origin(name)):]
	}
	return name
}

// origin cuts a URL before its path.
func origin(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	if slash := strings.IndexByte(rest, '/'); slash >= 0 {
		return url[:len(url)-len(rest)+slash]
	}
	return url
}
