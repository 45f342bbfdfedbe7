package table

import "time"

// A Post is one post, however many pages or captures show it.
type Post struct {
	PostID string `parquet:"post_id"`
	// NativePostID is the forum's own id for the post.
	NativePostID string `parquet:"native_post_id,optional"`
	Site         string `parquet:"site"`
	ThreadID     string `parquet:"thread_id"`
	ThreadTitle  string `parquet:"thread_title,optional"`
	// Position is the order among the thread's captured posts, from 1.
	Position int32 `parquet:"position"`
	// IsOpening is NULL where nothing tells which page of the thread this is.
	IsOpening  *bool `parquet:"is_opening"`
	PageNumber int32 `parquet:"page_number,optional"`
	// PageURL is the page of the chosen copy, as archived.
	PageURL   string `parquet:"page_url"`
	Permalink string `parquet:"permalink,optional"`

	Author          string `parquet:"author,optional"`
	AuthorURL       string `parquet:"author_url,optional"`
	AuthorJoined    *int64 `parquet:"author_joined,timestamp(microsecond:local)"`
	AuthorPostCount *int64 `parquet:"author_post_count"`
	AvatarURL       string `parquet:"avatar_url,optional"`

	// PostedAt is in UTC if PostedAtIsUTC, and otherwise the time as shown.
	PostedAt          *int64 `parquet:"posted_at,timestamp(microsecond:local)"`
	PostedAtText      string `parquet:"posted_at_text,optional"`
	PostedAtPrecision string `parquet:"posted_at_precision,optional"`
	PostedAtIsUTC     *bool  `parquet:"posted_at_is_utc"`

	// Text is the author's own words, without quotes, signature or byline.
	Text   string  `parquet:"text,optional"`
	Quotes []Quote `parquet:"quotes,list"`
	// ReplyTo is the PostID of the post that this one answers.
	ReplyTo   string   `parquet:"reply_to,optional"`
	Signature string   `parquet:"signature,optional"`
	Links     []string `parquet:"links,list"`
	HTML      string   `parquet:"html,optional"`
	// Lang is the thread's ISO 639-1 code.
	Lang string `parquet:"lang,optional"`

	// Method says how the post was found.
	Method     string  `parquet:"method"`
	Confidence float64 `parquet:"confidence"`
	// Truncated says that every capture ends inside the post.
	Truncated bool `parquet:"truncated"`

	WARCFile        string     `parquet:"warc_file"`
	WARCOffset      int64      `parquet:"warc_offset"`
	CapturedAt      *time.Time `parquet:"captured_at,timestamp(microsecond)"`
	FirstCapturedAt *time.Time `parquet:"first_captured_at,timestamp(microsecond)"`

	// Markdown is the body with its structure, and its quotes in their place.
	Markdown string `parquet:"markdown,optional"`
	// Score is the net votes, or else the likes.
	Score      *int64 `parquet:"score"`
	IsAccepted *bool  `parquet:"is_accepted"`
}

// A Quote is a passage that a post repeats.
type Quote struct {
	Author string `parquet:"author,optional"`
	Text   string `parquet:"text,optional"`
	// PostID names the quoted post, where it was captured.
	PostID string `parquet:"post_id,optional"`
}

// A Thread is one thread, captured or only listed.
type Thread struct {
	ThreadID string `parquet:"thread_id"`
	Site     string `parquet:"site"`
	BoardID  string `parquet:"board_id,optional"`
	URL      string `parquet:"url,optional"`
	Title    string `parquet:"title,optional"`
	Author   string `parquet:"author,optional"`
	// RepliesListed, Views and LastModified are what the forum itself says.
	RepliesListed *int64 `parquet:"replies_listed"`
	Views         *int64 `parquet:"views"`
	LastModified  *int64 `parquet:"last_modified,timestamp(microsecond:local)"`
	PostsFound    int64  `parquet:"posts_found"`
	PagesListed   int32  `parquet:"pages_listed,optional"`
	PagesFound    int32  `parquet:"pages_found"`
	Lang          string `parquet:"lang,optional"`
	HasOpening    bool   `parquet:"has_opening"`
	// Complete is true if every page is captured uncut at one page size and
	// any listed count is reached, false on a known gap, and otherwise NULL.
	Complete *bool `parquet:"complete"`
	// Aliases are the other ids that the thread's pages would have had alone.
	Aliases []string `parquet:"aliases,list"`
	// BasePath names the thread's row among those of its site in sites.
	BasePath string `parquet:"base_path,optional"`
	// License is the URL of the licence that a page states for its content.
	License string `parquet:"license,optional"`
	// OptOut says that a page is reserved against AI training or mining. It is
	// NULL only in folders of the first release.
	OptOut *bool `parquet:"opt_out"`
	// Fingerprint is equal for copies of a thread on different hosts.
	Fingerprint string `parquet:"fingerprint,optional"`

	LastModifiedPrecision string `parquet:"last_modified_precision,optional"`
}

// A Board is one board, captured or only listed.
type Board struct {
	BoardID  string `parquet:"board_id"`
	Site     string `parquet:"site"`
	ParentID string `parquet:"parent_id,optional"`
	Name     string `parquet:"name,optional"`
	URL      string `parquet:"url,optional"`
	// ThreadsListed, PostsListed and LastModified are what the forum itself says.
	ThreadsListed *int64 `parquet:"threads_listed"`
	PostsListed   *int64 `parquet:"posts_listed"`
	LastModified  *int64 `parquet:"last_modified,timestamp(microsecond:local)"`
	// ThreadsFound counts the board's threads that have a captured post.
	ThreadsFound int64 `parquet:"threads_found"`
	// BasePath names the board's row among those of its site in sites.
	BasePath              string `parquet:"base_path,optional"`
	LastModifiedPrecision string `parquet:"last_modified_precision,optional"`
}

// A Flip is the pagination of a board or thread that has several pages.
type Flip struct {
	Site    string `parquet:"site"`
	BoardID string `parquet:"board_id,optional"`
	// ThreadID is NULL for the pages of a board.
	ThreadID string `parquet:"thread_id,optional"`
	Name     string `parquet:"name,optional"`
	URL      string `parquet:"url,optional"`
	// Kind is multi for a row of page numbers, single for a lone "next" link.
	Kind        string `parquet:"kind"`
	Pattern     string `parquet:"pattern,optional"`
	FirstURL    string `parquet:"first_url,optional"`
	LastURL     string `parquet:"last_url,optional"`
	PagesListed int32  `parquet:"pages_listed,optional"`
	PagesFound  int32  `parquet:"pages_found"`
	// Crawled says that the archive holds every page.
	Crawled bool `parquet:"crawled"`
}

// A Page is one captured HTML response.
type Page struct {
	Site         string `parquet:"site"`
	URL          string `parquet:"url"`
	CanonicalURL string `parquet:"canonical_url,optional"`
	// PageType is entry, index, thread or other.
	PageType   string `parquet:"page_type"`
	HTTPStatus int32  `parquet:"http_status,optional"`
	BoardID    string `parquet:"board_id,optional"`
	ThreadID   string `parquet:"thread_id,optional"`
	PageNumber int32  `parquet:"page_number,optional"`
	// DuplicateOf is the URL of the capture that stands for this page.
	DuplicateOf string     `parquet:"duplicate_of,optional"`
	WARCFile    string     `parquet:"warc_file"`
	WARCOffset  int64      `parquet:"warc_offset"`
	CapturedAt  *time.Time `parquet:"captured_at,timestamp(microsecond)"`
}

// A Link is one link on an entry, index or thread page that is no duplicate.
type Link struct {
	Site     string `parquet:"site,dict"`
	PageURL  string `parquet:"page_url,dict"`
	URL      string `parquet:"url"`
	Anchor   string `parquet:"anchor,optional"`
	Internal bool   `parquet:"internal"`
	// Kind is entry, index, thread, flip or other.
	Kind string `parquet:"kind,dict"`
	// HTTPStatus is the target's status, where the target is archived.
	HTTPStatus int32 `parquet:"http_status,optional"`
}

// A Site is one forum. A host may have several.
type Site struct {
	Site          string   `parquet:"site"`
	BasePath      string   `parquet:"base_path"`
	Engine        string   `parquet:"engine,optional"`
	Lang          string   `parquet:"lang,optional"`
	EntryURL      string   `parquet:"entry_url,optional"`
	IndexRegexes  []string `parquet:"index_regexes,list"`
	ThreadRegexes []string `parquet:"thread_regexes,list"`
	FlipRegexes   []string `parquet:"flip_regexes,list"`
	DropParams    []string `parquet:"drop_params,list"`
	// Pages counts the forum's rows in pages, duplicates included.
	Pages int64 `parquet:"pages"`
	// Threads counts the threads that have a captured post.
	Threads int64 `parquet:"threads"`
	Posts   int64 `parquet:"posts"`
	// Model is a forum.Model as JSON, which is what --models reads.
	Model string `parquet:"model"`
	// Kind is forum, qa, mail or imageboard.
	Kind string `parquet:"kind,optional"`
	// Quality estimates the F1 of the forum's posts, with no labels. It is NULL without posts.
	Quality *float64 `parquet:"quality"`
	// Warnings has each check that failed: what was seen, an example, and what to try.
	Warnings []string `parquet:"warnings,list"`
}

// A Metric is one figure in the report.
type Metric struct {
	// Site is NULL for a figure over all sites.
	Site string `parquet:"site,optional"`
	// BasePath tells apart the forums of one site.
	BasePath string `parquet:"base_path,optional"`
	Task     string `parquet:"task"`
	Method   string `parquet:"method"`
	Measure  string `parquet:"measure"`
	// Step is the place along a curve, such as the number of fetches so far.
	// It is NULL for a figure that is no point of a curve.
	Step *int64 `parquet:"step"`
	// Value runs from 0 to 1 where it is a share.
	Value float64 `parquet:"value"`
	// Basis is truth or estimated.
	Basis string `parquet:"basis"`
}

// An Error is one damaged or skipped piece of input.
type Error struct {
	WARCFile string `parquet:"warc_file,optional"`
	// WARCOffset is NULL where the whole file is affected.
	WARCOffset *int64 `parquet:"warc_offset"`
	URL        string `parquet:"url,optional"`
	// Stage is where the piece was lost: input, scan, learn or extract.
	Stage   string `parquet:"stage"`
	Message string `parquet:"message"`
}
