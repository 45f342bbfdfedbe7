// Package hints holds the words by which pages tend to name the parts of a
// post, in class names and in visible labels. They are evidence, never
// requirements: a page without any of them is read by its structure.
package hints

import (
	"strings"
	"sync"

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
	Opening
	Count
)

var classWords = map[Class]string{
	Body: `postbody postcontent posttext postmsg messagetext messagebody messagecontent msgbody msgtext usercontent usertext bbwrapper
		cooked commentbody commenttext commentcontent articlebody prose richtext markdown`,
	Content:   `body content text message msg md wiki txt description`,
	Post:      `post posting posts postbit reply replies answer question topic thread message msg discussion beitrag`,
	Author:    `author username nick nickname poster creator bigusername authorname postername postauthor autor auteur pseudo userlink displayname`,
	Person:    `user name member by byline profile owner login from`,
	Rank:      `rank usertitle role badge badges group postgroup membergroup status location reputation level flair banner stats label tag tags category`,
	Avatar:    `avatar gravatar avt userpic photo profilepicture postavatar`,
	Signature: `signature sig signatur signatures postsignature signaturecontainer usersig firma sign podpis`,
	Edited:    `edit edited modified lastedit lastedited editedby postedit edittime updated pstatus`,
	Joined:    `joined join joindate registered regdate registration since`,
	Latest:    `last latest lastpost lastposter lastreply recent freshness`,
	Quote:     `quote quotebox blockquote quoteheader quotetitle quotecontent quotemain quotetop quoted zitat citation cita quotation`,
	Heading:   `title header head heading top subject`,
	Control: `button buttons btn actions controls options share sharing social reactions likes vote votes voting toolbar menu dropdown
		popup tooltip thanks expand pagination report`,
	Preview: `onebox unfurl linkpreview embedly`,
	Hidden:  `sr screenreader visuallyhidden`,
	Emoji:   `emoji emojione smilie smilies smiley smileys emoticon emote twemoji`,
	Code:    `code codebox codeblock`,
	Comment: `comment comments commentlist kommentar`,
	Review:  `review reviews reviewer rating stars testimonial testimonials product price`,
	Aside:   `sidebar aside related similar widget footer recommended trending popular cookie consent modal nav navbar breadcrumb notice notices`,
	Advert:  `ad ads advert advertisement sponsor sponsored adsense promoted`,
	Opening: `firstpost question starter opening`,
	Count:   `postcount posts numposts`,
}

var classIndex = sync.OnceValue(func() map[string]Class {
	index := map[string]Class{}
	for class, words := range classWords {
		for word := range strings.FieldsSeq(words) {
			index[strings.ToLower(word)] |= class
		}
	}
	return index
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
