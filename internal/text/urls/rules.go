package urls

import (
	"fmt"
	"math/bits"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/threadmill/threadmill/forum"
)

// NumberMark stands for the number in [forum.Paging.Later].
const NumberMark = "{n}"

// Rules are a forum's URL rules, ready for use. They are safe for concurrent use.
type Rules struct {
	forum.URLs
	// Lens may be set before the rules are used.
	Lens                            *Lens
	index, thread, flip, view, list matcher
	// boards is index and list together.
	boards     matcher
	sameThread []*regexp.Regexp
	// entryKey names the entry, and entryEnd is the end of that name.
	entryKey, entryEnd string
}

// Compile checks and prepares rules. An error names the key that is at fault.
func Compile(u forum.URLs) (*Rules, error) {
	r := &Rules{URLs: u, entryKey: documentKey(u.Entry)}
	if !strings.ContainsAny(u.Entry, "%?") {
		r.entryEnd = strings.TrimSuffix(r.entryKey[strings.LastIndexByte(r.entryKey, '/')+1:], "?")
	}
	if u.Entry != "" && Site(u.Entry) == "" {
		return nil, fmt.Errorf("urls.entry: %q is not an absolute URL", u.Entry)
	}
	var err error
	if r.index, err = compile("index_regexes", u.Index); err != nil {
		return nil, err
	}
	if r.thread, err = compile("thread_regexes", u.Thread); err != nil {
		return nil, err
	}
	if r.flip, err = compile("flip_regexes", u.Flip); err != nil {
		return nil, err
	}
	if r.view, err = compile("view_regexes", u.Views); err != nil {
		return nil, err
	}
	if r.list, err = compile("list_regexes", u.Lists); err != nil {
		return nil, err
	}
	r.boards = slices.Concat(r.index, r.list)
	for i, source := range u.SameThread {
		regex, err := regexp.Compile(`^(?:` + source + `)$`)
		if err != nil {
			return nil, fmt.Errorf("urls.same_thread[%d]: %w", i, err)
		} else if regex.NumSubexp() == 0 {
			return nil, fmt.Errorf("urls.same_thread[%d]: put the part that names the thread in parentheses", i)
		}
		r.sameThread = append(r.sameThread, regex)
	}
	for i, p := range u.Paging {
		switch {
		case p.Of != forum.IndexPage && p.Of != forum.ThreadPage:
			return nil, fmt.Errorf(`urls.paging[%d]: "of" is %q, and must be "index" or "thread"`, i, p.Of)
		case strings.Count(p.Later, NumberMark) != 1:
			return nil, fmt.Errorf(`urls.paging[%d]: "later" must hold %s once`, i, NumberMark)
		case p.Step < 1 || p.Second < 0:
			return nil, fmt.Errorf(`urls.paging[%d]: "step" must be 1 or more, and "second" 0 or more`, i)
		}
	}
	return r, nil
}

// Clean removes a URL's fragment and the parameters that the rules drop.
func (r *Rules) Clean(url string) string { return Drop(url, r.DropParams) }

// Link returns the kind of link that a URL is.
func (r *Rules) Link(url string) forum.LinkKind {
	url = r.Clean(url)
	switch {
	case r.IsEntry(url):
		return forum.EntryLink
	case r.flip.match(url):
		// Where a slug may end in a number, only the rest shows which is meant.
		if r.thread.match(url) && !r.isLater(url) {
			return forum.ThreadLink
		}
		return forum.FlipLink
	case r.thread.match(url):
		return forum.ThreadLink
	case r.index.match(url):
		return forum.IndexLink
	}
	return forum.OtherLink
}

func (r *Rules) isLater(url string) bool {
	_, n := r.Rewind(forum.ThreadPage, url)
	return n > 1 && n < maxPlausiblePage
}

// IsEntry reports whether a clean URL is a name of the entry page.
func (r *Rules) IsEntry(url string) bool {
	if r.Entry == "" || strings.Contains(url, "?") != strings.Contains(r.Entry, "?") {
		return false
	}
	// Most links are ruled out by how they end, without allocating.
	mayBeDefault := strings.Contains(url, "/index.") || strings.Contains(url, "efault.")
	if !mayBeDefault && !strings.HasSuffix(strings.TrimSuffix(url, "/"), r.entryEnd) {
		return false
	}
	return documentKey(url) == r.entryKey
}

// Follows reports whether a crawl by the regexes fetches a URL.
func (r *Rules) Follows(url string) bool {
	url = r.Clean(url)
	return r.thread.match(url) || r.flip.match(url) || r.index.match(url)
}

// IsBoard reports whether a clean URL is the first page of a board, followed or not.
func (r *Rules) IsBoard(url string) bool {
	return r.index.match(url) || r.list.match(url) && !r.IsEntry(url)
}

// ThreadName returns the name that urls.same_thread gives a clean URL's thread, or "". The rules may be nil.
func (r *Rules) ThreadName(url string) string {
	if r != nil {
		for _, regex := range r.sameThread {
			if groups := regex.FindStringSubmatch(url); groups != nil {
				return strings.Join(groups[1:], "/")
			}
		}
	}
	return ""
}

// IsView reports whether a clean URL is one of the other URLs that show a thread.
func (r *Rules) IsView(url string) bool { return r.view.match(url) }

// ExtendsEntry reports whether a clean URL is the entry of a forum without
// boards, with only such parameters as its later pages have.
func (r *Rules) ExtendsEntry(url string) bool {
	return len(r.Index) == 0 && r.Entry != "" && Extends(url, r.Entry) && !slices.ContainsFunc(Params(url), func(p Param) bool {
		return !slices.ContainsFunc(r.Flip, func(regex string) bool { return strings.Contains(regex, p.Name+"=") })
	})
}

// IsFirst reports whether a clean URL is the first page of a thread or an index.
func (r *Rules) IsFirst(of forum.PageType, url string) bool {
	if of == forum.ThreadPage {
		return r.thread.match(url)
	}
	return r.IsBoard(url) || r.IsEntry(url)
}

// Rewind returns the first page and the page number of a clean URL that is a
// later page by one of the paging rules. The number is 0 for any other URL,
// and -1 for an offset that lies between two pages.
func (r *Rules) Rewind(of forum.PageType, url string) (first string, page int) {
	for _, p := range r.Paging {
		if p.Of != of {
			continue
		}
		before, after, _ := strings.Cut(p.Later, NumberMark)
		for place := range numberPlaces(url, before, after) {
			first, past := url[:place[0]]+p.First+url[place[1]:], place[2]-p.Second+p.Step
			switch {
			case past < 0 || !r.IsFirst(of, first):
			case past%p.Step != 0:
				return first, -1
			default:
				return first, 1 + past/p.Step
			}
		}
	}
	return "", 0
}

// Forward returns the URL of a later page, or "" if no rule gives one.
func (r *Rules) Forward(of forum.PageType, first string, page int) string {
	for _, p := range r.Paging {
		if p.Of != of {
			continue
		}
		later := strings.Replace(p.Later, NumberMark, strconv.Itoa(p.Second+(page-2)*p.Step), 1)
		for at, origin := len(first)-len(p.First), len(Origin(first)); at > origin; at-- {
			if strings.HasPrefix(first[at:], p.First) && !joined(first, at) && !joined(first, at+len(p.First)) {
				if url := first[:at] + later + first[at+len(p.First):]; r.flip.match(url) {
					return url
				}
			}
		}
	}
	return ""
}

// Identify returns the address of the thread or board that a link with the
// given title leads to. On nil rules it is [Parse].
func (r *Rules) Identify(of forum.PageType, url, title string) Address {
	if r == nil {
		return Parse(url, title)
	}
	if r.IsFirst(of, url) && r.Link(url) != forum.FlipLink {
		return r.Lens.Parse(url, title)
	}
	if first, page := r.Rewind(of, url); page != 0 {
		address := r.Lens.Parse(first, title)
		if address.Page = max(page, 0); page < 0 {
			address.Offset = 1
		}
		return address
	}
	address := r.Lens.Parse(url, title)
	if reduced := r.Reduce(of, address.First); reduced != "" && reduced != address.First {
		plain := r.Lens.Parse(reduced, title)
		address.Kind, address.Base, address.ID, address.First = plain.Kind, plain.Base, plain.ID, plain.First
		address.Jump = address.Jump || of == forum.ThreadPage
	}
	return address
}

// maxReducedParams bounds the subsets of parameters that Reduce tries.
const maxReducedParams = 6

// Reduce returns the first page that a clean URL is, or that it becomes when
// the fewest parameters are left out, or "".
func (r *Rules) Reduce(of forum.PageType, url string) string {
	m := r.boards
	if of == forum.ThreadPage {
		m = r.thread
	}
	if m.match(url) {
		return url
	}
	if !strings.Contains(url, "?") {
		return ""
	}
	u := split(url)
	all := u.params
	if len(all) > maxReducedParams {
		return ""
	}
	for kept := len(all) - 1; kept >= 0; kept-- {
		for set := range uint(1) << len(all) {
			if bits.OnesCount(set) != kept {
				continue
			}
			u.params = make([]Param, 0, kept)
			for i, p := range all {
				if set&(1<<i) != 0 {
					u.params = append(u.params, p)
				}
			}
			if reduced := u.String(); m.match(reduced) {
				return reduced
			}
		}
	}
	return ""
}

// A matcher tests URLs against regexes. A page has hundreds of links and few of
// them match, so each regex runs only on URLs that hold all its literal text.
type matcher []filtered

type filtered struct {
	literals []string
	// regex is for the whole URL or, if site is set, for what follows the site.
	regex *regexp.Regexp
	site  string
}

// schemePrefix starts every learned regex.
const schemePrefix = `https?://(?:www\.)?`

func compile(key string, regexes []string) (matcher, error) {
	var m matcher
	for i, source := range regexes {
		parsed, err := syntax.Parse(source, syntax.Perl)
		if err != nil {
			return nil, fmt.Errorf("urls.%s[%d]: %w", key, i, err)
		}
		var f filtered
		f.site, source = cutSite(source)
		if f.regex, err = regexp.Compile(`^(?:` + source + `)$`); err != nil {
			return nil, fmt.Errorf("urls.%s[%d]: %w", key, i, err)
		}
		if parsed.Op == syntax.OpConcat {
			for _, part := range slices.Backward(parsed.Sub) {
				if part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && len(part.Rune) > len("http") {
					f.literals = append(f.literals, string(part.Rune))
				}
			}
		}
		m = append(m, f)
	}
	return m, nil
}

// cutSite splits a regex in the learned form into its site, and a regex for
// what follows, which matches far quicker. It leaves any other regex whole.
func cutSite(source string) (site, rest string) {
	after, isLearned := strings.CutPrefix(source, schemePrefix)
	host, target, ok := strings.Cut(after, "/")
	if site = strings.ReplaceAll(host, `\.`, "."); !isLearned || !ok || site == "" || regexp.QuoteMeta(site) != host {
		return "", source
	}
	// The slash must not be optional, nor the site belong to one alternative only.
	if parsed, err := syntax.Parse("\x00"+target, syntax.Perl); err != nil || !startsWithLiteral(parsed) {
		return "", source
	}
	return site, "/" + target
}

func startsWithLiteral(r *syntax.Regexp) bool {
	return r.Op == syntax.OpLiteral || r.Op == syntax.OpConcat && r.Sub[0].Op == syntax.OpLiteral
}

func (m matcher) match(url string) bool {
	return slices.ContainsFunc(m, func(f filtered) bool { return f.match(url) })
}

func (f filtered) match(url string) bool {
	for _, literal := range f.literals {
		if !strings.Contains(url, literal) {
			return false
		}
	}
	if f.site == "" {
		return f.regex.MatchString(url)
	}
	rest, ok := strings.CutPrefix(url, "http://")
	if !ok {
		if rest, ok = strings.CutPrefix(url, "https://"); !ok {
			return false
		}
	}
	target, ok := strings.CutPrefix(rest, f.site)
	if !ok {
		target, ok = strings.CutPrefix(strings.TrimPrefix(rest, "www."), f.site)
	}
	return ok && f.regex.MatchString(target)
}
