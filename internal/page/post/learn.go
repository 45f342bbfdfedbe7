package post

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/tree"
)

const (
	// Pooled records come from many pages, so that no one thread's habits pass for the template.
	maxPooledRows, maxRowsOfPage = 90, 6
	// maxTemplates bounds the work that Read does on a page that no template fits.
	maxTemplates = 6
	// enoughPages is how many pages of one layout teach all that there is to learn of it.
	enoughPages = 30
)

// Learn returns templates for the layouts of posts among a site's pages, the
// most used first. Each page's own guess serves as its labels. The records of
// like pages are then aligned together, which shows what one page cannot: that
// a text is template or a signature, and how a page with one post is read.
func Learn(pages []*tree.Page) []forum.Template { return new(Learner).Learn(pages, false).Sources() }

// A Learner studies each page once, however often it is asked about it. The
// zero value is ready to use.
//
// Its methods take pages as supported where the rest of their site says that
// they are threads. They then need no sign of a forum of their own.
type Learner struct{ best map[question]*reading }

type question struct {
	page      *tree.Page
	supported bool
}

func (l *Learner) read(p *tree.Page, supported bool) *reading {
	if supported && l.read(p, false) != nil {
		return l.read(p, false) // support would only lower the bar for worse readings
	}
	r, known := l.best[question{p, supported}]
	if !known {
		if l.best == nil {
			l.best = map[question]*reading{}
		}
		if r = study(p, supported).best; r != nil {
			r.needsSupport = supported
		}
		l.best[question{p, supported}] = r
	}
	return r
}

// Confidence returns how sure the page alone makes it that it is a thread, or 0 if it has no posts.
func (l *Learner) Confidence(p *tree.Page, supported bool) float64 {
	if r := l.read(p, supported); r != nil {
		return r.template.confidence
	}
	return 0
}

// Posts returns how many posts the page shows by itself.
func (l *Learner) Posts(p *tree.Page, supported bool) int {
	if r := l.read(p, supported); r != nil {
		return len(r.outlines)
	}
	return 0
}

// Learn is like the function Learn.
func (l *Learner) Learn(pages []*tree.Page, supported bool) Templates {
	if t, found := fitPreset(pages); t != nil {
		return Templates{[]*template{t}, found}
	}
	var groups []*group
	taught := map[string]bool{}
	for _, p := range pages {
		if slices.ContainsFunc(groups, func(g *group) bool { return g.isLearned() && g.reads(p) }) {
			continue
		}
		// A second copy of a page would make its posts pass for template.
		if r := l.read(p, supported); r != nil && !taught[r.lastText()] {
			groups, taught[r.lastText()] = join(groups, r), true
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.weight(), a.weight()) })
	var ts Templates
	for i, g := range groups {
		if i > 0 && len(ts.list) == 1 {
			if better := g.supersede(ts.list[0], groups[0]); better != nil {
				ts.list[0] = better
			}
		}
		g.readings = slices.DeleteFunc(g.readings, func(r *reading) bool {
			return slices.ContainsFunc(ts.list, func(t *template) bool { return len(t.outlines(r.page())) > 0 })
		})
		if len(g.readings) > 0 && len(ts.list) < maxTemplates {
			ts.list = append(ts.list, g.template())
		}
	}
	if len(pages) == 1 && len(ts.list) == 1 {
		ts.found = []pageOutlines{{pages[0], groups[0].readings[0].outlines}}
	}
	return ts
}

// supersede returns the group's template if it reads the group's pages better than
// that of a larger group does, and the larger group's as well. Else it returns nil.
func (g *group) supersede(known *template, larger *group) *template {
	const minPages = 3
	if len(g.readings) < minPages || len(known.outlines(g.readings[0].page())) == 0 {
		return nil
	}
	own := g.template()
	if 9*g.explained(own) > 10*g.explained(known) && larger.explained(own) >= larger.explained(known) {
		return own
	}
	return nil
}

func (r *reading) lastText() string {
	last := &r.outlines[len(r.outlines)-1]
	return last.author + last.Tree.Text(last.body)
}

// A group is the readings of pages that have one layout.
type group struct{ readings []*reading }

func (r *reading) page() *tree.Page { return r.rows[0].Page.Page }

// join adds a reading to the group whose first wrapper finds the same records.
func join(groups []*group, r *reading) []*group {
	for _, g := range groups {
		first := g.readings[0]
		if (len(first.rows) == 1) != (len(r.rows) == 1) || first.isRuled != r.isRuled {
			continue
		}
		if first.template.posts.Span == r.template.posts.Span && first.rows[0].IsLike(&r.rows[0]) {
			g.readings = append(g.readings, r)
			return groups
		}
	}
	return append(groups, &group{[]*reading{r}})
}

func (g *group) isLearned() bool { return len(g.readings) >= enoughPages }

func (g *group) reads(p *tree.Page) bool { return len(g.readings[0].template.outlines(p)) > 0 }

// weight puts layouts seen in runs before those seen only in lone posts, whose bounds are less sure.
func (g *group) weight() float64 {
	weight := 0.0
	for _, r := range g.readings {
		if len(r.rows) == 1 {
			weight += 1e-4
		} else if r.needsSupport {
			weight += r.template.confidence / 2 // the site's word raised it above that of a page which needs none
		} else {
			weight += r.template.confidence
		}
	}
	return weight
}

func (g *group) template() *template {
	// The page with the most posts had the most to go by.
	slices.SortStableFunc(g.readings, func(a, b *reading) int { return cmp.Compare(len(b.outlines), len(a.outlines)) })
	t := *g.readings[0].template
	if len(g.readings) > 1 && !g.readings[0].isRuled {
		t = g.pooled()
	}
	var pages []pageOutlines
	t.confidence = 0
	for _, r := range g.readings {
		pages = append(pages, pageOutlines{r.page(), r.outlines})
		t.confidence = max(t.confidence, r.template.confidence)
	}
	t.order = settleOrder(pages)
	return &t
}

// pooled learns one template from the records of all the pages. Should that
// find clearly fewer posts than one page's own template does, that one is kept.
func (g *group) pooled() template {
	var rows, openings, remarks []detect.Sample
	best, openers := *g.readings[0].template, map[string]bool{}
	for _, r := range g.readings {
		rows = append(rows, detect.Spread(r.rows, max(maxRowsOfPage, maxPooledRows/len(g.readings)))...)
		remarks = append(remarks, detect.Spread(r.remarks, maxRowsOfPage)...)
		if r.opening != nil {
			if best.opening == nil {
				best.opening = r.template.opening
			}
			if len(openings) == 0 || openings[0].IsLike(r.opening) {
				openings, openers[r.outlines[0].author] = append(openings, *r.opening), true
			}
		}
	}
	// An opening on few of a layout's pages is more likely a misread notice, unless several users wrote them.
	const rare, severalOpeners = 5, 3
	if rare*len(openings) < len(g.readings) && len(openers) < severalOpeners {
		best.opening, openings = nil, nil
	}
	best.remarks = remarkWrapper(remarks)
	pooled := best
	if layout := detect.Analyse(detect.Spread(rows, maxPooledRows)); layout != nil {
		pooled.posts = layout.Wrapper()
	}
	if len(openings) > 1 {
		if layout := detect.Analyse(openings); layout != nil {
			pooled.opening = withBylineOf(pooled.posts, layout.Wrapper(), openings)
		}
	}
	if !reflect.DeepEqual(pooled.source(), best.source()) && 20*g.explained(&pooled) < 19*g.explained(&best) {
		return best
	}
	return pooled
}

// explained counts the guessed posts, over some of the pages, that a template finds with a byline as full.
func (g *group) explained(t *template) int {
	const enough = 12
	count := 0
	for _, r := range g.readings[:min(len(g.readings), enough)] {
		count += min(fullness(r.page(), t.outlines(r.page())), fullness(r.page(), r.outlines))
	}
	return count
}

func fullness(p *tree.Page, outlines []outline) int {
	identify(p, outlines)
	count := len(outlines)
	for i := range outlines {
		if outlines[i].id != "" {
			count++
		}
		if outlines[i].date != nil {
			count++
		}
		if outlines[i].author != "" {
			count++
		}
	}
	return count
}
