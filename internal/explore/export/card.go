package export

import (
	"bytes"
	"cmp"
	_ "embed"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/dustin/go-humanize"

	"github.com/threadmill/threadmill/internal/output/table"
)

// cardMark tells a card that may be replaced from a README of the user's.
const cardMark = "<!-- Written by threadmill export, which replaces this file for as long as it has this line. -->"

// maxListed is the most rows in one of the card's lists.
const maxListed = 100

//go:embed card.tmpl
var cardTemplate string

// A card describes a data set. It names no folder of the machine that made it.
type card struct {
	*Selection
	Manifest                   *table.Manifest
	Command                    string
	Posts, Documents, Answers  int64
	Sites, Languages, Licenses tally
}

// A tally counts threads and posts by a name, which is "" for none.
type tally map[string]share

type share struct {
	Name           string
	Threads, Posts int64
}

func newCard(s *Selection, command string) *card {
	return &card{Selection: s, Manifest: s.manifest, Command: command, Sites: tally{}, Languages: tally{}, Licenses: tally{}}
}

func (c *card) count(d document) {
	c.Sites.add(d.Site, d.Posts)
	c.Languages.add(d.Lang, d.Posts)
	c.Licenses.add(d.License, d.Posts)
}

func (t tally) add(name string, posts int64) {
	t[name] = share{name, t[name].Threads + 1, t[name].Posts + posts}
}

// Largest lists the names with the most posts, and sums up the rest in a last row.
func (t tally) Largest() []share {
	shares := slices.SortedFunc(maps.Values(t), func(a, b share) int {
		return cmp.Or(cmp.Compare(b.Posts, a.Posts), cmp.Compare(a.Name, b.Name))
	})
	if len(shares) <= maxListed {
		return shares
	}
	rest := share{Name: humanize.Comma(int64(len(shares)-maxListed)) + " more"}
	for _, s := range shares[maxListed:] {
		rest.Threads, rest.Posts = rest.Threads+s.Threads, rest.Posts+s.Posts
	}
	return append(shares[:maxListed], rest)
}

// Inputs names what the run read, without folders or the query of a signed URL.
func (c *card) Inputs() (names []string) {
	for _, argument := range c.Manifest.Arguments {
		name, _, _ := strings.Cut(argument, "?")
		name = path.Base(filepath.ToSlash(name))
		names = append(names, name[strings.LastIndexByte(name, '@')+1:])
	}
	if len(names) > maxListed {
		names = append(names[:maxListed], humanize.Comma(int64(len(names)-maxListed))+" more")
	}
	return names
}

func (c *card) render() ([]byte, error) {
	t, err := template.New("").Funcs(template.FuncMap{
		"comma": humanize.Comma, "quote": strconv.Quote,
		"mark": func() string { return cardMark }, "parts": func() string { return partPattern },
		"literal": func(text string) string { return strings.ReplaceAll(markdownLiteral(text), "|", `\|`) },
	}).Parse(cardTemplate)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = t.Execute(&text, c)
	return text.Bytes(), err
}
