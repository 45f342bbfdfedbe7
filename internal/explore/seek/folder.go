package seek

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/threadmill/threadmill/internal/output/table"
)

// A Folder is an open output folder. It holds a few words for each site in
// memory, and is safe for concurrent use.
type Folder struct {
	Dir      string
	Manifest *table.Manifest

	Sites, Boards, Threads, Posts, Flips, Links *Table

	// Summaries has one entry for each site, in the order of the tables.
	Summaries []Summary
	ranks     map[string]int
}

// A Summary adds up the forums of one site.
type Summary struct {
	Site    string `parquet:"site"`
	Engine  string `parquet:"engine,optional"`
	Lang    string `parquet:"lang,optional"`
	Pages   int64  `parquet:"pages"`
	Threads int64  `parquet:"threads"`
	Posts   int64  `parquet:"posts"`
	// Quality is the lowest of the forums', and Warnings has those of all.
	Quality  *float64 `parquet:"quality"`
	Warnings []string `parquet:"warnings,list"`
}

// Open opens the local output folder dir.
func Open(dir string) (*Folder, error) {
	manifest, err := table.Open(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{
		Dir: dir, Manifest: manifest, ranks: map[string]int{},
		Sites: newTable(dir, table.Sites.Name), Boards: newTable(dir, table.Boards.Name),
		Threads: newTable(dir, table.Threads.Name), Posts: newTable(dir, table.Posts.Name),
		Flips: newTable(dir, table.Flips.Name), Links: newTable(dir, table.Links.Name),
	}
	for forum, err := range table.Table[Summary](table.Sites).Read(dir) {
		if err != nil {
			return nil, err
		}
		rank, seen := f.ranks[forum.Site]
		if !seen {
			f.ranks[forum.Site] = len(f.Summaries)
			f.Summaries = append(f.Summaries, forum)
			continue
		}
		site := &f.Summaries[rank]
		site.Pages += forum.Pages
		site.Threads += forum.Threads
		site.Posts += forum.Posts
		site.Warnings = append(site.Warnings, forum.Warnings...)
		if site.Quality == nil || forum.Quality != nil && *forum.Quality < *site.Quality {
			site.Quality = forum.Quality
		}
	}
	return f, nil
}

// Summary returns the totals of a site, if the folder has it.
func (f *Folder) Summary(site string) (Summary, bool) {
	if rank, ok := f.ranks[site]; ok {
		return f.Summaries[rank], true
	}
	return Summary{}, false
}

// Site returns a site's rows in one of the folder's tables.
func (f *Folder) Site(t *Table, site string) (Range, error) {
	type siteColumn struct {
		Site string `parquet:"site"`
	}
	all, err := t.All()
	rank, ok := f.ranks[site]
	if err != nil || !ok {
		return Range{}, err
	}
	return equalRange(t, all, func(row siteColumn) int { return cmp.Compare(f.ranks[row.Site], rank) })
}

// Thread returns a thread's rows in Threads or in Posts.
func (f *Folder) Thread(t *Table, site, id string) (Range, error) {
	type threadColumn struct {
		ID string `parquet:"thread_id"`
	}
	within, err := f.Site(t, site)
	if err != nil {
		return Range{}, err
	}
	return equalRange(t, within, func(row threadColumn) int { return cmp.Compare(row.ID, id) })
}

// Stamp returns a short text that changes whenever the posts of the output
// folder dir may have.
func Stamp(dir string) (string, error) {
	paths, err := table.Parts(dir, table.Posts.Name)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(digest, filepath.Base(path), info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil)), nil
}
