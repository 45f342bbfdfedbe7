package score

import (
	"cmp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/measure/truth"
)

const (
	// DefaultMatch is the word F1 at which a found post is a labelled one. It
	// forgives a stray word in twenty, but not a byline, quote or signature.
	DefaultMatch = 0.95
	// minQuoteF1 is lower, since quotes are short and may keep their heading.
	minQuoteF1 = 0.8
)

// A post is one distinct post, found or labelled.
type post struct {
	truth.Post
	words    truth.Bag
	url      string // the urlKey of its page
	thread   string
	position int
	// onlyOnVariant keeps a post out of its thread's order.
	onlyOnVariant bool
	match         *post
}

// A postSet is the distinct posts among a site's labels.
type postSet struct {
	all []*post // each thread's in order
	// onPage has the pages whose posts are all known, which may be none.
	onPage map[string][]*post
}

// postKey tells the copies of a post from other posts.
type postKey struct {
	thread, id         truth.ID
	author, date, text string
	occurrence         int // among posts on one page that agree in the rest
}

func newPostSet(labels []truth.Label) postSet {
	labels = slices.Clone(labels)
	slices.SortStableFunc(labels, func(a, b truth.Label) int {
		return cmp.Or(compareBools(a.Variant, b.Variant), cmp.Compare(a.Page, b.Page))
	})
	set, known := postSet{onPage: map[string][]*post{}}, map[postKey]*post{}
	for _, label := range labels {
		if label.Echo || label.Type == forum.ThreadPage && label.Posts == nil {
			continue
		}
		url, occurrences := urlKey(label.URL), map[postKey]int{}
		shown := set.onPage[url] // of an earlier capture
		for _, labelled := range label.Posts {
			key := postKey{thread: label.Thread, id: labelled.ID}
			if key.thread == "" || key.id == "" {
				key.author, key.date, key.text = labelled.Author, labelled.Date, labelled.Text
				occurrences[key]++
				key.occurrence = occurrences[key]
			}
			if known[key] == nil {
				known[key] = &post{Post: labelled, words: truth.NewBag(labelled.Text), url: url,
					thread: string(label.Thread), position: len(set.all), onlyOnVariant: label.Variant}
				set.all = append(set.all, known[key])
			}
			shown = append(shown, known[key])
		}
		set.onPage[url] = shown
	}
	return set
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// match pairs each found post with at most one labelled post, and returns how
// many found posts the labels can judge.
//
// A post from a labelled page is looked for on that page. One from any other
// page is looked for throughout the site, by its exact words; it is not judged
// if it is not there, unless the page is an echo, which has no posts of its own.
func (set postSet) match(found []*post, echoes map[string]bool, minF1 float64) (judged int) {
	var elsewhere []*post
	for _, p := range found {
		if near, labelled := set.onPage[p.url]; labelled {
			judged++
			p.pairWithBest(near, minF1)
		} else {
			elsewhere = append(elsewhere, p)
		}
	}
	if len(elsewhere) == 0 {
		return judged
	}
	byWords := map[string][]*post{}
	for _, p := range set.all {
		key := strings.Join(p.words, " ")
		byWords[key] = append(byWords[key], p)
	}
	for _, p := range elsewhere {
		// Many people write "Thanks!", so on an unlabelled page words are not enough.
		same := slices.DeleteFunc(slices.Clone(byWords[strings.Join(p.words, " ")]), func(labelled *post) bool {
			return !echoes[p.url] && (labelled.Author != "" && !p.sameAuthor(labelled) || labelled.Date != "" && !p.sameDate(labelled))
		})
		if len(same) > 0 || echoes[p.url] {
			judged++
			p.pairWithBest(same, minF1)
		}
	}
	return judged
}

func (p *post) pairWithBest(candidates []*post, minF1 float64) {
	bestRank := 0.0
	for _, labelled := range candidates {
		shorter := min(len(p.words), len(labelled.words))
		if labelled.match != nil || float64(2*shorter) < minF1*float64(len(p.words)+len(labelled.words)) {
			continue
		}
		rank := p.words.F1(labelled.words)
		if rank < minF1 {
			continue
		}
		// The author outweighs the date, which outweighs the text.
		if p.sameAuthor(labelled) {
			rank += 2
		}
		if p.sameDate(labelled) {
			rank++
		}
		if rank > bestRank {
			p.match, bestRank = labelled, rank
		}
	}
	if p.match != nil {
		p.match.match = p
	}
}

func (p *post) sameAuthor(labelled *post) bool {
	return slices.Equal(strings.Fields(p.Author), strings.Fields(labelled.Author))
}

// sameDate compares to the precision of the label.
func (p *post) sameDate(labelled *post) bool { return strings.HasPrefix(p.Date, labelled.Date) }

// scorePosts adds the rows for one method's posts on one site.
func scorePosts(s *sheet, method string, labels []truth.Label, found []*post, minF1 float64) {
	set, echoes := newPostSet(labels), map[string]bool{}
	for _, label := range labels {
		// Without labelled posts nothing tells what an echo repeats.
		echoes[urlKey(label.URL)] = label.Echo && len(set.all) > 0
	}
	posts := tally{found: set.match(found, echoes, minF1)}
	var authors, dates, quotes tally
	for _, labelled := range set.all {
		p := labelled.match
		if posts.check(p != nil); p == nil {
			continue
		}
		if labelled.Author != "" {
			authors.check(p.sameAuthor(labelled))
		}
		if labelled.Date != "" {
			dates.check(p.sameDate(labelled))
		}
		for _, quote := range labelled.Quotes {
			quotes.check(slices.ContainsFunc(p.Quotes, func(q string) bool { return truth.WordF1(q, quote) >= minQuoteF1 }))
		}
	}
	s.about(TaskPosts, method)
	s.retrieval(posts)
	for i, t := range []tally{authors, dates, quotes, set.wholeThreads()} {
		s.about([]string{TaskAuthors, TaskDates, TaskQuotes, TaskThreads}[i], method)
		s.accuracy(t)
	}
}

// wholeThreads counts the labelled threads whose posts were all found, in
// order, in one thread that has no post of another.
func (set postSet) wholeThreads() tally {
	labelled, sizeFound := map[string][]*post{}, map[string]int{}
	for _, p := range set.all {
		if p.thread == "" || p.onlyOnVariant {
			continue
		}
		labelled[p.thread] = append(labelled[p.thread], p)
		if p.match != nil {
			sizeFound[p.match.foundThread()]++
		}
	}
	var threads tally
	for _, posts := range labelled {
		first := posts[0].match
		whole := first != nil && sizeFound[first.foundThread()] == len(posts)
		for i := 1; whole && i < len(posts); i++ {
			p := posts[i].match
			whole = p != nil && p.foundThread() == first.foundThread() && p.position > posts[i-1].match.position
		}
		threads.check(whole)
	}
	return threads
}

// foundThread takes each page for a thread where a tool names no threads.
func (p *post) foundThread() string { return cmp.Or(p.thread, p.url) }
