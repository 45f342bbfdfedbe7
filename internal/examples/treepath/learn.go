package treepath

import (
	"errors"
	"slices"

	"github.com/threadmill/threadmill/internal/examples/locate"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

// Accepts returns nil if a wrapper can cut the value out at the spot.
func Accepts(_ *tree.Tree, s *locate.Spot) error {
	if s.Buried {
		return errors.New("is a small part of a long text, with no markup of its own")
	}
	return nil
}

// spareSpan is added to the longest run of siblings among the examples, for the
// optional elements that none of them had.
const spareSpan = 2

// Learn returns a wrapper that gives the labelled tuples, and others like them.
func Learn(pages []locate.Labelled, fields []string) (*Wrapper, error) {
	outer := outerFields(pages, len(fields))
	sameLayout := func(a, b *sample) bool {
		return (a.span > 0) == (b.span > 0) && alike(a.Tree, a.start, b.Tree, b.start)
	}
	w := &Wrapper{}
	groups := groupBy(samplesOf(pages, outer), sameLayout)
	slices.SortStableFunc(groups, func(a, b []*sample) int { return mostFields(b) - mostFields(a) })
	for _, samples := range groups {
		layouts, err := learnLayouts(samples, fields, outer)
		if err != nil {
			return nil, err
		}
		w.Layouts = append(w.Layouts, layouts...)
	}
	return w, w.Prepare(fields)
}

func mostFields(samples []*sample) int {
	most := 0
	for _, s := range samples {
		most = max(most, len(s.nodes))
	}
	return most
}

// learnLayouts tries one layout for the samples, and then one for each exact
// path to a record.
func learnLayouts(samples []*sample, fields []string, outer []bool) ([]*Layout, error) {
	layout, err := learnLayout(samples, fields, outer)
	if err == nil {
		return []*Layout{layout}, nil
	}
	groups := groupBy(samples, func(a, b *sample) bool {
		return labelPath(a.Tree, tree.Root, a.start) == labelPath(b.Tree, tree.Root, b.start)
	})
	var layouts []*Layout
	for _, group := range groups {
		layout, again := learnLayout(group, fields, outer)
		if again != nil {
			return nil, err
		}
		layouts = append(layouts, layout)
	}
	return layouts, nil
}

func learnLayout(samples []*sample, fields []string, outer []bool) (*Layout, error) {
	l := &Layout{}
	for _, s := range samples {
		if s.span > 0 {
			l.Span = max(l.Span, s.span+spareSpan)
		}
	}
	pages := groupBy(samples, func(a, b *sample) bool { return a.page == b.page })
	for _, page := range pages {
		cutRecords(page, l.Span)
	}
	var keys []key
	for field, name := range fields {
		learned, err := learnField(samples, field, name, outer[field])
		if err != nil {
			return nil, err
		}
		l.Fields = append(l.Fields, learned...)
		if k, ok := keyOf(samples, field, learned); ok && !outer[field] {
			keys = append(keys, k)
		}
	}
	record, has := newSurvey(pages, keys, l.Span).recordPath()
	l.Record, l.Has = record.String(), has.String()
	return l, nil
}

// cutRecords sets the records of the samples of one page.
func cutRecords(samples []*sample, span int) {
	var starts []tree.Node
	for _, s := range samples {
		starts = append(starts, s.start)
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	records := wrapper.Cut(samples[0].Tree, starts, span)
	for _, s := range samples {
		i, _ := slices.BinarySearch(starts, s.start)
		s.record = records[i]
	}
}
