package post

import (
	"math"

	"github.com/threadmill/threadmill/forum"
)

// A cue is one piece of evidence that records are a forum's posts, or are not.
type cue struct {
	reason  string
	weight  float64
	applies func(*evidence) bool
}

const (
	// articleText is the weight of free text, above the first record, that makes the records comments on it.
	articleText = 900
	// headingText is the weight of a description or a notice above the posts.
	headingText = 200
	// minMeanText is the mean weight of the posts' text below which they are cells of a table.
	minMeanText = 18
)

// forumCues decides whether records are a forum's posts: they are if the weights that apply
// sum to more than 0. Weights are log odds, set by hand on the development part of the evaluation sets.
var forumCues = []cue{
	{"most dated records on the web are no posts", -2.5, func(*evidence) bool { return true }},
	{"the address names a forum", 2, func(e *evidence) bool { return e.forumHost || e.forumPath }},
	{"the address names a thread", 1.5, func(e *evidence) bool { return e.threadPath }},
	{"links on the page name forums or threads", 0.7, func(e *evidence) bool { return e.forumLinks }},
	{"the site's other pages, or an outline of the thread, say that this is one", 3, func(e *evidence) bool { return e.supported }},
	{"the markup calls the page a discussion", 3, func(e *evidence) bool { return e.discussion }},
	{"the markup calls the page an article or a product", -1.5, func(e *evidence) bool { return e.publication && !e.discussion }},
	{"authors link to profiles on the site", 1.5, func(e *evidence) bool { return e.profiled >= 0.5 }},
	{"authors have a date of joining or a count of posts", 2.5, func(e *evidence) bool { return e.detailed >= 0.3 }},
	{"records have a button to quote them", 1.5, func(e *evidence) bool { return e.quotable >= 0.5 }},
	{"a reply quotes a mail, as those on a mailing list do", 3, func(e *evidence) bool { return e.citesMail && e.isUnopposed() }},
	{"records show their ids as an imageboard's posts do", 4, func(e *evidence) bool { return e.numbered >= 0.5 }},
	{"a signed message stands above a rule, with its replies or a form for one", 7.5, func(e *evidence) bool { return e.isRuled }},
	{"the breadcrumb leads through a forum", 2, func(e *evidence) bool { return e.forumCrumbs > 0 && !e.forumHost && !e.forumPath && !e.threadPath }},
	{"records have ids", 0.5, func(e *evidence) bool { return e.identified >= 0.5 }},
	{"records have no date", -2, func(e *evidence) bool { return e.dated < 0.5 }},
	{"dates have a time of day", 0.7, func(e *evidence) bool { return e.timed >= 0.5 }},
	{"records have no author", -3, func(e *evidence) bool { return e.named < 0.5 }},
	{"one author wrote every record", -1, func(e *evidence) bool { return !e.lone() && e.named >= 0.5 && e.authors == 1 && e.records > 2 }},
	{"the records hold most of the page's text", 1.5, func(e *evidence) bool { return e.share >= 0.5 && !e.lone() }},
	{"the records hold little of the page's text", -2, func(e *evidence) bool {
		return e.share < 0.15 && (e.records < 5 || e.identified < 0.5 || e.share < 0.03)
	}},
	{"a long text stands above the records", -2.5, func(e *evidence) bool { return e.above > articleText && e.above > e.text/10 }},
	{"the first record is an article, marked up unlike the rest", -2, func(e *evidence) bool { return e.opening > 2*articleText }},
	{"the records stand under an article, in a blog or a magazine", -7, func(e *evidence) bool { return e.isArticle() && e.followArticle() }},
	{"class names call the records comments", -1.5, func(e *evidence) bool { return e.commented >= 0.5 && !e.discussion }},
	{"class names call the records reviews", -3, func(e *evidence) bool { return e.reviewed >= 0.5 }},
	{"the records stand beside the main content", -4, func(e *evidence) bool { return e.aside >= 0.5 }},
	{"each record has a headline that leads to another page", -9, func(e *evidence) bool { return e.headlined >= 0.6 && !e.lone() }},
	{"each record is only a subject, with its author and date", -12, func(e *evidence) bool { return e.outlinesThread }},
	{"the dates are those of last posts", -5, func(e *evidence) bool { return e.latest >= 0.6 }},
	{"each record has a count of views, and no more text than an excerpt", -4, func(e *evidence) bool {
		return e.viewed >= 0.6 && !e.lone() && e.detailed == 0 && e.text < articleText*e.records
	}},
	{"the text is mostly links", -6, func(e *evidence) bool { return e.linked > 0.6 }},
	{"the records have almost no text", -5, func(e *evidence) bool { return e.text < minMeanText*e.records && !e.bodyLabelled }},
	{"each record is one row of many cells", -4, func(e *evidence) bool { return e.tabular >= 0.6 }},
	{"the records are cells that stand side by side in a table's rows", -6, func(e *evidence) bool { return e.isGrid }},
	{"each text is only its date and the same caption", -6, func(e *evidence) bool { return e.isCaptions }},
	{"class names call the text a post's", 0.7, func(e *evidence) bool { return e.bodyLabelled }},
	{"there are few records, and no sign of a forum", -1.5, func(e *evidence) bool {
		return e.records <= 3 && !e.isForum() && !e.threadPath && e.detailed == 0 && !e.supported && e.numbered == 0 && e.forumCrumbs == 0
	}},
	{"there is only one record", -1.5, func(e *evidence) bool { return e.lone() }},
	{"nothing says that the one record is a thread", -2, func(e *evidence) bool {
		return e.lone() && !e.threadPath && !e.discussion && e.detailed == 0 && !e.supported && e.numbered == 0 && (e.forumCrumbs < 2 || e.timed == 0)
	}},
}

// shortText is the length, in bytes, of a button's label or a line of a byline.
const shortText = 20

// doubts decides a post's confidence: each sign that it was misread multiplies its page's.
var doubts = []struct {
	reason  string
	factor  float64
	applies func(*outline, *forum.Post) bool
}{
	{"no author: the record may be a notice", 0.7, func(_ *outline, p *forum.Post) bool { return p.Author == "" }},
	{"no date: the byline may lie outside the record", 0.8, func(o *outline, _ *forum.Post) bool { return o.date == nil }},
	{"no id, which most software gives", 0.95, func(o *outline, _ *forum.Post) bool { return o.id == "" }},
	{"not marked up like the other posts", 0.9, func(o *outline, _ *forum.Post) bool { return !o.fitted || o.opening }},
	{"no text: the body may be another element", 0.7, func(_ *outline, p *forum.Post) bool { return p.Text == "" }},
	{"as short as furniture", 0.9, func(_ *outline, p *forum.Post) bool { return len(p.Text) < shortText }},
	{"a quote may have been cut at the wrong place", 0.97, func(_ *outline, p *forum.Post) bool { return len(p.Quotes) > 0 }},
	{"the capture ends within it", 0.5, func(_ *outline, p *forum.Post) bool { return p.Truncated }},
}

func confidence(page float64, o *outline, post *forum.Post) float64 {
	for _, doubt := range doubts {
		if doubt.applies(o, post) {
			page *= doubt.factor
		}
	}
	return math.Round(page*100) / 100
}
