package post

import (
	"math"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/internal/page/post/prose"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/tree"
)

// A cue is one piece of evidence that records are a forum's posts, or are not.
// Weights are log odds, set by hand on the development part of the evaluation sets.
type cue struct {
	reason string
	weight float64
}

func (r *reading) odds() float64 {
	odds := 0.0
	for _, c := range r.cues {
		odds += c.weight
	}
	return odds
}

func (r *reading) confidence() float64 { return math.Round(99/(1+math.Exp(-r.odds()))) / 100 }

const (
	// articleText is the weight of free text, above the first record, that makes the records comments on it.
	articleText = 900
	// minMeanText is the mean weight of the posts' text below which they are cells of a table.
	minMeanText = 18
)

func (s *pageStudy) cues(r *reading) []cue {
	f, set := s.measure(r), s.setting
	lone := len(r.entries) == 1
	all := []struct {
		applies bool
		cue
	}{
		{true, cue{"most dated records on the web are no posts", -2.5}},
		{set.forumHost || set.forumPath, cue{"the address names a forum", 2}},
		{set.threadPath, cue{"the address names a thread", 1.5}},
		{set.forumLinks, cue{"links on the page name forums or threads", 0.7}},
		{set.discussion, cue{"the markup calls the page a discussion", 3}},
		{set.publication && !set.discussion, cue{"the markup calls the page an article or a product", -1.5}},
		{f.profiled >= 0.5, cue{"authors link to profiles on the site", 1.5}},
		{f.detailed >= 0.3, cue{"authors have a date of joining or a count of posts", 2.5}},
		{f.quotable >= 0.5, cue{"records have a button to quote them", 1.5}},
		{f.identified >= 0.5, cue{"records have ids", 0.5}},
		{f.dated < 0.5, cue{"records have no date", -2}},
		{f.timed >= 0.5, cue{"dates have a time of day", 0.7}},
		{f.named < 0.5, cue{"records have no author", -3}},
		{!lone && f.named >= 0.5 && f.authors == 1 && len(r.entries) > 2, cue{"one author wrote every record", -1}},
		{f.share >= 0.5 && !lone, cue{"the records hold most of the page's text", 1.5}},
		{f.share < 0.15 && (len(r.entries) < 5 || f.identified < 0.5 || f.share < 0.03), cue{"the records hold little of the page's text", -2}},
		{f.above > articleText && f.above > f.text/10, cue{"a long text stands above the records", -2.5}},
		{f.opening > 2*articleText, cue{"the first record is an article, marked up unlike the rest", -2}},
		{f.commented >= 0.5 && !set.discussion, cue{"class names call the records comments", -1.5}},
		{f.reviewed >= 0.5, cue{"class names call the records reviews", -3}},
		{f.aside >= 0.5, cue{"the records stand beside the main content", -4}},
		{f.headlined >= 0.6 && !lone, cue{"each record has a headline that leads to another page", -9}},
		{f.latest >= 0.6, cue{"the dates are those of last posts", -5}},
		{f.viewed >= 0.6 && !lone && f.detailed == 0, cue{"each record has a count of views", -4}},
		{f.linked > 0.6, cue{"the text is mostly links", -6}},
		{f.text < minMeanText*len(r.entries) && !r.layout.BodyLabelled(), cue{"the records have almost no text", -5}},
		{f.tabular >= 0.6, cue{"each record is one row of many cells", -4}},
		{r.layout.BodyLabelled(), cue{"class names call the text a post's", 0.7}},
		{len(r.entries) <= 3 && !set.isForum() && !set.threadPath && f.detailed == 0, cue{"there are few records, and no sign of a forum", -1.5}},
		{lone, cue{"there is only one record", -1.5}},
		{lone && !set.threadPath && !set.discussion && f.detailed == 0, cue{"nothing says that the one record is a thread", -2}},
	}
	var cues []cue
	for _, c := range all {
		if c.applies {
			cues = append(cues, c.cue)
		}
	}
	return cues
}

// features sums up a reading. The floats are shares, of the records unless they say otherwise.
type features struct {
	profiled, detailed, identified, dated, timed, named, quotable  float64
	commented, reviewed, aside, headlined, latest, viewed, tabular float64
	authors                                                        int
	text, above, opening                                           int     // weights: of all posts, before the first, of an opening set apart
	share                                                          float64 // of the page's free text that the posts hold
	linked                                                         float64 // of the posts' text that is in links
}

// maxJudged is how many records are looked at closely.
const maxJudged = 8

func (s *pageStudy) measure(r *reading) features {
	p := s.page
	var f features
	whole, inRecords := 0, 0
	for i := range r.entries {
		e := &r.entries[i]
		f.text += p.FreeTextIn(p.Subtree(e.body))
		whole += p.TextIn(p.Subtree(e.body))
		inRecords += p.FreeTextIn(e.span(p.Tree))
	}
	f.linked = 1 - float64(f.text)/float64(max(1, whole))
	f.share = float64(inRecords) / float64(max(1, p.FreeTextIn(p.Subtree(tree.Root))))
	first := &r.entries[0]
	f.above = proseBefore(p, first.Start)
	if first.opening {
		f.opening = p.FreeTextIn(p.Subtree(first.body))
	}

	judged := r.entries[:min(len(r.entries), maxJudged)]
	identify(p.Page, judged)
	count := func(share *float64, holds bool) {
		if holds {
			*share += 1 / float64(len(judged))
		}
	}
	authors, headlines := map[string]bool{}, map[string]bool{}
	for i := range judged {
		e := &judged[i]
		post := e.post(p.Page, prose.Body{}, dates.MonthFirst) // any order shows that there is a date
		count(&f.profiled, byline.IsProfile(post.AuthorURL) && sameSite(post.AuthorURL, p.URL) && !strings.Contains(post.AuthorURL, "/author"))
		count(&f.detailed, post.AuthorPostCount != nil || post.AuthorJoined != nil)
		count(&f.identified, e.id != "")
		count(&f.quotable, e.hasQuoteButton())
		count(&f.dated, e.date != nil)
		count(&f.timed, e.date != nil && e.date.Best().HasTime)
		count(&f.named, e.author != "")
		class := p.Class(e.Start) | p.Class(p.Parent(e.Start)) | p.Class(e.body) | p.Class(p.Parent(e.body))
		count(&f.commented, class.Has(hints.Comment))
		count(&f.reviewed, class.Has(hints.Review))
		count(&f.aside, p.IsBesideContent(e.Start))
		count(&f.latest, e.datesLatest(p))
		count(&f.viewed, e.countsViews())
		count(&f.tabular, e.isTableRow())
		headline := e.headline(p)
		count(&f.headlined, headline != "" && !headlines[headline])
		authors[e.author], headlines[headline] = true, true
	}
	f.authors = len(authors)
	return f
}

// proseBefore weighs the paragraphs between the page's title and a node.
func proseBefore(p *detect.Page, end tree.Node) int {
	const sentence = 80
	weight := 0
	start := tree.Root
	if p.Title != tree.None && p.Title < end {
		start = p.Title
	}
	for n := start; n < end; n++ {
		if p.IsText(n) || p.Tag(n) == atom.P && p.End(n) <= end {
			if own := p.FreeTextIn(p.Subtree(n)); own >= sentence {
				weight += own
			}
			n = p.End(n) - 1
		}
	}
	return weight
}

// sameSite reports whether two addresses agree in the last two labels of their hosts.
func sameSite(a, b string) bool {
	domain := func(url string) string {
		host, _ := splitURL(url)
		last := max(0, strings.LastIndexByte(host, '.'))
		return host[strings.LastIndexByte(host[:last], '.')+1:]
	}
	return a != "" && strings.EqualFold(domain(a), domain(b))
}

func (e *entry) hasQuoteButton() bool {
	const buttonNodes = 6
	for n := range e.frame {
		if tag := e.Tree.Tag(n); (tag == atom.A || tag == atom.Button) && e.Tree.End(n)-n <= buttonNodes {
			text := e.Tree.Text(n)
			if strings.Contains(e.Tree.Attr(n, "href"), "=quote") || !strings.Contains(text, " ") && hints.In(text).Has(hints.SaysQuote) {
				return true
			}
		}
	}
	return false
}
