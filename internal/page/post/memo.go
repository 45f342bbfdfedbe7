package post

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html/atom"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/post/prose"
	"github.com/threadmill/threadmill/internal/page/wrapper"
	"github.com/threadmill/threadmill/tree"
)

// A Memo spares the work of reading the same posts again. In a crawl of a forum
// most thread pages are copies under a permalink, which differ only around their posts.
//
// It must never change a result, since what it holds depends on the order of
// work. So its key has all that outlines, bodies and votes are read from, and
// what depends on a page's URL or capture time is worked out for each page.
// It is safe for concurrent use.
type Memo struct {
	mu sync.Mutex
	// When recent fills half the limit, it takes the place of older.
	recent, older map[memoKey]*parts
	size, limit   int64
}

// NewMemo returns a memo that keeps about limit bytes of pages alive.
func NewMemo(limit int64) *Memo { return &Memo{limit: limit} }

type memoKey struct {
	template *template
	digest   uint64
}

// parts are what it takes most time to find of a page's posts.
type parts struct {
	outlines []outline
	// bodies has one for each outline, or nil where it depends on the page's URL.
	bodies []*prose.Body
	// voted has the posts, for their votes.
	voted     []forum.Post
	pageBytes int64
}

func (m *Memo) get(key memoKey) *parts {
	m.mu.Lock()
	defer m.mu.Unlock()
	if known := m.recent[key]; known != nil {
		return known
	}
	known := m.older[key]
	if known != nil {
		m.keep(key, known)
	}
	return known
}

func (m *Memo) put(key memoKey, found *parts) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.keep(key, found)
}

func (m *Memo) keep(key memoKey, found *parts) {
	if found.pageBytes > m.limit/2 {
		return
	}
	if m.size += found.pageBytes; m.recent == nil || m.size > m.limit/2 {
		m.older, m.recent, m.size = m.recent, map[memoKey]*parts{}, found.pageBytes
	}
	m.recent[key] = found
}

// read is outlines followed by result, and reports whether there were any outlines.
func (m *Memo) read(t *template, p *tree.Page) (Result, bool) {
	stretch := t.stretch(p.Tree)
	if stretch.End <= stretch.Start {
		return Result{}, false
	}
	key := memoKey{t, digestOf(p, stretch)}
	if known := m.get(key); known != nil {
		own := *known
		own.outlines = onTree(known.outlines, p.Tree)
		return t.assemble(p, &own, t.method()), len(own.outlines) > 0
	}
	found := &parts{outlines: t.outlines(p), pageBytes: int64(len(p.OuterHTML(tree.Root)))}
	identify(p, found.outlines)
	kept := onTree(found.outlines, nil)
	result := t.assemble(p, found, t.method())
	for i := range kept {
		kept[i].panel = found.outlines[i].panel
	}
	found.outlines, found.voted = kept, slices.Clone(found.voted)
	m.put(key, found)
	return result, len(kept) > 0
}

func onTree(outlines []outline, t *tree.Tree) []outline {
	outlines = slices.Clone(outlines)
	for i := range outlines {
		outlines[i].Tree = t
	}
	return outlines
}

// stretch returns the nodes from the first record of any of the wrappers to the end of the last.
func (t *template) stretch(doc *tree.Tree) Span {
	all := Span{Start: tree.Node(doc.Len())}
	for _, w := range [...]*wrapper.Wrapper{t.posts, t.opening, t.remarks} {
		if w != nil {
			for _, record := range w.Records(doc) {
				all.Start, all.End = min(all.Start, record.Start), max(all.End, record.End)
			}
		}
	}
	return all
}

// surroundings is how many nodes before a post may give it a date, an id or votes.
const surroundings = 60

// digestOf hashes the markup of a stretch, and what else of the page its reading may look at.
func digestOf(p *tree.Page, stretch Span) uint64 {
	var d xxhash.Digest
	d.Reset()
	write := func(text string, number tree.Node) {
		var place [8]byte
		binary.LittleEndian.PutUint64(place[:], uint64(len(text))<<32|uint64(uint32(number)))
		_, _ = d.Write(place[:]) // a digest takes everything
		_, _ = d.WriteString(text)
	}
	// Copies differ in where the links and forms beside the posts lead.
	glance := func(n tree.Node) {
		write(p.Name(n)+p.Data(n), p.End(n))
		for name, value := range p.Attrs(n) {
			if name != "href" && p.Tag(n) != atom.Form && p.Tag(n) != atom.Input {
				write(name, n)
				write(value, n)
			}
		}
	}
	write(p.Lang(), stretch.Start)
	write(p.Resolve("."), stretch.End)
	from, _ := p.Offsets(stretch.Start)
	_, to := p.Offsets(stretch.End - 1)
	write(p.OuterHTML(tree.Root)[from:max(from, to)], 0)
	first := max(stretch.Start-surroundings, tree.Root)
	for n := first; n < stretch.Start; n++ {
		glance(n)
	}
	for n := p.Parent(first); n > tree.Root; n = p.Parent(n) {
		glance(n)
	}
	for n := range tree.Node(p.Len()) {
		if p.Tag(n) == atom.Script && p.Attr(n, "type") == "application/ld+json" {
			write(p.OuterHTML(n), 0)
		}
	}
	return d.Sum64()
}

// dependsOnURL reports a stretch with a reference that its page's directory does not settle.
func dependsOnURL(t *tree.Tree, start, end tree.Node) bool {
	for n := start; n < end; n++ {
		for name, value := range t.Attrs(n) {
			if value = strings.TrimSpace(value); value == "" && (name == "href" || name == "src") || name != "color" && strings.IndexAny(value, "#?") == 0 {
				return true
			}
		}
	}
	return false
}
