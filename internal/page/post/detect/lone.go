package detect

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

const (
	// MinOpening is the weight of the shortest opening post that no class vouches for.
	MinOpening = 40
	// loneCandidates is how many blocks of text are tried as a lone post's.
	loneCandidates = 3
	// maxSurroundings is the weight of other free text that a post's own box may hold.
	maxSurroundings = 700
	// bylineReach is how many nodes may lie between a lone post's text and its byline.
	bylineReach = 250
)

// Lone finds, within a range, a post that has no like on the page: the opening
// post above the replies, or the only post. like is the text of a reply, or tree.None.
func (p *Page) Lone(within wrapper.Range, replies []wrapper.Range, like tree.Node) (Sample, *Layout) {
	for _, body := range p.proseBlocks(within, like) {
		sample, found := p.boxAround(body, within.End, replies)
		if !found {
			continue
		}
		layout := analyse([]Sample{sample}, body)
		if layout == nil || layout.date == nil && layout.author == nil {
			continue
		}
		if own := layout.body.cells[0]; p.Subtree(own).Holds(body) || p.Subtree(body).Holds(own) {
			return sample, layout
		}
	}
	return Sample{}, nil
}

// A block is a container of running text.
type block struct {
	node  tree.Node
	score float64
}

// proseBlocks returns the containers in a range that most look like a post's text.
func (p *Page) proseBlocks(within wrapper.Range, like tree.Node) []tree.Node {
	end := within.End
	names := slices.DeleteFunc(slices.Clone(p.namesIn(within)), func(n tree.Node) bool { return !p.isSurelyName(n) })
	var stamps []tree.Node
	for _, stamp := range p.StampsIn(within) {
		if stamp.Role == byline.Posted {
			stamps = append(stamps, stamp.Node)
		}
	}
	if len(names)+len(stamps) == 0 {
		return nil
	}
	var blocks []block
	for n := max(within.Start, tree.Root+1); n < end; n++ {
		if p.IsText(n) {
			continue
		}
		if p.FreeTextIn(p.Subtree(n)) == 0 || p.isQuote(n) || hints.IsConcealed(p.Tree, n) && p.End(n)-n < maxNameNodes || p.IsBlock(n) && p.isAside(n, end) {
			n = p.End(n) - 1
			continue
		}
		if p.End(n) > end || p.isParagraph(n) {
			continue
		}
		if score := p.blockScore(n, like); score > 0 {
			b := block{n, score * closeness(p.Subtree(n), names) * closeness(p.Subtree(n), stamps)}
			if len(blocks) > 0 && p.isAfterText(b, blocks[len(blocks)-1], stamps) {
				b.score /= 3
			}
			blocks = append(blocks, b)
		}
	}
	slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(b.score, a.score) })
	var best []tree.Node
	for _, b := range blocks[:min(len(blocks), loneCandidates)] {
		if b.score > blocks[0].score/3 {
			best = append(best, b.node)
		}
	}
	return best
}

// closeness falls from 1 with the distance from a text to the nearest mark.
// A byline mostly comes first, so a mark after the text counts as further off.
func closeness(text wrapper.Range, marks []tree.Node) float64 {
	const half = 80 // nodes
	distance := tree.Node(2 * half)
	next, _ := slices.BinarySearch(marks, text.Start)
	if next > 0 {
		distance = min(distance, text.Start-marks[next-1])
	}
	if next < len(marks) {
		distance = min(distance, half/4+max(0, marks[next]-text.End))
	}
	return 1 / (1 + float64(distance)/half)
}

// isAside reports a box beside the page's main content.
func (p *Page) isAside(n, end tree.Node) bool {
	if p.End(n) > end || p.Subtree(n).Holds(p.Title) {
		return false
	}
	switch p.Tag(n) {
	case atom.Nav, atom.Aside, atom.Footer:
		return true
	}
	whole := p.TextIn(p.Subtree(tree.Root))
	return p.Class(n).Has(hints.Aside|hints.Signature|hints.Advert) && p.TextIn(p.Subtree(n)) < whole/2
}

func (p *Page) isParagraph(n tree.Node) bool {
	switch p.Tag(n) {
	case atom.P, atom.Ul, atom.Ol, atom.Li, atom.Pre, atom.Blockquote, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return !p.Class(n).Has(hints.Body)
	}
	return !p.IsBlock(n) && p.Tag(n) != 0 && !p.Class(n).Has(hints.Body)
}

func (p *Page) blockScore(n, like tree.Node) float64 {
	weight := 0
	for child := range p.Children(n) {
		whole := p.Subtree(child)
		own := p.FreeTextIn(whole)
		isByline := own <= shortLine && len(p.StampsIn(whole))+len(p.namesIn(whole)) > 0
		if own > 0 && (p.IsText(child) || p.isParagraph(child) && p.Tag(child) != atom.H1 && !isByline && !p.isSubject(child, float64(own))) {
			weight += own
		}
	}
	if weight == 0 || weight <= shortLine && (len(p.StampsIn(wrapper.Range{Start: n, End: n + 1})) > 0 || p.isSubject(n, float64(weight))) {
		return 0
	}
	score := math.Sqrt(float64(weight))
	switch {
	case like != tree.None && p.Attr(n, "class") != "" && labelOf(p.Tree, n).likeness(labelOf(p.Tree, like)) >= 0.3:
		score *= 3
	case (p.Class(n) | p.Class(p.Parent(n))).Has(hints.Body):
		score *= 2
	case like != tree.None && p.FreeTextIn(p.Subtree(n)) < MinOpening:
		return 0
	}
	if n < p.Title {
		score /= 2
	}
	if p.Class(n).Has(hints.Signature) {
		return 0
	}
	// A box that also holds the title or a whole byline is more often the page's than the post's.
	if whole := p.Subtree(n); whole.Holds(p.Title) || len(p.StampsIn(whole)) > 0 && len(p.namesIn(whole)) > 0 {
		score /= 2.5
	}
	return score
}

// boxAround climbs from a post's text to the element that also holds its date
// and its author, or as much of those as stands near.
func (p *Page) boxAround(body, end tree.Node, replies []wrapper.Range) (Sample, bool) {
	text := p.Subtree(body)
	box, most := tree.None, 0
	// Under a text that has its date above it, another byline is a comment's.
	if date := p.postStamp(wrapper.Range{Start: max(tree.Root, body-bylineReach/5), End: body}); date != nil && text.End < end {
		if remarks := p.Remarks(wrapper.Range{Start: text.End, End: end}, date); len(remarks) > 0 && p.Class(remarks[0].Start).Has(hints.Comment) {
			end = remarks[0].Start
			replies = slices.Concat(rangesOf(remarks), replies)
		}
	}
	for n := body; n > tree.Root && most < 2; n = p.Parent(n) {
		before := wrapper.Range{Start: max(n, body-bylineReach), End: body}
		after := wrapper.Range{Start: text.End, End: min(p.End(n), end, text.End+bylineReach)}
		if p.FreeTextIn(wrapper.Range{Start: n, End: body})+p.FreeTextIn(after) > maxSurroundings && most > 0 {
			break
		}
		found := 0
		if p.postStamp(before) != nil || p.postStamp(after) != nil {
			found++
		}
		if slices.ContainsFunc(p.namesIn(before), p.isSurelyName) || slices.ContainsFunc(p.namesIn(after), p.isSurelyName) {
			found++
		}
		if found > most {
			box, most = n, found
		}
	}
	if box == tree.None {
		return Sample{}, false
	}
	sample := Sample{p, wrapper.Record{Tree: p.Tree, Start: box, End: p.End(box), Nested: replies}}
	sample.Nested = sample.nestedIn(p.Subtree(box))
	return sample, true
}

// isSurelyName reports an element that has, or holds, a name with good evidence.
func (p *Page) isSurelyName(n tree.Node) bool {
	const good = 1
	for in := n; in < p.End(n); in++ {
		if !p.IsText(in) {
			if name, score := p.nameScore(in); name != "" && score >= good {
				return true
			}
		}
	}
	return false
}

// BodyLabelled reports whether the class names of a layout's text say that it is a post's.
func (l *Layout) BodyLabelled() bool { return (l.body.class | l.body.parent.class).Has(hints.Body) }

// IsBesideContent reports whether a node lies in a sidebar, a footer or the like.
func (p *Page) IsBesideContent(n tree.Node) bool {
	for end := tree.Node(p.Len()); n > tree.Root; n = p.Parent(n) {
		if p.isAside(n, end) {
			return true
		}
	}
	return false
}

func rangesOf(samples []Sample) (ranges []wrapper.Range) {
	for _, s := range samples {
		ranges = append(ranges, wrapper.Range{Start: s.Start, End: s.End})
	}
	return ranges
}
