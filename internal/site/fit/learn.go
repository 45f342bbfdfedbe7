package fit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A draft gathers the evidence about one forum.
type draft struct {
	base    string
	reader  post.Templates
	threads []*sample
	// indexes are the pages that list its threads or boards.
	indexes   []*sample
	entry     string
	siteNames []string
}

// Learn returns a model for each forum that the pages of one site show, in the
// order of their base paths, and none if the site has no forum. One page is
// enough, but regexes that reach a whole forum need its entry, a few boards and
// a few threads: a [Sampler] chooses them. The order of the pages does not matter.
func Learn(pages []*tree.Page) []forum.Model { return Study(pages).Models }

// A Result is what a sample taught.
type Result struct {
	Models []forum.Model
	// Posts has what the models' wrappers find on some of the pages, so that a
	// site of a few pages need not be read twice.
	Posts map[*tree.Page]*post.Result
}

// Study is Learn, and also returns what it read.
func Study(pages []*tree.Page) (r Result) {
	pages = distinct(pages)
	sampled := len(pages)
	archives, pages := findArchives(pages)
	var lens *urls.Lens
	if mounts := findMounts(pages); len(mounts) > 0 {
		lens = &urls.Lens{Mounts: mounts}
	}
	samples := openAll(pages, lens)
	drafts := joinSiblingBoards(findThreads(samples))
	for _, d := range drafts {
		d.findSiteNames()
	}
	if len(samples) >= observe.FewPages {
		lookAgain(samples, lens)
	}
	merged := mergeByEntry(addIndexes(drafts, samples), samples)
	threads := map[string]int{}
	for _, d := range merged {
		model := d.model(samples)
		r.Models, threads[model.BasePath] = append(r.Models, model), len(d.threads)
	}
	r.Models = withArchives(r.Models, threads, archives, sampled)
	slices.SortStableFunc(r.Models, func(a, b forum.Model) int { return cmp.Compare(a.BasePath, b.BasePath) })
	if len(merged) == 1 && len(archives) == 0 && len(r.Models[0].Templates) == 1 {
		r.Posts = map[*tree.Page]*post.Result{}
		for _, s := range merged[0].threads {
			r.Posts[s.Page.Page] = &s.found
		}
	}
	return r
}

// lookAgain reads the lists and places once more, now that it is known which URLs show threads and profiles.
func lookAgain(samples []*sample, first *urls.Lens) {
	for _, s := range samples {
		if !s.isThread && s.own.Kind == urls.Thread && s.lists == nil {
			s.readLists()
		}
	}
	lens := &urls.Lens{Kinds: provenKinds(samples), Profiles: profileRegexes(samples)}
	if first != nil {
		lens.Mounts = first.Mounts
	}
	if len(lens.Kinds)+len(lens.Profiles) > 0 {
		for _, s := range samples {
			s.reopen(lens)
		}
	}
}

// addIndexes gives each page with lists to the forum whose threads it lists,
// and starts a draft for a forum of which the sample has no thread.
func addIndexes(drafts map[string]*draft, samples []*sample) map[string]*draft {
	for _, s := range samples {
		if s.isThread {
			continue
		}
		var bases []string
		for _, list := range s.lists {
			base := s.base(s.Parse(list.Rows[0].Link.URL, ""))
			if list.Kind == urls.Board || !list.Certain || s.previews || isUnderImageboard(drafts, base) {
				base = nearestBase(drafts, list.Rows[0].Link.URL, base)
			}
			if drafts[base] == nil && list.Evident {
				drafts[base] = &draft{base: base}
			}
			if drafts[base] != nil && !slices.Contains(bases, base) {
				drafts[base].indexes, bases = append(drafts[base].indexes, s), append(bases, base)
			}
		}
	}
	return drafts
}

// nearestBase returns the longest known base that holds a URL, the only one
// if there is only one, and else the fallback.
func nearestBase(drafts map[string]*draft, url, fallback string) string {
	_, target := urls.Split(url)
	nearest := ""
	for base := range drafts {
		if (strings.HasPrefix(target, base) || len(drafts) == 1 && fallback == "/") && len(base) > len(nearest) {
			nearest = base
		}
	}
	return cmp.Or(nearest, fallback)
}

// mergeByEntry finds each draft's entry, and joins the drafts that share one.
func mergeByEntry(drafts map[string]*draft, samples []*sample) []*draft {
	var merged []*draft
	for _, base := range slices.Sorted(maps.Keys(drafts)) {
		d := drafts[base]
		d.entry = d.findEntry(samples)
		i := slices.IndexFunc(merged, func(m *draft) bool {
			return d.entry != "" && urls.SameDocument(m.entry, d.entry) || m.basePath() == d.basePath()
		})
		if i < 0 {
			merged = append(merged, d)
			continue
		}
		m := merged[i]
		if len(d.threads)+len(d.indexes) > len(m.threads)+len(m.indexes) && d.entry != "" {
			m.entry = d.entry
		}
		m.base = commonDirectory(m.base, d.base)
		m.absorb(d)
	}
	return merged
}

// absorb takes in the pages and wrappers of another draft.
func (d *draft) absorb(other *draft) {
	d.reader = d.reader.With(other.reader)
	d.siteNames = append(d.siteNames, other.siteNames...)
	d.threads = append(d.threads, other.threads...)
	for _, s := range other.indexes {
		if !slices.Contains(d.indexes, s) {
			d.indexes = append(d.indexes, s)
		}
	}
}

// basePath returns the directory that holds the forum's entry and its threads.
func (d *draft) basePath() string {
	if d.entry == "" {
		return d.base
	}
	_, entry := urls.Split(d.entry)
	if entry = strings.TrimSuffix(entry, "/") + "/"; d.base == "/" && len(d.threads) > 0 {
		// URLs that mark no base may still all lie under the entry.
		under := commonDirectory(entry, entry)
		for _, s := range d.threads {
			under = commonDirectory(under, urls.Directory(s.place.First))
		}
		return under
	}
	return commonDirectory(d.base, entry)
}

func commonDirectory(a, b string) string {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return a[:strings.LastIndexByte(a[:n], '/')+1]
}

func (d *draft) model(samples []*sample) forum.Model {
	pages := slices.Concat(d.threads, d.indexes)
	model := forum.Model{
		Version: forum.ModelVersion, Site: urls.Site(pages[0].URL), BasePath: d.basePath(),
		SampledPages: len(samples), Templates: d.reader.Sources(), SiteNames: d.siteNames,
	}
	if d.isImageboard() {
		model.Kind = "imageboard"
	}
	const voters = 3 // pages of one forum rarely disagree, and the search for marks is slow
	for _, s := range pages[:min(len(pages), voters)] {
		if model.Engine == "" {
			model.Engine = s.Engine()
		}
		model.Lang = cmp.Or(model.Lang, s.Lang())
	}
	if model.Site != "" {
		model.URLs = d.learnURLs(samples, model.BasePath)
	}
	if len(d.threads) == 0 {
		// Without a thread in the sample, the regexes must rule no page out.
		model.SampledPages = min(model.SampledPages, len(pages), observe.FewPages-1)
	}
	return model
}
