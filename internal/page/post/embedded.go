package post

import (
	"cmp"
	"encoding/json"
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/post/byline"
	"github.com/threadmill/threadmill/internal/page/post/prose"
	"github.com/threadmill/threadmill/internal/page/post/votes"
	"github.com/threadmill/threadmill/internal/text/dates"
	"github.com/threadmill/threadmill/internal/text/markdown"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// The members that may hold each part of a post, the best first. Names are
// compared in lower case and without underscores.
var (
	textKeys     = words.Of("json.text")
	authorKeys   = words.Of("json.author")
	nameKeys     = words.Of("json.name")
	dateKeys     = words.Of("json.date")
	scoreKeys    = words.Of("json.score")
	acceptedKeys = words.Of("json.accepted")
	idKeys       = words.Of("json.id")
)

const (
	// embeddedConfidence is lower than a wrapper's, as embedded text is often cut or out of date.
	embeddedConfidence = 0.75
	excerptConfidence  = 0.35
	maxJSONDepth       = 40
)

// embeddedPosts reads the posts that a thread's page carries as JSON for its scripts to show.
func embeddedPosts(p *tree.Page, set setting) []forum.Post {
	var best []forum.Post
	if !set.isThread() {
		return nil
	}
	for _, text := range embeddedJSON(p) {
		var value any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&value) != nil {
			continue
		}
		h := harvest{page: p, seen: map[[2]string]bool{}, titles: map[string]bool{}}
		// Objects that each have a title are threads in a list.
		if h.walk(value, 0, 0); len(h.posts) > len(best) && len(h.titles) <= max(1, len(h.posts)/2) {
			best = h.posts
		}
	}
	votes.Read(p.Tree, nil, best)
	return best
}

// embeddedJSON returns the texts in scripts and attributes that may be JSON. One may have more after its end.
func embeddedJSON(p *tree.Page) []string {
	const shortest, assignment = 100, 100
	var texts []string
	for n := range tree.Node(p.Len()) {
		if p.Tag(n) == atom.Script && p.FirstChild(n) != tree.None {
			script := strings.TrimSpace(p.Data(n + 1))
			if at := strings.IndexAny(script[:min(len(script), assignment)], "{["); at >= 0 && len(script) >= shortest {
				texts = append(texts, script[at:])
			}
		} else if p.Tag(n) == atom.Div {
			for name, value := range p.Attrs(n) {
				if len(value) >= shortest && value[0] == '{' && strings.HasPrefix(name, "data-") {
					texts = append(texts, value)
				}
			}
		}
	}
	return texts
}

// A harvest gathers the objects that have a text, an author and a date.
type harvest struct {
	page   *tree.Page
	posts  []forum.Post
	titles map[string]bool
	seen   map[[2]string]bool
}

// walk visits a value that lies within the post at the given place, or within none for 0.
func (h *harvest) walk(value any, depth, within int) {
	if depth > maxJSONDepth {
		return
	}
	switch value := value.(type) {
	case string:
		var inner any
		if strings.HasPrefix(value, `{"`) && json.Unmarshal([]byte(value), &inner) == nil {
			h.walk(inner, depth+1, within)
		}
	case []any:
		for _, item := range value {
			h.walk(item, depth+1, within)
		}
	case map[string]any:
		if h.add(value, within) {
			within = len(h.posts)
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			h.walk(value[key], depth+1, within)
		}
	}
}

func member(object map[string]any, names []string) any {
	var found any
	rank, foundKey := len(names), ""
	for key, value := range object {
		at := slices.Index(names, strings.ToLower(strings.ReplaceAll(key, "_", "")))
		if at >= 0 && value != nil && value != "" && (at < rank || at == rank && key < foundKey) {
			found, rank, foundKey = value, at, key
		}
	}
	return found
}

func scalar(value any) string {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value)
	case json.Number:
		return value.String()
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return ""
}

func (h *harvest) add(object map[string]any, within int) bool {
	text := scalar(member(object, textKeys))
	if text == "" {
		return false
	}
	date, dated := dates.FromAttr(scalar(member(object, dateKeys)), h.page.Lang())
	author := member(object, authorKeys)
	post := forum.Post{Author: scalar(author), Method: byJSON, Confidence: embeddedConfidence, NativeID: scalar(member(object, idKeys))}
	if person, isObject := author.(map[string]any); isObject {
		post.Author = scalar(member(person, nameKeys))
		if url := scalar(person["url"]); url != "" {
			post.AuthorURL = h.page.Resolve(url)
		}
	}
	if !dated || post.Author == "" || !byline.IsName(post.Author) || h.seen[[2]string{post.Author, text}] {
		return false
	}
	h.seen[[2]string{post.Author, text}] = true
	if title := scalar(member(object, []string{"title", "headline", "subject"})); title != "" {
		h.titles[strings.TrimPrefix(title, "Re: ")] = true
	}
	post.PostedAt = date.Resolve(h.page.CapturedAt, dates.Unknown)
	post.Score = cmp.Or(votes.Stated(object), votes.Number(scalar(member(object, scoreKeys))))
	if member(object, acceptedKeys) == true {
		post.Accepted = new(true)
	}
	if within > 1 { // the first post holds all the others
		post.NestedIn = within
	}
	if h.setText(&post, text); strings.HasSuffix(post.Text, "…") {
		post.Truncated, post.Confidence = true, excerptConfidence // metadata often has only an excerpt
	}
	h.posts = append(h.posts, post)
	return true
}

func (h *harvest) setText(post *forum.Post, text string) {
	if !strings.Contains(text, "</") && !strings.Contains(text, "<br") {
		post.Text = html.UnescapeString(strings.ReplaceAll(text, "\r\n", "\n"))
		post.Markdown = markdown.Document{Text: post.Text}.String()
		return
	}
	fragment := tree.ParsePage(h.page.URL, text, h.page.CapturedAt, false)
	defer fragment.Release()
	reader := prose.Reader{Page: fragment, Lang: h.page.Lang(), Earlier: h.posts}
	body := reader.Read(tree.Root, fragment.End(tree.Root), nil, post.Author)
	post.Text, post.Quotes, post.Signature, post.Links, post.HTML = body.Text, body.Quotes, body.Signature, body.Links, text
	post.Markdown = body.Markdown
}
