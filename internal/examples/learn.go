package examples

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/threadmill/threadmill/internal/examples/delimiter"
	"github.com/threadmill/threadmill/internal/examples/locate"
)

const (
	// maxAttempts is how many placements of the values are tried before learning fails.
	maxAttempts = 8
	// minScoreShare is how good a further placement must be beside the best. A poor
	// one may fit the examples by accident, which is worse than failing.
	minScoreShare = 0.85
	// maxAmbiguousValues is the most distinct values of a field that may stand in
	// two places by chance. Where more do, the site repeats the field.
	maxAmbiguousValues = 2
)

// Learn returns a wrapper of the class that gives exactly the examples or, if the
// class is Partial, gives them among others. An error names the example, the
// field and the cause. The notes tell of doubts that did not stop the learning.
func (c Class) Learn(examples []Example) (w *Wrapper, notes []string, err error) {
	if len(examples) == 0 {
		return nil, nil, errors.New("there are no examples")
	}
	t, err := newTask(examples)
	if err != nil {
		return nil, nil, err
	}
	if err := t.restrict(c); err != nil {
		return nil, nil, err
	}
	a, err := t.search(c)
	if err != nil {
		return nil, nil, err
	}
	for field := range t.fields {
		note, err := t.checkAmbiguity(c, a, field)
		if err != nil {
			return nil, nil, err
		}
		notes = append(notes, note...)
		notes = append(notes, t.noteLoose(a, field)...)
	}
	return a.wrapper, notes, nil
}

// An attempt is one placement of the values, and what was learned from it.
type attempt struct {
	locate.Placement
	pages   [][]int // for each example, the indexes of its tuples in page order
	order   []int   // the fields in page order
	wrapper *Wrapper
}

// A failure is why an attempt failed, and at which value.
type failure struct {
	tuple, field int
	cause        error
}

// search learns from the best placement. If that fails, the value may stand
// elsewhere too, so the sort of spot that failed is ruled out and it tries again.
func (t *task) search(c Class) (*attempt, error) {
	type sort struct {
		field int
		kind  string
	}
	ruledOut := map[sort]bool{}
	var first error
	best := 0.0
	for range maxAttempts {
		a := t.place(func(_, field int, s *locate.Spot) bool { return !ruledOut[sort{field, s.Kind}] })
		if best = max(best, a.Score); a.Score < minScoreShare*best {
			break
		}
		f := t.try(c, a)
		if f == nil {
			return a, nil
		}
		first = cmp.Or(first, t.errorAt(t.tuples[f.tuple], f.field, f.cause))
		failed := a.Spots[f.tuple][f.field]
		for i := 0; failed == nil && i < len(a.Spots); i++ {
			failed = a.Spots[i][f.field] // the value is absent, so it is the others that are misplaced
		}
		if failed == nil || ruledOut[sort{f.field, failed.Kind}] || errors.Is(f.cause, delimiter.ErrGaveUp) {
			break
		}
		ruledOut[sort{f.field, failed.Kind}] = true
	}
	return nil, first
}

// place chooses among the spots that are wanted, or among all where a value has none.
func (t *task) place(wanted func(tuple, field int, s *locate.Spot) bool) *attempt {
	examples := make([]locate.Example, len(t.tuples))
	for i, g := range t.tuples {
		e := locate.Example{Page: t.examples[g.example].Page}
		for field, all := range g.spots {
			spots := slices.DeleteFunc(slices.Clone(all), func(s *locate.Spot) bool { return !wanted(i, field, s) })
			if len(spots) == 0 {
				spots = all
			}
			e.Keys, e.Spots = append(e.Keys, locate.Key(g.values[field])), append(e.Spots, spots)
		}
		examples[i] = e
	}
	return &attempt{Placement: locate.Place(examples)}
}

// try learns a wrapper from a placement and tests it on the examples.
func (t *task) try(c Class, a *attempt) *failure {
	for i, field := range a.Anchors {
		if a.Spots[i][field] == nil {
			return &failure{i, field, fmt.Errorf("%s is given more often than the page shows it", locate.Quote(t.tuples[i].values[field]))}
		}
	}
	t.sortByPlace(a)
	a.wrapper = &Wrapper{Class: c.Name}
	for _, field := range a.order {
		a.wrapper.Fields = append(a.wrapper.Fields, t.fields[field])
	}
	pages := make([]locate.Labelled, len(t.examples))
	for i, tuples := range a.pages {
		pages[i].Page = t.examples[i].Page
		for _, tuple := range tuples {
			spots := make([]*locate.Spot, len(a.order))
			for k, field := range a.order {
				spots[k] = a.Spots[tuple][field]
			}
			pages[i].Tuples = append(pages[i].Tuples, spots)
		}
	}
	var err error
	if a.wrapper.rules, err = c.learn(pages, a.wrapper.Fields); err != nil {
		var at *locate.FieldError
		if errors.As(err, &at) {
			return &failure{a.pages[at.Page][at.Tuple], a.order[at.Field], at.Err}
		}
		return &failure{0, 0, err}
	}
	for example := range t.examples {
		if f := t.verify(c, a, example); f != nil {
			return f
		}
	}
	return nil
}

// sortByPlace orders the fields and each page's tuples as the pages show them,
// so that the order in the example file does not matter.
func (t *task) sortByPlace(a *attempt) {
	origin := func(s *locate.Spot) int { return max(s.Origin, s.From) }
	a.order = nil
	for field := range t.fields {
		// Fields that share no tuple have no order, so each goes before the first
		// that it is known to precede.
		at := slices.IndexFunc(a.order, func(other int) bool {
			lead := 0
			for _, spots := range a.Spots {
				if spots[field] != nil && spots[other] != nil {
					lead += cmp.Compare(origin(spots[other]), origin(spots[field]))
				}
			}
			return lead > 0
		})
		if at < 0 {
			at = len(a.order)
		}
		a.order = slices.Insert(a.order, at, field)
	}
	end := func(tuple int) (last int) {
		for _, s := range a.Spots[tuple] {
			if s != nil {
				last = max(last, origin(s))
			}
		}
		return last
	}
	a.pages = make([][]int, len(t.examples))
	for i, g := range t.tuples {
		a.pages[g.example] = append(a.pages[g.example], i)
	}
	for _, tuples := range a.pages {
		slices.SortStableFunc(tuples, func(i, j int) int { return end(i) - end(j) })
	}
}
