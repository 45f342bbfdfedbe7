// Package graph holds the links between a site's captured pages on disk, and
// replays crawls over them, whatever the size of the site.
//
// Pages are numbered, and a sorted list of their URLs' hashes turns each link
// into a number. That list takes eight bytes a page while the graph is built; a
// walk takes four.
package graph

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"net/http"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
	"github.com/threadmill/threadmill/internal/site/fact"
	"github.com/threadmill/threadmill/internal/text/urls"
)

// A Node is one captured response.
type Node struct {
	URL  string
	Type forum.PageType
	// Original is the number of the node that stands for this page: its own, unless it is a duplicate.
	Original int
	// Page is its place in its thread or board, and Owner the id of that.
	Page  int
	Owner string
	// IsList says that it lists threads or boards. Its Type is other if it is no board.
	IsList bool
	// Redirect says that its one link is followed whatever the rules.
	Redirect bool
	Links    []int
}

func nodeLayout(c *extsort.Codec, n *Node) {
	extsort.String(c, &n.URL)
	extsort.String(c, &n.Type)
	extsort.Int(c, &n.Original)
	extsort.Int(c, &n.Page)
	extsort.String(c, &n.Owner)
	c.Bool(&n.IsList)
	c.Bool(&n.Redirect)
	extsort.Slice(c, &n.Links, extsort.Int)
}

// A Redirect is a captured response that leads to another URL.
type Redirect struct{ From, To string }

// A Site is what a graph is built from. Each sequence is read twice.
type Site struct {
	// Pages has the captures of each page together, the best first.
	Pages     iter.Seq2[*fact.Fact, error]
	Redirects iter.Seq2[Redirect, error]
	// Clean removes the parameters that make no difference to a URL.
	Clean func(url string) string
	// Keeps, if set, chooses the links that the graph has.
	Keeps func(forum.Link) bool
	// Size is at least the number of pages and redirects.
	Size    int
	TempDir string
}

// A Graph is not safe for concurrent use.
type Graph struct {
	file *extsort.TempFile
	// offsets has the place in the file of every blockNodes-th node.
	offsets []int64
	size    int
	// block is the one that was read last.
	block       []byte
	blockNumber int
}

// blockNodes trades the memory for offsets against the nodes read in vain.
const blockNodes = 16

// Build returns the graph of a site's pages with status 200, and its redirects.
func Build(s Site) (*Graph, error) {
	index := urlIndex{numberBits: bits.Len(uint(s.Size)), entries: make([]uint64, 0, s.Size), clean: s.Clean}
	if err := s.eachNode(nil, func(n *Node) error { index.add(n.URL); return nil }); err != nil {
		return nil, err
	}
	slices.Sort(index.entries)
	file, err := extsort.NewTempFile(s.TempDir)
	if err != nil {
		return nil, err
	}
	g := &Graph{file: file}
	var record []byte
	err = s.eachNode(&index, func(n *Node) error {
		if g.size++; g.size%blockNodes == 1 {
			g.offsets = append(g.offsets, file.Size())
		}
		record = extsort.Append(record[:0], n, nodeLayout)
		_, err := file.Write(append(binary.AppendUvarint(nil, uint64(len(record))), record...))
		return err
	})
	if err == nil {
		err = file.Finish()
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return g, nil
}

// eachNode visits the nodes in order. They have links only if index is set.
func (s Site) eachNode(index *urlIndex, visit func(*Node) error) error {
	var n Node
	var original *fact.Fact
	number := 0
	for f, err := range s.Pages {
		if err != nil {
			return err
		} else if f.Status != http.StatusOK {
			continue
		}
		if original == nil || !original.IsSamePage(f) {
			original, n.Original = f, number
		}
		n.URL, n.Type, n.Page, n.Owner, n.Links = f.URL, f.Type, f.Number, "", n.Links[:0]
		switch n.IsList = f.Type == forum.IndexPage; {
		case f.Echo, f.Type == forum.IndexPage && f.Board == nil: // a crawl needs neither
			n.Type = forum.OtherPage
		case f.Thread != nil:
			n.Owner = f.Thread.ID
		case f.Board != nil:
			n.Owner = f.Board.ID
		}
		if index != nil {
			for link, err := range f.AllLinks {
				if err != nil {
					return err
				} else if link.Internal && (s.Keeps == nil || s.Keeps(link)) {
					n.Links = index.appendTarget(n.Links, link.URL)
				}
			}
		}
		if err := visit(&n); err != nil {
			return err
		}
		number++
	}
	for r, err := range s.Redirects {
		n = Node{URL: r.From, Type: forum.OtherPage, Original: number, Redirect: true, Links: n.Links[:0]}
		if index != nil {
			n.Links = index.appendTarget(n.Links, r.To)
		}
		if err == nil {
			err = visit(&n)
		}
		if number++; err != nil {
			return err
		}
	}
	return nil
}

// A urlIndex finds the number of a URL. Each entry has the top bits of a hash, and then a number.
type urlIndex struct {
	entries    []uint64
	numberBits int
	clean      func(string) string
}

// hash tells by its lowest bit whether cleaning changed the URL, so that the
// capture of the clean URL itself sorts first.
func (x *urlIndex) hash(url string) uint64 {
	clean := x.clean(url)
	hash := xxhash.Sum64String(urls.Key(clean)) >> (x.numberBits + 1) << 1
	if clean != url {
		hash |= 1
	}
	return hash
}

func (x *urlIndex) add(url string) {
	x.entries = append(x.entries, x.hash(url)<<x.numberBits|uint64(len(x.entries)))
}

// appendTarget appends the number of a URL, if it has one.
func (x *urlIndex) appendTarget(targets []int, url string) []int {
	hash := x.hash(url) &^ 1
	at, _ := slices.BinarySearch(x.entries, hash<<x.numberBits)
	if at < len(x.entries) && x.entries[at]>>x.numberBits&^1 == hash {
		targets = append(targets, int(x.entries[at]&(1<<x.numberBits-1)))
	}
	return targets
}

// Close removes the graph's file.
func (g *Graph) Close() { g.file.Close() }

// Len returns the number of nodes.
func (g *Graph) Len() int { return g.size }

// Node returns the node with a number.
func (g *Graph) Node(number int) (*Node, error) {
	if block := number / blockNodes; g.block == nil || block != g.blockNumber {
		end := g.file.Size()
		if block+1 < len(g.offsets) {
			end = g.offsets[block+1]
		}
		g.block, g.blockNumber = slices.Grow(g.block[:0], int(end-g.offsets[block]))[:end-g.offsets[block]], block
		if _, err := g.file.ReadAt(g.block, g.offsets[block]); err != nil {
			g.block = nil
			return nil, err
		}
	}
	rest := g.block
	for range number % blockNodes {
		size, width := binary.Uvarint(rest)
		rest = rest[width+int(size):]
	}
	size, width := binary.Uvarint(rest)
	n := new(Node)
	_, err := extsort.Decode(string(rest[width:width+int(size)]), n, nodeLayout)
	return n, err
}

// Each visits every node in order.
func (g *Graph) Each(visit func(number int, n *Node)) error {
	for number := range g.size {
		n, err := g.Node(number)
		if err != nil {
			return err
		}
		visit(number, n)
	}
	return nil
}
