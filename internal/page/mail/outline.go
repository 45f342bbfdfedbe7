package mail

import (
	"regexp"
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
			if end < p.End(n) && (end == n+1 || end == n+2 && p.Text(n+1) == "") {
				continue // it only holds the replies to the item before
			}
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
			o.addLink(links[0])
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
	o.nest(row, max(depth, o.statedDepth(li)), row.URL == "" && o.saysDoubt(li))
}

// addLink adds a row outside any list. In a table, it may be indented by spaces.
func (o *outliner) addLink(link tree.Link) {
	row, cell := Row{URL: Plain(link.URL), Subject: link.Anchor}, o.Parent(link.Node)
	if _, seen := o.seen[row.URL]; seen || o.Tag(cell) != atom.Td {
		row.Root = row.URL
		o.add(row)
		return
	}
	if o.top != tree.None {
		o.open, o.top = o.open[:0], tree.None
	}
	depth := 0
	if link.Node == cell+2 && o.IsText(cell+1) && o.Text(cell+1) == "" {
		depth = strings.Count(o.Data(cell+1), "\u00a0")
	}
	o.nest(row, depth, false)
}

// nest puts a row under the last that is less deep.
func (o *outliner) nest(row Row, depth int, doubts bool) {
	for len(o.open) > 0 && o.open[len(o.open)-1].depth >= depth {
		o.open = o.open[:len(o.open)-1]
	}
	row.Root = row.URL
	if len(o.open) > 0 {
		above := &o.open[len(o.open)-1]
		if above.root != "" {
			row.Root = above.root
		}
		if above.doubted = above.doubted || doubts; !above.doubted {
			row.Parent = above.url
		}
	}
	o.open = append(o.open, item{url: row.URL, root: row.Root, depth: depth})
	if row.URL != "" {
		o.add(row)
	}
}

var depthNote = regexp.MustCompile(`<!--(\d\d?) ([\d.-]*) ?-->\s*$`)

// statedDepth reads a comment such as <!--2 17.1-18.4-19.5- --> above an item, by which
// an archiver that stops indenting still tells how deep a reply is, and names its ancestors.
func (o *outliner) statedDepth(li tree.Node) int {
	const maxNoteBytes = 4 << 10
	start, _ := o.Offsets(li)
	before := o.OuterHTML(tree.Root)[max(start-maxNoteBytes, 0):start]
	if !strings.HasSuffix(strings.TrimSpace(before), "-->") {
		return 0
	}
	found := depthNote.FindStringSubmatch(before[max(strings.LastIndex(before, "<!--"), 0):])
	if found == nil {
		return 0
	}
	depth, _ := strconv.Atoi(found[1]) // two digits at most
	return max(depth+1, strings.Count(found[2], "-"))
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
