package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/scan/mirror"
)

// Responses yields a source's responses and errors, with their offsets in the
// whole file. A page of a mirror has its original URL and links.
func (s *Source) Responses(ctx context.Context) iter.Seq2[*archive.Response, error] {
	return func(yield func(*archive.Response, error) bool) {
		if s.Kind == Zip && s.set.pipes[s.Name] == nil { // as a stream, it would be copied to a temporary file
			s.Range(ctx, 0, s.Size)(yield)
			return
		}
		for piece, err := range s.Pieces(ctx) {
			if err != nil {
				if !yield(nil, err) {
					return
				}
				continue
			}
			for r, err := range archive.Responses(piece.File, piece) {
				if damage, ok := errors.AsType[*archive.RecordError](err); ok {
					damage.Offset += piece.Offset
				} else if err == nil {
					r.Offset += piece.Offset
					s.restore(r)
				}
				if !yield(r, err) {
					return
				}
			}
		}
		if s.folder != nil && s.folder.Err() != nil {
			yield(nil, fmt.Errorf("%s: its URL and links may be wrong: %w", s.Name, s.folder.Err()))
		}
	}
}

// Range yields the responses and errors in the bytes [start, end) of a file that
// OpenAt can open. If the file cannot be split, the range from 0 has them all.
// A failed read is always among the errors, whatever it was made for.
func (s *Source) Range(ctx context.Context, start, end int64) iter.Seq2[*archive.Response, error] {
	return func(yield func(*archive.Response, error) bool) {
		opened, err := s.OpenAt(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		defer opened.Close()
		reader := &watched{r: opened}
		file, err := archive.Open(s.Name, reader, opened.Size())
		splittable := err == nil && file.Splittable()
		switch {
		case reader.failure != nil:
			yield(nil, fmt.Errorf("%s: %w", s.Name, reader.failure))
		case splittable:
			file.Range(start, end)(yield)
		case start > 0:
		case err != nil:
			yield(nil, err)
		default:
			file.Range(0, opened.Size())(yield)
		}
	}
}

// A watched reader remembers a failure, and repeats it.
type watched struct {
	r       io.ReaderAt
	failure error
}

func (w *watched) ReadAt(p []byte, offset int64) (n int, err error) {
	if w.failure != nil {
		return 0, w.failure
	}
	if n, err = w.r.ReadAt(p, offset); !errors.Is(err, io.EOF) {
		w.failure = err
	}
	return n, err
}

func (s *Source) restore(r *archive.Response) {
	if s.folder != nil {
		s.folder.Restore(s.page.File, r)
	}
}

// placePage notes where a local HTML file lies, in case it is part of a mirror.
func (s *Source) placePage(named string) {
	if s.isHTML {
		s.page.File = canonical(s.Name)
		if s.page.Named = filepath.Dir(s.page.File); named != "" {
			s.page.Named = canonical(named)
		}
	}
}

// findMirrors groups the local HTML files.
func (r *resolver) findMirrors() {
	var pages []mirror.Page
	for _, s := range r.Sources {
		if s.page.File != "" {
			pages = append(pages, s.page)
		}
	}
	folders := mirror.Folders(pages, r.log)
	for _, s := range r.Sources {
		s.folder = folders[s.page.File]
	}
}
