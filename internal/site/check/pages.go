package check

import (
	"net/http"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/mail"
	"github.com/threadmill/threadmill/internal/page/observe"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/site/graph"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A Tally counts the cases of one forum.
type Tally struct {
	model    forum.Model
	rules    *urls.Rules
	counters [kinds]counter
	threads  threadTally

	// posts counts sightings, and confidence adds theirs up.
	posts      int
	confidence float64
	example    string
	// texts has the fingerprints of the posts, while they are fewer than maxTexts,
	// and lists the lists that they are from.
	texts, lists            map[uint64]struct{}
	threadPages, otherPages int
	// asked counts the other pages that were read afresh.
	asked             counter
	scripted, indexes counter
	symptom           Symptom
	// leftOut counts the lines that only a fresh reading has.
	leftOut map[string]*counter
}

// maxTexts bounds the memory for knowing a post again. On a larger site, the
// check for pages that were left out is unknown.
const maxTexts = 1 << 17

func newTally(model forum.Model) *Tally {
	rules, _ := urls.Compile(model.URLs) // the site's reader has compiled them
	return &Tally{model: model, rules: rules, texts: map[uint64]struct{}{}, lists: map[uint64]struct{}{}, leftOut: map[string]*counter{}}
}

// AddPage takes every resolved page.
func (t *Tally) AddPage(f *fact.Fact) {
	if f.Status != http.StatusOK {
		return
	}
	t.scripted.note(f.NeedsJavaScript, f.URL)
	t.indexes.note(f.Type == forum.IndexPage || f.Type == forum.EntryPage, f.URL)
	if t.rules != nil && f.Problem == "" && t.rules.Link(f.URL) == forum.ThreadLink && f.Type != forum.IndexPage {
		t.counters[empty].note(len(f.Posts) == 0 && f.Standing == 0, f.URL)
	}
	if f.Type == forum.OtherPage {
		t.otherPages++
	}
	if len(f.Posts) == 0 {
		return
	}
	if t.threadPages++; t.example == "" {
		t.example = strings.Clone(f.URL)
	}
	if len(t.model.Templates) == 0 && t.model.Kind != mail.Kind {
		t.counters[unlearned].note(t.rules == nil || t.rules.Link(f.URL) == forum.OtherLink, f.URL)
	}
	t.counters[repeated].add(len(f.Posts), f.Repeats, f.URL)
	_, isCopy := t.lists[f.List]
	if f.List != 0 && len(t.lists) < maxTexts {
		t.lists[f.List] = struct{}{}
	}
	for i := range f.Posts {
		t.posts, t.confidence = t.posts+1, t.confidence+f.Posts[i].Confidence
		if !isCopy && len(t.texts) < maxTexts {
			t.texts[fact.FingerprintOf(&f.Posts[i], i).Text] = struct{}{}
		}
	}
}

// Posts returns how many posts the pages showed, copies included.
func (t *Tally) Posts() int { return t.posts }

// Compare takes the posts that the model gave for a page, and those of a fresh
// reading. One page knows less than its site, so only plain differences count.
func (t *Tally) Compare(url string, own, fresh []forum.Post) {
	if len(fresh) < 2 {
		return
	}
	taken, agreed := make([]bool, len(own)), 0
	for _, guess := range fresh {
		for i := range own {
			if !taken[i] && agree(&own[i], &guess) {
				taken[i] = true
				agreed++
				if line := lineLeftOut(&own[i], &guess); line != "" {
					count(t.leftOut, line, url)
				}
				break
			}
		}
	}
	// The wrapper may find an opening post that one page does not show to be one.
	all := max(len(fresh), len(own)-1)
	t.counters[disputed].add(all, all-min(agreed, all), url)
}

// agree allows the fresh reading a signature or a byline more, but the wrapper's none.
func agree(own, fresh *forum.Post) bool {
	const minOverlap, slack = 0.8, 24
	a, b := fact.Fold(own.Text), fact.Fold(fresh.Text)
	if a == "" || b == "" {
		return a == b || len(own.Quotes) > 0
	}
	return fact.Overlap(a, b) >= minOverlap && len(a) <= len(b)+len(b)/8+slack && a != fact.Fold(own.Author)
}

// sureGuess is the confidence from which a page's own posts count against a model that left it out.
const sureGuess = 0.9

// AskOther takes the posts of a fresh reading of a page that was no thread.
func (t *Tally) AskOther(url string, fresh []forum.Post) {
	unknown := 0
	for i := range fresh {
		print := fact.FingerprintOf(&fresh[i], i)
		if _, known := t.texts[print.Text]; !known && print.Strong && fresh[i].Confidence >= sureGuess {
			unknown++
		}
	}
	t.asked.note(2*unknown > len(fresh) && len(t.texts) < maxTexts, url)
}

// AddWalk takes the replay of the regexes, and the thread pages that any links lead to.
func (t *Tally) AddWalk(w *graph.Walk, linked int, missed string) {
	t.counters[unreached].add(linked, max(0, linked-w.Reached.ThreadPages), missed)
	t.counters[wasteful].add(w.Fetches, w.Dead, w.DeadExample)
}

// final returns the counters, with those that are derived from others.
func (t *Tally) final() [kinds]counter {
	counters := t.counters
	counters[shortened] = t.shortened()
	if t.threadPages < observe.FewPages {
		counters[unlearned] = counter{}
	}
	if t.asked.failed >= 2 {
		counters[passedOver] = counter{float64(t.threadPages), t.asked.share() * float64(t.otherPages), t.asked.example}
	}
	t.threads.fill(&counters, t.model.Kind, t.countsOpening())
	return counters
}
