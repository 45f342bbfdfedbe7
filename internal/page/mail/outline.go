package mail

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// A Row is a message in an index, or in the outline of a thread.
type Row struct {
	URL, Subject string
	// Root is the URL of the top row above it, which may be its own. Parent is that of the row that it answers, or "".
	Root, Parent string
}

// An item is a row, or an item of a list that leads to no message.
type item struct {
	url, root string
	depth     int
	// doubted says that the rows under it from here on only may be its replies.
	doubted bool
}

// Rows returns the messages that a page links to, each once, with the nesting of
// their lists. An item without a link that has the topic is the page's own message.
func Rows(p *tree.Page, isMessage func(url string) bool, topic string) (rows []Row) {
	o := outliner{Page: p, seen: map[string]int{}}
	links := p.Links()
	for n := range tree.Node(p.Len()) {
		for len(links) > 0 && links[0].Node < n {
			links = links[1:]
		}
		switch {
		case p.Tag(n) == atom.Li:
			end := o.endOfItem(n)
			row := Row{}
			for _, link := range links {
				if link.Node >= end {
					break
				} else if isMessage(link.URL) {
					row = Row{URL: Plain(link.URL), Subject: link.Anchor}
					break
				}
			}
			if row.URL == "" && topic != "" && o.says(n, end, topic) {
				row = Row{URL: Plain(p.URL), Subject: topic}
			}
			o.addItem(n, row)
		case len(links) > 0 && links[0].Node == n && isMessage(links[0].URL):
			url := Plain(links[0].URL)
			o.add(Row{URL: url, Subject: links[0].Anchor, Root: url})
		}
	}
	return o.rows
}

type outliner struct {
	*tree.Page
	rows []Row
	seen map[string]int
	// open holds the items above the one at hand, in the list that begins at top.
	open []item
	top  tree.Node
}

func isList(tag atom.Atom) bool { return tag == atom.Ul || tag == atom.Ol }

// endOfItem returns where an item's own content ends, and its replies begin.
func (o *outliner) endOfItem(li tree.Node) tree.Node {
	n := li + 1
	for n < o.End(li) && !isList(o.Tag(n)) {
		n++
	}
	return n
}

func (o *outliner) says(start, end tree.Node, topic string) bool {
	for n := start; n < end; n++ {
		if o.IsText(n) && ParseSubject(o.Data(n)).Topic == topic {
			return true
		}
	}
	return false
}

func (o *outliner) addItem(li tree.Node, row Row) {
	depth, top := 0, tree.None
	for n := li; n > tree.Root; n = o.Parent(n) {
		if isList(o.Tag(n)) {
			depth, top = depth+1, n
		}
	}
	if top != o.top {
		o.open, o.top = o.open[:0], top
	}
	depth = max(depth, o.statedDepth(li))
	for len(o.open) > 0 && o.open[len(o.open)-1].depth >= depth {
		o.open = o.open[:len(o.open)-1]
	}
	row.Root = row.URL
	if len(o.open) > 0 {
		above := &o.open[len(o.open)-1]
		if above.root != "" {
			row.Root = above.root
		}
		if above.doubted = above.doubted || row.URL == "" && o.saysDoubt(li); !above.doubted {
			row.Parent = above.url
		}
	}
	o.open = append(o.open, item{url: row.URL, root: row.Root, depth: depth})
	if row.URL != "" {
		o.add(row)
	}
}

// statedDepth reads a comment such as <!--4 ...--> above an item, by which an
// archiver that stops indenting still tells how deep a reply is.
func (o *outliner) statedDepth(li tree.Node) int {
	start, _ := o.Offsets(li)
	before, found := strings.CutSuffix(strings.TrimSpace(o.OuterHTML(tree.Root)[:start]), "-->")
	if !found {
		return 0
	}
	number, _, _ := strings.Cut(before[strings.LastIndex(before, "<!--")+len("<!--"):], " ")
	if depth, err := strconv.Atoi(number); err == nil && len(number) <= len("99") {
		return depth + 1
	}
	return 0
}

// add keeps the first mention of a message, unless a later one is nested.
func (o *outliner) add(row Row) {
	at, seen := o.seen[row.URL]
	switch {
	case !seen:
		o.seen[row.URL], o.rows = len(o.rows), append(o.rows, row)
	case o.rows[at].Root == row.URL && row.Root != row.URL:
		o.rows[at] = row
	}
}

var doubtPhrases = words.Of("mail.doubt")

// saysDoubt reports an item such as "Possible follow-ups".
func (o *outliner) saysDoubt(li tree.Node) bool {
	return o.End(li) > li+1 && !isList(o.Tag(li+1)) && saysAny(o.Text(li+1), doubtPhrases)
}
