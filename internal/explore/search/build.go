package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/analyzer/keyword"
	"github.com/blevesearch/bleve/v2/mapping"
	"golang.org/x/sync/errgroup"

	"github.com/threadmill/threadmill/internal/explore/seek"
	"github.com/threadmill/threadmill/internal/output/table"
)

const (
	// batchPosts are analysed in memory before they go to disk.
	batchPosts = 1000
	// shardPosts bounds the memory and the time of one merge. Every shard adds
	// a little to each query.
	shardPosts = 250_000
)

// A Post has the columns that a hit shows.
type Post struct {
	PostID      string `parquet:"post_id"`
	Site        string `parquet:"site"`
	ThreadID    string `parquet:"thread_id"`
	ThreadTitle string `parquet:"thread_title,optional"`
	Position    int32  `parquet:"position"`
	PageURL     string `parquet:"page_url"`
	Permalink   string `parquet:"permalink,optional"`
	Author      string `parquet:"author,optional"`
	PostedAt    *int64 `parquet:"posted_at,timestamp(microsecond:local)"`
	Precision   string `parquet:"posted_at_precision,optional"`
	Text        string `parquet:"text,optional"`
}

// The fields of the index.
const (
	textField   = "text"
	siteField   = "site"
	authorField = "author"
	// rollField has a rollEntry for each author on each site, to look names up in.
	rollField = "roll"
	// periodField has a post's year, month and day as terms. A range is a few
	// of those, and they take a fifth of the terms of a numeric field.
	periodField = "period"
	// postField stores the Post, since a seek in Parquet for each hit would
	// cost more than the query.
	postField = "post"
)

// The layouts of the terms in periodField.
const yearTerm, monthTerm, dayTerm = "2006", "2006-01", time.DateOnly

func newMapping() mapping.IndexMapping {
	post := bleve.NewDocumentStaticMapping()
	post.AddFieldMappingsAt(textField, &mapping.FieldMapping{Type: "text", Analyzer: analyzerName, Index: true, IncludeTermVectors: true})
	post.AddFieldMappingsAt(postField, &mapping.FieldMapping{Type: "text", Analyzer: keyword.Name, Store: true})
	for _, name := range []string{siteField, authorField, rollField, periodField} {
		post.AddFieldMappingsAt(name, &mapping.FieldMapping{Type: "text", Analyzer: keyword.Name, Index: true})
	}
	m := bleve.NewIndexMapping()
	m.DefaultMapping, m.DefaultAnalyzer, m.ScoringModel = post, analyzerName, "bm25"
	return m
}

func newDocument(post Post) (map[string]any, error) {
	stored, err := json.Marshal(post)
	document := map[string]any{textField: post.Text, siteField: post.Site, postField: string(stored)}
	if post.Position == 1 { // so that a title finds its thread once
		document[textField] = post.ThreadTitle + "\n" + post.Text
	}
	if post.Author != "" {
		name := tidyName(post.Author)
		document[authorField], document[rollField] = name, rollEntry(name, post.Site)
	}
	if post.PostedAt != nil {
		t := table.Time(*post.PostedAt)
		document[periodField] = []string{t.Format(yearTerm), t.Format(monthTerm), t.Format(dayTerm)}
	}
	return document, err
}

// build writes the shards of an index into the new folder path.
func build(ctx context.Context, dir, path string, options Options) error {
	if err := table.Verify(dir, table.Posts.Name); err != nil {
		return err
	}
	folder, err := seek.Open(dir)
	if err != nil {
		return err
	}
	all, err := folder.Posts.All()
	if err := errors.Join(err, os.Mkdir(path, 0o777)); err != nil {
		return err
	}
	progress := options.Progress
	if progress == nil {
		progress = func(int64, int64) {}
	}
	// One shard is merged while the next is filled.
	merges, ctx := errgroup.WithContext(ctx)
	merges.SetLimit(1)
	size := int64(cmp.Or(options.shardPosts, shardPosts))
	for start := int64(0); start < all.End; start += size {
		shard, err := bleve.NewBuilder(filepath.Join(path, fmt.Sprintf("%06d", start/size)), newMapping(),
			map[string]any{"buildPathPrefix": path, "batchSize": batchPosts, "mergeMax": shardPosts / batchPosts})
		if err == nil {
			err = fill(ctx, shard, folder.Posts, all.Slice(start, size), func(done int64) { progress(done, all.End) })
		}
		if err != nil {
			return cmp.Or(merges.Wait(), err)
		}
		merges.Go(shard.Close)
	}
	if err := merges.Wait(); err != nil {
		return err
	}
	progress(all.End, all.End)
	return nil
}

func fill(ctx context.Context, shard bleve.Builder, posts *seek.Table, rows seek.Range, progress func(done int64)) error {
	row := rows.Start
	for post, err := range seek.Rows[Post](posts, rows) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if row%batchPosts == 0 {
			progress(row)
		}
		document, err := newDocument(post)
		// The ids sort as the rows do.
		if err := cmp.Or(err, shard.Index(fmt.Sprintf("%012d", row), document)); err != nil {
			return err
		}
		row++
	}
	return nil
}
