package search

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/blevesearch/bleve/v2"
	blevesearch "github.com/blevesearch/bleve/v2/search"
)

// A Hit is a post that matches a query.
type Hit struct {
	Post
	Score   float64
	Snippet []Fragment
}

// Search returns at most limit hits, best first, after skipping some, and the
// number of all hits.
func (x *Index) Search(ctx context.Context, q *Query, skip, limit int) (hits []Hit, total int64, err error) {
	if len(x.shards) == 0 {
		return nil, 0, nil
	}
	request := bleve.NewSearchRequestOptions(q.query, limit, skip, false)
	request.Fields = []string{postField}
	if len(q.wanted) == 0 {
		request.Score = bleve.ScoreNone
	} else {
		// A shard holds few sites, so its own word counts would skew the ranks.
		ctx = context.WithValue(ctx, blevesearch.SearchTypeKey, blevesearch.GlobalScoring)
	}
	all := bleve.NewIndexAlias(x.shards...)
	if err := all.SetIndexMapping(x.shards[0].Mapping()); err != nil {
		return nil, 0, err
	}
	result, err := all.SearchInContext(ctx, request)
	if err != nil {
		return nil, 0, err
	}
	for shard, err := range result.Status.Errors {
		return nil, 0, fmt.Errorf("%s: %w", shard, err)
	}
	for _, match := range result.Hits {
		hit := Hit{Score: match.Score}
		if math.IsNaN(hit.Score) {
			hit.Score = 0
		}
		stored, _ := match.Fields[postField].(string)
		if err := json.Unmarshal([]byte(stored), &hit.Post); err != nil {
			return nil, 0, fmt.Errorf("%s: post %s: %w", match.Index, match.ID, err)
		}
		hit.Snippet = snippet(hit.Text, q.wanted)
		hits = append(hits, hit)
	}
	return hits, int64(result.Total), nil
}
