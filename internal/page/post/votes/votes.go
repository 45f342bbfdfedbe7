// Package votes reads how the posts of a page were received: their score, and
// which of them is the accepted answer.
//
// The evidence, best first, is schema.org microdata, what the page shows beside
// the post, data attributes, and JSON-LD. The usual trap is a figure of the
// author's, such as a reputation, which stands close by and is named alike.
package votes

import (
	"iter"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
	"golang.org/x/net/html/atom"
)

// A Place says where a post stands on its page.
type Place struct {
	Record wrapper.Range
	// Body is the element with the text. Author and Date may be tree.None.
	Body, Author, Date tree.Node
	// Frame yields the record's nodes outside its text and its nested replies.
	Frame iter.Seq[tree.Node]
	// IsComment says that the post is a comment on the one before it.
	IsComment bool
}

type reader struct {
	t *tree.Tree
	// names and labels have what was read already, as every post has the same buttons.
	names, labels map[string]sign
	buffer        []byte
}

// findings are what the frame of one post shows.
type findings struct {
	stated, attribute *int
	tally             tally
	// boxed and badged say that the post's box, or a thing in it, marks it as accepted.
	declared, boxed, badged         bool
	isQuestion, isAnswer, isComment bool
}

// The nodes before and after a post's text that may hold its votes. A lone
// post's record may hold much of the page, with the votes of other threads.
const reachBefore, reachAfter = 300, 500

// Read sets Score and Accepted of a page's posts. Each has a place, unless they come from JSON and none has.
func Read(t *tree.Tree, places []Place, posts []forum.Post) {
	if len(posts) == 0 {
		return
	}
	r := reader{t: t, names: make(map[string]sign, 64), labels: make(map[string]sign, 64)}
	all := make([]findings, len(posts))
	for i := range places {
		all[i] = r.read(places, i, &posts[i])
	}
	reputations := showsReputations(all, posts)
	for i, f := range all {
		shown := f.tally.score()
		if f.tally.besideAuthor && reputations {
			shown = nil
		}
		for _, score := range [...]*int{f.attribute, shown, f.stated} {
			if score != nil {
				posts[i].Score = score
			}
		}
	}
	isQuestion := readLinkedData(t, posts)
	markAccepted(all, posts, isQuestion)
}

func (r *reader) read(places []Place, i int, post *forum.Post) (f findings) {
	t, p := r.t, &places[i]
	box := r.boxOf(places, i)
	c := counter{reader: r, Place: p, box: box, post: post, tally: &f.tally}
	var data microdata
	f.isComment = p.IsComment
	visit := func(n tree.Node) {
		holdsText := n <= p.Body && p.Body < t.End(n)
		switch {
		case !holdsText && (n < p.Body-reachBefore || n > t.End(p.Body)+reachAfter):
		case t.IsText(n):
			c.readText(n)
			f.badged = f.badged || r.isBadge(n, box, r.of(n))
		default:
			if found := r.readAttributes(n, holdsText, &f, &data); !holdsText {
				f.badged = f.badged || r.isBadge(n, box, found)
				c.readNames(n, found)
			}
		}
	}
	for n := box; n < p.Record.Start; n++ {
		visit(n)
	}
	for n := range p.Frame {
		visit(n)
	}
	if i+1 == len(places) || places[i+1].Record.Start >= t.End(p.Body) {
		r.controlsIn(p.Body, visit)
	}
	f.stated = data.score()
	return f
}

// controlsIn visits the buttons and boxes of votes that end the element with a post's text.
func (r *reader) controlsIn(body tree.Node, visit func(tree.Node)) {
	t, end := r.t, r.t.End(body)
	for n := max(body+1, end-maxWidget); n < end; n++ {
		if t.Tag(n) == atom.Button || t.IsBlock(n) && r.ofNames(t.Attr(n, "class"))&counted != 0 && hints.Of(t, n).Has(hints.Control) {
			for last := t.End(n) - 1; n < last; n++ {
				visit(n)
			}
			visit(n)
		}
	}
}

// boxOf returns the start of the largest box that holds a post and no other. Votes
// often have a column of their own, beside the one with the text and the byline.
func (r *reader) boxOf(places []Place, i int) tree.Node {
	const maxLevels, maxBefore = 5, 60
	record := places[i].Record
	start := record.Start
	for box, level := r.t.Parent(start), 0; box > tree.Root && level < maxLevels && record.Start-box <= maxBefore; box, level = r.t.Parent(box), level+1 {
		next := i + 1
		for next < len(places) && (places[next].Record.Start < record.End || places[next].IsComment && !places[i].IsComment) {
			next++
		}
		if i > 0 && box <= places[i-1].Body || next < len(places) && places[next].Record.Start < r.t.End(box) || r.t.Name(box) == "body" {
			break
		}
		start = box
	}
	return start
}

// readAttributes also returns what they say of the element.
func (r *reader) readAttributes(n tree.Node, holdsText bool, f *findings, data *microdata) (all sign) {
	for name, value := range r.t.Attrs(n) {
		found := r.ofAttribute(name, value)
		switch all |= found; {
		case name == "itemprop":
			data.read(r.t, n, value)
			f.declared = f.declared || holdsText && strings.Contains(value, "acceptedAnswer")
			f.isAnswer = f.isAnswer || holdsText && strings.HasSuffix(value, "Answer")
		case name == "itemtype" && holdsText:
			f.isQuestion = f.isQuestion || strings.HasSuffix(value, "/Question")
		case name == "class" && holdsText:
			f.isQuestion = f.isQuestion || found&question != 0
			f.boxed, f.isAnswer = f.boxed || found&(accepted|unaccepted) == accepted, f.isAnswer || found&answer != 0
		case name != "score" && !strings.HasPrefix(name, "data-"):
		case value == "true" && holdsText:
			f.boxed = f.boxed || r.ofNames(name)&(accepted|unaccepted) == accepted
		case f.attribute == nil && namesScore(name) && r.ofNames(name)&(standing|down) == 0 && r.of(n)&standing == 0:
			f.attribute = Number(value)
		}
	}
	return all
}

func namesScore(attribute string) bool {
	attribute = strings.TrimRight(strings.TrimSuffix(attribute, "count"), "-")
	return strings.HasSuffix(attribute, "score") || strings.HasSuffix(attribute, "votes") || strings.HasSuffix(attribute, "likes")
}

// isBadge reports a visible mark such as a tick or "Best answer".
func (r *reader) isBadge(n, box tree.Node, own sign) bool {
	if own&(accepted|unaccepted|standing) != accepted || isControl(r.t, n) {
		return false
	}
	const reach = 3
	for level := 0; level < reach && n > box; n, level = r.t.Parent(n), level+1 {
		if r.of(n)&(hidden|unaccepted) != 0 || hints.IsConcealed(r.t, n) {
			return false
		}
	}
	return true
}

// showsReputations reports that the figure beside an author's name is the same on each of their posts.
func showsReputations(all []findings, posts []forum.Post) bool {
	const smallestTelling = 4 // two posts often have the same small score
	var seen map[string]int
	for i := range all {
		if !all[i].tally.besideAuthor || posts[i].Author == "" {
			continue
		}
		if score := all[i].tally.score(); score != nil && *score >= smallestTelling {
			if earlier, known := seen[posts[i].Author]; known {
				return earlier == *score
			} else if seen == nil {
				seen = map[string]int{}
			}
			seen[posts[i].Author] = *score
		}
	}
	return false
}

// markAccepted leaves Accepted nil for comments, and on a page that shows neither a question nor a solution.
func markAccepted(all []findings, posts []forum.Post, isQuestion bool) {
	boxed, badged := 0, 0
	for i, f := range all {
		if isQuestion = isQuestion || f.isQuestion || f.isAnswer; f.boxed {
			boxed++
		}
		if f.badged && i > 0 {
			badged++
		}
	}
	// What most replies have is a button, or says that the thread is solved.
	isRare := func(count int) bool { return count == 1 || 2*count < len(all) }
	for i, f := range all {
		// A question repeats its solution, or links to it.
		isReply := i > 0 || f.isAnswer && !posts[i].Opening
		if f.declared || isReply && (f.boxed && isRare(boxed) || f.badged && isRare(max(1, badged))) {
			posts[i].Accepted = new(true)
		}
	}
	if isQuestion || slices.ContainsFunc(posts, func(p forum.Post) bool { return p.Accepted != nil }) {
		for i := range posts {
			if posts[i].Accepted == nil && !all[i].isComment {
				posts[i].Accepted = new(false)
			}
		}
	}
}
