// Package post reads the posts of a forum page: by a site's templates where
// it has them, and else from the page alone. It also decides whether records
// that look like posts are a forum's, or comments, reviews or a list of threads.
//
// Nothing here does I/O, and different pages may be read concurrently.
package post

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/post/detect"
	"github.com/threadmill/threadmill/internal/page/post/prose"
	"github.com/threadmill/threadmill/internal/page/post/votes"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/tree"
)

// A Result is the posts of one page, in page order.
type Result struct {
	Posts []forum.Post
	// Spans holds the nodes of each post.
	Spans []Span
	// Layout names the wrapper that found them.
	Layout string
	// ParentPage is the URL of the message that the page's only post answers,
	// and TopPage that of the first message above it in the thread's outline.
	ParentPage, TopPage string
	// Numbered says that the posts show their ids as an imageboard's do. Subject is then the first one's.
	Numbered bool
	Subject  string
	// NeedsJavaScript marks a thread page whose posts are not in its HTML.
	NeedsJavaScript bool
	// Publication marks a page without posts whose markup calls it an article or
	// a product, and that shows no sign of a forum.
	Publication bool
}

// A Span is the nodes from Start up to End.
type Span = wrapper.Range

// The values of forum.Post.Method.
const (
	byWrapper   = "wrapper"
	byPreset    = "preset"
	byStructure = "structure"
	byJSON      = "json"
)

// Templates are a site's templates, ready to run.
type Templates struct {
	list []*template
	// found has what the first of them found while it was being learned.
	found []pageOutlines
}

// IsEmpty reports whether there are no templates.
func (ts Templates) IsEmpty() bool { return len(ts.list) == 0 }

// Sources returns the templates as a model holds them.
func (ts Templates) Sources() (sources []forum.Template) {
	for _, t := range ts.list {
		sources = append(sources, t.source())
	}
	return sources
}

// With returns the templates, followed by those of others that they lack.
func (ts Templates) With(others Templates) Templates {
	if ts.IsEmpty() {
		return others
	}
	joined := Templates{list: slices.Clone(ts.list), found: ts.found}
	for _, t := range others.list {
		if !slices.Contains(ts.list, t) {
			joined.list = append(joined.list, t)
		}
	}
	return joined
}

// Compile prepares templates, or reports what is wrong with the first faulty one.
func Compile(sources []forum.Template) (Templates, error) {
	var templates Templates
	for i, source := range sources {
		t, err := compile(source)
		if err != nil {
			return Templates{}, fmt.Errorf("template %d: %w", i+1, err)
		}
		templates.list = append(templates.list, t)
	}
	return templates, nil
}

// Read returns the posts that the first fitting template finds. It does not ask
// whether the page is a thread, so it also reads search results in the same markup.
func (ts Templates) Read(p *tree.Page) Result { return ts.ReadWith(nil, p) }

// ReadWith is Read, but quicker on a copy of a page that the memo has seen. That may be nil.
func (ts Templates) ReadWith(memo *Memo, p *tree.Page) Result {
	for _, po := range ts.found {
		if po.page == p {
			return ts.list[0].result(p, po.outlines, ts.list[0].method())
		}
	}
	for _, t := range ts.list {
		if memo != nil {
			if result, found := memo.read(t, p); found {
				return result
			}
		} else if outlines := t.outlines(p); len(outlines) > 0 {
			return t.result(p, outlines, t.method())
		}
	}
	return Result{}
}

// Read compiles templates that Learn gave and reads one page with them.
func Read(sources []forum.Template, p *tree.Page) Result {
	templates, _ := Compile(sources) // faulty ones find nothing
	return templates.Read(p)
}

// A template is a forum.Template ready to run.
type template struct {
	posts, opening *wrapper.Wrapper // opening may be nil
	remarks        *wrapper.Wrapper // may be nil
	order          dates.Order
	confidence     float64
	preset         string
}

func (t *template) method() string {
	if t.preset != "" {
		return byPreset
	}
	return byWrapper
}

func compile(source forum.Template) (*template, error) {
	t := &template{preset: source.Preset, order: dates.Order(source.DateOrder), confidence: cmp.Or(source.Confidence, 1)}
	if t.order != dates.Unknown && t.order != dates.DayFirst && t.order != dates.MonthFirst && t.order != dates.YearFirst {
		return nil, fmt.Errorf("date_order is %q, not %q, %q or %q", t.order, dates.DayFirst, dates.MonthFirst, dates.YearFirst)
	}
	if t.confidence < 0 || t.confidence > 1 {
		return nil, fmt.Errorf("confidence is %v, not between 0 and 1", t.confidence)
	}
	var err error
	if t.posts, err = compileWrapper(source.Posts); err != nil {
		return nil, fmt.Errorf("posts: %w", err)
	}
	if source.Opening != nil {
		if t.opening, err = compileWrapper(*source.Opening); err != nil {
			return nil, fmt.Errorf("opening: %w", err)
		}
	}
	if source.Comments != nil {
		if t.remarks, err = compileWrapper(*source.Comments); err != nil {
			return nil, fmt.Errorf("comments: %w", err)
		}
	}
	return t, nil
}

func compileWrapper(source forum.Wrapper) (*wrapper.Wrapper, error) {
	w, err := wrapper.Compile(source)
	if err != nil {
		return nil, err
	}
	known := []string{detect.TextField, detect.AuthorField, detect.DateField, detect.SignatureField}
	for _, field := range w.Fields {
		if !slices.Contains(known, field.Name) {
			return nil, fmt.Errorf("field %q is none of %s", field.Name, strings.Join(known, ", "))
		}
	}
	if len(w.Field(detect.TextField).Paths) == 0 {
		return nil, fmt.Errorf("no path for the field %q", detect.TextField)
	}
	return w, nil
}

func (t *template) source() forum.Template {
	source := forum.Template{Preset: t.preset, Posts: t.posts.Source(), DateOrder: string(t.order), Confidence: t.confidence}
	if t.opening != nil {
		opening := t.opening.Source()
		source.Opening = &opening
	}
	if t.remarks != nil {
		source.Comments = new(t.remarks.Source())
	}
	return source
}

// outlines finds the page's posts and their bylines.
func (t *template) outlines(p *tree.Page) []outline {
	outlines := findOutlines(t.posts, source{Page: p}, nil)
	if t.opening != nil {
		if o := findOpening(t.opening, source{Page: p}, outlines); o != nil {
			outlines = slices.Insert(outlines, 0, *o)
		}
	}
	if t.remarks != nil && len(outlines) > 0 {
		return withRemarks(t.remarks, source{Page: p}, outlines)
	}
	return outlines
}

// findOpening returns the first post that a wrapper finds above the replies, or nil.
func findOpening(w *wrapper.Wrapper, p source, replies []outline) *outline {
	for _, o := range findOutlines(w, p, spansOf(replies)) {
		if len(replies) == 0 || o.body < replies[0].Start && !o.repeats(&replies[0]) {
			o.opening = true
			return &o
		}
	}
	return nil
}

func spansOf(outlines []outline) []Span {
	spans := make([]Span, len(outlines))
	for i, o := range outlines {
		spans[i] = Span{Start: o.Start, End: o.End}
	}
	return spans
}

func (t *template) result(p *tree.Page, outlines []outline, method string) Result {
	identify(p, outlines)
	return t.assemble(p, &parts{outlines: outlines}, method)
}

// assemble makes posts of identified outlines. It fills in the other parts, unless they are known.
func (t *template) assemble(p *tree.Page, found *parts, method string) Result {
	outlines, order, isNew := found.outlines, t.order, found.bodies == nil
	if len(outlines) == 0 {
		return Result{}
	}
	if isNew {
		found.bodies = make([]*prose.Body, len(outlines))
	}
	if order == dates.Unknown {
		order = settleOrder([]pageOutlines{{p, outlines}})
	}
	reader := prose.Reader{Page: p, Lang: p.Lang()}
	result := Result{Layout: t.posts.Record.String(), Posts: make([]forum.Post, 0, len(outlines))}
	if result.Numbered = outlines[0].showsNumber(); result.Numbered {
		result.Subject = outlines[0].subject()
	}
	if len(outlines) == 1 {
		if outlines[0].id == "" && outlines[0].isBare() {
			outlines[0].id = lastNumber(p.URL)
		}
		parent, top := outlines[0].aboveInOutline(p)
		result.ParentPage, result.TopPage = cmp.Or(outlines[0].parentPage(p), parent), top
	}
	places := make([]int, len(outlines)) // in result.Posts, from 1
	voted := make([]votes.Place, 0, len(outlines))
	parents := nesting(p.Tree, outlines)
	for i := range outlines {
		o := &outlines[i]
		body := found.bodies[i]
		if body == nil {
			body = new(reader.Read(o.body, o.textEnd(), o.without, o.author))
			if isNew && found.pageBytes > 0 && !dependsOnURL(p.Tree, o.body, o.textEnd()) {
				found.bodies[i] = body
			}
		}
		if body.Text == "" && len(body.Quotes) == 0 && !body.HasMedia {
			continue
		}
		post := o.post(p, *body, order)
		post.Method, post.Confidence = method, confidence(t.confidence, o, &post)
		if parents[i] >= 0 {
			post.NestedIn = places[parents[i]]
		}
		result.Posts = append(result.Posts, post)
		result.Spans = append(result.Spans, o.span(p.Tree))
		reader.Earlier, places[i] = result.Posts, len(result.Posts)
		voted = append(voted, o.place())
	}
	if isNew || len(found.voted) != len(result.Posts) {
		votes.Read(p.Tree, voted, result.Posts)
		found.voted = result.Posts
	}
	for i := range result.Posts {
		result.Posts[i].Score, result.Posts[i].Accepted = found.voted[i].Score, found.voted[i].Accepted
	}
	return result
}
