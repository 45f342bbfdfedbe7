package post

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/internal/text/words"
	"github.com/threadmill/threadmill/tree"
)

// A setting is what a page says of itself, apart from its records.
type setting struct {
	forumHost   bool // the host name has a word for a forum
	forumPath   bool // the path has one
	threadPath  bool // the path has a word for a thread
	forumCrumbs int  // links with such a word in a box that is called a breadcrumb
	forumLinks  bool // several links on the site have such words
	// discussion and publication say that schema.org or Open Graph markup calls the
	// page a discussion, or an article, a product or the like.
	discussion, publication bool
	articlePath             bool // the address has a word for a blog or for news, or a year and a month
	// blogMarks says that Open Graph calls the page an article, as it does many threads, or that it has a blog's comment form.
	blogMarks bool
}

func settingOf(p *tree.Page) setting {
	var s setting
	host, path := urls.Split(p.URL)
	s.forumHost, s.forumPath, s.threadPath = urls.MentionsForum(host), urls.MentionsForum(path), urls.MentionsThread(path)
	s.articlePath = urls.MentionsArticle(host, path)
	links := 0
	for n := range tree.Node(p.Len()) {
		switch p.Tag(n) {
		case atom.Meta:
			s.blogMarks = s.blogMarks || p.Attr(n, "content") == "article" && p.Attr(n, "property") == "og:type"
		case atom.Form:
			s.blogMarks = s.blogMarks || blogForms.Has(p.Attr(n, "id")) || blogForms.Has(p.Attr(p.Parent(n), "id"))
		case atom.A:
			if urls.HintsAtForum(p.Attr(n, "href")) {
				if links++; links <= maxCrumbSearch && strings.Contains(p.Attr(n, "href"), "forum") && isCrumb(p.Tree, n) {
					s.forumCrumbs++
				}
			}
		case atom.Script:
			if p.Attr(n, "type") == "application/ld+json" && p.FirstChild(n) != tree.None {
				s.noteTypes(p.Data(n + 1))
			}
		case atom.Div, atom.Article, atom.Html, atom.Body, atom.Main, atom.Section, atom.Li:
			if kind := p.Attr(n, "itemtype"); kind != "" {
				s.noteTypes(`"` + kind[strings.LastIndexByte(kind, '/')+1:] + `"`)
			}
		}
	}
	const several = 5
	s.forumLinks = links >= several
	return s
}

// maxCrumbSearch is how many links to a forum are looked at. With more, the crumbs add little.
const maxCrumbSearch = 20

var crumbNames = words.PartsOf("part.breadcrumb")

func isCrumb(t *tree.Tree, link tree.Node) bool {
	const reach = 4
	for up := 0; up < reach && link > tree.Root; up, link = up+1, t.Parent(link) {
		if crumbNames.In(t.Attr(link, "class")) {
			return true
		}
	}
	return false
}

func (s *setting) noteTypes(text string) {
	names := func(types ...string) bool {
		for _, name := range types {
			if strings.Contains(text, name+`"`) {
				return true
			}
		}
		return false
	}
	s.discussion = s.discussion || names("DiscussionForumPosting", "QAPage")
	s.publication = s.publication || names(`"Article`, "NewsArticle", "BlogPosting", `"Product`, `"Recipe`, `"Review`)
}

// isForum reports whether the page's address or markup alone places it in a forum.
func (s setting) isForum() bool {
	return s.discussion || s.threadPath && s.forumLinks || s.forumHost || s.forumPath
}

var blogForms = words.SetOf("class.blog-form")

// isArticle reports whether the page's address or markup places it in a blog or a magazine, which may be part of a community's site.
func (s setting) isArticle() bool {
	return !s.discussion && !s.threadPath && !s.forumPath && (s.articlePath || s.publication && !s.forumHost || s.blogMarks && !s.hasForumSign())
}

func (s setting) hasForumSign() bool {
	return s.isForum() || s.threadPath || s.forumLinks || s.forumCrumbs > 0
}

// isThread reports whether they also say that it is a thread.
func (s setting) isThread() bool { return s.discussion || s.threadPath && s.isForum() }

// maxShellText is the most text, in bytes, that a page has before its scripts fill it.
const maxShellText = 1000

// needsJavaScript reports a thread's address that gives little but scripts.
func needsJavaScript(p *tree.Page, set setting) bool {
	return set.isThread() && isShell(p, set.discussion)
}

// IsShell reports a page that has little but scripts.
func IsShell(p *tree.Page) bool { return isShell(p, false) }

func isShell(p *tree.Page, markedAsThread bool) bool {
	// An error page has little text as well, but keeps the site's links.
	const maxShellLinks = 10
	scripts, links := 0, 0
	for n := range tree.Node(p.Len()) {
		switch p.Tag(n) {
		case atom.Script:
			scripts++
		case atom.A:
			links++
		}
	}
	return scripts > 0 && (links <= maxShellLinks || markedAsThread) && len(p.Text(tree.Root)) <= maxShellText
}

// HasThreadAddress reports whether a page's address says that it is a forum's thread.
func HasThreadAddress(p *tree.Page) bool {
	host, path := urls.Split(p.URL)
	a := urls.Parse(p.URL, "")
	return a.Kind == urls.Thread && urls.HasNumber(a.ID) && (urls.MentionsForum(host) || urls.MentionsForum(path) || strings.Contains(path, ".php"))
}
