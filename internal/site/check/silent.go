package check

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/post"
	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// A Symptom is what the pages with a thread's address show in place of posts.
// The zero value says that there are no such pages.
type Symptom struct {
	example             string
	loginWall, scripted bool
}

// SymptomOf looks at a site's sample, which is in the order of its URLs. The
// models learned from it know the addresses of threads from the indexes that list them.
func SymptomOf(pages []*tree.Page, models ...forum.Model) (s Symptom) {
	silent := slices.DeleteFunc(slices.Clone(models), func(m forum.Model) bool { return len(m.Templates) > 0 })
	if len(models) > 0 && len(silent) == 0 {
		return s // every forum has posts
	}
	var known []*urls.Rules
	for _, model := range silent {
		if len(model.URLs.Index) == 0 {
			continue
		}
		if rules, err := urls.Compile(model.URLs); err == nil {
			known = append(known, rules)
		}
	}
	threads, walls, shells := 0, 0, 0
	for _, p := range pages {
		isListed := func(r *urls.Rules) bool { return r.Link(p.URL) == forum.ThreadLink || r.IsView(p.URL) }
		if !post.HasThreadAddress(p) && !slices.ContainsFunc(known, isListed) {
			continue
		}
		if threads++; s.example == "" {
			s.example = strings.Clone(p.URL)
		}
		if isLoginWall(p) {
			walls++
		} else if post.IsShell(p) {
			shells++
		}
	}
	s.loginWall, s.scripted = 2*walls > threads, 2*shells > threads
	return s
}

// LooksLikeForum reports whether the site has pages that should have given posts.
func (s Symptom) LooksLikeForum() bool { return s.example != "" }

// isLoginWall reports a page that asks for a password and says little else.
func isLoginWall(p *tree.Page) bool {
	const maxTextBytes = 3000
	for n := range tree.Node(p.Len()) {
		if p.Tag(n) == atom.Input && strings.EqualFold(p.Attr(n, "type"), "password") {
			return len(p.Text(tree.Root)) <= maxTextBytes
		}
	}
	return false
}

// Warning says why a site that looks like a forum gave no posts.
func (s Symptom) Warning() string {
	if s.loginWall {
		return "no posts: threads are behind a login wall, such as " + s.example + " (capture the site while logged in)"
	}
	if s.scripted {
		return "no posts: only JavaScript shows them, such as on " + s.example + " (capture the site with a browser, or the pages that it serves to search engines)"
	}
	return warning("no posts: no layout of posts was found on pages with a thread's URL", s.example, "write one in templates")
}

// SetSymptom tells the tally what the site's sample showed.
func (t *Tally) SetSymptom(s Symptom) { t.symptom = s }

func (t *Tally) whyNoPosts() string {
	switch {
	case t.scripted.failed > 0:
		return Symptom{example: t.scripted.example, scripted: true}.Warning()
	case t.symptom.LooksLikeForum():
		return t.symptom.Warning()
	case t.counters[empty].failed > 0:
		return Symptom{example: t.counters[empty].example, loginWall: t.symptom.loginWall}.Warning()
	case t.indexes.failed > 0:
		return "no posts: only indexes were captured, such as " + t.indexes.example + " (`threadmill crawl URL` fetches their threads)"
	}
	return warning("no posts: the model fits none of the site's pages", "http://"+t.model.Site+t.model.BasePath, "correct urls and templates")
}
