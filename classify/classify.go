// Package classify tells the type of a forum's pages and the kind of its links.
// It does no I/O and starts no goroutines.
package classify

import (
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/tree"
)

// Page returns the type of a page from that page alone.
func Page(p *tree.Page) forum.PageType { return new(observe.Forum).Judge(p).TypeAlone() }

// A Classifier applies the model of one forum. It is safe for concurrent use.
type Classifier struct{ forum *observe.Forum }

// New returns the classifier for a model, or an error that names the part of
// the model that is not valid.
func New(model forum.Model) (*Classifier, error) {
	f, err := observe.Compile(model)
	if err != nil {
		return nil, err
	}
	return &Classifier{f}, nil
}

// Page returns the type of a page. A permalink or a print view of a thread is a
// thread page; search results that repeat its posts are not.
func (c *Classifier) Page(p *tree.Page) forum.PageType { return c.forum.Judge(p).TypeAlone() }

// Link returns what an absolute URL leads to. It gives [forum.OtherLink] for
// permalinks, sort orders and print views, so a crawler that follows the other
// kinds meets each page once.
func (c *Classifier) Link(url string) forum.LinkKind { return c.forum.Rules.Link(url) }
