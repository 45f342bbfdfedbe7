package crawl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/mail"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/site/fit"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

const (
	// maxSearch is how many pages are tried in looking for a forum from a page
	// that is no part of one. It allows a few wrong turns at each of three links.
	maxSearch = 40
	// maxSample bounds the pages that are kept to learn from.
	maxSample = 150
	// maxRevisions bounds the learning. After that, a family that has paid is
	// still followed, only without a regex.
	maxRevisions = 12
)

// A study is the Threadmill strategy's sample, and what it has learned from it.
type study struct {
	session   *Session
	pages     []*tree.Page
	taken     map[string]bool // by urls.Key
	sampler   fit.Sampler
	revisions int
	// firstFound is the first page that looked like part of a forum.
	firstFound string
	sawPosts   bool

	models []forum.Model
	reader *observe.Site
	// wanted are all the regexes, and threads those of threads' first pages.
	wanted, threads regexes
	drop            []string
	// sound says that the models lead from an entry to threads.
	sound bool
}

func newStudy(s *Session) *study { return &study{session: s, taken: map[string]bool{}} }

// begin looks for a forum and learns its first models, unless they are given.
// It looks on until the models are sound, or the search is spent.
func (st *study) begin(given []forum.Model) error {
	if err := st.use(given); err != nil || len(given) > 0 {
		return err
	}
	start := urls.StripSession(st.session.Start())
	search := forumSearch{seen: map[string]bool{}, fetched: map[string]bool{}, tried: map[string]int{}}
	search.add(home(start), "", 0)
	for n, next := 0, (hint{url: start}); n < maxSearch && next.url != ""; n, next = n+1, search.next() {
		before := len(st.pages)
		if err := st.explore(next.url); err != nil || st.sound {
			return err
		}
		for _, page := range st.pages[before:] {
			search.addPage(page, next.depth+1)
		}
	}
	if st.firstFound == "" { // pages that show no forum one by one may show one together
		if err := st.learn(); err != nil {
			return err
		}
	}
	// Without a model, the crawl can still go by what each page lists.
	if len(st.models) == 0 && !st.sawPosts && (st.firstFound == "" || st.session.CanSample()) {
		return fmt.Errorf("%w in %d pages around %s", ErrNoForum, len(st.session.result.Samples), start)
	}
	return nil
}

// explore samples a page, and learns around it if it looks like part of a forum.
func (st *study) explore(url string) error {
	page, err := st.take(url)
	kind := glance(page).Type
	if kind == forum.OtherPage {
		return err
	}
	st.firstFound, st.sawPosts = cmp.Or(st.firstFound, page.URL), st.sawPosts || kind == forum.ThreadPage
	return st.learnAround(page)
}

// take samples a page. It returns nil for one that is in the sample already.
func (st *study) take(url string) (*tree.Page, error) {
	if st.taken[urls.Key(url)] || len(st.pages) >= maxSample {
		return nil, nil
	}
	page, err := sampleParsed(st.session, url)
	isNew := page != nil && !st.taken[urls.Key(page.URL)] // it may have redirected
	st.taken[urls.Key(url)] = true
	if !isNew {
		return nil, err
	}
	st.taken[urls.Key(page.URL)], st.pages = true, append(st.pages, page)
	return page, nil
}

// takeAll returns the pages that are new to the sample, or none after an error.
func (st *study) takeAll(wanted []string) (pages []*tree.Page, _ error) {
	for _, url := range wanted {
		page, err := st.take(st.clean(url))
		if err != nil {
			return nil, err
		} else if page != nil {
			pages = append(pages, page)
		}
	}
	return pages, nil
}

// learnAround samples the boards, threads and pagers near some pages, and
// learns from the whole sample.
func (st *study) learnAround(round ...*tree.Page) (err error) {
	for len(round) > 0 {
		if round, err = st.takeAll(slices.DeleteFunc(st.sampler.More(round), st.isAside)); err != nil {
			return err
		}
	}
	return st.learn()
}

// learn keeps the old models if the sample gives none.
func (st *study) learn() error {
	models := fit.Learn(st.pages)
	if len(models) == 0 {
		return nil
	}
	if err := st.use(models); err != nil {
		return err
	}
	st.sound = st.entry() != "" && st.leadsToThreads()
	return nil
}

// leadsToThreads follows the regexes from the entry, within the sample, and
// reports whether they reach a page with posts.
func (st *study) leadsToThreads() bool {
	unvisited := map[string]*tree.Page{}
	for _, page := range st.pages {
		unvisited[urls.Key(st.clean(page.URL))] = page
	}
	for queue := st.starts(); len(queue) > 0; queue = queue[1:] {
		key := urls.Key(queue[0])
		page := unvisited[key]
		if page == nil {
			continue
		} else if read(st.reader, page).Type == forum.ThreadPage {
			return true
		}
		delete(unvisited, key)
		for _, link := range page.Links() {
			if url := st.clean(link.URL); unvisited[urls.Key(url)] != nil && st.wanted.match(url) {
				queue = append(queue, url)
			}
		}
	}
	return false
}

// canRevise is false for given models: they come without their sample, and a few
// new pages cannot replace them.
func (st *study) canRevise() bool { return st.revisions < maxRevisions && len(st.pages) > 0 }

// revise learns again with pages that the models did not foresee.
func (st *study) revise(pages []string) error {
	st.revisions++
	round, err := st.takeAll(pages)
	if len(round) == 0 {
		return err
	}
	return st.learnAround(round...)
}

func (st *study) use(models []forum.Model) (err error) {
	if st.reader, err = observe.New(models); err != nil {
		return err
	}
	st.models, st.wanted, st.threads, st.drop = models, nil, nil, nil
	for _, model := range models {
		compiled, err := compile(model.URLs)
		if err != nil {
			return err
		}
		threads := compiled[len(model.URLs.Index):][:len(model.URLs.Thread)]
		st.threads = append(st.threads, threads...)
		st.wanted, st.drop = append(st.wanted, compiled...), append(st.drop, model.URLs.DropParams...)
	}
	return nil
}

func (st *study) hasMail() bool {
	return slices.ContainsFunc(st.models, func(m forum.Model) bool { return m.Kind == mail.Kind })
}

// isAside reports whether a link is not worth exploring. In a forum that itself
// lives under a word such as /members/, only actions can be told.
func (st *study) isAside(url string) bool {
	return urls.Acts(url) || urls.Utility(url) && !urls.Utility(cmp.Or(st.entry(), st.firstFound))
}

// clean removes the parameters that change nothing.
func (st *study) clean(url string) string { return urls.StripSession(urls.Drop(url, st.drop)) }

// entry returns the entry of the forum nearest to the start, or "".
func (st *study) entry() string {
	_, start := urls.Split(cmp.Or(st.firstFound, st.session.Start()))
	best, longest := "", -1
	for _, model := range st.models {
		n := 0
		if strings.HasPrefix(start, model.BasePath) {
			n = len(model.BasePath)
		}
		if n > longest && model.URLs.Entry != "" {
			best, longest = model.URLs.Entry, n
		}
	}
	return best
}

// starts returns where the crawl begins: at every entry or, if none is known,
// at the first forum page.
func (st *study) starts() (starts []string) {
	for _, model := range st.models {
		if model.URLs.Entry != "" {
			starts = append(starts, st.clean(model.URLs.Entry))
		}
	}
	if len(starts) == 0 {
		return []string{cmp.Or(st.firstFound, st.session.Start())}
	}
	return starts
}

// recognises reports whether a page has posts in the forum's own markup, which
// the comments of a blog or a bug tracker beside it have not.
func (st *study) recognises(page *tree.Page) bool {
	var templates []forum.Template
	for _, model := range st.models {
		templates = append(templates, model.Templates...)
	}
	return len(templates) == 0 || len(post.Read(templates, page).Posts) > 0
}
