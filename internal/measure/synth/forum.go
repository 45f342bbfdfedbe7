// Package synth makes synthetic forums, and the truth about them, from a seed.
//
// Every title, post and name is a pure function of the seed and a number, so a
// page is rendered when it is asked for and nothing is kept but the order of
// each board's threads. A forum is a choice of layout (layouts/), URL scheme
// (schemes.go) and language (words/). It serves tests, benchmarks and the demo;
// no claim about accuracy on real sites follows from it.
//
// The package imports only archive, forum and internal/measure/truth.
package synth

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The values that Options accepts.
var (
	Layouts   = []string{"table", "divs", "nested", "opening", "opaque"}
	Schemes   = []string{"query", "offset", "slug", "semicolon", "comma", "dash", "dot"}
	Languages = []string{"en", "de", "fr", "ru", "ja", "zh"}
	// Pagers are a row of page numbers, lone links to the next and previous
	// page, and a <select> of pages.
	Pagers = []string{"numbers", "next", "select"}
	// LinkStyles are the ways in which a board links to its threads.
	LinkStyles = []string{"href", "onclick", "data-href"}

	// HardSchemes give each post a URL that looks like a thread's. The seed never picks one.
	HardSchemes = []string{"message", "post", "position"}
	// SignatureStyles are signatures without markup of their own: the last lines
	// of the text, alone or under a typed rule. The seed never picks one.
	SignatureStyles = []string{"bare", "ruled"}
)

// Options describes a forum. What is left empty is chosen by the seed.
type Options struct {
	Seed uint64
	// Threads is the number of threads; 40 by default.
	Threads int
	// Posts is the length of every thread. By default most threads are short,
	// and a few fill several pages.
	Posts int
	// Origin is the scheme and host, such as a test server's URL.
	Origin                                 string
	Layout, Scheme, Lang, Pager, LinkStyle string
	// Signatures is one of SignatureStyles, or empty for the layout's own markup.
	Signatures string
	// Directory is where the forum stands, such as /d/, in place of the scheme's own.
	Directory string
	// Renamed replaces the words of every URL by meaningless ones. Slugs made
	// from titles, file extensions and Directory stay.
	Renamed bool
	// Lean leaves all but the entry, index and thread pages out of Pages.
	Lean bool
	// Later gives the same forum two weeks on, when every ninth thread has new
	// replies and there are three new threads.
	Later bool
}

// Check reports an option that New would not accept.
func (o Options) Check() error {
	if o.Threads < 0 || o.Posts < 0 {
		return fmt.Errorf("the numbers of threads and posts cannot be negative")
	}
	if _, err := cleanDirectory(o.Directory); err != nil {
		return err
	}
	for _, c := range o.accepted() {
		if *c.value != "" && !slices.Contains(c.among, *c.value) {
			return fmt.Errorf("there is no %s %q; choose from %s", c.name, *c.value, strings.Join(c.among, ", "))
		}
	}
	return nil
}

type choice struct {
	name  string
	value *string
	among []string
	// plainOdds are extra chances for the first value, which most real forums use.
	plainOdds int
}

// accepted lists every value of each option, also those that the seed never picks.
func (o *Options) accepted() []choice {
	return append(o.choices(slices.Concat(Schemes, HardSchemes)), choice{"signature style", &o.Signatures, SignatureStyles, 0})
}

func (o *Options) choices(schemes []string) []choice {
	return []choice{
		{"layout", &o.Layout, Layouts, 0},
		{"URL scheme", &o.Scheme, schemes, 0},
		{"language", &o.Lang, Languages, 0},
		{"pager", &o.Pager, Pagers, 2},
		{"link style", &o.LinkStyle, LinkStyles, 5},
	}
}

// A Forum is a whole site. It is safe for concurrent use.
type Forum struct {
	// Options has every choice filled in. It must not be changed.
	Options

	scheme         *scheme
	templates      [kinds]string // the scheme's, from the slash after the host
	words          *language
	name           string
	dateLayout     string
	postsPerPage   int
	threadsPerPage int
	users          int
	boards         []board
	// closed makes a site of the articles and the shop alone.
	closed bool
	// host lists the forums that share the host, if there are several.
	host []*Forum
}

// New returns the forum that the options describe. It panics if they fail Check.
func New(o Options) *Forum {
	if err := o.Check(); err != nil {
		panic("synth: " + err.Error())
	}
	r := newRandom(o.Seed, ofForum, 0)
	for _, c := range o.choices(Schemes) {
		*c.value = cmp.Or(*c.value, c.among[max(0, r.below(len(c.among)+c.plainOdds)-c.plainOdds)])
	}
	o.Threads = cmp.Or(o.Threads, 40)
	name := brand(&r)
	o.Origin = cmp.Or(o.Origin, fmt.Sprintf("https://%s%d.example", strings.ToLower(name), uint32(o.Seed)))
	f := &Forum{Options: o, words: languages()[o.Lang], name: name}
	f.dateLayout = f.words.expand("date", &r)
	f.postsPerPage = pick(&r, []int{8, 10, 12})
	if f.adoptScheme(); !f.scheme.has(threadPage) {
		f.postsPerPage = f.idsPerThread()
	}
	f.threadsPerPage = pick(&r, []int{10, 12, 15})
	f.users = min(12+o.Threads/4, maxUsers)
	f.fillBoards()
	return f
}

// firstCapture is when a forum is captured, unless it is Later.
var firstCapture = time.Date(2024, time.May, 20, 9, 0, 0, 0, time.UTC)

// CapturedAt is the moment at which the pages show the forum.
func (f *Forum) CapturedAt() time.Time {
	if f.Later {
		return firstCapture.Add(14 * day)
	}
	return firstCapture
}

// EntryURL is the address of the list of boards.
func (f *Forum) EntryURL() string { return f.Origin + f.path(route{kind: entry}) }

// Users lists the names of the members and guests. None of them occurs in the
// text of a post, a title or a signature.
func (f *Forum) Users() []string {
	names := make([]string, f.users+guests)
	for i := range names {
		names[i] = f.user(i + 1).name
	}
	return names
}
