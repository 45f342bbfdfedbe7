package pseudonym

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/text/urls"
)

func mapped[T any](items []T, change func(T) T) (changed []T) {
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}

// A siteFilter cleans the rows of one site.
type siteFilter struct {
	*Key
	site   string
	models []forum.Model
	// forumURLs gives the regexes of the site's boards and threads.
	forumURLs func() []*regexp.Regexp
	// wrapperWords holds the words of the site's wrappers, and wrapperHasName
	// says that those of a user's name are among them.
	wrapperWords   string
	wrapperHasName bool
}

// Filter returns a function that takes the rows of one site, each a pointer to
// a struct of the table package, and passes clean copies on to emit. It calls
// dropped with the table's name for each row that it holds back. The rows of
// the sites table must come after the posts and threads.
func (k *Key) Filter(site string, models []forum.Model, emit func(row any) error, dropped func(table string)) func(row any) error {
	f := &siteFilter{Key: k, site: site, models: models, wrapperWords: wrapperWords(models)}
	f.forumURLs = sync.OnceValue(func() []*regexp.Regexp { return forumRegexes(models) })
	return func(row any) error {
		switch row := row.(type) {
		case *table.Post:
			return emit(f.post(*row))
		case *table.Thread:
			return emit(f.thread(*row))
		case *table.Board:
			return emit(f.board(*row))
		case *table.Flip:
			return emit(f.flip(*row))
		case *table.Page:
			// Nothing tells a profile from the other pages that are no part of the forum.
			if row.PageType == string(forum.OtherPage) {
				dropped("pages")
				return nil
			}
			return emit(f.page(*row))
		case *table.Link:
			if row.Kind == string(forum.OtherLink) {
				dropped("links")
				return nil
			}
			return emit(f.link(*row))
		case *table.Site:
			clean, err := f.forum(*row)
			if err != nil {
				return err
			}
			return emit(clean)
		case *table.Error:
			return emit(CleanError(*row))
		case *table.Metric:
			return emit(row)
		}
		return fmt.Errorf("no rule says how to pseudonymize a %T", row)
	}
}

func (f *siteFilter) name(name string) string {
	f.wrapperHasName = f.wrapperHasName || mentions(f.wrapperWords, name)
	return f.Name(f.site, name)
}

func (f *siteFilter) post(p table.Post) *table.Post {
	for _, shown := range []*string{&p.PostedAtText, &p.NativePostID} {
		if mentions(spacedWords(*shown), p.Author) {
			*shown = ""
		}
	}
	p.PageURL, p.Permalink = f.url(p.PageURL), f.url(p.Permalink)
	if rest, ok := strings.CutPrefix(p.Permalink, p.PageURL); ok && mentions(spacedWords(unescaped(rest)), p.Author) {
		p.Permalink = ""
	}
	p.Links = slices.DeleteFunc(slices.Clone(p.Links), func(link string) bool { return f.mayPointToUser(link, p.Author) })
	p.Markdown = f.markdown(&p)
	p.PostID, p.ReplyTo, p.Author = f.id(p.PostID), f.id(p.ReplyTo), f.name(p.Author)
	p.Quotes = mapped(p.Quotes, func(q table.Quote) table.Quote {
		return table.Quote{Author: f.name(q.Author), Text: q.Text, PostID: f.id(q.PostID)}
	})
	p.AuthorURL, p.AuthorJoined, p.AuthorPostCount, p.AvatarURL, p.Signature, p.HTML = "", nil, nil, "", "", ""
	return &p
}

func (f *siteFilter) mayPointToUser(link string, names ...string) bool {
	linkWords := spacedWords(unescaped(link))
	return f.mayBeProfile(link) || slices.ContainsFunc(names, func(name string) bool { return mentions(linkWords, name) })
}

// mayBeProfile judges a link in a post. One that stays on the site, as a
// mention does, must lead to a board or a thread.
func (f *siteFilter) mayBeProfile(link string) bool {
	if f.url(link) != link {
		return true
	}
	if site := urls.Site(link); site != f.site {
		return site == "" // such as mailto:
	}
	link, _, _ = strings.Cut(link, "#")
	for _, model := range f.models {
		link = urls.Drop(link, model.URLs.DropParams)
	}
	return !slices.ContainsFunc(f.forumURLs(), func(re *regexp.Regexp) bool { return re.MatchString(link) })
}

func forumRegexes(models []forum.Model) (compiled []*regexp.Regexp) {
	for _, model := range models {
		for _, source := range slices.Concat(model.URLs.Index, model.URLs.Thread, model.URLs.Flip) {
			if re, err := regexp.Compile("^(?:" + source + ")$"); err == nil { // else it vouches for no link
				compiled = append(compiled, re)
			}
		}
	}
	return compiled
}

func (f *siteFilter) thread(t table.Thread) *table.Thread {
	t.Author, t.URL, t.Aliases = f.name(t.Author), f.url(t.URL), mapped(t.Aliases, f.id)
	slices.Sort(t.Aliases)
	t.License = f.url(t.License)
	return &t
}

func (f *siteFilter) board(b table.Board) *table.Board {
	b.URL = f.url(b.URL)
	return &b
}

func (f *siteFilter) flip(row table.Flip) *table.Flip {
	row.URL, row.FirstURL, row.LastURL = f.url(row.URL), f.url(row.FirstURL), f.url(row.LastURL)
	return &row
}

func (f *siteFilter) page(p table.Page) *table.Page {
	p.URL, p.CanonicalURL, p.DuplicateOf = f.url(p.URL), f.url(p.CanonicalURL), f.url(p.DuplicateOf)
	return &p
}

// link keeps only a page number as an anchor: a link to a thread may read "last post by ann".
func (f *siteFilter) link(l table.Link) *table.Link {
	l.PageURL, l.URL = f.url(l.PageURL), f.url(l.URL)
	if l.Kind != string(forum.FlipLink) || strings.ContainsFunc(l.Anchor, unicode.IsLetter) {
		l.Anchor = ""
	}
	return &l
}

// forum cleans the warnings, and drops the wrappers if one has learned a class or id that is a user's name.
func (f *siteFilter) forum(s table.Site) (*table.Site, error) {
	s.Warnings = mapped(s.Warnings, func(warning string) string {
		return quotedOrURL().ReplaceAllStringFunc(warning, func(found string) string {
			if found[0] == '"' {
				return "…"
			}
			return f.url(found)
		})
	})
	if !f.wrapperHasName && !strings.Contains(s.Model, `"view_regexes"`) {
		return &s, nil
	}
	var model forum.Model
	if err := json.Unmarshal([]byte(s.Model), &model); err != nil {
		return nil, err
	}
	if model.URLs.Views = nil; f.wrapperHasName { // a view may be one user's page
		model.Templates = []forum.Template{}
	}
	text, err := json.MarshalIndent(model, "", "  ")
	s.Model = string(text)
	return &s, err
}

// wrapperWords gives the words in the templates' values, whatever their fields are.
func wrapperWords(models []forum.Model) string {
	var all []forum.Template
	for _, model := range models {
		all = append(all, model.Templates...)
	}
	text, _ := json.Marshal(all) // plain data
	return spacedWords(jsonKeys().ReplaceAllString(string(text), ""))
}

var jsonKeys = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"name":"\w+"|"\w+":`) })

// spacedWords returns the words of a text in lower case, with a space on each side of each.
func spacedWords(text string) string {
	fields := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(fields, " ") + " "
}

func mentions(textWords, name string) bool {
	name = spacedWords(name)
	return strings.TrimSpace(name) != "" && strings.Contains(textWords, name)
}

var quotedOrURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\w+://\S*[^\s:]`) })

// CleanError returns a row of the errors table without the page's URL, which
// may be a profile's, and without the pieces of the input that its message
// quotes. The file and the offset still find the record.
func CleanError(e table.Error) *table.Error {
	if e.URL != "" {
		e.Message = strings.ReplaceAll(e.Message, e.URL, "…")
	}
	e.URL = ""
	e.Message = quotedOrURL().ReplaceAllStringFunc(e.Message, func(found string) string {
		if found == e.WARCFile {
			return found
		}
		return "…"
	})
	return &e
}
