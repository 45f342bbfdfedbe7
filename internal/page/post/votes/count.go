package votes

import (
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A tally holds the first count of each kind that a post shows.
type tally struct {
	net, up, down, likes *int
	// besideAuthor says that the count stands with the author's name.
	besideAuthor bool
}

func (t *tally) score() *int {
	switch {
	case t.up != nil && t.down != nil && t.net == nil:
		return new(*t.up - max(*t.down, -*t.down))
	case t.net != nil:
		return t.net
	case t.up != nil:
		return t.up
	}
	return t.likes
}

// A counter reads the counts in one post's frame.
type counter struct {
	*reader
	*Place
	box   tree.Node
	post  *forum.Post
	tally *tally
	// reaction is the last count of likes, and skipTo the end of a list of names.
	reaction, skipTo tree.Node
	// thumbed says that the likes are thumbs up, which thumbs down make votes.
	thumbed bool
}

const (
	// maxWidget is the size, in nodes, of the largest box that is about votes alone.
	maxWidget = 40
	// labelReach is how many elements up from a count its label may be.
	labelReach = 4
)

func (c *counter) readText(n tree.Node) {
	text := strings.TrimSpace(c.t.Data(n))
	if text == "" || n < c.skipTo || len(text) > maxLabel || n == c.Date || c.Author != tree.None && c.Author <= n && n < c.t.End(c.Author) {
		return
	}
	number, rest, found := cutNumber(text)
	if !found || strings.ContainsAny(rest, "#%/") {
		return
	}
	const maxWords = 5
	label := strings.Trim(rest, " \t\r\n\u00a0()[]:：×x·•|,")
	kind := c.ofLabel(label)
	if label != "" && (kind&counted == 0 || len(strings.Fields(label)) > maxWords) {
		return
	}
	if c.of(c.t.Parent(n))&hidden != 0 {
		return
	}
	around, named := c.around(n, kind)
	if around&counted == 0 || around&standing != 0 {
		return
	}
	inPanel := c.isWithAuthor(n)
	if inPanel && c.isProfileFigure(n, named) {
		return
	}
	c.add(n, number, around, inPanel && !named)
}

// around returns what the nearest label says of a count, and whether class names call it votes.
func (c *counter) around(n tree.Node, kind sign) (found sign, named bool) {
	t := c.t
	found = kind
	for level := 0; level < labelReach && n > c.box; level++ {
		parent := t.Parent(n)
		isWidget := parent >= c.box && t.End(parent)-parent <= maxWidget && (c.Body < parent || c.Body >= t.End(parent))
		if found&counted == 0 && level < labelReach-1 {
			found |= c.beside(n, isWidget)
		}
		if !isWidget {
			break
		}
		own := c.of(parent)
		switch {
		case own&counted == 0 && found&counted == 0 && level == 0 && t.Attr(parent, "title") != "":
			return 0, false // it says what else is counted
		case found&counted == 0:
			found |= own & counted
		case level == 0:
			found |= own & down
		}
		found, named, n = found|own&standing, named || c.ofNames(t.Attr(parent, "class"))&(votes|up) != 0, parent
	}
	return found, named
}

// beside returns what the icons or words on either side of a node say.
func (c *counter) beside(n tree.Node, inWidget bool) sign {
	before, after := c.neighbour(n, c.t.PrevSibling), c.neighbour(n, c.t.NextSibling)
	switch {
	case before&up != 0 && after&down != 0 || before&down != 0 && after&up != 0:
		return votes | up
	case !inWidget:
		return 0
	case before&(counted|standing) != 0:
		return before
	}
	return after
}

// neighbour reads the next thing in a direction, if that is small and has no count of its own.
func (c *counter) neighbour(n tree.Node, step func(tree.Node) tree.Node) (found sign) {
	const maxIcon = 8
	t := c.t
	for n = step(n); n != tree.None && (t.Tag(n) == atom.Meta || t.Tag(n) == atom.Input || t.Tag(n) == atom.Br || t.IsText(n) && strings.TrimSpace(t.Data(n)) == ""); {
		n = step(n)
	}
	if n == tree.None || t.End(n)-n > maxIcon || n <= c.Body && c.Body < t.End(n) {
		return 0
	}
	for in := n; in < t.End(n); in++ {
		if text := t.Data(in); strings.ContainsFunc(text, unicode.IsDigit) && strings.TrimSpace(text) != "+1" && strings.TrimSpace(text) != "-1" {
			return 0
		}
		found |= c.of(in)
	}
	return found & (counted | standing)
}

// isWithAuthor reports a node that shares a box with the author's name, and not with the text.
func (c *counter) isWithAuthor(n tree.Node) bool {
	if c.Author == tree.None {
		return false
	}
	panel := c.panel(n)
	return c.Body < panel || c.Body >= c.t.End(panel)
}

// panel returns the smallest box that holds a node and the author's name.
func (c *counter) panel(n tree.Node) tree.Node {
	for n > tree.Root && (n > c.Author || c.t.End(n) <= c.Author) {
		n = c.t.Parent(n)
	}
	return n
}

// isProfileFigure reports a count among the author's details, such as the likes that all their posts have had.
func (c *counter) isProfileFigure(n tree.Node, named bool) bool {
	panel := c.panel(n)
	isByline := panel <= c.Date && c.Date < c.t.End(panel)
	hasDetails := c.post.AuthorPostCount != nil || c.post.AuthorJoined != nil
	if isByline {
		return hasDetails && !named && n < c.Body
	}
	return hasDetails || hints.Of(c.t, panel).Has(hints.Author|hints.Person) || !named && n < c.Body
}

func (c *counter) add(n tree.Node, number int, kind sign, besideAuthor bool) {
	t := c.tally
	if t.besideAuthor && !besideAuthor {
		*t = tally{}
	} else if besideAuthor && t.score() != nil {
		return
	}
	t.besideAuthor = besideAuthor
	first := func(count **int) {
		if *count == nil {
			*count = &number
		}
	}
	switch {
	case kind&(up|down) == down && (t.up != nil || t.net != nil):
		first(&t.down)
	case kind&(up|down) == down && t.likes != nil:
		if c.thumbed {
			t.up, t.down = t.likes, &number
		}
	case kind&(up|down) == down:
		// A count after both arrows is their sum; one after a lone thumb is not.
		if kind&likes == 0 && c.followsUp(n) {
			first(&t.net)
		}
	case kind&up != 0 && kind&likes == 0:
		first(&t.up)
	case kind&likes == 0 || kind&votes != 0 && t.likes == nil && kind&up == 0:
		first(&t.net)
	case t.likes == nil:
		t.likes, c.reaction, c.thumbed = &number, n, kind&up != 0
	case c.isNextReaction(n):
		t.likes, c.reaction = new(*t.likes+number), n
	}
}

func (c *counter) followsUp(n tree.Node) bool {
	const reach = 12
	for before := n - 1; before > max(c.box, n-reach); before-- {
		if c.of(before)&(up|down) == up {
			return true
		}
	}
	return false
}

// isNextReaction reports a count in the item after that of the last one, in a row of reactions.
func (c *counter) isNextReaction(n tree.Node) bool {
	t := c.t
	for last, level := c.reaction, 0; level < labelReach && last > c.box && n > c.box; last, n, level = t.Parent(last), t.Parent(n), level+1 {
		if t.Parent(last) == t.Parent(n) {
			return !t.IsText(n) && t.Name(n) == t.Name(last) && t.End(n)-n == t.End(last)-last && t.End(n)-n > 2
		}
	}
	return false
}

// readNames reads a line such as "ann, bo and 5 others like this".
func (c *counter) readNames(box tree.Node, own sign) {
	const maxList = 200
	t := c.t
	if box < c.skipTo || box < c.Body || c.tally.likes != nil || t.End(box)-box > maxList || t.End(box) <= box+2 ||
		(own|c.ofLabel(t.Data(box+1))|c.ofLabel(t.Data(t.End(box)-1)))&(likes|down|standing) != likes {
		return
	}
	names, last, stated, more := map[string]bool{}, "", 0, 0
	for n := box + 1; n < t.End(box); n++ {
		if n == c.Author {
			return
		}
		if href := t.Attr(n, "href"); t.Tag(n) == atom.Bdi || href != "" && urls.IsProfile(href) {
			if name := t.Text(n); name != "" && name != c.post.Author && (t.Tag(n) == atom.Bdi || !hints.In(name).Has(hints.SaysAction)) {
				names[name], last = true, name
			}
			n = t.End(n) - 1
		} else if number, _, found := cutNumber(t.Data(n)); found && len(names) == 0 {
			stated += number
		} else if found && more == 0 {
			more = number
		}
	}
	// A button's own word may be marked up as names are.
	if len(names) == 0 || len(names) == 1 && c.ofLabel(last)&likes != 0 {
		return
	}
	if stated == 0 {
		stated = len(names) + more
	}
	c.skipTo = t.End(box)
	c.add(box, stated, likes, false)
}
