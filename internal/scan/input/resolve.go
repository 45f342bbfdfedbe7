package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/version"
)

// maxProbes is the most URLs on a command line that are each asked for their
// kind and version. More than that are trusted like the lines of a path list.
const maxProbes = 200

// A resolver builds a Set.
type resolver struct {
	*Set
	ctx  context.Context
	spec Spec
	log  *slog.Logger

	base    string // ends in a separator
	seen    map[string]bool
	records *extsort.Sorter
	// emptyLists are the record lists without a row, and hasRows says that another had some.
	emptyLists []string
	hasRows    bool
	narrowed   bool  // a crawl or a path list has met Segments and MaxFiles
	fatal      error // what stops the whole run
}

// Resolve finds the sources. The same Spec over the same files gives the same
// list, whatever the order of its arguments. It makes a request for each URL or
// list that the Spec names, and none for the files in a list.
func Resolve(ctx context.Context, spec Spec) (*Set, error) {
	if err := spec.Check(); err != nil {
		return nil, err
	}
	r := newResolver(ctx, spec)
	defer r.records.Close()
	r.addArgs(slices.Compact(slices.Sorted(slices.Values(spec.Args))))
	for _, crawl := range spec.Crawls {
		if !r.stopped() {
			r.fatal = cmp.Or(r.addCrawl(crawlID(crawl)), r.fatal)
		}
	}
	if !r.stopped() && !r.narrowed && (len(spec.Segments) > 0 || spec.MaxFiles > 0) {
		r.fatal = usageError("--segment and --max-files need --crawl or a path list")
	}
	if !r.stopped() {
		r.fatal = r.addBatches()
	}
	if r.stopped() {
		r.Close()
		return nil, r.fatal
	}
	r.reportEmptyLists()
	r.findMirrors()
	slices.SortStableFunc(r.Sources, func(a, b *Source) int { return strings.Compare(a.Name, b.Name) })
	slices.Sort(r.Ignored)
	return r.Set, nil
}

func newResolver(ctx context.Context, spec Spec) *resolver {
	spec.IndexURL = withSlash(cmp.Or(spec.IndexURL, DefaultIndexURL))
	spec.Network.UserAgent = cmp.Or(spec.Network.UserAgent, "threadmill/"+version.String())
	r := &resolver{
		Set:     &Set{logins: map[string]string{}, spooled: map[string]string{}, pipes: map[string]io.ReadCloser{}, scratch: spec.Scratch, wrap: spec.WrapFolder},
		ctx:     ctx,
		spec:    spec,
		log:     cmp.Or(spec.Network.Log, slog.New(slog.DiscardHandler)),
		seen:    map[string]bool{},
		records: extsort.New(ctx, cmp.Or(spec.Memory, defaultListMemory), spec.TempDir),
	}
	base := withSlash(withoutFileScheme(cmp.Or(spec.BaseURL, DefaultBaseURL)))
	r.base = r.hideLogin(base)
	// The base stands for Common Crawl, where 403 is a block. On S3 it is a lack of rights.
	blocking := []string{spec.IndexURL}
	if strings.HasPrefix(base, "http") {
		blocking = append(blocking, base)
	}
	r.client = fetch.New(spec.Network, blocking...)
	return r
}

func (r *resolver) stopped() bool {
	r.fatal = cmp.Or(r.fatal, r.ctx.Err())
	return r.fatal != nil
}

func (r *resolver) addArgs(args []string) {
	urls := 0
	for _, arg := range args {
		if fetch.IsURL(arg) {
			urls++
		}
	}
	for _, arg := range args {
		switch arg = withoutFileScheme(arg); {
		case r.stopped():
		case arg == stdinName:
			r.addStream(stdinName, r.spec.Stdin)
		case fetch.IsURL(arg) && urls > maxProbes && hasArchiveName(arg) && !isGlob(arg):
			r.addUnseen(r.hideLogin(arg))
		case strings.HasPrefix(arg, "s3://"):
			r.addS3(arg)
		case fetch.IsURL(arg):
			r.addURL(r.hideLogin(arg))
		case store.IsRemote(arg):
			r.fail(arg, fmt.Errorf("%s: only http, https and s3 URLs can be read", fetch.Redact(arg)))
		default:
			r.addPath(arg, "")
		}
	}
}

// add takes in a file whose kind is known, and expands it if it is a list.
func (r *resolver) add(s *Source) {
	if !r.firstSight(s.Name) {
		return
	}
	var err error
	switch {
	case r.spec.forIndexes:
		err = r.addIndex(s)
	case s.Kind == pathList:
		err = r.addPathList(s.Name)
	case s.Kind == recordList:
		err = r.addRecordList(s.Name)
	case s.Kind == unknown:
		if s.Size == 0 && s.Err == nil && s.Name != stdinName && !hasArchiveName(s.Name) {
			s.Err = fmt.Errorf("%s: the file is empty", s.Name)
		}
		s.Kind = Archive // whose reader says what is wrong with it
		fallthrough
	default:
		s.set = r.Set
		r.Sources = append(r.Sources, s)
	}
	if err != nil {
		r.report(s.Name, err)
	}
}

// fail notes that an input cannot be read. The error names it.
func (r *resolver) fail(name string, err error) {
	if r.firstSight(name) {
		r.report(name, err)
	}
}

func (r *resolver) report(name string, err error) {
	if errors.Is(err, fetch.ErrBlocked) || errors.Is(err, store.ErrCredentials) || errors.Is(err, ErrUsage) {
		r.fatal = err
	}
	r.Sources = append(r.Sources, &Source{Name: fetch.Redact(name), Remote: fetch.IsURL(name), Err: err, set: r.Set})
}

func (r *resolver) firstSight(name string) bool {
	key := realName(name)
	first := !r.seen[key]
	r.seen[key] = true
	return first
}

func withSlash(base string) string { return strings.TrimRight(base, "/") + "/" }
