package crawl

import (
	"github.com/threadmill/threadmill/internal/text/urls"
)

// families groups URLs by the script that serves them. One URL cannot show
// whether "ann" in /users/ann is a name or a route, but many can: a place that
// takes many values is a variable, and a place that takes few is a route.
type families struct {
	// places is keyed by the family so far and the outline of the next piece.
	places map[string]*place
}

type place struct {
	// uses and spellings are keyed by a piece with its numbers masked. They count
	// its URLs, and the distinct pieces behind it.
	uses, spellings map[string]int
	pieces          map[string]bool
	total           int
}

func (p *place) add(piece string) {
	value := urls.MaskNumbers(piece)
	if !p.pieces[piece] {
		p.pieces[piece] = true
		p.spellings[value]++
	}
	p.uses[value]++
	p.total++
}

func (p *place) isRoute(value string, maxValues int) bool {
	return len(p.uses) <= maxValues || p.spellings[value] >= routeIDs || float64(p.uses[value]) > routeShare*float64(p.total)
}

const (
	// maxRoutes is the most values that a place can take and still be a choice
	// of routes. The first place in a path holds a whole site's, so has more.
	maxRoutes      = 6
	maxFirstRoutes = 24
	// routeShare is the share of a variable place above which one value is a
	// route after all, as "topic" is in /forum/topic/x beside /forum/any-board.
	routeShare = 0.25
	// routeIDs is how many ids show that the words around them are a route, as
	// in "member-12.html". A slug keeps to one id.
	routeIDs = 3
)

func learnFamilies(examples []string) families {
	f := families{places: map[string]*place{}}
	split := make([][]string, len(examples))
	for i, url := range examples {
		split[i] = urls.Pieces(url)
	}
	prefixes := make([]string, len(examples))
	for depth := range urls.MaxPieces {
		for i, all := range split {
			if depth < len(all) {
				key := prefixes[i] + urls.OutlinePiece(all[depth])
				if f.places[key] == nil {
					f.places[key] = &place{uses: map[string]int{}, spellings: map[string]int{}, pieces: map[string]bool{}}
				}
				f.places[key].add(all[depth])
			}
		}
		for i, all := range split {
			if depth < len(all) {
				prefixes[i] = f.extend(prefixes[i], all[depth])
			}
		}
	}
	return f
}

// of returns the name of a URL's family, such as /users/*/posts?page=0.
func (f families) of(url string) string {
	family := ""
	for _, piece := range urls.Pieces(url) {
		family = f.extend(family, piece)
	}
	return family
}

func (f families) extend(prefix, piece string) string {
	variable, value := prefix+urls.OutlinePiece(piece), urls.MaskNumbers(piece)
	limit := maxRoutes
	if prefix == "" {
		limit = maxFirstRoutes
	}
	if p := f.places[variable]; urls.IsParamName(piece) || p == nil || p.isRoute(value, limit) {
		return prefix + value
	}
	return variable
}
