// Package search is ranked full-text search over the posts of an output folder,
// on a Bleve index that it builds on first use.
package search

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/gofrs/flock"

	"github.com/threadmill/threadmill/internal/explore/seek"
	"github.com/threadmill/threadmill/internal/output/table"
)

const (
	// formatVersion is part of an index's name, so that another release builds
	// its own. It changes with the fields or the analyzer.
	formatVersion = 2
	indexPrefix   = "posts-index-"
)

// Options say where an index is kept and who hears of its building.
type Options struct {
	// Dir holds the index. By default it is .index in the output folder.
	Dir string
	// Progress, if set, is called while an index is built, last with done
	// equal to total.
	Progress func(done, total int64)

	shardPosts int // for tests
}

// An Index answers queries. It is safe for concurrent use, and several
// processes may have one open.
type Index struct {
	shards []bleve.Index
}

// Open opens the index of the output folder dir. It first builds the index if
// there is none, or if the posts have changed since.
func Open(ctx context.Context, dir string, options Options) (*Index, error) {
	if _, err := table.Open(dir); err != nil {
		return nil, err
	}
	stamp, err := seek.Stamp(dir)
	if err := errors.Join(err, registerAnalyzer()); err != nil {
		return nil, err
	}
	if options.Dir == "" {
		options.Dir = filepath.Join(dir, ".index")
	}
	path := filepath.Join(options.Dir, fmt.Sprintf("%s%d-%s", indexPrefix, formatVersion, stamp))
	if _, err := os.Stat(path); err != nil {
		if err := replace(ctx, dir, path, options); err != nil {
			return nil, fmt.Errorf("building the search index: %w", err)
		}
	}
	index, err := openShards(path)
	if err != nil {
		return nil, fmt.Errorf("the search index is damaged; remove %s to have it built again: %w", path, err)
	}
	return index, nil
}

// replace builds an index at path, in place of any other in its folder. The
// index appears only when complete.
func replace(ctx context.Context, dir, path string, options Options) error {
	lock := flock.New(filepath.Join(options.Dir, "lock"))
	err := os.MkdirAll(options.Dir, 0o777)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("%w (--index keeps it in another folder)", err)
	}
	defer lock.Close()
	if _, err := os.Stat(path); err == nil {
		return nil // another process built it while we waited
	}
	entries, err := os.ReadDir(options.Dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), indexPrefix) {
			// On Windows this fails while a server has it open; the next build retries.
			_ = os.RemoveAll(filepath.Join(options.Dir, entry.Name()))
		}
	}
	unfinished := path + ".tmp"
	defer os.RemoveAll(unfinished)
	if err := build(ctx, dir, unfinished, options); err != nil {
		return err
	}
	return os.Rename(unfinished, path)
}

func openShards(path string) (*Index, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	index := new(Index)
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		shard, err := bleve.OpenUsing(filepath.Join(path, entry.Name()), map[string]any{"read_only": true})
		if err != nil {
			return nil, errors.Join(err, index.Close())
		}
		index.shards = append(index.shards, shard)
	}
	return index, nil
}

// Close releases the index.
func (x *Index) Close() error {
	var err error
	for _, shard := range x.shards {
		err = errors.Join(err, shard.Close())
	}
	return err
}
