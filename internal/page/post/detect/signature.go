package detect

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/signature"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// findSignature returns the column after the posts' text that follows the author, or nil.
func (l *Layout) findSignature() *column {
	var found *column
	for _, c := range l.columns {
		switch {
		case c.holds(l.body) || c.holds(l.author) || c.holds(l.date) || l.isInAuthorsBox(c):
		case l.isSignature(c):
			return c
		case found == nil && l.isSignatureOf(c, l.body):
			found = c
		}
	}
	return found
}

// isInAuthorsBox reports a column that stands with the author's name, apart from the text.
func (l *Layout) isInAuthorsBox(c *column) bool {
	for !c.holds(l.author) && c.parent != nil {
		c = c.parent
	}
	return !c.holds(l.body)
}

func (l *Layout) isSignatureOf(c, body *column) bool {
	if l.isSignature(c) {
		return true
	}
	if !body.precedes(c) || body.holds(c) && (c.parent != body || !l.isLast(c)) {
		return false
	}
	if body.holds(c) && l.isRunningText(c) && !c.label.isMarked() {
		// Authors sign off in the same words too, and those words are theirs.
		return l.isUnderRule(c) && l.followsAuthor(c)
	}
	return l.startsWithRule(c) || !body.holds(c) && l.isUnderRule(c) && c.parent == body.parent && l.share(c) < 1 && c.label.tag != "a" || l.followsAuthor(c)
}

func (l *Layout) isUnderRule(c *column) bool {
	for row, n := range c.filled {
		t := l.rows[row].Tree
		if before := t.PrevSibling(n); before == tree.None || t.Tag(before) != atom.Hr {
			return false
		}
	}
	return true
}

func (l *Layout) isLast(c *column) bool {
	for row, n := range c.filled {
		if p := l.rows[row].Page; p.text[p.End(p.Parent(n))] > p.text[p.End(n)] {
			return false
		}
	}
	return true
}

// followsAuthor reports a column whose text is the same in each post of one author, and differs between authors.
func (l *Layout) followsAuthor(c *column) bool {
	if l.author == nil || c.count < 2 || c.class.Has(hints.Control) {
		return false
	}
	const shortest = 12
	byAuthor, byText := map[string]string{}, map[string]string{}
	repeats := 0
	for row, n := range c.filled {
		s := &l.rows[row]
		if l.author.cells[row] == tree.None || s.worth(n) > 2*longPost || len(s.Page.StampsIn(s.Page.Subtree(n))) > 0 {
			continue
		}
		author, text := s.Tree.Text(l.author.cells[row]), s.Tree.Text(n)
		if known, seen := byAuthor[author]; seen && known != text {
			return false
		} else if seen && s.worth(n) >= shortest {
			repeats++
		}
		if owner, seen := byText[text]; seen && owner != author {
			repeats--
		}
		byAuthor[author], byText[text] = text, author
	}
	return repeats > 0 && (len(byAuthor) > 1 || l.share(c) < 1)
}

// isSignature reports a column that its class calls a signature. A record with
// a class such as "has-signature" is none, nor is the card that signs an answer.
func (l *Layout) isSignature(c *column) bool {
	return c.class.Has(hints.Signature) && c.parent.parent != nil && !slices.ContainsFunc(l.dates, c.holds) &&
		(signature.IsNamed(c.class) || signatureNames.In(c.label.class) && len(c.children) < 3)
}

// startsWithRule reports a column whose cells all begin with the rule over a signature.
func (l *Layout) startsWithRule(c *column) bool {
	for row, n := range c.filled {
		t := l.rows[row].Tree
		first := n + 1
		for first < t.End(n) && t.IsText(first) && strings.TrimSpace(t.Data(first)) == "" {
			first++
		}
		if first == t.End(n) || t.Tag(first) != atom.Hr && (!t.IsText(first) || !signature.IsRule(t.Data(first))) {
			return false
		}
	}
	return true
}

// isAfterText reports a block that follows another of some size under the same date, as a signature does.
func (p *Page) isAfterText(b, previous block, stamps []tree.Node) bool {
	own, _ := slices.BinarySearch(stamps, b.node)
	others, _ := slices.BinarySearch(stamps, previous.node)
	return own == others && own > 0 && p.End(previous.node) <= b.node && previous.score > b.score/3 &&
		!p.Class(b.node).Has(hints.Body) && p.TextIn(wrapper.Range{Start: p.End(previous.node), End: b.node}) < shortLine/3
}

var signatureNames = words.PartsOf("part.signature")
