package post

import (
	"fmt"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/tree"
)

// Guess returns the posts of one page, with no model. Articles and their
// comments, shops, and lists of threads or members give none.
func Guess(p *tree.Page) Result {
	s := study(p, false)
	if s.best != nil {
		return s.best.template.result(p, s.best.outlines, byStructure)
	}
	return unmarked(p, s.setting)
}

// Unmarked is Guess for a page whose markup is known to hold no posts: it
// looks only for posts in embedded JSON, and for the need of JavaScript.
func Unmarked(p *tree.Page) Result { return unmarked(p, settingOf(p)) }

func unmarked(p *tree.Page, set setting) Result {
	if found := embeddedPosts(p, set); len(found) > 0 {
		return Result{Posts: found, Spans: make([]Span, len(found))}
	}
	return Result{NeedsJavaScript: needsJavaScript(p, set), Publication: set.publication && !set.hasForumSign()}
}

// Explain says, a line at a time, which records on a page looked like posts,
// and why they were kept or rejected.
func Explain(p *tree.Page) []string {
	s := study(p, false)
	var lines []string
	for _, r := range s.readings {
		outcome := "rejected"
		if r == s.best {
			outcome = "kept"
		}
		lines = append(lines, fmt.Sprintf("%d × %s: %s, with odds of %+.1f", len(r.outlines), r.template.posts.Record, outcome, r.odds()))
		for _, c := range r.cues {
			lines = append(lines, fmt.Sprintf("  %+.1f %s", c.weight, c.reason))
		}
	}
	if len(lines) == 0 {
		lines = append(lines, "no text has a date or an author's name beside it, or the page is a shop or an article")
	}
	if s.best == nil {
		if rest := unmarked(p, s.setting); len(rest.Posts) > 0 {
			lines = append(lines, fmt.Sprintf("%d posts in JSON embedded in the page: kept", len(rest.Posts)))
		} else if rest.NeedsJavaScript {
			lines = append(lines, "the page looks like a thread that needs JavaScript to show its posts")
		}
	}
	return lines
}

// A pageStudy is what one page shows without a model.
type pageStudy struct {
	page    *detect.Page
	setting setting
	// supported says that the rest of the site takes the page for a thread.
	supported bool
	readings  []*reading
	best      *reading // nil if the page has no posts
}

// A reading is one way to see posts on a page.
type reading struct {
	template *template
	// rows are the records behind the template's posts, and opening the one behind its opening.
	rows     []detect.Sample
	opening  *detect.Sample
	remarks  []detect.Sample
	layout   *detect.Layout
	outlines []outline
	cues     []cue
	// isRuled marks a message with no box, which has no layout.
	isRuled bool
	// needsSupport marks a page that has posts only by the word of its site.
	needsSupport bool
}

// maxRuns is how many of a page's runs are read in full. The second may be
// the thread, where the first is a long list of related threads.
const maxRuns = 2

func study(p *tree.Page, supported bool) *pageStudy {
	s := &pageStudy{page: detect.Measure(p), setting: settingOf(p), supported: supported}
	set := s.setting
	hasSign := supported && !set.publication || set.hasForumSign() || slices.ContainsFunc(s.page.Stamps, isJoining) || s.page.HasNumberedPost()
	// With no sign of a forum, a shop or a page without dates is not worth the search.
	if len(s.page.Stamps)+len(s.page.Names) == 0 || !hasSign && (set.publication || len(s.page.Stamps) == 0) {
		return s
	}
	if r := s.readRuled(); r != nil && s.keep(r) {
		return s
	}
	var rejected []Span
	for _, run := range s.page.Runs() {
		if len(s.readings) == maxRuns || overlaps(run, rejected) {
			continue
		}
		if r := s.readAround(run); r != nil && hasSign && s.keep(r) {
			return s
		}
		r := s.readRun(run)
		if r == nil {
			continue
		}
		if s.keep(r) {
			return s
		}
		for _, o := range r.outlines {
			if !o.opening {
				rejected = append(rejected, Span{Start: o.Start, End: o.End})
			}
		}
	}
	// Any article is a lone record, so one counts only where there is some sign of a forum.
	if !hasSign && s.outlineStart() == tree.None {
		return s
	}
	r := s.readLone()
	if r != nil && len(r.outlines) > 1 && slices.ContainsFunc(rejected, r.outlines[1].drawsOn) {
		r = s.readLoneIn(Span{End: r.outlines[1].Start}) // the "answer" is a list under the post
	}
	if r != nil && !slices.ContainsFunc(rejected, r.outlines[0].drawsOn) {
		s.keep(r)
	}
	return s
}

func isJoining(s byline.Stamp) bool { return s.Role == byline.Joined }

// overlaps reports whether a run's first or last record lies in a rejected one.
func overlaps(run detect.Run, rejected []Span) bool {
	first, last := run.Records[0], run.Records[len(run.Records)-1]
	for _, span := range rejected {
		if span.Holds(first.Start) || span.Holds(last.Start) || (Span{Start: last.Start, End: last.End}).Holds(span.Start) {
			return true
		}
	}
	return false
}

// drawsOn reports whether the post's text, date or author lies in a range.
func (o *outline) drawsOn(r Span) bool {
	return r.Holds(o.body) || r.Holds(o.authorLink) || o.date != nil && r.Holds(o.date.Node)
}

// keep judges a reading, and reports whether it is a thread.
func (s *pageStudy) keep(r *reading) bool {
	r.cues = s.weigh(r)
	s.readings = append(s.readings, r)
	if r.odds() <= 0 {
		return false
	}
	r.template.confidence, s.best = r.confidence(), r
	s.addRemarks(r)
	return true
}

// readAround returns the page's only post if the run is a table or a list in its text, or nil.
func (s *pageStudy) readAround(run detect.Run) *reading {
	if !run.IsPlainRows() {
		return nil
	}
	r := s.readLoneIn(s.page.Subtree(tree.Root))
	if r == nil || !r.layout.BodyLabelled() {
		return nil
	}
	o, text := &r.outlines[0], s.page.Subtree(r.outlines[0].body)
	if o.date == nil || o.author == "" || text.Holds(o.date.Node) || text.Holds(o.authorNode) ||
		!text.Holds(run.Records[0].Start) || !text.Holds(run.Records[len(run.Records)-1].Start) {
		return nil
	}
	return r
}

func (s *pageStudy) readRun(run detect.Run) *reading {
	r := s.read(run.Records, run.Layout)
	if r != nil {
		s.addOpening(r)
	}
	return r
}

// addOpening looks above a reading's posts for an opening post in other markup.
func (s *pageStudy) addOpening(r *reading) {
	first, replies := &r.outlines[0], r.outlines
	// What is found may be a comment on the opening, which then stands further up.
	for end := first.Start; ; {
		sample, layout := s.page.Lone(Span{End: end}, spansOf(replies), first.body)
		if layout == nil {
			return
		}
		w := withBylineOf(r.template.posts, layout.Wrapper(), []detect.Sample{sample})
		o := findOpening(w, s.source(), replies)
		if o == nil || !s.isOpening(o, first, layout) || r.opening != nil && !r.outlines[0].commentsOn(o, s.page) {
			return
		}
		r.template.opening, r.outlines, r.opening = w, slices.Concat([]outline{*o}, replies), &sample
		if end = min(end-1, sample.Start); s.page.Title == tree.None || end < s.page.Title || len(s.page.StampsIn(Span{Start: s.page.Title, End: end})) == 0 {
			return
		}
	}
}

// commentsOn reports a post that stands as a remark under another.
func (o *outline) commentsOn(post *outline, p *detect.Page) bool {
	if post.date == nil || post.author == "" || p.End(post.body) > o.Start || post.date.Node >= o.Start {
		return false
	}
	remarks := p.Remarks(Span{Start: max(p.End(post.body), post.date.Node+1), End: o.End}, post.date)
	return slices.ContainsFunc(remarks, func(r detect.Sample) bool { return r.Start <= o.body && o.body < r.End })
}

// withBylineOf lets an opening's wrapper first seek the author where the replies have
// theirs, if the openings have one there. Many records show that place better than one.
func withBylineOf(replies, opening *wrapper.Wrapper, examples []detect.Sample) *wrapper.Wrapper {
	paths := replies.Field(detect.AuthorField).Paths
	if len(paths) == 0 || !paths[0].IsMarked() || paths[0].Anchored {
		return opening
	}
	found := 0
	for i := range examples {
		if example := &examples[i]; example.SignsAt(example.First(paths[0])) {
			found++
		}
	}
	if 2*found <= len(examples) {
		return opening
	}
	at := slices.IndexFunc(opening.Fields, func(f wrapper.Field) bool { return f.Name == detect.AuthorField })
	if at < 0 {
		at, opening.Fields = len(opening.Fields), append(opening.Fields, wrapper.Field{Name: detect.AuthorField})
	}
	opening.Fields[at].Paths = slices.Insert(opening.Fields[at].Paths, 0, paths[0])
	return opening
}

// read runs a layout's wrapper on the page, and returns nil if it finds nothing.
func (s *pageStudy) read(rows []detect.Sample, layout *detect.Layout) *reading {
	r := &reading{rows: rows, layout: layout, template: &template{posts: layout.Wrapper()}}
	if r.outlines = findOutlines(r.template.posts, s.source(), nil); len(r.outlines) == 0 {
		return nil
	}
	return r
}

func (s *pageStudy) source() source { return source{s.page.Page, s.page} }

// isOpening tells an opening post from a notice or a description above the posts.
func (s *pageStudy) isOpening(o, reply *outline, layout *detect.Layout) bool {
	p := s.page
	if o.date != nil && reply.date != nil {
		own, next := resolve(o.date, p.Page, dates.Unknown), resolve(reply.date, p.Page, dates.Unknown)
		// Replies may be sorted, but none is older than the opening; a day allows for
		// rounded dates. The very same second is the thread's heading, dated by its first post.
		if own != nil && next != nil && !own.Relative && !next.Relative &&
			(own.Time.After(next.Time.AddDate(0, 0, 1)) || own.Precision == "second" && own.Time.Equal(next.Time)) {
			return false
		}
	}
	// A box that also holds the replies may be the whole thread's, with a column heading for its text.
	long := p.FreeTextIn(p.Subtree(o.body)) >= detect.MinOpening
	if (p.End(o.Start) > reply.Start || o.date == nil && reply.date != nil) && !long {
		return false
	}
	if class := firstClass(p.Tree, o.body); class != "" && class == firstClass(p.Tree, reply.body) {
		return true
	}
	if o.author == "" || o.date == nil && (reply.date != nil || !layout.BodyLabelled()) {
		return false
	}
	if layout.BodyLabelled() {
		return true
	}
	// With no class to go by, the post must be a box of its own, and not the heading of the first reply.
	// One author may well post twice in a day, so there the text must show itself a post's.
	repeatsByline := o.author == reply.author && reply.date != nil && o.date.Text == reply.date.Text && o.isHeadingOf(reply, p)
	ownBox := p.End(o.Start) <= reply.Start || p.Title != tree.None && o.Start <= p.Title && p.Title < o.body ||
		o.date.Labelled && o.date.Best().HasTime && reply.date != nil && o.date.Text != reply.date.Text
	return !repeatsByline && ownBox && !p.Subtree(o.body).Holds(o.date.Node) && long
}

// isHeadingOf reports a text that is the thread's title, or the beginning of a post.
func (o *outline) isHeadingOf(first *outline, p *detect.Page) bool {
	text := strings.TrimRight(p.Text(o.body), ".… ")
	return p.Subtree(o.body).Holds(p.Title) || p.Class(o.body).Has(hints.Heading) || p.Title != tree.None && strings.Contains(text, p.Text(p.Title)) ||
		strings.HasPrefix(p.Text(first.body), text) || p.FreeTextIn(p.Subtree(o.body)) < p.TextIn(p.Subtree(o.body))/2
}

// readLone reads a page with one post, or with a question and one answer in other markup.
func (s *pageStudy) readLone() *reading {
	all := s.page.Subtree(tree.Root)
	if start := s.outlineStart(); start != tree.None {
		if r := s.readLoneIn(Span{End: start}); r != nil && len(r.outlines) == 1 && s.isListedBelow(&r.outlines[0]) {
			return r
		}
	}
	r := s.readLoneIn(all)
	if r == nil || len(r.outlines) > 1 {
		return r
	}
	only := r.outlines[0]
	if answer := s.readLoneIn(Span{Start: only.End, End: all.End}); answer != nil && answer.outlines[0].isSignedLike(&only) &&
		answer.outlines[0].headline(s.page) == "" {
		if s.addOpening(answer); answer.opening != nil && answer.outlines[0].body == only.body {
			return answer
		}
	}
	pair := *r
	pair.template = &template{posts: r.template.posts}
	if s.addOpening(&pair); pair.opening != nil && (pair.outlines[0].isSignedLike(&only) || s.page.Class(only.Start).Has(hints.Comment) && only.commentsOn(&pair.outlines[0], s.page)) {
		return &pair
	}
	return r
}

func (s *pageStudy) readLoneIn(within Span) *reading {
	sample, layout := s.page.Lone(within, nil, tree.None)
	if layout == nil || sample.Start < within.Start {
		return nil
	}
	return s.read([]detect.Sample{sample}, layout)
}

// isSignedLike reports whether two posts have bylines of their own, of one
// kind: both dated, and linking to pages whose addresses begin alike.
func (o *outline) isSignedLike(other *outline) bool {
	if o.date == nil || other.date == nil || o.date.Node == other.date.Node || o.authorLink == tree.None || other.authorLink == tree.None || o.authorLink == other.authorLink {
		return false
	}
	own, others := o.Tree.Attr(o.authorLink, "href"), o.Tree.Attr(other.authorLink, "href")
	half := min(len(own), len(others)) / 2
	return own[:half] == others[:half] && o.date.Best().HasTime == other.date.Best().HasTime && o.date.Text != other.date.Text
}
