// Package check judges a forum's result with no labels. A whole site says most
// things twice: an index counts a thread's replies, a page can be read both by
// the wrapper and by itself, and dates and ids run in the same order. Each check
// counts how often two such sources disagree.
package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/threadmill/threadmill/forum"
)

// minCases is how many cases a check needs. With fewer it is unknown, never passed.
const minCases = 20

type kind int

const (
	repeated kind = iota
	passedOver
	disputed
	shortened
	miscounted
	empty
	unlearned
	fragmented
	conflated
	misdated
	unsigned
	undated
	withByline
	withEnding
	withNotice
	unreached
	wasteful
	kinds
)

// A rule says when a check fails, what that costs, and what to tell the user.
type rule struct {
	// limit is the share of cases that may disagree.
	limit float64
	// cost is the share of the post F1 that a failing case is taken to lose. It
	// is 0 for faults that leave the posts' text right.
	cost float64
	// seen has a place for the share, and next names the way to mend it.
	seen, next string
}

var rules = [kinds]rule{
	repeated:   {0.02, 1, "%s of the posts stand in several threads", "if their URLs are one thread, capture what they share in urls.same_thread"},
	passedOver: {0.05, 0.5, "pages with posts were left out, about %s as many as were kept", "add their URLs to urls.thread_regexes or urls.view_regexes, and their layout to templates"},
	disputed:   {0.10, 1, "the wrapper and a fresh reading of the page disagree on %s of the posts", "correct record and the text's paths in templates"},
	shortened:  {0.20, 1, "%s of the posts lack a line that a fresh reading of the page finds", "correct the text's paths or its without in templates"},
	miscounted: {0.10, 0.5, "%s of the whole threads have another number of posts than the index lists", "correct record or opening in templates, or urls.paging"},
	empty:      {0.10, 0.5, "%s of the pages with a thread's URL gave no posts", "if they show posts, add their layout to templates"},
	unlearned:  {0.50, 0.1, "%s of the thread pages have neither a wrapper nor a regex, so short threads may be missing", "add their URLs to urls.thread_regexes, and their layout to templates"},
	fragmented: {0.20, 0.2, "%s of the threads have one post and share their subject with another", "if their URLs are one thread, capture what they share in urls.same_thread"},
	conflated:  {0.02, 0.2, "%s of the threads have several first pages with different posts", "if they are separate threads, set trust_urls, or take the parameter that tells them apart out of urls.drop_params"},
	misdated:   {0.05, 0, "%s of the posts are dated after their capture, or before the post that they follow", "set date_order, or correct the date's paths, in templates"},
	unsigned:   {0.20, 0.1, "%s of the posts have no author, or all have the same", "correct the author's paths in templates"},
	undated:    {0.20, 0, "%s of the posts have no date, or all have the same", "set date_order, or correct the date's paths, in templates"},
	withByline: {0.05, 1, "the text of %s of the posts repeats their author, their date or the title", "correct the text's paths in templates, or add the byline to its without"},
	withEnding: {0.05, 0.5, "%s of the posts end in a line that recurs", "if it is a signature, add it to signatures"},
	withNotice: {0.20, 1, "%s of the posts begin or end with the same words", "add a notice's path to the text's without, or a last line to signatures; if it hides the text, capture the site while logged in"},
	unreached:  {0.05, 0, "the regexes miss %s of the thread pages that links lead to", "add the URLs that lead to them to urls.index_regexes or urls.flip_regexes"},
	wasteful:   {0.20, 0, "%s of the fetches by the regexes give no page of the forum", "narrow urls.index_regexes, urls.thread_regexes or urls.flip_regexes"},
}

// A counter holds the cases of one check.
type counter struct {
	cases, failed float64
	// example is the lowest URL that failed, so that it does not depend on order.
	example string
}

func (c *counter) add(cases, failed int, url string) {
	c.cases, c.failed = c.cases+float64(cases), c.failed+float64(failed)
	if failed > 0 && (c.example == "" || url < c.example) {
		c.example = string([]byte(url)) // a fact's strings share one buffer
	}
}

func (c *counter) note(failed bool, url string) {
	if failed {
		c.add(1, 1, url)
	} else {
		c.cases++
	}
}

func (c *counter) share() float64 { return min(c.failed/max(c.cases, 1), 1) }

// A Result is the verdict on one forum.
type Result struct {
	// Quality estimates the post F1. It is nil for a forum without posts.
	Quality  *float64
	Warnings []string
	// Failed says that a check which bears on the posts failed.
	Failed bool
	// Disputed says that a fresh reading disagrees with the wrappers, and Misread
	// that a check which needs no second reading blames them too.
	Disputed, Misread bool
	// CountsOpening says that the replies which an index lists include the opening post.
	CountsOpening bool
}

const (
	// Good is the quality from which a forum's posts can be used unread. A failed
	// check keeps it at warned or below.
	Good, warned = 0.95, 0.9
	// checked is the quality of a forum that passes every check.
	checked = 0.99
	// sureConfidence is the mean confidence of posts that counts as Good where
	// nothing can be checked: a sure page, less one small doubt for each post.
	sureConfidence = 0.85
	// unsure is the quality below which the pages' own evidence earns a warning.
	unsure = 0.7
)

// Result weighs all that was counted.
func (t *Tally) Result() Result {
	if t.posts == 0 {
		return Result{Warnings: []string{t.whyNoPosts()}}
	}
	counters := t.final()
	r, quality := Result{CountsOpening: t.countsOpening()}, checked
	if counters[disputed].cases < minCases && counters[miscounted].cases < minCases {
		if quality = fromConfidence(t.confidence / float64(t.posts)); quality < unsure {
			r.Warnings = append(r.Warnings, warning("the site is too small for checks, and its pages give little evidence that these are posts", t.example, "correct or remove the templates"))
		}
	}
	for k, c := range counters {
		rule := rules[k]
		if c.cases < minCases || c.share() <= rule.limit || c.failed < 2 {
			continue
		}
		r.Warnings = append(r.Warnings, warning(fmt.Sprintf(rule.seen, fmt.Sprintf("%.0f%%", 100*c.share())), c.example, rule.next))
		r.Disputed = r.Disputed || kind(k) == disputed || kind(k) == shortened
		r.Misread = r.Misread || slices.Contains([]kind{miscounted, unsigned, withByline}, kind(k))
		if rule.cost > 0 {
			r.Failed, quality = true, min(quality*(1-rule.cost*c.share()), warned)
		}
	}
	r.Quality = new(math.Round(100*quality) / 100)
	return r
}

func fromConfidence(mean float64) float64 {
	if mean < sureConfidence {
		return mean * warned / sureConfidence
	}
	return Good + (checked-Good)*(mean-sureConfidence)/(1-sureConfidence)
}

func warning(seen, example, next string) string {
	return fmt.Sprintf("%s, such as %s (see `threadmill inspect INPUT --url URL --save-model FILE`; in the model, %s)", seen, example, next)
}

// A Checks holds the tally of each forum on a site, in the order of its models.
type Checks []*Tally

// New returns empty tallies.
func New(models []forum.Model) (c Checks) {
	for _, model := range models {
		c = append(c, newTally(model))
	}
	return c
}

// Of returns the tally of the forum with a base path, or the first.
func (c Checks) Of(basePath string) *Tally {
	for _, t := range c {
		if t.model.BasePath == basePath {
			return t
		}
	}
	return c[0]
}
