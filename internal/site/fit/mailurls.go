package fit

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/mail"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// An archive lists each message several times: by thread, by date, by author.
// A crawl needs one of those indexes, and the one by thread tells the most.

// An indexShape is the indexes whose URLs have one pattern.
type indexShape struct {
	place mail.Place
	// hasRows and isNested are what its sampled pages showed.
	hasRows, isNested bool
	// isLater says that it has the number of a later page.
	isLater bool
	// sources has the patterns of the pages that link to it, messages aside. That of a page outside the lists is "".
	sources map[string]bool
}

type indexShapes map[string]*indexShape

func (shapes indexShapes) of(place mail.Place) *indexShape {
	pattern := place.IndexPattern()
	if shapes[pattern] == nil {
		shapes[pattern] = &indexShape{place: place, isLater: place.IsLater(), sources: map[string]bool{}}
	}
	return shapes[pattern]
}

func (a *archive) learnURLs(isAlone bool) forum.URLs {
	u := forum.URLs{Index: []string{}, Thread: []string{}, Flip: []string{}, DropParams: []string{}}
	shapes := a.indexShapes()
	followed := shapes.followed()
	for _, pattern := range slices.Sorted(maps.Keys(shapes)) {
		switch regex := a.regex(pattern, shapes[pattern].place); {
		case !followed[pattern]:
			u.Lists = append(u.Lists, regex)
		case shapes[pattern].isLater:
			u.Flip = append(u.Flip, regex)
		default:
			u.Index = append(u.Index, regex)
		}
	}
	main := a.mainShape()
	for _, pattern := range slices.Sorted(maps.Keys(a.shapes)) {
		if shape := a.shapes[pattern]; shape == main || !shape.isView && !main.isView {
			u.Thread = append(u.Thread, a.regex(pattern, a.list))
		} else {
			u.Views = append(u.Views, a.regex(pattern, a.list))
		}
	}
	var steps []string
	u.Entry, steps = a.findEntry(shapes, isAlone)
	u.Index = append(u.Index, steps...)
	return u
}

// mainShape chooses between the pages of messages and those of whole threads, as the indexes do.
func (a *archive) mainShape() (main *letterShape) {
	for _, pattern := range slices.Sorted(maps.Keys(a.shapes)) {
		shape := a.shapes[pattern]
		if main == nil || cmp.Or(cmp.Compare(shape.listed, main.listed), compareFlags(shape.isView, main.isView), cmp.Compare(shape.pages, main.pages)) > 0 {
			main = shape
		}
	}
	return main
}

func compareFlags(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return 1
	}
	return -1
}

// regex narrows the name of a list where any other page at the top of the site would match too.
func (a *archive) regex(pattern string, like mail.Place) string {
	name, known := `[^/?&;]+`, strings.Join(slices.Collect(maps.Keys(a.lists)), "")
	switch {
	case a.list.Shelf() != "/" || a.list.Folder() == "/" || !like.IsFront():
	case len(a.lists) == 1:
		name = regexp.QuoteMeta(strings.Trim(a.list.Folder(), "/"))
	case strings.Count(known, "@") == len(a.lists):
		name = `[^/?]+(?:@|%40)[^/?]+`
	case !strings.Contains(known, "."):
		name = `[^/?.]+`
	}
	return urls.SiteRegex(a.list.ListURL()) + strings.ReplaceAll(pattern, mail.AnyList, name)
}

// indexShapes takes the pages that list messages, and the links that by their form lead to such pages.
func (a *archive) indexShapes() indexShapes {
	shapes := indexShapes{}
	sources := map[*tree.Page]string{}
	for _, p := range a.others {
		self := mail.Plain(p.URL)
		place, ok := a.list.Beside(self)
		if rows := mail.Rows(p, a.isMessage, ""); ok && mail.IsIndex(self, rows) {
			shape := shapes.of(place)
			shape.hasRows, shape.isNested, a.lists[place.ListName()] = true, shape.isNested || mail.IsNested(rows), true
			for _, row := range rows {
				a.shapes[patternOf(row.URL)].listed++
			}
		}
		if ok && a.holds(self) {
			if sources[p] = place.IndexPattern(); place.LooksLikeIndex() {
				shapes.of(place)
			}
		}
	}
	const maxSteps = 3
	a.addSources(shapes, sources)
	for steps := 0; steps < maxSteps && a.addStep(shapes, sources); steps++ {
		a.addSources(shapes, sources)
	}
	for _, l := range a.messages {
		for place := range a.linksIn(l.source) {
			if place.LooksLikeIndex() {
				shapes.of(place)
			}
		}
	}
	return shapes
}

// addStep takes for an index a page of a list that is the only way to one, and reports whether it found such a page.
func (a *archive) addStep(shapes indexShapes, sources map[*tree.Page]string) bool {
	isReached := func(pattern string) bool {
		for source := range shapes[pattern].sources {
			if source == "" || source != pattern && shapes[source] != nil && !shapes[source].sources[pattern] || shapes[source] != nil && shapes[source].place.IsFront() {
				return true
			}
		}
		return shapes[pattern].place.IsFront()
	}
	for _, p := range a.others {
		if own, isHeld := sources[p]; isHeld && shapes[own] == nil {
			for pattern, shape := range shapes {
				if shape.sources[own] && !isReached(pattern) {
					place, _ := a.list.Beside(mail.Plain(p.URL))
					shapes.of(place)
					return true
				}
			}
		}
	}
	return false
}

// addSources notes which pages link to each index, and adds the indexes that only links show.
func (a *archive) addSources(shapes indexShapes, sources map[*tree.Page]string) {
	for _, p := range a.others {
		for place := range a.linksIn(p) {
			from := shapes[sources[p]]
			if place.LooksLikeIndex() || shapes[place.IndexPattern()] != nil || from != nil && from.hasRows && place.IsLaterPageOf(from.place) {
				shapes.of(place).sources[sources[p]] = true
			}
		}
	}
}

// linksIn yields a page's links into the lists, but for those to messages.
func (a *archive) linksIn(p *tree.Page) func(yield func(mail.Place) bool) {
	return func(yield func(mail.Place) bool) {
		site := urls.Site(p.URL)
		for _, link := range p.Links() {
			place, ok := a.list.Beside(mail.Plain(link.URL))
			if ok && urls.Site(link.URL) == site && (a.holds(link.URL) || a.list.ListName() == "" || place.HasPeriod()) && !a.isMessage(link.URL) && !yield(place) {
				return
			}
		}
	}
}

// followed returns the lists' own pages, the best index in each kind of folder, and the later pages of those.
func (shapes indexShapes) followed() map[string]bool {
	followed, best := map[string]bool{}, map[string]string{}
	for _, pattern := range slices.Sorted(maps.Keys(shapes)) {
		shape := shapes[pattern]
		if shape.place.IsFront() && !shape.hasRows {
			followed[pattern] = true
		} else if folder := shape.place.FolderPattern(); !shape.isLater && (best[folder] == "" || shapes.compare(shape, shapes[best[folder]]) > 0) {
			best[folder] = pattern
		}
	}
	for _, pattern := range best {
		followed[pattern] = true
	}
	// A later page of one index may link to the same page of another.
	continuesSpare := func(later *indexShape) bool {
		for pattern, first := range shapes {
			if !first.isLater && !followed[pattern] && later.place.IsLaterPageOf(first.place) {
				return true
			}
		}
		return false
	}
	for grew := true; grew; {
		grew = false
		for pattern, shape := range shapes {
			for source := range shape.sources {
				if !followed[pattern] && (shape.isLater && followed[source] && !continuesSpare(shape) || shape.place.IsFront() && source == "") {
					followed[pattern], grew = true, true
				}
			}
		}
	}
	return followed
}

// compare prefers an index that a crawl can reach from above, and then the one by thread.
func (shapes indexShapes) compare(a, b *indexShape) int {
	isReached := func(s *indexShape) bool {
		for source := range s.sources {
			if from := shapes[source]; from == nil || from.place.FolderPattern() != s.place.FolderPattern() || from.place.IsFront() && !from.hasRows {
				return true
			}
		}
		return s.place.IsFront() && len(s.sources) > 0
	}
	return cmp.Or(compareFlags(isReached(a), isReached(b)), compareFlags(a.isNested, b.isNested), compareFlags(a.place.SaysThread(), b.place.SaysThread()),
		compareFlags(a.hasRows, b.hasRows), compareFlags(a.place.IsFront(), b.place.IsFront()))
}

// findEntry returns the highest page that leads to the most lists. Where it does
// so by a page about each, steps has the regex of those.
func (a *archive) findEntry(shapes indexShapes, isAlone bool) (entry string, steps []string) {
	// A page with more links than this, and few of them to the archive, is the portal of a larger site.
	const portalLinks = 40
	abouts, most := a.aboutPages(shapes), 0
	for _, p := range a.others {
		lists, links := map[string]bool{}, 0
		for place := range a.linksIn(p) {
			if shapes[place.IndexPattern()] != nil {
				lists[place.ListName()], links = true, links+1
			}
		}
		var through []string
		for _, link := range p.Links() {
			if about, ok := abouts[urls.Key(link.URL)]; ok && links == 0 {
				lists[about.list], through = true, []string{about.regex}
			}
		}
		self := mail.Plain(p.URL)
		isAbove := strings.HasPrefix(a.list.Shelf(), urls.Directory(self)) && (isAlone || urls.Directory(self) != "/") || through != nil && len(lists) > 1 && isAlone
		isPortal := len(lists) == 1 && len(p.Links()) > portalLinks && 4*links < len(p.Links())
		if place, ok := a.list.Beside(self); ok && a.holds(self) && place.IsFront() {
			isAbove, isPortal, lists[place.ListName()] = true, false, true
		}
		if isAbove && !isPortal && (len(lists) > most || len(lists) == most && most > 0 && len(self) < len(entry)) {
			entry, steps, most = self, through, len(lists)
		}
	}
	return cmp.Or(entry, a.fallbackEntry(shapes)), steps
}

// fallbackEntry returns the first list's own page if anything links to it, or its best index if it has no months.
func (a *archive) fallbackEntry(shapes indexShapes) string {
	followed := shapes.followed()
	for _, pattern := range slices.Sorted(maps.Keys(followed)) {
		if shape := shapes[pattern]; !shape.isLater && !shape.place.HasPeriod() {
			return shape.place.URL()
		}
	}
	return ""
}

type aboutPage struct{ list, regex string }

// aboutPages returns the pages outside the archive that are named after a list and link to it, by their keys.
func (a *archive) aboutPages(shapes indexShapes) map[string]aboutPage {
	abouts := map[string]aboutPage{}
	for _, p := range a.others {
		for place := range a.linksIn(p) {
			_, target := urls.Split(p.URL)
			folder, name, found := strings.Cut(target, "/"+place.ListName())
			if found && place.ListName() != "" && strings.Trim(name, "/") == "" && !a.holds(p.URL) && shapes[place.IndexPattern()] != nil {
				abouts[urls.Key(p.URL)] = aboutPage{place.ListName(), urls.SiteRegex(p.URL) + regexp.QuoteMeta(folder) + `/[^/?]+` + name}
			}
		}
	}
	return abouts
}
