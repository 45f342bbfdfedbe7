// Package extract turns one page into rows, given the models of its site. It
// does no I/O and starts no goroutines.
package extract

import (
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/tree"
)

// A Site reads the pages of one site. It is safe for concurrent use.
type Site struct{ models []forum.Model }

// New prepares the models of one site.
func New(models []forum.Model) (*Site, error) { return &Site{models}, nil }

// Page returns everything that p shows.
func (s *Site) Page(p *tree.Page) forum.Page {
	return forum.Page{Type: forum.OtherPage, BasePath: "/", CanonicalURL: p.URL, Lang: p.Lang()}
}
