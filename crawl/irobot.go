package crawl

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// IRobot is in the style of Cai et al. (2008). It samples pages, clusters them
// by layout and URL into a site map, drops the clusters of duplicate or empty
// pages, and follows the cheapest paths to the rest.
type IRobot struct{}

const (
	// iRobotSample is the published size of the sample.
	iRobotSample = 500
	// templateShare is the share of all pages on which a text is furniture.
	templateShare = 0.1
	// ownBytes is the least text of its own that makes a page informative: more
	// than a name or a title in an otherwise common page.
	ownBytes = 100
	// informativeShare is the share of a cluster's pages that must be informative.
	informativeShare = 0.5
)

// A specimen is what is kept of a sampled page.
type specimen struct {
	url    string
	links  []string
	layout layout
	texts  map[uint64]int // the length of each text, by its hash
}

// A vertex is a node of the site map: the pages of one layout and URL family.
type vertex struct {
	family string
	pages  []*specimen
}

// Crawl implements Strategy.
func (IRobot) Crawl(s *Session) error {
	sample, err := sampleWidely(s)
	if err != nil {
		return err
	}
	var known []string
	for _, page := range sample {
		known = append(append(known, page.url), page.links...)
	}
	slices.Sort(known)
	families := learnFamilies(slices.Compact(known))
	followed := informative(siteMap(sample, families), sample)
	addPaths(followed, sample, families)
	return walkURLs(s, s.Start(), nil, func(url string) bool { return followed[families.of(url)] })
}

// sampleWidely mixes breadth and depth, as the paper does with a queue that it
// pops at either end. It takes the shapes of URL in turn, so that a rare kind
// of page is not crowded out by the permalinks of every post.
func sampleWidely(s *Session) (sample []*specimen, _ error) {
	random := rand.New(rand.NewPCG(1, 1))
	queues, seen := [][]string{{s.Start()}}, map[string]bool{s.Start(): true}
	places := map[string]int{}
	for turn, idle := 0, 0; idle < len(queues) && s.CanSample() && len(s.result.Samples) < iRobotSample; turn = (turn + 1) % len(queues) {
		queue := queues[turn]
		if idle++; len(queue) == 0 {
			continue
		}
		idle = 0
		at := random.IntN(2) * (len(queue) - 1)
		url := queue[at]
		queues[turn] = slices.Delete(queue, at, at+1)
		page, err := s.Sample(url)
		if err != nil {
			return nil, err
		}
		parsed, err := parse(page)
		if err != nil {
			return nil, err
		} else if parsed == nil {
			continue
		}
		sample = append(sample, &specimen{url, onSiteLinks(s, page), layoutOf(parsed), textsOf(parsed)})
		parsed.Release()
		for _, link := range sample[len(sample)-1].links {
			if shape := roughShape(link); !seen[link] {
				if _, ok := places[shape]; !ok {
					places[shape], queues = len(queues), append(queues, nil)
				}
				seen[link], queues[places[shape]] = true, append(queues[places[shape]], link)
			}
		}
	}
	return sample, nil
}

// roughShape is a URL's first piece, and the outlines of the others.
func roughShape(url string) string {
	all := urls.Pieces(url)
	for i := 1; i < len(all); i++ {
		if !urls.IsParamName(all[i]) {
			all[i] = urls.OutlinePiece(all[i])
		}
	}
	return urls.Shape("http://host" + strings.Join(all, ""))
}

func textsOf(page *tree.Page) map[uint64]int {
	texts := map[uint64]int{}
	for n := tree.Root + 1; int(n) < page.Len(); n++ {
		if name := page.Name(n); name == "head" || name == "script" || name == "style" {
			n = page.End(n) - 1
		} else if text := strings.TrimSpace(page.Data(n)); text != "" {
			texts[xxhash.Sum64String(urls.MaskNumbers(text))] = len(text)
		}
	}
	return texts
}

// siteMap returns the vertices, those with the simplest URLs first.
func siteMap(sample []*specimen, families families) (vertices []vertex) {
	var layouts []layout
	for _, pages := range groupBy(sample, func(page *specimen) string {
		i := slices.IndexFunc(layouts, page.layout.resembles)
		if i < 0 {
			i, layouts = len(layouts), append(layouts, page.layout)
		}
		return families.of(page.url) + " " + strconv.Itoa(i)
	}) {
		vertices = append(vertices, vertex{families.of(pages[0].url), pages})
	}
	slices.SortStableFunc(vertices, func(a, b vertex) int {
		return cmp.Or(len(urls.Pieces(a.pages[0].url))-len(urls.Pieces(b.pages[0].url)), len(b.pages)-len(a.pages))
	})
	return vertices
}

// informative returns the URL families of the vertices whose pages mostly have
// text that is neither furniture nor on a page that was kept before.
func informative(vertices []vertex, sample []*specimen) map[string]bool {
	pagesWith := map[uint64]int{}
	for _, page := range sample {
		for hash := range page.texts {
			pagesWith[hash]++
		}
	}
	furniture := max(2, int(templateShare*float64(len(sample))))
	families := map[string]bool{}
	var kept []*specimen
	for _, v := range vertices {
		before := len(kept)
		for _, page := range v.pages {
			own := map[uint64]int{}
			for hash, length := range page.texts {
				if pagesWith[hash] <= furniture {
					own[hash] = length
				}
			}
			if size := sum(own); size >= ownBytes && !slices.ContainsFunc(kept, func(k *specimen) bool { return k.holds(own, size) }) {
				kept = append(kept, page)
			}
		}
		if float64(len(kept)-before) > informativeShare*float64(len(v.pages)) {
			families[v.family] = true
		} else {
			kept = kept[:before]
		}
	}
	return families
}

// duplicateShare is the share of its text that a duplicate has in common with
// another page.
const duplicateShare = 0.8

func (page *specimen) holds(texts map[uint64]int, size int) bool {
	shared := 0
	for hash := range texts {
		shared += page.texts[hash]
	}
	return float64(shared) >= duplicateShare*float64(size)
}

func sum(texts map[uint64]int) (total int) {
	for _, length := range texts {
		total += length
	}
	return total
}

// addPaths adds the families that lie on the cheapest path from the start to
// each informative one. Only a step through an uninformative family costs.
func addPaths(followed map[string]bool, sample []*specimen, families families) {
	if len(sample) == 0 {
		return
	}
	arcs := map[string][]string{}
	for _, page := range sample {
		from := families.of(page.url)
		for _, link := range page.links {
			if to := families.of(link); !slices.Contains(arcs[from], to) {
				arcs[from] = append(arcs[from], to)
			}
		}
	}
	start := families.of(sample[0].url)
	parents := map[string]string{start: start}
	for queue := []string{start}; len(queue) > 0; {
		from := queue[0]
		queue = queue[1:]
		for _, to := range arcs[from] {
			if _, reached := parents[to]; reached {
				continue
			}
			if parents[to] = from; !followed[to] {
				queue = append(queue, to)
				continue
			}
			queue = slices.Insert(queue, 0, to)
			for step := from; step != start && !followed[step]; step = parents[step] {
				followed[step] = true
			}
		}
	}
}
