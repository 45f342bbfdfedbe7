// Package hints recognises the words by which pages tend to name the parts of a
// post, in class names and in visible labels. They are evidence, never
// requirements: a page without any of them is read by its structure.
package hints

import (
	"strings"
	"sync"

	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// A Class is a set of things that an element's class names suggest.
type Class uint32

// The suggestions.
const (
	Body    Class = 1 << iota // the text of a post
	Content                   // text of any kind
	Post
	Author
	Person // weaker than Author
	Rank
	Avatar
	Signature
	Edited
	Joined
	Latest
	Quote
	Heading
	Control // buttons, reactions and other furniture
	Preview // a card that the software made from a link
	Hidden
	Emoji
	Code
	Comment
	Review
	Aside
	Advert
	Count
	Prefix    // a label before a title
	Highlight // a word that a search has found
	Indented  // a box for the replies to the post before it
	Subject
)

var classIndex = sync.OnceValue(func() map[string]Class {
	return words.Index(map[Class]string{
		Body:      "class.body",
		Content:   "class.content",
		Post:      "class.post",
		Author:    "class.author",
		Person:    "class.person",
		Rank:      "class.rank",
		Avatar:    "class.avatar",
		Signature: "class.signature",
		Edited:    "class.edited",
		Joined:    "class.joined",
		Latest:    "class.latest",
		Quote:     "class.quote",
		Heading:   "class.heading",
		Control:   "class.control",
		Preview:   "class.preview",
		Hidden:    "class.hidden",
		Emoji:     "class.emoji",
		Code:      "class.code",
		Comment:   "class.comment",
		Review:    "class.review",
		Aside:     "class.aside",
		Advert:    "class.advert",
		Count:     "class.count",
		Prefix:    "class.prefix",
		Highlight: "class.highlight",
		Indented:  "class.indented",
		Subject:   "class.subject",
	})
})

// Of returns what an element's class, id and itemprop suggest.
func Of(t *tree.Tree, n tree.Node) Class { return OfName(t.Attr(n, "class")) | OfIdentity(t, n) }

// OfIdentity returns what an element's id and itemprop suggest.
func OfIdentity(t *tree.Tree, n tree.Node) Class {
	class := OfName(t.Attr(n, "id"))
	switch t.Attr(n, "itemprop") {
	case "text", "articleBody", "commentText":
		class |= Body
	case "author", "creator":
		class |= Author
	case "review", "reviewBody", "reviewRating":
		class |= Review
	}
	return class
}

// OfName returns what the words in a class attribute or an id suggest. Words
// part at anything but a letter, and where a capital follows a small letter.
func OfName(names string) Class {
	var all Class
	for name := range strings.FieldsSeq(names) {
		class := ofWords(name)
		if class.Has(Content) && class.Has(Post|Comment) && namesPostText(name) {
			class |= Body
		}
		all |= class
	}
	return all
}

// namesPostText reports a name such as "post-body" or "replyText".
func namesPostText(name string) bool {
	for _, end := range [...]string{"body", "content", "text", "message"} {
		if start := len(name) - len(end); start > 0 && strings.EqualFold(name[start:], end) {
			return ofWords(name[:start]).Has(Post | Comment)
		}
	}
	return false
}

func ofWords(name string) Class {
	var class Class
	var buffer [24]byte
	index, word := classIndex(), buffer[:0]
	start := 0 // of the last part of a word such as "bbWrapper", which is also looked up whole
	for i := range len(name) {
		c := name[i]
		capital := 'A' <= c && c <= 'Z'
		letter := capital || 'a' <= c && c <= 'z'
		if len(word) > start && (!letter || capital && name[i-1] >= 'a') {
			if class |= index[string(word[start:])]; start > 0 {
				class |= index[string(word)]
			}
			if start = len(word); !letter {
				word, start = word[:0], 0
			}
		}
		if letter && len(word) < len(buffer) {
			word = append(word, c|0x20)
		}
	}
	if start > 0 {
		class |= index[string(word)]
	}
	return class | index[string(word[start:])]
}

// Has reports whether c holds any of the suggestions.
func (c Class) Has(some Class) bool { return c&some != 0 }
