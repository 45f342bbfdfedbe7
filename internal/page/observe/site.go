// Package observe says what one page shows, given the models of its site: it
// weighs their URL rules against what packages post and navigation find on the
// page. It does no I/O and starts no goroutines.
package observe

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/mail"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A Site reads the pages of one site. It is safe for concurrent use.
type Site struct{ forums []*Forum }

// New prepares the models of one site. With none, each page is read by itself.
func New(models []forum.Model) (*Site, error) {
	s := &Site{}
	for _, model := range models {
		if model.Version > forum.ModelVersion {
			return nil, checkVersion(model.Version)
		}
		if model.BasePath != "" && model.BasePath[0] != '/' {
			return nil, fmt.Errorf("base_path: %q must begin with a slash", model.BasePath)
		}
		if !slices.Contains([]string{"", "forum", "qa", "mail", "imageboard"}, model.Kind) {
			return nil, fmt.Errorf("kind: %q is none of forum, qa, mail and imageboard", model.Kind)
		}
		f, err := Compile(model)
		if err != nil {
			return nil, err
		}
		s.forums = append(s.forums, f)
	}
	return s, nil
}

// Remember makes the site use a memo. It must come before any page is read.
func (s *Site) Remember(memo *post.Memo) {
	for _, f := range s.forums {
		f.memo = memo
	}
}

// forumOf returns the forum with the longest base path that holds a URL. Pages
// under none go to the first.
func (s *Site) forumOf(url string) *Forum {
	if len(s.forums) == 0 {
		return &Forum{}
	}
	_, target := urls.Split(url)
	best, longest := s.forums[0], -1
	for _, f := range s.forums {
		if !strings.HasPrefix(target+"/", f.BasePath) {
			continue
		}
		if len(f.BasePath) > longest || len(f.BasePath) == longest && f.Rules.Link(url) != forum.OtherLink {
			best, longest = f, len(f.BasePath)
		}
	}
	return best
}

// Page returns everything that p shows, as far as that page alone can tell.
func (s *Site) Page(p *tree.Page) forum.Page {
	page, _ := s.Explain(p)
	return page
}

// Explain is Page, and also says why the page has its type.
func (s *Site) Explain(p *tree.Page) (page forum.Page, reason string) {
	seen, reason := s.observe(p, nil)
	return seen.Alone(), reason
}

// Observe returns everything that p shows, and leaves the last word on its
// thread to package resolve.
// known, if not nil, is what the site's templates find on p.
func (s *Site) Observe(p *tree.Page, known *post.Result) Observation {
	seen, _ := s.observe(p, known)
	return seen
}

func (s *Site) observe(p *tree.Page, known *post.Result) (seen Observation, reason string) {
	f := s.forumOf(p.URL)
	r := reader{Verdict: f.judge(p, known), forum: f, site: urls.Site(p.URL)}
	r.out.Page = forum.Page{Type: r.Type, BasePath: f.BasePath, CanonicalURL: r.Page.Self(), Lang: p.Lang()}
	switch {
	case r.Type == forum.OtherPage:
	case r.Mail != nil:
		r.readMail()
	case f.Kind == mail.Kind:
		r.readMailIndex()
	case r.Type == forum.ThreadPage:
		r.readThread()
	default:
		r.readIndex()
	}
	if r.out.BasePath == "" {
		r.out.BasePath = "/"
	}
	r.readLinks()
	return r.out, r.Reason
}

// Locate returns the id of the thread or the board that a URL is a page of, as
// far as the URL and the regexes tell. The title is the link's text, if known.
func (s *Site) Locate(url, title string) (threadID, boardID string) {
	f := s.forumOf(url)
	rules := f.Rules
	if rules == nil {
		return "", ""
	}
	if url = rules.Clean(url); f.Kind == mail.Kind {
		return f.locateMail(url)
	}
	for _, of := range []forum.PageType{forum.ThreadPage, forum.IndexPage} {
		a := rules.Identify(of, url, title)
		switch {
		case !rules.IsFirst(of, a.First) || rules.IsEntry(a.First):
		case of == forum.ThreadPage:
			return id(of, urls.Site(url), a), ""
		default:
			return "", id(of, urls.Site(url), a)
		}
	}
	return "", ""
}

// idBytes makes a collision unlikely among all the threads on the web.
const idBytes = 12

// id returns the id of a thread or board. Stored tables are joined on it, so
// what is hashed must not change.
func id(of forum.PageType, site string, a urls.Address) string {
	sum := sha256.Sum256([]byte(string(of) + "\x00" + site + "\x00" + a.Key()))
	return hex.EncodeToString(sum[:idBytes])
}
