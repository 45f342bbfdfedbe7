package find

import (
	"path"
	"strings"

	"github.com/threadmill/threadmill/internal/scan/gate"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A strength is how loudly a URL's own words speak of a discussion.
type strength uint8

const (
	useless   strength = iota // a login form, a profile, a file: unwanted even in a forum
	against                   // a blog's or a paper's
	silent                    // nothing either way
	faint                     // such as /post/12, which shops and blogs have too
	inForum                   // somewhere in a forum
	forThread                 // a thread
)

// The gate's points for a word of discussion or a post's id, and for a thread's id.
const faintPoints, threadPoints = 3, 8

// A clue is what one URL says.
type clue struct {
	strength strength
	address  urls.Address
	// numbered says that the page has a number, other than that of a later page.
	numbered bool
}

func clueOf(url string) clue {
	site, target := urls.Split(url)
	c := clue{address: urls.Parse(url, "")}
	_, first := urls.Split(c.address.First)
	c.numbered = urls.HasNumber(first)
	named, points := urls.MentionsForum(site+target), gate.URLPoints(url)
	routed := c.address.Kind == urls.Thread || urls.MentionsThread(target)
	switch {
	case c.address.Echo || isUtility(url, c.address.Kind):
		c.strength = useless
	case routed && (named || points >= faintPoints) && (c.numbered || endsInTitle(first)):
		c.strength = forThread
	case urls.MentionsArticle(site, target):
		c.strength = against
	case named:
		c.strength = inForum
	case points >= threadPoints && c.numbered:
		c.strength = forThread
	case points >= faintPoints || routed:
		c.strength = faint
	default:
		c.strength = silent
	}
	return c
}

// isUtility spares a thread or a board that is merely named "rules", and all in a folder such as /help/.
func isUtility(url string, kind urls.Kind) bool {
	_, target := urls.Split(url)
	route, query, hasQuery := strings.Cut(target, "?")
	isContent := kind == urls.Thread || kind == urls.Board
	return urls.Acts(url) || urls.IsFileName(route) || !isContent && urls.IsMemberProfile(url) ||
		(hasQuery || !isContent) && urls.Utility(urls.Origin(url)+"/"+path.Base(route)+"?"+query)
}

// endsInTitle tells a thread's slug from a subject, such as a paper's /topic/climate-change.
func endsInTitle(target string) bool {
	const minWords = 4
	slug := path.Base(target)
	return strings.Count(slug, "-")+strings.Count(slug, "_")+1 >= minWords
}
