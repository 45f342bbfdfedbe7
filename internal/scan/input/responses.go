package input

import (
	"context"
	"errors"
	"iter"
	"path/filepath"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/scan/mirror"
)

// Responses yields a source's responses and errors, with their offsets in the
// whole file. A page of a mirror has its original URL and links.
func (s *Source) Responses(ctx context.Context) iter.Seq2[*archive.Response, error] {
	return func(yield func(*archive.Response, error) bool) {
		if s.Kind == Zip {
			// As a stream, a zip would be copied to a temporary file.
			if file, err := s.OpenAt(ctx); err == nil {
				defer file.Close()
				if zip, err := archive.Open(s.Name, file, file.Size()); err == nil {
					zip.Range(0, file.Size())(yield)
					return
				}
			}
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
	}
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
