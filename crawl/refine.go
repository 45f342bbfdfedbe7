package crawl

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/text/urls"
)

const (
	// minCover is the share of the examples that a pattern must cover to be kept.
	minCover = 0.2
	// minLiteral is more links than one pager shows. Among few examples, the
	// slug of a single thread would otherwise cover a fifth.
	minLiteral = 8
)

// refine learns regexes as FoCUS does. From a pattern that takes anything, it
// makes one piece after another more specific, as long as the result still
// covers a fifth of the examples; so stray examples leave no trace.
func refine(examples []string) []string {
	examples = slices.Compact(slices.Sorted(slices.Values(examples)))
	least := minCover * float64(len(examples))
	var patterns []string
	for _, group := range groupBy(examples, delimiters) {
		if float64(len(group)) >= least {
			origin := `https?://(?:www\.)?` + regexp.QuoteMeta(urls.Site(group[0]))
			patterns = append(patterns, refineFrom(0, origin, group, least)...)
		}
	}
	return patterns
}

// refineFrom completes a pattern whose first pieces are settled. The examples
// all have the same delimiters.
func refineFrom(depth int, prefix string, examples []string, least float64) (patterns []string) {
	first := urls.Pieces(examples[0])
	if depth == len(first) {
		return []string{prefix}
	}
	var rest []string
	for _, group := range groupBy(examples, func(url string) string { return urls.MaskNumbers(urls.Pieces(url)[depth]) }) {
		maybeSlug := depth > 0 && !urls.IsParamName(first[depth]) && len(group) < min(len(examples), minLiteral)
		if float64(len(group)) < least || maybeSlug {
			rest = append(rest, group...)
			continue
		}
		patterns = append(patterns, refineFrom(depth+1, prefix+literal(urls.MaskNumbers(urls.Pieces(group[0])[depth])), group, least)...)
	}
	if len(rest) > 0 && float64(len(rest)) >= least {
		return refineFrom(depth+1, prefix+wildcard(examples, depth), examples, least)
	}
	return patterns
}

func literal(masked string) string { return strings.ReplaceAll(regexp.QuoteMeta(masked), "0", `\d+`) }

// wildcard matches any slug in a piece, and keeps the whole words with which all
// the examples begin and end, such as "topic-12-" or ".html".
func wildcard(examples []string, depth int) string {
	const separators = "/?&;=,.-_"
	first := urls.MaskNumbers(urls.Pieces(examples[0])[depth])
	head, tail := first, first[1:]
	for _, url := range examples {
		piece := urls.MaskNumbers(urls.Pieces(url)[depth])
		for len(head) > 1 && (!strings.HasPrefix(piece[:len(piece)-1], head) || !strings.ContainsAny(head[len(head)-1:], separators)) {
			head = head[:len(head)-1]
		}
	}
	for _, url := range examples {
		piece := urls.MaskNumbers(urls.Pieces(url)[depth])
		for tail != "" && (len(head)+len(tail) >= len(piece) || !strings.HasSuffix(piece, tail) || !strings.ContainsAny(tail[:1], separators)) {
			tail = tail[1:]
		}
	}
	return literal(head) + `[^/?&;=]+` + literal(tail)
}

func delimiters(url string) string {
	var all []byte
	for _, piece := range urls.Pieces(url) {
		all = append(all, piece[0])
	}
	return string(all)
}

// groupBy returns the groups in the order of their keys.
func groupBy[T any](items []T, key func(T) string) (groups [][]T) {
	byKey := map[string][]T{}
	for _, item := range items {
		k := key(item)
		byKey[k] = append(byKey[k], item)
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[k])
	}
	return groups
}
