package input

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/disk/store"
)

const stdinName = "-"

// addPath takes in a local file, directory or glob. If a glob has matched it,
// named is the folder that the glob starts with.
func (r *resolver) addPath(name, named string) {
	name = filepath.Clean(name)
	info, err := os.Stat(name)
	switch {
	case err != nil && isGlob(name):
		r.addGlob(name)
	case err != nil:
		r.fail(name, err)
	case info.IsDir():
		r.addDirectory(name, cmp.Or(named, name))
	case !info.Mode().IsRegular():
		r.addPipe(name)
	default:
		s := r.examine(name, fileVersion(info))
		s.placePage(named)
		r.add(s)
	}
}

func fileVersion(info fs.FileInfo) string {
	return fmt.Sprintf("%d-%x", info.Size(), info.ModTime().UnixNano())
}

// examine reads the start of a local or spooled file, to learn its kind.
func (r *resolver) examine(name, version string) *Source {
	file, err := r.openAt(name)
	if err != nil {
		return &Source{Name: name, Err: err}
	}
	defer file.Close()
	kind, head, err := sniffFile(name, file)
	if err != nil {
		return &Source{Name: name, Err: err}
	}
	if kind == Page && hasArchiveName(name) {
		r.log.Warn(name + " holds a web page, not an archive: did its download fail?")
	}
	// The head tells apart files that a build or a copy gave the same time.
	return &Source{Name: name, Kind: kind, Size: file.Size(), Fingerprint: fmt.Sprintf("%s-%x", version, xxhash.Sum64(head)),
		isHTML: kind == Page && archive.Sniff(head) == archive.HTML}
}

func (r *resolver) addPipe(name string) {
	pipe, err := os.Open(name)
	if err != nil {
		r.fail(name, err)
		return
	}
	if r.spec.OnePass {
		r.addUncopied(name, pipe)
		return
	}
	defer pipe.Close()
	r.addStream(name, pipe)
}

// addStream copies what can be read only once, as the job may need a page of it again.
func (r *resolver) addStream(name string, stream io.Reader) {
	if stream == nil {
		r.fatal = usageError("this command cannot read standard input")
		return
	}
	if r.spec.OnePass {
		r.addUncopied(name, io.NopCloser(stream))
		return
	}
	digest, err := r.spool(name, stream)
	if err != nil {
		r.fatal = fmt.Errorf("copy %s to the work folder: %w", name, err)
		return
	}
	r.add(r.examine(name, digest))
}

// addUncopied leaves a stream where it is, but for the head that tells its kind.
func (r *resolver) addUncopied(name string, stream io.ReadCloser) {
	buffered := bufio.NewReaderSize(interruptible(r.ctx, stream), headSize)
	head, _ := buffered.Peek(headSize) // the reader repeats its error
	r.pipes[name] = struct {
		io.Reader
		io.Closer
	}{buffered, stream}
	r.add(&Source{Name: name, Kind: sniff(name, head), Size: UnknownSize})
}

func (r *resolver) spool(name string, stream io.Reader) (digest string, err error) {
	if r.scratch == nil {
		if r.tempDir, err = os.MkdirTemp("", "threadmill-"); err != nil {
			return "", err
		}
		r.scratch = store.Local(r.tempDir)
	}
	copyName := fmt.Sprintf("input/stream-%d", len(r.spooled))
	w, err := r.scratch.Create(copyName)
	if err != nil {
		return "", err
	}
	defer w.Abort()
	hash := xxhash.New()
	if _, err := io.Copy(io.MultiWriter(w, hash), interruptible(r.ctx, stream)); err != nil {
		return "", err
	}
	r.spooled[name] = copyName
	return fmt.Sprintf("%x", hash.Sum64()), w.Commit()
}

func (r *resolver) addDirectory(dir, named string) {
	if output := r.output(dir); output != nil {
		r.add(output)
		return
	}
	var found []*Source
	r.search(dir, map[string]bool{}, &found)
	for _, s := range found {
		s.placePage(named)
	}
	r.addFound(found)
}

// search examines the files under dir. It follows links, but enters no
// directory twice, and leaves out hidden files and output folders.
func (r *resolver) search(dir string, entered map[string]bool, found *[]*Source) {
	real := realName(dir)
	if entered[real] {
		return
	}
	entered[real] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		r.fail(dir, err)
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		info, err := os.Stat(name)
		switch {
		case r.stopped() || strings.HasPrefix(entry.Name(), "."):
		case err != nil:
			r.fail(name, err)
		case isByProduct(name):
			r.Ignored = append(r.Ignored, name)
		case info.Mode().IsRegular():
			*found = append(*found, r.examine(name, fileVersion(info)))
		case r.excluded(name):
		case info.IsDir() && r.output(name) == nil:
			r.search(name, entered, found)
		default:
			r.Ignored = append(r.Ignored, name)
		}
	}
}

// isByProduct knows HTTrack's cache, and the copy that wget -K keeps of a page.
func isByProduct(name string) bool {
	page, isCopy := strings.CutSuffix(name, ".orig")
	return filepath.Base(name) == "hts-cache" || isCopy && (exists(page) || exists(page+".html"))
}

// addFound takes in a directory's archives and pages. A list beside them only
// describes them, so record lists count only where there is nothing else, as in
// the folder that a query wrote. A path list, which may name a whole crawl,
// counts only when it is given by name.
func (r *resolver) addFound(found []*Source) {
	isContent := func(s *Source) bool {
		return s.Kind == Archive || s.Kind == Zip || s.Kind == Page || s.Kind == unknown && hasArchiveName(s.Name)
	}
	if r.spec.forIndexes {
		isContent = func(s *Source) bool {
			return strings.HasSuffix(baseName(s.Name), ".parquet") && !indexesNoPages(s.Name)
		}
	}
	hasContent := r.spec.forIndexes || slices.ContainsFunc(found, isContent)
	for _, s := range found {
		if isContent(s) || s.Kind == recordList && !hasContent {
			r.add(s)
		} else {
			r.Ignored = append(r.Ignored, s.Name)
		}
	}
}

func (r *resolver) excluded(name string) bool {
	return slices.ContainsFunc(r.spec.Exclude, func(folder string) bool { return folder != "" && realName(folder) == realName(name) })
}

// realName is the same for all names of one file.
func realName(name string) string {
	if name = canonical(name); name != stdinName && !store.IsRemote(name) {
		if target, err := filepath.EvalSymlinks(name); err == nil {
			return target
		}
	}
	return name
}

func withoutFileScheme(name string) string {
	if !strings.HasPrefix(name, "file://") {
		return name
	}
	u, err := url.Parse(name)
	if err != nil || u.Host != "" && u.Host != "localhost" {
		return name
	}
	if drive := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(drive) != "" {
		return drive
	}
	return u.Path
}

func checkBase(base string) error {
	base = withoutFileScheme(base)
	if scheme, _, _ := strings.Cut(base, "://"); base == "" || scheme == "http" || scheme == "https" || scheme == "s3" {
		return nil
	}
	if info, err := os.Stat(base); err != nil || !info.IsDir() {
		return usageError(fmt.Sprintf("--base-url %s is neither an http, https or s3 URL nor a directory", base))
	}
	return nil
}
