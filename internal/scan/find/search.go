package find

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/threadmill/threadmill/internal/text/urls"
)

// batchRows bounds the memory of a chooser. A batch goes on to the end of its
// last host, so that in a sorted index only the very largest hosts are split.
const batchRows, maxBatchRows = 200_000, 400_000

// A search goes through one index twice: to choose by the URLs, and to copy the chosen rows.
type search struct {
	*index
	narrowing
	Counts
	groups []int  // the row groups that may hold a wanted host
	chosen []bool // for each of their rows
}

func (s *search) run(ctx context.Context, emit func(*Record) error) error {
	for group, rows := range s.RowGroups() {
		if s.Pages += rows.NumRows(); s.mayHold(group, s.narrowing) {
			s.groups = append(s.groups, group)
		} else {
			s.PagesUnread += rows.NumRows()
		}
	}
	if err := s.choose(ctx); err != nil {
		return err
	}
	return s.copyChosen(ctx, emit)
}

func (s *search) choose(ctx context.Context) error {
	c, lastSite := newChooser(), ""
	visit := func(values []parquet.Value) error {
		url, status, mediaType := textOf(values[0]), numberOf(values[1]), textOf(values[2])
		site := urls.Site(url)
		if len(c.notes) >= batchRows && site != lastSite || len(c.notes) >= maxBatchRows {
			s.chosen = c.choose(s.chosen)
		}
		lastSite = site
		isPage := (status < 0 || status == http.StatusOK) && (mediaType == "" || strings.Contains(mediaType, "html"))
		if isPage && site != "" && urls.CheckLength(url) == nil && s.wantsURL(url) {
			c.add(url)
		} else {
			c.skip()
		}
		return nil
	}
	for _, group := range s.groups {
		if err := s.eachRow(ctx, group, []string{urlColumn, statusColumn, typeColumn}, visit); err != nil {
			return err
		}
	}
	s.chosen = c.choose(s.chosen)
	return nil
}

func (s *search) copyChosen(ctx context.Context, emit func(*Record) error) error {
	columns := []string{urlColumn, fileColumn, offsetColumn, lengthColumn}
	if len(s.languages) > 0 {
		columns = append(columns, languagesColumn)
	}
	rest := s.chosen
	for _, group := range s.groups {
		row := 0
		err := s.eachRow(ctx, group, columns, func(values []parquet.Value) error {
			chosen, length := rest[0], numberOf(values[3])
			rest, row = rest[1:], row+1
			s.Bytes += max(length, 0)
			if !chosen || !s.wantsLanguages(textOf(values[len(values)-1])) {
				return nil
			}
			r := Record{URL: textOf(values[0]), File: textOf(values[1]), Offset: numberOf(values[2]), Length: length}
			if r.File == "" || r.Offset < 0 || r.Length < 1 {
				if s.BadRows++; s.BadRows == 1 {
					s.FirstBadRow = fmt.Sprintf("row %d of row group %d (%s)", row, group+1, r.URL)
				}
				return nil
			}
			s.ChosenPages++
			s.ChosenBytes += length
			return emit(&r)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
