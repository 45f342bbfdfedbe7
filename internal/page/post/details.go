package post

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/post/votes"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// addAuthorDetails fills in the date of joining, the count of posts and the avatar.
func (o *outline) addAuthorDetails(p *tree.Page, post *forum.Post, order dates.Order) {
	if o.author == "" {
		return
	}
	for i := range o.stamps {
		if n := o.stamps[i].Node; o.stamps[i].Role == byline.Joined && !o.isText(n) && o.nearAuthor(n) {
			post.AuthorJoined = resolve(&o.stamps[i], p, order)
			break
		}
	}
	if o.panel == nil {
		o.panel = o.findPanel(p)
	}
	if post.AuthorPostCount = o.panel.posts; o.panel.avatar != tree.None {
		post.AvatarURL = pictureURL(p, o.panel.avatar)
	}
}

// A panel is what stands beside an author's name.
type panel struct {
	avatar tree.Node
	posts  *int
}

func (o *outline) findPanel(p *tree.Page) *panel {
	avatar := tree.None
	var texts []tree.Node
	for n := range o.frame {
		switch {
		case !o.nearAuthor(n):
		case p.IsText(n) && p.Parent(n) != o.body && strings.TrimSpace(p.Data(n)) != "":
			texts = append(texts, n)
		case p.Tag(n) == atom.Img && avatar == tree.None && o.isAvatar(p, n) && pictureURL(p, n) != "":
			avatar = n
		}
	}
	return &panel{avatar, postCount(p.Tree, texts)}
}

// nearAuthor matters for a lone post, whose record may hold much of the page, with other users' figures.
func (o *outline) nearAuthor(n tree.Node) bool {
	const reach = 200
	return Span{Start: o.authorNode - reach, End: o.authorNode + reach}.Holds(n)
}

func pictureURL(p *tree.Page, image tree.Node) string {
	return p.Resolve(cmp.Or(p.Attr(image, "data-src"), p.Attr(image, "src")))
}

// isAvatar reports a picture that is named an avatar, or that links to the author. Those
// after the text belong to other users, such as the ones who liked the post.
func (o *outline) isAvatar(p *tree.Page, image tree.Node) bool {
	t := o.Tree
	if o.authorLink != tree.None {
		if link := byline.LinkAround(t, image); link != tree.None && link != o.authorLink && urls.IsProfile(t.Attr(link, "href")) {
			isButton := image > o.body && o.authorNode < o.body && !isNamedAvatar(t, image)
			return !isButton && p.Resolve(t.Attr(link, "href")) == p.Resolve(t.Attr(o.authorLink, "href")) && t.Text(link) == ""
		}
	}
	return image < o.body && isNamedAvatar(t, image)
}

func isNamedAvatar(t *tree.Tree, image tree.Node) bool {
	return strings.Contains(t.Attr(image, "src"), "vatar") || strings.Contains(t.Attr(image, "alt"), "vatar") ||
		(hints.Of(t, image) | hints.Of(t, t.Parent(image))).Has(hints.Avatar)
}

// maxCountText is the longest label of a count, with the count, in bytes.
const maxCountText = 36

// postCount reads "Posts: 1,234" or "1,234 posts", in one text or in two.
func postCount(t *tree.Tree, texts []tree.Node) *int {
	for i, n := range texts {
		text := strings.TrimSpace(t.Data(n))
		if len(text) > maxCountText && len(text)-strings.Count(text, " ")-strings.Count(text, "\t") > 2*maxCountText {
			continue // too long, however its white space collapses
		}
		text = hints.Collapse(text)
		label := strings.Trim(text, "0123456789,.:：' ")
		if len(text) > maxCountText || label == "" || strings.Count(label, " ") > 1 || !hints.In(label).Has(hints.SaysPostCount) {
			continue
		}
		if count := wholeNumber(strings.Replace(text, label, "", 1)); count != nil {
			return count
		}
		for _, beside := range [...]int{i + 1, i - 1} {
			if beside >= 0 && beside < len(texts) && sharesLine(t, n, texts[beside]) && (beside > i || !strings.HasSuffix(text, ":")) {
				if count := wholeNumber(t.Data(texts[beside])); count != nil {
					return count
				}
			}
		}
	}
	return nil
}

// sharesLine reports whether two texts are a label and its value.
func sharesLine(t *tree.Tree, a, b tree.Node) bool {
	block := t.Parent(a)
	for !t.IsBlock(block) && block > tree.Root {
		block = t.Parent(block)
	}
	const pairReach = 5
	if tag := t.Tag(block); tag == atom.Dt || tag == atom.Th || tag == atom.Td {
		return b > a && b-a <= pairReach
	}
	return block < b && b < t.End(block) && max(a-b, b-a) <= pairReach
}

// wholeNumber reads digits in groups of three. A rounded count such as "1.2k" is none.
func wholeNumber(text string) *int {
	groups := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",.:：' \t\r\n\u00a0\u202f", r) })
	for i, group := range groups {
		if i > 0 && len(group) != 3 {
			return nil
		}
	}
	number, err := strconv.Atoi(strings.Join(groups, ""))
	if err != nil || number < 0 {
		return nil
	}
	return &number
}

// place says where the post's votes are to be sought.
func (o *outline) place() votes.Place {
	place := votes.Place{Record: Span{Start: o.Start, End: o.End}, Body: o.body, Author: tree.None, Date: tree.None, Frame: o.frame, IsComment: o.isRemark}
	if o.author != "" {
		place.Author = o.authorNode
	}
	if o.date != nil {
		place.Date = o.date.Node
	}
	return place
}
