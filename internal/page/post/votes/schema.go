package votes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/tree"
)

// microdata gathers what schema.org's properties state of one post.
type microdata tally

func (m *microdata) score() *int { return (*tally)(m).score() }

func (m *microdata) read(t *tree.Tree, n tree.Node, property string) {
	var count **int
	switch property {
	case "upvoteCount":
		count = &m.up
	case "downvoteCount":
		count = &m.down
	case "userInteractionCount":
		if count = &m.likes; !countsLikes(t, n) {
			return
		}
	default:
		return
	}
	if *count == nil {
		*count = Number(cmp.Or(t.Attr(n, "content"), t.Attr(n, "data-value"), t.Text(n)))
	}
}

// countsLikes reports a count in an InteractionCounter of likes that is no part of a person.
func countsLikes(t *tree.Tree, count tree.Node) bool {
	const maxCounter = 30
	counter := t.Parent(count)
	for counter > tree.Root && !t.HasAttr(counter, "itemscope") {
		counter = t.Parent(counter)
	}
	owner := t.Parent(counter)
	for owner > tree.Root && !t.HasAttr(owner, "itemscope") {
		owner = t.Parent(owner)
	}
	if owner > tree.Root && strings.HasSuffix(t.Attr(owner, "itemtype"), "Person") {
		return false
	}
	for n := counter; n < min(t.End(counter), counter+maxCounter); n++ {
		if t.Attr(n, "itemprop") == "interactionType" {
			return strings.HasSuffix(t.Attr(n, "content")+t.Attr(n, "href"), "LikeAction")
		}
	}
	return false
}

// readLinkedData fills in what only the page's JSON-LD states, and reports whether that has a question.
func readLinkedData(t *tree.Tree, posts []forum.Post) (isQuestion bool) {
	l := linker{posts: posts}
	for n := range tree.Node(t.Len()) {
		if t.Tag(n) != atom.Script || t.FirstChild(n) == tree.None || t.Attr(n, "type") != "application/ld+json" {
			continue
		}
		var value any
		script := t.Data(n + 1)
		if (strings.Contains(script, "voteCount") || strings.Contains(script, "LikeAction") || strings.Contains(script, `Answer"`)) &&
			!strings.Contains(script, "FAQPage") && json.Unmarshal([]byte(script), &value) == nil {
			l.walk(value, "")
		}
	}
	return l.isQuestion
}

// A linker finds the post that each object of JSON-LD describes.
type linker struct {
	posts      []forum.Post
	letters    []string
	isQuestion bool
}

func (l *linker) walk(value any, member string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			l.walk(item, member)
		}
	case map[string]any:
		if score := Stated(value); score != nil || strings.HasSuffix(member, "Answer") {
			if post := l.postOf(value); post != nil {
				post.Score, l.isQuestion = cmp.Or(post.Score, score), l.isQuestion || strings.HasSuffix(member, "Answer")
				if member == "acceptedAnswer" {
					post.Accepted = new(true)
				}
			}
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key != "author" {
				l.walk(value[key], key)
			}
		}
	}
}

// Stated returns the score that an object of JSON-LD states, or nil.
func Stated(object map[string]any) *int {
	number := func(value any) *int {
		if float, is := value.(float64); is {
			return new(int(float))
		}
		return Number(fmt.Sprint(value))
	}
	found := tally{up: number(object["upvoteCount"]), down: number(object["downvoteCount"])}
	counters, isList := object["interactionStatistic"].([]any)
	if !isList {
		counters = []any{object["interactionStatistic"]}
	}
	for _, item := range counters {
		if counter, is := item.(map[string]any); is && strings.Contains(fmt.Sprint(counter["interactionType"]), "LikeAction") {
			found.likes = number(counter["userInteractionCount"])
		}
	}
	return found.score()
}

// postOf goes by the id at the end of an object's address, or else by how its text begins.
func (l *linker) postOf(object map[string]any) *forum.Post {
	const probeLetters = 60
	url, _ := object["url"].(string)
	if _, fragment, found := strings.Cut(url, "#"); found {
		id := strings.TrimLeftFunc(fragment, func(r rune) bool { return !unicode.IsDigit(r) })
		if i := slices.IndexFunc(l.posts, func(p forum.Post) bool { return p.NativeID == id }); i >= 0 && id != "" {
			return &l.posts[i]
		}
	}
	text, _ := cmp.Or(object["text"], object["articleBody"]).(string)
	if text = html.UnescapeString(text); strings.Contains(text, "</") {
		fragment := tree.Parse(text)
		defer fragment.Release()
		text = fragment.Text(tree.Root)
	}
	probe := firstLetters(text, probeLetters)
	for i := range l.posts {
		if i == len(l.letters) {
			l.letters = append(l.letters, firstLetters(l.posts[i].Text, probeLetters))
		}
		// The object's text may be an excerpt.
		if own := l.letters[i]; own != "" && (own == probe || len(probe) >= probeLetters/2 && strings.HasPrefix(own, probe)) {
			return &l.posts[i]
		}
	}
	return nil
}

func firstLetters(text string, count int) string {
	letters := make([]rune, 0, count)
	for _, r := range text {
		if len(letters) == count {
			break
		}
		if unicode.IsLetter(r) {
			letters = append(letters, r)
		}
	}
	return string(letters)
}
