package locate

import (
	"cmp"
	"math"
	"slices"

	"github.com/threadmill/threadmill/tree"
)

// An Example is one tuple, with the spots that each of its values may have.
type Example struct {
	Page  *tree.Page
	Keys  []string  // by field; "" for an absent value
	Spots [][]*Spot // by field, in order of Origin; not empty unless the value is absent
}

// A Placement is a choice of spots.
type Placement struct {
	// Spots are by example and field. An example's are all nil if its anchor
	// value is given more often than the page has it.
	Spots [][]*Spot
	// Anchors has the field by which each example was placed.
	Anchors []int
	// Score is higher the more the spots agree. It compares placements of the same examples.
	Score float64
}

const (
	// maxAnchors and maxNeighbours bound the pairs of spots that are weighed for one tuple.
	maxAnchors    = 12
	maxNeighbours = 60
	// levelWeight is paid for each level up to a common ancestor, so that of two
	// spots that are as regular the nearer wins.
	levelWeight = 0.97
	// crossingWeight is paid by a value in the record of another tuple, or outside
	// a list of several, such as a name in a box of recent visitors.
	crossingWeight = 0.5
	// scoreNoise is the rounding error below which two scores tie.
	scoreNoise = 1e-9
)

// Ties reports whether two placements are equally good.
func (p Placement) Ties(other Placement) bool { return math.Abs(p.Score-other.Score) < scoreNoise }

// Place chooses a spot for every value. Each tuple is first fixed by its anchor,
// the field whose values differ most. Every spot of another field then votes for
// its relation to the anchor, and each value takes its best supported spot.
func Place(examples []Example) Placement {
	p := placer{
		examples: examples, places: map[*tree.Page][]int{}, taken: map[taken]bool{},
		Placement: Placement{Spots: make([][]*Spot, len(examples)), Anchors: make([]int, len(examples))},
	}
	var left []int
	for i, e := range examples {
		left = append(left, i)
		if p.places[e.Page] == nil {
			p.places[e.Page] = siblingPlaces(e.Page.Tree)
		}
	}
	for len(left) > 0 {
		field := p.anchorField(left)
		lacks := func(i int) bool { return examples[i].Keys[field] == "" }
		p.placeBy(field, slices.DeleteFunc(slices.Clone(left), lacks))
		left = slices.DeleteFunc(left, func(i int) bool { return !lacks(i) })
	}
	return p.Placement
}

type placer struct {
	Placement
	examples []Example
	places   map[*tree.Page][]int
	taken    map[taken]bool

	// For the anchor field in hand:
	votes   map[relation]float64
	anchors map[*tree.Page][]tree.Node // one likely node for each example, sorted
}

type taken struct {
	page   *tree.Page
	origin int
}

// A relation is where a spot stands as seen from the anchor of its tuple. Each
// is counted twice: with its offset, which tells the columns of a table apart,
// and without, since optional elements shift it.
type relation struct {
	field  int
	kind   string
	levels int // from the anchor up to the common ancestor
	offset int // between the two children of that ancestor, in elements
}

func (r relation) anyOffset() relation {
	r.offset = math.MaxInt
	return r
}

// siblingPlaces counts, for each node, the elements among its earlier siblings.
func siblingPlaces(t *tree.Tree) []int {
	places := make([]int, t.Len())
	for n := range tree.Node(t.Len()) {
		if prev := t.PrevSibling(n); prev != tree.None {
			if places[n] = places[prev]; !t.IsText(prev) {
				places[n]++
			}
		}
	}
	return places
}

// anchorField returns the field with the most distinct values, and then the longest.
func (p *placer) anchorField(examples []int) int {
	best, bestCount, bestBytes := 0, 0, 0
	for field := range p.examples[0].Keys {
		distinct, bytes := map[string]bool{}, 0
		for _, i := range examples {
			if key := p.examples[i].Keys[field]; key != "" {
				distinct[key], bytes = true, bytes+len(key)
			}
		}
		if cmp.Or(len(distinct)-bestCount, bytes-bestBytes) > 0 {
			best, bestCount, bestBytes = field, len(distinct), bytes
		}
	}
	return best
}

// A sighting is a spot in one relation.
type sighting struct {
	*Spot
	relation
	vote float64
}

// tally counts, for each relation, the best of one example's sightings.
func (p *placer) tally(sightings []sighting) {
	best := map[relation]float64{}
	for _, s := range sightings {
		best[s.relation] = max(best[s.relation], s.vote)
		best[s.anyOffset()] = max(best[s.anyOffset()], s.vote)
	}
	for r, vote := range best {
		p.votes[r] += vote
	}
}

// support weighs a sighting and the votes for its relation. Votes count less and
// less, so that a rare layout, as of an opening post, is not forced into a common one.
func (p *placer) support(s sighting) float64 {
	const offsetWeight = 0.25 // the offset decides only between spots that are otherwise alike
	return s.vote * math.Log1p(p.votes[s.anyOffset()]+offsetWeight*p.votes[s.relation])
}

// byKind orders sightings by their support without regard to offsets, the best first.
func (p *placer) byKind(a, b sighting) int {
	return cmp.Compare(b.vote*math.Log1p(p.votes[b.anyOffset()]), a.vote*math.Log1p(p.votes[a.anyOffset()]))
}

func (p *placer) placeBy(field int, examples []int) {
	p.votes, p.anchors = map[relation]float64{}, map[*tree.Page][]tree.Node{}
	anchors := map[int][]sighting{}
	for _, i := range examples {
		e := p.examples[i]
		for _, s := range e.Spots[field] {
			anchors[i] = append(anchors[i], sighting{s, relation{field, s.Kind, 0, p.places[e.Page][s.at]}, s.weight})
		}
		p.tally(anchors[i])
	}
	for _, i := range examples {
		slices.SortStableFunc(anchors[i], p.byKind)
		page := p.examples[i].Page
		p.anchors[page] = append(p.anchors[page], anchors[i][0].at)
	}
	for page, nodes := range p.anchors {
		slices.Sort(nodes)
		p.anchors[page] = slices.Compact(nodes)
	}
	for _, i := range examples {
		var all []sighting
		for _, anchor := range anchors[i][:min(len(anchors[i]), maxAnchors)] {
			all = append(all, p.neighbours(p.examples[i], anchor)...)
		}
		p.tally(all)
	}
	previous := taken{}
	for _, i := range examples {
		p.Anchors[i] = field
		if p.choose(i, anchors[i], previous); p.Spots[i][field] != nil {
			previous = taken{p.examples[i].Page, p.Spots[i][field].Origin}
			p.taken[previous] = true
		}
	}
}

// choose places one example at the best of its anchors that is free. Tuples are
// mostly given in page order, so anchors after the previous one come first.
func (p *placer) choose(i int, anchors []sighting, previous taken) {
	e := p.examples[i]
	anchors = slices.DeleteFunc(anchors, func(a sighting) bool { return p.taken[taken{e.Page, a.Origin}] })
	backwards := func(a sighting) int {
		if previous.page == e.Page && a.Origin < previous.origin {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(anchors, func(a, b sighting) int {
		return cmp.Or(p.byKind(a, b), backwards(a)-backwards(b))
	})
	p.Spots[i] = make([]*Spot, len(e.Keys))
	best := 0.0
	for _, anchor := range anchors[:min(len(anchors), maxAnchors)] {
		spots, scores := make([]*Spot, len(e.Keys)), make([]float64, len(e.Keys))
		for _, s := range append(p.neighbours(e, anchor), anchor) {
			if support := p.support(s); support > scores[s.field]+scoreNoise {
				spots[s.field], scores[s.field] = s.Spot, support
			}
		}
		total := 0.0
		for _, score := range scores {
			total += score
		}
		if total > best+scoreNoise {
			p.Spots[i], best = spots, total
		}
	}
	p.Score += best
}

// neighbours relates the spots of an example's other fields to its anchor. The
// nearest come first.
func (p *placer) neighbours(e Example, anchor sighting) []sighting {
	t, places := e.Page.Tree, p.places[e.Page]
	distance := func(s *Spot) int { return max(s.Origin-anchor.Origin, anchor.Origin-s.Origin) }
	var sightings []sighting
	for field, spots := range e.Spots {
		if field == anchor.field {
			continue
		}
		middle, _ := slices.BinarySearchFunc(spots, anchor.Origin, func(s *Spot, origin int) int { return s.Origin - origin })
		spots = slices.Clone(spots[max(0, middle-maxNeighbours/2):min(len(spots), middle+maxNeighbours/2)])
		slices.SortStableFunc(spots, func(a, b *Spot) int { return distance(a) - distance(b) })
		for _, s := range spots {
			r, vote := relation{field: field, kind: s.Kind}, s.weight*math.Pow(levelWeight, float64(anchor.Lift))
			common, side := anchor.at, anchor.at
			for !Holds(t, common, s.at) {
				common, side = t.Parent(common), common
				r.levels, vote = r.levels+1, vote*levelWeight
			}
			otherSide := ChildWith(t, common, s.at)
			r.offset = places[otherSide] - places[side]
			if p.holdsAnchors(e.Page, side, 2) || otherSide != common && p.holdsAnchors(e.Page, otherSide, 1) ||
				s.Origin == anchor.Origin && s.Attr == anchor.Attr {
				vote *= crossingWeight
			}
			sightings = append(sightings, sighting{s, r, vote})
		}
	}
	return sightings
}

func (p *placer) holdsAnchors(page *tree.Page, n tree.Node, least int) bool {
	anchors := p.anchors[page]
	i, _ := slices.BinarySearch(anchors, n)
	return i+least <= len(anchors) && anchors[i+least-1] < page.End(n)
}
