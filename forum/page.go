// Package forum holds the plain data that the other packages exchange: what a
// page shows, and the model that reads a site's pages. It has no behaviour
// beyond printing, and imports no other Threadmill package.
//
// An empty string, a zero page number and a nil pointer all mean "not shown",
// and become NULL in the tables.
package forum

import "time"

// A PageType is the part that a page plays in a forum.
type PageType string

// The page types. The entry is the index from which every board is reached.
const (
	EntryPage  PageType = "entry"
	IndexPage  PageType = "index"
	ThreadPage PageType = "thread"
	OtherPage  PageType = "other"
)

// A LinkKind says what a link leads to.
type LinkKind string

// The link kinds. A flip link leads to another page of the same board or thread.
const (
	EntryLink  LinkKind = "entry"
	IndexLink  LinkKind = "index"
	ThreadLink LinkKind = "thread"
	FlipLink   LinkKind = "flip"
	OtherLink  LinkKind = "other"
)

// A Page is everything that one captured page shows.
type Page struct {
	Type PageType
	// BasePath names the forum, among those of its site, that the page is part of.
	BasePath string
	// CanonicalURL is the one name shared by all URLs that show this page.
	CanonicalURL string
	// Number is the page's place in its board or thread, from 1.
	Number int
	// Echo marks a print view or the like, whose posts count only where no
	// thread page shows them.
	Echo bool
	// NeedsJavaScript marks a thread page whose posts are not in its HTML.
	NeedsJavaScript bool
	// Lang is the ISO 639-1 code that the page declares.
	Lang string

	Thread *Thread // the thread that the page is part of
	Board  *Board  // the board that the page is part of, or that holds its thread
	Flip   *Flip   // the page's pagination

	Posts   []Post   // in page order
	Threads []Thread // those that an index page lists
	Boards  []Board  // those that an entry or index page lists
	Links   []Link
}

// A Thread is a thread as one page shows or lists it.
type Thread struct {
	ID           string
	URL          string // of its first page
	BoardID      string
	Title        string
	Author       string
	Replies      *int
	Views        *int
	Pages        int
	LastModified *Date
	// License is the URL of the licence that the page states for its content.
	License string
	// OptOut says that the page is reserved against AI training or mining.
	OptOut bool
}

// A Board is a board as one page shows or lists it.
type Board struct {
	ID           string
	URL          string // of its first page
	ParentID     string
	Name         string
	Threads      *int
	Posts        *int
	LastModified *Date
}

// A Flip is the pagination on one page of a board or thread.
type Flip struct {
	// Multi is true for a row of page numbers, false for a lone "next" link.
	Multi bool
	// Pattern is the shape of the URLs, with W for a word and d for digits.
	Pattern  string
	FirstURL string
	LastURL  string
	// Pages is how many pages there are, or 0 if this page does not tell.
	Pages int
	// HasNext says that a later page exists.
	HasNext bool
}

// A Link is one link on a page.
type Link struct {
	URL      string // absolute, without its fragment
	Anchor   string
	Internal bool
	Kind     LinkKind
}

// A Date is a moment as a page gives it.
type Date struct {
	// Time is in UTC if IsUTC, and otherwise the time as shown, labelled UTC.
	Time  time.Time
	IsUTC bool
	// Precision is second, minute, hour, day, week, month or year.
	Precision string
	// Relative says that Time was counted back from the capture time, so that
	// another capture may give another value.
	Relative bool
}
