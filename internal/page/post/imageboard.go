package post

import (
	"strings"

	"github.com/threadmill/threadmill/internal/page/hints"
	"github.com/threadmill/threadmill/internal/page/post/byline"
)

// An imageboard's post has no profile. It shows its id as "No.123", and may have a subject.

// showsNumber reports a post whose byline has its own id after "No.".
func (o *outline) showsNumber() bool {
	if o.id == "" || o.date == nil || o.date.Node >= o.body {
		return false
	}
	const reach = 30 // nodes after the date
	for n := o.date.Node; n < min(o.body, o.date.Node+reach); n++ {
		if number := byline.NumberAt(o.Tree, n); number != "" {
			return number == o.id
		}
	}
	return false
}

// subject returns the text that a class in the post's byline calls its subject, or "".
func (o *outline) subject() string {
	const subjectNodes = 4
	t := o.Tree
	for n := max(o.Start, o.date.Node-maxHeadlineNodes); n < o.body; n++ {
		if t.IsText(n) || t.End(n)-n > subjectNodes || n <= o.authorNode && o.authorNode < t.End(n) || !hints.Of(t, n).Has(hints.Subject) {
			continue
		}
		if text := strings.TrimSpace(t.Text(n)); text != "" {
			return text
		}
	}
	return ""
}
