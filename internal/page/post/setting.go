package post

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/tree"
)

// A setting is what a page says of itself, apart from its records.
type setting struct {
	forumHost  bool // the host name has a word for a forum
	forumPath  bool // the path has one
	threadPath bool // the path has a word for a thread
	forumLinks bool // several links on the site have such words
	// discussion and publication say that schema.org or Open Graph markup calls the
	// page a discussion, or an article, a product or the like.
	discussion, publication bool
}

var (
	// A part of an address names a forum if it holds one of forumStems, or is one of forumWords.
	forumStems = []string{"forum", "foorum", "phpbb", "vbulletin", "xenforo", "messageboard", "форум", "%d1%84%d0%be%d1%80%d1%83%d0%bc"}
	forumWords = []string{"foro", "foros", "board", "boards", "community", "communities", "comunidad", "comunidade", "communaute", "discuss", "discussion",
		"discussions", "discourse", "bbs", "talk", "answers", "ask", "diskuse", "diskussion", "dyskusje", "smf", "ubb", "vb", "bb", "mybb", "foren"}
	threadWords = []string{"thread", "topic", "showpost", "showflat", "discussion", "question", "thema", "tema", "temat", "sujet", "konu", "hilo", "frage", "comments", "t", "d"}
)

func settingOf(p *tree.Page) setting {
	var s setting
	host, path := splitURL(strings.ToLower(p.URL))
	s.forumHost, s.forumPath, s.threadPath = namesForum(host), namesForum(path), isThreadPath(path)
	links := 0
	for n := range tree.Node(p.Len()) {
		switch p.Tag(n) {
		case atom.A:
			if href := p.Attr(n, "href"); strings.Contains(href, "forum") || strings.Contains(href, "board") || strings.Contains(href, "thread") {
				links++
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

func splitURL(url string) (host, path string) {
	_, rest, _ := strings.Cut(url, "//")
	host, path, _ = strings.Cut(rest, "/")
	return host, "/" + path
}

// namesForum passes over the parts with many hyphens, which are titles and may hold any word.
func namesForum(address string) bool {
	for part := range strings.FieldsFuncSeq(address, func(r rune) bool { return strings.ContainsRune("/.?&=;", r) }) {
		if strings.Count(part, "-") > 2 {
			continue
		}
		for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return r == '-' || r == '_' }) {
			if slices.Contains(forumWords, strings.TrimRight(word, "0123456789")) ||
				slices.ContainsFunc(forumStems, func(stem string) bool { return strings.Contains(word, stem) }) {
				return true
			}
		}
	}
	return false
}

// isThreadPath reports a path with a word for a thread and, after it, something that names one.
func isThreadPath(path string) bool {
	parts := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune("/.?&=;,", r) })
	for i, part := range parts {
		name, rest, _ := strings.Cut(strings.ReplaceAll(part, "_", "-"), "-")
		word := strings.TrimRight(name, "0123456789")
		numbered := word != name || strings.ContainsAny(rest[:min(len(rest), 2)], "0123456789")
		word = strings.TrimPrefix(strings.TrimPrefix(word, "view"), "show")
		for _, known := range threadWords {
			if (word == known || len(known) > 1 && word == known+"s") && (numbered || rest == "" && i+1 < len(parts)) {
				return true
			}
		}
	}
	return false
}

// isForum reports whether the page's address or markup alone places it in a forum.
func (s setting) isForum() bool {
	return s.discussion || s.threadPath && s.forumLinks || s.forumHost || s.forumPath
}

func (s setting) hasForumSign() bool { return s.isForum() || s.threadPath || s.forumLinks }

// isThread reports whether they also say that it is a thread.
func (s setting) isThread() bool { return s.discussion || s.threadPath && s.isForum() }

// maxShellText is the most text, in bytes, that a page has before its scripts fill it.
const maxShellText = 1000

// needsJavaScript reports a thread's address that gives little but scripts.
func needsJavaScript(p *tree.Page, set setting) bool {
	if !set.isThread() || len(p.Text(tree.Root)) > maxShellText {
		return false
	}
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
	return scripts > 0 && (links <= maxShellLinks || set.discussion)
}
