package examples

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/examples/locate"
)

// verify runs the attempt's wrapper on one example page.
func (t *task) verify(c Class, a *attempt, example int) *failure {
	got, want := a.wrapper.Extract(t.examples[example].Page), a.pages[example]
	if c.Partial {
		return t.findAmong(a, got, want)
	}
	for i, tuple := range want {
		extracted := make(locate.Tuple, len(t.fields))
		if i < len(got) {
			extracted = got[i]
		}
		if f, _ := t.compare(a, tuple, extracted); f != nil {
			if len(got) > len(want) {
				f.cause = fmt.Errorf("%w (%s)", f.cause, surplus(len(got), len(want)))
			}
			return f
		}
	}
	if len(got) == len(want) {
		return nil
	}
	f := &failure{field: a.order[0]}
	where := "on the page of " + t.examples[example].Source
	if len(want) > 0 {
		f.tuple, where = want[len(want)-1], "after this value"
	}
	f.cause = fmt.Errorf("the best wrapper also gives %s %s (%s)", locate.Quote(got[len(want)][0].Text), where, surplus(len(got), len(want)))
	return f
}

func surplus(got, want int) string {
	return fmt.Sprintf("it finds %d tuples for the %d given, and this class needs all of a page's tuples", got, want)
}

// findAmong looks for each wanted tuple among those extracted.
func (t *task) findAmong(a *attempt, got []locate.Tuple, want []int) *failure {
	used, next := make([]bool, len(got)), 0
	for _, tuple := range want {
		// The failure to report is that of the tuple which comes closest.
		closest, most := t.compare(a, tuple, make(locate.Tuple, len(t.fields)))
		for step := 0; step < len(got) && closest != nil; step++ {
			i := (next + step) % len(got) // both are in page order, so the next tends to fit
			if f, agreeing := t.compare(a, tuple, got[i]); !used[i] && agreeing > most {
				if closest, most = f, agreeing; f == nil {
					used[i], next = true, i+1
				}
			}
		}
		if closest != nil {
			return closest
		}
	}
	return nil
}

// compare returns the first field in which an extracted tuple differs from a
// given one, and the number of fields that agree.
func (t *task) compare(a *attempt, tuple int, got locate.Tuple) (f *failure, agreeing int) {
	for k, field := range a.order {
		want := t.tuples[tuple].values[field]
		if a.Spots[tuple][field].Agrees(got[k].Text, want) {
			agreeing++
		} else if f == nil {
			f = &failure{tuple, field, locate.Mismatch(got[k].Text, want)}
		}
	}
	return f, agreeing
}

// checkAmbiguity looks for a second placement of a field that is as good as the
// first. That is an error if the two wrappers read the example pages differently.
func (t *task) checkAmbiguity(c Class, a *attempt, field int) (notes []string, err error) {
	distinct, chosen := map[string]bool{}, map[[2]int]bool{}
	for i, g := range t.tuples {
		if s := a.Spots[i][field]; s != nil {
			distinct[g.values[field]], chosen[[2]int{g.example, s.Origin}] = true, true
		}
	}
	if len(distinct) > maxAmbiguousValues {
		return nil, nil
	}
	rival := t.place(func(tuple, f int, s *locate.Spot) bool {
		return f != field || !chosen[[2]int{t.tuples[tuple].example, s.Origin}]
	})
	moved := -1
	for i, g := range slices.Backward(t.tuples) {
		if s := rival.Spots[i][field]; s != nil && !chosen[[2]int{g.example, s.Origin}] {
			moved = i
		}
	}
	if moved < 0 || !rival.Ties(a.Placement) || t.try(c, rival) != nil || rival.wrapper.String() == a.wrapper.String() {
		return nil, nil
	}
	g := t.tuples[moved]
	source := t.examples[g.example].Page.OuterHTML(0)
	line := func(s *locate.Spot) int { return 1 + strings.Count(source[:s.Origin], "\n") }
	doubt := fmt.Sprintf("%s is ambiguous: the page has it twice (lines %d and %d)",
		locate.Quote(g.values[field]), line(a.Spots[moved][field]), line(rival.Spots[moved][field]))
	if !slices.Equal(t.column(a.wrapper, field), t.column(rival.wrapper, field)) {
		return nil, t.errorAt(g, field, errors.New(doubt+"; add a tuple for which the two places differ"))
	}
	return []string{t.errorAt(g, field, errors.New(doubt+"; both places give the same on the example pages, and the first is used")).Error()}, nil
}

// column returns all that a wrapper extracts for one field from the example pages.
func (t *task) column(w *Wrapper, field int) []string {
	var values []string
	for _, example := range t.examples {
		for _, tuple := range w.Extract(example.Page) {
			values = append(values, tuple[slices.Index(w.Fields, t.fields[field])].Text)
		}
	}
	return values
}

// noteLoose tells of the first value of a field that the page spells otherwise.
func (t *task) noteLoose(a *attempt, field int) []string {
	for i, g := range t.tuples {
		if s := a.Spots[i][field]; s != nil && s.Loose {
			cause := fmt.Errorf("the page has %s in another case or with other punctuation, which is what the wrapper gives", locate.Quote(g.values[field]))
			return []string{t.errorAt(g, field, cause).Error()}
		}
	}
	return nil
}
