package search

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A Name is an author or a site, with the number of its posts.
type Name struct {
	Name  string
	Posts int64
}

const maxSuggestions = 10

// tidyName makes the ways to type one name equal.
func tidyName(name string) string { return norm.NFC.String(strings.Join(strings.Fields(name), " ")) }

// rollEntry starts with the folded name, so that all its spellings stand together.
func rollEntry(name, site string) string { return fold(name) + "\n" + name + "\n" + site }

// eachTerm visits the terms of a field that have a prefix, once for each shard with them.
func (x *Index) eachTerm(field, prefix string, visit func(term string, posts int64)) error {
	for _, shard := range x.shards {
		dictionary, err := shard.FieldDictPrefix(field, []byte(prefix))
		if err != nil {
			return err
		}
		entry, err := dictionary.Next()
		for ; entry != nil && err == nil; entry, err = dictionary.Next() {
			visit(entry.Term, int64(entry.Count))
		}
		if err := errors.Join(err, dictionary.Close()); err != nil {
			return err
		}
	}
	return nil
}

// authors counts the posts of those on the query's site whose folded name has a prefix and holds the query's.
func (x *Index) authors(q *Query, prefix string) (map[string]int64, error) {
	posts, part := map[string]int64{}, fold(q.author)
	return posts, x.eachTerm(rollField, prefix, func(entry string, n int64) {
		folded, rest, _ := strings.Cut(entry, "\n")
		if name, site, _ := strings.Cut(rest, "\n"); strings.Contains(folded, part) && (q.site == "" || site == q.site) {
			posts[name] += n
		}
	})
}

// spellings returns the names that the query's author stands for: the name as
// typed if someone has it, else in any case, else with any accents.
func (x *Index) spellings(q *Query) ([]string, error) {
	posts, err := x.authors(q, fold(q.author)+"\n")
	if posts[q.author] > 0 {
		return []string{q.author}, err
	}
	all := slices.Sorted(maps.Keys(posts))
	if inAnyCase := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !strings.EqualFold(name, q.author) }); len(inAnyCase) > 0 {
		return inAnyCase, err
	}
	return all, err
}

// suggest fills in the names that hold what was typed, where nothing has just that name.
func (x *Index) suggest(q *Query, authorKnown bool, r *Result) error {
	if q.site != "" {
		posts := map[string]int64{}
		err := x.eachTerm(siteField, "", func(site string, n int64) {
			if strings.Contains(site, q.site) {
				posts[site] += n
			}
		})
		if r.UnknownSite = posts[q.site] == 0; r.UnknownSite || err != nil {
			r.Suggestions = busiest(posts)
			return err
		}
	}
	if r.UnknownAuthor = q.author != "" && !authorKnown; !r.UnknownAuthor {
		return nil
	}
	posts, err := x.authors(q, "")
	r.Suggestions = busiest(posts)
	return err
}

func busiest(posts map[string]int64) []Name {
	var names []Name
	for name, n := range posts {
		names = append(names, Name{name, n})
	}
	slices.SortFunc(names, func(a, b Name) int { return cmp.Or(cmp.Compare(b.Posts, a.Posts), cmp.Compare(a.Name, b.Name)) })
	return names[:min(len(names), maxSuggestions)]
}
