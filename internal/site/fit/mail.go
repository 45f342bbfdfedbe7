package fit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/mail"
	"github.com/threadmill/threadmill/internal/page/navigation"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// This file finds the mail archives in a sample. Their pages need no wrapper,
// so it is their URLs that are learned, and the lines that every page adds.

// An archive is the sampled pages of the lists in one folder.
type archive struct {
	// list is the place of one of its messages, and lists has the name of each list that has any.
	list     mail.Place
	lists    map[string]bool
	messages []*letter
	// shapes has the pattern of each kind of page with messages.
	shapes map[string]*letterShape
	// others are the site's pages that show no message.
	others []*tree.Page
}

// A letter is a page with messages.
type letter struct {
	source *tree.Page
	*mail.Page
}

type letterShape struct {
	// pages counts the sampled ones, and listed the links to such pages from indexes.
	pages, listed int
	isView        bool
}

// findArchives returns the archives among a site's pages, and the pages outside their lists.
func findArchives(pages []*tree.Page) (archives []*archive, rest []*tree.Page) {
	byPattern := map[string][]*letter{}
	for _, p := range pages {
		if read := mail.Read(p, mail.Layout{}); read != nil {
			pattern := mail.PlaceOf(read.URL).Pattern()
			byPattern[pattern] = append(byPattern[pattern], &letter{p, read})
		}
	}
	if len(byPattern) == 0 {
		return nil, pages
	}
	alike := map[string]int{}
	for _, p := range pages {
		alike[patternOf(p.URL)]++
	}
	for _, pattern := range slices.Sorted(maps.Keys(byPattern)) {
		// One page among many like it is a mail that someone pasted.
		if letters := byPattern[pattern]; 2*len(letters) >= alike[pattern] {
			archives = addLetters(archives, pattern, letters)
		}
	}
	for _, a := range archives {
		a.others = slices.DeleteFunc(slices.Clone(pages), func(p *tree.Page) bool { return a.isMessage(p.URL) })
	}
	return archives, slices.DeleteFunc(slices.Clone(pages), func(p *tree.Page) bool {
		return slices.ContainsFunc(archives, func(a *archive) bool { return a.holds(p.URL) })
	})
}

func patternOf(url string) string { return mail.PlaceOf(mail.Plain(url)).Pattern() }

func addLetters(archives []*archive, pattern string, letters []*letter) []*archive {
	list := letters[0].List
	i := slices.IndexFunc(archives, func(a *archive) bool { return a.list.Shelf() == list.Shelf() })
	if i < 0 {
		i, archives = len(archives), append(archives, &archive{list: list, lists: map[string]bool{}, shapes: map[string]*letterShape{}})
	}
	a, shape := archives[i], &letterShape{pages: len(letters)}
	for _, l := range letters {
		a.lists[l.List.ListName()], shape.isView = true, shape.isView || l.IsView
	}
	a.messages, a.shapes[pattern] = append(a.messages, letters...), shape
	return archives
}

func (a *archive) isMessage(url string) bool { return a.shapes[patternOf(url)] != nil }

// holds reports a message, or a URL in the folder of a list. At the top of a site, any folder could be one.
func (a *archive) holds(url string) bool {
	place, ok := a.list.Beside(mail.Plain(url))
	isBounded := a.list.ListName() != "" && (a.lists[place.ListName()] || a.list.Shelf() != "/")
	return ok && isBounded || a.isMessage(url)
}

func (a *archive) model(sampled int, isAlone bool) forum.Model {
	first := a.messages[0]
	page := navigation.Open(first.source, nil)
	page.SetContent([]navigation.Span{navigation.Span(first.Spans[0])})
	model := forum.Model{
		Version: forum.ModelVersion, Site: urls.Site(first.URL), Kind: mail.Kind, Engine: page.Engine(), Lang: page.Lang(),
		BasePath: a.list.Folder(), SampledPages: sampled, Templates: []forum.Template{}, Boilerplate: a.boilerplate(), SiteNames: a.tags(),
	}
	if len(a.lists) > 1 {
		model.BasePath = a.list.Shelf()
	}
	model.BasePath = commonDirectory(model.BasePath, first.Place.Folder())
	if model.Site == "" {
		return model
	}
	if model.URLs = a.learnURLs(isAlone); model.URLs.Entry != "" {
		model.BasePath = commonDirectory(model.BasePath, urls.Directory(model.URLs.Entry))
	}
	return model
}

// tags returns what each list puts in brackets before nearly all its subjects.
func (a *archive) tags() (tags []string) {
	const minTopics = 3
	type use struct{ list, tag string }
	topics := map[use]map[string]bool{}
	for _, l := range a.messages {
		for _, tag := range append([]string{""}, l.Subject.Tags...) {
			key := use{l.List.Name(), tag}
			if topics[key] == nil {
				topics[key] = map[string]bool{}
			}
			topics[key][l.Subject.Topic] = true
		}
	}
	for key, tagged := range topics {
		if key.tag != "" && len(tagged) >= minTopics && 10*len(tagged) >= 9*len(topics[use{list: key.list}]) {
			tags = append(tags, "["+key.tag+"]")
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// boilerplate returns the lines that would begin or end nearly every text. Each
// that is known may uncover another, or show that the text is in another box.
func (a *archive) boilerplate() (lines []string) {
	const maxRounds, maxPages, minAuthors = 6, 24, 3
	letters := spread(a.messages, maxPages)
	for range maxRounds {
		uses, authors := map[string]int{}, map[string]bool{}
		for _, l := range letters {
			page := l.Page
			if len(lines) > 0 {
				page = cmp.Or(mail.Read(l.source, mail.Layout{Expected: true, Boilerplate: lines}), page)
			}
			for _, line := range slices.Compact(slices.Clone(page.Edges[:])) {
				uses[line]++
			}
			authors[page.Posts[0].Author] = true
		}
		known := len(lines)
		for _, line := range slices.Sorted(maps.Keys(uses)) {
			if line != "" && len(authors) >= minAuthors && 10*uses[line] >= 9*len(letters) && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
		if len(lines) == known {
			break
		}
	}
	return lines
}

// withArchives adds the archives' models to those of the forums. Of two at one base path, the larger stays.
func withArchives(models []forum.Model, threads map[string]int, archives []*archive, sampled int) []forum.Model {
	if len(archives) > 0 {
		models = slices.DeleteFunc(models, func(m forum.Model) bool { return threads[m.BasePath] == 0 })
	}
	isAlone := len(models)+len(archives) == 1
	for _, a := range archives {
		model := a.model(sampled, isAlone)
		if i := slices.IndexFunc(models, func(m forum.Model) bool { return m.BasePath == model.BasePath }); i < 0 {
			models = append(models, model)
		} else if len(a.messages) > threads[model.BasePath] {
			models[i] = model
		}
		threads[model.BasePath] = max(threads[model.BasePath], len(a.messages))
	}
	return models
}

// followMail notes the pages around a message that show how its archive is laid out, and reports whether the page is one.
func (r *rounds) followMail(s *sample) bool {
	read := mail.Read(s.Page.Page, mail.Layout{})
	if read == nil {
		return false
	}
	for _, list := range []mail.Place{read.List, read.Place} {
		if !slices.ContainsFunc(r.lists, func(p mail.Place) bool { return p.Shelf() == list.Shelf() }) {
			r.lists = append(r.lists, list)
		}
	}
	r.wantAs(entryRole, "list", read.List.ListURL())
	if script, _, hasQuery := strings.Cut(read.List.ListURL(), "?"); hasQuery {
		r.wantAs(entryRole, "script", script)
	}
	for folder := read.List.Shelf(); ; folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1] {
		if r.wantAs(entryRole, folder, urls.Origin(read.URL)+folder); folder == "/" {
			break
		}
	}
	return true
}

// followLists wants a few pages of each shape in the folders of the known lists.
func (r *rounds) followLists(s *sample) {
	for _, list := range r.lists {
		script, _, hasQuery := strings.Cut(list.ListURL(), "?")
		for _, link := range s.InternalLinks() {
			if query, ok := strings.CutPrefix(link.URL, script+"?"); ok && hasQuery && !strings.Contains(query, "=") && !urls.Acts(link.URL) {
				r.wantAs(entryRole, "command", link.URL) // one that takes no list may list them all
			}
			if place, ok := list.Beside(mail.Plain(link.URL)); ok && place.MayShowMail() && !urls.Acts(link.URL) {
				r.wantAs(flipRole, place.Pattern(), mail.Plain(link.URL))
			}
		}
	}
}
