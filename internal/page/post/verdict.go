package post

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/internal/page/post/prose"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// weigh returns the cues that apply to a reading.
func (s *pageStudy) weigh(r *reading) []cue {
	seen := evidence{setting: s.setting, features: s.measure(r), records: len(r.outlines), isRuled: r.isRuled, bodyLabelled: !r.isRuled && r.layout.BodyLabelled()}
	seen.outlinesThread = s.isThreadOutline(r)
	seen.isGrid, seen.isCaptions = isGrid(r.outlines), isCaptions(s.page, r.outlines)
	// Any article is a lone record in a list of its like, so the site's word is not enough for one.
	isVouchedFor := s.supported
	if seen.lone() {
		isVouchedFor = s.isListedBelow(&r.outlines[0])
	}
	seen.supported = isVouchedFor && seen.isUnopposed()
	return slices.DeleteFunc(slices.Clone(forumCues), func(c cue) bool { return !c.applies(&seen) })
}

func (r *reading) odds() float64 {
	odds := 0.0
	for _, c := range r.cues {
		odds += c.weight
	}
	return odds
}

func (r *reading) confidence() float64 { return math.Round(99/(1+math.Exp(-r.odds()))) / 100 }

// evidence is all that the verdict on a reading goes by.
type evidence struct {
	setting
	features
	records      int
	bodyLabelled bool
	isRuled      bool
	isGrid       bool
	isCaptions   bool
	// supported says that the site takes the page for a thread, and nothing on it speaks against that.
	supported bool
	// outlinesThread says that the records are the rows of a tree of messages.
	outlinesThread bool
}

// isUnopposed reports signed and dated records with no article above them.
// Members' posts may be called comments.
func (e *evidence) isUnopposed() bool {
	return e.named >= 0.5 && e.dated >= 0.5 && e.above < headingText && e.opening <= articleText && !e.publication &&
		(e.commented < 0.5 || e.profiled >= 0.5 && !e.isArticle())
}

// followArticle reports records under a text that is marked up unlike them.
func (e *evidence) followArticle() bool {
	if e.publication || e.articlePath {
		return e.above >= headingText || e.opening > 0 || e.commented >= 0.5
	}
	return e.above+e.opening >= headingText && e.commented >= 0.5
}

func (e *evidence) lone() bool { return e.records == 1 }

// features sums up a reading. The floats are shares, of the records unless they say otherwise.
type features struct {
	profiled, detailed, identified, dated, timed, named, quotable, numbered float64
	commented, reviewed, aside, headlined, latest, viewed, tabular          float64
	citesMail                                                               bool // a text quotes a mail, as a mail program does
	authors                                                                 int
	text, above, opening                                                    int     // weights: of all posts, before the first, of an opening set apart
	share                                                                   float64 // of the page's free text that the posts hold
	linked                                                                  float64 // of the posts' text that is in links
}

// maxJudged is how many records are looked at closely.
const maxJudged = 8

func (s *pageStudy) measure(r *reading) features {
	p := s.page
	var f features
	whole, inRecords := 0, 0
	for i := range r.outlines {
		o := &r.outlines[i]
		f.text += p.FreeTextIn(p.Subtree(o.body))
		whole += p.TextIn(p.Subtree(o.body))
		inRecords += p.FreeTextIn(o.span(p.Tree))
	}
	f.linked = 1 - float64(f.text)/float64(max(1, whole))
	f.share = float64(inRecords) / float64(max(1, p.FreeTextIn(p.Subtree(tree.Root))))
	first := &r.outlines[0]
	f.above = proseBefore(p, first.Start)
	if first.opening {
		f.opening = p.FreeTextIn(p.Subtree(first.body))
	}

	judged := r.outlines[:min(len(r.outlines), maxJudged)]
	identify(p.Page, judged)
	count := func(share *float64, holds bool) {
		if holds {
			*share += 1 / float64(len(judged))
		}
	}
	authors, headlines := map[string]bool{}, map[string]bool{}
	for i := range judged {
		o := &judged[i]
		post := o.post(p.Page, prose.Body{}, dates.MonthFirst) // any order shows that there is a date
		count(&f.profiled, urls.IsMemberProfile(post.AuthorURL) && urls.SameDomain(post.AuthorURL, p.URL))
		count(&f.detailed, post.AuthorPostCount != nil || post.AuthorJoined != nil)
		count(&f.identified, o.id != "")
		count(&f.quotable, o.hasQuoteButton())
		count(&f.numbered, o.showsNumber())
		count(&f.dated, o.date != nil)
		count(&f.timed, o.date != nil && o.date.Best().HasTime)
		count(&f.named, o.author != "")
		class := p.Class(o.Start) | p.Class(p.Parent(o.Start)) | p.Class(o.body) | p.Class(p.Parent(o.body))
		count(&f.commented, class.Has(hints.Comment))
		count(&f.reviewed, class.Has(hints.Review))
		count(&f.aside, p.IsBesideContent(o.Start))
		count(&f.latest, o.datesLatest(p))
		count(&f.viewed, o.countsViews())
		count(&f.tabular, o.isTableRow())
		f.citesMail = f.citesMail || i > 0 && prose.CitesMail(p.Text(o.body))
		headline := o.headline(p)
		count(&f.headlined, headline != "" && !headlines[headline])
		authors[o.author], headlines[headline] = true, true
	}
	f.authors = len(authors)
	return f
}

// FollowsText reports posts that stand under paragraphs of their page's own, as comments do.
func FollowsText(p *tree.Page, found Result) bool {
	return len(found.Spans) > 0 && proseBefore(detect.Measure(p), found.Spans[0].Start) >= headingText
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

func (o *outline) hasQuoteButton() bool {
	const buttonNodes = 6
	for n := range o.frame {
		if tag := o.Tree.Tag(n); (tag == atom.A || tag == atom.Button) && o.Tree.End(n)-n <= buttonNodes {
			text := o.Tree.Text(n)
			if urls.Quotes(o.Tree.Attr(n, "href")) || !strings.Contains(text, " ") && hints.In(text).Has(hints.SaysQuote) {
				return true
			}
		}
	}
	return false
}
