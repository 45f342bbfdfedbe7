package search

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/blevesearch/bleve/v2"
	blevesearch "github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/query"
)

// A Hit is a post that matches a query.
type Hit struct {
	Post
	Score   float64
	Snippet []Fragment
}

// A Result is one page of the answer to a query.
type Result struct {
	Hits []Hit
	// Total counts the hits on all pages.
	Total int64
	// At most one of these is set, where no post has the site or the author
	// asked for. Suggestions are then the names that hold it, the busiest first.
	UnknownSite, UnknownAuthor bool
	Suggestions                []Name
}

// Search returns at most limit hits, after skipping some. They are the best
// first or, for a query without words, in the order of the table.
func (x *Index) Search(ctx context.Context, q *Query, skip, limit int) (r Result, err error) {
	var authors []string
	if q.author != "" {
		if authors, err = x.spellings(q); err != nil {
			return r, err
		}
	}
	var matches blevesearch.DocumentMatchCollection
	switch {
	case len(x.shards) == 0 || q.author != "" && len(authors) == 0:
	case q.Ranked():
		matches, r.Total, err = x.best(ctx, q.compile(authors), skip, limit)
	default:
		matches, r.Total, err = x.inOrder(ctx, q.compile(authors), skip, limit)
	}
	if err == nil && r.Total == 0 {
		err = x.suggest(q, len(authors) > 0, &r)
	}
	for _, match := range matches {
		var hit Hit
		if q.Ranked() {
			hit.Score = match.Score
		}
		stored, _ := match.Fields[postField].(string)
		if err := json.Unmarshal([]byte(stored), &hit.Post); err != nil {
			return r, fmt.Errorf("%s: post %s: %w", match.Index, match.ID, err)
		}
		hit.Snippet = snippet(hit.Text, q.wanted)
		r.Hits = append(r.Hits, hit)
	}
	return r, err
}

func (x *Index) best(ctx context.Context, q query.Query, skip, limit int) (blevesearch.DocumentMatchCollection, int64, error) {
	request := bleve.NewSearchRequestOptions(q, limit, skip, false)
	request.Fields = []string{postField}
	all := bleve.NewIndexAlias(x.shards...)
	if err := all.SetIndexMapping(x.shards[0].Mapping()); err != nil {
		return nil, 0, err
	}
	// A shard holds few sites, so its own word counts would skew the ranks.
	result, err := all.SearchInContext(context.WithValue(ctx, blevesearch.SearchTypeKey, blevesearch.GlobalScoring), request)
	if err != nil {
		return nil, 0, err
	}
	for shard, err := range result.Status.Errors {
		return nil, 0, fmt.Errorf("%s: %w", shard, err)
	}
	return result.Hits, int64(result.Total), nil
}

// inOrder counts the matches in every shard, and sorts only those in the shards
// that the page touches, so that the last page costs no more than the first.
func (x *Index) inOrder(ctx context.Context, q query.Query, skip, limit int) (page blevesearch.DocumentMatchCollection, total int64, err error) {
	for _, shard := range x.shards {
		// Bleve stops counting at the limit if it is told not to score.
		counted, err := shard.SearchInContext(ctx, bleve.NewSearchRequestOptions(q, 0, 0, false))
		if err != nil {
			return nil, 0, err
		}
		from := max(skip-int(total), 0)
		if total += int64(counted.Total); len(page) == limit || from >= int(counted.Total) {
			continue
		}
		request := bleve.NewSearchRequestOptions(q, min(limit-len(page), int(counted.Total)), from, false)
		request.Fields = []string{postField}
		request.SortBy([]string{"_id"})
		result, err := shard.SearchInContext(ctx, request)
		if err != nil {
			return nil, 0, err
		}
		page = append(page, result.Hits...)
	}
	return page, total, nil
}
