package forum

// A Post is one copy of a post, as one page shows it.
type Post struct {
	// NativeID is the forum's own id for the post.
	NativeID  string
	Permalink string
	// Opening marks a post that the markup sets apart as the thread's first.
	// Some forums repeat it at the top of every page.
	Opening bool
	// ReplyToNativeID is the id of the post that this one answers.
	ReplyToNativeID string
	// NestedIn is the place on the page, from 1, of the post under which this
	// reply is nested.
	NestedIn int

	Author          string
	AuthorURL       string
	AuthorJoined    *Date
	AuthorPostCount *int
	AvatarURL       string

	PostedAt     *Date
	PostedAtText string

	// Text is the author's own words, without quotes, signature or byline.
	Text      string
	Quotes    []Quote
	Signature string
	Links     []string // absolute URLs in Text
	HTML      string   // the body's markup, as the page has it
	// Markdown is the body as CommonMark with GitHub's tables and strikethrough,
	// with its quotes in their place.
	Markdown string

	// Score is the net votes, or else the likes, as shown.
	Score *int
	// Accepted says whether the post is marked as the answer or solution.
	Accepted *bool

	// Method says how the post was found: wrapper, preset, structure or json.
	Method string
	// Confidence, from 0 to 1, estimates the chance that this is a forum post
	// with the right text.
	Confidence float64
	// Truncated says that the capture ends inside the post.
	Truncated bool
}

// A Quote is a passage that a post repeats. A quote within a quote follows it
// in the list, and is left out of its text.
type Quote struct {
	Author string
	Text   string
	// NativeID is the forum's id for the quoted post, where the markup gives it.
	NativeID string
}
