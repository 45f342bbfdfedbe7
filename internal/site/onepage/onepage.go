// Package onepage reads a page as a run does when the page is all that it has
// of the site. It keeps nothing between pages and does no I/O.
package onepage

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/internal/site/merge"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// Posts returns the page's posts in page order. With an error, it returns those
// of the part that could be read.
func Posts(r *archive.Response) (posts []forum.Post, err error) {
	defer contain(&err)
	seen, _, err := read(r)
	return seen.Posts, err
}

// Rows is Posts, as rows of the posts table.
func Rows(r *archive.Response) (rows []table.Post, err error) {
	defer contain(&err)
	seen, models, err := read(r)
	if len(seen.Posts) == 0 {
		return nil, err
	}
	rows, mergeErr := rowsOf(&seen, models)
	return rows, errors.Join(err, mergeErr)
}

// contain turns a panic into an error, so that a page costs only itself.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
}

func read(r *archive.Response) (seen fact.Fact, models []forum.Model, err error) {
	if err := urls.CheckLength(r.URL); err != nil {
		return seen, nil, err
	}
	page := tree.ParsePage(r.URL, r.Text(), r.CapturedAt, r.Truncated)
	defer page.Release()
	learned := fit.Study([]*tree.Page{page})
	if models = learned.Models; len(models) > 0 {
		site, err := observe.New(models)
		if err != nil {
			return seen, nil, err
		}
		observed := site.Observe(page, learned.Posts[page])
		seen.Page = observed.Alone()
	}
	if page.Cut() {
		err = fact.ErrCut
	}
	seen.Source = fact.Source{
		URL: r.URL, Status: r.Status, CapturedAt: r.CapturedAt, Truncated: r.Truncated || page.Cut(), File: r.File, Offset: r.Offset,
	}
	return seen, models, err
}

func rowsOf(seen *fact.Fact, models []forum.Model) (rows []table.Post, err error) {
	sorter := extsort.New(context.Background(), math.MaxInt64, "") // a budget that keeps it off the disk
	defer sorter.Close()
	facts := merge.Facts{Sorter: sorter}
	if err := facts.Add(seen); err != nil {
		return nil, err
	}
	site := merge.Site{
		Name: urls.Site(seen.URL), Models: models, Counts: map[string]int64{},
		Status: func(string) (int, error) { return 0, nil },
		Emit: func(row any) error {
			if post, ok := row.(*table.Post); ok {
				rows = append(rows, *post)
			}
			return nil
		},
	}
	err = site.Run(sorter.Sorted())
	return rows, err
}
